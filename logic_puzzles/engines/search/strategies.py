"""Finds the best plan: the search strategies by name, and the choice among them."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.errors import Stopped, Unsupported
from logic_puzzles.core.evaluator import Reading
from logic_puzzles.core.expr import Expr
from logic_puzzles.core.puzzle import Puzzle
from logic_puzzles.core.run import Run
from logic_puzzles.core.scheduler import Contender, Scheduler, Task, finish
from logic_puzzles.core.schemas import lifted
from logic_puzzles.engines.search.best_first import BestFirst, beam_search
from logic_puzzles.engines.search.breadth_first import breadth_first_search, has_unit_prices
from logic_puzzles.engines.search.canonical import Symmetry
from logic_puzzles.engines.search.deepening import branch_and_bound, every_plan, ida_star, memoised
from logic_puzzles.engines.search.estimates import (
    UNPROVED,
    EstimateProver,
    check_estimate,
    for_at_most,
)
from logic_puzzles.engines.search.methods import selected
from logic_puzzles.engines.search.portfolio import Formulation, search_with_methods
from logic_puzzles.engines.search.problem import SearchProblem
from logic_puzzles.engines.search.visits import binding_groups, remembering
from logic_puzzles.jit import work_time

_FEW_STATES = 2000  # possible ones, up to which no symmetry is worth looking for
_TRIAL_STATES = 150_000  # that A* generates before `auto` asks whether IDA* would do better
_TREE_LIKE = 0.42  # the share of them that must still be on the open list
_A_STAR_SHARE = 0.02  # of the time after that, so that an unsolvable puzzle still comes to an end
_A_STAR_DELAY = 2.5  # seconds that IDA* first has to itself

# CPU seconds for the proof that an estimate is consistent, and for a search without the estimate.
_PROVE_AFTER = 0.1  # of guided search, after which a bound is worth having before the end
_FIRST_ATTEMPT = 1.0
_LEAST_PATIENCE = 2.0  # for the search without it, and again for a second attempt at the proof
_PATIENCE = 2  # or so many times what the guided search took, if that is more


def _best_first(problem: SearchProblem) -> Task[None]:
    """Breadth-first search where prices do not matter, and otherwise Dijkstra's algorithm or A*."""
    if problem.space.has_objective or (
        has_unit_prices(problem.puzzle) and not problem.uses_estimate
    ):
        return breadth_first_search(problem)
    chosen_by_user = problem.run.options.strategy == "best-first"
    if problem.uses_estimate and not chosen_by_user and not problem.symmetric:
        return _a_star_or_ida_star(problem)
    return BestFirst(problem).a_star()


def _a_star_or_ida_star(problem: SearchProblem) -> Task[None]:
    """A*, which hands over to IDA* if states seldom repeat, or once the memory is full."""
    first = BestFirst(problem)
    a_star, tree_like = first.a_star(), False
    try:
        for _ in a_star:
            growing = first.open_size > _TREE_LIKE * len(first.states) > _TREE_LIKE * _TRIAL_STATES
            if tree_like := growing and problem.space.least_price > 0:
                break
            yield
        else:
            return
    except Stopped as stop:
        if stop.reason != "memory_limit":
            raise
        a_star.close()
    del first  # so that A*'s memory is freed when its task ends
    contenders = [Contender(_to_the_end(ida_star(problem, tree_like)), "ida")]
    if tree_like:
        task = _to_the_end(a_star)
        contenders.append(Contender(task, None, _A_STAR_SHARE, _A_STAR_DELAY, expendable=True))
    yield from Scheduler(problem.run, contenders).turns()


def _to_the_end(search: Task[None]) -> Task[bool]:
    yield from search
    return True


class Strategy(NamedTuple):
    search: Callable[[SearchProblem], Task[None]]
    informed: bool = False  # whether it uses a heuristic
    graph_search: bool = False  # whether it merges two paths that lead to the same state
    symmetric: bool = False  # and two states that differ only in interchangeable variables


_STRATEGIES = {
    "dfs": Strategy(every_plan),
    "memo": Strategy(memoised, graph_search=True),
    "best-first": Strategy(_best_first, informed=True, graph_search=True, symmetric=True),
    "ida": Strategy(ida_star, informed=True),
    "branch-and-bound": Strategy(branch_and_bound, informed=True),
    "beam": Strategy(beam_search, informed=True, graph_search=True, symmetric=True),
}


def solve(run: Run) -> None:
    puzzle, name = run.puzzle, run.options.strategy
    if name not in _STRATEGIES:
        name = "branch-and-bound" if binding_groups(puzzle) else "best-first"
    if name == "ida" and puzzle.loss:
        raise Unsupported("IDA* deepens by price, which does not count under an objective")
    strategy, run.strategy = _STRATEGIES[name], name
    if not may_start(run):
        return
    assert puzzle.start is not None
    guided = bool(puzzle.estimate and strategy.informed)
    if run.evaluator.judge(puzzle.start).is_goal:
        if guided:
            check_estimate(run, ())
        run.offer(())
        if not puzzle.loss:
            return
    if (bound := _evident_bound(puzzle)) is not None:
        run.prove(bound)
    if guided:
        _solve_with_estimate(run, strategy)
    else:
        _search(run, strategy, puzzle.loss if name == "beam" else None)


