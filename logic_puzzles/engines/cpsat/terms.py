"""Integers in a CP-SAT model, each in direct encoding or as a linear expression, as its uses need.

A term in *direct encoding* has literals, of which exactly one is true, and a value for each. Any
function of it is the same literals with other values, which costs nothing, and a condition on it
becomes clauses. A *linear* term is a weighted sum of the solver's variables. Each form is derived
from the other, with channelling constraints, when it is first needed.

Every new variable here is a function of those that it is made from, and its constraints can always
be satisfied. So the translation neither loses solutions nor repeats them.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from math import gcd, prod
from operator import add

from logic_puzzles.engines.cpsat.model import NO, YES, Linear, Model, Span

FEW = 64  # values, up to which a term is worth a direct encoding
_PAIRS = 1024  # combinations of values, up to which a sum is encoded from its parts


@dataclass(eq=False, slots=True)
class Term:
    lo: int
    hi: int
    literals: tuple[int, ...] = ()  # of its direct encoding, if it has one yet
    values: tuple[int, ...] = ()  # one for each of those literals
    linear: Linear | None = None
    parts: tuple["Term", ...] = ()  # a sum's, kept apart until it is known which form is wanted


def encoding(literals: Sequence[int], values: Iterable[int]) -> Term:
    """The term that has each value when the literal at the same position is true."""
    values = tuple(values)
    lo, hi = min(values), max(values)
    return Term(lo, hi, (YES,), (lo,)) if lo == hi else Term(lo, hi, tuple(literals), values)


def constant(value: int) -> Term:
    return encoding((YES,), (value,))


def indicator(literal: int, weight: int = 1) -> Term:
    """The term that is `weight` when the literal is true, and 0 otherwise."""
    if literal in (YES, NO):
        return constant(weight if literal == YES else 0)
    if literal < 0:
        return encoding((literal, ~literal), (weight, 0))
    return encoding((~literal, literal), (0, weight))


def scaled(term: Term, factor: int, shift: int = 0) -> Term:
    if term.lo == term.hi:
        return constant(term.lo * factor + shift)
    if (factor, shift) == (1, 0):
        return term
    lo, hi = sorted((term.lo * factor + shift, term.hi * factor + shift))
    result = Term(lo, hi, term.literals, tuple(value * factor + shift for value in term.values))
    if term.linear:
        weights = {variable: weight * factor for variable, weight in term.linear.weights.items()}
        result.linear = Linear(weights, term.linear.constant * factor + shift)
    elif term.parts:
        first, *rest = term.parts
        result.parts = (scaled(first, factor, shift), *(scaled(part, factor) for part in rest))
    return result


def total(terms: Iterable[Term], shift: int = 0) -> Term:
    parts: list[Term] = []
    for term in terms:
        if term.lo == term.hi:
            shift += term.lo
        else:
            parts += term.parts if term.parts and not term.literals else [term]
    if not parts:
        return constant(shift)
    parts[0] = scaled(parts[0], 1, shift)
    if len(parts) == 1:
        return parts[0]
    return Term(sum(x.lo for x in parts), sum(x.hi for x in parts), parts=tuple(parts))


def difference(a: Term, b: Term) -> Term:
    return total((a, scaled(b, -1)))


class Terms:
    """The operations on terms that add to a model."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._subsets: dict[tuple[frozenset[int], frozenset[int]], int] = {}
        self._numbers: dict[tuple[tuple[int, ...], tuple[int, ...]], int] = {}
        self._tests: dict[tuple[object, ...], int] = {}

    def integer(self, lo: int, hi: int) -> Term:
        if hi - lo > 1:
            return Term(lo, hi, linear=Linear({self.model.variable([(lo, hi)]): 1}))
        return self.choice(range(lo, hi + 1))

    def choice(self, values: Sequence[int]) -> Term:
        """A new term in direct encoding, with these values."""
        return encoding(self.model.one_of(len(values)), values)

    def linear(self, term: Term) -> Linear:
        if term.linear is None:
            term.linear = self._added(term.parts) if term.parts else self._numbered(term)
        return term.linear

    def reading(self, term: Term) -> Linear:
        """The term as it is read from a solution, for which it needs no integer variable."""
        if term.linear or len(term.literals) < 3:
            return self.linear(term)
        rises = (indicator(x, value - term.lo) for x, value in zip(term.literals, term.values))
        return self._added([*rises, constant(term.lo)])

    def affine(self, term: Term) -> Linear:
        """The term over one variable at most, as the global constraints want it."""
        if len(self.linear(term).weights) > 1:
            variable = self.model.variable([(term.lo, term.hi)])
            weights, shift = self.linear(term)
            self.model.within(Linear(weights | {variable: -1}, shift), [(0, 0)])
            term.linear = Linear({variable: 1})
        return self.linear(term)

    def encoded(self, term: Term) -> Term:
        """The term, after giving it a direct encoding if it has none."""
        if term.literals:
            return term
        if term.parts and prod(len(set(x.values)) or x.hi - x.lo + 1 for x in term.parts) <= _PAIRS:
            joint = reduce(lambda a, b: self.combine(add, a, b), term.parts)
            term.literals, term.values = joint.literals, joint.values
        else:
            self.affine(term)
            values = tuple(range(term.lo, term.hi + 1))
            term.literals, term.values = tuple(self._test(term, v, v) for v in values), values
            self.model.exactly_one(term.literals)
        return term

    def cases(self, term: Term) -> dict[int, int]:
        """For each value, the literal that says that the term has it."""
        groups: dict[int, list[int]] = {}
        for flag, value in zip(self.encoded(term).literals, term.values):
            groups.setdefault(value, []).append(flag)
        if len(groups) == 2:
            (a, these), (b, those) = groups.items()
            return {a: (literal := self._subset(these, those)), b: ~literal}
        return {value: self.model.any_of(literals) for value, literals in groups.items()}

    def combine(self, function: Callable[[int, int], int], a: Term, b: Term) -> Term:
        """A function of two terms, with a literal for each pair of values, like a table."""
        model, rows, columns = self.model, self.cases(a), self.cases(b)
        gates = [[model.all_of((x, y)) for y in columns.values()] for x in rows.values()]
        for literal, supports in (*zip(rows.values(), gates), *zip(columns.values(), zip(*gates))):
            model.clause(~literal, *supports)
        values = [function(x, y) for x in rows for y in columns]
        pairs = zip((gate for row in gates for gate in row), values)
        return encoding(*zip(*(pair for pair in pairs if pair[0] != NO)))

    def between(self, term: Term, lo: int, hi: int) -> int:
        """The literal of `lo <= term <= hi`."""
        lo, hi = max(lo, term.lo), min(hi, term.hi)
        if lo > hi or (lo, hi) == (term.lo, term.hi):
            return NO if lo > hi else YES
        if term.literals:
            inside = [x for x, value in zip(term.literals, term.values) if lo <= value <= hi]
            outside = [x for x, value in zip(term.literals, term.values) if not lo <= value <= hi]
            return self._subset(inside, outside)
        if lo == hi and len(term.parts) == 2 and all(part.literals for part in term.parts):
            return self._same(term.parts[0], scaled(term.parts[1], -1, lo))
        return self._test(term, lo, hi)

    def equals(self, term: Term, value: int) -> int:
        return self.between(term, value, value)

    def at_most(self, term: Term, value: int) -> int:
        return self.between(term, term.lo, value)

    def same(self, a: Term, b: Term) -> int:
        return self.equals(difference(a, b), 0)

    def confine(self, term: Term, lo: int, hi: int, when: int = YES, inside: bool = True) -> None:
        """Posts that the term lies in the range, or else outside it, with no literal in between."""
        lo, hi = max(lo, term.lo), min(hi, term.hi)
        if term.literals or lo > hi:
            literal = self.between(term, lo, hi)
            self.model.clause(~when, literal if inside else ~literal)
        elif hi == term.lo + 1 and inside and when == YES and (literals := _counted(term)):
            (self.model.exactly_one if lo == hi else self.model.at_most_one)(literals)
        else:
            domain = [(lo, hi)] if inside else _outside(term, lo, hi)
            self.model.within(self.linear(term), domain, when)

    def equate(self, a: Term, b: Term, when: int = YES) -> None:
        self.confine(difference(a, b), 0, 0, when)

    def select(self, options: Iterable[tuple[int, Term]], span: Span, few: int = FEW) -> Term:
        """The term whose literal is true, which is made to lie in the span.

        At most one literal may be true. While none is, the result is free.
        """
        options = [(when, term) for when, term in options if when != NO]
        lo = max(span[0], min((term.lo for _, term in options), default=span[0]))
        hi = max(lo, min(span[1], max((term.hi for _, term in options), default=lo)))
        lo, hi = min(lo, span[1]), min(hi, span[1])
        for when, term in options:
            if (when == YES or len(options) == 1) and lo <= term.lo and term.hi <= hi:
                return term
        if all(term.literals for _, term in options):
            values = sorted({v for _, term in options for v in term.values if lo <= v <= hi})
            if len(values) <= few:
                return self._select_encoded(options, values or [lo])
        result = self.integer(lo, hi)
        for when, term in options:
            self.equate(result, term, when)
        return result

    def _select_encoded(self, options: list[tuple[int, Term]], values: list[int]) -> Term:
        model, result = self.model, self.choice(values)
        chosen = dict(zip(result.values, result.literals))
        reasons: dict[int, list[int]] = {value: [] for value in values}
        for when, term in options:
            for value, literal in self.cases(term).items():
                flag = chosen.get(value, NO)
                model.clause(~when, ~literal, flag)
                if len(values) > 2:
                    model.clause(~when, literal, ~flag)
                reasons.get(value, []).append(when)
        if len(options) > 2:  # redundant: a value needs an option that can give it
            some = model.any_of(when for when, _ in options)
            for value, whens in reasons.items():
                if len(whens) < len(options):
                    model.clause(~some, ~chosen[value], *whens)
        return result

    def _subset(self, inside: list[int], outside: list[int]) -> int:
        """The literal which says that the true one of an encoding is among the first ones."""
        if len(outside) < len(inside):
            return ~self._subset(outside, inside)
        if len(inside) < 2:
            return inside[0] if inside else NO
        key = frozenset(inside), frozenset(outside)
        if key not in self._subsets:
            literal = self._subsets[key] = self.model.any_of(inside)
            self.model.implies(literal, (~x for x in outside))
            self.model.clause(literal, *outside)
        return self._subsets[key]

    def _same(self, a: Term, b: Term) -> int:
        """The literal which says that two encoded terms are equal."""
        model, left, right = self.model, self.cases(a), self.cases(b)
        shared = [(x, right[value]) for value, x in left.items() if value in right]
        if len(shared) < 2:
            return model.all_of(shared[0]) if shared else NO
        key = tuple(shared)
        if key not in self._tests:
            same = self._tests[key] = model.flag()
            for value in left | right:
                x, y = left.get(value, NO), right.get(value, NO)
                model.clause(same, ~x, ~y)
                model.clause(~same, ~x, y)
                if len(left | right) > 2:
                    model.clause(~same, x, ~y)
        return self._tests[key]

    def _test(self, term: Term, lo: int, hi: int) -> int:
        """The literal of `lo <= term <= hi`, by reified linear constraints."""
        linear = self.linear(term)
        key = frozenset(linear.weights.items()), lo - linear.constant, hi - linear.constant
        if key not in self._tests:
            literal = self._tests[key] = self.model.flag()
            self.model.within(linear, [(lo, hi)], literal)
            self.model.within(linear, _outside(term, lo, hi), ~literal)
        return self._tests[key]

    def _added(self, parts: Iterable[Term]) -> Linear:
        weights: dict[int, int] = {}
        shift = 0
        for linear in map(self.linear, parts):
            shift += linear.constant
            for variable, weight in linear.weights.items():
                weights[variable] = weights.get(variable, 0) + weight
        return Linear({variable: weight for variable, weight in weights.items() if weight}, shift)

    def _numbered(self, term: Term) -> Linear:
        """An integer variable for an encoded term, shared with its multiples and shifts."""
        first, model = term.values[0], self.model
        if term.lo == term.hi:
            return Linear({}, first)
        if len(set(term.values)) == 2:
            high, rise = self.equals(term, term.hi), term.hi - term.lo
            return Linear({high: rise}, term.lo) if high >= 0 else Linear({~high: -rise}, term.hi)
        offsets = [value - first for value in term.values]
        step = gcd(*offsets) * (1 if next(filter(None, offsets)) > 0 else -1)
        key = term.literals, tuple(offset // step for offset in offsets)
        if key not in self._numbers:
            unit = encoding(*key)
            self._numbers[key] = model.variable(_spans(sorted(set(unit.values))))
            linear = Linear({self._numbers[key]: 1})
            for value, literal in self.cases(unit).items():
                model.within(linear, [(value, value)], literal)
                model.within(linear, _outside(unit, value, value), ~literal)
        return Linear({self._numbers[key]: step}, first)


def _counted(term: Term) -> list[int]:
    """The literals that each raise a sum by one above its least value, as in exact cover."""
    if not all(part.literals and part.hi == part.lo + 1 for part in term.parts):
        return []
    literals = [x for part in term.parts for x, v in zip(part.literals, part.values) if v > part.lo]
    return literals if len({max(x, ~x) for x in literals}) == len(literals) else []


def _outside(term: Term, lo: int, hi: int) -> list[Span]:
    return [(a, b) for a, b in ((term.lo, lo - 1), (hi + 1, term.hi)) if a <= b]


def _spans(values: Sequence[int]) -> list[Span]:
    """Sorted values as the solver's domain, whose spans must not touch."""
    spans: list[Span] = []
    for value in values:
        spans.append((spans.pop()[0] if spans and spans[-1][1] == value - 1 else value, value))
    return spans
