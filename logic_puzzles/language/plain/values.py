"""The values of the plain evaluator, beyond those of `core.values`, and the ways it can fail."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, combinations, islice, product
from math import comb
from typing import Any

from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.values import GappedRow, Grid, Set, Symbol, Table, is_key, literal
from logic_puzzles.language.plain.meter import Meter
from logic_puzzles.language.syntax.tree import Node

Value = Any
_SIMPLE_KEYS = {int, bool, str, Symbol, Set}
_PLENTY = 64  # choosing so many items gives more ways than any limit allows


class NoValue(PuzzleError):
    """An expression is undefined. Most of these are caught, so the place is filled in late."""

    node: Node | None = None
    verdict = "is undefined"  # what to say of that node
    would_wrap = False  # whether it is a negative index that Python would count from the end

    @property
    def reason(self) -> str:
        """Why a move is not available, as a clause for people."""
        return f"`{self.node.text}` {self.verdict}: {self.message}" if self.node else self.message


class WrongKind(NoValue):
    """An operation on a value that it cannot take.

    That is an error in the file if it happens in every state. Otherwise it is only undefined, as
    when a table holds numbers and "x", and a move adds up the cell that it lands on.
    """


def locate(error: PuzzleError, node: Node) -> None:
    """Notes that the error arose at this node, unless a node inside it has been noted."""
    if isinstance(error, NoValue):
        error.node = error.node or node
    elif error.place is None:
        error.place = node.place


def explained(error: NoValue, around: Node) -> PuzzleError:
    """The error for the user, where a lack of a value is a mistake in the file."""
    node = error.node or around
    if isinstance(error, WrongKind):
        return PuzzleError(error.message, error.place or node.place, error.hint)
    hint = error.hint or "skip that case with an `if`, or wrap the index round with `%`"
    return node.error(f"`{node.text}` is undefined: {error.message}", hint)


class PlainArray(dict[Value, Value]):
    """A `state` or `unknown` array, from its indexes to what they hold. A move may change it."""

    __slots__ = ("_rows", "name")

    def __init__(self, name: str, content: Any) -> None:
        dict.__init__(self, content)
        self.name = name
        self._rows: dict[Value, list[Value]] | None = None

    def rows(self) -> dict[Value, list[Value]]:
        """Those of its indexes that are pairs, by their first parts."""
        if self._rows is None:
            self._rows = {}
            for key in self:
                if isinstance(key, tuple) and len(key) == 2:
                    self._rows.setdefault(key[0], []).append(key)
        return self._rows


def copied(value: Value) -> Value:
    """The value as it is now. Only an array needs copying, since nothing else can change."""
    return PlainArray(value.name, value) if isinstance(value, PlainArray) else value


class EmptySum(int):
    """The sum of no items, where the state decides which there are: 0, or else a zero vector."""


ZERO = EmptySum()


def like(value: Value, model: Value) -> Value:
    """The value, but a zero vector if it is an empty sum that meets a vector."""
    return (
        tuple(like(ZERO, x) for x in model) if value is ZERO and isinstance(model, tuple) else value
    )


class Family:
    """All the subsets or all the lists of some items, written out only if a loop asks for that."""

    def __init__(self, members: Iterable[Value], sizes: Collection[int]) -> None:
        self.members = {member: (at, member) for at, member in enumerate(members)}
        self.sizes = sizes

    def own(self, value: Value) -> Value | None:
        """The family's own form of a value, or None if the value does not belong."""
        raise NotImplementedError

    def count(self, size: int) -> int:
        """How many have this size. A number above any limit may stand for a larger one."""
        raise NotImplementedError

    def of_size(self, size: int) -> Iterator[Value]:
        raise NotImplementedError

    def __bool__(self) -> bool:
        return any(map(self.count, self.sizes))

    def __str__(self) -> str:
        """The call that makes it, for where it stands inside another value."""
        name = "lists" if isinstance(self, ListFamily) else "subsets"
        return f"{name}({literal(list(self.members))}, {literal(list(self.sizes))})"


class SubsetFamily(Family):
    is_power_set = False  # whether it was declared without sizes

    def own(self, value: Value) -> Set | None:
        """A subset has its members in the order of the family's items."""
        if not isinstance(value, Set) or len(value) not in self.sizes:
            return None
        if not value.members.keys() <= self.members.keys():
            return None
        return Set([member for _, member in sorted(map(self.members.__getitem__, value.members))])

    def count(self, size: int) -> int:
        return comb(len(self.members), min(size, len(self.members) - size, _PLENTY))

    def of_size(self, size: int) -> Iterator[Set]:
        return map(Set, combinations(self.members, size))


class ListFamily(Family):
    def own(self, value: Value) -> list[Value] | None:
        if isinstance(value, PlainArray):
            value = list(value.values())
        if not isinstance(value, list | range) or len(value) not in self.sizes:
            return None
        try:
            return [self.members[item][1] for item in value]
        except (KeyError, TypeError):
            return None

    def count(self, size: int) -> int:
        return int(len(self.members) ** min(size, _PLENTY))

    def of_size(self, size: int) -> Iterator[list[Value]]:
        return map(list, product(self.members, repeat=size)) if self.count(size) else iter(())


