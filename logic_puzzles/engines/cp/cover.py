"""Recognises an exact cover problem in a model, and drives its search.

The rules must all say that exactly one, or at most one, of some conditions holds, where each
condition is about one variable. Each such rule is an item, and so is each variable. Each value of a
variable is an option, which holds the variable and the rules in which it makes a condition true.
"""

from collections.abc import Iterator
from typing import NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.puzzle import Answer
from logic_puzzles.engines.cp.builder import Literal
from logic_puzzles.engines.cp.cover_kernel import CoverData, CoverFrames, CoverStatus, cover
from logic_puzzles.engines.cp.kernel import EXHAUSTED, FOUND
from logic_puzzles.engines.cp.literals import negated
from logic_puzzles.engines.cp.model import CpModel
from logic_puzzles.engines.cp.store import FULL, WORD
from logic_puzzles.jit import MORE, Machine

_MOST_ITEMS = 16 * WORD  # a step reads every option that is left, and propagation is then quicker
_MOST_OPTIONS = 50_000


class CoverOption(NamedTuple):
    position: int  # of its variable in an answer
    value: int
    items: int


class ExactCover(NamedTuple):
    options: list[CoverOption]
    primary: int  # the set of those items
    idle: list[int]  # an answer with the value that each variable has if no option gives it one


def as_exact_cover(model: CpModel) -> ExactCover | None:
    domains = model.flattener.builder.values
    if model.has_helpers or model.has_calls or model.image.status.exhausted:
        return None
    if sum(domains.get(var, -1).bit_length() for var, _ in model.views) > _MOST_OPTIONS:
        return None
    if not all(var in domains for var, _ in model.views):
        return None
    # For each variable and each value that is left, the items so far. The variable 0 is constant.
    held = {var: dict.fromkeys(_members(domains[var]), 0) for var, _ in [(0, 0), *model.views]}
    primary, item = 0, 1
    for condition in model.conditions:
        model.run.budget.check()
        if condition.op is Op.DISTINCT:  # its literal would take one for each pair of items
            return None
        literals, lo, hi = _counted(model, condition)
        if any(var not in held for var, _ in literals) or item >> _MOST_ITEMS:
            return None
        constant = sum(values & 1 for var, values in literals if not var)
        if lo > hi or hi - constant not in (0, 1):
            return None
        for var, values in literals:
            for value in _members(values & domains[var]) if var else ():
                if hi == constant or held[var].get(value, 0) & item:
                    held[var].pop(value, None)
                elif value in held[var]:
                    held[var][value] |= item
        primary |= item * (lo > constant)
        item <<= hi - constant
    return _with_variables(model, held, primary, item)


def _with_variables(
    model: CpModel, held: dict[int, dict[int, int]], primary: int, item: int
) -> ExactCover | None:
    """Adds the variables' items. A value that covers nothing needs no option, if it is alone."""
    options, idle, of_rules = [], [], primary
    for position, (var, offset) in enumerate(model.views):
        spare = [value for value, items in held[var].items() if not items & of_rules]
        is_optional = len(spare) == 1 and not held[var][spare[0]]
        idle.append(offset + (spare[0] if is_optional else 0))
        own = {value: items for value, items in held[var].items() if items or not is_optional}
        bit = 0 if is_optional and len(own) < 2 else item
        options += [CoverOption(position, v + offset, items | bit) for v, items in own.items()]
        primary |= 0 if is_optional else bit
        item <<= bool(bit)
    return None if item >> _MOST_ITEMS else ExactCover(options, primary, idle)


def _counted(model: CpModel, condition: Expr) -> tuple[list[Literal], int, int]:
    """A condition as literals, and the least and the greatest number of them that may be true."""
    literal, compared = model.flattener.literal, expr.as_range(condition)
    if compared and compared.operand.op is Op.SUM:
        (terms, constant), (lo, hi) = expr.terms(compared.operand), compared.bounds
        if all(abs(factor) == 1 and x.is_condition for factor, x in terms):
            literals = [literal(x) if factor > 0 else negated(literal(x)) for factor, x in terms]
            shift = sum(factor < 0 for factor, _ in terms) - constant
            return literals, lo + shift, hi + shift
    if condition.op is Op.NOT and (both := condition.args[0]).op is Op.AND and len(both.args) == 2:
        return [*map(literal, both.args)], 0, 1
    return [negated(literal(condition))], 0, 0


def _members(values: int) -> Iterator[int]:
    while values:
        yield (values & -values).bit_length() - 1
        values &= values - 1


class CoverSearch:
    """It is driven as a `CpSearch` that does not learn."""

    learning = False

    def __init__(self, model: CpModel, problem: ExactCover) -> None:
        self.model, self._problem, self._machine = model, problem, Machine(model.run)
        self.threads, self.counting = 1, False
        self.found: list[Answer] = []
        self.failures = self.solutions = 0
        options, memory = problem.options, self._machine.memory
        items = max([problem.primary, *(option.items for option in options)]).bit_length()
        self._firsts = range(0, max(items, 1), WORD)
        self._sets = memory.of([o.items >> first & FULL for first in self._firsts for o in options])
        self._tickets = memory.zeros(1)
        self._lanes, self._started = [self._lane()], 1

    def advance(self) -> int:
        while self._machine.native and self._started < self.threads:
            self._lanes.append(self._lane())
            self._started += 1
        lanes = self._lanes
        for lane in lanes:
            lane.status.counting = self.counting
        codes = self._machine.advance_each(cover, lanes)
        self.found = [self._answer(lane) for lane, code in zip(lanes, codes) if code == FOUND]
        for status, *_ in lanes:
            self.failures += status.failures
            self.solutions += status.solutions
            self.model.run.nodes += status.nodes
            status.failures = status.solutions = status.nodes = 0
        self._lanes = [lane for lane, code in zip(lanes, codes) if code != EXHAUSTED]
        return FOUND if self.found else MORE if self._lanes else EXHAUSTED

    def _lane(self) -> CoverData:
        memory, (options, primary, _), width = (
            self._machine.memory,
            self._problem,
            len(self._firsts),
        )
        depths = min(primary.bit_count(), self.model.answer_size) + 2
        frames, lists = memory.records(CoverFrames, depths), memory.zeros(depths * len(options), 32)
        frames.end[0] = len(options)
        lists[: len(options)] = memory.of(range(len(options)), 32)[: len(options)]
        uncovered = memory.zeros(depths * width)
        uncovered[:width] = memory.of([primary >> first & FULL for first in self._firsts])
        shared = self._sets, self._tickets, len(options), width
        return CoverData(CoverStatus(ticket=-1), frames, lists, uncovered, *shared)

    def _answer(self, lane: CoverData) -> Answer:
        answer = self._problem.idle[:]
        for chosen in lane.frames.chosen[: lane.status.depth]:
            option = self._problem.options[chosen]
            answer[option.position] = option.value
        return tuple(answer)
