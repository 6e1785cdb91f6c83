"""Keeps one evaluation within the limits on size and time."""

from collections.abc import Callable, Collection, Iterable
from itertools import chain
from time import monotonic, thread_time
from typing import Any, TypeVar

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import Stopped
from logic_puzzles.core.values import Symbol
from logic_puzzles.language import limits

T = TypeVar("T")
C = TypeVar("C", bound=Collection[Any])

_LOOK_EVERY = 0.002  # seconds
_FIRST_WEIGHING = 0.25  # seconds, before which too little can be made to be worth measuring
_MOST_DERIVED = 64
_LIGHT = {int, bool, Symbol, range}
_SEQUENCES = {tuple, list}
_SHORT = 8  # a string of up to so many characters counts as one item

Derived = dict[tuple[int, object], tuple[object, Any]]


class Meter:
    """Time and memory are measured, so no operation has to say what it costs.

    The rule is only that a loop calls `tick` in each round, and that a new collection goes through
    `room` or `weigh`. One operation cannot take long, because the size of a value has a limit.
    """

    has_state = False

    def __init__(self, budget: Budget | None, limited: bool, derived: Derived) -> None:
        """Unless `limited`, only the budget bounds the work in all."""
        self.next_look = monotonic() + _LOOK_EVERY
        self.budget, self._limited, self._derived = budget, limited, derived
        self.restart()

    def restart(self) -> None:
        """Begins a new allowance of time and memory."""
        self._began: float | None = None
        self._memory: Budget | None = None

    def tick(self) -> None:
        if monotonic() > self.next_look:
            self.look()

    def look(self) -> None:
        """Raises if a limit has been passed. The hottest loops test `next_look` themselves."""
        self.next_look = monotonic() + _LOOK_EVERY
        if self._limited:
            self._began = self._began or thread_time()
            self._check_allowance(thread_time() - self._began)
        if self.budget:
            self.budget.check()

    def _check_allowance(self, seconds: float) -> None:
        if seconds > limits.SECONDS:
            raise limits.exhausted("the seconds of work in loading", limits.SECONDS)
        if seconds > _FIRST_WEIGHING:
            self._memory = self._memory or Budget(megabytes=limits.MEGABYTES)
            try:
                self._memory.check()
            except Stopped:
                raise limits.exhausted("the megabytes used in loading", limits.MEGABYTES) from None

    def room(self, items: int) -> None:
        """Refuses a collection of too many items, if possible before it is made."""
        if items > limits.ITEMS:
            raise limits.exceeded("the items of a collection", limits.ITEMS)

    def weigh(self, collection: C) -> C:
        """Refuses a new collection if it is too large with all it holds."""
        self.room(total := len(collection))
        if type(collection) in _SEQUENCES and _LIGHT.issuperset(map(type, collection)):
            return collection
        layer = _held(collection)
        for _ in range(limits.DEPTH):
            forms = set(map(type, layer))
            if forms <= _LIGHT or (forms == {str} and max(map(len, layer)) <= _SHORT):
                return collection
            is_uniform = forms <= _SEQUENCES  # which saves a call for each item
            heavy = layer if is_uniform else [item for item in layer if _is_heavy(item)]
            total += sum(map(len, heavy))
            if total > limits.NESTED_ITEMS:
                raise limits.exceeded("the items within a collection", limits.NESTED_ITEMS)
            if not heavy:
                return collection
            layer = list(chain.from_iterable(heavy if is_uniform else map(_held, heavy)))
        raise limits.exceeded("collections within collections", limits.DEPTH)

    def derived(self, make: Callable[[Any, Any], T], collection: Any) -> T:
        """`make(self, collection)`, such as an index of it, kept for the next call in a loop."""
        if isinstance(collection, dict):  # which may be an array, the one value that can change
            return make(self, collection)
        key = id(collection), make
        found = self._derived.get(key)
        if found is None:
            if len(self._derived) >= _MOST_DERIVED:
                self._derived.clear()
            # Holding the collection keeps its id from being used again.
            found = self._derived[key] = collection, make(self, collection)
        result: T = found[1]
        return result


def _held(outer: Any) -> Iterable[Any]:
    if isinstance(outer, dict):
        return [*outer, *outer.values()]
    return () if type(outer) is str else outer


def _is_heavy(item: Any) -> bool:
    return (
        len(item) > _SHORT
        if type(item) is str
        else hasattr(item, "__len__") and type(item) is not range
    )
