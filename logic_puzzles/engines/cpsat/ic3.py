"""IC3, or property-directed reachability: proves by an inductive invariant that no better plan
exists.

A sequence without repeats can be far longer than any shortest one, as when moves can be undone and
pieces are alike. Unlike the recurrence diameter, this proof does not depend on that length.

A *cube* is a set of states, given by bounds on some variables. It is *blocked in frame k* when none
of its states can be reached in k moves or fewer. The *bad* states are the goal states and those
with a fault. Each bad state, and each state that leads to one, is generalised to a cube and
blocked. Once all the cubes of some frame can be pushed on to the next, no move leads into them from
outside, so none of their states is ever reached.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count

from logic_puzzles.core import expr
from logic_puzzles.core.errors import Place, Unsupported
from logic_puzzles.core.puzzle import Puzzle, State, Variable
from logic_puzzles.core.run import Run
from logic_puzzles.core.scheduler import Task
from logic_puzzles.engines.cpsat.solver import PLAIN, Question, Undecided, first
from logic_puzzles.engines.cpsat.unrolling import TimePoint, Unrolling

Cube = tuple[tuple[int, int, int], ...]  # variables, each with a lowest and a highest value

_PATIENCE = 1.0  # seconds for one question, past which the puzzle is too hard for this method


class InvariantSearch:
    """Tries to prove that no plan has a loss of `most()` or less, or any loss for None."""

    def __init__(self, run: Run, puzzle: Puzzle, most: Callable[[], int | None]) -> None:
        self._run, self._puzzle, self._most = run, puzzle, most
        self._failed: set[int | None] = set()  # the values of `most()` that it could not prove

    def has_hope(self) -> bool:
        return self._most() not in self._failed

    def prove(self) -> Task[bool]:
        """Ends only with a proof. It starts again whenever `most()` changes."""
        while not (yield from self._attempt(self._most())):
            yield
        return True

    def _attempt(self, most: int | None) -> Task[bool]:
        with suppress(Undecided, Unsupported):
            for proved in _Frames(self._run, _capped(self._puzzle, most)).work():
                if proved or most != self._most():
                    return bool(proved)
                yield
        self._failed.add(most)
        return False


def _capped(puzzle: Puzzle, most: int | None) -> Puzzle:
    """The puzzle with only those plans whose loss is `most` or less."""
    if most is None or puzzle.start is None:
        return puzzle
    if puzzle.loss:
        return replace(puzzle, goal=expr.and_((puzzle.goal, expr.le(puzzle.loss, most))))
    index = len(puzzle.variables)
    spent = Variable("paid", None, 0, max(most, 0), None, Place("", 0, 0, ""))
    moves = []
    for move in puzzle.moves:
        paid = expr.add(expr.var(index, spent.lo, spent.hi), move.price)
        guard = expr.and_((move.guard, expr.le(paid, most)))
        moves.append(move._replace(guard=guard, effects=(*move.effects, (index, paid))))
    variables, start = (*puzzle.variables, spent), (*puzzle.start, 0)
    return replace(puzzle, variables=variables, start=start, moves=tuple(moves))


class _Frames:
    """The state of one proof. Its questions are all about one move from any safe state."""

    def __init__(self, run: Run, puzzle: Puzzle) -> None:
        self._run, self._variables, self._start = run, puzzle.variables, puzzle.start or ()
        self._unrolling = unrolling = Unrolling(puzzle, run.budget, from_anywhere=True)
        unrolling.extend(1)
        self._before, self._after = unrolling.points
        self._wanted = [unrolling.terms.linear(term) for term in self._before.state.values()]
        self._frames: dict[Cube, int] = {}  # the last frame that each cube is blocked in
        self._clauses: dict[tuple[Cube, TimePoint], list[int]] = {}

    def work(self) -> Iterator[bool | None]:
        """Yields as it works, and True once it has a proof. Ends if a bad state is reachable."""
        into_fault = self._unrolling.model.all_of([self._after.reached, self._after.faults])
        wanted = [[self._before.goal, self._before.faulty, into_fault]]
        for horizon in count():
            while (state := self._find(horizon, wanted)) is not None:
                if not (yield from self._block(state, horizon)):
                    return
            for frame in range(1, horizon + 1):
                for cube in [cube for cube, known in self._frames.items() if known == frame]:
                    if self._predecessor(cube, frame + 1) is None:
                        self._frames[cube] = frame + 1
                    yield None
                yield frame not in self._frames.values()

    def _block(self, state: State, horizon: int) -> Task[bool]:
        """Blocks the state in the last frame, its predecessors first. False if it is reachable."""
        obligations = [(horizon, state)]
        while obligations:
            frame, state = obligations[0]
            if state == self._start:
                return False
            cube = self._cube_of(state)
            if (source := self._predecessor(cube, frame)) is not None:
                heappush(obligations, (frame - 1, source))
            else:
                heappop(obligations)
                yield from self._generalise(cube, frame, horizon)
            yield
        return True

    def _generalise(self, cube: Cube, frame: int, horizon: int) -> Task[None]:
        """Blocks the cube, with as few bounds and in as late a frame as stay inductive."""
        for bound in cube:
            shorter = tuple(other for other in cube if other != bound)
            if not _holds(shorter, self._start) and self._predecessor(shorter, frame) is None:
                cube = shorter
            yield
        while frame <= horizon and self._predecessor(cube, frame + 1) is None:
            frame += 1
        self._frames = {
            other: known
            for other, known in self._frames.items()
            if known > frame or not set(cube) <= set(other)
        }
        self._frames.setdefault(cube, frame)

    def _cube_of(self, state: State) -> Cube:
        """The cube that holds only this state. A number has two bounds, so that one can go."""
        bounds = []
        for i, (variable, value) in enumerate(zip(self._variables, state)):
            if variable.labels is None and variable.lo < value < variable.hi:
                bounds += [(i, variable.lo, value), (i, value, variable.hi)]
            else:
                bounds.append((i, value, value))
        return tuple(bounds)

    def _predecessor(self, cube: Cube, frame: int) -> State | None:
        """A state from which a move may enter the cube as move number `frame` or sooner."""
        after = self._after
        clauses = [[after.reached], [after.valid], self._outside(cube, self._before)]
        return self._find(frame - 1, clauses + [[~x] for x in self._outside(cube, after)])

    def _find(self, frame: int, clauses: Sequence[Sequence[int]]) -> State | None:
        """A state that meets the clauses, and is not known to need more moves than `frame`."""
        if frame == 0:
            known = [[~x] for x in self._outside(self._cube_of(self._start), self._before)]
        else:
            known = [self._outside(b, self._before) for b, d in self._frames.items() if d >= frame]
        model = self._unrolling.model
        question = Question(model, [PLAIN], self._wanted, [*known, *clauses], seconds=_PATIENCE)
        return first(self._run, question)

    def _outside(self, cube: Cube, point: TimePoint) -> list[int]:
        """The clause which says that the state at this point is not in the cube."""
        if (cube, point) not in self._clauses:
            between = self._unrolling.terms.between
            self._clauses[cube, point] = [~between(point.state[i], lo, hi) for i, lo, hi in cube]
        return self._clauses[cube, point]


def _holds(cube: Cube, state: State) -> bool:
    return all(lo <= state[i] <= hi for i, lo, hi in cube)
