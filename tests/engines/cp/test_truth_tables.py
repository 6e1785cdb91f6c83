"""Conditions that are restated as clauses through their truth tables, against brute force."""

import random
from itertools import product

import pytest
from oracle.assignments import brute_force, check_listing
from oracle.options import INTERPRETER
from oracle.planting import patched, planted

import logic_puzzles as lp
from logic_puzzles.engines.cp.truth_tables import TruthTables

TABLES = "engines.cp.truth_tables"
ALWAYS = {"_LONG": 1, "_OPERATIONS_A_VARIABLE": 0, "_MOST_CASES": 30}
RULES = [
    "{a} + {k} * {b} != {c} or {a} == {k}",
    "not ({a} < {b} and {b} * {c} <= {k})",
    "max({a}, {b}) - min({b}, {c}) != {k}",
    "({a} if {b} > {k} else {c}) != {b} // 2",
    "[{a}, {b}, {k}][{c} % 3] >= {a}",
    "[2, 0, 1][{a} % 3] != {b} or distinct([{a}, {b}, {c}])",
    "{a} * {b} == {c} and {c} * {b} != {a}",
    "runs([{a} > 0, {b} > {k}, {c} > 0]) != [1]",
]


def random_puzzle(rng):
    """Each rule is used twice, on variables whose domains may differ only in where they start."""
    starts = [rng.randint(-1, 1) for _ in range(4)]
    lines = [f"unknown x[i in 0..3]: {starts}[i]..{starts}[i] + {rng.randint(1, 3)}"]
    for rule in rng.sample(RULES, 2) * 2:
        a, b, c = (f"x[{i}]" for i in rng.sample(range(4), 3))
        lines.append("require " + rule.format(a=a, b=b, c=c, k=rng.randint(0, 1)))
    return lp.parse("\n".join(lines))


def listings_match_brute_force():
    with patched(ALWAYS, within="engines.cp.truth_tables."):
        for seed in range(80):
            check_listing(random_puzzle(random.Random(seed)), INTERPRETER)


def test_listings_match_brute_force():
    listings_match_brute_force()


@pytest.mark.parametrize(
    ("where", "right", "wrong"),
    [
        (
            f"{TABLES}:TruthTables.clauses",
            "shape.append((x.lo, x.hi))",
            "shape.append(x.hi - x.lo)",
        ),
        (f"{TABLES}:TruthTables.clauses", "x.op, x.data, x.lo, ", "x.op, "),
        (f"{TABLES}:TruthTables.clauses", "(truth, *shape)", "tuple(shape)"),
        (f"{TABLES}:_column", "factor * value", "value"),
        ("core.truth_columns:combined", "found.get(result, 0) | rows", "rows"),
        (f"{TABLES}:_widest", "if not r & clash", "if not r & clash & -clash"),
    ],
)
def test_a_planted_fault_is_found(where, right, wrong):
    fault = planted(where, right, wrong)
    with fault, pytest.raises(AssertionError, match="a wrong answer"):
        listings_match_brute_force()


def test_a_long_rule_on_a_ring_needs_no_other_variable():
    """A ring of 8 has 8 places for a run of 3, and the run of 1 then has 3."""
    puzzle = lp.parse(
        "unknown x[0..7]: bool\n"
        "require any(not x[i] and sorted(runs(x[i:] + x[:i])) == [1, 3] for i in 0..7)"
    )
    variables, clauses = TruthTables().clauses(puzzle.safe, True)
    rows = product((0, 1), repeat=len(variables))
    allowed = [r for r in rows if all(any(s >> v & 1 for s, v in zip(c, r)) for c in clauses)]
    assert len(allowed) == lp.count(puzzle, **INTERPRETER) == 24


def test_differences_that_are_negated_still_differ():
    """The optimal Golomb rulers with 5 marks are 0 1 4 9 11 and 0 2 7 8 11, and their mirrors."""
    puzzle = lp.parse(
        "unknown mark[1..5]: 0..11\n"
        "require all(mark[i] < mark[i + 1] for i in 1..4)\n"
        "require distinct(mark[j] - mark[i] for i in 1..5 for j in i + 1..5)"
    )
    assert lp.count(puzzle, **INTERPRETER) == 4
    fault = planted(
        "engines.cp.flattening:Flattener.all_different",
        "[*map(expr.neg, items)]",
        "[items[0], *map(expr.neg, items[1:])]",
    )
    with fault, pytest.raises(AssertionError, match="a wrong answer"):
        list(lp.solutions(puzzle, **INTERPRETER))


def tiny_sums_match_brute_force():
    for seed in range(30):
        rng = random.Random(seed)
        terms = [f"{rng.choice([-2, -1, 1, 3])} * (x[{i % 3}] == {i % 2})" for i in range(4)]
        rule = f"{' + '.join(terms[: rng.randint(2, 4)])} != {rng.randint(-1, 2)}"
        puzzle = lp.parse(f"unknown x[0..2]: 0..2\nrequire {rule}")
        assert lp.count(puzzle, **INTERPRETER) == len([*brute_force(puzzle)]), "a wrong count"


def test_a_value_that_a_tiny_sum_may_not_have():
    tiny_sums_match_brute_force()
    where = "engines.cp.flattening:Flattener._require_comparison"
    with planted(where, "side[is_true]", "side[0]"), pytest.raises(AssertionError, match="wrong"):
        tiny_sums_match_brute_force()
