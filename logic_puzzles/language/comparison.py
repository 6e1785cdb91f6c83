"""Equality, order and membership, as conditions on the state."""

from collections.abc import Sequence

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, TRUE, Expr, and_, not_, or_
from logic_puzzles.core.values import Grid, Set, Symbol, is_key
from logic_puzzles.language.context import Context, Mismatch
from logic_puzzles.language.symbolic import (
    NUMBER,
    Array,
    Choice,
    Filtered,
    Runs,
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
    listed,
    over,
    spread,
)

_SEQUENCES = (list, range, Array, Filtered)


def compare(context: Context, symbol: str, a: Value, b: Value) -> Expr:
    match symbol:
        case "==" | "!=":
            _refuse_two_enums(a, b)
            result = equal(context, a, b)
        case "in" | "not in":
            result = _contains(context, b, a)
        case "<" | ">=":
            result = less(context, a, b)
        case _:
            result = less(context, b, a)
    return not_(result) if symbol in ("!=", "not in", ">=", "<=") else result


def equal(context: Context, a: Value, b: Value) -> Expr:
    if isinstance(a, int | str | Symbol) and isinstance(b, int | str | Symbol):
        return TRUE if a == b else FALSE
    context.spend(2)
    if is_number(a) and is_number(b):
        context.spend(6)
        return expr.eq(expr.sub(as_expr(context, a), as_expr(context, b)), 0)
    if isinstance(b, Choice | Runs) and not isinstance(a, Runs):
        a, b = b, a
    if isinstance(a, Runs):
        return _has_runs(context, a.conditions, b)
    if isinstance(a, Choice):
        if is_constant(b):
            return as_expr(context, over(context, a, lambda x: equal(context, x, b) is TRUE))
        if isinstance(b, Choice) and "a list" not in a.kinds | b.kinds:
            return expr.eq(expr.sub(code(context, a), code(context, b)), 0)
        if isinstance(parts := spread(context, a), tuple):
            return equal(context, parts, b)
        chosen = enumerate(a.values, a.index.lo)
        return or_(and_((expr.eq(a.index, i), equal(context, x, b))) for i, x in chosen)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return and_(equal(context, x, y) for x, y in zip(a, b)) if len(a) == len(b) else FALSE
    if kind(a) == kind(b) == "a set":
        return and_((_subset(context, a, b), _subset(context, b, a)))
    if (isinstance(a, Array) and isinstance(b, dict)) or (
        isinstance(b, Array) and isinstance(a, dict)
    ):
        a, b = (
            dict(zip(x.variables, items(context, x))) if isinstance(x, Array) else x for x in (a, b)
        )
    if isinstance(a, dict) and isinstance(b, dict):
        return and_(equal(context, a[k], b[k]) for k in a) if a.keys() == b.keys() else FALSE
    if (
        isinstance(a, _SEQUENCES)
        and isinstance(b, _SEQUENCES)
        and "a set" not in (kind(a), kind(b))
    ):
        return _same_sequence(context, entries(context, a), entries(context, b))
    return FALSE


def less(context: Context, a: Value, b: Value) -> Expr:
    if (isinstance(a, int) and isinstance(b, int)) or (isinstance(a, str) and isinstance(b, str)):
        return TRUE if a < b else FALSE  # type: ignore[operator]
    context.spend(6)
    if is_number(a) and is_number(b):
        return expr.le(expr.sub(as_expr(context, a), as_expr(context, b)), -1)
    if isinstance(a, Symbol) and isinstance(b, Symbol) and a.enum == b.enum:
        return TRUE if a.position < b.position else FALSE
    if kind(a) == kind(b) == "a set":
        raise Mismatch("sets have no order", hint="for a subset, write `all(x in b for x in a)`")
    a, b = spread(context, a), spread(context, b)
    if (isinstance(a, tuple) and isinstance(b, tuple)) or (
        isinstance(a, list) and isinstance(b, list)
    ):
        result = TRUE if len(a) < len(b) else FALSE
        for x, y in reversed(list(zip(a, b))):
            result = or_((less(context, x, y), and_((equal(context, x, y), result))))
        return result
    if isinstance(a, Choice) or isinstance(b, Choice):
        pairs = joint(context, [listed(context, a), listed(context, b)])
        if all(map(is_constant, pairs.values[0])):
            return as_expr(context, over(context, pairs, lambda p: less(context, *p) is TRUE))
    raise Mismatch(f"{kind(a)} and {kind(b)} cannot be put in order")


