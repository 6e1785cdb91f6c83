"""Scenes as lines of text."""

from collections.abc import Sequence
from itertools import chain, count, groupby, pairwise, repeat, zip_longest
from typing import Any

from click import style, unstyle

from logic_puzzles.core.values import ARROWS, Cell, Direction
from logic_puzzles.core.words import breadth
from logic_puzzles.views import rulings
from logic_puzzles.views.scene import Board, Piece, Scene, beside, extent

_GAP = 3  # columns between two boards of a strip
_LONG_RUN = 8  # more equal items than this are written as one, with their number
_BAR = 12  # the most columns that a gauge takes
_TONES = {"used": "cyan", "found": "green", "wrong": "red"}
_INKS = {"red": 196, "orange": 208, "yellow": 178, "green": 34, "teal": 37, "blue": 33}
_INKS |= {"purple": 135, "pink": 205, "brown": 130, "lime": 112, "navy": 61, "grey": 245}
_PAINTS = _INKS | {"white": 231, "black": 16}  # for backgrounds


def drawn(scene: Scene) -> list[str]:
    """A board with its rulings and margins. On a terminal, the clues are bold.

    All is placed on the fine lattice. A board that has nothing of its own between its cells then
    keeps only those rows and columns between them that its rulings need.
    """
    board = scene.board
    size, styles = rulings.cell_width(scene, board), _styles(scene, board)
    if not scene.is_fine:
        board = {(2 * r, 2 * c): text for (r, c), text in board.items()}
    rows, columns = extent(board)
    strokes, notes = rulings.strokes(scene, rows, columns), rulings.notes(scene)
    texts = {**strokes, **_around(scene, rows, columns)}
    texts |= {at: text for at, text in board.items() if text.strip()}
    stride = 1 if scene.is_fine or rulings.is_spaced(scene) else 2
    kept = {*rows[::stride], *(r for (r, _), x in strokes.items() if x in rulings.LEVEL)}
    kept.update(r for r, _ in texts if r not in rows)
    widths = dict.fromkeys(columns[::stride], 1)
    widths |= {c: 1 for (_, c), x in strokes.items() if x in rulings.UPRIGHT}
    widths |= {c: size for c in columns if scene.is_fine or c % 2 == 0}
    for (_, c), text in texts.items():
        if c not in columns:
            widths[c] = max(widths.get(c, 0), breadth(text))
    order = sorted(widths)

    def place(r: int, before: int | None, c: int) -> str:
        """A text with the gap before it, which a level stroke closes."""
        text = texts.get((r, c), "")
        fill = " " if before is None else rulings.filling(texts.get((r, before), ""), text)
        room = (text if text in rulings.LEVEL else fill) * (widths[c] - breadth(text))
        gap = fill * (before is not None)
        if note := notes.get((r, c)):
            return note + (gap + room + text)[breadth(note) :]
        text = style(text or " " * (not room), **styles[r, c]) if (r, c) in styles else text
        return gap + (text + room if c > columns.stop else room + text)

    steps = list(zip([None, *order], order))
    return ["".join([place(r, *step) for step in steps]).rstrip() for r in sorted(kept)]


def _styles(scene: Scene, board: Board) -> dict[Cell, dict[str, Any]]:
    """How the places of the fine lattice look on a terminal that has colours."""
    found = dict[Cell, dict[str, Any]]()
    for cell in scene.clues.keys() - scene.answers.keys() if scene.answers else ():
        found[scene.fine(cell)] = {"bold": True}
    inks = {text: _INKS[look.colour] for text, look in scene.looks.items() if look.colour in _INKS}
    for at, text in board.items():
        if text in inks:
            found[at if scene.is_fine else scene.fine(at)] = {"fg": inks[text]}
    for cell, name in scene.colours.items():
        ink = _PAINTS["white" if name in ("black", "navy") else "black"]
        found.setdefault(scene.fine(cell), {}).update(bg=_PAINTS[name], fg=ink)
    for spot, tone in scene.lights().items():
        found[scene.fine(spot)] = {"fg": _TONES[tone], "bold": True, "reverse": True}
    return found


def _around(scene: Scene, rows: range, columns: range) -> dict[Cell, str]:
    """The margins and the arrows of the exits, round those rows and columns and their frame."""
    found = {}
    for cell in scene.exits:
        inner = next(q for q in beside(cell) if q in scene.cells)
        found[scene.fine(cell)] = arrow(inner, cell) or ""
    for side, clues in scene.margins.items():
        for line, words in clues.items():
            r, c = scene.fine((line, line))
            if side in ("left", "right") and r in rows and words:
                column = columns.start - 2 if side == "left" else columns.stop + 1
                found[r, column] = " ".join(words)
            elif side in ("top", "bottom") and c in columns:
                first = rows.start - 1 - len(words) if side == "top" else rows.stop + 1
                found |= {(at, c): text for at, text in enumerate(words, first)}
    return found


