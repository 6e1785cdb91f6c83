"""Reads grids as people keep them: alone or in collections, among comments and titles.

A line is a row, a gap between grids, or an error. It is a gap only where it cannot be a row with a
mistake in it, so that a stray character never makes a row vanish.
"""

from __future__ import annotations

import os
import re
import unicodedata
from itertools import groupby
from typing import NamedTuple

from logic_puzzles.core.errors import Place, PuzzleError
from logic_puzzles.core.values import Grid, literal
from logic_puzzles.language import limits
from logic_puzzles.language.literals import read_literal
from logic_puzzles.language.symbolic import Value
from logic_puzzles.language.text import Text, describe, plain_form

_HEADER = re.compile(r"\s*[^\W\d][\w -]+:(\s|$)")  # as in "Author: ..."
_REMARKS = (";", "#", "//", "%")
_RULED = " \t,;|+-"  # may set apart the cells of a grid whose size is fixed


class Characters(NamedTuple):
    """A text grid."""

    alphabet: str
    size: tuple[int, int] | None

    def cells(self, line: str) -> str:
        if self.size and " " not in self.alphabet:
            return "".join(c for c in line if c in self.alphabet or c not in _RULED)
        return line.rstrip(" \t")

    def is_row(self, line: str) -> bool:
        return set(self.cells(line).lstrip(" \t")) <= set(self.alphabet)

    def is_title(self, line: str, neighbours: list[str]) -> bool:
        text = line.strip()
        if text[0] in self.alphabet and not text[0].isalnum():
            return False
        if (text.startswith(_REMARKS) and not _fits(text, neighbours, self)) or _HEADER.match(text):
            return True
        if self.is_row(unicodedata.normalize("NFKC", text)) or _fits(text, neighbours, self):
            return False
        foreign = sum(c.isalnum() and c not in self.alphabet for c in text)
        return foreign > 0 and 2 * foreign >= sum(c in self.alphabet for c in text.replace(" ", ""))

    def whole(self, line: Place) -> Place | None:
        """The grid that a line holds by itself, perhaps among other words."""
        if not self.size or self.size[0] == 1:
            return None
        area = self.size[0] * self.size[1]
        words = [w for w in re.finditer(r"[^\s,;]+", line.text) if len(w[0]) == area]
        if len(words) == 1 and not line.text.lstrip().startswith(_REMARKS[:1]):
            return line._replace(column=words[0].start() + 1, text=line.text[: words[0].end()])
        return line if len(self.cells(line.text)) == area and self.is_row(line.text) else None

    def grid(self, lines: list[Place]) -> Grid:
        """The rows, each of which starts at its place's column."""
        start = lines[0]
        texts = [line.text[line.column - 1 :] for line in lines]
        used = [i for i, text in enumerate(texts) if self.cells(text)]
        if not used:
            raise PuzzleError("this grid is empty", start)
        used = list(range(used[0], used[-1] + 1)) if " " in self.alphabet else used
        margins = [
            texts[i][: len(texts[i]) - len(texts[i].lstrip(" \t"))]
            for i in used
            if texts[i].strip()
        ]
        common = len(os.path.commonprefix(margins))  # noqa: RUF071 (of text, not of paths)
        indents = [common] * len(used) if " " in self.alphabet else list(map(len, margins))
        places = [
            lines[i]._replace(column=lines[i].column + indent) for i, indent in zip(used, indents)
        ]
        rows = [self._row(place) for place in places]
        if self.size and len(rows) == 1 and len(rows[0]) == self.size[0] * self.size[1]:
            starts = range(0, len(rows[0]), self.size[1])
            places = [places[0]._replace(column=places[0].column + at) for at in starts]
            rows = [rows[0][at : at + self.size[1]] for at in starts]
        width = self.size[1] if self.size else max(map(len, rows))
        if len(rows) * width > limits.ITEMS:
            raise limits.exceeded("the items of a collection", limits.ITEMS, start)
        if " " in self.alphabet:
            rows = [row.ljust(width) for row in rows]
        hint = (
            self.size
            and f"give {self.size[0]} rows of {width}, or one line of {self.size[0] * width}"
        )
        _refuse_ragged(list(map(len, rows)), places, self.size and width, hint)
        if self.size and len(rows) != self.size[0]:
            raise PuzzleError(
                f"this grid has {len(rows)} rows, not {self.size[0]}", places[-1], hint
            )
        return Grid(rows, places)

    def _row(self, place: Place) -> str:
        row = self.cells(text := place.text[place.column - 1 :])
        for character in row:
            if character not in self.alphabet:
                at = place._replace(column=place.column + text.index(character))
                hint = (
                    plain_form(character) or f"the grid's characters are {literal(self.alphabet)}"
                )
                raise PuzzleError(f"{describe(character)} cannot be in this grid", at, hint)
        return row

    def from_rows(self, rows: Value, label: str) -> Grid:
        """A list of strings, or of lists of characters or digits."""
        rows = rows.tolist() if hasattr(rows, "tolist") else rows
        if not isinstance(rows, list | tuple) or not all(
            isinstance(r, str | list | tuple) for r in rows
        ):
            raise PuzzleError(f"a grid is a string, a list of rows or a path, not {rows!r:.60}")
        for number, row in enumerate(rows, 1):
            if any(len(str(cell)) != 1 for cell in row):
                raise PuzzleError(f"row {number} has a cell that is not one character")
        return self.grid(Text.of("\n".join("".join(map(str, row)) for row in rows), label).lines())


