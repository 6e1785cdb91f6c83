"""What a ground puzzle means. Every engine's answer is replayed here before anyone sees it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from operator import mul
from time import monotonic
from typing import NamedTuple

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr, Op, walk
from logic_puzzles.core.puzzle import Answer, Fault, Move, Puzzle, Refusal, Rule, State
from logic_puzzles.core.values import literal

_PATIENCE = 0.4  # seconds
_VAR = Op.VAR
MEANING: dict[Op, Callable[[Expr, list[int]], int]] = {
    Op.CONST: lambda x, _: x.data,
    Op.SUM: lambda x, v: sum(map(mul, x.data[0], v), x.data[1]),
    Op.MUL: lambda _, v: v[0] * v[1],
    Op.DIV: lambda _, v: v[0] // v[1] if v[1] else 0,
    Op.MOD: lambda _, v: v[0] % v[1] if v[1] else 0,
    Op.MIN: lambda _, v: min(v),
    Op.MAX: lambda _, v: max(v),
    Op.EQ: lambda x, v: int(v[0] == x.data),
    Op.LE: lambda x, v: int(v[0] <= x.data),
    Op.NOT: lambda _, v: 1 - v[0],
    Op.AND: lambda _, v: int(all(v)),
    Op.OR: lambda _, v: int(any(v)),
    Op.IF: lambda _, v: v[1] if v[0] else v[2],
    Op.TABLE: lambda x, v: x.data[v[0] - x.args[0].lo],
    Op.ELEMENT: lambda x, v: v[1 + v[0] - x.args[0].lo],
    Op.DISTINCT: lambda _, v: int(len(set(v)) == len(v)),
}


class Reading:
    """The values of expressions in one state."""

    def __init__(
        self, state: Sequence[int] | Mapping[int, int], orders: dict[Expr, list[Expr]] | None = None
    ) -> None:
        self._state = state
        self._orders = {} if orders is None else orders  # of evaluation, to share between readings
        self._values: dict[Expr, int] = {}

    def __call__(self, root: Expr) -> int:
        values = self._values
        if root not in self._orders:
            self._orders[root] = list(walk((root,)))
        for x in self._orders[root]:
            if x in values:
                continue
            if x.op is _VAR:
                values[x] = self._state[x.data]
            else:
                values[x] = MEANING[x.op](x, [*map(values.__getitem__, x.args)])
        return values[root]

    def check(self, faults: Sequence[Fault]) -> None:
        for fault in faults:
            if self(fault.condition):
                raise fault.error()


class Step(NamedTuple):
    """An action made: where it leads and what it costs."""

    action: int
    state: State
    price: int


class Verdict(NamedTuple):
    """What the rules say of one state."""

    broken: Rule | None  # the first rule that does not hold
    is_goal: bool
    loss: int | None  # the objective, in a goal state of a puzzle that has one


class Replay(NamedTuple):
    """An answer played through. If it is no solution, `states` ends where it went wrong."""

    states: list[State]
    loss: int | None
    step: int | None = None  # the failing move, from 1; 0 for the start
    reason: str | None = None


class Evaluator:
    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self._orders: dict[Expr, list[Expr]] = {}
        # Plans that are listed one after another mostly share their steps.
        self.attempt = lru_cache(4096)(self._attempt)
        self.judge = lru_cache(4096)(self._judge)

    @cached_property
    def _cases(self) -> list[list[Move]]:
        cases: list[list[Move]] = [[] for _ in self.puzzle.actions]
        for move in self.puzzle.moves:
            cases[move.action].append(move)
        return cases

    def _judge(self, state: State) -> Verdict:
        puzzle, read = self.puzzle, Reading(state, self._orders)
        read.check(puzzle.faults)
        broken = next((rule for rule in puzzle.rules if not read(rule.condition)), None)
        is_goal = not broken and bool(read(puzzle.goal))
        return Verdict(broken, is_goal, read(puzzle.loss) if is_goal and puzzle.loss else None)

    def _attempt(self, state: State, action: int) -> Step | None:
        """Where the action leads if its guard holds, be that state safe or not."""
        read = Reading(state, self._orders)
        for move in self._cases[action]:
            if all(state[index] == value for index, value in move.case):
                read.check(move.faults)
                if read(move.guard):
                    after = list(state)
                    for index, value in move.effects:
                        after[index] = read(value)
                    return Step(action, tuple(after), read(move.price))
        return None

    def successors(self, state: State) -> Iterator[Step]:
        """The available actions in rule order, taking no account of states seen before."""
        for action in range(len(self.puzzle.actions)):
            step = self.attempt(state, action)
            if step and not self.judge(step.state).broken:
                yield step

    def refusal(self, state: State, action: int) -> Refusal | None:
        """Why the action is not available, if it is not."""
        step = self.attempt(state, action)
        if step is None:
            return self.puzzle.source.refusal(self.puzzle.actions[action], state)
        broken = self.judge(step.state).broken
        return broken and Refusal(broken.name, f"it breaks `{broken.name}`", broken.place)

    def footprints(self, state: State) -> list[tuple[int, ...]]:
        """What a state shares with no other of its plan: one value for each kind of repeat."""
        groups = enumerate(self.puzzle.never_repeat)
        return [(g, *(state[i] for i in group)) for g, group in groups] or [(0, *state)]

    def repeat(self, footprint: tuple[int, ...], state: State) -> str:
        """A clause that says what is wrong with coming back to this footprint."""
        if not self.puzzle.never_repeat:
            return "it comes back to an earlier state"
        group = [
            (self.puzzle.variables[i], state[i]) for i in self.puzzle.never_repeat[footprint[0]]
        ]
        names = ", ".join(dict.fromkeys(v.name for v, _ in group))
        values = ", ".join(f"{v.title} = {literal(v.decode(code))}" for v, code in group)
        return f"it breaks `never repeat {names}`: {values} again"

    def replay(self, answer: Answer, budget: Budget | None = None) -> Replay:
        """A limit stops only a long replay, so that an answer found just in time is kept."""
        puzzle = self.puzzle
        state, plan = (answer, ()) if puzzle.start is None else (puzzle.start, answer)
        states, paid = [state], 0
        if not all(v.lo <= code <= v.hi for v, code in zip(puzzle.variables, state, strict=True)):
            return Replay(states, None, 0, "a variable is outside its domain")
        if broken := self.judge(state).broken:
            return Replay(states, None, 0, f"the start breaks `{broken.name}`")
        seen, patience = set(self.footprints(state)), monotonic() + _PATIENCE
        for number, action in enumerate(plan, 1):
            if budget and monotonic() > patience:
                budget.check()
            if puzzle.loss is None and self.judge(state).is_goal:
                return Replay(states, None, number, "the goal has been reached already")
            if not 0 <= action < len(puzzle.actions):
                return Replay(states, None, number, "the move has no such choice of parameters")
            if refusal := self.refusal(state, action):
                return Replay(states, None, number, refusal.reason)
            step = self.attempt(state, action)
            assert step
            state, paid = step.state, paid + step.price
            for footprint in self.footprints(state):
                if footprint in seen:
                    return Replay(states, None, number, self.repeat(footprint, state))
                seen.add(footprint)
            states.append(state)
        verdict = self.judge(state)
        if not verdict.is_goal:
            return Replay(states, None, len(plan), "the goal does not hold at the end")
        return Replay(states, paid if puzzle.has_moves and not puzzle.loss else verdict.loss)
