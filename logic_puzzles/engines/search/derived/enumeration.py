"""Exhaustive enumeration: the values of an expression under every assignment of its variables.

The expression is evaluated one node at a time over whole columns, as in a truth table.
"""

from collections.abc import Collection, Sequence
from itertools import compress, repeat
from math import prod
from operator import add, getitem, mul, sub
from typing import assert_never

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr, Op

_MOST_ROWS = 1 << 14
_MOST_VALUES = 1 << 18  # of a single variable, such as a place in a large maze

Column = Sequence[int]


def can_enumerate(variables: Collection[Expr]) -> bool:
    rows = prod(x.hi - x.lo + 1 for x in variables)
    return rows <= (_MOST_VALUES if len(variables) == 1 else _MOST_ROWS)


def values_where(root: Expr, condition: Expr, variables: Sequence[Expr], budget: Budget) -> Column:
    """The value of `root` under each assignment that meets the condition.

    The variables must include all that the two expressions read. The first one changes fastest.
    """
    rows, run = prod(x.hi - x.lo + 1 for x in variables), 1
    columns: dict[Expr, Column] = {}
    for x in variables:
        cycle = [value for value in range(x.lo, x.hi + 1) for _ in range(run)]
        columns[x], run = cycle * (rows // len(cycle)), len(cycle)
    for x in expr.walk((root, condition), columns):
        budget.check()
        columns[x] = _column(x, [columns[a] for a in x.args], rows, budget)
    return list(compress(columns[root], columns[condition]))


def _column(x: Expr, args: list[Column], rows: int, budget: Budget) -> Column:
    match x.op:
        case Op.CONST:
            return [x.data] * rows
        case Op.VAR:
            raise AssertionError("a variable was left out of the enumeration")
        case Op.SUM:
            total = [x.data[1]] * rows
            for c, column in zip(x.data[0], args):
                term = column if abs(c) == 1 else map(mul, column, repeat(abs(c)))
                total = list(map(add if c > 0 else sub, total, term))
            return total
        case Op.MUL:
            return list(map(mul, *args))
        case Op.DIV:
            return [a // b if b else 0 for a, b in zip(*args)]
        case Op.MOD:
            return [a % b if b else 0 for a, b in zip(*args)]
        case Op.MIN | Op.AND:
            return list(map(min, *args))
        case Op.MAX | Op.OR:
            return list(map(max, *args))
        case Op.EQ:
            return [a == x.data for a in args[0]]
        case Op.LE:
            return [a <= x.data for a in args[0]]
        case Op.NOT:
            return [1 - a for a in args[0]]
        case Op.IF:
            return [yes if test else no for test, yes, no in zip(*args)]
        case Op.TABLE:
            first = x.args[0].lo
            return [x.data[a - first] for a in args[0]]
        case Op.ELEMENT:
            return list(map(getitem, zip(*args[1:]), map(sub, args[0], repeat(x.args[0].lo))))
        case Op.DISTINCT:
            return [len(set(row)) == len(row) for row in zip(*args)]
        case Op.CALL:
            values = []
            for operands in zip(*args):
                budget.check()
                values.append(x.data.value_within(operands, budget.check))
            return values
        case _:
            assert_never(x.op)
