"""Where groups lie in a drawing: on shelves, in places that fit them in every scene."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import ceil, isqrt

from logic_puzzles.views.motion import items
from logic_puzzles.views.scene import COLOURS, Look, Scene, Vessel
from logic_puzzles.views.svg.inks import Box, span

TITLE = 28  # the room under a group for its label
CROSSING = 48  # how far a ferry goes
_SHELF = 480  # groups go side by side up to this width, which a phone can still show
_TALL = 240  # stacks and gauges are made to fit this height
_GAP = 8


class Shelves:
    """Groups of one kind have one size, except that each row has its own."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._first = first = max(scenes, key=lambda scene: len(scene.groups))
        self.has_ferry = any(vessel.kind == "ferry" for vessel in first.vessels.values())
        self.most: Counter[str] = Counter()  # that a group of each class has had, or can hold
        texts: defaultdict[str, set[str]] = defaultdict(set)
        for scene in scenes:
            held = items(scene)
            counts = Counter(item.label for item in held)
            for name in scene.groups:
                key = _class(scene, name)
                self.most[key] = max(self.most[key], counts[name], scene.vessel(name).size)
                texts[key].update(scene.vessel(name).captions)
            for item in held:
                texts[_class(scene, item.label)].add(item.text)
        self._tiles = {key: max([26, *(span(x, 13) for x in texts[key])]) + 14 for key in texts}
        loose = texts["pen"] | texts["ferry"]
        # A plain `draw` line's groups of numbers are stacks.
        self._stacks_pens = not first.vessels and self.most["pen"] > 1 and _largest(loose) > 0
        self.largest = _largest(loose if self._stacks_pens else texts["stack"])
        self.most["stack"] = self.most["pen" if self._stacks_pens else "stack"]
        self.layer = max(9, min(24 if self.largest else 40, _TALL / max(self.most["stack"], 1)))
        self.is_motley = len({text.partition("×")[0] for text in loose}) <= len(COLOURS) - 2
        figures = {text for text in loose if self.look(text).glyph}
        widths = (span(x, 12) + 8 if x in figures else span(x, 14) + 20 for x in loose)
        self.slot = min(220, max([43, *widths])), 60 if figures else 42
        self.places = list(self._lay_out())

    def look(self, text: str) -> Look:
        """That of an item, which may be a run of equal ones with its length."""
        return self._first.looks.get(text.partition("×")[0], Look())

    def kind(self, vessel: Vessel) -> str:
        return "stack" if self._stacks_pens else vessel.kind

    def abreast(self, kind: str) -> int:
        """How many items stand side by side in a pen or on the ferry."""
        most, fitting = self.most[kind], (_SHELF / len(self._first.groups) - 16) // self.slot[0]
        wanted = min(most, 2) if self.has_ferry else min(ceil(most**0.5), int(fitting))
        return max(1, wanted, isqrt(most // 2))

    def deep(self, kind: str) -> int:
        """How many rows of items a pen or the ferry needs."""
        return ceil(self.most[kind] / self.abreast(kind))

    def tile(self, name: str) -> float:
        """The width of each tile of a row."""
        return min(300, self._tiles.get(f"row {name}", 40))

    def in_row(self, name: str, vessel: Vessel, box: Box, at: int) -> tuple[float, float]:
        abreast = self._in_line(name)
        row, column = divmod(at, abreast)
        x = box.centre + (column - (abreast - 1) / 2) * self.tile(name)
        return x, box.top + 20 + row * _line_height(vessel)

    def _in_line(self, name: str) -> int:
        return max(1, min(self.most[f"row {name}"], int(_SHELF // self.tile(name))))

    def _size(self, name: str, vessel: Vessel) -> tuple[float, float]:
        match kind := self.kind(vessel):
            case "row":
                lines = max(1, ceil(self.most[f"row {name}"] / self._in_line(name)))
                return self._in_line(name) * self.tile(name), lines * _line_height(vessel)
            case "stack":
                base = 44 if not self.largest else 140 if len(self._first.groups) > 1 else 240
                return base, self.layer * self.most[kind] + 30
            case "tube":
                return 46, 30 * self.most[kind] + 22
            case "gauge":
                return 96, min(_TALL, 36 * self.most[kind]) + 16
        rows = max(1, self.deep("pen"), (self.deep("ferry") + 1) * self.has_ferry)
        width = self.abreast(kind) * self.slot[0] + 12 + CROSSING * (kind == "ferry")
        return width, rows * self.slot[1] + 20

    def _lay_out(self) -> Iterator[Box]:
        """Shelves of about equal width, each centred."""
        gap, sizes = 0 if self.has_ferry else _GAP, []
        for name in self._first.groups:
            width, height = self._size(name, self._first.vessel(name))
            sizes.append((max(width, min(span(name.strip(), 13) + 4, 200)) + gap, height))
        total, tallest = sum(width for width, _ in sizes), max(height for _, height in sizes)
        widest = max(_SHELF, 1.5 * (total * tallest) ** 0.5)
        are_nameless = not "".join(self._first.groups).strip()  # as towers on a table are
        is_table = are_nameless and len(sizes) <= 24
        is_few = self.has_ferry or is_table or (len(sizes) <= 6 and total < 1.4 * _SHELF)
        share = total if is_few else total / ceil(total / widest)
        shelves: list[list[tuple[float, float]]] = [[]]
        for size in sizes:
            if shelves[-1] and sum(width for width, _ in shelves[-1]) + size[0] / 2 > share:
                shelves.append([])
            shelves[-1].append(size)
        bottom = 0.0
        for shelf in shelves:
            bottom += max(height for _, height in shelf) + TITLE + _GAP
            left = (gap - sum(width for width, _ in shelf)) / 2
            for width, height in shelf:
                yield Box(left, bottom - height, left + width - gap, bottom)
                left += width


def _class(scene: Scene, name: str) -> str:
    kind = scene.vessel(name).kind
    return f"row {name}" if kind == "row" else kind


def _line_height(vessel: Vessel) -> int:
    return 58 if vessel.captions else 40


def _largest(texts: set[str]) -> int:
    """Of some small numbers; 0 if they are not all that."""
    is_sized = all(text.isdecimal() and len(text) < 4 for text in texts)
    return max(map(int, texts), default=0) if is_sized else 0
