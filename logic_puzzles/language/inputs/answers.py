"""Reads the values that someone gives to some of a puzzle's unknowns.

They come by name, as in JSON or in `digit[0, 2] = 4`, or as a table with blanks. Brackets, commas
and quotes only set words apart here, so `0 2 = 4` says the same.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from logic_puzzles.core.errors import Place, PuzzleError, did_you_mean
from logic_puzzles.core.insight import Partial
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import Puzzle, Variable
from logic_puzzles.core.values import Grid, Set, Table, plain
from logic_puzzles.core.wholes import Whole
from logic_puzzles.core.words import word
from logic_puzzles.language.inputs.answer_tables import (
    CROSSES,
    OFF,
    ON,
    OPEN_SIGNS,
    cells_of,
    is_flag,
    read_signs,
)
from logic_puzzles.language.inputs.arrays import as_lists, is_array
from logic_puzzles.language.inputs.shapes import Check
from logic_puzzles.language.inputs.tokens import number as as_number
from logic_puzzles.language.text import Text

_WORD = re.compile(r"""[^\s,()\[\]{}"']+""")
_TOKEN = re.compile(r"""[()\[\]{}]|"[^"]*"|[^\s,()\[\]{}]+""")
_ASSIGNMENT = re.compile(r"""[^:=]*[\w\])}"]\s*=.+""")
_MEMBERSHIP = re.compile(r"([^:=]*?\S)\s+(not\s+)?in\s+([^=]+)")
_JSON_OBJECT = re.compile(r"""^\{(\s*(//.*\s*)*"[^"]*"\s*:|")""", re.MULTILINE)

Words = tuple[str, ...]


def _words(value: Any) -> Words:
    if isinstance(value, list | tuple | Set | set | frozenset):
        return tuple(x for item in value for x in _words(item))
    return tuple(_WORD.findall(text := str(value))) or (text.strip("\"'"),)


def _nested(text: str) -> list[Any]:
    """The words of a text, with a list for each pair of brackets."""
    stack: list[list[Any]] = [[]]
    for token in _TOKEN.findall(text):
        if token in "([{":
            stack.append([])
            stack[-2].append(stack[-1])
        elif token not in ")]}":
            stack[-1].append(token)
        elif len(stack) > 1:
            stack.pop()
    return stack[0]


class _Lexicon:
    """Finds one of some constants from any way of writing it."""

    def __init__(self, constants: Iterable[Any]) -> None:
        self._strings: dict[str, int] = {}
        self._ordered: dict[Words, int] = {}
        self._unordered: dict[frozenset[Words], int] = {}
        for position, constant in enumerate(constants):
            if isinstance(constant, str):
                self._strings[constant] = position
            for form in plain(constant), word(constant):
                self._ordered.setdefault(_words(form), position)
            if isinstance(constant, Set):
                self._unordered[frozenset(map(_words, plain(constant)))] = position
                self._ordered.setdefault(_words(plain(constant)[::-1]), position)
            if isinstance(constant, bool):
                for sign in (*ON, *CROSSES) if constant else OFF:
                    self._ordered[sign,] = position

    def find(self, value: Any) -> int | None:
        if isinstance(value, str) and value in self._strings:
            return self._strings[value]
        if (found := self._ordered.get(_words(value))) is not None:
            return found
        items = _nested(value) if isinstance(value, str) else value
        if isinstance(value, str) and len(items) == 1:
            items = items[0]
        if isinstance(items, list | tuple | set | frozenset):
            return self._unordered.get(frozenset(map(_words, items)))
        return None


def is_entry(text: str) -> bool:
    """Whether it has the form `NAME = VALUE` or `ITEM in SET`."""
    return bool(_ASSIGNMENT.fullmatch(text.strip()) or _MEMBERSHIP.fullmatch(text.strip()))


@contextmanager
def at(place: Place | None) -> Iterator[None]:
    """Gives the place to an error that has none."""
    try:
        yield
    except PuzzleError as error:
        error.place = error.place or place
        raise


