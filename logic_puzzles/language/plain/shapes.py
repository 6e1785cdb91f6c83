"""What is known of a value before it is worked out: its exact type, its size and its parts.

A shape is read off real values, and then follows from operation to operation. It owes nothing to
the checker's types. Code that is written for a shape is right for every value that has it.
"""

from collections.abc import Collection, Sequence
from functools import reduce
from itertools import chain
from math import inf
from typing import NamedTuple

from logic_puzzles.core.values import Direction, Grid, Set, Symbol, Table
from logic_puzzles.language import limits
from logic_puzzles.language.plain.values import PlainArray, Value

SHORT = 64  # an operation on a string or a list with so few items costs too little to account for
LONGEST = 2**40  # no collection is longer
_FEW_PARTS = 8  # a longer tuple is a `Vector`
_DEEPEST = 5  # of what lies deeper in a value, nothing is known
_BOUNDS = 2**64, 2**512, limits.HUGE  # an integer is known to lie within the first that fits


class Vector:
    """Stands for the type of a tuple whose length is not known."""


class Nothing:
    """Stands for the type of the items of an empty collection."""


class ValueShape(NamedTuple):
    """A `Direction` counts as a tuple. No other subclass counts as its base, so `ZERO` is no `int`.

    The `parts` of a tuple are its items, and those of a dict its keys and its values. Any other
    collection has one part, which holds for each of its items.
    """

    form: type | None  # None if nothing is known
    lo: int = 0  # of an integer
    hi: int = 0  # of an integer, or of the length of a string
    parts: tuple["ValueShape", ...] = ()
    depth: int = 0
    weight: float = inf  # the most items that it holds, at any depth

    @property
    def is_number(self) -> bool:
        return self.form is int or self.form is bool

    @property
    def is_point(self) -> bool:
        """Whether it is a tuple of numbers."""
        return self.form is tuple and all(part.is_number for part in self.parts)

    @property
    def is_small(self) -> bool:
        """Whether it is a key on which Python's `==` and `hash` are right, and quick."""
        return self.weight <= SHORT * SHORT

    @property
    def is_ordered(self) -> bool:
        """Whether Python's `<` is right, and quick, for two values of this shape."""
        return self.is_small and (self.is_number or self.is_point or self.form is str)

    @property
    def is_key(self) -> bool:
        if self.form is tuple or self.form is Vector:
            return all(part.is_key for part in self.parts)
        return self.form is Set or self.weight < inf

    @property
    def item(self) -> "ValueShape":
        """That of what a loop over it visits."""
        if self.form is str:
            return string(1)
        if self.form is tuple:
            return reduce(join, self.parts, NOTHING)
        if self.form is Grid:
            return string(LONGEST)
        return self.parts[0] if self.parts and self.form not in (Table, PlainArray) else UNKNOWN


def integer(lo: int, hi: int) -> ValueShape:
    """No integer is worked out past the limit on digits."""
    return ValueShape(int, max(lo, -limits.HUGE), min(hi, limits.HUGE), weight=0)


def string(longest: int) -> ValueShape:
    return ValueShape(str, 0, min(longest, LONGEST), weight=min(longest, LONGEST))


def of(form: type, *parts: ValueShape) -> ValueShape:
    """That of a collection."""
    if form is tuple and len(parts) > _FEW_PARTS:
        form, parts = Vector, (reduce(join, parts),)
    parts = tuple([part if part.depth < _DEEPEST else UNKNOWN for part in parts])
    weight = sum([1 + part.weight for part in parts]) if form is tuple else inf
    return ValueShape(form, 0, 0, parts, 1 + max([part.depth for part in parts], default=0), weight)


