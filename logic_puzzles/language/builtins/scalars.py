"""The built-ins that give a single value: a number, a truth value, a string or one item."""

from collections.abc import Callable, Collection
from functools import partial
from itertools import combinations

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, TRUE, Expr, and_, not_, or_
from logic_puzzles.core.values import Set, Symbol, literal
from logic_puzzles.language import limits
from logic_puzzles.language.builtins.entry import Builtin
from logic_puzzles.language.ground import arithmetic, comparison, sequences, symbolic
from logic_puzzles.language.ground.context import Context
from logic_puzzles.language.ground.kinds import Choice, Entries, boolean, is_number, settled
from logic_puzzles.language.ground.symbolic import as_expr, entries, pick, truth, unordered
from logic_puzzles.language.plain.arithmetic import add, multiply, within_digits
from logic_puzzles.language.plain.comparison import equal, order
from logic_puzzles.language.plain.meter import Meter
from logic_puzzles.language.plain.values import (
    ZERO,
    Family,
    NoValue,
    PlainArray,
    Value,
    as_number,
    items,
    length,
    show,
)
from logic_puzzles.language.syntax import types
from logic_puzzles.language.syntax.tree import Node
from logic_puzzles.language.syntax.types import ANY, CELL, NUMBER, STRING, TRUTH, Type


def absolute(_: Meter, number: Value) -> int:
    return abs(as_number(number))


def least(meter: Meter, first: Value, *more: Value) -> Value:
    return _extreme(meter, min, _given(meter, first, more))


def greatest(meter: Meter, first: Value, *more: Value) -> Value:
    return _extreme(meter, max, _given(meter, first, more))


def _extreme(meter: Meter, choose: Callable[..., Value], found: Collection[Value]) -> Value:
    if not found:
        raise NoValue("the collection is empty")
    return choose(found, key=order(meter, found))


def _given(meter: Meter, first: Value, more: tuple[Value, ...]) -> Collection[Value]:
    """The items of a lone argument, or else the arguments."""
    return (first, *more) if more else items(meter, first)


def total(meter: Meter, collection: Value) -> Value:
    found = items(meter, collection)
    if not found:
        return ZERO if meter.has_state else 0
    try:
        return within_digits(sum(found))
    except TypeError:  # they are not all numbers
        result, *others = found
    for item in others or ([] if isinstance(result, tuple) else [0]):
        meter.tick()
        result = add(meter, result, item)
    return result


def product(meter: Meter, collection: Value) -> Value:
    result = 1
    for item in items(meter, collection):
        meter.tick()
        result = multiply(meter, result, item)
    return result


def every(meter: Meter, collection: Value) -> bool:
    return all(items(meter, collection))


def some(meter: Meter, collection: Value) -> bool:
    return any(items(meter, collection))


def distinct(meter: Meter, first: Value, *more: Value) -> bool:
    found = _given(meter, first, more)
    try:
        return len(set(found)) == len(found)
    except TypeError:  # lists have no hash
        for a, b in combinations(found, 2):
            meter.tick()
            if equal(meter, a, b):
                return False
        return True


def position(meter: Meter, collection: Value, wanted: Value) -> int:
    for at, item in enumerate(items(meter, collection)):
        if equal(meter, item, wanted):
            return at
    raise NoValue(f"{show(wanted)} is not among the items")


def to_bool(_: Meter, value: Value) -> bool:
    return bool(value)


def to_int(_: Meter, value: Value) -> int:
    if not isinstance(value, str):
        return int(as_number(value))
    if len(value) > limits.DIGITS:
        raise limits.exceeded("the digits of a number", limits.DIGITS)
    try:
        return int(value)
    except ValueError:
        raise NoValue(f"{show(value)} is not a number") from None


def to_str(meter: Meter, value: Value) -> str:
    if isinstance(value, str):
        return value
    return meter.weigh(
        literal(items(meter, value) if isinstance(value, PlainArray | Family) else value)
    )


def _ground_abs(context: Context, _: Node, value: Value) -> Value:
    x = as_expr(context, value)
    return settled(expr.maximum((x, expr.neg(x))))


def _ground_extreme(largest: bool, context: Context, _: Node, *given: Value) -> Value:
    found = unordered(context, collection := given[0] if len(given) == 1 else given)
    if not all(is_number(x) or (type(x) is tuple and all(map(is_number, x))) for _, x in found):
        found = entries(context, collection)  # of sets that are not nested, the first one wins
    context.need(or_(present for present, _ in found), "the collection is empty")
    if all(is_number(item) for _, item in found):
        return _extreme_number(context, found, largest)
    seen, best = found[0]
    for present, item in found[1:]:
        better = FALSE
        with context.branch(and_((seen, present))):  # an absent item need have no order
            better = comparison.less(context, *((best, item) if largest else (item, best)))
        takes_over = and_((present, or_((not_(seen), better))))
        seen, best = or_((seen, present)), pick(context, takes_over, item, best)
    return best


