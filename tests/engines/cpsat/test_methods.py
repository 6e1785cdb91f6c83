"""The CP-SAT engine's methods, proofs and limits."""

import os
import random
import signal
import subprocess
import sys
import threading

import psutil
import pytest
from conftest import read_table

import logic_puzzles as lp
from logic_puzzles.core.errors import PuzzleError, Unsupported
from logic_puzzles.core.run import Options, Run
from logic_puzzles.core.scheduler import Contender, Scheduler
from logic_puzzles.engines import cpsat
from logic_puzzles.engines.cpsat.ic3 import InvariantSearch

JUGS = """
param target = 1
state a: 0..4 = 0
state b: 0..6 = 0
move fill_a: a = 4
move fill_b: b = 6
move empty_a: a = 0
move empty_b: b = 0
move pour_a: a, b = a - min(a, 6 - b), b + min(a, 6 - b)
move pour_b: a, b = a + min(b, 4 - a), b - min(b, 4 - a)
goal a == target or b == target
"""


def solve(puzzle, **options):
    result = lp.solve(puzzle, engine="cpsat", **options)
    return result.status, result.value


def count(puzzle, **options):
    return lp.count(puzzle, engine="cpsat", **options)


def solver_threads():
    return [thread for thread in threading.enumerate() if thread.name == "CP-SAT"]


@pytest.mark.parametrize(
    ("model", "parameters", "strategy", "value"),
    [
        ("missionaries", {}, "unrolled", 11),
        ("missionaries", {"n": 5, "seats": 3}, "unrolled", 11),
        ("bridge", {}, "unrolled", 17),
        ("hanoi", {}, "unrolled", 15),
        ("sokoban", {}, "unrolled", 7),
        ("swamp", {}, "circuit", 51),
        ("knights_tour", {}, "circuit", 24),
    ],
)
def test_proves_the_published_best(model, parameters, strategy, value):
    result = lp.solve(lp.load(model, **parameters), engine="cpsat")
    assert (result.status, result.value, result.strategy) == ("optimal", value, strategy)


@pytest.mark.parametrize(
    ("model", "number"),
    [("missionaries", 4), ("wolf_goat_cabbage", 2), ("grid_paths", 184), ("knights_tour", 304)],
)
def test_counts_plans(model, number):
    assert count(lp.load(model)) == number


def test_enumeration_is_whole_whatever_the_threads():
    assert count(lp.load("queens"), threads=8) == 92


def test_counts_only_the_best():
    assert count(lp.load("missionaries", n=4, seats=3), optimal=True) == 32


@pytest.mark.parametrize(("n", "seats"), [(3, 1), (4, 2), (6, 3)])
def test_proves_that_missionaries_cannot_cross(n, seats):
    puzzle = lp.load("missionaries", n=n, seats=seats)
    assert solve(puzzle) == ("unsolvable", None)
    assert count(puzzle) == 0


def test_even_jugs_measure_only_even_amounts():
    assert solve(lp.parse(JUGS)) == ("unsolvable", None)
    assert solve(lp.parse(JUGS, target=2)) == ("optimal", 2)


def test_induction_excludes_just_what_cannot_be_had():
    def excludes(puzzle, most):
        search = InvariantSearch(run := Run(puzzle, Options()), puzzle, lambda: most)
        return Scheduler(run, [Contender(search.prove(), ready=search.has_hope)]).finish()

    assert excludes(lp.parse(JUGS), None)
    assert excludes(lp.parse(JUGS, target=2), 1)
    assert not excludes(lp.parse(JUGS, target=2), 2)
    assert not excludes(lp.load("missionaries"), None)


def test_a_long_free_plan_beats_a_short_dear_one():
    rules = "state x: 0..12 = 0\nmove jump cost 1: x = 12\nmove walk(d in [-1, 1]) cost 0: x += d\n"
    assert solve(lp.parse(rules + "goal x == 12")) == ("optimal", 0)


def test_an_objective_goes_on_past_the_goal():
    rules = "state x, y: 0..5 = 0\nmove a(d in [-2, 2]): x += d\nmove b(d in [-1, 1]): y += d\n"
    assert solve(lp.parse(rules + "goal y > 0\nmaximize x + y")) == ("optimal", 9)


def test_two_never_repeat_lines_are_both_kept():
    rules = "state x, y: 0..2 = 0\nmove go(a in 0..2, b in 0..2): x, y = a, b\n"
    puzzle = lp.parse(rules + "never repeat x\nnever repeat y\ngoal x == 2")
    assert count(puzzle) == 4  # to (2, 1) or (2, 2), at once or by way of x = 1


