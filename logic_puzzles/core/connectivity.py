"""Decompositions of connectivity and reachability.

What can be reached from a root is told by each node's distance from it, which the Bellman equations
define: one more than the least distance of a neighbour. Propagation alone then finds the distances,
and shows that a part has been cut off. A small region needs no numbers: its breadth-first search is
written out layer by layer. Many regions of one graph share a spanning forest instead.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from logic_puzzles.core import expr, graphs
from logic_puzzles.core.decomposition import Decomposer
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op, and_, not_, or_
from logic_puzzles.core.graphs import SubgraphParts

_FLAGS_A_NODE = 16  # over all the regions of one graph, past which they share one labelling
_FEW_FLAGS = 1000  # which are allowed besides, since only flags are unique and quick to count
_LAYERS = 12  # the most nodes of a region whose search is written out

Parents = dict[int, dict[int, Expr]]  # for each node, the condition that a neighbour is its parent


def is_connected(whole: SubgraphParts, into: Decomposer, is_required: bool) -> Expr:
    whole = _settled(whole, into)
    present = {u: x for u, x in enumerate(whole.nodes) if x is not FALSE}
    roots = _first(present, into)
    reached = _reached(whole, roots, dict.fromkeys(present, 0), len(present), into)
    each = [or_((not_(x), reached[u])) for u, x in present.items()]
    if not is_required:
        return and_(each)
    for condition in each:
        into.require(condition)
    return TRUE


def is_reached(region: Expr, node: int, into: Decomposer) -> Expr:
    return _regions_of(region, into).holds(region, node)


def count_reached(region: Expr, marked: frozenset[int] | None, into: Decomposer) -> Expr:
    return _regions_of(region, into).count(region, marked)


def _regions_of(region: Expr, into: Decomposer) -> "_Regions":
    return into.shared(region.args[0], partial(_Regions, region.args[0], into))


class _Regions:
    """The regions of one subgraph: flags for each if they are few or small, or else a labelling."""

    def __init__(self, subgraph: Expr, into: Decomposer) -> None:
        self._into, self._subgraph = into, subgraph
        self._whole = _settled(graphs.parts(subgraph), into)
        regions = [x for x in into.users(subgraph) if isinstance(x.data, graphs.Region)]
        # The bounds on the size of the region of some nodes.
        self._sizes = {x.args[1].data: self._size(x) for x in regions if x.args[1].op is Op.CONST}
        askers = defaultdict(set)
        for x in regions:
            for call in into.users(x):
                askers[getattr(call.data, "marked", None)].add(x)
        # The markings that are counted by the flags of their own nodes, since those are fewer.
        self._few = {m for m, own in askers.items() if m is not None and len(m) <= len(own)}
        flagged: set[Expr] = set()
        for marked, own in askers.items():
            flagged.update(map(self._region_of, marked or ()) if marked in self._few else own)
        self._labelling = None
        allowed = _FEW_FLAGS + _FLAGS_A_NODE * self._whole.graph.size
        for region in flagged:
            if (allowed := allowed - len(self._distances(region))) < 0:
                self._labelling = _Labelling(self._whole, self._sizes, into)
                break

    def holds(self, region: Expr, node: int) -> Expr:
        if not self._labelling:
            return self._flags(region).get(node, FALSE)
        start, nodes, labels = region.args[1], self._whole.nodes, self._labelling.labels
        return and_((nodes[node], _item(nodes, start), _equal(_item(labels, start), labels[node])))

    def count(self, region: Expr, marked: frozenset[int] | None) -> Expr:
        if self._labelling:
            return _item(self._labelling.totals(marked), region.args[1])
        if marked is None or marked not in self._few:
            return _sum(x for u, x in self._flags(region).items() if marked is None or u in marked)
        counts = self._into.shared((self._subgraph, marked), partial(self._counts, marked))
        return _item(counts, region.args[1])

    def _counts(self, marked: frozenset[int]) -> list[Expr]:
        """For each node, the marked ones whose regions hold it, which are those that it reaches."""
        holders: list[list[Expr]] = [[] for _ in self._whole.nodes]
        for source in sorted(marked):
            for u, flag in self._flags(self._region_of(source)).items():
                holders[u].append(flag)
        return [*map(_sum, holders)]

    def _region_of(self, node: int) -> Expr:
        return graphs.region(self._subgraph, expr.const(node))

    def _flags(self, region: Expr) -> dict[int, Expr]:
        return self._into.shared(region, partial(self._new_flags, region))

    def _new_flags(self, region: Expr) -> dict[int, Expr]:
        start, distances = region.args[1], self._distances(region)
        roots = {u: expr.eq(start, u) for u in distances}
        for u in _starts(start, self._whole):
            if u not in roots:
                self._into.require(not_(expr.eq(start, u)), not_(self._whole.nodes[u]))
        graph, nodes, links = self._whole
        flags = _reached(self._whole, roots, distances, self._size(region)[1], self._into)
        for u, flag in flags.items():  # the region must end within the nodes that it may hold
            for v, link in graph.adjacent[u]:
                self._into.require(*map(not_, (flag, links[link], nodes[v])), flags.get(v, FALSE))
        return flags

    def _size(self, region: Expr) -> tuple[int, int]:
        return self._into.bounds(graphs.region_size(region))

    def _distances(self, region: Expr) -> dict[int, int]:
        """The nodes that the region may hold, each with the fewest links from a start to it."""
        (graph, nodes, links), start = self._whole, region.args[1]
        least, most = self._size(region)

        def may_hold(u: int) -> bool:
            lo, hi = self._sizes.get(u, (least, most))
            return nodes[u] is not FALSE and max(lo, 1) <= most and least <= hi

        distances = dict.fromkeys(filter(may_hold, _starts(start, self._whole)), 0)
        for u in (queue := list(distances)):
            for v, link in graph.adjacent[u] if distances[u] + 1 < most else ():
                if v not in distances and links[link] is not FALSE and may_hold(v):
                    distances[v] = distances[u] + 1
                    queue.append(v)
        return distances


class _Labelling:
    """All the components at once. Each is a tree, whose root is its lowest node and labels it.

    A node counts the nodes of its subtree, so a root counts its component. The counts rise towards
    the root, and so serve as ranks.
    """

    def __init__(
        self, whole: SubgraphParts, sizes: Mapping[int, tuple[int, int]], into: Decomposer
    ) -> None:
        self._whole, self._into = whole, into
        self.labels = self._alike_in_components([(0, u) for u in range(whole.graph.size)])
        present = {u: x for u, x in enumerate(whole.nodes) if x is not FALSE}
        self._roots = {u: expr.eq(self.labels[u], u) for u in present}
        self._parents = _parents(whole, present, self._roots, into)
        for u, root in self._roots.items():
            into.require(expr.le(_sum((root, *self._parents[u].values())), 1))
        spans = [sizes.get(u, (0, len(present))) for u in range(whole.graph.size)]
        self._totals = {None: self._counted(present, spans)}

    def totals(self, marked: frozenset[int] | None) -> list[Expr]:
        """For each node, how many nodes, or how many marked ones, its component has."""
        totals: dict[Any, list[Expr]] = self._totals
        if marked is not None and marked not in totals:
            totals[marked] = self._counted(marked, [(0, len(marked))] * len(self.labels))
        return totals[marked]

    def _counted(self, marked: Container[int], spans: Sequence[tuple[int, int]]) -> list[Expr]:
        into, nodes, parents = self._into, self._whole.nodes, self._parents
        totals = self._alike_in_components(spans)
        counts = {u: into.helper(int(u in marked), max(spans[u][1], 1)) for u in parents}
        for node, total in zip(nodes, totals):
            into.require(node, expr.eq(total, 0))
        for u, count in counts.items():
            below = [expr.if_(parents[v][u], counts[v], FALSE) for v in parents[u]]
            into.require(_equal(count, _sum((*below, expr.const(int(u in marked))))))
            into.require(not_(nodes[u]), not_(self._roots[u]), _equal(count, totals[u]))
        return totals

    def _alike_in_components(self, spans: Sequence[tuple[int, int]]) -> list[Expr]:
        (graph, nodes, links), values = self._whole, [self._into.helper(*span) for span in spans]
        for (u, v), link in zip(graph.links, links):
            self._into.require(*map(not_, (link, nodes[u], nodes[v])), _equal(values[u], values[v]))
        return values


def _reached(
    whole: SubgraphParts,
    roots: Mapping[int, Expr],
    least: Mapping[int, int],
    most: int,
    into: Decomposer,
) -> dict[int, Expr]:
    """Whether a path of `most` nodes at most leads from a root to each node that `least` has.

    `least` gives the fewest links that such a path can have, and the path keeps to its nodes.
    """
    graph, nodes, links = whole
    if most <= _LAYERS:
        return _layers(whole, roots, most - 1)
    far = expr.const(most)
    distances = {u: into.helper(fewest, most) for u, fewest in least.items()}
    for u, distance in distances.items():
        ways = [
            expr.if_(links[link], expr.add(distances[v], TRUE), far)
            for v, link in graph.adjacent[u]
            if v in distances
        ]
        shortest = expr.if_(roots[u], FALSE, expr.minimum([far, *ways]))
        into.require(_equal(distance, expr.if_(nodes[u], shortest, far)))
    return {u: expr.le(distance, most - 1) for u, distance in distances.items()}


def _layers(whole: SubgraphParts, roots: Mapping[int, Expr], depth: int) -> dict[int, Expr]:
    graph, nodes, links = whole
    reached = {u: and_((root, nodes[u])) for u, root in roots.items()}
    changed = [u for u, x in reached.items() if x is not FALSE]
    for _ in range(depth):
        ways: dict[int, list[Expr]] = {}
        for u in changed:
            for v, link in graph.adjacent[u]:
                if v in reached and roots[v] is not TRUE:
                    ways.setdefault(v, []).append(and_((reached[u], links[link])))
        changed = list(ways)
        for v, found in ways.items():
            reached[v] = and_((nodes[v], or_((reached[v], *found))))
    return reached


def _item(items: Sequence[Expr], index: Expr) -> Expr:
    """The item, or 0 if there is none at that index."""
    if not items:
        return FALSE
    if index.op is Op.CONST:
        return items[index.data] if 0 <= index.data < len(items) else FALSE
    return expr.if_(expr.within(index, 0, len(items) - 1), expr.element(index, items), FALSE)


def _sum(items: Iterable[Expr]) -> Expr:
    return expr.linear((1, x) for x in items)


def _starts(start: Expr, whole: SubgraphParts) -> range:
    return range(max(start.lo, 0), min(start.hi + 1, whole.graph.size))


def _equal(a: Expr, b: Expr) -> Expr:
    return expr.eq(expr.sub(a, b), 0)


def _settled(whole: SubgraphParts, into: Decomposer) -> SubgraphParts:
    """The subgraph with a constant for each condition that the required ones decide."""

    def settled(x: Expr) -> Expr:
        lo, hi = into.bounds(x)
        return expr.const(lo) if lo == hi else x

    return whole._replace(nodes=[*map(settled, whole.nodes)], links=[*map(settled, whole.links)])


def _first(present: Mapping[int, Expr], into: Decomposer) -> dict[int, Expr]:
    """Conditions that pick one of the nodes that are present: a certain one, or else the first."""
    roots, earlier = dict.fromkeys(present, FALSE), FALSE
    if certain := [u for u, x in present.items() if x is TRUE]:
        return roots | {certain[len(certain) // 2]: TRUE}
    for u, x in present.items():
        roots[u] = and_((x, not_(earlier)))
        earlier = expr.maximum((earlier, x))  # `or_` would list all the earlier ones each time
    return roots


def _parents(
    whole: SubgraphParts, members: Mapping[int, Expr], roots: Mapping[int, Expr], into: Decomposer
) -> Parents:
    """Gives each member that is no root a parent among the members, by a link that is present."""
    graph, _, links = whole
    parents: Parents = {u: {} for u in members}
    for u, is_member in members.items():
        for v, link in graph.adjacent[u]:
            if v in members and links[link] is not FALSE:
                parents[u][v] = chosen = FALSE if roots[u] is TRUE else into.helper()
                for needed in is_member, members[v], links[link], not_(parents[v].get(u, FALSE)):
                    into.require(not_(chosen), needed)
        into.require(not_(is_member), roots[u], *parents[u].values())
    return parents
