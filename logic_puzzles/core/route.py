"""A `never repeat` puzzle as a simple path in a graph: the form that two engines start from.

The values of the `never repeat` variables are the graph's *nodes*. The other variables are
*resources*, as in the resource-constrained path problem: they change along the path, and the rules
may bound them. The node's variables have been replaced by their values in every expression here, so
those expressions read only resources.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.evaluator import Reading
from logic_puzzles.core.expr import FALSE, Expr, Op, Substitution
from logic_puzzles.core.puzzle import Move, Puzzle

MAX_NODES = 300_000

Effects = tuple[tuple[int, Expr], ...]
_Rules = tuple[Expr, Expr, Effects]  # of an edge: its guard, price and effects


class Edge(NamedTuple):
    """An action between two different nodes. Edges may be parallel, and none enters node 0."""

    source: int
    target: int
    action: int
    guard: Expr  # read at the source; includes the safety rules of the state arrived at
    price: Expr
    effects: Effects  # on the resources that may change


class Route(NamedTuple):
    """The nodes that may be reached from node 0, the start, which may itself be unsafe.

    No fault can happen on a route. Without an objective a plan ends at its first goal state, so
    the guards also say that the goal does not hold yet.
    """

    nodes: list[tuple[int, ...]]  # the values of the `never repeat` variables
    edges: list[Edge]  # by source, then in rule order
    resources: dict[int, Expr]  # each one's variable, with bounds that hold on every route
    goals: list[Expr]  # for each node
    losses: list[Expr] | None  # for each node, if there is an objective


def increment(resource: int, effect: Expr) -> int | None:
    """The constant that an effect adds to its own variable, if that is all it does."""
    pairs, constant = expr.terms(effect)
    own = len(pairs) == 1 and pairs[0][0] == 1 and pairs[0][1].op is Op.VAR
    return constant if own and pairs[0][1].data == resource else None


def as_route(puzzle: Puzzle, budget: Budget) -> Route | None:
    """The graph; None if a resource decides where a move leads, or if a fault may happen."""
    if puzzle.start is None or len(puzzle.never_repeat) != 1:
        return None
    builder = _GraphBuilder(puzzle, puzzle.start)
    if not builder.build(budget):
        return None
    resources = _resource_bounds(puzzle, puzzle.start, builder.edges, len(builder.nodes), budget)
    narrow = cache(Substitution(resources))
    if any(narrow(fault) is not FALSE for fault in builder.faults):
        return None

    @cache
    def finish(goal: Expr, safe: Expr, guard: Expr, price: Expr, effects: Effects) -> _Rules:
        go_on = expr.TRUE if puzzle.loss else expr.not_(goal)
        guard = expr.and_((go_on, guard, Substitution(dict(effects))(safe)))
        return narrow(guard), narrow(price), tuple((i, narrow(x)) for i, x in effects)

    goals, edges = [*map(narrow, builder.goals)], []
    for source, target, action, guard, price, effects in builder.edges:
        budget.check()
        rules = finish(goals[source], builder.safes[target], guard, price, effects)
        if rules[0] is not FALSE:
            edges.append(Edge(source, target, action, *rules))
    losses = [*map(narrow, builder.losses)] if puzzle.loss else None
    return Route(builder.nodes, edges, resources, goals, losses)


class _Template:
    """Partial evaluation of some expressions, at one node after another.

    Only their largest subexpressions that read no resource differ between nodes, and most nodes
    agree on the values of those. So each different result is built once.
    """

    def __init__(self, roots: Sequence[Expr], key: Sequence[int]) -> None:
        self._roots, self._key = roots, key
        fixed: dict[Expr, None] = {}
        parts: list[Expr] = []
        for x in expr.walk(roots):
            if x.data in key if x.op is Op.VAR else all(arg in fixed for arg in x.args):
                fixed[x] = None
            else:
                parts += x.args
        self._parts = [x for x in dict.fromkeys((*roots, *parts)) if x in fixed and x.lo < x.hi]
        self._known: dict[tuple[int, ...], list[Expr]] = {}
        self.reads_no_resource = all(root in fixed for root in roots)

    def at(self, node: tuple[int, ...], read: Reading) -> list[Expr]:
        values = tuple(map(read, self._parts))
        if values not in self._known:
            fix = Substitution(dict(zip(self._key, map(expr.const, node))))
            self._known[values] = [*map(fix, self._roots)]
        return self._known[values]


class _GraphBuilder:
    """Finds the nodes breadth first, with their edges and what the rules say at each node."""

    def __init__(self, puzzle: Puzzle, start: Sequence[int]) -> None:
        self._puzzle, self._key = puzzle, puzzle.never_repeat[0]
        self.nodes = [tuple(start[i] for i in self._key)]
        self.edges: list[Edge] = []
        self.safes: list[Expr] = []
        self.goals: list[Expr] = []
        self.losses: list[Expr] = []
        self.faults: set[Expr] = set()
        self._numbers = {self.nodes[0]: 0}
        self._template = cache(lambda *roots: _Template(roots, self._key))
        self._moves: dict[tuple[int, int] | None, list[int]] = defaultdict(list)
        for number, move in enumerate(puzzle.moves):
            self._moves[self._requirement(move)].append(number)

    def _requirement(self, move: Move) -> tuple[int, int] | None:
        """A variable of the node and the value without which the move does nothing, if any."""
        tests = () if move.faults else expr.conjuncts(move.guard)
        ranges = filter(None, map(expr.as_range, tests))
        equal = [
            (x.data, lo) for x, lo, hi in ranges if x.op is Op.VAR and lo is not None and lo == hi
        ]
        return next((pair for pair in (*move.case, *equal) if pair[0] in self._key), None)

    def build(self, budget: Budget) -> bool:
        """Says whether the puzzle is a graph, of `MAX_NODES` nodes at most."""
        puzzle, orders = self._puzzle, dict[Expr, list[Expr]]()
        faults = (fault.condition for fault in puzzle.faults)
        rules = self._template(puzzle.safe, puzzle.goal, puzzle.loss or FALSE, *faults)
        state = [0] * len(puzzle.variables)
        for source, node in enumerate(self.nodes):
            fixed = dict(zip(self._key, node))
            for i, value in fixed.items():
                state[i] = value
            read = Reading(state, orders, budget.check)
            safe, goal, loss, *faults_here = rules.at(node, read)
            self.safes.append(safe)
            self.goals.append(goal)
            self.losses.append(loss)
            self.faults.update(faults_here)
            cases = (None, *fixed.items()) if safe is not FALSE else ()
            for number in sorted(n for case in cases for n in self._moves.get(case, ())):
                budget.check()
                move = puzzle.moves[number]
                if all(fixed.get(i, value) == value for i, value in move.case):
                    if not self._follow(source, move, read):
                        return False
        return True

    def _follow(self, source: int, move: Move, read: Reading) -> bool:
        """Adds the move's edge from a node, if it has one. False if there can be no graph."""
        node = self.nodes[source]
        test = self._template(move.guard, *[fault.condition for fault in move.faults])
        guard, *faults = test.at(node, read)
        self.faults.update(faults)
        if guard is FALSE:
            return True
        arrival, changes = dict(zip(self._key, node)), []
        for i, effect in move.effects:
            template = self._template(effect)
            if i not in arrival:
                if increment(i, value := template.at(node, read)[0]) != 0:
                    changes.append((i, value))
            elif template.reads_no_resource:
                arrival[i] = read(effect)
            elif (value := template.at(node, read)[0]).op is Op.CONST:
                arrival[i] = value.data
            else:
                return False
        place = tuple(map(arrival.__getitem__, self._key))
        target = self._numbers.setdefault(place, len(self.nodes))
        if target == len(self.nodes):
            self.nodes.append(place)
        if target not in (0, source):
            price = self._template(move.price).at(node, read)[0]
            self.edges.append(Edge(source, target, move.action, guard, price, tuple(changes)))
        return len(self.nodes) <= MAX_NODES


def _resource_bounds(
    puzzle: Puzzle, start: Sequence[int], edges: list[Edge], length: int, budget: Budget
) -> dict[int, Expr]:
    """Each resource's variable with the bounds that so many moves can reach, by intervals."""
    key = set(puzzle.never_repeat[0])
    spans = {i: (value, value) for i, value in enumerate(start) if i not in key}

    def widen(i: int, lo: int, hi: int) -> None:
        domain, (low, high) = puzzle.variables[i], spans[i]
        spans[i] = min(low, max(lo, domain.lo)), max(high, min(hi, domain.hi))

    effects = {
        effect: increment(*effect)
        for effect in dict.fromkeys(effect for edge in edges for effect in edge.effects)
    }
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
