"""Keeps a loop of a move as a ground `WhileLoop`, where unrolling it does not pay.

A round is run once, on placeholders for everything that rounds change. That is tried again with
wider `carriers` until they hold all that the round may leave. The ground loop makes only the rounds
that run to their end. It stops *before* one whose test is false, or that would break, be undefined
or meet a fault. That last round is left to the executor, which runs it like any other code.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from typing import NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, Expr, and_, not_, or_
from logic_puzzles.core.loops import placeholder, repeat
from logic_puzzles.core.puzzle import INT_LIMIT
from logic_puzzles.language.ground import carriers
from logic_puzzles.language.ground.assignment import Assigner
from logic_puzzles.language.ground.carriers import CannotCarry, Carrier, ChoiceCarrier
from logic_puzzles.language.ground.interpreter import Interpreter
from logic_puzzles.language.ground.kinds import Scope, Value, expressions, is_same
from logic_puzzles.language.ground.possible import PossibleValues
from logic_puzzles.language.plain.values import NoValue, WrongKind
from logic_puzzles.language.syntax.tree import Node

_LIGHT_ROUND = 8  # expressions. Such rounds mostly fold into tables, however many they are.
_LIGHT_LOOP = 1_000  # expressions, in all its rounds
_BY_PARTS = 32  # trials, after which a tuple that still gains values is carried part by part
_MOST_TRIALS = 64

Key = int | str  # a state variable by its first number, or a local name
Carriers = dict[Key, Carrier]


class Roll(Exception):
    """The move should be ground again, with this loop kept as a loop."""

    def __init__(self, loop: Node) -> None:
        self.loop = loop


class Growth:
    """Counts the expressions that unrolling a loop adds."""

    def __init__(self) -> None:
        self._seen: set[Expr] = set()
        self._rounds, self._at_first = count(), 0

    def is_heavy(self, values: Iterable[Value]) -> bool:
        """Call it at the start of each open round, with all that the loop holds."""
        self._seen.update([*expr.walk(expressions(values), self._seen)])
        if (rounds := next(self._rounds)) == 0:
            self._at_first = len(self._seen)
        return len(self._seen) - self._at_first > max(_LIGHT_LOOP, _LIGHT_ROUND * rounds)


class _TrialRound(NamedTuple):
    places: dict[Key, list[Expr]]  # the placeholders of each carrier
    changed: dict[Key, Value]  # what the round leaves
    completes: Expr  # where it runs to its end


class Roller:
    """Makes the ground loop for one execution of a loop statement."""

    def __init__(
        self, interpreter: Interpreter, assigner: Assigner, scope: Scope, found: Carriers
    ) -> None:
        """`found` is widened here. Actions that share it tend to share their ground loop too."""
        self._interpreter, self._context = interpreter, interpreter.context
        self._assigner, self._scope, self._carriers = assigner, scope, found

    def run(
        self, loop: Node, names: Iterable[str], one_round: Callable[[Scope], None], most: int
    ) -> None:
        """Leaves in the scope and the assigner what is there after the last complete round."""
        context = self._context
        reached = and_((context.assumed(), context.sound()))
        possible = PossibleValues(reached)
        # A name that starts from a schema's choice is carried at once, so no round reads that.
        chosen = [name for name in names if self._reads_choice(self._scope[name])]
        self._widen({key: self._before(key) for key in [*self._carriers, *chosen]}, possible)
        for trials in count(1):
            if not (trial := self._try(names, one_round)):
                return
            new = {key: self._before(key) for key in trial.changed if key not in self._carriers}
            self._widen(new, possible)
            grown = self._widen(trial.changed, PossibleValues(trial.completes))
            if not new and not grown:
                self._finish(loop, trial, reached, most)
                return
            if trials == _MOST_TRIALS:
                raise CannotCarry(f"`{self._name(grown[0])}` takes ever more values in a loop")
            for key in grown if trials >= _BY_PARTS else ():
                if isinstance(carrier := self._carriers[key], ChoiceCarrier):
                    with suppress(CannotCarry):
                        self._carriers[key] = carriers.in_parts(carrier)

    def _reads_choice(self, value: Value) -> bool:
        choice = self._context.choice
        return choice is not None and choice in expr.walk(expressions([value]))

    def _before(self, key: Key) -> Value:
        return self._scope[key] if isinstance(key, str) else self._interpreter.read(key)

    def _name(self, key: Key) -> str:
        return key if isinstance(key, str) else self._interpreter.variables[key].name

    def _put(self, values: dict[Key, Value], scope: Scope) -> None:
        writes = dict(self._assigner.writes)
        for key, value in values.items():
            if isinstance(key, str):
                self._interpreter.set_local(scope, key, value)
            else:
                writes[key] = value
        self._assigner.switch(writes)

    def _widen(self, values: dict[Key, Value], possible: PossibleValues) -> list[Key]:
        """Makes the carriers hold these values, and says which of them had to grow."""
        grown = []
        for key, value in values.items():
            if isinstance(value, WrongKind):  # the arms of an `if` left it two shapes
                raise value.with_traceback(None)
            old, name = self._carriers.get(key), self._name(key)
            try:
                new = carriers.carrier_of(self._context, value, possible, name)
                self._carriers[key] = carriers.joined(old, new) if old else new
            except CannotCarry as error:
                raise CannotCarry(f"a long loop cannot change `{name}`: {error.message}") from None
            if self._carriers[key] != old:
                grown.append(key)
        return grown

    def _try(self, names: Iterable[str], one_round: Callable[[Scope], None]) -> _TrialRound | None:
        """None if no round can run to its end."""
        context, interpreter, assigner = self._context, self._interpreter, self._assigner
        places: dict[Key, list[Expr]] = {key: [] for key in self._carriers}
        held = {
            key: carrier.read(context, partial(_new_place, places[key]))
            for key, carrier in self._carriers.items()
        }
        scope, writes, noted = dict(self._scope), assigner.writes, len(interpreter.unwrapped)
        self._put(held, scope)
        outer, context.in_trial = context.in_trial, True
        try:
            with context.apart():
                one_round(scope)
                completes = context.sound()
            after: dict[Key, Value] = {name: scope[name] for name in names}
            after.update(assigner.writes.items())
        except WrongKind:
            raise
        except NoValue:
            return None
        finally:
            context.in_trial = outer
            assigner.switch(writes)
            del interpreter.unwrapped[noted:]
        changed = {
            key: value
            for key, value in after.items()
            if not is_same(value, held[key] if key in held else self._before(key))
        }
        return None if completes is FALSE else _TrialRound(places, changed, completes)

    def _finish(self, loop: Node, trial: _TrialRound, reached: Expr, most: int) -> None:
        """A value that its carrier does not hold after all halts the loop, and is a fault."""
        context = self._context
        first = self._codes(trial, {key: self._before(key) for key in trial.places})
        following = self._codes(trial, trial.changed)
        halted = placeholder(0, 1)
        starts = [(halted, or_((not_(reached), _overflows(first)))), *first]
        steps = [(halted, _overflows(following)), *following]
        last = repeat(starts, steps, and_((not_(halted), trial.completes)), most)
        if _overflows(first + following) is not FALSE:
            limit = f"±{INT_LIMIT:,}, or a list passes {carriers.LONGEST} items"
            context.fault(last[halted], f"overflow: in this loop a number passes {limit}", loop)
        ends = {}
        for key in trial.changed:
            codes = (last.get(place, place) for place in trial.places[key])
            ends[key] = self._carriers[key].read(context, partial(_next_code, codes))
        self._put(ends, self._scope)

    def _codes(self, trial: _TrialRound, values: dict[Key, Value]) -> list[tuple[Expr, Expr]]:
        """Each placeholder with its number for these values."""
        return [
            pair
            for key, value in values.items()
            for pair in zip(trial.places[key], self._carriers[key].codes(self._context, value))
        ]


def _new_place(places: list[Expr], lo: int, hi: int) -> Expr:
    places.append(placeholder(lo, hi))
    return places[-1]


def _next_code(codes: Iterator[Expr], lo: int, hi: int) -> Expr:
    return next(codes)


def _overflows(pairs: Iterable[tuple[Expr, Expr]]) -> Expr:
    return or_(not_(expr.within(code, place.lo, place.hi)) for place, code in pairs)
