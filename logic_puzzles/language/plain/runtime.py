"""The functions that compiled expressions call, beside the general operations and the built-ins.

Where one handles integers, cells or short strings by itself, that is only a short cut past the
general operation. Whatever may take long looks at the clock first.
"""

import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from time import monotonic
from typing import Any

from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.values import Set, Symbol
from logic_puzzles.language import limits
from logic_puzzles.language.plain.arithmetic import OPERATORS
from logic_puzzles.language.plain.comparison import COMPARISONS
from logic_puzzles.language.plain.indexing import index, part_of
from logic_puzzles.language.plain.scopes import World, leaves
from logic_puzzles.language.plain.shapes import SHORT, ValueShape, Vector
from logic_puzzles.language.plain.values import ZERO, Value, as_key, items, locate, positions
from logic_puzzles.language.syntax.tree import Node

STRIDE = 1000  # the rounds of a quick loop between two looks at the clock
_MOST_REMEMBERED = 50_000  # calls, after which the memo starts afresh
_SIMPLE = {int, str, Symbol}  # such a value behaves in every way like all those that equal it
_SMALL = 2**29  # Python compares such integers fastest, and no operation on two passes a limit
_ON_INTEGERS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_IN_STRINGS = {"in": lambda a, b: a in b, "not in": lambda a, b: a not in b}

Operation = Callable[[World, Value, Value], Value]


def _operation(symbol: str, general: Operation) -> Operation:
    on_integers = _ON_INTEGERS.get(symbol)
    on_strings: Any = None if symbol in ("-", "*", "//", "%") else on_integers
    on_strings = _IN_STRINGS.get(symbol, on_strings)
    moves, is_sum = symbol in ("+", "-"), symbol == "+"
    any_divisor = symbol not in ("//", "%")
    small, least = (_SMALL, -_SMALL) if on_integers else (0, 0)
    on_integers = on_integers or operator.add  # which is then never called

    def operate(world: World, a: Value, b: Value) -> Value:
        if type(a) is type(b) is int and least < a < small and least < b < small:
            if b or any_divisor:
                return on_integers(a, b)
        elif on_strings and type(a) is type(b) is str and len(a) + len(b) < SHORT:
            return on_strings(a, b)
        elif moves and isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b) == 2:
            (r, c), (down, across) = a, b
            if type(r) is type(c) is type(down) is type(across) is int:
                r, c = (r + down, c + across) if is_sum else (r - down, c - across)
                if least < r < small and least < c < small:
                    return r, c
        if monotonic() > world.next_look:
            world.look()
        return general(world, a, b)

    return operate


OPERATIONS = {
    symbol: _operation(symbol, general) for symbol, general in (OPERATORS | COMPARISONS).items()
}


def timed(world: World, function: Callable[..., Value], *arguments: Value) -> Value:
    if monotonic() > world.next_look:
        world.look()
    return function(world, *arguments)


def look_up(world: World, container: Value, key: Value) -> Value:
    try:
        if isinstance(container, dict):
            return container[key]
        if type(key) is int and key >= 0 and (item := container[key]) is not None:
            return item
    except (LookupError, TypeError):
        pass
    world.tick()
    return index(world, container, key)


def cut(world: World, container: Value, start: int | None, stop: int | None) -> Value:
    if type(container) in (str, list) and len(container) < SHORT:
        return container[start:stop]
    world.tick()
    return part_of(world, container, slice(start, stop))


def checked_key(world: World, key: Value) -> Value:
    world.tick()
    return as_key(key)


def set_of_keys(world: World, values: Collection[Value]) -> Set:
    world.tick()
    world.room(len(values))
    return Set(values)


def searchable(world: World, values: Sequence[Value]) -> Collection[Value]:
    """The items, which are keys, in a form in which one is quick to find."""
    world.tick()
    return world.derived(positions, values)


def constant(world: World, name: str) -> Value:
    value = world.constants.named[name]
    if isinstance(value, PuzzleError):
        raise value.with_traceback(None)
    return value


def weighed(world: World, collection: Value) -> Value:
    if len(collection) != 2 or not type(collection[0]) is type(collection[1]) is int:
        world.tick()
        world.weigh(collection)
    return collection


def weigh_list(world: World, values: list[Value], item: ValueShape) -> None:
    """As `weighed`, unless the shape of the items shows that the list is within the limits."""
    world.tick()
    if item.form in (list, Set, Vector):
        most = len(values) + sum(map(len, values)) * (1 + item.item.weight)
    else:
        most = len(values) * (1 + item.weight)
    if len(values) > limits.ITEMS or not most <= limits.NESTED_ITEMS:
        world.weigh(values)


def paced(world: World, collection: Value) -> Iterable[Value]:
    """Its items, for a loop that need not look at the clock itself."""
    found = items(world, collection)
    if len(found) <= STRIDE:
        return found
    return chain.from_iterable(_strides(world, iter(found), len(found)))


def _strides(world: World, rest: Iterator[Value], count: int) -> Iterator[Iterator[Value]]:
    for _ in range(0, count, STRIDE):
        world.tick()
        yield islice(rest, STRIDE)


def unpacked(world: World, pattern: Node, value: Value) -> list[Value]:
    return [part for _, part in leaves(world, pattern, value)]


def recall(
    world: World, let: Node, reads_state: bool, run: Callable[..., Value], *arguments: Value
) -> Value:
    """Calls a `let`, or finds the result of the same call in a memo."""
    key: Any = let, arguments
    memo = world.memo if reads_state else world.constants.memo
    for argument in arguments:
        if type(argument) not in _SIMPLE and not _is_simple(argument):
            # Equal sets may differ in order, and an array may change. So such an argument is known
            # by its identity, and only until the state changes.
            key, memo = (
                (let, None, *[(a,) if _is_simple(a) else id(a) for a in arguments]),
                world.memo,
            )
            break
    if (found := memo.get(key)) is None:
        if monotonic() > world.next_look:
            world.look()
        if len(memo) > _MOST_REMEMBERED:
            memo.clear()
        found = memo[key] = run(world, *arguments), arguments
    return found[0]


def _is_simple(value: Value) -> bool:
    return type(value) in _SIMPLE or (type(value) is tuple and _SIMPLE.issuperset(map(type, value)))


def in_state_before(world: World, run: Callable[..., Value], *arguments: Value) -> Value:
    now = world.state, world.memo
    world.state, world.memo = world.before, {}
    try:
        return run(world, *arguments)
    finally:
        world.state, world.memo = now


def _place(error: PuzzleError, nodes: Sequence[Node]) -> None:
    """Gives an error, which compiled code has just caught, the node of the line that it left."""
    assert error.__traceback__
    locate(error, nodes[error.__traceback__.tb_lineno])


# All that compiled code can name. Any other function reaches it as one of its constants.
NAMES: dict[str, Any] = {
    **{known.__name__: known for known in (abs, enumerate, len, max, min, sorted, sum, zip)},
    **{known.__name__: known for known in (dict, int, list, range, set, str, tuple, type)},
    **{known.__name__: known for known in (monotonic, paced, PuzzleError, Set)},
    "ATOMS": _SIMPLE | {bool},  # for which Python's `==` is right
    "place": _place,
    "ZERO": ZERO,
}
