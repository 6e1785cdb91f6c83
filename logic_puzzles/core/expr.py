"""Ground expressions: integer functions of a state, shared as a graph.

Every expression is *total*. It has a value between its `lo` and `hi` in every state, so operands
may be computed in any order or not at all. What the language calls undefined has become part of
the guards and rules by the time that a puzzle is ground. A condition is an expression that is
0 or 1.

Equal expressions are one object. Build them with the functions here, which also fold constants.
The graph can be thousands deep: traverse it with `walk`, never by recursion.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import Any, NamedTuple, assert_never
from weakref import ref

# What the engines use for "no bound". It is above every value that they store, and it still fits a
# signed 64-bit word when it is negated or when any smaller number is added to it.
INFINITY = 1 << 62


class Op(Enum):
    """The kinds of expression, with what `args` and `data` hold."""

    CONST = auto()  # data
    VAR = auto()  # the variable numbered data
    SUM = auto()  # data is (coefficients, constant); no argument is a SUM or a CONST
    MUL = auto()
    DIV = auto()  # rounds down; 0 when the divisor is 0
    MOD = auto()  # takes the divisor's sign; 0 when the divisor is 0
    MIN = auto()
    MAX = auto()
    EQ = auto()  # args[0] == data
    LE = auto()  # args[0] <= data
    NOT = auto()
    AND = auto()
    OR = auto()
    IF = auto()  # args[1] if args[0] else args[2]
    TABLE = auto()  # data[args[0] - args[0].lo]
    ELEMENT = auto()  # args[1 + args[0] - args[0].lo]
    DISTINCT = auto()
    CALL = auto()  # data is an `operation.Operation`, which says all the rest

    __hash__ = object.__hash__  # Enum's own is slow, and every new expression pays for it


class Expr:
    """One node. Where bounds pass 64 bits, the value counts only when no fault holds."""

    __slots__ = ("__weakref__", "args", "data", "hi", "lo", "op")

    def __init__(self, op: Op, args: tuple[Expr, ...], data: Any, lo: int, hi: int) -> None:
        self.op, self.args, self.data, self.lo, self.hi = op, args, data, lo, hi

    def __repr__(self) -> str:
        return f"<{self.op.name} {self.lo}..{self.hi}>"

    @property
    def is_condition(self) -> bool:
        return self.lo >= 0 and self.hi <= 1


class _Entry(ref[Expr]):
    """An entry of the table of living expressions. `WeakValueDictionary` takes twice as long."""

    __slots__ = ("key",)
    key: tuple[Any, ...]


_known: dict[tuple[Any, ...], _Entry] = {}


def _forget(entry: _Entry, known: dict[tuple[Any, ...], _Entry] = _known) -> None:
    if (found := known.pop(entry.key, entry)) is not entry:
        known[entry.key] = found  # the expression has been built again meanwhile


def _node(op: Op, args: tuple[Expr, ...], data: Any, lo: int, hi: int) -> Expr:
    if lo == hi and op is not Op.CONST:
        return const(lo)
    key = (op, args, data, lo, hi)
    if (entry := _known.get(key)) and (x := entry()):
        return x
    entry = _Entry(x := Expr(op, args, data, lo, hi), _forget)
    entry.key = key
    if (first := _known.setdefault(key, entry)()) is None:  # another thread may have come first
        _known[key] = entry
    return first or x


_SMALL = {k: _node(Op.CONST, (), k, k, k) for k in range(-128, 1025)}
FALSE, TRUE = _SMALL[0], _SMALL[1]


def const(value: int) -> Expr:
    return _SMALL.get(value) or _node(Op.CONST, (), value, value, value)


def var(index: int, lo: int, hi: int) -> Expr:
    return _node(Op.VAR, (), index, lo, hi)


def terms(x: Expr) -> tuple[list[tuple[int, Expr]], int]:
    """Any expression as (coefficient, operand) pairs and a constant."""
    if x.op is Op.SUM:
        return list(zip(x.data[0], x.args)), x.data[1]
    return ([], x.data) if x.op is Op.CONST else ([(1, x)], 0)


def linear(pairs: Iterable[tuple[int, Expr]], constant: int = 0) -> Expr:
    merged: dict[Expr, int] = {}
    for factor, x in pairs:
        inner, offset = terms(x)
        constant += factor * offset
        for coefficient, y in inner:
            merged[y] = merged.get(y, 0) + factor * coefficient
    merged = {x: c for x, c in merged.items() if c}
    if constant == 0 and list(merged.values()) == [1]:
        return next(iter(merged))
    lo = constant + sum(c * (x.lo if c > 0 else x.hi) for x, c in merged.items())
    hi = constant + sum(c * (x.hi if c > 0 else x.lo) for x, c in merged.items())
    return _node(Op.SUM, tuple(merged), (tuple(merged.values()), constant), lo, hi)


def add(a: Expr, b: Expr) -> Expr:
    return linear(((1, a), (1, b)))


def sub(a: Expr, b: Expr) -> Expr:
    return linear(((1, a), (-1, b)))


def neg(a: Expr) -> Expr:
    return linear(((-1, a),))


def mul(a: Expr, b: Expr) -> Expr:
    if a.op is Op.CONST or b.op is Op.CONST:
        return linear([(a.data, b) if a.op is Op.CONST else (b.data, a)])
    corners = [x * y for x in (a.lo, a.hi) for y in (b.lo, b.hi)]
    return _node(
        Op.MUL, (a, b), None, max(min(corners), 0) if a is b else min(corners), max(corners)
    )


def div(a: Expr, b: Expr) -> Expr:
    if b is TRUE:
        return a
    divisors = [d for d in (b.lo, -1, 0, 1, b.hi) if b.lo <= d <= b.hi]
    corners = [x // d if d else 0 for x in (a.lo, a.hi) for d in divisors]
    return _node(Op.DIV, (a, b), None, min(corners), max(corners))


def mod(a: Expr, b: Expr) -> Expr:
    if b.op is Op.CONST and b.data and a.lo // b.data == a.hi // b.data:
        return linear([(1, a)], -(a.lo // b.data) * b.data)
    return _node(Op.MOD, (a, b), None, min(b.lo + 1, 0), max(b.hi - 1, 0))


def minimum(items: Iterable[Expr]) -> Expr:
    items = tuple(dict.fromkeys(items))
    top = min(items, key=lambda x: x.hi)
    args = tuple(x for x in items if x is top or x.lo < top.hi)
    return top if len(args) == 1 else _node(Op.MIN, args, None, min(x.lo for x in args), top.hi)


def maximum(items: Iterable[Expr]) -> Expr:
    items = tuple(dict.fromkeys(items))
    floor = max(items, key=lambda x: x.lo)
    args = tuple(x for x in items if x is floor or x.hi > floor.lo)
    if len(args) == 1:
        return floor
    lo = max(floor.lo, 0) if len(args) == 2 and neg(args[0]) is args[1] else floor.lo  # abs
    return _node(Op.MAX, args, None, lo, max(x.hi for x in args))


def clamp(x: Expr, lo: int, hi: int) -> Expr:
    return minimum((maximum((x, const(lo))), const(hi)))


def eq(x: Expr, k: int) -> Expr:
    if not x.lo <= k <= x.hi or x.op is Op.CONST:
        return const(x.lo == k)
    if x.is_condition:
        return x if k else not_(x)
    if x.op is Op.TABLE:
        if (hits := x.data.count(k)) < 2:
            return eq(x.args[0], x.args[0].lo + x.data.index(k)) if hits else FALSE
        return table(x.args[0], [v == k for v in x.data], x.args[0].lo)
    if x.op is Op.SUM:
        pairs, constant = terms(x)
        if len(pairs) == 1:
            quotient, rest = divmod(k - constant, pairs[0][0])
            return FALSE if rest else eq(pairs[0][1], quotient)
    return _node(Op.EQ, (x,), k, 0, 1)


def le(x: Expr, k: int) -> Expr:
    if not x.lo <= k < x.hi:
        return const(x.hi <= k)
    if x.is_condition:
        return not_(x)
    if x.op is Op.TABLE:
        return table(x.args[0], [v <= k for v in x.data], x.args[0].lo)
    if x.op is Op.SUM:
        pairs, constant = terms(x)
        if len(pairs) == 1:
            c, y = pairs[0]
            return le(y, (k - constant) // c) if c > 0 else ge(y, -((k - constant) // -c))
    return _node(Op.LE, (x,), k, 0, 1)


def ge(x: Expr, k: int) -> Expr:
    return not_(le(x, k - 1))


def within(x: Expr, lo: int, hi: int) -> Expr:
    return and_((ge(x, lo), le(x, hi)))


def not_(x: Expr) -> Expr:
    return x.args[0] if x.op is Op.NOT else _node(Op.NOT, (x,), None, 1 - x.hi, 1 - x.lo)


def _junction(op: Op, items: Iterable[Expr], neutral: Expr, decisive: Expr) -> Expr:
    args: dict[Expr, None] = {}
    for x in items:
        if x is decisive:
            return decisive
        if x.op is op:
            args.update(dict.fromkeys(x.args))
        elif x is not neutral:
            args[x] = None
    if len(args) < 2:
        return next(iter(args), neutral)
    negated = [x.args[0] for x in args if x.op is Op.NOT]
    if any(x in args for x in negated):
        return decisive
    if op is Op.OR and (inner := {not_(x): x for x in negated if _is_none_of(x)}):
        return or_(y for x in args for y in (map(not_, inner[x].args) if x in inner else (x,)))
    return _node(op, tuple(args), None, 0, 1)


def _is_none_of(x: Expr) -> bool:
    """`not a and not b`, whose negation is an `or` that another `or` can take in."""
    return x.op is Op.AND and all(a.op is Op.NOT for a in x.args)


def and_(items: Iterable[Expr]) -> Expr:
    return _junction(Op.AND, items, TRUE, FALSE)


def or_(items: Iterable[Expr]) -> Expr:
    return _junction(Op.OR, items, FALSE, TRUE)


def conjuncts(x: Expr) -> tuple[Expr, ...]:
    return x.args if x.op is Op.AND else () if x is TRUE else (x,)


def literals(condition: Expr) -> list[Expr]:
    """Conditions that hold together just when this one does."""
    found: list[Expr] = []
    for x in conjuncts(condition):
        is_nor = x.op is Op.NOT and x.args[0].op is Op.OR
        found += map(not_, x.args[0].args) if is_nor else [x]
    return found


class Range(NamedTuple):
    """The condition `lo <= operand <= hi`. An end that the condition leaves open is None."""

    operand: Expr
    lo: int | None
    hi: int | None

    @property
    def bounds(self) -> tuple[int, int]:
        """Both ends, with the operand's own bound in place of an open one."""
        x, lo, hi = self
        return x.lo if lo is None else lo, x.hi if hi is None else hi


