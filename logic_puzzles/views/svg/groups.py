"""Draws the groups of a scene: pens, stacks, tubes, gauges, rows of tiles, and a ferry."""

from collections.abc import Hashable, Iterator, Sequence
from functools import reduce

from logic_puzzles.views.motion import Item, Motion, items
from logic_puzzles.views.scene import COLOURS, Scene, Vessel
from logic_puzzles.views.svg import inks
from logic_puzzles.views.svg.inks import (
    ACCENT,
    FAINT,
    FLOOR,
    INK,
    MARK,
    WOOD,
    Box,
    Drawing,
    Element,
    Palette,
    label,
    path,
    rect,
    short,
    span,
    tag,
    thing,
)
from logic_puzzles.views.svg.shelves import CROSSING, TITLE, Shelves

_NARROWEST = Box(-160, 40, 160, 40)  # so that a page does not blow up one small tile


class GroupArtist:
    """Draws any of the scenes that it is given at first, all in one layout."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._gauges: dict[str, Vessel] = {}  # each empty, and as large as it has ever been
        for name, vessel in (pair for scene in scenes for pair in scene.vessels.items()):
            if vessel.kind == "gauge":
                empty = Vessel("gauge", vessel.size)
                self._gauges[name] = max(empty, self._gauges.get(name, empty))
        self._sized = {
            name
            for name, gauge in self._gauges.items()
            if all(scene.vessel(name).size == gauge.size for scene in scenes)
        }
        self._shelves = Shelves(list(map(self._steadied, scenes)))
        self._palette, self._scene = Palette(), scenes[0]
        self._parts: dict[Hashable, list[Element]] = {}  # each group as it has been drawn
        left, top, right, bottom = reduce(Box.union, self._shelves.places, _NARROWEST)
        self._box = Box(left - 6, top - 24, right + 6, bottom + TITLE + 2)

    def _steadied(self, scene: Scene) -> Scene:
        """A bar of █ alone has no size of its own, and at 0 is no bar at all."""
        gauges = {
            name: gauge._replace(level=scene.vessel(name).level)
            for name, gauge in self._gauges.items()
            if name not in self._sized and (name in scene.vessels or not scene.groups.get(name))
        }
        return scene._replace(vessels={**scene.vessels, **gauges}) if gauges else scene

    def draw(self, scene: Scene, motion: Motion) -> Drawing:
        self._scene = scene = self._steadied(scene)
        parts = []
        held: dict[str, list[tuple[Item, int, bool]]] = {name: [] for name in scene.groups}
        for at, (item, identity) in enumerate(zip(items(scene), motion.identities)):
            held[item.label].append((item, identity, at in motion.moved))
        for name, box in zip(scene.groups, self._shelves.places):
            is_changed = name in motion.changed
            key = name, box, scene.vessel(name), is_changed, *held[name], *scene.lit.items()
            if key not in self._parts:
                self._parts[key] = list(self._group(name, box, held[name], is_changed))
            parts.append(self._parts[key])
        return Drawing(parts, self._box)

    def swatch(self, text: str) -> str:
        """How an item with that text looks, round the origin."""
        if glyph := self._shelves.look(text).glyph:
            return label(glyph, 0, 0, 32, fill=INK)
        colour = self._palette.colour(text, self._scene.looks)
        return _chip(text, (38, 38, 19), inks.strong(colour), inks.ink_on(colour), None)

    def _group(
        self, name: str, box: Box, held: Sequence[tuple[Item, int, bool]], is_changed: bool
    ) -> Iterator[Element]:
        """`held` has each item with its identity, and whether it has just moved."""
        scene, vessel = self._scene, self._scene.vessel(name)
        yield from self._vessel(name, vessel, box, is_changed)
        ink = ACCENT if name in scene.lit else FAINT
        yield "texts", label(name, box.centre, box.bottom + 16, 15, box.width, fill=ink)
        way: dict[str, float] = {"aboard": 1} if vessel.kind == "ferry" else {}
        if self._shelves.kind(vessel) in ("stack", "tube") and len(scene.groups) > 1:
            way = {"lift": box.top - 6}
        for item, identity, is_marked in held:
            (x, y), body = self._place(item, vessel, box), self._body(item, vessel, box, is_marked)
            yield "things", thing(identity, x, y, body, text=item.text, group=name, **way)

    def _vessel(self, name: str, vessel: Vessel, box: Box, is_changed: bool) -> Iterator[Element]:
        """What holds the items."""
        shelves, x = self._shelves, box.centre
        match shelves.kind(vessel):
            case "pen":
                colour = shelves.look(name).colour or "green" * shelves.has_ferry
                fill, corner = inks.pale(colour) if colour else FLOOR, 12 * (not shelves.has_ferry)
                yield "ground", rect(*box[:2], box.width, box.height, rx=corner, fill=fill)
            case "stack":
                has_rod = shelves.largest and len(self._scene.groups) > 1
                rod = (
                    f"M{short(x)} {short(box.top + 12)}V{short(box.bottom - 4)}" if has_rod else ""
                )
                base = f"M{short(box.left)} {short(box.bottom - 4)}h{short(box.width)}"
                yield "ground", path(rod + base, WOOD, 8)
            case "tube":
                depth = 30 * vessel.size - 4
                rim = f"{short(x - 19)} {short(box.bottom - depth - 19)}"
                yield "rules", path(f"M{rim}v{depth}a19 19 0 0 0 38 0v{-depth}", FAINT, 2.5)
            case "row":
                for at, caption in enumerate(vessel.captions):
                    x, y = shelves.in_row(name, vessel, box, at)
                    yield "texts", label(caption, x, y + 28, 12, shelves.tile(name), fill=FAINT)
            case "gauge":
                yield from self._gauge(name, vessel, box, is_changed)
            case "ferry":
                yield from self._ferry(name, vessel, box)

    def _gauge(self, name: str, vessel: Vessel, box: Box, is_changed: bool) -> Iterator[Element]:
        """A jug, in which a change of level is a change of scale."""
        unit = (box.height - 16) / max(self._shelves.most["gauge"], 1)
        rim, level = short(-unit * vessel.size - 8), unit * vessel.level
        place = f"translate({short(box.centre)} {short(box.bottom)})"
        colour = inks.strong(self._shelves.look(name).colour or "blue")
        water = rect(-32, -100, 64, 100, fill=colour, opacity=0.6)
        scale = f"{max(level, 0.01) / 100:.4f}"
        yield (
            "paint",
            tag("g", water, data_id=f"gauge {name}", transform=f"{place} scale(1 {scale})"),
        )
        ticks = [f"M-32 {short(-unit * k)}h8" for k in range(1, vessel.size + 1 if unit > 7 else 0)]
        yield "rules", path(f"{''.join(ticks)}M-37 {rim}l5 5V0H32V{rim}", FAINT, 3, transform=place)
        amount = f"{vessel.level} / {vessel.size}" if name in self._sized else str(vessel.level)
        yield "texts", label(amount, box.centre, box.bottom - 14, 14, 44)
        if is_changed:
            pointer = f"M37 {short(-level)}l9-5v10z"
            yield "marks", path(pointer, fill=MARK, transform=place, data_changed="")

    def _deck(self, vessel: Vessel, box: Box) -> tuple[float, float]:
        """The point on which the ferry's riders stand."""
        riders = self._shelves.deep("ferry") * self._shelves.slot[1]
        return box.centre + CROSSING * (vessel.level - 0.5), (box.top + box.bottom + riders) / 2 - 8

    def _ferry(self, name: str, vessel: Vessel, box: Box) -> Iterator[Element]:
        """A boat on the water, or else a bridge over it. Its sign goes with the riders."""
        (x, y), look = self._deck(vessel, box), self._shelves.look(name)
        wood, half = inks.strong(look.colour or "brown"), (box.width - CROSSING) / 2 - 3
        yield "ground", rect(*box[:2], box.width, box.height, fill=inks.WATER)
        body = path(f"M{short(-half)} 0q4 22 22 22H{short(half - 22)}q18 0 22-22z", fill=wood)
        if look.shape == "bridge":
            width, body = short(box.width), ""
            arch = f"h{width}v34q-{short(box.width / 2)}-44-{width} 0z"
            yield "paint", path(f"M{short(box.left)} {short(y)}{arch}", fill=wood)
        yield "signs", thing("ferry", x, y, body + label(look.glyph, 0, 14, 26, fill=INK))

    def _place(self, item: Item, vessel: Vessel, box: Box) -> tuple[float, float]:
        shelves, at = self._shelves, item.position
        match kind := shelves.kind(vessel):
            case "row":
                return shelves.in_row(item.label, vessel, box, at)
            case "stack":
                return box.centre, box.bottom - 8 - (at + 0.5) * shelves.layer
            case "tube":
                return box.centre, box.bottom - 19 - 30 * at
        (width, height), abreast = shelves.slot, shelves.abreast(kind)
        row, column = divmod(at, abreast)
        x, y = box.centre, box.top + 10 + (row + 0.5) * height
        if kind == "ferry":
            x, deck = self._deck(vessel, box)
            y, abreast = (
                deck - (row + 0.5) * height,
                min(abreast, len(self._scene.groups[item.label])),
            )
        return x + (column - (abreast - 1) / 2) * width, y

    def _body(self, item: Item, vessel: Vessel, box: Box, is_marked: bool) -> str:
        """What an item looks like, round its centre."""
        shelves, text = self._shelves, item.text
        kind, look, (width, height) = shelves.kind(vessel), shelves.look(text), shelves.slot
        spot = vessel.captions[item.position] if vessel.captions else text
        tone = self._scene.lit.get(spot)
        rim = inks.TONES[tone][1] if tone else MARK if is_marked else None
        is_loose = kind in ("pen", "ferry")
        if look.glyph and is_loose:
            frame = _chip("", (width - 3, height - 3, 10), "none", INK, rim) if rim else ""
            figure = label(look.glyph, 0, -8, 30, fill=INK)
            return frame + figure + label(text, 0, 19, 14, width - 6, fill=INK)
        size = self._size(item, kind, box)
        is_plain = kind == "row" or (is_loose and not shelves.is_motley)
        if is_plain and not look.colour and text not in COLOURS:
            colour = self._palette.colour(text, {}) if len(text) == 1 and text.isalpha() else "blue"
            return _chip(text, size, inks.pale(colour) if text else FLOOR, INK, rim)
        colour = self._palette.colour(text.partition("×")[0], self._scene.looks)
        return _chip(look.glyph or text, size, inks.strong(colour), inks.ink_on(colour), rim)

    def _size(self, item: Item, kind: str, box: Box) -> tuple[float, float, float]:
        """The width and the height of an item, and the radius of its corners."""
        shelves = self._shelves
        if kind == "row":
            return shelves.tile(item.label) - 4, 36, 7
        if kind == "tube":
            return 29, 28, 5 if item.position else 13
        if kind == "stack" and shelves.largest:
            width = 26 + (box.width - 30) * int(item.text) / shelves.largest
            return width, shelves.layer - 2, shelves.layer / 2 - 1
        if kind == "stack":
            return box.width - 4, shelves.layer - 2, 5
        return min(shelves.slot[0] - 6, max(34, span(item.text, 14) + 16)), 34, 17


def _chip(text: str, size: tuple[float, float, float], fill: str, ink: str, rim: str | None) -> str:
    width, height, corner = size
    paint = {"fill": fill, "stroke": rim, "stroke_width": rim and "3"}
    body = rect(-width / 2, -height / 2, width, height, rx=corner, **paint)
    return body + (label(text, 0, 0, min(14, height), width - 4, fill=ink) if text else "")
