"""Monotonicity analysis: finds the variables of which more, or less, is never worse.

One state *dominates* another if it is at least as good in each such variable, and equal in those
that matter otherwise. It can then make every move that the other can, at no higher price, and
arrives at a state that again dominates. It is a goal if the other is, with no higher loss. It
also meets each of the `distorting_faults` that the other does, so that pruning hides none of them.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from logic_puzzles.core import expr, graphs
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr, Op, literals
from logic_puzzles.core.puzzle import Fault, Move, Puzzle
from logic_puzzles.core.schemas import has_schemas, lifted
from logic_puzzles.engines.search.derived.faults import distorting_faults

_GROWING = (graphs.Subgraph, graphs.InRegion, graphs.RegionSize)  # with each of their operands


class Trend(NamedTuple):
    """Two sets of variables as bits: those that may raise a value by rising, and that may lower it.

    For a whole puzzle the value is how good a state is. A variable in both sets must be equal for
    states to be compared, and one in neither does not matter at all.
    """

    up: int = 0
    down: int = 0

    def times(self, lo: int, hi: int) -> "Trend":
        """The trend of a product with a factor in this range."""
        up, down = self
        return Trend(up * (hi > 0) | down * (lo < 0), down * (hi > 0) | up * (lo < 0))

    def direction(self, number: int) -> int:
        """1 if only more of the variable is better, -1 if only less is, and else 0."""
        return (self.up >> number & 1) - (self.down >> number & 1)


class Trends:
    def __init__(self, puzzle: Puzzle, budget: Budget) -> None:
        self._puzzle, self._budget = puzzle, budget
        self._known: dict[Expr, Trend] = {}

    def preference(self, guards: Iterable[Expr]) -> Trend:
        """The fewest demands on the variables under which dominance is kept by every move."""
        puzzle, moves = self._puzzle, lifted(self._puzzle.moves)
        costs = [puzzle.loss] if puzzle.loss else [move.price for move in moves]
        goods = map(self.of, (puzzle.goal, puzzle.safe, *guards, *distorting_faults(puzzle)))
        wanted = _union([*goods, *(self.of(x).times(-1, -1) for x in costs)])
        effects = {(number, self.of(x)) for move in moves for number, x in move.effects}
        while True:
            self._budget.check()
            up, down = wanted
            sources = (trend.times(-(down >> n & 1), up >> n & 1) for n, trend in effects)
            if (wanted := _union([wanted, *sources])) == (up, down):
                return wanted

    def of(self, root: Expr) -> Trend:
        self._budget.check()
        for x in expr.walk([root], self._known):
            parts = (self._known[y].times(*slope) for y, slope in zip(x.args, _slopes(x)))
            self._known[x] = Trend(1 << x.data) if x.op is Op.VAR else _union(parts)
        return self._known[root]


def _union(trends: Iterable[Trend]) -> Trend:
    up = down = 0
    for trend in trends:
        up, down = up | trend.up, down | trend.down
    return Trend(up, down)


def _slopes(x: Expr) -> list[tuple[int, int]]:
    """For each operand, two numbers between whose signs lies that of its effect on the node."""
    rising, falling, either = (1, 1), (-1, -1), (-1, 1)
    match x.op:
        case Op.SUM:
            return [(c, c) for c in x.data[0]]
        case Op.MIN | Op.MAX | Op.AND | Op.OR:
            return [rising] * len(x.args)
        case Op.NOT | Op.LE:
            return [falling]
        case Op.EQ:
            return [{x.args[0].lo: falling, x.args[0].hi: rising}.get(x.data, either)]
        case Op.MUL:
            return [(y.lo, y.hi) for y in reversed(x.args)]
        case Op.DIV:
            return [(x.args[1].lo, x.args[1].hi), either]
        case Op.IF:
            gain = expr.sub(*x.args[1:])
            return [(gain.lo, gain.hi), rising, rising]
        case Op.TABLE:
            steps = [b - a for a, b in pairwise(x.data)]
            return [(min(steps), max(steps))]
        case Op.ELEMENT:
            return [either, *[rising] * (len(x.args) - 1)]
        case Op.CALL if isinstance(x.data, graphs.Region):
            return [rising, either]
        case Op.CALL if isinstance(x.data, _GROWING):
            return [rising] * len(x.args)
        case _:
            return [either] * len(x.args)


def with_soft_caps(puzzle: Puzzle, trends: Trends) -> tuple[Puzzle, Trend] | None:
    """Treats a domain such as `score: 0..9999` as if it had no good end, if there is any such.

    Near that end more is worse, since a move may be refused. In the puzzle that is returned, such a
    refusal is a fault. Its preference holds for a search that never meets one.
    """
    if has_schemas(puzzle.moves):
        return None

    def caps(move: Move, directions: dict[int, tuple[int, ...]]) -> set[Expr]:
        return {
            expr.le(x, puzzle.variables[n].hi) if side > 0 else expr.ge(x, puzzle.variables[n].lo)
            for n, x in move.effects
            for side in directions.get(n, ())
        }.intersection(literals(move.guard))

    def guards(directions: dict[int, tuple[int, ...]]) -> list[Expr]:
        tests = ((literals(move.guard), caps(move, directions)) for move in puzzle.moves)
        return [expr.and_(x for x in own if x not in soft) for own, soft in tests]

    # A clock, which every move changes, is meant to reach the end of its domain.
    clocks = set(range(len(puzzle.variables)))
    for move in puzzle.moves:
        clocks &= {n for n, x in move.effects if expr.sub(x, puzzle.var(n)).op is Op.CONST}
    growing = {n for move in puzzle.moves for n, x in move.effects if trends.of(x).direction(n) > 0}
    amounts = [n for n in growing - clocks if not puzzle.var(n).is_condition]
    if not amounts:
        return None
    hoped = trends.preference(guards(dict.fromkeys(amounts, (1, -1))))
    good_ends: dict[int, tuple[int, ...]] = {n: (d,) for n in amounts if (d := hoped.direction(n))}
    if not any(caps(move, good_ends) for move in puzzle.moves):
        return None
    moves, rest = [], guards(good_ends)
    for move, guard in zip(puzzle.moves, rest):
        refused = expr.and_((guard, expr.not_(expr.and_(caps(move, good_ends)))))
        fault = Fault(refused, "a variable has reached its cap", puzzle.variables[0].place)
        moves.append(move._replace(faults=(*move.faults, fault)))
    return replace(puzzle, moves=tuple(moves)), trends.preference(rest)
