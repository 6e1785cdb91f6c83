"""Compiles checked expressions into Python functions, once for all the instances of a rule file.

An expression with a loop is compiled when it is first run, for the shapes of the values that it
then reads. It gets another *version* if it meets other shapes.
"""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from logic_puzzles.language.plain.facts import FactFinder, Reach
from logic_puzzles.language.plain.runtime import constant
from logic_puzzles.language.plain.scopes import WORLD, Closure, World
from logic_puzzles.language.plain.shapes import UNKNOWN, ValueShape, at_a_glance, widened
from logic_puzzles.language.plain.translation import ANY_SETTING, NodeTranslator, Setting
from logic_puzzles.language.plain.values import Value
from logic_puzzles.language.plain.writer import FunctionWriter, Snippet
from logic_puzzles.language.syntax.tree import Node

__all__ = ["ExpressionCompiler", "Reach"]

_MOST_VERSIONS = 12  # of one routine, after which one version serves for all other shapes
_SMALL = 60  # the nodes of a function that is written out where it is called


class ExpressionCompiler:
    def __init__(self, root: Node) -> None:
        self.finder = FactFinder(root)
        self.facts = self.finder.facts
        self.memo: dict[Node, Value] = {}  # of the values that are the same in every instance
        self._compiled: dict[Node, Closure] = {}
        self._routines: dict[tuple[Node, bool], VersionedFunction] = {}
        self._sizes: dict[Node, int] = {}

    def compile(self, node: Node) -> Closure:
        """The closure of any expression in the file. Its scope must have the free local names."""
        if node not in self._compiled:
            self._compiled[node] = self._closure(node)
        return self._compiled[node]

    def _closure(self, node: Node) -> Closure:
        """A lone name or a constant, as most expressions are, is not worth Python's compiler."""
        if node.kind == "local":
            return itemgetter(node.value)
        if node.kind == "global" and (name := node.value) not in self.finder.functions:
            if name in self.finder.variables:
                return lambda scope: scope[WORLD].state[name]
            return lambda scope: constant(scope[WORLD], name)
        _, free, loops = self.facts(node)
        if loops:
            routine = self.routine(node, False)
            run, names = routine.run, itemgetter(WORLD, *routine.names)
            return (lambda scope: run(*names(scope))) if free else lambda scope: run(scope[WORLD])
        translator = NodeTranslator(self, out := FunctionWriter(node), ANY_SETTING, False)
        translator.locals = {name: Snippet(f"s[{out.refer(name)}]") for name in sorted(free)}
        out.start.append(f"w = s[{WORLD}]")
        result = translator.term(node)
        if not out.lines and result.value is not None:
            return lambda _: result.value
        out.line(f"return {result}")
        return out.function(["s"])

    def routine(self, node: Node, repeated: bool, yields: bool = False) -> "VersionedFunction":
        """That of an expression or of a `let` line."""
        if (node, repeated) not in self._routines:
            is_let = node.kind == "define"
            names = node.value or () if is_let else sorted(self.facts(node).free)
            body = node.args[2] if is_let else node
            self._routines[node, repeated] = VersionedFunction(self, body, names, repeated, yields)
        return self._routines[node, repeated]

    def is_small(self, let: Node) -> bool:
        """Whether it is a function that takes less time to run than to find in a memo."""
        return let.value is not None and self._size(let.args[2]) <= _SMALL

    def _size(self, node: Node) -> int:
        """Its nodes, with those of the functions that it calls. One that is slow counts as many."""
        if node not in self._sizes:
            size = 1 + sum(map(self._size, filter(None, node.args)))
            if node.kind == "global" and (let := self.finder.functions.get(node.value)):
                size += 0 if let.value is None else self._size(let.args[2])
            is_builtin = node.kind == "call" and node.args[0].kind == "builtin"
            if node.kind == "each" or (is_builtin and not _is_quick(node)):
                size += _SMALL
            self._sizes[node] = size
        return self._sizes[node]


def _is_quick(call: Node) -> bool:
    name, count = call.args[0].value, len(call.args) - 1
    return name in ("abs", "len", "int") or (name in ("min", "max") and count > 1)


class Version(NamedTuple):
    run: Callable[..., Value]
    result: ValueShape


class VersionedFunction:
    """An expression as a function of a world and of the values of some local names.

    With `yields`, it is a comprehension, and the function is a generator of its items.
    """

    def __init__(
        self,
        compiler: ExpressionCompiler,
        node: Node,
        names: Sequence[str],
        repeated: bool,
        yields: bool,
    ) -> None:
        self._compiler, self._node, self.names = compiler, node, names
        self._repeated, self._yields = repeated, yields
        read = compiler.finder.names_read(node)
        self._variables = sorted(read & compiler.finder.variables)
        self._constants = sorted(read - compiler.finder.variables)
        self._versions: dict[object, Version] = {}

    def run(self, world: World, *arguments: Value) -> Value:
        """Runs the version that fits. The constants of an instance are looked at only once."""
        values = *arguments, *map(world.state.get, self._variables)
        key: Any = self, world.has_state, *map(at_a_glance, values)
        if (run := world.constants.memo.get(key)) is None:
            given, held = key[2 : 2 + len(arguments)], key[2 + len(arguments) :]
            shapes = dict(zip(self._variables, held))
            shapes |= {name: world.constants.shape(name) for name in self._constants}
            run = world.constants.memo[key] = self.version(given, Setting(shapes, key[1])).run
        return run(world, *arguments)

    def version(self, arguments: Sequence[ValueShape], setting: Setting) -> Version:
        arguments = tuple(map(widened, arguments))
        read = [setting.shapes[name] for name in (*self._variables, *self._constants)]
        key: object = arguments, setting.has_state, *read
        if key not in self._versions and len(self._versions) >= _MOST_VERSIONS:
            key, arguments, setting = None, [UNKNOWN] * len(arguments), ANY_SETTING
        if key not in self._versions:
            self._versions[key] = self._written(arguments, setting)
        return self._versions[key]

    def _written(self, arguments: Sequence[ValueShape], setting: Setting) -> Version:
        translator = NodeTranslator(
            self._compiler, out := FunctionWriter(self._node), setting, self._repeated
        )
        parameters, shape = list(map(out.variable, arguments)), UNKNOWN
        translator.locals = dict(zip(self.names, parameters))
        if self._yields:
            translator.generate(self._node)
        else:
            result = translator.term(self._node)
            out.line(f"return {result}")
            shape = result.shape
        return Version(out.function(["w", *parameters]), shape)
