"""The successor function of a puzzle, ready to be called from Python or from a kernel."""

from array import array
from collections.abc import Callable
from math import inf

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.evaluator import Evaluator, Step
from logic_puzzles.core.expr import Expr
from logic_puzzles.core.puzzle import Puzzle, State
from logic_puzzles.core.schemas import Schema, parts_of
from logic_puzzles.engines.search.canonical import Symmetry
from logic_puzzles.engines.search.packing import Packing
from logic_puzzles.engines.search.successors import (
    CUT,
    FAULT,
    SuccessorCode,
    Successors,
    SuccessorSpec,
)
from logic_puzzles.engines.search.writers import PythonWriter

_SECONDS_A_LINE = 6e-5


def _most_successors(puzzle: Puzzle) -> int:
    parts = parts_of(puzzle.moves)
    schemas = [part for part in parts if isinstance(part, Schema)]
    actions = {part.action for part in parts if not isinstance(part, Schema)}
    return len(actions) + sum(x.size if x.options is None else len(x.options) for x in schemas)


class Program:
    """A `jit.Routine`; see `successors`. Under an objective, every price that it reports is 0."""

    def __init__(
        self,
        puzzle: Puzzle,
        budget: Budget | None = None,
        heuristic: Expr | None = None,
        cutoff: Expr | None = None,
        symmetric: Symmetry | None = None,
    ) -> None:
        self.puzzle, self.packing = puzzle, Packing(puzzle.variables)
        self.stride = Successors.state + self.packing.width  # the words of one record
        self.most = self.stride * (_most_successors(puzzle) + 1)  # words written
        spec = SuccessorSpec(puzzle, heuristic, cutoff, symmetric)
        self._budget = budget = budget or Budget()
        self._code = SuccessorCode(spec, self.packing, budget)
        self._code.write(writer := PythonWriter(budget.check, budget.check_time))
        self.halt = array("q", [0]) if writer.has_loops else None
        self.compile_seconds = inf if writer.needs_python else 0.02 + _SECONDS_A_LINE * writer.size
        self._buffers: dict[tuple[int, ...], array[int]] = {}  # the machine code's long tables
        self._entry: Callable[..., int] = writer.names["entry"]

    def __call__(self, a: memoryview, i: int, b: memoryview, j: int, k: int, /) -> int:
        return self._entry(a, i, b, j, k)

    def llvm(self) -> str:
        from logic_puzzles.engines.search.llvm_writer import LlvmWriter  # a small search needs none

        self._code.write(writer := LlvmWriter(self._buffers, self.halt))
        return writer.assembly()

    def successors(self, state: State) -> list[Step]:
        """What `Evaluator.successors` gives, many times faster."""
        records = Successors(memoryview(array("q", bytes(8 * self.most))))
        found = self._entry(self.packing.pack(state), 0, records.buffer, 0, 0)
        if found >= FAULT:
            return list(Evaluator(self.puzzle, self._budget).successors(state))  # which raises it
        unpack, width = self.packing.unpack, self.packing.width
        return [
            Step(records.action[at], unpack(records.state[at : at + width]), records.price[at])
            for at in range(0, found % CUT * self.stride, self.stride)
        ]
