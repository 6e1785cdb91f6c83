"""Counts that skip the reflections of the solutions that they meet, against brute force."""

import random

import pytest
from oracle.assignments import brute_force
from oracle.options import OURS
from oracle.planting import patched, planted

import logic_puzzles as lp
from logic_puzzles.core.run import Options, Run
from logic_puzzles.engines import cp
from logic_puzzles.engines.cp import reflection

ROW = "unknown x[1..6]: 1..6\nrequire distinct(x)\n"
# No first try, and no dynamic programming that could finish before the halves do.
BY_HALVES = {"counting._FIRST_TRY": -1, "counting._LONG_TRY": -1, "dynamic._WIDEST_LAYER": 0}
RULES = [
    "{a} != {b}",
    "{a} + {k} <= {b} or {b} + {j} <= {a}",
    "abs({a} - {b}) != {k}",
    "abs({a} - {b}) > abs({b} - {c})",
    "distinct([{a}, {b} + {k}, {c}]) and distinct([{a}, {b} - {j}, {c}])",
    "distinct([{a} - {b}, {b} - {c}, {k}]) or {a} == {c}",
    "{a} + {b} != 2 * {c} + {k}",
    "{a} - {b} != {k} and {b} - {a} != {j}",
    "({a} - {b}) * ({b} - {c}) <= {k}",
    "({a} - {b}) // 2 != ({b} - {c}) % 2",
    "{a} - {b} == {k} or {a} - {b} == -{j} or {c} == {a}",
    "{a} + {k} <= {b} or {a} + {j} >= {b} + 2",
]


def is_symmetric(puzzle):
    run = Run(puzzle, Options())
    return reflection.is_symmetric(cp._begin(run, None)[1], run.budget)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ROW + "require distinct(abs(x[i + 1] - x[i]) for i in 1..5)", True),
        (ROW + "require all(distinct(x[i + d] - x[i] for i in 1..6 - d) for d in 1..4)", True),
        (ROW + "require distinct(x[i] + i for i in 1..6)", False),
        (ROW + "require all(distinct(x[i] + s * i for i in 1..6) for s in [1, -1])", True),
        (ROW + "require x[1] + x[2] == 7", True),
        (ROW + "require x[1] + x[2] == 8", False),
        (ROW + "require x[1] < x[6]", False),
        (
            "unknown at[k in 1..4]: 1..7 - k\n"
            "require distinct([at[k] + gap for k in 1..4 for gap in [0, k + 1]])",
            True,
        ),
        (
            "unknown b[0..3]: bool\nrequire sum(b) == 2\n"
            "require (b[0] or b[1] or b[2]) and (not b[2] or not b[1] or not b[0])",
            True,
        ),
    ],
)
def test_a_symmetry_is_seen_however_it_is_written(text, expected):
    assert is_symmetric(lp.parse(text)) == expected


def random_puzzle(rng):
    """It is often symmetric, and otherwise only just misses."""
    lines = [f"unknown a, b: 0..{(top := rng.choice([2, 3]))}"]
    lines.append(f"unknown c: 0..{rng.choice([top, top, top, 1])}")
    lines.append(f"{rng.choice(['helper', 'unknown'])} h: 0..{top}")
    lines.append("require a != h or b != c")  # which makes them all one component
    for rule in rng.sample(RULES, rng.randint(1, 2)):
        a, b, c = rng.sample("abch", 3)
        k = rng.choice([0, 0, 1, 2])
        lines.append("require " + rule.format(a=a, b=b, c=c, k=k, j=rng.choice([k, k, 1])))
    return lp.parse("\n".join(lines))


def counts_match_brute_force():
    symmetric = 0
    with patched(BY_HALVES, within="engines.cp."):
        for seed in range(60):
            puzzle = random_puzzle(random.Random(seed))
            expected = {tuple(state[i] for i in puzzle.shown) for state in brute_force(puzzle)}
            assert lp.count(puzzle, tier="interpreter", **OURS) == len(expected), "a wrong count"
            symmetric += is_symmetric(puzzle)
    return symmetric


def test_counts_by_halves_match_brute_force():
    assert 10 < counts_match_brute_force() < 50


@pytest.mark.parametrize(
    ("where", "right", "wrong"),
    [
        ("halves", "(1, expr.eq", "(2, expr.eq"),
        ("halves", " and a.data in shown", ""),
        ("_comparison", "expr.neg(x), -k", "expr.neg(x), k"),
        ("_Normaliser._distinct", "[(1, x)], -least", "[(1, x)], -x.lo"),
    ],
)
def test_a_planted_fault_is_found(where, right, wrong):
    fault = planted(f"engines.cp.reflection:{where}", right, wrong)
    with fault, pytest.raises(AssertionError, match="a wrong count"):
        counts_match_brute_force()


@pytest.mark.parametrize(("limit", "expected"), [(39, 39), (41, 40)])
def test_a_limit_counts_both_halves(limit, expected):
    with patched(BY_HALVES, within="engines.cp."):
        counted = lp.count(lp.load("queens", n=7), limit=limit, **OURS)
    assert counted == expected
