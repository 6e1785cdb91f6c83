"""Dominance pruning: a search that drops a state if one that is at least as good has been expanded.

A score that only feeds the objective is the simplest case. Of the states that differ only in it,
just the best goes on, as if the score were kept on the path.

It needs no precondition beyond what `monotonicity` proves. A plan that the better state copies may
reach a goal sooner or come back to a state, but it can be cut short there at no loss. If a fault
holds in a state that is expanded, the method gives up and leaves the error to the other searches.
"""

from functools import partial
from itertools import chain

from logic_puzzles.core.expr import const
from logic_puzzles.core.puzzle import Answer
from logic_puzzles.core.scheduler import Task
from logic_puzzles.core.schemas import lifted
from logic_puzzles.core.words import plural
from logic_puzzles.engines.search.derived.dominance_kernel import (
    FAULTED,
    UNBOUNDED,
    Amounts,
    DominanceData,
    DominanceStatus,
    FrontEntries,
    Fronts,
    Labels,
    StateOrder,
    WordMasks,
    label_setting,
)
from logic_puzzles.engines.search.derived.monotonicity import Trend, Trends, with_soft_caps
from logic_puzzles.engines.search.derived.patience import patiently
from logic_puzzles.engines.search.open_list import OpenCounts, OpenEntries, OpenList, heap_push
from logic_puzzles.engines.search.portfolio import Portfolio
from logic_puzzles.engines.search.problem import DONE, FOUND, FULL, SearchProblem
from logic_puzzles.engines.search.successors import Successors
from logic_puzzles.jit import work_time

NAME = "dominance"

_TURNS = 3  # for each step of the analysis, before its share of the time falls
_FIRST_BITS = 8  # the first table has 2 ** 8 fronts
_MOST_SIGNED = 15  # amounts in a signature
_TRIAL = 0.02  # seconds, after which the share of the time depends on how much has been pruned
_TRIAL_STATES = 300  # and states, since the first turn may go on compiling
_HIGH_SHARE, _LOW_SHARE = 12, 0.1


def start(portfolio: Portfolio) -> Task[bool | None]:
    puzzle, run = portfolio.puzzle, portfolio.run
    trends, work = Trends(puzzle, run.budget), partial(patiently, portfolio, NAME, _TURNS)
    guards = [move.guard for move in lifted(puzzle.moves)]
    strict: Trend = yield from work(lambda: trends.preference(guards))
    soft = yield from work(lambda: with_soft_caps(puzzle, trends))
    if soft and soft[1] != strict:
        problem = yield from work(lambda: SearchProblem(run, soft[0]))
        if (yield from _search(portfolio, problem, soft[1])):
            return True
    return (yield from _search(portfolio, portfolio.problem, strict))


def _search(portfolio: Portfolio, problem: SearchProblem, preference: Trend) -> Task[bool | None]:
    order, merged = _order(problem, preference)
    if not merged:
        return None
    data, code = _first_data(problem, order), FULL
    status, spent = data.status, 0.0
    while code != DONE:
        data = _grown(problem, data) if code == FULL else data
        status.incumbent = problem.incumbent
        began = work_time()
        [code] = problem.advance(label_setting, data)
        spent += work_time() - began
        if code == FAULTED:
            return None
        if status.pruned or status.relaxed or code == DONE:
            portfolio.report(NAME, f"dominance by {plural(merged, 'variable')}")
        if code == FOUND:
            problem.offer(_plan(problem, data))
        if data.open_list.counts.size and (f := data.open_list.entries.f[1]) > UNBOUNDED // 2:
            portfolio.run.prove(min(f, status.incumbent))
        if spent > _TRIAL and status.expanded > _TRIAL_STATES:
            is_paying = 10 * status.pruned + 2 * status.relaxed > status.expanded
            portfolio.contenders[NAME].share = _HIGH_SHARE if is_paying else _LOW_SHARE
        yield
    return True


