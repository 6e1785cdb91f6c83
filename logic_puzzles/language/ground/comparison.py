"""Equality, order and membership, as conditions on the state."""

import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op, and_, not_, or_
from logic_puzzles.core.values import GappedRow, Grid, Set, Symbol, Table, is_key
from logic_puzzles.language.ground.context import LARGE, Context
from logic_puzzles.language.ground.kinds import (
    Array,
    BoundedList,
    Choice,
    Entries,
    Filtered,
    FlagSet,
    ListOrSet,
    Runs,
    Value,
    VaryingRange,
    are_cells,
    are_keys,
    is_constant,
    is_number,
    kind,
    kinds,
    settled,
)
from logic_puzzles.language.ground.regions import VaryingRegion
from logic_puzzles.language.ground.runs import has_runs
from logic_puzzles.language.ground.sequences import packed, positions
from logic_puzzles.language.ground.symbolic import (
    as_expr,
    entries,
    identity,
    items,
    joint,
    mapped,
    over,
    spread,
    tabulated,
    unordered,
)
from logic_puzzles.language.plain import comparison as plain
from logic_puzzles.language.plain import values
from logic_puzzles.language.plain.values import Family, WrongKind, as_keys, is_rows

_MANY_CELLS, _SPARSEST = 9, 16

_SEQUENCES = (list, range, Filtered, Family)
_MOST_PACKED = 2_000_000  # entries in the tables of a set packing
_ATOMS = (int, str, Symbol)


def compare(context: Context, symbol: str, a: Value, b: Value) -> Expr:
    if symbol in ("==", "!="):
        result = equal(context, a, b)
        return result if symbol == "==" else not_(result)
    if symbol in ("in", "not in"):
        result = contains(context, b, a)
        return result if symbol == "in" else not_(result)
    if symbol[0] == ">":
        a, b = b, a
    if symbol[1:] != "=":
        return less(context, a, b)
    return subset(context, a, b) if _are_sets(a, b) else not_(less(context, b, a))


def equal(context: Context, a: Value, b: Value) -> Expr:
    if isinstance(a, _ATOMS) and isinstance(b, _ATOMS):
        return TRUE if a == b else FALSE
    if is_number(a) and is_number(b):
        return same_number(as_expr(context, a), as_expr(context, b))
    context.tick()
    if ListOrSet in (type(a), type(b)):
        message = "this is a set in some states and a list in others, so it cannot be compared"
        raise PuzzleError(message, hint="convert it with `set(...)` or `list(...)`")
    for special in Runs, Choice, Array:
        if isinstance(b, special):
            a, b = b, a
        if isinstance(a, special):
            return _SPECIAL[special](context, a, b)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return and_(equal(context, x, y) for x, y in zip(a, b)) if len(a) == len(b) else FALSE
    if _are_sets(a, b):
        return _same_set(context, a, b)
    if isinstance(a, dict) and isinstance(b, dict):
        return and_(equal(context, a[k], b[k]) for k in a) if a.keys() == b.keys() else FALSE
    if all(isinstance(x, _SEQUENCES) and kind(x) != "a set" for x in (a, b)):
        return _same_sequence(context, a, b)
    return FALSE


def same_number(a: Expr, b: Expr) -> Expr:
    if b.op is Op.CONST and a.op is not Op.SUM:
        return expr.eq(a, b.data)
    return expr.eq(expr.sub(a, b), 0)


def _choice_equals(context: Context, a: Choice, b: Value) -> Expr:
    if is_key(b) and a.positions:
        return expr.eq(a.index, a.positions[b]) if b in a.positions else FALSE
    if is_constant(b):
        return as_expr(context, tabulated(context, plain.equal, [a, b]))
    if isinstance(b, Choice) and a.has_keys and b.has_keys:
        return _same_choice(context, a, b)
    if isinstance(parts := spread(context, a), tuple):
        return equal(context, parts, b)
    if GappedRow in a.forms:  # undefined only where such a row is picked
        return as_expr(context, over(context, a, lambda x: equal(context, x, b)))
    chosen = enumerate(a.values, a.index.lo)
    return or_(and_((expr.eq(a.index, i), equal(context, x, b))) for i, x in chosen)


def _same_choice(context: Context, a: Choice, b: Choice) -> Expr:
    """If one of them is a variable as it stands, the other is put into that variable's codes."""
    if a.index is b.index:
        return expr.table(a.index, list(map(operator.eq, a.values, b.values)), a.index.lo)
    if a.index.op is Op.VAR and a.positions and b.index.op is not Op.VAR:
        a, b = b, a
    if not (at := b.positions) or (a.values is not b.values and b.index.op is not Op.VAR):
        return same_number(code(context, a), code(context, b))
    if a.values is b.values and a.index.lo == b.index.lo:
        return same_number(a.index, b.index)
    absent, key = b.index.lo - 1, ("codes", id(b.values), b.index.lo)
    own = mapped(context, a, lambda _: b, key, lambda each: [at.get(x, absent) for x in each])
    return same_number(as_expr(context, own), b.index)


