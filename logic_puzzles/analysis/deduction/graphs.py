"""What a person deduces about connected sets and regions.

A node or a link is *present* where its condition holds. The `Board` reads those conditions only as
a survey comes to them, so that a deduction about one region depends on no more than its outskirts.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress, islice
from operator import itemgetter, not_
from typing import NamedTuple

from logic_puzzles.analysis.deduction import values
from logic_puzzles.analysis.deduction.candidates import Changes, Domains
from logic_puzzles.analysis.deduction.formulas import FormulaLeaf, Survey, Watch
from logic_puzzles.analysis.deduction.propagators import Key, Propagator, either, getter
from logic_puzzles.analysis.deduction.values import NO, OPEN, YES, Values
from logic_puzzles.core import expr
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.graphs import FixedGraph

Arm = tuple[int, int]  # a neighbour, and the link to it
_NEGATION = bytes.maketrans(bytes([NO, YES]), bytes([YES, NO]))


class Presence:
    """The condition of one node or link."""

    def __init__(self, x: Expr, propagator: Callable[[Expr], Propagator]) -> None:
        self._if = {YES: propagator(x), NO: propagator(expr.not_(x))}
        self.scope = self._if[YES].scope
        self.is_negated = x.op is Op.NOT
        plain = x.args[0] if self.is_negated else x
        self.flag: int | None = plain.data if plain.op is Op.VAR else None

    def truth(self, domains: Domains) -> int:
        if self.flag is not None:  # whose domain is its truth as it stands
            return _NEGATION[domains[self.flag]] if self.is_negated else domains[self.flag]
        if self._if[YES].narrow(domains) is None:
            return NO
        return YES if self._if[NO].narrow(domains) is None else OPEN

    def read(self, survey: Survey) -> int:
        survey.seen.update(self.scope)
        return self.truth(survey.domains)

    def imposed(self, survey: Survey, truth: int) -> Changes:
        survey.seen.update(self.scope)
        return self._if[truth].narrow(survey.domains)


def _reader(presences: Sequence[Presence]) -> Callable[[Domains], bytes]:
    """Gives all their truths. Constants, and flags that have one sign, take no loop in Python."""
    flags = [x.flag for x in presences if x.flag is not None]
    if len(flags) == len(presences) > 1 and len({x.is_negated for x in presences}) == 1:
        get, table = itemgetter(*flags), _NEGATION if presences[0].is_negated else None
        return lambda domains: bytes(get(domains)).translate(table)
    if not any(x.scope for x in presences):
        truths = bytes([x.truth([]) for x in presences])
        return lambda _: truths
    return lambda domains: bytes([x.truth(domains) for x in presences])


class Board:
    def __init__(
        self, graph: FixedGraph, nodes: Sequence[Presence], links: Sequence[Presence]
    ) -> None:
        self.graph, self.nodes, self.links = graph, nodes, links
        self.scope = {number for presence in (*nodes, *links) for number in presence.scope}
        self.read_nodes, self.read_links = _reader(nodes), _reader(links)
        self._arms: dict[int, tuple[list[int], Key, dict[object, list[tuple[Arm, bool]]]]] = {}
        self._distances: dict[int, dict[int, int]] = {}

    def read_all(self, survey: Survey) -> tuple[bytes, bytes]:
        """The truth of each node and of each link."""
        survey.seen |= self.scope
        return self.read_nodes(survey.domains), self.read_links(survey.domains)

    def arms(self, survey: Survey, node: int) -> list[tuple[Arm, bool]]:
        """The arms that may lead on from a node, each with whether it is sure to."""
        domains, adjacent = survey.domains, self.graph.adjacent[node]
        if node not in self._arms:
            scope = sorted(
                {n for v, link in adjacent for n in (*self.nodes[v].scope, *self.links[link].scope)}
            )
            self._arms[node] = scope, getter(scope), {}
        scope, key, known = self._arms[node]
        survey.seen.update(scope)
        if (arms := known.get(read := key(domains))) is None:
            truths = [
                (self.nodes[v].truth(domains), self.links[link].truth(domains))
                for v, link in adjacent
            ]
            arms = known[read] = [
                (arm, OPEN not in t) for arm, t in zip(adjacent, truths) if NO not in t
            ]
        return arms

    def distances(self, start: int) -> dict[int, int]:
        """The fewest links from the start to each node, were they all present."""
        if start not in self._distances:
            found = self._distances[start] = {start: 0}
            for u in (queue := [start]):
                for v, _ in self.graph.adjacent[u]:
                    if v not in found:
                        found[v] = found[u] + 1
                        queue.append(v)
        return self._distances[start]

    def flood(self, survey: Survey, first: Iterable[int], steps: int) -> Iterator[int]:
        """The nodes that may be reached from the first ones in so many steps, nearest first."""
        distance = dict.fromkeys(first, 0)
        for node in (queue := list(distance)):
            yield node
            for (other, _), _ in self.arms(survey, node) if distance[node] < steps else ():
                if other not in distance:
                    distance[other] = distance[node] + 1
                    queue.append(other)

    def joined(self, survey: Survey, arm: Arm) -> Changes:
        """What follows if the arm leads on."""
        node, link = self.nodes[arm[0]], self.links[arm[1]]
        if not node.scope or not link.scope:  # that one is present, or it would be no arm
            return (node if node.scope else link).imposed(survey, YES)
        both = Survey(survey.domains)
        both.record(node.imposed(survey, YES))
        both.record(link.imposed(survey, YES))
        return both.changes()

    def cut(self, survey: Survey, arm: Arm) -> Changes:
        """What follows if it does not."""
        node, link = self.nodes[arm[0]], self.links[arm[1]]
        if not node.scope or not link.scope:
            return (node if node.scope else link).imposed(survey, NO)
        return either(x.imposed(survey, NO) for x in (node, link))


class Patch(NamedTuple):
    """What is sure to be in a node's region if that node is present, and the ways out of it."""

    nodes: set[int]
    exits: list[Arm]


