"""Shares code among moves that differ only in their constants and in which variables they use.

Moves of one shape become one *family*, by anti-unification: where they differ, the family reads a
table at its row. An index on the variables that the moves ask about then lists the rows to try.

Moves that fill a region differ in which of its flags have become constants, wherever those stand.
So their shape leaves those flags out, and the family selects among them with tables.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate, chain, groupby
from typing import NamedTuple, assert_never

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op, literals
from logic_puzzles.core.graphs import InRegion, Subgraph
from logic_puzzles.core.operation import is_structure
from logic_puzzles.core.puzzle import Move, Puzzle
from logic_puzzles.engines.search.guards import any_fault, first_tests
from logic_puzzles.engines.search.translation import setting

_SPARSEST = 8  # entries of the index for each move that it lists, besides a few for each block
_FEW_KEYS = 32

Column = tuple[Expr, ...]  # the same part of each move of a family


class MoveFamily(NamedTuple):
    """Every expression may read `row`, the number of a move within the family."""

    row: Expr
    action: Expr
    fault: Expr
    guard: list[Expr]
    price: Expr
    effects: list[tuple[tuple[int, ...], Expr]]  # the variable of each row, and its new value


class IndexBlock(NamedTuple):
    """Moves that follow each other. They are listed under `first + sum(stride * variable)`."""

    first: int
    terms: Sequence[tuple[int, int]]  # a stride and a variable


class MoveTable(NamedTuple):
    families: list[MoveFamily]
    blocks: list[IndexBlock]
    starts: list[int]  # where the entries under each key start, and so where the last ones end
    entries: list[tuple[int, int]]  # a family and a row


class _Member(NamedTuple):
    move: Move
    roots: list[Expr]  # the fault, the price, the region, the effects, and the rest of the guard


def move_table(
    puzzle: Puzzle, moves: Sequence[Move], most: int, budget: Budget
) -> MoveTable | None:
    """None if the moves have more than `most` shapes."""
    shapes, blocks = _ShapeNumbers(), []
    members: list[list[_Member]] = []
    families: dict[Hashable, int] = {}
    listed: list[list[tuple[int, int]]] = []
    for numbers, run in _blocks(puzzle, moves):
        spans = [puzzle.variables[number][2:4] for number in numbers]
        *strides, keys = accumulate((hi - lo + 1 for lo, hi in spans), int.__mul__, initial=1)
        first = len(listed) - sum(stride * lo for stride, (lo, _) in zip(strides, spans))
        blocks.append(IndexBlock(first, [*zip(strides, numbers)]))
        listed += [[] for _ in range(keys)]
        for move, asked in run:
            budget.check()
            known = {number: asked[number] for number in numbers}
            member = _Member(move, _roots(move, known))
            shape = len(move.effects), *shapes.of(member.roots)
            if (family := families.setdefault(shape, len(families))) == len(members):
                if family == most:
                    return None
                members.append([])
            key = first + sum(stride * value for stride, value in zip(strides, known.values()))
            listed[key].append((family, len(members[family])))
            members[family].append(member)
    choice = len(puzzle.variables) + 1
    return MoveTable(
        [_family(alike, expr.var(choice, 0, len(alike) - 1), budget) for alike in members],
        blocks,
        [0, *accumulate(map(len, listed))],
        [*chain.from_iterable(listed)],
    )


def _asked(move: Move) -> dict[int, int]:
    """Values of variables, without which neither the guard nor a fault of the move holds."""
    if move.case:
        return dict(move.case)
    tests = sorted(first_tests(move), key=lambda x: x.op is not Op.EQ)
    return dict([*filter(None, map(setting, tests))][:1])


def _blocks(
    puzzle: Puzzle, moves: Sequence[Move]
) -> Iterator[tuple[list[int], list[tuple[Move, dict[int, int]]]]]:
    """Runs of moves that ask about the same variables, with those that are worth an index."""
    for numbers, group in groupby(zip(moves, map(_asked, moves)), lambda pair: sorted(pair[1])):
        run, indexed, keys = list(group), [], 1
        for number in numbers:
            size = puzzle.variables[number].hi - puzzle.variables[number].lo + 1
            if keys * size <= _FEW_KEYS + _SPARSEST * len(run):
                indexed.append(number)
                keys *= size
        yield indexed, run


def _roots(move: Move, known: dict[int, int]) -> list[Expr]:
    settled = set(known.items())
    guard = [x for x in literals(move.guard) if setting(x) not in settled]
    fault = any_fault(move)
    effects = [x for _, x in move.effects]
    if len(regions := {x.args[0] for x in effects if isinstance(x.data, InRegion)}) != 1:
        return [fault, move.price, FALSE, *effects, *guard]
    (region,) = regions
    effects = [region if isinstance(x.data, InRegion) or x in (FALSE, TRUE) else x for x in effects]
    return [fault, move.price, region, *effects, *guard]


def _flag_offsets(x: Expr) -> Hashable:
    """Of a subgraph of constants and flags, how far the flags' numbers are from their positions."""
    if not isinstance(x.data, Subgraph):
        return None
    offsets = set()
    for position, operand in enumerate(x.args):
        flag = operand.args[0] if operand.op is Op.NOT else operand
        if flag.op is Op.VAR:
            offsets.add((operand.op, flag.data - position))
        elif flag.op is not Op.CONST:
            return None
    return frozenset(offsets)


