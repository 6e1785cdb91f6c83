"""The code generator's back end for machine code, which writes LLVM's assembly. See `writers`."""

from array import array
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from logic_puzzles.core.errors import Unsupported
from logic_puzzles.engines.search.packing import WORD_BITS
from logic_puzzles.engines.search.writers import Body, Value, Words
from logic_puzzles.jit.compiler import definition
from logic_puzzles.jit.primitives import ASSEMBLY, DECLARATIONS, quotient, remainder

_IN_TEXT = 256  # items of a table; a longer one is a buffer, which LLVM never has to read
_INSTRUCTIONS = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor"}
_INSTRUCTIONS |= {"<<": "shl", ">>": "ashr", "==": "icmp eq", "!=": "icmp ne", "<=": "icmp sle"}
_CALLS = {"min": "llvm.smin.i64", "max": "llvm.smax.i64", "//": "quotient", "%": "remainder"}
_DISTINCT = """
define i64 @distinct(ptr %items, i64 %count) {
start:
  br label %compare
compare:
  %i = phi i64 [1, %start], [%next_i, %onward]
  %j = phi i64 [0, %start], [%next_j, %onward]
  %at_i = getelementptr inbounds i64, ptr %items, i64 %i
  %at_j = getelementptr inbounds i64, ptr %items, i64 %j
  %a = load i64, ptr %at_i
  %b = load i64, ptr %at_j
  %equal = icmp eq i64 %a, %b
  br i1 %equal, label %no, label %onward
onward:
  %after = add i64 %j, 1
  %row_done = icmp eq i64 %after, %i
  %carry = zext i1 %row_done to i64
  %next_i = add i64 %i, %carry
  %next_j = select i1 %row_done, i64 0, i64 %after
  %done = icmp eq i64 %next_i, %count
  br i1 %done, label %yes, label %compare
yes:
  ret i64 1
no:
  ret i64 0
}
"""


def _signed(value: int) -> int:
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


def _buffer(values: tuple[int, ...]) -> "array[int]":
    """The values in the narrowest integers that hold them, so that more of them stay in cache."""
    bits = max(max(values), ~min(values)).bit_length()
    code = next((code for code in "bhiq" if bits < 8 * array(code).itemsize), None)
    return array(code, values) if code else array("q", map(_signed, values))


def _flood_function(name: str, width: int, steps: Sequence[int]) -> str:
    """`writers._flood` on one wide integer. The words of its sets lie one after another at `%at`.

    They are the seed, the nodes and the links of each step. The result replaces the seed.
    """
    wide, lines = f"i{64 * width}", list[str]()

    def let(text: str) -> Value:
        lines.append(f"%t{len(lines)} = {text}")
        return f"%t{len(lines) - 1}"

    def do(instruction: str, a: Value, b: Value | int) -> Value:
        return let(f"{instruction} {wide} {a}, {b}")

    def address(word: int) -> Value:
        return let(f"getelementptr inbounds i64, ptr %at, i64 {word}")

    def whole(number: int) -> Value:
        value = "0"
        for w in range(width):
            word = let(f"load i64, ptr {address(number * width + w)}")
            word = let(f"zext i64 {word} to {wide}") if width > 1 else word
            value = do("or", value, do("shl", word, WORD_BITS * w))
        return value

    seed, nodes, reached = whole(0), whole(1), "%before"
    lowers = [
        do("and", do("and", whole(number), nodes), do("lshr", nodes, step))
        for number, step in enumerate(steps, 2)
    ]
    lines.append(f"br label %grow\ngrow:\n%before = phi {wide} [{seed}, %start], [%after, %grow]")
    for step, lower in zip(steps, lowers):
        leaving = do("and", reached, lower)
        up = do("xor", do("add", leaving, lower), lower) if step == 1 else do("shl", leaving, step)
        reached = do("or", reached, up)
        reached = do("or", reached, do("and", do("lshr", reached, step), lower))
    lines.append(f"%after = or {wide} {reached}, 0")
    lines.append(f"br i1 {do('icmp eq', '%after', '%before')}, label %done, label %grow\ndone:")
    for w in range(width):
        word = do("and", do("lshr", "%after", WORD_BITS * w), (1 << WORD_BITS) - 1)
        word = let(f"trunc {wide} {word} to i64") if width > 1 else word
        lines.append(f"store i64 {word}, ptr {address(w)}")
    body = "\n".join(lines)
    return f"define void @{name}(ptr %at) nounwind noinline {{\nstart:\n{body}\nret void\n}}"


