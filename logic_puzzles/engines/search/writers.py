"""The code generator's back ends: their interface, and the one that writes Python.

A value is the text of an operand, and always an integer. No user's text gets into the code.
Every function takes `(a, i, b, j, k)`, two buffers and three integers, and has one counter.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

from logic_puzzles.engines.search.packing import WORD_BITS

_CHUNK = 30_000  # lines

Value = str
Words = Sequence[Value]  # a bit set, with `WORD_BITS` members to a word
Body = Callable[["Writer"], None]
_Check = Callable[[], None]


class Writer(Protocol):
    depth: int  # of open blocks

    def function(self, name: str, inline: bool = False) -> AbstractContextManager[None]:
        """A function that returns its counter, which starts at 0."""

    def argument(self, name: str) -> Value: ...
    def number(self, value: int) -> Value: ...
    def binary(self, symbol: str, a: Value, b: Value) -> Value:
        """One of `+ - * // % & | ^ << >> == != <= min max`; dividing by 0 gives 0."""

    def select(self, test: Value, yes: Value, no: Value) -> Value: ...
    def bit_count(self, value: Value) -> Value: ...
    def table(self, values: tuple[int, ...], index: Value) -> Value: ...
    def pick(self, items: Sequence[Value], index: Value) -> Value: ...
    def distinct(self, items: Sequence[Value]) -> Value: ...
    def flood(self, seed: Words, nodes: Words, links: Mapping[int, Words]) -> Words:
        """The nodes that the seed reaches. `links[d]` has each `u` that is linked to `u + d`."""

    def python(self, function: Callable[..., int], arguments: Sequence[Value]) -> Value:
        """A call that only the interpreter can make."""

    def array(self, size: int) -> str:
        """A new buffer for this function. Its items have no values yet."""

    def load(self, buffer: str, index: Value) -> Value: ...
    def store(self, buffer: str, index: Value, value: Value) -> None: ...
    def call(self, name: str, i: Value, j: Value, k: Value) -> Value: ...
    def repeat(self, key: Hashable, body: Body, buffer: str, most: int) -> None:
        """Calls a function with the buffer as its `a`, until it returns 0 or `most` times.

        The function is written only once for each key, by `body`, with the writer that it is given.
        """

    def counter(self) -> Value: ...
    def count(self, symbol: str, operand: Value) -> None: ...
    def when(self, test: Value) -> AbstractContextManager[None]: ...
    def loop(self, start: Value, stop: Value) -> AbstractContextManager[Value]: ...
    def switch(self, value: Value, cases: Mapping[int, Callable[[], None]]) -> None: ...


def _flood(reached: int, nodes: int, *links: tuple[int, int]) -> int:
    """Flood fill on a bit set. Along links of step 1, the carry of an addition goes all the way."""
    steps, before = [(step, lower & nodes & nodes >> step) for step, lower in links], 0
    while reached != before:
        before = reached
        for step, lower in steps:
            leaving = reached & lower
            reached |= leaving + lower ^ lower if step == 1 else leaving << step
            reached |= reached >> step & lower
    return reached


class PythonWriter:
    """No limit is seen while Python compiles, so a long block is compiled in chunks.

    `check` is called between them. The chunks of a function share its variables through a dict.
    """

    def __init__(self, check: _Check = lambda: None, each_round: _Check = lambda: None) -> None:
        """The code calls `each_round` while it repeats a function."""
        self._check, self._has_chunks = check, False
        self.depth = 0
        self.size = 0  # in lines
        self.needs_python = False  # whether the same code cannot be written for LLVM
        self.names: dict[str, Any] = {"flood": _flood}  # and the tables, and complete functions
        self.names["each_round"] = each_round
        self._lines: list[str] = []
        self._live = 0  # values; their names are used again, since each slows every call
        self._tables: dict[tuple[int, ...], str] = {}
        self._repeated: dict[Hashable, str] = {}

    @property
    def has_loops(self) -> bool:
        return bool(self._repeated)

    def _say(self, line: str) -> None:
        self._lines.append(" " * self.depth + line)

    def _let(self, text: str) -> Value:
        self._live += 1
        self._say(f"t{self._live} = {text}")
        return f"t{self._live}"

    @contextmanager
    def _block(self, header: str) -> Iterator[None]:
        self._say(header)
        self.depth += 1
        length, live = len(self._lines), self._live
        yield
        if len(self._lines) == length:
            self._say("pass")
        elif len(self._lines) > length + _CHUNK:
            self._lines[length:] = self._in_chunks(self._lines[length:])
        self.depth, self._live = self.depth - 1, live

    def _in_chunks(self, block: list[str]) -> Iterator[str]:
        """Lines that run the block's statements, which are compiled here."""
        self._has_chunks, chunk = True, list[str]()
        for line, following in zip(block, [*block[1:], None]):
            chunk.append(line[self.depth :])
            goes_on = following and following[self.depth :].startswith((" ", "else:"))
            if not following or (len(chunk) >= _CHUNK and not goes_on):
                self._check()
                name = f"chunk{len(self.names)}"
                self.names[name] = compile("\n".join(chunk), name, "exec")
                self.size, chunk = self.size + len(chunk), []
                yield f"{' ' * self.depth}exec({name}, globals())"

    @contextmanager
    def function(self, name: str, inline: bool = False) -> Iterator[None]:
        with self._block(f"def {name}(a, i, b, j, k):"):
            self._say("n = 0")
            yield
        if self._has_chunks:
            body = "\n".join(line[1:] for line in self._lines[1:])
            self.names[f"{name}_body"] = compile(body, name, "exec")
            self._lines[1:] = [
                " scope = dict(globals(), a=a, i=i, b=b, j=j, k=k)",
                f" exec({name}_body, scope)",
                " n = scope['n']",
            ]
        exec("\n".join([*self._lines, " return n"]), self.names)
        self.size += len(self._lines)
        self._lines, self._has_chunks = [], False

    def argument(self, name: str) -> Value:
        return name

    def number(self, value: int) -> Value:
        return f"{value:#x}"  # a decimal has a limit on its length

    def binary(self, symbol: str, a: Value, b: Value) -> Value:
        if symbol in ("min", "max"):
            return self._let(f"{a} if {a} {'<' if symbol == 'min' else '>'} {b} else {b}")
        return self._let(f"{b} and {a} {symbol} {b}" if symbol in "//%" else f"{a} {symbol} {b}")

    def select(self, test: Value, yes: Value, no: Value) -> Value:
        return self._let(f"{yes} if {test} else {no}")

    def bit_count(self, value: Value) -> Value:
        return self._let(f"({value}).bit_count()")

    def table(self, values: tuple[int, ...], index: Value) -> Value:
        name = self._tables.setdefault(values, f"table{len(self._tables)}")
        self.names[name] = values
        return self.load(name, index)

    def pick(self, items: Sequence[Value], index: Value) -> Value:
        return self._let(f"({', '.join(items)},)[{index}]")

    def distinct(self, items: Sequence[Value]) -> Value:
        return self._let(f"len({{{', '.join(items)}}}) == {len(items)}")

    def flood(self, seed: Words, nodes: Words, links: Mapping[int, Words]) -> Words:
        shifts = range(0, WORD_BITS * len(nodes), WORD_BITS)

        def whole(words: Words) -> str:
            return " | ".join(f"{word} << {by}" if by else word for word, by in zip(words, shifts))

        steps = "".join(f", ({step}, {whole(words)})" for step, words in links.items())
        reached = self._let(f"flood({whole(seed)}, {whole(nodes)}{steps})")
        return [self._let(f"{reached} >> {by} & {(1 << WORD_BITS) - 1}") for by in shifts]

    def python(self, function: Callable[..., int], arguments: Sequence[Value]) -> Value:
        self.needs_python = True
        self.names[name := f"function{len(self.names)}"] = function
        return self._let(f"{name}({', '.join(arguments)})")

    def array(self, size: int) -> str:
        return self._let(f"[0] * {size}")

    def load(self, buffer: str, index: Value) -> Value:
        return self._let(f"{buffer}[{index}]")

    def store(self, buffer: str, index: Value, value: Value) -> None:
        self._say(f"{buffer}[{index}] = {value}")

    def call(self, name: str, i: Value, j: Value, k: Value) -> Value:
        return self._let(f"{name}(a, {i}, b, {j}, {k})")

    def repeat(self, key: Hashable, body: Body, buffer: str, most: int) -> None:
        if key not in self._repeated:
            inner = PythonWriter(self._check)
            inner.names, inner._tables, inner._repeated = self.names, self._tables, self._repeated
            with inner.function(self._repeated.setdefault(key, f"round{len(self._repeated)}")):
                body(inner)
            self.size += inner.size
            self.needs_python |= inner.needs_python
        with self._block(f"for _ in range({most}):"):
            self._say(f"if not {self._repeated[key]}({buffer}, 0, b, 0, 0): break")
            self._say("each_round()")

    def counter(self) -> Value:
        return "n"

    def count(self, symbol: str, operand: Value) -> None:
        self._say(f"n {symbol}= {operand}")

    def when(self, test: Value) -> AbstractContextManager[None]:
        return self._block(f"if {test}:")

    @contextmanager
    def loop(self, start: Value, stop: Value) -> Iterator[Value]:
        self._live += 1
        index = f"t{self._live}"
        with self._block(f"for {index} in range({start}, {stop}):"):
            yield index

    def switch(self, value: Value, cases: Mapping[int, Callable[[], None]]) -> None:
        keys = sorted(cases)
        if len(keys) == 1:
            with self.when(f"{value} == {keys[0]}"):
                cases[keys[0]]()
            return
        half = len(keys) // 2
        for header, part in (f"if {value} < {keys[half]}:", keys[:half]), ("else:", keys[half:]):
            with self._block(header):
                self.switch(value, {key: cases[key] for key in part})
