"""The kinds of value that depend on the state. Constants are those of the plain evaluator.

Such a number is an `Expr`. Any other single value is a `Choice` among constants. Tuples, lists
and the values of dicts may hold either, and a collection whose members vary is `Filtered`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.values import Direction, GappedRow, Grid, Set, Symbol, Table, is_key
from logic_puzzles.language import limits
from logic_puzzles.language.plain import values as plain
from logic_puzzles.language.plain.values import Family, WrongKind

Value = Any
Scope = dict[Any, Value]  # as the plain evaluator's, with one more key:
VARYING = 2  # the set of the local names whose values depend on the state
Entries = list[tuple[Expr, Value]]  # items, each with the condition that it is there
Members = dict[Value, Expr]  # different constants, each with the condition that it is there

_NUMBERS = {int, bool, Expr}
_ATOMS = {int, bool, str, Symbol, Set}
_TUPLES = {tuple, Direction}
_FIXED = {*_ATOMS, Direction, range, Grid, Table, GappedRow}


class Choice:
    """One of several constants, picked by the state: it is `values[index - index.lo]`.

    There must be exactly one value for each number from `index.lo` to `index.hi`.
    """

    def __init__(self, index: Expr, values: Sequence[Value]) -> None:
        assert len(values) == index.hi - index.lo + 1
        self.index, self.values = index, values
        self.memo: dict[Any, Any] = {}  # what has been worked out for all its alternatives

    @cached_property
    def forms(self) -> set[type]:
        return set(map(type, self.values))

    @cached_property
    def kinds(self) -> set[str]:
        if self.forms <= _TUPLES and len(set(map(len, self.values))) == 1:
            return {kind(self.values[0])}
        return {"a string"} if self.forms == {str} else set(map(kind, self.values))

    @cached_property
    def has_cells(self) -> bool:
        return self.forms == {tuple} and are_cells(self.values)

    @cached_property
    def is_simple(self) -> bool:
        """Whether each alternative behaves in every way like all the values that equal it."""
        return self.forms <= {int, str, Symbol} or self.has_cells

    @cached_property
    def has_keys(self) -> bool:
        return self.is_simple or are_keys(self.values)

    @cached_property
    def positions(self) -> dict[Value, int] | None:
        """The index of each alternative, if they are keys and all different."""
        if not self.has_keys:
            return None
        positions = dict(zip(self.values, range(self.index.lo, self.index.hi + 1)))
        return positions if len(positions) == len(self.values) else None


class Filtered:
    """A list or a set in which each item is present only where its condition holds."""

    is_set = False

    def __init__(self, entries: Entries, is_set: bool = False) -> None:
        self.entries, self.is_set = entries, is_set

    def size(self) -> Expr:
        return expr.linear((1, present) for present, _ in self.entries)


class ListOrSet(Filtered):
    """A list in some states and a set in others. It can be looped over, but not compared."""


class FlagSet(Filtered):
    """A set of constants, with a condition for each one that it may hold.

    The order of `a | b` depends on the state. Little but a loop can tell, so `order` works it out
    only when it is asked for. Without `order`, the set is in the order of `members`.
    """

    is_set = True

    def __init__(self, members: Members, order: Callable[[], Entries] | None = None) -> None:
        self.members, self.order = members, order

    @cached_property
    def entries(self) -> Entries:  # type: ignore[override]
        found = self.order() if self.order else zip(self.members.values(), self.members)
        return [entry for entry in found if entry[0] is not FALSE]

    def holds(self, item: Value) -> Expr:
        return self.members.get(item, FALSE)

    def is_inhabited(self) -> Expr:
        return expr.or_(self.members.values())

    def size(self) -> Expr:
        return expr.linear((1, present) for present in self.members.values())


class OrderLost(PuzzleError):
    """Something depends on the order of a set that a ground loop has carried as flags."""


class Shuffled(Filtered):
    """A list that was made from such a set. Only `found` is known, which is in any order."""

    def __init__(self, found: Entries, lost: OrderLost) -> None:
        self.found, self._lost = found, lost

    @property
    def entries(self) -> Entries:  # type: ignore[override]
        raise self._lost.with_traceback(None)

    def size(self) -> Expr:
        return Filtered(self.found).size()


class BoundedList(Filtered):
    """A list whose length varies: the first `length` of its `slots`. The rest mean nothing."""

    def __init__(self, length: Expr, slots: Sequence[Value]) -> None:
        self.length, self.slots = length, slots

    @cached_property
    def entries(self) -> Entries:  # type: ignore[override]
        return [(expr.ge(self.length, at), item) for at, item in enumerate(self.slots, 1)]

    def size(self) -> Expr:
        return self.length


class VaryingRange(Filtered):
    """`first..last`, with an end that depends on the state."""

    def __init__(self, first: Expr, last: Expr) -> None:
        self.first, self.last = first, last

    @cached_property
    def entries(self) -> Entries:  # type: ignore[override]
        if self.last.hi - self.first.lo >= limits.ROUNDS:
            error = limits.exceeded("the rounds of a loop over a range that varies", limits.ROUNDS)
            error.hint = "a loop is unrolled as far as its range may go: give its variables bounds"
            raise error
        return [
            (expr.and_((expr.le(self.first, k), expr.ge(self.last, k))), k)
            for k in range(self.first.lo, self.last.hi + 1)
        ]

    def size(self) -> Expr:
        return expr.maximum((expr.linear(((1, self.last), (-1, self.first)), 1), FALSE))


class Array:
    """A `state` or `unknown` array, which reads whatever its variables hold when it is asked."""

    def __init__(self, variables: dict[Value, int], read: Callable[[int], Value]) -> None:
        self.variables, self.read = variables, read

    @cached_property
    def rows(self) -> dict[Value, list[int]]:
        """If it has two indexes, the variables of each row."""
        rows: dict[Value, list[int]] = {}
        for key, number in self.variables.items():
            if isinstance(key, tuple) and len(key) == 2:
                rows.setdefault(key[0], []).append(number)
        return rows if kind(next(iter(self.variables), 0)) == "a pair" else {}


class Runs(Filtered):
    """The lengths of the runs of true conditions: an entry for each place where one may end."""

    def __init__(self, conditions: Sequence[Expr]) -> None:
        self.conditions = conditions

    @cached_property
    def entries(self) -> Entries:  # type: ignore[override]
        found, run = [], FALSE
        for here, following in zip(self.conditions, [*self.conditions[1:], FALSE]):
            run = expr.if_(here, expr.linear([(1, run)], 1), FALSE)
            found.append((expr.and_((here, expr.not_(following))), settled(run)))
        return [entry for entry in found if entry[0] is not FALSE]


def has_fixed_order(collection: Value) -> bool:
    """Whether it is a set or a range of constants whose order is the same in every state."""
    if isinstance(collection, FlagSet):
        return not collection.order
    return isinstance(collection, Set | range)


def is_number(value: Value) -> bool:
    return type(value) in _NUMBERS


def are_keys(values: Iterable[Value]) -> bool:
    """`is_key` of every item of a collection, by whole layers, which is far quicker."""
    types = set(map(type, values))
    if types <= _ATOMS:
        return True
    if types <= _TUPLES:
        return are_keys(list(chain.from_iterable(values)))
    return types <= _ATOMS | _TUPLES and all(map(is_key, values))


def are_cells(values: Collection[Value]) -> bool:
    """Whether they are all plain pairs of integers."""
    are_pairs = set(map(type, values)) == {tuple} and set(map(len, values)) == {2}
    return are_pairs and set(map(type, chain.from_iterable(values))) == {int}


def fingerprint(value: Value) -> Value:
    """A key that tells apart equal values that behave differently: `{1, 2}` and `{2, 1}`."""
    form = type(value)
    if form is tuple and len(value) == 2 and type(value[0]) is type(value[1]) is int:
        return value
    if form is tuple or form is Set or form is list:
        return form, *map(fingerprint, value)
    return (form, value) if form is bool or form is Direction else value


def is_constant(value: Value) -> bool:
    form = type(value)
    if form in _FIXED:
        return True
    if form is tuple or form is list or form is dict:
        parts = value.values() if form is dict else value
        return _FIXED.issuperset(map(type, parts)) or all(map(is_constant, parts))
    return form is not Expr and isinstance(value, Family)


def is_same(a: Value, b: Value) -> bool:
    """Whether two values are plainly the same in every state."""
    return a is b or (is_constant(a) and is_constant(b) and fingerprint(a) == fingerprint(b))


def expressions(values: Iterable[Value]) -> Iterator[Expr]:
    """The ground expressions that the values are made of, as far as that is quick to tell."""
    for value in values:
        match value:
            case Expr():
                yield value
            case Choice():
                yield value.index
            case FlagSet():
                yield from value.members.values()
            case BoundedList():
                yield from expressions((value.length, *value.slots))
            case Filtered() if type(value) is Filtered:
                yield from expressions(value.entries)
            case tuple() | list():
                yield from expressions(value)


def kind(value: Value) -> str:
    """What sort of value it is, for a message."""
    match value:
        case Expr():
            return "a number"
        case Choice():
            return " or ".join(sorted(value.kinds))
        case VaryingRange():
            return "a range"
        case Filtered():
            return "a set" if value.is_set else "a list"
        case Array():
            return "an array"
    return plain.kind(value)


def kinds(value: Value) -> set[str]:
    return value.kinds if isinstance(value, Choice) else {kind(value)}


def show(value: Value) -> str:
    return plain.show(value) if is_constant(value) else "its value"


def settled(x: Expr) -> Value:
    """The expression, or a plain integer if it is constant."""
    return x.data if x.op is Op.CONST else x


def boolean(x: Expr) -> Value:
    """The condition, or `True` or `False` if it is constant."""
    return True if x is TRUE else False if x is FALSE else x


def as_list(found: Entries) -> Value:
    """The entries as a plain list, if all of them are there."""
    if all(present is TRUE for present, _ in found):
        return [item for _, item in found]
    return Filtered(found)


def bounded_list(length: Expr, slots: Sequence[Value], entries: Entries | None = None) -> Value:
    """The first so many of the slots, as a plain list if the length is constant.

    `entries` may give simpler conditions for the slots than comparisons of the length.
    """
    length = expr.clamp(length, 0, len(slots))
    slots = list(slots[: length.hi])
    if length.op is Op.CONST:
        return slots
    found = BoundedList(length, slots)
    if entries:
        found.entries = entries
    return found


def flag_set(members: Members, order: Callable[[], Entries] | None = None) -> Value:
    """A `FlagSet`, or a plain set if nothing about it depends on the state."""
    found = FlagSet(members, order)
    if all(present.op is Op.CONST for present in members.values()):
        if all(present is TRUE and is_key(item) for present, item in found.entries):
            return Set(item for _, item in found.entries)
    return found


def as_key(value: Value) -> Value:
    """A constant that can be in a set or be a dict's key."""
    if is_constant(value):
        return plain.as_key(value)
    raise WrongKind("this cannot depend on the state")
