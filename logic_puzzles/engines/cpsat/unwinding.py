"""WhileLoop unwinding, as in bounded model checking of programs: so many copies of a loop's round.

A ground loop is always followed by a fault for the case that it has not ended. That serves as the
*unwinding assertion*: the unwound puzzle is the real one wherever it has no fault. Where it has one
that the real puzzle lacks, more rounds are needed.
"""

from dataclasses import replace
from typing import Any

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr, Substitution
from logic_puzzles.core.loops import LastValue, WhileLoop, kept_within
from logic_puzzles.core.puzzle import Move, Puzzle


class TooFewRounds(Exception):
    """A sequence of moves has reached a loop that makes more rounds than are unwound."""


def unwound(puzzle: Puzzle, rounds: int, budget: Budget) -> Puzzle:
    """The puzzle itself if it has no loops."""
    if not any(isinstance(x.data, WhileLoop) for x in expr.walk(puzzle.expressions())):
        return puzzle
    return replace(puzzle, moves=tuple(map(_Unwinder(rounds, budget).move, puzzle.moves)))


class _Unwinder:
    def __init__(self, rounds: int, budget: Budget) -> None:
        self._rounds, self._budget = rounds, budget
        self._done: dict[Expr, Any] = {}  # for a loop, a list with each of its variables

    def move(self, move: Move) -> Move:
        return move._replace(
            guard=self._rewritten(move.guard),
            effects=tuple((index, self._rewritten(x)) for index, x in move.effects),
            faults=tuple(f._replace(condition=self._rewritten(f.condition)) for f in move.faults),
        )

    def _rewritten(self, root: Expr) -> Expr:
        done = self._done
        for x in expr.walk([root], done):
            self._budget.check()
            args = [done[a] for a in x.args]
            if isinstance(x.data, WhileLoop):
                done[x] = self._last(x.data, args)
            elif isinstance(x.data, LastValue):
                done[x] = args[0][x.data.number]
            else:
                done[x] = x if args == list(x.args) else expr.rebuild(x, args)
        result: Expr = done[root]
        return result

    def _last(self, loop: WhileLoop, state: list[Expr]) -> list[Expr]:
        for _ in range(min(self._rounds, loop.most)):
            put = Substitution(dict(enumerate(state)))
            if (goes_on := self._rewritten(put(loop.guard))) is expr.FALSE:
                break
            for number, x in loop.effects:
                new = kept_within(self._rewritten(put(x)), loop.variables[number])
                state[number] = expr.if_(goes_on, new, state[number])
        return state