class Regions:
    """The regions of one board. Many rule instances ask about each, so the answers are kept."""

    def __init__(self, board: Board) -> None:
        self.board, self._patches = board, dict[int, Watch[Patch]]()
        self._reaches: dict[tuple[int, int], Watch[set[int]]] = {}

    def patch(self, survey: Survey, start: int) -> Patch:
        def grow(own: Survey) -> Patch:
            nodes, exits = {start}, []
            for node in (queue := [start]):
                for arm, is_sure in self.board.arms(own, node):
                    if not is_sure:
                        exits.append(arm)
                    elif arm[0] not in nodes:
                        nodes.add(arm[0])
                        queue.append(arm[0])
            return Patch(nodes, [arm for arm in exits if arm[0] not in nodes])

        if start not in self._patches:
            self._patches[start] = Watch(grow)
        patch, seen = self._patches[start](survey.domains)
        survey.seen.update(seen)
        return patch

    def reach(self, survey: Survey, start: int, size: int) -> set[int]:
        """The nodes that may be in the region, if it has no more than so many."""

        def flood(own: Survey) -> set[int]:
            nodes = self.patch(own, start).nodes
            return set(self.board.flood(own, nodes, size - len(nodes)))

        if (start, size) not in self._reaches:
            self._reaches[start, size] = Watch(flood)
        reach, seen = self._reaches[start, size](survey.domains)
        survey.seen.update(seen)
        return reach


class RegionSizeLeaf(FormulaLeaf):
    """A region that is large enough is fenced in, and one that is too small must grow."""

    def __init__(self, x: Expr, regions: Regions, start: int) -> None:
        self._x, self._regions, self._start = x, regions, start
        self._board, self.scope = regions.board, regions.board.scope

    def forward(self, survey: Survey) -> Values:
        x, is_present = self._x, self._board.nodes[self._start].read(survey)
        if is_present == NO:
            return values.among(x, [0])
        patch = self._regions.patch(survey, self._start)
        size = x.data.value([patch.nodes])
        return values.between(x, size if is_present == YES else 0, x.hi if patch.exits else size)

    def backward(self, survey: Survey, need: Values) -> None:
        least, most = values.bounds(self._x, need)
        board, size_of, start = self._board, self._x.data.value, self._board.nodes[self._start]
        patch = self._regions.patch(survey, self._start)
        if size_of([patch.nodes]) > most:
            return survey.record(None if least else start.imposed(survey, NO))
        if least:
            survey.record(start.imposed(survey, YES))
        elif start.read(survey) != YES:
            return None
        for arm in patch.exits:
            if (changes := board.cut(survey, arm)) != []:  # or what lies beyond is not read
                if size_of([patch.nodes | self._regions.patch(survey, arm[0]).nodes]) > most:
                    survey.record(changes)
        if size_of([patch.nodes]) < least:
            survey.record(either(board.joined(survey, arm) for arm in patch.exits))
            room = board.flood(survey, patch.nodes, board.graph.size)
            if len(list(islice((n for n in room if size_of([{n}])), least))) < least:
                survey.record(None)
        return None