def as_range(condition: Expr) -> Range | None:
    """Reads `x <= k`, `x > k` or `x == k` as a range of `x`, and gives None for anything else.

    `x != k` is a range only where `k` is the least or the greatest value of `x`. To read any other
    as the complement of a range, ask about `not_(condition)`.
    """
    negated = condition.op is Op.NOT
    test = condition.args[0] if negated else condition
    if test.op is not Op.LE and test.op is not Op.EQ:
        return None
    x, k = test.args[0], test.data
    if test.op is Op.LE:
        return Range(x, k + 1, None) if negated else Range(x, None, k)
    if not negated:
        return Range(x, k, k)
    return Range(x, x.lo + (k == x.lo), x.hi - (k == x.hi)) if k in (x.lo, x.hi) else None


def if_(test: Expr, a: Expr, b: Expr) -> Expr:
    if test is TRUE or a is b:
        return a
    if test is FALSE:
        return b
    if test.op is Op.NOT:
        return if_(test.args[0], b, a)
    if a.is_condition and b.is_condition and Op.CONST in (a.op, b.op):
        if b.op is Op.CONST:
            return or_((not_(test), a)) if b.data else and_((test, a))
        return or_((test, b)) if a.data else and_((not_(test), b))
    if a.op is Op.CONST and b.op is Op.CONST:
        return linear([(a.data - b.data, test)], b.data)
    return _node(Op.IF, (test, a, b), None, min(a.lo, b.lo), max(a.hi, b.hi))


