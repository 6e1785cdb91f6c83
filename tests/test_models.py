"""The bundled models against published figures. LOGIC_PUZZLES_FULL=1 adds the long runs."""

import os
from collections import Counter
from itertools import groupby, product

import pytest

import logic_puzzles as lp
from logic_puzzles.core.evaluator import Evaluator
from logic_puzzles.language import rulefile

FULL = bool(os.environ.get("LOGIC_PUZZLES_FULL"))


def sizes(quick, full):
    return full if FULL else quick


def best(model, **parameters):
    """The proven best value, or None for a proof that there is no solution."""
    result = lp.solve(lp.load(model, **parameters))
    assert result.status in ("optimal", "unsolvable")
    return result.value


@pytest.mark.parametrize("model", rulefile.bundled())
def test_a_model_is_a_short_lesson_with_a_picture(model):
    puzzle = lp.load(model)
    assert puzzle.source.description
    assert len(rulefile.find(model).content.splitlines()) <= 32
    state = puzzle.start or tuple(variable.lo for variable in puzzle.variables)
    assert puzzle.source.drawing(state, state)


@pytest.mark.parametrize(
    ("model", "value"),
    {
        "missionaries": 11,
        "swamp": 51,
        "wolf_goat_cabbage": 7,
        "bridge": 17,
        "hanoi": 15,
        "sliding": 31,  # OEIS A089473
        "sokoban": 7,
        "rush_hour": 11,
        "knights_tour": 24,
        "grid_paths": 6,
        "jealous_husbands": 11,
        "water_jugs": 6,
        "peg_solitaire": 13,
        "klotski": 116,
    }.items(),
)
def test_best(model, value):
    assert best(model) == value


@pytest.mark.parametrize(
    ("model", "solutions"),
    {
        "missionaries": 4,
        "wolf_goat_cabbage": 2,
        "knights_tour": 304,
        "sudoku": 1,
        "zebra": 1,
        "cryptarithm": 1,
        "magic_square": 8,  # the Lo Shu square, turned and mirrored
        "nonogram": 1,
    }.items(),
)
def test_count(model, solutions):
    assert lp.count(lp.load(model)) == solutions


def test_the_japanese_keeps_the_zebra_and_the_norwegian_drinks_water():
    house = lp.solve(lp.load("zebra")).solution.states[0]["house"]
    assert (house["zebra"], house["water"]) == (house["japanese"], house["norwegian"])


def test_send_more_money():
    digit = lp.solve(lp.load("cryptarithm")).solution.states[0]["digit"]
    assert "".join(str(digit[letter]) for letter in "SENDMORY") == "95671082"


@pytest.mark.parametrize("words", ["A - B = C", "A + B", "A + = B", "A + 1 = B"])
def test_a_cryptarithm_that_is_no_sum_of_words_is_refused(words):
    with pytest.raises(lp.PuzzleError):
        lp.load("cryptarithm", words=words)


def test_nonograms_against_every_picture():
    def clues(lines):
        found = ([len(list(run)) for bit, run in groupby(line) if bit] for line in lines)
        return tuple(tuple(lengths or [0]) for lengths in found)

    pictures = product(product((0, 1), repeat=4), repeat=3)
    counts = Counter((clues(rows), clues(zip(*rows))) for rows in pictures)
    ranked = counts.most_common()
    for (rows, columns), count in ranked[:5] + ranked[:: sizes(400, 20)]:
        assert lp.count(lp.load("nonogram", rows=rows, columns=columns)) == count


# OEIS A007664, A078476, A000170 and A007764
HANOI = [1, 3, 5, 9, 13, 17, 25, 33, 41, 49, 65, 81]
BRIDGE = [1, 2, 6, 11, 16, 22, 28, 35, 42, 50, 58, 67, 76, 86, 96, 107]
QUEENS = [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596]
PATHS = [1, 2, 12, 184, 8512, 1262816, 575780564, 789360053252, 3266598486981642]
PATHS += [41044208702632496804, 1568758030464750013214100, 182413291514248049241470885236]


@pytest.mark.parametrize(("discs", "moves"), list(enumerate(sizes(HANOI[:5], HANOI), 1)))
def test_hanoi_with_four_pegs(discs, moves):
    assert best("hanoi", discs=discs, pegs=4) == moves


@pytest.mark.parametrize(("n", "minutes"), list(enumerate(sizes(BRIDGE[:6], BRIDGE), 1)))
def test_bridge(n, minutes):
    assert best("bridge", minutes=range(1, n + 1)) == minutes


@pytest.mark.parametrize(("n", "count"), list(enumerate(sizes(QUEENS[:9], QUEENS))))
def test_queens(n, count):
    assert lp.count(lp.load("queens", n=n)) == count


@pytest.mark.parametrize(("n", "count"), list(enumerate(sizes(PATHS[:5], PATHS))))
def test_grid_paths(n, count):
    assert lp.count(lp.load("grid_paths", n=n)) == count


@pytest.mark.parametrize(("size", "count"), sizes([(1, 1), (4, 0)], [(1, 1), (4, 0), (6, 524486)]))
def test_knights_tours_from_a_corner(size, count):
    assert lp.count(lp.load("knights_tour", size=size)) == count


@pytest.mark.skipif(not FULL, reason="a long run")
def test_magic_squares_of_four():
    assert lp.count(lp.load("magic_square", n=4)) == 8 * 880  # OEIS A006052


# From Jaap Scherphuis's page on triangular solitaire.
TRIANGLE = [(4, 1550, 1651), (0, 29760, 3016), (1, 14880, 2377), (3, 85258, 4237)]


@pytest.mark.parametrize(("hole", "solutions", "positions"), sizes(TRIANGLE[:1], TRIANGLE))
def test_peg_solitaire_on_the_triangle(hole, solutions, positions):
    pegs = "o" * hole + "." + "o" * (14 - hole)
    board = [pegs[row * (row + 1) // 2 :][: row + 1] for row in range(5)]
    puzzle = lp.load("peg_solitaire", board=board)
    assert lp.count(puzzle, optimal=True) == solutions
    evaluator, layer, seen = Evaluator(puzzle), {puzzle.start}, 0
    while layer:
        seen += len(layer)
        layer = {step.state for state in layer for step in evaluator.successors(state)}
    assert seen == positions


def test_the_english_board_has_76_jumps():
    board = ["  ooo", "  ooo", "ooooooo", "ooo.ooo", "ooooooo", "  ooo", "  ooo"]
    assert len(lp.load("peg_solitaire", board=board, diagonal=False).moves) == 76
