"""The goal-count heuristic: how many parts of the goal do not hold, and by how much.

It is 0 just in the goal states. It may overestimate, so it guides a search but proves nothing.
"""

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op, literals
from logic_puzzles.core.puzzle import Puzzle


def goal_count(puzzle: Puzzle, most: int) -> Expr:
    total = expr.linear((1, _gap(puzzle, part)) for part in literals(puzzle.goal))
    return expr.clamp(total, 0, most)


def goals_in_turn(puzzle: Puzzle, reverse: bool) -> Expr:
    """The parts of the goal from the first one that does not hold: a serialisation of subgoals."""
    parts, total = literals(puzzle.goal), FALSE
    for count, part in enumerate(parts if reverse else parts[::-1], 1):
        total = expr.if_(part, total, expr.const(count))
    return total


def _gap(puzzle: Puzzle, part: Expr) -> Expr:
    """How far one part of the goal is from holding: in units or cells if it has any, or else 1."""
    gap = TRUE
    if wanted := expr.as_range(part):
        x, (lo, hi) = wanted.operand, wanted.bounds
        labels = puzzle.variables[x.data].labels if x.op is Op.VAR else None
        if not any(puzzle.variables[number].labels for number in expr.reads(x)):
            gap = expr.maximum((expr.sub(x, expr.const(hi)), expr.sub(expr.const(lo), x), TRUE))
        elif labels and lo == hi and all(map(_is_point, labels)):
            home = labels[lo]
            apart = [sum(abs(a - b) for a, b in zip(cell, home)) or 1 for cell in labels]
            gap = expr.table(x, apart)
    return expr.if_(part, FALSE, gap)


def _is_point(label: object) -> bool:
    return isinstance(label, tuple) and all(isinstance(number, int) for number in label)