UNKNOWN = ValueShape(None)
NOTHING = ValueShape(Nothing, weight=0)
TRUTH = ValueShape(bool, 0, 1, weight=0)
SYMBOL = ValueShape(Symbol, weight=0)
COUNT = integer(0, LONGEST)
CELL = of(tuple, COUNT, COUNT)  # of a grid or a table
_INTEGERS = [integer(-bound, bound) for bound in _BOUNDS]
_WORD, _TEXT = string(SHORT), string(LONGEST)
_POINTS = [of(tuple, *[_INTEGERS[0]] * size) for size in range(_FEW_PARTS + 1)]
_BY_TYPE: dict[type, ValueShape] = {
    bool: TRUTH,
    Symbol: SYMBOL,
    Grid: of(Grid, CELL, string(1)),
    Table: of(Table, CELL, UNKNOWN),
    dict: of(dict, UNKNOWN, UNKNOWN),
    PlainArray: of(PlainArray, UNKNOWN, UNKNOWN),
    list: of(list, UNKNOWN),
    Set: of(Set, UNKNOWN),
}


def join(a: ValueShape, b: ValueShape) -> ValueShape:
    """That of a value which has one of the two."""
    if a is b or b.form is Nothing:
        return a
    if a.form is Nothing:
        return b
    if a.form is None or a.form is not b.form or len(a.parts) != len(b.parts):
        return UNKNOWN
    if a.parts:
        return of(a.form, *map(join, a.parts, b.parts))
    return a._replace(lo=min(a.lo, b.lo), hi=max(a.hi, b.hi), weight=max(a.weight, b.weight))


def widened(shape: ValueShape) -> ValueShape:
    """The shape with round bounds, so that a few versions of some code serve for most values."""
    if shape.form is int:
        return _within(max(-shape.lo, shape.hi))
    if shape.form is str:
        return _WORD if shape.hi <= SHORT else _TEXT
    return of(shape.form, *map(widened, shape.parts)) if shape.form and shape.parts else shape


def _within(size: int) -> ValueShape:
    for shape in _INTEGERS:
        if size <= shape.hi:
            return shape
    return UNKNOWN


def at_a_glance(value: Value) -> ValueShape:
    """As much of its shape as can be seen without a loop over a collection."""
    form, small = type(value), _BOUNDS[0]
    if form is int:
        return _INTEGERS[0] if -small < value < small else UNKNOWN
    if form is str:
        return _WORD if len(value) <= SHORT else _TEXT
    if form is not tuple and form is not Direction:
        return _BY_TYPE.get(form, UNKNOWN)
    if len(value) > _FEW_PARTS:
        return UNKNOWN
    for part in value:
        if type(part) is not int or not -small < part < small:
            return of(tuple, *[UNKNOWN if type(x) is tuple else at_a_glance(x) for x in value])
    return _POINTS[len(value)]


def exactly(value: Value) -> ValueShape:
    """That of a constant which is the same in every instance of its file."""
    form = type(value)
    if form is int:
        return integer(value, value)
    if form is str:
        return string(len(value))
    if form is range:
        return of(range, integer(value.start, max(value.start, value.stop - 1)))
    return shared_by([value])


def shared_by(values: Sequence[Value], depth: int = 0) -> ValueShape:
    """The shape, with round bounds, that all the values have. It reads them a layer at a time."""
    forms = {tuple if form is Direction else form for form in set(map(type, values))}
    if len(forms) != 1:
        return UNKNOWN if forms else NOTHING
    [form] = forms
    if form is int:
        return _within(max(max(values), -min(values)))
    if form is str:
        return _WORD if max(map(len, values)) <= SHORT else _TEXT
    if form is range:
        return of(range, shared_by([end for each in values for end in (each.start, each.stop)]))
    if form not in (tuple, list, Set, dict, Table) or depth >= _DEEPEST - 1:
        return _BY_TYPE.get(form, UNKNOWN)
    if form is tuple:
        size, *others = set(map(len, values))
        if not others and size <= _FEW_PARTS:
            flat = list(chain.from_iterable(values))
            return of(tuple, *[shared_by(flat[at::size], depth + 1) for at in range(size)])
    layers: list[Collection[Value]] = [values]
    if form is dict or form is Table:
        layers.append(list(map(dict.values, values)))
    parts = [shared_by(list(chain.from_iterable(layer)), depth + 1) for layer in layers]
    return of(Vector if form is tuple else form, *parts)
