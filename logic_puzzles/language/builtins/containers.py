"""The built-ins that make a list, a set, a tuple or a dict."""

from itertools import groupby

from logic_puzzles.core import expr
from logic_puzzles.core.expr import and_
from logic_puzzles.core.values import Set
from logic_puzzles.language.builtins.entry import Builtin
from logic_puzzles.language.ground import kinds, sequences, symbolic
from logic_puzzles.language.ground.context import Context
from logic_puzzles.language.ground.kinds import BoundedList, Runs, as_list, bounded_list, settled
from logic_puzzles.language.ground.sets import set_of
from logic_puzzles.language.ground.sorting import in_ascending_order
from logic_puzzles.language.ground.symbolic import as_expr, entries, truth
from logic_puzzles.language.plain.comparison import order
from logic_puzzles.language.plain.meter import Meter
from logic_puzzles.language.plain.values import (
    PlainArray,
    Value,
    WrongKind,
    as_key,
    as_keys,
    items,
    sequence,
)
from logic_puzzles.language.syntax import types
from logic_puzzles.language.syntax.tree import Node
from logic_puzzles.language.syntax.types import ANY, NOTHING, NUMBER, STRING, Type, of


def to_list(meter: Meter, collection: Value = ()) -> list[Value]:
    found = list(items(meter, collection))
    meter.room(len(found))
    return found


def to_set(meter: Meter, collection: Value = ()) -> Set:
    found = as_keys(items(meter, collection))
    meter.room(len(found))
    return Set(found)


def to_tuple(meter: Meter, collection: Value) -> tuple[Value, ...]:
    return tuple(to_list(meter, collection))


def to_dict(meter: Meter, collection: Value) -> dict[Value, Value]:
    if isinstance(collection, dict) and not isinstance(collection, PlainArray):
        return collection
    pairs = [sequence(meter, pair) for pair in to_list(meter, collection)]
    if any(len(pair) != 2 for pair in pairs):
        raise WrongKind("`dict` takes pairs of a key and a value")
    return {as_key(key): value for key, value in pairs}


def in_order(meter: Meter, collection: Value) -> list[Value]:
    found = to_list(meter, collection)
    return sorted(found, key=order(meter, found))


def backwards(meter: Meter, collection: Value) -> list[Value]:
    return to_list(meter, collection)[::-1]


def zipped(meter: Meter, first: Value, *more: Value) -> list[Value]:
    columns = [items(meter, collection) for collection in (first, *more)]
    meter.room(len(columns) * min(map(len, columns)))
    return meter.weigh(list(zip(*columns)))


def numbered(meter: Meter, collection: Value, first: Value = 0) -> list[Value]:
    if not isinstance(first, int):
        raise WrongKind("`enumerate` counts from a fixed number")
    return meter.weigh(list(enumerate(items(meter, collection), first)))


def split(meter: Meter, text: Value, separator: Value) -> list[str]:
    if not isinstance(text, str) or not isinstance(separator, str) or not separator:
        raise WrongKind("`split` takes two fixed strings, the second not empty")
    meter.room(len(text))
    return [part.strip() for part in text.split(separator)]


def runs(meter: Meter, collection: Value) -> list[int]:
    return [len(list(run)) for true, run in groupby(to_list(meter, collection), bool) if true]


def _ground_list(context: Context, _: Node, collection: Value) -> Value:
    is_list = isinstance(collection, BoundedList)
    return collection if is_list else as_list(entries(context, collection))


def _ground_set(context: Context, _: Node, collection: Value) -> Value:
    is_set = isinstance(collection, kinds.Filtered) and collection.is_set
    return collection if is_set else set_of(context, collection)


def _ground_tuple(context: Context, _: Node, collection: Value) -> Value:
    return context.weigh(tuple(symbolic.items(context, collection)))


def _ground_dict(context: Context, _: Node, collection: Value) -> Value:
    if isinstance(collection, dict):
        return collection
    pairs = [symbolic.items(context, pair) for pair in symbolic.items(context, collection)]
    if any(len(pair) != 2 for pair in pairs):
        raise WrongKind("`dict` takes pairs of a key and a value")
    return {kinds.as_key(key): value for key, value in pairs}


def _ground_sorted(context: Context, _: Node, collection: Value) -> Value:
    return in_ascending_order(context, collection)


def _ground_reversed(context: Context, _: Node, collection: Value) -> Value:
    if isinstance(collection, BoundedList):
        return sequences.backwards(context, collection)
    return as_list(entries(context, collection)[::-1])


def _ground_zip(context: Context, _: Node, *collections: Value) -> Value:
    columns = [sequences.packed(context, each) for each in collections]
    rows = context.weigh(list(zip(*(column.slots for column in columns))))
    return bounded_list(expr.minimum(column.length for column in columns), rows)


def _ground_enumerate(context: Context, _: Node, collection: Value, first: Value = 0) -> Value:
    found, start = sequences.packed(context, collection), as_expr(context, first)
    rows = [(settled(expr.linear([(1, start)], k)), item) for k, item in enumerate(found.slots)]
    return bounded_list(found.length, context.weigh(rows))


def _ground_runs(context: Context, _: Node, collection: Value) -> Value:
    found = sequences.packed(context, collection).entries
    tests = [and_((there, truth(context, item))) for there, item in found]
    if any(test.lo != test.hi for test in tests):
        return Runs(tests)
    return runs(context, [test.lo for test in tests])


def _list_type(collection: Type = NOTHING) -> Type:
    return of("list", types.items(collection))


def dict_type(given: Type) -> Type:
    names, pair = types.names(given), types.items(given)
    if "dict" in names or not names <= {"list", "set", "tuple"}:
        return given if names == {"dict"} else ANY
    return of("dict", types.part(pair, 0, 2), types.part(pair, 1, 2))


def _zip_type(*given: Type) -> Type:
    return of("list", of("tuple", *map(types.items, given)))


ENTRIES = [
    Builtin("list", to_list, _list_type, _ground_list),
    Builtin("set", to_set, lambda each=NOTHING: of("set", types.items(each)), _ground_set),
    Builtin("tuple", to_tuple, lambda each: of("vector", types.items(each)), _ground_tuple),
    Builtin("dict", to_dict, dict_type, _ground_dict),
    Builtin("sorted", in_order, _list_type, _ground_sorted),
    Builtin("reversed", backwards, _list_type, _ground_reversed),
    Builtin("zip", zipped, _zip_type, _ground_zip, by_table=False),
    Builtin(
        "enumerate", numbered, lambda each, *_: _zip_type(types.RANGE, each), _ground_enumerate
    ),
    Builtin("split", split, lambda *_: of("list", STRING)),
    Builtin("runs", runs, lambda _: of("list", NUMBER), _ground_runs),
]
