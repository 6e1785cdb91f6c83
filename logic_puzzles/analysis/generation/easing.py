"""Chooses clues that keep a puzzle within a grade, and of which none is spare all the same.

Clues that are dropped at random nearly always leave a large puzzle hard. So here one is dropped
only if the grade allows. That leaves some clues *spare*: the grade needs them, but uniqueness does
not. A local search trades those away. It adds some clues near one, drops what it then can, and
keeps the change unless more clues are spare than before. Where that makes no headway, it changes
the solution in that place too, and in time accepts a small setback for that.

A change seldom alters which clues are needed far from it, so only those near it are asked about. In
the end, each clue that is left has a rival to show that it is needed.
"""

from collections.abc import Callable, Iterable, Sequence
from math import dist
from random import Random
from typing import NamedTuple

from logic_puzzles.analysis.generation.clue_table import Clues
from logic_puzzles.analysis.generation.drafting import Draft, Drafter, Group
from logic_puzzles.core import expr
from logic_puzzles.core.puzzle import State

_NEAR = 20  # groups of cells, which are the neighbourhood of a spare one
_MOST_ADDED = 3  # groups, in one trade
_RESHAPE_AFTER = 4  # trades in a row that do not lower the least number of spare groups
_SETBACK_AFTER = 15  # the same, for each more spare group that a new solution may then leave
_MOST_SETBACK = 3
_PATIENCE = 300  # the same, after which it gives up
_REVIEWS = 30  # of the guesses, each of which may find some more clues spare


class _Choice(NamedTuple):
    solution: State
    admitted: Clues  # all that the solution admits. The groups below are those that are held.
    needed: dict[Group, State | None]  # each with a rival that only it rules out, or a guess
    spare: list[Group]  # when they were last asked about