class InRegionLeaf(FormulaLeaf):
    """`limit` is a hidden unknown whose candidates are the sizes that the region may have."""

    is_global = True

    def __init__(self, regions: Regions, start: int, node: int, limit: int) -> None:
        self._regions, self._start, self._node, self._limit = regions, start, node, limit
        self._board, self.scope = regions.board, regions.board.scope
        self.hidden = [limit]
        self._distance = regions.board.distances(start).get(node, regions.board.graph.size)

    def forward(self, survey: Survey) -> Values:
        survey.seen.add(self._limit)
        size = survey.domains[self._limit].bit_length() - 1
        is_far = self._distance >= size  # which is quicker to see, and needs no facts
        if is_far or self._node not in self._regions.reach(survey, self._start, size):
            return NO
        is_present = self._board.nodes[self._start].read(survey)
        if is_present != NO and self._node in self._regions.patch(survey, self._start).nodes:
            return is_present
        return NO if is_present == NO else OPEN

    def backward(self, survey: Survey, need: Values) -> None:
        board, patch = self._board, self._regions.patch(survey, self._start)
        if need == YES:
            for node in self._start, self._node:
                survey.record(board.nodes[node].imposed(survey, YES))
            if self._node not in patch.nodes:
                survey.record(either(board.joined(survey, arm) for arm in patch.exits))
        elif self._node in patch.nodes:
            survey.record(board.nodes[self._start].imposed(survey, NO))
        elif board.nodes[self._start].read(survey) == YES:
            for arm in patch.exits:
                if self._node in self._regions.patch(survey, arm[0]).nodes:
                    survey.record(board.cut(survey, arm))


class ConnectedLeaf(FormulaLeaf):
    """What is cut off must be absent, and the only way between two present nodes is present."""

    is_global = True

    def __init__(self, board: Board) -> None:
        self._board, self.scope = board, board.scope
        self._cuts = lru_cache(1)(partial(_cuts, board.graph))  # for the pass up and the pass down

    def forward(self, survey: Survey) -> Values:
        nodes, links = self._board.read_all(survey)
        if OPEN not in nodes and OPEN not in links:
            regions = self._board.graph.regions(
                [x == YES for x in nodes], [x == YES for x in links]
            )
            return YES if len(set(filter(None, regions))) < 2 else NO
        if YES not in nodes:
            return OPEN
        reached = self._cuts(nodes, links)[0]
        return OPEN if YES not in compress(nodes, map(not_, reached)) else NO

    def backward(self, survey: Survey, need: Values) -> None:
        board, (nodes, links) = self._board, self._board.read_all(survey)
        if need == YES and YES in nodes:
            reached, cut_nodes, bridges = self._cuts(nodes, links)
            for u, truth in enumerate(nodes):
                if truth == OPEN and (u in cut_nodes or not reached[u]):
                    survey.record(board.nodes[u].imposed(survey, YES if reached[u] else NO))
            for link in bridges:
                survey.record(board.links[link].imposed(survey, YES))


def _cuts(
    graph: FixedGraph, nodes: Sequence[int], links: Sequence[int]
) -> tuple[list[int], set[int], list[int]]:
    """Which nodes may be reached from a present one, and the nodes and links that others hang on.

    This is Tarjan's depth-first search with low links.
    """
    root, adjacent, count = nodes.index(YES), graph.adjacent, 1
    order, low = [0] * graph.size, [0] * graph.size  # from 1, for the nodes that have been reached
    holds = [truth == YES for truth in nodes]  # whether a subtree has a present node
    order[root] = low[root] = 1
    cut_nodes, bridges, stack = set(), [], [(root, -1, iter(adjacent[root]))]
    while stack:
        u, entry, arms = stack[-1]
        for v, link in arms:
            if reached := order[v]:
                if reached < low[u] and link != entry and links[link] != NO:
                    low[u] = reached
            elif nodes[v] != NO and links[link] != NO:
                order[v] = low[v] = count = count + 1
                stack.append((v, link, iter(adjacent[v])))
                break
        else:
            stack.pop()
            if stack:
                parent = stack[-1][0]
                if low[u] < low[parent]:
                    low[parent] = low[u]
                if holds[u]:
                    holds[parent] = True
                    if low[u] >= order[parent]:
                        cut_nodes.add(parent)
                        bridges += [entry] * (low[u] > order[parent])
    return order, cut_nodes, bridges
