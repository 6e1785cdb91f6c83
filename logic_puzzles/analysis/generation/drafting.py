"""Drafts a puzzle from a clue book: a random solution, all the clues that it admits, and then few.

Where a solution admits a clue in only some cells, as a loop does a pearl, even all of those may
leave it a rival. A local search then moves to a solution nearby that admits one more clue, in the
place where the two differ, until no rival is left.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from logic_puzzles.analysis.generation.clue_book import ClueBook
from logic_puzzles.analysis.generation.clue_table import Clues
from logic_puzzles.core import expr
from logic_puzzles.core.evaluator import Reading
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import State
from logic_puzzles.core.run import Run
from logic_puzzles.core.values import Token
from logic_puzzles.engines.cp import setter_model

Group = tuple[int, ...]  # cells that all hold a clue, or are all blank

_REPAIRS_A_CELL = 3
_MOST_GIVEN_UP = 3  # old clues, for the sake of one new group
_MOST_OFFERS = 8  # of a new group, that are tried before one more old clue is given up


class Draft(NamedTuple):
    solution: State
    clues: Clues


class NoSolution(Exception):
    """The rules have none, even without any clue."""


class Drafter:
    def __init__(self, book: ClueBook, groups: Sequence[Group], run: Run) -> None:
        self._entries, self._orders = book.entries, dict[Expr, list[Expr]]()
        self.groups = [group for group in groups if all(book.entries[cell] for cell in group)]
        clues = (condition for entry in book.entries for condition in entry.values())
        self.solver = setter_model(run, book.common, clues)
        self._lookups = list(map(_lookup, book.entries))

    def full(self, random: Random, is_good: Callable[[Draft], bool]) -> Draft | None:
        """A solution with all its clues, which leave it no rival, unless the local search fails.

        It goes on adding clues until they are also good enough for the caller.
        """
        self.solver.begin()
        if (solution := self.solver.random_solution(random)) is None:
            raise NoSolution
        clues: Clues = {}
        for _ in range(_REPAIRS_A_CELL * len(self._entries)):
            clues = self.admitted(solution, clues, random)
            if (rival := self.solver.other(solution, self.conditions(clues))) is not None:
                solution = self._repaired(solution, rival, clues, random)
            elif is_good(Draft(solution, clues)):
                return Draft(solution, clues)
            elif denser := self.denser(solution, clues, self.groups, random):
                solution = denser
            else:
                break
        return None

    def reading(self, state: State) -> Reading:
        return Reading(state, self._orders)

    def conditions(self, clues: Clues) -> list[Expr]:
        return [self._entries[cell][value] for cell, value in clues.items()]

    def _fitting(self, cell: int, read: Reading) -> Sequence[Token]:
        if lookup := self._lookups[cell]:
            return lookup[1].get(read.known(lookup[0]), ())
        return [value for value, condition in self._entries[cell].items() if read(condition)]

    def admitted(self, solution: State, earlier: Clues, random: Random) -> Clues:
        """A clue in every group of cells that admits one. The earlier ones stay where they fit."""
        read, clues = self.reading(solution), Clues()
        for group in self.groups:
            if all(fitting := [self._fitting(cell, read) for cell in group]):
                for cell, values in zip(group, fitting):
                    clues[cell] = (
                        earlier[cell] if earlier.get(cell) in values else random.choice(values)
                    )
        return clues

    @cached_property
    def _readers(self) -> dict[int, list[Group]]:
        """For each variable, the groups whose clues may read it."""
        readers = defaultdict(list)
        for group in self.groups:
            for number in expr.reads(*(x for cell in group for x in self._entries[cell].values())):
                readers[number].append(group)
        return readers

    def _repaired(self, solution: State, rival: State, clues: Clues, random: Random) -> State:
        """Changes the clues where the two differ, and gives a solution that the new ones admit."""
        differing = (n for n, (a, b) in enumerate(zip(solution, rival)) if a != b)
        near = sorted({group for n in differing for group in self._readers.get(n, ())})
        random.shuffle(near)
        ours, theirs = self.reading(solution), self.reading(rival)
        for cell in (cell for group in near for cell in group if cell in clues):
            for value in self._fitting(cell, ours):
                if not theirs(self._entries[cell][value]):
                    clues[cell] = value
                    return solution
        return self.denser(solution, clues, near, random) or rival

    def denser(
        self, solution: State, clues: Clues, groups: Sequence[Group], random: Random
    ) -> State | None:
        """Puts clues in one of these groups that is blank, and gives a solution to suit."""
        offers = [
            {cell: random.choice([*self._entries[cell]]) for cell in group}
            for group in groups
            if group[0] not in clues
            for _ in range(2)
        ]
        random.shuffle(offers)
        for spared in range(_MOST_GIVEN_UP + 1):
            for new in offers[:_MOST_OFFERS]:
                if found := self._making_room(solution, clues, new, spared, random):
                    clues.update(new)
                    return found
        return None

    def _making_room(
        self, solution: State, clues: Clues, new: Clues, spared: int, random: Random
    ) -> State | None:
        """A solution that admits the new clues, and all but so many of the old ones."""
        old = self.conditions({cell: x for cell, x in clues.items() if cell not in new})
        for _ in range(spared + 1):
            found, in_the_way = self.solver.nearby(solution, old, self.conditions(new))
            if found or not in_the_way:
                return found
            old.remove(random.choice(in_the_way))
        return None

    def thinned(self, full: Draft, random: Random, report: Callable[[str], object]) -> Draft:
        """The clues that are left when each group in a random order is dropped if it can be."""
        solution, clues = full
        groups = [group for group in self.groups if group[0] in clues]
        random.shuffle(groups)
        conditions = [[self._entries[cell][clues[cell]] for cell in group] for group in groups]
        kept = self.solver.thinned(solution, conditions, lambda n: report(f"{n} clues left to try"))
        return Draft(solution, {cell: clues[cell] for number in kept for cell in groups[number]})


def _lookup(entry: dict[Token, Expr]) -> tuple[Expr, dict[int, list[Token]]] | None:
    """If each clue of a cell gives a number to one expression: that, and the clues by number."""
    operands = {x.args[0] if x.op is Op.EQ else None for x in entry.values()}
    if len(operands) != 1 or (operand := operands.pop()) is None:
        return None
    values = defaultdict(list)
    for value, condition in entry.items():
        values[condition.data].append(value)
    return operand, values