def _selected(conditions: Sequence[Expr], row: Expr) -> Expr:
    """The condition `conditions[row]`, where few of them differ."""
    return expr.or_(
        expr.and_((expr.table(row, [x is one for x in conditions]), one))
        for one in dict.fromkeys(conditions)
    )


class _ShapeNumbers:
    """Gives one number to all the expressions that `_merged` can make into one."""

    def __init__(self) -> None:
        self._known: dict[Expr, int] = {}
        self._numbers: dict[Hashable, int] = {}

    def of(self, roots: Sequence[Expr]) -> list[int]:
        known, numbers = self._known, self._numbers
        for x in expr.walk(roots, known):
            operands = _flag_offsets(x) or tuple(map(known.__getitem__, x.args))
            shape = x.op, _fixed_part(x), operands
            known[x] = numbers.setdefault(shape, len(numbers))
        return [known[x] for x in roots]


def _fixed_part(x: Expr) -> Hashable:
    """What, besides its operands, must be the same in all the moves of a family."""
    if x.op is Op.TABLE or x.op is Op.ELEMENT:
        return x.args[0].lo, x.args[0].hi
    return x.data[0] if x.op is Op.SUM else x.data if x.op is Op.CALL else None


def _family(members: Sequence[_Member], row: Expr, budget: Budget) -> MoveFamily:
    columns: list[Column] = list(zip(*(member.roots for member in members)))
    done: dict[Column, Expr] = {}
    stack: list[tuple[Column, list[Column] | None]] = [(column, None) for column in columns]
    while stack:
        budget.check()
        column, operands = stack.pop()
        if operands is not None:
            merged = _merged(column, [done[operand] for operand in operands], row)
            if not merged.is_condition and all(x.is_condition for x in column):
                merged = expr.clamp(merged, 0, 1)
            done[column] = merged
        elif column.count(column[0]) == len(column):
            done[column] = column[0]
        elif column in done:
            continue
        elif _flag_offsets(column[0]):
            alike = zip(*(x.args for x in column))
            done[column] = expr.rebuild(column[0], [_selected(each, row) for each in alike])
        else:
            stack.append((column, operands := list(zip(*(x.args for x in column)))))
            stack += [(operand, None) for operand in operands]
    fault, price, region, *rest = map(done.__getitem__, columns)
    for i, effects in enumerate(zip(*(member.move.effects for member in members))):
        if is_structure(rest[i]):  # it stands for flags of the region, and constants
            flags = [x.data(region) if x.op is Op.CALL else x for _, x in effects]
            rest[i] = _selected(flags, row)
    targets = list(zip(*([number for number, _ in member.move.effects] for member in members)))
    action = expr.table(row, [member.move.action for member in members])
    return MoveFamily(row, action, fault, rest[len(targets) :], price, list(zip(targets, rest)))


def _merged(column: Column, args: list[Expr], row: Expr) -> Expr:
    """The expression that equals `column[row]`, given those for its operands."""
    first = column[0]
    match op := first.op:
        case Op.CONST | Op.VAR:
            return expr.element(row, column)
        case Op.SUM:
            constant = expr.table(row, [x.data[1] for x in column])
            return expr.linear([*zip(first.data[0], args), (1, constant)])
        case Op.EQ | Op.LE:
            difference = expr.sub(args[0], expr.table(row, [x.data for x in column]))
            return (expr.eq if op is Op.EQ else expr.le)(difference, 0)
        case Op.TABLE:
            tables = dict.fromkeys(x.data for x in column)
            starts = {items: i * len(items) for i, items in enumerate(tables)}
            index = expr.add(args[0], expr.table(row, [starts[x.data] for x in column]))
            return expr.table(index, [*chain.from_iterable(tables)], first.args[0].lo)
        case (
            Op.MUL | Op.DIV | Op.MOD | Op.MIN | Op.MAX | Op.NOT | Op.AND | Op.OR | Op.IF
            | Op.ELEMENT | Op.DISTINCT | Op.CALL
        ):  # fmt: skip
            return expr.rebuild(first, args)
        case _:
            assert_never(op)