def _array_equals(context: Context, a: Array, b: Value) -> Expr:
    """An array is compared by its indexes with a dict or a grid, and else by its items in order."""
    over_cells = isinstance(next(iter(a.variables), None), tuple)
    in_rows = over_cells and is_rows(b) and len(b) != len(a.variables)
    if (isinstance(b, Grid) or (in_rows and b)) and not _fills_a_rectangle(a):
        hint = "compare cell by cell, as in `all(a[p] == ... for p in cells(a))`"
        message = "an array can equal a grid only if its indexes are all its cells, from `(0, 0)`"
        raise WrongKind(message, hint=hint)
    if isinstance(b, dict) or in_rows:
        return equal(context, board(context, a), board(context, b))
    if over_cells and is_rows(b) and all(len(row) == 1 for row in b):
        b = [row[0] for row in b]
    if isinstance(b, Array | tuple):
        b = items(context, b)
    if kind(b) not in ("a list", "a range"):
        hint = "compare its items, as in `all(a[i] == 0 for i in ...)`"
        raise WrongKind(f"an array can never equal {kind(b)}", hint=hint)
    return equal(context, items(context, a), b)


def board(context: Context, grid: Value) -> dict[Value, Value]:
    """A grid, a rectangular list of lists or an array, from its cells to what they hold."""
    if isinstance(grid, Array):
        return dict(zip(grid.variables, items(context, grid)))
    if not isinstance(grid, list | dict) and not is_constant(grid):
        raise WrongKind(f"a grid should stand here, not {kind(grid)} that depends on the state")
    return values.board(grid)


def _fills_a_rectangle(array: Array) -> bool:
    """Whether its indexes are the cells of a grid of some size."""
    cells = array.variables
    if not all(kind(p) == "a pair" and is_number(p[0]) and is_number(p[1]) for p in cells):
        return False
    rows, columns = ({p[axis] for p in cells} for axis in (0, 1))
    from_zero = all(numbers == set(range(len(numbers))) for numbers in (rows, columns))
    return from_zero and len(cells) == len(rows) * len(columns)


def _runs_equal(context: Context, runs: Runs, clue: Value) -> Expr:
    if isinstance(clue, Choice):
        return as_expr(context, over(context, clue, lambda each: _runs_equal(context, runs, each)))
    if kind(clue) not in ("a list", "a range", "an array"):
        return FALSE
    return has_runs(context, runs.conditions, packed(context, clue))


_SPECIAL: dict[type, Callable[[Context, Value, Value], Expr]] = {
    Runs: _runs_equal,
    Choice: _choice_equals,
    Array: _array_equals,
}


def _are_sets(a: Value, b: Value) -> bool:
    return not is_number(a) and kind(a) == kind(b) == "a set"


def _same_set(context: Context, a: Value, b: Value) -> Expr:
    if isinstance(a, VaryingRegion) and isinstance(b, VaryingRegion) and (same := a.equals(b)):
        return same
    if isinstance(a, Set | FlagSet) and isinstance(b, Set | FlagSet):
        either = {**a.members, **b.members}
        return and_(same_number(contains(context, a, x), contains(context, b, x)) for x in either)
    return and_((subset(context, a, b), subset(context, b, a)))


def _same_sequence(context: Context, a: Value, b: Value) -> Expr:
    if Filtered in (type(a), type(b)):
        return _same_entries(context, entries(context, a), entries(context, b))
    a, b = sorted((packed(context, a), packed(context, b)), key=lambda x: -x.length.lo)
    if (same := same_number(a.length, b.length)) is FALSE:
        return FALSE
    pairs = zip(a.entries, b.slots)
    return and_((same, *(or_((not_(there), equal(context, x, y))) for (there, x), y in pairs)))


def _same_entries(context: Context, a: Entries, b: Entries) -> Expr:
    at_a, at_b = positions(context, a), positions(context, b)
    clashes = [not_(equal(context, at_a[-1], at_b[-1]))]
    for (here, x), i in zip(a, at_a):
        for (there, y), j in zip(b, at_b):
            clashes.append(and_((here, there, equal(context, i, j), not_(equal(context, x, y)))))
    return not_(or_(clashes))


