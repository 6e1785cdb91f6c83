"""A small theorem prover for claims of the form "under these conditions, this sum is at most 0".

It reasons locally, since one move changes few terms of a sum, and tries the cheapest means first:

1. Unit propagation: a condition that fixes a variable is substituted into the others.
2. Terms that read the same few variables are enumerated together. Groups that cancel drop out,
   and the maxima of the others add up to a bound.
3. What is left is enumerated as a whole, or split into cases on a variable that links the groups.
4. The constraint solver looks for a counterexample.

The prover is sound and incomplete: True is a proof, and False only means that none was found.
Every step may ignore conditions, since that can only add counterexamples.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import Unsupported
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op, Substitution, literals
from logic_puzzles.core.options import Options
from logic_puzzles.core.puzzle import ARITHMETIC_LIMIT, Move, Puzzle
from logic_puzzles.core.run import Run
from logic_puzzles.engines.search.derived.enumeration import can_enumerate, values_where
from logic_puzzles.engines.search.translation import setting

_MOST_CASES = 64  # values of a variable to split on
_DEEPEST = 4  # levels of claims that are replaced by several simpler ones

Scope = frozenset[Expr]  # the variables that an expression reads


class Prover:
    """Proves claims about the states in which all its facts hold."""

    def __init__(self, puzzle: Puzzle, budget: Budget, facts: Iterable[Expr] = ()) -> None:
        self.puzzle, self.budget = puzzle, budget
        self.facts = [part for fact in facts for part in literals(fact)]
        self._scopes: dict[Expr, Scope] = {}
        self._ranges: dict[tuple[Expr, Expr], tuple[int, int] | None] = {}

    def assuming(self, *facts: Expr) -> "Prover":
        """A prover with more facts, which shares what this one has worked out without any."""
        other = Prover(self.puzzle, self.budget, (*self.facts, *facts))
        other._scopes, other._ranges = self._scopes, self._ranges
        return other

    def scope(self, root: Expr) -> Scope:
        if root not in self._scopes:
            self._scopes[root] = frozenset(x for x in expr.walk([root]) if x.op is Op.VAR)
        return self._scopes[root]

    def holds(self, claim: Expr, given: Sequence[Expr] = (), solver: bool = False) -> bool:
        """Whether the given conditions are proved to imply the claim."""
        return all(self.at_most_zero(expr.not_(x), given, solver) for x in literals(claim))

    def at_most_zero(self, total: Expr, given: Sequence[Expr] = (), solver: bool = False) -> bool:
        """Whether the given conditions are proved to imply `total <= 0`."""
        self.budget.check()
        if total.hi <= 0:
            return True
        conditions = [*self.facts, *literals(expr.and_(given))]
        return self._at_most_zero(total, conditions, solver, _DEEPEST)

    def fixed_by(self, given: Sequence[Expr]) -> dict[int, Expr]:
        """Constants for the variables whose values follow from the conditions by propagation."""
        return self._propagate([*self.facts, *literals(expr.and_(given))])[0]

    def _at_most_zero(self, total: Expr, conditions: list[Expr], solver: bool, depth: int) -> bool:
        fixed, conditions = self._propagate(conditions)
        total = Substitution(fixed)(total) if fixed else total
        if total.hi <= 0 or FALSE in conditions:
            return True
        if depth and (claims := self._unwrapped(total)):
            return all(self._at_most_zero(x, conditions, solver, depth - 1) for x in claims)
        pairs, constant = expr.terms(total)
        by_scope = defaultdict(list)
        for c, x in pairs:
            by_scope[self.scope(x)].append((c, x))
        groups: dict[Scope, Expr] = {}
        bound = constant
        for scope, own in by_scope.items():
            group = expr.linear(own)
            if (extremes := self._range(group, scope, conditions)) is None:
                return True
            bound += extremes[1]
            if extremes[0] == extremes[1]:
                constant += extremes[1]
            else:
                groups[scope] = group
        if bound <= 0 or self._bound_by_exclusion(groups, conditions) <= -constant:
            return True
        total = expr.linear(((1, group) for group in groups.values()), constant)
        scope = self.scope(total)
        if can_enumerate(scope):
            extremes = self._range(total, scope, conditions)
            if extremes is None or extremes[1] <= 0:
                return True
        elif depth and (hub := _hub(list(groups))):
            cases = ([*conditions, expr.eq(hub, value)] for value in range(hub.lo, hub.hi + 1))
            return all(self._at_most_zero(total, case, solver, depth - 1) for case in cases)
        return solver and self._refuted(expr.ge(total, 1), conditions)

    def _unwrapped(self, total: Expr) -> list[Expr] | None:
        """Equivalent claims, if a `max` or a division hides the terms of one large expression."""
        large = [(c, x) for c, x in expr.terms(total)[0] if not can_enumerate(self.scope(x))]
        if len(large) != 1 or large[0][0] != 1:
            return None
        x = large[0][1]
        rest = expr.sub(total, x)
        if x.op is Op.MAX:
            return [expr.add(a, rest) for a in x.args]
        if x.op is Op.DIV and x.args[1].op is Op.CONST and (k := x.args[1].data) > 0:
            # a // k + rest <= 0 just when a + k * rest <= k - 1.
            return [expr.linear(((1, x.args[0]), (k, rest)), 1 - k)]
        return None

    def _propagate(self, conditions: list[Expr]) -> tuple[dict[int, Expr], list[Expr]]:
        """The variables that the conditions fix, and what the conditions say of the others."""
        fixed: dict[int, Expr] = {}
        while new := {s[0]: expr.const(s[1]) for s in map(setting, conditions) if s}:
            self.budget.check()
            fixed |= new
            substitute, variables = Substitution(new), set(map(self.puzzle.var, new))
            conditions = [
                part
                for x in conditions
                for part in (
                    (x,) if variables.isdisjoint(self.scope(x)) else literals(substitute(x))
                )
            ]
        return fixed, conditions

    def _range(self, x: Expr, scope: Scope, conditions: list[Expr]) -> tuple[int, int] | None:
        """Bounds on `x`, or None if the conditions on its variables alone can never hold."""
        if not can_enumerate(scope):
            return x.lo, x.hi
        local = expr.and_(self.restricted(condition, scope) for condition in conditions)
        # With the variables numbered from 0, groups of one shape are enumerated only once.
        renamed = _renumbered(scope)
        rename = Substitution(renamed)
        key = rename(x), rename(local)
        if key not in self._ranges:
            values = values_where(*key, list(renamed.values()), self.budget)
            self._ranges[key] = (int(min(values)), int(max(values))) if values else None
        return self._ranges[key]

    def restricted(self, condition: Expr, scope: Scope) -> Expr:
        """A consequence of the condition that reads only these variables."""
        if condition.op is Op.DISTINCT:
            return expr.distinct(x for x in condition.args if self.scope(x) <= scope)
        return condition if self.scope(condition) <= scope else TRUE

    def _bound_by_exclusion(self, groups: Mapping[Scope, Expr], conditions: list[Expr]) -> float:
        """A bound on a sum of groups of one variable each, where those are all different.

        Each value is then held at most once, so it adds at most its highest gain in any group.
        """
        variables = frozenset().union(*groups)
        if any(len(scope) > 1 or not can_enumerate(scope) for scope in groups) or not any(
            x.op is Op.DISTINCT and variables.issubset(x.args) for x in conditions
        ):
            return float("inf")
        gains: dict[int, int] = defaultdict(int)
        for [x], group in groups.items():
            for value, gain in enumerate(values_where(group, TRUE, [x], self.budget), x.lo):
                gains[value] = max(gains[value], gain)
        return sum(gains.values())

    def _refuted(self, violation: Expr, conditions: list[Expr]) -> bool:
        """Whether the constraint solver finds that the violation contradicts the conditions.

        It is first given only the conditions on the violation's own variables, then those that
        touch them, and then all, since each further variable multiplies its work.
        """
        scope = self.scope(violation)
        within = [x for x in conditions if self.scope(x) <= scope]
        touching = [x for x in conditions if not scope.isdisjoint(self.scope(x))]
        attempts = (expr.and_((violation, *some)) for some in (within, touching, conditions))
        return any(map(self._unsatisfiable, dict.fromkeys(attempts)))

    def _unsatisfiable(self, condition: Expr) -> bool:
        return self.models(condition, 0) == []

    def models(self, condition: Expr, most: int) -> list[dict[int, int]] | None:
        """The values of its variables for which it holds, or None if there may be too many.

        A variable is left out where its value turns out not to matter. The facts are not used.
        """
        fixed, rest = self._propagate(literals(condition))
        known, condition = {number: x.data for number, x in fixed.items()}, expr.and_(rest)
        if condition.op is Op.CONST:
            return [] if condition is FALSE else [known] if most else None
        from logic_puzzles.engines import cp

        if any(max(-x.lo, x.hi) > ARITHMETIC_LIMIT for x in expr.walk([condition])):
            return None  # the solver's arithmetic could wrap round
        renamed = _renumbered(self.scope(condition))
        problem = replace(
            self.puzzle,
            variables=tuple(self.puzzle.variables[n]._replace(helper=False) for n in renamed),
            start=None,
            actions=(),
            moves=(),
            rules=(),
            never_repeat=(),
            goal=Substitution(renamed)(condition),
            loss=None,
            estimate=None,
            faults=(),
        )
        try:
            answers = cp.answers(Run(problem, Options(threads=1), self.budget), None)
            found = [known | dict(zip(renamed, values)) for values in islice(answers, most + 1)]
        except Unsupported:
            return None
        return found if len(found) <= most else None


class Transition:
    """A move as the prover sees it: what holds where it is made, and what it changes."""

    def __init__(self, prover: Prover, move: Move) -> None:
        self._prover = prover
        # A fault ends the search with an error, so no plan makes a move whose fault holds.
        self.given = [move.guard, *(expr.not_(fault.condition) for fault in move.faults)]
        fixed = prover.fixed_by(self.given)
        self._written = {prover.puzzle.var(number) for number, _ in move.effects}
        # These rewrite an expression into its value before and after the move. Both results read
        # the state before the move, and are right wherever `given` and the prover's facts hold.
        self.before = Substitution(fixed)
        self.after = Substitution(fixed | {number: self.before(x) for number, x in move.effects})

    def changes(self, x: Expr) -> bool:
        """Whether the move writes a variable that `x` reads."""
        return not self._written.isdisjoint(self._prover.scope(x))

    def fall(self, total: Expr) -> Expr:
        """The value before the move, less the value after it."""
        changed = [(c, x) for c, x in expr.terms(total)[0] if self.changes(x)]
        return expr.linear(
            p for c, x in changed for p in ((c, self.before(x)), (-c, self.after(x)))
        )


def _hub(scopes: Sequence[Scope]) -> Expr | None:
    """A variable with few values that is in every scope of more than one variable."""
    joint = [scope for scope in scopes if len(scope) > 1]
    shared = frozenset.intersection(*joint) if len(joint) > 1 else frozenset()
    small = (x for x in shared if x.hi - x.lo < _MOST_CASES)
    return min(small, key=lambda x: (x.hi - x.lo, x.data), default=None)


def _renumbered(scope: Scope) -> dict[int, Expr]:
    """For the number of each variable, a variable with the same domain, numbered from 0."""
    ordered = sorted(scope, key=lambda x: x.data)
    return {x.data: expr.var(number, x.lo, x.hi) for number, x in enumerate(ordered)}
