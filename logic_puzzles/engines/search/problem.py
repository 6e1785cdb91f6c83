"""The search problem: a state space as the kernels see it, and what every strategy shares.

Throughout this package, g is the price paid on the way to a state, h is the heuristic's value for
it, and f = g + h bounds the price of a plan through it if the heuristic is admissible.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from logic_puzzles.core.errors import PuzzleError, Stopped
from logic_puzzles.core.evaluator import Evaluator, Reading
from logic_puzzles.core.expr import INFINITY, Expr, Op, Substitution, var, walk
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import ARITHMETIC_LIMIT, Answer, Puzzle, State
from logic_puzzles.core.run import Run
from logic_puzzles.core.schemas import lifted
from logic_puzzles.engines.search.canonical import Symmetry
from logic_puzzles.engines.search.estimates import check_estimate, is_consistent
from logic_puzzles.engines.search.program import Program
from logic_puzzles.engines.search.successors import CUT, FAULT, Successors
from logic_puzzles.jit import I64, Machine, Routine, Struct

# What a kernel returns, besides MORE.
DONE = 1
FOUND = 2  # a plan
FULL = 3  # a buffer must grow

NO_LIMIT = INFINITY - 1  # above the loss of every plan, and below the score of a non-goal
_SECONDS_A_SUCCESSOR = 3e-6  # in the interpreter


class SearchEvents(Struct):
    """What kernels have met since they were last called, or for `cut`, at any time."""

    nodes: int  # expanded
    cut: int  # the cut-off has dropped a state
    overflow: int  # the prices of a plan have passed the limit
    fault: int  # one holds in `StateSpace.faulty_state`, or in a successor of it


class StateSpace(NamedTuple):
    successors: Routine
    width: int  # the words of a packed state
    stride: int  # the words of one successor's record
    most: int  # the words that the records of one state's successors can take
    least_price: int  # of any move
    has_objective: int  # if so, prices do not count, and a plan may go on through a goal state
    events: SearchEvents
    faulty_state: I64


def expand(space: StateSpace, states: I64, at: int, to: Successors, end: int, steps: int) -> int:
    """Appends the successors of the state at `states[at]`, and returns the new end of `to`."""
    found = space.successors(states, at, to.buffer, end, steps)
    if found >= CUT:
        if found >= FAULT:
            space.events.fault = 1
            for w in range(space.width):
                space.faulty_state[w] = states[at + w]
            return end
        space.events.cut = 1
        found -= CUT
    return end + found * space.stride


def add_price(space: StateSpace, g: int, price: int) -> int:
    """The g of a successor. A sum that is too large is reported, and left as it was."""
    if g + price > ARITHMETIC_LIMIT:
        space.events.overflow = 1
        return g
    return g + price


class SearchProblem:
    """A puzzle made ready for the kernels. It may have more variables than the run's own puzzle.

    The heuristic is the author's estimate, or for a beam search, the objective. States that
    `symmetric` maps to each other are stored as one.
    """

    def __init__(
        self,
        run: Run,
        puzzle: Puzzle,
        heuristic: Expr | None = None,
        symmetric: Symmetry | None = None,
    ) -> None:
        assert puzzle.start is not None
        self.run, self.puzzle, self.start = run, puzzle, puzzle.start
        self.machine = Machine(run)
        self.memory = self.machine.memory
        self.uses_estimate = bool(heuristic) and not puzzle.loss
        self.start_h = Reading(self.start)(heuristic) if heuristic else 0
        self.symmetric = symmetric
        # The states of the blind search's layer, if it goes breadth first, and all its states.
        self.frontier = self.reached = 0
        self.bound = run.bound  # like the run's, but on the assumption that h is admissible
        self._cutoff = run.cutoff and _steps_moved(run.cutoff, run.puzzle, puzzle)
        self.program = program = Program(puzzle, run.budget, heuristic, self._cutoff, symmetric)
        self.packing = program.packing
        self.machine.foresee(_SECONDS_A_SUCCESSOR * program.most / program.stride)
        self._canonical = symmetric.function(self.packing) if symmetric else lambda state: state
        self.space = StateSpace(
            program,
            self.packing.width,
            program.stride,
            program.most,
            0 if puzzle.loss else min((move.price.lo for move in lifted(puzzle.moves)), default=0),
            int(bool(puzzle.loss)),
            SearchEvents(),
            self.memory.zeros(self.packing.width),
        )

    @property
    def was_cut(self) -> bool:
        return bool(self.space.events.cut)

    @property
    def incumbent(self) -> int:
        """The loss of the best plan so far."""
        best = self.run.best
        return NO_LIMIT if best is None or best.loss is None else best.loss

    @property
    def is_settled(self) -> bool:
        """Whether the best plan has met the bound, so that this search can find no better one."""
        return self.run.proved or (self.bound is not None and self.incumbent <= self.bound)

    def advance(self, kernel: Callable[[Any, int], int], *lanes: Any) -> list[int]:
        """Calls the kernel once for each lane, and raises the errors that it has met."""
        codes = self.machine.advance_each(kernel, lanes)
        self.collect(self.space)
        return codes

    def collect(self, space: StateSpace) -> None:
        """Takes over the events of the state space, or of a thread's copy of it."""
        events = space.events
        self.space.events.cut |= events.cut
        self.run.nodes += events.nodes
        events.nodes = 0
        fault, overflow = events.fault, events.overflow
        events.fault = events.overflow = 0  # other searches may share the space, and go on
        if fault:
            state = self.packing.unpack(space.faulty_state)
            list(Evaluator(self.puzzle, self.run.budget).successors(state))
            raise AssertionError("the evaluator does not see the search's fault")
        if overflow:
            raise PuzzleError(f"overflow: the prices of a plan pass {ARITHMETIC_LIMIT:,}")

    def offer(self, answer: Answer) -> None:
        if self.uses_estimate:
            check_estimate(self.run, answer)
        self.run.offer(answer)

    def prove(self, bound: int) -> None:
        """Records the least f of all that is left to search, unless the cut-off has voided it."""
        if not self.puzzle.loss and not self.was_cut and bound < NO_LIMIT:
            self.bound = max(self.bound or 0, min(bound, self.incumbent))
            self.publish_bound()

    def publish_bound(self) -> None:
        """Hands the bound to the run, unless it rests on an estimate that has not been proved."""
        if self.bound is not None and (not self.uses_estimate or is_consistent(self.run.puzzle)):
            self.run.prove(self.bound)

    def conclude(self) -> None:
        """Raises unless a search that has run out of states has covered everything."""
        if self.was_cut and not self.is_settled:
            raise Stopped("cutoff")

    def canonical(self, state: State) -> State:
        """The state as it is stored."""
        return self._canonical(state)

    def plan_through(self, stored: Sequence[State]) -> Answer:
        """The cheapest actions that lead from the start through states with these stored forms."""
        state, plan = self.start, []
        for wanted in stored:
            self.run.budget.check()
            steps = [s for s in self._plain.successors(state) if self.canonical(s.state) == wanted]
            action, state, _ = min(steps, key=lambda step: step.price)
            plan.append(action)
        return tuple(plan)

    @cached_property
    def _plain(self) -> Program:
        """A successor function that neither sorts nor cuts off."""
        if self.symmetric or self._cutoff:
            return Program(self.puzzle, self.run.budget)
        return self.program


def _steps_moved(cutoff: Expr, original: Puzzle, puzzle: Puzzle) -> Expr:
    """The cut-off, with `steps` numbered after the variables that have been added."""
    steps = (x for x in walk([cutoff]) if x.op is Op.VAR and x.data == len(original.variables))
    return Substitution({x.data: var(len(puzzle.variables), x.lo, x.hi) for x in steps})(cutoff)
