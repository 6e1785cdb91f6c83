"""Restates a long condition on a few small variables as clauses on those variables alone.

A rule about the cells round a point, say, may be hundreds of operations on four unknowns. Flattened
one by one, they are slow to run, and prune little until nearly all the unknowns are fixed. Its
truth table says the same, and a few clauses (prime implicates) cover the rows that it forbids.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial, reduce
from math import prod
from operator import and_, or_

from logic_puzzles.core import expr
from logic_puzzles.core.evaluator import MEANING
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.truth_columns import Column, combined, rows_by_value
from logic_puzzles.engines.cp.store import WORD

_MOST_ROWS = 4096
_LONG = 16  # operations
_OPERATIONS_A_VARIABLE = 4  # with fewer, a condition propagates well as it stands
_MOST_CASES = 256  # combinations of the values of one operation's operands

Clause = tuple[int, ...]  # for each variable, the values that satisfy it, as bits from its least


class TruthTables:
    """One rule is met all over a board, so the clauses are kept for each shape of condition."""

    def __init__(self) -> None:
        self._known: dict[Hashable, list[Clause] | None] = {}

    def clauses(self, condition: Expr, truth: bool) -> tuple[list[Expr], list[Clause]] | None:
        """The variables, and clauses that hold just where the condition has this truth, if few."""
        if _is_short(condition):
            return None
        variables, places, shape, rows = list[Expr](), dict[Expr, int](), list[Hashable](), 1
        for x in expr.walk([condition]):
            places[x] = len(places)
            if x.op is Op.VAR:
                variables.append(x)
                shape.append((x.lo, x.hi))
                rows *= x.hi - x.lo + 1
                if rows > _MOST_ROWS or x.hi - x.lo >= WORD:
                    return None
            elif x.op is Op.CALL:
                return None
            else:
                shape.append((x.op, x.data, x.lo, *[places[a] for a in x.args]))
        operations = len(places) - len(variables)
        if operations < max(_LONG, _OPERATIONS_A_VARIABLE * len(variables)):
            return None
        if (key := (truth, *shape)) not in self._known:
            sizes = tuple(x.hi - x.lo + 1 for x in variables)
            column = _evaluated(places, variables, sizes)
            self._known[key] = (
                None if column is None else _cover(sizes, column.get(truth, 0), operations)
            )
        clauses = self._known[key]
        return None if clauses is None else (variables, clauses)


def _is_short(condition: Expr) -> bool:
    """A quick test that most conditions pass. It counts a shared operand each time."""
    nodes = [condition]
    for x in nodes:
        nodes += x.args
        if len(nodes) > 2 * _LONG:
            return False
    return True


def _evaluated(
    nodes: Iterable[Expr], variables: Sequence[Expr], sizes: tuple[int, ...]
) -> Column | None:
    """The column of the last node. Each comes after its operands."""
    every, column = (1 << prod(sizes)) - 1, None
    columns: dict[Expr, Column] = {
        x: dict(enumerate(own, x.lo)) for x, own in zip(variables, rows_by_value(sizes))
    }
    for x in nodes:
        if (column := columns.get(x) or _column(x, [columns[a] for a in x.args], every)) is None:
            break
        columns[x] = column
    return column


def _column(x: Expr, operands: Sequence[Column], every: int) -> Column | None:
    """An operation's column from those of its operands, unless they have too many cases."""
    if x.op is Op.AND or x.op is Op.OR:
        true = reduce(and_ if x.op is Op.AND else or_, [column.get(1, 0) for column in operands])
        return {0: every ^ true, 1: true}
    if x.op is not Op.SUM:
        return combined(partial(MEANING[x.op], x), operands, every, _MOST_CASES) or None
    total: Column = {x.data[1]: every}
    for factor, column in zip(x.data[0], operands):
        term = {factor * value: rows for value, rows in column.items()}
        if not (total := combined(sum, (total, term), every, _MOST_CASES)):
            return None
    return total


def _cover(sizes: tuple[int, ...], allowed: int, most: int) -> list[Clause] | None:
    """So many clauses at most that rule out just the other rows, chosen greedily."""
    by_value, clauses = rows_by_value(sizes), list[Clause]()
    left, order = ((1 << prod(sizes)) - 1) ^ allowed, range(len(sizes))
    while left:
        if len(clauses) >= most:
            return None
        found = [_widest(by_value, allowed, left & -left, way) for way in (order, order[::-1])]
        rows, clause = max(found, key=lambda pair: (pair[0] & left).bit_count())
        clauses.append(clause)
        left &= ~rows
    return clauses


def _widest(
    by_value: Sequence[Sequence[int]], allowed: int, row: int, order: Sequence[int]
) -> tuple[int, Clause]:
    """The rows that one clause rules out, which are this forbidden one and more, and that clause.

    It first leaves out the variables that it can, and then the values.
    """
    sides = [next(rows for rows in own if rows & row) for own in by_value]
    for is_whole in True, False:
        for i in order:
            sides[i], old = -1, sides[i]
            if clash := reduce(and_, sides, allowed):
                sides[i] = old if is_whole else sum(r for r in by_value[i] if not r & clash)
    clause = [
        sum(1 << value for value, rows in enumerate(own) if not rows & side)
        for own, side in zip(by_value, sides)
    ]
    return reduce(and_, sides), tuple(clause)