@pytest.mark.parametrize("move", ["x *= 1000", "x = x * x"])
def test_an_int_that_overflows_is_an_error(move):
    puzzle = lp.parse(f"state x: int = 2\nmove grow: {move}\ngoal x == 1")
    for call in solve, count:
        with pytest.raises(PuzzleError, match="overflow"):
            call(puzzle)


ROUTE = "state at: 0..3 = 0\nstate hp: -20..20 = 1\n{}\nnever repeat at\n{}"


@pytest.mark.parametrize(
    ("moves", "ending", "best", "number"),
    [
        ("move a: at += 1\nmove b: at += 1", "goal at == 3", 3, 8),
        ("move a: at += 1", "goal at == 0", 0, 1),
        ("move a: at += 1; hp += 1", "goal at != 2\nmaximize hp", 4, 3),
        ("move a: at += 1; hp -= 1", "goal True\nmaximize hp", 1, 4),
        ("move a: at += 1; hp += 1", "always hp > 1\ngoal at == 3", None, 0),
        ("move a(d in 1..2): at += d; hp = hp * 2 - d", "goal at == 3\nminimize hp", -1, 3),
        ("move a(d in 1..3) cost hp * d * d: at += d; hp += 2", "goal at == 3", 7, 4),
        ("move a(d in 1..3): at += d; hp += 1", "goal hp == 3 or at == 3", 1, 4),
        ("move a when at == 2: at = 3", "goal at == 3", None, 0),
    ],
)
def test_odd_routes(moves, ending, best, number):
    puzzle = lp.parse(ROUTE.format(moves, ending))
    assert solve(puzzle) == ("unsolvable" if best is None else "optimal", best)
    assert count(puzzle) == number


def test_a_loose_cycle_gains_nothing():
    assert solve(lp.load("swamp", map="S-G\n###\n+++\n+++", start_hp=5)) == ("optimal", 4)


def test_the_order_of_a_route_matters_at_low_hp(cases):
    rows = [row for row in read_table(cases / "swamp" / "answers.tsv") if "lowhp" in row["file"]]
    assert rows
    for row in rows:
        grid = (cases / "swamp" / row["file"]).read_text()
        best = None if row["optimum"] == "infeasible" else int(row["optimum"])
        found = solve(lp.load("swamp", map=grid, start_hp=int(row["start_hp"])))
        assert found == ("unsolvable" if best is None else "optimal", best)


def test_a_rival_that_has_the_proof_ends_the_search():
    run = Run(lp.load("swamp"), Options(threads=1))
    run.offer(lp.solve(run.puzzle, engine="backtracking").solution.answer)
    run.prove(run.best.loss)
    cpsat.solve(rival := run.rival("cpsat", 1))
    assert (run.best.value, rival.nodes) == (51, 0)


def test_numbers_past_the_solvers_range_are_refused_rather_than_wrapped():
    terms = " + ".join(f"x[{i}] * 400" for i in range(20))
    puzzle = lp.parse(f"state x[0..19]: int = 0\nmove m: x[0] += 1\ngoal {terms} == 800")
    assert solve(puzzle) == ("optimal", 2)  # each step's own bounds are small
    with pytest.raises(Unsupported, match="62 bits"):
        solve(lp.parse("unknown x[1..9999]: 0..10**15 - 1\nrequire x[1] > x[2]"))


def test_a_loss_past_the_floats_is_exact():
    rules = "unknown x: 0..10**14\nunknown y: 0..3\nrequire y != 2\nmaximize 1000 * x + y % 3"
    assert solve(lp.parse(rules)) == ("optimal", 10**17 + 1)


@pytest.mark.parametrize("option", [{"cutoff": "steps > 3"}, {"strategy": "beam"}])
def test_refuses_the_options_of_backtracking(option):
    with pytest.raises(Unsupported, match=r"no (cut-off|strategies)"):
        solve(lp.load("missionaries"), **option)


@pytest.mark.parametrize("limit", [0, 0.3])
def test_a_time_limit_proves_nothing(limit):
    result = lp.solve(lp.load("hanoi", discs=12), engine="cpsat", time_limit=limit)
    assert (result.status, result.stopped_by) == ("unknown", "time_limit")
    assert not solver_threads()


def test_the_memory_limit_stops_a_large_model():
    rows = ["".join(random.Random(row).choices("+-", k=60)) for row in range(60)]
    grid = "\n".join(["S" + rows[0][1:], *rows[1:-1], rows[-1][1:] + "G"])
    result = lp.solve(lp.load("swamp", map=grid), engine="cpsat", memory_limit=1, time_limit=60)
    assert result.stopped_by == "memory_limit"


