"""Works out how far an `unknown` that is declared `int` can go, so that a search is complete."""

from math import inf

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import Expr, Op, Substitution
from logic_puzzles.core.puzzle import INT_LIMIT, Puzzle

_ROUNDS = 50


def infer_ranges(puzzle: Puzzle) -> dict[int, range]:
    """A range for each `int` unknown that the linear requirements imply."""
    spans: dict[int, list[float]] = {
        i: [-inf, inf] for i, variable in enumerate(puzzle.variables) if variable.unbounded
    }
    limits = [limit for x in expr.conjuncts(puzzle.safe) for limit in _at_most(x)]
    for _ in range(_ROUNDS):
        before = repr(spans)
        for pairs, most in limits:
            _tighten(pairs, most, spans)
        if repr(spans) == before or any(lo > hi for lo, hi in spans.values()):
            break
    if any(lo > hi for lo, hi in spans.values()):
        return dict.fromkeys(spans, range(0))
    for i, (lo, hi) in spans.items():
        if max(-lo, hi) >= INT_LIMIT:
            variable = puzzle.variables[i]
            message = f"the requirements put no bound on `{variable.title}`, so no search could end"
            raise PuzzleError(message, variable.place, "give it a range, such as `0..1000`")
    return {i: range(int(lo), int(hi) + 1) for i, (lo, hi) in spans.items()}


def _at_most(x: Expr) -> list[tuple[list[tuple[int, Expr]], int]]:
    """A condition as sums that may not pass a constant."""
    negated = x.op is Op.NOT
    x = x.args[0] if negated else x
    if x.op is not Op.LE and (negated or x.op is not Op.EQ):
        return []
    pairs, constant = expr.terms(x.args[0])
    below = pairs, x.data - constant
    above = [(-c, y) for c, y in pairs], constant - x.data - negated
    return [above] if negated else [below] if x.op is Op.LE else [below, above]


def _tighten(pairs: list[tuple[int, Expr]], most: int, spans: dict[int, list[float]]) -> None:
    bounded = {i: s for i, s in spans.items() if max(-s[0], s[1]) < INT_LIMIT and s[0] <= s[1]}
    narrow = Substitution({i: expr.var(i, int(lo), int(hi)) for i, (lo, hi) in bounded.items()})

    def least(c: int, x: Expr) -> float:
        if x.op is Op.VAR and x.data in spans:
            return c * spans[x.data][c < 0]
        if expr.reads(x) & spans.keys() - bounded.keys():
            return -inf
        return c * (narrow(x).lo if c > 0 else narrow(x).hi)

    floors = [least(c, x) for c, x in pairs]
    open_ended, floor = floors.count(-inf), sum(f for f in floors if f != -inf)
    for (c, x), own in zip(pairs, floors):
        if x.op is Op.VAR and x.data in spans and open_ended == (own == -inf):
            room = (most - floor + (0 if own == -inf else own)) // abs(c)
            lo, hi = spans[x.data]
            spans[x.data] = [lo, min(hi, room)] if c > 0 else [max(lo, -room), hi]
