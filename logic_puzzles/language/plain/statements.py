"""Compiles the body of a move into closures, which change the state of the world that they run in.

The closure of a statement returns true if it has met a `break`.
"""

from collections.abc import Callable, Sequence
from typing import Any

from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.language import limits
from logic_puzzles.language.plain import indexing, scopes
from logic_puzzles.language.plain.expressions import ExpressionCompiler
from logic_puzzles.language.plain.scopes import WORLD, Closure, Scope, World
from logic_puzzles.language.plain.values import (
    ZERO,
    NoValue,
    PlainArray,
    Value,
    WrongKind,
    copied,
    is_rows,
    items,
    kind,
    locate,
)
from logic_puzzles.language.syntax.tree import Node

# In the scope of a move: from each (variable, index or None) that is assigned to, to the target.
WRITTEN = 1

Store = Callable[[Scope, Value], None]


class FalseGuard(NoValue):
    """A `when` is false. Its node is the condition."""


class StatementCompiler:
    def __init__(self, expressions: ExpressionCompiler) -> None:
        self._expressions = expressions

    def _compile(self, node: Node) -> Closure:
        """An expression is compiled only if a move gets as far."""
        compiled: Closure | None = None

        def run(scope: Scope) -> Value:
            nonlocal compiled
            if not compiled:
                with limits.within_stack():
                    compiled = self._expressions.compile(node)
            return compiled(scope)

        return run

    def block(self, node: Node) -> Closure:
        statements = [(line, getattr(self, f"_on_{line.kind}")(line)) for line in node.args]

        def run(scope: Scope) -> bool:
            for line, statement in statements:
                try:
                    if statement(scope):
                        return True
                except PuzzleError as error:
                    locate(error, line)
                    raise
            return False

        return run

    def guard(self, condition: Node) -> Closure:
        test = self._compile(condition)

        def run(scope: Scope) -> None:
            if not test(scope):
                error = FalseGuard("it is false")
                error.node = condition
                raise error

        return run

    def _on_when(self, node: Node) -> Closure:
        return self.guard(node.args[0])

    def _on_break(self, node: Node) -> Closure:
        return lambda _: True

    def _on_local(self, node: Node) -> Closure:
        bind, value = scopes.binder(node.args[0]), self._compile(node.args[1])
        return lambda scope: bind(scope, value(scope))

    def _on_branch(self, node: Node) -> Closure:
        *parts, otherwise = node.args
        arms = [
            (self._compile(test), self.block(arm)) for test, arm in zip(parts[::2], parts[1::2])
        ]
        last = self.block(otherwise) if otherwise else lambda _: False

        def run(scope: Scope) -> Value:
            for test, arm in arms:
                if test(scope):
                    return arm(scope)
            return last(scope)

        return run

    def _on_loop(self, node: Node) -> Closure:
        bind, source = scopes.binder(node.args[0]), self._compile(node.args[1])
        body = self.block(node.args[2])

        def run(scope: Scope) -> None:
            world = scope[WORLD]
            for item in items(world, source(scope)):
                world.tick()
                bind(scope, item)
                if body(scope):
                    return

        return run

    def _on_while(self, node: Node) -> Closure:
        test, body = self._compile(node.args[0]), self.block(node.args[1])

        def run(scope: Scope) -> None:
            world, rounds = scope[WORLD], 0
            while test(scope):
                if (rounds := rounds + 1) > limits.ROUNDS:
                    raise limits.exceeded("the rounds of a `while` loop", limits.ROUNDS)
                world.tick()
                if body(scope):
                    return

        return run

    def _on_assign(self, node: Node) -> Closure:
        pattern, operator, source = node.args
        if operator.value != "=":
            operands, spot = [pattern.args[0], source], (node.file, node.start, node.end)
            source = Node("fold", operands, [operator.value[:-1]], *spot)
        value = self._compile(source)
        stores = {target: self._store(target) for target in scopes.targets(pattern)}
        if not pattern.value and pattern.args[0] in stores:
            store = stores[pattern.args[0]]
            return lambda scope: store(scope, value(scope))

        def run(scope: Scope) -> None:
            # The right side is read first, so an array in it is copied before anything changes.
            parts = [
                (stores[target], part if target.kind == "local" else copied(part))
                for target, part in scopes.leaves(scope[WORLD], pattern, value(scope))
            ]
            for store, part in parts:
                store(scope, part)

        return run

    def _store(self, target: Node) -> Store:
        if target.kind == "local":
            return scopes.binder(target)
        if target.kind == "global":
            return lambda scope, value: _assign_name(scope, target, value)
        container = self._compile(target.args[0])
        is_slice = target.kind == "slice"
        place = self._ends(target) if is_slice else self._compile(target.args[1])

        def store(scope: Scope, value: Value) -> None:
            held, key = container(scope), place(scope)
            try:
                if target.value and not is_slice:
                    key = indexing.from_end(scope[WORLD], held, key, target.value)
                _assign_part(scope, target, held, key, value)
            except PuzzleError as error:
                locate(error, target)
                raise

        return store

    def _ends(self, node: Node) -> Closure:
        """The ends of a `slice` node, as a slice of Python's."""
        start, stop = (end and self._compile(end) for end in node.args[1:])
        start_has_minus, stop_has_minus = node.value
        return lambda scope: slice(
            start and indexing.slice_end(start(scope), start_has_minus),
            stop and indexing.slice_end(stop(scope), stop_has_minus),
        )


