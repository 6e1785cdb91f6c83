"""Checks the ground puzzle against the rule text: translation validation, by differential testing.

All the engines share the grounder, so their agreement says nothing about it. Here the ground form
is read by `core.evaluator` and the text by `language.plain`, and the two readings are compared:

- `readings` compares them at each state and move that a replay passes through.
- `sampling` picks other states to compare, where a move or a solution may have been lost.
- `declarations` compares the variables, their domains, the start and `never repeat`.
"""

from collections.abc import Sequence
from functools import lru_cache
from time import monotonic, thread_time

from logic_puzzles.core.audit import Coverage, Effort
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import Stopped
from logic_puzzles.core.evaluator import Evaluator
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import Puzzle, State
from logic_puzzles.language.audit.readings import AuditedEvaluator, DerivedEvaluator, TwoForms
from logic_puzzles.language.audit.sampling import Sampler
from logic_puzzles.language.plain.puzzle import PlainPuzzle
from logic_puzzles.language.syntax.tree import Node

# For each effort: the share of the run's time that sampling may add, and the seconds that it may
# take however short the run is.
_ALLOWANCES: dict[Effort, tuple[float, float]] = {
    "solved": (0.02, 0.002),
    "unsolvable": (0.05, 0.010),
    "thorough": (0.25, 0.300),
}
_OVERRUN = 0.5  # seconds. In a state that no search reaches, a loop may take very long.


class _Allowance:
    """A token bucket of processor time, which all the instances of one rule file share.

    So a sweep of many quick instances spends the same share of its time as one long run does.
    """

    def __init__(self, effort: Effort) -> None:
        self.share, self.least = _ALLOWANCES[effort]
        self.draws = 0
        self._seconds, self._since = self.least, monotonic()

    def draw(self, elapsed: float) -> float:
        """The seconds that a run which has taken so long may spend. It is negative in a debt."""
        now = monotonic()
        earned = self.share * max(elapsed, now - self._since)
        self._seconds = min(self._seconds + earned, max(self.least, self.share * elapsed))
        self._since, self.draws = now, self.draws + 1
        return self._seconds

    def spend(self, seconds: float) -> None:
        self._seconds, self._since = self._seconds - seconds, monotonic()


@lru_cache(64)
def _allowance(root: Node, effort: Effort) -> _Allowance:
    return _Allowance(effort)


class TextAudit:
    """The `Audit` of a puzzle as it was loaded. It does no work until it is used."""

    def __init__(self, text: PlainPuzzle, puzzle: Puzzle) -> None:
        self._root, self._text, self._puzzle = text.root, text, puzzle

    @cached_property
    def forms(self) -> TwoForms:
        return TwoForms(self._text, self._puzzle)

    @cached_property
    def _has_no_states(self) -> bool:
        """Whether some unknown has an empty domain, by the text."""
        arrays = self._text.variables.values()
        return not all(each.domain.collection for array in arrays for each in array.values())

    def evaluator(self, puzzle: Puzzle, budget: Budget | None = None) -> Evaluator:
        if puzzle is self._puzzle:
            return AuditedEvaluator(self.forms, budget)
        if self._shares_states(puzzle) and not self._has_no_states:
            return DerivedEvaluator(puzzle, AuditedEvaluator(self.forms, budget))
        return Evaluator(puzzle, budget)  # an engine's abstraction, whose answers nobody is shown

    def _shares_states(self, puzzle: Puzzle) -> bool:
        return puzzle.variables is self._puzzle.variables and puzzle.actions is self._puzzle.actions

    def sample(
        self, puzzle: Puzzle, effort: Effort, near: Sequence[State], elapsed: float, left: float
    ) -> Coverage:
        allowance = _allowance(self._root, effort)
        seconds = min(allowance.draw(elapsed), max(left, allowance.least))
        if seconds <= 0 and effort != "thorough":
            return Coverage(0, 0, False)
        if not self._shares_states(puzzle):
            near = ()
        elif puzzle.start is not None:
            near = near or [puzzle.start]
        evaluator = AuditedEvaluator(self.forms, Budget(max(min(left, seconds + _OVERRUN), 0)))
        if self._has_no_states:
            return Coverage(0, 0, True)
        sampler, began = Sampler(evaluator, allowance.draws), thread_time()
        try:
            for _ in sampler.steps(near):
                if thread_time() - began > seconds:
                    break
        except Stopped:  # one evaluation has run far past the allowance, or the time limit
            pass
        finally:
            allowance.spend(thread_time() - began)
        return sampler.coverage
