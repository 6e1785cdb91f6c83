"""Parts of rules that act together, in rounds.

In one *round*, every part that has news reads the same domains, and then all their changes are
made. So the number of rounds that a deduction takes is the same in whatever order the parts stand.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

from logic_puzzles.analysis.deduction.candidates import Candidates, Change, Changes, Domains, bits
from logic_puzzles.analysis.deduction.parts import InstancePart
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.reasoning import Difficulty

Ending = Literal["conflict", "fixpoint", "unfinished"]
ENDLESS = 1 << 30  # rounds
_ROUNDS = {"easy": 0, "medium": 2, "hard": ENDLESS}
FEW_CANDIDATES = 16  # no one supposes a value for an unknown that has more


class Inference(NamedTuple):
    """What one part has done in one round."""

    part: InstancePart
    changes: Changes
    reads: Iterable[int]


def rounds_for(candidates: Candidates, number: int, level: Difficulty) -> int:
    """The rounds within which a supposition about the unknown must fail, at that level.

    A yes or a no says less than a value among several, so it gets one round more.
    """
    return _ROUNDS[level] + (candidates.full[number] == 0b11)


def suppositions(
    candidates: Candidates, domains: Domains, true: Domains, level: Difficulty
) -> Iterator[Change]:
    """The candidates that are worth trying: those that no known solution has, as in `true`."""
    for number, domain in enumerate(domains[: len(candidates.variables)]):
        if 1 < domain.bit_count() <= FEW_CANDIDATES and number not in candidates.pivots:
            if rounds_for(candidates, number, level):
                yield from ((number, 1 << i) for i in bits(domain & ~true[number]))


class Network:
    def __init__(self, parts: Iterable[InstancePart], budget: Budget) -> None:
        self.parts, self._budget = list(dict.fromkeys(parts)), budget
        self.local = [part for part in self.parts if not part.propagator.is_global]
        self.globals = [part for part in self.parts if part.propagator.is_global]
        self.work = 0  # about the number of times that a part has been run
        self._watchers: dict[int, dict[InstancePart, None]] = {}  # the local parts, by unknown
        self._roaming = [(part, part.watched) for part in self.local if part.watched is not None]
        for part in self.local:
            for number in part.scope if part.watched is None else ():
                self._watchers.setdefault(number, {})[part] = None

    def woken(self, numbers: Collection[int]) -> dict[InstancePart, None]:
        """The local parts to which a change of these unknowns is news. All must have run before."""
        found, watchers = dict[InstancePart, None](), self._watchers
        for number in numbers:
            if number in watchers:
                found |= watchers[number]
        for part, watched in self._roaming:
            if not watched.isdisjoint(numbers):
                found[part] = None
        return found

    def run(
        self, domains: Domains, parts: Collection[InstancePart], log: list[Inference] | None = None
    ) -> list[int] | None:
        """One round of these parts."""
        self.work += len(parts)
        return one_round(domains, parts, self._budget, log)

    def spread(
        self,
        domains: Domains,
        parts: Collection[InstancePart],
        rounds: int = ENDLESS,
        log: list[Inference] | None = None,
        news: set[int] | None = None,
    ) -> Ending:
        """Runs these parts, and then the local ones that have news. It adds to the `news`."""
        while parts:
            if (changed := self.run(domains, parts, log)) is None:
                return "conflict"
            if news is not None:
                news.update(changed)
            if not (rounds := rounds - 1) and changed:
                return "unfinished"
            parts = self.woken(changed)
        return "fixpoint"

    def exhaust(
        self,
        domains: Domains,
        parts: Collection[InstancePart],
        log: list[Inference] | None = None,
        news: set[int] | None = None,
    ) -> Ending:
        """As `spread`, with the global parts too, until none has any more to say."""
        while self.spread(domains, parts, ENDLESS, log, news) == "fixpoint":
            if not (changed := self.global_round(domains, log, news)):
                return "conflict" if changed is None else "fixpoint"
            parts, news = self.woken(changed), set(changed)
        return "conflict"

    def suppose(
        self,
        domains: Domains,
        supposed: Change,
        rounds: int,
        log: list[Inference] | None = None,
        globally: bool = False,
    ) -> Ending:
        """Follows a supposition from a fixpoint. The global parts may have the last round."""
        trial, (number, candidate) = domains.copy(), supposed
        trial[number], first = candidate, self.woken([number])
        if globally and rounds >= ENDLESS:
            return self.exhaust(trial, first, log)
        ending = self.spread(trial, first, rounds, log)
        if globally and ending != "conflict":
            return "conflict" if self.global_round(trial, log) is None else "unfinished"
        return ending

    def suspects(self, domains: Domains, true: Domains) -> list[Change]:
        """Those of the global parts that are single candidates, and in no known solution."""
        found = (x for part in self.globals for x in part.propagator.suspects(domains))
        return [(n, kept) for n, kept in found if kept.bit_count() == 1 and not kept & true[n]]

    def global_round(
        self, domains: Domains, log: list[Inference] | None, news: set[int] | None = None
    ) -> list[int] | None:
        """The `news`, if it is known, is all that has changed since the global parts last ran."""
        parts = self.globals
        if news is not None:
            parts = [p for p in parts if p.watched is None or not p.watched.isdisjoint(news)]
        self.work += len(parts) * len(domains) // 4
        return one_round(domains, parts, self._budget, log)


def one_round(
    domains: Domains,
    parts: Iterable[InstancePart],
    budget: Budget,
    log: list[Inference] | None = None,
) -> list[int] | None:
    """The unknowns whose domains the parts have narrowed, or None on a conflict."""
    found, count = [], 0
    for part in parts:
        if changes := part.narrow(domains):
            found.append((part, changes, () if log is None else part.reads(domains)))
        elif changes is None:
            if log is not None:
                log.append(Inference(part, None, part.reads(domains)))
            return None
        if not (count := count + 1) & 31:
            budget.check()
    budget.check()
    changed = []
    for part, changes, reads in found:
        if log is not None:
            log.append(Inference(part, changes, reads))
        for number, kept in changes:
            if not (kept := kept & domains[number]):
                return None
            if kept != domains[number]:
                domains[number] = kept
                changed.append(number)
    return changed