class Numbers(NamedTuple):
    """A list of lists of integers."""

    rectangular: bool

    def is_row(self, line: str) -> bool:
        return not re.search(r"[^-0-9\s,;]|^\s*;", line)

    def is_title(self, line: str, neighbours: list[str]) -> bool:
        first = line.strip().strip("\"'").split() or [""]
        words = re.findall(r"[^\s,;]+", line)
        like_a_row = any(len(re.findall(r"[^\s,;]+", n)) == len(words) > 2 for n in neighbours)
        named = first[0][:2].isalpha() and len(first[0]) > 1 and not like_a_row
        return line.lstrip().startswith(_REMARKS) or bool(_HEADER.match(line)) or named

    def cells(self, line: str) -> str:
        return line.strip(" \t,;")

    def whole(self, line: Place) -> Place | None:
        return None

    def grid(self, lines: list[Place]) -> list[list[int]]:
        rows = []
        for line in lines:
            if gap := re.search(r"[,;]\s*[,;]\s*[^\s,;]|^\s*,", line.text):
                raise PuzzleError(
                    "a cell is empty", line._replace(column=gap.start() + 1), "write a number in it"
                )
            words = list(re.finditer(r"[^ \t,;]+", line.text))
            for word in words:
                if not re.fullmatch(r"-?[0-9]{1,18}", word[0]):
                    hint = next(filter(None, map(plain_form, word[0])), None)
                    place = line._replace(column=word.start() + 1)
                    raise PuzzleError(f"`{word[0][:20]}` is not a whole number", place, hint)
            rows.append([int(word[0]) for word in words])
        if self.rectangular:
            _refuse_ragged(list(map(len, rows)), lines, None, None)
        return rows


Shape = Characters | Numbers


def on_lines(text: Text, shape: Shape) -> Text:
    """A grid typed as `ab/cd` with a line for each row."""
    one_line = "\n" not in text.content.strip() and not _is_literal(text, shape)
    if one_line and not (isinstance(shape, Characters) and "/" in shape.alphabet):
        return text._replace(content=text.content.replace("/", "\n"))
    return text


def collection(text: Text, shape: Shape) -> list[Text]:
    """The grids of a file. What is wrong within one comes out only when it is picked."""
    if _is_literal(text, shape):
        return [text._replace(content=literal(value)) for value in _literals(text, shape)]
    blocks = _blocks(text, shape)
    return [
        Text("\n".join(line.text for line in block), text.file, block[0].line) for block in blocks
    ]


