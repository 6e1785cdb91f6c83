"""Operations that are added to the ground form, which constraint programming calls global.

An operation is one class. It gives its plain meaning and a decomposition into simpler expressions,
and with those every engine can run it. An engine may also keep a faster form for it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from logic_puzzles.core import expr
from logic_puzzles.core.expr import Expr, Op

if TYPE_CHECKING:
    from logic_puzzles.core.decomposition import Decomposer


class Operation(ABC):
    """The `data` of an `Op.CALL` expression. Make a subclass a frozen dataclass of its constants.

    Like every expression it is total: it has a value whatever the values of its operands.
    """

    @abstractmethod
    def value(self, operands: Sequence[Any]) -> Any:
        """The plain meaning: an integer, from the values of the operands."""

    def value_within(self, operands: Sequence[Any], check: Callable[[], None] | None) -> Any:
        """The same. An operation that may take long calls `check` meanwhile, which may raise."""
        return self.value(operands)

    @abstractmethod
    def decompose(self, x: Expr, into: Decomposer) -> Expr:
        """An expression that equals `x`, which is a call of this operation, and is simpler.

        It may read `x.args`, other operations, and helper variables that it gets from `into`.
        The constraints that it gives `into` must leave a solution whatever the operands are, and
        the result must be right in every such solution. It is then right in any context.
        """

    def bounds(self, args: Sequence[Expr]) -> tuple[int, int]:
        """The least and the greatest value. Unless a subclass says more, it is a condition."""
        return 0, 1

    def __call__(self, *args: Expr) -> Expr:
        """The expression that applies the operation. A subclass may fold more than constants."""
        if all(x.op is Op.CONST for x in args):
            return expr.const(self.value([x.data for x in args]))
        return expr.call(self, args, *self.bounds(args))


class Structure(Operation):
    """An operation whose value is not a number, but something hashable such as a set of nodes.

    It is only ever an operand of other operations, which thereby share the work on it. They also
    decompose it, so it has no decomposition of its own.
    """

    def decompose(self, x: Expr, into: Decomposer) -> Expr:
        raise AssertionError(f"{self} is no number")

    def __call__(self, *args: Expr) -> Expr:
        return expr.call(self, args, -1, 0)  # bounds that make it neither constant nor a condition


def is_structure(x: Expr) -> bool:
    return isinstance(x.data, Structure)


def calls_in(roots: Iterable[Expr]) -> list[Expr]:
    """The calls of operations whose values are numbers."""
    return [x for x in expr.walk(roots) if x.op is Op.CALL and not is_structure(x)]
