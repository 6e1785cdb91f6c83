"""Puzzles without moves, by constraint programming with clause learning (lazy clause generation).

`flattening` turns the rules into variables, `clauses` and `propagators`, which `builder` lays out
in a `store`. One `kernel` searches any store, depth first or by learning, so nothing is compiled
for a particular puzzle. A `search` drives the kernel on a `model`, and a `race` of two searches
serves `solving` and `counting`. `incremental` answers many questions about one model,
`many` is the quickest way through thousands of easy ones, and `setter` makes puzzles.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from logic_puzzles.core import expr
from logic_puzzles.core.errors import Unsupported
from logic_puzzles.core.expr import Expr
from logic_puzzles.core.puzzle import Answer
from logic_puzzles.core.run import Run
from logic_puzzles.engines.cp import solving
from logic_puzzles.engines.cp.model import CpModel

if TYPE_CHECKING:
    from logic_puzzles.engines.cp.incremental import IncrementalSolver
    from logic_puzzles.engines.cp.setter import SetterSolver
    from logic_puzzles.engines.cp.sifting import TableSifter

# For each question, which is a list of clues: its solutions counted up to a number, and the first
# of them; or None if the search was given up.
Replies = Callable[[Sequence[Sequence[Expr]], int], Iterator[tuple[int, Answer] | None]]

_STRATEGIES = ("auto", "dfs", "branch-and-bound")


def solve(run: Run) -> None:
    variables, conditions, loss = _begin(run, None)
    if loss:
        run.strategy = "branch-and-bound"
        solving.minimize(run, variables, conditions, loss)
    elif (answer := solving.find(CpModel(run, variables, conditions))) is not None:
        run.offer(answer)


def answers(run: Run, loss: int | None) -> Iterator[Answer]:
    variables, conditions, objective = _begin(run, loss)
    return solving.answers(CpModel(run, variables, conditions, None if loss is None else objective))


def count(run: Run, loss: int | None) -> int:
    from logic_puzzles.engines.cp import counting

    variables, conditions, objective = _begin(run, loss)
    return counting.count(run, variables, conditions, None if loss is None else objective)


def shared_model(run: Run, rules: Sequence[Expr], clues: Iterable[Expr]) -> Replies:
    """Lays the rules out once, for many questions that each add some of the clues to them."""
    from logic_puzzles.engines.cp.many import ManySolver

    variables = [run.puzzle.var(i) for i in range(len(run.puzzle.variables))]
    return ManySolver(run, variables, rules, clues).replies


def setter_model(run: Run, rules: Sequence[Expr], clues: Iterable[Expr]) -> "SetterSolver":
    """Lays the rules out once, for the questions by which puzzles are made of the clues."""
    from logic_puzzles.engines.cp.setter import SetterSolver

    return SetterSolver(run, rules, clues)


def switched_model(
    run: Run, rules: Sequence[Expr], switches: Sequence[Expr]
) -> "IncrementalSolver":
    """Lays the rules out once, for questions that assume some switches and values, with cores."""
    from logic_puzzles.engines.cp.incremental import IncrementalSolver

    variables = [run.puzzle.var(i) for i in range(len(run.puzzle.variables))]
    return IncrementalSolver(run, variables, rules, switches)


def table_sifter(run: Run, full: Sequence[int], few: int) -> "TableSifter":
    """For many questions about what follows from some tables with no search."""
    from logic_puzzles.engines.cp.sifting import TableSifter

    return TableSifter(run, full, few)


def _begin(run: Run, loss: int | None) -> tuple[list[Expr], list[Expr], Expr | None]:
    """The variables, the conditions on them and the objective, if the options allow a search."""
    puzzle, strategy = run.puzzle, run.options.strategy
    if strategy not in _STRATEGIES:
        hint = f"choose from {', '.join(_STRATEGIES)}"
        raise Unsupported(f"the strategy `{strategy}` needs a puzzle with moves", hint=hint)
    if run.cutoff:
        raise Unsupported("a cut-off needs a puzzle with moves", hint="write it as a `require`")
    run.strategy = "dfs"
    conditions = [puzzle.safe, puzzle.goal]
    if puzzle.loss and loss is not None:
        conditions.append(expr.eq(puzzle.loss, loss))
    variables = [puzzle.var(i) for i in range(len(puzzle.variables))]
    return variables, [*expr.conjuncts(expr.and_(conditions))], puzzle.loss