def table(index: Expr, values: Sequence[int], first: int = 0) -> Expr:
    """`values[index - first]`; an index past either end reads that end."""
    if index.op is Op.CONST:
        return const(values[min(max(index.data - first, 0), len(values) - 1)])
    index = clamp(index, first, first + len(values) - 1)
    data = tuple(map(int, values[index.lo - first : index.hi - first + 1]))
    if index.op is Op.TABLE:
        inner = index.args[0]
        return table(inner, [data[i - index.lo] for i in index.data], inner.lo)
    different = set(data)  # which are mostly few
    lo, hi = min(different), max(different)
    if lo == hi:
        return const(lo)
    if (lo, hi) == (0, 1) and 1 in (data.count(0), data.count(1)) and not index.is_condition:
        odd = int(data.count(1) == 1)
        test = eq(index, index.lo + data.index(odd))
        return test if odd else not_(test)
    if (lo, hi) == (0, 1) and index.is_condition:
        return index if data[1] else not_(index)
    step = data[1] - data[0]
    if all(b - a == step for a, b in pairwise(data)):
        return linear([(step, index)], data[0] - step * index.lo)
    return _node(Op.TABLE, (index,), data, lo, hi)


def element(index: Expr, items: Sequence[Expr], first: int = 0) -> Expr:
    """`items[index - first]`; an index past either end reads that end."""
    index = clamp(index, first, first + len(items) - 1)
    items = items[index.lo - first : index.hi - first + 1]
    if all(x is items[0] for x in items):
        return items[0]
    if all(x.op is Op.CONST for x in items):
        return table(index, [x.data for x in items], index.lo)
    if len(items) == 2:
        return if_(eq(index, index.lo), *items)
    lo, hi = min(x.lo for x in items), max(x.hi for x in items)
    return _node(Op.ELEMENT, (index, *items), None, lo, hi)


