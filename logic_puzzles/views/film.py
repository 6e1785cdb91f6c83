"""The frames of a page: drawings of states, in which each thing keeps its identity.

A frame is stored as the elements that it adds to the frame before it and takes away. So a long
plan on a large map costs its map once, and a few elements for each step.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import chain, count, zip_longest
from typing import Any, NamedTuple, cast

from logic_puzzles.core.insight import Partial
from logic_puzzles.core.puzzle import Puzzle, State
from logic_puzzles.core.values import Cell
from logic_puzzles.views import motion, svg
from logic_puzzles.views.motion import Motion
from logic_puzzles.views.pictures import Painter
from logic_puzzles.views.scene import NOTHING, Board, Columns, Scene, Spot, Tone, changes
from logic_puzzles.views.svg.board import BoardArtist
from logic_puzzles.views.svg.inks import LAYERS, Box, Drawing, Element
from logic_puzzles.views.transfers import Tracker

_FRAMES = 10_000
_WORK = 1_000_000  # the most cells and variables that are read, over all the frames


class _Trail(NamedTuple):
    """The last step of a route, which leads back to the steps before it."""

    before: "_Trail | None"
    length: int
    cell: Cell
    elements: list[Element]


class _Shot(NamedTuple):
    state: Partial
    scene: Scene
    motion: Motion
    trail: _Trail | None


class Film:
    """`room` is about how many frames it can afford, of the `steps` that are planned.

    The boards of a film that `is_numbered` have the numbers of their rows and columns.
    """

    def __init__(self, puzzle: Puzzle, steps: int = 1, is_numbered: bool = False) -> None:
        self.painter = Painter(puzzle)
        cells = len(self.painter.blank().cells)
        is_redrawn = any(line.varies for line in puzzle.source.layers.values())
        if is_redrawn and cells * steps > _WORK and self.painter.walker:
            self.painter, is_redrawn = Painter(puzzle, plain=True), False  # one map does for all
        is_redrawn |= not (puzzle.has_moves and self.painter.walker)
        self.room = min(_FRAMES, _WORK // (cells * is_redrawn + len(puzzle.variables) + 1))
        self.columns: list[Columns] = []
        self._is_numbered = is_numbered and self.painter.has_indexes
        self._artist, self._fresh, self._tracker = BoardArtist(), count(), Tracker(self.painter)
        self._path: list[_Shot] = []
        self._frames: list[Drawing | tuple[Scene, Motion]] = []  # groups are drawn at the end
        self._trails: list[_Trail | None] = []
        self._description = ""

    def add(
        self,
        state: Partial,
        depth: int,
        lit: Mapping[Spot, Tone] = NOTHING,
        still: bool = False,
        notes: Board = NOTHING,
        move: str | None = None,
    ) -> int:
        """The number of a new frame, which follows the last one that was added at `depth - 1`.

        `move` is the label of the one that led to it, which a `still` frame does not show. `notes`
        go in the corners of cells that have none.
        """
        last = self._path[min(depth, len(self._path)) - 1] if depth and self._path else None
        scene, columns = self.painter.scene(state, state if still or not last else last.state)
        if scene.diagram:
            columns = self.painter.beside_diagram(columns, scene.diagram)
        scene = (scene.diagram or scene)._replace(lit=lit, is_numbered=self._is_numbered)
        if notes:
            scene = scene._replace(notes={**notes, **scene.notes})
        known = (
            self._path[depth] if self._path[depth:] and self._path[depth].state == state else last
        )
        if source := known if still else last:
            steps = self._displacements(source, state, scene) if scene.pieces else {}
            if move and not still and (scene.groups or any(not x.name for x in scene.pieces)):
                steps = self._tracker.steps(cast(State, source.state), move) | steps
            moves = motion.follow(source.scene, source.motion, scene, steps, self._fresh)
        else:
            moves = svg.unmoved(scene, self._fresh)
        if still or lit:
            moves = Motion(moves.identities)
        trail = None
        if scene.cells:
            here = self.painter.route([state])
            drawing = svg.on_board(
                scene, moves._replace(changed=frozenset()) if here else moves, self._artist
            )
            if here:
                trail = self._extended(last and last.trail, here[0])
                drawing.parts.append([self._artist.walker(here[0])])
            self._frames.append(drawing)
        else:
            self._frames.append((scene, moves))
        self._path[depth:] = [_Shot(state, scene, moves, trail)]
        self._trails.append(trail)
        self.columns.append(columns)
        self._description = self._description or svg.described(scene)
        return len(self._frames) - 1

    def _displacements(self, before: _Shot, state: Partial, scene: Scene) -> dict[Any, Any]:
        """What the variables say has moved, where a plain `draw` line has only texts."""
        painter = self.painter
        if painter.plain or "" not in painter.puzzle.source.layers or not painter.figure.exists:
            return {}
        if not all(cell in painter.figure.ground.cells for cell in scene.cells):
            return {}
        steps = motion.displacements(*map(painter.figure.scene, (before.state, state)))
        ends = steps.keys() ^ set(steps.values())
        return steps if changes(before.scene, scene) >= ends else {}  # the picture may be turned

    def _extended(self, trail: _Trail | None, cell: Cell) -> _Trail:
        if trail is None:
            return _Trail(None, 0, cell, [])
        return _Trail(
            trail, trail.length + 1, cell, self._artist.step((trail.cell, cell), trail.length + 1)
        )

    def drawings(self) -> list[Drawing]:
        """Those of all the frames, without their routes."""
        waiting = [frame for frame in self._frames if not isinstance(frame, Drawing)]
        drawn = svg.drawings(waiting, self._artist)
        return [frame if isinstance(frame, Drawing) else next(drawn) for frame in self._frames]

    def whole_route(self, path: Sequence[Partial]) -> Drawing:
        """The last state of a plan, with the way that the walker has taken."""
        drawing, trail = self._frames[self.add(path[-1], 0)], None
        assert isinstance(drawing, Drawing)
        for cell in self.painter.route(path):
            trail = self._extended(trail, cell)
        return drawing._replace(parts=[*drawing.parts, _turn(None, trail)[0]])

    def data(self) -> dict[str, Any]:
        """What `picture.js` shows: an empty picture, all the elements, and each frame's changes."""
        drawings, numbers = self.drawings(), dict[Element, int]()

        def numbered(elements: Iterable[Element]) -> dict[int, None]:
            return {numbers.setdefault(x, len(numbers)): None for x in elements}

        frames, last, trail = [], Drawing([], Box(0, 0, 40, 40)), None
        for drawing, route in zip(drawings, self._trails):
            pairs = [
                x
                for x in zip_longest(last.parts, drawing.parts, fillvalue=list[Element]())
                if x[0] is not x[1]
            ]
            added, removed = _turn(trail, route)
            old = numbered(chain(removed, *(part for part, _ in pairs)))
            new = numbered(chain(added, *(part for _, part in pairs)))
            frames.append([[x for x in new if x not in old], [x for x in old if x not in new]])
            last, trail = drawing, route
        box = reduce(Box.union, (drawing.box for drawing in drawings), last.box)
        layers = {name: number for number, name in enumerate(LAYERS)}
        return {
            "empty": svg.root(svg.layered([]), box, self._description),
            "elements": [(layers[layer], markup.replace('"', "'")) for layer, markup in numbers],
            "frames": frames,
        }


def _turn(old: _Trail | None, new: _Trail | None) -> tuple[list[Element], list[Element]]:
    """The elements to add and to remove, to get from one route to another."""
    added: list[Element] = []
    removed: list[Element] = []
    while old is not new:
        if new and (not old or new.length >= old.length):
            added += new.elements
            new = new.before
        elif old:
            removed += old.elements
            old = old.before
    return added[::-1], removed
