"""Draws the board of a scene."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from logic_puzzles.core.values import Cell
from logic_puzzles.views import scene as scenes
from logic_puzzles.views.motion import Motion
from logic_puzzles.views.scene import Link, Piece, Scene, Tone, beside, corners, extent, is_cell
from logic_puzzles.views.svg import inks
from logic_puzzles.views.svg.inks import (
    ACCENT,
    FAINT,
    FLOOR,
    INK,
    MARK,
    PAPER,
    RULE,
    SOLID,
    Box,
    Drawing,
    Element,
    Palette,
    label,
    path,
    rect,
    short,
    tag,
    thing,
)
from logic_puzzles.views.svg.lattice import CELL, HALF, Lattice
from logic_puzzles.views.svg.pieces import PieceArtist

_PITCH = 21  # from one clue of a margin to the next
_TERRAINS = 7  # a map with more kinds of cell than this has no colours of its own
_STAGGERED = Lattice(23)  # whose cells of one parity make equilateral triangles
_GOAL = inks.strong("green")
_HALO = {"stroke": PAPER, "stroke_width": "3", "paint_order": "stroke"}  # hides a cage's dashes
_STROKES = {  # the signs of a plain `draw` line that reach from one neighbour to the other
    "─": "m-40 0h80",
    "│": "m0-40v80",
    "═": "m-40-5h80m0 10h-80",
    "║": "m-5-40v80m10 0v-80",
    "┼": "m-40 0h80m-40-40v80",
    "•": "h0",
}


class BoardArtist:
    """Draws boards one after another, and draws again only the parts that have changed."""

    def __init__(self) -> None:
        self._scene, self._palette, self._lattice = Scene(), Palette(), Lattice()
        self._pieces = PieceArtist(self._scene, self._palette)
        self._parts: dict[str, tuple[tuple[Any, ...], list[Element]]] = {}
        self._box = Box(0, 0, 0, 0)

    def draw(self, scene: Scene, motion: Motion) -> Drawing:
        last, self._scene = self._scene, scene
        if _basis(last) != _basis(scene):
            is_staggered = scene.style == "holes" and len({sum(p) % 2 for p in scene.cells}) == 1
            self._lattice = _STAGGERED if is_staggered else Lattice()
            self._box = self._lattice.box(scene.cells)
            self._pieces = PieceArtist(scene, self._palette)
            self._parts.clear()
        parts = [
            self._part(self._ground),
            self._part(self._borders, scene.regions, scene.cages, scene.walls, scene.exits),
            self._part(self._margins, scene.margins),
            self._part(self._numbers, scene.margins, scene.is_numbered),
            self._part(self._signs, scene.signs),
            self._part(self._bands, scene.bands),
            self._part(self._corners, scene.corners),
            self._part(self._paint, scene.colours, scene.shaded, scene.blocked, scene.goals),
            self._part(self._clues, scene.clues, self._hidden(), self._darkened()),
            self._part(self._answers, scene.answers, scene.notes, scene.shaded, scene.doubts),
            self._part(self._links, scene.lines, scene.fences),
            list(self._things(motion)),
            list(self._marks(motion)),
        ]
        return Drawing(parts, self._frame())

    def _part(self, draw: Callable[[], Iterable[Element]], *reads: Any) -> list[Element]:
        known = self._parts.get(draw.__name__)
        if not known or known[0] != reads:
            known = self._parts[draw.__name__] = reads, list(draw())
        return known[1]

    def _frame(self) -> Box:
        """The board with its margins and exits."""
        scene, box = self._scene, self._box
        left, top, right, bottom = (
            (14 if scene.style == "holes" or scene.corners else 6) + self._reach(side)
            for side in ("left", "top", "right", "bottom")
        )
        box = Box(box.left - left, box.top - top, box.right + right, box.bottom + bottom)
        return box.union(self._lattice.box(scene.exits)) if scene.exits else box

    def _reach(self, side: str) -> int:
        """The room that the clues and the numbers of rows or columns take on that side."""
        clues = max(map(len, self._scene.margins.get(side, {}).values()), default=0)
        return _PITCH * (clues + (side in self._numbered_sides()))

    def _numbered_sides(self) -> list[str]:
        """The numbers keep away from clues, for which they could be taken."""
        margins, axes = self._scene.margins, (("left", "right"), ("top", "bottom"))
        return [min(sides, key=margins.__contains__) for sides in axes if self._scene.is_numbered]

    def _numbers(self) -> Iterator[Element]:
        """Those of the rows and the columns, or of the grid lines if links run along them."""
        scene = self._scene
        spans = extent(scene.cells if scene.fences is None else corners(scene.cells))
        for side, lines in zip(self._numbered_sides(), spans):
            outwards = -1 if side in ("left", "top") else 1
            at = getattr(self._box, side) + outwards * (self._reach(side) - 7)
            for line in lines:
                x, y = (middle + self._shift for middle in self._lattice.at((line, line)))
                x, y = (at, y) if side in ("left", "right") else (x, at)
                looks = {"fill": FAINT, "font_style": "italic", "data_line": side}
                yield "texts", label(str(line), x, y, 13, 20, font_weight=400, **looks)

    def _square(self, cell: Cell, fill: str) -> Element:
        x, y = self._lattice.at(cell)
        if self._scene.style == "tiles":
            return "tiles", rect(x - 19, y - 19, 38, 38, rx=5, fill=fill)
        return "paint", rect(x - HALF, y - HALF, CELL, CELL, fill=fill)

    def _ground(self) -> Iterator[Element]:
        cells, lattice = self._scene.cells, self._lattice
        match "fenced" if self._scene.fences is not None else self._scene.style:
            case "fenced":
                yield "marks", path(lattice.dots(corners(cells), -HALF), INK, 6)
            case "tiles":
                yield "ground", path(lattice.squares(cells, 28), FLOOR, 10, fill=FLOOR)
            case "checks":
                dark = lattice.squares(p for p in cells if sum(p) % 2)
                yield "ground", path(lattice.squares(cells), fill=inks.pale("brown"))
                yield "ground", path(dark, fill=inks.strong("brown"), opacity=0.6)
            case "grid":
                yield "ground", path(lattice.squares(cells), fill=PAPER)
                yield "rules", path(lattice.squares(cells), RULE)
            case "holes":
                yield "ground", path(lattice.net(cells), inks.WOOD, 54)
                yield "ground", path(lattice.dots(cells), inks.HOLE, 11)
            case "points":
                yield "ground", path(lattice.net(cells), RULE, 2)
                yield "ground", path(lattice.dots(cells), FAINT, 7)

    def _borders(self) -> Iterator[Element]:
        scene, lattice = self._scene, self._lattice
        sides = lattice.sides(scene.borders())
        is_paper = scene.style in ("grid", "checks") and scene.fences is None
        if is_paper or scene.exits or scene.regions or scene.walls:
            sides += lattice.outline(scene.cells, scene.exits)
        if sides:
            yield "marks", path(sides, INK, 3, stroke_linecap="square")
        if scene.cages:
            insets = "".join(lattice.insets(scene.cages))
            yield "rules", path(insets, FAINT, 1.2, stroke_dasharray="3 3")
        for cell in scene.exits:
            turn = 90 * next(k for k, q in enumerate(beside(cell)) if q in scene.cells)
            place = f"translate({lattice.point(cell)}) rotate({turn})"
            yield "marks", path("M0-14V6m-7-7 7 7 7-7", _GOAL, 4, transform=place)

    def _margins(self) -> Iterator[Element]:
        for side, clues in self._scene.margins.items():
            edge, is_level = getattr(self._box, side), side in ("left", "right")
            for line, words in clues.items():
                x, y = self._lattice.at((line, line))
                first = edge + (-5 - _PITCH * len(words) if side in ("left", "top") else 5)
                for k, text in enumerate(words):
                    at = first + _PITCH * (k + 0.5)
                    yield "texts", label(text, *((at, y, 17, 19) if is_level else (x, at, 17, 36)))

    def _signs(self) -> Iterator[Element]:
        """Each lies on the side between two cells. Between two rows, it is turned to read down."""
        for (p, q), text in self._scene.signs.items():
            x, y = self._lattice.at(p)
            across, down = (q[1] - p[1]) * HALF, (q[0] - p[0]) * HALF
            turn = 90 * (across == 0 and text in ("<", ">", "≤", "≥"))
            is_dot = self._pieces.look(text).shape == "disc"
            sign = (
                self._pieces.body(Piece(text, (p,)))
                if is_dot
                else label(text, 0, 0, 34, 34, fill=INK)
            )
            place = f"translate({x + across} {y + down}) rotate({turn}) scale(.45)"
            yield "marks", tag("g", tag("circle", r=16, fill=PAPER) + sign, transform=place)

    def _bands(self) -> Iterator[Element]:
        if strokes := "".join(self._lattice.line(p, q) for p, q in self._scene.bands):
            yield "rules", path(strokes, FAINT, 14, opacity=0.3)

    def _corners(self) -> Iterator[Element]:
        for corner, text in self._scene.corners.items():
            x, y = (middle - HALF for middle in self._lattice.at(corner))
            ring = tag("circle", cx=x, cy=y, r=11, fill=PAPER, stroke=INK, stroke_width=1.5)
            yield "marks", ring + label(text, x, y, 15, 18, fill=INK)

    def _paint(self) -> Iterator[Element]:
        scene = self._scene
        fills = {cell: inks.pale(name) for cell, name in scene.colours.items()}
        fills |= dict.fromkeys(sorted({*scene.shaded, *scene.blocked}), SOLID)
        yield from (self._square(cell, fill) for cell, fill in fills.items())
        for cell in sorted(scene.goals):
            (x, y), owner = self._lattice.at(cell), scene.owners.get(cell)
            ink = inks.strong(self._pieces.colour(owner)) if owner else _GOAL
            yield "lines", tag("circle", cx=x, cy=y, r=13, stroke=ink, stroke_width=3)

    def _hidden(self) -> set[Any]:
        """The cells whose clues give way to an answer or a doubt."""
        return {p for p in (*self._scene.answers, *self._scene.doubts) if p in self._scene.clues}

    def _darkened(self) -> set[Cell]:
        return {cell for cell in self._scene.shaded if cell in self._scene.clues}

    def _clues(self) -> Iterator[Element]:
        hidden = self._hidden()
        for cell, text in self._scene.clues.items():
            yield from () if cell in hidden else self._written(cell, text, is_clue=True)

    def _answers(self) -> Iterator[Element]:
        for cell, text in self._scene.answers.items():
            yield from () if cell in self._scene.doubts else self._written(cell, text, False)
        for cell, text in self._scene.notes.items():
            x, y = self._lattice.at(cell)
            halo = _HALO if cell in self._scene.cages else {}
            looks = {"fill": FAINT, "text_anchor": "start", **halo}
            yield "texts", label(text, x - 16, y - 13, 8.5, 30, **looks)

    def _written(self, cell: Cell, text: str, is_clue: bool) -> Iterator[Element]:
        """A text that lies flat on its cell."""
        scene, look, point = self._scene, self._pieces.look(text), self._lattice.point(cell)
        is_blank = text in (*scenes.FLOOR, "empty") or (cell in scene.blocked and text in "xX")
        if text in _STROKES:
            yield "lines", path(f"M{point}{_STROKES[text]}")
        elif text == "." and text not in scene.looks:
            yield "rules", path(f"M{point}h0", FAINT, 6)
        elif text in scenes.SOLID and text not in scene.looks:
            yield self._square(cell, SOLID)
        elif look.shape == "fill":
            paint = inks.strong if look.colour else inks.pale
            yield self._square(cell, paint(self._pieces.colour(text)))
        elif look.shape in ("disc", "tile", "crate"):
            body = self._pieces.body(Piece(text, (cell,)))
            yield "signs", tag("g", body, transform=f"translate({point})")
        elif not is_blank or text in scene.looks:
            yield from self._lettered(cell, text, is_clue)

    def _lettered(self, cell: Cell, text: str, is_clue: bool) -> Iterator[Element]:
        """Each kind of terrain has a tint, as has each letter of an answer that has no clues."""
        scene, look, (x, y) = self._scene, self._pieces.look(text), self._lattice.at(cell)
        is_dark = cell in scene.shaded or cell in scene.blocked
        is_terrain = is_clue and scene.style == "tiles" and len(self._pieces.kinds) <= _TERRAINS
        is_part = text.isalpha() and scene.style == "grid" and not (scene.clues or scene.regions)
        if (look.colour or is_terrain or is_part) and not is_dark and cell not in scene.colours:
            yield self._square(cell, inks.pale(self._pieces.colour(text)))
        if is_clue and scene.lines is not None and not is_dark:
            yield "signs", tag("circle", cx=x, cy=y, r=16, fill=PAPER, stroke=INK, stroke_width=2)
        is_answer = not is_clue and scene.clues and look.shape != "bare"
        ink = inks.ON_SOLID if is_dark else ACCENT if is_answer else None
        size, room = (30, 38) if look.shape == "bare" else (22, 32)
        weight = 400 if is_answer else None
        markup = label(look.glyph or text, x, y, size, room, fill=ink, font_weight=weight)
        yield "terrain" if scene.style == "tiles" else "texts", markup

    def _links(self) -> Iterator[Element]:
        width = 3.5 if self._scene.style == "plain" else None
        for links, shift in (self._scene.lines, 0), (self._scene.fences, -HALF):
            for (p, q), number in (links or {}).items():
                gaps = [shift + 9 * k - 4.5 * (number - 1) for k in range(number)]
                offsets = [(shift, gap) if p[0] == q[0] else (gap, shift) for gap in gaps]
                strands = "".join(self._lattice.line(p, q, *xy) for xy in offsets)
                yield "lines", path(strands, None, width)

    def _things(self, motion: Motion) -> Iterator[Element]:
        scene = self._scene
        hops = 1 if scene.style == "holes" else None
        for at, (piece, identity) in enumerate(zip(scene.pieces, motion.identities)):
            is_clued = scene.style == "grid" and any(cell in scene.clues for cell in piece.cells)
            body = self._pieces.body(piece, at in motion.moved, is_clued)
            x, y = self._lattice.at(piece.cells[0])
            yield "things", thing(identity, x, y, body, text=piece.text, hops=hops)

    def _centre(self, spot: Any) -> tuple[float, float]:
        if is_cell(spot):
            return self._lattice.at(spot)
        (x0, y0), (x1, y1) = map(self._lattice.at, spot)
        return (x0 + x1) / 2 + self._shift, (y0 + y1) / 2 + self._shift

    @property
    def _shift(self) -> int:
        """From the centre of a cell to the end of a link that has its name."""
        return 0 if self._scene.fences is None else -HALF

    def _marks(self, motion: Motion) -> Iterator[Element]:
        """What points at spots: crosses, doubts, lights, and the traces of the last move."""
        scene = self._scene
        for x, y in (self._centre(spot) for spot in scene.crossed if spot not in scene.clues):
            yield "marks", path(f"M{short(x - 3)} {short(y - 3)}l6 6m0-6-6 6", FAINT, 1.5)
        for spot in scene.doubts:
            yield "texts", label("?", *self._centre(spot), 20, fill=inks.strong("red"))
        for spot, tone in scene.lights().items():
            yield from self._light(spot, tone)
        covered = {cell for piece in scene.pieces for cell in piece.cells}
        corner = 14 if scene.style == "holes" else 5
        for x, y in map(self._centre, sorted(filter(is_cell, motion.changed - covered))):
            dashes = {"stroke": MARK, "stroke_width": "2", "stroke_dasharray": "3 5"}
            yield "marks", rect(x - 14, y - 14, 28, 28, rx=corner, data_changed="", **dashes)

    def _light(self, spot: Any, tone: Tone) -> Iterator[Element]:
        """A tint, with a rim unless the spot is only used. A covered one has a dotted rim."""
        scene, (tint, rim) = self._scene, inks.TONES[tone]
        if not is_cell(spot):
            line = self._lattice.line(spot[0], spot[1], self._shift, self._shift)
            rimmed = path(line, rim, 20) * (tone != "used") + path(line, tint, 16)
            yield "lights", tag("g", rimmed, data_lit=tone)
            return
        is_dark = spot in scene.shaded or spot in scene.blocked
        fill = "none" if is_dark else tint
        yield "lights", path(self._lattice.squares([spot]), fill=fill, data_lit=tone)
        if tone != "used" or is_dark or any(spot in piece.cells for piece in scene.pieces):
            dots = "1 6" if tone == "used" else None
            yield "marks", path(self._lattice.squares([spot], 36), rim, 2.5, stroke_dasharray=dots)

    def swatch(self, text: str) -> str:
        """How a text looks on this board, round the origin."""
        if text in self._scene.clues.values() or text in scenes.SOLID:
            elements = self._written((0, 0), text, is_clue=True)
            return "".join(markup for _, markup in elements)
        return self._pieces.body(Piece(text, ((0, 0),)))

    def step(self, link: Link, number: int) -> list[Element]:
        """One step of a route. One that is not along a row or a column is thin, and numbered."""
        (p, q), line = link, self._lattice.line(*link)
        if p[0] == q[0] or p[1] == q[1]:
            return [("trail", path(line, data_step=number))]
        count = label(str(number - 1), *self._lattice.at(p), 15, 30)
        return [("trail", path(line, None, 3, data_step=number)), ("terrain", count)]

    def walker(self, cell: Cell) -> Element:
        ring = tag("circle", r=17, stroke=ACCENT, stroke_width=3.5)
        return "marks", thing("walker", *self._lattice.at(cell), ring)


def _basis(scene: Scene) -> tuple[Any, ...]:
    """What every part of a board's drawing depends on."""
    return scene.cells, scene.style, scene.looks, scene.is_fine
