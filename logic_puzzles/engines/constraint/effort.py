"""A cap on the work for one answer, so that a comparison never waits long for this engine."""

from logic_puzzles.core.errors import Unsupported
from logic_puzzles.core.run import Run


class Effort:
    """Counts work, in units of about a microsecond, so the cap is the same on any machine."""

    def __init__(self, run: Run, cap: float, refusal: Unsupported) -> None:
        self._run, self._cap, self._refusal = run, cap, refusal
        self._left = cap

    def spend(self, units: int) -> None:
        """Also watches the run's limits, of which the library knows nothing."""
        self._run.budget.check()
        self._left -= units
        if self._left < 0:
            raise self._refusal

    def check_made(self, units: int) -> None:
        """Spends the work of a constraint's check, which is what this engine counts as a node."""
        self._run.nodes += 1
        self.spend(units)

    def renew(self) -> None:
        self._left = self._cap
        self.spend(0)