def pick(text: Text, shape: Shape, number: int | None) -> Value:
    """The grid with that number, counted from 1, or the only one."""
    found = (
        _literals(text, shape) if (is_literal := _is_literal(text, shape)) else _blocks(text, shape)
    )
    if not found:
        lines = [line for line in text.lines() if line.text.strip()]
        hint = (
            "to read a file from Python, pass a `Path`"
            if os.path.isfile(text.content[:999])
            else None
        )
        if lines and not hint:
            shape.grid(lines)  # says what is wrong with the first line, as a row
        raise PuzzleError("there is no grid here", text.place_of(0), hint)
    if number is None and len(found) > 1:
        message = f"this is a collection of {len(found)} grids"
        hint = f"pick one by its number, from `{text.file}:1` to `{text.file}:{len(found)}`"
        raise PuzzleError(message, text.place_of(0) if is_literal else found[1][0], hint)
    if number is not None and not 1 <= number <= len(found):
        raise PuzzleError(
            f"{text.file} has no grid {number}", hint=f"its grids count from 1 to {len(found)}"
        )
    chosen = found[(number or 1) - 1]
    return chosen if is_literal else shape.grid(chosen)


def _is_literal(text: Text, shape: Shape) -> bool:
    first = text.content.lstrip()[:1]
    return first in ("[", '"') and not (isinstance(shape, Characters) and first in shape.alphabet)


def _literals(text: Text, shape: Shape) -> list[Value]:
    value = read_literal(text, {})
    if isinstance(value, str):
        return [value.split("\n")]
    rows = value[0] if isinstance(value, list) and value else None
    first = rows[0] if isinstance(rows, list) and rows else None
    return value if isinstance(first, list) or (isinstance(first, str) and first[1:]) else [value]


def _blocks(text: Text, shape: Shape) -> list[list[Place]]:
    lines = text.lines()
    keys: list[int | None] = []  # the same for the lines of one grid
    block, in_comment = 0, False
    for i, line in enumerate(lines):
        word = line.text.strip().lower()
        in_comment = in_comment or (word == "comment:" and "comment-end:" in text.content.lower())
        if whole := not in_comment and shape.whole(line):
            lines[i] = whole
        neighbours = [
            n.text for n in lines[max(i - 1, 0) : i + 2] if n.text.strip() and shape.is_row(n.text)
        ]
        blank = in_comment or not word
        gap = blank or (
            not (whole or shape.is_row(line.text)) and shape.is_title(line.text, neighbours)
        )
        in_comment = in_comment and word != "comment-end:"
        block += bool(gap or whole)
        if gap or shape.cells(line.text):
            keys.append(None if gap else block)
        else:  # a ruled line between the bands of a grid
            keys.append(-1)
        block += bool(whole)
    kept = [(key, line) for key, line in zip(keys, lines) if key not in (None, -1)]
    blocks = [[line for _, line in group] for _, group in groupby(kept, lambda entry: entry[0])]
    if isinstance(shape, Characters) and shape.size and len(kept) == shape.size[0]:
        if not any(shape.whole(line) for _, line in kept):
            return [[line for _, line in kept]]  # one grid, with blank lines between its bands
    return blocks


def _fits(text: str, neighbours: list[str], shape: Characters) -> bool:
    """Whether the line is as long as a row next to it, and has no spaces where rows have none."""
    same = any(len(shape.cells(n).strip()) == len(shape.cells(text)) for n in neighbours)
    return same and " " not in text


def _refuse_ragged(
    lengths: list[int], places: list[Place], width: int | None, hint: str | None
) -> None:
    width = width or max(set(lengths), key=lengths.count)
    for length, place in zip(lengths, places):
        if length != width:
            message = f"this row has {length} cells, where a row of the grid has {width}"
            raise PuzzleError(message, place, hint or "make all rows equally long")
