"""Evaluators of the ground puzzle that read the text too, and refuse to go on if the two differ."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import Discrepancy, Place, PuzzleError, printable
from logic_puzzles.core.evaluator import PATIENCE, Evaluator, Reading, Replay, Step, Verdict
from logic_puzzles.core.expr import TRUE, Expr
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import INT_LIMIT, Action, Answer, Puzzle, Refusal, Rule, State
from logic_puzzles.core.values import literal
from logic_puzzles.language.audit import declarations
from logic_puzzles.language.plain.puzzle import Made, PlainPuzzle
from logic_puzzles.language.plain.scopes import PlainState, World
from logic_puzzles.language.syntax.tree import Node

_SHOWN = 2_000  # characters of a state in a report


class _LastDeclarations:
    """The layout and the variables of a file's last instance, which were found to match."""

    matched: tuple[object, ...] = ()


@lru_cache(16)
def _last_declarations(root: Node) -> _LastDeclarations:
    return _LastDeclarations()


class TwoForms:
    """A puzzle as text and as it was ground. Making it compares their declarations."""

    def __init__(self, text: PlainPuzzle, ground: Puzzle) -> None:
        self.text, self.ground = text, ground
        self.decode = declarations.decoder(ground.variables, self.text.names)
        for difference in self._differences(_last_declarations(text.root)):
            raise self.discrepancy(None, *difference)

    def _differences(self, last: _LastDeclarations) -> Iterator[declarations.Difference]:
        text, ground = self.text, self.ground
        if (layout := text.layout()) is None or last.matched != (layout, ground.variables):
            yield from declarations.in_variables(text, ground)
            last.matched = layout, ground.variables
        yield from declarations.in_repeats(text, ground)
        if ground.start is not None and text.start() != self.decode(ground.start):
            yield "the start", written(text.start()), written(self.decode(ground.start))
        made = None if ground.loss is None else "maximize" if ground.maximize else "minimize"
        if made != (asked := text.objective and text.objective.kind):
            yield "the objective", str(asked), str(made)

    @cached_property
    def conditions(self) -> list[Expr]:
        """The ground form of each rule in the text, and last that of the goal."""
        by_place = {rule.place: rule.condition for rule in self.ground.rules}
        return [*(by_place.get(line.place, TRUE) for line in self.text.rules), self.ground.goal]

    @cached_property
    def actions(self) -> set[Action]:
        return set(self.ground.actions)

    def discrepancy(
        self, state: State | None, what: str, text: str, ground: str, place: Place | None = None
    ) -> Discrepancy:
        lines = [f"the rules of {self.ground.source.name} were ground wrongly: {what}"]
        lines += [f"  at {place}"] if place else []
        lines += [f"  in the state:    {written(self.decode(state))}"] if state is not None else []
        lines += [f"  by the text:     {text}", f"  as it is ground: {ground}"]
        return Discrepancy(printable("\n".join(lines)))


