"""Propagation and shallow failed-literal probing, over tables that are switched on and off.

It neither searches nor learns, so what it deduces depends only on the tables that are in force. A
domain is a bit set of at most `WIDEST` candidates.
"""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

from logic_puzzles.core.run import Run
from logic_puzzles.engines.cp.sifting_kernel import FIXPOINT, SiftData, SiftStatus, sift
from logic_puzzles.jit import I64, Machine


class TableSifter:
    WIDEST = 62

    def __init__(self, run: Run, full: Sequence[int], few: int) -> None:
        """The domains are at most the `full` ones. Only those with `few` candidates are probed."""
        self._machine, self._full, self._few = Machine(run), full, few
        self._scopes, self._rows = list[Sequence[int]](), list[Sequence[int]]()
        self._data, self._laid = self._laid_out(), 0
        self._everything = array("q", range(len(full)))

    def add(self, scope: Sequence[int], rows: Iterable[Sequence[int]]) -> int:
        """Gives the number of a new table. Each row has a candidate for each unknown."""
        self._scopes.append(scope)
        self._rows.append([*chain(*rows)])
        return len(self._scopes) - 1

    def switch_on(self, tables: Iterable[int]) -> None:
        """Puts just these in force."""
        if self._laid < len(self._scopes):
            self._data, self._laid = self._laid_out(), len(self._scopes)
        in_force = array("b", bytes(len(self._data.in_force)))
        for table in tables:
            in_force[table] = 1
        self._data.in_force[:] = in_force

    def aim(self, true: Sequence[int], rounds: Sequence[int]) -> None:
        """For each unknown: the candidate not to probe, and the rounds that a probe may take."""
        self._data.true[:], self._data.rounds[:] = array("q", true), array("q", rounds)

    def narrow(self, domains: list[int], news: Sequence[int] | None, probing: bool) -> bool:
        """Narrows the domains to a fixpoint, or is False on a conflict.

        The `news`, if given, are the only unknowns that have changed since the last call.
        """
        data = self._data
        if news is None:
            data.domains[:] = array("q", domains)
        for number in news or ():
            data.domains[number] = domains[number]
        woken = self._everything if news is None else array("q", news)
        data.trail_unknown[: len(woken)] = woken
        data.status.head, data.status.top = 0, len(woken)
        data.status.untried = data.unknowns * probing
        if self._machine.finish(sift, data) != FIXPOINT:
            return False
        domains[:] = data.domains.tolist()
        return True

    def _laid_out(self) -> SiftData:
        memory, unknowns, scopes = self._machine.memory, len(self._full), self._scopes
        readers = [list[int]() for _ in range(unknowns)]
        for table, scope in enumerate(scopes):
            for number in scope:
                readers[number].append(table)

        def end_to_end(lists: Sequence[Sequence[int]]) -> tuple[I64, I64]:
            return memory.of(chain(*lists)), memory.of([0, *accumulate(map(len, lists))])

        # Each entry of the trail takes a candidate away, except those of the first news.
        longest = unknowns + sum(domain.bit_count() for domain in self._full)
        buffers = [
            *(memory.zeros(unknowns) for _ in range(3)),
            *end_to_end(readers),
            memory.zeros(len(scopes), 8),
            memory.zeros(len(scopes)),
            *end_to_end(scopes),
            *end_to_end(self._rows),
            *(memory.zeros(longest) for _ in range(2)),
            *(memory.zeros(sum(map(len, scopes))) for _ in range(2)),
        ]
        return SiftData(SiftStatus(), unknowns, self._few, *buffers)
