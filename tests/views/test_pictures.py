"""Scenes: the layers of a rule file, the defaults, and their text and SVG."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from click import unstyle
from commands import run
from wcwidth import wcswidth

import logic_puzzles as lp
from logic_puzzles.language import rulefile
from logic_puzzles.language.syntax.outline import LAYERS
from logic_puzzles.views import boards, display, layers, rulings, solutions, svg
from logic_puzzles.views.pictures import Painter
from logic_puzzles.views.scene import Piece, patches

RULES = Path(__file__).parents[1] / "language" / "rules"
SQUARE = "unknown x[0..1, 0..1]: 1..4\nrequire list(x) == [1, 2, 3, 4]\n"
OPEN = "unknown x[0..1, 0..1]: 1..4\nrequire x[0, 0] < x[0, 1] < x[1, 0] < x[1, 1]\n"
KILLER = """
let cages = {{(0, 0), (0, 1), (1, 0)}: 6, {(1, 1), (1, 2), (2, 1)}: 7}
unknown d[0..3, 0..3]: 1..4
require all(distinct(d[r]) and distinct(d[c, r] for c in 0..3) for r in 0..3)
require all(distinct(d[a + i, b + j] for i in 0..1 for j in 0..1) for a in [0, 2] for b in [0, 2])
require all(sum(d[p] for p in cage) == cages[cage] for cage in cages)
"""


def answer(puzzle):
    return lp.solve(puzzle, engine="backtracking").solution


def scene_of(puzzle):
    state = answer(puzzle).path[-1]
    return Painter(puzzle).scene(state, state)[0]


def text_of(rules):
    return str(answer(lp.parse(rules))).split("\n")


def words_in(image):
    return [x.text for x in ElementTree.fromstring(image).iterfind(".//{*}text")]


def test_the_language_and_the_views_know_the_same_layers():
    assert {"", *LAYERS} == set(layers.ORDER)


def test_a_layer_reserves_no_word():
    rules = "let clues = 1\nlet draw = 2\nlet lines = {(0, 0): draw + clues}\n"
    assert text_of(rules + "unknown left: 1..1\ndraw lines") == ["3", "", "left: 1"]


@pytest.mark.parametrize("name", rulefile.bundled())
def test_every_model_is_drawn_blank_by_its_own_lines(name):
    painter = Painter(lp.load(name))
    scene = painter.blank()
    assert painter.slip is None and scene.diagram is None
    assert not scene.shaded and not scene.lines and not scene.fences and not scene.answers
    assert ElementTree.fromstring(svg.image(scene)).get("viewBox")


def test_sudoku_has_its_clues_and_boxes_with_and_without_a_draw_line():
    text = rulefile.find("sudoku").content
    for puzzle in lp.parse(text), lp.parse(text + "draw digit\n"):
        grid = puzzle.source.parameters[0].value
        clues = {cell: digit for cell, digit in grid.items() if digit != "."}
        scene = scene_of(puzzle)
        assert scene.clues == Painter(puzzle).blank().clues == clues
        assert scene.answers.keys() == grid.keys() - clues.keys()
        corners = {box[0] for box in patches(scene.regions)}
        assert corners == {(r, c) for r in (0, 3, 6) for c in (0, 3, 6)}
        assert sorted(words_in(display.to_svg(puzzle))) == sorted(clues.values())


def test_a_printed_sudoku_can_be_given_back_as_clues():
    printed = str(answer(lp.load("sudoku")))
    assert answer(lp.load("sudoku", clues=printed)).states == answer(lp.load("sudoku")).states


def test_a_blank_has_the_clues_that_the_answer_does_not_show():
    rules = 'param given: table(int) = """1 -\n- 2"""\nunknown x[0..3]: 1..2'
    assert words_in(display.to_svg(lp.parse(rules))) == ["1", "2"]
    assert "Row 2: blank, 2" in svg.image(Painter(lp.parse(rules)).blank())


def test_cages_and_their_totals_follow_from_the_rules():
    scene = Painter(lp.parse(KILLER)).blank()
    assert scene.notes == {(0, 0): "6", (1, 1): "7"}
    assert len(list(patches(scene.cages))) == 2 and len(list(patches(scene.regions))) == 4


def test_margins_follow_from_the_rules():
    text = rulefile.find("nonogram").content
    by_default = Painter(lp.parse(text[: text.index("\ndraw")])).blank().margins
    assert by_default == Painter(lp.load("nonogram")).blank().margins
    assert (by_default["left"][2], by_default["top"][2]) == (["3", "1"], ["2", "1", "1"])


def test_equal_values_that_the_rules_measure_have_borders():
    scene = scene_of(lp.load(RULES / "fillomino.rules", clues=[[2, None, 1]]))
    assert scene.borders() == {((0, 1), (0, 2))}


def test_goals_and_pieces_follow_from_the_rules():
    scene = Painter(lp.load(RULES / "sokoban_pushes.rules")).blank()
    assert set(scene.goals) == {(1, 3), (3, 2), (3, 5)}
    assert set(scene.pieces) == {Piece("$", (cell,)) for cell in [(2, 2), (2, 4), (3, 3)]}
    assert set(scene.clues.values()) == {"#"}


@pytest.mark.parametrize(
    ("name", "groups", "kind"),
    [
        ("hanoi", [["4", "3", "2", "1"], [], []], "stack"),
        ("water_jugs", [[], []], "gauge"),
        ("water_sort", [list(x) for x in ["RGYB", "BRRG", "YBGY", "GYBR", ""]], "tube"),
        ("pancakes", [list("47285163")], "row"),
        ("bridge", [["0", "1", "2", "3", "torch"], []], "pen"),
    ],
)
def test_variables_without_a_board_have_a_diagram(name, groups, kind):
    diagram = Painter(lp.load(name), plain=True).blank().diagram
    assert list(diagram.groups.values()) == groups
    assert {vessel.kind for vessel in diagram.vessels.values()} == {kind}


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("draw regions: [{(0, 0), (1, 0)}]", ["1 ┃ 2", "3 ┃ 4"]),
        ('draw signs: {((0, 1), (0, 0)): ">", ((0, 0), (1, 0)): "<"}', ["1 < 2", "^", "3   4"]),
        ('draw clues: {(0, 0): "1"}', ["1 2", "3 4"]),
        ("draw shade: [p for p in cells(x) if x[p] == 4]", [" 1  2", " 3 ■4"]),
        ("draw right: [3, 7]", ["┏━━━━━┓", "┃ 1 2 ┃ 3", "┃ 3 4 ┃ 7", "┗━━━━━┛"]),
        (
            "draw corners: {(1, 2): 6}",
            ["•   •   •", "  1   2", "•   •   6", "  3   4", "•   •   •"],
        ),
        ("draw exit: (0, 2)", ["┏━━━━━╸", "┃ 1 2   →", "┃ 3 4 ┃", "┗━━━━━┛"]),
    ],
)
def test_a_layer_is_added_to_the_default_and_hides_none_of_the_answer(line, printed):
    assert [x.replace("╹", "").replace("╻", "") for x in text_of(OPEN + line)] == printed
    assert {"1", "2", "3", "4"} <= set(words_in(display.to_svg(answer(lp.parse(OPEN + line)))))


def test_a_blank_has_its_bands_and_keeps_clues_on_their_corners():
    rules = 'param sums: table(int) = "- - -\\n- 10 -\\n- - -"\n' + OPEN
    puzzle = lp.parse(rules + "draw corners: sums\ndraw bands: [[(1, 0), (0, 0), (1, 1)]]")
    blank = Painter(puzzle).blank("sums")
    assert (len(blank.cells), blank.clues, blank.corners) == (4, {}, {(1, 1): "10"})
    assert blank.bands == [((0, 0), (1, 0)), ((0, 0), (1, 1))]
    assert words_in(image := lp.to_svg(puzzle)) == ["10"] and "M0 0L40 40" in image


def test_the_legend_is_printed_once():
    assert text_of(OPEN + 'draw legend: {1: "least", 4: "most"}')[2:] == [
        "",
        "legend: 1 least; 4 most",
    ]
    assert str(answer(lp.load("swamp", map=["S+", "#G"]))).count("+ heals 1; - drains 1") == 1


def test_givens_stay_beside_other_clues():
    assert text_of(SQUARE + 'draw clues: {(0, 0): "1"}') == ["1 2", "3 4"]


@pytest.mark.parametrize("name", ["sudoku", "nonogram", "cryptarithm", "hashi", "slitherlink"])
def test_a_printed_board_reads_back(name):
    solution = answer(lp.load(name))
    scene = Painter(solution.puzzle).picture(*solution.path * 2)
    found = boards.read(rulings.bare(str(solution), scene), scene)
    assert {at: x for at, x in scene.board.items() if x.strip()}.items() <= found.items()


def test_wide_characters_and_emoji_line_up():
    rules = OPEN + 'draw {p: ["狼", "🐐", "a", "👍🏽"][x[p] - 1] for p in cells(x)}\n'
    lines = text_of(rules + 'draw left: ["左", "b"]\ndraw regions: [[(0, 0)]]')
    assert len(lines) == 5 and len(set(map(wcswidth, lines))) == 1


def test_where_solutions_differ():
    puzzle = lp.parse("unknown x[0..0, 0..2]: 1..3\nrequire distinct(x) and x[0, 1] > 2")
    states = [solution.path[0] for solution in lp.solutions(puzzle)]
    assert unstyle(solutions.differences(Painter(puzzle), states, 80)) == "? 3 ?"


def test_a_variable_has_its_spots():
    assert Painter(lp.load("sudoku")).spots([10]) == {(1, 1)}
    assert Painter(lp.load("slitherlink")).spots([0]) == {((0, 0), (0, 1))}
    assert Painter(lp.load("queens", n=3)).spots([1]) == {(2, 1), (2, 2), (2, 3)}
    assert Painter(lp.load("zebra")).spots([0]) == {"red"}
    assert Painter(lp.load(RULES / "shikaku.rules")).spots([0]) == {"A"}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("draw region: []", "did you mean `regions`"),
        ("draw shade: [1]", "`draw shade` takes cells, not 1"),
        ("draw lines: [(0, 0)]", "a link is two cells"),
        ("draw walls: [{(0, 0), (1, 1)}]", "share a side"),
        ('draw looks: {1: "gren disc"}', "did you mean `green`"),
        ('draw style: "chess"', "did you mean `checks`"),
        ("draw corners: {(3, 0): 1}", "corners of the board's cells, not (3, 0)"),
        ("draw bands: [(0, 0), (0, 1)]", "a cell is `(row, column)`"),
        ("draw exit: (0, 0)", "just outside the board"),
        ("draw goals: [(10 ** 9, 10 ** 9)]", "too far apart"),
        ('draw gauges: {"a": (3, 2)}', "(level, size)"),
        ('draw ferry: {"boat": "a"}', "two groups"),
        ("draw shade: []\ndraw shade: []", "said this already"),
    ],
)
def test_a_slip_in_a_layer_is_named_with_its_line(line, said):
    with pytest.raises(lp.PuzzleError) as raised:
        Painter(lp.parse(SQUARE + line)).picture((1, 2, 3, 4), (1, 2, 3, 4))
    assert said in str(raised.value) and raised.value.place.line >= 3


@pytest.mark.parametrize(
    "lines",
    [
        "draw {t: [t]}\ndraw legend: {t: t}\ndraw looks: {t: t}",
        "draw {(0, 0): t}\ndraw notes: {(0, 0): t}\ndraw top: [[t]]\ndraw legend: {t: t}",
        "draw pieces: {t: (0, x)}\ndraw signs: {((0, 0), (0, 1)): t}",
        "draw gauges: {t: (x, 1)}",
    ],
)
def test_a_rule_file_stays_text(lines):
    text = "</text><u/>'\"&amp;"
    rules = f"let t = {text!r}\nstate x: 0..1 = 0\nmove go(w in [t]): x = 1\ngoal x == 1\n"
    image = display.to_svg(answer(lp.parse(rules + lines)))
    assert text in words_in(image)
    odd = rules.replace("&amp;", "\\x00\\x1b\\ufffe\\uffff")  # which XML cannot hold
    assert words_in(display.to_svg(answer(lp.parse(odd + lines))))
    assert not list(ElementTree.fromstring(image).iterfind(".//{*}u"))


def test_the_command_draws_the_answer_or_the_puzzle(tmp_path):
    path = tmp_path / "picture.svg"
    assert run("solve", "sudoku", "--svg", path).exit_code == 0
    assert len(words_in(path.read_text(encoding="utf-8"))) == 81
    assert run("solve", "sudoku", "--svg", path, "--blank").output == ""
    assert len(words_in(path.read_text(encoding="utf-8"))) == 30
    assert run("solve", "hanoi", "--svg", path).exit_code == 0
    assert "15. shift(1, 3)" in words_in(path.read_text(encoding="utf-8"))


def test_without_a_solution_the_old_picture_is_kept(tmp_path):
    (path := tmp_path / "picture.svg").write_text("old")
    outcome = run("solve", "queens", "--set", "n=3", "--svg", path)
    assert (outcome.exit_code, path.read_text()) == (1, "old")
    assert "No picture was written" in outcome.stderr
    assert "needs --svg" in run("solve", "queens", "--blank").stderr


def test_a_long_plan_is_drawn_at_intervals():
    captions = words_in(display.to_svg(answer(lp.load("hanoi", discs=9))))
    steps = [int(x.partition(".")[0]) for x in captions if "shift" in x]
    assert steps == [*range(4, 511, 4), 511]


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("queens", {"n": 0}),
        ("hanoi", {"discs": 0}),
        ("missionaries", {"n": 0}),
        ("missionaries", {"n": 40, "seats": 12}),
        ("grid_paths", {"n": 0}),
        ("water_jugs", {"sizes": [0], "target": 0}),
        ("water_jugs", {"sizes": [30, 50], "target": 40}),
        ("cryptarithm", {"words": "AB * C - 2 = DE"}),
    ],
)
def test_odd_sizes_fit_a_panel(name, given):
    puzzle = lp.load(name, **given)
    assert ElementTree.fromstring(display.to_svg(answer(puzzle))) is not None
    blank = ElementTree.fromstring(display.to_svg(puzzle))
    assert float(blank.get("height")) < 500 and float(blank.get("width")) < 700
