"""Which thing of one scene is which thing of the next.

A thing is followed by its name, by the variable that holds its cell, or by the move's `transfers`.
Other things that look alike are followed only where one move can explain the change: a step, a
jump, or a slide along a line. Anything else is shown to come and go, and never to travel.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from logic_puzzles.core.values import Cell
from logic_puzzles.views.boards import counted
from logic_puzzles.views.scene import SOLID, Scene, Spot, between, changes

_CROWD = 48  # items in a scene, past which a long run of equal ones is drawn as one
Place = Cell | tuple[str, int]  # on a board, or the label of a group and a position in it


class Item(NamedTuple):
    """One thing in a group."""

    label: str
    position: int
    text: str


class Motion(NamedTuple):
    """How a scene follows from the one before. Its things are its pieces, or else its items."""

    identities: Sequence[int] = ()
    moved: frozenset[int] = frozenset()  # the positions of the things that moved or are new
    changed: frozenset[Spot] = frozenset()  # the cells that changed, and the gauges


def items(scene: Scene) -> list[Item]:
    """The things in a scene's groups. A gauge's bar is none."""
    is_crowded, found = sum(map(len, scene.groups.values())) > _CROWD, list[Item]()
    for label, texts in scene.groups.items():
        kind = scene.vessel(label).kind
        texts = counted(texts) if is_crowded and kind in ("pen", "ferry") else texts
        found += [Item(label, at, text) for at, text in enumerate(texts) if kind != "gauge"]
    return found


def texts_of(scene: Scene) -> dict[Place, str]:
    """The text of the thing in each place; "" for a cell that has none."""
    found: dict[Place, str] = dict.fromkeys(scene.cells, "")
    found.update((cell, piece.text) for piece in scene.pieces for cell in piece.cells)
    found.update(((item.label, item.position), item.text) for item in items(scene))
    return found


def follow(
    old: Scene, last: Motion, new: Scene, steps: Mapping[Any, Any], fresh: Iterator[int]
) -> Motion:
    """`steps` has the places between which the variables say that something has moved."""
    changed: set[Spot]
    if new.cells:
        changed = changes(old, new)
        sources = _piece_sources(old, new, steps)
        kept = {i for i, j in sources.items() if old.pieces[j] == new.pieces[i]}
        moved, count = set(range(len(new.pieces))) - kept, len(new.pieces)
    else:
        was, now = [] if old.cells else items(old), items(new)
        sources, count = _item_sources(new, was, now, steps), len(now)
        changed = {label for label in new.vessels if old.vessel(label) != new.vessel(label)}
        riders = {i for i, item in enumerate(now) if new.vessel(item.label).kind == "ferry"}
        kept = {i for i, j in sources.items() if _has_stayed(new, was[j], now[i])}
        moved = riders or set(range(count)) - kept
    identities = [
        last.identities[sources[i]] if i in sources else next(fresh) for i in range(count)
    ]
    return Motion(identities, frozenset(moved), frozenset(changed))


def _has_stayed(scene: Scene, old: Item, new: Item) -> bool:
    """The items of a pen only close ranks."""
    return old == new or (old.label == new.label and scene.vessel(new.label).kind == "pen")


def displacements(old: Scene, new: Scene) -> dict[Cell, Cell]:
    """From where to where each piece of one cell has gone."""
    pairs = ((old.pieces[j], new.pieces[i]) for i, j in _piece_sources(old, new, {}).items())
    return {a.cells[0]: b.cells[0] for a, b in pairs if a != b and len(a.cells) == 1}


def _piece_sources(old: Scene, new: Scene, steps: Mapping[Cell, Cell]) -> dict[int, int]:
    """For the position of each piece of the new scene that the old one has, its position there."""
    names = {piece.name: j for j, piece in enumerate(old.pieces) if piece.name is not None}
    found = {i: names[piece.name] for i, piece in enumerate(new.pieces) if piece.name in names}
    was = {piece.cells[0]: j for j, piece in enumerate(old.pieces) if piece.name is None}
    now = {piece.cells[0]: i for i, piece in enumerate(new.pieces) if piece.name is None}
    for p, q in steps.items():
        if p in was and q in now:
            found[now.pop(q)] = was.pop(p)
        elif p == q:  # switched on or off where it is
            was.pop(p, None)
            now.pop(p, None)
    kinds: dict[str, tuple[set[Cell], set[Cell]]] = {}
    for side, (scene, places) in enumerate([(old, was), (new, now)]):
        for cell, at in places.items():
            kinds.setdefault(scene.pieces[at].text, (set(), set()))[side].add(cell)
    pushers = {new.pieces[i].cells[0] for i in found}
    journeys = {text: _journeys(*sides, pushers) for text, sides in kinds.items()}
    is_clear = None not in journeys.values()  # or else even a simple change may be a coincidence
    for text, (before, after) in kinds.items():
        is_paint = text in new.looks and new.looks[text].shape == "fill"
        known = journeys[text] if (is_clear or len(before) == 1) and not is_paint else None
        known = {cell: cell for cell in before & after} | (known or {})
        found |= {now[q]: was[p] for p, q in known.items() if not _is_barred(new, p, q)}
    return found


def _journeys(before: set[Cell], after: set[Cell], pushers: set[Cell]) -> dict[Cell, Cell] | None:
    """Where things that look alike have gone; None if that cannot be told.

    If a thing has come to the cell that one of them left, that one was pushed and did not jump.
    """
    gone, came = before - after, after - before
    if not gone or not came:
        return {}
    is_pushed = any(set(between(p, q)) & before for p in gone & pushers for q in came)
    if len(came) == 1 and not is_pushed:  # a jump takes all that it passes over
        (to,) = came
        return next(({p: to} for p in gone if gone - {p} <= set(between(p, to))), None)
    for axis in (0, 1) if len(gone) == len(came) else ():  # all slide one way, and keep their order
        pairs = list(zip(*(sorted(x, key=lambda p: (p[axis], p)) for x in (before, after))))
        ways = {p < q for p, q in pairs if p != q}
        if len(ways) == 1 and all(p[axis] == q[axis] for p, q in pairs):
            return dict(pairs)
    return None


def _is_barred(scene: Scene, p: Cell, q: Cell) -> bool:
    """Whether the straight way between two cells leads through a wall."""
    down, across = q[0] - p[0], q[1] - p[1]
    steps = 2 * max(abs(down), abs(across))
    way = ((round(p[0] + down * k / steps), round(p[1] + across * k / steps)) for k in range(steps))
    return any(scene.clues.get(cell) in SOLID for cell in way)


def _item_sources(
    scene: Scene, was: Sequence[Item], now: Sequence[Item], steps: Mapping[Place, Place]
) -> dict[int, int]:
    """An item without a step stays in its place, or else in its group, or else comes from another.

    A row holds the values of variables. Those travel so only if they all differ and swap places.
    """
    rows = {label for label in scene.groups if scene.vessel(label).kind == "row"}
    texts: dict[str, tuple[list[str], list[str]]] = {label: ([], []) for label in rows}
    for side, held in enumerate([was, now]):
        for item in held:
            texts.get(item.label, ([], []))[side].append(item.text)
    fixed = {label for label, (a, b) in texts.items() if sorted(a) != sorted(set(b))}
    keys: list[Callable[[Item], Hashable]] = [
        lambda item: item,
        lambda item: item if item.label in fixed else (item.label, item.text),
        lambda item: item if item.label in rows else item.text,
    ]
    targets: dict[Any, int] = {item: i for i, item in enumerate(now)}
    led = (((*steps[x[:2]], x.text), j) for j, x in enumerate(was) if x[:2] in steps)
    found = {targets[item]: j for item, j in led if item in targets}
    for key in keys:
        free: dict[Hashable, list[int]] = {}
        for j in sorted(set(range(len(was))) - set(found.values()), reverse=True):
            free.setdefault(key(was[j]), []).append(j)
        for i, item in enumerate(now):
            if i not in found and free.get(key(item)):
                found[i] = free[key(item)].pop()
    return found
