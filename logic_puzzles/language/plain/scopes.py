"""What a compiled expression or statement is called with: a scope of local names, and a world."""

from collections.abc import Callable
from typing import Any

from logic_puzzles.core.budget import Budget
from logic_puzzles.language.plain.meter import Derived, Meter
from logic_puzzles.language.plain.shapes import ValueShape, shared_by
from logic_puzzles.language.plain.values import ZERO, Value, WrongKind, sequence
from logic_puzzles.language.syntax.tree import Node

PlainState = dict[str, Value]  # from the name of a variable or an array to its value
Scope = dict[Any, Value]  # the local names, and the `World` under the key `WORLD`
Closure = Callable[[Scope], Value]
WORLD = 0


class Constants:
    """What is the same in every state of one instance of a rule file."""

    def __init__(self) -> None:
        self.named: dict[str, Value] = {}  # for a `let` that has no value, the error
        self.memo: dict[Any, Value] = {}  # to be cleared if a name gets another value
        self.derived: Derived = {}
        self._shapes: dict[str, tuple[Value, ValueShape]] = {}

    def shape(self, name: str) -> ValueShape:
        value = self.named.get(name)
        if name not in self._shapes or self._shapes[name][0] is not value:
            self._shapes[name] = value, shared_by([value])
        return self._shapes[name][1]


class World(Meter):
    """All that one evaluation can see. Each has its own, so that threads can share closures."""

    def __init__(
        self, constants: Constants, state: PlainState | None, budget: Budget | None, limited: bool
    ) -> None:
        Meter.__init__(self, budget, limited, constants.derived)
        self.constants = constants
        self.has_state = state is not None
        self.state = self.before = {} if state is None else state
        self.memo: dict[Any, Value] = {}  # of values that hold until the state changes


def leaves(meter: Meter, pattern: Node, value: Value) -> list[tuple[Node, Value]]:
    """Each name or other target in the pattern, with its part of the value."""
    if pattern.kind == "pattern" and not pattern.value:
        pattern = pattern.args[0]
    if pattern.kind not in ("pattern", "tuple"):
        return [(pattern, value)]
    wanted = len(pattern.args)
    parts = [value] * (wanted if value is ZERO else 1) if isinstance(value, int) else value
    if len(parts := sequence(meter, parts)) != wanted:
        error = WrongKind(f"{wanted} values are wanted here, and {len(parts)} given")
        error.node = pattern
        raise error
    found: list[tuple[Node, Value]] = []
    for part, item in zip(pattern.args, parts):
        found += leaves(meter, part, item) if part.kind == "tuple" else [(part, item)]
    return found


def targets(pattern: Node) -> list[Node]:
    """Its names or other targets, in the order of `leaves`."""
    if pattern.kind not in ("pattern", "tuple"):
        return [pattern]
    return [target for part in pattern.args for target in targets(part)]


def binder(pattern: Node) -> Callable[[Scope, Value], None]:
    """What gives the names of a pattern their parts of a value."""
    has_comma = pattern.kind == "tuple" or (pattern.kind == "pattern" and pattern.value)
    is_flat = has_comma and all(part.kind == "local" for part in pattern.args)
    names = [part.value for part in pattern.args] if is_flat else []

    def bind(scope: Scope, value: Value) -> None:
        if is_flat and type(value) is tuple and len(value) == len(names):
            scope.update(zip(names, value))
        else:
            for name, part in leaves(scope[WORLD], pattern, value):
                scope[name.value] = part

    if name := lone_name(pattern):
        return lambda scope, value: scope.__setitem__(name, value)
    return bind


def lone_name(pattern: Node) -> str | None:
    if pattern.kind == "pattern" and not pattern.value:
        pattern = pattern.args[0]
    return pattern.value if pattern.kind == "local" else None