def less(context: Context, a: Value, b: Value) -> Expr:
    context.tick()
    if is_constant(a) and is_constant(b):
        return TRUE if plain.less(context, a, b) else FALSE
    if is_number(a) and is_number(b):
        return expr.le(expr.sub(as_expr(context, a), as_expr(context, b)), -1)
    if _are_sets(a, b):
        return and_((subset(context, a, b), not_(subset(context, b, a))))
    a, b = spread(context, a), spread(context, b)
    are_lists = kind(a) == kind(b) == "a list" and not all(type(x) is Choice for x in (a, b))
    if are_lists or (isinstance(a, tuple) and isinstance(b, tuple)):
        return _lexicographic(context, packed(context, a), packed(context, b))
    if Choice in (type(a), type(b)):
        if (found := tabulated(context, plain.less, [a, b])) is not NotImplemented:
            return as_expr(context, found)
    raise WrongKind(f"{kind(a)} and {kind(b)} cannot be put in order")


def _lexicographic(context: Context, a: BoundedList, b: BoundedList) -> Expr:
    """Whether `a` comes first. As in Python, only the first pair that differs needs an order."""
    pairs: list[tuple[Expr, Expr]] = []
    with context.branch() as tied:
        for (here, x), (there, y) in zip(a.entries, b.entries):
            differs, before = and_((here, there, not_(equal(context, x, y)))), FALSE
            if differs is not FALSE:
                with context.branch(differs):
                    before = and_((here, there, less(context, x, y)))
            pairs.append((before, not_(differs)))
            if differs is TRUE:
                break
            tied.assume(not_(differs))
    result = expr.le(expr.sub(a.length, b.length), -1)
    for before, same in reversed(pairs):
        result = or_((before, and_((same, result))))
    return result


def code(context: Context, value: Value) -> Expr:
    """A number that is the same for two constants or choices just when they are equal."""
    choice = value if isinstance(value, Choice) else Choice(FALSE, [value])
    if "code" not in choice.memo:
        codes = [context.codes.setdefault(v, len(context.codes)) for v in as_keys(choice.values)]
        choice.memo["code"] = expr.table(choice.index, codes, choice.index.lo)
    found: Expr = choice.memo["code"]
    return found


def all_different(context: Context, found: Entries) -> Expr:
    held = [value for _, value in found]
    if all(present is TRUE for present, _ in found):
        if all(map(is_number, held)):
            return expr.distinct(as_expr(context, value) for value in held)
        if all(v.has_keys if isinstance(v, Choice) else is_key(v) for v in held):
            covering = None if context.has_moves else _as_packing(context, held)
            return covering or expr.distinct(code(context, value) for value in held)
    return not_(
        or_(and_((here, again)) for (here, _), again in zip(found, repeats(context, found)))
    )


def _as_packing(context: Context, held: Sequence[Value]) -> Expr | None:
    """`distinct` as set packing, where one choice, such as a piece's place, gives several items.

    Each value is then taken at most once, and exactly once if there are none to spare.
    """
    pieces: dict[Expr, list[Collection[Value]]] = {}
    for item in held:
        choice = item if isinstance(item, Choice) else Choice(FALSE, [item])
        pieces.setdefault(choice.index, []).append(as_keys(choice.values))
    if all(len(rows) == 1 or index is FALSE for index, rows in pieces.items()):
        return None
    taken = dict.fromkeys(value for rows in pieces.values() for row in rows for value in row)
    if len(taken) * sum(len(rows[0]) for rows in pieces.values()) > _MOST_PACKED:
        return None
    terms: dict[Value, list[tuple[int, Expr]]] = {value: [] for value in taken}
    for index, rows in pieces.items():
        context.tick()
        times: dict[Value, list[int]] = defaultdict(([0] * len(rows[0])).copy)
        for row in rows:
            for at, value in enumerate(row):
                times[value][at] += 1
        for value, counts in times.items():
            terms[value].append((1, expr.table(index, counts, index.lo)))
    compare = expr.le if len(taken) > len(held) else expr.eq
    return and_(compare(expr.linear(each), 1) for each in terms.values())


def repeats(context: Context, found: Entries) -> Iterator[Expr]:
    """For each entry, the condition that an earlier one is there and equals it."""
    constants: dict[Value, Entries] = {}
    varying: Entries = []
    for at, (present, item) in enumerate(found):
        context.tick()
        alike = constants.setdefault(item, []) if is_key(item) else varying
        rivals = found[:at] if alike is varying else alike + varying
        yield or_(and_((there, equal(context, item, other))) for there, other in rivals)
        alike.append((present, item))


