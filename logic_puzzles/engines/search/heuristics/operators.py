"""Case splitting: turns moves into operators as planners know them, much like SAS+ operators.

An operator tests each variable by itself and has a constant price, and each of its effects reads
at most one variable. A move is split on the variables that keep it from being so simple. Where
that makes too many cases, the move is *relaxed*: a test is left out, the price is taken at its
least, or a new value is left unknown. So every real step is always a step of some operator, at no
higher a price.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.coroutines import as_task
from logic_puzzles.core.evaluator import Reading
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op, Substitution, literals
from logic_puzzles.core.puzzle import Move, Puzzle
from logic_puzzles.core.scheduler import Task
from logic_puzzles.engines.search.derived.mutexes import Rewriting
from logic_puzzles.engines.search.derived.prover import Prover

MOST_VALUES = 1024  # of a variable that is followed
MOST_OPERATORS = 6000
MOST_GOALS = 62  # cases of the goal, so that a set of them fits a word
_DEAREST = 1 << 24  # of a price, so that no sum of them comes near `lookup.DEAD_END`
_WORK = 1_000_000  # expressions that one attempt may rewrite
_UNEVEN = 4  # times its equal share of those limits, which one move may take
_LONGEST_LIST = 6  # variables
_MOST_PAIRED = 64  # operands of a `distinct` that is written as pairs
# The attempts, by the most variables that an expression may read and still be split on.
_ATTEMPTS = (MOST_VALUES, 2, 1)


class Operator(NamedTuple):
    """One case of a move, or of the goal."""

    action: int
    allowed: Mapping[int, frozenset[int]]  # the values that some variables must have
    price: int
    effects: Mapping[int, Expr | None]  # None for a value that is unknown
    exact: bool  # whether nothing has been relaxed

    def known(self, number: int) -> int | None:
        """The value that a variable must have, if there is only one."""
        values = self.allowed.get(number, ())
        return min(values) if len(values) == 1 else None


class _Branch(NamedTuple):
    """A case that may need more splitting."""

    allowed: Mapping[int, frozenset[int]]
    tests: Sequence[Expr]
    price: Expr
    effects: Mapping[int, Expr]


class Splitter:
    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self._reads: dict[Expr, frozenset[int]] = {}
        self._opaque: set[Expr] = set()  # those with a call, or with a variable of too many values
        self._values: dict[Expr, tuple[int, ...]] = {}
        self._work = 0
        # The slots of a long list whose length varies would split its moves into too many cases.
        lists = (w for w in puzzle.wholes if w.has_varying_length and len(w.parts) > _LONGEST_LIST)
        self._opaque.update(puzzle.var(w.first + n) for w in lists for n in range(1, len(w.parts)))

    def goals(self, budget: Budget) -> Task[list[Operator]]:
        """The cases of the goal. Where splitting would relax them, the solver may list them."""
        goal = _Branch({}, _simple_tests(self.puzzle.goal), FALSE, {})
        cases = (yield from self._attempts([(-1, goal)], MOST_GOALS, copies=True)) or []
        if (cases and all(case.exact for case in cases)) or self._is_opaque(self.puzzle.goal):
            return cases
        listing = partial(Prover(self.puzzle, budget).models, self.puzzle.goal, MOST_GOALS)
        models = (yield from as_task(budget, listing)) or []
        allowed = ({number: frozenset([v]) for number, v in own.items()} for own in models)
        return [Operator(-1, own, 0, {}, True) for own in allowed] or cases

    def operators(self, copies: bool) -> Task[list[Operator] | None]:
        """Precondition: the state is safe. Without `copies`, no effect reads another variable."""
        rules, roots = _simple_tests(self.puzzle.safe), []
        for move in self.puzzle.moves:
            roots.append((move.action, self._root(move, rules)))
            yield
        return (yield from self._attempts(roots, MOST_OPERATORS, copies))

    def domain(self, number: int) -> range:
        variable = self.puzzle.variables[number]
        return range(variable.lo, variable.hi + 1)

    def reads(self, root: Expr) -> frozenset[int]:
        if root not in self._reads:
            for x in expr.walk([root], self._reads):
                own = [x.data] if x.op is Op.VAR else []
                parts = [self._reads[a] for a in x.args]
                self._reads[x] = parts[0] if len(parts) == 1 else frozenset(own).union(*parts)
                is_wide = own and x.hi - x.lo >= MOST_VALUES
                if is_wide or x.op is Op.CALL or not self._opaque.isdisjoint(x.args):
                    self._opaque.add(x)
        return self._reads[root]

    def values(self, x: Expr) -> tuple[int, ...]:
        """An expression of one variable, for each value of that variable."""
        if x not in self._values:
            [number] = self.reads(x)
            orders: dict[Expr, list[Expr]] = {}
            self._values[x] = tuple(Reading({number: v}, orders)(x) for v in self.domain(number))
        return self._values[x]

    def _root(self, move: Move, rules: Sequence[Expr]) -> _Branch:
        """The move, with the rules that it may break as a part of its guard."""
        effects = dict(move.effects)
        after = Substitution(effects)
        touched = [after(x) for x in rules if not self.reads(x).isdisjoint(effects)]
        return _Branch({}, [*_simple_tests(move.guard), *touched], move.price, effects)

    def _attempts(
        self, roots: Sequence[tuple[int, _Branch]], most: int, copies: bool
    ) -> Task[list[Operator] | None]:
        """The operators of the first attempt that keeps within the limits."""
        share = min(1.0, _UNEVEN / max(len(roots), 1))
        for widest in _ATTEMPTS:
            found: list[Operator] = []
            self._work = 0
            for action, root in roots:
                stack = [root]
                last_case = min(most, len(found) + max(share * most, MOST_GOALS))
                last_work = min(_WORK, self._work + share * _WORK / _UNEVEN + _WORK / 100)
                while stack and len(found) <= last_case and self._work <= last_work:
                    if branch := self._narrowed(stack.pop()):
                        if choices := self._choices(branch, widest, copies):
                            stack += (branch._replace(tests=[*branch.tests, x]) for x in choices)
                        else:
                            found.append(self._operator(action, branch, copies))
                    yield
                if stack or len(found) > most:
                    break
            else:
                return found
        return None

    def _is_opaque(self, x: Expr) -> bool:
        return bool(self.reads(x)) and x in self._opaque

    def _is_simple(self, x: Expr) -> bool:
        return len(self.reads(x)) <= 1 and x not in self._opaque

    def _split_up(self, test: Expr) -> list[Expr]:
        return [test] if self._is_simple(test) else _simple_tests(test)

    def _narrowed(self, branch: _Branch) -> _Branch | None:
        """Turns each test of one variable into allowed values. None if the case is impossible."""
        allowed, tests, price, effects = dict(branch.allowed), *branch[1:]
        while True:
            known: dict[Expr, Expr] = {}
            rest = []
            for x in (part for test in tests for part in self._split_up(test)):
                if x is FALSE:
                    return None
                if x is TRUE:
                    continue
                if not self._is_simple(x):
                    rest.append(x)
                    continue
                [number] = self.reads(x)
                passing = frozenset(v for v, ok in zip(self.domain(number), self.values(x)) if ok)
                self._work += len(self.domain(number))
                allowed[number] = passing = passing & allowed.get(number, passing)
                if not passing:
                    return None
                known |= {x: TRUE, expr.not_(x): FALSE}
                if len(passing) == 1:
                    known[self.puzzle.var(number)] = expr.const(min(passing))
            if not known:
                return _Branch(allowed, rest, price, effects)
            rewrite = Rewriting(known)
            tests, price = list(map(rewrite, rest)), rewrite(price)
            effects = {n: x if self._is_opaque(x) else rewrite(x) for n, x in effects.items()}
            self._work += rewrite.work

    def _choices(self, branch: _Branch, widest: int, copies: bool) -> list[Expr]:
        """Conditions of which exactly one holds, to split on. None are left in a simple case."""
        hard = [*branch.tests, branch.price]
        for number, x in branch.effects.items():
            if not self._is_effect(number, x, copies) or self._is_position(number, x, branch):
                hard.append(x)
        hard = [x for x in hard if 0 < len(self.reads(x)) <= widest and x not in self._opaque]
        if not hard:
            return []
        uses = Counter(number for x in hard for number in sorted(self.reads(x)))
        [(number, _)] = uses.most_common(1)
        # If just one condition is asked of the variable, its two cases may be enough.
        own = {x for x in expr.walk(hard) if x.is_condition and self.reads(x) == {number}}
        if len(tests := [x for x in own if own.isdisjoint(expr.walk(x.args))]) == 1:
            return [expr.not_(*tests), *tests]
        values = branch.allowed.get(number) or self.domain(number)
        return [expr.eq(self.puzzle.var(number), value) for value in sorted(values, reverse=True)]

    def _is_effect(self, number: int, x: Expr, copies: bool) -> bool:
        return self._is_simple(x) and (copies or self.reads(x) <= {number})

    def _is_position(self, number: int, x: Expr, branch: _Branch) -> bool:
        """Whether an effect copies a variable with few values left, which is better split on."""
        [source] = self.reads(x) or [number]
        allowed = branch.allowed.get(source)
        return source != number and bool(allowed and 2 * len(allowed) <= len(self.domain(source)))

    def _operator(self, action: int, branch: _Branch, copies: bool) -> Operator:
        effects = {
            number: x if self._is_effect(number, x, copies) else None
            for number, x in branch.effects.items()
            if x is not self.puzzle.var(number)
            and not (x.op is Op.CONST and branch.allowed.get(number) == frozenset([x.data]))
        }
        price = min(max(branch.price.lo, 0), _DEAREST)
        exact = not branch.tests and branch.price is expr.const(price) and all(effects.values())
        return Operator(action, branch.allowed, price, effects, exact)


def _simple_tests(condition: Expr) -> list[Expr]:
    """Conditions that hold together just when this one does, each as small as can be."""
    return [part for x in literals(condition) for part in _parts(x)]


def _parts(x: Expr) -> Iterable[Expr]:
    if x.op is Op.DISTINCT and len(x.args) <= _MOST_PAIRED:
        return map(expr.distinct, combinations(x.args, 2))
    span = expr.as_range(x)
    if span and span.operand.op is Op.SUM:
        total, (lo, hi) = span.operand, span.bounds
        if hi == total.lo or lo == total.hi:  # a sum at one of its ends, so each term is at one
            sign = 1 if lo == total.hi else -1
            return (expr.eq(y, y.hi if c * sign > 0 else y.lo) for c, y in expr.terms(total)[0])
    return [x]
