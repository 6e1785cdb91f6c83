"""Exact covers, and rules that just miss being such, on the second opinions against brute force."""

import random

import pytest
from oracle.assignments import check_listing
from oracle.options import CONSTRAINT, CPSAT
from oracle.planting import patched, planted

import logic_puzzles as lp

COMPARISONS = ["== 1"] * 5 + ["<= 1"] * 3 + ["== 2", ">= 1", "== 0"]
ODD_TERMS = ["- (x[0] == 1)", "+ (x[1] > 0)", "+ 2 * (x[2] == 0)", "+ (x[0] == x[3])", "- 1"]


def random_cover(rng):
    sizes = [rng.randint(2, 5) for _ in range(4)]
    lines = [f"unknown x[i in 0..3]: 0..{sizes}[i] - 1"]
    for _ in range(rng.randint(1, 3)):
        chosen = rng.sample(range(4), rng.randint(2, 4))
        terms = [f"(x[{i}] in {rng.sample(range(sizes[i]), sizes[i] // 2)})" for i in chosen]
        odd = rng.choice(ODD_TERMS) if rng.random() < 0.3 else ""
        lines.append(f"require {' + '.join(terms)} {odd} {rng.choice(COMPARISONS)}")
    if rng.random() < 0.3:
        lines.append("require not (x[0] == 1 or x[1] == x[2]) or x[3] == 0")
    return lp.parse("\n".join(lines))


def listings_match_brute_force(options):
    with patched({"engines.constraint.unknowns._ROWS": 1}):
        for seed in range(60):
            check_listing(random_cover(random.Random(seed)), options)


@pytest.mark.parametrize("options", [CPSAT, CONSTRAINT], ids=str)
def test_listings_match_brute_force(options):
    listings_match_brute_force(options)


@pytest.mark.parametrize(
    ("options", "where", "right", "wrong"),
    [
        (CPSAT, "cpsat.terms:_counted", "v > part.lo", "v"),
        (CPSAT, "cpsat.terms:Terms.confine", "if lo == hi else", "if lo == 1 else"),
        (CONSTRAINT, "constraint.propagators:ExactlyOnePropagator.narrow", "!= 1", "> 2"),
        (CONSTRAINT, "constraint.propagators:_consequences", "is Op.AND", "is Op.OR"),
        (CONSTRAINT, "constraint.network:Fixpoint.prepare", "(other,)", "(value,)"),
        (CONSTRAINT, "constraint.network:Fixpoint.__call__", "== 1", "<= 2"),
    ],
)
def test_a_planted_fault_is_found(options, where, right, wrong):
    fault = planted(f"engines.{where}", right, wrong)
    with fault, pytest.raises(AssertionError, match="a wrong answer"):
        listings_match_brute_force(options)


@pytest.mark.parametrize("options", [CPSAT, CONSTRAINT], ids=str)
def test_domino_tilings(options):
    """A 2 by 3 board has three tilings, and three named dominoes fill each in six ways."""
    puzzle = lp.parse(
        "let board = [(r, c) for r in 0..1 for c in 0..2]\n"
        "unknown place[1..3]: placements([(0, 0), (0, 1)], board)\n"
        "require all(sum(p in place[i] for i in 1..3) == 1 for p in board)"
    )
    assert lp.count(puzzle, **options) == 18
