"""The columns of a truth table, which has a row for each assignment of some small variables.

A set of rows is the bits of an integer, so an operation is worked out for all rows at once.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from math import inf, prod

Column = Mapping[int, int]  # for each value of an expression, the rows in which it has that value


@lru_cache(64)
def rows_by_value(sizes: tuple[int, ...]) -> Sequence[Sequence[int]]:
    """For each variable and each of its values, the rows that have it."""
    every, run, found = (1 << prod(sizes)) - 1, 1, []
    for size in sizes:  # each value fills a run of rows, and then the pattern repeats
        first = every // ((1 << run * size) - 1) * ((1 << run) - 1)
        found.append([first << run * value for value in range(size)])
        run *= size
    return found


def combined(
    function: Callable[[list[int]], int], operands: Sequence[Column], every: int, most: float = inf
) -> Column:
    """The column of a function of the operands. It is empty if they have over `most` cases."""
    cases: list[tuple[list[int], int]] = [([], every)]
    for column in operands:
        if len(cases) * len(column) > most:
            return {}
        cases = [
            ([*values, value], both)
            for values, these in cases
            for value, those in column.items()
            if (both := these & those)
        ]
    found: dict[int, int] = {}
    for values, rows in cases:
        result = function(values)
        found[result] = found.get(result, 0) | rows
    return found
