"""Makes the scene of a state, and the columns beside it.

The `draw` and `show` lines say what they are. Where those are silent, the default comes from
`figures` for a puzzle on a board, and from `diagrams` for any other.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.evaluator import Reading
from logic_puzzles.core.insight import Partial
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import Puzzle, State
from logic_puzzles.core.values import Cell, Set, Table
from logic_puzzles.core.wholes import Whole
from logic_puzzles.core.words import word
from logic_puzzles.views import layers
from logic_puzzles.views.scene import (
    EMPTY,
    FLOOR,
    NODE,
    SOLID,
    Board,
    Columns,
    Scene,
    Spot,
    changes,
    has_bodies,
    is_board,
    pieces_of,
)

if TYPE_CHECKING:
    from logic_puzzles.views.diagrams import Diagram
    from logic_puzzles.views.figures import Figure

_GROUPS = ("stacks", "tubes", "gauges", "ferry")
_THINGS = ("pieces", "shade", "lines", "fences", *_GROUPS)  # layers that show the variables
_PROBES = 30  # values of a variable that are drawn, to see where it shows


class Painter:
    """Draws the states of one puzzle. A `plain` one takes no notice of `draw` and `show`."""

    def __init__(self, puzzle: Puzzle, plain: bool = False) -> None:
        self.puzzle, self.plain = puzzle, plain
        lines = {} if plain else puzzle.source.layers
        self._lines = {name: lines[name] for name in layers.ORDER if name in lines}
        self._varying = [name for name, line in self._lines.items() if line.varies]
        self._is_drawn = "" in lines or any(name in _THINGS for name in self._varying)
        self._lowest = puzzle.start or tuple(variable.lo for variable in puzzle.variables)
        self._named: dict[str, list[Whole]] = {}
        for whole in puzzle.wholes:
            if not whole.parts[0].helper:
                self._named.setdefault(whole.name, []).append(whole)
        self.slip: PuzzleError | None = None  # the last that made `scene` fall back on the default
        self._last: tuple[State | None, Scene] = None, Scene()
        self._spots: dict[int, set[Spot]] = {}

    @cached_property
    def figure(self) -> "Figure":
        from logic_puzzles.views.figures import Figure

        return Figure(self.puzzle)

    @cached_property
    def diagram(self) -> "Diagram":
        from logic_puzzles.views.diagrams import Diagram

        return Diagram(self.puzzle)

    def picture(self, state: State, before: State) -> Scene:
        """The scene as far as a solution's text needs it. A slip in a `draw` line is an error.

        A ferry's riders stay aboard until the next move, or until the goal.
        """
        if not self._varying and self._is_drawn:
            return self._still
        scene, (known, old) = self._painted(state, state, before), self._last
        if not self.puzzle.has_moves:
            return self._with_margins(scene)
        self._last = state, scene
        if "ferry" in self._lines and before != state and not Reading(state, {})(self.puzzle.goal):
            old = old if known == before else self._painted(before, before, before)
            return layers.with_riders(scene, old)
        return scene

    @cached_property
    def _still(self) -> Scene:
        return self._painted(self._lowest, self._lowest, self._lowest)

    @cached_property
    def _constants(self) -> dict[str, Any]:
        """The values of the lines that do not read the state."""
        names = [name for name in self._lines if name not in self._varying]
        return self.puzzle.source.drawing(names, self._lowest, self._lowest) if names else {}

    def _painted(self, known: Partial, state: State, before: State) -> Scene:
        """The file's lines read `state`. The default reads `known`, in which some may be open."""
        values = self._constants
        if self._varying:
            values = values | self.puzzle.source.drawing(self._varying, state, before)
        values = {name: values[name] for name in self._lines}
        if is_board(values.get("")):
            scene = self._written({cell: word(x) for cell, x in values.pop("").items()}, state)
        elif "" in values or any(name in values for name in _GROUPS):
            scene = Scene()
        elif self._is_drawn and ("board" in values or not self.figure.exists):
            scene = Scene(style="tiles" if self.puzzle.has_moves else "grid")
        elif self.figure.exists:
            scene = layers.laid(self.figure.without(known, self._varying), values, self._lines)
            if "clues" in values:
                return self.figure.with_givens(scene)
            are_names = scene.clues == scene.regions and "".join(scene.clues.values()).isalpha()
            return scene._replace(clues={}) if are_names else scene  # which the borders replace
        else:
            scene = Scene(groups=self.diagram.groups(known))
        return layers.laid(scene, values, self._lines)

    def _written(self, board: Board, state: State) -> Scene:
        """The scene of a plain `draw` line's board."""
        texts = {cell: text for cell, text in board.items() if text != EMPTY}
        is_ruled = any(text in (NODE, "─", "│", "═", "║") for text in texts.values())
        style = "plain" if is_ruled else "tiles" if self.puzzle.has_moves else "grid"
        scene = Scene(board.keys(), style, answers=board if is_ruled else texts)
        if not self._lines[""].varies:
            return scene._replace(clues=scene.answers, answers={})
        ground = self.figure.ground if self.figure.exists else Scene()
        if not self.puzzle.has_moves:
            if board.keys() == ground.cells and (ground.regions or ground.cages or ground.signs):
                if self._is_in_place:
                    scene = scene._replace(regions=ground.regions, cages=ground.cages)
                if self._is_in_place and self.figure.has_values(board, state):
                    scene = scene._replace(notes=ground.notes, signs=ground.signs)
            if is_ruled or scene.regions or not has_bodies(texts):
                return scene
        terrain = ground.clues if self.puzzle.has_moves and self.figure.walker(False) else {}
        flat = {p: x for p, x in texts.items() if x in (*FLOOR, *SOLID) or terrain.get(p) == x}
        things = {cell: text for cell, text in texts.items() if cell not in flat}
        pieces = pieces_of(things, self._has_bodies if self.puzzle.has_moves else True)
        return scene if is_ruled else scene._replace(answers={}, clues=flat, pieces=pieces)

    @cached_property
    def _is_in_place(self) -> bool:
        """Whether a plain `draw` line shows variables in their own cells, and not turned round."""
        if "" not in self._varying:
            return True
        variables, draw = self.puzzle.variables, self.puzzle.source.drawing
        cells = [
            (i, p) for i, p in self.figure.cell_of.items() if variables[i].lo < variables[i].hi
        ]
        with suppress(PuzzleError):  # a line may be defined only in solutions
            old = draw([""], self._lowest, self._lowest)[""]
            for number, cell in cells[1:3] + cells[-2:]:
                state = (*self._lowest[:number], variables[number].hi, *self._lowest[number + 1 :])
                new = draw([""], state, state)[""]
                if old != new and old.get(cell) == new.get(cell):
                    return False
        return True

    @cached_property
    def _has_bodies(self) -> bool:
        drawn = self.puzzle.source.drawing([""], self._lowest, self._lowest)[""]
        return is_board(drawn) and has_bodies({cell: word(x) for cell, x in drawn.items()})

    def scene(self, state: Partial, before: Partial) -> tuple[Scene, Columns]:
        """The whole scene and the columns of any state, even one that `draw` cannot show."""
        try:
            if None in state:
                scene = self._sketch(state)
                covered = self._covered(scene) if scene.cells or not self._is_drawn else ()
                columns = self._legend(scene) | self.variables(state, covered)
            else:
                now, was = cast(State, state), cast(State, state if None in before else before)
                columns = self.columns(now, was, scene := self.picture(now, was))
            if not scene.cells and not scene.groups:
                return scene._replace(diagram=self.diagram.scene(state)), columns
            return (scene if self.puzzle.has_moves else self._with_clues(scene)), columns
        except PuzzleError as error:
            if self.plain:
                raise
            self.slip = error
            return self._fallback.scene(state, before)

    @cached_property
    def _fallback(self) -> "Painter":
        return Painter(self.puzzle, plain=True)

    def blank(self, table: str | None = None) -> Scene:
        """The puzzle alone: its start, or its clues.

        A `draw` line may show only the answer, but a puzzle on paper cannot do without its clues.
        So it has all those of the named table, or else of the first if it would have none.
        """
        start = self.puzzle.start or self._given
        scene = self.scene(start, start)[0]._replace(crossed=())
        marked = {*scene.clues, *scene.notes, *scene.answers, *scene.blocked, *scene.shaded}
        marked.update(scene.colours, scene.corners, *(piece.cells for piece in scene.pieces))
        says_nothing = not (marked or scene.regions or scene.cages or scene.margins or scene.signs)
        for name, clues, _ in () if self.puzzle.has_moves else self.puzzle.source.parameters:
            if isinstance(clues, Table) and (name == table or (says_nothing and not table)):
                if clues.keys() - marked:
                    paper = scene if clues.keys() <= set(scene.cells) else Scene(clues.cells())
                    return paper._replace(clues={p: word(clue) for p, clue in clues.items()})
        return scene

    @cached_property
    def _given(self) -> Partial:
        return tuple(map(self.figure.givens.get, range(len(self.puzzle.variables))))

    def _sketch(self, state: Partial) -> Scene:
        """What stays the same with the open unknowns at their lowest, highest and mixed values."""
        if "" in self._varying and self.figure.has_pieces:  # open ones would hide the others
            return self._fallback.scene(state, state)[0]
        pairs = list(zip(self.puzzle.variables, state))
        probes = [
            tuple(v.lo if x is None else x for v, x in pairs),
            tuple(v.hi if x is None else x for v, x in pairs),
            tuple(
                v.lo + i % (v.hi - v.lo + 1) if x is None else x for i, (v, x) in enumerate(pairs)
            ),
        ]
        drawn = [
            self._painted(state, probe, probe) for probe in probes[: 3 if self._varying else 1]
        ]
        scene = _shared([_flattened(x) for x in drawn] if "" in self._varying else drawn)
        if self._is_aligned(scene):
            return scene._replace(crossed=self.figure.crossed(state))
        return scene

    def _is_aligned(self, scene: Scene) -> bool:
        """Whether a scene has its cells and links where the default has them."""
        if not self.figure.exists or not scene.cells:
            return False
        ground = self.figure.ground
        is_alike = (scene.fences is None, scene.lines is None) == (
            ground.fences is None,
            ground.lines is None,
        )
        return is_alike and set(scene.cells) == set(ground.cells)

    def _with_clues(self, scene: Scene) -> Scene:
        """Tells the clues from the answers, and adds what else the rules imply."""
        if not scene.cells:
            return scene
        if "" in self._varying and "clues" not in self._lines:
            clues = self._clues
            answers = {p: text for p, text in scene.answers.items() if clues.get(p) != text}
            scene = scene._replace(clues={**clues, **scene.clues}, answers=answers)
        return self.figure.patched(self._with_margins(scene)) if self._is_aligned(scene) else scene

    def _with_margins(self, scene: Scene) -> Scene:
        """With the clues that the rules imply round the board, unless the file draws some."""
        if scene.margins or not self._is_aligned(scene) or not self._margins:
            return scene
        return scene._replace(margins=self._margins) if self._is_in_place else scene

    @cached_property
    def _clues(self) -> Board:
        """What a plain `draw` line shows whatever the answer is, or else the default's clues."""
        sketch = self._sketch(self._given)
        shown = {p: text for p, text in sketch.answers.items() if text not in FLOOR}
        return shown or (self.figure.ground.clues if self._is_aligned(sketch) else {})

    @cached_property
    def _margins(self) -> Mapping[str, Mapping[int, Sequence[str]]]:
        from logic_puzzles.views.structure import margins

        return margins(self.puzzle, self.figure.cell_of) if self.figure.cell_of else {}

    def spots(self, numbers: Iterable[int]) -> set[Spot]:
        """The cells, links and items that show some ground variables."""
        found: set[Spot] = set()
        for number in numbers:
            if number not in self._spots:
                self._spots[number] = self._shown_at(number)
            found |= self._spots[number]
        return found

    @cached_property
    def _blank(self) -> Scene:
        return self.scene(self._given, self._given)[0]

    @property
    def has_indexes(self) -> bool:
        """Whether the rows and columns of the board are those by which the variables are named."""
        blank, variables, shown = self._blank, self.puzzle.variables, self.puzzle.shown
        if self._is_aligned(blank):
            return self._is_in_place and self.figure.is_flat
        rows = [
            (variables[i].index, self.spots([i])) for i in shown[:1] + shown[-1:] if blank.cells
        ]
        return bool(rows) and all({spot[0] for spot in spots} == {row} for row, spots in rows)

    def _shown_at(self, number: int) -> set[Spot]:
        variable, blank = self.puzzle.variables[number], self._blank
        if variable.helper:
            return set()
        if not blank.cells:
            return {variable.name if variable.index is None else word(variable.index)}
        if self._is_aligned(blank) and number in self.figure.spots:
            return {self.figure.spots[number]}
        found: set[Spot] = set()
        for code in range(variable.lo, variable.hi + 1)[:_PROBES]:
            state = (*self._given[:number], code, *self._given[number + 1 :])
            scene = self.scene(state, state)[0]
            if placed := {piece.text for piece in scene.pieces if piece not in blank.pieces}:
                return set(placed)  # a piece may go anywhere, so it is lit where it lies
            found |= changes(blank, scene)
        return found

    def _shown(self, state: State, before: State) -> Columns | None:
        """The columns of the `show` line, if there is one."""
        shown = None if self.plain else self.puzzle.source.columns(state, before)
        return None if shown is None else {word(k): _column(v) for k, v in shown.items()}

    def has_columns(self, state: State) -> bool:
        """Whether there is a `show` line, which only evaluating it in some state can tell."""
        return self._shown(state, state) is not None

    def columns(self, state: State, before: State, scene: Scene) -> Columns:
        """Those of `show`, or else the variables that a scene of that kind leaves unsaid."""
        if (shown := self._shown(state, before)) is not None:
            return shown
        if scene.groups and self._is_drawn:
            return {}
        return self._legend(scene) | self.variables(state, self._covered(scene))

    def beside_diagram(self, columns: Columns, diagram: Scene) -> Columns:
        """Without the variables that it shows. Numbers stay, since the page charts them."""
        if self.has_columns(self._lowest) or not self.diagram.is_whole(diagram):
            return columns
        return {name: x for name, x in columns.items() if type(x) is int}

    def _covered(self, scene: Scene) -> Collection[str]:
        return self.figure.names if scene.cells else self.diagram.names if scene.groups else ()

    def _legend(self, scene: Scene) -> Columns:
        return dict(self.figure.legend()) if scene.cells and not self._is_drawn else {}

    def variables(self, state: Partial, but: Collection[str] = ()) -> Columns:
        """The values of the user's variables, with the arrays last."""
        named = {name: wholes for name, wholes in self._named.items() if name not in but}
        single = {n: _column(_read(w[0], state)) for n, w in named.items() if w[0].key is None}
        return single | {n: _array(w, state) for n, w in named.items() if w[0].key is not None}

    @cached_property
    def walker(self) -> Whole | None:
        """The variable whose plan is shown as a route over the board."""
        is_drawn = "" in self._lines or "pieces" in self._varying
        return self.figure.walker(is_drawn) if self.figure.exists else None

    def route(self, states: Iterable[Partial]) -> list[Cell]:
        """Where the walker stands in each state; nowhere, if there is none."""
        return [self.walker.decode(state) for state in states] if self.walker else []


