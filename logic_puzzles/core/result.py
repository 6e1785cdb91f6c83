"""What the calls of the package give back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from logic_puzzles.core.puzzle import Answer, Puzzle, State

Status = Literal["optimal", "solved", "unsolvable", "unknown"]


@dataclass(frozen=True, repr=False)
class Solution:
    """An answer that the evaluator has accepted. Two are equal if their answers are."""

    puzzle: Puzzle = field(compare=False)
    answer: Answer
    path: Sequence[State] = field(compare=False)  # the ground states, the start first
    loss: int | None = field(compare=False)

    @property
    def value(self) -> int | None:
        return None if self.loss is None else self.puzzle.value(self.loss)

    @cached_property
    def moves(self) -> list[str]:
        return [self.puzzle.actions[a].label for a in self.answer] if self.puzzle.has_moves else []

    @cached_property
    def states(self) -> list[dict[str, Any]]:
        return [self.puzzle.decode(state) for state in self.path]

    def __repr__(self) -> str:
        moves = f" in {len(self.answer)} moves" if self.puzzle.has_moves else ""
        value = "" if self.value is None else f", value {self.value}"
        return f"<Solution of {self.puzzle.source.name}{moves}{value}>"

    def to_json(self) -> dict[str, Any]:
        return {"value": self.value, "moves": self.moves, "states": as_json(self.states)}


class Stats(NamedTuple):
    seconds: float
    nodes: int


@dataclass(frozen=True, repr=False)
class Result:
    """How one run of one engine ended, or how it stands."""

    puzzle: Puzzle
    status: Status
    solutions: Sequence[Solution]
    bound: int | None  # no solution has a better value
    engine: str
    strategy: str
    stopped_by: str | None
    stats: Stats
    notes: Sequence[str] = ()  # what a proof leans on
    cutoff: str | None = None

    @property
    def solution(self) -> Solution | None:
        """The first of the best solutions found."""
        return min(self.solutions, key=lambda solution: solution.loss or 0, default=None)

    @property
    def value(self) -> int | None:
        return best.value if (best := self.solution) else None

    def __repr__(self) -> str:
        value = "" if self.value is None else f" {self.value}"
        stop = f", stopped by {self.stopped_by}" if self.stopped_by else ""
        return f"<Result {self.status}{value} by {self.engine} in {self.stats.seconds:.2f} s{stop}>"

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "value": self.value,
            "bound": self.bound,
            "engine": self.engine,
            "strategy": self.strategy,
            "stopped_by": self.stopped_by,
            "notes": list(self.notes),
            "solutions": [solution.to_json() for solution in self.solutions],
            "stats": self.stats._asdict(),
        }


@dataclass(frozen=True, repr=False)
class Comparison:
    """Several runs on one puzzle. One that was stopped disagrees only by what it did find."""

    results: Sequence[Result]
    conflicts: Sequence[str]
    skipped: dict[str, str]  # why each engine or strategy that was left out does not apply

    @property
    def agree(self) -> bool:
        return not self.conflicts

    def __repr__(self) -> str:
        runs = ", ".join(f"{result.engine} {result.status}" for result in self.results)
        return f"<Comparison {'agrees' if self.agree else 'DISAGREES'}: {runs}>"

    def to_json(self) -> dict[str, Any]:
        return {
            "agree": self.agree,
            "results": [result.to_json() for result in self.results],
            "conflicts": list(self.conflicts),
            "skipped": self.skipped,
        }


class Check(NamedTuple):
    """The verdict on a plan. `step` counts moves from 1, and is 0 for an unsafe start."""

    valid: bool
    value: int | None
    step: int | None
    reason: str | None


def as_json(value: Any) -> Any:
    """The value with keys that JSON allows: the cell (1, 2) becomes "1,2"."""
    if isinstance(value, dict):
        keys = (",".join(map(str, k)) if isinstance(k, tuple) else str(k) for k in value)
        return dict(zip(keys, map(as_json, value.values())))
    return list(map(as_json, value)) if isinstance(value, list | tuple) else value
