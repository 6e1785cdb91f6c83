"""The default choice of engine: backtracking, raced by CP-SAT where that can be the faster one.

CP-SAT joins only after a head start, and only on puzzles without moves and those whose
`never repeat` has few values. On other plans it does not win. The two share their best answer and
their bound.
"""

import threading
from collections.abc import Iterator
from math import prod

from logic_puzzles.core.budget import cores
from logic_puzzles.core.errors import Stopped, Unsupported
from logic_puzzles.core.puzzle import Answer
from logic_puzzles.core.run import Run
from logic_puzzles.engines import backtracking, engine_for

_HEAD_START = 2.0  # seconds
_MOST_NODES = 2500  # of a route; on larger ones CP-SAT only takes time from the other


def solve(run: Run) -> None:
    run.engine = "backtracking"
    if not _worth_a_race(run):
        backtracking.solve(run)
        return
    rival, report = _Rival(run), run.budget.on_tick

    def on_tick() -> None:
        if run.struggling or run.budget.elapsed > _HEAD_START:
            rival.enter()
        report()

    run.budget.on_tick = on_tick
    try:
        backtracking.solve(run)
    except (Stopped, Unsupported) as stop:
        if isinstance(stop, Stopped) and stop.reason in ("time_limit", "target"):
            raise
        _wait_for(rival, run, stop.with_traceback(None))  # which frees the search's memory
    finally:
        run.budget.on_tick = report
        rival.leave()
    if rival.finished or (run.proved and run.prover == "cpsat"):
        run.engine, run.strategy = "cpsat", rival.strategy
        run.notes.append("backtracking ran beside it, and they shared answers and bounds")


def _worth_a_race(run: Run) -> bool:
    puzzle = run.puzzle
    if run.options.strategy != "auto" or run.cutoff or puzzle.estimate:
        return False
    sizes = [
        puzzle.variables[i].hi - puzzle.variables[i].lo + 1 for g in puzzle.never_repeat for i in g
    ]
    return not puzzle.has_moves or 1 < prod(sizes) <= _MOST_NODES


def _wait_for(rival: "_Rival", run: Run, stop: Exception) -> None:
    """Lets CP-SAT go on alone, and raises why it was in vain if it is."""
    while rival.enter().is_alive() and not run.proved:
        run.budget.on_tick()
        rival.enter().join(0.05)
    if not (run.proved or rival.finished):
        raise (stop if isinstance(rival.failure, Unsupported) else rival.failure or stop) from None


class _Rival:
    """CP-SAT on a thread, which a quick puzzle never pays to start."""

    def __init__(self, run: Run) -> None:
        self.finished = False
        self.failure: Exception | None = None
        self.strategy = ""
        self._run = run
        self._racing: tuple[Run, threading.Thread] | None = None

    def enter(self) -> threading.Thread:
        if self._racing is None:
            own = self._run.rival("cpsat", max(1, (self._run.options.threads or cores()) - 1))
            thread = threading.Thread(target=self._solve, args=[own], daemon=True)
            self._racing = own, thread
            thread.start()
        return self._racing[1]

    def leave(self) -> None:
        if self._racing:
            own, thread = self._racing
            own.budget.cancelled = True
            thread.join()
            self.strategy, self._run.budget.cancelled = own.strategy, False
            self._run.nodes += own.nodes

    def _solve(self, own: Run) -> None:
        try:
            engine_for(own.options).solve(own)
            self.finished = True
        except Exception as error:
            self.failure = error
        gave_up = isinstance(self.failure, Unsupported) or (
            isinstance(self.failure, Stopped) and self.failure.reason != "target"
        )
        self._run.budget.cancelled = not gave_up


def answers(run: Run, loss: int | None) -> Iterator[Answer]:
    run.engine = "backtracking"
    return backtracking.answers(run, loss)


def count(run: Run, loss: int | None) -> int:
    run.engine = "backtracking"
    return backtracking.count(run, loss)
