"""The replay page: a result as the data that `web/replay.js` plays.

A *reel* is a solution or the trace of a search, as steps that each show one frame of the film.
Whatever a limit leaves out, the page says so.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from time import monotonic
from typing import Any

from logic_puzzles.analysis.state_graph import Exploration
from logic_puzzles.analysis.trace import trace
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import PuzzleError, Stopped
from logic_puzzles.core.insight import Event, Partial
from logic_puzzles.core.puzzle import Puzzle
from logic_puzzles.core.result import Result, Solution
from logic_puzzles.core.run import Options, Run
from logic_puzzles.core.words import plural, word
from logic_puzzles.views import page, reports
from logic_puzzles.views.charts import Plotter
from logic_puzzles.views.events import happening
from logic_puzzles.views.film import Film
from logic_puzzles.views.pictures import Painter

_GRAPH_STATES = 200
_VISITS = 25  # to each state, where `never repeat` keeps the ways to it apart
_EXTRA_SECONDS = 5.0  # for the graph, and again for the trace, if there is no time limit


class _Clock:
    """The time that is left for the parts of a page."""

    def __init__(self, limit: float | None) -> None:
        self._limit, self._deadline = limit, Budget(limit).deadline

    def share(self, part: float) -> float:
        """A part of the seconds that are left, which may have no end."""
        return max(0.0, self._deadline - monotonic()) * part

    def keep(self, part: float) -> None:
        """Sets a part of the seconds that are left aside, for work that cannot be stopped."""
        self._deadline = monotonic() + self.share(1 - part)

    def extra(self, part: float) -> float:
        """The same for what the user did not ask for, which always has an end."""
        return _EXTRA_SECONDS if self._limit is None else self.share(part)

    def why(self, stop: Stopped | PuzzleError) -> str:
        if isinstance(stop, PuzzleError):  # an extra may go where the engine had no need to
            return f"it met an error: {word(stop.message)}"
        if stop.reason == "time_limit" and self._limit is None:
            return f"it gets {_EXTRA_SECONDS:g} seconds, unless a time limit allows more"
        return f"it was {stop}"


def html(
    result: Result,
    solutions: Sequence[Solution],
    listed: int | None,
    events: int,
    time_limit: float | None,
) -> str:
    puzzle, clock = result.puzzle, _Clock(time_limit)
    notes = reports.effort(result).split("\n")
    graph, nodes = None, dict[Partial, int]()
    try:
        if space := _small_space(puzzle, clock.extra(1 / 4)):
            graph, nodes = _graph(puzzle, space)
    except (Stopped, PuzzleError) as stop:
        notes.append(f"There is no graph of the states, because {clock.why(stop)}.")
    film = Film(puzzle, sum(len(solution.path) for solution in solutions))
    clock.keep(page.finishing_share(film))
    reels = list(_solutions(result, solutions, film, nodes, monotonic() + clock.share(2 / 3)))
    if listed and listed > len(reels):
        notes.append(f"This page has {len(reels)} of the {listed:,} solutions.")
    search = _search(result, events, film, nodes, clock)
    if search["note"] and not search["steps"]:
        notes.append(search["note"])
    data = {
        "cutoff": result.cutoff,
        "solutions": reels,
        "search": search if search["steps"] else None,
        "graph": graph,
        **page.filmed(film),
    }
    heading = page.Heading(puzzle.source, result.status, reports.verdict(result, listed))
    body = page.template("replay.html", player=page.template("player.html"))
    assets = [*page.PLAYER, "replay.css", "plots.js", "replay.js"]
    return page.document(heading, body, notes, assets, data)


def _solutions(
    result: Result,
    solutions: Sequence[Solution],
    film: Film,
    nodes: Mapping[Partial, int],
    deadline: float,
) -> Iterator[dict[str, Any]]:
    cutoff = None if result.cutoff is None else result.puzzle.source.cutoff(result.cutoff)
    room = max(1, film.room)
    for number, solution in enumerate(solutions, 1):
        if number > 1 and (len(solution.path) > room or monotonic() > deadline):
            return
        labels = chain(["start" if solution.moves else "solution"], map(word, solution.moves))
        steps, plotter, why = [], Plotter(result.puzzle, cutoff), "the page has no room for more"
        for depth, (label, now) in enumerate(zip(labels, solution.path[:room])):
            if depth > 1 and monotonic() > deadline:
                why = f"the page was {Stopped('time_limit')}"
                break
            frame = film.add(now, depth, move=solution.moves[depth - 1] if depth else None)
            plotter.add(now, film.columns[frame])
            steps.append({"depth": depth, "label": label, "frame": frame, "node": nodes.get(now)})
        room -= len(steps)
        shown = f"{plural(len(solution.moves), 'move')}, the first {len(steps) - 1:,} shown"
        yield {
            "title": reports.title(solution, number),
            "note": f"{shown}: {why}." if len(steps) < len(solution.path) else "",
            "steps": steps,
            "charts": plotter.charts(),
        }


def _search(
    result: Result, limit: int, film: Film, nodes: Mapping[Partial, int], clock: _Clock
) -> dict[str, Any]:
    """The reel of the Search tab: the first events of the trace."""
    steps, complete, why = [], False, ""
    try:
        events = trace(result.puzzle, cutoff=result.cutoff, time_limit=clock.extra(1))
        move = None
        for event in islice(events, min(limit, film.room)):
            move = event.move or move  # a solution is shown with the move that reached it
            steps.append(
                {
                    "kind": event.kind,
                    "depth": event.depth,
                    "label": word(event.move or happening(event)),
                    "reason": page.spans(word(event.reason or "")),
                    "frame": _frame(event, move if result.puzzle.has_moves else None, film),
                    "node": nodes.get(event.ground),
                }
            )
        complete = next(events, None) is None
        why = "the page has no room for more"
    except (Stopped, PuzzleError) as stop:
        why = clock.why(stop)
    told = plural(len(steps), "event")
    is_cut = not complete and len(steps) < limit
    return {
        "title": f"Plain backtracking: {'all' if complete else 'the first'} {told}",
        "note": f"The trace is cut short after {told}, because {why}." if is_cut else "",
        "steps": steps,
        "charts": [],
    }


def _frame(event: Event, move: str | None, film: Film) -> int:
    """After a step back, or a move that leads nowhere, no move is to be seen."""
    if event.tried:
        return film.add(event.tried, event.depth + 1, move=move)
    is_still = event.kind not in ("move", "solution")
    return film.add(event.ground, event.depth, still=is_still, move=move)


def _small_space(puzzle: Puzzle, seconds: float) -> Exploration | None:
    """All the reachable states, if they are few enough to draw."""
    if not puzzle.has_moves:
        return None
    space = Exploration(Run(puzzle, Options(time_limit=seconds)))
    try:
        space.run(_GRAPH_STATES * (_VISITS if space.remembers else 1))
    except Stopped as stop:
        if stop.reason == "state_limit":
            return None
        raise
    return space if 0 < len(space.numbers) <= _GRAPH_STATES else None


def _graph(puzzle: Puzzle, space: Exploration) -> tuple[dict[str, Any], dict[Partial, int]]:
    """The graph as data, and the number of each state's node in it."""
    graph, painter = space.graph, Painter(puzzle)
    nodes: dict[Partial, int] = {graph.state(n): node for node, n in enumerate(space.numbers)}
    moves = {(nodes[graph.state(a)], nodes[graph.state(b)]) for a, b in graph.moves()}

    def label(state: Partial) -> str:
        return ", ".join(f"{name} = {value}" for name, value in painter.variables(state).items())

    return {
        "nodes": [
            {"depth": graph.depth_of(n), "goal": bool(graph.is_goal(n)), "label": label(state)}
            for n, state in zip(space.numbers, nodes)
        ],
        "edges": sorted((a, b) for a, b in moves if a != b),
    }, nodes
