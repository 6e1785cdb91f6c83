"""One run of an engine: what it was asked, and what it has found and proved so far."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from time import monotonic
from typing import Protocol

from logic_puzzles.core.audit import Effort
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import PuzzleError, Stopped
from logic_puzzles.core.evaluator import Evaluator
from logic_puzzles.core.options import Options
from logic_puzzles.core.puzzle import Answer, Puzzle
from logic_puzzles.core.result import Result, Solution, Stats, Status

__all__ = ["Engine", "Options", "Run"]


class Engine(Protocol):
    """A module with these three functions.

    Each may raise `Unsupported`, or `Stopped` to say that it ends without having been complete.
    """

    def solve(self, run: Run) -> None:
        """Offers answers to the run. To return is to claim that none is better than its best."""

    def answers(self, run: Run, loss: int | None) -> Iterator[Answer]:
        """Every answer once, lazily; given the proven least loss, only those that have it."""

    def count(self, run: Run, loss: int | None) -> int:
        """How many `answers` would yield."""


class _Findings:
    """What the engines of a race have between them."""

    def __init__(self) -> None:
        self.best: Solution | None = None
        self.bound: int | None = None
        self.prover = ""  # the engine that the bound is from
        self.lock = threading.Lock()


class Run:
    def __init__(self, puzzle: Puzzle, options: Options, budget: Budget | None = None) -> None:
        if not isinstance(puzzle, Puzzle):
            raise PuzzleError(
                f"{puzzle!r:.60} is not a puzzle", hint="get one from `load` or `parse`"
            )
        self.puzzle, self.options = puzzle, options
        self.budget = budget or Budget(options.time_limit, options.memory_limit)
        self.evaluator = Evaluator(puzzle, self.budget)  # for an engine's own use
        self._audited: Evaluator | None = None  # which reads the text too
        self.cutoff = None if options.cutoff is None else puzzle.source.cutoff(options.cutoff)
        self.nodes = 0  # the engine adds to this as it goes
        self._counted = 0
        self.struggling = False  # an engine sets this to have `auto` bring in another
        self._findings = _Findings()
        self.engine, self.strategy = options.engine, options.strategy  # as chosen in the end
        self.notes: list[str] = []
        self.derived: dict[str, str] = {}  # for each method that has been used, a phrase about it
        if progress := options.progress:
            self.budget.on_tick = lambda: progress(self.result(complete=False))

    @property
    def counted(self) -> int:
        """There are at least so many answers. An engine that counts raises it as it goes.

        To set it to the user's `limit` or more raises `Stopped`, which ends the count.
        """
        return self._counted

    @counted.setter
    def counted(self, number: int) -> None:
        self._counted = min(number, self.options.limit or number)
        if self._counted == self.options.limit:
            raise Stopped("limit")

    @property
    def best(self) -> Solution | None:
        return self._findings.best

    @property
    def bound(self) -> int | None:
        """No answer, apart from those offered, has a lower loss."""
        return self._findings.bound

    @property
    def prover(self) -> str:
        return self._findings.prover

    def rival(self, engine: str, threads: int) -> Run:
        """A run for another thread, which shares this one's limits, best answer and bound."""
        other = copy(self)
        other.engine, other.nodes, other.notes, other._audited = engine, 0, [], None
        other.options = replace(self.options, engine=engine, threads=threads)
        other.budget = copy(self.budget)
        other.budget.on_tick = lambda: None
        return other

    def accept(self, answer: Answer) -> Solution:
        """The answer replayed, on the text too. An engine whose answer fails here has a bug."""
        self._audited = self._audited or self.puzzle.source.audit.evaluator(
            self.puzzle, self.budget
        )
        replay = self._audited.replay(answer, self.budget)
        if replay.reason:
            raise AssertionError(f"{self.engine} gave a wrong answer, {answer}: {replay.reason}")
        return Solution(self.puzzle, answer, replay.states, replay.loss)

    def offer(self, answer: Answer) -> None:
        """Keeps the answer if it is the best so far; raises `Stopped` if it meets the target."""
        self.keep(solution := self.accept(answer))
        self.stop_at_target(solution)

    def sample(self, is_solvable: bool) -> None:
        """Compares the text with the ground form on some states, in case that has lost a move."""
        effort: Effort = "solved" if is_solvable else "unsolvable"
        near, left = self.best.path if self.best else (), self.budget.deadline - monotonic()
        self.puzzle.source.audit.sample(self.puzzle, effort, near, self.budget.elapsed, left)

    def keep(self, solution: Solution) -> None:
        with self._findings.lock:
            if self.best is None or (solution.loss or 0) < (self.best.loss or 0):
                self._findings.best = solution

    def stop_at_target(self, solution: Solution) -> None:
        enough = self.enough
        if enough is not None and solution.loss is not None and solution.loss <= enough:
            raise Stopped("target")

    def prove(self, bound: int) -> None:
        """Records that no answer, apart from those offered, has a lower loss."""
        with self._findings.lock:
            if self.bound is None or bound > self.bound:
                self._findings.bound, self._findings.prover = bound, self.engine

    @property
    def enough(self) -> int | None:
        """The loss that meets the user's target."""
        return None if self.options.target is None else self.puzzle.value(self.options.target)

    @property
    def proved(self) -> bool:
        """Whether the best answer has met the bound."""
        if self.best is None or self.best.loss is None or self.bound is None:
            return False
        return self.best.loss <= self.bound

    def result(
        self,
        complete: bool,
        stopped_by: str | None = None,
        solutions: Sequence[Solution] | None = None,
    ) -> Result:
        best, bound = self.best, self.bound
        status: Status = "solved" if best else "unknown"
        if complete or self.proved:
            status = "unsolvable" if not best else "solved" if best.loss is None else "optimal"
            bound = best.loss if best else None
        notes = tuple(self.notes)
        if status == "unsolvable":
            from logic_puzzles.core.idle import notes_on_idle_moves

            notes += tuple(notes_on_idle_moves(self.puzzle))
        return Result(
            self.puzzle,
            status,
            ([best] if best else []) if solutions is None else solutions,
            None if bound is None else self.puzzle.value(bound),
            self.engine,
            self.strategy,
            stopped_by,
            Stats(self.budget.elapsed, self.nodes),
            notes,
            self.options.cutoff,
            derived=tuple(self.derived.values()),
        )
