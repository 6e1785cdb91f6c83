"""The basic operations on symbolic values, which are those that depend on the state.

`select` builds one from its alternatives, `mapped` and `over` apply a function to each alternative,
`joint` pairs up the alternatives of several, and `entries` lists what a collection may hold.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress, repeat
from typing import Any

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op
from logic_puzzles.core.puzzle import ARITHMETIC_LIMIT
from logic_puzzles.core.values import GappedRow, Set, Symbol, is_key
from logic_puzzles.language import limits
from logic_puzzles.language.ground.context import LARGE, Context, TooGeneral
from logic_puzzles.language.ground.kinds import (
    Array,
    BoundedList,
    Choice,
    Entries,
    Filtered,
    FlagSet,
    ListOrSet,
    Runs,
    Shuffled,
    Value,
    are_keys,
    as_list,
    bounded_list,
    fingerprint,
    flag_set,
    has_fixed_order,
    is_constant,
    is_number,
    kind,
    kinds,
    settled,
)
from logic_puzzles.language.ground.tabulation import column, either
from logic_puzzles.language.plain import values as plain
from logic_puzzles.language.plain.values import NoValue, WrongKind

MOST_LISTED = 10_000  # values of a number that is taken as a choice among them
_BATCH = 2_000  # alternatives between looks at the limits
_MOST_IN_SCHEMA = 50_000  # pairs of alternatives, beyond which a schema saves nothing


def as_expr(context: Context, value: Value) -> Expr:
    if type(value) is Expr:
        return value
    if isinstance(value, Choice):
        return as_expr(context, mapped(context, value, plain.as_number, "number"))
    if not isinstance(value, int):
        raise WrongKind(f"a number should stand here, not {kind(value)}")
    if abs(value) > ARITHMETIC_LIMIT:
        raise limits.exceeded("a number that meets the state", ARITHMETIC_LIMIT)
    if abs(value) >= LARGE:
        context.has_huge_numbers = True
    return expr.const(int(value))


def truth(context: Context, value: Value) -> Expr:
    """Python's truth of a value."""
    if type(value) is bool:
        return TRUE if value else FALSE
    if isinstance(value, Choice):
        value = mapped(context, value, bool, "truth")
    if isinstance(value, Expr):
        return value if value.is_condition else expr.not_(expr.eq(value, 0))
    if isinstance(value, FlagSet):
        return value.is_inhabited()
    if type(value) in (Filtered, ListOrSet, Runs):
        return expr.or_(present for present, _ in value.entries)
    if isinstance(value, Filtered):
        return expr.ge(value.size(), 1)
    return TRUE if (value.variables if isinstance(value, Array) else value) else FALSE


def identity(constant: Value) -> Any:
    """What a constant is remembered by. One that is known by its `id` must be kept alive."""
    form = type(constant)
    return (fingerprint(constant),) if form is not Set and is_key(constant) else id(constant)


def mapped(
    context: Context,
    choice: Choice,
    function: Callable[[Value], Value],
    key: Any = None,
    in_bulk: Callable[[Sequence[Value]], list[Value]] | None = None,
) -> Value:
    """A function from constants to constants, applied to each alternative.

    Where it fails, there is no value. The result is remembered under `key`, if one is given, and
    `function` is kept with it. `in_bulk` is a quicker way to the results, with None for a failure.
    """
    if (known := choice.memo.get(key)) is None:
        context.tick()
        context.tabulated += len(choice.values)
        results = in_bulk(choice.values) if in_bulk else _each(context, choice, function)
        defined = TRUE
        if None in results:
            defined, results = _patched(choice.index, results)
        if defined is FALSE:
            return over(context, choice, function)  # to raise the error that fits best
        known = select(context, choice.index, results), defined, function
        if key is not None:
            choice.memo[key] = known
    context.need(known[1])
    return known[0]


