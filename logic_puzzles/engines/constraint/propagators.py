"""Propagators for python-constraint, whose own constraints mostly wait for complete assignments.

Each removes from its variables' domains the values that one condition rules out.
"""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Mapping, Sequence

from logic_puzzles.core import expr
from logic_puzzles.core.evaluator import Reading
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.engines.constraint.effort import Effort

Images = Mapping[int, int]  # a function of one variable, by the variable's value
Domains = Mapping[int, Sequence[int]]  # the values that each variable may still take
Kept = Sequence[tuple[int, Container[int]]] | None  # those worth keeping; None for a dead end

_REBUILDING = 4  # the effort for each node of an expression


class CheckingPropagator(ABC):
    IS_IDEMPOTENT = False  # whether a second run can never find more than the first

    def __init__(self, variables: Sequence[int]) -> None:
        self.variables = list(variables)
        self.cost = 4 + len(variables)  # the effort for one run

    @abstractmethod
    def narrow(self, current: Domains) -> Kept:
        """The values to keep. The verdict must be exact once each variable has one value left."""


class AllDifferentPropagator(CheckingPropagator):
    """All-different over functions of one variable each. It removes the values that are taken."""

    def __init__(self, items: Mapping[int, Images]) -> None:
        super().__init__(list(items))
        self._items = items

    def narrow(self, current: Domains) -> Kept:
        known = [self._items[i][values[0]] for i, values in current.items() if len(values) == 1]
        if len(taken := set(known)) < len(known):
            return None
        return [
            (i, {value for value in values if self._items[i][value] not in taken})
            for i, values in current.items()
            if len(values) > 1
        ]


class SumPropagator(CheckingPropagator):
    """Bounds consistency for `lo <= sum <= hi`, where each term is a function of one variable."""

    def __init__(self, items: Mapping[int, Images], lo: int, hi: int) -> None:
        super().__init__(list(items))
        self._items, self._lo, self._hi = items, lo, hi

    def narrow(self, current: Domains) -> Kept:
        parts = {i: [self._items[i][value] for value in values] for i, values in current.items()}
        room = self._hi - sum(map(min, parts.values()))
        surplus = sum(map(max, parts.values())) - self._lo
        if room < 0 or surplus < 0:
            return None
        kept = []
        for i, images in parts.items():
            lo, hi = max(images) - surplus, min(images) + room
            if lo > min(images) or hi < max(images):
                kept.append((i, {v for v, image in zip(current[i], images) if lo <= image <= hi}))
        return kept


class ExactlyOnePropagator(CheckingPropagator):
    """Exactly one of the options, each a variable and a value, is taken, as in an exact cover.

    The `dual` variable is the number of that option. By deciding it, the library can branch on a
    cell of a packing, and not only on a piece.
    """

    IS_IDEMPOTENT = True

    def __init__(self, options: Sequence[tuple[int, int]], dual: int) -> None:
        self._options, self._dual = options, dual
        self._numbers: dict[int, dict[int, int]] = {}
        for number, (i, value) in enumerate(options):
            self._numbers.setdefault(i, {})[value] = number
        super().__init__([*self._numbers, dual])

    def narrow(self, current: Domains) -> Kept:
        left = set(current[self._dual])
        for i, numbers in self._numbers.items():
            if len(current[i]) == 1 and current[i][0] in numbers:
                left &= {numbers[current[i][0]]}
        possible = {i: set(current[i]) for i in self._numbers}
        left = {n for n in left if self._options[n][1] in possible[self._options[n][0]]}
        if len(takers := {self._options[n][0] for n in left}) != 1:
            return [(self._dual, left)]
        return [
            (self._dual, left),
            *(
                (
                    i,
                    {self._options[n][1] for n in left}
                    if i in takers
                    else possible[i] - {*numbers},
                )
                for i, numbers in self._numbers.items()
            ),
        ]


class TablePropagator(CheckingPropagator):
    """Domain consistency for a table of allowed rows. A set of rows is the bits of an integer."""

    IS_IDEMPOTENT = True

    def __init__(self, variables: Sequence[int], rows: Sequence[Sequence[int]]) -> None:
        super().__init__(variables)
        self._rows: dict[int, dict[int, int]] = {i: {} for i in variables}
        for number, row in enumerate(rows):
            for having, value in zip(self._rows.values(), row):
                having[value] = having.get(value, 0) | 1 << number

    def narrow(self, current: Domains) -> Kept:
        supported = -1
        for i, values in current.items():
            supported &= sum(self._rows[i].get(value, 0) for value in values)
        if not supported:
            return None
        return [
            (i, {value for value in values if self._rows[i].get(value, 0) & supported})
            for i, values in current.items()
            if len(values) > 1
        ]


class NoveltyPropagator(CheckingPropagator):
    """Blocking clauses: fails once the `shown` variables have values that are in `seen`."""

    def __init__(self, variables: Sequence[int], shown: Sequence[int]) -> None:
        super().__init__(variables)
        self.seen: set[tuple[int, ...]] = set()
        self._shown = shown

    def narrow(self, current: Domains) -> Kept:
        values = tuple(current[i][0] for i in self._shown if len(current[i]) == 1)
        return None if values in self.seen else []


class ResidualPropagator(CheckingPropagator):
    """Partial evaluation of any condition: the known values are put in, and constants are folded.

    An operation's bounds can then make it false long before all its operands are known. What is
    left may also require something of a single variable, whose values are then tried one by one.
    """

    def __init__(self, effort: Effort, condition: Expr) -> None:
        super().__init__(sorted(expr.reads(condition)))
        self._effort, self._condition = effort, condition
        self.cost += sum(_REBUILDING + len(x.args) // 2 for x in expr.walk([condition]))
        effort.spend(self.cost)

    def narrow(self, current: Domains) -> Kept:
        known = {i: expr.const(values[0]) for i, values in current.items() if len(values) == 1}
        residual = expr.Substitution(known)(self._condition)
        if residual is expr.FALSE:
            return None
        sole: dict[Expr, int] = {}  # the one variable that each reads, or else -1
        for x in expr.walk([residual]):
            read = {x.data} if x.op is Op.VAR else {sole[a] for a in x.args if a in sole}
            if read:
                sole[x] = read.pop() if len(read) == 1 else -1
        kept = []
        for x in _consequences(residual):
            if (i := sole.get(x, -1)) >= 0:
                orders: dict[Expr, list[Expr]] = {}
                kept.append((i, {v for v in current[i] if Reading({i: v}, orders)(x)}))
                self._effort.spend(len(current[i]) * len(orders[x]))
        return kept


def _consequences(condition: Expr) -> Iterator[Expr]:
    """Its conjuncts, among them those of a `not` over an `or`."""
    for x in (parts := [condition]):
        if x.op is Op.AND:
            parts += x.args
        elif x.op is Op.NOT and x.args[0].op is Op.OR:
            parts += map(expr.not_, x.args[0].args)
        else:
            yield x