def _order(problem: SearchProblem, preference: Trend) -> tuple[StateOrder, int]:
    """The comparison of packed states, and the number of variables that need not be equal."""
    packing, memory = problem.packing, problem.memory
    key, flags, inverted, amounts = [], [], [], []
    moves = lifted(problem.puzzle.moves)
    changing = {n for move in moves for n, x in move.effects if x is not const(problem.start[n])}
    for number, (variable, value) in enumerate(zip(problem.puzzle.variables, problem.start)):
        direction, is_flag = preference.direction(number), variable.hi - variable.lo == 1
        # A flag that starts at its best records what has been used up. States that have used less
        # are seldom as far ahead otherwise, so it pays better to keep the fronts short.
        is_spent = is_flag and value == {1: variable.hi, -1: variable.lo}.get(direction)
        if is_spent or number not in changing or (preference.up & preference.down) >> number & 1:
            key.append(number)
        elif direction and is_flag:
            flags.append(number)
            inverted += [number] * (direction < 0)
        elif direction:
            amounts.append(number)
    signed = min(len(amounts), _MOST_SIGNED)
    bits = 62 // max(signed, 2)
    rows = []
    for number in amounts:
        field, direction = packing.fields[number], preference.direction(number)
        origin = 0 if direction > 0 else (1 << field.bits) - 1
        if field.bits >= bits:  # the signature then covers just the values near the start
            origin = problem.start[number] - field.lo - direction * (1 << bits - 4)
        rows += [field.word, field.shift, (1 << field.bits) - 1, direction, origin]
    masks = zip(*map(packing.masks, (key, flags, inverted)))
    order = StateOrder(
        packing.width,
        WordMasks(memory.of(chain(*masks))),
        Amounts(memory.of(rows or [0] * Amounts.SIZE)),
        len(amounts),
        signed,
        bits,
        sum(1 << (i + 1) * bits - 1 for i in range(signed)),
    )
    return order, len(packing.fields) - len(key)


def _first_data(problem: SearchProblem, order: StateOrder) -> DominanceData:
    memory, space = problem.memory, problem.space
    open_list = OpenList(memory.records(OpenEntries, 2), 1, OpenCounts())
    heap_push(open_list, UNBOUNDED, 0, 0, 0)
    return DominanceData(
        space,
        order,
        memory.of(problem.packing.pack(problem.canonical(problem.start))),
        memory.records(Labels, 1),
        1,
        open_list,
        memory.records(Fronts, 1 << _FIRST_BITS),
        63 - _FIRST_BITS,
        memory.records(FrontEntries, 1),
        1,
        Successors(memory.zeros(space.most)),
        Successors(memory.zeros(space.most)),
        memory.zeros(space.width),
        DominanceStatus(labels=1),
    )


def _grown(problem: SearchProblem, data: DominanceData) -> DominanceData:
    memory, status = problem.memory, data.status
    if (wanted := status.labels + data.space.most) > data.capacity:
        heap = memory.more_records(data.open_list.entries, 2 * wanted + 1)
        data = data._replace(
            states=memory.grown(data.states, 2 * wanted * data.space.width),
            labels=memory.more_records(data.labels, 2 * wanted),
            open_list=OpenList(heap, 2 * wanted, data.open_list.counts),
            capacity=2 * wanted,
        )
    if status.fronts >> 62 - data.shift:  # half of them are in use
        data = data._replace(
            fronts=memory.records(Fronts, 1 << 65 - data.shift), shift=data.shift - 2
        )
        status.fronts = status.entries = status.longest = status.filed = 0
        status.refile = status.labels
    if (wanted := status.entries + 2 * status.longest + 1) > data.room:
        data = data._replace(entries=memory.more_records(data.entries, 2 * wanted), room=2 * wanted)
    return data


def _plan(problem: SearchProblem, data: DominanceData) -> Answer:
    label, width, path = data.status.goal, data.space.width, []
    while label:
        path.append(problem.packing.unpack(data.states[label * width :][:width]))
        label = data.labels.parent[label]
    return problem.plan_through(path[::-1])
