"""The way back from a ground puzzle to its rule file: reasons, pictures and cut-offs."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import Expr
from logic_puzzles.core.puzzle import Action, Parameter, Refusal, State
from logic_puzzles.language.builtins import board
from logic_puzzles.language.check import Checker
from logic_puzzles.language.context import Undefined
from logic_puzzles.language.interpreter import Interpreter, Scope, locate
from logic_puzzles.language.moves import Grounder
from logic_puzzles.language.rulefile import RuleFile
from logic_puzzles.language.symbolic import Array, Value, items, kind
from logic_puzzles.language.syntax import Node, parse
from logic_puzzles.language.text import Text

_MAX_STEPS = 2**31


class FileSource:
    def __init__(self, file: RuleFile, interpreter: Interpreter, grounder: Grounder) -> None:
        self.name, self.description = file.name, file.description
        self.parameters: list[Parameter] = []
        self._file, self._interpreter, self._grounder = file, interpreter, grounder
        self._lock = threading.Lock()

    def add_parameter(self, node: Node, value: Value) -> None:
        comment = node.file.content[node.end :].partition("\n")[0].strip().lstrip("# ")
        self.parameters.append(Parameter(node.args[0].value, value, comment))

    def refusal(self, action: Action, state: State) -> Refusal:
        move = self._line("move", action.name)
        assert move
        scope: Scope = {}
        with self._evaluating(strict=False):
            for clause, argument in zip(move.args[1].args, action.arguments):
                self._interpreter.bind(clause.args[0], argument, scope)
            return self._grounder.refusal(move, scope, state)

    def cutoff(self, text: str) -> Expr:
        node, checker = parse(Text.of(text, "cut-off"), "lone"), Checker()
        checker.names = self._file.names
        checker.expression(node, {"steps"})
        with self._evaluating(strict=True) as interpreter:
            interpreter.suppose({})
            steps = expr.var(len(interpreter.variables), 0, _MAX_STEPS)
            try:
                holds = interpreter.condition(node, {"steps": steps})
            except Undefined as error:
                raise as_error(error, node) from None
            sound = (expr.not_(fault.condition) for fault in interpreter.context.faults)
            return expr.and_((*interpreter.context.needs, *sound, holds))

    def drawing(self, state: State, before: State) -> Mapping[Any, Any] | None:
        return self._directive("draw", state, before)

    def columns(self, state: State, before: State) -> Mapping[Any, Any] | None:
        return self._directive("show", state, before)

    def _directive(self, word: str, state: State, before: State) -> Mapping[Any, Any] | None:
        line = self._line("directive", word)
        if line is None:
            return None
        with self._evaluating(strict=True) as interpreter:
            interpreter.suppose(dict(enumerate(state)))
            interpreter.before = before
            try:
                value = interpreter.value(line.args[1], {})
                if not isinstance(value, dict | list | Array):
                    hint = 'write `{"label": value}`, or `{p: value for p in cells}` for a board'
                    raise line.error(f"`{word}` takes a dict, not {kind(value)}", hint)
                shown = board(interpreter.context, value).items()
                return {
                    k: items(interpreter.context, v) if isinstance(v, Array) else v
                    for k, v in shown
                }
            except Undefined as error:
                raise as_error(error, line) from None
            except PuzzleError as error:
                locate(error, line)
                raise

    def _line(self, kind: str, name: str) -> Node | None:
        lines = self._file.root.args
        return next((n for n in lines if n.kind == kind and n.args[0].value == name), None)

    @contextmanager
    def _evaluating(self, strict: bool) -> Iterator[Interpreter]:
        with self._lock:
            self._interpreter.context.restart_work()
            self._interpreter.context.begin(strict)
            yield self._interpreter


def as_error(error: Undefined, line: Node) -> PuzzleError:
    """What is undefined in every state, where that is a mistake in the file."""
    node = error.node or line
    hint = error.hint or "skip that case with an `if` on the parameters"
    return node.error(f"`{node.text}` is undefined: {error.message}", hint)
