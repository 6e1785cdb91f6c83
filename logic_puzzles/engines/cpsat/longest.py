"""Proves that no plan is longer than the horizon, because no sequence without repeats is.

That length is known as the recurrence diameter. It is a quick proof where moves cannot be undone,
or cost too much.
"""

from time import monotonic

from logic_puzzles.core.run import Run
from logic_puzzles.engines.cpsat.model import NO
from logic_puzzles.engines.cpsat.solver import PLAIN, Question, Undecided, first
from logic_puzzles.engines.cpsat.unrolling import Unrolling


class Longest:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._unrolling = Unrolling(run.puzzle, run.budget)
        self._spent = 0.0
        self._length = 1  # of the sequence to look for next
        self._patience = 0.0  # the seconds that were not enough for it

    def within(self, horizon: int, most: int | None, allowance: float) -> bool:
        """Whether it is proved that no longer plan has a loss of `most` or less.

        The allowance is in seconds, for all calls together.
        """
        while (seconds := allowance - self._spent) > 2 * self._patience:
            began, length = monotonic(), min(self._length, horizon + 1)
            try:
                if not self._exists(length, most, seconds):
                    return True
                self._length, self._patience = length * 3 // 2 + 1, 0.0
                if length > horizon:
                    break
            except Undecided:
                self._patience = seconds
            finally:
                self._spent += monotonic() - began
        return False

    def _exists(self, length: int, most: int | None, seconds: float) -> bool:
        unrolling = self._unrolling
        unrolling.extend(length)
        unrolling.forbid_repeats(length)
        last = unrolling.moments[length]
        clauses = [[last.reached], [last.valid, last.faults]]
        if most is not None and not unrolling.puzzle.loss:
            clauses.append([unrolling.terms.at_most(unrolling.paid(length), most)])
        question = Question(unrolling.model, [PLAIN], clauses=clauses, seconds=seconds)
        return [NO] not in clauses and first(self._run, question) is not None
