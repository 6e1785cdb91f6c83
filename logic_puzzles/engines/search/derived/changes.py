"""The state equation: what each move adds to some numbers, or *features*, of a state.

Whatever a plan does to the features is a sum of the vectors that are found here. There may be more
vectors than the moves can really give, which only loses proofs.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import FALSE, Expr, Op, literals
from logic_puzzles.core.puzzle import Move, Puzzle, State
from logic_puzzles.engines.search.derived.enumeration import can_enumerate, values_where
from logic_puzzles.engines.search.derived.faults import without_limits
from logic_puzzles.engines.search.derived.invariants import Invariant, MutualExclusion, Pointer
from logic_puzzles.engines.search.derived.mutexes import with_moves_split
from logic_puzzles.engines.search.derived.prover import Prover, Scope, Transition

_MOST_VALUES = 400  # of a variable that has a feature for each, or that a move is split on
_MOST_FEATURES = 1000  # past which a value that is only ever copied gets none

T = TypeVar("T")


class Quantity(NamedTuple):
    """A feature: 1 where a variable has the value and else 0, or with None, the variable itself."""

    variable: int
    value: int | None


class Arrangement(NamedTuple):
    """A feature modulo 2: the sign of the permutation in which the variables hold the values.

    There may be one more value than variables. The spare one is then read as the last item.
    """

    variables: tuple[int, ...]
    values: frozenset[int]

    def sign(self, state: State | dict[int, int]) -> int:
        held = [state[number] for number in self.variables]
        return _parity(dict(zip(sorted(self.values), [*held, *self.values.difference(held)])))


Feature = Quantity | Arrangement | None  # None is the price paid so far
Vector = dict[Feature, int]


class StateEquation:
    """`vectors` span the changes of the features. The start must meet the `always` rules."""

    def __init__(self, puzzle: Puzzle, invariants: Sequence[Invariant], budget: Budget) -> None:
        self._puzzle, self._budget = puzzle, budget
        pointers = [x.condition for x in invariants if isinstance(x, Pointer)]
        self._prover = Prover(puzzle, budget, pointers)
        self._apart = [set(x.variables) for x in invariants if isinstance(x, MutualExclusion)]
        self._apart += [set(x.args) for x in literals(puzzle.safe) if x.op is Op.DISTINCT]
        moves = with_moves_split(puzzle, budget).moves
        if any(variable.unbounded for variable in puzzle.variables):
            moves = [x._replace(guard=expr.and_(without_limits(puzzle, x.guard))) for x in moves]
        cases = [case for move in moves for case in self._cases(move, may_split=True)]
        self.arrangements: list[Arrangement] = []
        signs = []
        for arrangement in arrangements(puzzle):
            if (own := self._signs(cases, arrangement)) is not None:
                self.arrangements.append(arrangement)
                signs.append(own)
        self.quantities = self._quantities(cases)
        self.vectors: list[Vector] = []
        for number, case in enumerate(cases):
            changes = list(self._changes(case))
            if changes:
                changes[0].update(zip(self.arrangements, (own[number] for own in signs)))
                self.vectors += changes

    def features(self, state: dict[int, int]) -> Vector:
        """Those that the values of these variables decide."""
        found: Vector = {}
        for number, value in state.items():
            found.update(self._of_value(number, value, 1))
        known = (x for x in self.arrangements if state.keys() >= set(x.variables))
        return found | {arrangement: arrangement.sign(state) for arrangement in known}

    def _of_value(self, number: int, value: int, sign: int) -> list[tuple[Feature, int]]:
        if Quantity(number, None) in self.quantities:
            return [(Quantity(number, None), sign * value)]
        return [(fact, sign)] if (fact := Quantity(number, value)) in self.quantities else []

    def _quantities(self, cases: list["_Case"]) -> dict[Quantity, None]:
        variables = self._puzzle.variables
        ranges = {n: range(v.lo, v.hi + 1) for n, v in enumerate(variables)}
        small = {n: values for n, values in ranges.items() if len(values) <= _MOST_VALUES}
        found = [Quantity(n, None) for n in ranges if n not in small]
        if sum(map(len, small.values())) <= _MOST_FEATURES:
            return dict.fromkeys(found + [Quantity(n, v) for n in small for v in small[n][1:]])
        tested = expr.reads(*(x for case in cases for x in case.guard))
        named = {Quantity(n, v) for n in tested & small.keys() for v in small[n]}
        for n, x in {(n, x) for case in cases for n, pair in case.written.items() for x in pair}:
            if x.op is not Op.VAR and n in small:
                named.update(Quantity(n, v) for v in small[n] if x.lo <= v <= x.hi)
        return dict.fromkeys(found + sorted(named))

    def _cases(self, move: Move, may_split: bool) -> Iterator["_Case"]:
        """The move, split on one variable if its effects read too many together."""
        self._budget.check()
        step, var = Transition(self._prover, move), self._puzzle.var
        if (guard := step.before(move.guard)) is FALSE:
            return
        pairs = {n: (step.before(var(n)), step.after(var(n))) for n, _ in move.effects}
        written = {n: pair for n, pair in pairs.items() if pair[0] is not pair[1]}
        case = _Case(self._prover, step, literals(guard), written, step.before(move.price))
        readers = Counter(y for _, x in written.values() for y in self._prover.scope(x))
        hub = max(readers, key=lambda y: (readers[y], y.data), default=FALSE)
        if may_split and readers[hub] > 2 and hub.hi - hub.lo < _MOST_VALUES:
            for value in range(hub.lo, hub.hi + 1):
                narrower = move._replace(guard=expr.and_((move.guard, expr.eq(hub, value))))
                yield from self._cases(narrower, may_split=False)
        else:
            yield case

    def _signs(self, cases: list["_Case"], arrangement: Arrangement) -> list[int] | None:
        """What each case adds to the sign. By induction, it also shows that there is one."""
        members = {self._puzzle.var(number) for number in arrangement.variables}
        stay_apart = any(members <= apart for apart in self._apart)
        signs = []
        for case in cases:
            if (sign := case.sign(arrangement, stay_apart)) is None:
                return None
            signs.append(sign)
        return signs

    def _changes(self, case: "_Case") -> Iterator[Vector]:
        """One change that the case can make, and then vectors that lead to all the others."""
        first: Counter[Feature] = Counter()
        free: dict[Expr, Vector] = {}  # for each term of a sum, the features that it is added to
        others: list[Vector] = []
        sums: list[tuple[Feature, Expr]] = [(None, case.price)]
        parts = []
        for number, (old, new) in case.written.items():
            if Quantity(number, None) in self.quantities:
                sums.append((Quantity(number, None), expr.sub(new, old)))
            else:
                parts += [(number, -1, old), (number, 1, new)]
        for feature, total in sums:
            pairs, first[feature] = expr.terms(total)
            for factor, x in pairs:
                free.setdefault(x, {})[feature] = factor
        conditions = case.conditions(self.arrangements)
        for group in _independent(
            [self._prover.scope(x) for _, _, x in parts], conditions, self._prover
        ):
            own = [parts[i] for i in group]
            rows = case.rows([x for _, _, x in own], conditions)
            if rows is None:
                changed = {number for number, _, _ in own}
                others += [{q: 1} for q in self.quantities if q.variable in changed]
                continue
            if not rows:
                return
            vectors = {frozenset(self._sum(own, row).items()) for row in rows}
            base = dict(vectors.pop())
            first.update(base)
            others += [difference(dict(vector), base) for vector in vectors]
        yield from (dict(first), *free.values(), *others)

    def _sum(self, parts: list[tuple[int, int, Expr]], row: tuple[int, ...]) -> Vector:
        total: Vector = {}
        for (number, sign, _), value in zip(parts, row):
            for feature, amount in self._of_value(number, value, sign):
                total[feature] = total.get(feature, 0) + amount
        return {feature: amount for feature, amount in total.items() if amount}


class _Case(NamedTuple):
    """A move, with the variables that its guard fixes replaced by their values."""

    prover: Prover
    step: Transition
    guard: list[Expr]
    written: dict[int, tuple[Expr, Expr]]  # the old value and the new, where they may differ
    price: Expr

    def conditions(self, arrangements: Iterable[Arrangement]) -> list[Expr]:
        """What holds where it is made, and reads only variables that its effects read."""
        scope, var = self.prover.scope, self.prover.puzzle.var
        read = Scope().union(*(scope(x) for pair in self.written.values() for x in pair))
        found = [x for x in self.guard if scope(x) <= read]
        for arrangement in arrangements:
            held = [self.step.before(var(number)) for number in arrangement.variables]
            fixed = [x.data for x in held if x.op is Op.CONST]
            found += [expr.not_(expr.eq(x, value)) for x in held if x in read for value in fixed]
        return found

    def rows(self, roots: list[Expr], conditions: list[Expr]) -> set[tuple[int, ...]] | None:
        """All the values that the expressions may have together, unless there are too many."""
        scope, budget = self.prover.scope, self.prover.budget
        read = Scope().union(*map(scope, roots))
        if not can_enumerate(read):
            return None
        condition = expr.and_(x for x in conditions if scope(x) <= read)
        return set(zip(*(values_where(x, condition, list(read), budget) for x in roots)))

    def sign(self, arrangement: Arrangement, stay_apart: bool) -> int | None:
        """0 if it always permutes the values evenly, and 1 if oddly. They differ beforehand."""
        pairs = [self.written[n] for n in arrangement.variables if n in self.written]
        if Counter(old for old, _ in pairs) == Counter(new for _, new in pairs):
            return _parity(swaps) if len(swaps := dict(pairs)) == len(pairs) else 0
        conditions = self.conditions([arrangement])
        rows = self.rows([x for pair in pairs for x in pair], conditions)
        if rows is None:
            return self._renaming(arrangement, conditions)
        signs = set()
        for row in rows:
            mapping = dict(zip(row[::2], row[1::2]))
            if len(mapping) < len(pairs) or not arrangement.values.issuperset(mapping):
                continue  # no reachable state has these old values
            vacated, entered = mapping.keys() - row[1::2], set(row[1::2]) - mapping.keys()
            if stay_apart and len(arrangement.values) > len(arrangement.variables):
                if len(entered) > 1 or len(entered) < len(vacated):
                    continue  # the new values would clash
                mapping.update(zip(entered, vacated))  # only the spare value can be entered
            signs.add(_parity(mapping) if mapping.keys() == set(mapping.values()) else None)
        return None if len(signs) > 1 else next(iter(signs), 0)

    def _renaming(self, arrangement: Arrangement, conditions: list[Expr]) -> int | None:
        """The sign, if one permutation of the values is applied to every variable."""
        pairs: set[tuple[int, ...]] = set()
        for x in map(self.prover.puzzle.var, arrangement.variables):
            if (rows := self.rows([self.step.before(x), self.step.after(x)], conditions)) is None:
                return None
            pairs |= {row for row in rows if row[0] in arrangement.values}
        mapping = {row[0]: row[1] for row in pairs}
        is_one = len(mapping) == len(pairs) and set(mapping.values()) == arrangement.values
        return _parity(mapping) if is_one else None


def arrangements(puzzle: Puzzle) -> list[Arrangement]:
    """Candidates: an array, or all the variables of one domain, if they start with no two equal."""
    assert puzzle.start is not None
    groups: dict[object, list[int]] = {}
    for number, v in enumerate(puzzle.variables):
        groups.setdefault(v.name, []).append(number)
        kin = next(n for n, w in enumerate(puzzle.variables) if w[2:5] == v[2:5])
        groups.setdefault(kin, []).append(number)
    found, sizes = [], [v.hi - v.lo + 1 for v in puzzle.variables]
    for numbers in dict.fromkeys(map(tuple, groups.values())):
        values = frozenset(puzzle.start[number] for number in numbers)
        if 2 < len(numbers) == len(values) and max(sizes[n] for n in numbers) <= _MOST_VALUES:
            lo = min(puzzle.variables[number].lo for number in numbers)
            hi = max(puzzle.variables[number].hi for number in numbers)
            has_spare = hi - lo == len(numbers)
            found.append(
                Arrangement(numbers, frozenset(range(lo, hi + 1)) if has_spare else values)
            )
    return found


def difference(a: Vector, b: Vector) -> Vector:
    return {key: amount for key in a | b if (amount := a.get(key, 0) - b.get(key, 0))}


def _parity(permutation: dict[T, T]) -> int:
    """Of the number of swaps that make the permutation, which is used up."""
    swaps = 0
    while permutation:
        first, item = permutation.popitem()
        while item != first:
            item, swaps = permutation.pop(item), swaps + 1
    return swaps % 2


def _independent(scopes: list[Scope], conditions: list[Expr], prover: Prover) -> list[list[int]]:
    """Groups the scopes that overlap, and those that a condition links if they stay small."""
    groups: dict[Scope, list[int]] = {}
    links = [(scope, [i]) for i, scope in enumerate(scopes)]
    for scope, members in (*links, *((prover.scope(x), []) for x in conditions)):
        touched = [other for other in groups if other == scope or other & scope]
        joint = scope.union(*touched)
        if members or (touched and can_enumerate(joint)):
            groups[joint] = [*members, *(i for other in touched for i in groups.pop(other))]
    return list(groups.values())
