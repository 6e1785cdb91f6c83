"""Constraints that prune domains before all their variables have values, as few stock ones do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any

from constraint import Constraint

from logic_puzzles.engines.constraint.effort import Effort

Images = Mapping[int, int]  # a function of one variable, by the variable's value
Open = Mapping[int, Sequence[int]]  # the values that each variable may still take
Kept = Sequence[tuple[int, Container[int]]] | None  # those worth keeping; None for a dead end


class Check(Constraint, ABC):  # type: ignore[misc]
    def __init__(self, effort: Effort, variables: Sequence[int]) -> None:
        self.effort, self.variables = effort, list(variables)

    def __call__(
        self, variables: list[int], domains: Any, assigned: dict[int, int], forward: Any = None
    ) -> bool:
        left = {i: (assigned[i],) if i in assigned else domains[i] for i in variables}
        self.effort.check_made(
            4 + len(domains) // 4 + len(left) + sum(map(len, left.values())) // 4
        )
        if (kept := self.narrow(left)) is None:
            return False
        for i, values in kept:
            lost = [value for value in left[i] if value not in values]
            if len(lost) == len(left[i]):
                return False
            for value in lost if forward else ():
                domains[i].hideValue(value)
        return True

    @abstractmethod
    def narrow(self, left: Open) -> Kept:
        """Must be exact once each variable has one value left."""


class Different(Check):
    """Functions of different variables, no two of which are equal."""

    def __init__(self, effort: Effort, items: Mapping[int, Images]) -> None:
        super().__init__(effort, list(items))
        self._items = items

    def narrow(self, left: Open) -> Kept:
        known = [self._items[i][values[0]] for i, values in left.items() if len(values) == 1]
        if len(taken := set(known)) < len(known):
            return None
        return [
            (i, {value for value in values if self._items[i][value] not in taken})
            for i, values in left.items()
            if len(values) > 1
        ]


class Sum(Check):
    """Functions of different variables, whose sum lies in a range."""

    def __init__(self, effort: Effort, items: Mapping[int, Images], lo: int, hi: int) -> None:
        super().__init__(effort, list(items))
        self._items, self._lo, self._hi = items, lo, hi

    def narrow(self, left: Open) -> Kept:
        parts = {i: [self._items[i][value] for value in values] for i, values in left.items()}
        room = self._hi - sum(map(min, parts.values()))
        surplus = sum(map(max, parts.values())) - self._lo
        if room < 0 or surplus < 0:
            return None
        kept = []
        for i, images in parts.items():
            lo, hi = max(images) - surplus, min(images) + room
            if lo > min(images) or hi < max(images):
                kept.append((i, {v for v, image in zip(left[i], images) if lo <= image <= hi}))
        return kept


class Table(Check):
    """The allowed rows of values. A set of rows is the bits of an integer."""

    def __init__(
        self, effort: Effort, variables: Sequence[int], rows: Sequence[Sequence[int]]
    ) -> None:
        super().__init__(effort, variables)
        self._rows: dict[int, dict[int, int]] = {i: {} for i in variables}
        for number, row in enumerate(rows):
            for having, value in zip(self._rows.values(), row):
                having[value] = having.get(value, 0) | 1 << number

    def narrow(self, left: Open) -> Kept:
        live = -1
        for i, values in left.items():
            live &= sum(self._rows[i].get(value, 0) for value in values)
        if not live:
            return None
        return [
            (i, {value for value in values if self._rows[i].get(value, 0) & live})
            for i, values in left.items()
            if len(values) > 1
        ]


class Test(Check):
    """Any condition, which is tried only when one variable at most is undecided."""

    def __init__(
        self, effort: Effort, variables: Sequence[int], holds: Callable[[dict[int, int]], bool]
    ) -> None:
        super().__init__(effort, variables)
        self._holds = holds

    def narrow(self, left: Open) -> Kept:
        undecided = [i for i, values in left.items() if len(values) > 1]
        if len(undecided) > 1:
            return []
        last = (undecided or self.variables)[0]
        state = {i: values[0] for i, values in left.items()}
        return [(last, {value for value in left[last] if self._holds(state | {last: value})})]