def code(context: Context, value: Value) -> Expr:
    """A number that is the same for two constants or choices just when they are equal."""
    choice = value if isinstance(value, Choice) else Choice(FALSE, [value])
    context.spend(len(choice.values) // 2)
    codes = [context.codes.setdefault(as_key(v), len(context.codes)) for v in choice.values]
    return expr.table(choice.index, codes, choice.index.lo)


def all_different(context: Context, found: list[tuple[Expr, Value]]) -> Expr:
    values = [value for _, value in found]
    if all(present is TRUE for present, _ in found):
        if all(map(is_number, values)):
            return expr.distinct(as_expr(context, value) for value in values)
        if all(isinstance(v, Choice) or is_key(v) for v in values):
            return expr.distinct(code(context, value) for value in values)
    return and_(
        not_(and_((here, there, equal(context, a, b))))
        for i, (here, a) in enumerate(found)
        for there, b in found[:i]
    )


def as_set(context: Context, found: list[tuple[Expr, Value]]) -> Value:
    """The entries without their repeats."""
    if all(present is TRUE and is_constant(item) for present, item in found):
        return Set(as_key(item) for _, item in found)
    kept = []
    for i, (present, item) in enumerate(found):
        earlier = or_(and_((there, equal(context, item, other))) for there, other in found[:i])
        kept.append((and_((present, not_(earlier))), item))
    return Filtered([entry for entry in kept if entry[0] is not FALSE], is_set=True)


def positions(context: Context, found: list[tuple[Expr, Value]]) -> list[Expr]:
    """How many entries are present before each one, and then in all."""
    counts = [FALSE]
    for present, _ in found:
        context.spend(len(counts[-1].args))
        counts.append(expr.add(counts[-1], present))
    return counts


def _refuse_two_enums(a: Value, b: Value) -> None:
    if isinstance(a, Symbol | Choice) and isinstance(b, Symbol | Choice):
        left, right = kinds(a), kinds(b)
        if not left & right and all(k.startswith("a symbol") for k in left | right):
            hint = "compare symbols of one enum, or declare them all in one"
            raise Mismatch(f"{kind(a)} can never equal {kind(b)}", hint=hint)


def _contains(context: Context, collection: Value, item: Value) -> Expr:
    if isinstance(item, Choice) and is_constant(collection):
        return as_expr(
            context, over(context, item, lambda x: _contains(context, collection, x) is TRUE)
        )
    if isinstance(collection, Choice) and is_constant(item):
        return as_expr(
            context, over(context, collection, lambda c: _contains(context, c, item) is TRUE)
        )
    if isinstance(collection, Grid):
        raise Mismatch("`in` cannot look into a grid", hint="write `p in cells(grid)`")
    if isinstance(collection, str):
        if not isinstance(item, str):
            raise Mismatch(f"only a string can be in a string, not {kind(item)}")
        context.spend(len(collection) // 200)
        return TRUE if item in collection else FALSE
    if isinstance(collection, range) and isinstance(item, Expr):
        return expr.within(item, collection.start, collection.stop - 1)
    if isinstance(collection, range) and is_constant(item):
        return TRUE if isinstance(item, int) and int(item) in collection else FALSE
    if is_key(item):
        if isinstance(collection, Set | dict):
            return TRUE if item in collection else FALSE
        if isinstance(collection, list) and (members := context.members(collection)) is not None:
            return TRUE if item in members else FALSE
    return or_(and_((there, equal(context, item, x))) for there, x in entries(context, collection))


def _subset(context: Context, a: Value, b: Value) -> Expr:
    return and_(or_((not_(there), _contains(context, b, x))) for there, x in entries(context, a))


def _same_sequence(
    context: Context, a: list[tuple[Expr, Value]], b: list[tuple[Expr, Value]]
) -> Expr:
    if all(present is TRUE for present, _ in a + b):
        return equal(context, tuple(x for _, x in a), tuple(y for _, y in b))
    at_a, at_b = positions(context, a), positions(context, b)
    clashes = [not_(equal(context, at_a[-1], at_b[-1]))]
    for (here, x), i in zip(a, at_a):
        for (there, y), j in zip(b, at_b):
            clashes.append(and_((here, there, equal(context, i, j), not_(equal(context, x, y)))))
    return not_(or_(clashes))


def _has_runs(context: Context, cells: Sequence[Expr], clue: Value) -> Expr:
    """Reads the cells with an automaton, whose state is the position in the shortest match."""
    lengths: list[Value] = items(context, clue) if isinstance(clue, list | range) else [None]
    if not all(kind(n) == NUMBER and is_constant(n) for n in lengths):
        raise Mismatch("the runs of variables can only be compared with a list of fixed numbers")
    if min(lengths, default=1) < 1 or sum(lengths) + len(lengths) - 1 > len(cells):
        return FALSE
    pattern = [0] + [bit for n in lengths for bit in [1] * n + [0]]
    dead, last = len(pattern), len(pattern) - 2  # a match ends at `last` or in the gap after it
    state = FALSE
    for done, cell in enumerate(cells, 1):
        context.spend(2 * dead)
        moves = []
        for at in range(dead + 1):
            for bit in 0, 1:
                stays = at < dead and bit == pattern[at] == 0
                to = at if stays else at + 1 if pattern[at + 1 : at + 2] == [bit] else dead
                moves.append(to if last - to <= len(cells) - done else dead)
        state = expr.table(expr.linear(((2, state), (1, cell))), moves)
    return expr.table(state, [last <= at < dead for at in range(dead + 1)])
