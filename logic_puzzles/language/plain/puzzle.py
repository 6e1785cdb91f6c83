"""A whole rule file on plain values: its variables, its start, its moves and its rules."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import INT_LIMIT, Action, Refusal
from logic_puzzles.core.values import Set
from logic_puzzles.language import limits
from logic_puzzles.language.builtins import CONSTANTS
from logic_puzzles.language.plain.domains import PlainDomain
from logic_puzzles.language.plain.evaluator import PlainEvaluator
from logic_puzzles.language.plain.expressions import ExpressionCompiler, Reach
from logic_puzzles.language.plain.indexing import from_end, places
from logic_puzzles.language.plain.scopes import WORLD, Closure, PlainState, Scope, World, leaves
from logic_puzzles.language.plain.statements import WRITTEN, FalseGuard, StatementCompiler
from logic_puzzles.language.plain.values import (
    NoValue,
    PlainArray,
    Value,
    as_number,
    by_key,
    copied,
    explained,
    locate,
    show,
)
from logic_puzzles.language.syntax.tree import Node

Names = dict[str, Value]


class Made(NamedTuple):
    """A move that has been made, be the state that it leads to safe or not."""

    state: PlainState
    price: int


class Declared(NamedTuple):
    """One variable. Its index is None unless it is in an array."""

    domain: PlainDomain
    start: Node | None
    names: Names  # those that its index binds


class _CompiledMove(NamedTuple):
    clauses: list[Node]
    guard: Closure | None
    price: Node | None
    body: Closure


@lru_cache(16)
@limits.within_stack()
def _moves_of(root: Node, expressions: ExpressionCompiler) -> dict[str, _CompiledMove]:
    compiler, moves = StatementCompiler(expressions), {}
    for name, signature, guard, price, body in (n.args for n in root.args if n.kind == "move"):
        test = guard and compiler.guard(guard)
        moves[name.value] = _CompiledMove(signature.args, test, price, compiler.block(body))
    return moves


class PlainPuzzle:
    """Each method that reads a state takes a `World`, which `at` makes."""

    def __init__(self, root: Node, evaluator: PlainEvaluator) -> None:
        """The evaluator must have had the file's constants declared before a method is called."""
        self.root, self.evaluator = root, evaluator
        self._moves = _moves_of(root, self.evaluator.compiler)
        self._bindings: dict[Action, Names] = {}  # of actions whose choices are fixed
        self._declarations = self._lines("state", "unknown")
        self.rules = self._lines("always", "require")
        self.goals = [line.args[0] for line in self._lines("goal")]
        self.objective = next(iter(self._lines("maximize", "minimize")), None)
        self.estimate = next(iter(self._lines("estimate")), None)

    def _lines(self, *kinds: str) -> list[Node]:
        return [line for line in self.root.args if line.kind in kinds]

    def at(self, state: PlainState, budget: Budget | None = None, patience: float = 0) -> World:
        """As in a search, only the budget limits the work, and only after `patience` seconds."""
        world = World(self.evaluator.constants, state, budget, False)
        world.next_look += patience
        return world

    @property
    def names(self) -> list[str]:
        """Those of the variables and the arrays."""
        return [slot.value for line in self._declarations for slot in line.args[0].args]

    def layout(self) -> list[Value] | None:
        """The values that decide the variables and their domains, if a few values do.

        Two instances of a file that have the same layout have the same variables.
        """
        parts: list[Node] = []
        for line in self._declarations:
            parts += [clause.args[1] for slot in line.args[0].args for clause in slot.args]
            parts.append(line.args[1])
        facts = self.evaluator.compiler.facts
        varying = [part for part in parts if facts(part).reach is not Reach.FILE]
        if any(facts(part).free for part in varying):
            return None
        try:
            values = [self.evaluator.evaluate(part) for part in varying]
        except NoValue:
            return None
        return [list(x) if isinstance(x, Set | dict) else x for x in values]  # order counts

    @cached_property
    def has_varying_choices(self) -> bool:
        """Whether the choices of some move's parameters depend on the state."""
        return any(clause.value for move in self._moves.values() for clause in move.clauses)

    @cached_property
    def variables(self) -> dict[str, dict[Value, Declared]]:
        """Each variable or array, with its indexes in order."""
        world, found = self.evaluator.world(None, None), {}
        for line in self._declarations:
            try:
                for slot in line.args[0].args:
                    found[slot.value] = self._declared(world, slot, *line.args[1:])
            except NoValue as error:
                raise explained(error, line) from None
        return found

    def _declared(
        self, world: World, slot: Node, written: Node, start: Node | None = None
    ) -> dict[Value, Declared]:
        found: dict[Value, Declared] = {}
        domain, varies = None, self.evaluator.compiler.facts(written).free
        for parts, names in self._combinations(world, slot.args, {}, lenient=False):
            if domain is None or varies:
                domain = PlainDomain(world, self.evaluator.evaluate(written, names, world))
            key = None if not parts else parts[0] if len(parts) == 1 else parts
            found[key] = Declared(domain, start, names)
            if len(found) > limits.VARIABLES:
                raise limits.exceeded("variables", limits.VARIABLES, slot.place)
        return found

    def start(self) -> PlainState:
        """A start value may read the variables that are declared before it."""
        world = self.evaluator.world({}, None)
        for name, variables in self.variables.items():
            values = PlainArray(name, ())
            for key, (domain, start, names) in variables.items():
                assert start
                value = self.evaluator.defined(start, names, world)
                values[key] = domain.own(value)
                if values[key] is None:
                    message = f"the start value of `{name}`, {show(value)}, is outside its domain"
                    raise start.error(message)
            world.state[name] = values.get(None, values)
        return world.state

    def actions(self, world: World) -> Iterator[Action]:
        """Each choice of each move's parameters in this state, in rule order."""
        for name, move in self._moves.items():
            for arguments, _ in self._combinations(world, move.clauses, {}, lenient=True):
                yield Action(name, arguments)

    def _combinations(
        self, world: World, clauses: Sequence[Node], names: Names, lenient: bool
    ) -> Iterator[tuple[tuple[Value, ...], Names]]:
        """Each way to take one item from every clause, the last changing fastest."""
        if not clauses:
            yield (), names
            return
        for key, value in self._options(world, clauses[0], names, lenient).items():
            world.tick()
            inner = _bound(world, clauses[0], value, names)
            if len(clauses) == 1:
                yield (key,), inner
                continue
            for rest, innermost in self._combinations(world, clauses[1:], inner, lenient):
                yield (key, *rest), innermost

    def _options(
        self, world: World, clause: Node, names: Names, lenient: bool
    ) -> dict[Value, Value]:
        """The items of a clause by their keys. If `lenient`, an undefined collection is empty."""
        try:
            collection = self.evaluator.evaluate(clause.args[1], names, world)
            return world.derived(by_key, collection)
        except NoValue as error:
            if lenient:
                return {}
            locate(error, clause.args[1])
            raise

    def _binding(self, world: World, action: Action) -> Names | Refusal:
        """The names that an action's arguments bind, if it is a choice in this state."""
        if action in self._bindings:
            return self._bindings[action]
        clauses = self._moves[action.name].clauses
        names: Names = {}
        for clause, key in zip(clauses, action.arguments, strict=True):
            options = self._options(world, clause, names, lenient=True)
            if key not in options:
                reason = f"{show(key)} is not in `{clause.args[1].text}`"
                return Refusal(f"choices of {action.name}", reason, clause.place)
            names = _bound(world, clause, options[key], names)
        if not any(clause.value for clause in clauses):
            self._bindings[action] = names
        return names

    def attempt(self, world: World, action: Action) -> Made | Refusal:
        """Makes the move on a copy of the state. Whether a price may be negative is not judged."""
        move, names = self._moves[action.name], self._binding(world, action)
        if isinstance(names, Refusal):
            return names
        scope: Scope = {WORLD: world, WRITTEN: {}}
        scope.update(names)
        before, memo = world.state, world.memo
        try:
            if move.guard:
                move.guard(scope)
            price = self._number(world, move.price, names) if move.price else 1
            world.state, world.memo = {name: copied(value) for name, value in before.items()}, {}
            move.body(scope)
            return self._settle(world.state, scope[WRITTEN]) or Made(world.state, price)
        except NoValue as error:
            return _refusal(error)
        finally:
            world.state, world.memo = before, memo

    def _settle(self, state: PlainState, written: dict[tuple[str, Value], Node]) -> Refusal | None:
        """Holds each variable that a move has assigned to its domain, as the move ends."""
        overflow = None
        for (name, key), target in written.items():
            holder, at = (state, name) if key is None else (state[name], key)
            domain, value = self.variables[name][key].domain, holder[at]
            holder[at] = domain.own(value)
            if holder[at] is not None:
                continue
            title = (
                name if key is None else f"{name}[{show(key).removeprefix('(').removesuffix(')')}]"
            )
            if domain.collection == CONSTANTS["int"] and isinstance(value, int):
                overflow = target.error(f"overflow: `{title}` passes ±{INT_LIMIT:,}")
                continue
            reason = f"`{title}` would be {show(value)}, outside its domain"
            return Refusal(f"domain of {name}", reason, target.place)
        if overflow:
            raise overflow
        return None

    def holds(self, world: World, condition: Node) -> bool:
        """A condition is false where it is undefined."""
        try:
            return bool(self.evaluator.evaluate(condition, None, world))
        except NoValue:
            return False

    def broken(self, world: World) -> Node | None:
        """The first `always` or `require` line that does not hold."""
        for line in self.rules:
            if not self.holds(world, line.args[1]):
                return line
        return None

    def is_goal(self, world: World) -> bool:
        """Whether every `goal` holds and the objective, if there is one, has a value."""
        for goal in self.goals:
            if not self.holds(world, goal):
                return False
        return not self.objective or self.value(world, self.objective) is not None

    def value(self, world: World, line: Node) -> int | None:
        """The value of the objective or the estimate, or None where it is undefined."""
        try:
            return self._number(world, line.args[0], None)
        except NoValue:
            return None

    def _number(self, world: World, node: Node, names: Names | None) -> int:
        try:
            return int(as_number(self.evaluator.evaluate(node, names, world)))
        except NoValue as error:
            locate(error, node)
            raise

    @cached_property
    def never_repeat(self) -> list[list[tuple[str, Value]]]:
        """For each such line, its variables by name and index."""
        return [self._named(line.args[0]) for line in self._lines("never")]

    def _named(self, node: Node) -> list[tuple[str, Value]]:
        if node.kind in ("items", "tuple"):
            return [variable for part in node.args for variable in self._named(part)]
        if node.kind == "index":
            name, key = node.args[0].value, self.evaluator.defined(node.args[1])
            array = PlainArray(name, self.variables[name])
            key = from_end(self.evaluator.loading, array, key, node.value or ())
            return [(name, each) for each in ([key] if key in array else places(array, key))]
        return [(node.value, key) for key in self.variables[node.value]]


def _bound(world: World, clause: Node, value: Value, names: Names) -> Names:
    if not clause.args[0]:
        return names
    return names | {name.value: part for name, part in leaves(world, clause.args[0], value)}


def _refusal(error: NoValue) -> Refusal:
    assert error.node
    text, place = error.node.text, error.node.place
    if isinstance(error, FalseGuard):
        return Refusal(f"when {text}", f"`when {text}` is false", place)
    return Refusal(text, error.reason, place)
