"""Users' text, with the place that each line of it came from."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from os import PathLike
from typing import NamedTuple

from logic_puzzles.core.errors import Place, PuzzleError
from logic_puzzles.language import limits

UNDECODED = "\ufffd"  # what a byte that is not UTF-8 is read as

_CONTROL = r"\x00-\x08\x0b-\x1f\x7f-\x9f"
_WIDE_CONTROL = r"\u2028\u2029\ud800-\udfff"  # a pattern with these is slow to compile
_CHUNK = 1 << 20  # characters
_ACCENTS = 30  # on one letter, as in Unicode's stream-safe format
_SAVE = "save the file as UTF-8 text"
_LOOK_ALIKES = {"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "−": "-", "–": "-", "—": "-"}
_LOOK_ALIKES |= {"≤": "<=", "≥": ">=", "≠": "!=", "×": "*", "÷": "//", "…": "..", "、": ","}


class Text(NamedTuple):
    """Some consecutive lines of a file, in NFC and with plain newlines."""

    content: str
    file: str
    first_line: int = 1

    @staticmethod
    def of(content: str, file: str, check: Callable[[], None] = lambda: None) -> Text:
        """`check` is called now and then, to stop at a limit on time or memory."""
        content = content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        if content.count("\n") > limits.LINES:
            raise limits.exceeded("a file's lines", limits.LINES, Place(file, 1, 1, ""))
        raw = Text(content, file)
        characters: set[str] = set()
        is_ascii = content.isascii()
        control = re.compile(f"[{_CONTROL}{'' if is_ascii else _WIDE_CONTROL}]")
        for start in range(0, len(content), _CHUNK):
            check()
            if stray := control.search(content, start, start + _CHUNK):
                hint = _SAVE if stray[0] == "\0" else "delete it"  # UTF-16 is full of zeros
                raise PuzzleError(f"stray {describe(stray[0])}", raw.place_of(stray.start()), hint)
            characters.update("" if is_ascii else content[start : start + _CHUNK])
        if is_ascii:
            return raw
        # Normalising takes quadratic time in the length of a run of accents.
        marks = "".join(c for c in characters if unicodedata.category(c)[0] == "M")
        if marks and (pile := re.search(f"[{marks}]{{{_ACCENTS + 1}}}", content)):
            raise limits.exceeded("the accents on a letter", _ACCENTS, raw.place_of(pile.start()))
        return Text(unicodedata.normalize("NFC", content), file)

    @staticmethod
    def read(path: str | PathLike[str], limit: int = limits.DATA_FILE_BYTES) -> Text:
        """A file that must be UTF-8 throughout, as rules must."""
        text = Text.read_data(path, limit=limit)
        if UNDECODED in text.content:
            refuse_undecoded(text.place_of(text.content.index(UNDECODED)))
        return text

    @staticmethod
    def read_data(
        path: str | PathLike[str],
        check: Callable[[], None] = lambda: None,
        limit: int = limits.DATA_FILE_BYTES,
    ) -> Text:
        """A file in which a byte that is not UTF-8 is `UNDECODED`, harmless until it is used."""
        raw = _first_bytes(path, limit + 1)
        if len(raw) > limit:
            raise limits.exceeded("a file's size in bytes", limit, Place(str(path), 1, 1, ""))
        return Text.of(raw.decode(errors="replace"), str(path), check)

    @staticmethod
    def read_start(path: str | PathLike[str], check: Callable[[], None]) -> Text:
        """As many whole lines of a data file as the limits allow."""
        lines = _first_bytes(path, limits.DATA_FILE_BYTES).split(b"\n", limits.LINES)[:-1]
        return Text.of(b"\n".join(lines).decode(errors="replace"), str(path), check)

    def place_of(self, offset: int) -> Place:
        lines, starts = _split(self.content)
        row = min(bisect_right(starts, offset), len(lines)) - 1
        return Place(self.file, self.first_line + row, offset - starts[row] + 1, lines[row])

    def lines(self) -> list[Place]:
        numbered = enumerate(self.content.split("\n"), self.first_line)
        return [Place(self.file, number, 1, line) for number, line in numbered]


def _first_bytes(path: str | PathLike[str], count: int) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(count)
    except (OSError, ValueError) as error:
        raise PuzzleError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


def refuse_undecoded(place: Place, length: int | None = None) -> None:
    """Reports a byte that was not UTF-8, in the rest of the line or in so many characters."""
    start = place.column - 1
    at = place.text.find(UNDECODED, start, None if length is None else start + length)
    if at >= 0:
        raise PuzzleError("this file is not in UTF-8", place._replace(column=at + 1), _SAVE)


@lru_cache(4)
def _split(content: str) -> tuple[list[str], list[int]]:
    """The lines and their offsets, kept because every rule and variable asks for its place."""
    lines = content.split("\n")
    return lines, list(accumulate((len(line) + 1 for line in lines), initial=0))


def describe(character: str) -> str:
    """A character in words that tell it from its look-alikes."""
    if character.isascii() and character.isprintable() and character != " ":
        return f"`{character}`"
    name = "TAB" if character == "\t" else unicodedata.name(character, "control character")
    shown = f"`{character}` " if character.isprintable() and character != " " else ""
    return f"{shown}U+{ord(character):04X} ({name.lower()})"


def plain_form(character: str) -> str | None:
    """A hint at the ASCII that a smart, full-width or mathematical character may stand for."""
    if unicodedata.category(character) == "Cf":
        return "it is invisible: delete it"
    plain = _LOOK_ALIKES.get(character) or unicodedata.normalize("NFKC", character)
    if plain == character or not plain.isascii():
        return None
    return "use a plain space" if plain == " " else f"write the plain `{plain}`"
