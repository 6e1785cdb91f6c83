"""What the ground rules say about a puzzle's look: its givens, regions, signs and margins."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr, Op, as_range, conjuncts, eq, neg, not_, reads, terms, walk
from logic_puzzles.core.puzzle import Puzzle
from logic_puzzles.core.values import Cell
from logic_puzzles.core.words import word
from logic_puzzles.views.scene import Link, beside, extent, patches

_LARGEST = 600  # nodes in a condition on one region; a larger one is not looked into
_SEARCHED = 50_000  # nodes of the rules, in which a call is looked for
_ORDERS = {(None, -1): "<>", (None, 0): "≤≥", (1, None): "><", (0, None): "≥≤"}  # by a - b
_FAR_SIDES = "right|east", "bottom|below|south"  # in the name of a list of clues


def fixed(conditions: Iterable[Expr]) -> dict[int, int]:
    """The variables to which the conditions give a value outright."""
    found = {}
    for x in (part for condition in conditions for part in conjuncts(condition)):
        if x.op is Op.VAR:
            found[x.data] = 1
        elif x.op in (Op.EQ, Op.NOT) and x.args[0].op is Op.VAR:
            found[x.args[0].data] = x.data if x.op is Op.EQ else 0
    return found


class Partition(NamedTuple):
    areas: dict[Cell, int]  # the number of each cell's area
    totals: dict[Cell, str]  # what an area must come to, at its first cell


def partitions(
    puzzle: Puzzle, cell_of: Mapping[int, Cell], are_numbers: bool
) -> Iterator[Partition]:
    """The boxes or cages of each rule whose parts read separate, connected sets of cells.

    Whole rows and columns do not count. The sets must cover the board, or else all have totals.
    """
    board = set(cell_of.values())
    rows, columns = extent(board)
    for rule in puzzle.rules:
        found, known = Partition({}, {}), set[frozenset[Cell]]()
        for part in conjuncts(rule.condition):
            nodes = list(islice(walk([part]), _LARGEST))
            area = frozenset(cell_of[x.data] for x in nodes if x.op is Op.VAR and x.data in cell_of)
            if len(nodes) == _LARGEST or not area:
                break
            down, across = map(len, extent(area))
            if (down, across) in ((1, len(columns)), (len(rows), 1)) or area == board:
                continue
            if area not in known:
                is_taken = any(cell in found.areas for cell in area)
                if is_taken or len(next(patches(dict.fromkeys(area)))) < len(area):
                    break
                known.add(area)
                found.areas.update(dict.fromkeys(area, len(known)))
            if are_numbers and (total := _label(part, cell_of)):
                found.totals[min(area)] = total
        else:
            is_whole = len(found.areas) == len(board) or len(found.totals) == len(known)
            if is_whole and 1 < len(known) < len(found.areas):
                yield found._replace(totals=_brief(found))


def _brief(partition: Partition) -> dict[Cell, str]:
    """Its totals, which need no sign where all are sums. That of a lone cell never does."""
    areas, totals = partition
    sizes = Counter(areas.values())
    are_sums = len(totals) == len(sizes) and all(text[-1] == "+" for text in totals.values())
    return {p: x[:-1] if are_sums or sizes[areas[p]] == 1 else x for p, x in totals.items()}


def _label(condition: Expr, cell_of: Mapping[int, Cell]) -> str | None:
    """The sum, product, difference or quotient that some cells must have, with its sign."""
    cases = condition.args if condition.op is Op.OR else [*map(not_, conjuncts(not_(condition)))]
    if len(cases) == 2:  # the two cells in either order
        return _either_way(cases, cell_of)
    if condition.op is not Op.EQ:
        return None
    pairs, constant = terms(condition.args[0])
    total, operands = condition.data - constant, [x for _, x in pairs]
    if any(factor != 1 for factor, _ in pairs):
        return None
    if _are_cells(operands, cell_of):
        return f"{total}+"
    x, *others = operands
    if not others and x.op is Op.MUL and _are_cells(_factors(x), cell_of):
        return f"{total}×"
    if not others and x.op is Op.MAX and len(x.args) == 2 and x.args[1] is neg(x.args[0]):  # abs
        return _either_way([eq(difference, total) for difference in x.args], cell_of)
    return None


def _factors(x: Expr) -> list[Expr]:
    return [y for operand in x.args for y in _factors(operand)] if x.op is Op.MUL else [x]


def _either_way(cases: Sequence[Expr], cell_of: Mapping[int, Cell]) -> str | None:
    """The label of a difference, as in `a - b == 2 or b - a == 2`, or of such a quotient."""
    equations = []  # each as a == times * b + more
    for x in cases:
        pairs, constant = terms(x.args[0]) if x.op is Op.EQ else ([], 0)
        if len(pairs) != 2 or not _are_cells([y for _, y in pairs], cell_of):
            return None
        orders, rest = (pairs, pairs[::-1]), x.data - constant
        equations.append({(a, b, -k * j, k * rest) for (k, a), (j, b) in orders if abs(k) == 1})
    for a, b, times, more in equations[0]:
        if (b, a, times, more) in equations[1] and (
            (times == 1 and more > 0) or (times > 1 and more == 0)
        ):
            return f"{more}−" if more else f"{times}÷"
    return None


def _are_cells(operands: Sequence[Expr], cell_of: Mapping[int, Cell]) -> bool:
    """Whether they are the variables of different cells."""
    is_each = all(x.op is Op.VAR and x.data in cell_of for x in operands)
    return is_each and len(set(operands)) == len(operands)


def uses(puzzle: Puzzle, operation: type) -> bool:
    """Whether the rules call an operation of that kind, near their beginning."""
    nodes = islice(walk(rule.condition for rule in puzzle.rules), _SEARCHED)
    return any(x.op is Op.CALL and isinstance(x.data, operation) for x in nodes)


def signs(puzzle: Puzzle, cell_of: Mapping[int, Cell]) -> dict[Link, str]:
    """What the rules say of the order of neighbours, if they say it of at least two pairs.

    A rule that also orders cells which are not neighbours has no signs, as some would be missing.
    """
    found: dict[Link, str] = {}
    for rule in puzzle.rules:
        orders = filter(None, (_order(part, cell_of) for part in conjuncts(rule.condition)))
        said = {(p, q) if p < q else (q, p): sign[q < p] for p, q, sign in orders}
        if all(q in beside(p) for p, q in said):
            found |= said
    return found if len(found) > 1 else {}


def _order(condition: Expr, cell_of: Mapping[int, Cell]) -> tuple[Cell, Cell, str] | None:
    """Two cells, with the sign from the first to the second and the same sign mirrored."""
    span = as_range(condition)
    if not span or span.operand.op is not Op.SUM or len(span.operand.args) != 2:
        return None
    (a, b), (factors, constant) = span.operand.args, span.operand.data
    if factors not in ((1, -1), (-1, 1)) or not _are_cells((a, b), cell_of):
        return None
    a, b = (a, b)[:: factors[0]]
    bounds = tuple(end if end is None else end - constant for end in span[1:])  # of a - b
    return (cell_of[a.data], cell_of[b.data], _ORDERS[bounds]) if bounds in _ORDERS else None


def margins(puzzle: Puzzle, cell_of: Mapping[int, Cell]) -> dict[str, dict[int, list[str]]]:
    """The lists among the parameters of which the rules apply one item to each row or column."""
    lengths = set(map(len, extent(cell_of.values())))
    names = [
        name
        for name, value, _ in puzzle.source.parameters
        if isinstance(value, list) and len(value) in lengths and not any(map(_has_cell, value))
    ]
    found: dict[tuple[str, int], dict[int, list[str]]] = {}
    for rule in puzzle.rules if names else ():
        for instance in puzzle.source.instances(rule, Budget()):
            for name in names:
                clues = [x for item, x in instance.clues.items() if item.startswith(f"{name}[")]
                if len(clues) == 1 and (line := _line_of(instance.condition, cell_of)):
                    words = list(map(word, clues[0] if isinstance(clues[0], list) else clues))
                    found.setdefault((name, line[0]), {})[line[1]] = words
    sides = [_side(*key) for key in found]
    return {side: clues for side, clues in zip(sides, found.values()) if sides.count(side) == 1}


def _has_cell(value: Any) -> bool:
    """Whether it is, or holds, something that names a place of its own."""
    return isinstance(value, tuple) or (isinstance(value, list) and any(map(_has_cell, value)))


def _line_of(condition: Expr, cell_of: Mapping[int, Cell]) -> tuple[int, int] | None:
    """The axis and the number of the one row or column of which it reads several cells."""
    cells = {cell_of[i] for i in reads(condition) if i in cell_of}
    lines = [(axis, {cell[axis] for cell in cells}) for axis in (0, 1) if len(cells) > 1]
    return next(((axis, min(numbers)) for axis, numbers in lines if len(numbers) == 1), None)


def _side(name: str, axis: int) -> str:
    """Clues stand before their row or column, unless their name says otherwise."""
    is_after = re.search(f"(^|_)({_FAR_SIDES[axis]})", name, re.IGNORECASE)
    return (("left", "right"), ("top", "bottom"))[axis][bool(is_after)]
