"""Abstract interpretation: the values that an expression can have where some conditions hold.

The bounds of an expression take no account of the tests that lead to it. By those alone, a ball
that rolls while its next cell is free would get one step further off the board in each round.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from math import prod

from logic_puzzles.core import expr
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.language.ground.context import Context
from logic_puzzles.language.ground.kinds import Value, is_constant
from logic_puzzles.language.ground.symbolic import as_choice, select
from logic_puzzles.language.ground.tabulation import column, index_of

_MOST_LISTED = 100_000
_DEEPEST = 8  # sums and tables, through which the test of an `if` is followed

Values = range | Sequence[int]  # in ascending order
_Tests = dict[Expr, list[Expr]]  # by the operand that each of them is a function of


class PossibleValues:
    """It may list values that cannot occur, but leaves out none that can."""

    def __init__(self, condition: Expr) -> None:
        self._tests = _by_operand(condition)
        self._known: dict[Expr, Values] = {}

    def __call__(self, root: Expr) -> Values:
        known = self._known
        for x in expr.walk([root], self):
            if x.op is Op.IF:
                test, *arms = x.args
                sides = zip(arms, map(_by_operand, (test, expr.not_(test))))
                found = _union([self._where(arm, tests, _DEEPEST) for arm, tests in sides])
            else:
                found = _result(x, [self._of(a) for a in x.args])
            known[x] = _passing(x, found, self._tests)
        return self._of(root)

    def __contains__(self, x: object) -> bool:
        """Whether nothing has to be worked out for it. Any condition may be true or false."""
        assert isinstance(x, Expr)
        return x in self._known or x.is_condition or x.op is Op.CALL

    def _of(self, x: Expr) -> Values:
        return self._known[x] if x in self._known else _passing(x, _all(x), self._tests)

    def _where(self, x: Expr, tests: _Tests, depth: int) -> Values:
        """The values of an expression that has been visited, where more tests hold."""
        found = self._of(x)
        if depth and x.op in (Op.SUM, Op.TABLE) and len(x.args) <= 2 and not x.is_condition:
            found = _result(x, [self._where(a, tests, depth - 1) for a in x.args])
            found = _passing(x, found, self._tests)
        return _passing(x, found, tests)


def narrowed(context: Context, item: Value) -> Value:
    """An item for a collection, without the alternatives that cannot get this far.

    Otherwise a set that gains a neighbour, if that is on the board, would outgrow every carrier.
    """
    is_listable = context.in_trial and not is_constant(item)
    if not is_listable or not (choice := as_choice(context, item)):
        return item
    index = choice.index
    codes = PossibleValues(expr.and_((*context.needs, context.assumed())))(index)
    if not 0 < len(codes) < len(choice.values):
        return item
    context.demands += 1  # so that nothing that is made from it is remembered
    values = [choice.values[codes[0] - index.lo]] * len(choice.values)
    for code in codes:
        values[code - index.lo] = choice.values[code - index.lo]
    return select(context, index, values)


def _all(x: Expr) -> range:
    return range(x.lo, x.hi + 1)


def _size(values: Values) -> int:
    return values.stop - values.start if isinstance(values, range) else len(values)


def _by_operand(condition: Expr) -> _Tests:
    tests = defaultdict(list)
    for test in expr.literals(condition):
        tests[index_of(test)].append(test)
    return tests


def _passing(x: Expr, values: Values, tests: _Tests) -> Values:
    for test in tests.get(x, ()):
        if isinstance(values, range) and (allowed := expr.as_range(test)):
            lo, hi = allowed.bounds
            values = range(max(values.start, lo), min(values.stop, hi + 1))
        elif x.hi - x.lo < _MOST_LISTED and (holds := column(test, x)):
            values = list(compress(values, (holds[value - x.lo] for value in values)))
    return values


def _union(parts: Sequence[Values]) -> Values:
    if sum(map(_size, parts := [part for part in parts if part])) <= _MOST_LISTED:
        return sorted(set().union(*parts))
    return range(min(part[0] for part in parts), max(part[-1] for part in parts) + 1)


def _result(x: Expr, operands: Sequence[Values]) -> Values:
    if not all(operands):
        return []
    if x.op is Op.TABLE:
        return sorted({x.data[at - x.args[0].lo] for at in operands[0]})
    if x.op is Op.ELEMENT:
        return _union([operands[1 + at - x.args[0].lo] for at in operands[0]])
    if x.op is Op.SUM and prod(map(_size, operands)) <= _MOST_LISTED:
        totals = {x.data[1]}
        for factor, values in zip(x.data[0], operands):
            totals = {total + factor * value for total in totals for value in values}
        return sorted(totals)
    # The same operation on narrower variables has the bounds that are wanted.
    narrowed = expr.rebuild(x, [expr.var(n, v[0], v[-1]) for n, v in enumerate(operands)])
    return range(max(x.lo, narrowed.lo), min(x.hi, narrowed.hi) + 1)
