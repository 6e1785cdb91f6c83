"""The CP-SAT engine: the ground rules translated for OR-Tools' solver, in one of three forms."""

from collections.abc import Generator
from contextlib import closing

from logic_puzzles.core.errors import Unsupported
from logic_puzzles.core.puzzle import Answer
from logic_puzzles.core.route import as_route
from logic_puzzles.core.run import Run
from logic_puzzles.engines.cpsat.plans import Plans
from logic_puzzles.engines.cpsat.routes import Routes
from logic_puzzles.engines.cpsat.unknowns import Unknowns


def solve(run: Run) -> None:
    _form(run).solve()


def answers(run: Run, loss: int | None) -> Generator[Answer, None, None]:
    seen: set[Answer] = set()  # a route comes again when its model is tightened
    with closing(_form(run).answers(loss)) as found:
        for answer in found:
            if answer not in seen:
                seen.add(answer)
                yield answer


def count(run: Run, loss: int | None) -> int:
    before = run.counted
    with closing(answers(run, loss)) as found:
        for _ in found:
            run.counted += 1
    return run.counted - before


def _form(run: Run) -> Unknowns | Routes | Plans:
    if run.cutoff is not None:
        raise Unsupported("the cpsat engine takes no cut-off", hint="use the backtracking engine")
    if run.options.strategy != "auto":
        raise Unsupported("the cpsat engine has no strategies", hint="use the backtracking engine")
    form: Unknowns | Routes | Plans
    if not run.puzzle.has_moves:
        form = Unknowns(run)
    elif route := as_route(run.puzzle, run.budget):
        form = Routes(run, route)
    else:
        form = Plans(run)
    run.strategy = form.strategy
    return form
