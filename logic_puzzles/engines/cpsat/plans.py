"""Bounded model checking, also known as planning as satisfiability, for plans of any length.

The rules are unrolled up to a horizon, which grows until there is a proof that no longer plan can
be better. The proof comes from the moves' least price, from the recurrence `diameter`, or from an
invariant that `ic3` finds. The last two take turns with the search for plans.

The search for a best plan lets states repeat, unless the puzzle has `never repeat`, because cutting
a loop out leaves a plan with the same end and no higher price.
"""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from itertools import count
from math import inf

from logic_puzzles.core.puzzle import INT_LIMIT, Answer
from logic_puzzles.core.run import Options, Run
from logic_puzzles.core.scheduler import Contender, Scheduler, Task
from logic_puzzles.engines.cpsat.diameter import FIRST_TRY, RecurrenceDiameter
from logic_puzzles.engines.cpsat.ic3 import InvariantSearch
from logic_puzzles.engines.cpsat.listing import every_solution
from logic_puzzles.engines.cpsat.model import NO
from logic_puzzles.engines.cpsat.solver import PLAIN, Question, first, solutions
from logic_puzzles.engines.cpsat.terms import Term
from logic_puzzles.engines.cpsat.unrolling import Unrolling
from logic_puzzles.engines.cpsat.unwinding import TooFewRounds, unwound

_FIRST_ROUNDS = 4
_GROWTH = 4  # the horizon grows by one part in so many
_SHARE = 0.15  # the recurrence diameter's share of the time, beside 1 for the search for plans