def may_start(run: Run) -> bool:
    """Whether the start is safe. Raises `Stopped` if the cut-off abandons it."""
    start = run.puzzle.start
    assert start is not None
    if run.evaluator.judge(start).broken:
        return False
    if run.cutoff and Reading((*start, 0))(run.cutoff):
        raise Stopped("cutoff")
    return True


def _evident_bound(puzzle: Puzzle) -> int | None:
    """A bound that needs no search, on the loss of plans with at least one move."""
    if not puzzle.loss:
        return min((move.price.lo for move in lifted(puzzle.moves)), default=0)
    # Arithmetic that may overflow has been clamped, so its range says nothing of its true value.
    read = expr.reads(puzzle.loss)
    may_overflow = not read.isdisjoint(expr.reads(*(fault.condition for fault in puzzle.faults)))
    if may_overflow or any(puzzle.variables[number].unbounded for number in read):
        return None
    return puzzle.loss.lo


def _problem(run: Run, strategy: Strategy, heuristic: Expr | None) -> SearchProblem:
    puzzle = remembering(run.puzzle, run.budget) if strategy.graph_search else run.puzzle
    return SearchProblem(run, puzzle, heuristic, _symmetric(run, strategy, heuristic))


def _symmetric(run: Run, strategy: Strategy, heuristic: Expr | None) -> Symmetry | None:
    """Interchangeable variables are looked for at once, which costs less than to start again."""
    selection, puzzle = selected(run.options.derive), run.puzzle
    if not strategy.symmetric or "symmetry" not in selection.names:
        return None
    if prod(v.hi - v.lo + 1 for v in puzzle.variables) <= _FEW_STATES and not selection.forced:
        return None
    from logic_puzzles.engines.search.derived.symmetry import interchangeable

    if symmetry := interchangeable(puzzle, (heuristic, run.cutoff), run.budget):
        run.derived["symmetry"] = symmetry.phrase
    return symmetry


def _search(run: Run, strategy: Strategy, heuristic: Expr | None) -> None:
    if run.options.strategy != "auto" or run.cutoff or binding_groups(run.puzzle):
        finish(_to_conclusion(strategy, _problem(run, strategy, heuristic)))
        return
    formulation = Formulation(run, _symmetric(run, strategy, None))
    finish(search_with_methods(formulation, lambda own: _to_conclusion(strategy, own.problem)))


def _to_conclusion(strategy: Strategy, problem: SearchProblem) -> Task[bool]:
    yield from strategy.search(problem)
    problem.conclude()
    return True


def _solve_with_estimate(run: Run, strategy: Strategy) -> None:
    """Finds a plan with the estimate. Proves it best by proving the estimate, or without it."""
    prover, began = EstimateProver(run), work_time()
    _guided_search(run, strategy, prover)
    if run.best:  # which a derived method may have found
        check_estimate(run, run.best.answer)
    patience = max(_LEAST_PATIENCE, _PATIENCE * (work_time() - began))
    # With no plan to beat, the estimate has pruned nothing.
    if run.best is None or run.proved or prover.attempt(_FIRST_ATTEMPT):
        return
    try:
        if not (_blind_search(run, strategy, patience) or prover.attempt(patience)):
            raise Stopped(UNPROVED)
    except Stopped:
        if not run.proved:
            run.notes.append(prover.note)
        raise


def _guided_search(run: Run, strategy: Strategy, prover: EstimateProver) -> None:
    """Searches as if the estimate were admissible. Its bounds count only once that is proved."""
    problem = _problem(run, strategy, run.puzzle.estimate)
    due = work_time() + _PROVE_AFTER
    try:
        problem.prove(problem.start_h)
        search = _to_conclusion(strategy, problem)
        for _ in search_with_methods(Formulation(run), lambda _: _same(search), is_guided=True):
            if not prover.has_begun and work_time() > due and prover.attempt(_FIRST_ATTEMPT):
                problem.publish_bound()
    except Stopped as stop:
        if stop.reason in ("target", "width", "cutoff") and prover.attempt(_FIRST_ATTEMPT):
            problem.publish_bound()
        raise


def _same(search: Task[bool]) -> Task[bool]:
    """Goes on with a search, which is not closed with this task when the puzzle is rewritten."""
    try:
        next(search)
        while True:
            try:
                yield
            except Stopped as stop:
                search.throw(stop)
            else:
                next(search)
    except StopIteration:
        return True


def _blind_search(run: Run, guided: Strategy, seconds: float) -> bool:
    """Looks for a better plan without the estimate, and says whether it covered them all."""
    on_paths = binding_groups(run.puzzle) and not guided.graph_search
    complete = False
    with for_at_most(seconds, run.budget):
        _search(run, _STRATEGIES["branch-and-bound" if on_paths else "best-first"], None)
        complete = True
    assert run.best
    check_estimate(run, run.best.answer)  # a better plan shows where the estimate is too high
    return complete
