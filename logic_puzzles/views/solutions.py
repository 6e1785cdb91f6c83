"""A solution as text: a table of moves and states, a route on its map, or a filled-in board."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise

from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.insight import Partial
from logic_puzzles.core.puzzle import Puzzle, State
from logic_puzzles.core.result import Solution
from logic_puzzles.core.values import ARROWS, Cell
from logic_puzzles.core.words import Cells, breadth, pad, table_lines, word
from logic_puzzles.views import boards, reports
from logic_puzzles.views.pictures import Painter
from logic_puzzles.views.scene import Columns, Scene, changes

DRAWN_STEPS = 200  # a longer plan's table has the bare variables, which cost nothing to draw
_STRIP_CELLS = 2_000  # in all the boards of a plan; past this, only the first and last are shown


class Narrator:
    """Words the solutions of one puzzle, one after another, for the command and for `print`."""

    def __init__(self, width: int, warn: Callable[[str], object]) -> None:
        self._width, self._warn = width, warn
        self._painter: Painter | None = None

    def lines(self, solution: Solution, number: int | None = None) -> Iterator[str]:
        """A solution's text. In a list of solutions, it has a `number` and a heading."""
        if number is not None:
            yield reports.title(solution, number)
        self._painter = self._painter or Painter(solution.puzzle)
        try:
            drawn = lines(solution, self._painter, self._width)
        except PuzzleError as error:  # a slip in a picture must not cost the answer
            self._warn(f"warning: the picture cannot be drawn\n{error}")
            self._painter = Painter(solution.puzzle, plain=True)
            drawn = lines(solution, self._painter, self._width)
        yield from drawn


def lines(solution: Solution, painter: Painter, width: int) -> Iterable[str]:
    """A solution's text, in pieces to be joined by newlines.

    Every picture is drawn before this returns, so an error in one comes before any output. The
    lines of a long table are made only as they are read.
    """
    path = solution.path
    if not solution.puzzle.has_moves:
        picture = painter.picture(path[0], path[0])
        columns = painter.columns(path[0], path[0], picture)
        return [drawing(picture, columns | _legend(picture), (), width)]
    first = painter.picture(path[0], path[0])
    route = painter.route(path) if first.cells else []
    table: Iterable[str] = ()
    if not (route and steered(solution.puzzle)):
        table = chain(table_lines(*_steps(solution, painter)), [""])
    parts: list[str] = []
    if route:
        parts += _route(solution, painter, route, width)
    elif first.cells:
        parts.append(_strip(solution, painter, len(first.cells), width))
    parts += filter(None, [_labelled(_legend(first))])
    return chain(table, ["\n\n".join([*parts, f"plan: {plan(solution)}".rstrip()])])


def state(painter: Painter, path: Sequence[Partial], width: int, head: str) -> str:
    """The last state of a path."""
    scene, columns = painter.scene(path[-1], path[-2:][0])
    return drawing(scene, columns | _legend(scene), painter.route(path), width, head)


def differences(painter: Painter, states: Sequence[State], width: int) -> str:
    """What several solutions share, with a `?` wherever they differ."""
    shared = tuple(codes[0] if len(set(codes)) == 1 else None for codes in zip(*states))
    scene, columns = painter.scene(shared, shared)
    first, *others = (painter.scene(state, state)[0] for state in states)
    spots = set().union(*(changes(first, other) for other in others))
    if scene.cells:
        scene = first._replace(doubts=spots, lit=dict.fromkeys(spots, "wrong"))
    return drawing(scene, columns, (), width)


def drawing(
    picture: Scene, columns: Columns, route: Sequence[Cell], width: int, head: str = ""
) -> str:
    lines = []
    if picture.cells and route:
        lines = boards.with_route(picture, route, width, head)
    elif picture.cells:
        lines = boards.drawn(picture)
    labelled = _labelled(_row(picture, columns))
    return "\n\n".join(filter(None, ("\n".join(lines), labelled)))


def steered(puzzle: Puzzle) -> bool:
    """Whether the only move takes a direction, so that arrows can stand for a plan."""
    return len({action.name for action in puzzle.actions}) == 1 and all(
        len(action.arguments) == 1 and action.arguments[0] in ARROWS for action in puzzle.actions
    )


def plan(solution: Solution) -> str:
    """The moves as `check` takes them."""
    puzzle = solution.puzzle
    if steered(puzzle):
        return "".join(ARROWS[puzzle.actions[action].arguments[0]] for action in solution.answer)
    return word(" ".join(solution.moves))


def _steps(solution: Solution, painter: Painter) -> tuple[list[str], Callable[[], Iterator[Cells]]]:
    """The headings of a plan's table, and a function that gives its rows."""
    path = solution.path
    first = painter.picture(path[0], path[0])
    drawn = []
    if len(path) <= DRAWN_STEPS + 1 or (first.cells and painter.has_columns(path[0])):
        for before, now in pairwise([path[0], *path]):
            picture = first if first.cells else painter.picture(now, before)
            drawn.append(_row(picture, painter.columns(now, before, picture)))

    def bare(state: State) -> Columns:
        return painter.columns(state, state, first) if first.cells else painter.variables(state)

    headings = list(dict.fromkeys(key for row in drawn or [bare(path[0])] for key in row))

    def rows() -> Iterator[Cells]:
        moves = chain([""], map(word, solution.moves))
        for number, (move, row) in enumerate(zip(moves, drawn or map(bare, path))):
            yield [number, move, *[row.get(heading, "") for heading in headings]]

    return ["step", "move", *headings], rows


def _row(picture: Scene, columns: Columns) -> Columns:
    return {**boards.groups(picture), **columns}


def _legend(scene: Scene) -> Columns:
    entries = "; ".join(f"{text} {meaning}" for text, meaning in scene.legend.items())
    return {"legend": entries} if entries else {}


def _labelled(values: Mapping[str, str | int]) -> str:
    size = max(map(breadth, values), default=0) + 2
    return "\n".join(f"{pad(f'{name}:', size)}{value}".rstrip() for name, value in values.items())


def _route(solution: Solution, painter: Painter, route: list[Cell], width: int) -> Iterator[str]:
    """The route on its map. Where arrows stand for the plan, each column follows as a line."""
    path = solution.path
    yield drawing(painter.picture(path[-1], path[-2:][0]), {}, route, width)
    arrows = [boards.arrow(a, b) for a, b in pairwise(route)]
    if not steered(solution.puzzle):
        if arrows and all(arrows):
            yield f"route: {''.join(map(str, arrows))}"
        return
    headings, rows = _steps(solution, painter)
    walker = painter.walker and painter.walker.name
    for heading, values in list(zip(headings, zip(*rows())))[2:]:
        if heading != walker:
            along = (" " if type(values[0]) is int else "; ").join(map(str, values))
            yield textwrap.fill(f"{heading}: {along}", width, subsequent_indent="  ")


def _strip(solution: Solution, painter: Painter, cells: int, width: int) -> str:
    """The board after each move, side by side."""
    path, frames = solution.path, []
    last = len(path) - 1
    for step in range(len(path)) if cells * len(path) <= _STRIP_CELLS else sorted({0, last}):
        picture = painter.picture(path[step], path[max(0, step - 1)])
        frames.append([f"step {step}", *drawing(picture, {}, (), width).split("\n")])
    return boards.strip(frames, width)
