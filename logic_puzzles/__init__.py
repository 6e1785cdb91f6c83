"""Write a puzzle's rules in about ten lines, and get its proven best answer."""

from logic_puzzles.api import Interrupted, check, count, load, parse, solutions, solve
from logic_puzzles.comparing import compare
from logic_puzzles.core.errors import PuzzleError, Stopped, Unsupported
from logic_puzzles.core.puzzle import Puzzle
from logic_puzzles.core.result import Check, Comparison, Result, Solution

__all__ = [
    "Check",
    "Comparison",
    "Interrupted",
    "Puzzle",
    "PuzzleError",
    "Result",
    "Solution",
    "Stopped",
    "Unsupported",
    "check",
    "compare",
    "count",
    "load",
    "parse",
    "solutions",
    "solve",
]
