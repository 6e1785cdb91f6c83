"""Model counting by decomposition into connected components, whose counts multiply.

Each component is counted by search and by dynamic programming, which take turns. Where the
solutions come in pairs, by `reflection`, the search meets only one of each pair.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget, cores
from logic_puzzles.core.expr import FALSE, Expr, Op, Substitution
from logic_puzzles.core.run import Run
from logic_puzzles.core.scheduler import Contender, Scheduler, Task
from logic_puzzles.engines.cp import reflection
from logic_puzzles.engines.cp.kernel import EXHAUSTED, REFUTED
from logic_puzzles.engines.cp.model import CpModel
from logic_puzzles.engines.cp.race import CpRace, first_search
from logic_puzzles.engines.cp.search import CpSearch
from logic_puzzles.engines.cp.solving import find

if TYPE_CHECKING:
    from logic_puzzles.engines.cp.race import Entrant

_FIRST_TRY = 0.02  # seconds of search, in which a small puzzle is counted before it is taken apart
_LONG_TRY = 0.5  # the same, while it has shown fewer than two solutions
_LONG_BUILD = 0.1  # seconds of making the model, each of which adds as much again to that
_DYNAMIC_SHARE = 0.06  # the time for dynamic programming, as a multiple of the search's time
_PROMISING_SHARE = 2.0  # the same, while dynamic programming is the faster of the two
_DYNAMIC_TURN = 0.0005  # seconds


class Component(NamedTuple):
    variables: list[Expr]
    conditions: list[Expr]
    loss: Expr | None = None


def count(
    run: Run, variables: Sequence[Expr], conditions: Sequence[Expr], loss: Expr | None
) -> int:
    """Counts the solutions. If the conditions fix the loss, pass it, so that its bound prunes."""
    started = perf_counter()
    first = first_search(model := CpModel(run, variables, conditions, loss))
    if not first.propagate():
        return 0
    bounds, began, whole = first.bounds(), perf_counter(), _by_search(first)
    # A graph seldom falls apart, and a look at the rules takes about as long as their model did.
    long_try = inf if model.has_calls else _LONG_TRY * (1 + (began - started) / _LONG_BUILD)
    try:
        while perf_counter() - began <= (_FIRST_TRY if run.counted > 1 else long_try):
            next(whole)
    except StopIteration as end:
        total: int = end.value
        return total
    narrowed = {i: expr.var(i, lo, hi) for i, (lo, hi) in enumerate(bounds)}
    confined = Substitution(narrowed)
    left = expr.and_(map(confined, _checked(run.budget, conditions)))
    if left is FALSE:
        return 0
    components = _components(run.budget, [*narrowed.values()], expr.conjuncts(left))
    if loss:
        components = [*_with_loss(components, confined(loss))]
    if len(components) == 1 and (only := components[0]).conditions:
        is_paired = not model.has_calls and reflection.is_symmetric(only.conditions, run.budget)
        if is_paired and (halves := reflection.halves(only.conditions, {*run.puzzle.shown})):
            return _finish(model, only, _by_halves(run, only, halves))
        # A new model gains from the narrower bounds, but would lose what has been learned.
        if first.learning or [*narrowed.values()] == [*variables]:
            return _finish(model, only, whole)
    models = [CpModel(run, *component) for component in components if component.conditions]
    # A component with no solution settles it. Otherwise every partial product is a lower bound.
    if len(components) > 1 and not run.counted and None in map(find, models):
        return 0
    total = 1
    for component in components:
        if component.conditions:
            model = models.pop(0)
            total *= _finish(model, component, _by_search(first_search(model), total))
        elif not run.puzzle.is_helper(component.variables[0].data):
            total *= component.variables[0].hi - component.variables[0].lo + 1
        run.counted = max(run.counted, total)
    return total


def _checked(budget: Budget, items: Sequence[Expr]) -> Iterator[Expr]:
    for x in items:
        budget.check()
        yield x


def _components(
    budget: Budget, variables: Sequence[Expr], conditions: Sequence[Expr]
) -> list[Component]:
    """The connected components of the constraint graph, by union-find, the smallest first."""
    leaders: dict[Expr, Expr] = {}

    def leader(x: Expr) -> Expr:
        while (above := leaders.get(x, x)) is not x:
            leaders[x] = x = leaders.get(above, above)
        return x

    for x in expr.walk(conditions):
        budget.check()
        for operand in x.args:
            if operand.op is not Op.CONST:
                leaders[leader(operand)] = leader(x)
    components: defaultdict[Expr, Component] = defaultdict(lambda: Component([], []))
    for x in variables:
        if x.op is Op.VAR:
            components[leader(x)].variables.append(x)
    for x in conditions:
        components[leader(x)].conditions.append(x)
    return sorted(
        components.values(),
        key=lambda c: (bool(c.conditions), len(c.variables)),
    )


def _with_loss(components: Sequence[Component], loss: Expr) -> Iterator[Component]:
    """Gives the loss to the component that has all of its variables, if there is one."""
    priced = expr.reads(loss)
    for component in components:
        has_all = priced and priced <= {x.data for x in component.variables}
        yield component._replace(loss=loss) if has_all else component


def _finish(model: CpModel, component: Component, search: Task[int]) -> int:
    """Counts the model's component, with dynamic programming beside the search."""

    def by_layers() -> Task[int | None]:
        from logic_puzzles.engines.cp.dynamic import count_by_layers

        steps = count_by_layers(component.variables, component.conditions)
        try:
            while True:
                until = perf_counter() + _DYNAMIC_TURN
                promising = next(steps)
                while perf_counter() < until:
                    promising = next(steps)
                dynamic.share = _PROMISING_SHARE if promising else _DYNAMIC_SHARE
                yield
        except StopIteration as end:
            counted: int | None = end.value
            return counted

    scheduler = Scheduler[int](model.run, [Contender(search)])
    if not (model.has_helpers or model.has_calls):
        scheduler.add(dynamic := Contender(by_layers(), share=_DYNAMIC_SHARE))
    total = scheduler.finish()
    assert total is not None  # a search never gives up
    return total


def _by_search(first: CpSearch, factor: int = 1, before: int = 0) -> Task[int]:
    """Counts one model's solutions.

    The whole puzzle has at least `before` solutions, and `factor` more for each of these. That is
    the lower bound which a limit reports.
    """
    run = first.model.run

    def job(search: "Entrant") -> Task[int]:
        search.counting = True
        if not search.learning:
            search.threads = run.options.threads or cores()
        while search.advance() not in (EXHAUSTED, REFUTED):
            run.counted = max(run.counted, before + factor * search.solutions)
            yield
        return search.solutions

    total = yield from CpRace(first, job, for_all=True).scheduler.turns()
    assert total is not None
    return total


def _by_halves(run: Run, component: Component, halves: Sequence[tuple[int, Expr]]) -> Task[int]:
    total = 0
    for factor, case in halves:
        model = CpModel(run, component.variables, [*component.conditions, case], component.loss)
        total += factor * (yield from _by_search(first_search(model), factor, total))
    return total
