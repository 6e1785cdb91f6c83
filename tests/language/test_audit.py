"""Faults planted in the grounder give a bug report, and never an answer."""

import json
import pickle
from dataclasses import replace

import pytest
from commands import run
from oracle.planting import planted

import logic_puzzles as lp
from logic_puzzles.analysis.play import Game
from logic_puzzles.core.errors import Discrepancy
from logic_puzzles.language import audit

ANTI_DIAGONAL = """
let m = [[1, 2, 7], [4, 5, 6], [3, 8, 9]]
unknown i: 0..2
maximize m[2 - i][i]
"""
COUNTER = """
state x: 0..9 = 0
state y: 0..3 = 1
move add(k in 1..2) when x != 2 * k cost k + x % 2: x += k
always x != 3
goal x == 7
"""
JUMP = "state x: 0..3 = 0\nmove jump(k in 1..3) when k <= x + 3: x = k\ngoal x == 3\n"
SUMS = "unknown a[1..8]: 0..9\nrequire small: all(a[i] <= a[i + 1] for i in 1..7)\nrequire a[1] > 8"
SWAPPED_PAIR = "state a: [(1, 2), (2, 1)] = (1, 2)\nmove swap: a = (a[1], a[0])\ngoal a == (2, 1)"
# This is the fault that version 0.1.0 had, where the parts of a tuple share a variable.
SHARED_VARIABLE = "language.ground.symbolic:joint", "code.lo : code.hi", ": code.hi - code.lo"
STRICT = "language.ground.comparison:compare", "not_(less(context, b, a))", "less(context, a, b)"
GROUNDING = "language.ground.grounder:_Grounding"


@pytest.fixture(autouse=True)
def _unhurried(monkeypatch):
    """A sample has a fresh allowance, large enough for these puzzles on the slowest machine."""
    monkeypatch.setattr(audit, "_ALLOWANCES", dict.fromkeys(audit._ALLOWANCES, (0, 0.3)))
    audit._allowance.cache_clear()
    yield
    audit._allowance.cache_clear()


@pytest.mark.parametrize(
    ("text", "fault", "report"),
    [
        (ANTI_DIAGONAL, SHARED_VARIABLE, r"`maximize m\[2 - i\]\[i\]`"),
        (SWAPPED_PAIR, SHARED_VARIABLE, "the move `swap`"),
        (JUMP, STRICT, r"the move `jump\(3\)`"),
        (SUMS, STRICT, "`require small"),
        (
            COUNTER,
            ("core.expr:mod", "return", "return b and const(0) or"),
            "it costs .*\n.*it costs",
        ),
        (
            COUNTER,
            (f"{GROUNDING}.puzzle", ", *self._rules)", ",)"),
            "the first rule that is broken",
        ),
        (COUNTER, (f"{GROUNDING}.puzzle", "and_(self._goals)", "FALSE"), "whether the goal holds"),
        (COUNTER, (f"{GROUNDING}.puzzle", "start.values())", "start.values())[::-1]"), "the start"),
        (
            JUMP,
            ("language.ground.moves:MoveGrounder._ground", "in found:", "in found[:-1]:"),
            "it does not exist",
        ),
        (
            JUMP.replace(": x = k", " cost 2: x = k") + "estimate 2 * (x < 3)",
            (f"{GROUNDING}._declaration", ", 0, INT_LIMIT", ", 0, 1"),
            "`estim",
        ),
        (
            JUMP + "never repeat x",
            (f"{GROUNDING}.puzzle", "tuple(self._never_repeat)", "()"),
            "`never",
        ),
        (ANTI_DIAGONAL, (f"{GROUNDING}.puzzle", '== "maximize"', '== "x"'), "the objective"),
        (
            ANTI_DIAGONAL,
            ("language.ground.domains:ScalarDomain.__init__", "stop - 1 if", "stop - 2 if"),
            "domain",
        ),
    ],
)
@pytest.mark.parametrize("call", [lp.solve, lp.count])
def test_a_fault_in_the_grounder_is_reported(text, fault, report, call):
    with planted(*fault), pytest.raises(Discrepancy, match=report):
        call(lp.parse(text))


ILLEGAL = "language.ground.moves:MoveGrounder._run", "if guard:", "if False:"


@pytest.mark.parametrize(
    "use",
    [
        lambda puzzle: lp.check(puzzle, "add(2) add(1) add(2)"),
        lambda puzzle: list(lp.solutions(puzzle)),
        lambda puzzle: lp.compare(puzzle, engines=["constraint"]),
        lambda puzzle: lp.explain(puzzle),
        lambda puzzle: list(lp.trace(puzzle)),
        lambda puzzle: Game(puzzle).hint(),
        lambda puzzle: Game(puzzle).enter("add(2) add(1)"),
        lambda puzzle: lp.solve(replace(puzzle, rules=())),
        lambda puzzle: lp.solve(pickle.loads(pickle.dumps(puzzle))),
    ],
)
def test_an_illegal_move_is_caught_by_the_replay_alone(use, monkeypatch):
    monkeypatch.setattr(audit.TextAudit, "sample", lambda *_: None)
    text = (
        "state x: 0..9 = 0\nmove add(k in 1..2) when x != 2: x += k if x != 2 else 5\ngoal x == 7"
    )
    with planted(*ILLEGAL), pytest.raises(Discrepancy, match="`when x != 2` is false"):
        use(lp.parse(text))


def test_the_command_exits_with_70_and_shows_both_readings(tmp_path):
    (path := tmp_path / "jump.rules").write_text(JUMP)
    with planted(*STRICT):
        done = run("solve", str(path))
    assert (done.exit_code, done.stdout) == (70, "")
    for line in "state:    x = 0", "text:     it costs 1 and leads to x = 3", "ground: it is not":
        assert line in done.stderr


@pytest.mark.parametrize(
    ("text", "extent", "counts"),
    [
        (JUMP, "all 4 reachable states, with 9 moves tried", [4, 9, True]),
        (ANTI_DIAGONAL, "all 3 assignments", [3, 0, True]),
    ],
)
def test_compare_says_what_it_has_checked(text, extent, counts):
    compared = lp.compare(lp.parse(text), engines=["backtracking"])
    assert f"The rule text matches what the engines were given on {extent}." in str(compared)
    assert list(json.loads(json.dumps(compared.to_json()))["text_check"].values()) == counts


def test_a_sample_passes_over_an_overflow_that_no_search_meets():
    text = "state n: int = 1\nmove win when n == 1: n = 0\nmove grow: n *= 1000\ngoal n == 0"
    compared = lp.compare(lp.parse(text), strategies=["memo"])
    assert compared.results[0].value == 1 and compared.text_check.complete


def test_quick_instances_share_one_allowance(monkeypatch):
    now = 0.0
    monkeypatch.setattr(audit, "monotonic", lambda: now)
    monkeypatch.setitem(audit._ALLOWANCES, "solved", (0.02, 0.002))
    allowance, spent = audit._Allowance("solved"), 0
    for _ in range(10_000):
        now += 0.001
        if allowance.draw(0.0005) > 0:
            allowance.spend(0.0003)
            spent += 0.0003
    assert 0.019 < spent / now < 0.021
