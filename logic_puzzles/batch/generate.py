"""New puzzles from a rule file, made here or by many workers.

The attempts are numbered, and each depends only on the seed and its number. The puzzles are the
first attempts that succeed, so they are the same however the work is shared out.
"""

import math
import random
import re
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from itertools import count as counting
from os import PathLike
from time import monotonic
from typing import TYPE_CHECKING, Any, Unpack, get_args

from logic_puzzles.analysis.generation import loosening
from logic_puzzles.analysis.generation.clue_table import chosen_parameter
from logic_puzzles.analysis.generation.maker import GeneratedPuzzle, Order, PuzzleMaker
from logic_puzzles.api import instantiate
from logic_puzzles.core.budget import MEGABYTE, Budget
from logic_puzzles.core.errors import ArgumentError, PuzzleError, Stopped, did_you_mean
from logic_puzzles.core.files import write_whole
from logic_puzzles.core.keywords import public
from logic_puzzles.core.options import LimitKeywords, Options, Tier
from logic_puzzles.core.puzzle import Puzzle
from logic_puzzles.core.reasoning import Difficulty
from logic_puzzles.core.words import plural
from logic_puzzles.language import rulefile
from logic_puzzles.language.ground.constants import parameter
from logic_puzzles.language.inputs.parameters import Typed
from logic_puzzles.language.inputs.shapes import Size
from logic_puzzles.language.text import Text

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

__all__ = ["Difficulty", "GenerateInterrupted", "GeneratedPuzzle", "PuzzleSet", "generate"]

Attempt = GeneratedPuzzle | str  # a puzzle, or what went wrong

_PATIENCE = 1000  # attempts in a row that give no new puzzle of the kind that is wanted
_FAILURE_WEIGHT = 25  # one that gives no puzzle at all counts as so many
_SAVE_EVERY = 1.0  # seconds
_TASK_SECONDS = 0.1
_POLL = 0.1
_IN_FLIGHT = 64  # tasks, on an executor whose workers cannot be counted


@dataclass(repr=False)
class PuzzleSet:
    """What `generate` has made. `str` of it is a collection, which `load` and `sweep` read."""

    model: str
    parameter: str  # the one that the clues are for
    seed: int
    puzzles: list[GeneratedPuzzle] = field(default_factory=list)
    attempts: int = 0
    # Why there are fewer than were asked for: "time_limit", "memory_limit", "interrupt", or
    # "attempts" if very many in a row gave nothing new. The note then says what they gave.
    stopped_by: str | None = None
    note: str | None = None
    activity: str = ""  # what is being done, while the set grows
    order: Order = field(kw_only=True)

    def load(self, puzzle: GeneratedPuzzle, budget: Budget | None = None) -> Puzzle:
        """One of the set's puzzles, ready to be solved."""
        order = self.order
        return instantiate(order.rules, {**order.fixed, order.name: Typed(puzzle.clues)}, budget)

    @property
    def advice(self) -> str | None:
        """What may help, if no puzzle has been made."""
        order = self.order
        if self.puzzles or order.allow_spare or order.difficulty not in ("easy", "medium"):
            return None
        rare = f"with no clue to spare, these rules may seldom give {order.difficulty} puzzles"
        return f"{rare}: try `--allow-spare`, or another size"

    def __repr__(self) -> str:
        return f"<PuzzleSet of {self.model}: {plural(len(self.puzzles), 'puzzle')}>"

    def __str__(self) -> str:
        if self.puzzles and self.puzzles[0].clues.startswith(('["', "[[")):
            return "[\n" + ",\n".join(puzzle.clues for puzzle in self.puzzles) + "\n]"
        return "\n\n".join(
            f"; Puzzle {number}, {puzzle.difficulty}, from seed {self.seed}\n{puzzle.clues}"
            for number, puzzle in enumerate(self.puzzles, 1)
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "puzzles": [puzzle._asdict() for puzzle in self.puzzles],
            "parameter": self.parameter,
            "seed": self.seed,
            "complete": self.stopped_by is None,
            "stopped_by": self.stopped_by,
        }


class GenerateInterrupted(KeyboardInterrupt):
    """Ctrl-C during `generate`, with the set that had been `made`."""

    def __init__(self, made: PuzzleSet) -> None:
        super().__init__()
        self.made = made


