"""A puzzle taken one choice at a time, with undo: what `trace` and `play` are made of.

With moves, a *choice* is an action. Without, it is a value for one unknown.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Generic, TypeVar, cast

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.evaluator import Objection, Playthrough, Reading
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.insight import DEFINED, Partial
from logic_puzzles.core.puzzle import Move, Puzzle, Rule, State
from logic_puzzles.core.reasoning import fact_about
from logic_puzzles.core.result import Solution
from logic_puzzles.core.schemas import Schema, parts_of
from logic_puzzles.language.inputs.plans import read_plan

Choice = TypeVar("Choice")


class Stepper(ABC, Generic[Choice]):
    """`path` holds the states from the start to here, and `made` the choices between them."""

    def __init__(self, puzzle: Puzzle, start: Partial, budget: Budget | None = None) -> None:
        self.puzzle, self.evaluator = puzzle, puzzle.source.audit.evaluator(puzzle, budget)
        self.path: list[Partial] = [start]
        self.made: list[Choice] = []

    @property
    def state(self) -> State:
        """The current state. Without moves, it is whole only once every unknown has a value."""
        return cast(State, self.path[-1])

    @abstractmethod
    def false_start(self) -> Objection | None:
        """The rule that is broken before any choice is made."""

    @abstractmethod
    def choices(self) -> Iterable[Choice]:
        """The choices to try from here, in rule order."""

    def is_incidental(self, choice: Choice) -> bool:
        """Whether another choice in its place could only lead to the same solution again."""
        return False

    @abstractmethod
    def advance(self, choice: Choice) -> Objection | None:
        """Makes the choice, or says why not."""

    @abstractmethod
    def retreat(self) -> Choice:
        """Takes the last choice back, and returns it."""

    @abstractmethod
    def solved(self) -> bool: ...

    @abstractmethod
    def value(self) -> int | None:
        """The value of the solution that has been reached."""

    @abstractmethod
    def label(self, choice: Choice) -> str: ...

    @abstractmethod
    def read(self, text: str) -> list[Choice]:
        """The choices that a person has typed."""

    @abstractmethod
    def rest(self) -> Puzzle:
        """The puzzle that is left, whose solutions carry on from here."""

    @abstractmethod
    def follow(self, solution: Solution) -> list[Choice]:
        """The choices that make up a solution of the rest."""


class PlanStepper(Stepper[int]):
    """With `revisits`, only `never repeat` keeps it from coming back to a state."""

    def __init__(
        self, puzzle: Puzzle, revisits: bool = False, budget: Budget | None = None
    ) -> None:
        assert puzzle.start is not None
        super().__init__(puzzle, puzzle.start, budget)
        self._played = Playthrough(self.evaluator, puzzle.start, revisits)
        self.path, self.made = cast(list[Partial], self._played.states), self._played.actions
        self._numbers = {action: number for number, action in enumerate(puzzle.actions)}
        self._parts: dict[int, Move | Schema] = {}  # for each action that some state may allow
        for part in parts_of(puzzle.moves):
            if isinstance(part, Schema):
                first = part.move.action
                self._parts.update(dict.fromkeys(range(first, first + part.size), part))
            elif part.guard is not expr.FALSE:
                self._parts[part.action] = part

    def false_start(self) -> Objection | None:
        broken = self.evaluator.judge(cast(State, self.path[0])).broken
        return broken and Objection(broken.name, f"the start breaks `{broken.name}`")

    def choices(self) -> Iterable[int]:
        """Of a move such as `step(w in next_to[word])`, only those that the state offers."""
        if self._played.is_over:
            return ()
        offered = self.puzzle.source.choices(self.state)
        if offered is None:
            return filter(self._is_possible, list(self._parts))
        numbers = sorted(self._numbers[action] for action in offered if action in self._numbers)
        return filter(self._is_possible, numbers)

    def _is_possible(self, action: int) -> bool:
        """An action that its own arguments rule out is not worth trying in any state."""
        part = self._parts.get(action)
        if isinstance(part, Schema):
            part = self._parts[action] = part.instance(action - part.move.action)
        return part is not None and part.guard is not expr.FALSE

    def advance(self, choice: int) -> Objection | None:
        return None if self._played.advance(choice) else self._played.objection(choice)

    def retreat(self) -> int:
        return self._played.retreat()

    def solved(self) -> bool:
        return self.evaluator.judge(self.state).is_goal

    def value(self) -> int | None:
        return self.puzzle.value(self._played.loss)

    def label(self, choice: int) -> str:
        return self.puzzle.actions[choice].label

    def read(self, text: str) -> list[int]:
        plan = read_plan(self.puzzle, text)
        for move in plan:
            if isinstance(move, str):
                raise PuzzleError(f"{move} is not among that move's choices")
        return cast(list[int], plan)

    def rest(self) -> Puzzle:
        puzzle, behind = self.puzzle, cast(list[State], self.path[:-1])
        trodden = tuple(
            Rule(
                "never repeat",
                expr.and_(expr.not_(_holds(puzzle, group, state)) for state in behind),
                puzzle.variables[group[0]].place,
            )
            for group in filter(None, puzzle.never_repeat)
        )
        return replace(puzzle, start=self.state, rules=puzzle.rules + trodden)

    def follow(self, solution: Solution) -> list[int]:
        return list(solution.answer)


class AssignmentStepper(Stepper[tuple[int, int]]):
    """A requirement is taken in parts, and each is checked as soon as its unknowns have values."""

    def __init__(self, puzzle: Puzzle) -> None:
        super().__init__(puzzle, (None,) * len(puzzle.variables))
        self._orders: dict[Expr, list[Expr]] = {}
        self._reads: dict[Expr, set[int]] = {}
        self._watchers: dict[int | None, list[tuple[str, Expr]]] = {}
        rules = [(rule.name, rule.condition) for rule in puzzle.rules]
        for name, condition in (*rules, (DEFINED, puzzle.goal)):
            for part in expr.conjuncts(condition):
                for x in (part, *(part.args if part.op is Op.DISTINCT else ())):
                    self._reads[x] = expr.reads(x)
                watched: Iterable[int | None] = self._reads[part] or (None,)
                for number in watched:
                    self._watchers.setdefault(number, []).append((name, part))

    def false_start(self) -> Objection | None:
        return self._objection(None, self.path[0])

    def choices(self) -> Iterator[tuple[int, int]]:
        if None not in self.path[-1]:
            return iter(())
        variable = self.puzzle.variables[number := self._next_unknown()]
        return ((number, code) for code in range(variable.lo, variable.hi + 1))

    def is_incidental(self, choice: tuple[int, int]) -> bool:
        return self.puzzle.is_helper(choice[0])

    def _next_unknown(self) -> int:
        """The first that has no value. The helpers come after all the others."""
        state = self.path[-1]
        return next((i for i in self.puzzle.shown if state[i] is None), state.index(None))

    @property
    def lacks_only_helpers(self) -> bool:
        state = self.path[-1]
        return None in state and all(state[number] is not None for number in self.puzzle.shown)

    def complete(self, solution: Solution) -> None:
        """Takes the missing values from a solution of the rest, as part of the last choice."""
        self.path[-1] = solution.answer

    def advance(self, choice: tuple[int, int]) -> Objection | None:
        (number, code), before = choice, self.path[-1]
        after = (*before[:number], code, *before[number + 1 :])
        if objection := self._objection(number, after):
            return objection
        self.path.append(after)
        self.made.append(choice)
        return None

    def retreat(self) -> tuple[int, int]:
        self.path.pop()
        return self.made.pop()

    def _objection(self, changed: int | None, state: Partial) -> Objection | None:
        read = Reading(cast(State, state), self._orders)

        def ready(x: Expr) -> bool:
            return all(state[number] is not None for number in self._reads[x])

        for name, part in self._watchers.get(changed, ()):
            if part.op is Op.DISTINCT:
                values = [read(x) for x in part.args if ready(x)]
                holds = len(set(values)) == len(values)
            else:
                holds = not ready(part) or bool(read(part))
            if not holds:
                return Objection(name, f"it breaks `{name}`", state)
        return None

    def solved(self) -> bool:
        return None not in self.path[-1]

    def value(self) -> int | None:
        loss = self.evaluator.judge(self.state).loss
        return None if loss is None else self.puzzle.value(loss)

    def label(self, choice: tuple[int, int]) -> str:
        return fact_about(self.puzzle, choice[0], [choice[1]], True).text

    def read(self, text: str) -> list[tuple[int, int]]:
        """A value alone is for the next unknown."""
        from logic_puzzles.language.inputs.answers import Entries, is_entry

        entries = Entries(self.puzzle)
        for entry in filter(str.strip, text.split(";")):
            if is_entry(entry):
                entries.read_entry(entry)
            else:
                entries.assign(self._next_unknown(), entry)
        return list(entries.codes.items())

    def rest(self) -> Puzzle:
        puzzle = self.puzzle
        fixed = tuple(
            Rule("chosen", _holds(puzzle, [number], self.state), puzzle.variables[number].place)
            for number, code in enumerate(self.path[-1])
            if code is not None
        )
        return replace(puzzle, rules=puzzle.rules + fixed)

    def follow(self, solution: Solution) -> list[tuple[int, int]]:
        return [(i, solution.answer[i]) for i in self.puzzle.shown if self.path[-1][i] is None]


def stepper_for(
    puzzle: Puzzle, revisits: bool = False, budget: Budget | None = None
) -> Stepper[Any]:
    return PlanStepper(puzzle, revisits, budget) if puzzle.has_moves else AssignmentStepper(puzzle)


def _holds(puzzle: Puzzle, numbers: Iterable[int], state: State) -> Expr:
    """That these variables have the values that they have in the state."""
    return expr.and_(expr.eq(puzzle.var(number), state[number]) for number in numbers)
