"""Users' text, with the place that each line of it came from."""

from __future__ import annotations

import re
import unicodedata
from os import PathLike
from typing import NamedTuple

from logic_puzzles.core.errors import Place, PuzzleError
from logic_puzzles.language import limits

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_SAVE = "save the file as UTF-8 text"
_LOOK_ALIKES = {"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "−": "-", "–": "-", "—": "-"}
_LOOK_ALIKES |= {"≤": "<=", "≥": ">=", "≠": "!=", "×": "*", "÷": "//", "…": "..", "、": ","}


class Text(NamedTuple):
    """Some consecutive lines of a file, in NFC and with plain newlines."""

    content: str
    file: str
    first_line: int = 1

    @staticmethod
    def of(content: str, file: str) -> Text:
        content = re.sub(r"\r\n?", "\n", content.removeprefix("\ufeff"))
        text = Text(unicodedata.normalize("NFC", content), file)
        if stray := _CONTROL.search(text.content):
            message = f"stray {describe(stray.group())}"
            raise PuzzleError(message, text.place_of(stray.start()), _SAVE)
        return text

    @staticmethod
    def read(path: str | PathLike[str], limit: int = limits.DATA_FILE_BYTES) -> Text:
        try:
            with open(path, "rb") as file:
                raw = file.read(limit + 1)
        except (OSError, ValueError) as error:
            raise PuzzleError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
        if len(raw) > limit:
            raise limits.exceeded("a file's size in bytes", limit, Place(str(path), 1, 1, ""))
        try:
            return Text.of(raw.decode(), str(path))
        except UnicodeDecodeError as error:
            blurred = Text(raw.decode(errors="replace"), str(path))
            place = blurred.place_of(len(raw[: error.start].decode()))
            raise PuzzleError("this file is not in UTF-8", place, _SAVE) from None

    def place_of(self, offset: int) -> Place:
        start = self.content.rfind("\n", 0, offset) + 1
        end = self.content.find("\n", start)
        line = self.first_line + self.content.count("\n", 0, start)
        return Place(
            self.file, line, offset - start + 1, self.content[start : None if end < 0 else end]
        )

    def lines(self) -> list[Place]:
        numbered = enumerate(self.content.split("\n"), self.first_line)
        return [Place(self.file, number, 1, line) for number, line in numbered]


def describe(character: str) -> str:
    """A character in words that tell it from its look-alikes."""
    if character.isascii() and character.isprintable() and character != " ":
        return f"`{character}`"
    name = "TAB" if character == "\t" else unicodedata.name(character, "control character")
    shown = f"`{character}` " if character.isprintable() and character != " " else ""
    return f"{shown}U+{ord(character):04X} ({name.lower()})"


def plain_form(character: str) -> str | None:
    """A hint at the ASCII that a smart, full-width or mathematical character may stand for."""
    plain = _LOOK_ALIKES.get(character) or unicodedata.normalize("NFKC", character)
    if plain == character or not plain.isascii():
        return None
    return "use a plain space" if plain == " " else f"write the plain `{plain}`"