def test_an_abandoned_listing_leaves_no_thread():
    listing = lp.solutions(lp.load("queens", n=14), engine="cpsat")
    next(listing)
    assert solver_threads()
    del listing
    assert not solver_threads()


def test_python_can_end_with_a_listing_open():
    code = (
        "import logic_puzzles as lp\n"
        "listing = lp.solutions(lp.load('queens', n=14), engine='cpsat')\n"
        "next(listing)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


def test_ctrl_c_interrupts_and_leaves_the_process_usable():
    def interrupt_the_solver(_):
        if solver_threads():
            os.kill(os.getpid(), signal.SIGINT)

    handler = signal.getsignal(signal.SIGINT)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            lp.count(lp.load("queens", n=20), engine="cpsat", progress=interrupt_the_solver)
        assert not solver_threads()
        assert solve(lp.load("swamp")) == ("optimal", 51)
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.parametrize("seed", range(4))
def test_large_terms_that_cancel_give_no_bound_above_the_best(seed):
    chance = random.Random(seed)
    sizes = [chance.randint(5, 40) for _ in range(25)]
    prices = [chance.randint(1, 9) for _ in range(25)]
    factor = chance.randint(300, 499)
    rules = f"""
unknown x, y: 10**15 - 9..10**15
unknown b[0..24]: 0..1
require sum({sizes}[i] * b[i] for i in 0..24) >= 200
minimize {factor} * x - {factor} * y + sum({prices}[i] * b[i] for i in 0..24)
"""
    least = [0] + [sum(prices)] * 200  # the price of at least each size
    for size, price in zip(sizes, prices):
        least = [min(old, least[max(k - size, 0)] + price) for k, old in enumerate(least)]
    best = least[200] - 9 * factor
    run = Run(lp.parse(rules), Options(engine="cpsat", threads=1))
    cpsat.solve(run)
    assert run.best.loss == best
    assert run.bound is None  # the solver's own bounds are floats, and would be too high


def test_a_bulky_model_is_solved_in_a_process_that_limits_can_end(monkeypatch):
    ruler = """
        param n = 6
        unknown mark[1..n]: 0..n * n
        require mark[1] == 0 and all(mark[i] < mark[i + 1] for i in 1..n - 1)
        require distinct(mark[j] - mark[i] for i in 1..n for j in i + 1..n)
        minimize mark[n]
    """
    result = lp.solve(lp.parse(ruler, n=40), engine="cpsat", memory_limit=80)
    assert (result.status, result.stopped_by) == ("unknown", "memory_limit")
    monkeypatch.setattr("logic_puzzles.engines.cpsat.solver._BULKY", 0)
    assert lp.solve(lp.parse(ruler), engine="cpsat").value == 17  # OEIS A003022
    assert lp.count(lp.load("queens"), engine="cpsat") == 92
    assert lp.solve(lp.load("swamp"), engine="cpsat").value == 51
    assert lp.solve(lp.load("queens", n=3), engine="cpsat").status == "unsolvable"
    assert len(set(next(lp.solutions(lp.load("queens"), engine="cpsat")).answer)) == 8
    alive = [child for child in psutil.Process().children() if child.status() != "zombie"]
    assert not [child for child in alive if "calls" in str(child.cmdline())]


def test_the_size_of_a_large_region_is_an_index():
    """Its decomposition has 0 for a lower bound, which is outside the array."""
    puzzle = lp.parse("""
let row = {(0, c) for c in 0..13}
unknown joined: subsets(edges(row), 12)
unknown lit[1..14]: bool
require all(lit[i] == (i == 3) for i in 1..14) and lit[len(region((0, 0), row, joined))]
""")
    assert lp.count(puzzle, engine="cpsat") == 1


@pytest.mark.parametrize("top", [10**9 - 9, 10**15 - 9])
def test_large_numbers_lose_no_solution(top):
    """With its presolve, the solver finds none of these, or seven."""
    puzzle = lp.parse(f"""
let top = {top}
unknown d: -1..2
unknown a, b: -top..top
require a == 1 - top or a == 0 or a == top - 1
require b == 1 - top or b == 1 or b == top - 1
unknown c: top // 2..top
require c == top // 2 or c == top // 2 + 1 or c == top - 1
require a * -7 != [(b <= c) + 2 * (a != top), b + c, c, top][d + 1]
""")
    # Only a = 0 can match, with the second item, if b = 1 - top and c = top - 1.
    assert lp.count(puzzle, engine="cpsat") == 4 * 3 * 3 * 3 - 1