class AuditedEvaluator(Evaluator):
    """Whatever it says of a state or a move, the text says too."""

    def __init__(self, forms: TwoForms, budget: Budget | None) -> None:
        super().__init__(forms.ground, budget)
        self.forms, self.text, self._budget = forms, forms.text, budget
        self._decode = lru_cache(4)(forms.decode)

    def world(self, state: State) -> World:
        return self.text.at(self._decode(state), self._budget, PATIENCE)

    def reading(self, state: State) -> Reading:
        return Reading(state, self._orders)

    def _outside_domains(self, state: State) -> Rule | None:
        """The first rules, if any, are not in the text. They say which codes stand for values."""
        rules, read = self.puzzle.rules, self.reading(state)
        own = rules[: len(rules) - len(self.text.rules)]
        return next((rule for rule in own if not read(rule.condition)), None)

    def _judge(self, state: State) -> Verdict:
        if rule := self._outside_domains(state):
            return Verdict(rule, False, None)
        verdict, world = super()._judge(state), self.world(state)
        line, rule = self.text.broken(world), verdict.broken
        if (line or rule) and (line and line.place) != (rule and rule.place):
            readings = f"`{line.text}`" if line else "none", f"`{rule.name}`" if rule else "none"
            raise self.forms.discrepancy(state, "the first rule that is broken", *readings)
        if not line:
            self._compare_goal(state, world, verdict.is_goal, verdict.loss)
        return verdict

    def compare_rules(self, state: State) -> None:
        """Compares every rule, and the goal, whether or not the rules before it hold."""
        if self.puzzle.faults:  # an overflow is watched for only where the rules before it hold
            self.judge(state)
            return
        read, world = self.reading(state), self.world(state)
        for number in range(len(self.forms.conditions)):
            self.compare_line(number, state, read, world)

    def compare_line(self, number: int, state: State, read: Reading, world: World) -> None:
        """Compares one of `TwoForms.conditions` with its text."""
        holds, loss = bool(read(self.forms.conditions[number])), self.puzzle.loss
        if number == len(self.text.rules):
            self._compare_goal(state, world, holds, read(loss) if holds and loss else None)
        elif self.text.holds(world, (line := self.text.rules[number]).args[1]) != holds:
            raise self._differs(state, line, not holds, holds)

    def _differs(self, state: State, line: Node, text: object, ground: object) -> Discrepancy:
        return self.forms.discrepancy(state, f"`{line.text}`", str(text), str(ground), line.place)

    def _compare_goal(self, state: State, world: World, is_goal: bool, loss: int | None) -> None:
        if (holds := self.text.is_goal(world)) != is_goal:
            what = "whether the goal holds and the objective has a value"
            raise self.forms.discrepancy(state, what, str(holds), str(is_goal))
        if (line := self.text.objective) and loss is not None:
            value, made = self.text.value(world, line), self.puzzle.value(loss)
            if value != made:
                raise self._differs(state, line, value, made)

    def compare_estimate(self, state: State) -> None:
        """A ground estimate may always be 0, as it is where the arithmetic would overflow."""
        line, estimate = self.text.estimate, self.puzzle.estimate
        if line and estimate and (made := self.reading(state)(estimate)):
            value = self.text.value(self.world(state), line)
            if value is None or min(value, INT_LIMIT) != made:
                raise self._differs(state, line, value, made)

    def _attempt(self, state: State, action: int) -> Step | None:
        step = super()._attempt(state, action)
        made = self.text.attempt(self.world(state), self.puzzle.actions[action])
        ground = Made(self._decode(step.state), step.price) if step else None
        if made != ground and (self.is_available(made) or (step and not self._is_unsafe(step))):
            what = f"the move `{self.puzzle.actions[action].label}`"
            raise self.forms.discrepancy(state, what, outcome(made), outcome(ground))
        return step

    def is_available(self, made: Made | Refusal) -> bool:
        return isinstance(made, Made) and not self.text.broken(self.text.at(made.state))

    def _is_unsafe(self, step: Step) -> bool:
        return self.judge(step.state).broken is not None

    def replay(self, answer: Answer, budget: Budget | None = None) -> Replay:
        """Where the text accepts an assignment, the ground rules have nothing to add."""
        puzzle = self.puzzle
        if puzzle.has_moves or not self.is_within_domains(answer):
            return super().replay(answer, budget)
        if rule := self._outside_domains(answer):
            return Replay([answer], None, 0, f"it breaks `{rule.name}`")
        if self.text.broken(world := self.world(answer)) or not self.text.is_goal(world):
            return super().replay(answer, budget)
        loss = self.reading(answer)(puzzle.loss) if puzzle.loss else None
        self._compare_goal(answer, world, True, loss)
        return Replay([answer], loss)


class DerivedEvaluator(Evaluator):
    """For a puzzle that was made from the loaded one, with another start or other rules.

    It has no text of its own. So the loaded puzzle is compared with the text wherever this goes.
    """

    def __init__(self, puzzle: Puzzle, loaded: AuditedEvaluator) -> None:
        super().__init__(puzzle)
        self._loaded = loaded

    def _judge(self, state: State) -> Verdict:
        verdict = super()._judge(state)
        with suppress(PuzzleError):  # an overflow in a rule that this puzzle does without
            self._loaded.compare_rules(state)
        return verdict

    def _attempt(self, state: State, action: int) -> Step | None:
        step = super()._attempt(state, action)
        with suppress(PuzzleError):
            self._loaded.attempt(state, action)
        return step


def outcome(made: Made | Refusal | None) -> str:
    if isinstance(made, Made):
        return f"it costs {made.price} and leads to {written(made.state)}"
    return "it is not available" + (f": {made.reason}" if made else "")


def written(state: PlainState) -> str:
    text = ", ".join(f"{name} = {literal(value)}" for name, value in state.items())
    return text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"
