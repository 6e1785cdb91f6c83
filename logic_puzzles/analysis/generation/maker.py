"""Makes one puzzle from each number of an attempt, and confirms it from its printed text."""

from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from logic_puzzles.analysis.deduction.candidates import is_wide
from logic_puzzles.analysis.deduction.grading import Difficulty, Grader, grade
from logic_puzzles.analysis.generation import loosening
from logic_puzzles.analysis.generation.clue_book import open_book
from logic_puzzles.analysis.generation.clue_table import Clues, ClueTable
from logic_puzzles.analysis.generation.drafting import Draft, Drafter, Group, NoSolution
from logic_puzzles.analysis.generation.easing import Easing, without
from logic_puzzles.analysis.generation.questions import any_solution, count_to_two
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import Expr, conjuncts
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.options import Options, Tier
from logic_puzzles.core.puzzle import State
from logic_puzzles.core.run import Run
from logic_puzzles.language.inputs.shapes import Size
from logic_puzzles.language.text import Text

_REDRAFTS = 20  # of a puzzle, if the rules themselves do not bear the book out
_THINNINGS = 2  # at random, before the clues are chosen for the grade
_FEW_GROUPS = 100  # of cells. With more, a random thinning is hardly ever easy or medium.


class Order(NamedTuple):
    """All that decides the puzzles, in a form that can be sent to another process."""

    rules: Text
    fixed: Mapping[str, object]
    name: str  # of the parameter to fill
    size: Size | None
    symmetric: bool
    difficulty: Difficulty | None
    allow_spare: bool  # clues that the grade needs, although uniqueness does not
    seed: int
    tier: Tier


class GeneratedPuzzle(NamedTuple):
    """A puzzle with exactly one solution, and no clue to spare unless that was allowed."""

    clues: str  # the table, as `load` and `--set` read it
    difficulty: Difficulty


