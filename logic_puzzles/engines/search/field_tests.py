"""Tests on several bit fields of one word, made with one mask: SIMD within a register (SWAR)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from logic_puzzles.core import expr
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.engines.search.packing import BitField
from logic_puzzles.engines.search.writers import Value

if TYPE_CHECKING:
    from logic_puzzles.engines.search.translation import Translator

Test = Callable[[], Value]


def setting(x: Expr) -> tuple[int, int] | None:
    """The variable and the value, if the condition says that a variable has a value."""
    if x.op is Op.VAR:
        return x.data, 1
    if x.op is Op.NOT and x.args[0].op is Op.VAR:
        return x.args[0].data, 0
    if (span := expr.as_range(x)) and span.operand.op is Op.VAR:
        lo, hi = span.bounds
        return (span.operand.data, lo) if lo == hi else None
    return None


class FieldTests:
    def __init__(self, code: Translator, fields: Sequence[BitField]) -> None:
        self._code, self._fields = code, fields

    def tests(self, conditions: Sequence[Expr]) -> list[Test]:
        """Tests of all the conditions, in which those on variables of one word are made at once."""
        equal, unequal, rest = self.by_kind(conditions)
        tests: list[Test] = [partial(self._all_equal, word, pairs) for word, pairs in equal.items()]
        tests += [partial(self._none_equal, key[1], fields) for key, fields in unequal.items()]
        return tests + [partial(self._code.value, x) for x in rest]

    def by_kind(
        self, conditions: Sequence[Expr]
    ) -> tuple[
        dict[int, dict[BitField, int]], dict[tuple[int, BitField | int], list[BitField]], list[Expr]
    ]:
        """Sorts conditions into three kinds: `x == k`, by word; `x != k` and `x != y`, by word
        and by right-hand side; and all others."""
        equal: dict[int, dict[BitField, int]] = {}
        unequal: dict[tuple[int, BitField | int], list[BitField]] = {}
        rest = []
        for x in conditions:
            if (fixed := setting(x)) and fixed[0] < len(self._fields):
                field = self._fields[fixed[0]]
                if equal.setdefault(field.word, {}).setdefault(field, fixed[1]) == fixed[1]:
                    continue
            elif apart := self._inequality(x):
                unequal.setdefault((apart[0].word, apart[1]), []).append(apart[0])
                continue
            rest.append(x)
        return equal, unequal, rest

    def _inequality(self, x: Expr) -> tuple[BitField, BitField | int] | None:
        """A field and what its bits differ from, if that is what the condition says."""
        if x.op is not Op.NOT or x.args[0].op is not Op.EQ:
            return None
        pairs, constant = expr.terms(x.args[0].args[0])
        if not all(self._code.is_field(y) for _, y in pairs):
            return None
        fields, value = sorted(self._fields[y.data] for _, y in pairs), x.args[0].data - constant
        factors = sorted(c for c, _ in pairs)
        if factors == [1]:
            return fields[0], value - fields[0].lo
        if factors == [-1, 1] and value == 0 and fields[0][2:] == fields[1][2:]:
            return fields[0], fields[1]
        return None

    def _all_equal(self, word: int, settings: dict[BitField, int]) -> Value:
        wanted = sum(field.placed(value) for field, value in settings.items())
        return self._code.do(
            "==", self._code.do("&", self._code.words[word], sum(f.mask for f in settings)), wanted
        )

    def _none_equal(self, other: BitField | int, fields: list[BitField]) -> Value:
        """Whether all the fields differ from `other`, by the usual test for a zero field in a word.

        After an XOR, taking 1 from each field sets a clear top bit only if one of them is 0.
        """
        fields = list(dict.fromkeys(fields))
        ones = sum(1 << field.shift for field in fields)
        tops = sum(1 << field.shift + field.bits - 1 for field in fields)
        pattern = (
            other * ones
            if isinstance(other, int)
            else self._code.do("*", self._code.raw(other), ones)
        )
        differences = self._code.do("^", self._code.words[fields[0].word], pattern)
        if len(fields) == 1:
            return self._code.do("!=", self._code.do("&", differences, fields[0].mask), 0)
        borrowed = self._code.do(
            "&", self._code.do("-", differences, ones), self._code.do("^", differences, -1)
        )
        return self._code.do("==", self._code.do("&", borrowed, tops), 0)
