"""Graphs whose nodes and links depend on the state, and the regions in them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial

from logic_puzzles.core.expr import FALSE, Expr, Op, and_, const, ge, not_, or_
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.language.ground.kinds import Entries, FlagSet, Members, Value

Order = Callable[[FlagSet], Entries]


class VaryingGraph:
    """The ground form's subgraph, with the constant that each of its nodes stands for."""

    def __init__(self, subgraph: Expr, numbers: dict[Value, int], order: Order | None) -> None:
        """`order` lists a region's entries, if the nodes are not always in the order of numbers."""
        from logic_puzzles.core import graphs  # which most puzzles do without

        self.operations = graphs
        self.subgraph, self.numbers, self.order = subgraph, numbers, order
        self._marks: dict[int, tuple[frozenset[int], object]] = {}

    def marks(self, nodes: Collection[Value]) -> frozenset[int]:
        """The numbers of those of the nodes that it has: one object, for the same collection."""
        if id(nodes) not in self._marks:
            found = frozenset(self.numbers[node] for node in nodes if node in self.numbers)
            self._marks[id(nodes)] = found, nodes
        return self._marks[id(nodes)][0]


class VaryingRegion(FlagSet):
    """The value of `region`. It has no condition for a node until something asks for it."""

    def __init__(self, graph: VaryingGraph, start: Expr) -> None:
        self.graph, self.start = graph, start
        self.region = graph.operations.region(graph.subgraph, start)
        self.order = graph.order and partial(graph.order, self)
        self.marked: frozenset[int] | None = None  # if given, the only nodes that count

    @cached_property
    def members(self) -> Members:  # type: ignore[override]
        return {node: self._holds(number) for node, number in self.graph.numbers.items()}

    def holds(self, item: Value) -> Expr:
        number = self.graph.numbers.get(item)
        return FALSE if number is None else self._holds(number)

    def _holds(self, number: int) -> Expr:
        counts = self.marked is None or number in self.marked
        return self.graph.operations.in_region(self.region, number) if counts else FALSE

    def size(self) -> Expr:
        size: Expr = self.graph.operations.region_size(self.region, self.marked)
        return size

    def is_inhabited(self) -> Expr:
        if self.marked is None and self.start.op is Op.CONST:
            return self._holds(self.start.data) if self.start.data >= 0 else FALSE
        return ge(self.size(), 1)

    def equals(self, other: VaryingRegion) -> Expr | None:
        """Two whole regions of one graph are equal if they meet or are empty. Otherwise None."""
        for each in self, other:
            if each.graph is not self.graph or each.marked is not None:
                return None
            if each.start.op is not Op.CONST or each.start.data < 0:
                return None
        are_empty = and_(not_(each.is_inhabited()) for each in (self, other))
        return or_((self._holds(other.start.data), are_empty))

    def among(self, nodes: Collection[Value], order: Callable[[], Entries] | None) -> VaryingRegion:
        """Its intersection with some constants."""
        part, marks = VaryingRegion(self.graph, self.start), self.graph.marks(nodes)
        part.marked, part.order = marks if self.marked is None else marks & self.marked, order
        return part


def counter(regions: Sequence[VaryingRegion]) -> Callable[[Value], Expr] | None:
    """What gives the number of these regions that hold a node, if they are in one graph.

    Links have no direction, so that is the number of their starts in the node's own region.
    """
    graph = regions[0].graph
    starts = frozenset(each.start.lo for each in regions if each.start.op is Op.CONST)
    is_whole = all(each.graph is graph and each.marked is None for each in regions)
    if len(starts) < len(regions) or not is_whole:
        return None
    marked = starts.intersection(graph.numbers.values())  # any other start has an empty region

    def count(node: Value) -> Expr:
        own = VaryingRegion(graph, const(graph.numbers.get(node, -1)))
        own.marked = marked
        return own.size()

    return count
