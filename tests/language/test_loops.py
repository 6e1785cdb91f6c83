"""Loops that stay loops in the ground form. `oracle/long_run.py` runs many more random ones."""

import runpy
from collections import Counter
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from random import Random
from unittest.mock import Mock, patch

import pytest
from oracle import loops
from oracle.planting import patched, planted
from oracle.whole_text import compare, loops_in

import logic_puzzles as lp
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.evaluator import Evaluator
from logic_puzzles.core.expr import Op, Substitution, const
from logic_puzzles.core.schemas import has_schemas
from logic_puzzles.engines.cpsat.unwinding import unwound
from logic_puzzles.language import limits
from logic_puzzles.language.ground import schemas

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
IN_PYTHON = runpy.run_path(str(BENCHMARKS / "peers" / "loops_python.py"))
COLLATZ = """param first = 27
state x: int = first
state steps: int = 0
move run:
    while x != 1:
        x = x // 2 if x % 2 == 0 else 3 * x + 1
        steps += 1
goal x == 1
maximize steps"""
COUNTDOWN = "param x0 = 1\nstate x: int = x0\nmove down:\n while x > 0: x -= 1\ngoal x == 0"
FLOOD = """let board = {(r, c) for r in 0..3 for c in 0..3}
state wall[p in board]: bool = (p[0] + p[1]) % 2 == 1
state size: 0..16 = 0
move dig(p in board) when wall[p]: wall[p] = False
move look cost 0:
    let waiting, seen = [(0, 0)], {(0, 0)}
    while waiting:
        let at = waiting[0]
        waiting = waiting[1:]
        for d in directions:
            if at + d in board and not wall[at + d] and at + d not in seen:
                seen |= {at + d}
                waiting += [at + d]
    size = SIZE
goal size >= 9"""


@pytest.mark.parametrize("tier", ["interpreter", "native"])
@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("ruma", {"n": 6}),
        ("sandpile", {"n": 3}),
        ("topswops", {"n": 6, "rounds": 10}),
        ("laser", {"n": 5, "wanted": 16}),
        ("same", {"n": 4}),
    ],
)
def test_puzzles_with_long_loops_agree_with_a_search_in_python(name, sizes, tier):
    puzzle = lp.load(BENCHMARKS / "loops" / f"{name}.rules", **sizes)
    assert loops_in(puzzle)
    assert lp.solve(puzzle, engine="backtracking", tier=tier).value == IN_PYTHON[name](**sizes)


def test_no_game_of_topswops_is_longer_than_the_record():
    """With six cards that is ten rounds: OEIS A000375."""
    puzzle = lp.load(BENCHMARKS / "loops" / "topswops.rules", n=6, rounds=11)
    assert lp.solve(puzzle).status == "unsolvable"


@pytest.mark.parametrize("engine", ["backtracking", "cpsat", "constraint"])
def test_every_engine_takes_a_loop_of_any_length(engine):
    """The Collatz sequence from 27 has 111 steps: OEIS A006577."""
    puzzle = lp.parse(COLLATZ.replace("move run", "move run when steps == 0"))
    assert lp.solve(puzzle, engine=engine).value == 111
    assert lp.count(puzzle, engine=engine) == 1


@pytest.mark.parametrize("tier", ["interpreter", "native"])
def test_the_limit_on_rounds_holds_in_the_search(tier, monkeypatch):
    monkeypatch.setattr(limits, "ROUNDS", 500)
    assert lp.solve(lp.parse(COUNTDOWN, x0=500), tier=tier).value == 1
    with pytest.raises(lp.PuzzleError, match="the rounds of a `while` loop, which is 500"):
        lp.solve(lp.parse(COUNTDOWN, x0=501), tier=tier)


