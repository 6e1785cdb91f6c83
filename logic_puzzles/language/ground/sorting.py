"""`sorted` of a collection that depends on the state, as a sorting network."""

from itertools import combinations

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, Expr, and_, not_, or_
from logic_puzzles.language.ground.comparison import less
from logic_puzzles.language.ground.context import Context
from logic_puzzles.language.ground.kinds import (
    Choice,
    Entries,
    Value,
    as_list,
    bounded_list,
    is_constant,
    is_number,
    kinds,
    settled,
)
from logic_puzzles.language.ground.symbolic import as_expr, pick, select_at, unordered
from logic_puzzles.language.plain.comparison import order
from logic_puzzles.language.plain.values import WrongKind


def in_ascending_order(context: Context, collection: Value) -> Value:
    found = unordered(context, collection)
    held, size = [item for _, item in found], expr.linear((1, there) for there, _ in found)
    if any("a set" in kinds(item) for item in held) and len(held) > 1:
        hint = "sets have no total order: sort `sorted(s)` of each"
        raise WrongKind("sets cannot be sorted where the state decides on them", hint=hint)
    if all(map(is_constant, held)):
        key = order(context, held) or (lambda item: item)
        return as_list(sorted(found, key=lambda entry: key(entry[1])))
    if all(map(is_number, held)):
        numbers = _network(context, [(there, as_expr(context, item)) for there, item in found])
        return bounded_list(size, list(map(settled, numbers)))
    choices = [item if isinstance(item, Choice) else Choice(FALSE, [item]) for item in held]
    if (
        all(choice.is_simple for choice in choices)
        and len({*map(frozenset, map(kinds, held))}) == 1
    ):
        values = list(dict.fromkeys(value for choice in choices for value in choice.values))
        if len(kinds(held[0])) == 1:
            return bounded_list(size, _by_rank(context, found, choices, values))
    return bounded_list(size, _by_exchange(context, found))


def _network(context: Context, found: list[tuple[Expr, Expr]]) -> list[Expr]:
    """A selection sort. A number that is absent stands in as the greatest, and so comes last."""
    greatest = expr.const(max(x.hi for _, x in found))
    numbers = [expr.if_(there, x, greatest) for there, x in found]
    for i, j in combinations(range(len(numbers)), 2):
        context.tick()
        pair = numbers[i], numbers[j]
        numbers[i], numbers[j] = expr.minimum(pair), expr.maximum(pair)
    return numbers


def _by_rank(
    context: Context, found: Entries, choices: list[Choice], values: list[Value]
) -> list[Value]:
    """Choices among these values, such as cells, are sorted as the ranks of their alternatives."""
    values.sort(key=order(context, values))
    rank = dict(zip(values, range(len(values))))
    ranks = [expr.table(x.index, [rank[value] for value in x.values], x.index.lo) for x in choices]
    ranked = _network(context, [(there, x) for (there, _), x in zip(found, ranks)])
    return [select_at(context, x, values) for x in ranked]


def _by_exchange(context: Context, found: Entries) -> list[Value]:
    """An insertion sort, for items of any kind."""
    found = list(found)
    for last in range(1, len(found)):
        for at in range(last, 0, -1):
            (here, a), (there, b), is_less = found[at - 1], found[at], FALSE
            with context.branch(and_((here, there))):
                is_less = less(context, b, a)
            swap = and_((there, or_((not_(here), is_less))))
            found[at - 1] = or_((here, there)), pick(context, swap, b, a)
            found[at] = and_((here, there)), pick(context, swap, a, b)
    return [item for _, item in found]
