"""How hard a puzzle is: the least strength of reasoning that settles all its unknowns.

- *easy*: one rule instance at a time is enough, or those that share one flag, or a loop that
  would close too soon.
- *medium*: some candidates must also be ruled out by a few instances together, which refute them
  within two or three rounds.
- *hard*: a case must be followed further than that.

Each strength has one fixpoint, so the grade does not depend on the order of the steps.
"""

from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import starmap

from logic_puzzles.analysis.deduction.candidates import Candidates, Domains
from logic_puzzles.analysis.deduction.network import ENDLESS, Network, rounds_for, suppositions
from logic_puzzles.analysis.deduction.parts import PartMaker
from logic_puzzles.analysis.deduction.permutations import as_permutations
from logic_puzzles.analysis.deduction.table_grading import TableGrader
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr
from logic_puzzles.core.puzzle import Puzzle, State
from logic_puzzles.core.reasoning import Difficulty
from logic_puzzles.core.run import Run

__all__ = ["Difficulty", "Grader", "grade"]


def grade(puzzle: Puzzle, budget: Budget, solution: State) -> Difficulty:
    """The grade of a puzzle that has this one solution, and no objective."""
    rules = [puzzle.goal, *(rule.condition for rule in puzzle.rules)]
    return Grader(puzzle, rules, budget, solution).grade((), solution)


class Grader:
    """Grades many puzzles that have the same unknowns and `rules`, and differ in their clues."""

    def __init__(
        self,
        puzzle: Puzzle,
        rules: Iterable[Expr],
        budget: Budget,
        pivots: State | None = None,
        run: Run | None = None,
    ) -> None:
        """With a `run`, it may use machine code, which pays for very many questions."""
        self._candidates, self._shown = Candidates(puzzle.variables, pivots), puzzle.shown
        self._maker, self._budget = PartMaker(self._candidates, budget), budget
        self._rules = [part for rule in rules for part in self._maker.parts(rule)]
        self._network, self._permutations = Network(self._rules, budget), None
        if len(self._shown) == len(puzzle.variables):
            self._permutations = as_permutations(self._network.parts, self._candidates, budget)
        self._tables = run and TableGrader(run, self._network, self._candidates)
        self._true = lru_cache(1)(lambda state: [*starmap(self._candidates.bit, enumerate(state))])

    def grade(self, clues: Iterable[Expr], solution: State) -> Difficulty:
        """The grade of the puzzle with these clues, whose one solution is given."""
        return self._grade(clues, solution, "hard")

    def is_within(self, most: Difficulty, clues: Iterable[Expr], solution: State) -> bool:
        """Whether the grade is at most that. For easy or medium, it proves the solution unique."""
        return most == "hard" or self._grade(clues, solution, most) in ("easy", most)

    def _grade(self, clues: Iterable[Expr], solution: State, most: Difficulty) -> Difficulty:
        candidates, parts = self._candidates, [p for x in clues for p in self._maker.parts(x)]
        domains, lasting = candidates.full.copy(), []
        for part in parts:  # a given has its whole say at once, and leaves the network as it is
            if part.is_given:
                for number, kept in part.narrow(domains) or ():
                    domains[number] = kept
            else:
                lasting.append(part)
        true = self._true(solution)
        if self._permutations and not lasting:
            return self._permutations.grade(domains, true, most)
        if self._tables and self._tables.takes(lasting):
            deduce = self._tables.deduce
        else:
            network = Network(self._rules + lasting, self._budget) if lasting else self._network
            network.exhaust(domains, network.local)
            deduce = partial(self._deduce, network)
        level: Difficulty
        for level in "easy", "medium":
            deduce(domains, true, level)
            if self._is_settled(domains):
                return level
            if level == most:
                break
        return "hard"

    def _deduce(self, network: Network, domains: Domains, true: Domains, level: Difficulty) -> None:
        while not self._is_settled(domains) and self._sift(network, domains, true, level):
            pass

    def _sift(self, network: Network, domains: Domains, true: Domains, level: Difficulty) -> bool:
        """Tries each false candidate once at that level, and says whether anything came of it."""
        candidates, before = self._candidates, domains.copy()
        for supposed in suppositions(candidates, domains, true, level):
            number, candidate = supposed
            rounds = rounds_for(candidates, number, level)
            if (
                domains[number] & candidate
                and network.suppose(domains, supposed, rounds) == "conflict"
            ):
                domains[number] ^= candidate
                network.spread(domains, network.woken([number]))
        for number, candidate in network.suspects(domains, true) if domains == before else ():
            if network.suppose(domains, (number, candidate), ENDLESS, globally=True) == "conflict":
                domains[number] ^= candidate
                network.spread(domains, network.woken([number]))
                break
        if domains != before:
            network.exhaust(domains, ())
        return domains != before

    def _is_settled(self, domains: Domains) -> bool:
        return not any(domains[number] & domains[number] - 1 for number in self._shown)
