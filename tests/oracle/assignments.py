"""Small puzzles without moves, solved by trying every assignment."""

from itertools import product

import logic_puzzles as lp
from logic_puzzles.core.evaluator import Evaluator

# Between them, these reach every kind of propagator, on domains with and without bit sets.
ODD_RULES = [
    "a // b == c",
    "a % b == c",
    "a * b + c * c == 4",
    "(1000 * a + b) // (c - 1) % 7 == 3",
    "(5000 * a + c) % (b + 2) < 1",
    "5000 * a * (b - c) > 5000",
    "abs(a - b) == 1 and abs(b - c) != 2",
    "a != b and b != c and a != c",
    "min(a, -b) == max(c, 2 * a, -1)",
    "[a, b, 3, c][b] == [7, -2, 0, 9000, 1][a + c]",
    "(a if b > c else 5000 * c) <= b",
    "distinct([a, b + 1, -c, a * b])",
    "distinct([5000 * a + b, 5000 * b + c, 5000 * c + a])",
    "not distinct([a, b, c]) or a + b + c == 2",
    "(a == 1) + (b < a) + (c in [0, 3]) == 2",
    "5000 * a + 3 * b - c != 5002 and 2 * a - 4 * c != 1",
]


def brute_force(puzzle):
    """Each solution, with its loss."""
    judge = Evaluator(puzzle).judge
    states = product(*(range(v.lo, v.hi + 1) for v in puzzle.variables))
    return {state: judge(state).loss for state in states if judge(state).is_goal}


def check_listing(puzzle, options):
    """The puzzle has no helpers."""
    found = sorted(solution.answer for solution in lp.solutions(puzzle, **options))
    assert found == sorted(brute_force(puzzle)), "a wrong answer"
