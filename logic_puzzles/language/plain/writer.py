"""Writes one Python function, a line at a time.

Nothing of the user's is ever in its source: not a name, a string or a number. Its variables are
numbered, and each constant is a numbered global. So expressions of one pattern have one source,
which is compiled once. In it, `w` is the world.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeVar

from logic_puzzles.language.plain import runtime
from logic_puzzles.language.plain.shapes import UNKNOWN, ValueShape, exactly
from logic_puzzles.language.plain.values import Value
from logic_puzzles.language.syntax.tree import Node

T = TypeVar("T")

_LONGEST_TERM = 200  # characters, which keeps its brackets within what Python can parse
_LONGEST_CACHED = 5_000  # characters of source


class Snippet(NamedTuple):
    """A Python expression that is quick, cannot fail and changes nothing, so it may be run late."""

    code: str
    shape: ValueShape = UNKNOWN
    parts: Sequence["Snippet"] = ()  # if it makes a tuple of those
    value: Value = None  # if it is a constant

    def __str__(self) -> str:
        return self.code


class CodeLine(NamedTuple):
    depth: int
    code: str
    node: Node  # whose place an error in it gets


class FunctionWriter:
    """Whatever may fail is a line of its own, so errors come in the order of the text."""

    def __init__(self, node: Node) -> None:
        self.node = node  # that of the lines which are being written
        self.lines: list[CodeLine] = []
        self.start: list[str] = []  # code that is run before the lines, and cannot fail
        self.depth = 0
        self.slow_steps = 0  # those that may take long without a look at the clock, such as loops
        self._variables = 0
        self._constants: dict[str, Any] = {}

    def variable(self, shape: ValueShape = UNKNOWN) -> Snippet:
        self._variables += 1
        return Snippet(f"v{self._variables}", shape)

    def refer(self, thing: object) -> str:
        """The name by which the code knows it."""
        name = f"k{len(self._constants)}"
        self._constants[name] = thing
        return name

    def constant(self, value: Value) -> Snippet:
        return Snippet(self.refer(value), exactly(value), value=value)

    def line(self, code: str, indent: int = 0) -> None:
        self.lines.append(CodeLine(self.depth + indent, code, self.node))

    def step(self, code: str, shape: ValueShape = UNKNOWN) -> Snippet:
        """Runs the code now."""
        variable = self.variable(shape)
        self.line(f"{variable} = {code}")
        return variable

    def term(self, code: str, shape: ValueShape) -> Snippet:
        return Snippet(f"({code})", shape) if len(code) < _LONGEST_TERM else self.step(code, shape)

    def held(self, term: Snippet) -> Snippet:
        """The term in a form that costs nothing to read again."""
        return term if term.code.isidentifier() else self.step(term.code, term.shape)

    def calling(self, function: Callable[..., Value], *arguments: Snippet | str) -> str:
        """The code of a call, with the world as its first argument."""
        return f"{self.refer(function)}({', '.join(['w', *map(str, arguments)])})"

    def call(
        self, function: Callable[..., Value], *arguments: Snippet | str, shape: ValueShape = UNKNOWN
    ) -> Snippet:
        """The function must be quick, or look at the clock. `runtime.timed` makes one do so."""
        return self.step(self.calling(function, *arguments), shape)

    def unless(self, test: str, quick: str, general: str, shape: ValueShape) -> Snippet:
        """Runs the general code, unless the test shows that the quick code is right."""
        return self.step(f"{quick} if {test} else {general}", shape)

    def aside(self, write: Callable[[], T]) -> tuple[list[CodeLine], T]:
        """The lines that it writes, which are indented and left to the caller, and its result."""
        outer, self.lines = self.lines, []
        self.depth += 1
        result = write()
        self.depth -= 1
        inner, self.lines = self.lines, outer
        return inner, result

    def block(self, head: str, lines: list[CodeLine], last: str | None = None) -> None:
        self.line(head)
        self.lines += lines
        if last:
            self.line(last, 1)

    def function(self, parameters: Sequence[Snippet | str]) -> FunctionType:
        rows = [f"def run({', '.join(map(str, parameters))}):"]
        rows += [*[f" {code}" for code in self.start], " try:"]
        nodes = self.refer([self.node] * (len(rows) + 1) + [line.node for line in self.lines])
        rows += ["  " + " " * depth + code for depth, code, _ in self.lines]
        rows.append(f" except PuzzleError as error: place(error, {nodes}); raise")
        source = "\n".join(rows)
        code = (_compiled if len(source) > _LONGEST_CACHED else _remembered)(source)
        # Python tunes code to the globals that it meets, so each function gets a copy.
        return FunctionType(code.replace(), self._constants | {"__builtins__": runtime.NAMES})


def _compiled(source: str) -> CodeType:
    code: CodeType = compile(source, "<rules>", "exec").co_consts[0]
    return code


_remembered = lru_cache(2048)(_compiled)