def _flattened(scene: Scene) -> Scene:
    """The scene with its pieces as text, of which some cells may be known before the others."""
    texts = {cell: piece.text for piece in scene.pieces for cell in piece.cells}
    return scene._replace(answers={**scene.answers, **texts}, pieces=())


def _shared(scenes: Sequence[Scene]) -> Scene:
    """What the scenes have in common, on a board that has the cells of them all."""

    def common(name: str, a: Any, b: Any) -> Any:
        if a is b or a == b or a is None or b is None or isinstance(a, str):
            return a
        if name == "cells":
            return {*a, *b}
        if name == "groups":
            return {label: common("", items, b.get(label, ())) for label, items in a.items()}
        if isinstance(a, Mapping):
            return {key: value for key, value in a.items() if key in b and b[key] == value}
        others = set(b)
        return [item for item in a if item in others]

    shared = scenes[0]
    for scene in scenes[1:]:
        shared = Scene(*map(common, Scene._fields, shared, scene))
    return shared


def _read(whole: Whole, state: Partial) -> Any:
    value = whole.decode(state)
    return "?" if value is None else value


def _array(wholes: Sequence[Whole], state: Partial) -> str:
    """The indexes that are true, or the values, with their indexes unless those count up."""
    items = {whole.key: _read(whole, state) for whole in wholes}
    if all(isinstance(value, bool) for value in items.values()):
        return word(Set(index for index, value in items.items() if value))
    if list(items) in (list(range(len(items))), list(range(1, len(items) + 1))):
        return " ".join(map(_item, items.values()))
    return " ".join(f"{word(index)}={_item(value)}" for index, value in items.items())


def _item(value: Any) -> str:
    """One value among several on a line."""
    return f"[{' '.join(map(_item, value))}]" if isinstance(value, list) else word(value)


def _column(value: Any) -> str | int:
    if type(value) is int:
        return value
    return " ".join(map(word, value)) if isinstance(value, list) else word(value)
