"""Finds the moves that can never be made, a likely cause of a surprising `unsolvable`.

Three tests are used, each of which proves what it says. Grounding has already found the actions
that no state at all allows. If few states can be reached, all of them are visited. If many can,
each action that has not been seen is simplified with the variables that no move changes. The last
two tests stop after a fixed amount of work, so in a large puzzle they may miss a move.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import PuzzleError, Stopped
from logic_puzzles.core.evaluator import Evaluator
from logic_puzzles.core.expr import FALSE, Expr, Substitution
from logic_puzzles.core.puzzle import Move, Obstacle, Puzzle, State
from logic_puzzles.core.words import plural

_WORK = 30_000  # nodes of expressions, for each test: some hundredths of a second
_SECONDS = 0.5  # after which a loop in a move is given up
_NOTES = 6
_NAMES = 20


def notes_on_idle_moves(puzzle: Puzzle) -> list[str]:
    """A few sentences that name those moves, each with its reason. Whole moves come first."""
    if puzzle.start is None:
        return []
    obstacles = list(puzzle.obstacles)
    with suppress(PuzzleError, Stopped):  # an overflow, say, or a loop that takes long
        obstacles += _Finder(puzzle, puzzle.start).obstacles()
    usable = Counter(action.name for action in puzzle.actions)
    choices = usable.copy()
    for obstacle in obstacles:
        usable[obstacle.move] -= obstacle.choices
    obstacles.sort(key=lambda obstacle: usable[obstacle.move] > 0)
    notes = [_sentence(each, choices[each.move]) for each in obstacles[:_NOTES]]
    if rest := list(dict.fromkeys(f"`{each.move}`" for each in obstacles[_NOTES:])):
        more = f" and {len(rest) - _NAMES:,} more" if len(rest) > _NAMES else ""
        notes.append(
            f"some or all choices of {', '.join(rest[:_NAMES])}{more} can never be made either"
        )
    return notes


def _sentence(obstacle: Obstacle, choices: int) -> str:
    move, example, count, reason = obstacle
    if count <= 1:
        return f"`{example}` can never be made: {reason}"
    which = f"`{move}`" if count == choices else f"{count:,} of the {choices:,} choices of `{move}`"
    return f"{which} can never be made; for `{example}`, {reason}"


def _size(roots: Iterable[Expr]) -> int:
    return sum(1 for _ in islice(expr.walk(roots), _WORK))


def _expressions(move: Move) -> list[Expr]:
    return [move.guard, *(value for _, value in move.effects)]


class _Finder:
    def __init__(self, puzzle: Puzzle, start: State) -> None:
        self._puzzle, self._start = puzzle, start
        self._evaluator = Evaluator(puzzle, Budget(_SECONDS))
        self._cases: dict[int, list[Move]] = {}
        for move in puzzle.moves:
            if move.guard is not FALSE:
                self._cases.setdefault(move.action, []).append(move)
        self._unseen = dict.fromkeys(self._cases)  # the actions not yet known to be available
        self._rule_size = _size([puzzle.safe, puzzle.goal]) + len(start) // 8

    def obstacles(self) -> list[Obstacle]:
        if self._evaluator.judge(self._start).broken:
            return []
        states = self._explore()
        found: dict[str, list[int]] = {}
        for action in self._unseen if states else self._ruled_out():
            found.setdefault(self._puzzle.actions[action].name, []).append(action)
        return [
            Obstacle(
                name, self._puzzle.actions[first].label, 1 + len(rest), self._why(first, states)
            )
            for name, (first, *rest) in found.items()
        ]

    def _explore(self) -> int | None:
        """The number of states that can be reached, unless there are too many to visit."""
        size = cache(lambda a: len(self._cases[a]) // 4 + _size(_expressions(self._cases[a][0])))
        seen, waiting, work = {self._start}, [self._start], 0
        for state in waiting:
            for action in self._cases:
                work += 4 + size(action)
                if work > _WORK or not self._unseen:
                    return None
                if step := self._evaluator.attempt(state, action):
                    work += self._rule_size * (step.state not in seen)
                    if not self._evaluator.judge(step.state).broken:
                        self._unseen.pop(action, None)
                        if step.state not in seen:
                            seen.add(step.state)
                            waiting.append(step.state)
        return len(seen)

    def _ruled_out(self) -> Iterator[int]:
        """The actions whose guard is false, or that break a rule, whatever the moves change."""
        changed = {number for move in self._puzzle.moves for number, _ in move.effects}
        fixed = {n: expr.const(code) for n, code in enumerate(self._start) if n not in changed}
        simplify, safe, work = Substitution(fixed), self._puzzle.safe, 0
        for action in self._unseen:
            for move in self._cases[action]:
                work += 4 * (self._rule_size + _size(_expressions(move)))
                if work > _WORK:
                    return
                allowed = expr.and_((move.guard, Substitution(dict(move.effects))(safe)))
                if simplify(allowed) is not FALSE:
                    break
            else:
                yield action

    def _why(self, action: int, states: int | None) -> str:
        refusal = self._evaluator.refusal(self._start, action)
        assert refusal
        if states == 1:
            return f"at the start, {refusal.reason}"
        which = f"the {plural(states, 'state')}" if states else "the states"
        return f"none of {which} that can be reached allows it (at the start, {refusal.reason})"
