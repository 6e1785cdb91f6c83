"""The fixpoints of the easy and medium levels, in machine code, where each local part is a table.

They are wanted thousands of times for one new puzzle, each time with slightly different clues. So
the table of each clue is laid out once, and is switched on for the questions that have it.
"""

from collections.abc import Sequence

from logic_puzzles.analysis.deduction.candidates import Candidates, Domains
from logic_puzzles.analysis.deduction.network import FEW_CANDIDATES, Network, rounds_for
from logic_puzzles.analysis.deduction.parts import InstancePart
from logic_puzzles.analysis.deduction.propagators import TruthTable
from logic_puzzles.core.reasoning import Difficulty
from logic_puzzles.core.run import Run
from logic_puzzles.engines.cp import table_sifter

_MOST_ROWS = 1_000  # true ones, of one table


class TableGrader:
    def __init__(self, run: Run, rules: Network, candidates: Candidates) -> None:
        self._run, self._rules, self._candidates = run, rules, candidates
        self._full, self._numbers = candidates.full.copy(), dict[InstancePart, int]()
        self._sifter = table_sifter(run, self._full, FEW_CANDIDATES)
        self._fits = max(self._full, default=0) < 1 << self._sifter.WIDEST
        self._rounds = {
            level: [rounds_for(candidates, number, level) for number in range(len(self._full))]
            for level in ("easy", "medium")
        }

    def takes(self, clues: Sequence[InstancePart]) -> bool:
        """Puts just these clues in force, unless some part is not a small truth table."""
        if not self._fits or len(self._candidates.full) > len(self._candidates.variables):
            return False
        parts, numbers = [*self._rules.local, *clues], self._numbers
        for part in [part for part in parts if part not in numbers]:
            self._run.budget.check()
            if not isinstance(table := part.propagator, TruthTable) or table.height > _MOST_ROWS:
                return False
            numbers[part] = self._sifter.add(part.scope, table.rows())
        self._sifter.switch_on(map(numbers.__getitem__, parts))
        return True

    def deduce(self, domains: Domains, true: Domains, level: Difficulty) -> None:
        """Narrows the domains to the fixpoint of that level, as `Grader` would."""
        self._sifter.aim(true, self._rounds[level])
        while self._exhaust(domains, supposing=True):
            for number, candidate in self._rules.suspects(domains, true):
                trial = [*domains[:number], candidate, *domains[number + 1 :]]
                if not self._exhaust(trial, supposing=False):
                    domains[number] ^= candidate
                    break
            else:
                return

    def _exhaust(self, domains: Domains, supposing: bool) -> bool:
        """Runs the tables and the global parts in turn. It is False on a conflict.

        Suppositions take longest, so they wait until the others have no more to say.
        """
        news, is_due = None, False
        while self._sifter.narrow(domains, news, is_due):
            if (news := self._rules.global_round(domains, None)) is None:
                break
            if not news and is_due == supposing:
                return True
            is_due = not news
        return False
