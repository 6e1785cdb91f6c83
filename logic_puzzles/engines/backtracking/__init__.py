"""Our own search. The structure of the rules picks the family of methods.

- `unknowns`: puzzles without moves.
- `routes`: `never repeat` puzzles whose rules describe a path in a graph.
- `plans`: any puzzle with moves, by its states.
"""

from collections.abc import Iterator

from logic_puzzles.core.errors import PuzzleError, Unsupported, did_you_mean
from logic_puzzles.core.puzzle import Answer
from logic_puzzles.core.route import Route, as_route
from logic_puzzles.core.run import Run

STRATEGIES = ("dfs", "memo", "best-first", "ida", "branch-and-bound", "beam", "frontier")


def solve(run: Run) -> None:
    if not _has_moves(run):
        from logic_puzzles.engines.backtracking import unknowns

        unknowns.solve(run)
    elif route := _route(run, shortest=True):
        from logic_puzzles.engines.backtracking import routes

        routes.solve(run, route)
    else:
        from logic_puzzles.engines.backtracking import plans

        plans.solve(run)


def answers(run: Run, loss: int | None) -> Iterator[Answer]:
    if not _has_moves(run):
        from logic_puzzles.engines.backtracking import unknowns

        return unknowns.answers(run, loss)
    if route := _route(run, shortest=loss is not None):
        from logic_puzzles.engines.backtracking import routes

        return routes.answers(run, route, loss)
    from logic_puzzles.engines.backtracking import plans

    return plans.answers(run, loss)


def count(run: Run, loss: int | None) -> int:
    if not _has_moves(run):
        from logic_puzzles.engines.backtracking import unknowns

        return unknowns.count(run, loss)
    if route := _route(run, shortest=loss is not None):
        from logic_puzzles.engines.backtracking import routes

        return routes.count(run, route, loss)
    from logic_puzzles.engines.backtracking import plans

    return plans.count(run, loss)


def _has_moves(run: Run) -> bool:
    """Whether the puzzle has moves, once the strategy is known to exist."""
    strategy = run.options.strategy
    if strategy not in ("auto", *STRATEGIES):
        hint = did_you_mean(strategy, STRATEGIES) or f"choose from {', '.join(STRATEGIES)}"
        raise PuzzleError(f"there is no strategy `{strategy}`", hint=hint)
    return run.puzzle.has_moves


def _route(run: Run, shortest: bool) -> Route | None:
    """The puzzle as a route, if a route method is asked for or is the best choice."""
    puzzle, strategy = run.puzzle, run.options.strategy
    wanted = strategy in ("auto", "frontier", "branch-and-bound") and not run.cutoff
    nothing_rides = any(len(group) == len(puzzle.variables) for group in puzzle.never_repeat)
    if strategy == "auto" and shortest and nothing_rides:
        wanted = False  # `never repeat` then says no more than every plan must keep to
    route = as_route(puzzle, run.budget) if wanted else None
    if strategy == "frontier" and not route:
        raise Unsupported(
            "frontier search takes only routes: `never repeat` puzzles, with no cut-off"
        )
    return route
