"""`container[key]`, where either may depend on the state."""

from collections.abc import Callable, Collection, Mapping

from logic_puzzles.core import expr
from logic_puzzles.core.expr import Expr
from logic_puzzles.core.values import Grid, is_key
from logic_puzzles.language.comparison import equal, positions
from logic_puzzles.language.context import Context, Mismatch, Undefined
from logic_puzzles.language.symbolic import (
    Array,
    Choice,
    Filtered,
    Value,
    as_expr,
    as_key,
    entries,
    is_constant,
    is_number,
    items,
    joint,
    kind,
    kinds,
    over,
    select,
    show,
    size_of,
    spread,
)


def index(context: Context, container: Value, key: Value) -> Value:
    if isinstance(container, Array):
        return look_up(context, container.variables, key, container.read)
    if isinstance(container, Grid) and is_number(key):
        container = container.rows
    if isinstance(container, dict):
        return look_up(context, container, key)
    if isinstance(container, Choice):
        if is_constant(key):
            return over(context, container, lambda each: index(context, each, key))
        both = joint(context, [container, _listed_key(context, key, _keys(container.values))])
        return over(context, both, lambda pair: index(context, *pair))
    if isinstance(container, Filtered) and not container.is_set:
        return _nth(context, container, key)
    if not isinstance(container, list | tuple | str | range):
        if kind(container) == "a set":
            return index(context, items(context, container), key)
        hint = "an array over two collections is read as `a[r, c]`"
        raise Mismatch(f"{kind(container)} has no items to index", hint=hint)
    if isinstance(key, Choice):
        return over(context, key, lambda each: index(context, container, each))
    if isinstance(key, tuple) and len(key) == 2 and isinstance(container, list):
        return index(context, index(context, container, key[0]), key[1])
    if not is_number(key):
        raise Mismatch(f"the index of {kind(container)} is a number, not {kind(key)}")
    last = size_of(container) - 1
    if isinstance(key, int):
        if not 0 <= key <= last:
            raise Undefined(f"there is no index {show(key)}", hint=f"the indexes are 0..{last}")
        return container[key]
    context.need(
        expr.within(key, 0, last) if last >= 0 else expr.FALSE, "the index is never in range"
    )
    key = expr.clamp(key, 0, last)
    return select(context, key, items(context, container[key.lo : key.hi + 1]))


def look_up(
    context: Context,
    mapping: Mapping[Value, Value],
    key: Value,
    read: Callable[[Value], Value] = lambda value: value,
) -> Value:
    if is_key(key):
        if key in mapping:
            return read(mapping[key])
        _check_kind(context, mapping, key)
        raise Undefined(f"there is no index {show(key)}")
    choice = _listed_key(context, key, mapping)

    def find(each: Value) -> Value:
        if as_key(each) not in mapping:
            raise Undefined("the index is never one that exists")
        return read(mapping[each])

    try:
        return over(context, choice, find)
    except Undefined:
        _check_kind(context, mapping, choice)
        raise


def _check_kind(context: Context, keys: Collection[Value], key: Value) -> None:
    """A key of the wrong kind is a mistake in the file, where a missing one is only undefined."""
    given = kinds(key)
    for looked, known in enumerate(keys):
        if kind(known) in given:
            context.spend(looked)
            return
    if keys:
        raise Mismatch(f"{kind(next(iter(keys)))} should stand here, not {kind(key)}")


def _keys(containers: Collection[Value]) -> Collection[Value]:
    if all(isinstance(each, dict) for each in containers):
        return [key for each in containers for key in each]
    return range(max((size_of(c) for c in containers if isinstance(c, Collection)), default=0))


def _listed_key(context: Context, key: Value, keys: Collection[Value]) -> Choice:
    """The key as a choice among constants, leaving out numbers that cannot be among the keys."""
    if isinstance(key, Choice):
        return key
    context.room_for(size_of(keys))
    if isinstance(key, tuple):
        fitting = [k for k in keys if isinstance(k, tuple) and len(k) == len(key)]
        if not fitting:
            _check_kind(context, keys, key)
        parts = [
            part if is_key(part) else _listed_key(context, part, {k[i] for k in fitting})
            for i, part in enumerate(key)
        ]
        return joint(context, parts)
    if not isinstance(key, Expr):
        return Choice(expr.FALSE, [as_key(key)])
    numbers = sorted({k for k in keys if isinstance(k, int) and key.lo <= k <= key.hi})
    if not numbers:
        _check_kind(context, keys, key)
        raise Undefined("the index is never one that exists")
    if numbers[-1] - numbers[0] < 4 * len(numbers) + 64:
        context.need(expr.within(key, numbers[0], numbers[-1]), "")
        key = expr.clamp(key, numbers[0], numbers[-1])
        return Choice(key, range(key.lo, key.hi + 1))
    return _one_of(context, [expr.eq(key, number) for number in numbers], numbers)


def _one_of(context: Context, tests: list[Expr], values: list[Value]) -> Choice:
    """The value whose test holds, of tests that exclude each other."""
    context.spend(6 * len(tests))
    context.need(expr.or_(tests), "the index is never one that exists")
    which = expr.clamp(expr.linear(enumerate(tests)), 0, len(tests) - 1)
    return Choice(which, values[which.lo : which.hi + 1])


def _nth(context: Context, collection: Filtered, key: Value) -> Value:
    found, wanted = entries(context, collection), as_expr(context, spread(context, key))
    tests = [
        expr.and_((present, equal(context, position, wanted)))
        for (present, _), position in zip(found, positions(context, found))
    ]
    chosen = _one_of(context, tests, [item for _, item in found])
    return select(context, chosen.index, chosen.values)
