"""The description of a picture, in plain values, from which text and SVG are both drawn.

A *scene* is a board of cells, or labelled groups of items. A *link* joins two cells, or two corners
of cells, where corner `(r, c)` is the top left one of cell `(r, c)`. A *spot* is anything that can
be pointed at: a cell, a link, or the text of a piece or an item.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from math import gcd
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from logic_puzzles.core.values import Cell

Link = tuple[Cell, Cell]  # in reading order
Spot = Cell | Link | str
Board = Mapping[Cell, str]
Columns = dict[str, str | int]  # the values that are shown beside a picture
Tone = Literal["used", "found", "wrong"]

EMPTY, SHADE, NODE = "·", "■", "•"
SOLID = ("#", "■", "█")  # texts that fill their cell
FLOOR = ("", " ", ".", EMPTY)  # texts that are no things
STYLES = ("grid", "tiles", "checks", "holes", "points", "plain")
SHAPES = ("disc", "tile", "crate", "fill", "bare", "bridge")
COLOURS = (
    *("blue", "orange", "green", "purple", "yellow", "pink", "teal", "brown", "lime", "red"),
    *("navy", "grey", "white", "black"),
)
NOTHING: Mapping[Any, Any] = MappingProxyType({})
_GAPS = 250_000  # cells with more empty places than this between them make no board
_STROKES = {True: " ─═", False: " │║"}  # along a row or not, for none, one and two lines


class Look(NamedTuple):
    """How the things with some text are drawn. What is left empty follows from the text."""

    colour: str = ""
    shape: str = ""
    glyph: str = ""  # such as an emoji, which stands for the text outside the terminal


class Piece(NamedTuple):
    """One body on the board. A piece with a name is the same piece in every state."""

    text: str
    cells: tuple[Cell, ...]  # in reading order
    name: str | None = None


class Vessel(NamedTuple):
    """How a group holds its items."""

    kind: Literal["pen", "stack", "tube", "gauge", "row", "ferry"] = "pen"
    size: int = 0  # what a tube or a gauge can hold
    level: int = 0  # of a gauge; for a ferry, 0 at the group before it and 1 at the one after
    captions: tuple[str, ...] = ()  # under the items of a row


class Scene(NamedTuple):
    """What one state looks like. Scenes share the parts that the state does not change."""

    cells: Collection[Cell] = ()
    style: str = "grid"
    clues: Board = NOTHING  # the puzzle's own text
    answers: Board = NOTHING  # the solver's text, which hides a clue in its cell
    notes: Board = NOTHING  # small text in a corner
    corners: Board = NOTHING  # clues that stand on the corners of cells
    shaded: Collection[Cell] = ()
    blocked: Collection[Cell] = ()  # solid cells that belong to the puzzle, and may have a clue
    colours: Board = NOTHING
    regions: Mapping[Cell, Hashable] = NOTHING  # a thick border parts different values
    cages: Mapping[Cell, Hashable] = NOTHING  # a dashed border goes round equal values
    walls: Collection[Link] = ()  # each between the two cells that it links
    lines: Mapping[Link, int] | None = None  # how many run between the centres of two cells
    fences: Mapping[Link, int] | None = None  # the same, between corners
    bands: Collection[Link] = ()  # broad lines under the text, which belong to the puzzle
    signs: Mapping[Link, str] = NOTHING  # clues that stand between two neighbours
    margins: Mapping[str, Mapping[int, Sequence[str]]] = NOTHING  # by side, and row or column
    goals: Collection[Cell] = ()
    owners: Board = NOTHING  # the text of the piece that a goal is for, where there are several
    exits: Collection[Cell] = ()  # the cells just outside the board to which its frame is open
    pieces: Sequence[Piece] = ()
    groups: Mapping[str, Sequence[str]] = NOTHING
    vessels: Mapping[str, Vessel] = NOTHING  # of the groups that are no plain pens
    looks: Mapping[str, Look] = NOTHING
    legend: Mapping[str, str] = NOTHING  # what some texts mean
    crossed: Collection[Spot] = ()  # known to stay empty, while other spots are still open
    doubts: Collection[Spot] = ()  # where several solutions differ
    lit: Mapping[Spot, Tone] = NOTHING
    is_numbered: bool = False  # whether a drawing has the numbers of its rows and columns
    diagram: "Scene | None" = None  # of the variables, where text does better to list them

    @property
    def is_fine(self) -> bool:
        """Whether its text is on a lattice twice as fine, which has room for links."""
        return self.lines is not None or bool(self.signs) or self.has_corners

    @property
    def has_corners(self) -> bool:
        """Whether its text shows the corners of the cells."""
        return self.fences is not None or bool(self.corners)

    def vessel(self, label: str) -> Vessel:
        return self.vessels.get(label, Vessel())

    def position(self, spot: Any) -> Cell:
        """Where a cell, or the middle of a link, is in `board`."""
        return spot if is_cell(spot) and not self.is_fine else self.fine(spot)

    def fine(self, spot: Any) -> Cell:
        """Where it is on the lattice that is twice as fine."""
        shift = int(self.has_corners)
        if is_cell(spot):
            return 2 * spot[0] + shift, 2 * spot[1] + shift
        (r0, c0), (r1, c1) = spot
        shift *= self.fences is None  # the ends of a fence are corners already
        return r0 + r1 + shift, c0 + c1 + shift

    @property
    def board(self) -> Board:
        """The board with one text in each place, as a terminal shows it."""
        is_bare = self.fences is not None or self.style == "plain"
        empty = " " if is_bare else EMPTY if self.lines is None else NODE
        texts = dict.fromkeys(self.cells, empty)
        texts |= dict.fromkeys(self.goals, "○") | dict.fromkeys(self.blocked, "#")
        texts |= {cell: note for cell, note in self.notes.items() if note.isalpha()}
        texts |= {**self.clues, **self.answers}
        texts |= {cell: SHADE + self.answers.get(cell, "") for cell in self.shaded}
        covered: dict[Cell, str] = {}
        for piece in self.pieces:
            covered |= {cell: covered.get(cell, "") + piece.text for cell in piece.cells}
        texts |= covered
        if self.is_fine:
            texts = {self.position(cell): text for cell, text in texts.items()}
            texts |= self._signs() | self._strokes()
            texts |= {(2 * r, 2 * c): text for (r, c), text in self.corners.items()}
        crosses = [self.position(spot) for spot in self.crossed if spot not in self.clues]
        texts |= {at: "×" for at in crosses if texts.get(at, empty) == empty}
        return texts | dict.fromkeys(map(self.position, self.doubts), "?")

    def _signs(self) -> dict[Cell, str]:
        found = {}
        for (p, q), text in self.signs.items():
            (r0, c0), (r1, c1) = self.position(p), self.position(q)
            turned = text if r0 == r1 else {"<": "^", ">": "v"}.get(text, text)
            found[(r0 + r1) // 2, (c0 + c1) // 2] = turned
        return found

    def _strokes(self) -> dict[Cell, str]:
        found: dict[Cell, str] = {}
        runs = [(self.position(p), self.position(q), n) for (p, q), n in (self.lines or {}).items()]
        if self.has_corners:
            found = {(2 * r, 2 * c): NODE for r, c in corners(self.cells)}
            for ((r0, c0), (r1, c1)), number in (self.fences or {}).items():
                runs.append(((2 * r0, 2 * c0), (2 * r1, 2 * c1), number))
        for p, q, number in runs:
            is_straight = p[0] == q[0] or p[1] == q[1]
            slant = "╲" if p[1] < q[1] else "╱"
            for at in between(p, q):
                stroke = _STROKES[p[0] == q[0]][min(number, 2)] if is_straight else slant
                found[at] = "┼" if at in found else stroke
        return found

    def lights(self) -> dict[Cell | Link, Tone]:
        """The cells and links that are lit, with those of each piece whose text is."""
        bodies = {p: self.lit[x.text] for x in self.pieces if x.text in self.lit for p in x.cells}
        return {spot: tone for spot, tone in self.lit.items() if not isinstance(spot, str)} | bodies

    def borders(self) -> set[Link]:
        """The pairs of neighbours that a wall or the border of a region parts."""
        regions = self.regions
        pairs = (((r, c), q) for r, c in regions for q in ((r, c + 1), (r + 1, c)) if q in regions)
        return {(p, q) for p, q in pairs if regions[p] != regions[q]}.union(self.walls)


def changes(old: Scene, new: Scene) -> set[Spot]:
    """The cells and links at which two scenes differ."""

    def differences(a: Any, b: Any) -> set[Any]:
        if a is b:
            return set()
        if isinstance(a, Mapping) and isinstance(b, Mapping):
            return {key for key, _ in a.items() ^ b.items()}
        return set(a or ()) ^ set(b or ())

    fields = "answers", "clues", "shaded", "colours", "lines", "fences"
    found = set().union(*(differences(getattr(old, name), getattr(new, name)) for name in fields))
    return found | {cell for piece in differences(old.pieces, new.pieces) for cell in piece.cells}


def is_cell(value: Any, dimensions: int = 2) -> bool:
    if not isinstance(value, tuple) or len(value) != dimensions:
        return False
    return type(value[0]) is type(value[1]) is type(value[-1]) is int


def is_board(keys: Any) -> bool:
    """Whether these are all cells, and lie close enough together to be drawn."""
    if not keys or not all(type(key) is tuple and is_cell(key) for key in keys):
        return False
    rows, columns = extent(keys)
    return (rows.stop - rows.start) * (columns.stop - columns.start) <= len(keys) + _GAPS


def extent(cells: Iterable[Cell]) -> tuple[range, range]:
    """The rows and the columns that some cells span."""
    rows, columns = zip(*cells)
    return range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1)


def beside(cell: Cell) -> tuple[Cell, Cell, Cell, Cell]:
    """The four cells that share a side with it: above, right, below and left."""
    r, c = cell
    return (r - 1, c), (r, c + 1), (r + 1, c), (r, c - 1)


def corners(cells: Iterable[Cell]) -> set[Cell]:
    return {(r + i, c + j) for r, c in cells for i in (0, 1) for j in (0, 1)}


def between(p: Cell, q: Cell) -> list[Cell]:
    """The cells whose centres lie on the straight line from one cell to another."""
    down, across = q[0] - p[0], q[1] - p[1]
    steps = gcd(down, across)
    return [(p[0] + k * down // steps, p[1] + k * across // steps) for k in range(1, steps)]


def patches(values: Mapping[Cell, Hashable]) -> Iterator[tuple[Cell, ...]]:
    """Each connected set of cells that have one value, in reading order."""
    seen: set[Cell] = set()
    for first in values:
        if first not in seen:
            seen.add(first)
            patch = [first]
            for cell in patch:  # which grows
                alike = (q for q in beside(cell) if q in values and values[q] == values[first])
                patch += (more := [q for q in alike if q not in seen])
                seen.update(more)
            yield tuple(sorted(patch))


def pieces_of(texts: Board, as_bodies: bool) -> list[Piece]:
    """A piece for each cell, or else one body for all the cells of each letter or number."""
    bodies: dict[str, list[Cell]] = {}
    pieces = []
    for cell, text in texts.items():
        if as_bodies and text.isalnum():
            bodies.setdefault(text, []).append(cell)
        else:
            pieces.append(Piece(text, (cell,)))
    return pieces + [Piece(text, tuple(sorted(cells)), text) for text, cells in bodies.items()]


def has_bodies(texts: Board) -> bool:
    """Whether three or more letters or numbers each make one patch, and not all of one cell."""
    named = {cell: text for cell, text in texts.items() if text.isalnum()}
    kinds = len(set(named.values()))
    return 3 <= kinds < len(named) and sum(1 for _ in patches(named)) == kinds
