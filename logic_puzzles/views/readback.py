"""Reads an answer back from the text that `solve` prints, which someone may have changed.

A `draw` line may be any function of the unknowns, so it is undone as a black box. A picture is
taken as a set of *marks*, each a place and the text there. An unknown that has a place of its own
is read off. For the others, a local search looks for values whose picture has the same marks.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from textwrap import dedent
from typing import Any

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import Place, PuzzleError
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import Puzzle, State, Variable
from logic_puzzles.core.values import Cell
from logic_puzzles.language.inputs.answer_tables import OPEN_SIGNS
from logic_puzzles.language.inputs.answers import Entries, at
from logic_puzzles.language.text import Text
from logic_puzzles.views import boards, rulings
from logic_puzzles.views.pictures import Painter
from logic_puzzles.views.scene import Scene, Spot, is_cell

_REPORT = re.compile(r"(solved|optimal|unknown|unsolvable): .*\nengine: .*(\n(derived|note): .*)*")
_HEADING = re.compile(r"Solution [0-9]+(: value -?[0-9]+)?$", re.MULTILINE)
_FENCE = re.compile(r"^ {0,3}`{3,}[^`\n]*$", re.MULTILINE)
_TYPED = str.maketrans("-|+=Hx", "─│•═║×")  # the strokes of a board, as a keyboard has them
_CROSS = "×"
_MOST_VALUES = 5_000  # of one unknown, that are drawn

Mark = tuple[object, str]  # a cell or a label, perhaps with a position after the label, and a text
Completer = Callable[[Entries], State | None]  # gives a solution that has the entries


def without_fence(text: Text) -> Text:
    """Blanks out all but the fenced block, if the text is Markdown that has one."""
    if not (fences := list(_FENCE.finditer(text.content))):
        return text
    if len(fences) > 2:
        place = text.place_of(fences[2].start())
        raise PuzzleError("this has several fenced blocks", place, "give just the answer")
    start, end = fences[0].end(), fences[1].start() if fences[1:] else None
    return text._replace(
        content="\n" * text.content.count("\n", 0, start) + text.content[start:end]
    )


def without_report(text: Text) -> Text:
    """Blanks out the lines that `solve` prints around a solution."""
    content = "\n".join(line.rstrip(" ") for line in text.content.replace("\xa0", " ").split("\n"))
    if len(headings := list(_HEADING.finditer(content))) > 1:
        place = text._replace(content=content).place_of(headings[1].start())
        raise PuzzleError("this has several solutions", place, "give just one")
    content = _REPORT.sub(lambda found: "\n" * found[0].count("\n"), _HEADING.sub("", content))
    return text._replace(content=content)


def read_answer(puzzle: Puzzle, text: Text, complete: Completer, budget: Budget) -> Entries:
    """Reads a text in any of the forms that an answer may have."""
    entries, text = Entries(puzzle), without_report(without_fence(text))
    if not text.content.strip():
        raise PuzzleError("there is no answer here", text.place_of(0))
    if entries.read_text(text):
        return entries
    painter, errors = Painter(puzzle), []
    varies = any(layer.varies for layer in puzzle.source.layers.values())

    def as_picture(sample: State | None) -> Entries:
        return _PictureReader(painter, sample or highest, budget).read(text, complete)

    def as_table() -> Entries:
        table = Entries(puzzle)
        bare = text.content
        if "\t" not in bare and not bare.isascii():  # a tab may end a row
            bare = rulings.bare(bare, painter.blank()._replace(signs={}))
        table.read_table(text._replace(content=bare), None, budget.check)
        return table

    # The shape of a file's own picture may be right only in a solution, which takes a search.
    highest = tuple(variable.hi for variable in puzzle.variables)
    readings: list[Callable[[], Entries]] = [
        lambda: as_picture(highest),
        as_table,
        lambda: as_picture(complete(entries)),
    ]
    for reading in readings[: 2 + varies]:
        try:
            return reading()
        except PuzzleError as error:
            errors.append(error)
    table_error = errors.pop(1)
    is_picture = not isinstance(errors[-1], _Unreadable) or errors[-1].is_picture
    raise errors[-1] if is_picture or not table_error.place else table_error


class _Unreadable(PuzzleError):
    is_picture = False  # whether it has the puzzle's labels or strokes, and so is hardly a table


class _PictureReader:
    def __init__(self, painter: Painter, sample: State, budget: Budget) -> None:
        """The sample's picture shows where everything is printed."""
        self._puzzle, self._painter = painter.puzzle, painter
        self._sample, self._budget = sample, budget
        try:
            self._shown = self._labelled(sample)
        except PuzzleError:  # as `solve` does, where a `draw` line has a slip
            self._painter = Painter(self._puzzle, plain=True)
            self._shown = self._labelled(sample)
        self._like = self._painter.picture(sample, sample)

    @cached_property
    def _blank(self) -> Scene:
        return self._painter.blank()

    def _labelled(self, state: State) -> dict[str, str]:
        scene = self._painter.picture(state, state)
        columns = self._painter.columns(state, state, scene)
        return boards.groups(scene) | {label: str(value) for label, value in columns.items()}

    def _drawn(self, state: State, labels: Iterable[str]) -> set[Mark]:
        """The marks of a state's picture, with only those labels. One that fails has none."""
        self._budget.check()
        try:
            scene = self._painter.picture(state, state)
            shown = self._labelled(state) if labels else {}
        except PuzzleError:
            return set()
        return _marks(scene.board, {label: shown.get(label, "") for label in labels})

    def read(self, text: Text, complete: Completer) -> Entries:
        entries, lines, labelled = Entries(self._puzzle), list[Place](), dict[str, Place]()
        own = self._painter.variables(self._sample)
        for line in text.lines():
            label, colon, rest = line.text.strip().partition(":")
            known = [x for x in self._shown if line.text.strip().startswith(f"{x}:")]
            if (
                colon
                and label in own
                and self._shown.get(label, str(own[label])) == str(own[label])
            ):
                with at(line):
                    entries.read_printed(label, rest)
            elif known:
                labelled[max(known, key=len)] = line
            elif not (colon and label == "legend"):
                lines.append(line)
        said = {label: line.text.strip()[len(label) + 1 :] for label, line in labelled.items()}
        is_picture = bool(labelled or entries.codes or self._like.is_fine)
        try:
            board = self._board(lines)
            if strays := self._explain(entries, _marks(board, said), said, complete):
                raise _stray(min(strays, key=str), labelled, lines)
        except _Unreadable as error:
            error.is_picture = is_picture
            raise
        return entries

    def _board(self, lines: Sequence[Place]) -> Mapping[Cell, str]:
        """What stands in each place. All of the text must be accounted for."""
        filled = [line for line in lines if line.text.strip()]
        if not filled:
            return {}
        hint = "give it as `solve` prints it, as JSON, or with NAME = VALUE on each line"
        refusal = _Unreadable("this is not a picture of the puzzle", filled[0], hint)
        if not self._like.cells:
            raise refusal
        like, text = self._like.board, "\n".join(line.text for line in lines)
        if self._like.is_fine and text.isascii():
            used = "".join(like.values())
            text = text.translate({k: v for k, v in _TYPED.items() if chr(k) not in used})
        framed = self._like if "┏" in text else self._like._replace(margins={})
        texts = [rulings.bare(text, framed).strip("\n")]
        texts += [dedent(texts[0])] * self._like.is_fine
        plain = framed._replace(signs={})
        if framed.signs and not plain.is_fine and (found := _whole(texts[0], plain)):
            return {**like, **{framed.position(cell): sign for cell, sign in found.items()}}
        for each in reversed(texts):
            found = _whole(each, framed)
            # Between the cells of such a board, even a sign for a blank is out of place.
            if found and (plain.is_fine or not framed.signs or found.keys() <= like.keys()):
                return found
        raise refusal

    def _explain(
        self, entries: Entries, seen: set[Mark], labels: Iterable[str], complete: Completer
    ) -> set[Mark]:
        """Enters the values that give the marks, and returns any marks that are left."""
        named = dict(entries.codes)
        placed = self._read_places(entries, dict(seen))
        crosses = {mark for mark in seen if mark[1] == _CROSS}
        for fixed in placed, set[int]():
            state = _changed(self._sample, entries.presumed | entries.codes)
            free = [i for i in self._puzzle.shown if i not in fixed and i not in entries.codes]
            wanted = seen - crosses if fixed else seen
            if free and wanted:
                state = self._search(entries, state, free, wanted, labels, complete)
            strays = wanted - self._drawn(state, labels)
            strays = strays and strays - _marks(self._blank.board, {})  # clues in open cells
            if not strays or not fixed or "" not in self._puzzle.source.layers:
                break
            entries.codes, entries.presumed = named, {}  # the places were not what they seemed
        return strays

    def _read_places(self, entries: Entries, seen: Mapping[object, str]) -> set[int]:
        """Reads off the unknowns that have a place of their own, and says which those are."""
        figure, like, variables = self._painter.figure, self._like, self._puzzle.variables
        if not figure.exists or figure.has_pieces or not like.cells:
            return set()
        if (like.is_fine, len(like.cells)) != (figure.ground.is_fine, len(figure.ground.cells)):
            return set()
        spots = {i: x for i, x in figure.spots.items() if _is_drawable(variables[i])}
        keys, blank = self._keys({i: x for i, x in spots.items() if is_cell(x)}), self._blank.board
        for i, spot in spots.items():
            key = keys[i] if i in keys else _strokes(spot, variables[i].hi)
            sign = seen.get(place := like.position(spot), "")
            if sign == _CROSS and sign not in key:
                entries.put(i, 0)
            elif sign in key and len(key) > 1:  # a sign that says nothing new is no entry
                is_new = sign and sign != blank.get(place) and (i in keys or key[sign])
                (entries.put if is_new else entries.presumed.__setitem__)(i, key[sign])
        return set(spots)

    def _keys(self, cells: Mapping[int, Spot]) -> dict[int, dict[str, int]]:
        """For each of these unknowns, the code that each sign in its cell stands for."""
        variables, keys = self._puzzle.variables, {i: dict[str, int]() for i in cells}
        for k in range(max((variables[i].hi - variables[i].lo + 1 for i in cells), default=0)):
            codes = {i: min(variables[i].lo + k, variables[i].hi) for i in cells}
            drawn = dict(self._drawn(_changed(self._sample, codes), ()))
            for i, cell in cells.items():
                keys[i].setdefault(drawn.get(self._like.position(cell), ""), codes[i])
        return keys

    def _search(
        self,
        entries: Entries,
        state: State,
        free: Sequence[int],
        seen: set[Mark],
        labels: Iterable[str],
        complete: Completer,
    ) -> State:
        """Coordinate ascent, from a solution if there is one. It enters the values that show."""
        variables = self._puzzle.variables
        if solution := complete(entries):
            hidden = [i for i, variable in enumerate(variables) if variable.helper]
            state = _changed(state, {i: solution[i] for i in (*free, *hidden)})
            if self._drawn(state, labels) == seen:
                entries.codes |= {i: state[i] for i in free}
                return state
        is_changed, shown = True, dict[int, int]()
        while is_changed:
            is_changed, shown = False, {}
            for i in (i for i in free if _is_drawable(variables[i])):
                drawn = {
                    code: self._drawn(_changed(state, {i: code}), labels)
                    for code in range(variables[i].lo, variables[i].hi + 1)
                }
                fits = {
                    code: (len(x & seen), -len(x - seen), code == state[i])
                    for code, x in drawn.items()
                }
                best = max(fits, key=fits.__getitem__)
                is_changed |= best != state[i]
                state = _changed(state, {i: best})
                # A value shows if it gives more of the marks that most values lack than any other.
                counts = Counter(mark for marks in drawn.values() for mark in marks & seen)
                own = {
                    code: sum(2 * counts[m] <= len(drawn) for m in x & seen)
                    for code, x in drawn.items()
                }
                if all(own[best] > count for code, count in own.items() if code != best):
                    shown[i] = best
        entries.codes |= shown
        if self._drawn(state, labels) == seen:
            entries.presumed |= {i: state[i] for i in free}
        return state


