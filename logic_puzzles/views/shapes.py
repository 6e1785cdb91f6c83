"""Tells which variables and parameters have the shape of something on a board."""

from collections.abc import Collection, Mapping, Sequence
from string import ascii_letters
from typing import Any

from logic_puzzles.core.values import Cell, Grid, Set, Table
from logic_puzzles.core.wholes import Whole
from logic_puzzles.core.words import word
from logic_puzzles.views.scene import (
    EMPTY,
    SHADE,
    Board,
    Link,
    between,
    extent,
    is_board,
    is_cell,
)


def _possible_members(whole: Whole) -> list[Any]:
    """What a variable may hold, if it is a set or a list."""
    return list(whole.parts[-1].labels or ()) if whole.role == "length" else whole.members


def over_cells(array: Sequence[Whole], has_moves: bool) -> dict[Cell, Whole]:
    """An array by its cells, unless it has other indexes or holds sets of cells.

    With moves, three indexes may do too. Without, a third is more often a value than a place.
    """
    keys = [whole.key for whole in array]
    found = dict(zip((has_moves and _flattened(keys)) or keys, array))
    return found if is_board(found) and not is_board(_possible_members(array[0])) else {}


def _flattened(keys: Sequence[Any]) -> list[Cell]:
    """Where triples lie on one board: as the net of a box, or else as layers side by side."""
    if not all(type(key) is tuple and len(key) == 3 and is_cell(key[1:]) for key in keys):
        return []
    if all(is_cell(key, 3) for key in keys) and (net := _net(keys)):
        return net
    layers = {layer: k for k, layer in enumerate(dict.fromkeys(key[0] for key in keys))}
    width = len(extent(key[1:] for key in keys)[1]) + 1
    return [(r, c + width * layers[layer]) for layer, r, c in keys]


def _net(points: Sequence[tuple[int, int, int]]) -> list[Cell]:
    """The six faces as a cross, if each point lies on just one. x points right, and y up."""
    axes = [{value: k for k, value in enumerate(sorted(set(each)), -1)} for each in zip(*points)]
    wide, high, deep = sizes = [len(axis) - 2 for axis in axes]
    found = []
    for point in points:
        x, y, z = ranks = [axis[value] for axis, value in zip(axes, point)]
        faces = [end for rank, size in zip(ranks, sizes) for end in (rank < 0, rank == size)]
        if sum(faces) != 1:
            return []
        row, column = deep + high - y, deep + 1 + x
        left, right = (row, z), (row, 2 * deep + wide + 1 - z)
        bottom, top = (2 * deep + high + 1 - z, column), (z, column)
        back, front = (row, 2 * (deep + wide + 1) - x), (row, column)
        found.append([left, right, bottom, top, back, front][faces.index(True)])
    return found


def is_ferried(array: Sequence[Whole], wholes: Sequence[Whole]) -> bool:
    """Whether its values are places, numbered from 1, at one of which a lone variable is too."""
    domain = array[0].parts[0][2:5]
    return domain[0] == 1 and any(w.key is None and w.parts[0][2:5] == domain for w in wholes)


def sets_of_cells(wholes: Collection[Whole]) -> tuple[list[Whole], dict[Any, Cell]]:
    """Those variables, and where each of their members is drawn.

    A cell (layer, row, column) goes on that layer's board, and those stand side by side.
    """
    members = [(whole, _possible_members(whole)) for whole in wholes]
    for dimensions in 2, 3:
        sets = [(w, m) for w, m in members if m and all(is_cell(p, dimensions) for p in m)]
        if cells := {cell for _, each in sets for cell in each}:
            width = max(p[-1] for p in cells) - min(p[-1] for p in cells) + 2
            spots = {p: (p[-2], p[-1] + width * p[0] * (dimensions == 3)) for p in cells}
            return ([whole for whole, _ in sets], spots) if is_board(spots.values()) else ([], {})
    return [], {}


def marks(wholes: Sequence[Whole]) -> list[str]:
    """Their initials or indexes if those are short and all differ, or else A, B, C and so on."""
    own = [whole.name[0] if whole.key is None else word(whole.key) for whole in wholes]
    own[:1] = [SHADE] if wholes and wholes[0].key is None else own[:1]
    if len(set(own)) == len(own) and all(len(mark) <= 2 for mark in own):
        return own
    if len(own) > len(ascii_letters):
        return [str(number) for number in range(1, len(own) + 1)]
    return list(ascii_letters.swapcase()[: len(own)])


def links(array: Sequence[Whole]) -> dict[int, Link]:
    """The link of each ground variable, if all can be told apart as straight lines.

    The variables are the flags of a set of links, or an array with up to two lines on each link.
    """
    head = array[0]
    if head.key is None and head.role == "member":
        keys = dict(enumerate(_possible_members(head), head.first))
    else:
        keys = {whole.first: whole.key for whole in array} if all(map(_counts, array)) else {}
    if not all(map(_is_straight, keys.values())):
        return {}
    found = {number: (min(key), max(key)) for number, key in keys.items()}
    nodes = {node for link in found.values() for node in link}
    if len(set(found.values())) < len(found) or not is_board(nodes):
        return {}
    return {} if any(nodes.intersection(between(*link)) for link in found.values()) else found


def _counts(whole: Whole) -> bool:
    first = whole.parts[0]
    is_number = first.labels is None or all(type(label) is bool for label in first.labels)
    return is_number and not whole.role and 0 <= first.lo <= first.hi <= 2


def _is_straight(link: Any) -> bool:
    if not isinstance(link, Set | tuple) or len(link) != 2 or not all(map(is_cell, link)):
        return False
    (r0, c0), (r1, c1) = link
    return bool((r0 == r1) != (c0 == c1))


def as_board(value: Any) -> Board:
    if isinstance(value, Table):
        return {cell: word(value.get(cell, EMPTY)) for cell in value.cells()}
    rows = value.rows if isinstance(value, Grid) else value
    if not isinstance(rows, list) or not all(isinstance(row, list | str) for row in rows):
        return {}
    return {(r, c): word(item) for r, row in enumerate(rows) for c, item in enumerate(row)}


def lies_under(value: Any, board: Mapping[Cell, str], cells: set[Cell], is_covered: bool) -> bool:
    """Whether a parameter is the board that the cells are on, and not just big enough for them."""
    if not cells <= board.keys():
        return False
    if len(cells) == len(board):
        return True
    rows, columns = extent(cells)
    is_corner = (0, 0) in cells and len(cells) == len(rows) * len(columns)
    # Numbers around an array could not be told from the array's own values.
    is_data = isinstance(value, list) and not all(isinstance(row, str) for row in value)
    return not is_corner and not (is_data and is_covered)
