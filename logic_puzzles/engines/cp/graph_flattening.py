"""Posts the operations on graphs to their own propagators.

`connected` has a propagator in any context, and so has a `region` with a constant start. `loop`
and `circuit` have theirs where they are required to hold. `with_native_calls` rewrites the other
uses as their decompositions.
"""

from collections import defaultdict
from collections.abc import Sequence

from logic_puzzles.core import expr, graphs
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.decomposition import Decomposer
from logic_puzzles.core.expr import TRUE, Expr, Op
from logic_puzzles.core.graphs import Circuit, Connected, InRegion, Loop, RegionSize
from logic_puzzles.core.operation import calls_in
from logic_puzzles.engines.cp.builder import NEVER
from logic_puzzles.engines.cp.flattening import Flattener
from logic_puzzles.engines.cp.graph_layout import LiteralGraph, post_connected
from logic_puzzles.engines.cp.literals import negated
from logic_puzzles.engines.cp.node_counts import NodeCounts
from logic_puzzles.engines.cp.propagators.circuit import CircuitArgs
from logic_puzzles.engines.cp.region_rules import size_rule, with_fixed_starts, with_roots
from logic_puzzles.engines.cp.regions import RegionFlattener, flags_needed, sources
from logic_puzzles.engines.cp.store import BITSET_LIMIT, FIX_EVENT

_FLAGS_A_NODE = 100  # for the regions whose members are asked about; more are left to a labelling
_SPARSE = 8  # successors of a circuit's node, on average


def with_native_calls(
    variables: Sequence[Expr],
    required: Sequence[Expr],
    others: Sequence[Expr],
    calls: Sequence[Expr],
    first_helper: int,
    budget: Budget,
) -> tuple[list[Expr], list[Expr], list[Expr]]:
    """The variables, the required conditions and the other expressions, with only such calls."""
    given = [*required, *others]
    if (fixed := with_fixed_starts(given, calls)) != given:
        required, others = expr.conjuncts(expr.and_(fixed[: len(required)])), fixed[len(required) :]
        calls = calls_in(fixed)
    if any(isinstance(x.data, RegionSize) for x in calls):
        required = with_roots(required)
    top = set(required)
    into = Decomposer(first_helper, budget, required, others, lambda x: is_kept(x))
    members, flags = defaultdict(list), defaultdict[Expr, int](int)
    for x in calls:
        if isinstance(x.data, InRegion) and x.args[0].args[1].op is Op.CONST:
            members[x.args[0].args[0]].append(x)
    for subgraph, own in members.items():
        for source in {source for source, _ in sources(own).values()}:
            size = graphs.region_size(graphs.region(subgraph, expr.const(source)))
            flags[subgraph] += flags_needed(subgraph.data.graph, into.bounds(size)[1])

    def is_kept(x: Expr) -> bool:
        match x.data:
            case InRegion() | RegionSize():
                subgraph, start = x.args[0].args
                is_cheap = flags[subgraph] <= _FLAGS_A_NODE * subgraph.data.graph.size
                return start.op is Op.CONST and (is_cheap or isinstance(x.data, RegionSize))
            case Circuit():
                return x in top and all(a.hi - a.lo < BITSET_LIMIT for a in x.args)
        return isinstance(x.data, Connected) or (x in top and isinstance(x.data, Loop))

    if all(map(is_kept, calls)):
        return [*variables], [*required], [*others]
    others = [*map(into, others)]
    conditions = expr.conjuncts(expr.and_([*map(into, required), *into.constraints()]))
    return [*variables, *into.helpers], [*conditions], others


