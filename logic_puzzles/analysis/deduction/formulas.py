"""Propagation of any condition, by one pass up its expression and one pass down."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

from logic_puzzles.analysis.deduction import values
from logic_puzzles.analysis.deduction.candidates import (
    OTHERS,
    PIVOT,
    Candidates,
    Changes,
    Domains,
)
from logic_puzzles.analysis.deduction.propagators import Key, Memoised, Propagator, getter
from logic_puzzles.analysis.deduction.values import YES, Values
from logic_puzzles.core import expr
from logic_puzzles.core.evaluator import Reading
from logic_puzzles.core.expr import Expr, Op

T = TypeVar("T")
_WATCHES = 16  # sets of unknowns for which a `Watch` keeps results, and half the results of each
_REMEMBERED = 128  # passes through one formula


class Survey:
    """One look at the domains, which notes the unknowns that it reads and what it deduces."""

    def __init__(self, domains: Domains) -> None:
        self.domains, self.seen, self.kept = domains, set[int](), dict[int, int]()
        self.failed = False

    def record(self, changes: Changes) -> None:
        self.failed |= changes is None
        for number, kept in changes or ():
            self.kept[number] = kept = kept & self.kept.get(number, self.domains[number])
            self.failed |= not kept

    def changes(self) -> Changes:
        smaller = [change for change in self.kept.items() if change[1] != self.domains[change[0]]]
        return None if self.failed else smaller


class Watch(Generic[T]):
    """Remembers the latest results of a survey, each for as long as what it has read stays."""

    def __init__(self, work: Callable[[Survey], T]) -> None:
        self._work, self.watched = work, set[int]()  # all that it has ever read
        self._known: list[tuple[Key, list[int], dict[object, T]]] = []  # by what was read

    def __call__(self, domains: Domains) -> tuple[T, list[int]]:
        """The result, and the unknowns that were read for it."""
        known = self._known
        for i, (key, seen, results) in enumerate(known):
            if (read := key(domains)) in results:
                if i:
                    known.insert(0, known.pop(i))
                return results[read], seen
        result = self._work(survey := Survey(domains))
        seen = sorted(survey.seen)
        self.watched |= survey.seen
        alike = [i for i, entry in enumerate(known) if entry[1] == seen]
        key, _, results = entry = known.pop(alike[0]) if alike else (getter(seen), seen, {})
        if len(results) >= 2 * _WATCHES:
            results.clear()
        results[key(domains)] = result
        known[:] = [entry, *known[: _WATCHES - 1]]
        return result, seen


class FormulaLeaf(ABC):
    """A part of a formula that reads the domains itself: an unknown, or a call."""

    scope: Iterable[int]
    hidden: Iterable[int] = ()  # the hidden unknowns that it reads too
    is_global = False

    @abstractmethod
    def forward(self, survey: Survey) -> Values: ...

    @abstractmethod
    def backward(self, survey: Survey, need: Values) -> None:
        """Records what follows if its value is in `need`, which is less than it may be."""


class UnknownLeaf(FormulaLeaf):
    def __init__(self, x: Expr, candidates: Candidates) -> None:
        self.scope, self._x, self._pivot = [x.data], x, candidates.pivots.get(x.data)

    def forward(self, survey: Survey) -> Values:
        x, pivot = self._x, self._pivot
        survey.seen.add(x.data)
        if pivot is None:
            return survey.domains[int(x.data)]
        return range(pivot, pivot + 1) if survey.domains[x.data] == PIVOT else range(x.lo, x.hi + 1)

    def backward(self, survey: Survey, need: Values) -> None:
        if isinstance(need, range):
            has_pivot = self._pivot in need
            need = PIVOT * has_pivot | OTHERS * (need.stop - need.start > has_pivot)
        survey.record([(self._x.data, need)])


class OpaqueLeaf(FormulaLeaf):
    """A call of which nothing is known until all that it reads is settled."""

    def __init__(self, x: Expr, candidates: Candidates) -> None:
        self.scope, self._x, self._candidates = sorted(expr.reads(x)), x, candidates

    def forward(self, survey: Survey) -> Values:
        x, state = self._x, {}
        for number in self.scope:
            survey.seen.add(number)
            if (code := self._candidates.code(number, survey.domains[number])) is None:
                return values.between(x, x.lo, x.hi)
            state[number] = code
        return values.among(x, [Reading(state)(x)])

    def backward(self, survey: Survey, need: Values) -> None:
        return None


class Formula:
    """A condition, as its nodes with the operands first."""

    def __init__(self, nodes: Sequence[Expr], leaves: Mapping[Expr, FormulaLeaf]) -> None:
        self._nodes, self.leaves = nodes, leaves
        scopes = {id(leaf.scope): leaf.scope for leaf in leaves.values()}  # many share a board's
        hidden = {number for leaf in leaves.values() for number in leaf.hidden}
        self.scope = tuple(sorted(hidden.union(*scopes.values())))
        # A call often has the same values although what it reads has changed.
        self.has_calls = any(x.op is not Op.VAR for x in leaves)
        self._remembered = lru_cache(_REMEMBERED * self.has_calls)(self._needs)

    def narrow(self, survey: Survey) -> Changes:
        given = tuple([leaf.forward(survey) for leaf in self.leaves.values()])
        if (needs := self._remembered(given)) is None:
            return None
        for leaf, need in needs:
            leaf.backward(survey, need)
        return survey.changes()

    def _needs(self, given: Sequence[Values]) -> list[tuple[FormulaLeaf, Values]] | None:
        """The leaves that must be less than they may be. It is None if the condition fails."""
        leaves, may, needs = self.leaves, dict(zip(self.leaves, given)), []
        for x in self._nodes:
            if x not in leaves:
                may[x] = values.forward(x, [may[a] for a in x.args]) if x.args else 1
            if not may[x]:
                return None
        root = self._nodes[-1]
        must = {root: values.common(may[root], YES)}
        for x in reversed(self._nodes):
            if (need := must.get(x)) is None or need == may[x]:
                continue
            if not need:
                return None
            if x in leaves:
                needs.append((leaves[x], need))
                continue
            for a, kept in values.backward(x, need, [may[a] for a in x.args]):
                must[a] = values.common(must.get(a, may[a]), kept)
        return needs


class PlainFormula(Memoised):
    def __init__(self, formula: Formula) -> None:
        super().__init__(formula.scope)
        self._formula = formula

    def work_out(self, domains: Domains) -> Changes:
        return self._formula.narrow(Survey(domains))


class Surveying(Propagator):
    """A propagator that may read a whole board, but seldom reads more than a part of it."""

    def __init__(
        self, scope: Iterable[int], work: Callable[[Survey], Changes], is_global: bool
    ) -> None:
        self.scope, self._watch, self.is_global = tuple(scope), Watch(work), is_global
        self.watched = self._watch.watched

    def narrow(self, domains: Domains) -> Changes:
        return self._watch(domains)[0]

    def reads(self, domains: Domains) -> Iterable[int]:
        return self._watch(domains)[1]


def formula_propagator(formula: Formula) -> Propagator:
    """With a call, a lone flag that stands outside it is also tried both ways.

    That is how `p in sea or in_one_island(p)` comes to say something about `p`.
    """
    if not formula.has_calls:
        return PlainFormula(formula)
    is_global = any(leaf.is_global for leaf in formula.leaves.values())
    flags = [x.data for x in formula.leaves if x.op is Op.VAR and x.hi - x.lo == 1]

    def narrow(survey: Survey) -> Changes:
        if formula.narrow(survey) is None:
            return None
        if len(flags) == 1:
            [flag], domains = flags, survey.domains
            for candidate in (1, 2) if domains[flag] == 3 else ():
                trial = Survey([*domains[:flag], candidate, *domains[flag + 1 :]])
                if formula.narrow(trial) is None:
                    survey.record([(flag, 3 - candidate)])
                survey.seen |= trial.seen
        return survey.changes()

    return Surveying(formula.scope, narrow, is_global)