def _extreme_number(context: Context, found: Entries, largest: bool) -> Value:
    """An item that is absent stands in as a number that cannot win."""
    numbers = [as_expr(context, item) for _, item in found]
    loser = expr.const(min(x.lo for x in numbers) if largest else max(x.hi for x in numbers))
    numbers = [expr.if_(present, x, loser) for (present, _), x in zip(found, numbers)]
    return settled((expr.maximum if largest else expr.minimum)(numbers))


def _ground_sum(context: Context, node: Node, collection: Value) -> Value:
    if isinstance(collection, Choice) and collection.forms <= {list, Set, range}:
        if all(type(x) is int for each in collection.values for x in items(context, each)):
            return NotImplemented  # a table, since no empty sum can stand for a vector
    terms = [_term(context, node, *entry) for entry in unordered(context, collection)]
    if len(terms) == 1 and not isinstance(terms[0], tuple | Choice):
        terms.append(0)
    return arithmetic.total(context, [(1, term) for term in terms], node)


def _term(context: Context, node: Node, present: Expr, item: Value) -> Value:
    """What an item adds to a sum: nothing where it is absent, whatever it would have been."""
    if isinstance(item, Choice) and "a number" in item.kinds:
        return as_expr(context, pick(context, present, item, 0))
    if present is TRUE:
        return item
    if is_number(item) or isinstance(item, str | Symbol):
        return as_expr(context, pick(context, present, item, 0))
    return pick(context, present, item, arithmetic.combine(context, "*", item, 0, node))


def _ground_product(context: Context, node: Node, collection: Value) -> Value:
    result: Value = 1
    for present, item in entries(context, collection):
        result = arithmetic.combine(context, "*", result, pick(context, present, item, 1), node)
    return result


def _ground_quantifier(every: bool, context: Context, _: Node, collection: Value) -> Value:
    exceptions = or_(
        and_((present, expr.eq(truth(context, item), not every)))
        for present, item in unordered(context, collection)
    )
    return boolean(not_(exceptions) if every else exceptions)


def _ground_distinct(context: Context, _: Node, *given: Value) -> Value:
    found = unordered(context, given[0] if len(given) == 1 else given)
    return boolean(comparison.all_different(context, found))


def _ground_length(context: Context, _: Node, collection: Value) -> Value:
    return symbolic.length(context, collection)


def _ground_position(context: Context, _: Node, collection: Value, wanted: Value) -> Value:
    found = sequences.packed(context, collection).entries
    hits = [and_((there, comparison.equal(context, item, wanted))) for there, item in found]
    context.need(or_(hits), "it is never among the items")
    result = expr.const(len(hits) - 1)
    for at in reversed(range(len(hits) - 1)):
        result = expr.if_(hits[at], expr.const(at), result)
    return settled(result)


def _ground_int(context: Context, _: Node, value: Value) -> Value:
    return as_expr(context, value)


def _extreme_type(*given: Type) -> Type:
    return types.items(given[0]) if len(given) == 1 else types.union(given)


def _total_type(collection: Type) -> Type:
    """A sum of numbers is a number, and a sum of pairs is a pair."""
    terms = types.items(collection)
    return NUMBER if terms <= NUMBER | TRUTH else CELL if terms == CELL else ANY


ENTRIES = [
    Builtin("abs", absolute, lambda _: NUMBER, _ground_abs),
    Builtin("min", least, _extreme_type, partial(_ground_extreme, False)),
    Builtin("max", greatest, _extreme_type, partial(_ground_extreme, True)),
    Builtin("sum", total, _total_type, _ground_sum, by_table=False),
    Builtin("product", product, _total_type, _ground_product),
    Builtin("all", every, lambda _: TRUTH, partial(_ground_quantifier, True)),
    Builtin("any", some, lambda _: TRUTH, partial(_ground_quantifier, False)),
    Builtin("distinct", distinct, lambda *_: TRUTH, _ground_distinct),
    Builtin("len", length, lambda _: NUMBER, _ground_length),
    Builtin("index", position, lambda *_: NUMBER, _ground_position),
    Builtin("bool", to_bool, lambda _: TRUTH),
    Builtin("int", to_int, lambda _: NUMBER, _ground_int),
    Builtin("str", to_str, lambda _: STRING),
]
