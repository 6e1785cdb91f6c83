"""What decorates a board in text: its borders, cages, bands, notes and frame.

These *rulings* lie between the cells, on the fine lattice of `Scene.fine`. They are no part of an
answer, and are written in characters that `bare` can take off again.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from logic_puzzles.core.values import Cell
from logic_puzzles.core.words import breadth
from logic_puzzles.views.scene import Board, Link, Scene, beside, between

# A joint is found by its arms, each 0 (none), 1 (light) or 2 (heavy), as digits in base 3.
_JOINTS = " ╵╹╶└┖╺┕┗╷┆╿┌├┞┍┝┡╻╽┃┎┟┠┏┢┣╴┘┚┄┴┸╼┶┺┐┤┦┬┼╀┮┾╄┒┧┨┰╁╂┲╆╊╸┙┛╾┵┹━┷┻┑┥┩┭┽╃┯┿╇┓┪┫┱╅╉┳╈╋"
_UP, _RIGHT, _DOWN, _LEFT = 1, 3, 9, 27
_HEAVY = "╹╺┗╻┃┏┣╸┛━┻┓┫┳╋"
# Each kind of side has a stroke that lies level and one that stands upright.
_BORDER, _CAGE, _CROSSED = "━┃", "┄┆", "┅┇"  # the last is a border that a cage runs across
_BAND, _FALLING, _RISING = "░", "▚", "▞"
LEVEL = (_BORDER[0], _CAGE[0], _CROSSED[0])  # which fill the whole width of their place
UPRIGHT = (_BORDER[1], _CAGE[1], _CROSSED[1])
_BEFORE_NOTE = "".join(x for n, x in enumerate(_JOINTS) if n // _RIGHT % 3 and n // _DOWN % 3)
_NOTE = re.compile(f"(?<=[{_BEFORE_NOTE}])[^{_JOINTS}{_CROSSED}{_BAND}]+")
_FRAME_END = re.compile("(.*)(?:[┃┫┨╹╻╽╿┛┓┚┒].*|[→←].*)")  # the right side, and what is beyond it


def notes(scene: Scene) -> dict[Cell, str]:
    """Each note, at the side above its cell. `Scene.board` has those that are mere letters."""
    if not scene.notes or scene.has_corners:  # whose dots leave no room
        return {}
    found = {p: text for p, text in scene.notes.items() if p in scene.cages or not text.isalpha()}
    return {(2 * r - 1, 2 * c): text.replace(" ", "·") for (r, c), text in found.items()}


def is_spaced(scene: Scene) -> bool:
    """Whether it needs a gap between all its cells, and not only at its borders."""
    return bool(scene.cages or scene.bands or scene.walls or notes(scene))


def is_framed(scene: Scene) -> bool:
    return bool(scene.margins or scene.exits or is_spaced(scene))


def cell_width(scene: Scene, board: Board) -> int:
    """The columns that a cell needs for its text, its note, and the clues above and below it."""
    clues = [scene.margins.get(side, {}).values() for side in ("top", "bottom")]
    texts = [*board.values(), *(text for side in clues for words in side for text in words)]
    # A note starts in the gap before its cell, and must end short of any sign there.
    widths = (breadth(note) + (1 if scene.is_fine else -1) for note in notes(scene).values())
    return max([1, *map(breadth, texts), *widths])


def strokes(scene: Scene, rows: range, columns: range) -> Board:
    """Those that lie within these rows and columns of the fine lattice, and those of any frame."""
    sides = {at: x for at, x in _sides(scene) if at[0] in rows and at[1] in columns}
    if is_framed(scene):
        sides |= {(r, c): _BORDER[0] for r in (rows.start - 1, rows.stop) for c in columns[::2]}
        sides |= {(r, c): _BORDER[1] for c in (columns.start - 1, columns.stop) for r in rows[::2]}
    for door in ((p, q) for p in scene.exits for q in beside(p) if q in scene.cells):
        sides.pop(_middle(scene, door), None)
    arms: Counter[Cell] = Counter()
    for (r, c), stroke in sides.items():
        weight = 1 if stroke in _CAGE else 2
        if stroke in UPRIGHT:
            arms.update({(r - 1, c): weight * _DOWN, (r + 1, c): weight * _UP})
        else:
            arms.update({(r, c - 1): weight * _RIGHT, (r, c + 1): weight * _LEFT})
    for r, c in notes(scene):  # a note always follows a corner, by which `bare` knows it
        arms[r, c - 1] += _RIGHT * ((r, c) not in sides) + _DOWN * ((r + 1, c - 1) not in sides)
    joints = {at: _JOINTS[number] for at, number in arms.items()}
    if not is_framed(scene):
        joints = {(r, c): joint for (r, c), joint in joints.items() if r in rows and c in columns}
    before_notes = {(r, c - 1) for r, c in notes(scene)}
    return {**sides, **joints, **{at: x for at, x in _bands(scene) if at not in before_notes}}


def filling(left: str, right: str) -> str:
    """What stands between two texts of a line: the level stroke that either is, or a space."""
    if left and right:
        for stroke in "─", "═", *LEVEL:
            if stroke in (left, right):
                return stroke
        if _BAND in (left, right) and not any(x in _JOINTS for x in (left, right)):
            return _BAND
    return " "


def _middle(scene: Scene, link: Link) -> Cell:
    (r0, c0), (r1, c1) = map(scene.fine, link)
    return (r0 + r1) // 2, (c0 + c1) // 2


def _sides(scene: Scene) -> Iterator[tuple[Cell, str]]:
    cages = scene.cages
    kinds = {(min(p, q), max(p, q)): _CAGE for p in cages for q in beside(p)}
    inside = {(p, q) for p, q in kinds if cages.get(p) == cages.get(q)}
    kinds = {link: kind for link, kind in kinds.items() if link not in inside}
    kinds |= {link: _CROSSED if link in inside else _BORDER for link in scene.borders()}
    for (p, q), kind in kinds.items():
        yield _middle(scene, (p, q)), kind[p[0] == q[0]]


def _bands(scene: Scene) -> Iterator[tuple[Cell, str]]:
    for p, q in scene.bands:
        is_straight = p[0] == q[0] or p[1] == q[1]
        stroke = _BAND if is_straight else _FALLING if p[1] < q[1] else _RISING
        yield from ((at, stroke) for at in between(scene.fine(p), scene.fine(q)))


def bare(text: str, like: Scene) -> str:
    """The text of a board like that one, as it would be without its rulings and margins."""
    signs = _JOINTS[1:] + _CROSSED if like.cages or notes(like) else _HEAVY
    signs += (_BAND + _FALLING + _RISING) * bool(like.bands)
    if set(signs).isdisjoint(text):
        return text
    if notes(like):
        text = _NOTE.sub(lambda note: " " * breadth(note[0]), text)
    lines, rest = _unframed(text.split("\n")) if is_framed(like) else (text.split("\n"), [])
    blanks = dict.fromkeys(map(ord, signs), " ")
    if like.is_fine:  # whose rulings stand in places that would be empty
        lines = [line.translate(blanks) for line in lines]
    else:
        lines = _closed_up(lines, like, blanks)
    return "\n".join(line.rstrip() for line in lines + rest)


def _unframed(lines: list[str]) -> tuple[list[str], list[str]]:
    """What is inside the frame, if there is one, and what follows after an empty line."""
    ruled = [at for at, line in enumerate(lines) if not set(_HEAVY).isdisjoint(line)]
    if len(ruled) < 2 or "━" not in lines[ruled[0]] or "━" not in lines[ruled[-1]]:
        return lines, []
    top, foot = ruled[0], ruled[-1]
    left = min(
        at for line in lines for at, sign in enumerate(spread(line)) if sign and sign in _HEAVY
    )
    inside = ["".join(spread(line)[left + 2 :]) for line in lines[top + 1 : foot]]
    inside = [found[1] if (found := _FRAME_END.match(x)) else x for x in inside]
    return inside, lines[lines.index("", foot) :] if "" in lines[foot:] else []


def _closed_up(lines: Sequence[str], like: Scene, blanks: dict[int, str]) -> list[str]:
    """Without the lines and the columns that were put between the cells for the rulings."""
    is_wide = is_spaced(like)
    lines = [x for x in lines if x.translate(blanks).strip() or not (is_wide or _BORDER[0] in x)]
    gaps = {at for line in lines for at, sign in enumerate(spread(line)) if sign in UPRIGHT}
    if is_wide:
        size = cell_width(like, like.board)
        gaps.update(range(size + 1, max(map(breadth, lines), default=0), size + 3))
    rows = [spread(line.translate(blanks)) for line in lines]
    if any("".join(row[max(at - 1, 0) : at + 2]).strip() for row in rows for at in gaps):
        closed = {**blanks, **dict.fromkeys(map(ord, UPRIGHT), "")}  # it has been respaced
        return [line.translate(closed) for line in lines]
    gaps |= {at + 1 for at in gaps}
    return ["".join(sign for at, sign in enumerate(row) if at not in gaps) for row in rows]


def spread(line: str) -> list[str]:
    """What starts in each column of a line. A wide character leaves the next column empty."""
    return [x for sign in line for x in [sign, *[""] * (breadth(sign) - 1)]]