def _assign_name(scope: Scope, target: Node, value: Value) -> None:
    """`x = value`, or `a = ITEMS` for a whole array."""
    world, name = scope[WORLD], target.value
    if not isinstance(array := world.state[name], PlainArray):
        _set_variable(scope, target, name, value)
        return
    if isinstance(value, dict) and type(value) is not PlainArray and value.keys() == array.keys():
        value = [value[key] for key in array]
    elif is_rows(value) and len(value) != len(array):
        value = [item for row in value for item in items(world, row)]
    _set_items(scope, target, array, list(array), _as_many(world, value, len(array)))


def _assign_part(scope: Scope, target: Node, held: Value, key: Any, value: Value) -> None:
    """`a[key] = value`, where the key may be a slice, and `a` an array or a list variable."""
    world, name = scope[WORLD], target.args[0]
    if isinstance(held, PlainArray):
        if isinstance(key, slice):
            keys = indexing.in_one_line(held)[key]
        elif _has(held, key):
            _set_items(scope, target, held, [key], [value])
            return
        else:
            keys, value = indexing.places(held, key), [value] if key is ZERO else value
        _set_items(scope, target, held, keys, _as_many(world, value, len(keys)))
    elif name.kind == "global" and kind(held) == "a list":
        changed = list(items(world, held))
        if isinstance(key, slice):
            changed[key] = _as_many(world, value, len(changed[key]))
        else:
            changed[indexing.position_in(changed, key)] = value
        _set_variable(scope, target, name.value, world.weigh(changed))
    else:
        raise WrongKind("only an item of one `state` array can be assigned to")


def _has(array: PlainArray, key: Value) -> bool:
    try:
        return key in array
    except TypeError:
        return False


def _as_many(world: World, value: Value, wanted: int) -> list[Value]:
    found = list(items(world, value))
    if len(found) != wanted:
        raise WrongKind(f"{wanted} items are wanted here, and {len(found)} given")
    return found


def _set_variable(scope: Scope, target: Node, name: str, value: Value) -> None:
    world = scope[WORLD]
    world.state[name] = _stored(value)
    scope[WRITTEN][name, None] = target
    world.memo.clear()


def _set_items(
    scope: Scope, target: Node, array: PlainArray, keys: Sequence[Value], values: Sequence[Value]
) -> None:
    for key, value in zip(keys, values):
        array[key] = _stored(value)
        scope[WRITTEN][array.name, key] = target
    scope[WORLD].memo.clear()


def _stored(value: Value) -> Value:
    """A variable holds the items of an array, and does not become another name for it."""
    return list(value.values()) if isinstance(value, PlainArray) else value
