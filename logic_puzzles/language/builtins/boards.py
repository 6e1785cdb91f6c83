"""The built-ins for boards. A cell is a tuple of integers: a pair, or a triple in space."""

from collections.abc import Iterator
from itertools import combinations, permutations, product
from operator import add, sub

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, TRUE, and_, or_
from logic_puzzles.core.values import Grid, Set, Table
from logic_puzzles.language.builtins.entry import Builtin
from logic_puzzles.language.ground import comparison
from logic_puzzles.language.ground.arithmetic import combine
from logic_puzzles.language.ground.comparison import contains
from logic_puzzles.language.ground.context import Context
from logic_puzzles.language.ground.kinds import (
    Array,
    Choice,
    Entries,
    Filtered,
    FlagSet,
    as_list,
    bounded_list,
    flag_set,
    is_constant,
    kinds,
)
from logic_puzzles.language.ground.sets import members_of
from logic_puzzles.language.ground.symbolic import as_choice, over, select_at
from logic_puzzles.language.plain.comparison import equal
from logic_puzzles.language.plain.meter import Meter
from logic_puzzles.language.plain.values import (
    Value,
    WrongKind,
    board,
    kind,
    positions,
    show,
)
from logic_puzzles.language.syntax import types
from logic_puzzles.language.syntax.tree import Node
from logic_puzzles.language.syntax.types import Type, of

Point = tuple[int, ...]


def cells(meter: Meter, grid: Value) -> list[Value]:
    found = grid.cells() if isinstance(grid, Table) else list(board(grid))
    meter.room(len(found))
    return found


def filled(_: Meter, table: Value) -> Set:
    if not isinstance(table, Table):
        hint = "declare it as `param name: table(VALUES) = ...`"
        raise WrongKind(f"a table should stand here, not {kind(table)}", hint=hint)
    return Set(table)


def find(meter: Meter, grid: Value, what: Value) -> Value:
    """The one cell that holds `what`, or one of its characters."""
    wanted = {what, *what} if isinstance(what, str) else None
    found = [
        cell
        for cell, item in board(grid).items()
        if (isinstance(item, str) and item in wanted if wanted else equal(meter, item, what))
    ]
    if len(found) == 1:
        return found[0]
    where = f": {', '.join(map(show, found[:5]))}" if found else ""
    error = WrongKind(
        f"`find` needs one cell that holds {show(what)}, and finds {len(found)}{where}"
    )
    if isinstance(grid, Grid) and grid.places:
        row, column = found[1] if found else (0, 0)
        error.place = grid.places[row]._replace(column=grid.places[row].column + column)
    raise error


def neighbours(meter: Meter, cell: Value, among: Value) -> list[Point]:
    members = membership(meter, among)
    return [other for other in beside(as_cell(cell)) if other in members]


def around(meter: Meter, cell: Value, among: Value) -> list[Point]:
    members = membership(meter, among)
    block = product(*((x - 1, x, x + 1) for x in as_cell(cell)))
    return [other for other in block if other in members and other != cell]


def edges(meter: Meter, among: Value) -> Set:
    members = membership(meter, among)
    meter.room(len(members))
    cells = sorted(map(as_cell, members))
    return meter.weigh(Set(Set((p, q)) for p in cells for q in beside(p) if q > p and q in members))


def ray(meter: Meter, cell: Value, step: Value, among: Value) -> list[Point]:
    members = membership(meter, among)
    if len(as_cell(cell)) != len(as_cell(step)) or not any(step):
        raise WrongKind(f"{show(step)} is no step away from {show(cell)}")
    found = []
    while (cell := _moved(cell, step)) in members:
        found.append(cell)
    meter.room(len(found))
    return found


def placements(meter: Meter, shape: Value, among: Value) -> list[Set]:
    members = membership(meter, among)
    own, anchors = list(map(as_cell, membership(meter, shape))), list(map(as_cell, members))
    if not own:
        raise WrongKind("a shape has at least one cell")
    if len(set(map(len, own + anchors))) > 1:
        raise WrongKind("the shape and the cells differ in their number of dimensions")
    found = []
    for offsets in dict.fromkeys(_orientations(own)):
        for anchor in anchors:
            meter.tick()
            covered = [_moved(anchor, offset) for offset in offsets]
            if all(cell in members for cell in covered):
                meter.room(len(covered))
                found.append(Set(covered))
    return meter.weigh(found)


def _moved(cell: Point, step: Point) -> Point:
    return (cell[0] + step[0], cell[1] + step[1]) if len(cell) == 2 else tuple(map(add, cell, step))


def _orientations(shape: list[Point]) -> Iterator[tuple[Point, ...]]:
    """Each way to lay the shape, as the offsets of its cells from the first in reading order."""
    dimensions = len(shape[0])
    for axes in permutations(range(dimensions)):
        swaps = sum(a > b for a, b in combinations(axes, 2))
        for signs in product((1, -1), repeat=dimensions):
            is_mirrored = (swaps + signs.count(-1)) % 2
            if dimensions < 3 or not is_mirrored:  # a solid cannot be flipped over
                laid = sorted(tuple(s * cell[a] for s, a in zip(signs, axes)) for cell in shape)
                yield tuple(tuple(map(sub, cell, laid[0])) for cell in laid)


