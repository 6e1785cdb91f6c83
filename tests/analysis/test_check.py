"""`check` on puzzles without moves, and what `play` says of them."""

import json
import re
from itertools import product
from random import Random

import numpy
import pytest
from commands import run

import logic_puzzles as lp
from logic_puzzles.analysis.play import Game
from logic_puzzles.language.rulefile import bundled

STILL = [name for name, path in bundled().items() if "\nunknown " in path.read_text("utf-8")]
SMALL = {"pentominoes": {"height": 3, "width": 5, "shapes": ["#.#/###", "###/##.", "#../#../###"]}}
SUDOKU = "534678912672195348198342567859761423426853791713924856961537284287419635345286179"
ROWS = [list(map(int, SUDOKU[at : at + 9])) for at in range(0, 81, 9)]
KINDS = """enum colour = {red, green, blue}
unknown n: 0..1000000
unknown order: lists(1..3, 0..3)
unknown chosen: subsets(colour)
unknown paint[["New York", "Paris"]]: colour
unknown lit[1..3]: bool
unknown spot: [(0, 0), (0, 1), (2, 2)]
require n == 31415 and order == [3, 1] and chosen == {red, blue} and spot == (0, 1)
require paint["New York"] == green and paint["Paris"] == red and lit[1] and lit[3] and not lit[2]
"""


def printed(model, **parameters):
    puzzle = lp.load(model, **parameters)
    return puzzle, str(lp.solve(puzzle).solution)


@pytest.mark.parametrize("model", STILL)
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_what_solve_prints_is_read_back(model, form):
    settings = [f"--set={name}={json.dumps(x)}" for name, x in SMALL.get(model, {}).items()]
    solved = run("solve", model, *settings, *form)
    checked = run("check", model, "-", *settings, input=solved.stdout)
    assert (checked.exit_code, checked.stdout) == (0, "valid: every rule is met\n")


@pytest.mark.parametrize(
    "lines",
    [
        "",
        'show {"twice": 2 * n}',
        "maximize n + len(order)",
    ],
)
def test_every_kind_of_unknown_is_read_back(lines):
    result = lp.solve(puzzle := lp.parse(KINDS + lines))
    for form in (
        str(result),
        json.dumps(result.to_json()),
        result.solution,
        result.solution.states[0],
    ):
        verdict = lp.check(puzzle, form)
        assert (verdict.status, verdict.value) == ("right", result.value)


def test_the_border_of_a_region_is_not_taken_for_a_frame():
    rules = "unknown x[0..2, 0..2]: 0..1\nrequire all(x[p] == (p == (1, 1)) for p in cells(x))\n"
    text = str(lp.solve(puzzle := lp.parse(rules + "draw regions: x")).solution)
    assert lp.check(puzzle, text.replace("1", "0")).status == "broken"  # a 0 is no blank here
    assert "┏" in text and lp.check(puzzle, text).status == "right"


def test_a_picture_is_undone_even_if_it_looks_like_a_table():
    rules = "unknown x[0..1, 0..1]: 1..4\nrequire x[0, 0] < x[0, 1] < x[1, 0] < x[1, 1]\n"
    puzzle = lp.parse(rules + "draw {(c, r): x[r, c] for r, c in cells(x)}")
    assert lp.check(puzzle, "1 3\n2 4").status == "right"
    assert lp.check(puzzle, "1 2\n3 4").status == "broken"


@pytest.mark.parametrize(
    "form",
    [
        SUDOKU,
        ROWS,
        numpy.array(ROWS),
        json.dumps(ROWS),
        {"digit": ROWS},
        "\ufeff" + "\r\n".join(",".join(map(str, row)) for row in ROWS) + "\r\n\r\n",
        "My answer\n\n" + "\n".join(" ".join(map(str, row)) + " " for row in ROWS),
    ],
)
def test_a_full_table(form):
    assert lp.check(lp.load("sudoku"), form).status == "right"


@pytest.mark.parametrize(
    ("form", "left"),
    [
        ("534" + "." * 78, 50),
        ("004" + "0" * 78, 50),
        ([[None, None, 4, *[None] * 6], *[[None] * 9] * 8], 50),
        ("digit[0, 2] = 4\n# a note\n0 3 = 6", 49),
        ({"digit": {(0, 2): 4}}, 50),
        ('{"digit": {"0,2": 4}}', 50),
    ],
)
def test_a_partial_answer_is_right_so_far(form, left):
    verdict = lp.check(lp.load("sudoku"), form)
    assert (verdict.valid, verdict.status, len(verdict.open)) == (True, "right so far", left)