class PuzzleMaker:
    """Making one raises a `PuzzleError` that says why, if the rules are of the wrong kind."""

    def __init__(self, order: Order, budget: Budget) -> None:
        self.order, self.activity, self._budget = order, "reading the rules", budget
        self._is_bounded = order.difficulty in ("easy", "medium")
        self._options = Options(engine="backtracking", threads=1, tier=order.tier)
        self._table = table = ClueTable(order.rules, order.fixed, order.name, order.size, budget)
        if not table.usual:
            hint = 'list them in its declaration, as in `table(1..9)` or `table("wb")`'
            raise PuzzleError(f"there is no telling which clues `{table.name}` may hold", hint=hint)
        last = table.cells[-1]
        groups = ({cell, last - cell} if order.symmetric else {cell} for cell in table.cells)
        self._groups: list[Group] = list(dict.fromkeys(tuple(sorted(group)) for group in groups))
        self._book = book = open_book(table, budget)
        if not (book and book.is_local):
            loosening.refuse_unless_loosening(table, Options(tier=order.tier), budget)
        self._run = book and Run(book.sample, self._options, budget)
        self._drafter = book and self._run and Drafter(book, self._groups, self._run)

    def attempt(self, number: int, budget: Budget) -> GeneratedPuzzle | str:
        """A puzzle that depends only on the order and the number, or else what went wrong."""
        if budget is not self._budget:
            self._budget = budget
            vars(self).pop("_grader", None)  # it holds on to the old one
        if self._run:
            self._run.budget = budget
        random = Random(f"{self.order.seed} {number}")
        try:
            clues, difficulty = self._clues(random)
        except NoSolution:
            height, width = self._table.size
            message = f"the rules have no solution at the size {height}x{width}, even without clues"
            raise PuzzleError(message, hint="`explain` says which of them clash") from None
        if clues is None:
            grade_too = " at that grade" if self.order.difficulty else ""
            return f"no clues could be found that leave one solution{grade_too}"
        self.activity = "confirming a puzzle"
        try:
            text, puzzle = self._table.printed(clues, budget)
        except PuzzleError as error:
            return error.message
        if (count := count_to_two(puzzle, self._options, budget)) != 1:
            raise AssertionError(f"a new puzzle has {count} solutions, as it is printed:\n{text}")
        if difficulty is None:
            self.activity = "grading a puzzle"
            difficulty = grade(puzzle, budget, any_solution(puzzle, self._options, budget) or ())
        return GeneratedPuzzle(text, difficulty)

    def _report(self, activity: str) -> None:
        self.activity = activity

    def _count(self, clues: Clues) -> int:
        """Clues that are an error have no solution."""
        try:
            puzzle = self._table.trial(clues, self._budget)
            return count_to_two(puzzle, self._options, self._budget)
        except PuzzleError:
            return 0

    def _clues(self, random: Random) -> tuple[Clues | None, Difficulty | None]:
        """The clues, with their grade if the book gives it.

        Where the book may differ from the rules, counts on the rules themselves decide. If the
        largest clue sets the range of the unknowns, to drop it can leave no solution at all. A
        puzzle in which each clue is there to rule out a rival is preferred.
        """
        book, budget = self._book, self._budget
        for redrafts_left in reversed(range(_REDRAFTS)):
            if not book or not self._drafter:
                break
            if (draft := self._draft(self._drafter, random)) is None:
                if book.is_local or self.order.difficulty:
                    return None, None
                continue
            clues = draft.clues
            groups = [] if self.order.allow_spare else [g for g in self._groups if g[0] in clues]
            doubtful = [g for g in groups if not book.vouches(without(clues, g), budget)]
            is_exact = book.is_local and book.vouches(clues, budget)
            if is_exact or self._count(clues) == 1:
                counts = (self._count(without(clues, group)) for group in doubtful)
                if all(n > 1 or (n == 0 and not redrafts_left) for n in counts):
                    self.activity = "grading a puzzle"
                    is_exact = is_exact and not any(map(is_wide, book.sample.variables))
                    return clues, self._grader.grade(*self._said(draft)) if is_exact else None
        return None if book and book.is_local else self._by_counting(random), None

    def _draft(self, drafter: Drafter, random: Random) -> Draft | None:
        """If clues that are dropped at random leave it too hard, they are chosen with care."""
        self.activity = "choosing a solution"
        if (full := drafter.full(random, self._is_easy_enough)) is None:
            return None
        is_long_shot = self._is_bounded and len(self._groups) > _FEW_GROUPS
        for _ in range(0 if is_long_shot or self.order.allow_spare else _THINNINGS):
            if self._is_easy_enough(draft := drafter.thinned(full, random, self._report)):
                return draft
        drafter.solver.begin()
        easing = Easing(drafter, self._table.size[1], self._is_easy_enough, random)
        self.activity = "dropping the clues that the grade allows"
        draft = easing.thinned(full)
        return draft if self.order.allow_spare else easing.minimal(full, draft, self._report)

    @cached_property
    def _grader(self) -> Grader:
        assert self._book
        run = self._run if self._is_bounded else None
        return Grader(self._book.sample, self._book.common, self._budget, run=run)

    def _said(self, draft: Draft) -> tuple[list[Expr], State]:
        assert self._drafter
        conditions = self._drafter.conditions(draft.clues)
        return [x for clue in conditions for x in conjuncts(clue)], draft.solution

    def _is_easy_enough(self, draft: Draft) -> bool:
        most = self.order.difficulty
        return most is None or self._grader.is_within(most, *self._said(draft))

    def _by_counting(self, random: Random) -> Clues | None:
        """Adds random clues until one solution is left, and then drops all those that can go."""
        clues: Clues = {}
        count, usual = self._count(clues), self._table.usual
        for group in random.sample(self._groups, len(self._groups)):
            if count == 1:
                break
            self.activity = f"adding to {len(clues)} clues"
            more = dict(clues)
            for cell in group:
                tried = ({**more, cell: value} for value in random.sample(usual, len(usual)))
                more, left = next(((x, n) for x in tried if (n := self._count(x))), (more, 0))
                if not left:
                    break
            else:
                clues, count = more, left
        if count != 1:
            return None
        before = None
        while clues != before:  # a second round finds nothing, unless a clue did more than tighten
            before, groups = clues, [group for group in self._groups if group[0] in clues]
            for number, group in enumerate(random.sample(groups, len(groups))):
                self.activity = f"{len(groups) - number} clues left to try"
                if self._count(fewer := without(clues, group)) == 1:
                    clues = fewer
        return clues