def _each(context: Context, choice: Choice, function: Callable[[Value], Value]) -> list[Value]:
    """The function's value for each alternative, or None. Equal ones are worked out once."""

    def attempt(value: Value) -> Value:
        try:
            return function(value)
        except NoValue as error:
            _check_schema(context, error)
            return None

    values = list(dict.fromkeys(choice.values)) if choice.is_simple else choice.values
    results: list[Value] = []
    for first in range(0, len(values), _BATCH if choice.is_simple else 1):
        context.tick()
        results += map(attempt, values[first : first + (_BATCH if choice.is_simple else 1)])
    if len(values) == len(choice.values):
        return results
    return list(map(dict(zip(values, results)).__getitem__, choice.values))


def _check_schema(context: Context, error: NoValue) -> None:
    """For one choice of a move's parameters, this would be reported as a mistake in the file."""
    if context.choice and isinstance(error, WrongKind):
        raise TooGeneral


def _patched(index: Expr, results: list[Value]) -> tuple[Expr, list[Value]]:
    """The condition that the result is not None, and the results with another in place of that."""
    filler = next((result for result in results if result is not None), None)
    defined = expr.table(index, [result is not None for result in results], index.lo)
    return defined, [filler if result is None else result for result in results]


def over(context: Context, choice: Choice, function: Callable[[Value], Value]) -> Value:
    """As `mapped`, for a function whose result may depend on the state, and have needs."""
    results: list[Value] = []
    failure: NoValue | None = None
    needs = len(context.needs)
    context.tabulated += len(choice.values)
    for at, value in enumerate(choice.values, choice.index.lo):
        context.tick()
        try:
            results.append(function(value))
        except NoValue as error:
            _check_schema(context, error)
            failure = error if failure is None or isinstance(failure, WrongKind) else failure
            results.append(None)
        if len(context.needs) > needs:
            context.confine(needs, expr.eq(choice.index, at))
            needs = len(context.needs)
    if failure:
        defined, results = _patched(choice.index, results)
        if defined is FALSE:
            raise failure
        context.need(defined)
    return select(context, choice.index, results)


def select(context: Context, index: Expr, values: Sequence[Value]) -> Value:
    """`values[index - index.lo]`."""
    context.tick()
    first, types = values[0], set(map(type, values))
    if first is values[-1] and all(value is first for value in values):
        return first
    if types <= {int, bool}:
        as_expr(context, max(max(values), -min(values)))
        return settled(expr.table(index, values, index.lo))
    if types <= {int, bool, Expr}:
        return settled(expr.element(index, [as_expr(context, v) for v in values], index.lo))
    if Choice in types and all(v.has_keys if type(v) is Choice else is_key(v) for v in values):
        return _recoded(context, index, values)
    if are_keys(values) or all(map(is_constant, values)):
        return Choice(index, values)
    if Expr in types:
        return select(context, index, [listed(v) for v in values])
    return _select_parts(context, index, values)


def select_at(context: Context, position: Expr, values: Sequence[Value]) -> Value:
    """`values[position]`. A position past either end reads that end."""
    position = expr.clamp(position, 0, len(values) - 1)
    return select(context, position, values[position.lo : position.hi + 1])


def pick(context: Context, test: Expr, yes: Value, no: Value) -> Value:
    if test.op is Op.CONST or yes is no:
        return no if test is FALSE else yes
    if Choice in (type(yes), type(no)):
        index = (yes if type(yes) is Choice else no).index
        if all(v.index is index if type(v) is Choice else is_key(v) for v in (yes, no)):
            if tests := column(test, index):  # it is all a function of that one index
                a, b = (v.values if type(v) is Choice else repeat(v) for v in (yes, no))
                return select(context, index, [x if t else y for t, x, y in zip(tests, a, b)])
    return select(context, test, [no, yes])


def rejoined(context: Context, test: Expr, yes: Value, no: Value) -> Value:
    """`pick`, for what the arms of an `if` statement leave in one name.

    A set that has gained or lost members becomes flags. As a choice among constants, it would have
    twice as many alternatives after each such `if`.
    """
    if type(yes) is type(no) is Set and test.op is not Op.CONST:
        if yes.members.keys() < no.members.keys() or no.members.keys() < yes.members.keys():
            return _select_flags(context, test, [no, yes])
    return pick(context, test, yes, no)


