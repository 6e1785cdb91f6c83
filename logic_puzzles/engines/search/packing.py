"""Bit packing: the searches hold a state as bit fields in a few 64-bit words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from logic_puzzles.core.puzzle import State

WORD_BITS = 63  # so that a word is never negative, in Python or in machine code


class BitField(NamedTuple):
    """The bits that hold one variable, less its lowest value."""

    word: int
    shift: int
    bits: int
    lo: int

    @property
    def mask(self) -> int:
        return ((1 << self.bits) - 1) << self.shift

    def placed(self, value: int) -> int:
        return (value - self.lo) << self.shift


class Bounded(Protocol):
    @property
    def lo(self) -> int: ...
    @property
    def hi(self) -> int: ...


class Packing:
    def __init__(self, variables: Sequence[Bounded]) -> None:
        self.fields: list[BitField] = []
        word = used = 0
        for variable in variables:
            bits = (variable.hi - variable.lo).bit_length()
            if used + bits > WORD_BITS:
                word, used = word + 1, 0
            self.fields.append(BitField(word, used, bits, variable.lo))
            used += bits
        self.width = word + 1
        self.bits = word * WORD_BITS + used

    def pack(self, state: State) -> list[int]:
        words = [0] * self.width
        for field, value in zip(self.fields, state):
            words[field.word] |= field.placed(value)
        return words

    def unpack(self, words: Sequence[int]) -> State:
        return tuple(
            [(words[w] >> shift & (1 << bits) - 1) + lo for w, shift, bits, lo in self.fields]
        )

    def masks(self, variables: Iterable[int]) -> list[int]:
        """For each word, the bits of these variables."""
        words = [0] * self.width
        for number in variables:
            words[self.fields[number].word] |= self.fields[number].mask
        return words
