"""The recurrence diameter: the completeness threshold of bounded model checking.

If no sequence of moves without a repeated state is longer than the horizon, then no plan is either,
and a search up to the horizon has been complete. This is a quick proof where moves cannot be
undone, or cost too much.
"""

from collections.abc import Callable

from logic_puzzles.core.puzzle import Puzzle
from logic_puzzles.core.run import Run
from logic_puzzles.core.scheduler import Task
from logic_puzzles.engines.cpsat.model import NO
from logic_puzzles.engines.cpsat.solver import PLAIN, Question, Undecided, first
from logic_puzzles.engines.cpsat.unrolling import Unrolling

FIRST_TRY = 0.03  # seconds for one question, which settle a small puzzle


class RecurrenceDiameter:
    def __init__(self, run: Run, puzzle: Puzzle) -> None:
        self._run = run
        self._unrolling = Unrolling(puzzle, run.budget)
        self.exceeds = -1  # the greatest horizon that some sequence has been found to pass

    def prove(self, horizon: Callable[[], int], most: Callable[[], int | None]) -> Task[bool]:
        """Ends once no plan that is longer than `horizon()` can have a loss of `most()` or less.

        It asks for ever longer sequences, since the shortest length that fails is the quickest to
        refute. A question that runs out of time is asked again with twice as much.
        """
        length, seconds = 1, FIRST_TRY
        while True:
            length = min(length, horizon() + 1)
            try:
                if not self.exists(length, most(), seconds):
                    return True
                self.exceeds, length, seconds = (
                    length - 1,
                    length * 3 // 2 + 1,
                    max(seconds / 2, FIRST_TRY),
                )
            except Undecided:
                seconds *= 2
            yield

    def exists(self, length: int, most: int | None, seconds: float) -> bool:
        """Whether some sequence has so many moves, no repeat, and a price of `most` or less."""
        unrolling = self._unrolling
        unrolling.extend(length)
        unrolling.forbid_repeats(length)
        last = unrolling.points[length]
        clauses = [[last.reached], [last.valid, last.faults]]
        if most is not None and not unrolling.puzzle.loss:
            clauses.append([unrolling.terms.at_most(unrolling.paid(length), most)])
        question = Question(unrolling.model, [PLAIN], clauses=clauses, seconds=seconds)
        return [NO] not in clauses and first(self._run, question) is not None