def test_it_names_the_rule_and_the_cells():
    ran = run("check", "sudoku", "535" + "." * 78, "--json")
    found = json.loads(ran.stdout)
    assert found == lp.check(lp.load("sudoku"), "535" + "." * 78).to_json() and ran.exit_code == 1
    assert [(x["rule"], x["where"], x["unknowns"]) for x in found["breaches"]] == [
        ("rows", {"r": 0}, ["digit[0, 0]", "digit[0, 2]"]),
        ("boxes", {"top": 0, "edge": 0}, ["digit[0, 0]", "digit[0, 2]"]),
    ]


def test_an_answer_that_breaks_no_rule_yet_cannot_be_completed_is_not_right_so_far():
    verdict = lp.check(lp.load("sudoku"), "5316" + "." * 77)
    assert (verdict.valid, verdict.status) == (False, "dead end")
    assert verdict.reason == "no rule is broken yet, but no solution has digit[0, 2] = 1"
    assert verdict.steps[-1].facts == []
    assert lp.check(lp.load("queens", n=3), "col[1] = 1").status == "unsolvable"


def test_the_verdict_on_every_partial_answer_of_a_small_puzzle():
    puzzle, solutions = lp.load("queens", n=4), [(2, 4, 1, 3), (3, 1, 4, 2)]
    for answer in Random(1).sample(list(product([None, 1, 2, 3, 4], repeat=4)), 60):
        fits = any(all(x in (None, y) for x, y in zip(answer, s)) for s in solutions)
        assert lp.check(puzzle, list(answer)).valid == fits, answer


@pytest.mark.parametrize(
    ("model", "old", "new", "status", "said"),
    [
        ("sudoku", "5 3 4", "3 5 4", "broken", r"`given` for p = \(0, 0\)"),
        ("sudoku", "4", "·", "right so far", "7 unknowns"),
        ("slitherlink", "•───•   •───", "•───•───•───", "broken", r"loose end at \(0, 1\)"),
        ("slitherlink", "•───•   •───", "•   •   •───", "right so far", "is to stay empty"),
        ("slitherlink", "•───•   •───", "• × •   •───", "broken", "not in line"),
        ("nonogram", "1 ┃ · · · · ■", "1 ┃ ■ · · · ■", "broken", "`each_row` for r = 0"),
        ("hashi", "═", "─", "broken", "`counts`"),
        ("zebra", "painting fox", "painting", "right so far", "1 unknown"),
        ("cryptarithm", "7", "3", "broken", "`comes_out`"),
    ],
)
def test_a_printed_answer_that_someone_has_changed(model, old, new, status, said):
    puzzle, text = printed(model)
    verdict = lp.check(puzzle, text.replace(old, new))
    assert verdict.status == status and re.search(said, " ".join(str(verdict).split()))


def test_strokes_and_marks_as_a_keyboard_has_them():
    puzzle, text = printed("slitherlink")
    assert lp.check(puzzle, text.translate(str.maketrans("─│•", "-|+"))).status == "right"
    puzzle = lp.load("nonogram", rows=[[2], [1]], columns=[[2], [1]])
    for table in "##\n#.", "1,1\n1,0", "x x\nx -", "# #\n# x", "BB\nB.", "b b\nb w":
        assert lp.check(puzzle, table).status == "right"
    with pytest.raises(lp.PuzzleError, match="`W` may mean yes or no"):
        lp.check(puzzle, "W W\nW -")


@pytest.mark.parametrize(("name", "own"), [("black", "b"), ("white", "w")])
def test_a_table_in_two_colours_marks_the_cells_of_its_clues_too(name, own):
    rules = f'''param clues: table("bw") = "b - - w"
unknown {name}: subsets(cells(clues))
require all((p in {name}) == (clues[p] == "{own}") for p in filled(clues))
require ((0, 0) in {name}) == ((0, 1) in {name}) and len({name}) == 2
'''
    assert lp.check(lp.parse(rules), "b b w w").status == "right"
    assert lp.check(lp.parse(rules), "b w b w").status == "broken"


