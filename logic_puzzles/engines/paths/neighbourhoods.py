"""Large-neighbourhood search: improves a route on a network too wide for frontier search.

A *neighbourhood* is a compact set of nodes that is small enough for frontier search. The route's
stretches outside it become single arcs, which the new route may use in any order, backwards, or not
at all. Neighbourhoods are re-optimised one after another, in rounds over the whole network. This
proves nothing.
"""

from itertools import islice, pairwise
from random import Random
from time import perf_counter

from logic_puzzles.core.expr import INFINITY
from logic_puzzles.core.scheduler import Task
from logic_puzzles.engines.paths.distances import distances
from logic_puzzles.engines.paths.frontier import FrontierSearch
from logic_puzzles.engines.paths.layout import FrontierLayout, NodeOrdering
from logic_puzzles.engines.paths.network import Arc, Path, RouteNetwork, cost_of
from logic_puzzles.engines.paths.ordering import growing
from logic_puzzles.engines.paths.preprocessing import trimmed
from logic_puzzles.engines.paths.search import RouteSearch

_FIRST_SIZE = 100  # nodes in a neighbourhood
# The size of a neighbourhood is steered towards a heuristic table of so many entries. That number
# doubles with each round over the network.
_FIRST_TABLE, _LAST_TABLE = 1 << 21, 1 << 24
_WIDTH = 300  # of the frontier search's beam
_SHRINKING = 0.6  # of a neighbourhood whose best route breaks a rule
_IDLE_ROUNDS = 12  # over the whole network without a gain, after which it gives up
_PATIENCE = 10  # a route is offered after so many times the work of replaying the last one


def improve(search: RouteSearch) -> Task[None]:
    """Offers ever better routes, starting from the one that another method has found."""
    assert search.path
    improver, run, due = _Improver(search, search.path), search.run, 0.0
    try:
        while improver.idle_rounds < _IDLE_ROUNDS:
            if cost_of(search.path) < improver.cost:
                improver.adopt(search.path)
            yield from improver.reoptimise()
            is_enough = any(x is not None and improver.cost <= x for x in (run.bound, run.enough))
            if is_enough or perf_counter() >= due:
                began = perf_counter()
                search.offer(improver.path)
                due = began + _PATIENCE * (perf_counter() - began)
            yield
    finally:
        search.offer(improver.path)


def try_short_route(search: RouteSearch) -> None:
    """Offers a short route that keeps away from costs, if the rules happen to allow it."""

    def weight(arc: Arc) -> int:
        return 8 * max(arc.cost, 0) + 1

    network = search.network
    to_go = distances(network, weight)
    assert to_go
    path, node = [], network.start
    while node not in network.ends:
        path.append(min(network.exits[node], key=lambda arc: weight(arc) + to_go[arc.target]))
        node = path[-1].target
    if network.failure(path := [*path, network.ends[node]]) is None:
        search.offer(path)


class _Improver:
    def __init__(self, search: RouteSearch, path: Path) -> None:
        self._search, self._random, self._size = search, Random(0), _FIRST_SIZE
        self._opposite: dict[Arc | None, Arc | None] = {}
        for link in search.ordering.links:
            self._opposite[link.forward] = link.backward
            self._opposite[link.backward] = link.forward
        self._seeds: list[int] = []
        self._covered: set[int] = set()
        self._table, self.cost, self.idle_rounds = _FIRST_TABLE // 2, INFINITY, 0
        self.adopt(path)

    def adopt(self, path: Path) -> None:
        if cost_of(path) < self.cost:
            self.idle_rounds = 0
        self.path, self.cost = path, cost_of(path)
        self._position = {arc.source: i for i, arc in enumerate(path)}

    def reoptimise(self) -> Task[None]:
        """Adopts the best route that differs only in the next neighbourhood, even on a tie.

        Frontier search does not see the rules along the way. If that route breaks one, as when it
        passes a cap, a smaller change may not. So the neighbourhood shrinks towards its centre.
        """
        neighbourhood = self._next_neighbourhood()
        layout, stretches = self._lay_out(neighbourhood)
        if layout is None or layout.entries > self._table:
            self._size -= self._size // 12
        elif self._size < len(self._search.network.exits):
            self._size += 4
        while layout and layout.entries <= 4 * self._table:
            frontier = FrontierSearch(self._search.run, self._search.machine, layout)
            yield from frontier.tabulate()
            found = yield from frontier.search(self.cost, _WIDTH, keep=1)
            if (short := next(found.paths, None)) is None:
                return
            path = [arc for piece in short for arc in stretches.get(piece, [piece])]
            if self._search.network.failure(path) is None:
                return self.adopt(path)
            neighbourhood = neighbourhood[: int(len(neighbourhood) * _SHRINKING)]
            if self._position.keys().isdisjoint(neighbourhood):
                return
            layout, stretches = self._lay_out(neighbourhood)

    def _lay_out(self, neighbourhood: list[int]) -> tuple[FrontierLayout | None, dict[Arc, Path]]:
        network, stretches = self._around(neighbourhood)
        ordering = NodeOrdering(trimmed(network))
        if not ordering.order:
            return None, stretches
        return FrontierLayout(ordering, self._search.tally, priced=True), stretches

    def _next_neighbourhood(self) -> list[int]:
        """One that meets the route, around a node that has not been central in this round."""
        while True:
            if not self._seeds:
                self._seeds, self._covered = list(self._search.network.exits), set()
                self._random.shuffle(self._seeds)
                self._table = min(2 * self._table, _LAST_TABLE)
                self.idle_rounds += 1
            if (seed := self._seeds.pop()) not in self._covered:
                neighbourhood = list(islice(growing(self._search.ordering.near, seed), self._size))
                if not self._position.keys().isdisjoint(neighbourhood):
                    self._covered.update(neighbourhood[: len(neighbourhood) // 2])
                    return neighbourhood

    def _around(self, neighbourhood: list[int]) -> tuple[RouteNetwork, dict[Arc, Path]]:
        """The neighbourhood with the rest of the route, and the stretch behind each new arc."""
        network, path, inside = self._search.network, self.path, set(neighbourhood)
        exits: dict[int, list[Arc]] = {network.start: [], path[-1].source: []}
        exits |= {
            n: [arc for arc in network.exits[n] if arc.target in inside] for n in neighbourhood
        }
        stretches = {}
        for i, j in pairwise(sorted(self._position[n] for n in exits if n in self._position)):
            if path[i] not in exits[path[i].source]:
                back = [*filter(None, map(self._opposite.get, reversed(path[i:j])))]
                for stretch in [path[i:j], back] if len(back) == j - i else [path[i:j]]:
                    stretches[arc := _summed(stretch)] = stretch
                    exits[arc.source].append(arc)
        ends = {node: network.ends[node] for node in exits if node in network.ends}
        return network._replace(exits=exits, ends=ends), stretches


def _summed(path: Path) -> Arc:
    """An arc with the path's totals, but none of its windows."""
    deltas = tuple(map(sum, zip(*[arc.deltas for arc in path])))
    return Arc(path[0].source, path[-1].target, (), cost_of(path), deltas, (), ())