@pytest.mark.parametrize("engine", ["backtracking", "cpsat"])
@pytest.mark.parametrize(("first", "message"), [(0, "the rounds of"), (10**15 - 1, "overflow")])
def test_a_loop_that_goes_wrong_is_an_error_with_its_place(first, message, engine, monkeypatch):
    monkeypatch.setattr(limits, "ROUNDS", 500)
    with pytest.raises(lp.PuzzleError, match=message) as caught:
        lp.solve(lp.parse(COLLATZ, first=first), engine=engine)
    assert caught.value.place.line == 5


FOR_HOURS = """state x: int = 90000
state y: 0..999 = 0
move m:
    for i in 1..x:
        for j in 1..x:
            for k in 1..x: y = (7 * y + k) % 1000
goal y == 1"""


@pytest.mark.parametrize(
    "options",
    [{"engine": "backtracking", "tier": tier} for tier in ("interpreter", "native")]
    + [{"engine": "constraint"}],
)
@pytest.mark.parametrize("rule", ["", "never repeat y"])
def test_a_time_limit_ends_a_move_that_would_take_hours(options, rule, monkeypatch, end_time):
    check_time = Budget.check_time

    def in_a_loop(budget, grace=0):
        end_time()
        check_time(budget, grace)

    monkeypatch.setattr(Budget, "check_time", in_a_loop)
    result = lp.solve(lp.parse(f"{FOR_HOURS}\n{rule}"), time_limit=100, **options)
    assert (result.status, result.stopped_by) == ("unknown", "time_limit")


