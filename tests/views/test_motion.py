"""What moves in a film. The move that the plan names says what should."""

import ast
import json
import re
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest

import logic_puzzles as lp
from logic_puzzles.language import rulefile
from logic_puzzles.views.film import Film

RULES = Path(__file__).parents[1] / "language" / "rules"


def frames(solution):
    """The elements of each frame, as the page's script puts them together."""
    film = Film(solution.puzzle, len(solution.path))
    for depth, (state, move) in enumerate(zip(solution.path, [None, *solution.moves])):
        film.add(state, depth, move=move)
    data, shown = film.data(), set()
    elements = [ElementTree.fromstring(f"<g>{markup}</g>")[0] for _, markup in data["elements"]]
    for added, removed in data["frames"]:
        shown = (shown - set(removed)) | set(added)
        yield [elements[number] for number in sorted(shown)]


def things(frame):
    """For each identity, the cell or the group where it is."""
    found = {}
    for element in (x for x in frame if x.get("data-text")):
        x, y = map(float, re.findall(r"[-\d.]+", element.get("transform")))
        found[element.get("data-id")] = element.get("data-group") or (y / 40, x / 40)
    return found


def journeys(puzzle, solution=None):
    """For each move: its arguments, the ways that things went, and where things vanished."""
    solution = solution or lp.solve(puzzle, engine="backtracking").solution
    places = map(things, frames(solution))
    for action, (old, new) in zip(solution.answer, pairwise(places), strict=True):
        ways = {(old[x], new[x]) for x in old.keys() & new.keys() if old[x] != new[x]}
        assert new.keys() <= old.keys(), "nothing comes from nowhere"
        yield puzzle.actions[action].arguments, ways, {old[x] for x in old.keys() - new.keys()}


def undrawn(name, **given):
    text = rulefile.find(name).content
    return lp.parse(text[: text.index("\ndraw")], **given)


def step(p, d, times=1):
    return p[0] + times * d[0], p[1] + times * d[1]


@pytest.mark.parametrize("load", [lp.load, undrawn])
def test_the_jumping_peg_jumps_and_the_other_is_taken(load):
    puzzle = load("peg_solitaire", board=["o.oo", "oooo", "oooo", "oooo"], diagonal=False)
    moves = list(journeys(puzzle))
    assert len(moves) == 14
    for (p, d), ways, taken in moves:
        assert (ways, taken) == ({(p, step(p, d, 2))}, {step(p, d)})


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("", lambda r, c: (r, (2 * c - r) * 23 / 40)),
        ('draw {(4 - r, c): "●" if peg[r, c] else "·" for r, c in holes}', lambda r, c: (4 - r, c)),
    ],
)
def test_a_picture_may_have_other_cells_than_the_variables(line, place):
    text = rulefile.find("peg_solitaire").content
    puzzle = lp.parse(f"{text[: text.index('let spot')]}{line}" if line else text)
    for (p, d), ways, taken in journeys(puzzle):
        assert (ways, taken) == ({(place(*p), place(*step(p, d, 2)))}, {place(*step(p, d))})


@pytest.mark.parametrize("load", [lp.load, undrawn])
def test_a_pushed_box_slides_even_onto_a_mark(load):
    moves = list(journeys(load("sokoban")))
    for (d,), ways, gone in moves:
        assert ways and not gone and all(q == step(p, d) for p, q in ways)
    assert sum(len(ways) == 2 for _, ways, _ in moves) == 2


def test_a_row_of_boxes_is_pushed_as_a_row():
    rules = """
        state at: [(0, 0), (0, 1)] = (0, 0)
        state box[0..0, c in 0..3]: bool = c in [1, 2]
        move push: at += right; box[0, 1] = False; box[0, 3] = True
        goal box[0, 3]
    """
    _, ways, _ = next(journeys(lp.parse(rules)))
    assert ways == {((0, c), (0, c + 1)) for c in range(3)}


RELEASED = """
let parked = {p + offset[car] * axis(car): car for car in cars for p in body(car)}
draw {p: parked[p] if p in parked else "·" for p in cells(board)}
"""


@pytest.mark.parametrize("line", [None, RELEASED])
def test_a_car_moves_whole(line):
    text = rulefile.find("rush_hour").content
    puzzle = lp.parse(text[: text.index("\ndraw")] + line if line else text)
    for (_, by), ways, gone in journeys(puzzle):
        ((p, q),) = ways
        assert not gone and (q[0] - p[0], q[1] - p[1]) in [(0, by), (by, 0)]