class BoundedModelChecker:
    strategy = "unrolled"

    def __init__(self, run: Run) -> None:
        self._run = run
        self._cheapest = max(0, min((move.price.lo for move in run.puzzle.moves), default=0))
        self._begin(_FIRST_ROUNDS)

    def _begin(self, rounds: int) -> None:
        """Starts afresh, with the loops in moves unwound so far."""
        run = self._run
        self._rounds, self._puzzle = rounds, unwound(run.puzzle, rounds, run.budget)
        self._unrolling = Unrolling(self._puzzle, run.budget)
        self._horizon = -1  # the length up to which every plan has been considered

    def solve(self, any_will_do: bool = False) -> None:
        while True:
            try:
                return self._solve(any_will_do)
            except TooFewRounds:
                self._begin(2 * self._rounds)

    def _solve(self, any_will_do: bool) -> None:
        run, puzzle = self._run, self._puzzle
        if puzzle.loss and puzzle.loss.lo > -INT_LIMIT:
            run.prove(puzzle.loss.lo)
        diameter, ic3 = RecurrenceDiameter(run, puzzle), InvariantSearch(run, puzzle, self._wanted)
        by_diameter = Contender(
            diameter.prove(lambda: self._horizon, self._wanted),
            share=_SHARE,
            delay=-FIRST_TRY / _SHARE,
            ready=lambda: diameter.exceeds < self._horizon,
        )
        by_ic3 = Contender(ic3.prove(), ready=ic3.has_hope)
        deepening = Contender(self._deepen(any_will_do, by_ic3))
        Scheduler(run, [deepening, by_diameter, by_ic3]).finish()

    def _deepen(self, any_will_do: bool, by_ic3: Contender[bool]) -> Task[bool]:
        """Looks for plans, and moves the horizon on in each turn."""
        run, lengths = self._run, range(1)
        while True:
            self._extend(lengths[-1])
            self._improve(lengths)
            self._raise_fault(lengths, self._wanted())
            if not self._puzzle.loss:
                run.prove(lengths.stop * self._cheapest)
            if run.proved or (any_will_do and run.best):
                return True
            if self._unrolling.points[-1].reached == NO:
                return True
            self._horizon, by_ic3.share = lengths[-1], _doubt(lengths[-1])
            yield
            lengths = range(lengths.stop, lengths.stop + 1 + lengths.stop // _GROWTH)

    def answers(self, loss: int | None) -> Generator[Answer, None, None]:
        """Lists the plans length by length, so that each plan is exactly one solution."""
        if loss is None and not self._has_plan():
            return
        diameter = RecurrenceDiameter(self._run, self._puzzle)
        for length in count():
            while not self._is_unwound_for(length, loss):
                self._begin(2 * self._rounds)
                diameter = RecurrenceDiameter(self._run, self._puzzle)
            yield from self._of_length(length, loss)
            if loss is not None and not self._puzzle.loss and (length + 1) * self._cheapest > loss:
                return
            if not diameter.exists(length + 1, loss, seconds=inf):
                return

    def _has_plan(self) -> bool:
        """Proving that there is no plan can be far quicker than listing them all."""
        trial = Run(self._run.puzzle, Options(), self._run.budget)
        BoundedModelChecker(trial).solve(any_will_do=True)
        self._run.nodes += trial.nodes
        return trial.best is not None

    def _is_unwound_for(self, length: int, loss: int | None) -> bool:
        self._unrolling.extend(length)
        self._unrolling.forbid_repeats(length)
        try:
            self._raise_fault(range(length, length + 1), loss)
        except TooFewRounds:
            return False
        return True

    def _of_length(self, length: int, loss: int | None) -> Generator[Answer, None, None]:
        unrolling, lengths = self._unrolling, range(length, length + 1)
        needs = [unrolling.points[length].reached, unrolling.points[length].goal]
        if loss is not None:
            needs.append(unrolling.terms.equals(self._loss(lengths), loss))
        if NO not in needs:
            yield from every_solution(self._run, self._question([[x] for x in needs]))

    def _wanted(self) -> int | None:
        """The highest loss that would be an improvement."""
        best = self._run.best
        return None if best is None or best.loss is None else best.loss - 1

    def _extend(self, length: int) -> None:
        unrolling, known = self._unrolling, len(self._unrolling.steps)
        unrolling.extend(length)
        if self._puzzle.never_repeat:
            unrolling.forbid_repeats(length)
        else:  # redundant, but it spares the solver the sequences that undo a move
            for time in range(max(2, known + 1), length + 1):
                unrolling.forbid_repeat(time - 2, time)

    def _question(self, clauses: Sequence[Sequence[int]], loss: Term | None = None) -> Question:
        """A question whose solutions give the action of every step."""
        unrolling, linear = self._unrolling, self._unrolling.terms.linear
        wanted = [linear(step.action) for step in unrolling.steps]
        return Question(unrolling.model, [PLAIN], wanted, clauses, linear(loss) if loss else None)

    def _loss(self, lengths: range) -> Term:
        """The loss of a sequence that has one of these lengths."""
        unrolling, objective = self._unrolling, self._puzzle.loss
        if not objective:
            return unrolling.paid(lengths[-1])
        options = [
            (unrolling.stops(time, lengths[-1]), unrolling.points[time].read(objective))
            for time in lengths
        ]
        return unrolling.terms.select(options, (objective.lo, objective.hi))

    def _improve(self, lengths: range) -> None:
        """Offers the best plan of these lengths, if it beats the best so far."""
        run, unrolling = self._run, self._unrolling
        if all(unrolling.points[time].goal == NO for time in lengths):
            return
        clauses = [[unrolling.points[lengths[0]].reached]]
        clauses += [[~unrolling.stops(t, lengths[-1]), unrolling.points[t].goal] for t in lengths]
        loss = self._loss(lengths)
        if (wanted := self._wanted()) is not None:
            clauses.append([unrolling.terms.at_most(loss, wanted)])
        question = self._question(clauses, loss=loss)
        with closing(solutions(run, question, lambda: run.proved)) as found:
            for actions in found:
                run.offer(self._without_loops(actions))

    def _without_loops(self, actions: Iterable[int]) -> Answer:
        """The sequence with its loops cut out. Playing it raises any fault on the way."""
        evaluator, state = self._run.evaluator, self._puzzle.start
        assert state is not None
        plan: list[int] = []
        lengths = {state: 0}
        evaluator.judge(state)
        for action in filter(lambda action: action >= 0, actions):
            step = evaluator.attempt(state, action)
            assert step, f"cpsat made a move that is not available: {plan}, {action}"
            evaluator.judge(state := step.state)
            plan.append(action)
            if state in lengths:
                del plan[lengths[state] :]
                lengths = {seen: n for seen, n in lengths.items() if n <= len(plan)}
            lengths[state] = len(plan)
        return tuple(plan)

    def _raise_fault(self, lengths: range, most: int | None) -> None:
        """Raises a fault that a sequence of these lengths meets before it has paid too much."""
        run, unrolling = self._run, self._unrolling
        points = [unrolling.points[time] for time in lengths]
        met = [unrolling.model.all_of([point.reached, point.faulty]) for point in points]
        if set(met) == {NO}:
            return
        clauses = [met]
        if most is not None and not self._puzzle.loss:
            clauses.append([unrolling.terms.at_most(unrolling.paid(lengths[-1]), most)])
        if (actions := first(run, self._question(clauses))) is not None:
            state = run.evaluator.replay(self._without_loops(actions)).states[-1]
            list(run.evaluator.successors(state))
            assert self._puzzle is not run.puzzle, f"cpsat saw a fault that is none: {actions}"
            raise TooFewRounds


def _doubt(horizon: int) -> float:
    """IC3's share of the time. The further the search has got, the likelier it is in vain."""
    return min(horizon / 100, 1) ** 2 * 3 + 0.05
