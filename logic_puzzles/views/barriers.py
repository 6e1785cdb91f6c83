"""The walls and the solid cells that a puzzle's moves imply.

Each move is read with a marker on each cell in turn and every other variable unknown, in
three-valued logic. A way is *shut* only if no move can take it whatever those others are, so a door
that a key opens is no wall, and nor is a piece that stands in the way.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from logic_puzzles.core.evaluator import MEANING, Reading
from logic_puzzles.core.expr import Expr, Op, walk
from logic_puzzles.core.puzzle import Move, Puzzle
from logic_puzzles.core.schemas import has_schemas
from logic_puzzles.core.values import Cell, Set
from logic_puzzles.views.scene import Link, beside, between, is_cell

_WORK = 2_000_000  # nodes times cells; a puzzle that needs more has no barriers
_PROBES = 8  # cells on which a move is made, to see in which direction it slides
_LENIENT = (Op.AND, Op.OR, Op.IF, Op.ELEMENT)  # which may be known when an operand is not
_Arc = tuple[Cell, Cell]  # from a cell to a neighbour
_Column = Sequence[int | None]  # a value for each cell that is tried, or None where it is unknown


class Barriers(NamedTuple):
    walls: Collection[Link] = ()
    solid: Collection[Cell] = ()


class _Unclear(Exception):
    """Where some move leads cannot be told, or not in time."""


def barriers(puzzle: Puzzle, markers: Sequence[int]) -> Barriers:
    """A wall is shut both ways. A solid cell is never entered, and is named by a parameter."""
    domains = [puzzle.variables[number].labels or () for number in markers]
    arcs = {(p, q) for own in map(set, domains) for p in own for q in beside(p) if q in own}
    if not puzzle.start or has_schemas(puzzle.moves):
        return Barriers()
    survey = _Survey(puzzle, set(arcs))
    try:
        for move in puzzle.moves:
            for number, value in move.effects:
                if number in markers:
                    survey.follow(move, number, value)
    except _Unclear:
        return Barriers()
    passed = arcs - survey.shut
    if len({p[0] == q[0] for p, q in passed}) < 2:  # pieces that do not walk the board
        return Barriers()
    visited = survey.reached | {q for _, q in passed}
    visited.update(domain[puzzle.start[number]] for number, domain in zip(markers, domains))
    named = {cell for _, value, _ in puzzle.source.parameters for cell in _cells_in(value)}
    solid = named.intersection(q for _, q in arcs) - visited
    walls = [(p, q) for p, q in sorted(survey.shut) if p < q and (q, p) in survey.shut]
    return Barriers([wall for wall in walls if solid.isdisjoint(wall)], solid)


def _cells_in(value: Any) -> Iterator[Cell]:
    if is_cell(value):
        yield value
    elif isinstance(value, list | Set):
        yield from filter(is_cell, value)


class _Survey:
    """Opens each arc that some move may take."""

    def __init__(self, puzzle: Puzzle, arcs: set[_Arc]) -> None:
        self._puzzle, self._safe, self._work = puzzle, puzzle.safe, 0
        self.shut, self.reached = arcs, set[Cell]()

    def follow(self, move: Move, marker: int, effect: Expr) -> None:
        """Only the cells at the ends of arcs that are still shut are tried."""
        cells, ends = self._puzzle.variables[marker].labels or (), {p for p, _ in self.shut}
        case = dict(move.case).get(marker)
        codes = [k for k, p in enumerate(cells) if p in ends] if case is None else [case]
        known = self._read([move.guard, effect], marker, codes)
        tried = zip(codes, known[move.guard], known[effect])
        ways = {code: to for code, guard, to in tried if guard != 0 and to != code}
        if unknown := [code for code, to in ways.items() if to is None]:
            down, across = self._direction(move, marker, effect, unknown)
            starts = (cells[code] for code in unknown)
            self.shut -= {((r, c), (r + down, c + across)) for r, c in starts}
        landings = {k: to for k, to in ways.items() if to is not None and 0 <= to < len(cells)}
        safe = self._read([self._safe], marker, [*landings.values()])[self._safe]
        for (code, to), is_safe in zip(landings.items(), safe):
            if is_safe != 0:
                p, q = cells[code], cells[to]
                self.reached.add(q)
                self.shut.difference_update(pairwise([p, *between(p, q), q]))

    def _direction(self, move: Move, marker: int, effect: Expr, codes: Sequence[int]) -> Cell:
        """That of a move whose length depends on other variables, if it keeps to a straight one."""
        start, cells = self._puzzle.start or (), self._puzzle.variables[marker].labels or ()
        found, orders = set(), dict[Expr, list[Expr]]()
        for code in islice(codes, 0, None, len(codes) // _PROBES + 1):
            read = Reading((*start[:marker], code, *start[marker + 1 :]), orders)
            if read(move.guard) and (to := read(effect)) != code and to in range(len(cells)):
                found.add(tuple((a < b) - (b < a) for a, b in zip(cells[code], cells[to])))
        if len(found) != 1 or (direction := found.pop()) not in beside((0, 0)):
            raise _Unclear
        return direction[0], direction[1]

    def _read(self, roots: Sequence[Expr], marker: int, codes: _Column) -> Mapping[Expr, _Column]:
        """The values of the nodes, for each of those codes of the marker."""
        columns: dict[Expr, _Column] = {}
        unknown: _Column = [None] * len(codes)
        for x in walk(roots):
            self._work += len(codes) + 1
            if self._work > _WORK:
                raise _Unclear
            operands = [columns[a] for a in x.args]
            if x.op is Op.CONST:
                columns[x] = [x.data] * len(codes)
            elif x.op is Op.VAR:
                columns[x] = codes if x.data == marker else unknown
            elif (all if x.op in _LENIENT else any)(column is unknown for column in operands):
                columns[x] = unknown
            else:
                rows = list(zip(*operands))
                columns[x] = [*map({row: _value(x, row) for row in set(rows)}.__getitem__, rows)]
        return columns


def _value(x: Expr, operands: Sequence[Any]) -> int | None:
    if None not in operands or (x.op in (Op.IF, Op.ELEMENT) and operands[0] is not None):
        return MEANING[x.op](x, list(operands))
    if x.op in (Op.AND, Op.OR):
        return decisive if (decisive := int(x.op is Op.OR)) in operands else None
    return None
