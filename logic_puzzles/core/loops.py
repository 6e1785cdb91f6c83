"""Loops that stay loops in the ground form, because unrolling them would not pay.

A `WhileLoop` is like a small puzzle with one move, which is made for as long as its guard holds.
It has variables of its own, numbered from 0, and reads nothing else. Its operands are their first
values.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.errors import Stopped, Unsupported
from logic_puzzles.core.evaluator import Reading
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.operation import Operation, Structure, is_structure
from logic_puzzles.core.puzzle import INT_LIMIT

if TYPE_CHECKING:
    from logic_puzzles.core.decomposition import Decomposer

_MOST_FOLDED = 1_000  # rounds, those of inner loops included
_unused_numbers = count(1 << 40)  # of variables: no puzzle has so many


class Bounds(NamedTuple):
    lo: int
    hi: int


@dataclass(frozen=True)
class WhileLoop(Structure):
    """Its value is the tuple of its variables' values once it has stopped.

    It stops where the guard is false, or else after `most` rounds. The effects are all read in the
    state before the round, and lie within the bounds of their variables wherever the guard holds.
    """

    variables: tuple[Bounds, ...]
    guard: Expr
    effects: tuple[tuple[int, Expr], ...]
    most: int

    def __call__(self, *args: Expr) -> Expr:
        return super().__call__(*map(kept_within, args, self.variables))

    @cached_property
    def _orders(self) -> dict[Expr, list[Expr]]:
        return {}

    def value(self, operands: Sequence[int]) -> tuple[int, ...]:
        return self.value_within(operands, None)

    def value_within(
        self, operands: Sequence[int], check: Callable[[], None] | None
    ) -> tuple[int, ...]:
        """Whole turns of a cycle are skipped, which is found in Brent's way."""
        state, made, most = list(operands), 0, self.most
        marked, marked_at = list(state), 0
        while made < most and (read := Reading(list(state), self._orders, check))(self.guard):
            if check:
                check()
            for number, x in self.effects:
                state[number] = read(x)
            made += 1
            if state == marked:
                most = made + (most - made) % (made - marked_at)
            elif made & made - 1 == 0:
                marked, marked_at = list(state), made
        return tuple(state)


@dataclass(frozen=True)
class LastValue(Operation):
    """What a variable of its one operand, a `WhileLoop`, holds in the end."""

    number: int

    def value(self, operands: Sequence[tuple[int, ...]]) -> int:
        return operands[0][self.number]

    def __call__(self, *args: Expr) -> Expr:
        (loop,) = args
        if (state := _known_end(loop)) is not None:
            return expr.const(state[self.number])
        return expr.call(self, args, *loop.data.variables[self.number])

    def decompose(self, x: Expr, into: Decomposer) -> Expr:
        raise Unsupported("a loop must be unwound before it is written as constraints")


@lru_cache(4)
def _known_end(loop: Expr) -> tuple[int, ...] | None:
    """None unless the loop starts from constants and ends soon, since folding heeds no limit."""
    rounds = count()

    def check() -> None:
        if next(rounds) >= _MOST_FOLDED:
            raise Stopped("limit")

    end: tuple[int, ...] | None = None
    if all(x.op is Op.CONST for x in loop.args):
        with suppress(Stopped):
            end = loop.data.value_within([x.data for x in loop.args], check)
    return end


def kept_within(x: Expr, bounds: Bounds | Expr) -> Expr:
    return x if bounds.lo <= x.lo and x.hi <= bounds.hi else expr.clamp(x, bounds.lo, bounds.hi)


def placeholder(lo: int, hi: int) -> Expr:
    """A new variable for what a loop holds at the start of any round, unless that is constant."""
    return expr.var(next(_unused_numbers), lo, hi)


def repeat(
    starts: Iterable[tuple[Expr, Expr]], steps: Iterable[tuple[Expr, Expr]], guard: Expr, most: int
) -> dict[Expr, Expr]:
    """The last value of each placeholder, given its first one and the one that follows a round.

    The largest parts of a round that read no placeholder become variables of the loop too. They are
    thus worked out only once, and moves that differ in nothing else have equal loops.
    """
    first = {x: kept_within(start, x) for x, start in starts if x.op is Op.VAR}
    changed = {x: kept_within(new, x) for x, new in steps if new is not x and x in first}
    roots, inner = [guard, *changed.values()], set(first)
    for x in expr.walk(roots):
        if not inner.isdisjoint(x.args):
            inner.add(x)
    held = [*first, *_inputs(roots, inner)]
    own = {x: expr.var(number, x.lo, x.hi) for number, x in enumerate(held)}
    numbers = {x: own[x].data for x in changed}
    for x in expr.walk(roots, own):
        own[x] = expr.rebuild(x, [own[a] for a in x.args])
    effects = tuple((numbers[x], own[new]) for x, new in changed.items())
    loop = WhileLoop(tuple(Bounds(x.lo, x.hi) for x in held), own[guard], effects, most)
    called = loop(*(first.get(x, x) for x in held))
    return {**first, **{x: LastValue(number)(called) for x, number in numbers.items()}}


def _inputs(roots: Iterable[Expr], inner: set[Expr]) -> list[Expr]:
    """The topmost expressions that are not among the inner ones, and that a variable can hold."""
    found, seen, waiting = [], set(), list(roots)[::-1]
    while waiting:
        if (x := waiting.pop()) not in seen and x.op is not Op.CONST:
            seen.add(x)
            if x in inner or is_structure(x) or max(-x.lo, x.hi) > INT_LIMIT:
                waiting += reversed(x.args)
            else:
                found.append(x)
    return found
