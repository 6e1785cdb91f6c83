"""How a value is carried from one round of a ground loop to the next: as a row of numbers.

A *carrier* is to a name in a loop what a domain is to a variable. Nobody declares it. It starts as
narrow as the value before the loop, and is widened until it holds whatever a round may leave.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import NoReturn

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, TRUE, Expr
from logic_puzzles.core.puzzle import INT_LIMIT
from logic_puzzles.core.values import Set, is_key
from logic_puzzles.language.ground.context import Context
from logic_puzzles.language.ground.kinds import (
    BoundedList,
    Choice,
    Filtered,
    FlagSet,
    OrderLost,
    Value,
    bounded_list,
    fingerprint,
    has_fixed_order,
    is_number,
    kind,
    settled,
)
from logic_puzzles.language.ground.sequences import packed
from logic_puzzles.language.ground.sets import members_of
from logic_puzzles.language.ground.symbolic import (
    MOST_LISTED,
    as_expr,
    is_subsequence,
    select_at,
    spread,
)

LONGEST = 100  # items, to which a list may grow
# A bound that has to grow jumps to the next of these.
_THRESHOLDS, _LENGTHS = (0, 1, 15, 255, 4095, INT_LIMIT), (1, 2, 4, 8, 16, 32, LONGEST)

Possible = Callable[[Expr], Sequence[int]]  # the values that an expression may have, in order


class CannotCarry(PuzzleError):
    """No carrier holds these values."""


class Carrier(ABC):
    @abstractmethod
    def read(self, context: Context, code: Callable[[int, int], Expr]) -> Value:
        """The value. `code` gives each of its numbers in turn, and is told their bounds."""

    @abstractmethod
    def codes(self, context: Context, value: Value) -> Iterator[Expr]:
        """The numbers for a value. Where the carrier does not hold it, one is out of bounds."""


@dataclass(frozen=True)
class NumberCarrier(Carrier):
    lo: int
    hi: int

    def read(self, context: Context, code: Callable[[int, int], Expr]) -> Value:
        return settled(code(self.lo, self.hi))

    def codes(self, context: Context, value: Value) -> Iterator[Expr]:
        yield as_expr(context, value)


@dataclass(frozen=True)
class ChoiceCarrier(Carrier):
    options: dict[Value, Value]  # constants, by their fingerprints

    def read(self, context: Context, code: Callable[[int, int], Expr]) -> Value:
        return select_at(context, code(0, len(self.options) - 1), list(self.options.values()))

    def codes(self, context: Context, value: Value) -> Iterator[Expr]:
        choice = _as_choice(value)
        numbers = dict(zip(self.options, range(len(self.options))))
        found = [numbers.get(fingerprint(each), len(numbers)) for each in choice.values]
        yield expr.table(choice.index, found, choice.index.lo)


@dataclass(frozen=True)
class TupleCarrier(Carrier):
    parts: tuple[Carrier, ...]

    def read(self, context: Context, code: Callable[[int, int], Expr]) -> Value:
        return tuple(part.read(context, code) for part in self.parts)

    def codes(self, context: Context, value: Value) -> Iterator[Expr]:
        if not isinstance(parts := spread(context, value), tuple):
            raise CannotCarry(f"it may be {kind(value)}")
        for part, each in zip(self.parts, parts):
            yield from part.codes(context, each)


@dataclass(frozen=True)
class ListCarrier(Carrier):
    length: NumberCarrier
    item: Carrier | None  # None if the list is always empty

    def read(self, context: Context, code: Callable[[int, int], Expr]) -> Value:
        length = code(self.length.lo, self.length.hi)
        slots = [self.item.read(context, code) for _ in range(self.length.hi) if self.item]
        return bounded_list(length, slots)

    def codes(self, context: Context, value: Value) -> Iterator[Expr]:
        whole = packed(context, value)
        yield whole.length
        if not self.item:
            return
        bounds: list[tuple[int, int]] = []

        def least(lo: int, hi: int) -> Expr:
            bounds.append((lo, hi))
            return expr.const(lo)

        blank = self.item.read(context, least)
        for at in range(self.length.hi):
            codes = self.item.codes(context, [*whole.slots[at : at + 1], blank][0])
            for code, (lo, hi) in zip(codes, bounds):
                # A slot past the end may hold anything, which is no overflow.
                is_used = TRUE if lo <= code.lo and code.hi <= hi else expr.ge(whole.length, at + 1)
                yield expr.if_(is_used, code, expr.const(lo))


@dataclass(frozen=True)
class SetCarrier(Carrier):
    """A flag for each member. Flags cannot hold an order that the rounds change."""

    members: tuple[Value, ...]
    is_ordered: bool
    name: str = field(compare=False)

    def read(self, context: Context, code: Callable[[int, int], Expr]) -> Value:
        flags = {item: code(0, 1) for item in self.members}
        return FlagSet(flags, None if self.is_ordered else self._lost)

    def codes(self, context: Context, value: Value) -> Iterator[Expr]:
        flags = members_of(context, value)
        return (flags.get(item, FALSE) for item in self.members)

    def _lost(self) -> NoReturn:
        message = f"this depends on the order of `{self.name}`, which a long loop changes"
        raise OrderLost(message, hint=f"write `sorted({self.name})`")


def carrier_of(context: Context, value: Value, possible: Possible, name: str) -> Carrier:
    """The narrowest carrier for a value. `name` is what a message calls it."""
    inner = partial(carrier_of, context, possible=possible, name=name)
    forms = value.forms if isinstance(value, Choice) else {type(value)}
    if is_number(value):
        values = possible(x := as_expr(context, value)) or [x.lo]
        return NumberCarrier(*(max(-INT_LIMIT, min(values[at], INT_LIMIT)) for at in (0, -1)))
    if forms == {Set} or isinstance(value, FlagSet) or (forms == {Filtered} and value.is_set):
        return SetCarrier(tuple(members_of(context, value)), has_fixed_order(value), name)
    if is_key(value) or (isinstance(value, Choice) and value.has_keys):
        choice = _as_choice(value)
        codes = possible(choice.index) or [choice.index.lo]
        return _among(choice.values[code - choice.index.lo] for code in codes)
    if forms == {tuple} and isinstance(parts := spread(context, value), tuple):
        return TupleCarrier(tuple(map(inner, parts)))
    if forms <= {list, BoundedList, Filtered}:
        whole = packed(context, value)
        lengths = possible(whole.length) or [whole.length.lo]
        items = map(inner, whole.slots[: lengths[-1]])
        item = reduce(partial(joined, jumps=False), items) if lengths[-1] else None
        return ListCarrier(NumberCarrier(lengths[0], lengths[-1]), item)
    raise CannotCarry(f"it is {kind(value)}")


def joined(old: Carrier, new: Carrier, jumps: bool = True) -> Carrier:
    """A carrier that holds what either does. `jumps` widens numbers by more than is needed."""
    match old, new:
        case NumberCarrier(lo, hi), NumberCarrier():
            lo = lo if lo <= new.lo else -_threshold(-new.lo) if jumps else new.lo
            hi = hi if new.hi <= hi else _threshold(new.hi) if jumps else new.hi
            return NumberCarrier(lo, hi)
        case TupleCarrier(), TupleCarrier() if len(old.parts) == len(new.parts):
            return TupleCarrier(tuple(map(partial(joined, jumps=jumps), old.parts, new.parts)))
        case TupleCarrier(), ChoiceCarrier():
            return joined(old, in_parts(new), jumps)
        case ChoiceCarrier(), TupleCarrier():
            return joined(in_parts(old), new, jumps)
        case ChoiceCarrier() | NumberCarrier(), ChoiceCarrier() | NumberCarrier():
            return ChoiceCarrier(_options(old) | _options(new))
        case ListCarrier(a, first), ListCarrier(b, second):
            item = joined(first, second, jumps) if first and second else first or second
            most = max(a.hi, b.hi)
            if jumps and b.hi > a.hi:
                most = next((n for n in _LENGTHS if n >= b.hi), max(a.hi, LONGEST))
            return ListCarrier(NumberCarrier(min(a.lo, b.lo), most), item)
        case SetCarrier(), SetCarrier():
            members = tuple(dict.fromkeys(old.members + new.members))
            is_ordered = old.is_ordered and new.is_ordered and is_subsequence(new.members, members)
            return SetCarrier(members, is_ordered, old.name)
    raise CannotCarry("it changes from one kind of value to another")


def in_parts(carrier: ChoiceCarrier) -> TupleCarrier:
    """A carrier for the same tuples, with one for each of their parts."""
    values = carrier.options.values()
    if not all(isinstance(each, tuple) for each in values) or len(set(map(len, values))) > 1:
        raise CannotCarry("it changes from one kind of value to another")
    return TupleCarrier(
        tuple(
            NumberCarrier(min(part), max(part)) if all(map(is_number, part)) else _among(part)
            for part in zip(*values)
        )
    )


def _threshold(bound: int) -> int:
    return next(threshold for threshold in _THRESHOLDS if threshold >= bound)


def _among(values: Iterable[Value]) -> ChoiceCarrier:
    return ChoiceCarrier({fingerprint(value): value for value in values})


def _options(carrier: ChoiceCarrier | NumberCarrier) -> dict[Value, Value]:
    if isinstance(carrier, ChoiceCarrier):
        return carrier.options
    if carrier.hi - carrier.lo > MOST_LISTED:
        raise CannotCarry("it changes from one kind of value to another")
    return _among(range(carrier.lo, carrier.hi + 1)).options


def _as_choice(value: Value) -> Choice:
    if isinstance(value, Expr):
        return Choice(value, range(value.lo, value.hi + 1))
    if isinstance(value, Choice):
        return value
    return Choice(TRUE, [int(value) if is_number(value) else value])
