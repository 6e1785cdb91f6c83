"""A propagator says which candidates one condition rules out. These are the ones for small scopes.

Every propagator is *monotone*: with fewer candidates to start from, it never leaves more. So what
follows from many of them does not depend on the order in which they are asked.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from math import prod
from operator import itemgetter, or_

from logic_puzzles.analysis.deduction.candidates import (
    WIDEST,
    Change,
    Changes,
    Domains,
    bits,
    is_wide,
)
from logic_puzzles.core import expr
from logic_puzzles.core.evaluator import MEANING
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.truth_columns import Column, combined, rows_by_value

_MOST_ROWS = 1 << 15  # of a truth table
_MOST_PAIRS = 20_000  # of values of two operands, in making one
_REMEMBERED = 2_000  # answers of one propagator
_UNASKED: Changes = []  # stands for no answer, and is told from the answers by its identity
_FOLDS: dict[Op, Callable[[list[int]], int]] = {Op.AND: min, Op.MIN: min, Op.OR: max, Op.MAX: max}

Key = Callable[[Domains], object]


class Propagator(ABC):
    scope: tuple[int, ...]  # the unknowns that it may read
    is_global = False  # whether it surveys a whole board, which is slow for a person and for us
    # If it reads only some of its scope: all that it has read so far. No other change matters.
    watched: set[int] | None = None

    @abstractmethod
    def narrow(self, domains: Domains) -> Changes:
        """The domains that the condition makes smaller."""

    def reads(self, domains: Domains) -> Iterable[int]:
        """The unknowns on which `narrow` depends, with these domains."""
        return self.scope

    def suspects(self, domains: Domains) -> Iterable[Change]:
        """Suppositions that are easy to follow to their end, though this part is global."""
        return ()


def getter(scope: Sequence[int]) -> Key:
    """A function that gives the domains of the scope as the key of a dict."""
    return itemgetter(*scope) if scope else lambda _: ()


class Memoised(Propagator):
    """A propagator that reads its whole scope, and remembers its answers."""

    def __init__(self, scope: Iterable[int]) -> None:
        self.scope = tuple(scope)
        self._key, self._answers = getter(self.scope), dict[object, Changes]()

    def narrow(self, domains: Domains) -> Changes:
        key, answers = self._key(domains), self._answers
        if (changes := answers.get(key, _UNASKED)) is _UNASKED:
            if len(answers) > _REMEMBERED:
                answers.clear()
            changes = answers[key] = self.work_out(domains)
        return changes

    @abstractmethod
    def work_out(self, domains: Domains) -> Changes: ...


class TruthTable(Memoised):
    """Domain consistency by a truth table, of which each column is a bit set of rows."""

    def __init__(self, columns: Mapping[int, Sequence[int]], true_rows: int) -> None:
        super().__init__(columns)
        self._columns, self._true_rows = columns, true_rows
        self.height = true_rows.bit_count()

    def rows(self) -> Iterator[list[int]]:
        """The true rows, each as a candidate for each unknown."""
        columns = self._columns.values()
        for row in bits(self._true_rows):
            yield [1 << i for column in columns for i, has in enumerate(column) if has >> row & 1]

    def work_out(self, domains: Domains) -> Changes:
        rows, changes = self._true_rows, []
        for number, column in self._columns.items():
            if (domain := domains[number]) + 1 >> len(column) == 0:
                rows &= sum([column[i] for i in bits(domain)])
        if not rows:
            return None
        for number, column in self._columns.items():
            if (domain := domains[number]) & domain - 1:
                kept = sum([1 << i for i in bits(domain) if column[i] & rows])
                if kept != domain:
                    changes.append((number, kept))
        return changes


def truth_table(nodes: Sequence[Expr]) -> TruthTable | None:
    """That of the last node, which reads the others, unless it would take long to make."""
    variables = [x for x in nodes if x.op is Op.VAR]
    height = prod(x.hi - x.lo + 1 for x in variables)
    if height > _MOST_ROWS or any(is_wide(x) or x.op in (Op.CALL, Op.DISTINCT) for x in nodes):
        return None
    every, sizes = (1 << height) - 1, tuple(x.hi - x.lo + 1 for x in variables)
    by_variable = dict(zip(variables, rows_by_value(sizes)))
    rows: dict[Expr, Column] = {x: dict(enumerate(own, x.lo)) for x, own in by_variable.items()}

    def folded(function: Callable[[list[int]], int], columns: Sequence[Column]) -> Column:
        return reduce(lambda a, b: combined(function, (a, b), every), columns)

    for x in nodes:
        operands = [rows[a] for a in x.args]
        if x.op is Op.SUM:
            factors, constant = x.data
            terms = [{c * v: r for v, r in a.items()} for c, a in zip(factors, operands)]
            rows[x] = folded(sum, [{constant: every}, *terms])
        elif x.op in _FOLDS:
            rows[x] = folded(_FOLDS[x.op], operands)
        elif prod(map(len, operands)) > _MOST_PAIRS:
            return None
        elif x.op is not Op.VAR:
            rows[x] = combined(partial(MEANING[x.op], x), operands, every)
    return TruthTable({x.data: own for x, own in by_variable.items()}, rows[nodes[-1]].get(1, 0))


class AllDifferent(Memoised):
    """A value that is taken goes from the others. One that must be used goes to its only place."""

    def __init__(self, shifts: Mapping[int, int]) -> None:
        """Each unknown comes with the shift that lines its candidates up with the others'."""
        super().__init__(shifts)
        self.shifts = shifts

    def work_out(self, domains: Domains) -> Changes:
        taken = once = twice = 0
        unsettled, changes = [], []
        for number, shift in self.shifts.items():
            values = domains[number] << shift
            if values & values - 1:
                unsettled.append((number, shift, values))
            elif values & taken:
                return None
            else:
                taken |= values
            twice |= once & values
            once |= values
        if (spare := once.bit_count() - len(self.scope)) < 0:
            return None
        singles = 0 if spare else once & ~twice
        for number, shift, values in unsettled:
            kept = values & singles or values & ~taken
            if not kept or (kept & singles and kept & kept - 1):
                return None
            if kept != values:
                changes.append((number, kept >> shift))
        return changes


def all_different(condition: Expr) -> AllDifferent | None:
    """The propagator, if the condition is a `distinct` of unknowns, each plus a constant."""
    if condition.op is not Op.DISTINCT:
        return None
    least, shifts = min(x.lo for x in condition.args), {}
    for x in condition.args:
        match expr.terms(x)[0]:
            case [(1, unknown)] if unknown.op is Op.VAR and x.hi - least < WIDEST:
                shifts[unknown.data] = x.lo - least
    return AllDifferent(shifts) if len(shifts) == len(condition.args) else None


def either(alternatives: Iterable[Changes]) -> Changes:
    """What follows whichever of them holds."""
    possible = [dict(changes) for changes in alternatives if changes is not None]
    if not possible:
        return None
    shared = [number for number in possible[0] if all(number in other for other in possible)]
    return [(number, reduce(or_, [other[number] for other in possible])) for number in shared]
