"""The way back from a ground puzzle to its rule file: reasons, pictures and cut-offs."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from logic_puzzles.core import expr
from logic_puzzles.core.audit import Audit
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import Expr
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import (
    Action,
    Layer,
    Parameter,
    Puzzle,
    Refusal,
    Rule,
    RuleInstance,
    State,
)
from logic_puzzles.language import limits
from logic_puzzles.language.audit.declarations import decoder
from logic_puzzles.language.ground.context import strictly
from logic_puzzles.language.ground.demands import condition
from logic_puzzles.language.ground.interpreter import Interpreter
from logic_puzzles.language.plain.expressions import Reach
from logic_puzzles.language.plain.puzzle import PlainPuzzle
from logic_puzzles.language.plain.scopes import PlainState, World
from logic_puzzles.language.plain.values import (
    ZERO,
    Family,
    NoValue,
    PlainArray,
    Value,
    board,
    explained,
    items,
    kind,
)
from logic_puzzles.language.syntax.checker import Checker
from logic_puzzles.language.syntax.inference import infer_types
from logic_puzzles.language.syntax.parser import parse
from logic_puzzles.language.syntax.tree import Node
from logic_puzzles.language.text import Text

_MAX_STEPS = 2**31


class FileSource:
    audit: Audit  # which is set once the puzzle is whole

    def __init__(self, interpreter: Interpreter, text: PlainPuzzle) -> None:
        self._file, self._interpreter, self._text = interpreter.file, interpreter, text
        self.name, self.description = self._file.name, self._file.description
        self.parameters: list[Parameter] = []
        self.reground: Callable[[Sequence[Rule]], Puzzle] | None = None
        self._lock = threading.Lock()

    def add_parameter(self, line: Node) -> None:
        name, named = line.args[0].value, self._text.evaluator.constants.named
        self.parameters.append(Parameter(name, named[name], _comment(line)))

    @cached_property
    def _decode(self) -> Callable[[State], PlainState]:
        return decoder(self._interpreter.variables, self._text.names)

    def choices(self, state: State) -> set[Action] | None:
        if not self._text.has_varying_choices:
            return None
        return set(self._text.actions(self._text.evaluator.world(self._decode(state), None)))

    def refusal(self, action: Action, state: State) -> Refusal:
        try:
            made = self._text.attempt(self._text.evaluator.world(self._decode(state), None), action)
        except PuzzleError as error:  # such as a loop without end, on the way to a `when`
            return Refusal(error.message, error.message, error.place or self._file.root.place)
        if not isinstance(made, Refusal):
            raise AssertionError(f"`{action.label}` is available, though its ground moves are not")
        return made

    def instances(self, rule: Rule, budget: Budget) -> list[RuleInstance]:
        from logic_puzzles.language.ground.instances import instances  # which only `explain` needs

        line = next((n for n in self._file.lines("require") if n.place == rule.place), None)
        if line is None:
            return [RuleInstance(rule, rule.condition, rule.name, {}, {})]
        with self._evaluating(line) as interpreter:
            interpreter.context.budget = budget
            try:
                return instances(interpreter, rule, line.args[1])
            finally:
                interpreter.context.budget = None

    def cutoff(self, text: str) -> Expr:
        with limits.within_stack():
            node = parse(Text.of(text, "cut-off"), "lone")
            Checker(self._file.names).expression(node, {"steps"})
            infer_types([node], self._file.inferred.globals)
        with self._evaluating(node) as interpreter:
            interpreter.suppose({})
            steps = expr.var(len(interpreter.variables), 0, _MAX_STEPS)
            scope = interpreter.scope({"steps": steps})
            holds = condition(interpreter, node, scope)
            return expr.and_((interpreter.context.sound(), holds))

    @cached_property
    def _directives(self) -> dict[str, Node]:
        return {line.args[0].value: line for line in self._file.lines("directive")}

    @cached_property
    def layers(self) -> Mapping[str, Layer]:
        facts = self._text.evaluator.compiler.facts
        return {
            words.partition(" ")[2]: Layer(line.place, facts(line.args[1]).reach is Reach.STATE)
            for words, line in self._directives.items()
            if words != "show"
        }

    def drawing(self, layers: Iterable[str], state: State, before: State) -> dict[str, Any]:
        world = self._world(state, before)
        return {name: self._directive(f"draw {name}".strip(), world) for name in layers}

    def columns(self, state: State, before: State) -> Mapping[Any, Any] | None:
        if "show" not in self._directives:
            return None
        return dict(self._directive("show", self._world(state, before)))

    def _world(self, state: State, before: State) -> World:
        world = self._text.evaluator.world(self._decode(state), None)
        world.before = world.state if before is state else self._decode(before)
        return world

    def _directive(self, words: str, world: World) -> Value:
        line = self._directives[words]
        value = self._text.evaluator.defined(line.args[1], None, world)
        is_layer = " " in words
        if not is_layer and not isinstance(value, dict | list):
            hint = 'write `{"label": value}`, or `{p: value for p in cells}` for a board'
            raise line.error(f"`{words}` takes a dict, not {kind(value)}", hint)
        try:
            if is_layer and not isinstance(value, PlainArray):
                return _shown(world, value)
            return {key: _shown(world, item) for key, item in board(value).items()}
        except NoValue as error:
            raise explained(error, line) from None

    @contextmanager
    def _evaluating(self, node: Node) -> Iterator[Interpreter]:
        with self._lock, strictly(self._interpreter.context, node):
            self._interpreter.context.restart()
            yield self._interpreter


def _shown(world: World, value: Value) -> Value:
    """The value with each array in it, and each family of subsets, as a list."""
    if isinstance(value, PlainArray | Family) or type(value) is list:
        return [_shown(world, item) for item in items(world, value)]
    if type(value) is dict:
        return {key: _shown(world, item) for key, item in value.items()}
    if type(value) is tuple:
        return tuple(_shown(world, item) for item in value)
    return 0 if value is ZERO else value


def _comment(line: Node) -> str:
    """What trails a declaration's last line, or else its first."""
    last = line.file.place_of(line.end)
    trailing = last.text[last.column - 1 :].strip()
    if not trailing and line.args[2].kind in ("square", "curly", "mapping"):
        first = line.args[2].place
        trailing = first.text[first.column :].strip()
    return trailing.lstrip("# ") if trailing.startswith("#") else ""