def _recoded(context: Context, index: Expr, values: Sequence[Value]) -> Value:
    """A choice among choices, as one choice among all their alternatives."""
    model = next(value for value in values if type(value) is Choice)
    shared = [_code_in(model, value) for value in values] if model.is_simple else [None]
    if all(shared):
        code = expr.element(index, list(filter(None, shared)), index.lo)
        if code.op is Op.CONST:  # as in `[on, lamp][lamp == on]`
            return model.values[code.data - model.index.lo]
        return Choice(code, model.values)
    codes: dict[Value, int] = {}
    alternatives: dict[int, Value] = {}
    items = []
    for value in values:
        context.tick()
        choice = value if isinstance(value, Choice) else Choice(FALSE, [value])
        keys = choice.values if choice.is_simple else map(fingerprint, choice.values)
        own = [codes.setdefault(key, len(codes)) for key in keys]
        alternatives.update(zip(own, choice.values))
        items.append(expr.table(choice.index, own, choice.index.lo))
    code, found = expr.element(index, items, index.lo), list(alternatives.values())
    return select(context, code, found[code.lo : code.hi + 1])


def _code_in(model: Choice, value: Value) -> Expr | None:
    """What the model's index would be if it had this value, where that is plain to see."""
    if type(value) is Choice:
        is_alike = value.values is model.values and value.index.lo == model.index.lo
        return value.index if is_alike else None
    at = (model.positions or {}).get(value)
    is_alike = at is not None and fingerprint(value) == model.values[at - model.index.lo]
    return expr.const(at) if at is not None and is_alike else None


def _select_parts(context: Context, index: Expr, values: Sequence[Value]) -> Value:
    """A choice among collections that hold the state, as one collection of choices."""

    def all_are(*types: type) -> bool:
        return all(isinstance(value, types) for value in values)

    values = [spread(context, value) for value in values]
    first = values[0]
    if (all_are(tuple) or all_are(list)) and len(set(map(len, values))) == 1:
        columns = [select(context, index, column) for column in zip(*values)]
        return tuple(columns) if isinstance(first, tuple) else columns
    if all_are(dict) and all(list(value) == list(first) for value in values):
        return {key: select(context, index, [value[key] for value in values]) for key in first}
    if all_are(Array) and all(list(a.variables) == list(first.variables) for a in values):
        rows = list(zip(*(array.variables.values() for array in values)))
        return Array(
            dict(zip(first.variables, range(len(rows)))),
            lambda at: select(context, index, [a.read(n) for a, n in zip(values, rows[at])]),
        )
    if all_are(FlagSet, Set):
        return _select_flags(context, index, values)
    if all(kinds(value) <= {"a list", "a set", "a range"} for value in values):
        return _merged(context, index, values)
    options = " and ".join(sorted(set(map(kind, values))))
    raise WrongKind(f"the state cannot choose between values that differ in shape: {options}")


def _select_flags(context: Context, index: Expr, sets: Sequence[FlagSet | Set]) -> Value:
    rows = [dict.fromkeys(s, TRUE) if isinstance(s, Set) else s.members for s in sets]
    members = {}
    for item in dict.fromkeys(chain.from_iterable(rows)):
        context.tick()
        members[item] = _select_flag(index, [row.get(item, FALSE) for row in rows])
    if all(map(has_fixed_order, sets)) and all(is_subsequence(row, members) for row in rows):
        return flag_set(members)
    return flag_set(members, lambda: _interleaved(context, index, sets))


def _select_flag(index: Expr, flags: Sequence[Expr]) -> Expr:
    if len(flags) == 2:
        return either(expr.eq(index, index.hi), flags[1], flags[0])
    return expr.element(index, flags, index.lo)


