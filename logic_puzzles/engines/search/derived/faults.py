"""The rule for methods that reason about states which no search has visited.

Beyond a fault, the ground rules may no longer say what the rule file says: arithmetic has been
clamped, a loop has been cut short, or a test such as `x // 1000 > 10**13` has been folded to false.
A plain search stops with an error before any of that matters, and no method may prove its way past
one. Only one kind of fault distorts nothing: that an `int` or a price passes its limit, where the
puzzle has no huge numbers. The ground rules then hold for integers of any size.

So a method either gives up if there are `distorting_faults`, or shows that it hides none of them.
One that visits states which the start may not reach, as `two_way` does, allows no fault at all.
"""

from logic_puzzles.core import expr
from logic_puzzles.core.expr import Expr, literals
from logic_puzzles.core.puzzle import INT_LIMIT, Puzzle
from logic_puzzles.core.schemas import lifted
from logic_puzzles.engines.search.translation import setting


def distorting_faults(puzzle: Puzzle) -> list[Expr]:
    """The conditions of all faults, except that a price or an `int` merely passes its limit."""
    found = [fault.condition for fault in puzzle.faults]
    is_exact = not puzzle.has_huge_numbers
    for move in lifted(puzzle.moves):
        exact = (move.price, *dict(move.effects).values()) if is_exact and move.faults else ()
        passes = {expr.not_(expr.within(x, -INT_LIMIT, INT_LIMIT)) for x in exact}
        conditions = (fault.condition for fault in move.faults)
        found += [x for x in conditions if passes.isdisjoint(expr.conjuncts(x))]
    return found


def without_limits(puzzle: Puzzle, condition: Expr) -> list[Expr]:
    """Those parts of a condition of which a prover learns nothing from the limits of an `int`."""
    unbounded = {number for number, variable in enumerate(puzzle.variables) if variable.unbounded}
    return [x for x in literals(condition) if setting(x) or unbounded.isdisjoint(expr.reads(x))]
