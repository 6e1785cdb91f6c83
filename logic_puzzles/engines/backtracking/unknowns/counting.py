"""Counts answers: independent parts multiply, and each part is counted by two methods in turn."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from time import perf_counter
from typing import NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import FALSE, Expr, Op, Substitution
from logic_puzzles.core.run import Run
from logic_puzzles.engines.backtracking.unknowns.kernel import EXHAUSTED
from logic_puzzles.engines.backtracking.unknowns.search import Search
from logic_puzzles.engines.backtracking.unknowns.solving import find
from logic_puzzles.engines.backtracking.unknowns.sweep import sweep

_FIRST_SLICES = 3  # of search, in which a small puzzle is counted before it is taken apart
_SWEEP_SHARE = 0.25  # of the search's time


class Part(NamedTuple):
    variables: list[Expr]
    conditions: list[Expr]


def count(run: Run, variables: Sequence[Expr], conditions: Sequence[Expr]) -> int:
    whole = Search(run, variables, conditions)
    if not whole.propagate():
        return 0
    bounds = whole.bounds()
    for _ in range(_FIRST_SLICES):
        code, run.counted = whole.advance(counting=True), whole.counted
        if code == EXHAUSTED:
            return whole.counted
    narrowed = {i: expr.var(i, lo, hi) for i, (lo, hi) in enumerate(bounds)}
    left = expr.and_(map(Substitution(narrowed), _checked(run.budget, conditions)))
    if left is FALSE:
        return 0
    parts = _parts(run.budget, [*narrowed.values()], expr.conjuncts(left))
    # One part without an answer settles it. After that, every partial product is a lower bound.
    if len(parts) > 1 and not whole.counted:
        if not all(find(Search(run, *part)) for part in parts if part.conditions):
            return 0
    total = 1
    for part in parts:
        if part.conditions:
            total *= _count_part(run, part, total)
        else:
            total *= part.variables[0].hi - part.variables[0].lo + 1
        run.counted = max(run.counted, total)
    return total


def _checked(budget: Budget, items: Sequence[Expr]) -> Iterator[Expr]:
    for x in items:
        budget.check()
        yield x


def _parts(budget: Budget, variables: Sequence[Expr], conditions: Sequence[Expr]) -> list[Part]:
    """The groups of unfixed variables that no condition connects, the smallest first."""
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
    parts: defaultdict[Expr, Part] = defaultdict(lambda: Part([], []))
    for x in variables:
        if x.op is Op.VAR:
            parts[leader(x)].variables.append(x)
    for x in conditions:
        parts[leader(x)].conditions.append(x)
    return sorted(parts.values(), key=lambda part: (bool(part.conditions), len(part.variables)))


def _count_part(run: Run, part: Part, others: int) -> int:
    """There is no telling whether the search or the sweep will end first, so they take turns."""
    search = Search(run, *part)
    sweeping: Generator[None, None, int | None] | None = sweep(*part)
    while True:
        began = perf_counter()
        code = search.advance(counting=True)
        run.counted = max(run.counted, others * search.counted)
        if code == EXHAUSTED:
            return search.counted
        until = perf_counter() + _SWEEP_SHARE * (perf_counter() - began)
        try:
            while sweeping and perf_counter() < until:
                next(sweeping)
        except StopIteration as end:
            if end.value is not None:
                return int(end.value)
            sweeping = None
