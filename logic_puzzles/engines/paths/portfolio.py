"""The algorithm portfolio for routes: which methods take turns, and with what shares of the time.

The choice follows from the network's structure. The method that is likely to be the quick one gets
a head start, and the others join later in case it is not.
"""

from collections.abc import Iterator
from dataclasses import replace

from logic_puzzles.core.scheduler import Contender, T, Task
from logic_puzzles.engines.paths import branch_and_bound, counting, lawler, neighbourhoods, walks
from logic_puzzles.engines.paths.heuristic import table_fits
from logic_puzzles.engines.paths.network import Path
from logic_puzzles.engines.paths.search import RouteSearch

FRONTIER, BRANCHING, WALKS, BEAM = "frontier", "branch-and-bound", "best-first", "beam"
CUTTING = "cutting-planes"
_QUICK_TABLE = 3 << 25  # entries of a heuristic table, which cutting planes are unlikely to beat
_MANY_LINKS = 3600  # beyond which a good route matters more than the chance of a proof
_HEAD_START = 1.0  # seconds, for the method that is likely to be the quick one
_SIDE = 0.15  # the share of the time for a method that is not


def solvers(search: RouteSearch) -> list[Contender[bool]]:
    """The methods that look for a best route and prove it best."""
    strategy = search.run.options.strategy
    if strategy == BEAM:
        from logic_puzzles.engines.paths import beam

        return [Contender(beam.solve(search), strategy)]
    if strategy != "auto":
        return [
            Contender(
                (lawler if strategy == FRONTIER else branch_and_bound).solve(search), strategy
            )
        ]
    branching = Contender(branch_and_bound.solve(search), BRANCHING)
    by_frontier = Contender(_solve_by_frontier(search), FRONTIER)
    by_cuts = Contender(_solve_by_cuts(search), CUTTING, expendable=True)
    improving = Contender[bool](_improve(search), FRONTIER, ready=lambda: search.path is not None)
    if search.is_tour:
        # Where every tour costs the same, Warnsdorff's rule nearly always finds one first.
        wait = _HEAD_START / 4 if search.losses.low < search.losses.high else 4 * _HEAD_START
        return [branching, *_later(_HEAD_START / 4, by_frontier, improving), *_later(wait, by_cuts)]
    if search.distances:
        return [
            Contender(walks.solve(search), WALKS),
            *_later(_HEAD_START / 8, branching),
            *_later(_HEAD_START / 4, by_frontier, improving),
            *_later(_HEAD_START, replace(by_cuts, share=2 * _SIDE)),
        ]
    if is_capped := branch_and_bound.cap_binds(search):
        # Frontier search passes the cap, so small changes are needed on a narrow network too.
        improving = replace(improving, task=_improve(search, even_if_narrow=True))
    if search.ordering.entries <= _QUICK_TABLE and _is_narrow(search):
        beside = _beside_frontier(search, branching), *_later(_HEAD_START / 2, by_cuts)
        return [by_frontier, *beside, *[improving] * is_capped]
    neighbourhoods.try_short_route(search)
    if (excess := len(search.ordering.links) / _MANY_LINKS) > 1:
        by_cuts = replace(by_cuts, share=max(_SIDE, 1 / excess**2))
    if is_capped:
        # Many routes tend to meet the cap, so what is needed is one of them, and no closer bound.
        first = replace(branching, share=_SIDE, delay=-_HEAD_START)
        later = *_later(_HEAD_START / 4, by_cuts), *_later(_HEAD_START, by_frontier)
        return [first, improving, *later]
    # Only branch and bound sees every rule, so it starts at once if there is no route yet.
    branching = replace(branching, share=_SIDE / 3, delay=_HEAD_START if search.path else 0)
    if excess > 1:
        return [improving, by_cuts, branching]
    improving = replace(improving, share=0.5)
    return [by_cuts, branching, *_later(_HEAD_START, by_frontier, improving)]


def _later(delay: float, *contenders: Contender[T]) -> list[Contender[T]]:
    return [replace(contender, delay=delay) for contender in contenders]


def counters(search: RouteSearch, loss: int | None) -> list[Contender[int]]:
    """The methods that count the routes with this loss, or all routes for None."""
    by_frontier = Contender(_count_by_frontier(search, loss), FRONTIER)
    branching = Contender(branch_and_bound.count(search, loss), BRANCHING)
    if (strategy := search.run.options.strategy) != "auto":
        return [by_frontier if strategy == FRONTIER else branching]
    walking = Contender(walks.count(search, loss), WALKS, delay=-_HEAD_START)
    return [walking, by_frontier, _beside_frontier(search, branching)]


def routes(search: RouteSearch, loss: int | None) -> Iterator[Path]:
    """Lists the routes with this loss, or all routes for None. One method does it alone."""
    if loss is not None and _lists_by_frontier(search):
        search.run.strategy = FRONTIER
        return lawler.routes(search, loss)
    search.run.strategy = BRANCHING
    return branch_and_bound.routes(search, loss)


def _beside_frontier(search: RouteSearch, contender: Contender[T]) -> Contender[T]:
    """The contender with the share and the delay that it gets beside frontier search.

    A resource that the frontier search must tally multiplies its states, while the same resource
    prunes a depth-first search. That evens the odds between the two.
    """
    if search.tally:
        return replace(contender, delay=_HEAD_START / 4)
    return replace(contender, share=_SIDE, delay=_HEAD_START)


def _is_narrow(search: RouteSearch) -> bool:
    """Whether frontier search applies, and its heuristic table fits in memory."""
    return search.frontier_applies and table_fits(search.run, search.ordering.entries)


def _lists_by_frontier(search: RouteSearch) -> bool:
    if (strategy := search.run.options.strategy) != "auto":
        return strategy == FRONTIER
    return not (search.is_tour or search.distances) and _is_narrow(search)


def _solve_by_frontier(search: RouteSearch) -> Task[bool | None]:
    neighbourhoods.try_short_route(search)
    yield
    return (yield from lawler.solve(search)) if _is_narrow(search) else None


def _solve_by_cuts(search: RouteSearch) -> Task[bool | None]:
    from logic_puzzles.engines.paths import cutting

    return (yield from cutting.solve(search))


def _improve(search: RouteSearch, even_if_narrow: bool = False) -> Task[None]:
    is_needed = even_if_narrow or not _is_narrow(search)
    if is_needed and search.headroom and search.losses.low < search.losses.high:
        yield from neighbourhoods.improve(search)


def _count_by_frontier(search: RouteSearch, loss: int | None) -> Task[int | None]:
    """Counts without listing where it can, and otherwise lists the best routes."""
    if not search.frontier_applies:
        return None
    total = yield from counting.count(search, loss)
    if total is not None or loss is None or not _lists_by_frontier(search):
        return total
    total = 0
    for total, _ in enumerate(lawler.routes(search, loss), 1):
        search.run.counted = max(search.run.counted, total)
        yield
    return total
