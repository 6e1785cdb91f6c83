"""Search through the states of any puzzle with moves."""

from logic_puzzles.engines.backtracking.plans.listing import answers, count
from logic_puzzles.engines.backtracking.plans.strategies import solve

__all__ = ["answers", "count", "solve"]
