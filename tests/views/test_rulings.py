"""Borders, cages, bands and notes in the terminal, and `check` on a board that has them."""

from random import Random

import pytest
from click import unstyle

import logic_puzzles as lp

ROWS = "unknown x[0..1, 0..2]: 1..6\nrequire all(a < b for a, b in zip(x, list(x)[1:]))\n"
LINES = [
    "draw regions: [{(0, 0), (1, 0), (1, 1)}]",
    'draw cages: {{(0, 1), (1, 1), (1, 2)}: "12+", {(2, 0)}: "a b"}',
    'draw notes: {(2, 2): "7", (0, 0): "狼1"}',
    "draw bands: [[(0, 0), (0, 1), (1, 2), (2, 2), (2, 1), (1, 2)]]",
    "draw walls: [{(2, 1), (2, 2)}, {(1, 2), (2, 2)}]",
    'draw signs: {((0, 0), (0, 1)): "<", ((1, 1), (2, 1)): ">"}',
    "draw left: [[1, 2], 3, []]",
    "draw bottom: [10, [2, 3], 4]",
    "draw exit: (1, 3)",
    "draw corners: {(1, 1): 9}",
    'draw colours: {(1, 1): "red"}',
]


def printed(puzzle):
    return unstyle(str(lp.solve(puzzle, engine="backtracking").solution))


@pytest.mark.parametrize(
    ("lines", "picture"),
    [
        (
            'draw cages: {{(0, 0), (0, 1)}: "3+"}\ndraw regions: [{(0, 0), (1, 0)}]',
            """
┏3+━┳━━━┯━━━┓
┃ 1 ┇ 2 ┆ 3 ┃
┠┄┄┄╂┄┄┄┘   ┃
┃ 4 ┃ 5   6 ┃
┗━━━┻━━━━━━━┛""",
        ),
        (
            "draw bands: [[(0, 0), (0, 1), (1, 2)]]",
            """
┏━━━━━━━━━━━┓
┃ 1░░░2   3 ┃
┃       ▚   ┃
┃ 4   5   6 ┃
┗━━━━━━━━━━━┛""",
        ),
        (
            'draw signs: {((1, 0), (1, 1)): "<"}\ndraw regions: [{(0, 2), (1, 2)}]',
            """
1   2 ┃ 3
      ┃
4 < 5 ┃ 6""",
        ),
    ],
)
def test_the_terminal_draws_them(lines, picture):
    assert printed(lp.parse(ROWS + lines)) == picture[1:]


def test_a_route_keeps_the_walls_of_its_map():
    rules = """
        state at: [(0, 0), (0, 1), (1, 0), (1, 1)] = (0, 0)
        move go(d in directions) when {at, at + d} != {(0, 0), (0, 1)}: at += d
        goal at == (0, 1)
        draw walls: [{(0, 0), (0, 1)}]
    """
    assert printed(lp.parse(rules)).split("\n")[1:4] == ["┃ · ┃ ○ ┃", "┃ ↓ ╹ ↑ ┃", "┃ · → · ┃"]


@pytest.mark.parametrize("seed", range(30))
def test_whatever_the_rulings_a_printed_answer_is_read_back(seed):
    random = Random(seed)
    values = random.sample(range(1, random.choice([10, 10, 30])), 9)
    rules = f"unknown x[0..2, 0..2]: 1..{max(values)}\nrequire distinct(x)\n"
    rules += f"require all(x[p] * x[p] == v * v for p, v in zip(cells(x), {values}))\n"
    rules += "\n".join(random.sample(LINES, random.randint(1, 4)))
    other = [*values[:3], values[4], values[3], *values[5:]]
    puzzle, twin = lp.parse(rules), lp.parse(rules.replace(str(values), str(other)))
    assert lp.check(puzzle, printed(puzzle)).status == "right"
    breaches = lp.check(puzzle, printed(twin)).to_json()["breaches"]
    assert [breach["unknowns"] for breach in breaches] == [["x[1, 0]"], ["x[1, 1]"]]
