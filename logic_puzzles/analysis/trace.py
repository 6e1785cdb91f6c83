"""Chronological backtracking, told event by event.

This is a depth-first search of its own over the evaluator, in the order of the strategy `dfs`. The
engines have no hooks for it, so it costs them nothing.
"""

from collections.abc import Iterator
from typing import Any, Unpack

from logic_puzzles.analysis.stepper import Stepper, stepper_for
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.evaluator import Objection, Reading
from logic_puzzles.core.expr import Expr
from logic_puzzles.core.insight import Event, Kind
from logic_puzzles.core.keywords import public
from logic_puzzles.core.options import LimitKeywords
from logic_puzzles.core.puzzle import Puzzle


@public()
def trace(
    puzzle: Puzzle, *, cutoff: str | None = None, **limits: Unpack[LimitKeywords]
) -> Iterator[Event]:
    """Each attempt of a depth-first search for all solutions, made only when it is asked for.

    Without moves, the attempts are values for the unknowns in order. Raises `Stopped` at a limit.

    Args:
        cutoff: A condition, such as "steps > 20". Every state in which it holds is abandoned.
    """
    cut = None if cutoff is None else puzzle.source.cutoff(cutoff)
    return events(puzzle, cut, Budget(limits.get("time_limit"), limits.get("memory_limit")))


def events(puzzle: Puzzle, cut: Expr | None, budget: Budget) -> Iterator[Event]:
    stepper = stepper_for(puzzle, budget=budget)
    yield _event("start", stepper)
    if objection := stepper.false_start() or _cut_off(stepper, cut):
        yield _event("refused", stepper, None, objection)
        return
    if stepper.solved():
        yield _event("solution", stepper)
    untried = [iter(stepper.choices())]
    while untried:
        budget.check()
        choice = next(untried[-1], None)
        if choice is None:
            untried.pop()
            if untried:
                yield _event("back", stepper, stepper.retreat())
        elif objection := _advance(stepper, choice, cut):
            yield _event("refused" if objection.rule else "seen", stepper, choice, objection)
        else:
            yield _event("move", stepper, choice)
            if stepper.solved():
                yield _event("solution", stepper)
                for depth, made in enumerate(stepper.made):
                    if stepper.is_incidental(made):
                        untried[depth] = iter(())
            untried.append(iter(stepper.choices()))


def _advance(stepper: Stepper[Any], choice: object, cut: Expr | None) -> Objection | None:
    if objection := stepper.advance(choice):
        return objection
    if objection := _cut_off(stepper, cut):
        stepper.retreat()
    return objection


def _cut_off(stepper: Stepper[Any], cut: Expr | None) -> Objection | None:
    steps = len(stepper.made) if stepper.puzzle.has_moves else 0
    if cut and None not in stepper.path[-1] and Reading((*stepper.state, steps))(cut):
        return Objection("cut-off", "it is past the cut-off", stepper.state)
    return None


def _event(
    kind: Kind, stepper: Stepper[Any], choice: object = None, objection: Objection | None = None
) -> Event:
    move = None if choice is None else stepper.label(choice)
    rule, reason, tried = objection or (None, None, None)
    value = stepper.value() if kind == "solution" else None
    return Event(
        kind, len(stepper.made), move, rule, reason, value, stepper.puzzle, stepper.path[-1], tried
    )
