"""A solution, or a puzzle alone, as one SVG file."""

from collections.abc import Callable, Sequence
from itertools import chain
from math import ceil, sqrt

from logic_puzzles.core.puzzle import Puzzle
from logic_puzzles.core.result import Solution
from logic_puzzles.core.words import plural, word
from logic_puzzles.views import svg
from logic_puzzles.views.film import Film
from logic_puzzles.views.pictures import Painter
from logic_puzzles.views.svg.inks import FAINT, PAPER, Box, Drawing, label, rect, short, tag

_PANELS = 150  # the most states of a plan that are drawn
_CELLS = 20_000  # in all the boards of a plan
_GAP, _CAPTION = 20, 30


def blank(puzzle: Puzzle, warn: Callable[[str], object] | None = None) -> str:
    """The puzzle as it is set: its clues, or its start."""
    scene = (painter := Painter(puzzle)).blank()
    if painter.slip and warn:
        warn(f"warning: the picture cannot be drawn\n{painter.slip}")
    return _poster([(svg.drawn(scene), "")], word(puzzle.source.name))


def solved(solution: Solution) -> str:
    """The answer, a route on its map, or the state after each move.

    Of a plan that is too long for that, it has states at even intervals.
    """
    puzzle, path = solution.puzzle, solution.path
    film, name = Film(puzzle, len(path)), word(puzzle.source.name)
    blank = film.painter.blank()
    if not puzzle.has_moves:
        return _poster([(svg.drawn(film.painter.scene(path[0], path[0])[0]), "")], name)
    if blank.cells and film.painter.walker and not blank.pieces[1:]:
        return _poster([(film.whole_route(path), plural(len(path) - 1, "move"))], name)
    last, most = len(path) - 1, max(1, min(_PANELS, _CELLS // (len(blank.cells) + 1)))
    captions = {}
    for step in [*range(0, last, max(1, ceil(last / most))), last]:
        for depth, state in enumerate(path[max(0, step - 1) : step + 1]):
            # It comes after the state before, so that the move is marked.
            frame = film.add(state, depth, move=solution.moves[step - 1] if depth else None)
        move = f"{step}. {word(solution.moves[step - 1])}" if step else "start"
        captions[frame] = move
    drawings = film.drawings()
    return _poster([(drawings[frame], move) for frame, move in captions.items()], name)


def _poster(panels: Sequence[tuple[Drawing, str]], description: str) -> str:
    """Drawings with captions, in rows on white paper."""
    box = panels[0][0].box
    for drawing, _ in panels:
        box = box.union(drawing.box)
    zoom = max(1, box.width / 400)
    width, height = box.width + _GAP, box.height + _GAP + _CAPTION * zoom * bool(panels[0][1])
    abreast = min(len(panels), max(1, round(sqrt(len(panels) * height / width))))
    whole = Box(0, 0, abreast * width + _GAP, ceil(len(panels) / abreast) * height + _GAP)
    markup = rect(*whole, fill=PAPER)
    for number, (drawing, caption) in enumerate(panels):
        row, column = divmod(number, abreast)
        inside = svg.layered(chain(*drawing.parts))
        if caption:
            x, y = box.centre, box.bottom + 14 * zoom
            inside += label(caption, x, y, 15 * zoom, width, fill=FAINT)
        x, y = _GAP + column * width - box.left, _GAP + row * height - box.top
        markup += tag("g", inside, transform=f"translate({short(x)} {short(y)})")
    return svg.root(markup, whole, description) + "\n"