@public()
def generate(
    model: str | PathLike[str] | Puzzle,
    *,
    fixed: Mapping[str, Any] | None = None,
    clues: str | None = None,
    size: str | tuple[int, int] | int | None = None,
    count: int = 1,
    seed: int | None = None,
    symmetric: bool = False,
    difficulty: Difficulty | None = None,
    allow_spare: bool = False,
    jobs: int = 1,
    executor: "Executor | None" = None,
    scheduler: str | None = None,
    out: str | PathLike[str] | None = None,
    progress: Callable[[PuzzleSet], object] | None = None,
    tier: Tier = "auto",
    **limits: Unpack[LimitKeywords],
) -> PuzzleSet:
    """Makes different puzzles that each have exactly one solution, and no clue to spare.

    The limits are for the whole set. At one, it gives those that it has, and sets `stopped_by`.

    Args:
        model: A bundled model's name, the path of a rule file, or a puzzle from `load` or `parse`.
        fixed: Values for the model's parameters.
        clues: The name of the table or grid to fill, if there are several.
        size: Its rows and columns, as (20, 20), "20x20" or 20. By default, its present ones.
        count: The number of puzzles.
        seed: The same one always gives the same puzzles. By default it is chosen at random.
        symmetric: Gives the clues a pattern that is the same upside down. They are then dropped in
            pairs, so it is a pair that cannot be spared.
        difficulty: Keeps only the puzzles of this grade, which is that of `explain --steps`.
        allow_spare: Lets an easy or a medium puzzle keep the clues that its grade needs, although
            it would have one solution without them.
        jobs: The number of processes to use.
        executor: Any `concurrent.futures.Executor`, to use in place of `jobs`.
        scheduler: The address of a Dask cluster, to use in place of `jobs`.
        out: A file for the collection, which is kept up to date as the set grows.
        progress: A function that is called with the set as it stands, many times a second.
        tier: Keeps the search in the "interpreter", or in "native" machine code.
    """
    if jobs < 1 or (jobs > 1) + bool(executor) + bool(scheduler) > 1:
        raise PuzzleError("give one of: a number of jobs from 1 up, an executor, a scheduler")
    if count < 1:
        raise PuzzleError(f"the number of puzzles must be 1 or more, not {count}")
    if difficulty is not None and difficulty not in (grades := get_args(Difficulty)):
        hint = did_you_mean(difficulty, grades) or f"choose from {', '.join(grades)}"
        raise PuzzleError(f"there is no difficulty `{difficulty}`", hint=hint)
    if allow_spare and difficulty not in ("easy", "medium"):
        raise PuzzleError("spare clues are allowed only for the difficulty easy or medium")
    options = Options(tier=tier, **limits)
    budget = Budget(options.time_limit, options.memory_limit)
    rules, given = _rules(model, {} if fixed is None else fixed)
    file = rulefile.checked(rules)
    file.check_names(given)
    loosening.refuse_other_kinds(file)
    given = {name: parameter(file, given, name).detached(x) for name, x in given.items()}
    seed = random.SystemRandom().randrange(10**9) if seed is None else int(seed)
    name = chosen_parameter(file, given, clues)
    order = Order(rules, given, name, _size(size), symmetric, difficulty, allow_spare, seed, tier)
    made = PuzzleSet(file.name, name, seed, order=order)
    with ExitStack() as stack:
        keeper = _Keeper(made, out, progress)
        stack.callback(keeper.save)
        budget.on_tick = keeper.tick
        try:
            if scheduler or executor or jobs > 1:
                executor = executor or _workers(stack, jobs, scheduler)
                room = options.memory_limit
                if jobs > 1:  # the workers share the memory
                    room = max(0, budget.room()) / MEGABYTE / jobs
                at_once = 4 * jobs if jobs > 1 else _IN_FLIGHT
                attempts = _elsewhere(order, budget, executor, at_once, room)
            else:
                attempts = _here(order, budget, keeper)
            _collect(stack.enter_context(closing(attempts)), keeper, count, difficulty)
        except Stopped as stop:
            made.stopped_by = stop.reason
        except MemoryError:
            made.stopped_by = "memory_limit"
        except KeyboardInterrupt:
            made.stopped_by = "interrupt"
            raise GenerateInterrupted(made) from None
    return made


def _rules(model: object, fixed: object) -> tuple[Text, dict[str, object]]:
    if not isinstance(fixed, Mapping):
        raise ArgumentError(f"{fixed!r:.60} is not a dict, which `generate` needs as `fixed`")
    if isinstance(model, Puzzle) and model.recipe:
        text, values, *_ = model.recipe[1]
        return text, {**values, **fixed}
    return rulefile.find(model), dict(fixed)  # type: ignore[arg-type]


def _size(given: object) -> Size | None:
    if given is None:
        return None
    text = "x".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    found = re.fullmatch(r"\s*0*([1-9][0-9]{0,8})\s*(?:[xX×]\s*0*([1-9][0-9]{0,8})\s*)?", text)
    if not found:
        raise PuzzleError(f"{given!r:.60} is not a size", hint="give rows and columns, as in 10x12")
    return int(found[1]), int(found[2] or found[1])


