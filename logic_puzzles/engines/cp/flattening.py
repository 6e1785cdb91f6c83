"""Flattening: translates conditions into variables, clauses and propagators.

A condition becomes a literal. Any other subexpression gets a variable, which holds its value less
its lower bound, so `x + 1` shares the variable of `x`. Expressions are first normalised to
`factor * core + constant`, where the *core* is what is left without a factor and a constant, and a
function of one small core is tabulated. A variable is made when it is first asked for, and the
propagator that defines it is posted later, which keeps recursion shallow. `number_flattening` and
`graph_flattening` post those that are not about conditions.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, compress, product
from typing import TYPE_CHECKING

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import INFINITY, Expr, Op
from logic_puzzles.engines.cp.builder import ALWAYS, NEVER, Literal, StoreBuilder
from logic_puzzles.engines.cp.cliques import cliques
from logic_puzzles.engines.cp.forms import Forms
from logic_puzzles.engines.cp.literals import Literals, negated
from logic_puzzles.engines.cp.number_flattening import NumberFlattener
from logic_puzzles.engines.cp.propagators.all_different import AllDifferentArgs, PigeonholeArgs
from logic_puzzles.engines.cp.propagators.comparison import EqualArgs
from logic_puzzles.engines.cp.store import (
    BITSET_LIMIT,
    DOMAIN_EVENT,
    FIX_EVENT,
    OffsetViews,
)
from logic_puzzles.engines.cp.truth_tables import TruthTables

if TYPE_CHECKING:
    from logic_puzzles.engines.cp.graph_flattening import GraphFlattener

_FEW_HOLES = 3  # the most forbidden values of `a - b` that each become a disequality
_SHORT_SUM = 16  # terms; a longer sum gets a variable, through which all its bounds meet
_TINY_SUM = 4  # terms; a value that such a sum may not have is ruled out by clauses
_DEEPEST = 40  # nested conditions that are flattened by recursion
_DIGITS = bytes.maketrans(b"\0\1", b"01")
_LOGICAL = frozenset((Op.NOT, Op.AND, Op.OR, Op.EQ, Op.LE, Op.DISTINCT))


class Flattener:
    def __init__(self, budget: Budget) -> None:
        self.builder, self.forms = StoreBuilder(), Forms(budget)
        self.literals, self.budget = Literals(self.builder), budget
        self.numbers = NumberFlattener(self)
        self.graphs: GraphFlattener | None = None  # for the calls, if there are any
        self.variables: dict[Expr, int] = {}
        self.permuted: list[int] = []  # those in a `distinct` with one value to spare at most
        self._literals: dict[Expr, Literal] = {}
        self._truth_tables = TruthTables()
        self._undefined: list[Expr] = []
        self._disequalities: list[tuple[Expr, Expr]] = []

    def variable(self, x: Expr, holes: bool = True) -> int:
        """The variable for `x - x.lo`. Without `holes`, the caller reads only its bounds."""
        var = self.variables.get(x)
        if var is None:
            is_plain = x.op is Op.VAR or x.op in _LOGICAL
            factor, core, constant = (1, x, 0) if is_plain else self.forms[x]
            is_shift = core is not x and factor == 1
            if is_shift and (core.lo + constant, core.hi + constant) == (x.lo, x.hi):
                var = self.variable(core, holes)
            else:
                var = self.builder.variable(x.hi - x.lo)
                if x.args:
                    self._undefined.append(x)
            self.variables[x] = var
        if holes:
            self.builder.holes_matter.add(var)
        return var

    def literal(self, x: Expr, depth: int = 0) -> Literal:
        """The literal for a condition."""
        literal = self._literals.get(x)
        if literal is None:
            if depth > _DEEPEST and x.op in _LOGICAL:
                return self.variable(x), 2
            literal = self._literals[x] = self._new_literal(x, depth + 1)
        return literal

    def small_literal(self, x: Expr) -> Literal:
        return self.literals.small(self.literal(x))

    def views(self, items: Iterable[Expr], origin: int) -> list[int]:
        """The words of `OffsetViews` for the items, less the origin."""
        known, words = self.variables, []
        for x in items:
            words += [known.get(x) or self.variable(x), x.lo - origin]
        self.builder.holes_matter.update(words[:: OffsetViews.SIZE])
        return words

    def require(self, conditions: Iterable[Expr]) -> None:
        """Makes the conditions hold. Those at the top level are posted without reification."""
        wanted, seen = [(x, True) for x in conditions], set()
        for x, truth in wanted:
            if (x, truth) in seen or (truth and self.graphs and self.graphs.enforces(x)):
                continue
            seen.add((x, truth))
            self.budget.check()
            if x.op is Op.NOT:
                wanted.append((x.args[0], not truth))
            elif x.op is (Op.AND if truth else Op.OR):
                wanted += [(operand, truth) for operand in x.args]
            elif table := self._truth_tables.clauses(x, truth):
                variables = [*map(self.variable, table[0])]
                for clause in table[1]:
                    self.builder.clause(zip(variables, clause))
            elif x.op is Op.AND or x.op is Op.OR:
                literals = map(self.literal, x.args)
                self.builder.clause(literals if truth else map(negated, literals))
            elif x.op is Op.DISTINCT and truth:
                self.all_different(x.args)
            elif not ((x.op is Op.EQ or x.op is Op.LE) and self._require_comparison(x, truth)):
                self._require(x, truth)

    def finish(self) -> None:
        """Posts the propagators that had to wait, and those that define the variables."""
        for group in cliques(self._disequalities):
            self.budget.check()
            self.all_different(group)
        while self._undefined or (self.graphs and self.graphs.post_next()):
            self.budget.check()
            if self._undefined:
                self._define(self._undefined.pop())
        self.numbers.post_binary_sums()

    def _define(self, x: Expr) -> None:
        if x.op in _LOGICAL:
            self.literals.tie((self.variables[x], 2), self.literal(x))
        else:
            self.numbers.define(x)

    def _new_literal(self, x: Expr, depth: int) -> Literal:
        op, literals = x.op, self.literals
        if op is Op.VAR:
            return self.variable(x), 2
        if op is Op.NOT:
            return negated(self.literal(x.args[0], depth))
        if op is Op.CONST:
            return ALWAYS if x.data else NEVER
        self.budget.check()
        if op is Op.OR:
            return literals.any_of([self.literal(a, depth) for a in x.args])
        if op is Op.AND or op is Op.DISTINCT:
            parts = x.args if op is Op.AND else self._pairwise_different(x.args)
            return negated(literals.any_of([negated(self.literal(a, depth)) for a in parts]))
        if op is Op.EQ or op is Op.LE:
            operand = x.args[0]
            if operand.op is Op.VAR or operand.op is Op.CALL:
                hi = x.data - operand.lo
                return literals.within(self.variable(operand, False), hi if op is Op.EQ else 0, hi)
            if self._is_equality(x):
                self._equal(truth := literals.new(), x)
                return truth
            if not self.forms.is_tabulated(operand):
                core, lo, hi = self._on_core(x)
                return literals.within(self.variable(core, holes=op is Op.EQ), lo, hi)
        elif op is Op.TABLE and x.args[0].op is Op.VAR and len(x.data) <= BITSET_LIMIT:
            return self._among(x.args[0], x.data)
        elif not self.forms.is_tabulated(x):
            return self.variable(x), 2
        if self.forms.is_tabulated(x):
            return self._among(self.forms.base(x), self.forms.values(x))
        core, lo, hi = self._on_core(x)
        return literals.within(self.variable(core), lo, hi)

    def _among(self, x: Expr, truths: Sequence[int]) -> Literal:
        """That an expression has one of the values for which there is a 1."""
        var, digits = self.variable(x), bytes(truths[::-1]).translate(_DIGITS)
        return var, int(digits, 2) & self.builder.values[var]

    def _require_comparison(self, x: Expr, truth: bool) -> bool:
        """Posts a comparison if it has a form of its own, and says whether it did."""
        total, k = x.args[0], x.data
        if total.op is not Op.SUM or total in self.forms:
            return False
        if len(total.args) <= _SHORT_SUM and all(a.is_condition for a in total.args):
            weights, constant = total.data
            if truth or x.op is Op.LE:
                lo, hi = (k if x.op is Op.EQ else total.lo, k) if truth else (k + 1, total.hi)
                terms = [*zip(weights, map(self.literal, total.args))]
                self.literals.bound_sum(terms, lo - constant, hi - constant)
                return True
            if len(weights) <= _TINY_SUM:
                sides = [(literal, negated(literal)) for literal in map(self.literal, total.args)]
                for row in product((0, 1), repeat=len(weights)):
                    if sum(compress(weights, row), constant) == k:
                        self.builder.clause(side[is_true] for side, is_true in zip(sides, row))
                return True
        if truth and self._is_equality(x):
            self._equal(ALWAYS, x)
            return True
        return False

    def _require(self, x: Expr, truth: bool) -> None:
        """Fixes a condition that is no connective, by narrowing a domain where that is enough."""
        if x.op in (Op.EQ, Op.LE) and not self.forms.is_tabulated(x.args[0]):
            core, lo, hi = self._on_core(x)
            if truth:
                return self.builder.narrow(self.variable(core, holes=lo == hi), lo, hi)
            if lo == 0 or hi == core.hi - core.lo:
                lo, hi = (hi + 1, INFINITY) if lo == 0 else (0, lo - 1)
                return self.builder.narrow(self.variable(core, holes=False), lo, hi)
            if lo > hi or self._differ(core, [lo]):
                return None
        elif x.args and self.forms.is_tabulated(x):
            holes = [i for i, value in enumerate(self.forms.values(x)) if value != truth]
            if self._differ(self.forms.base(x), holes):
                return None
        return self.builder.require(self.literal(x) if truth else negated(self.literal(x)))

    def _differ(self, core: Expr, holes: Sequence[int]) -> bool:
        """Keeps a difference from a few values, and says whether the core is such a difference."""
        if core.op is not Op.SUM or core.data[0] != (1, -1) or len(holes) > _FEW_HOLES:
            return False
        a, b = core.args
        self._disequalities += [(a, expr.linear([(1, b)], core.lo + hole)) for hole in holes]
        return True

    def _on_core(self, x: Expr) -> tuple[Expr, int, int]:
        """A comparison as a core, and the range of the core's variable in which it holds."""
        operand = x.args[0]
        form = self.forms[operand]
        lo, hi = form.preimage(x.data if x.op is Op.EQ else operand.lo, x.data)
        return (form.core, lo, hi) if lo <= hi else (form.core, 0, -1)

    def _is_equality(self, x: Expr) -> bool:
        """Whether it says that two small variables are equal, but for a constant."""
        total = x.args[0]
        if x.op is not Op.EQ or total.op is not Op.SUM or total.data[0] not in ((1, -1), (-1, 1)):
            return False
        a, b = total.args
        if max(a.hi - a.lo, b.hi - b.lo) >= BITSET_LIMIT:
            return False
        return a.op is b.op is Op.VAR or self.forms.base(a) is not self.forms.base(b)

    def _equal(self, truth: Literal, equality: Expr) -> None:
        total = equality.args[0]
        (sign, _), constant = total.data
        a, b = total.args
        x, y = self.variable(a), self.variable(b)
        offset = a.lo - b.lo - sign * (equality.data - constant)
        if x == y:
            self.builder.require(negated(truth) if offset else truth)
        else:
            watched = (truth[0], x, y) if truth[0] else (x, y)
            self.builder.post(EqualArgs, DOMAIN_EVENT, watched, (*truth, x, y, offset))

    def all_different(self, items: Sequence[Expr]) -> None:
        """The negations differ just as well, and they may be cores, which need no new variables."""
        factors = [1 if x.op is Op.VAR else self.forms[x].factor for x in items]
        if factors.count(-1) > factors.count(1):
            items = [*map(expr.neg, items)]
        first = min([x.lo for x in items])
        views = self.views(items, first)
        watched = views[:: OffsetViews.SIZE]
        self.builder.post(AllDifferentArgs, FIX_EVENT, watched, views)
        span = max([x.hi for x in items]) - first + 1
        if span <= len(items) + 1:
            self.permuted += watched
        # With more values to spare, counting them would rarely prune anything.
        if len(items) > 2 and span <= min(len(items) * 3 // 2, BITSET_LIMIT):
            self.builder.post(PigeonholeArgs, DOMAIN_EVENT, watched, [span, *views], len(items))

    def _pairwise_different(self, items: Sequence[Expr]) -> Iterator[Expr]:
        for pair in combinations(items, 2):
            self.budget.check()
            yield expr.distinct(pair)
