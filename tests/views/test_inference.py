"""What the default picture infers from the rules, and what it must not."""

from random import Random

import pytest

import logic_puzzles as lp
from logic_puzzles.views.pictures import Painter

LATIN = """
unknown d[0..3, 0..3]: 1..4
require all(distinct(d[k]) and distinct(d[r, k] for r in 0..3) for k in 0..3)
"""
LESS = "param less = [((0, 0), (0, 1)), ((1, 0), (0, 0)), ((3, 3), (3, 2))]\n" + LATIN
BOARD = "let board = [(r, c) for r in 0..4 for c in 0..4]\n"
PARTED = BOARD + "let parted(p, q, by) = (p, q) in by or (q, p) in by\n"
WALLS = [((0, 0), (0, 1)), ((1, 1), (2, 1))]
WALKER = f"param walls = {WALLS}\n{PARTED}state at: board = (0, 0)\ngoal at == (4, 4)\n"


def blank(rules):
    return Painter(lp.parse(rules)).blank()


@pytest.mark.parametrize(
    ("condition", "signs"),
    [
        ("d[p] < d[q]", "<>>"),
        ("d[q] - d[p] >= 1", "<>>"),
        ("not d[p] <= d[q]", "><<"),
        ("d[p] >= d[q]", "≥≤≤"),
        ("d[p] <= d[q] + 1", ""),
        ("d[p] < 2 * d[q]", ""),
        ("d[p] + d[q] < 6", ""),
        ("d[p] < d[q] or d[p] == 4", ""),
        ("d[p] < d[q] and d[0, 0] < d[1, 1]", ""),
    ],
)
def test_signs_say_just_what_the_rules_say(condition, signs):
    links = [((0, 0), (0, 1)), ((0, 0), (1, 0)), ((3, 2), (3, 3))]
    assert blank(f"{LESS}require all({condition} for p, q in less)").signs == dict(
        zip(links, signs)
    )


@pytest.mark.parametrize(
    ("line", "has_signs"),
    [
        ("draw d", True),
        ("draw {p: 5 - d[p] for p in cells(d)}", False),
        ("draw {(c, r): d[r, c] for r, c in cells(d)}", False),
    ],
)
def test_a_drawing_of_other_values_has_no_signs(line, has_signs):
    puzzle = lp.parse(f"{LESS}require all(d[p] < d[q] for p, q in less)\n{line}")
    text = str(lp.solve(puzzle, engine="backtracking").solution)
    assert ("<" in text) == bool(Painter(puzzle).blank().signs) == has_signs
    assert lp.check(puzzle, text).status == "right"


def test_an_answer_may_be_typed_without_its_signs():
    puzzle = lp.parse(f"{LESS}require all(d[p] < d[q] for p, q in less)")
    for text in "2 3 1 4\n1 4 2 3\n3 2 4 1\n4 1 3 2", "2314142332414132":
        assert lp.check(puzzle, text).status == "right"
    assert lp.check(puzzle, "3 2 1 4\n. . . .\n. . . .\n. . . .").status == "broken"


def test_a_drawing_that_is_turned_round_has_no_borders():
    boxes = "require all(distinct(d[r, c + i] for i in 0..1) for r in 0..3 for c in [0, 2])\n"
    assert blank(LATIN + boxes + "draw d").regions
    assert not blank(LATIN + boxes + "draw {(c, r): d[r, c] for r, c in cells(d)}").regions


@pytest.mark.parametrize(
    ("condition", "label"),
    [
        ("a + b == 5", "5+"),
        ("a * b == 6", "6×"),
        ("abs(a - b) == 2", "2−"),
        ("a == b + 1 or b - a == 1", "1−"),
        ("a == 2 * b or b == 2 * a", "2÷"),
        ("a == 2 * b or b == 3 * a", None),
        ("abs(a - b + 1) == 2", None),
        ("a * a * b == 4", None),
        ("a * b + a == 4", None),
    ],
)
def test_the_label_of_a_cage(condition, label):
    cages = f"let holds(a, b) = {condition}\nrequire d[3, 2] * d[3, 3] == 2 and "
    rules = f"{LATIN}{cages}d[2, 2] + d[2, 3] == 7 and holds(d[0, 0], d[0, 1])"
    notes = {(3, 2): "2×", (2, 2): "7+", (0, 0): label}
    assert blank(rules).notes == (notes if label else {})