class _Keeper:
    """Reports the set as it grows, and saves it now and then, in case the process is killed."""

    def __init__(
        self,
        made: PuzzleSet,
        out: str | PathLike[str] | None,
        progress: Callable[[PuzzleSet], object] | None,
    ) -> None:
        self.made, self._out, self._progress = made, out, progress
        self.maker: PuzzleMaker | None = None
        self._saved, self._next_save = 0, 0.0

    def tick(self) -> None:
        if monotonic() >= self._next_save:
            self.save()
        if self._progress:
            self.made.activity = self.maker.activity if self.maker else ""
            self._progress(self.made)

    def save(self) -> None:
        if self._out is not None and len(self.made.puzzles) > self._saved:
            began = monotonic()
            write_whole(self._out, [str(self.made), "\n"])
            self._saved = len(self.made.puzzles)
            self._next_save = monotonic() + max(_SAVE_EVERY, 20 * (monotonic() - began))


def _collect(
    attempts: Generator[Attempt, None, None], keeper: _Keeper, count: int, difficulty: str | None
) -> None:
    made, seen, misses, spent = keeper.made, set[str](), Counter[str](), 0
    for attempt in attempts:
        made.attempts += 1
        spent += _FAILURE_WEIGHT if isinstance(attempt, str) else 1
        if isinstance(attempt, str):
            misses[f"failed, as {attempt}"] += 1
        elif difficulty not in (None, attempt.difficulty):
            misses[f"came out {attempt.difficulty}"] += 1
        elif attempt.clues in seen:
            misses["repeated a puzzle"] += 1
        else:
            made.puzzles.append(attempt)
            seen.add(attempt.clues)
            misses, spent = Counter(), 0
        keeper.tick()
        if len(made.puzzles) == count:
            return
        if spent >= _PATIENCE:
            outcomes = "; ".join(f"{n} {outcome}" for outcome, n in misses.most_common(3))
            kind = " ".join(filter(None, ("new" if made.puzzles else "", difficulty, "puzzle")))
            made.stopped_by = "attempts"
            made.note = f"{misses.total()} attempts in a row gave no {kind}: {outcomes}"
            if not made.puzzles:
                raise PuzzleError(
                    made.note, hint=made.advice or "try another size, or fewer demands"
                )
            return


def _here(order: Order, budget: Budget, keeper: _Keeper) -> Generator[Attempt, None, None]:
    keeper.maker = maker = PuzzleMaker(order, budget)
    yield from (maker.attempt(number, budget) for number in counting())


def _workers(stack: ExitStack, jobs: int, scheduler: str | None) -> "Executor":
    from logic_puzzles.batch.dispatch import dask_executor  # slow to import
    from logic_puzzles.batch.workers import Workers

    return stack.enter_context(dask_executor(scheduler) if scheduler else Workers(jobs))


def _elsewhere(
    order: Order, budget: Budget, executor: "Executor", at_once: int, megabytes: float | None
) -> Generator[Attempt, None, None]:
    """The attempts in order. A task has as many as the pace of the last one suggests.

    A worker's death may be no fault of its task, so that is tried once more.
    """
    from concurrent.futures import wait

    def submit(numbers: range) -> "Future[_Turn]":
        left = budget.deadline - monotonic()
        seconds = None if left == math.inf else max(left, 0)
        return executor.submit(partial(_take_turn, order, numbers, seconds, megabytes))

    running: deque[tuple[range, Future[_Turn]]] = deque()
    start, length, lost = 0, 1, None
    try:
        while True:
            while len(running) < at_once:
                numbers = range(start, start := start + length)
                running.append((numbers, submit(numbers)))
            numbers, future = running[0]
            while not wait([future], _POLL).done:
                budget.check()
            if failure := future.exception():
                if lost == numbers:
                    raise PuzzleError(f"a task has failed twice: {failure}") from failure
                running[0], lost = (numbers, submit(numbers)), numbers
                continue
            attempts, seconds, error = future.result()
            running.popleft()
            yield from attempts
            if error:
                raise error
            budget.check()
            length = max(1, min(int(len(numbers) * _TASK_SECONDS / (seconds + 1e-4)), 2 * length))
    finally:
        for _, future in running:
            future.cancel()


_Turn = tuple[list[Attempt], float, Exception | None]
_of_thread = threading.local()


def _take_turn(order: Order, numbers: range, seconds: float | None, room: float | None) -> _Turn:
    """A worker's task: the attempts, the seconds that they took, and any error that ended them."""
    budget, attempts = Budget(seconds, room), list[Attempt]()
    try:
        maker: PuzzleMaker | None = getattr(_of_thread, "maker", None)
        if maker is None or maker.order != order:
            _of_thread.maker = maker = PuzzleMaker(order, budget)
        for number in numbers:
            attempts.append(maker.attempt(number, budget))
    except Exception as error:
        return attempts, budget.elapsed, error
    return attempts, budget.elapsed, None
