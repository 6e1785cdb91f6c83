"""What the player of a puzzle without moves is told: the clues, refusals and hints."""

from logic_puzzles.analysis import judging
from logic_puzzles.analysis.deduction.oracle import completion
from logic_puzzles.analysis.deduction.reasoner import Reasoner
from logic_puzzles.analysis.deduction.rulebook import Rulebook
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.insight import Partial
from logic_puzzles.core.puzzle import Puzzle
from logic_puzzles.core.reasoning import Breach, Deduction, fact_about
from logic_puzzles.core.result import Solution
from logic_puzzles.core.run import Run
from logic_puzzles.core.words import flow

_MOST_CASES = 24  # no player would read more for one hint


class Coach:
    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle, self._book = puzzle, Rulebook(puzzle, Budget(), None)
        self.givens = judging.with_givens(self._book, (None,) * len(puzzle.variables))
        self.is_slow = bool(self._book.candidates.pivots)  # as each entry needs a book of its own
        self._solution: Solution | None = None  # the latest that a hint has needed
        self._enough: Partial | None = None  # entries that are known to leave one solution

    def breach(self, entries: Partial, changed: int | None = None) -> Breach | None:
        """A rule instance that the entries break, of those that read the unknown that `changed`."""
        book = self._book
        if self.is_slow:
            book = Rulebook(self._puzzle, book.budget, entries)
        parts = book.network.parts
        if changed is not None:
            parts = [part for part in parts if changed in part.scope or part.propagator.is_global]
        return next(judging.breaches(book, entries, parts), None)

    def hint(self, run: Run, entries: Partial, width: int) -> str:
        """The next step from the entries, or what is wrong with them. It may raise `Stopped`."""
        if not (solution := self._completion(run, entries)):
            verdict = judging.dead_end(run, Rulebook(self._puzzle, run.budget, entries), entries)
            if verdict.status == "unsolvable":
                return "This cannot be won at all."
            return flow(["This cannot be won from here:", *verdict.words()], width) + "."
        reasoner = Reasoner(run, entries, solution, self._book)
        reasoner.is_unique = was_known = bool(self._enough and _extends(entries, self._enough))
        steps = next_steps(reasoner)
        if reasoner.is_unique and not was_known and not self._puzzle.loss:
            self._enough = entries
        if steps:
            lines = [line for step in steps for line in step.lines(width)]
            fact = steps[-1].facts[0]
        else:
            number = next(number for number in self._puzzle.shown if entries[number] is None)
            lines = ["No value is forced here."]
            fact = fact_about(self._puzzle, number, [solution.answer[number]], True)
        prospect = f", with {solution.value} at best" if self._puzzle.loss else ""
        return "\n".join([*lines, f"It can still be won{prospect}: try {fact.text}."])

    def _completion(self, run: Run, entries: Partial) -> Solution | None:
        """With an objective, an entry that is taken back may allow a better one than the latest."""
        known = None if self._puzzle.loss else self._solution
        if known and _extends(known.answer, entries):
            return known
        self._solution = completion(run, entries)
        return self._solution


def _extends(entries: Partial, fewer: Partial) -> bool:
    return all(code in (None, own) for code, own in zip(fewer, entries))


def next_steps(reasoner: Reasoner) -> list[Deduction]:
    """The steps up to the first that settles one of the player's unknowns."""
    steps, puzzle = [], reasoner.book.puzzle
    for step in reasoner.steps(most_cases=_MOST_CASES):
        steps.append(step)
        if any(not fact.excluded and not puzzle.is_helper(fact.variable) for fact in step.facts):
            break
    return steps