def _written_out(meter: Meter, family: Family) -> list[Value]:
    planned = 0
    for size in family.sizes:
        meter.room(planned := planned + family.count(size) * (size + 1))
    return [value for size in family.sizes for value in family.of_size(size)]


def items(meter: Meter, value: Value) -> Collection[Value]:
    """What a loop over the value visits. The caller must not change it."""
    form = type(value)
    if form is list or form is tuple or form is str:
        return value  # type: ignore[no-any-return]
    if form is Set:
        return value.members  # type: ignore[no-any-return]
    match value:
        case range():
            meter.room(size_of(value))
        case PlainArray():
            return list(value.values())
        case Grid() | Table():
            return value.rows
        case Family():
            return meter.derived(_written_out, value)
        case GappedRow():
            hint = "loop over `filled(table)`, the cells that have a value"
            raise NoValue(f"the row is blank at {value.index(None)}", hint=hint)
        case int() | Symbol():
            hint = "a range is written `1..n`"
            raise WrongKind(f"a collection should stand here, not {kind(value)}", hint=hint)
    return value  # type: ignore[no-any-return]


def sequence(meter: Meter, value: Value) -> Sequence[Value]:
    """The items, in a form that can be read by position."""
    found = items(meter, value)
    return found if isinstance(found, list | tuple | str | range) else list(found)


def size_of(collection: Value) -> int:
    if isinstance(collection, range):  # `len` stops at a machine word
        return max(collection.stop - collection.start, 0)
    return len(collection)


def length(meter: Meter, collection: Value) -> int:
    if isinstance(collection, Grid | Table):
        return len(collection.rows)
    if isinstance(collection, list | range | dict):
        return size_of(collection)
    return len(items(meter, collection))


def by_key(meter: Meter, collection: Value) -> dict[Value, Value]:
    """The different items of a collection, each by its `frozen` form."""
    found = items(meter, collection)
    if _are_simple_keys(found):
        return dict(zip(found, found))
    return {frozen(item): item for item in found}


def frozen(value: Value) -> Value:
    """A constant as a key, in which a list or a dict has become a tuple."""
    if type(value) in (list, tuple, dict):
        return tuple(map(frozen, value.items() if isinstance(value, dict) else value))
    return value if type(value) is int else as_key(value)


def as_key(value: Value) -> Value:
    """The value, if it can be in a set or be a dict's key."""
    if not is_key(value):
        hint = "use a tuple: `(a, b)`"
        raise WrongKind(f"{kind(value)} cannot be in a set, a key or a domain", hint=hint)
    return value


def as_keys(values: Collection[Value]) -> Collection[Value]:
    return values if _are_simple_keys(values) else list(map(as_key, values))


def _are_simple_keys(values: Collection[Value]) -> bool:
    """A quick test that holds for simple values, and for tuples of them."""
    forms = set(map(type, values))
    if forms == {tuple}:
        forms = set(map(type, chain.from_iterable(values)))
    return forms <= _SIMPLE_KEYS


def as_number(value: Value) -> int:
    if not isinstance(value, int):
        raise WrongKind(f"a number should stand here, not {kind(value)}")
    return value


def positions(meter: Meter, collection: Value) -> dict[Value, int]:
    """The different items of a collection, each with its rank. Use it through `Meter.derived`."""
    different = dict.fromkeys(as_keys(items(meter, collection)))
    return dict(zip(different, range(len(different))))


def board(grid: Value) -> dict[Value, Value]:
    """A grid, a table, an array, a dict or a list of rows, from its cells to what they hold."""
    if isinstance(grid, dict):
        return grid
    if not is_rows(grid):
        hint = 'declare it as `param name: grid("ALPHABET") = ...`'
        raise WrongKind(f"a grid should stand here, not {kind(grid)}", hint=hint)
    for r, row in enumerate(grid):
        if len(row) != len(grid[0]):
            message = f"this is no grid: row {r} has {len(row)} items, and row 0 has {len(grid[0])}"
            raise WrongKind(message)
    return {(r, c): x for r, row in enumerate(grid) for c, x in enumerate(row) if x is not None}


def is_rows(value: Value) -> bool:
    return isinstance(value, list) and all(isinstance(row, list | str) for row in value)


_KINDS = {
    Set: "a set",
    Grid: "a grid",
    Table: "a table",
    dict: "a dict",
    PlainArray: "an array",
    range: "a range",
    str: "a string",
}


def kind(value: Value) -> str:
    """What sort of value it is, for a message."""
    match value:
        case int():
            return "a number"
        case tuple():
            return "a pair" if len(value) == 2 else f"a tuple of {len(value)}"
        case Symbol():
            return f"a symbol of `{value.enum}`"
    return _KINDS.get(type(value), "a list")


def show(value: Value) -> str:
    """The value as a rule file would write it, cut short."""
    if isinstance(value, Family):
        return "a list"
    if type(value) in (str, list, tuple, Set) and len(value) > 60:
        value = value[:60] if isinstance(value, str) else type(value)(islice(value, 60))
    text = literal(value)
    return text if len(text) <= 60 else text[:59] + "…"
