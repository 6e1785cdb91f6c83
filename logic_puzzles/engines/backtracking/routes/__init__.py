"""Search for `never repeat` puzzles, as simple paths in a graph.

Where the riders only add up, a route becomes a `network`, and the methods that suit it take turns:

- `prefixes` and `counting`: frontier search, for networks with a narrow sweep.
- `branching`: branch and bound in path order, for any network.
- `walks`: A* and counting without the memory of visits, where cycles are absent or do not pay.
- `patches`: better routes, but no proof, for wide networks.

Other routes go to the general search over states.
"""

from collections.abc import Iterator

from logic_puzzles.core.errors import Unsupported
from logic_puzzles.core.puzzle import Answer
from logic_puzzles.core.route import Route
from logic_puzzles.core.run import Run
from logic_puzzles.engines.backtracking.routes import branching, counting, patches, prefixes, walks
from logic_puzzles.engines.backtracking.routes.bounds import table_fits
from logic_puzzles.engines.backtracking.routes.network import Network, plan_of
from logic_puzzles.engines.backtracking.routes.reading import as_network
from logic_puzzles.engines.backtracking.routes.search import Search
from logic_puzzles.engines.backtracking.routes.trimming import simplified
from logic_puzzles.engines.backtracking.routes.turns import Method, Task, take_turns

FRONTIER, BRANCHING, WALKS = "frontier", "branch-and-bound", "best-first"
_HEAD_START = 1.0  # seconds, for the method that is likely to be the quick one
_SIDE = 0.15  # the share of the time for a method that is not


def solve(run: Run, route: Route) -> None:
    if not (network := _network(run, route)):
        from logic_puzzles.engines.backtracking import plans

        return plans.solve(run)
    if _staying(run, network) is not None:
        run.offer(())
    if search := _search(run, network):
        search.prove(search.losses.low)

        def settled() -> bool | None:
            return run.proved or search.limit() < search.losses.low or None

        take_turns(run, _solvers(search), settled)


def answers(run: Run, route: Route, loss: int | None) -> Iterator[Answer]:
    if run.options.strategy == FRONTIER and loss is None:
        raise Unsupported("frontier search lists only the best routes, though it counts them all")
    if not (network := _network(run, route)):
        from logic_puzzles.engines.backtracking import plans

        yield from plans.answers(run, loss)
        return
    if _stays(run, network, loss):
        yield ()
    if search := _search(run, network):
        yield from _listed(search, loss)


def count(run: Run, route: Route, loss: int | None) -> int:
    if not (network := _network(run, route)):
        from logic_puzzles.engines.backtracking import plans

        return plans.count(run, loss)
    empty = int(_stays(run, network, loss))
    if not (search := _search(run, network)):
        return empty
    if (total := take_turns(run, _counters(search, loss), lambda: None)) is None:
        raise Unsupported("frontier search cannot count routes whose rules depend on their order")
    return empty + total


def _network(run: Run, route: Route) -> Network | None:
    network = as_network(run.puzzle, route, run.budget)
    if network is None and run.options.strategy == FRONTIER:
        raise Unsupported(
            "frontier search needs riders that add constants, and rules that are linear"
        )
    if network:
        run.strategy = FRONTIER if run.options.strategy == FRONTIER else BRANCHING
    return network


def _is_safe(run: Run) -> bool:
    assert run.puzzle.start is not None
    return not run.evaluator.judge(run.puzzle.start).broken


def _staying(run: Run, network: Network) -> int | None:
    """The loss of the empty plan, if that is a plan."""
    end = network.ending(network.start, network.zero)
    return end.cost if end and _is_safe(run) else None


def _stays(run: Run, network: Network, loss: int | None) -> bool:
    staying = _staying(run, network)
    return staying is not None and loss in (None, staying)


def _search(run: Run, network: Network) -> Search | None:
    """The search for the routes that have a move, if there may be any."""
    first = network.onward(network.start, network.zero) if _is_safe(run) else []
    network = simplified(network.leaving(network.start, first))
    if not network.ends:
        return None
    search = Search(run, network)
    if run.options.strategy == FRONTIER and not search.can_sweep:
        raise Unsupported("the graph is too wide, or its numbers too large, for frontier search")
    return search


def _is_narrow(search: Search) -> bool:
    return search.can_sweep and table_fits(search.run, search.layout)


def _solvers(search: Search) -> list[Method[bool]]:
    strategy = search.run.options.strategy
    if strategy != "auto":
        return [Method(strategy, (prefixes if strategy == FRONTIER else branching).solve(search))]
    if search.is_tour:
        return [Method(BRANCHING, branching.solve(search)), _sweeping(search, _HEAD_START / 4)]
    if search.distances:
        return [
            Method(WALKS, walks.solve(search)),
            Method(BRANCHING, branching.solve(search), delay=_HEAD_START / 8),
            _sweeping(search, _HEAD_START / 4),
        ]
    if not _is_narrow(search):
        search.run.struggling.set()
        # Branch and bound goes first for the sake of its bound at the start.
        return [
            Method(BRANCHING, branching.solve(search), _SIDE, -_HEAD_START / 2 / _SIDE),
            _sweeping(search),
        ]
    share, delay = (1, _HEAD_START / 4) if search.tally else (_SIDE, _HEAD_START)
    return [_sweeping(search), Method(BRANCHING, branching.solve(search), share, delay)]


def _sweeping(search: Search, delay: float = 0.0) -> Method[bool]:
    def task() -> Task[bool | None]:
        if _is_narrow(search):
            return (yield from prefixes.solve(search))
        if search.headroom and search.losses.low < search.losses.high:
            yield from patches.improve(search)
        return None

    return Method(FRONTIER, task(), delay=delay)


def _listed(search: Search, loss: int | None) -> Iterator[Answer]:
    run = search.run
    if loss is not None and _lists_by_frontier(search):
        run.strategy = FRONTIER
        return map(plan_of, prefixes.routes(search, loss))
    run.strategy = BRANCHING
    return map(plan_of, branching.routes(search, loss))


def _lists_by_frontier(search: Search) -> bool:
    if (strategy := search.run.options.strategy) != "auto":
        return strategy == FRONTIER
    return not (search.tally or search.distances) and _is_narrow(search)


def _counters(search: Search, loss: int | None) -> list[Method[int]]:
    def sweeping() -> Task[int | None]:
        if not search.can_sweep:
            return None
        total = yield from counting.count(search, loss)
        if total is not None or loss is None or not _lists_by_frontier(search):
            return total
        total = 0
        for total, _ in enumerate(prefixes.routes(search, loss), 1):
            search.run.counted = max(search.run.counted, total)
            yield
        return total

    strategy = search.run.options.strategy
    if strategy != "auto":
        return [
            Method(strategy, sweeping() if strategy == FRONTIER else branching.count(search, loss))
        ]
    share, delay = (1, 0.0) if search.tally else (_SIDE, _HEAD_START)
    return [
        Method(WALKS, walks.count(search, loss), delay=-_HEAD_START),
        Method(FRONTIER, sweeping()),
        Method(BRANCHING, branching.count(search, loss), share, delay),
    ]
