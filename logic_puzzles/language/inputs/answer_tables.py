"""Reads an answer that is written as a table: one sign for each cell, or a blank."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.puzzle import Puzzle, Variable
from logic_puzzles.core.values import Cell, Grid, Set, Table
from logic_puzzles.core.wholes import Whole
from logic_puzzles.core.words import word
from logic_puzzles.language.inputs.shaped import given_value
from logic_puzzles.language.inputs.shapes import Check, Excerpt, Size
from logic_puzzles.language.inputs.tables import TableShape
from logic_puzzles.language.inputs.tokens import number as as_number
from logic_puzzles.language.text import Text

OPEN_SIGNS = ("", "·", ".", "?", "-", "_")
ON = ("1", "#", "■", "█", "●", "o", "O", "*", "True", "true", "TRUE")
OFF = ("0", "×", "False", "false", "FALSE")
CROSSES = ("x", "X")  # which are marks where a table has no others, and else cross cells out
_BLACK, _WHITE = ("B", "b"), ("W", "w")
_MOST_SIGNS = 10_000
_LABEL = "the answer"
_Frame = tuple[Cell, Size, Mapping[Cell, Any]]  # the first cell of a table, its size and its clues


def is_flag(variable: Variable) -> bool:
    """Whether it is a `bool`, or says whether a set has some member."""
    return variable.labels is not None and type(variable.labels[0]) is bool


def cells_of(wholes: Sequence[Whole]) -> dict[Cell, int]:
    """The ground variable of each cell, for an array over cells or a set of cells."""
    first = wholes[0]
    keys = {whole.first: whole.key for whole in wholes if whole.role is None}
    if first.key is None and first.role == "member":
        keys = {i: v.part and v.part.key for i, v in enumerate(first.parts, first.first)}
    if all(type(key) is tuple and list(map(type, key)) == [int, int] for key in keys.values()):
        return {key: number for number, key in keys.items()}
    return {}


def read_signs(
    puzzle: Puzzle, cells: Mapping[Cell, int], given: Any, check: Check
) -> dict[int, str | None]:
    """The sign for each variable that has one, from text or rows. None is a flag left unmarked."""
    *others, last = _frames(puzzle, cells)
    for frame in others:
        with suppress(PuzzleError):
            return _read_frame(puzzle, cells, frame, given, check)
    return _read_frame(puzzle, cells, last, given, check)


def _read_frame(
    puzzle: Puzzle, cells: Mapping[Cell, int], frame: _Frame, given: Any, check: Check
) -> dict[int, str | None]:
    variables = [puzzle.variables[number] for number in cells.values()]
    (top, left), size, clues = frame
    is_flags = all(map(is_flag, variables))
    signs = [*ON, *OFF, *CROSSES, *_BLACK, *_WHITE] if is_flags else _signs(variables)
    allowed = (*signs, *map(str, clues.values()), "·", "?")
    tokens = Set(x if (n := as_number(x)) is None else n for x in allowed)
    table = _table(TableShape(tokens if signs else None, size, check), given, check)
    found = {(r, c): str(table.get((r - top, c - left), "")) for r, c in cells}
    if is_flags:
        marks = _by_colour(_marks(found, clues), variables[0].name, given)
        if any(sign in ON for sign in marks.values()):
            marks = {cell: "×" if sign in CROSSES else sign for cell, sign in marks.items()}
        return {cells[cell]: marks.get(cell) for cell in found}
    blanks = {"0", *map(str, clues.values())}.difference(signs) if signs else set()
    return {cells[cell]: sign for cell, sign in found.items() if sign not in blanks}


def _frames(puzzle: Puzzle, cells: Iterable[Cell]) -> list[_Frame]:
    """What the table may cover: the board of a parameter, or just the cells that have unknowns.

    Either may be meant where the clues stand round a full rectangle of cells, or on its corners.
    """
    rows, columns = zip(*cells)
    size = max(rows) - min(rows) + 1, max(columns) - min(columns) + 1
    bare: _Frame = (min(rows), min(columns)), size, {}
    for parameter in puzzle.source.parameters:  # which may have cells that have no unknown
        if isinstance(clues := parameter.value, Grid | Table) and min(*rows, *columns) >= 0:
            height, width = len(clues.rows), len(clues.rows[0])
            if max(rows) < height and max(columns) < width and 2 * len(rows) > height * width:
                board: _Frame = (0, 0), (height, width), clues
                is_inner = len(rows) == size[0] * size[1] < height * width
                return [board, bare] if is_inner else [board]
    return [bare]


def _signs(variables: Iterable[Variable]) -> list[str]:
    """How their values are written. It is empty if there are too many to list."""
    domains = {(v.lo, v.hi, id(v.labels)): v for v in variables}.values()
    if any(v.hi - v.lo > _MOST_SIGNS for v in domains):
        return []
    return [word(v.decode(code)) for v in domains for code in range(v.lo, v.hi + 1)]


def _table(shape: TableShape, given: Any, check: Check) -> Table:
    if isinstance(given, Text):  # on one line, `/` may part the rows
        given = Excerpt(given) if "\n" in given.content.strip() else given.content
    if isinstance(given, Excerpt | str):
        given = given_value(shape, given, None, _LABEL, check)
        if isinstance(given, Table):
            return given
    table: Table = shape.from_rows(given, _LABEL)
    return table


def _marks(found: Mapping[Cell, str], clues: Mapping[Cell, Any]) -> dict[Cell, str]:
    """A copy of a cell's clue marks nothing, unless all the table is in 0 and 1, or in B and W."""
    signs = {cell: sign for cell, sign in found.items() if sign not in OPEN_SIGNS}
    marks = {cell: sign for cell, sign in signs.items() if sign != str(clues.get(cell))}
    is_plain = any(set(signs.values()) <= pair for pair in ({"0", "1"}, {*_BLACK, *_WHITE}))
    return signs if marks and is_plain else marks


def _by_colour(marks: Mapping[Cell, str], name: str, given: Any) -> dict[Cell, str]:
    """Black is yes and white is no, unless the unknown is named for its white cells."""
    yes, no = (_WHITE, _BLACK) if "white" in name.lower() else (_BLACK, _WHITE)
    signs = set(marks.values())
    if signs.intersection(no) and signs.isdisjoint((*yes, *ON, *CROSSES)):  # a wall, or water?
        sign = min(signs.intersection(no))
        message = f"`{sign}` may mean yes or no for `{name}` in this table"
        place = given.place_of(given.content.find(sign)) if isinstance(given, Text) else None
        raise PuzzleError(message, place, "write `#` for yes and `×` for no")
    meaning = dict.fromkeys(yes, "#") | dict.fromkeys(no, "×")
    return {cell: meaning.get(sign, sign) for cell, sign in marks.items()}
