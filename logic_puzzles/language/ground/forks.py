"""Forks and joins the paths through a move's body.

Both arms of an `if` are run, and their results are merged into values that depend on its test.
Each way out of a loop is noted, the rounds after that assume that it was not taken, and all the
ways out are merged at the end.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, NoReturn

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, TRUE, Expr, and_, not_
from logic_puzzles.language.ground.assignment import Assigner, Writes
from logic_puzzles.language.ground.context import Branch
from logic_puzzles.language.ground.interpreter import Interpreter
from logic_puzzles.language.ground.kinds import (
    Scope,
)
from logic_puzzles.language.ground.symbolic import rejoined
from logic_puzzles.language.ground.tabulation import folded
from logic_puzzles.language.plain.values import NoValue, WrongKind
from logic_puzzles.language.syntax.tree import Node

_Arm = tuple[Node | Expr, Callable[[Scope], None] | None]  # a test, and what is done if it holds


class Break(Exception):
    """The arm in hand has left its loop."""


class _Outcome(NamedTuple):
    """What an arm of an `if`, or a way out of a loop, leaves behind where its test holds."""

    test: Expr
    writes: Writes
    scope: Scope


class OpenLoop(NamedTuple):
    running: Branch  # assumes that no way out has been taken so far
    depth: int  # how many branches evaluation is inside, with that one
    exits: list[_Outcome]


class PathMerger:
    def __init__(self, interpreter: Interpreter, assigner: Assigner) -> None:
        self._interpreter, self._context = interpreter, interpreter.context
        self._assigner = assigner
        self.loops: list[OpenLoop] = []  # those that the path is in, within any ground loop

    def fork(self, arms: Sequence[_Arm], scope: Scope, kept: frozenset[str]) -> None:
        """Runs the first arm whose test holds, and leaves the names in `kept` in the scope."""
        context, assigner = self._context, self._assigner
        before, outcomes, has_left = assigner.writes, [], False
        with context.branch() as untaken:
            for test, body in arms:
                if assigner.writes is not before:
                    assigner.switch(before)
                if isinstance(test, Node):
                    test = self._interpreter.test(test, scope)
                if test is FALSE:
                    continue
                inner = scope
                if body and (untaken.tests or test is not TRUE):  # other arms start from here too
                    assigner.switch(dict(before), is_copy=True)
                    inner = dict(scope)
                with context.branch(test):
                    try:
                        if body:
                            body(inner)
                        outcomes.append(_Outcome(test, assigner.writes, inner))
                    except Break:
                        has_left = True
                if test is TRUE:
                    break
                untaken.assume(not_(test))
        if not outcomes:
            raise Break if has_left else NoValue("no branch can be taken")
        self._merge(outcomes, scope, kept)

    def _merge(self, outcomes: list[_Outcome], scope: Scope, kept: frozenset[str]) -> None:
        """Goes on from the first outcome whose test holds, or else from the last."""
        joined = outcomes.pop()
        if outcomes:
            self._assigner.switch({})  # what an outcome did not write is read in the old state
        for outcome in reversed(outcomes):
            joined = self._join(outcome, joined, kept)
        if joined.writes is not self._assigner.writes:
            self._assigner.switch(joined.writes)
        for name in kept if joined.scope is not scope else ():
            self._interpreter.set_local(scope, name, joined.scope[name])

    def _join(self, first: _Outcome, other: _Outcome, kept: frozenset[str]) -> _Outcome:
        context, read = self._context, self._interpreter.read
        writes, scope = other.writes | first.writes, {}
        for number in writes:
            yes, no = first.writes.get(number), other.writes.get(number)
            if yes is not no:
                yes, no = read(number) if yes is None else yes, read(number) if no is None else no
                writes[number] = rejoined(context, first.test, yes, no)
        for name in kept:
            try:
                scope[name] = rejoined(context, first.test, first.scope[name], other.scope[name])
            except WrongKind as error:  # which matters only if the name is used again
                scope[name] = error
        return _Outcome(TRUE, writes, scope)

    @contextmanager
    def loop(self, scope: Scope, kept: frozenset[str]) -> Iterator[Scope]:
        """Gives the scope of the rounds, and merges the ways out of them afterwards."""
        context, inner = self._context, dict(scope)
        exits: list[_Outcome] = []
        with context.branch() as running:
            self.loops.append(OpenLoop(running, len(context.branches), exits))
            try:
                yield inner
                exits.append(_Outcome(TRUE, self._assigner.writes, inner))
            except Break:
                pass
            finally:
                self.loops.pop()
        if not exits:
            raise NoValue("the loop never ends")
        self._merge(exits, scope, kept)

    def leave(self, test: Expr, scope: Scope) -> None:
        """Notes a way out of the innermost loop, for where the test holds and no earlier one."""
        running, _, exits = self.loops[-1]
        exits.append(_Outcome(test, dict(self._assigner.writes), dict(scope)))
        running.tests[:] = expr.conjuncts(folded(and_((*running.tests, not_(test)))))

    def has_ended(self) -> bool:
        return FALSE in self.loops[-1].running.tests

    def break_out(self, scope: Scope) -> NoReturn:
        if not self.loops:
            raise NoValue("a ground loop stops before a round that breaks")
        self.leave(self._context.assumed(self.loops[-1].depth), scope)
        raise Break
