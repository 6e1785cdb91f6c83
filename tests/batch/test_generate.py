"""New puzzles, whose uniqueness and clues are checked by solvers that are not the package's."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, islice
from pathlib import Path

import pytest
from commands import PROGRAM, run, run_json
from oracle import genres
from oracle.genres import boxed, latin

import logic_puzzles as lp
from logic_puzzles.analysis.deduction.grading import Grader
from logic_puzzles.analysis.deduction.network import Network
from logic_puzzles.analysis.deduction.table_grading import TableGrader
from logic_puzzles.analysis.generation import maker
from logic_puzzles.analysis.generation.maker import PuzzleMaker
from logic_puzzles.core.budget import Budget
from logic_puzzles.engines.cp import thinning

OWN = Path(__file__).with_name("rules")
OTHERS = Path(__file__).parents[1] / "language" / "rules"
REGIONS = ["aaabb", "aabbb", "cccdd", "ccedd", "eeeed"]


def on_a_diagonal(p, q):
    return boxed(2, 2)(p, q) or (p[0] == p[1] and q[0] == q[1]) or sum(p) == sum(q) == 3


def a_knight_apart(p, q):
    return boxed(2, 3)(p, q) or abs((p[0] - q[0]) * (p[1] - q[1])) == 2


def in_one_region(p, q):
    return REGIONS[p[0]][p[1]] == REGIONS[q[0]][q[1]]


KINDS = {
    "sudoku": ("sudoku", {"count": 1}, latin(9, boxed(3, 3))),
    "slitherlink": ("slitherlink", {"size": (3, 3), "count": 6}, genres.slitherlink(3)),
    "masyu": ("masyu", {"size": "5x5", "count": 2}, genres.masyu(5)),
    "fillomino": (OTHERS / "fillomino.rules", {"size": "3x3"}, genres.fillomino(3, 3)),
    "six": (OWN / "six.rules", {}, latin(6, boxed(2, 3))),
    "diagonal": (OWN / "diagonal.rules", {}, latin(4, on_a_diagonal)),
    "anti-knight": (OWN / "anti_knight.rules", {"count": 1}, latin(6, a_knight_apart)),
    "jigsaw": (OWN / "jigsaw.rules", {"clues": "clues"}, latin(5, in_one_region)),
    "domains": (OWN / "domains.rules", {"count": 2}, latin(4)),
    "helpers": (OWN / "helpers.rules", {}, latin(4)),
    "mismatches": (OWN / "mismatches.rules", {}, latin(4)),
    "mines": (OWN / "mines.rules", {"size": "3x3", "count": 2}, genres.mines(3)),
    "twins": (OWN / "twins.rules", {}, genres.twins),
}


def count(solutions):
    return len(list(islice(solutions, 2)))


@pytest.mark.parametrize("kind", KINDS)
def test_each_puzzle_has_one_solution_and_no_clue_to_spare(kind, tmp_path):
    model, given, solve = KINDS[kind]
    given, out = {"count": 3} | given, tmp_path / "set.txt"
    made = lp.generate(model, seed=1, out=out, **given)
    assert len(set(made.puzzles)) == given["count"]
    listed = lp.grids(model, out, parameter=made.parameter)
    for puzzle, grid in zip(made.puzzles, listed, strict=True):
        clues = genres.read(puzzle.clues, "0" if kind == "anti-knight" else ".- ")
        assert count(solve(clues)) == 1
        for cell in clues:
            assert count(solve({p: x for p, x in clues.items() if p != cell})) == 2
        assert lp.steps(made.load(puzzle)).difficulty == puzzle.difficulty
        loaded = (lp.load(model, **{made.parameter: x}) for x in (puzzle.clues, grid.value))
        assert len({x.safe for x in list(loaded)}) == 1


@pytest.mark.parametrize("kind", ["six", "slitherlink", "masyu", "domains", "helpers"])
def test_a_symmetric_puzzle_has_no_pair_to_spare(kind):
    model, given, solve = KINDS[kind]
    [puzzle] = lp.generate(model, seed=2, symmetric=True, **given | {"count": 1}).puzzles
    clues, last = genres.read(puzzle.clues), {"six": 5, "slitherlink": 2, "masyu": 4}.get(kind, 3)
    assert count(solve(clues)) == 1
    for r, c in clues:
        assert (last - r, last - c) in clues
        pair = (r, c), (last - r, last - c)
        assert count(solve({p: x for p, x in clues.items() if p not in pair})) == 2


@pytest.mark.parametrize(
    ("kind", "difficulty"), [("slitherlink", "easy"), ("masyu", "medium"), ("sudoku", "medium")]
)
def test_a_puzzle_of_the_wanted_grade_has_no_clue_to_spare(kind, difficulty):
    model, given, solve = KINDS[kind]
    made = lp.generate(model, seed=3, difficulty=difficulty, **given)
    for puzzle in made.puzzles:
        clues = genres.read(puzzle.clues)
        assert puzzle.difficulty == difficulty == lp.steps(made.load(puzzle)).difficulty
        assert count(solve(clues)) == 1
        assert {count(solve({p: x for p, x in clues.items() if p != q})) for q in clues} == {2}


def test_where_spare_clues_are_allowed_the_grade_needs_each():
    made = lp.generate("slitherlink", size=4, count=2, seed=1, difficulty="easy", allow_spare=True)
    for puzzle in made.puzzles:
        assert count(genres.slitherlink(4)(genres.read(puzzle.clues))) == 1
        assert lp.steps(made.load(puzzle)).difficulty == "easy"
        for at in (at for at, sign in enumerate(puzzle.clues) if sign.isdigit()):
            fewer = f"{puzzle.clues[:at]}-{puzzle.clues[at + 1 :]}"
            found = lp.steps(lp.load("slitherlink", clues=fewer))
            assert (found.status, found.difficulty) != ("unique", "easy")
    with pytest.raises(lp.PuzzleError, match="only for the difficulty easy or medium"):
        lp.generate("sudoku", allow_spare=True)


@pytest.mark.parametrize(
    ("model", "size", "tier"),
    [("slitherlink", 4, "interpreter"), ("slitherlink", 6, "native"), ("masyu", 6, "native")],
)
def test_the_kernel_deduces_just_what_the_network_does(model, size, tier, monkeypatch):
    takes, deduce, clues, is_settled = TableGrader.takes, TableGrader.deduce, [], []

    def compared(grader, domains, true, level):
        network, own = Network([*grader._rules.parts, *clues], Budget()), domains.copy()
        network.exhaust(own, network.local)
        plain = Grader(grader._run.puzzle, (), Budget())
        plain._deduce(network, own, true, level)
        deduce(grader, domains, true, level)
        assert domains == own
        is_settled.append(domains == true)

    def noted(grader, parts):
        clues[:] = parts
        return takes(grader, parts)

    monkeypatch.setattr(TableGrader, "takes", noted)
    monkeypatch.setattr(TableGrader, "deduce", compared)
    monkeypatch.setattr(maker, "_THINNINGS", 0)
    lp.generate(model, size=size, seed=1, difficulty="medium", tier=tier)
    assert set(is_settled) == {False, True}


def test_clause_learning_takes_over_from_a_hard_question(monkeypatch):
    usual = lp.generate(OWN / "six.rules", seed=3, count=2, tier="interpreter")
    monkeypatch.setattr(thinning, "_MOST_FAILURES", 1)
    assert lp.generate(OWN / "six.rules", seed=3, count=2, tier="interpreter") == usual


@pytest.mark.parametrize("model", ["slitherlink", "masyu"])
def test_loops_differ_and_fill_the_board(model):
    made = lp.generate(model, size=(10, 10), count=4, seed=1, tier="native")
    name = made.parameter
    solved = [lp.solve(lp.load(model, **{name: puzzle.clues})) for puzzle in made.puzzles]
    loops = [set(result.solution.states[0]["line"]) for result in solved]
    for loop in loops:
        assert len(loop) >= 50
        assert len({(r // 5, c // 5) for link in loop for r, c in link if max(r, c) < 10}) == 4
    assert all(len(a ^ b) >= 40 for a, b in combinations(loops, 2))


def test_a_seed_gives_the_same_puzzles_however_they_are_made():
    given = {"size": "6x5", "count": 3, "seed": 7}
    made = lp.generate("masyu", tier="native", **given)
    assert (
        lp.generate("masyu", tier="interpreter", **given | {"count": 1}).puzzles == made.puzzles[:1]
    )
    assert lp.generate("masyu", jobs=2, **given).puzzles == made.puzzles
    with ThreadPoolExecutor(2) as executor:
        assert lp.generate(lp.load("masyu"), executor=executor, **given).puzzles == made.puzzles
    assert not set(lp.generate("masyu", **given | {"seed": 8}).puzzles) & set(made.puzzles)


def test_the_command_prints_a_collection_and_the_same_json(tmp_path):
    path, arguments = tmp_path / "set.txt", ["generate", "slitherlink", "--size=4x5", "--count=3"]
    path.write_text(run(*arguments, "--seed=5").stdout)
    made = lp.generate("slitherlink", size=(4, 5), count=3, seed=5)
    assert json.loads(run(*arguments, "--seed=5", "--json").stdout) == made.to_json()
    assert path.read_text() == f"{made}\n"
    assert run("count", "slitherlink", "--set", f"clues=@{path}:3").stdout == "1\n"
    rows = lp.sweep("slitherlink", {"clues": path}, mode="count")
    assert [row["value"] for row in rows] == [1, 1, 1]


@pytest.mark.parametrize("size", ["1x4", "2x2", "4x2", "4x1"])
def test_a_narrow_table_is_read_back_too(size, tmp_path):
    made = lp.generate("slitherlink", size=size, count=2, seed=1, out=tmp_path / "set")
    rows = lp.sweep("slitherlink", {"clues": tmp_path / "set"}, mode="count")
    assert [row["value"] for row in rows] == [1] * len(made.puzzles) == [1, 1]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["nurikabe"], "clues[0, 2] = 4 does not just loosen the puzzle: a solution then breaks"),
        (["hashi"], "numbers[0, 0] = 4 makes another puzzle, which has no unknown `bridges"),
        ([OTHERS / "akari.rules"], "a solution then breaks `lit`"),
        ([OTHERS / "shikaku.rules"], "which has no unknown `room[0, 0]`"),
        ([OTHERS / "hitori.rules"], "numbers[0, 0] = 1, `numbers[p]` is undefined"),
        (["sokoban"], "is a puzzle with moves"),
        (["queens"], "has no table or grid"),
        ([OWN / "jigsaw.rules"], "several tables or grids: regions, clues"),
        (["sudoku", "--clues=clue"], "did you mean `clues`?"),
        (["sudoku", "--size=6x6"], "the size of `clues` is fixed at 9x9"),
        (["masyu", "--size=0x6"], "'0x6' is not a size"),
        (["masyu", "--size=1x6"], "no solution at the size 1x6"),
        (["masyu", "--size=999x999"], "the cells of a new puzzle"),
        (["masyu", "--count=0"], "must be 1 or more"),
        (["masyu", "--jobs=0"], "a number of jobs from 1 up"),
    ],
)
def test_it_says_why_not(arguments, reason):
    ran = run("generate", *arguments)
    assert (ran.exit_code, ran.stdout) == (2, "")
    assert reason in ran.stderr


SHADING = 'param clues: table(0..1) = "1 - -"\nunknown x[cells(clues)]: 0..1\n'
GIVEN = "require all(x[p] == clues[p] for p in filled(clues))\n"


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        (GIVEN + "minimize sum(x)", "has an objective"),
        (GIVEN + "require sum(x) == 4", "no solution at the size 1x3, even without clues"),
        (GIVEN + "unknown y: 0..1", "attempts in a row gave no puzzle"),
        ("require full: all(x[p] == (p in filled(clues)) for p in cells(clues))", "breaks `full`"),
    ],
)
def test_it_says_why_not_of_a_users_rules(rules, reason):
    with pytest.raises(lp.PuzzleError, match=reason):
        lp.generate(lp.parse(SHADING + rules))


def test_it_stops_when_there_are_no_more(monkeypatch):
    monkeypatch.setattr("logic_puzzles.batch.generate._PATIENCE", 60)
    made = lp.generate(lp.parse(SHADING + GIVEN), count=9, seed=1)
    assert (len(made.puzzles), made.stopped_by) == (2**3, "attempts")


def test_a_time_limit_keeps_the_puzzles_so_far(tmp_path, monkeypatch, end_time):
    out, attempt = tmp_path / "set.txt", PuzzleMaker.attempt

    def until_the_third(maker, number, budget):
        if number == 2:
            end_time()
        return attempt(maker, number, budget)

    monkeypatch.setattr(PuzzleMaker, "attempt", until_the_third)
    arguments = OWN / "six.rules", "--count=9", "--seed=1", "--time-limit=120", "--out", out
    code, report = run_json("generate", *arguments)
    assert (code, report["complete"], report["stopped_by"]) == (3, False, "time_limit")
    assert len(report["puzzles"]) == out.read_text().count("; Puzzle") == 2


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_keeps_the_puzzles_so_far(tmp_path):
    out = tmp_path / "set.txt"
    arguments = ["generate", OWN / "six.rules", "--count=99999", "--seed=1", "--json", "--out", out]
    command = [*PROGRAM, *arguments, "--time-limit=60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while not out.exists() and process.poll() is None:
            time.sleep(0.02)
        os.kill(process.pid, signal.SIGTERM)
        report = json.loads(process.communicate()[0])
    assert (process.returncode, report["stopped_by"]) == (143, "interrupt")
    assert len(report["puzzles"]) == out.read_text().count("; Puzzle") > 0