def is_subsequence(part: Iterable[Value], whole: Iterable[Value]) -> bool:
    rest = iter(whole)
    return all(item in rest for item in part)


def _interleaved(context: Context, index: Expr, collections: Sequence[Value]) -> Entries:
    """The entries of the chosen collection, within a common supersequence of all of them.

    If they shared no entries, each `if` that changes a set would double their number.
    """
    merged: list[tuple[Value, dict[int, Expr]]] = []  # an item, and its condition in each
    for number, collection in enumerate(collections):
        places: dict[Any, list[int]] = {}
        for at, (item, _) in enumerate(merged):
            places.setdefault(identity(item), []).append(at)
        old, merged, done = merged, [], 0
        for present, item in entries(context, collection):
            context.tick()
            if (at := next((p for p in places.get(identity(item), ()) if p >= done), -1)) < 0:
                merged.append((item, {}))
            else:
                merged += old[done : at + 1]
                done = at + 1
            merged[-1][1][number] = present
        merged += old[done:]
    numbers = range(len(collections))
    return [(_select_flag(index, [own.get(n, FALSE) for n in numbers]), x) for x, own in merged]


def _merged(context: Context, index: Expr, collections: Sequence[Value]) -> Value:
    """A choice among collections of any lengths."""
    rows = [entries(context, collection) for collection in collections]
    context.room(len(rows) * max(map(len, rows)))
    merged = []
    for position in range(max(map(len, rows))):
        filler = next(row[position][1] for row in rows if position < len(row))
        cells = [row[position] if position < len(row) else (FALSE, filler) for row in rows]
        present = expr.element(index, [p for p, _ in cells], index.lo)
        merged.append((present, select(context, index, [item for _, item in cells])))
    found = set().union(*map(kinds, collections))
    if found == {"a set"}:
        return Filtered(merged, is_set=True)
    if "a set" in found or ListOrSet in map(type, collections):
        return ListOrSet(merged)
    if any(isinstance(each, Filtered) and type(each) is not BoundedList for each in collections):
        return as_list(merged)
    lengths = [as_expr(context, length(context, each)) for each in collections]
    return bounded_list(expr.element(index, lengths, index.lo), [item for _, item in merged])


def listed(value: Value) -> Value:
    """A number that depends on the state as a choice among its values."""
    if not isinstance(value, Expr):
        return value
    if value.hi - value.lo > MOST_LISTED:
        message = "this number has too many possible values to be used so"
        raise WrongKind(message, hint="give its variables a range")
    return Choice(value, range(value.lo, value.hi + 1))


def spread(context: Context, value: Value) -> Value:
    """A choice among tuples of one length as a tuple of choices; any other value as it is."""
    if isinstance(value, Choice) and isinstance(value.values[0], tuple) and len(value.kinds) == 1:
        if "parts" not in value.memo:
            parts = (select(context, value.index, each) for each in zip(*value.values))
            value.memo["parts"] = tuple(parts)
        return value.memo["parts"]
    return value


def joint(context: Context, values: Sequence[Value]) -> Choice:
    """Some constants, numbers and choices as one choice among tuples: their Cartesian product.

    The tuples are numbered in mixed radix, with one digit for each different index.
    """
    values = [listed(value) for value in values]
    indexes = list(dict.fromkeys(v.index for v in values if isinstance(v, Choice)))
    size, strides = 1, {}
    for index in reversed(indexes):
        strides[index] = size
        size *= index.hi - index.lo + 1
    if context.choice and len(indexes) > 1 and size > _MOST_IN_SCHEMA:
        raise TooGeneral
    context.tabulated += size
    context.room(size * max(4, len(values)))
    columns = [
        _digits(v.values, strides[v.index], size) if isinstance(v, Choice) else [v] * size
        for v in values
    ]
    # Where the indexes share a variable, their terms cancel and the code cannot reach every tuple.
    offset = sum(stride * index.lo for index, stride in strides.items())
    code = expr.linear(((stride, index) for index, stride in strides.items()), -offset)
    return Choice(code, list(zip(*columns))[code.lo : code.hi + 1])


