"""What `trace` and `explain` give back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from logic_puzzles.core.puzzle import Puzzle, State
from logic_puzzles.core.result import Result, as_json

Partial = tuple[int | None, ...]  # a state in which some unknowns have no value yet
Kind = Literal["start", "move", "refused", "seen", "back", "solution"]
DEFINED = "the objective is defined"  # the name of a requirement that no line of the file states


class Event(NamedTuple):
    """One thing that happens in a depth-first walk, with where the walk stands after it."""

    kind: Kind
    depth: int  # the moves that have been made and not taken back
    move: str | None  # the one tried, made or taken back
    rule: str | None  # the one that refuses it
    reason: str | None
    value: int | None  # of a solution
    puzzle: Puzzle
    ground: Partial
    tried: Partial | None  # where a move that is turned down would have led, if anywhere

    @property
    def state(self) -> dict[str, Any]:
        """By the user's names, without the unknowns that have no value yet."""
        codes = tuple(code for code in self.ground if code is not None)
        known = (v for v, code in zip(self.puzzle.variables, self.ground) if code is not None)
        return replace(self.puzzle, variables=tuple(known)).decode(codes)

    def __repr__(self) -> str:
        about = "".join(f" {part}" for part in (self.move, self.rule) if part)
        return f"<Event {self.kind}{about} at depth {self.depth}>"

    def to_json(self) -> dict[str, Any]:
        facts = {key: getattr(self, key) for key in ("depth", "move", "rule", "reason", "value")}
        return {"event": self.kind, **facts, "state": as_json(self.state)}


class Miss(NamedTuple):
    """The reachable state that is nearest to the goal, and a shortest way there."""

    moves: Sequence[str]
    path: Sequence[State]
    state: dict[str, Any]


@dataclass(repr=False)
class Explanation:
    """Why a puzzle has the answer that it has. None is what does not apply or was cut short."""

    result: Result
    cut_short: list[str] = field(default_factory=list)  # each question that a limit left open
    # With moves. Unless all were `explored`, the counts are of the states that were.
    explored: bool = False
    states: int | None = None
    depth: int | None = None  # the most moves that any state needs
    never_made: list[str] | None = None
    # With a solution.
    dead_ends: int | None = None  # states from which no goal can be reached
    unique: bool | None = None
    best_solutions: int | None = None
    # With moves and no solution.
    refusals: dict[str, int] | None = None  # by rule, the busiest first
    nearest_miss: Miss | None = None
    cures: dict[str, int | None] | None = None  # rules without which it is solved, and how well
    # With neither.
    conflict: list[str] | None = None  # minimal, unless that was cut short

    def __repr__(self) -> str:
        states = f", {'' if self.explored else 'at least '}{self.states} states"
        about = self.result.status + (states if self.states is not None else "")
        return f"<Explanation of {self.result.puzzle.source.name}: {about}>"

    def to_json(self) -> dict[str, Any]:
        facts = {key: value for key, value in vars(self).items() if key != "result"}
        if miss := self.nearest_miss:
            facts["nearest_miss"] = {"moves": list(miss.moves), "state": as_json(miss.state)}
        outcome = {"status": self.result.status, "value": self.result.value}
        return outcome | {"complete": not self.cut_short} | facts
