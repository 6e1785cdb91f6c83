"""A `never repeat` puzzle as a simple path in a graph, the form that both engines start from.

The values of the `never repeat` variables are the *nodes*. The other variables *ride* along the
path, and are all that the expressions here read.
"""

from collections.abc import Sequence
from typing import NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import FALSE, Expr, Op, Substitution
from logic_puzzles.core.puzzle import Puzzle

MAX_NODES = 300_000


class Edge(NamedTuple):
    """An action between two different nodes. Edges may be parallel, and none enters node 0."""

    source: int
    target: int
    action: int
    guard: Expr  # read at the source; includes the safety rules of the state arrived at
    price: Expr
    effects: tuple[tuple[int, Expr], ...]  # on the riders that may change


class Route(NamedTuple):
    """The nodes that may be reached from node 0, the start, which may itself be unsafe.

    No fault can happen on a route. Without an objective a plan ends at its first goal state, so
    the guards also say that the goal does not hold yet.
    """

    nodes: list[tuple[int, ...]]  # the values of the `never repeat` variables
    edges: list[Edge]  # by source, then in rule order
    riders: dict[int, Expr]  # each one's variable, with bounds that hold on every route
    goals: list[Expr]  # for each node
    losses: list[Expr] | None  # for each node, if there is an objective


def increment(rider: int, effect: Expr) -> int | None:
    """The constant that an effect adds to its own variable, if that is all it does."""
    pairs, constant = expr.terms(effect)
    own = len(pairs) == 1 and pairs[0][0] == 1 and pairs[0][1].op is Op.VAR
    return constant if own and pairs[0][1].data == rider else None


def as_route(puzzle: Puzzle, budget: Budget) -> Route | None:
    """The graph; None if where a move leads depends on a rider, or a fault is not ruled out."""
    if puzzle.start is None or len(puzzle.never_repeat) != 1:
        return None
    traced = _trace(puzzle, puzzle.start, budget)
    if traced is None:
        return None
    nodes, edges, at, faults = traced
    riders = _rider_bounds(puzzle, puzzle.start, edges, len(nodes), budget)
    narrow = Substitution(riders)
    faults |= {fix(fault.condition) for fix in at for fault in puzzle.faults}
    if any(narrow(fault) is not FALSE for fault in faults):
        return None

    safe = puzzle.safe
    safes = [fix(safe) for fix in at]
    goals = [narrow(fix(puzzle.goal)) for fix in at]
    known: dict[tuple[object, ...], tuple[Expr, Expr, tuple[tuple[int, Expr], ...]]] = {}
    finished = []
    for edge in edges:
        budget.check()
        go_on = expr.TRUE if puzzle.loss else expr.not_(goals[edge.source])
        kind = (go_on, edge.guard, edge.price, edge.effects, safes[edge.target])
        if kind not in known:
            arrive = Substitution(dict(edge.effects))(safes[edge.target])
            guard = narrow(expr.and_((go_on, edge.guard, arrive)))
            known[kind] = guard, narrow(edge.price), tuple((i, narrow(x)) for i, x in edge.effects)
        if known[kind][0] is not FALSE:
            finished.append(Edge(edge.source, edge.target, edge.action, *known[kind]))
    losses = [narrow(fix(puzzle.loss)) for fix in at] if puzzle.loss else None
    return Route(nodes, finished, riders, goals, losses)


def _trace(
    puzzle: Puzzle, start: Sequence[int], budget: Budget
) -> tuple[list[tuple[int, ...]], list[Edge], list[Substitution], set[Expr]] | None:
    """The nodes, the bare edges, what fixes the variables of each node, and the moves' faults."""
    key = puzzle.never_repeat[0]
    nodes = [tuple(start[i] for i in key)]
    number = {nodes[0]: 0}
    edges, at, safe = [], [], puzzle.safe
    faults: set[Expr] = set()
    for source, node in enumerate(nodes):
        budget.check()
        fixed = dict(zip(key, node))
        fix = Substitution({i: expr.const(value) for i, value in fixed.items()})
        at.append(fix)
        if fix(safe) is FALSE:
            continue
        for move in puzzle.moves:
            if any(fixed.get(i, value) != value for i, value in move.case):
                continue
            faults.update(fix(fault.condition) for fault in move.faults)
            if (guard := fix(move.guard)) is FALSE:
                continue
            effects = {i: fix(value) for i, value in move.effects}
            arrival = [effects.pop(i, expr.const(fixed[i])) for i in key]
            if any(value.op is not Op.CONST for value in arrival) or len(nodes) > MAX_NODES:
                return None
            target = number.setdefault(tuple(value.data for value in arrival), len(nodes))
            if target == len(nodes):
                nodes.append(tuple(value.data for value in arrival))
            if target not in (0, source):
                changes = tuple((i, x) for i, x in effects.items() if increment(i, x) != 0)
                edges.append(Edge(source, target, move.action, guard, fix(move.price), changes))
    return nodes, edges, at, faults


def _rider_bounds(
    puzzle: Puzzle, start: Sequence[int], edges: list[Edge], length: int, budget: Budget
) -> dict[int, Expr]:
    """How far each rider can get in so many moves, by interval arithmetic."""
    key = set(puzzle.never_repeat[0])
    spans = {i: (value, value) for i, value in enumerate(start) if i not in key}

    def widen(i: int, lo: int, hi: int) -> None:
        domain, (low, high) = puzzle.variables[i], spans[i]
        spans[i] = min(low, max(lo, domain.lo)), max(high, min(hi, domain.hi))

    effects = {(i, x): increment(i, x) for edge in edges for i, x in edge.effects}
    irregular = {i for (i, _), step in effects.items() if step is None}
    for (i, _), step in effects.items():
        if step and i not in irregular:
            widen(i, start[i] + step * length, start[i] + step * length)
    for _ in range(length if irregular else 0):
        budget.check()
        before = dict(spans)
        narrow = Substitution({i: expr.var(i, *span) for i, span in spans.items()})
        for i, x in effects:
            if i in irregular:
                widen(i, narrow(x).lo, narrow(x).hi)
        if spans == before:
            break
    return {i: expr.var(i, *span) for i, span in spans.items()}
