"""Regression: moves that lead from a state to its predecessors, derived from the ground moves.

For each move, the old value of every variable that it writes is solved for, in terms of the new
state. Where that fails, the move is split into a case for each value of some variable. The guard of
the inverse says that the move can be made in the old state and leads to the new one, so each of its
successors is a true predecessor. Each predecessor in which the given facts hold is found.

Precondition: the puzzle has no faults and no move schemas.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import Unsupported
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op, Substitution, literals
from logic_puzzles.core.puzzle import Move, Puzzle
from logic_puzzles.engines.search.derived.enumeration import can_enumerate, values_where
from logic_puzzles.engines.search.derived.mutexes import Rewriting, cases_of
from logic_puzzles.engines.search.derived.prover import Prover, Scope
from logic_puzzles.engines.search.translation import setting

_MOST_CASES = 128  # of one move
_MOST_MOVES = 20_000


class Regression:
    def __init__(self, puzzle: Puzzle, budget: Budget, facts: Sequence[Expr] = ()) -> None:
        self._puzzle, self._budget = puzzle, budget
        self._prover = Prover(puzzle, budget)
        self._facts = [part for fact in facts for part in literals(fact)]
        self._scope = self._prover.scope
        self._cases = 0  # of the move in hand
        self._split = lru_cache(None)(self._split_by_mutex)

    def moves(self) -> Iterator[Move]:
        """The inverse moves, each an action of its own. Raises `Unsupported` if they are many."""
        count = 0
        for number in range(len(self._puzzle.moves)):
            for move in self._split(number):
                self._cases = 0
                for inverse in self._inverses(move, self._facts_about(move), {}):
                    yield inverse._replace(action=count)
                    if (count := count + 1) > _MOST_MOVES:
                        raise Unsupported("there are too many inverse moves")

    def is_reversible(self) -> bool:
        """Whether every inverse move is proved to be one of the puzzle's own, prices apart."""
        by_written = defaultdict(list)
        for number in range(len(self._puzzle.moves)):
            for move in self._split(number):
                by_written[frozenset(dict(move.effects))].append(move)
        return all(self._is_among(x, by_written[frozenset(dict(x.effects))]) for x in self.moves())

    def _split_by_mutex(self, number: int) -> list[Move]:
        """A move such as `tile[find(tile, 0)] = ...` writes few variables in each of its cases."""
        move = self._puzzle.moves[number]
        cases = cases_of(move, self._budget)
        return [case._replace(guard=expr.and_((case.guard, move.guard))) for case in cases]

    def _is_among(self, inverse: Move, moves: list[Move]) -> bool:
        """Whether one move can be made wherever the inverse can, and has the same effects."""
        given = literals(inverse.guard)
        fixed = {s[0]: expr.const(s[1]) for s in map(setting, given) if s}
        here, wanted = Substitution(fixed), dict(inverse.effects)
        known = {part for x in given for part in literals(here(x))}

        def holds(claim: Expr) -> bool:
            return claim in known or (claim is not FALSE and self._prover.holds(claim, given))

        def covers(move: Move) -> bool:
            asked = filter(None, map(setting, literals(move.guard)))
            if any(number in fixed and fixed[number].data != value for number, value in asked):
                return False
            pairs = ((here(x), here(wanted[number])) for number, x in move.effects)
            same = (expr.eq(expr.sub(a, b), 0) for a, b in pairs if a is not b)
            return all(map(holds, same)) and all(map(holds, literals(here(move.guard))))

        return any(map(covers, moves))

    def _facts_about(self, move: Move) -> list[Expr]:
        """The facts, less those about lists that the move has nothing to do with."""
        written = [self._puzzle.var(number) for number, _ in move.effects]
        used = Scope(written).union(*map(self._scope, (move.guard, *dict(move.effects).values())))
        on_lists = {x for x in self._facts if any(map(self._is_length, self._scope(x)))}
        return [x for x in self._facts if x not in on_lists or not used.isdisjoint(self._scope(x))]

    def _inverses(self, move: Move, facts: list[Expr], fixed: dict[int, Expr]) -> Iterator[Move]:
        """The inverse of a move, from which the variables that are `fixed` have been removed."""
        self._budget.check()
        self._cases += 1
        if self._cases > _MOST_CASES:
            raise Unsupported("a move forgets too much of the state to be inverted")
        fixed = fixed | self._prover.fixed_by([*facts, move.guard])
        here = Substitution(fixed)
        if (guard := here(move.guard)) is FALSE:
            return
        facts = [x for x in map(here, facts) if x is not TRUE]
        conditions, price = [*literals(guard), *facts], here(move.price)
        effects = {number: here(x) for number, x in move.effects}
        old = dict(fixed)  # the old values, in terms of the new state
        unknown = {self._puzzle.var(number) for number in effects if number not in fixed}
        while unknown and (solved := self._solve(effects, unknown, old, conditions)):
            unknown -= solved
        if unknown:
            pivot = self._pivot(effects, unknown)
            for narrower in self._cases_of(
                pivot, Move(0, (), guard, price, (*effects.items(),)), facts
            ):
                self._cases -= self._is_length(pivot)  # a list needs a case for each length
                yield from self._inverses(narrower, facts, fixed)
            return
        before, var = Substitution(old), self._puzzle.var
        kept = (expr.eq(var(n), value.data) for n, value in fixed.items() if n not in effects)
        arrives = [self._arrives(before(x), var(number)) for number, x in effects.items()]
        arrives.sort(key=lambda x: setting(x) is None)  # so that cheap tests come first
        if (guard := expr.and_((*kept, *arrives, before(guard)))) is not FALSE:
            undone = tuple((n, old.get(n, var(n))) for n in effects)
            yield Move(0, (), guard, before(price), undone)

    def _cases_of(self, pivot: Expr, move: Move, facts: list[Expr]) -> Iterator[Move]:
        """A case for each value of the pivot, or for several that its tests do not tell apart."""
        parts = expr.walk(value for _, value in move.effects)
        tests = [x for x in parts if x.op is Op.EQ and x.args[0] is pivot]
        named, values = (
            {x.data for x in tests},
            self._allowed(pivot, [*literals(move.guard), *facts]),
        )
        others = {value for value in values if value not in named}
        if not tests or len(others) < 2 or self._is_length(pivot):
            others = set()
        for value in values:
            if value not in others:
                yield move._replace(guard=expr.and_((move.guard, expr.eq(pivot, value))))
        if others:
            rewrite = Rewriting(dict.fromkeys(tests, FALSE))
            guard = expr.and_((*map(expr.not_, tests), rewrite(move.guard)))
            effects = tuple((number, rewrite(x)) for number, x in move.effects)
            yield Move(0, (), guard, move.price, effects)

    def _solve(
        self, effects: dict[int, Expr], unknown: set[Expr], old: dict[int, Expr], given: list[Expr]
    ) -> set[Expr]:
        """Adds to `old` what the effects that read just one unknown variable tell of it."""
        solved: set[Expr] = set()
        for number, effect in effects.items():
            if len(read := self._scope(effect) & unknown - solved) == 1:
                [x] = read
                if value := self._solved(effect, x, self._puzzle.var(number), old, given):
                    old[x.data] = expr.clamp(value, x.lo, x.hi)
                    solved.add(x)
        return solved

    def _solved(
        self, side: Expr, x: Expr, target: Expr, old: dict[int, Expr], given: list[Expr]
    ) -> Expr | None:
        """The only value that `x` can have if `side`, in the old state, is equal to `target`."""
        if side is x:
            return target
        if side.op is Op.SUM:
            pairs, constant = expr.terms(side)
            if len(own := [(c, y) for c, y in pairs if x in self._scope(y)]) == 1:
                rest = Substitution(old)(expr.linear((p for p in pairs if p != own[0]), constant))
                factor, term = own[0]
                scaled = expr.sub(target, rest) if factor > 0 else expr.sub(rest, target)
                target = expr.div(scaled, expr.const(abs(factor)))
                return self._solved(term, x, target, old, given)
        if self._scope(side) == {x} and can_enumerate([x]) and side.hi - side.lo < 1 << 18:
            results = values_where(side, TRUE, [x], self._budget)
            allowed = self._allowed(x, given)
            source = {int(results[value - x.lo]): value for value in allowed}
            if len(source) == len(allowed):
                table = [
                    source.get(y, min(max(y, x.lo), x.hi)) for y in range(side.lo, side.hi + 1)
                ]
                return expr.table(target, table, side.lo)
        if side.op is Op.MOD and (modulus := side.args[1]).op is Op.CONST:
            rest = expr.sub(side.args[0], x)
            if x.hi - x.lo < modulus.data and x not in self._scope(rest):
                shifted = expr.linear(((1, target), (-1, Substitution(old)(rest))), -x.lo)
                return expr.linear([(1, expr.mod(shifted, modulus))], x.lo)
        return None

    def _pivot(self, effects: dict[int, Expr], unknown: set[Expr]) -> Expr:
        """The variable to split on: the one that most of the unsolved effects read."""
        scopes = (self._scope(effect) for effect in effects.values())
        readers = Counter(x for scope in scopes if not scope.isdisjoint(unknown) for x in scope)
        pivot = max(
            unknown.union(readers),
            key=lambda x: (self._is_length(x), readers[x], x in unknown, x.lo - x.hi, -x.data),
        )
        if pivot.hi - pivot.lo >= _MOST_CASES:
            raise Unsupported("a move forgets too much of the state to be inverted")
        return pivot

    def _is_length(self, x: Expr) -> bool:
        part = self._puzzle.variables[x.data].part
        return part is not None and part.role == "length"

    def _allowed(self, x: Expr, given: list[Expr]) -> list[int]:
        """The values of `x` that the conditions leave, as far as they read no other variable."""
        local = (self._prover.restricted(condition, frozenset([x])) for condition in given)
        return list(values_where(x, expr.and_(local), [x], self._budget))

    def _arrives(self, value: Expr, x: Expr) -> Expr:
        """That `x` has the value. It is simplified where that reads only `x`."""
        same = expr.eq(x, value.data) if value.op is Op.CONST else expr.eq(expr.sub(value, x), 0)
        if value.op is not Op.CONST and self._scope(same) == {x} and can_enumerate([x]):
            return expr.table(x, values_where(same, TRUE, [x], self._budget), x.lo)
        return same