class GraphFlattener:
    """Takes the calls that `with_native_calls` has kept. Make it before any is flattened."""

    def __init__(
        self, flattener: Flattener, calls: Sequence[Expr], required: Sequence[Expr]
    ) -> None:
        self._flattener = flattener
        self._whole = [x for x in calls if not isinstance(x.data, InRegion | RegionSize)]
        by_subgraph = defaultdict(list)
        for x in calls:
            if isinstance(x.data, InRegion | RegionSize):
                by_subgraph[x.args[0].args[0]].append(x)
        self._known = set(self._whole).intersection(required)
        most = self._sizes(required) if by_subgraph else {}
        self._regions = [
            RegionFlattener(flattener, subgraph, own, most) for subgraph, own in by_subgraph.items()
        ]
        self._small: dict[Expr, tuple[list[int], int]] = {}  # the nodes within reach, and `most`
        if connected := [x for x in self._whole if x in self._known and x.data == Connected()]:
            counts = NodeCounts(required)
            for x in connected:
                self._confine(x, counts)

    def enforces(self, condition: Expr) -> bool:
        """Whether a required condition needs nothing more."""
        return condition in self._known

    def post_next(self) -> bool:
        """Posts some of the calls, unless none is left."""
        flattener = self._flattener
        if self._whole:
            x = self._whole.pop()
            truth = flattener.literal(x)
            if x in self._known:
                flattener.builder.require(truth)
            if x in self._small:
                (near, most), (graph, nodes, links) = self._small[x], graphs.parts(x.args[0])
                own = {u: flattener.small_literal(nodes[u]) for u in near}
                part = LiteralGraph(own, graph, [*map(flattener.small_literal, links)])
                post_connected(flattener.builder, part, most=most)
            elif isinstance(x.data, Connected):
                post_connected(flattener.builder, LiteralGraph.of(flattener, x.args[0]), truth)
            elif isinstance(x.data, Loop):
                self._loop(x)
            else:
                self._circuit(x.args)
        elif self._regions:
            self._regions.pop().post()
        else:
            return False
        return True

    def _confine(self, connected: Expr, counts: NodeCounts) -> None:
        """A small piece stays near a node that it must have, so the others are absent."""
        if near := counts.within_reach(subgraph := connected.args[0]):
            nodes = graphs.parts(subgraph).nodes
            far = sorted(set(range(len(nodes))).difference(near))
            for u in far:
                self._flattener.builder.require(negated(self._flattener.literal(nodes[u])))
            self._small[connected] = near, counts.most(subgraph)

    def _sizes(self, required: Sequence[Expr]) -> dict[Expr, tuple[int, int]]:
        """Bounds that the rules put on the sizes of regions, wherever their starts are present.

        A size that must equal a variable gets that variable for its own.
        """
        sizes: dict[Expr, tuple[int, int]] = {}
        for condition in required:
            if not (rule := size_rule(condition)):
                continue
            call, lo, hi, other, is_guarded = rule
            if not is_guarded and lo > 0:
                self._flattener.require([rule.start])
            is_alias = rule.is_equality and other.op is Op.VAR and not is_guarded
            if is_alias and call not in self._flattener.variables:
                if other.lo == call.lo and other.hi <= call.hi:
                    self._flattener.variables[call] = self._flattener.variable(other)
                    self._known.add(condition)
            known = sizes.get(call, (lo, hi))
            sizes[call] = max(lo, known[0]), min(hi, known[1])
        return sizes

    def _loop(self, x: Expr) -> None:
        """A loop is a connected subgraph that is not empty, in which each node has two links."""
        flattener, graph = self._flattener, x.data.graph
        links, nodes = [*map(flattener.small_literal, x.args)], []
        for around in graph.adjacent:
            flattener.budget.check()
            nodes.append(visited := flattener.literals.new() if around else NEVER)
            arms = [(1, links[link]) for _, link in around]
            flattener.literals.bound_sum([*arms, (2, negated(visited))], 2, 2)
        flattener.builder.clause(nodes)
        post_connected(flattener.builder, LiteralGraph(dict(enumerate(nodes)), graph, links))

    def _circuit(self, after: Sequence[Expr]) -> None:
        flattener, words = self._flattener, list[int]()
        for x in after:
            flattener.builder.narrow(var := flattener.variable(x), -x.lo, len(after) - 1 - x.lo)
            words += var, x.lo, 0, 0
        flattener.all_different(after)
        flattener.builder.post(CircuitArgs, FIX_EVENT, words[::4], words)
        if len(after) > 2 and sum(len({*_successors(x)}) for x in after) <= _SPARSE * len(after):
            self._undirected(after)

    def _undirected(self, after: Sequence[Expr]) -> None:
        """Without its direction, a circuit is a loop through every node, which prunes far more."""
        arcs = [(u, v, expr.eq(x, v)) for u, x in enumerate(after) for v in {*_successors(x)}]
        links = [(u, v, arc) for u, v, arc in arcs if u != v and 0 <= v < len(after)]
        whole = graphs.subgraph([TRUE] * len(after), links)
        part = LiteralGraph.of(self._flattener, whole)
        for around in part.graph.adjacent:
            self._flattener.budget.check()
            self._flattener.literals.bound_sum([(1, part.links[link]) for _, link in around], 2, 2)
        post_connected(self._flattener.builder, part)


def _successors(x: Expr) -> Sequence[int]:
    values: Sequence[int] = x.data if x.op is Op.TABLE else range(x.lo, x.hi + 1)
    return values