def contains(context: Context, collection: Value, item: Value) -> Expr:
    if is_key(item):
        if isinstance(collection, FlagSet):
            return collection.holds(item)
        if type(collection) in (Set, dict):
            return TRUE if item in collection else FALSE
    if isinstance(collection, Choice):
        if is_constant(item) or ("a string" in collection.kinds and isinstance(item, Choice)):
            return as_expr(context, tabulated(context, plain.is_in, [item, collection]))
        if GappedRow in collection.forms:
            collection = mapped(context, collection, _without_blanks)
    elif is_fixed(context, collection):
        if is_constant(item) or isinstance(collection, Grid | Table):
            return TRUE if plain.is_in(context, item, collection) else FALSE
        if isinstance(item, Choice):
            return _choice_in(context, item, collection)
        if isinstance(collection, str):
            raise WrongKind(f"only a string can be in a string, not {kind(item)}")
        if isinstance(collection, range) and isinstance(item, Expr):
            first, last = collection.start, collection.stop - 1
            context.has_huge_numbers |= max(abs(first), abs(last)) >= LARGE
            return expr.within(item, first, last)
        if context.has_moves and type(item) is tuple and len(item) == 2:
            if all(map(is_number, item)) and (box := context.derived(_box, collection)):
                return _cell_in(context, item, collection, box)
    if isinstance(item, Choice) and isinstance(collection, FlagSet | VaryingRange):
        return as_expr(context, over(context, item, lambda x: contains(context, collection, x)))
    if isinstance(collection, VaryingRange):
        ends = (collection.first, item), (item, collection.last)
        return and_(compare(context, "<=", *pair) for pair in ends) if is_number(item) else FALSE
    found = unordered(context, _without_blanks(collection))
    return or_(and_((there, equal(context, item, x))) for there, x in found)


def is_fixed(context: Context, value: Value) -> bool:
    """`is_constant`, which is remembered for a long list."""
    if type(value) is list and len(value) > 16:
        return context.derived(_is_constant, value)
    return is_constant(value)


def _is_constant(_: Context, value: Value) -> bool:
    return is_constant(value)


def _choice_in(context: Context, item: Choice, collection: Value) -> Expr:
    def in_bulk(each: Sequence[Value]) -> list[Value]:
        members = collection.members if isinstance(collection, Set) else set(collection)
        return list(map(members.__contains__, each))

    is_plain = isinstance(collection, Set) or (type(collection) is list and are_keys(collection))
    key = plain.is_in, identity(collection)
    quick = in_bulk if is_plain and item.has_keys else None
    found = mapped(context, item, lambda each: plain.is_in(context, each, collection), key, quick)
    return as_expr(context, found)


def _box(_: Context, collection: Value) -> tuple[range, range] | None:
    """The rows and the columns that a set or a list of cells spans, if it fills much of that."""
    if type(collection) not in (Set, list) or len(collection) < _MANY_CELLS:
        return None
    if not are_cells(collection):
        return None
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*collection))
    area = (rows.stop - rows.start) * (columns.stop - columns.start)
    return (rows, columns) if area <= _SPARSEST * len(collection) else None


def _cell_in(context: Context, cell: Value, cells: Value, box: tuple[range, range]) -> Expr:
    """Two tests of bounds and a look-up, in place of a comparison with each of the cells."""
    axes = [(as_expr(context, x), axis[0], axis[-1]) for x, axis in zip(cell, box)]
    inside = joint(context, [settled(expr.clamp(*axis)) for axis in axes])
    return and_((*(expr.within(*axis) for axis in axes), _choice_in(context, inside, cells)))


def _without_blanks(row: Value) -> Value:
    return [each for each in row if each is not None] if isinstance(row, GappedRow) else row


def subset(context: Context, a: Value, b: Value) -> Expr:
    return and_(or_((not_(there), contains(context, b, x))) for there, x in unordered(context, a))


def refuse_confusion(a: Value, b: Value) -> None:
    """Refuses a symbol against a string, or against a symbol of another enum.

    This is for values whose types are not declared, such as the items of `param given = []`.
    """
    if isinstance(a, str):
        a, b = b, a
    if not isinstance(a, Symbol | Choice):
        return
    first = a if isinstance(a, Symbol) else a.values[0]
    if not isinstance(first, Symbol) or not all(k.startswith("a symbol") for k in kinds(a)):
        return
    if isinstance(b, str) and isinstance(a, Choice):
        raise WrongKind(f"{kind(a)} can never equal a string", hint="write a symbol without quotes")
    if not kinds(a) & kinds(b) and all(k.startswith("a symbol") for k in kinds(b)):
        hint = "compare symbols of one enum, or declare them all in one"
        raise WrongKind(f"{kind(a)} can never equal {kind(b)}", hint=hint)
