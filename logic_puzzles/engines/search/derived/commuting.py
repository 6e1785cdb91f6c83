"""Puzzles whose moves all commute, such as Lights Out: only how often each move is made matters.

The counts solve a system of linear equations modulo some number. Its solutions are a coset of a
linear code, and the best plan is the lightest word of it, which branch and bound finds.

Preconditions, which together make any order of the moves as good as any other:

- There is no objective, no `always` rule and no fault, and every price is a constant.
- Each move turns some variables round a cycle of values, which is the same cycle for all moves.
- A guard reads only *counters*: variables that no other move reads or writes, nor the goal.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, chain
from math import gcd, lcm
from time import monotonic
from typing import NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.evaluator import Reading
from logic_puzzles.core.expr import TRUE, Expr, Op, literals
from logic_puzzles.core.puzzle import Answer, Move, Puzzle
from logic_puzzles.core.run import Run
from logic_puzzles.core.scheduler import Task
from logic_puzzles.core.schemas import has_wide_schema
from logic_puzzles.engines.search.derived.enumeration import can_enumerate, values_where
from logic_puzzles.engines.search.derived.modular import RowSpace
from logic_puzzles.engines.search.derived.prover import Prover
from logic_puzzles.engines.search.portfolio import Portfolio
from logic_puzzles.jit import I64, MORE, Machine, Struct

_MOST_MODULUS = 1000
_MOST_GOALS = 1000
_BARRED = 1 << 44  # the price of making a move more often than its guard allows
_OFFER_EVERY = 1.0  # seconds, since a plan on a large board takes long to replay
_DONE = 1

Turn = dict[int, int]  # from each value of a variable to the next


class Press(NamedTuple):
    move: Move
    turns: dict[int, Turn]  # by variable
    most: int  # the times that its guard lets it be made


def start(portfolio: Portfolio) -> Task[bool | None]:
    puzzle, run = portfolio.puzzle, portfolio.run
    if has_wide_schema(puzzle.moves):
        return None
    system = yield from portfolio.slowly(lambda: _system(puzzle, run.budget))
    if system is None:
        return None
    portfolio.report("commuting", "moves that all commute")
    yield from system.search(run)
    return True


def _system(puzzle: Puzzle, budget: Budget) -> "CountSystem | None":
    if puzzle.loss or puzzle.safe is not TRUE or puzzle.faults:
        return None
    assert puzzle.start is not None
    users = Counter(expr.reads(puzzle.goal))
    presses = []
    for move in puzzle.moves:
        budget.check()
        if move.faults or move.price.op is not Op.CONST:
            return None
        if any(expr.reads(x) - {number} for number, x in move.effects):
            return None
        users.update(expr.reads(move.guard) | dict(move.effects).keys())
    for move in puzzle.moves:
        if (press := _as_press(puzzle, move, users, budget)) is None:
            return None
        if press.most:  # the effects of a move that is never made may lie outside the domains
            presses.append(press)
    cycles = {}
    for number in sorted(expr.reads(puzzle.goal)):
        turns = [press.turns[number] for press in presses if number in press.turns]
        if (cycle := _cycle(puzzle.var(number), puzzle.start[number], turns)) is None:
            return None
        cycles[number] = cycle
    modulus = lcm(2 if all(len(c) == 1 for c in cycles.values()) else 1, *map(len, cycles.values()))
    if modulus > _MOST_MODULUS or modulus * sum(p.move.price.data for p in presses) >= _BARRED:
        return None
    goals = Prover(puzzle, budget).models(puzzle.goal, _MOST_GOALS)
    return None if goals is None else CountSystem(presses, cycles, modulus, goals, budget)


def _as_press(puzzle: Puzzle, move: Move, users: Counter[int], budget: Budget) -> Press | None:
    """`users` counts the moves that mention each variable, and the goal as one more."""
    assert puzzle.start is not None
    tests = []
    for test in literals(move.guard):
        read = list(map(puzzle.var, expr.reads(test)))
        if all(users[x.data] == 1 for x in read):
            tests.append(test)
        elif not can_enumerate(read) or not all(values_where(test, TRUE, read, budget)):
            return None
    state, most = list(puzzle.start), 0
    while tests and most < _MOST_MODULUS and all(map(Reading(state), tests)):
        for number, x in move.effects:
            state[number] = Reading(state)(x) if users[number] == 1 else state[number]
        most += 1
    turns = {}
    for number, effect in move.effects:
        if users[number] > 1:
            if (x := puzzle.var(number)).hi - x.lo >= _MOST_MODULUS:
                return None
            turns[number] = dict(enumerate(values_where(effect, TRUE, [x], budget), x.lo))
    return Press(move, turns, most if tests else _MOST_MODULUS)


def _cycle(x: Expr, first: int, turns: Sequence[Turn]) -> dict[int, int] | None:
    """The position of each value on a cycle from `first`, which every turn rotates."""
    if not turns:  # only then can the domain be too large to list
        return {first: 0}
    onward = {value: value + 1 for value in range(x.lo, x.hi)} | {x.hi: x.lo}
    for generator in (*turns, onward):
        cycle, value = dict[int, int](), first
        while value not in cycle:
            cycle[value], value = len(cycle), generator[value]
        if all(
            turn[first] in cycle
            and cycle.get(turn[value]) == (position + cycle[turn[first]]) % len(cycle)
            for turn in turns
            for value, position in cycle.items()
        ):
            return cycle
    return None


class CosetStatus(Struct):
    level: int
    incumbent: int  # the price of `best`


class SparseLists(NamedTuple):
    """List `i` is `items[starts[i] : starts[i + 1]]`."""

    starts: I64
    items: I64


class CosetData(NamedTuple):
    """Level `i` chooses a multiple of row `i`. Level 0 has an empty row."""

    modulus: int
    levels: int
    rows: SparseLists  # columns
    entries: I64  # for each of those
    multiples: I64  # of each row, that give different words
    settled: SparseLists  # the columns that no later row changes
    prices: I64  # for each column, of each entry
    word: I64
    best: I64
    width: int
    tried: I64  # for each level, the multiples so far
    paid: I64  # for each level, the price of the columns that were settled before it
    status: CosetStatus


def lightest_word(data: CosetData, fuel: int) -> int:
    """No row is taken off again, since the deeper levels cover the same words from any of them."""
    status, word, modulus = data.status, data.word, data.modulus
    for _ in range(fuel):
        level = status.level
        if level < 0:
            return _DONE
        if data.tried[level] == data.multiples[level] or data.paid[level] >= status.incumbent:
            data.tried[level] = 0
            status.level -= 1
            continue
        if data.tried[level]:
            for at in range(data.rows.starts[level], data.rows.starts[level + 1]):
                entry = word[data.rows.items[at]] + data.entries[at]
                word[data.rows.items[at]] = entry - modulus if entry >= modulus else entry
        data.tried[level] += 1
        paid = data.paid[level]
        for at in range(data.settled.starts[level], data.settled.starts[level + 1]):
            column = data.settled.items[at]
            paid += data.prices[column * modulus + word[column]]
        if paid < status.incumbent and level + 1 < data.levels:
            status.level, data.paid[level + 1] = level + 1, paid
        elif paid < status.incumbent:
            status.incumbent = paid
            for column in range(data.width):
                data.best[column] = word[column]
    return MORE


class CountSystem:
    """The equations. A row has a column for each move's count, and then one for each variable.

    A count or a position with a shorter period than the modulus is scaled up to it.
    """

    def __init__(
        self,
        presses: list[Press],
        cycles: dict[int, dict[int, int]],
        modulus: int,
        goals: list[dict[int, int]],
        budget: Budget,
    ) -> None:
        self._presses, self._cycles, self._modulus = presses, cycles, modulus
        self._columns = {n: column for column, n in enumerate(next(iter(goals), ()), len(presses))}
        self._space = space = RowSpace(modulus, len(presses) + len(self._columns), budget)
        self._units = []  # what making each move once adds to its column
        for column, press in enumerate(presses):
            once = {
                n: turn[next(iter(cycles[n]))]
                for n, turn in press.turns.items()
                if n in self._columns
            }
            entries = self._entries(once, 1)
            self._units.append(gcd(modulus, *(entry for _, entry in entries)))
            space.include(space.packed([(column, self._units[-1]), *entries]))
        reachable = (goal for goal in goals if all(goal[n] in cycles[n] for n in goal))
        words = (space.remainder(space.packed(self._entries(goal, -1))) for goal in reachable)
        self._words = [word for word in words if not word or space.lead(word)[0] < len(presses)]

    def _entries(self, values: dict[int, int], sign: int) -> list[tuple[int, int]]:
        cycles, modulus = self._cycles, self._modulus
        return [
            (self._columns[n], sign * cycles[n][value] * modulus // len(cycles[n]))
            for n, value in values.items()
        ]

    def search(self, run: Run) -> Task[None]:
        """Offers the best plan, if there is one, and some better and better ones before it."""
        machine, offered, due = Machine(run), _BARRED, monotonic() + _OFFER_EVERY
        data = self._data(machine)
        for word in self._words:
            entries, data.status.level = dict(self._space.entries(word)), 0
            for column in range(data.width):
                data.word[column] = entries.get(column, 0)
            while machine.advance(lightest_word, data) == MORE:
                if data.status.incumbent < offered and monotonic() > due:
                    run.offer(self._plan(run, data.best))
                    offered, due = data.status.incumbent, monotonic() + _OFFER_EVERY
                yield
        if data.status.incumbent < offered:
            run.offer(self._plan(run, data.best))

    def _data(self, machine: Machine) -> CosetData:
        space, memory, width = self._space, machine.memory, len(self._presses)
        code = [space.rows[pivot] for pivot in sorted(space.rows, reverse=True) if pivot < width]
        rows = [{}, *(dict(space.entries(row)) for row in code)]
        last = {column: level for level, row in enumerate(rows) for column in row}
        settled: list[list[int]] = [[] for _ in rows]
        for column in range(width):
            settled[last.get(column, 0)].append(column)

        def sparse(lists: Sequence[Collection[int]]) -> SparseLists:
            starts = accumulate(map(len, lists), initial=0)
            return SparseLists(memory.of(starts), memory.of(chain(*lists)))

        return CosetData(
            self._modulus,
            len(rows),
            sparse(rows),
            memory.of(entry for row in rows for entry in row.values()),
            memory.of([1, *(self._modulus // space.lead(row)[1] for row in code)]),
            sparse(settled),
            memory.of(
                press.move.price.data * (entry // unit) if entry // unit <= press.most else _BARRED
                for press, unit in zip(self._presses, self._units)
                for entry in range(self._modulus)
            ),
            memory.zeros(width),
            memory.zeros(width),
            width,
            memory.zeros(len(rows)),
            memory.zeros(len(rows)),
            CosetStatus(incumbent=_BARRED),
        )

    def _plan(self, run: Run, word: I64) -> Answer:
        """Makes the moves in rule order, cuts out any cycle, and stops at the first goal state."""
        assert run.puzzle.start is not None
        path, state = {run.puzzle.start: -1}, run.puzzle.start
        for press, unit, entry in zip(self._presses, self._units, word):
            for _ in range(entry // unit):
                if run.evaluator.judge(state).is_goal:
                    break
                step = run.evaluator.attempt(state, press.move.action)
                assert step
                path.setdefault(state := step.state, step.action)
                while next(reversed(path)) != state:
                    path.popitem()
        return tuple(path.values())[1:]