def read(text: str, like: Scene) -> dict[Cell, str]:
    """What a printed board has in each place of `like.board`, and between those; "" for nothing.

    The board comes first in the text, which is `rulings.bare`. A row with a word for each cell may
    have any spacing.
    """
    board = like.board
    rows, columns = extent(board)
    size, found = rulings.cell_width(like, board), dict[Cell, str]()
    for r, line in zip(rows, chain(text.split("\n"), repeat(""))):
        cells = [(r, c) for c in columns if board.get((r, c), "").strip()]
        if not like.is_fine and len(line.split()) == len(cells):
            found |= dict(zip(cells, line.split()))
            continue
        signs = rulings.spread(line)
        for c, start in zip(columns, count(0, size + 1)):
            field = "".join(signs[start : start + size]).strip()
            found[r, c] = field.lstrip("─═") or field[-1:]
    return found


def groups(scene: Scene) -> dict[str, str]:
    """The text of each group."""
    most = max((vessel.size for vessel in scene.vessels.values()), default=0)
    found = {}
    for label, items in scene.groups.items():
        vessel, words = scene.vessel(label), counted(items)
        if vessel.kind == "gauge" and not items:
            size, level = (-(-x * min(most, _BAR) // max(most, 1)) for x in vessel[1:3])
            words = ["█" * level + "░" * (size - level), f"{vessel.level}"]
        elif vessel.kind == "ferry" and items:
            words.append("←→"[vessel.level])
        found[label] = " ".join(words)
    return found


def counted(items: Sequence[str]) -> list[str]:
    """The items, with a long run of equal ones as one."""
    runs = [(item, len(list(run))) for item, run in groupby(items)]
    return [x for item, n in runs for x in ([item] * n if n <= _LONG_RUN else [f"{item}×{n}"])]


def arrow(source: Cell, target: Cell) -> str | None:
    """The arrow between neighbours."""
    return ARROWS.get(Direction(target[0] - source[0], target[1] - source[1]))


def with_route(scene: Scene, route: Sequence[Cell], width: int, head: str = "") -> list[str]:
    """The route as arrows between the cells, or as numbers on them if it jumps.

    `head`, if given, marks where it ends.
    """
    links = {(a, b): arrow(a, b) for a, b in pairwise(route) if a != b}
    end = {route[-1]: head} if head else {}
    if not all(links.values()):
        end = {cell: str(step) for step, cell in enumerate(route)} | end
        links = {}
    missing = [p for p in route if p not in scene.cells]  # a `draw` line may leave some out
    written = [Piece(text, (cell,)) for cell, text in (dict.fromkeys(missing, "?") | end).items()]
    pieces = [piece for piece in scene.pieces if end.keys().isdisjoint(piece.cells)]
    scene = scene._replace(pieces=pieces + written)
    if not links or scene.is_fine or scene.borders() or rulings.is_framed(scene):
        arrows = {(min(link), max(link)): str(sign) for link, sign in links.items()}
        return drawn(scene._replace(signs={**scene.signs, **arrows}))
    board = scene.board
    # A link lies at the sum of its ends, on a lattice twice as fine as the board's.
    between = {(a[0] + b[0], a[1] + b[1]): link for (a, b), link in links.items()}
    rows, columns = extent(board)
    cells, walked = _aligned(board), set(route)
    size = breadth(cells[route[0]])
    space = " " if len(columns) * (size + 3) <= width else ""

    def spot(r: int, c: int) -> str:
        if r % 2 == 0 == c % 2:
            cell = r // 2, c // 2
            return style(cells.get(cell, " " * size), dim=cell not in walked or None)
        room, link = 1 if c % 2 else size, between.get((r, c))
        return style(link.rjust(room), fg="cyan", bold=True) if link else " " * room

    return [
        space.join(spot(r, c) for c in range(2 * columns[0], 2 * columns[-1] + 1)).rstrip()
        for r in range(2 * rows[0], 2 * rows[-1] + 1)
    ]


def strip(frames: Sequence[Sequence[str]], width: int) -> str:
    """Blocks of lines side by side, on as many shelves as the width needs."""
    size = max(breadth(unstyle(line)) for frame in frames for line in frame) + _GAP
    abreast = max(1, (width + _GAP) // size)
    shelves = (frames[first : first + abreast] for first in range(0, len(frames), abreast))
    return "\n\n".join(
        "\n".join(
            "".join(line + " " * (size - breadth(unstyle(line))) for line in row).rstrip()
            for row in zip_longest(*shelf, fillvalue="")
        )
        for shelf in shelves
    )


def _aligned(board: Board) -> dict[Cell, str]:
    size = max(1, *map(breadth, board.values()))
    return {cell: " " * (size - breadth(text)) + text for cell, text in board.items()}
