"""Code for a call of an `Operation`: its faster form, or its decomposition, or its plain meaning.

A successor function computes and cannot guess, so a decomposition with helper variables is of no
use here. Such an operation is left to Python, and its puzzle then stays in the interpreter.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from logic_puzzles.core import expr
from logic_puzzles.core.decomposition import Decomposer
from logic_puzzles.core.evaluator import Reading
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.graphs import InRegion
from logic_puzzles.core.loops import LastValue, WhileLoop
from logic_puzzles.engines.search import flood_fill, rounds
from logic_puzzles.engines.search.writers import Value

if TYPE_CHECKING:
    from logic_puzzles.engines.search.translation import Translator

FORMS: dict[type, Callable[[Translator, Expr], Any]] = {
    **flood_fill.FORMS,
    WhileLoop: rounds.run,
    LastValue: rounds.last_value,
}


def call(code: Translator, x: Expr) -> Any:
    if form := FORMS.get(type(x.data)):
        return form(code, x)
    into = Decomposer(0, code.budget, keep=lambda other: other is not x)
    simpler = x.data.decompose(x, into)
    if not into.helpers:
        return code.value(simpler)
    variables, orders = [y for y in expr.walk([x]) if y.op is Op.VAR], dict[Expr, list[Expr]]()

    def meaning(*values: int) -> int:
        return Reading({y.data: value for y, value in zip(variables, values)}, orders)(x)

    return code.writer.python(meaning, [*map(code.value, variables)])


def bit_of(code: Translator, x: Expr) -> tuple[Value, int] | None:
    return flood_fill.bit_of_member(code, x) if isinstance(x.data, InRegion) else None
