"""Incremental solving under assumptions: many questions about one model, which keeps its clauses.

    solver = IncrementalSolver(run, variables, rules, switches=clues)
    if solver.solve(clues[1:]) is None:
        clashing = solver.core

An assumption is a condition. It may be any of the `switches` or its negation, or compare one of the
variables with a number. Questions are quickest if their lists of assumptions start alike. The same
questions in the same order always get the same answers.
"""

from collections.abc import Iterator, Sequence

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op
from logic_puzzles.core.puzzle import Answer
from logic_puzzles.core.run import Run
from logic_puzzles.engines.cp.domains import contains
from logic_puzzles.engines.cp.kernel import FAILURE_LIMIT, FOUND
from logic_puzzles.engines.cp.model import ROUNDS, CpModel
from logic_puzzles.engines.cp.search import Assumption, CpSearch
from logic_puzzles.engines.cp.store import BITSET_LIMIT


class IncrementalSolver:
    def __init__(
        self,
        run: Run,
        variables: Sequence[Expr],
        conditions: Sequence[Expr],
        switches: Sequence[Expr] = (),
    ) -> None:
        self.core: list[Expr] = []  # after a failure, assumptions that cannot all hold
        required = expr.conjuncts(expr.and_(conditions))
        extras = [*variables, *(x.args[0] if x.op is Op.NOT else x for x in switches)]
        self._model = CpModel(run, variables, required, extras=extras)
        self._search = CpSearch(self._model, learning=True)
        self._assumptions: dict[Expr, Assumption] = {TRUE: (0, 0, 0, True), FALSE: (0, 0, 0, False)}
        self._round = 0

    @property
    def failures(self) -> int:
        """The conflicts in all the questions so far."""
        return self._search.failures

    def solve(self, assumptions: Sequence[Expr] = ()) -> Answer | None:
        """A solution in which they all hold, or else None, with `core` set."""
        return self._search.found[0] if self._ask(assumptions, ()) == FOUND else None

    def refutes(self, assumptions: Sequence[Expr], failures: int) -> bool:
        """Whether it takes at most so many conflicts to show that they clash, and set `core`."""
        return self._ask(assumptions, (), failures) not in (FOUND, FAILURE_LIMIT)

    def answers(self, assumptions: Sequence[Expr] = ()) -> Iterator[Answer]:
        """Each solution in which they all hold, once. Ask nothing else until done with it.

        The clauses that block these solutions all rest on one more assumption, about the number of
        the round, so they lapse with the next question.
        """
        code = self._ask(assumptions, [(self._model.round, 0, self._round + 1, True)])
        while code == FOUND:
            yield self._search.found[0]
            code = self._search.finish()

    def propagate(self, assumptions: Sequence[Expr] = ()) -> bool:
        """Propagates them with no search, for `values`. On a conflict it is False, with `core`."""
        return self._ask(assumptions, (), 0) == FAILURE_LIMIT

    def values(self, x: Expr) -> Sequence[int]:
        """What `propagate` has left of a variable or a switch."""
        (var, offset), domains = self._model.named[x], self._search.domains
        left = range(domains.lo[var] + offset, domains.hi[var] + offset + 1)
        return (
            [v for v in left if contains(domains, var, v - offset)] if domains.width[var] else left
        )

    def prefer(self, answer: Answer) -> None:
        """Has the next searches try these values first. Random ones give varied solutions."""
        self._search.status.keeps_phases = 1
        for (var, offset), value in zip(self._model.views, answer):
            self._search.domains.phase[var] = value - offset

    def _ask(
        self, conditions: Sequence[Expr], more: Sequence[Assumption], failures: int = expr.INFINITY
    ) -> int:
        search, known = self._search, self._assumptions
        self._round += 1
        search.restrict(self._model.round, self._round, ROUNDS)
        search.assume([*[known.get(x) or self._assumption(x) for x in conditions], *more])
        search.allow_failures(failures)
        code = search.finish()
        core = () if code in (FOUND, FAILURE_LIMIT) else search.core()
        self.core = [conditions[i] for i in core if i < len(conditions)]
        return code

    def _assumption(self, condition: Expr) -> Assumption:
        named, holds = self._model.named, condition.op is not Op.NOT
        x = condition if holds else condition.args[0]
        if x in named:
            operand, lo, hi = x, 1, 1
        elif x.op in (Op.EQ, Op.LE) and x.args[0] in named:
            operand, lo, hi = x.args[0], x.data if x.op is Op.EQ else x.args[0].lo, x.data
            if not holds and x.op is Op.EQ and operand.hi - operand.lo >= BITSET_LIMIT:
                raise ValueError("`!=` on so large a variable must be one of the switches")
        else:
            raise ValueError(f"{condition} is no switch, and compares no variable with a number")
        var, offset = named[operand]
        self._assumptions[condition] = assumption = var, lo - offset, hi - offset, holds
        return assumption