def _whole(text: str, like: Scene) -> dict[Cell, str]:
    """The signs of a printed board by their places, unless a cell is missing or text is left."""
    board = like.board
    found = {at: sign for at, sign in sorted(boards.read(text, like).items()) if sign}
    is_full = like.is_fine or all(at in found for at, sign in board.items() if sign.strip())
    return found if is_full and _ink("".join(found.values())) == _ink(text) else {}


def _stray(mark: Mark, labelled: Mapping[str, Place], lines: Sequence[Place]) -> _Unreadable:
    place, sign = mark
    assert isinstance(place, tuple)
    line = labelled.get(place[0]) or next((x for x in lines if sign in x.text), lines[0])
    where = f"at {place}" if is_cell(place) else "here"
    message = f"no values of the unknowns give both `{sign}` {where} and the rest of this picture"
    return _Unreadable(message, line, "write `?` for what is not known")


def _changed(state: State, codes: Mapping[int, int]) -> State:
    return tuple([codes.get(i, code) for i, code in enumerate(state)])


def _is_drawable(variable: Variable) -> bool:
    """Whether there is time to draw each of its values."""
    return variable.hi - variable.lo < _MOST_VALUES


def _strokes(link: Any, most: int) -> dict[str, int]:
    """The lines along a link that each sign stands for. Another link may cross its place."""
    (r0, c0), (r1, c1) = link
    own = "─═" if r0 == r1 else "│║" if c0 == c1 else "╲" if c0 < c1 else "╱"
    key = dict.fromkeys(("", *"─═│║╲╱"), 0) | {sign: n for n, sign in enumerate(own, 1)} | {"┼": 1}
    return {sign: lines for sign, lines in key.items() if lines <= most}


def _ink(text: str) -> str:
    """The text without what may fill the gaps between cells."""
    return re.sub(r"[\s─═]", "", text)


def _marks(board: Mapping[Cell, str], labelled: Mapping[str, str]) -> set[Mark]:
    """A lone number has a mark for each digit. Other words are marks in any order."""
    marks: set[Mark] = {(cell, x) for cell, x in board.items() if x.strip() not in OPEN_SIGNS}
    for label, text in labelled.items():
        words = text.split()
        if len(words) == 1 and re.fullmatch(r"[0-9?·._]+", words[0]):
            marks |= {((label, i), x) for i, x in enumerate(words[0][::-1]) if x.isdigit()}
        else:
            marks |= {
                ((label, words[:i].count(x)), x) for i, x in enumerate(words) if x not in OPEN_SIGNS
            }
    return marks
