"""The default picture of a puzzle on a board, from the shape of its variables and rules.

A variable whose value is a cell is a *marker*. A marker whose plan is best shown as a route over
the board is the *walker*. The *underlay* is the parameter that the board was made from.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from logic_puzzles.core.insight import Partial
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import Puzzle
from logic_puzzles.core.values import Cell, Set
from logic_puzzles.core.wholes import Whole
from logic_puzzles.core.words import word
from logic_puzzles.views import shapes, structure
from logic_puzzles.views.scene import (
    COLOURS,
    FLOOR,
    SHADE,
    SOLID,
    Board,
    Look,
    Piece,
    Scene,
    Spot,
    between,
    corners,
    extent,
    has_bodies,
    is_board,
    patches,
    pieces_of,
)

_BLANKS = (*FLOOR, "-", "_")  # in an underlay that holds clues


class Figure:
    """The variables of a puzzle that have a place on a board, and how they are drawn there."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        wholes = [whole for whole in puzzle.wholes if not whole.parts[0].helper]
        named: dict[str, list[Whole]] = {}
        for whole in wholes:
            named.setdefault(whole.name, []).append(whole)
        domains = {id(whole.parts[0].labels): whole.parts[0].labels for whole in wholes}
        boards = {key for key, labels in domains.items() if is_board(labels)}
        self._markers = [whole for whole in wholes if id(whole.parts[0].labels) in boards]
        moving = wholes if puzzle.has_moves else []
        arrays = (array for array in named.values() if not shapes.is_ferried(array, moving))
        on_cells = (shapes.over_cells(array, puzzle.has_moves) for array in arrays)
        self._array: dict[Cell, Whole] = next(filter(None, on_cells), {})
        self._sets, self._spots = ([], {}) if self._array else shapes.sets_of_cells(wholes)
        self._links = (
            {} if self._markers else next(filter(None, map(shapes.links, named.values())), {})
        )
        self._marks = dict(zip((whole.first for whole in self._sets), shapes.marks(self._sets)))
        self._nodes = {node for link in self._links.values() for node in link}
        self._own = {*self._array, *self._spots.values(), *self._nodes}
        self._own.update(*(domains[key] or () for key in boards))
        self.exists = is_board(self._own)

    @cached_property
    def names(self) -> list[str]:
        """Those of the variables of which the board says all. It shows no list's order."""
        wholes = [*self._array.values(), *(w for w in self._sets if w.role != "length")]
        linked = [self._puzzle.variables[number].name for number in self._links]
        return list(dict.fromkeys([*(whole.name for whole in wholes), *linked]))

    @property
    def has_pieces(self) -> bool:
        """Whether several sets share the board."""
        return len(self._sets) > 1

    @property
    def is_flat(self) -> bool:
        """Whether the variables name the board's own cells, and not points in space."""
        is_array_flat = all(whole.key == cell for cell, whole in self._array.items())
        return is_array_flat and all(member == cell for member, cell in self._spots.items())

    def walker(self, is_drawn: bool) -> Whole | None:
        """The marker that never repeats, or a lone one that the file does not draw itself."""
        single = [whole for whole in self._markers if whole.key is None]
        once = [whole for whole in single if (whole.first,) in self._puzzle.never_repeat]
        is_alone = len(self._markers) == 1 and not (self._array or self._sets or is_drawn)
        return next(iter(once or (single if is_alone and self._puzzle.has_moves else [])), None)

    def legend(self) -> dict[str, str]:
        """For each set whose marks do not speak for themselves, what they stand for."""
        found: dict[str, list[str]] = {}
        for whole in self._sets:
            mark = self._marks[whole.first]
            if mark not in (SHADE, word(whole.key) if whole.key is not None else whole.name[0]):
                said = mark if whole.key is None else f"{mark}={word(whole.key)}"
                found.setdefault(whole.name, []).append(said)
        return {name: " ".join(entries) for name, entries in found.items()}

    @cached_property
    def spots(self) -> dict[int, Spot]:
        """The cell or link of each ground variable that has one of its own."""
        return {**self.cell_of, **self._links}

    @cached_property
    def cell_of(self) -> dict[int, Cell]:
        found = {whole.first: cell for cell, whole in self._array.items()}
        for whole in self._sets:
            for number, variable in enumerate(whole.parts, whole.first):
                if variable.part and variable.part.role == "member":
                    found[number] = self._spots[variable.part.key]
        return found

    def crossed(self, state: Partial) -> list[Spot]:
        """The cells and links that are known to stay empty, but for links that others cross."""
        flags = self.spots if self._is_flags or len(self._sets) == 1 else self._links
        taken = {cell for i, link in self._links.items() if state[i] for cell in between(*link)}
        hidden = {link for link in self._links.values() if taken.intersection(between(*link))}
        return [spot for number, spot in flags.items() if state[number] == 0 and spot not in hidden]

    @cached_property
    def givens(self) -> dict[int, int]:
        """The items of arrays that the rules fill in. An underlay must have them too."""
        puzzle = self._puzzle
        fixed = {} if puzzle.has_moves else structure.fixed(r.condition for r in puzzle.rules)
        found = {}
        for cell, whole in self._array.items() if fixed else ():
            if (code := fixed.get(whole.first)) is not None:
                text = word(whole.parts[0].decode(code))
                if not self._is_flags and self._underlay.get(cell, text) == text:
                    found[whole.first] = code
        return found

    @cached_property
    def _is_flags(self) -> bool:
        first = next((whole.parts[0] for whole in self._array.values()), None)
        return first is not None and isinstance(first.decode(first.lo), bool)

    @cached_property
    def _underlay(self) -> Board:
        """It has the corners of its cells as the nodes, if links run along its grid lines."""
        for _, value, _ in self._puzzle.source.parameters:
            board = shapes.as_board(value)
            is_fenced = bool(self._nodes) and self._nodes == corners(board)
            if is_fenced or shapes.lies_under(value, board, self._own, bool(self.names)):
                return board
        return {}

    @cached_property
    def ground(self) -> Scene:
        """The parts that never change."""
        underlay, own = self._underlay, self._own
        cells = {p for p, text in underlay.items() if text != " " or p in own} or own
        scene = self._terrain(cells) if self._puzzle.has_moves else self._paper(cells)
        if self._links and underlay and not own <= underlay.keys():
            return scene._replace(fences={}, blocked=())
        if self._links:
            is_water = own <= scene.clues.keys() and len(own) < len(cells)
            return scene._replace(lines={}, style="plain" if is_water else "grid")
        return scene

    def _paper(self, cells: set[Cell]) -> Scene:
        """The ground of a puzzle without moves: its clues, its solid cells and its regions."""
        variables = self._puzzle.variables
        clues = {p: text for p, text in self._underlay.items() if text not in _BLANKS}
        if self.givens or (self._array and set(clues.values()) == {"0"}):
            clues = {p: text for p, text in clues.items() if p not in self._array}
            clues |= {self.cell_of[i]: word(variables[i].decode(x)) for i, x in self.givens.items()}
        scene = Scene(cells, clues=clues)
        outside = {p: text for p, text in clues.items() if p not in self._own}
        if not all(text.lstrip("-").isdigit() for text in outside.values()):
            scene = scene._replace(blocked=set(outside), looks={SHADE: Look("yellow", "disc")})
        puzzle, cell_of = self._puzzle, self.cell_of
        found = structure.partitions(puzzle, cell_of, self._are_numbers) if cell_of else ()
        for areas, totals in sorted(found, key=lambda partition: len(partition.totals)):
            if not scene.regions and len(areas) == len(set(self.cell_of.values())):
                scene = scene._replace(regions=areas, notes=totals)
            elif not scene.cages and set(patches(areas)) != set(patches(scene.regions)):
                scene = scene._replace(cages=areas, notes={**scene.notes, **totals})
            if set(patches(areas)) == set(patches(clues)):  # they only name the areas
                scene = scene._replace(clues={})
        signs = structure.signs(puzzle, cell_of) if self._are_numbers else {}
        return scene._replace(signs=signs)

    @cached_property
    def _are_numbers(self) -> bool:
        """Whether the array's codes are its values, so that arithmetic on them can be shown."""
        firsts = [whole.parts[0] for whole in self._array.values()]
        is_plain = all(first.labels is None and not first.part for first in firsts)
        return is_plain and any(first.hi > 1 for first in firsts)

    @cached_property
    def _barriers(self) -> dict[str, Any]:
        """Those that the moves imply, if some parameter besides the underlay may hold them."""
        values = (value for _, value, _ in self._puzzle.source.parameters)
        is_told = sum(isinstance(x, list | dict | Set) for x in values) > bool(self._underlay)
        if not (self._puzzle.has_moves and self._markers and is_told) or self._array:
            return {}
        if any(len(shape) > 1 for _, shape in self._shapes.values()):
            return {}
        from logic_puzzles.views.barriers import barriers

        walls, solid = barriers(self._puzzle, [whole.first for whole in self._markers])
        clues = self.ground.clues
        return {
            "walls": [wall for wall in walls if not any(clues.get(p) in SOLID for p in wall)],
            "blocked": {cell for cell in solid if cell not in clues},
        }

    def _terrain(self, cells: set[Cell]) -> Scene:
        """The ground of a puzzle with moves: its map, without what only says how things begin."""
        start, variables = self._puzzle.start or (), self._puzzle.variables
        wanted = structure.fixed([self._puzzle.goal])
        sent = [whole.first for whole in self._markers if whole.first in wanted]
        homes = {variables[number].decode(wanted[number]): number for number in sent}
        owners = {
            p: self._shapes[i][0]
            for p, i in homes.items()
            if len(self._shapes) > 1 and i in self._shapes
        }
        goals = set(homes)
        if self._is_flags or self._sets:
            goals |= {cell for number, cell in self.cell_of.items() if wanted.get(number) == 1}
        goals = goals if 2 * len(goals) <= len(cells) else set()
        if self._array and not self._is_flags:
            goals, gone = set(), set(self._array)
        else:
            gone = {cell for piece in self._movers(start) for cell in piece.cells}
        clues = {p: text for p, text in self._underlay.items() if text not in FLOOR}
        counts = Counter(clues.values())  # a lone sign in a set only says where that set begins
        held = {cell for whole in self._sets[1:] for cell in self._held(whole, start)}
        gone |= {p for p in held & clues.keys() if counts[clues[p]] == 1}
        signs = {p for p in goals if not clues.get(p, "").isalnum()}
        kept = {text for p, text in clues.items() if p not in gone and p not in signs}
        clues = {
            p: x for p, x in clues.items() if x in kept and not (p in gone and p in self._array)
        }
        looks = {mark: Look(shape="fill") for mark in list(self._marks.values())[1:]}
        looks = looks if self._sets and self._sets[0].key is None else {}
        clues = {} if self._token and _is_floor(clues, cells - gone) else clues
        rows, columns = extent(cells)
        is_holed = self._token == "●" and not clues and len(cells) < len(rows) * len(columns)
        return Scene(
            cells, "holes" if is_holed else "tiles", clues, goals=goals, owners=owners, looks=looks
        )

    def _flagged(self, state: Partial) -> list[Cell]:
        """The cells of the array of flags, or of the first set if that is no item of an array."""
        if self._is_flags:
            return [cell for cell, whole in self._array.items() if state[whole.first]]
        return self._held(self._sets[0], state) if self._sets and self._sets[0].key is None else []

    def _held(self, whole: Whole, state: Partial) -> list[Cell]:
        return [
            self._spots[member] for member in whole.decode(state) or () if member in self._spots
        ]

    @cached_property
    def _token(self) -> str | None:
        """The text of the flagged cells, if they are things that the map places, and no shading."""
        if not self._puzzle.start:
            return None
        cells, underlay = set(self._flagged(self._puzzle.start)), self._underlay
        texts = [underlay.get(cell, "●") for cell in sorted(cells)]
        if not cells or any(text in texts for p, text in underlay.items() if p not in cells):
            return None
        text = min(texts)
        return "●" if text in ("o", "O", "#", "1", "x", "X") or len(set(texts)) > 2 else text

    @cached_property
    def _shapes(self) -> dict[int, tuple[str, Sequence[Cell]]]:
        """The text of each marker, and its cells as seen from its value."""
        start, found = self._puzzle.start, dict[int, tuple[str, Sequence[Cell]]]()
        markers = [whole for whole in self._markers if whole is not self.walker(False)]
        for whole in markers:
            text = word(whole.name if whole.key is None else whole.key)
            r, c = whole.decode(start) if start else (0, 0)
            is_drawn = start and self._underlay.get((r, c)) == text
            body = [
                (i - r, j - c) for (i, j), x in self._underlay.items() if is_drawn and x == text
            ]
            found[whole.first] = text if len(markers) > 1 else "@", body or [(0, 0)]
        return found

    def _movers(self, state: Partial) -> list[Piece]:
        """The pieces that the markers, the sets and the flags stand for."""
        flagged = self._flagged(state) if self._token else []
        pieces = [Piece(self._token or "", (cell,)) for cell in flagged]
        for whole in self._sets:
            if whole.key is not None and (cells := self._held(whole, state)):
                pieces.append(Piece(self._marks[whole.first], tuple(sorted(cells)), whole.title))
        is_covered = bool(self._array) and not self._is_flags  # a marker then only points at a cell
        for whole in () if is_covered else self._markers:
            if whole.first in self._shapes and state[whole.first] is not None:
                (text, shape), (r, c) = self._shapes[whole.first], whole.decode(state)
                pieces.append(Piece(text, tuple((r + i, c + j) for i, j in shape), whole.title))
        return pieces

    def scene(self, state: Partial) -> Scene:
        """The ground, with all that is known of the variables."""
        scene, answers = self.ground, self._values(state)
        pieces = self._movers(state)
        if scene.blocked:
            pieces += [Piece(SHADE, (cell,)) for cell in self._flagged(state)]
        elif not self._token and (flagged := self._flagged(state)):
            scene = scene._replace(shaded=set(flagged))
        scene = scene._replace(**self._barriers)
        if self._puzzle.has_moves and self._array:
            things = {cell: text for cell, text in answers.items() if text not in self._gaps}
            pieces, answers = pieces + pieces_of(things, self._has_bodies), {}
        for whole in self._sets[1:]:
            for cell in self._held(whole, state) if whole.key is None else ():
                answers[cell] = answers.get(cell, "") + self._marks[whole.first]
        if self._links:
            counts = {link: count for i, link in self._links.items() if (count := state[i])}
            is_fenced = scene.fences is not None
            scene = scene._replace(fences=counts) if is_fenced else scene._replace(lines=counts)
        return scene._replace(answers=answers or scene.answers, pieces=pieces or ())

    def without(self, state: Partial, layers: Collection[str]) -> Scene:
        """The scene, less the parts that those layers of the file's own take the place of."""
        scene = self.scene(state)
        if "pieces" in layers and self._puzzle.has_moves:  # the map has them as they begin
            walls = [p for p, text in self._underlay.items() if text in (*SOLID, "x")]
            return Scene(scene.cells, "tiles", dict.fromkeys(walls, "#"))
        if "pieces" in layers:
            scene = scene._replace(pieces=(), shaded=())
        if "shade" in layers and (self._is_flags or self._sets):
            scene = scene._replace(pieces=[piece for piece in scene.pieces if piece.name])
        if "lines" in layers or "fences" in layers:
            scene = scene._replace(lines=None, fences=None)
        return scene

    def with_givens(self, scene: Scene) -> Scene:
        """The givens are part of the answer, so they stay where the file has clues of its own."""
        cells = [self.cell_of[number] for number in self.givens]
        return scene._replace(clues={p: self.ground.clues[p] for p in cells} | {**scene.clues})

    def patched(self, scene: Scene) -> Scene:
        """With borders round equal values, if each makes one body or the rules measure them."""
        texts = {**scene.clues, **scene.answers}
        if self._is_flags or not self._array or scene.regions or scene.pieces:
            return scene
        if self._has_patches or (len(texts) == len(scene.cells) and has_bodies(texts)):
            kinds = {text: COLOURS[k % 12] for k, text in enumerate(sorted(set(texts.values())))}
            colours = {} if self._has_patches else {p: kinds[text] for p, text in texts.items()}
            return scene._replace(regions=texts, colours=colours) if scene.answers else scene
        return scene

    @cached_property
    def _has_patches(self) -> bool:
        from logic_puzzles.core.graphs import RegionSize

        return structure.uses(self._puzzle, RegionSize)

    def has_values(self, board: Board, state: Partial) -> bool:
        """Whether a board has the value of the array in each of its cells."""
        return all(board.get(cell) == word(w.decode(state)) for cell, w in self._array.items())

    def _values(self, state: Partial) -> dict[Cell, str]:
        """Those of the array, apart from its givens."""
        known = {} if self._is_flags else self._array
        return {
            cell: word(whole.decode(state))
            for cell, whole in known.items()
            if state[whole.first] is not None and whole.first not in self.givens
        }

    @cached_property
    def _gaps(self) -> Collection[str]:
        """A 0 is a gap, unless it is one of the colours of a solid, which are all as common."""
        counts = Counter(self._values(self._puzzle.start or ()).values())
        is_colour = not self.is_flat and len(set(counts.values())) == 1 and counts["0"] > 1
        return FLOOR if is_colour else (*FLOOR, "0")

    @cached_property
    def _has_bodies(self) -> bool:
        return has_bodies(self._values(self._puzzle.start or ()))


def _is_floor(clues: Board, free: set[Cell]) -> bool:
    """Whether one letter, such as `o`, is on all the cells that are free at the start."""
    texts = {clues.get(cell, "") for cell in free}
    return len(texts) == 1 and texts.pop().isalpha()
