"""Proves that no good goal and no fault can be reached, by finding an invariant that excludes them.

A sequence without repeats can be far longer than any shortest one, as when moves can be undone and
pieces are alike. This proof does not depend on that length. It is property-directed reachability,
also known as IC3.

A *box* is a set of states, given by bounds on some variables. A box has *depth* k when none of its
states can be reached in k moves or fewer. Each state that is wanted, and each that leads to one, is
widened to a box and given a depth. Once all the boxes of some depth can be pushed deeper, no move
leads into them from outside, so none is ever reached.
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count
from time import monotonic

from logic_puzzles.core import expr
from logic_puzzles.core.errors import Place, Unsupported
from logic_puzzles.core.puzzle import Puzzle, State, Variable
from logic_puzzles.core.run import Run
from logic_puzzles.engines.cpsat.solver import PLAIN, Question, Undecided, first
from logic_puzzles.engines.cpsat.unrolling import Moment, Unrolling

Box = tuple[tuple[int, int, int], ...]  # variables, each with a lowest and a highest value

_PATIENCE = 1.0  # seconds for one question, past which the puzzle is too hard for this method


class Induction:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._spent = 0.0
        self._most: int | None = None
        self._work = self._prove(None)

    def excludes(self, most: int | None, allowance: float) -> bool:
        """Whether it is proved that no plan has a loss of `most` or less, or any loss for None.

        The allowance is in seconds, for all calls together.
        """
        if most != self._most:
            self._work, self._most = self._prove(most), most
        began = monotonic()
        proved: bool | None = False
        while proved is False and self._spent + monotonic() - began < allowance:
            proved = next(self._work, None)
        self._spent += monotonic() - began
        return bool(proved)

    def _prove(self, most: int | None) -> Iterator[bool]:
        """Yields False as it works, and True with a proof. Ends if it cannot have one."""
        with suppress(Undecided, Unsupported):
            yield from _Proof(self._run, _capped(self._run.puzzle, most)).work()


def _capped(puzzle: Puzzle, most: int | None) -> Puzzle:
    """The puzzle with only those plans whose loss is `most` or less."""
    if most is None or puzzle.start is None:
        return puzzle
    if puzzle.loss:
        return replace(puzzle, goal=expr.and_((puzzle.goal, expr.le(puzzle.loss, most))))
    index = len(puzzle.variables)
    purse = Variable("paid", None, 0, max(most, 0), None, Place("", 0, 0, ""))
    moves = []
    for move in puzzle.moves:
        paid = expr.add(expr.var(index, purse.lo, purse.hi), move.price)
        guard = expr.and_((move.guard, expr.le(paid, most)))
        moves.append(move._replace(guard=guard, effects=(*move.effects, (index, paid))))
    variables, start = (*puzzle.variables, purse), (*puzzle.start, 0)
    return replace(puzzle, variables=variables, start=start, moves=tuple(moves))


class _Proof:
    def __init__(self, run: Run, puzzle: Puzzle) -> None:
        self._run, self._variables, self._start = run, puzzle.variables, puzzle.start or ()
        self._unrolling = unrolling = Unrolling(puzzle, run.budget, from_anywhere=True)
        unrolling.extend(1)
        self._before, self._after = unrolling.moments
        self._wanted = [unrolling.terms.linear(term) for term in self._before.state.values()]
        self._depths: dict[Box, int] = {}
        self._clauses: dict[tuple[Box, Moment], list[int]] = {}

    def work(self) -> Iterator[bool]:
        into_fault = self._unrolling.model.all_of([self._after.reached, self._after.faults])
        wanted = [[self._before.goal, self._before.faulty, into_fault]]
        for horizon in count():
            while (state := self._find(horizon, wanted)) is not None:
                if not (yield from self._block(state, horizon)):
                    return
            for depth in range(1, horizon + 1):
                for box in [box for box, known in self._depths.items() if known == depth]:
                    if self._entry(box, depth + 1) is None:
                        self._depths[box] = depth + 1
                    yield False
                yield depth not in self._depths.values()

    def _block(self, state: State, horizon: int) -> Generator[bool, None, bool]:
        """Puts the state in a box of that depth, unless it can be reached."""
        waiting = [(horizon, state)]
        while waiting:
            depth, state = waiting[0]
            if state == self._start:
                return False
            box = self._point(state)
            if (source := self._entry(box, depth)) is not None:
                heappush(waiting, (depth - 1, source))
            else:
                heappop(waiting)
                yield from self._widen(box, depth, horizon)
            yield False
        return True

    def _widen(self, box: Box, depth: int, horizon: int) -> Iterator[bool]:
        """Records the box, with as few bounds and as great a depth as keep it closed."""
        for bound in box:
            wider = tuple(other for other in box if other != bound)
            if not _holds(wider, self._start) and self._entry(wider, depth) is None:
                box = wider
            yield False
        while depth <= horizon and self._entry(box, depth + 1) is None:
            depth += 1
        self._depths = {
            other: known
            for other, known in self._depths.items()
            if known > depth or not set(box) <= set(other)
        }
        self._depths.setdefault(box, depth)

    def _point(self, state: State) -> Box:
        bounds = []
        for i, (variable, value) in enumerate(zip(self._variables, state)):
            if variable.labels is None and variable.lo < value < variable.hi:
                bounds += [(i, variable.lo, value), (i, value, variable.hi)]
            else:
                bounds.append((i, value, value))
        return tuple(bounds)

    def _entry(self, box: Box, depth: int) -> State | None:
        """A state from which a move may enter the box as move number `depth` or sooner."""
        after = self._after
        clauses = [[after.reached], [after.valid], self._outside(box, self._before)]
        return self._find(depth - 1, clauses + [[~x] for x in self._outside(box, after)])

    def _find(self, depth: int, clauses: Sequence[Sequence[int]]) -> State | None:
        """A state that meets the clauses, and is not known to need more moves than `depth`."""
        if depth == 0:
            known = [[~x] for x in self._outside(self._point(self._start), self._before)]
        else:
            known = [self._outside(b, self._before) for b, d in self._depths.items() if d >= depth]
        model = self._unrolling.model
        question = Question(model, [PLAIN], self._wanted, [*known, *clauses], seconds=_PATIENCE)
        return first(self._run, question)

    def _outside(self, box: Box, moment: Moment) -> list[int]:
        if (box, moment) not in self._clauses:
            between = self._unrolling.terms.between
            self._clauses[box, moment] = [~between(moment.state[i], lo, hi) for i, lo, hi in box]
        return self._clauses[box, moment]


def _holds(box: Box, state: State) -> bool:
    return all(lo <= state[i] <= hi for i, lo, hi in box)
