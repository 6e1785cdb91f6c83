"""Symbolic execution of a move's body: it runs the statements on a state that is not known."""

from functools import partial

from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import TRUE
from logic_puzzles.language.ground.arithmetic import combine
from logic_puzzles.language.ground.assignment import Assigner
from logic_puzzles.language.ground.context import Refused, Unmet
from logic_puzzles.language.ground.demands import demand
from logic_puzzles.language.ground.forks import PathMerger
from logic_puzzles.language.ground.interpreter import Interpreter
from logic_puzzles.language.ground.kinds import (
    Array,
    Scope,
    Value,
)
from logic_puzzles.language.ground.loops import LoopRunner
from logic_puzzles.language.ground.rolling import Carriers
from logic_puzzles.language.ground.symbolic import items
from logic_puzzles.language.plain.values import locate
from logic_puzzles.language.syntax.tree import Node


class Executor:
    """Runs one case of one action."""

    def __init__(
        self, interpreter: Interpreter, assigner: Assigner, rolled: dict[Node, Carriers] | None
    ) -> None:
        self._interpreter, self._context = interpreter, interpreter.context
        self._assigner, self._paths = assigner, PathMerger(interpreter, assigner)
        self._loops = LoopRunner(interpreter, assigner, self._paths, self.block, rolled)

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
                self._paths.fork(list(zip([*arms[::2], TRUE], bodies)), scope, node.value)
            case "loop", _:
                self._loops.run_for(node, scope)
            case "while", _:
                self._loops.run_while(node, scope)
            case _:
                self._paths.break_out(scope)

    def _assign(self, parts: list[tuple[Node, Value]], scope: Scope) -> None:
        """The right side is read first, so an array in it is copied before anything changes."""
        copied = [
            items(self._context, part) if type(part) is Array and target.kind != "local" else part
            for target, part in parts
        ]
        for (target, _), part in zip(parts, copied):
            self._assigner.assign(target, part, scope, in_loop=bool(self._paths.loops))