@pytest.mark.parametrize("load", [lp.load, undrawn])
def test_klotski_keeps_its_pieces_whole(load):
    puzzle = load("klotski", board=["BAA", "BAA", ".C.", "..."], way_out=(2, 0))
    for (_, d), ways, gone in journeys(puzzle):
        ((p, q),) = ways
        assert not gone and q == step(p, d)


def test_nobody_is_both_in_the_boat_and_on_a_bank():
    puzzle = lp.load("missionaries")
    solution = lp.solve(puzzle).solution
    places = list(map(things, frames(solution)))
    assert all(len(each) == 6 and each.keys() == places[0].keys() for each in places)
    for move, each in zip(solution.moves[:-1], places[1:]):
        assert list(each.values()).count("boat") == sum(ast.literal_eval(move[5:]))
    assert set(places[-1].values()) == {"far bank"}


def test_the_top_of_a_tube_is_what_is_poured():
    for (a, b), ways, gone in journeys(lp.load(RULES / "water_sort.rules")):
        assert (ways, gone) == ({(f"tube[{a}]", f"tube[{b}]")}, set())


@pytest.mark.parametrize(("load", "top", "left"), [(lp.load, -5, -5), (undrawn, 0, 0)])
def test_the_stickers_of_a_cube_travel(load, top, left):
    """On the net, a turn of the top moves a row along, and the top itself round its centre."""
    ((_, ways, gone),) = journeys(load("rubik", scramble="U'"))
    band = [c for c in range(15) if c % 4 < 3]
    turned = {((4, c), (4, (c - 4) % 16)) for c in band}
    turned |= {((r, 4 + c), (c, 6 - r)) for r in range(3) for c in range(3) if (r, c) != (1, 1)}
    assert {tuple((r - top, c - left) for r, c in way) for way in ways} == turned and not gone


@pytest.mark.parametrize(
    "line",
    ["", "draw stacks: {1: reversed(a)}", "draw {(0, 9 - i): a[i] for i in 0..4}"],
)
@pytest.mark.parametrize("move", ["flip(k in 2..5):", "flip: let k = n;"])
def test_things_that_look_alike_go_where_the_move_puts_them(line, move):
    rules = f"""state n: 2..5 = 4\nstate a[i in 0..4]: 1..3 = [1, 2, 2, 3, 1][i]
move {move} n = 5; a = [a[k - 1 - i] if i < k else a[i] for i in 0..4]
goal a == [3, 2, 2, 1, 1]\n{line}"""
    solution = lp.solve(lp.parse(rules), engine="backtracking").solution
    old, new = (
        {x.get("data-id"): x.get("transform") for x in frame if x.get("data-text") in list("123")}
        for frame in frames(solution)
    )
    assert old.keys() == new.keys()
    ways = {(old[x], new[x]) for x in old if old[x] != new[x]}
    assert len(ways) == 4 and ways == {(q, p) for p, q in ways}


def test_a_light_that_is_switched_does_not_travel():
    effect = "a[0, 0] = not a[0, 0]; a[0, 1] = not a[0, 1]"
    rules = f"state a[0..0, c in 0..2]: bool = c == 0\nmove press: {effect}\ngoal a[0, 1]"
    old, new = map(things, frames(lp.solve(lp.parse(rules)).solution))
    assert len(old) == len(new) == 1 and old.keys().isdisjoint(new)


def test_what_the_last_move_changed_stays_marked():
    puzzle = lp.load("sliding", start=[[1, 2, 3], [4, 5, 6], [0, 7, 8]])
    first, *_, last = frames(lp.solve(puzzle).solution)

    def marked(frame):
        tiles = [x.get("data-text") for x in frame if b"#f59e0b" in ElementTree.tostring(x)]
        return sorted(tiles, key=str)

    assert (marked(first), marked(last)) == ([], ["8", None])  # the tile, and the cell that it left


def test_a_step_on_a_large_map_costs_little():
    rows = ["S" + "+" * 39, *["-" * 40] * 38, "+" * 39 + "G"]
    puzzle = lp.load("swamp", map=rows)
    codes = {cell: code for code, cell in enumerate(puzzle.variables[0].labels)}
    route = [(r, c if r % 2 == 0 else 39 - c) for r in range(10) for c in range(40)]
    film, sizes = Film(puzzle, len(route)), []
    for depth, cell in enumerate(route):
        film.add((codes[cell], 9), depth)
        sizes += [len(json.dumps(film.data()))] if depth in (0, 399) else []
    assert sizes[1] - sizes[0] < 400 * 250
    assert film.add((codes[0, 1], 9), 1) == 400  # a search takes 398 steps back at once
    assert len(film.data()["frames"][-1][1]) == 398 + 1  # the steps, and the walker