class Entries:
    """The codes that have been read so far, by the number of each ground variable.

    Where a cell is just left unmarked, its code is only `presumed`: it may be meant as empty, or
    not yet have been thought about.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle, self.codes, self.presumed = puzzle, dict[int, int](), dict[int, int]()
        self.named: dict[str, list[Whole]] = {}
        for whole in puzzle.wholes:
            if not whole.parts[0].helper:
                self.named.setdefault(whole.name, []).append(whole)
        self._lexicons: dict[object, _Lexicon] = {}

    def state(self, presuming: bool = False) -> Partial:
        codes = self.presumed | self.codes if presuming else self.codes
        return tuple(map(codes.get, range(len(self.puzzle.variables))))

    def put(self, number: int, code: int) -> None:
        if self.codes.setdefault(number, code) != code:
            raise PuzzleError(f"{self.puzzle.variables[number].title} is given two values")

    def _find(self, key: object, constants: Iterable[Any], value: Any) -> int | None:
        if key not in self._lexicons:
            self._lexicons[key] = _Lexicon(constants)
        return self._lexicons[key].find(value)

    def _code(self, variable: Variable, value: Any) -> int | None:
        """It is None for a blank."""
        if value is None:
            return None
        if variable.labels is not None:
            code = self._find(id(variable.labels), variable.labels, value)
        else:
            code = int(value) if isinstance(value, int) else as_number(str(value).strip())
        if code is not None and variable.lo <= code <= variable.hi:
            return code
        if isinstance(value, str) and value.strip() in OPEN_SIGNS:
            return None
        hint = None if variable.labels else f"its values are {variable.lo}..{variable.hi}"
        raise PuzzleError(f"{variable.title} cannot be `{str(value).strip()[:40]}`", hint=hint)

    def assign(self, number: int, value: Any) -> None:
        if (code := self._code(self.puzzle.variables[number], value)) is not None:
            self.put(number, code)

    def _assign_whole(self, whole: Whole, value: Any) -> None:
        """A set or a list that is given at all is given in full."""
        if whole.role is None:
            return self.assign(whole.first, value)
        if value is None or value == "?":
            return None
        if isinstance(value, str):
            value = _nested(value)
            value = value[0] if whole.role == "member" and len(value) == 1 else value
        if not isinstance(value, list | tuple | set | frozenset):
            raise PuzzleError(f"{whole.title} is a collection, and cannot be `{value!s:.40}`")
        if whole.role == "member":
            held = {self._member(whole, item) for item in value}
            for number in range(whole.first, whole.first + len(whole.parts)):
                self.put(number, int(number in held))
            return None
        self.assign(whole.first, len(value))
        for number, item in enumerate(value, whole.first + 1):
            self.assign(number, item)
        for slot in range(len(value) + 1, len(whole.parts)):
            self.put(whole.first + slot, whole.parts[slot].lo)
        return None

    def _member(self, whole: Whole, item: Any) -> int:
        members = (variable.part and variable.part.key for variable in whole.parts)
        if (found := self._find(("members", whole.first), members, item)) is None:
            written = f"({', '.join(_words(item))})" if isinstance(item, list) else item
            raise PuzzleError(f"`{written!s:.40}` cannot be in {whole.title}")
        return whole.first + found

    def _wholes(self, name: str) -> list[Whole]:
        if name not in self.named:
            raise PuzzleError(f"there is no unknown `{name}`", hint=did_you_mean(name, self.named))
        return self.named[name]

    def _item(self, name: str, index: Any) -> Whole:
        wholes = self._wholes(name)
        if (found := self._find(name, (whole.key for whole in wholes), index)) is None:
            asked = f"{name}[{', '.join(_words(index))}]"
            hint = did_you_mean(asked, (whole.title for whole in wholes))
            if cells_of(wholes):  # the most alike would be a guess, as in `r1c2`
                hint = f"give a row and a column, from {wholes[0].title} to {wholes[-1].title}"
            raise PuzzleError(f"there is no unknown `{asked}`", hint=hint)
        return wholes[found]

    def _titled(self, title: str) -> tuple[Whole, int | None]:
        """What a title such as `digit[0, 2]` names, and perhaps just which ground variable."""
        if (number := self._titles.get(title.replace(" ", ""))) is not None:
            return self._owners[number], number
        name, index = re.findall(r"(?s)([^\W\d]\w*|)(.*)", title.strip())[0]
        if name not in self.named and len(self.named) == 1 and not (name and "[" in index):
            [(only, wholes)] = self.named.items()  # the name of the only array may be left out
            name, index = (name, index) if wholes[0].key is None else (only, title)
        if self._wholes(name)[0].key is None and not index.strip():
            return self.named[name][0], None
        return self._item(name, index), None

    @cached_property
    def _owners(self) -> dict[int, Whole]:
        wholes = (whole for each in self.named.values() for whole in each)
        return {whole.first + i: whole for whole in wholes for i in range(len(whole.parts))}

    @cached_property
    def _titles(self) -> dict[str, int]:
        return {self.puzzle.variables[n].title.replace(" ", ""): n for n in self._owners}

    def read_entry(self, text: str) -> None:
        """Reads `NAME = VALUE`, `ITEM in SET` or `ITEM not in SET`."""
        title, equals, value = text.strip().partition("=")
        if found := _MEMBERSHIP.fullmatch(title.strip()):
            whole = self._titled(found[3])[0]
            if whole.role != "member":
                raise PuzzleError(f"{whole.title} is not a set")
            flag = self._member(whole, found[1])
            return self.assign(flag, value) if equals else self.put(flag, int(not found[2]))
        if not equals:
            raise PuzzleError("this is not an entry", hint="write NAME = VALUE, or ITEM in SET")
        if title.strip() in self.named:
            return self.read_printed(title.strip(), value)
        whole, number = self._titled(title)
        return self._assign_whole(whole, value) if number is None else self.assign(number, value)

    def read_printed(self, name: str, text: str) -> None:
        """Reads a variable or an array, as it is printed after `name:`."""
        wholes, text = self._wholes(name), text.strip()
        if wholes[0].key is None:
            return self._assign_whole(wholes[0], text)
        if text.startswith("{") and is_flag(wholes[0].parts[0]) and not wholes[0].role:
            held = {self._item(name, index).first for index in _nested(text)[0]}
            for whole in wholes:
                self.put(whole.first, int(whole.first in held))
            return None
        keys = "|".join(re.escape(word(whole.key)) for whole in wholes)
        before, *pairs = re.split(rf"(?:^|\s)({keys})=", text)
        if before:
            items = _nested(text)
            return self._read_array(name, items[0] if len(items) == 1 < len(wholes) else items)
        for index, value in zip(pairs[::2], pairs[1::2]):
            whole = self._item(name, index)
            is_list = whole.role == "length" and value.startswith("[")
            self._assign_whole(whole, _nested(value)[0] if is_list else value)
        return None

    def read_data(self, data: Any) -> None:
        """Reads values by name, what `solve --json` prints, or the rows of a table."""
        data = as_lists(data) if is_array(data) else data
        if not isinstance(data, Mapping) or isinstance(data, Grid | Table):
            return self._read_array(self._tabular(), data)
        for key in "solutions", "states":
            if key in data and not data.keys() <= self.named.keys():
                if not isinstance(data[key], list) or len(data[key]) != 1:
                    count = "several" if data[key] else "no"
                    raise PuzzleError(f"this has {count} {key}", hint="give just one")
                return self.read_data(data[key][0])
        for name, value in data.items():
            if name in self.named and self.named[name][0].key is None:
                self._assign_whole(
                    self.named[name][0], as_lists(value) if is_array(value) else value
                )
            elif name in self.named:
                self._read_array(name, value)
            else:
                whole, number = self._titled(
                    " ".join(_words(name)) if type(name) is tuple else str(name)
                )
                self._assign_whole(whole, value) if number is None else self.assign(number, value)
        return None

    def _read_array(self, name: str, value: Any) -> None:
        wholes, value = self.named[name], as_lists(value) if is_array(value) else value
        if isinstance(value, Mapping) and not isinstance(value, Grid | Table):
            for index, item in value.items():
                self._assign_whole(self._item(name, index), item)
        elif cells_of(self.named[name]):
            self.read_table(value, name)
        elif isinstance(value, list | tuple) and len(value) == len(wholes):
            for whole, item in zip(wholes, value):
                self._assign_whole(whole, item)
        else:
            raise PuzzleError(f"`{name}` takes {len(wholes)} values, in order or by index")

    def read_text(self, text: Text) -> bool:
        """Reads JSON, or an entry on each line. It is False for any other text."""
        content = text.content.strip()
        if content[:1] in ("{", "["):
            with (
                suppress(json.JSONDecodeError, RecursionError),
                at(text.lines()[0]._replace(text="")),
            ):
                self.read_data(json.loads(content))
                return True
        lines = [line for line in text.lines() if line.text.strip()[:1] not in ("", "#")]
        if 2 * sum(is_entry(line.text.partition(";")[0]) for line in lines) < max(len(lines), 1):
            if _JSON_OBJECT.search(content):
                _refuse_json(text)
            return False
        for line in lines:
            for entry in filter(str.strip, line.text.split(";")):
                with at(line._replace(column=line.text.index(entry.strip()) + 1)):
                    self.read_entry(entry)
        return True

    def _tabular(self) -> str:
        """The unknown that a table without a name is for."""
        arrays = [name for name, wholes in self.named.items() if wholes[0].key is not None]
        found = [name for name in self.named if cells_of(self.named[name])] or arrays
        if len(found) != 1:
            hint = "give it as `solve` prints it, as JSON, or with NAME = VALUE on each line"
            raise PuzzleError("a table or a list cannot be an answer to this puzzle", hint=hint)
        return found[0]

    def read_table(self, given: Any, name: str | None = None, check: Check = lambda: None) -> None:
        """Reads a table, from a `Text` or from rows. An array with one index is a row."""
        name = name or self._tabular()
        if not (cells := cells_of(self.named[name])):
            return self.read_printed(name, given.content)
        for number, sign in read_signs(self.puzzle, cells, given, check).items():
            if sign is None:
                self.presumed[number] = 0
            else:
                self.assign(number, sign)
        return None


def _refuse_json(text: Text) -> None:
    try:
        json.loads(text.content)
    except json.JSONDecodeError as error:
        raise PuzzleError(f"this is not JSON: {error.msg}", text.place_of(error.pos)) from None
