"""Short plans: a variable for each move, and a constraint on each beginning of the sequence.

One length is tried after another. There is no longer plan once no sequence of some length is left.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from constraint import BacktrackingSolver, Problem

from logic_puzzles.core import expr
from logic_puzzles.core.errors import Unsupported
from logic_puzzles.core.puzzle import Answer, State
from logic_puzzles.core.run import Run
from logic_puzzles.engines.constraint.effort import Effort

_EFFORT = 2_000_000  # for each answer


class _Outcome(NamedTuple):
    action: int | None  # the last one made
    state: State
    paid: int
    footprints: frozenset[tuple[int, ...]]  # of all the states so far


class Plans:
    def __init__(self, run: Run) -> None:
        self._run, self._puzzle, self._evaluator = run, run.puzzle, run.evaluator
        refusal = Unsupported(
            "the constraint engine takes only puzzles with few and short plans",
            hint="use the backtracking engine",
        )
        self.effort = Effort(run, _EFFORT, refusal)
        self._most: int | None = None  # that a sequence may pay
        self._path: list[_Outcome] = []  # of each beginning of the last sequence allowed
        size = sum(1 for _ in expr.walk(run.puzzle.expressions()))
        self._cost = 5 + size // max(1, len(run.puzzle.actions)) // 4  # of trying one action

    def solve(self) -> None:
        for plan, loss in self._plans():
            self._run.offer(plan)
            self._most = loss - 1

    def answers(self, loss: int | None) -> Iterator[Answer]:
        self._most = loss
        return (plan for plan, found in self._plans() if loss in (None, found))

    def _plans(self) -> Iterator[tuple[Answer, int]]:
        start, evaluator = self._puzzle.start, self._evaluator
        assert start is not None
        if evaluator.judge(start).broken:
            return
        self._path = [_Outcome(None, start, 0, frozenset(evaluator.footprints(start)))]
        for length in count():
            any_left = False
            for sequence in self._sequences(length):
                if not self._allowed(*sequence):  # a better plan may have come meanwhile
                    continue
                any_left, last = True, self._path[length]
                if (verdict := evaluator.judge(last.state)).is_goal:
                    yield sequence, last.paid if verdict.loss is None else verdict.loss
            if not any_left:
                return

    def _sequences(self, length: int) -> Iterator[Answer]:
        if length == 0:  # with no variables, the library would say that there is no solution
            yield ()
        elif self._puzzle.actions:
            # The first move is in the most constraints, so the library decides the moves in order.
            problem = Problem(BacktrackingSolver(forwardcheck=False))
            problem.addVariables(range(length), range(len(self._puzzle.actions))[::-1])
            for step in range(length):
                problem.addConstraint(self._allowed, range(step + 1))
            for found in problem.getSolutionIter():
                yield tuple(found[step] for step in range(length))

    def _allowed(self, *sequence: int) -> bool:
        """Whether the moves can be made. What they share with the last ones is not played again."""
        path = self._path
        self.effort.check_made(self._cost + len(sequence))
        for step, action in enumerate(sequence, 1):
            if step >= len(path) or path[step].action != action:
                if (outcome := self._after(path[step - 1], action)) is None:
                    return False
                path[step:] = [outcome]
        most = None if self._puzzle.loss else self._most
        return most is None or path[len(sequence)].paid <= most

    def _after(self, before: _Outcome, action: int) -> _Outcome | None:
        evaluator = self._evaluator
        if not self._puzzle.loss and evaluator.judge(before.state).is_goal:
            return None
        step = evaluator.attempt(before.state, action)
        if step is None or evaluator.judge(step.state).broken:
            return None
        footprints = evaluator.footprints(step.state)
        if not before.footprints.isdisjoint(footprints):
            return None
        paid = before.paid + step.price
        return _Outcome(action, step.state, paid, before.footprints.union(footprints))