def distinct(items: Iterable[Expr]) -> Expr:
    args = tuple(items)
    if len(set(args)) < len(args):
        return FALSE
    if len(args) < 2 or all(x.op is Op.CONST for x in args):
        return TRUE
    return not_(eq(sub(*args), 0)) if len(args) == 2 else _node(Op.DISTINCT, args, None, 0, 1)


def call(operation: Any, args: tuple[Expr, ...], lo: int, hi: int) -> Expr:
    """For an `Operation` to build its own calls with."""
    return _node(Op.CALL, args, operation, lo, hi)


def walk(roots: Iterable[Expr], skip: Container[Expr] = ()) -> Iterator[Expr]:
    """Each node under the roots once, operands first, without entering those in `skip`."""
    seen: set[Expr] = set()
    stack: list[tuple[Expr | None, Iterator[Expr]]] = [(None, iter(roots))]
    while stack:
        for x in stack[-1][1]:
            if x not in seen and x not in skip:
                seen.add(x)
                if x.args:
                    stack.append((x, iter(x.args)))
                    break
                yield x
        else:
            if done := stack.pop()[0]:
                yield done


def reads(*roots: Expr) -> set[int]:
    """The variables that the expressions depend on."""
    return {x.data for x in walk(roots) if x.op is Op.VAR}


def rebuild(x: Expr, args: Sequence[Expr]) -> Expr:
    """The operation of `x` on other operands."""
    match x.op:
        case Op.SUM:
            return linear(zip(x.data[0], args), x.data[1])
        case Op.EQ:
            return eq(args[0], x.data)
        case Op.LE:
            return le(args[0], x.data)
        case Op.TABLE:
            return table(args[0], x.data, x.args[0].lo)
        case Op.ELEMENT:
            return element(args[0], args[1:], x.args[0].lo)
        case Op.NOT:
            return not_(*args)
        case Op.IF:
            return if_(*args)
        case Op.AND:
            return and_(args)
        case Op.OR:
            return or_(args)
        case Op.MUL:
            return mul(*args)
        case Op.DIV:
            return div(*args)
        case Op.MOD:
            return mod(*args)
        case Op.MIN:
            return minimum(args)
        case Op.MAX:
            return maximum(args)
        case Op.DISTINCT:
            return distinct(args)
        case Op.CALL:
            called: Expr = x.data(*args)
            return called
        case Op.CONST | Op.VAR:
            return x
        case _:
            assert_never(x.op)


class Substitution:
    """Rewrites expressions with some variables replaced, and folds what becomes constant.

    A replacement is clamped where it stands for a condition; otherwise the result is right
    wherever each replacement lies within the domain of its variable.
    """

    def __init__(self, replacements: Mapping[int, Expr]) -> None:
        self._replacements = replacements
        self._done: dict[Expr, Expr] = {}

    def __call__(self, root: Expr) -> Expr:
        done = self._done
        for x in walk((root,), done):
            if x.op is Op.VAR:
                new = self._replacements.get(x.data, x)
                done[x] = clamp(new, 0, 1) if x.is_condition and not new.is_condition else new
            else:
                args = tuple([done[a] for a in x.args])
                done[x] = x if args == x.args else rebuild(x, args)
        return done[root]