@pytest.mark.parametrize(
    ("name", "condition", "margins"),
    [
        ("clue", "sum(d[r][:2]) == clue[3 - r]", {"left": "7654"}),
        ("from_right", "sum(d[r][2:]) == from_right[r]", {"right": "4567"}),
        ("weight", "sum(weight[c] * d[r, c] for c in 0..3) > 40", {}),
    ],
)
def test_a_clue_in_the_margin_stands_by_the_line_that_it_is_about(name, condition, margins):
    puzzle = lp.parse(f"param {name} = [4, 5, 6, 7]{LATIN}require all({condition} for r in 0..3)")
    found = Painter(puzzle).picture(*[(1,) * 16] * 2).margins
    assert {side: "".join(x[r][0] for r in range(4)) for side, x in found.items()} == margins


@pytest.mark.parametrize("seed", range(3))
def test_the_walls_that_stop_sliding_pieces(seed):
    random, cells = Random(seed), [(r, c) for r in range(4) for c in range(4)]
    right, below = random.sample(cells, 4), random.sample(cells, 4)
    rules = f"""param sides = {right}\nparam floors = {below}\n{BOARD}
let wall(p, d) = min(p, p + d) in (sides if d in [left, right] else floors)
state at[i in 0..2]: board = [(0, 0), (0, 1), (3, 3)][i]
move slide(i in 0..2, d in directions):
    for _ in 1..4:
        if at[i] + d in board and not wall(at[i], d) and at[i] + d not in at:
            at[i] += d
goal at[0] == (2, 2)
"""
    walls = {((r, c), (r, c + 1)) for r, c in right} | {((r, c), (r + 1, c)) for r, c in below}
    assert set(blank(rules).walls) == walls


@pytest.mark.parametrize(
    ("lines", "walls"),
    [
        ("move go(d in directions) when not parted(at, at + d, walls): at += d", WALLS),
        (
            "move go(q in board) when q - at in directions and not parted(at, q, walls): at = q",
            WALLS,
        ),
        ("move go(d in directions) when (at, at + d) not in walls: at += d", []),  # one-way
        (
            "move go(d in directions, k in 1..2) when k == 2 or not parted(at, at + d, walls):"
            " at += k * d",
            [],
        ),
        ("move go(d in [(1, 2), (2, 1), (-1, 2)]): at += d", []),
        ("move go(d in [left, right]): at += d", []),
        (
            "state key: bool = False\nmove take when at == (4, 0): key = True\n"
            "move go(d in directions) when key or not parted(at, at + d, walls[1:]): at += d",
            [],
        ),
    ],
)
def test_a_wall_is_what_no_move_ever_crosses(lines, walls):
    assert list(blank(WALKER + lines).walls) == walls


@pytest.mark.parametrize(
    "rule", [" when at + d not in rocks: at += d", ": at += d\nalways at not in rocks"]
)
def test_cells_that_nothing_enters_are_solid(rule):
    scene = blank(f"param rocks = [(1, 1), (1, 2)]\n{WALKER}move go(d in directions){rule}")
    assert (scene.blocked, scene.walls) == ({(1, 1), (1, 2)}, [])


def test_a_goal_is_for_one_of_several_pieces():
    rules = "state at[i in 0..1]: board = (0, i)\nmove go(i in 0..1, d in directions): at[i] += d\n"
    assert blank(f"{BOARD}{rules}goal at[1] == (2, 2)").owners == {(2, 2): "1"}


@pytest.mark.parametrize(("line", "clues"), [("", 0), ("draw clues: areas", 4)])
def test_letters_that_only_name_regions_give_way_to_their_borders(line, clues):
    rules = (
        'param areas: grid("AB") = "AA\\nAB"\nunknown x[cells(areas)]: bool\ndraw regions: areas\n'
    )
    assert len(blank(rules + line).clues) == clues