def test_ctrl_c_ends_a_loop_in_machine_code(monkeypatch, new_threads):
    monkeypatch.setattr(Budget, "check_time", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(lp.Interrupted):
        lp.solve(lp.parse(FOR_HOURS), engine="backtracking", tier="native")
    assert not new_threads()


def test_a_loop_that_no_search_reaches_does_not_hold_up_the_result():
    rules = FOR_HOURS.replace("x: int = 90000", "x: 0..90000 = 0")
    assert lp.solve(lp.parse(rules), engine="backtracking").status == "unsolvable"


def test_a_time_limit_ends_such_a_move_in_a_trace(end_time):
    events = lp.trace(lp.parse(FOR_HOURS), time_limit=100)
    next(events)
    with patch.object(Budget, "check"), pytest.raises(lp.Stopped):
        end_time()
        next(events)


def test_a_loop_that_starts_from_constants_is_folded_only_if_it_ends_soon():
    (move,) = lp.parse(FOR_HOURS).moves
    (_, after), y = move.effects[0], const(0)
    assert Substitution({0: const(1), 1: y})(after) is const(1)
    assert Substitution({0: const(90000), 1: y})(after).op is not Op.CONST


def test_a_range_as_long_as_an_int():
    sowing = "state pit[i in 0..2]: int = 1000 * i\nmove sow:\n for k in 1..pit[2]: pit[k % 2] += 1"
    assert lp.solve(lp.parse(sowing + "\ngoal pit == [3000, 4000, 2000]")).value == 3


def test_a_queue_and_a_set_may_grow_in_a_loop():
    by_region = FLOOD.split("    let waiting")[0] + "    size = len(region((0, 0), open))"
    by_region = by_region.replace("open", "{p for p in board if not wall[p]}") + "\ngoal size >= 9"
    puzzle = lp.parse(FLOOD.replace("SIZE", "len(seen)"))
    assert loops_in(puzzle) and 0 < lp.solve(puzzle).value == lp.solve(lp.parse(by_region)).value


def test_the_order_of_a_set_is_never_guessed(monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 1.5)
    with pytest.raises(lp.PuzzleError, match="depends on the order of `seen`") as caught:
        lp.parse(FLOOD.replace("SIZE", "list(seen)[-1][0]"))
    assert caught.value.hint == "write `sorted(seen)`"


def test_what_no_carrier_holds_is_unrolled_to_a_limit_of_its_own():
    rules = COUNTDOWN.replace(" while x > 0: x -= 1", " let d = {1: 0}\n while x > 0: NEXT")
    rules = rules.replace("NEXT", "x, d = x - 1, {1: x}")
    assert lp.solve(lp.parse(rules, x0=limits.OPEN_ROUNDS)).value == 1
    with pytest.raises(lp.PuzzleError, match="that has to be unrolled"):
        lp.solve(lp.parse(rules, x0=limits.OPEN_ROUNDS + 1))


def test_the_actions_of_a_move_share_one_loop():
    puzzle = lp.load(BENCHMARKS / "loops" / "sandpile.rules")
    assert has_schemas(puzzle.moves) and len(loops_in(puzzle)) == 1


def test_a_loop_that_starts_from_a_parameter_is_shared_too():
    puzzle = lp.load(BENCHMARKS / "loops" / "ruma.rules")
    assert has_schemas(puzzle.moves)


def test_a_heavy_round_that_is_repeated_many_times_is_not_unrolled():
    rules = """state a[i in 0..6]: bool = i == 3
move evolve:
    for generation in 1..5001: a = [a[(i - 1) % 7] != (a[i] or a[(i + 1) % 7]) for i in 0..6]
goal True"""
    row = [i == 3 for i in range(7)]
    for _ in range(5001):  # Wolfram's rule 30, on a ring
        row = [row[i - 1] != (row[i] or row[(i + 1) % 7]) for i in range(7)]
    puzzle = lp.parse(rules.replace("goal True", f"goal a == {row}"))
    assert loops_in(puzzle) and lp.solve(puzzle).value == 1


def test_random_loops_agree_with_their_text():
    tally = sum((loops.trial(Random(seed)) for seed in range(50)), Counter())
    assert tally["rolled"] > 20 and tally["schemas"] > 1, tally


BOARD = "let board = {(r, c) for r in 0..2 for c in 0..3} - {(1, 1)}\n"
# Each reaches a part of rolling that a random file seldom does.
CASES = [
    """state x: 0..6 = 6
state a[0..2]: 0..1 = 0
move m(k in 1..2):
    while x > 0:
        x -= k
        if a[x % 3]: break
        a[x % 3] = 1
        when x != 3
    if x < 0: x = 0
goal a == [1, 1, 1]""",
    BOARD
    + """state r: 0..2 = 0
state c: 0..3 = 0
state n: 0..4 = 0
move m(d in directions):
    let seen, path = set(), [(r, c)]
    while (r, c) + d in board:
        r, c = (r, c) + d
        if (r + 1, c) in board: seen |= {(r + 1, c)}
        path += [(r, c)]
    n = sum(p[1] % 2 for p in seen) + path[-1][0] * any(p[1] == 0 for p in seen)
goal n == 2""",
    """state s: subsets([2, 0, 1]) = {}
state x: 0..4 = 4
move m:
    let t = s
    while x > 0:
        x -= 1
        t |= {x % 3}
    x = list(t)[0] if any([1, 0][k] for k in t) else 4
goal x == 1""",
    """state x: 0..5 = 5
state y: 0..5 = 0
move count(k in 0..1):
    for i in k..x: y = (2 * y + i) % 6
move some(k in 0..2):
    if x != k:
        for _ in 1..3:
            if y != x: y = (y + 1) % 6
move ring:
    while x != y: x = (x + 2) % 6 if x > 1 else x + 1
goal y == 4""",
    """state x: 0..7 = 7
state y: 0..3 = 0
move m(k in 0..2):
    while x > k:
        let z = x
        while z % 2 == 0 and z > 0: z //= 2
        y, x = (y + z) % 4, x - 1
    x = 7 - y
goal y == 2""",
    """state x: 0..3 = 3
state k: 0..3 = 2
move m:
    let xs = [1, 1, 1]
    while x > 0:
        x -= 1
        when (k + x) % 4 < 3
        xs = [1, 2, 99][:(k + x) % 4]
    k = sum(xs) % 4
goal x == 0""",
    """state a[0..2]: 0..2 = 0
move m(first in 0..2):
    let at = first
    while a[at] < 2:
        a[at] += 1
        at = (at + a[at]) % 3
move stir:
    for _ in 1..5:
        a[0], a[1], a[2] = a[1], a[2], (a[0] + a[1] * a[2]) % 3
        if a[0] == a[1] == 2: break
move settle:
    let spare = 2
    for _ in 1..5:
        if spare > 0: spare -= 1
        else: a[0] = a[1]
goal a[2] == 2""",
]
AS_SCHEMAS = [*loops.AT_ONCE, (schemas, "LEAST_WITH_LOOPS", 2)]


@pytest.mark.parametrize("lowered", [loops.AT_ONCE, AS_SCHEMAS])
@pytest.mark.parametrize("text", CASES)
def test_each_case_agrees_with_its_text(text, lowered):
    assert compare(text, ["backtracking", "cpsat"], lowered)["ground"]


@pytest.mark.parametrize(
    ("where", "right", "wrong"),
    [
        ("language.ground.rolling:Roller._try", "context.sound()", "context.needs[0]"),
        ("language.ground.rolling:Roller.run", "not new and not grown", "not new"),
        ("language.ground.loops:LoopRunner._roll", "if stops_within:", "if False:"),
        ("language.ground.loops:LoopRunner._roll", "span.last), 0)", "span.last), -1)"),
        ("language.ground.loops:LoopRunner._repeat", "in names.items()", "in ()"),
        ("language.ground.carriers:ListCarrier.codes", "expr.if_(is_used,", "expr.if_(TRUE,"),
        ("language.ground.carriers:SetCarrier.read", "if self.is_ordered", "if True"),
        ("language.ground.possible:narrowed", "in codes:", "in codes[:-1]:"),
        ("language.ground.comparison:_cell_in", "expr.within(*axis)", "TRUE"),
        ("core.loops:WhileLoop.value_within", "if state == marked", "if state[1] == marked[1]"),
        ("engines.search.rounds:last_value", "field.lo", "1"),
    ],
)
def test_a_planted_fault_is_found(where, right, wrong):
    with planted(where, right, wrong), pytest.raises(AssertionError):
        for text in CASES:
            assert compare(text, lowered=loops.AT_ONCE)["ground"]


@pytest.mark.parametrize("text", CASES)
def test_an_unwound_move_is_the_real_one_or_has_a_fault(text):
    with ExitStack() as stack:
        for change in loops.AT_ONCE:
            stack.enter_context(patch.object(*change))
        puzzle = lp.parse(text)
    real, short, agreed = Evaluator(puzzle), Evaluator(unwound(puzzle, 2, Budget())), 0
    for state in product(*(range(v.lo, v.hi + 1) for v in puzzle.variables)):
        for action in range(len(puzzle.actions)):
            try:
                step = short.attempt(state, action)
            except lp.PuzzleError:
                continue
            assert step == real.attempt(state, action)
            agreed += 1
    assert agreed


def test_cpsat_unwinds_further_until_no_loop_is_cut_short():
    with patched({"engines.cpsat.plans._FIRST_ROUNDS": 1}):
        puzzle = lp.load(BENCHMARKS / "loops" / "topswops.rules", n=4, rounds=4)
        assert lp.solve(puzzle, engine="cpsat").value == IN_PYTHON["topswops"](4, 4)


def test_a_rolled_repeat_that_starts_from_constants_runs_once():
    """The first action has the loop rolled. The other one knows all that it reads."""
    rules = """state x: 0..6 = 0
move m(k in 0..1):
    let y = x if k == 0 else 1
    for _ in 1..40: y = (y + 1 + sum((y * i) % 7 for i in 1..21)) % 7
    x = y
goal x == 6"""
    # Each sum is a multiple of 7, so a round adds 1.
    assert loops_in(puzzle := lp.parse(rules))
    assert Evaluator(puzzle).attempt((0,), 1).state == ((1 + 40) % 7,)
