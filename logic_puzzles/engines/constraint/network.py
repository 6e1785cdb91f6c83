"""One library constraint over all the variables, which runs the propagators to their fixpoint.

The library alone would check only the constraints of the variable that it has just assigned. It
also decides first what is in the most constraints, and only then what has the fewest values left.
With a single constraint it maintains arc consistency, and goes by the fewest values.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from itertools import count, permutations
from typing import Any

from constraint import Constraint

from logic_puzzles.engines.constraint.effort import Effort
from logic_puzzles.engines.constraint.propagators import CheckingPropagator


class Fixpoint(Constraint):  # type: ignore[misc]
    def __init__(self, effort: Effort, propagators: Sequence[CheckingPropagator]) -> None:
        self._effort = effort
        self._propagators = propagators
        self._watchers: defaultdict[int, list[CheckingPropagator]] = defaultdict(list)
        for propagator in propagators:
            for i in propagator.variables:
                self._watchers[i].append(propagator)

    def __call__(
        self, variables: list[int], domains: Any, assigned: dict[int, int], forward: Any = None
    ) -> bool:
        """The library calls this after each assignment."""
        self._effort.spend(4 + len(domains) // 4)
        latest = next(reversed(assigned))
        if len(domains[latest]) == 1:  # it was fixed already, and what follows is known
            return True
        current = domains | {i: (value,) for i, value in assigned.items()}
        if (narrowed := self._propagate(current, self._watchers[latest])) is None:
            return False
        for i in narrowed:
            kept = set(current[i])
            for value in [value for value in domains[i] if value not in kept]:
                domains[i].hideValue(value)
        return True

    def prepare(self, current: dict[int, Sequence[int]]) -> bool:
        """Narrows the domains before the search, and says whether a solution may be left.

        It also probes each variable that has two values: if one fails at once, the other holds.
        """
        if self._propagate(current, self._propagators) is None:
            return False
        is_settled = False
        while not is_settled:
            is_settled = True
            for i, values in current.items():
                for value, other in permutations(values) if len(values) == 2 else ():
                    self._effort.spend(len(current) // 32)
                    if self._propagate(current | {i: (value,)}, self._watchers[i]) is None:
                        current[i], is_settled = (other,), False
                        if self._propagate(current, self._watchers[i]) is None:
                            return False
                        break
        return True

    def _propagate(
        self, current: dict[int, Sequence[int]], first: Iterable[CheckingPropagator]
    ) -> set[int] | None:
        """Narrows the domains, and returns the variables of those, or None at a dead end."""
        queue: list[tuple[int, int, CheckingPropagator]] = []
        waiting, narrowed, clock = set[CheckingPropagator](), set[int](), count()

        def wake(propagators: Iterable[CheckingPropagator]) -> None:
            for woken in propagators:
                if woken not in waiting:
                    waiting.add(woken)
                    heappush(queue, (woken.cost.bit_length(), next(clock), woken))  # cheap first

        wake(first)
        while queue:
            propagator = heappop(queue)[-1]
            own = {i: current[i] for i in propagator.variables}
            self._effort.check_made(propagator.cost + sum(map(len, own.values())) // 16)
            if (kept := propagator.narrow(own)) is None:
                return None
            if not propagator.IS_IDEMPOTENT:
                waiting.remove(propagator)
            for i, values in kept:
                if not (left := [value for value in current[i] if value in values]):
                    return None
                if len(left) < len(current[i]):
                    current[i] = left
                    narrowed.add(i)
                    wake(self._watchers[i])
            if propagator.IS_IDEMPOTENT:
                waiting.remove(propagator)
        return narrowed


class Padding(Constraint):  # type: ignore[misc]
    """A constraint that always holds. It only moves its variables up in the library's order."""

    def __call__(self, *_: object) -> bool:
        return True
