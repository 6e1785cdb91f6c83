"""Why a deduction holds, and how little of that it needs.

An argument has two layers. The *direct* parts each cross candidates out from stated facts alone, as
pencil marks do. Then the *core* parts draw the conclusion, or refute a supposition. It is cut down
by deletion, to a minimal unsatisfiable subset as far as propagation can tell, in the manner of
Bogaerts, Gamba and Guns's step-wise explanations.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from logic_puzzles.analysis.conflicts import deletions
from logic_puzzles.analysis.deduction.candidates import Change, Domains, bits
from logic_puzzles.analysis.deduction.network import Inference, Network, one_round
from logic_puzzles.analysis.deduction.parts import InstancePart
from logic_puzzles.analysis.deduction.rulebook import Rulebook
from logic_puzzles.core.reasoning import Difficulty, Method

T = TypeVar("T")
# Parts in turn, each with the unknowns that it narrows, and their domains before and after.
Chain = list[tuple[InstancePart, list[tuple[int, int, int]]]]


@dataclass(eq=False)
class Finding:
    """That an unknown keeps only some candidates. It becomes a step only once it is needed."""

    number: int
    kept: int
    argument: Argument | None  # until it is told
    time: int  # findings that were made earlier have lower ones
    step: int | None = None


def fewest(items: Sequence[T], suffice: Callable[[list[T]], bool]) -> list[T]:
    """A minimal sublist that suffices. The items that come first are the first to go."""
    if not items or suffice([]):
        return []
    kept = list(items)
    for kept in deletions(items, suffice):  # noqa: B007
        pass
    return kept


def sliced(log: Sequence[Inference]) -> list[Inference]:
    """The inferences that the conflict at the end of a log may depend on."""
    last = log[-1]
    needed, kept = {*last.reads, *(number for number, _ in last.changes or ())}, [last]
    for inference in reversed(log[:-1]):
        if any(number in needed for number, _ in inference.changes or ()):
            needed.update(inference.reads)
            kept.append(inference)
    return kept[::-1]


@dataclass(frozen=True, eq=False)
class Argument:
    book: Rulebook
    method: Method
    level: Difficulty
    core: Sequence[InstancePart]
    directs: Sequence[InstancePart]
    findings: Sequence[Finding]
    supposed: Change | None = None  # its candidates are refuted one by one
    rounds: int = 1

    def shows(self, goals: Sequence[Change], marks: Domains | None, core: Network) -> bool:
        """Whether the goals follow from these pencil marks. With no goals, a conflict must."""
        if marks is None:
            return True
        domains = marks.copy()
        if self.supposed:
            number, candidates = self.supposed
            if not all(
                self._refutes(marks.copy(), 1 << i, core) for i in bits(candidates & marks[number])
            ):
                return False
            domains[number] &= ~candidates
        elif not goals:
            return core.spread(domains, core.parts, self.rounds) == "conflict"
        elif one_round(domains, core.parts, self.book.budget) is None:
            return True
        return all(domains[number] | kept == kept for number, kept in goals)

    def _refutes(
        self, domains: Domains, candidate: int, core: Network, log: list[Inference] | None = None
    ) -> bool:
        assert self.supposed
        domains[self.supposed[0]] = candidate
        if core.globals:
            return core.exhaust(domains, core.local, log) == "conflict"
        return core.spread(domains, core.parts, self.rounds, log) == "conflict"

    def marks(self, directs: Sequence[InstancePart], findings: Sequence[Finding]) -> Domains | None:
        """The domains after the first layer, or None if that comes to a conflict."""
        self.book.budget.check()
        domains = self.book.candidates.full.copy()
        for finding in findings:
            domains[finding.number] &= finding.kept
        return None if one_round(domains, directs, self.book.budget) is None else domains

    def with_least_core(self, goals: Sequence[Change]) -> Argument:
        if len(self.core) < 2:
            return self
        marks, budget = self.marks(self.directs, self.findings), self.book.budget
        core = fewest(self.core, lambda some: self.shows(goals, marks, Network(some, budget)))
        return replace(self, core=core)

    def widened(self, others: int) -> Argument:
        """It also refutes those of the other candidates that its core can, as it stands."""
        assert self.supposed
        (number, refuted), core = self.supposed, Network(self.core, self.book.budget)
        marks = self.marks(self.directs, self.findings)
        for i in bits(others & ~refuted):
            refuted |= bool(marks and self._refutes(marks.copy(), 1 << i, core)) << i
        return replace(self, supposed=(number, refuted))

    def least(self, goals: Sequence[Change]) -> Argument:
        """With no more than the goals need. Facts that would take steps of their own go first."""
        if self.method == "search":
            return self
        if self.method == "given":
            numbers = {number for number, _ in goals}
            return replace(self, core=[part for part in self.core if part.scope[0] in numbers])
        least_core = self.with_least_core(goals).core
        core, directs = Network(least_core, self.book.budget), self.directs
        untold = [finding for finding in reversed(self.findings) if finding.step is None]
        told = sorted(
            (f for f in self.findings if f.step is not None), key=lambda f: -(f.step or 0)
        )

        def suffice(parts: Sequence[InstancePart], findings: Sequence[Finding]) -> bool:
            return self.shows(goals, self.marks(parts, findings), core)

        untold = fewest(untold, lambda some: suffice(directs, told + some))
        own = [part for part in directs if part in least_core]  # which are cited anyway
        others = [part for part in directs if part not in least_core]
        directs = own + fewest(others, lambda some: suffice(own + some, told + untold))
        findings = fewest(untold + told, lambda some: suffice(directs, some))
        return replace(self, core=least_core, directs=directs, findings=findings)

    def cost(self) -> tuple[int, int]:
        """The rule instances and the facts. A fact that is still untold will take a step more."""
        untold = sum(finding.step is None for finding in self.findings)
        return len({*self.core, *self.directs}) + 3 * untold, len(self.findings)

    def chain(self, candidate: int) -> Chain:
        """How one supposed candidate fails. The last part is the one that cannot hold."""
        marks, log = self.marks(self.directs, self.findings), list[Inference]()
        if marks is None or not self.supposed:
            return []
        if not self._refutes(marks.copy(), candidate, Network(self.core, self.book.budget), log):
            return []
        marks[self.supposed[0]] = candidate
        # Each link is an inference, and the unknown that it is to narrow; -1 where it is to fail.
        links = [(i, number) for i in sliced(log) for number, _ in i.changes or [(-1, 0)]]

        def replay(some: Sequence[tuple[Inference, int]]) -> list[tuple[int, int]] | None:
            """The domain before and after each link up to the conflict, if there is one."""
            self.book.budget.check()
            domains, moves, last, kept = marks.copy(), list[tuple[int, int]](), None, {}
            for inference, number in some:
                if inference is not last:
                    if (changes := inference.part.narrow(domains)) is None:
                        return moves
                    last, kept = inference, dict(changes)
                was = domains[number]
                domains[number] &= kept.get(number, -1)
                moves.append((was, domains[number]))
            return None

        links = fewest(links, lambda some: replay(some) is not None)
        chain: Chain = []
        for ((part, _, _), number), (was, now) in zip(links, moves := replay(links) or []):
            if not chain or chain[-1][0] is not part:
                chain.append((part, []))
            chain[-1][1].append((number, was, now))
        return [*chain, (links[len(moves)][0].part, [])]
