"""Runs the `for` and `while` statements of a move, and decides between unrolling and `rolling`."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, count

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, TRUE, Expr, and_, not_
from logic_puzzles.language import limits
from logic_puzzles.language.ground.arithmetic import combine
from logic_puzzles.language.ground.assignment import Assigner, Writes
from logic_puzzles.language.ground.context import located
from logic_puzzles.language.ground.forks import Break, PathMerger
from logic_puzzles.language.ground.interpreter import Interpreter
from logic_puzzles.language.ground.kinds import (
    VARYING,
    Entries,
    Scope,
    Value,
    VaryingRange,
    is_same,
    settled,
)
from logic_puzzles.language.ground.rolling import Carriers, Growth, Roll, Roller
from logic_puzzles.language.ground.symbolic import as_expr, entries
from logic_puzzles.language.ground.tabulation import folded, values_left
from logic_puzzles.language.plain.scopes import lone_name
from logic_puzzles.language.plain.values import NoValue
from logic_puzzles.language.syntax.tree import Node

_PATIENCE = 32  # rounds of a `while` that bring its end no nearer, after which it is rolled
_LONGEST_RANGE = 200  # that varies, over which a `for` is unrolled
_FEW_REPEATS = 32  # of a `for` that ignores its items, up to which it is always unrolled
_MOST_FORESEEN = 2_000  # values of a variable, up to which a loop may rule them out one by one
_COUNTER = "the loop's count"  # the local name for it, in a rolled `for`


class LoopRunner:
    def __init__(
        self,
        interpreter: Interpreter,
        assigner: Assigner,
        paths: PathMerger,
        block: Callable[[Node, Scope], None],
        rolled: dict[Node, Carriers] | None,
    ) -> None:
        """`rolled` has the loops that are not unrolled. If it is None, `Roll` is never raised."""
        self._interpreter, self._context = interpreter, interpreter.context
        self._assigner, self._paths, self._block, self._rolled = assigner, paths, block, rolled

    def run_while(self, node: Node, scope: Scope) -> None:
        with self._paths.loop(scope, node.value) as inner:
            self._while(node, node.args[0], node.args[1], inner, None)

    def run_for(self, node: Node, scope: Scope) -> None:
        interpreter, collection = self._interpreter, node.args[1]
        with located(collection):
            source = interpreter.value(collection, scope)
            found = [] if self._rolls_over(node, source) else entries(self._context, source)
        with self._paths.loop(scope, node.value) as inner:
            if self._rolls_over(node, source):
                self._roll(node, None, node.args[2], inner, source)
            elif found and (only := _lone_if(node)) and all(there is TRUE for there, _ in found):
                interpreter.bind(node.args[0], found[0][1], inner)
                self._while(node, only.args[0], only.args[1], inner, len(found))
            elif self._only_repeats(node, found):
                interpreter.bind(node.args[0], found[0][1], inner)
                self._repeat(node, len(found), inner)
            else:
                self._for_each(node, found, inner)

    def _for_each(self, loop: Node, found: Entries, scope: Scope) -> None:
        for present, item in found:
            one_round = partial(self._round, loop, item)
            if present is TRUE:
                one_round(scope)
            elif present is not FALSE:
                self._paths.fork([(present, one_round), (TRUE, None)], scope, loop.value)
            if self._paths.has_ended():
                raise Break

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
            return
        for _ in range(times):
            if growth.is_heavy(self._held(loop, scope)):
                raise Roll(loop)
            writes, names = dict(self._assigner.writes), {name: scope[name] for name in loop.value}
            self._block(body, scope)
            if self._paths.has_ended():
                raise Break
            if _is_unchanged(writes, self._assigner.writes):
                if all(is_same(value, scope[name]) for name, value in names.items()):
                    return

    def _held(self, loop: Node, scope: Scope) -> Iterator[Value]:
        """All that unrolling the innermost loop has built so far."""
        tests = self._paths.loops[-1].running.tests
        return chain(tests, self._assigner.writes.values(), map(scope.get, loop.value))

    def _rolls_over(self, loop: Node, source: Value) -> bool:
        if self._rolled is None or not isinstance(source, VaryingRange):
            return False
        if loop not in self._rolled and source.last.hi - source.first.lo >= _LONGEST_RANGE:
            raise Roll(loop)
        return loop in self._rolled

    def _round(self, loop: Node, item: Value, scope: Scope) -> None:
        self._interpreter.bind(loop.args[0], item, scope)
        self._block(loop.args[2], scope)

    def _while(self, node: Node, test: Node, body: Node, scope: Scope, most: int | None) -> None:
        """Unrolls until the test must be false, or for `most` rounds.

        A round is *open* if the loop may have ended before it. It is also *blind* unless it rules
        out more values of some variable, which brings the end in sight.
        """
        if self._rolled and node in self._rolled:
            rounds_allowed = None if most is None else VaryingRange(TRUE, expr.const(most))
            self._roll(node, test, body, scope, rounds_allowed)
            return
        running, _, exits = self._paths.loops[-1]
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
            self._block(body, scope)

    def _goes_on(self, test: Expr, scope: Scope) -> bool:
        """Leaves the loop where its test is false, and says whether it may be true."""
        if (holds := folded(test)) is not FALSE and holds is not TRUE:
            self._paths.leave(not_(holds), scope)
        if holds is not FALSE and self._paths.has_ended():
            raise Break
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
            self._block(body, inner)

        def whole_round(inner: Scope) -> None:
            nonlocal stops_within
            outer, self._paths.loops, stops_within = self._paths.loops, [], True
            try:
                context.need(folded(holds(inner)))
                of_the_test = len(context.needs), len(context.faults)
                one_round(inner)
                stops_within = of_the_test != (len(context.needs), len(context.faults))
            finally:
                self._paths.loops = outer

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
