"""Symbolic execution of a move's body: it runs the statements on a state that is not known.

Both arms of an `if` are run, and their results are merged into values that depend on its test.
A loop is unrolled. Each way out of it is noted, the rounds after that assume that it was not taken,
and all the ways out are merged at the end. Where that does not pay, see `rolling`.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, count
from typing import NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, TRUE, Expr, and_, not_
from logic_puzzles.language import limits
from logic_puzzles.language.ground.arithmetic import combine
from logic_puzzles.language.ground.assignment import Assigner, Writes
from logic_puzzles.language.ground.context import Branch, Refused, Unmet, located
from logic_puzzles.language.ground.demands import demand
from logic_puzzles.language.ground.interpreter import Interpreter
from logic_puzzles.language.ground.kinds import (
    VARYING,
    Array,
    Entries,
    Scope,
    Value,
    VaryingRange,
    is_same,
    settled,
)
from logic_puzzles.language.ground.rolling import Carriers, Growth, Roll, Roller
from logic_puzzles.language.ground.symbolic import as_expr, entries, items, rejoined
from logic_puzzles.language.ground.tabulation import folded, values_left
from logic_puzzles.language.plain.closures import lone_name
from logic_puzzles.language.plain.values import NoValue, WrongKind, locate
from logic_puzzles.language.syntax.tree import Node

_PATIENCE = 32  # rounds of a `while` that bring its end no nearer, after which it is rolled
_LONGEST_RANGE = 200  # that varies, over which a `for` is unrolled
_FEW_REPEATS = 32  # of a `for` that ignores its items, up to which it is always unrolled
_MOST_FORESEEN = 2_000  # values of a variable, up to which a loop may rule them out one by one
_COUNTER = "the loop's count"  # the local name for it, in a rolled `for`

_Arm = tuple[Node | Expr, Callable[[Scope], None] | None]  # a test, and what is done if it holds


class _Break(Exception):
    """The arm in hand has left its loop."""


class _Outcome(NamedTuple):
    """What an arm of an `if`, or a way out of a loop, leaves behind where its test holds."""

    test: Expr
    writes: Writes
    scope: Scope


class _OpenLoop(NamedTuple):
    running: Branch  # assumes that no way out has been taken so far
    depth: int  # how many branches evaluation is inside, with that one
    exits: list[_Outcome]


class Executor:
    """Runs one case of one action."""

    def __init__(
        self, interpreter: Interpreter, assigner: Assigner, rolled: dict[Node, Carriers] | None
    ) -> None:
        """`rolled` has the loops that are not unrolled. If it is None, `Roll` is never raised."""
        self._interpreter, self._context = interpreter, interpreter.context
        self._assigner, self._rolled = assigner, rolled
        self._loops: list[_OpenLoop] = []

    def when(self, node: Node, scope: Scope) -> None:
        """In a `when`, a negative index just makes the move unavailable."""
        interpreter = self._interpreter
        outside, interpreter.in_statement = interpreter.in_statement, False
        try:
            demand(interpreter, node, scope)
        except Unmet:
            raise Refused(f"`when {node.text}` is false", node) from None
        finally:
            interpreter.in_statement = outside

    def block(self, block: Node, scope: Scope) -> None:
        for node in block.args:
            try:
                self._statement(node, scope)
            except PuzzleError as error:
                locate(error, node)
                raise

    def _statement(self, node: Node, scope: Scope) -> None:
        interpreter = self._interpreter
        self._context.tick()
        match node.kind, node.args:
            case "assign", [targets, operator, source]:
                old = None if operator.value == "=" else interpreter.value(targets.args[0], scope)
                value = interpreter.value(source, scope)
                if old is not None:
                    value = combine(self._context, operator.value[:-1], old, value, node)
                self._assign(interpreter.unpack(targets, value), scope)
            case "when", [test]:
                self.when(test, scope)
            case "local", [pattern, value]:
                interpreter.bind(pattern, interpreter.value(value, scope), scope)
            case "branch", [*arms, otherwise]:
                bodies = [arm and partial(self.block, arm) for arm in (*arms[1::2], otherwise)]
                self._fork(list(zip([*arms[::2], TRUE], bodies)), scope, node.value)
            case "loop", _:
                self._for(node, scope)
            case "while", [test, body]:
                with self._loop(scope, node.value) as inner:
                    self._while(node, test, body, inner, None)
            case _ if not self._loops:
                raise NoValue("a ground loop stops before a round that breaks")
            case _:
                self._leave(self._context.assumed(self._loops[-1].depth), scope)
                raise _Break

    def _assign(self, parts: list[tuple[Node, Value]], scope: Scope) -> None:
        """The right side is read first, so an array in it is copied before anything changes."""
        copied = [
            items(self._context, part) if type(part) is Array and target.kind != "local" else part
            for target, part in parts
        ]
        for (target, _), part in zip(parts, copied):
            self._assigner.assign(target, part, scope, in_loop=bool(self._loops))

    def _fork(self, arms: Sequence[_Arm], scope: Scope, kept: frozenset[str]) -> None:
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
                    except _Break:
                        has_left = True
                if test is TRUE:
                    break
                untaken.assume(not_(test))
        if not outcomes:
            raise _Break if has_left else NoValue("no branch can be taken")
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
    def _loop(self, scope: Scope, kept: frozenset[str]) -> Iterator[Scope]:
        """Gives the scope of the rounds, and merges the ways out of them afterwards."""
        context, inner = self._context, dict(scope)
        exits: list[_Outcome] = []
        with context.branch() as running:
            self._loops.append(_OpenLoop(running, len(context.branches), exits))
            try:
                yield inner
                exits.append(_Outcome(TRUE, self._assigner.writes, inner))
            except _Break:
                pass
            finally:
                self._loops.pop()
        if not exits:
            raise NoValue("the loop never ends")
        self._merge(exits, scope, kept)

    def _leave(self, test: Expr, scope: Scope) -> None:
        """Notes a way out of the innermost loop, for where the test holds and no earlier one."""
        running, _, exits = self._loops[-1]
        exits.append(_Outcome(test, dict(self._assigner.writes), dict(scope)))
        running.tests[:] = expr.conjuncts(folded(and_((*running.tests, not_(test)))))

    def _has_ended(self) -> bool:
        return FALSE in self._loops[-1].running.tests

    def _for(self, node: Node, scope: Scope) -> None:
        interpreter, collection = self._interpreter, node.args[1]
        with located(collection):
            source = interpreter.value(collection, scope)
            found = [] if self._rolls_over(node, source) else entries(self._context, source)
        with self._loop(scope, node.value) as inner:
            if self._rolls_over(node, source):
                self._roll(node, None, node.args[2], inner, source)
            if found and (only := _lone_if(node)) and all(there is TRUE for there, _ in found):
                interpreter.bind(node.args[0], found[0][1], inner)
                self._while(node, only.args[0], only.args[1], inner, len(found))
                return
            if self._only_repeats(node, found):
                interpreter.bind(node.args[0], found[0][1], inner)
                self._repeat(node, len(found), inner)
                return
            for present, item in found:
                one_round = partial(self._round, node, item)
                if present is TRUE:
                    one_round(inner)
                elif present is not FALSE:
                    self._fork([(present, one_round), (TRUE, None)], inner, node.value)
                if self._has_ended():
                    raise _Break

    def _only_repeats(self, loop: Node, found: Entries) -> bool:
        """Whether it may be rolled, since it makes many rounds and ignores its items."""
        if self._rolled is None or not _FEW_REPEATS < len(found) <= limits.ROUNDS:
            return False
        return _ignores_items(loop) and all(there is TRUE for there, _ in found)

    def _repeat(self, loop: Node, times: int, scope: Scope) -> None:
        """Unrolls such a loop until a round changes nothing, unless its rounds are heavy."""
        body, growth = loop.args[2], Growth()
        if self._rolled and loop in self._rolled:
            self._roll(loop, None, body, scope, VaryingRange(TRUE, expr.const(times)))
        for _ in range(times):
            if growth.is_heavy(self._held(loop, scope)):
                raise Roll(loop)
            writes, names = dict(self._assigner.writes), {name: scope[name] for name in loop.value}
            self.block(body, scope)
            if self._has_ended():
                raise _Break
            if _is_unchanged(writes, self._assigner.writes):
                if all(is_same(value, scope[name]) for name, value in names.items()):
                    return

    def _held(self, loop: Node, scope: Scope) -> Iterator[Value]:
        """All that unrolling the innermost loop has built so far."""
        tests = self._loops[-1].running.tests
        return chain(tests, self._assigner.writes.values(), map(scope.get, loop.value))

    def _rolls_over(self, loop: Node, source: Value) -> bool:
        if self._rolled is None or not isinstance(source, VaryingRange):
            return False
        if loop not in self._rolled and source.last.hi - source.first.lo >= _LONGEST_RANGE:
            raise Roll(loop)
        return loop in self._rolled

    def _round(self, loop: Node, item: Value, scope: Scope) -> None:
        self._interpreter.bind(loop.args[0], item, scope)
        self.block(loop.args[2], scope)

    def _while(self, node: Node, test: Node, body: Node, scope: Scope, most: int | None) -> None:
        """Unrolls until the test must be false, or for `most` rounds.

        A round is *open* if the loop may have ended before it. It is also *blind* unless it rules
        out more values of some variable, which brings the end in sight.
        """
        if self._rolled and node in self._rolled:
            rounds_allowed = None if most is None else VaryingRange(TRUE, expr.const(most))
            self._roll(node, test, body, scope, rounds_allowed)
            return
        running, _, exits = self._loops[-1]
        blind_rounds = 0
        left: dict[Expr, int] = {}
        seen: tuple[Writes, Scope] | None = None
        growth = Growth()
        for rounds in count() if most is None else range(most):
            if not self._goes_on(self._interpreter.test(test, scope), scope):
                return
            if exits and most is None:
                before, left = left, values_left(running.tests, _MOST_FORESEEN)
                blind_rounds += all(n >= before.get(index, 0) for index, n in left.items())
            if exits and self._rolled is not None:
                if blind_rounds > _PATIENCE or growth.is_heavy(self._held(node, scope)):
                    raise Roll(node)
            if most is None:
                now = self._assigner.writes, {k: v for k, v in scope.items() if k != VARYING}
                is_endless = seen is not None and all(map(_is_unchanged, seen, now))
                if is_endless or rounds >= limits.ROUNDS:
                    self._give_up(node, "the rounds of a `while` loop", limits.ROUNDS)
                if blind_rounds > limits.OPEN_ROUNDS:
                    what = "the rounds of a `while` loop that has to be unrolled"
                    self._give_up(node, what, limits.OPEN_ROUNDS)
                if rounds & rounds - 1 == 0:  # Brent's way of finding a cycle
                    seen = dict(now[0]), dict(now[1])
            self.block(body, scope)

    def _goes_on(self, test: Expr, scope: Scope) -> bool:
        """Leaves the loop where its test is false, and says whether it may be true."""
        if (holds := folded(test)) is not FALSE and holds is not TRUE:
            self._leave(not_(holds), scope)
        if holds is not FALSE and self._has_ended():
            raise _Break
        return holds is not FALSE

    def _roll(
        self, node: Node, test: Node | None, body: Node, scope: Scope, span: VaryingRange | None
    ) -> None:
        """Runs a `while`, or a `for` over the span, as a ground loop and then its last round."""
        interpreter, context = self._interpreter, self._context
        names, most, stops_within = sorted(node.value), limits.ROUNDS, True

        def holds(inner: Scope) -> Expr:
            counter = as_expr(context, inner[_COUNTER]) if span else FALSE
            is_due = expr.le(expr.sub(counter, span.last), 0) if span else TRUE
            with context.branch(is_due):
                return and_((is_due, interpreter.test(test, inner))) if test else is_due
            return FALSE

        def one_round(inner: Scope) -> None:
            if span:
                interpreter.bind(node.args[0], counter := inner[_COUNTER], inner)
                interpreter.set_local(inner, _COUNTER, combine(context, "+", counter, 1, node))
            self.block(body, inner)

        def whole_round(inner: Scope) -> None:
            nonlocal stops_within
            outer, self._loops, stops_within = self._loops, [], True
            try:
                context.need(folded(holds(inner)))
                of_the_test = len(context.needs), len(context.faults)
                one_round(inner)
                stops_within = of_the_test != (len(context.needs), len(context.faults))
            finally:
                self._loops = outer

        if span:
            names.append(_COUNTER)
            interpreter.set_local(scope, _COUNTER, settled(span.first))
            most = max(most, span.last.hi) if test else most
        assert self._rolled
        Roller(interpreter, self._assigner, scope, self._rolled[node]).run(
            node, names, whole_round, most
        )
        if self._goes_on(holds(scope), scope):
            if stops_within:
                one_round(scope)
            kind = "a loop over a range that varies" if span else "a `while` loop"
            self._give_up(node, f"the rounds of {kind}", limits.ROUNDS)

    def _give_up(self, node: Node, what: str, limit: int) -> None:
        """A search that gets this far stops with an error."""
        self._context.fault(TRUE, limits.exceeded(what, limit).message, node)
        raise NoValue("the loop does not end")


def _is_unchanged(old: dict[Value, Value], new: dict[Value, Value]) -> bool:
    return old.keys() == new.keys() and all(is_same(old[k], new[k]) for k in old)


def _lone_if(loop: Node) -> Node | None:
    """The `if` that is the whole body of a loop that ignores its items.

    Once its test is false nothing changes any more, so the loop is a `while` with a bound.
    """
    only, *others = loop.args[2].args
    if others or only.kind != "branch" or len(only.args) != 3 or only.args[2]:
        return None
    return only if _ignores_items(loop) else None


def _ignores_items(loop: Node) -> bool:
    name = lone_name(loop.args[0])
    return name is not None and name not in loop.value and not _mentions(loop.args[2], name)


def _mentions(node: Node, name: str) -> bool:
    if node.kind == "local" and not node.args:
        return bool(node.value == name)
    return any(_mentions(part, name) for part in node.args if part)