def _digits(values: Sequence[Value], stride: int, size: int) -> list[Value]:
    """Each value `stride` times, and all that again until there are `size`."""
    once = list(chain.from_iterable(repeat(value, stride) for value in values))
    return once * (size // len(once))


def as_choice(context: Context, value: Value) -> Choice | None:
    """Any value as a choice among constants, if it is made of few enough of them."""
    if isinstance(value, Choice):
        return value
    if is_constant(value):
        return Choice(FALSE, [value])
    if isinstance(value, Expr):
        return listed(value) if value.hi - value.lo <= MOST_LISTED else None
    if isinstance(value, tuple) and all(parts := [as_choice(context, x) for x in value]):
        return joint(context, parts)
    return None


def tabulated(context: Context, function: Callable[..., Value], values: Sequence[Value]) -> Value:
    """`function(context, *values)` for each alternative of the values, or else `NotImplemented`."""
    varying = [at for at, value in enumerate(values) if not is_constant(value)]
    if len(varying) == 1 and (choice := as_choice(context, values[varying[0]])):
        before, after = values[: varying[0]], values[varying[0] + 1 :]
        key = function, varying[0], *map(identity, (*before, *after))
        return mapped(context, choice, lambda each: function(context, *before, each, *after), key)
    if len(varying) != 1 and all(choices := [as_choice(context, value) for value in values]):
        return mapped(context, joint(context, choices), lambda each: function(context, *each))
    return NotImplemented


def entries(context: Context, value: Value) -> Entries:
    """What a loop over the value visits, each item with the condition that it is there."""
    match value:
        case Filtered():
            return value.entries
        case Choice():
            return entries(context, opened(context, value))
        case Array():
            return list(zip(repeat(TRUE), map(value.read, value.variables.values())))
    found = plain.items(context, 0 if is_number(value) else value)  # which refuses a number
    return list(zip(repeat(TRUE), found))


def opened(context: Context, choice: Choice) -> Value:
    """A choice among collections as one list of choices, whose length may vary."""
    if choice.forms & {GappedRow, int, bool, Symbol}:
        # A loop is undefined only in the states that pick such an alternative.
        rows = mapped(context, choice, lambda each: list(plain.items(context, each)), "loopable")
        return opened(context, rows) if isinstance(rows, Choice) else rows
    if "items" not in choice.memo:
        rows = [plain.sequence(context, each) for each in choice.values]
        lengths = list(map(len, rows))
        context.room(len(rows) * max(lengths))
        slots = []
        for at in range(max(lengths)):
            filler = next(compress(rows, (size > at for size in lengths)))[at]
            found = [row[at] if size > at else filler for row, size in zip(rows, lengths)]
            slots.append(select(context, choice.index, found))
        size = expr.table(choice.index, lengths, choice.index.lo)
        choice.memo["items"] = bounded_list(size, slots)
    return choice.memo["items"]


def unordered(context: Context, value: Value) -> Entries:
    """The entries in any order, which for a set is quicker."""
    if isinstance(value, FlagSet):
        return [(present, item) for item, present in value.members.items() if present is not FALSE]
    return value.found if isinstance(value, Shuffled) else entries(context, value)


def items(context: Context, value: Value) -> list[Value]:
    """The items of a collection whose length is known."""
    found = entries(context, value)
    if any(present is not TRUE for present, _ in found):
        raise WrongKind("the length of this collection depends on the state, and must not here")
    return [item for _, item in found]


def length(context: Context, collection: Value) -> Value:
    """The number of items that a loop over the collection visits."""
    match collection:
        case Choice():
            return mapped(context, collection, lambda each: plain.length(context, each), "length")
        case Filtered():
            return settled(collection.size())
        case Array():
            return len(collection.variables)
        case Expr():
            entries(context, collection)  # which refuses it
    return plain.length(context, collection)
