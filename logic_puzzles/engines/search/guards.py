"""Which parts of a move's guard may be tested before its faults are looked for.

A fault is an error even where the move is not available. But most faults are reached only past the
first tests of the guard, so where one of those fails, neither needs any more work.
"""

from collections.abc import Sequence

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, Expr, Op, literals
from logic_puzzles.core.puzzle import Move


def any_fault(move: Move) -> Expr:
    return expr.or_(fault.condition for fault in move.faults) if move.faults else FALSE


def shared_tests(guard: Sequence[Expr], fault: Expr) -> list[Expr]:
    """Those of the guard's tests that hold wherever the fault does."""
    if fault is FALSE:
        return list(guard)
    ways = [set(literals(way)) for way in (fault.args if fault.op is Op.OR else [fault])]
    return [x for x in guard if all(x in way for way in ways)]


def first_tests(move: Move) -> list[Expr]:
    """Conditions without which the move neither is available nor has a fault."""
    fault = any_fault(move)
    return shared_tests(literals(fault if move.guard is FALSE else move.guard), fault)
