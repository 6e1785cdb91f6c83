"""What is concluded about graphs from rules that count their nodes, against brute force."""

import random

import pytest
from oracle.assignments import check_listing
from oracle.options import INTERPRETER
from oracle.planting import planted

import logic_puzzles as lp

BOARD = "let board = {(r, c) for r in 0..1 for c in 0..3}\nunknown s: subsets(board)\n"
CELLS = [(r, c) for r in range(2) for c in range(4)]
COUNTS = [
    "len(s) == {k}",
    "len(s) <= {k}",
    "len(s) >= {k}",
    "len(board - s) == 8 - {k}",
    "len(s - {{{p}}}) <= {k} - 1",
    "len(s - {{{p}, {q}}}) + 2 * ({p} in s) - ({q} in s) <= {k}",
    "len(s) == {k} or {q} in s",
]
APART = [
    "{q} not in region({p}, s)",
    "len(region({p}, s) & {{{p}, {q}}}) == 1",
    "len(region({p}, s) & {{{p}, {q}}}) <= 2",
    "len(region({p}, s) & {{{q}, {r}}}) <= 1",
    "{r} not in region({p}, s)",
    "{q} not in region({p}, s - {{{r}}})",
]


def random_rules(rng):
    p, q, r = rng.sample(CELLS, 3)
    if rng.random() < 0.4:
        k = rng.randint(2, 4)
        rules = [f"{r} in s", rng.choice(["connected(s)"] * 5 + ["not connected(s)"])]
    else:
        a = rng.randint(1, 2)
        b = rng.choice([a, a, a + 1])
        k = a + b + (rng.random() < 0.2)
        rules = [f"len(region({p}, s)) == {a}", f"len(region({q}, s)) == {b}", rng.choice(APART)]
    rules = [rule if "{p}" not in rule else rule.format(p=p, q=q, r=r) for rule in rules]
    rules.append(rng.choice(COUNTS).format(p=p, q=q, k=k))
    return BOARD + "\n".join(f"require {rule}" for rule in rules)


def listings_match_brute_force():
    for seed in range(100):
        check_listing(lp.parse(random_rules(random.Random(seed))), INTERPRETER)


def test_listings_match_brute_force():
    listings_match_brute_force()


@pytest.mark.parametrize(
    ("where", "right", "wrong"),
    [
        ("node_counts:NodeCounts.most", "len(counted.intersection(varying))", "len(nodes)"),
        ("node_counts:NodeCounts.within_reach", "+ 1 < most", "+ 2 < most"),
        ("node_counts:NodeCounts.within_reach", "x in self._required", "x.hi"),
        ("region_rules:_exhaustive_regions", "== counts", "<= counts"),
        ("region_rules:_are_apart", "v in others[u] or u in others[v]", "others[u] or others[v]"),
        ("region_rules:_are_apart", "start.data in marked and ", ""),
    ],
)
def test_a_planted_fault_is_found(where, right, wrong):
    fault = planted(f"engines.cp.{where}", right, wrong)
    with fault, pytest.raises(AssertionError, match="a wrong answer"):
        listings_match_brute_force()
