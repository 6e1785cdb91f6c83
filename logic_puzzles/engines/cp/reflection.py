"""Detects the symmetry that turns every domain upside down, so that a count can skip half its work.

The *reflection* of an assignment gives each variable the value `lo + hi - x` in place of `x`. It
mirrors a board of queens, reverses a Langford sequence, complements a magic square, and keeps every
`abs(a - b)`. To see whether it maps solutions to solutions, the conditions and their reflections
are rewritten in a normal form and compared. No rewriting changes a value, so a symmetry may be
missed, but is never made up.
"""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr, Op

_COMMUTATIVE = frozenset((Op.AND, Op.OR, Op.MUL, Op.MIN, Op.MAX))


def is_symmetric(conditions: Sequence[Expr], budget: Budget) -> bool:
    """Whether the reflection of each condition is one of the conditions."""
    ranks: dict[Expr, int] = {}
    plain, reflected = _Normaliser(ranks, budget, False), _Normaliser(ranks, budget, True)
    given = {*map(plain, conditions)}
    return all(reflected(x) in given for x in conditions)


def halves(conditions: Sequence[Expr], shown: Container[int]) -> list[tuple[int, Expr]]:
    """Cases of symmetric conditions, each with how many solutions one of its own stands for.

    They split the domain of one of the `shown` variables. Its upper half is the reflection of the
    lower half, and a middle value is its own. The variable is one that a search would decide early:
    of those that are read most often, the one in the middle.
    """
    operands = (a for x in expr.walk(conditions) for a in x.args)
    reads = Counter(a for a in operands if a.op is Op.VAR and a.data in shown)
    if not reads:
        return []
    most = max(reads.values())
    busiest = sorted((x for x in reads if reads[x] == most), key=lambda x: x.data)
    x = busiest[len(busiest) // 2]
    middle, is_between = divmod(x.lo + x.hi, 2)
    if is_between:
        return [(2, expr.le(x, middle))]
    return [(2, expr.le(x, middle - 1)), (1, expr.eq(x, middle))]


class _Normaliser:
    """Rewrites expressions, or their reflections, in the normal form.

    `ranks` numbers the expressions as they are met. It decides the order of operands, and which of
    two ways to write the same thing is the normal one.
    """

    def __init__(self, ranks: dict[Expr, int], budget: Budget, reflects: bool) -> None:
        self._ranks, self._budget, self._reflects = ranks, budget, reflects
        self._done: dict[Expr, Expr] = {}

    def __call__(self, root: Expr) -> Expr:
        done = self._done
        for x in expr.walk((root,), done):
            self._budget.check()
            done[x] = self._rewritten(x, [done[a] for a in x.args])
        return done[root]

    def _rank(self, x: Expr) -> int:
        return self._ranks.setdefault(x, len(self._ranks))

    def _rewritten(self, x: Expr, args: list[Expr]) -> Expr:
        """The operation of `x`, on operands that are in the normal form."""
        if x.op is Op.VAR and self._reflects:
            return expr.linear([(-1, x)], x.lo + x.hi)
        if x.op is Op.NOT and x.args[0].op is Op.VAR:  # the same form as a reflected flag
            return expr.linear([(-1, args[0])], 1)
        if x.op is Op.SUM:
            terms, constant = expr.terms(expr.rebuild(x, args))
            return expr.linear(sorted(terms, key=lambda term: self._rank(term[1])), constant)
        if x.op is Op.EQ or x.op is Op.LE:
            return _comparison(x.op, args[0], x.data)
        if x.op is Op.DISTINCT:
            return min(self._distinct(args), self._distinct([*map(expr.neg, args)]), key=self._rank)
        return expr.rebuild(x, self._sorted(args) if x.op in _COMMUTATIVE else args)

    def _distinct(self, items: Sequence[Expr]) -> Expr:
        """Items that differ still do so if they are all shifted, here to start from 0."""
        least = min(x.lo for x in items)
        return expr.distinct(self._sorted(expr.linear([(1, x)], -least) for x in items))

    def _sorted(self, items: Iterable[Expr]) -> list[Expr]:
        return sorted(items, key=self._rank)


def _comparison(op: Op, x: Expr, k: int) -> Expr:
    """`x == k` or `x <= k`, for a sum that has no constant and whose first term is added."""
    terms, constant = expr.terms(x)
    x, k = expr.linear(terms), k - constant
    if terms and terms[0][0] < 0:
        return (expr.eq if op is Op.EQ else expr.ge)(expr.neg(x), -k)
    return (expr.eq if op is Op.EQ else expr.le)(x, k)