def beside(cell: Point) -> list[Point]:
    """The cells that share a side with it, in the order of `directions`."""
    if len(cell) == 2:
        r, c = cell
        return [(r, c + 1), (r, c - 1), (r + 1, c), (r - 1, c)]
    axes = reversed(range(len(cell)))
    return [(*cell[:a], cell[a] + step, *cell[a + 1 :]) for a in axes for step in (1, -1)]


def as_cell(value: Value) -> Point:
    if isinstance(value, tuple) and 2 <= len(value) <= 3:
        if isinstance(value[0], int) and isinstance(value[1], int) and isinstance(value[-1], int):
            return value
    raise WrongKind(f"a cell should stand here, not {kind(value)}", hint="write `(row, column)`")


def membership(meter: Meter, collection: Value) -> dict[Value, Value]:
    """The different items of a collection, as the keys of a dict."""
    if isinstance(collection, Set):
        return collection.members
    if isinstance(collection, Grid | Table):
        raise WrongKind(
            f"cells should stand here, not {kind(collection)}", hint="write `cells(grid)`"
        )
    return meter.derived(positions, collection)


def _ground_cells(context: Context, _: Node, grid: Value) -> Value:
    return list(grid.variables if isinstance(grid, Array) else comparison.board(context, grid))


def _ground_find(context: Context, node: Node, grid: Value, what: Value) -> Value:
    if isinstance(grid, Choice):
        return NotImplemented
    if isinstance(what, Choice):
        return over(context, what, lambda each: _ground_find(context, node, grid, each))
    wanted = [what, *what] if isinstance(what, str) else [what]
    held = comparison.board(context, grid).items()
    tests = {p: or_(comparison.equal(context, item, x) for x in wanted) for p, item in held}
    tests = {cell: test for cell, test in tests.items() if test is not FALSE}
    count = expr.linear((1, test) for test in tests.values())
    context.need(expr.eq(count, 1), "no one cell holds it")
    return select_at(context, expr.linear(enumerate(tests.values())), list(tests))


def _origin(cell: Value) -> Point:
    """The cell of zeros that has as many parts."""
    found = kinds(cell)
    return (0, 0) if "a pair" in found else (0, 0, 0) if "a tuple of 3" in found else as_cell(0)


def _stepped(context: Context, node: Node, cell: Value, steps: list[Point], among: Value) -> Value:
    found = [combine(context, "+", cell, step, node) for step in steps]
    there = [(contains(context, among, other), other) for other in found]
    return as_list([entry for entry in there if entry[0] is not FALSE])


def _ground_neighbours(context: Context, node: Node, cell: Value, among: Value) -> Value:
    return _stepped(context, node, cell, beside(_origin(cell)), among)


def _ground_around(context: Context, node: Node, cell: Value, among: Value) -> Value:
    steps = [step for step in product((-1, 0, 1), repeat=len(_origin(cell))) if any(step)]
    return _stepped(context, node, cell, steps, among)


def _ground_edges(context: Context, _: Node, among: Value) -> Value:
    members = members_of(context, among)
    return flag_set(
        {link: and_(map(members.__getitem__, link)) for link in edges(context, Set(members))}
    )


def _ground_ray(context: Context, node: Node, cell: Value, step: Value, among: Value) -> Value:
    if not is_constant(step):
        choice = as_choice(context, step)
        if choice is None:
            return NotImplemented
        return over(context, choice, lambda each: _ground_ray(context, node, cell, each, among))
    ray(context, _origin(cell), step, ())  # which refuses what is no step
    found: Entries = []
    there, members = TRUE, members_of(context, among)
    # From a constant cell it ends at the first miss, and the whole board need not be read.
    axes = () if is_constant(cell) else zip(*map(as_cell, members))
    for _ in range(max((max(axis) - min(axis) + 1 for axis in axes), default=len(members))):
        cell = combine(context, "+", cell, step, node)
        if (there := and_((there, contains(context, among, cell)))) is FALSE:
            break
        found.append((there, cell))
    return bounded_list(expr.linear((1, x) for x, _ in found), [item for _, item in found], found)


def _ground_placements(context: Context, _: Node, shape: Value, among: Value) -> Value:
    if not is_constant(shape) or not isinstance(among, FlagSet) or among.order:
        return NotImplemented
    found = placements(context, shape, Set(among.members))
    return Filtered([(and_(map(among.holds, each)), each) for each in found])


def _cells_type(_: Type, *given: Type) -> Type:
    return of("list", types.items(given[-1]))


ENTRIES = [
    Builtin("cells", cells, lambda grid: of("list", types.board(grid)[0]), _ground_cells),
    Builtin("filled", filled, lambda grid: of("set", types.board(grid)[0])),
    Builtin("find", find, lambda grid, _: types.board(grid)[0], _ground_find, by_table=False),
    Builtin("neighbours", neighbours, _cells_type, _ground_neighbours),
    Builtin("around", around, _cells_type, _ground_around),
    Builtin("edges", edges, lambda among: of("set", of("set", types.items(among))), _ground_edges),
    Builtin("ray", ray, _cells_type, _ground_ray),
    Builtin(
        "placements",
        placements,
        lambda _, among: of("list", of("set", types.items(among))),
        _ground_placements,
    ),
]
