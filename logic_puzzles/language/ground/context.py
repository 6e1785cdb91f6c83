"""The state of a symbolic evaluation: its path condition and its side conditions.

Where a value exists only in some states, evaluation goes on and records the condition as a *need*.
A move's needs become its guard, and a rule's needs become part of the rule.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Any

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op, and_, div, not_, or_, walk
from logic_puzzles.core.puzzle import INT_LIMIT, Fault
from logic_puzzles.language import limits
from logic_puzzles.language.plain.scopes import Constants, World
from logic_puzzles.language.plain.values import NoValue, WrongKind, explained, locate
from logic_puzzles.language.syntax.tree import Node

# A bound that stems from the limits of an `int` is huge. No other number should even be large.
HUGE, LARGE = INT_LIMIT // 1000, INT_LIMIT // 100_000


class Unmet(NoValue):
    """A condition that is demanded is false. That is never a mistake in the file."""


class Refused(NoValue):
    """A `when` is false, or a variable ends its move outside its domain."""

    def __init__(self, message: str, node: Node) -> None:
        super().__init__(message)
        self.node = node

    @property
    def reason(self) -> str:
        return self.message


class TooGeneral(Exception):
    """A move cannot be ground for all the choices of its parameters at once."""


class Context(World):
    """It is also the world in which the plain evaluator works out what is constant.

    A `NoValue` that is raised here holds in every state that gets so far. Its subclass `WrongKind`
    is therefore a mistake in the file, and is never taken for an undefined value.
    """

    def __init__(self, constants: Constants, budget: Budget | None) -> None:
        super().__init__(constants, None, budget, limited=True)
        self.strict = True  # whether `NoValue` is an error in the file, even on one branch
        self.has_moves = True  # the solvers for puzzles without moves prefer other forms
        self.needs: list[Expr] = []
        self.faults: list[Fault] = []
        self.demands = 0  # how many needs and faults have been recorded, ever
        self.codes: dict[Any, int] = {}  # a number for each constant that is not one
        self.branches: list[Branch] = []
        self.choice: Expr | None = None  # what stands for a move's parameters, in a schema
        self.in_trial = False  # whether this is a round of a ground loop; see `rolling`
        self.tabulated = 0  # how many alternatives have been worked out one by one
        self.has_huge_numbers = False  # see `Puzzle`

    def begin(self, strict: bool) -> None:
        self.strict, self.needs, self.faults = strict, [], []

    def need(self, condition: Expr, otherwise: str = "it has no value in any state") -> None:
        """Records that there is a value only if the condition holds, on the branch in hand."""
        if condition is FALSE:
            raise NoValue(otherwise)
        if condition is not TRUE:
            self.demands += 1
            assumed = self.assumed() if self.branches else TRUE
            self.needs.append(condition if assumed is TRUE else or_((not_(assumed), condition)))

    @contextmanager
    def apart(self) -> Iterator[None]:
        """A block that assumes nothing, and whose needs and faults are dropped afterwards."""
        outer = self.needs, self.faults, self.branches
        self.needs, self.faults, self.branches = [], [], []
        try:
            yield
        finally:
            self.needs, self.faults, self.branches = outer

    def once(self, key: Any, work: Callable[[], Any]) -> Any:
        """The value of `work()`, which reads no variable, remembered along with its needs."""
        if (known := self.memo.get(key)) is None:
            with self.apart():
                known = self.memo[key] = work(), self.needs, work  # which keeps the key's ids alive
        for condition in known[1]:
            self.need(condition)
        return known[0]

    def confine(self, first: int, condition: Expr) -> None:
        """Makes the needs from the one with that number on count only where the condition holds."""
        self.needs[first:] = [or_((not_(condition), need)) for need in self.needs[first:]]

    def sound(self) -> Expr:
        """Where what has been evaluated is defined, and has no fault."""
        return and_((*self.needs, *(not_(fault.condition) for fault in self.faults)))

    def fault(self, condition: Expr, message: str, node: Node) -> None:
        """Records an error for any search that gets here in a state where the condition holds."""
        if condition is not FALSE:
            self.demands += 1
            reached = and_((*self.needs, self.assumed(), condition))
            if reached is not FALSE:
                self.faults.append(Fault(reached, message, node.place))

    def sized(self, result: Expr, *operands: Expr) -> Expr:
        """Notes a number that could let the limits of an `int` decide a test, and returns it.

        A test is folded where the ranges of its two sides lie apart. The limits of an `int` play no
        part in that so long as each bound that stems from them stays huge, and no other is large.
        So no value may be large throughout, and arithmetic may neither make nor lose a huge bound.
        The gap between the two sizes allows for a method that later narrows the other terms.
        """
        ends, *before = ((x.lo <= -HUGE) + (x.hi >= HUGE) for x in (result, *operands))
        large = (abs(result.lo) >= LARGE) + (abs(result.hi) >= LARGE)
        if large != ends or ends != max(before, default=ends):
            self.has_huge_numbers = True
        return result

    def quotient(self, a: Expr, b: Expr) -> Expr:
        """As `sized`. A huge bound must stay so for each value of the other terms as well."""
        if max(-a.lo, a.hi) >= HUGE and not self.has_huge_numbers:
            is_first = all(x.op is not Op.DIV for x in walk([a]))
            self.has_huge_numbers = not is_first or max(-b.lo, b.hi) > INT_LIMIT // HUGE
        return self.sized(div(a, b), a)

    def branch(self, condition: Expr = TRUE) -> Branch:
        return Branch(self, condition)

    def assumed(self, first: int = 0) -> Expr:
        """The path condition: the tests of the branches that evaluation is inside, from `first`."""
        self.tick()
        tests = [test for branch in self.branches[first:] for test in branch.tests]
        return and_(tests) if tests else TRUE


class Branch:
    """A `with` block that is evaluated only in the states where its tests hold.

    If the block turns out undefined, it ends early, and those states are ruled out.
    """

    __slots__ = ("_context", "tests")

    def __init__(self, context: Context, condition: Expr) -> None:
        self._context = context
        self.tests: list[Expr] = [] if condition is TRUE else [condition]

    def assume(self, condition: Expr) -> None:
        if condition is not TRUE:
            self.tests.append(condition)

    def __enter__(self) -> Branch:
        self._context.branches.append(self)
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        self._context.branches.pop()
        if not isinstance(error, NoValue) or not self.tests or isinstance(error, WrongKind):
            return False
        if self._context.strict and not isinstance(error, Unmet):
            return False
        self._context.need(not_(and_(self.tests)), error.message)
        return True


@contextmanager
def located(node: Node) -> Iterator[None]:
    try:
        yield
    except PuzzleError as error:
        locate(error, node)
        raise


@contextmanager
def strictly(context: Context, line: Node) -> Iterator[None]:
    """Evaluates a line in which what is undefined in every state is a mistake in the file."""
    context.begin(strict=True)
    try:
        with located(line), limits.within_stack():
            yield
    except NoValue as error:
        raise explained(error, line) from None
