"""`+ - * // % **` on constants, on numbers that depend on the state, and on vectors."""

import operator
from collections.abc import Callable, Sequence

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import Expr
from logic_puzzles.core.puzzle import ARITHMETIC_LIMIT
from logic_puzzles.core.values import Set
from logic_puzzles.language import limits
from logic_puzzles.language.context import Context, Mismatch, Undefined
from logic_puzzles.language.symbolic import (
    Choice,
    Filtered,
    Value,
    as_expr,
    entries,
    is_constant,
    is_number,
    joint,
    kind,
    listed,
    over,
    settled,
    spread,
    weigh,
)
from logic_puzzles.language.syntax import Node

_HUGE = 10**limits.DIGITS
_ZERO = "it divides by zero"
_OVERFLOW = f"overflow: this arithmetic passes ±{ARITHMETIC_LIMIT:,}"
_ON_INTEGERS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}


def combine(context: Context, symbol: str, a: Value, b: Value, node: Node) -> Value:
    """`a` and `b` under a binary operator."""
    if isinstance(a, int) and isinstance(b, int):
        return _constants(context, symbol, a, b)
    if is_number(a) and is_number(b):
        return settled(_numbers(context, symbol, as_expr(context, a), as_expr(context, b), node))
    if isinstance(a, Choice) and is_constant(b):
        return over(context, a, lambda x: combine(context, symbol, x, b, node))
    if isinstance(b, Choice) and is_constant(a):
        return over(context, b, lambda y: combine(context, symbol, a, y, node))
    a, b = spread(context, a), spread(context, b)
    if isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b) and symbol in "+-":
        context.spend(len(a) // 2)
        return tuple([combine(context, symbol, x, y, node) for x, y in zip(a, b)])
    if symbol == "*" and is_number(a) and not is_number(b):
        a, b = b, a
    if symbol == "*" and isinstance(a, tuple) and is_number(b):
        context.spend(len(a) // 2)
        return tuple([combine(context, symbol, x, b, node) for x in a])
    if symbol == "*" and isinstance(a, str | list) and isinstance(b, int):
        context.room_for(len(a) * max(b, 0))
        return weigh(context, a * max(b, 0) if a else a)
    if symbol == "+" and type(a) is type(b) and isinstance(a, str | list):
        return weigh(context, a + b)
    if symbol == "+" and kind(a) == kind(b) == "a list":
        context.room_for(len(both := entries(context, a) + entries(context, b)))
        return Filtered(both)
    if symbol == "-" and isinstance(a, Set) and isinstance(b, Set):
        context.room_for(len(a))
        return Set(item for item in a if item not in b)
    if any(
        isinstance(x, Choice) or (isinstance(x, str) and isinstance(y, Expr))
        for x, y in ((a, b), (b, a))
    ):
        pairs = joint(context, [listed(context, a), listed(context, b)])
        if all(map(is_constant, pairs.values[0])):
            return over(
                context, pairs, lambda pair: combine(context, symbol, pair[0], pair[1], node)
            )
    raise Mismatch(f"`{symbol}` cannot take {kind(a)} and {kind(b)}")


def total(context: Context, signed: Sequence[tuple[int, Value]], node: Node) -> Value:
    """A sum of values, each with its sign, in time that is linear in their number."""
    if len(signed) > 2 and all(is_number(value) for _, value in signed):
        if all(isinstance(value, int) for _, value in signed):
            return sum(sign * value for sign, value in signed)
        parts = [(sign, as_expr(context, value)) for sign, value in signed]
        context.spend(sum(2 + len(x.args) for _, x in parts))
        if sum(max(-x.lo, x.hi) for _, x in parts) <= ARITHMETIC_LIMIT:
            return settled(expr.linear(parts))
    result = signed[0][1] if signed else 0
    for sign, value in signed[1:]:
        result = combine(context, "+" if sign > 0 else "-", result, value, node)
    return result


def _constants(context: Context, symbol: str, a: int, b: int) -> int:
    if symbol == "**":
        if b < 0:
            raise PuzzleError(
                "a negative exponent would give a fraction", hint="write `//` to divide"
            )
        if abs(a) > 1 and (abs(a).bit_length() - 1) * b > _HUGE.bit_length():
            raise limits.exceeded("the digits of a number", limits.DIGITS, None)
        result = int(a ** (b if abs(a) > 1 else min(b, 2 + b % 2)))
    elif b == 0 and symbol in ("//", "%"):
        raise Undefined(_ZERO)
    else:
        result = _ON_INTEGERS[symbol](a, b)
    if not -ARITHMETIC_LIMIT <= result <= ARITHMETIC_LIMIT:
        context.spend(10)
        if abs(result) >= _HUGE:
            raise limits.exceeded("the digits of a number", limits.DIGITS, None)
    return result


def _numbers(context: Context, symbol: str, a: Expr, b: Expr, node: Node) -> Expr:
    context.spend(6 + len(a.args) + len(b.args))
    if symbol in ("//", "%"):
        context.need(expr.not_(expr.eq(b, 0)), _ZERO)
        return expr.div(a, b) if symbol == "//" else expr.mod(a, b)
    if symbol == "**":
        if b.lo != b.hi:
            raise PuzzleError(
                "an exponent cannot depend on the state", hint="look the power up in a list"
            )
        _constants(context, symbol, 2, b.lo)
        result = expr.TRUE
        for _ in range(b.lo):
            result = _numbers(context, "*", result, a, node)
        return result
    result = {"+": expr.add, "-": expr.sub, "*": expr.mul}[symbol](a, b)
    if max(-result.lo, result.hi) <= ARITHMETIC_LIMIT:
        return result
    if symbol == "*":  # the test must not itself overflow
        size_a, size_b = (expr.maximum((x, expr.neg(x), expr.TRUE)) for x in (a, b))
        fits = expr.le(expr.sub(size_a, expr.div(expr.const(ARITHMETIC_LIMIT), size_b)), 0)
    else:
        fits = expr.within(result, -ARITHMETIC_LIMIT, ARITHMETIC_LIMIT)
    context.fault(expr.not_(fits), _OVERFLOW, node)
    return expr.clamp(result, -ARITHMETIC_LIMIT, ARITHMETIC_LIMIT)
