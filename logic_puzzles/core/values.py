"""The constants of the language that Python has no type for, and how constants are written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from logic_puzzles.core.errors import Place

Cell = tuple[int, int]
Token = int | str  # what a cell of a table holds


class Symbol:
    """A member of an enum. It equals only itself."""

    __slots__ = ("enum", "name", "position")

    def __init__(self, name: str, enum: str, position: int) -> None:
        self.name, self.enum, self.position = name, enum, position

    def __repr__(self) -> str:
        return self.name


class Direction(NamedTuple):
    """One of the four steps on a grid: a pair that is written by its name."""

    down: int
    right: int


DIRECTIONS = {
    "right": Direction(0, 1),
    "left": Direction(0, -1),
    "down": Direction(1, 0),
    "up": Direction(-1, 0),
}
ARROWS = dict(zip(DIRECTIONS.values(), "→←↓↑"))
_DIRECTION_NAMES = {direction: name for name, direction in DIRECTIONS.items()}


class Set:
    """A set that keeps the order in which it was written."""

    __slots__ = ("members",)

    def __init__(self, members: Iterable[Any] = ()) -> None:
        self.members = dict.fromkeys(members)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)

    def __contains__(self, item: object) -> bool:
        return item in self.members

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Set) and self.members.keys() == other.members.keys()

    def __hash__(self) -> int:
        return hash(frozenset(self.members))


class Grid(dict[Cell, str]):
    """A rectangle of characters, from each cell to what it holds, in reading order."""

    def __init__(self, rows: Iterable[str], places: Sequence[Place] = ()) -> None:
        self.rows = list(rows)
        self.places = places  # where each row starts, if it was read from text
        super().__init__(
            ((r, c), item) for r, row in enumerate(self.rows) for c, item in enumerate(row)
        )


class GappedRow(list[Token | None]):
    """A row of a table that has blanks, as `None`. Reading one of those is undefined."""


class Table(dict[Cell, Token]):
    """A rectangle of integers and strings, from each cell that is not blank to what it holds.

    As with a grid, `table[r]` is a row, its length is the number of rows, and a loop visits them.
    """

    def __init__(self, rows: Iterable[Sequence[Token | None]], blank: str | None = "-") -> None:
        self.blank = blank  # a sign that is none of the values it may hold, if there is one
        self.rows: list[list[Any]] = [GappedRow(row) if None in row else list(row) for row in rows]
        super().__init__(
            ((r, c), item)
            for r, row in enumerate(self.rows)
            for c, item in enumerate(row)
            if item is not None
        )

    def cells(self) -> list[Cell]:
        """All its cells in reading order, the blank ones included."""
        return [(r, c) for r, row in enumerate(self.rows) for c in range(len(row))]

    def __str__(self) -> str:
        """Text that reads as the same table: columns, or JSON where those could be misread."""
        words = [[self.blank if x is None else str(x) for x in row] for row in self.rows]
        is_wide = bool(words) and len(words[0]) > 2  # or its first row might pass for its size
        if is_wide and all(x and re.fullmatch(r"[-\w.*#@+?]+", x) for row in words for x in row):
            width = max(len(x or "") for row in words for x in row)
            return "\n".join(" ".join(f"{x:>{width}}" for x in row) for row in words)
        import json

        return json.dumps(self.rows, ensure_ascii=False)


_WHOLE_KEYS = int, str, Symbol, Set


def is_key(value: Any) -> bool:
    """Whether it is a constant that can be in a set, a dict's key or a variable's value."""
    if not isinstance(value, tuple):
        return isinstance(value, _WHOLE_KEYS)
    is_cell = len(value) == 2 and type(value[0]) is type(value[1]) is int
    return is_cell or all(map(is_key, value))


def literal(value: Any) -> str:
    """A constant as a rule file would write it."""
    match value:
        case Direction():
            return _DIRECTION_NAMES[value]
        case str():
            return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
        case range():
            return f"{value.start}..{value.stop - 1}"
        case Grid():
            return literal("\n".join(value.rows))
        case Table():
            return literal(str(value))
        case GappedRow():
            return "[" + ", ".join("-" if x is None else literal(x) for x in value) + "]"
        case dict():
            return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
        case tuple() | list() | Set():
            brackets = (
                "()" if isinstance(value, tuple) else "[]" if isinstance(value, list) else "{}"
            )
            return brackets[0] + ", ".join(map(literal, value)) + brackets[1]
    return str(value)


def plain(value: Any) -> Any:
    """A constant in Python's own types: a symbol is its name, and a set a tuple."""
    match value:
        case Symbol():
            return value.name
        case tuple() | Set() | range():
            return tuple(map(plain, value))
        case list():
            return list(map(plain, value))
        case dict():
            return {plain(k): plain(v) for k, v in value.items()}
    return value