@pytest.mark.parametrize("answer", [json.dumps({"digit": ROWS}, indent=1), SUDOKU, "0 2 = 4"])
def test_an_answer_in_a_markdown_block(answer):
    puzzle = lp.load("sudoku")
    for text in f"```json\n{answer}\n```", f"My answer:\n\n```\n{answer}\n```\nIs it right?":
        assert lp.check(puzzle, text).status == lp.check(puzzle, answer).status


@pytest.mark.parametrize(
    ("model", "answer", "message"),
    [
        ("sudoku", SUDOKU[:-1], "80 cells"),
        ("sudoku", "digit[0, 2] = 10", "cannot be `10`"),
        ("sudoku", "digit[9, 9] = 1", r"no unknown `digit\[9, 9\]`"),
        ("sudoku", "0 2 = 1; 0 2 = 4", "two values"),
        ("sudoku", '{"digit": ', "not JSON"),
        ("sudoku", '{\n "digit": [[5, 3],\n ]\n}', "not JSON"),
        ("sudoku", '// mine\n{\n "digit": {"0,2": 4}\n}', "not JSON"),
        ("sudoku", "\n", "no answer"),
        ("sudoku", "```\n0 2 = 4\n```\n```\n0 2 = 1\n```", "several fenced blocks"),
        ("zebra", "house 1: fax", "`fax`"),
        ("queens", "Solution 1\ncol: 1\nSolution 2\ncol: 2", "several solutions"),
    ],
)
def test_what_cannot_be_read_is_refused(model, answer, message):
    with pytest.raises(lp.PuzzleError, match=message):
        lp.check(lp.load(model), answer)


@pytest.mark.parametrize("answer", ["#,,\n,#,\n,,#", "#,,,\n,#,,\n,,#,\n,,,"])
def test_an_answer_may_leave_out_the_part_of_the_clues_table_that_has_no_unknowns(answer):
    rules = """
        param totals: table(int) = "- - - 1\\n- - - 1\\n- - - 1\\n1 1 1 -"
        unknown dark[0..2, 0..2]: bool
        require all(dark[r, c] == (r == c) for r, c in cells(dark))
    """
    assert lp.check(lp.parse(rules), answer).status == "right"


def test_a_rule_is_cited_with_the_list_that_it_is_about():
    rules = """
        unknown x[0..3]: 1..4
        require rising: all(x[t[i]] < x[t[i + 1]] for t in [[0, 1], [2, 3]] for i in [0])
    """
    [breach] = lp.check(lp.parse(rules), [1, 2, 4, 3]).breaches
    assert breach.rule.label == "`rising` for t = [2, 3], i = 0"


def test_a_file_that_is_missing_is_not_read_as_a_table(tmp_path):
    assert "cannot read" in run("check", "sudoku", tmp_path / "answer.csv").output


def test_at_a_limit_it_does_not_guess():
    ran = run("check", "sudoku", "534" + "." * 78, "--time-limit", 0, "--json")
    assert (ran.exit_code, json.loads(ran.stdout)["valid"]) == (3, None)


def test_play_shows_the_clues_and_gives_reasons_and_steps():
    said = run("play", "sudoku", input="0 2 = 5\n0 0 = 1\n0 2 = 1\nh\n0 2 = 4\nh\n").stdout
    assert "At the start:\n5 3 ·" in said
    assert run("play", "zebra", input="help\n").stdout.count("q to quit") == 2
    assert "digit[0, 2] = 5 is refused: it breaks `rows` for r = 0, with digit[0, 0] = 5." in said
    assert "digit[0, 0] = 1 is refused: it breaks `given`" in said
    assert "no solution has digit[0, 2] = 1" in said
    r, c, digit = map(int, re.search(r"try digit\[(\d), (\d)\] = (\d)", said).groups())
    assert ROWS[r][c] == digit and f"digit[{r}, {c}] = {digit}, by `" in said


def test_a_loop_is_won_once_it_is_drawn():
    game = Game(lp.load("slitherlink", clues="4 - -"))
    for link in "0 0 0 1", "0 1 1 1", "1 1 1 0":
        assert (game.enter(f"{link} in line"), game.over) == (None, False)
    assert (game.enter("{(0, 0), (1, 0)} in line"), game.over) == (None, True)


def test_a_hint_forgets_that_the_solution_was_unique_once_entries_are_taken_back():
    game = Game(lp.load("queens", n=6))  # which has four solutions, each with its own first column
    game.enter("col[1] = 2")
    assert "try col[" in game.hint() and game._coach._enough
    game.undo()
    assert game.hint().startswith("No value is forced here.")
