"""Puts questions about a model to CP-SAT, within the limits of a run.

The solver works in a thread of its own, while the caller's thread waits, watches the budget and
can be interrupted. The solver's own handling of Ctrl-C is off: it would remove Python's for good.
"""

import atexit
import math
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from queue import Empty, Full, Queue
from typing import Any

from ortools.sat.python import cp_model_helper as sat

from logic_puzzles.core.errors import Stopped
from logic_puzzles.core.run import Run
from logic_puzzles.engines.cpsat.calls import Call, CallApart, Ending, Values
from logic_puzzles.engines.cpsat.model import YES, Linear, Model, checked, too_large

_POLL = 0.02  # seconds
_BACKLOG = 256  # solutions that the solver may be ahead of its reader
_EXACT_FLOAT = 2**50
_BULKY = 50_000  # values of variables, from which presolving is done in a process of its own
# Several workers would drop some solutions and repeat others.
EVERY_SOLUTION = "enumerate_all_solutions:true num_workers:1 linearization_level:0"
# For a model that is nearly all clauses, and is loaded many times.
PLAIN = (
    "num_workers:1 linearization_level:0 cp_model_presolve:false cp_model_probing_level:0"
    " symmetry_level:0"
)


class Undecided(Exception):
    """A question used up the seconds that it was given."""


@dataclass(frozen=True)
class Question:
    model: Model
    settings: Sequence[str]  # of the solver, as text; the later ones win
    wanted: Sequence[Linear] = ()  # what to read from each solution
    clauses: Sequence[Sequence[int]] = ()  # hold for this question alone
    loss: Linear | None = None
    on_bound: Callable[[int], None] | None = None  # told each lower bound on the loss
    seconds: float = math.inf


def workers(run: Run) -> int:
    """Eight even on fewer cores: that is how many it takes to get the solver's mix of methods."""
    return run.options.threads or 8


def first(run: Run, question: Question) -> Values | None:
    with closing(solutions(run, question)) as found:
        return next(found, None)


def solutions(
    run: Run, question: Question, done: Callable[[], bool] = lambda: False
) -> Generator[Values, None, None]:
    """What the solver finds, as it does. To end is to say that there is no more, or `done()`."""
    run.budget.check()
    search = _Search(question)
    atexit.register(search.stop)  # Python would abort if it ended with the solver still in a call
    try:
        search.thread.start()
        while not done():
            run.budget.check()
            if elsewhere := search.call.memory_elsewhere():
                run.budget.reserve(elsewhere)
            try:
                values = search.found.get(timeout=_POLL)
            except Empty:
                continue
            if values is None:
                search.conclude()
                return
            yield values
    finally:
        search.stop()
        atexit.unregister(search.stop)
        run.nodes += search.ending.branches


class _Search:
    def __init__(self, question: Question) -> None:
        self.found: Queue[Values | None] = Queue(_BACKLOG)  # None comes last
        self.thread = threading.Thread(target=self._solve, name="CP-SAT", daemon=True)
        self.ending = Ending("UNKNOWN", "", 0)
        self._question = question
        self._failure: Exception | None = None
        self._stopping = False
        apart = question.model.bulk > _BULKY and PLAIN not in question.settings
        bounds = bool(question.on_bound) and _has_exact_bounds(question)
        call = CallApart if apart else Call
        self.call = call(_posed(question), _parameters(question), question.wanted, bounds)

    def stop(self) -> None:
        self._stopping = True
        while self.thread.is_alive():
            self.call.stop()  # lost if the solver has not begun, so it is repeated
            if self.thread is threading.current_thread():  # the collector may run in any thread
                return
            self.thread.join(_POLL)

    def conclude(self) -> None:
        """Raises unless the search was complete."""
        if self._failure:
            raise self._failure
        status, reason, _ = self.ending
        if status == "MODEL_INVALID":
            if "overflow" in reason.lower() or "int64" in reason:
                raise too_large()
            raise AssertionError(f"CP-SAT refused the model: {reason[:500]}")
        if status not in ("OPTIMAL", "INFEASIBLE"):
            raise Undecided if self._question.seconds < math.inf else Stopped("memory_limit")

    def _solve(self) -> None:
        try:
            self.ending = self.call.run(self._hear)
        except Exception as error:
            self._failure = error
        self._put(None)

    def _hear(self, news: Values | float) -> None:
        if isinstance(news, tuple):
            self._put(news)
        else:
            self._bound(news)

    def _put(self, values: Values | None) -> None:
        while not self._stopping:
            with suppress(Full):
                self.found.put(values, timeout=_POLL)
                return

    def _bound(self, bound: float) -> None:
        question = self._question
        if question.on_bound and question.loss and abs(bound) < _EXACT_FLOAT:
            question.on_bound(math.floor(bound + 0.5) + question.loss.constant)


def _has_exact_bounds(question: Question) -> bool:
    """The solver adds its bounds up in floats, so large terms blur even a small total."""
    weights = question.loss.weights.values() if question.loss else ()
    return sum(map(abs, weights)) * question.model.largest < _EXACT_FLOAT


def _posed(question: Question) -> Any:
    proto: Any = sat.CpModelProto()
    proto.copy_from(question.model.proto)
    for clause in question.clauses:
        if YES not in clause:
            proto.constraints.add().bool_or.literals.extend(clause)
    if question.loss and question.loss.weights:
        proto.objective.vars.extend(list(question.loss.weights))
        proto.objective.coeffs.extend(checked(question.loss.weights.values()))
    return proto


def _parameters(question: Question) -> Any:
    parameters: Any = sat.SatParameters()
    for text in question.settings:
        if not parameters.merge_text_format(text):
            raise AssertionError(f"CP-SAT refused the settings: {text}")
    parameters.catch_sigint_signal = False
    parameters.absolute_gap_limit = 0  # it is measured in floats, which blur large losses
    parameters.max_time_in_seconds = question.seconds
    parameters.max_memory_in_mb = 2**40  # the budget watches the memory
    return parameters
