"""What evaluating an expression takes for granted, demands and spends.

Where a value exists only in some states, evaluation goes on and records the condition as a *need*.
A move's needs become its guard, and a rule's needs become part of the rule.
"""

from __future__ import annotations

from types import TracebackType
from typing import Any

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, TRUE, Expr, and_, not_, or_
from logic_puzzles.core.puzzle import Fault
from logic_puzzles.core.values import is_key
from logic_puzzles.language import limits
from logic_puzzles.language.syntax import Node


class Undefined(PuzzleError):
    """There is no value, or a `when` is false, in every state that gets this far."""

    node: Node | None = None


class Mismatch(PuzzleError):
    """An operation on the wrong kind of value."""


class Context:
    def __init__(self, budget: Budget | None) -> None:
        self.budget = budget
        self.strict = True  # whether `Undefined` is an error in the file, even on one branch
        self.needs: list[Expr] = []
        self.faults: list[Fault] = []
        self.demands = 0  # how many needs and faults have been recorded, ever
        self.codes: dict[Any, int] = {}  # a number for each constant that is not one
        self.work = 0
        self._next_check = 0
        self._branches: list[Branch] = []
        self._members: dict[int, tuple[list[Any], set[Any] | None]] = {}

    def begin(self, strict: bool) -> None:
        self.strict, self.needs, self.faults = strict, [], []

    def spend(self, work: int) -> None:
        self.work += work
        if self.work >= self._next_check:
            self._next_check = self.work + 2000
            if self.work > limits.WORK:
                raise limits.exceeded("the steps of work in grounding", limits.WORK, None)
            if self.budget:
                self.budget.check()

    def restart_work(self) -> None:
        self.work = self._next_check = 0
        self._members.clear()

    def room_for(self, items: int) -> None:
        """Pays for a collection before it is made."""
        if items > limits.ITEMS:
            raise limits.exceeded("the items of a collection", limits.ITEMS, None)
        self.spend(items // 4)

    def members(self, items: list[Any]) -> set[Any] | None:
        """A list of plain constants as a set, so that `in` is quick in a loop."""
        if id(items) not in self._members:
            self.spend(len(items) // 4)
            plain = all(map(is_key, items))
            self._members[id(items)] = items, set(items) if plain else None
        return self._members[id(items)][1]

    def need(self, condition: Expr, otherwise: str) -> None:
        if condition is FALSE:
            raise Undefined(otherwise)
        if condition is not TRUE:
            self.demands += 1
            self.needs.append(or_((not_(self._assumed()), condition)))

    def fault(self, condition: Expr, message: str, node: Node) -> None:
        if condition is not FALSE:
            self.demands += 1
            self.spend(len(self.needs))
            reached = and_((*self.needs, self._assumed(), condition))
            if reached is not FALSE:
                self.faults.append(Fault(reached, message, node.place))

    def branch(self, condition: Expr = TRUE) -> Branch:
        return Branch(self, condition)

    def _assumed(self) -> Expr:
        tests = [test for branch in self._branches for test in branch.tests]
        self.spend(len(tests) // 4)
        return and_(tests)


class Branch:
    """A `with` block that is evaluated only in the states where its tests hold.

    If the block turns out undefined, it ends early, and those states are ruled out.
    """

    def __init__(self, context: Context, condition: Expr) -> None:
        self._context = context
        self.tests: list[Expr] = []
        self.assume(condition)

    def assume(self, condition: Expr) -> None:
        if condition is not TRUE:
            self.tests.append(condition)

    def __enter__(self) -> Branch:
        self._context._branches.append(self)
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        self._context._branches.pop()
        if not isinstance(error, Undefined) or self._context.strict or not self.tests:
            return False
        self._context.need(not_(and_(self.tests)), error.message)
        return True
