"""`explain --steps`. CP-SAT checks each step on just the things that it cites."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from commands import run
from conftest import read_table

import logic_puzzles as lp
from logic_puzzles.analysis.deduction import grading, reasoner
from logic_puzzles.analysis.deduction.network import ENDLESS, one_round
from logic_puzzles.analysis.deduction.oracle import completion
from logic_puzzles.analysis.deduction.probing import Prober
from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.options import Options
from logic_puzzles.core.puzzle import Rule
from logic_puzzles.core.reasoning import Walkthrough
from logic_puzzles.core.run import Run
from logic_puzzles.core.values import plain

HERE = Path(__file__).parent
RULES = HERE.parent / "language" / "rules"
# Made and rated by Stephen Ostermiller's qqwing 1.3.4, and by Solo and Loopy of Simon Tatham's
# Portable Puzzle Collection. Each was chosen to have the grade given below. The benchmark counts
# the grades of puzzles that nobody has chosen.
GRADED = read_table(HERE / "graded_puzzles.tsv")
# Arto Inkala's puzzle of 2012, which no single case cracks.
INKALA = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
FILLOMINO = "- 2 1 -\n1 - - 3\n- - 3 -\n4 - - 2"


def graded(row):
    return lp.load(
        "slitherlink" if row["program"] == "sgt-loopy" else "sudoku", clues=row["puzzle"]
    )


def said(puzzle, fact):
    x = puzzle.var(fact.variable)
    is_one = expr.or_(expr.eq(x, code) for code in fact.codes)
    return expr.not_(is_one) if fact.excluded else is_one


def assert_each_step_follows(found, only=lambda step: True):
    puzzle, known = found.puzzle, set()
    instances = [i for rule in puzzle.rules for i in puzzle.source.instances(rule, Budget())]
    for number, step in enumerate(found.steps, 1):
        assert step.number == number and {(f.step, f.text) for f in step.uses} <= known
        known |= {(number, fact.text) for fact in step.facts}
        if not only(step):
            continue
        conditions = [said(puzzle, fact) for fact in step.uses]
        for rule in step.rules:
            if not rule.line:
                conditions.append(expr.eq(puzzle.loss, puzzle.value(found.value)))
                continue
            key = rule.line, rule.text, rule.where
            [cited] = [
                i for i in instances if (i.rule.place.line, i.text, plain(dict(i.where))) == key
            ]
            conditions.append(cited.condition)
        if step.facts:
            conditions.append(expr.not_(expr.and_(said(puzzle, fact) for fact in step.facts)))
        rule = Rule("cited", expr.and_(conditions), puzzle.rules[0].place)
        denied = replace(puzzle, rules=(rule,), goal=expr.TRUE, loss=None)
        assert lp.solve(denied, engine="cpsat", threads=1).status == "unsolvable", str(step)


@pytest.mark.parametrize(
    ("model", "parameters"),
    [
        ("zebra", {}),
        ("cryptarithm", {}),
        ("cryptarithm", {"words": "AB * 4 = CA"}),
        ("nonogram", {}),
        ("hashi", {}),
        ("sudoku", {"clues": next(r["puzzle"] for r in GRADED if r["level"] == "expert")}),
        ("slitherlink", {"clues": "3 - 3\n- 2 -\n1 - 3"}),
        ("nurikabe", {"clues": "2 - - 3\n- - - -\n- - - -\n1 - 1 -"}),
        (RULES / "fillomino.rules", {"clues": FILLOMINO}),
        (RULES / "hitori.rules", {}),
    ],
)
def test_each_step_follows_from_what_it_cites(model, parameters):
    puzzle = lp.load(model, **parameters)
    found, solutions = lp.steps(puzzle), lp.solve(puzzle, all=True, engine="cpsat").solutions
    assert_each_step_follows(found)
    assert found.status == {0: "unsolvable", 1: "unique"}.get(len(solutions), "several")
    forced = [x[0] if len(set(x)) == 1 else None for x in zip(*(s.answer for s in solutions))]
    assert not solutions or list(found.known()) == forced


@pytest.mark.parametrize(
    ("model", "parameters"),
    [
        ("zebra", {}),
        ("sudoku", {"clues": next(r["puzzle"] for r in GRADED if r["level"] == "intermediate")}),
        ("slitherlink", {"clues": ".2../...0/.3.2/2..."}),
    ],
)
def test_where_no_case_fails_by_itself_it_says_that_it_searches(model, parameters, monkeypatch):
    monkeypatch.setattr(reasoner, "_TRIALS", [])
    found = lp.steps(lp.load(model, **parameters))
    searches = [step for step in found.steps if step.method == "search"]
    assert searches and "one case within another" in str(searches[0])
    assert (found.status, found.difficulty) == ("unique", "hard")
    assert_each_step_follows(found, lambda step: step.method == "search")


@pytest.mark.parametrize(
    ("model", "parameters"),
    [
        ("zebra", {}),
        ("slitherlink", {"clues": next(r["puzzle"] for r in GRADED if r["level"] == "hard")}),
        ("nurikabe", {}),
        (RULES / "fillomino.rules", {"clues": FILLOMINO}),
    ],
)
def test_a_kept_probe_ends_as_a_fresh_one_that_runs_every_part(model, parameters, monkeypatch):
    fails, verdicts = Prober.fails, []

    def compared(prober, supposed, rounds, globally):
        network, domains = prober._network, prober._marks.copy()
        domains[supposed[0]] = supposed[1]
        parts = network.parts if globally and rounds >= ENDLESS else network.local
        for _ in range(rounds):
            if not (changed := one_round(domains, parts, Budget())):
                break
        if globally and changed is not None:
            changed = one_round(domains, network.globals, Budget())
        verdicts.append(fails(prober, supposed, rounds, globally))
        assert verdicts[-1] == (changed is None)
        return verdicts[-1]

    monkeypatch.setattr(Prober, "fails", compared)
    lp.steps(lp.load(model, **parameters))
    assert set(verdicts) == {False, True}


def test_a_hint_searches_rather_than_list_very_many_cases():
    puzzle = graded(next(row for row in GRADED if row["level"] == "expert"))
    blank, run = (None,) * 81, Run(puzzle, Options())
    found = Walkthrough(puzzle)
    found.steps += reasoner.Reasoner(run, blank, completion(run, blank)).steps(most_cases=0)
    assert "search" in {step.method for step in found.steps}
    assert "search" not in {step.method for step in lp.steps(puzzle).steps}
    assert_each_step_follows(found, lambda step: step.method == "search")


def test_the_steps_of_a_hard_sudoku_are_few_and_none_is_idle():
    found = lp.steps(graded(next(row for row in GRADED if row["level"] == "expert")))
    used = {(fact.step, fact.text) for step in found.steps for fact in step.uses}
    crossings = [(f.step, f.text) for step in found.steps for f in step.facts if f.excluded]
    assert crossings and used.issuperset(crossings) and len(found.steps) < 90
    assert all(len(step.rules) <= 6 for step in found.steps if step.method == "direct")
    assert any("so try a case" in str(step) for step in found.steps)


def test_a_step_is_told_in_the_names_of_the_file():
    first = lp.steps(lp.load("slitherlink", clues="0 - -\n- - 3")).steps[0]
    assert str(first).endswith("not in line, by `numbers` for p = (0, 0) (clues[0, 0] = 0).")
    third = lp.steps(lp.load("zebra")).steps[2]
    assert str(third) == "house[blue] = 2, by `beside(norwegian, blue)`, from house[norwegian] = 1."


def test_the_grades_rise_with_the_levels_of_other_programs():
    wanted = {
        "qqwing": {"simple": "easy", "easy": "easy", "intermediate": "medium", "expert": "hard"},
        "sgt-solo": {"basic": "easy", "intermediate": "medium", "unreasonable": "hard"},
        "sgt-loopy": {"easy": "easy", "normal": "medium", "hard": "hard"},
    }
    for row in GRADED:
        puzzle, grade = graded(row), wanted[row["program"]][row["level"]]
        found = lp.steps(puzzle)
        assert found.difficulty == grade == grading.grade(puzzle, Budget(), found.known()), row


def test_closing_the_only_line_too_soon_is_an_easy_step():
    found = lp.steps(puzzle := lp.load("slitherlink", clues=".2../...0/.3.2/2..."))  # by Loopy
    cases = [step for step in found.steps if step.cases and "no second loop" in str(step)]
    assert cases and {step.difficulty for step in cases} == {"easy"}
    assert found.difficulty == grading.grade(puzzle, Budget(), found.known()) != "hard"
    assert_each_step_follows(found, lambda step: step in cases)


def test_the_grade_is_the_same_on_one_long_integer(monkeypatch):
    made = lp.generate("sudoku", count=20, seed=1).puzzles
    monkeypatch.setattr(grading, "as_permutations", lambda *_: None)
    grades = []
    for each in made:
        puzzle = lp.load("sudoku", clues=each.clues)
        grades.append(grading.grade(puzzle, Budget(), lp.solve(puzzle).solution.answer))
    assert grades == [each.difficulty for each in made] and len(set(grades)) == 3


def test_with_several_solutions_it_settles_what_is_forced_and_says_so():
    found = lp.steps(lp.load("magic_square"))
    assert [fact.text for step in found.steps for fact in step.facts] == ["number[1, 1] = 5"]
    assert (found.status, len(found.open)) == ("several", 8)
    assert "Nothing more is forced" in str(found)
    assert_each_step_follows(found)


@pytest.mark.parametrize(
    ("model", "parameters"), [("queens", {"n": 3}), ("magic_square", {"n": 2})]
)
def test_with_no_solution_the_last_step_is_a_contradiction(model, parameters):
    found = lp.steps(lp.load(model, **parameters))
    assert (found.status, found.steps[-1].facts) == ("unsolvable", [])
    assert_each_step_follows(found)


def test_with_an_objective_it_takes_the_best_value_as_given():
    rules = "unknown take[0..2]: bool\nrequire fits: 3 * take[0] + 4 * take[1] + 5 * take[2] <= 8\n"
    found = lp.steps(lp.parse(rules + "maximize 4 * take[0] + 5 * take[1] + 6 * take[2]"))
    assert (found.status, found.value, found.known()) == ("unique", 10, (1, 0, 1))
    assert "the fact that the best value is 10" in str(found)
    assert_each_step_follows(found)


def test_a_helper_is_settled_only_where_a_step_needs_it():
    rules = "helper h, idle: 0..9\nunknown x: 0..9\nrequire 2 * h == 6\nrequire x == h + 1\n"
    found = lp.steps(lp.parse(rules + "require idle == 2"))
    assert [step.facts[0].text for step in found.steps] == ["h = 3", "x = 4"]


def test_unknowns_with_very_many_values():
    rules = "unknown x, y, z: 0..1000000\nrequire x + y == 700000\nrequire x - y == 100\n"
    found = lp.steps(lp.parse(rules + "require z == x + 1"))
    assert (found.known(), found.steps[-1].method) == ((350050, 349950, 350051), "direct")
    assert_each_step_follows(found)


def test_the_command_prints_the_json_of_the_call():
    ran = run("explain", "zebra", "--steps", "--json")
    assert json.loads(ran.stdout) == lp.steps(lp.load("zebra")).to_json()
    assert {"facts", "rules", "uses"} <= json.loads(ran.stdout)["steps"][0].keys()
    text = run("explain", "zebra", "--steps").stdout
    assert re.search(r"house 5: green japanese.*\n\nThat settles every unknown", text)
    assert run("explain", "queens", "--steps", "--set", "n=3").exit_code == 1
    assert run("explain", "hanoi", "--steps").exit_code == 2


@pytest.mark.parametrize(
    ("stop", "code"), [(lp.Stopped("time_limit"), 3), (KeyboardInterrupt, 130)]
)
def test_a_limit_or_an_interrupt_keeps_the_steps_so_far(stop, code, monkeypatch):
    def stopped(*_):
        raise stop

    monkeypatch.setattr(reasoner.Reasoner, "_by_supposing", stopped)
    ran = run("explain", "zebra", "--steps", "--json")
    found = json.loads(ran.stdout)
    assert (ran.exit_code, found["complete"], found["difficulty"]) == (code, False, None)
    assert len(found["steps"]) > 5 and found["status"] == "unknown"


def test_the_time_limit_holds_and_progress_is_told(monkeypatch, end_time):
    monkeypatch.setattr("logic_puzzles.core.budget._FIRST_LOOK", 0.02)
    found = lp.steps(lp.load("sudoku", clues=INKALA), time_limit=120, progress=lambda _: end_time())
    assert (found.stopped_by, found.status) == ("time_limit", "unknown")
