"""Code generation for ground expressions that read a packed state.

Common subexpressions are computed once. `field_tests` and `bit_sets` work on many fields of a word
at a time, `operations` writes calls, and `instructions` takes over where the code would be huge.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import combinations, repeat
from typing import Any, NamedTuple, assert_never

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr, Op, literals
from logic_puzzles.core.operation import is_structure
from logic_puzzles.engines.search.bit_sets import word_of
from logic_puzzles.engines.search.field_tests import FieldTests, setting
from logic_puzzles.engines.search.packing import BitField, Packing
from logic_puzzles.engines.search.writers import Value, Words, Writer

__all__ = ["BitFieldValues", "Translator", "confinement", "setting"]

_NEUTRAL = {"+": 0, "-": 0, "|": 0, "^": 0, "<<": 0, ">>": 0, "*": 1}
_SET_BITS = 62
_UNROLLED = 10_000  # steps of a `distinct`, past which its code would take too long to compile
_LONGEST = 20_000  # operands of all the operations in one piece of straight-line code
_FEW_FLAGS = 2  # operands, past which the flags among them are read with a mask
_CHAIN = 4  # `if`s within an `if`, from which it is a branch and not a selection
_DEEPEST = 40  # open blocks, within which that may be so
MOST_BLOCKS = 48  # that a guard may open, since Python allows a hundred levels of indentation
_EARLY_EXITS = 6  # tests of a guard that get a branch each
_WORD = range(-1 << 63, 1 << 63)


def confinement(x: Expr) -> tuple[str, int] | None:
    """What keeps a value that may wrap in machine code within the bound that others count on.

    It wraps only where a fault holds, but may be used as an index before that is reported.
    """
    if (x.lo in _WORD) == (x.hi in _WORD):
        return None
    return ("max", x.lo) if x.lo in _WORD else ("min", x.hi)


class BitFieldValues(NamedTuple):
    """A `BitField` that is chosen when the code runs. Its mask is not shifted."""

    word: Value
    shift: Value
    mask: Value
    lo: Value


class Translator:
    """Reads the state at `buffer[at]`. A value is computed once in each block that needs it."""

    def __init__(
        self, writer: Writer, packing: Packing, buffer: str, at: Value, budget: Budget
    ) -> None:
        self.writer, self._fields, self.budget = writer, packing.fields, budget
        self._buffer, self._at = buffer, at
        self.words = [writer.load(buffer, self.do("+", at, w)) for w in range(packing.width)]
        self._values: dict[Expr, Any] = {}
        self._short: set[Expr] = set()  # expressions that are known not to be huge
        self._field_tests = FieldTests(self, self._fields)
        self.tests = self._field_tests.tests
        self._tested: set[Expr] = set()  # the tests of the `if`s that have got a branch

    def do(self, symbol: str, a: Value | int, b: Value | int) -> Value:
        if isinstance(a, int):
            a = self.writer.number(a)
        if b == _NEUTRAL.get(symbol):
            return a
        return self.writer.binary(symbol, a, self.writer.number(b) if isinstance(b, int) else b)

    def fold(self, symbol: str, values: Iterable[Value]) -> Value:
        first, *rest = values
        for value in rest:
            first = self.do(symbol, first, value)
        return first

    @contextmanager
    def block(self) -> Iterator[None]:
        """Forgets afterwards what was computed within."""
        known = len(self._values)
        yield
        while len(self._values) > known:
            self._values.popitem()

    @contextmanager
    def only_if(self, conditions: Sequence[Expr]) -> Iterator[None]:
        """Opens blocks in which all the conditions hold, with a few tests for each branch."""
        self.anticipate(conditions)
        tests = self.tests([x for x in conditions if x is not expr.TRUE])
        with ExitStack() as blocks:
            while tests:
                taken = 1 if len(tests) <= _EARLY_EXITS else max(2, len(tests) // _EARLY_EXITS + 1)
                if self.writer.depth >= MOST_BLOCKS:
                    taken = len(tests)
                passed = self.fold("&", [test() for test in tests[:taken]])
                del tests[:taken]
                blocks.enter_context(self.writer.when(passed))
                blocks.enter_context(self.block())
            yield

    def look_up(self, values: Sequence[int], index: Value) -> Value:
        if values.count(values[0]) == len(values):
            return self.writer.number(values[0])
        return self.writer.table(tuple(values), index)

    def stored(self, values: Sequence[Value], size: int = 0) -> str:
        """A new array, of at least this size, that starts with the values."""
        array = self.writer.array(max(size, len(values)))
        for position, value in enumerate(values):
            self.writer.store(array, self.writer.number(position), value)
        return array

    def moved(self, word: Value, by: int, mask: int) -> Value:
        return self.do("&", self.do("<<" if by > 0 else ">>", word, abs(by)), mask)

    def has(self, x: Expr) -> bool:
        return x in self._values

    def bind(self, x: Expr, value: Value) -> None:
        """Gives a value to a variable that is no part of the state, such as a schema's choice."""
        self._values[x] = value

    def value(self, root: Expr) -> Value:
        value: Value = self._values[root] if root in self._values else self.structure(root)
        return value

    def structure(self, root: Expr) -> Any:
        """What stands for an expression in the code: for a number, its `Value`."""
        values, plan = self._values, self._plan([root])
        if not self._tabulated([root], plan):
            for x, operands in plan.items():
                self.budget.check()
                if x not in values:  # an operation may have asked for it
                    value = self._compute(x, [values[a] for a in operands])
                    bound = confinement(x)
                    values[x] = self.do(bound[0], value, bound[1]) if bound else value
        return values[root]

    def anticipate(self, roots: Collection[Expr]) -> None:
        """Says what is about to be asked for, since it may be huge only when taken together."""
        if sum(len(x.args) for x in expr.walk(roots, self._values)) > _LONGEST:
            self._tabulated([x for x in roots if x.args], self._plan(roots))

    def _plan(self, roots: Iterable[Expr]) -> dict[Expr, Sequence[Expr]]:
        """What has yet to be computed, operands first, each with the operands that it needs."""
        plan: dict[Expr, Sequence[Expr]] = {}
        stack: list[tuple[Expr, Sequence[Expr] | None]] = [(x, None) for x in roots]
        while stack:
            x, operands = stack.pop()
            if operands is not None:
                plan[x] = operands
            elif x not in plan and x not in self._values:
                self.budget.check()
                stack.append((x, operands := self._operands(x)))
                stack += [(a, None) for a in reversed(operands)]
        return plan

    def _tabulated(self, roots: Sequence[Expr], plan: Mapping[Expr, Sequence[Expr]]) -> bool:
        """Computes the roots from a table of instructions, if their code would be too long."""
        if sum(map(len, plan.values())) <= _LONGEST:
            return False
        from logic_puzzles.engines.search import instructions

        if roots := [x for x in roots if not self.has(x) and not instructions.is_input(x)]:
            self._values.update(zip(roots, instructions.evaluate(self, roots)))
        return bool(roots)

    def bit_of(self, x: Expr) -> tuple[Value, int] | None:
        """The word and the bit that hold a condition, if one holds it as it is."""
        if x.op is Op.CALL:
            from logic_puzzles.engines.search import operations

            return operations.bit_of(self, x)
        if not self._is_flag(x):
            return None
        return self.words[self._fields[x.data].word], self._fields[x.data].shift

    def updated(self, effects: Sequence[tuple[int, Expr]]) -> list[Value]:
        """The words after the effects, whose values lie in their domains."""
        return self.packed(self.words, self._fields, effects)

    def packed(
        self, into: Words, fields: Sequence[BitField], effects: Sequence[tuple[int, Expr]]
    ) -> list[Value]:
        """As `updated`, for any words and their fields."""
        self.anticipate([x for _, x in effects])
        words, by_word = list(into), defaultdict(list)
        for number, x in effects:
            by_word[fields[number].word].append((fields[number], x))
        for word, own in by_word.items():
            fixed, parts, flags = 0, [], {}
            copied: dict[tuple[int, int], int] = defaultdict(int)  # masks, by word and shift
            ways = [self._copying(x, field) for field, x in own]
            for (field, x), way in zip(own, ways):
                if x.op is Op.CONST:
                    fixed |= field.placed(x.data)
                elif way and ways.count(way) > 1:
                    copied[way] |= field.mask
                elif field[2:] == (1, 0) and x.is_condition:
                    flags[field.shift] = x
                else:
                    parts.append(self.do("<<", self.do("-", self.value(x), field.lo), field.shift))
            parts += [self.moved(self.words[w], by, mask) for (w, by), mask in copied.items()]
            parts += [word_of(self, flags)] if flags else []
            kept = self.do("&", words[word], ~sum(field.mask for field, _ in own))
            words[word] = self.fold("|", [self.do("|", kept, fixed), *parts])
        return words

    def _copying(self, x: Expr, field: BitField) -> tuple[int, int] | None:
        """The word that holds the bits of `x` as the field needs them, and how far they move."""
        if self.is_field(x) and (old := self._fields[x.data])[2:] == field[2:]:
            return old.word, field.shift - old.shift
        return None

    def chosen(self, numbers: Sequence[int], index: Value) -> BitFieldValues:
        """The field of the variable `numbers[index]`."""
        fields = [self._fields[number] for number in numbers]
        rows = ((word, shift, (1 << bits) - 1, lo) for word, shift, bits, lo in fields)
        return BitFieldValues(*(self.look_up(column, index) for column in zip(*rows)))

    def item(self, numbers: Sequence[int], index: Value) -> Value:
        """Reads the variable `numbers[index]`, without unpacking the others."""
        field, words = self.chosen(numbers, index), {self._fields[n].word for n in numbers}
        if len(words) > 1:
            word = self.writer.load(self._buffer, self.do("+", self._at, field.word))
        else:
            word = self.words[words.pop()]
        raw = self.do("&", self.do(">>", word, field.shift), field.mask)
        return raw if field.lo == self.writer.number(0) else self.do("+", raw, field.lo)

    def is_field(self, x: Expr) -> bool:
        return x.op is Op.VAR and x.data < len(self._fields)

    def _is_flag(self, x: Expr) -> bool:
        return self.is_field(x) and self._fields[x.data][2:] == (1, 0)

    def _operands(self, x: Expr) -> Sequence[Expr]:
        """Those that are computed one by one beforehand."""
        if x.op is Op.AND:
            return self._field_tests.by_kind(literals(x))[2]
        if x.op is Op.CALL:  # it asks for what it needs, which must not nest without end
            return [y for y in expr.walk(x.args, self._values) if is_structure(y)]
        if x.op in (Op.OR, Op.SUM) and len(x.args) > _FEW_FLAGS:
            return [a for a in x.args if not self._is_flag(a)]
        return x.args[:1] if self._is_array(x) or self._is_long_chain(x) else x.args

    def _is_long_chain(self, x: Expr) -> bool:
        """Whether it is an `if` with many more inside it, as a loop that may stop early becomes.

        Each test gets a branch once only. What a branch has computed is lost when it ends, so any
        other expression with the same tests computes them all, and shares them with the rest.
        """
        if x.op is not Op.IF or self.writer.depth > _DEEPEST or x.args[0] in self._tested:
            return False
        inner: Expr | None = x
        for _ in range(_CHAIN):
            nested = (a for a in inner.args[1:] if a.op is Op.IF) if inner else ()
            inner = next((a for a in nested if not self.has(a) and not self.has(a.args[0])), None)
        if inner and x not in self._short:  # a table of instructions is better for a huge one
            parts = list(expr.walk([x], self._values))
            self._short.update(parts if sum(len(y.args) for y in parts) < _LONGEST else ())
        return bool(inner) and x in self._short

    def _branched(self, x: Expr, test: Value) -> Value:
        writer, zero = self.writer, self.writer.number(0)
        result = writer.array(1)
        self._tested.add(x.args[0])
        for holds, branch in zip((test, self.do("==", test, 0)), x.args[1:]):
            with writer.when(holds), self.block():
                writer.store(result, zero, self.value(branch))
        return writer.load(result, zero)

    def _flags_of(self, x: Expr, factors: Iterable[int]) -> list[tuple[int, Value]]:
        """The flags that `_operands` leaves out, as masked words, one for each of their factors."""
        masks: dict[tuple[int, int], int] = defaultdict(int)
        for factor, a in zip(factors, x.args) if len(x.args) > _FEW_FLAGS else ():
            if self._is_flag(a):
                masks[factor, self._fields[a.data].word] |= self._fields[a.data].mask
        return [(factor, self.do("&", self.words[w], mask)) for (factor, w), mask in masks.items()]

    def _sum(self, x: Expr, args: list[Value]) -> Value:
        factors, constant = x.data
        terms = [(c, self.writer.bit_count(word)) for c, word in self._flags_of(x, factors)]
        others = [c for c, a in zip(factors, x.args) if not (terms and self._is_flag(a))]
        products = [self.do("*", value, c) for c, value in (*zip(others, args), *terms)]
        return self.do("+", self.fold("+", products), constant)

    def _compute(self, x: Expr, args: list[Value]) -> Any:
        writer, do = self.writer, self.do
        match x.op:
            case Op.CONST:
                return writer.number(x.data)
            case Op.VAR:
                if x.data == len(self._fields):  # a cut-off's `steps`, after this move
                    return do("+", writer.argument("k"), 1)
                return do("+", self.raw(self._fields[x.data]), self._fields[x.data].lo)
            case Op.SUM:
                return self._sum(x, args)
            case Op.EQ | Op.LE:
                return do("==" if x.op is Op.EQ else "<=", args[0], x.data)
            case Op.NOT:
                return do("==", args[0], 0)
            case Op.IF:
                return writer.select(*args) if len(args) > 1 else self._branched(x, args[0])
            case Op.TABLE:
                return writer.table(x.data, do("-", args[0], x.args[0].lo))
            case Op.ELEMENT:
                index = do("-", args[0], x.args[0].lo)
                if len(args) == 1:
                    return self.item([item.data for item in x.args[1:]], index)
                return writer.pick(args[1:], index)
            case Op.DISTINCT:
                return self._distinct(x, args)
            case Op.AND:
                return self.fold("&", [test() for test in self.tests(literals(x))])
            case Op.OR:
                flags = [do("!=", word, 0) for _, word in self._flags_of(x, repeat(1))]
                return self.fold("|", [*args, *flags])
            case Op.MUL:
                return self.fold("*", args)
            case Op.DIV:
                return self.fold("//", args)
            case Op.MOD:
                return self.fold("%", args)
            case Op.MIN:
                return self.fold("min", args)
            case Op.MAX:
                return self.fold("max", args)
            case Op.CALL:
                from logic_puzzles.engines.search import operations  # few puzzles need it

                return operations.call(self, x)
            case _:
                assert_never(x.op)

    def raw(self, field: BitField, words: Words | None = None) -> Value:
        """The bits of a field, in these words or else in the state's."""
        word = (words or self.words)[field.word]
        return self.do("&", self.do(">>", word, field.shift), (1 << field.bits) - 1)

    def _is_array(self, x: Expr) -> bool:
        return x.op is Op.ELEMENT and len(x.args) > 4 and all(map(self.is_field, x.args[1:]))

    def _distinct(self, x: Expr, args: list[Value]) -> Value:
        lo, hi = min(a.lo for a in x.args), max(a.hi for a in x.args)
        words = (hi - lo) // _SET_BITS
        if len(args) * min(words + 1, len(args) // 8) > _UNROLLED:
            return self.writer.distinct(args)
        if words * 8 >= len(args):
            return self.fold("&", [self.do("!=", a, b) for a, b in combinations(args, 2)])
        sizes = []
        for first in range(lo, hi + 1, _SET_BITS):  # the values as a set, a word at a time
            self.budget.check()
            bits = []
            for value in args:
                offset = self.do("-", value, first)
                if hi - lo >= _SET_BITS:
                    clamped = self.do("min", self.do("max", offset, 0), _SET_BITS - 1)
                    bits.append(self.do("<<", self.do("==", offset, clamped), clamped))
                else:
                    bits.append(self.do("<<", 1, offset))
            sizes.append(self.writer.bit_count(self.fold("|", bits)))
        return self.do("==", self.fold("+", sizes), len(args))
