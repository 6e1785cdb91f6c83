"""Puzzles without moves: each unknown is a CP-SAT variable, and each requirement a constraint."""

from collections.abc import Generator
from contextlib import closing

from logic_puzzles.core import expr
from logic_puzzles.core.expr import Op
from logic_puzzles.core.puzzle import Answer
from logic_puzzles.core.run import Run
from logic_puzzles.engines.cpsat.listing import every_solution
from logic_puzzles.engines.cpsat.model import Model
from logic_puzzles.engines.cpsat.solver import Question, solutions, workers
from logic_puzzles.engines.cpsat.terms import Terms
from logic_puzzles.engines.cpsat.translation import Translation


class DirectFormulation:
    strategy = "direct"

    def __init__(self, run: Run) -> None:
        puzzle = run.puzzle
        self._run, self._model = run, Model(run.budget)
        self._terms = terms = Terms(self._model)
        # An index of a table needs its direct encoding. A number beside that slows the search.
        indexes = {x.args[0] for x in expr.walk(puzzle.expressions()) if x.op is Op.TABLE}
        state = {
            i: terms.choice(range(v.lo, v.hi + 1))
            if puzzle.var(i) in indexes
            else terms.integer(v.lo, v.hi)
            for i, v in enumerate(puzzle.variables)
        }
        read = Translation(terms, state, (puzzle.safe, puzzle.goal))
        self._loss = read(puzzle.loss) if puzzle.loss else None
        self._model.has_helpers |= len(puzzle.shown) < len(state)
        self._wanted = [terms.reading(term) for term in state.values()]

    def solve(self) -> None:
        run = self._run
        loss = self._terms.linear(self._loss) if self._loss else None
        settings = [f"num_workers:{workers(run)}"]
        question = Question(self._model, settings, self._wanted, loss=loss, on_bound=run.prove)
        with closing(solutions(run, question, lambda: run.proved)) as found:
            for answer in found:
                run.offer(answer)

    def answers(self, loss: int | None) -> Generator[Answer, None, None]:
        if self._loss and loss is not None:
            self._terms.confine(self._loss, loss, loss)
        question = Question(self._model, [], self._wanted)
        return every_solution(self._run, question, self._run.puzzle.shown)
