"""The output of `solve`. Solutions that are listed are printed as they come, and not kept."""

import json
from abc import ABC, abstractmethod

from logic_puzzles.cli import console
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.result import Result, Solution
from logic_puzzles.views import reports, solutions
from logic_puzzles.views.pictures import Painter


class Printer(ABC):
    def __init__(self, listing: bool) -> None:
        self.listing = listing
        self.printed = 0

    @abstractmethod
    def add(self, solution: Solution) -> None:
        """Prints one more solution."""

    @abstractmethod
    def finish(self, result: Result) -> None:
        """Prints how the run ended, and its solution unless some have been printed."""


class TextPrinter(Printer):
    _painter: Painter | None = None

    def add(self, solution: Solution) -> None:
        heading = f"Solution {self.printed + 1}: {reports.worth(solution)}".removesuffix(": ")
        console.show(f"{heading}\n" * self.listing + self._text(solution) + "\n")
        self.printed += 1

    def finish(self, result: Result) -> None:
        if result.solution and not self.printed:
            self.add(result.solution)
        console.show(reports.summary(result, self.printed if self.listing else None))

    def _text(self, solution: Solution) -> str:
        self._painter = self._painter or Painter(solution.puzzle)
        try:
            return solutions.text(solution, self._painter, console.width())
        except PuzzleError as error:  # a slip in a picture must not cost the answer
            console.tell(f"warning: the picture cannot be drawn\n{error}")
            self._painter = Painter(solution.puzzle, plain=True)
            return solutions.text(solution, self._painter, console.width())


class JsonPrinter(Printer):
    def add(self, solution: Solution) -> None:
        opening = ", " if self.printed else '{"solutions": ['
        console.show(opening + json.dumps(solution.to_json()), end="")
        self.printed += 1

    def finish(self, result: Result) -> None:
        whole = result.to_json()
        if self.printed:
            del whole["solutions"]
            console.show("], " + json.dumps(whole).removeprefix("{"))
        else:
            console.show_json(whole)