class Easing:
    def __init__(
        self,
        drafter: Drafter,
        width: int,
        is_easy_enough: Callable[[Draft], bool],
        random: Random,
    ) -> None:
        self._drafter, self._width, self._random = drafter, width, random
        self._is_easy_enough = is_easy_enough

    def thinned(self, full: Draft) -> Draft:
        """Drops what the grade allows from a solution's clues, which must be easy enough."""
        kept = self._kept(_Choice(*full, {}, []), self._shuffled(self._held(full)))
        return Draft(full.solution, _only(full.clues, kept))

    def _held(self, draft: Draft) -> list[Group]:
        return [group for group in self._drafter.groups if group[0] in draft.clues]

    def minimal(self, full: Draft, thinned: Draft, report: Callable[[str], object]) -> Draft | None:
        """Trades the spare clues away. It may give up."""
        choice: _Choice | None = self._asked_again(_Choice(*full, {}, []), self._held(thinned))
        for _ in range(_REVIEWS):
            if not (choice := choice and self._without_spare(choice, report)):
                break
            guessed = [group for group, rival in choice.needed.items() if rival is None]
            if not (choice := self._asked_again(choice, guessed)).spare:
                return Draft(choice.solution, _only(choice.admitted, choice.needed))
        return None

    def _without_spare(self, choice: _Choice, report: Callable[[str], object]) -> _Choice | None:
        failures, least = 0, len(choice.spare)
        while choice.spare:
            centre = self._random.choice(choice.spare)
            if centre not in (choice := self._asked_again(choice, [centre])).spare:
                continue
            if (most := len(choice.spare)) < least:
                failures, least = 0, most
            if (failures := failures + 1) > _PATIENCE:
                return None
            report(f"{most} spare clues left to trade")
            if failures <= _RESHAPE_AFTER or failures % 2:
                changed = self._traded(choice, self._near(centre))
            else:
                changed = self._reshaped(choice, self._near(centre))
                most = max(most, least + min(failures // _SETBACK_AFTER, _MOST_SETBACK))
            if changed and len(changed.spare) <= most:
                choice = changed
        return choice

    def _shuffled(self, groups: Iterable[Group]) -> list[Group]:
        ordered = sorted(groups)
        return self._random.sample(ordered, len(ordered))

    def _near(self, centre: Group) -> list[Group]:
        def distance(group: Group) -> float:
            return min(dist(divmod(centre[0], self._width), divmod(n, self._width)) for n in group)

        return sorted(self._shuffled(self._drafter.groups), key=distance)[:_NEAR]

    def _traded(self, choice: _Choice, near: list[Group]) -> _Choice | None:
        drafter, held = self._drafter, [*choice.needed, *choice.spare]
        free = [group for group in near if group[0] in choice.admitted and group not in held]
        added = self._shuffled(free)[: self._random.randint(1, _MOST_ADDED)]
        new = drafter.conditions(_only(choice.admitted, added))
        freed = [
            group
            for group, rival in choice.needed.items()
            if (not all(map(drafter.reading(rival), new)) if rival else group in near)
        ]
        order = self._shuffled([*freed, *(group for group in choice.spare if group in near)])
        kept = self._kept(choice, order, added)
        if len(kept) == len(order):
            return None
        choice = _less(choice, order)
        return self._asked_again(choice, kept + self._kept(choice, added, kept))

    def _reshaped(self, choice: _Choice, near: list[Group]) -> _Choice | None:
        """The new solution admits one more clue near there, or else it breaks one."""
        drafter, old, random = self._drafter, dict(choice.admitted), self._random
        loose = near[: random.randint(1, len(near))]
        if random.getrandbits(1) or not (
            solution := drafter.denser(choice.solution, old, loose, random)
        ):
            cell = random.choice([group[0] for group in loose if group[0] in old])
            kept = {n: x for n, x in old.items() if all(n not in group for group in loose)}
            broken = [expr.not_(x) for x in drafter.conditions({cell: old[cell]})]
            solution = drafter.solver.nearby(choice.solution, drafter.conditions(kept), broken)[0]
        if solution is None:
            return None
        admitted = drafter.admitted(solution, old, self._random)
        fresh = {*near, *(g for g in drafter.groups if admitted.get(g[0]) != old.get(g[0]))}
        held = [g for g in {*fresh, *choice.needed, *choice.spare} if g[0] in admitted]
        if not self._is_easy_enough(Draft(solution, _only(admitted, held))):
            return None
        order = self._shuffled(g for g in held if g in fresh)
        needed: dict[Group, State | None] = {g: None for g in choice.needed if g not in fresh}
        spare = [group for group in choice.spare if group not in fresh]
        choice = _Choice(solution, admitted, needed, spare)
        return self._asked_again(choice, self._kept(choice, order))

    def _kept(
        self, choice: _Choice, order: Sequence[Group], more: Sequence[Group] = ()
    ) -> list[Group]:
        """Those that stay when each in the `order` is dropped if the grade allows.

        The `more` are held meanwhile, besides those of the choice.
        """
        clues, kept = _only(choice.admitted, {*choice.needed, *choice.spare, *order, *more}), []
        for group in order:
            if self._is_easy_enough(Draft(choice.solution, fewer := without(clues, group))):
                clues = fewer
            else:
                kept.append(group)
        return kept

    def _asked_again(self, choice: _Choice, groups: Sequence[Group]) -> _Choice:
        """Holds these groups, and finds out of each whether it is needed."""
        solution, admitted, needed, spare = _less(choice, groups)
        conditions, solver = self._drafter.conditions, self._drafter.solver
        rest = conditions(_only(admitted, [*needed, *spare]))  # first, as they are always assumed
        for group in groups:
            others = conditions(_only(admitted, (other for other in groups if other != group)))
            if rival := solver.rival(solution, conditions(_only(admitted, [group])), rest + others):
                needed[group] = rival
            else:
                spare.append(group)
        return _Choice(solution, admitted, needed, spare)


def _less(choice: _Choice, groups: Iterable[Group]) -> _Choice:
    gone = set(groups)
    needed = {group: rival for group, rival in choice.needed.items() if group not in gone}
    return choice._replace(needed=needed, spare=[g for g in choice.spare if g not in gone])


def _only(clues: Clues, groups: Iterable[Group]) -> Clues:
    return {cell: clues[cell] for group in sorted(groups) for cell in group}


def without(clues: Clues, group: Group) -> Clues:
    return {cell: value for cell, value in clues.items() if cell not in group}
