"""The questions that take a search: is there a solution, what do all share, and why."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from logic_puzzles import api
from logic_puzzles.analysis.deduction.argument import Argument, Finding, fewest
from logic_puzzles.analysis.deduction.candidates import Domains
from logic_puzzles.analysis.deduction.rulebook import Rulebook, unstated
from logic_puzzles.core import expr
from logic_puzzles.core.errors import Stopped
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.insight import Partial
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.operation import calls_in
from logic_puzzles.core.puzzle import Puzzle, State
from logic_puzzles.core.result import Solution
from logic_puzzles.core.run import Run
from logic_puzzles.engines.cp import switched_model

_QUESTIONS, _CONFLICTS = 150, 400  # that may go into making one core smaller
_PATIENCE = 200  # conflicts, for a question that could only give a smaller core


def stated(puzzle: Puzzle, entries: Partial) -> list[Expr]:
    """That the unknowns have these values."""
    return [expr.eq(puzzle.var(i), code) for i, code in enumerate(entries) if code is not None]


def completion(run: Run, entries: Partial, best: bool = True) -> Solution | None:
    """A solution that has these values. It raises `Stopped`, and does not guess."""
    puzzle = run.puzzle
    if chosen := stated(puzzle, entries):
        puzzle = replace(puzzle, rules=(*puzzle.rules, unstated("chosen", expr.and_(chosen))))
    own = Run(puzzle, run.options, run.budget)
    if puzzle.loss and not best:
        own.options = replace(run.options, target=puzzle.value(puzzle.loss.hi))
    result = api.search(own)
    if result.stopped_by not in (None, "target"):
        raise Stopped(result.stopped_by)
    return result.solution


class Oracle:
    def __init__(self, run: Run, book: Rulebook) -> None:
        self._run, self._book, self._puzzle = run, book, book.puzzle
        self._conditions = book.conditions()
        self._wide = [self._is(number, code) for number, code in book.candidates.pivots.items()]
        self._solver = cache(
            lambda: switched_model(
                run,
                [x for x in self._conditions if x not in self._switches],
                [*self._switches.values(), *self._wide],
            )
        )

    @cached_property
    def _switches(self) -> dict[Expr, Expr]:
        """What is assumed for each condition that a core may leave out.

        A rule about a graph is always in force, since the engine is far slower on one that is not.
        """
        return {x: _strengthened(x) for x in self._conditions if not calls_in([x])}

    def _is(self, number: int, code: int) -> Expr:
        return expr.eq(self._puzzle.var(number), code)

    def _says(self, number: int, domain: int) -> list[Expr]:
        candidates = self._book.candidates
        if (code := candidates.code(number, domain)) is not None:
            return [self._is(number, code)]
        return [expr.not_(self._is(number, c)) for c in candidates.crossed_out(number, domain)]

    def other_solutions(self, known: Domains, solution: State) -> Iterable[State]:
        """Enough of them that each unknown which is not forced differs in one."""
        facts = [x for i in range(len(solution)) for x in self._says(i, known[i])]
        solver = switched_model(self._run, [*self._conditions, *facts], self._wide)
        if len(list(islice(solver.answers(), 2))) < 2:
            return
        alike = {i for i in self._puzzle.shown if known[i] & known[i] - 1}
        for number in sorted(alike):
            if number in alike:
                if other := solver.solve([expr.not_(self._is(number, solution[number]))]):
                    alike = {i for i in alike if other[i] == solution[i]}
                    yield other

    def refutation(
        self, findings: Sequence[Finding], goals: Sequence[tuple[int, int]], cut_down: bool
    ) -> tuple[Argument, int]:
        """An argument that one of the unknowns has its code, and which one that is.

        With no goals, it shows that there is no solution. To `cut_down` takes most of the time.
        """
        solver, switches = self._solver(), self._switches
        says: dict[Finding | Expr, list[Expr]] = {f: self._says(f.number, f.kept) for f in findings}
        found_out = {x for each in says.values() for x in each}  # a given is cited as a fact
        says |= {x: [switch] for x, switch in switches.items() if x not in found_out}
        denials = [[expr.not_(self._is(*goal))] for goal in goals] or [[]]

        def core(
            items: list[Finding | Expr], denial: list[Expr], failures: int
        ) -> list[Finding | Expr] | None:
            if not solver.refutes([*(x for item in items for x in says[item]), *denial], failures):
                return None
            used = set(solver.core)
            return [item for item in items if not used.isdisjoint(says[item])]

        cores: dict[int, list[Finding | Expr]] = {}
        for number, denial in enumerate(denials):
            most = _PATIENCE if cores else expr.INFINITY
            if (found := core([*says], denial, most)) is not None:
                cores[number] = found
            assert cores, "the search finds a solution that the first one did not"
        chosen = min(cores, key=lambda number: len(cores[number]))
        needed, asked, limit = cores[chosen], 0, solver.failures + _CONFLICTS

        def suffice(some: list[Finding | Expr]) -> bool:
            nonlocal asked, needed
            if set(needed) <= set(some):
                return True
            if (asked := asked + 1) > _QUESTIONS * cut_down or solver.failures > limit:
                return False
            kept = set(needed)
            found = core([item for item in some if item in kept], denials[chosen], _PATIENCE)
            needed = needed if found is None else found
            return found is not None

        fewest(
            sorted(needed, key=lambda x: not isinstance(x, Finding) or x.step is not None), suffice
        )
        cited = set(needed)
        parts = [part for x, part in self._conditions.items() if x in cited or x not in switches]
        used = [x for x in needed if isinstance(x, Finding)]
        return Argument(self._book, "search", "hard", parts, (), used), chosen


def _strengthened(x: Expr) -> Expr:
    """The same condition. A `distinct` that uses all its values also says that each has a place."""
    if x.op is Op.DISTINCT:
        values = range(min(a.lo for a in x.args), max(a.hi for a in x.args) + 1)
        if values.stop - values.start == len(x.args):
            return expr.and_([x, *(expr.or_(expr.eq(a, k) for a in x.args) for k in values)])
    return x