class LlvmWriter:
    """Its code holds the addresses of the `buffers` that it adds, so the caller must keep those."""

    def __init__(
        self, buffers: "dict[tuple[int, ...], array[int]]", halt: "array[int] | None"
    ) -> None:
        """Code that repeats a function needs `halt`, which is as in a `jit.Routine`."""
        self._buffers, self._halt = buffers, halt
        self._floods: dict[tuple[int, tuple[int, ...]], str] = {}
        self._arrays: list[str] = []  # their allocations, which stand at the start of the function
        self._lines: list[str] = []
        self.depth = 0
        self._tables: dict[tuple[int, ...], str] = {}
        self._scratch = 1  # the most items that have been set aside at once
        self._repeated: dict[Hashable, str] = {}
        self._inner_lines: list[str] = []  # of the functions that were written within another

    def assembly(self) -> str:
        divisions = [definition(f, f"@{f.__name__}", ASSEMBLY[f]) for f in (quotient, remainder)]
        tables = [
            f"{name} = constant [{len(row)} x i64] [i64 {', i64 '.join(map(self.number, row))}]"
            for row, name in self._tables.items()
        ]
        floods = [_flood_function(name, *shape) for shape, name in self._floods.items()]
        functions = [*divisions, _DISTINCT, *floods, *self._inner_lines, *self._lines]
        return "\n".join([DECLARATIONS, *tables, *functions])

    def _let(self, text: str) -> Value:
        self._lines.append(f"%t{len(self._lines)} = {text}")
        return f"%t{len(self._lines) - 1}"

    def _address(self, buffer: str, index: Value) -> Value:
        base = buffer if buffer.startswith("@") else f"%{buffer}"
        return self._let(f"getelementptr inbounds i64, ptr {base}, i64 {index}")

    @contextmanager
    def function(self, name: str, inline: bool = False) -> Iterator[None]:
        traits = "nounwind" if inline else "nounwind noinline"
        self._lines.append(
            f"define i64 @{name}(ptr %a, i64 %i, ptr %b, i64 %j, i64 %k) {traits} {{"
        )
        self._lines += ["%n = alloca i64", "", "store i64 0, ptr %n"]
        scratch = len(self._lines) - 2
        yield
        self._arrays.append(f"%scratch = alloca [{self._scratch} x i64]")
        self._lines[scratch], self._arrays = "\n".join(self._arrays), []
        self._lines.append(f"ret i64 {self.counter()}\n}}")

    def argument(self, name: str) -> Value:
        return f"%{name}"

    def number(self, value: int) -> Value:
        return str(_signed(value))

    def binary(self, symbol: str, a: Value, b: Value) -> Value:
        if symbol in _CALLS:
            return self._let(f"call i64 @{_CALLS[symbol]}(i64 {a}, i64 {b})")
        result = self._let(f"{_INSTRUCTIONS[symbol]} i64 {a}, {b}")
        return self._let(f"zext i1 {result} to i64") if symbol.endswith("=") else result

    def select(self, test: Value, yes: Value, no: Value) -> Value:
        return self._let(f"select i1 {self._let(f'icmp ne i64 {test}, 0')}, i64 {yes}, i64 {no}")

    def bit_count(self, value: Value) -> Value:
        return self._let(f"call i64 @llvm.ctpop.i64(i64 {value})")

    def table(self, values: tuple[int, ...], index: Value) -> Value:
        if len(values) <= _IN_TEXT:
            return self.load(self._tables.setdefault(values, f"@table{len(self._tables)}"), index)
        buffer = self._buffers.get(values) or self._buffers.setdefault(values, _buffer(values))
        kind, base = f"i{8 * buffer.itemsize}", f"inttoptr (i64 {buffer.buffer_info()[0]} to ptr)"
        address = self._let(f"getelementptr inbounds {kind}, ptr {base}, i64 {index}")
        item = self._let(f"load {kind}, ptr {address}, !invariant.load !{{}}")
        return item if kind == "i64" else self._let(f"sext {kind} {item} to i64")

    def pick(self, items: Sequence[Value], index: Value) -> Value:
        self._set_aside(items)
        return self.load("scratch", index)

    def distinct(self, items: Sequence[Value]) -> Value:
        self._set_aside(items)
        return self._let(f"call i64 @distinct(ptr %scratch, i64 {len(items)})")

    def flood(self, seed: Words, nodes: Words, links: Mapping[int, Words]) -> Words:
        name = self._floods.setdefault((len(nodes), tuple(links)), f"flood{len(self._floods)}")
        self._set_aside([word for words in (seed, nodes, *links.values()) for word in words])
        self._lines.append(f"call void @{name}(ptr %scratch)")
        return [self.load("scratch", str(w)) for w in range(len(nodes))]

    def python(self, function: Callable[..., int], arguments: Sequence[Value]) -> Value:
        raise Unsupported("an operation of these rules has no form in machine code")

    def array(self, size: int) -> str:
        name = f"array{len(self._arrays)}"
        self._arrays.append(f"%{name} = alloca [{size} x i64]")
        return name

    def _set_aside(self, items: Sequence[Value]) -> None:
        self._scratch = max(self._scratch, len(items))
        for position, item in enumerate(items):
            self.store("scratch", str(position), item)

    def load(self, buffer: str, index: Value) -> Value:
        return self._let(f"load i64, ptr {self._address(buffer, index)}")

    def store(self, buffer: str, index: Value, value: Value) -> None:
        address = self._address(buffer, index)
        self._lines.append(f"store i64 {value}, ptr {address}")

    def call(self, name: str, i: Value, j: Value, k: Value) -> Value:
        return self._let(f"call i64 @{name}(ptr %a, i64 {i}, ptr %b, i64 {j}, i64 {k})")

    def repeat(self, key: Hashable, body: Body, buffer: str, most: int) -> None:
        if key not in self._repeated:
            inner = LlvmWriter(self._buffers, self._halt)
            inner._floods, inner._tables = self._floods, self._tables
            inner._repeated, inner._inner_lines = self._repeated, self._inner_lines
            with inner.function(self._repeated.setdefault(key, f"round{len(self._repeated)}")):
                body(inner)
            self._inner_lines += inner._lines
        end, arguments = f"stop{len(self._lines)}", f"ptr %{buffer}, i64 0, ptr %b, i64 0, i64 0"
        assert self._halt
        halt = f"inttoptr (i64 {self._halt.buffer_info()[0]} to ptr)"
        with self.loop("0", str(most)):
            found = self._let(f"call i64 @{self._repeated[key]}({arguments})")
            halted = self._let(f"load volatile i64, ptr {halt}")
            is_last = self._let(f"icmp ule i64 {found}, {halted}")
            self._lines.append(f"br i1 {is_last}, label %{end}, label %no.{end}\nno.{end}:")
        self._lines.append(f"br label %{end}\n{end}:")

    def counter(self) -> Value:
        return self._let("load i64, ptr %n")

    def count(self, symbol: str, operand: Value) -> None:
        total = self.binary(symbol, self.counter(), operand)
        self._lines.append(f"store i64 {total}, ptr %n")

    @contextmanager
    def when(self, test: Value) -> Iterator[None]:
        flag, label = self._let(f"icmp ne i64 {test}, 0"), len(self._lines)
        self._lines.append(f"br i1 {flag}, label %then{label}, label %end{label}\nthen{label}:")
        self.depth += 1
        yield
        self.depth -= 1
        self._lines.append(f"br label %end{label}\nend{label}:")

    @contextmanager
    def loop(self, start: Value, stop: Value) -> Iterator[Value]:
        self.store(position := self.array(1), "0", start)
        label = f"loop{len(self._lines)}"
        self._lines.append(f"br label %{label}\n{label}:")
        index = self.load(position, "0")
        with self.when(self.binary("<=", following := self.binary("+", index, "1"), stop)):
            yield index
            self.store(position, "0", following)
            self._lines.append(f"br label %{label}\nafter.{label}:")

    def switch(self, value: Value, cases: Mapping[int, Callable[[], None]]) -> None:
        label = len(self._lines)
        arms = " ".join(f"i64 {key}, label %case{label}.{i}" for i, key in enumerate(cases))
        self._lines.append(f"switch i64 {value}, label %end{label} [{arms}]")
        self.depth += 1
        for i, write in enumerate(cases.values()):
            self._lines.append(f"case{label}.{i}:")
            write()
            self._lines.append(f"br label %end{label}")
        self.depth -= 1
        self._lines.append(f"end{label}:")
