"""Puzzles without moves, as constraint satisfaction problems for python-constraint.

Each conjunct of the requirements becomes the strongest propagator that suits it. The library then
backtracks, and the `network` propagates after each of its decisions.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from math import inf, prod

from constraint import BacktrackingSolver, Problem

from logic_puzzles.core import expr
from logic_puzzles.core.decomposition import Decomposer
from logic_puzzles.core.errors import Unsupported
from logic_puzzles.core.evaluator import MEANING
from logic_puzzles.core.expr import FALSE, Expr, Op
from logic_puzzles.core.graphs import Circuit, Loop
from logic_puzzles.core.operation import calls_in
from logic_puzzles.core.puzzle import Answer
from logic_puzzles.core.run import Run
from logic_puzzles.engines.constraint.effort import Effort
from logic_puzzles.engines.constraint.network import Fixpoint, Padding
from logic_puzzles.engines.constraint.propagators import (
    AllDifferentPropagator,
    CheckingPropagator,
    ExactlyOnePropagator,
    Images,
    NoveltyPropagator,
    ResidualPropagator,
    SumPropagator,
    TablePropagator,
)

_EFFORT = 3_000_000  # for each answer, unless the user has set a time limit
_VALUES = 100_000  # in all domains together, which the library holds as lists
_ROWS = 4096  # combinations of values, up to which a condition is tabulated


class AssignmentProblem:
    def __init__(self, run: Run) -> None:
        self._run, self._puzzle = run, run.puzzle
        refusal = Unsupported(
            "this puzzle needs more search than the constraint engine does unasked",
            hint="set a time limit to let it go on, or use another engine",
        )
        self.effort = Effort(run, _EFFORT if run.options.time_limit is None else inf, refusal)
        self._domains: list[Sequence[int]] = [range(v.lo, v.hi + 1) for v in run.puzzle.variables]
        if sum(map(len, self._domains)) > _VALUES:
            raise Unsupported(f"the constraint engine takes domains of {_VALUES:,} values in all")
        self._has_helpers = len(run.puzzle.shown) < len(self._domains)
        rules = self._with_local_rules(expr.and_((run.puzzle.safe, run.puzzle.goal)))
        wide = [x for x in expr.conjuncts(rules) if not self._restrict(x)]
        self._possible = rules is not FALSE and all(self._domains)
        self._propagators = self._propagators_of(wide, self._domains) if self._possible else []

    def solve(self) -> None:
        """Optimises by binary search on the loss, since the library can only satisfy."""
        run, loss = self._run, self._puzzle.loss
        if (answer := next(self.answers(None), None)) is None:
            return
        run.offer(answer)
        if loss:
            run.prove(loss.lo)
        while loss and not run.proved:
            assert run.best and run.best.loss is not None and run.bound is not None
            middle = (run.bound + run.best.loss - 1) // 2
            if (answer := next(self._search(expr.le(loss, middle)), None)) is None:
                run.prove(middle + 1)
            else:
                run.offer(answer)

    def answers(self, loss: int | None) -> Iterator[Answer]:
        objective = self._puzzle.loss
        return self._search(
            expr.eq(objective, loss) if objective and loss is not None else expr.TRUE
        )

    def _search(self, condition: Expr) -> Iterator[Answer]:
        if not self._possible:
            return
        domains = [*self._domains]
        propagators = [
            *self._propagators,
            *self._propagators_of(expr.conjuncts(condition), domains),
        ]
        shown, size = self._puzzle.shown, len(self._puzzle.variables)
        novelty = NoveltyPropagator(range(size), shown)
        network = Fixpoint(self.effort, [*propagators, *[novelty] * self._has_helpers])
        current = dict(enumerate(domains))
        if not all(domains) or not network.prepare(current):
            return
        if not domains:  # the library would say that there is no solution
            yield ()
            return
        problem = Problem(BacktrackingSolver())
        for i, domain in current.items():
            problem.addVariable(i, list(reversed(domain)))  # it tries the last value first
        problem.addConstraint(network, list(current))
        if self._has_helpers and shown:  # helpers must come last
            problem.addConstraint(Padding(), shown)
        for found in problem.getSolutionIter():
            if self._has_helpers:
                novelty.seen.add(tuple(found[i] for i in shown))
            yield tuple(found[i] for i in range(size))

    def _with_local_rules(self, rules: Expr) -> Expr:
        """Adds what a required loop or circuit says of each node. Neither has bounds of its own."""
        implied = []
        for x in expr.conjuncts(rules):
            if isinstance(x.data, Circuit):
                implied.append(expr.distinct(x.args))
            elif isinstance(x.data, Loop):
                implied.append(x.data.decompose(x, Decomposer(0, self._run.budget)))
        return expr.and_((rules, *implied))

    def _restrict(self, condition: Expr) -> bool:
        """Applies a condition on one variable to its domain; False for any other."""
        if len(variables := expr.reads(condition)) != 1:
            return False
        (i,) = variables
        self._domains[i] = [value for value, holds in self._images(condition, i).items() if holds]
        return True

    def _propagators_of(
        self, conditions: Sequence[Expr], domains: list[Sequence[int]]
    ) -> list[CheckingPropagator]:
        """The `domains` get those of the dual variables. Calls go together, to share a graph."""
        with_calls = dict.fromkeys(x for x in conditions if calls_in([x]))
        found = [p for x in conditions if x not in with_calls for p in self._plain(x, domains)]
        if with_calls:
            found.append(ResidualPropagator(self.effort, expr.and_(with_calls)))
        return found

    def _plain(self, condition: Expr, domains: list[Sequence[int]]) -> Iterator[CheckingPropagator]:
        if condition.op is Op.DISTINCT:
            yield from self._different(condition.args, domains)
            return
        variables = sorted(expr.reads(condition))
        if variables and prod(len(domains[i]) for i in variables) <= _ROWS:
            rows = list(product(*(domains[i] for i in variables)))
            verdicts = self._column(condition, variables, rows)
            yield TablePropagator(variables, [row for row, ok in zip(rows, verdicts) if ok])
        else:
            yield self._sum(condition, domains) or ResidualPropagator(self.effort, condition)

    def _different(
        self, items: Sequence[Expr], domains: list[Sequence[int]]
    ) -> Iterator[CheckingPropagator]:
        parts = self._by_variable(items)
        if parts and len(parts) == len(items):
            yield AllDifferentPropagator(parts)
            return
        for pair in combinations(items, 2):
            self.effort.spend(20)
            for x in expr.conjuncts(expr.distinct(pair)):
                yield from self._plain(x, domains)

    def _sum(self, condition: Expr, domains: list[Sequence[int]]) -> CheckingPropagator | None:
        if not (allowed := expr.as_range(condition)):
            return None
        (pairs, constant), (lo, hi) = expr.terms(allowed.operand), allowed.bounds
        if not (parts := self._by_variable([expr.linear([pair]) for pair in pairs])):
            return None
        lo, hi = lo - constant, hi - constant
        counts = all(image in (0, 1) for images in parts.values() for image in images.values())
        if not counts or (lo, hi) != (1, 1) or self._has_helpers:
            return SumPropagator(parts, lo, hi)
        options = [(i, v) for i, images in parts.items() for v, image in images.items() if image]
        domains.append(range(len(options)))
        return ExactlyOnePropagator(options, len(domains) - 1)

    def _by_variable(self, items: Sequence[Expr]) -> dict[int, Images] | None:
        """The sum of the items that read each variable, if each reads just one."""
        groups: dict[int, list[tuple[int, Expr]]] = {}
        for item in items:
            if len(variables := expr.reads(item)) != 1:
                return None
            groups.setdefault(variables.pop(), []).append((1, item))
        return {i: self._images(expr.linear(group), i) for i, group in groups.items()}

    def _images(self, x: Expr, variable: int) -> Images:
        """The expression's value for each value of the one variable that it reads."""
        domain = self._domains[variable]
        return dict(zip(domain, self._column(x, [variable], [(value,) for value in domain])))

    def _column(
        self, root: Expr, variables: Sequence[int], rows: Sequence[Sequence[int]]
    ) -> list[int]:
        """The expression's value for each row of values of the variables."""
        columns: dict[Expr, list[int]] = {}
        for x in expr.walk([root]):
            self.effort.spend(3 + len(rows))
            if x.op is Op.VAR:
                place = variables.index(x.data)
                columns[x] = [row[place] for row in rows]
            else:
                operands = zip(*(columns[a] for a in x.args)) if x.args else [()] * len(rows)
                columns[x] = [MEANING[x.op](x, [*values]) for values in operands]
        return columns[root]
