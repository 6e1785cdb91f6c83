"""What a ground puzzle means. Every engine's answer is replayed here before anyone sees it.

`puzzle.source.audit.evaluator(puzzle)` gives an `Evaluator` that holds itself to the rule text.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from operator import mul
from time import monotonic
from typing import NamedTuple, assert_never

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr, Op, walk
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import Answer, Fault, Move, Puzzle, Refusal, Rule, State
from logic_puzzles.core.schemas import Schema, has_schemas, parts_of

PATIENCE = 0.4  # seconds for which a replay goes on past a limit
_VAR, _CONST = Op.VAR, Op.CONST


def _meaning(op: Op) -> Callable[[Expr, list[int]], int]:
    """The function that gives the value of a node `x` from the values `v` of its operands."""
    match op:
        case Op.VAR:
            raise ValueError("a variable takes its value from a state")
        case Op.CONST:
            return lambda x, _: x.data
        case Op.SUM:
            return lambda x, v: sum(map(mul, x.data[0], v), x.data[1])
        case Op.MUL:
            return lambda _, v: v[0] * v[1]
        case Op.DIV:
            return lambda _, v: v[0] // v[1] if v[1] else 0
        case Op.MOD:
            return lambda _, v: v[0] % v[1] if v[1] else 0
        case Op.MIN:
            return lambda _, v: min(v)
        case Op.MAX:
            return lambda _, v: max(v)
        case Op.EQ:
            return lambda x, v: 1 if v[0] == x.data else 0
        case Op.LE:
            return lambda x, v: 1 if v[0] <= x.data else 0
        case Op.NOT:
            return lambda _, v: 1 - v[0]
        case Op.AND:
            return lambda _, v: 1 if all(v) else 0
        case Op.OR:
            return lambda _, v: 1 if any(v) else 0
        case Op.IF:
            return lambda _, v: v[1] if v[0] else v[2]
        case Op.TABLE:
            return lambda x, v: x.data[v[0] - x.args[0].lo]
        case Op.ELEMENT:
            return lambda x, v: v[1 + v[0] - x.args[0].lo]
        case Op.DISTINCT:
            return lambda _, v: int(len(set(v)) == len(v))
        case Op.CALL:
            return lambda x, v: x.data.value(v)
        case _:
            assert_never(op)


# The match above, done once for each kind: a look-up is several times faster than the match.
MEANING = {op: _meaning(op) for op in Op if op is not _VAR}


def _meaning_within(check: Callable[[], None]) -> dict[Op, Callable[[Expr, list[int]], int]]:
    return {**MEANING, Op.CALL: lambda x, v: x.data.value_within(v, check)}


class Reading:
    """The values of expressions in one state. A long operation calls `check`, which may raise."""

    def __init__(
        self,
        state: Sequence[int] | Mapping[int, int],
        orders: dict[Expr, list[Expr]] | None = None,
        check: Callable[[], None] | None = None,
    ) -> None:
        self._state, self._meaning = state, _meaning_within(check) if check else MEANING
        self._orders = {} if orders is None else orders  # of evaluation, to share between readings
        self._values: dict[Expr, int] = {}

    def __call__(self, root: Expr) -> int:
        values, meaning = self._values, self._meaning
        if root.op is _CONST:  # as most guards and prices are
            return int(root.data)
        if root not in self._orders:
            self._orders[root] = list(walk((root,)))
        for x in self._orders[root]:
            if x in values:
                continue
            args = x.args
            if len(args) == 1:  # short lists are quickest to make by hand
                values[x] = meaning[x.op](x, [values[args[0]]])
            elif len(args) == 2:
                values[x] = meaning[x.op](x, [values[args[0]], values[args[1]]])
            elif x.op is _VAR:
                values[x] = self._state[x.data]
            else:
                values[x] = meaning[x.op](x, [*map(values.__getitem__, args)])
        return values[root]

    def known(self, part: Expr) -> int:
        """The value of an expression that is likely to be a part of one that has been read."""
        return self._values[part] if part in self._values else self(part)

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


class Objection(NamedTuple):
    """Why a move, or a value for an unknown, cannot be chosen."""

    rule: str | None  # None for a state that the plan has been in already
    reason: str
    tried: tuple[int | None, ...] | None = None  # the state that the choice would have led to


class Replay(NamedTuple):
    """An answer played through. If it is no solution, `states` ends where it went wrong."""

    states: list[State]
    loss: int | None
    step: int | None = None  # the failing move, from 1; 0 for the start
    reason: str | None = None


class Evaluator:
    def __init__(self, puzzle: Puzzle, budget: Budget | None = None) -> None:
        """With a budget, a move whose loop goes on well past the time limit raises `Stopped`."""
        self.puzzle = puzzle
        self._check = partial(budget.check_time, PATIENCE) if budget else None
        self._orders: dict[Expr, list[Expr]] = {}
        self._has_schemas = has_schemas(puzzle.moves)
        # Plans that are listed one after another mostly share their steps.
        self.attempt = lru_cache(4096)(self._attempt)
        self.judge = lru_cache(4096)(self._judge)

    @cached_property
    def _cases(self) -> list[tuple[Move, ...]]:
        """The moves of each action. The actions of a schema share its move."""
        cases: list[tuple[Move, ...]] = [()] * len(self.puzzle.actions)
        written: dict[int, list[Move]] = {}
        for part in parts_of(self.puzzle.moves):
            if isinstance(part, Schema):
                cases[part.move.action : part.move.action + part.size] = [(part.move,)] * part.size
            else:
                written.setdefault(part.action, []).append(part)
        for action, moves in written.items():
            cases[action] = tuple(moves)
        return cases

    def _judge(self, state: State) -> Verdict:
        puzzle, read = self.puzzle, Reading(state, self._orders)
        read.check(puzzle.faults)
        for rule in puzzle.rules:
            if not read(rule.condition):
                return Verdict(rule, False, None)
        is_goal = bool(read(puzzle.goal))
        return Verdict(None, is_goal, read(puzzle.loss) if is_goal and puzzle.loss else None)

    def choose(self, state: State, action: int) -> tuple[Move, Reading] | None:
        """The move of the action whose guard holds, with the reading for its expressions."""
        for move in self._cases[action]:
            if not move.case or all(state[index] == value for index, value in move.case):
                chosen = (*state, 0, action - move.action) if self._has_schemas else state
                read = Reading(chosen, self._orders, self._check)
                read.check(move.faults)
                if read(move.guard):
                    return move, read
        return None

    def _attempt(self, state: State, action: int) -> Step | None:
        """Where the action leads if its guard holds, be that state safe or not."""
        if not (chosen := self.choose(state, action)):
            return None
        (move, read), after = chosen, list(state)
        for index, value in move.effects:
            after[index] = read(value)
        return Step(action, tuple(after), read(move.price))

    def successors(self, state: State) -> Iterator[Step]:
        """The available actions in rule order, taking no account of states seen before."""
        for action in self._candidates(state):
            step = self.attempt(state, action)
            if step and not self.judge(step.state).broken:
                yield step

    def _candidates(self, state: State) -> Iterator[int]:
        """The actions in order, less those that the options of a schema rule out."""
        read, action = Reading(state, self._orders), 0
        for part in self._with_options:
            yield from range(action, part.move.action)
            choices = map(read, part.options or ())
            yield from (part.move.action + choice for choice in choices if choice >= 0)
            action = part.move.action + part.size
        yield from range(action, len(self.puzzle.actions))

    @cached_property
    def _with_options(self) -> list[Schema]:
        parts = parts_of(self.puzzle.moves)
        return [part for part in parts if isinstance(part, Schema) and part.options is not None]

    def refusal(self, state: State, action: int) -> Refusal | None:
        """Why the action is not available, if it is not."""
        step = self.attempt(state, action)
        if step is None:
            return self.puzzle.source.refusal(self.puzzle.actions[action], state)
        broken = self.judge(step.state).broken
        return broken and Refusal(broken.name, f"it breaks `{broken.name}`", broken.place)

    def is_within_domains(self, state: State) -> bool:
        variables = self.puzzle.variables
        return all(v.lo <= code <= v.hi for v, code in zip(variables, state, strict=True))

    def replay(self, answer: Answer, budget: Budget | None = None) -> Replay:
        """A limit stops only a long replay, so that an answer found just in time is kept."""
        puzzle = self.puzzle
        state, plan = (answer, ()) if puzzle.start is None else (puzzle.start, answer)
        states = [state]
        if not self.is_within_domains(state):
            return Replay(states, None, 0, "a variable is outside its domain")
        if broken := self.judge(state).broken:
            return Replay(states, None, 0, f"the start breaks `{broken.name}`")
        played, patience = Playthrough(self, state), monotonic() + PATIENCE
        states = played.states
        for number, action in enumerate(plan, 1):
            if budget and monotonic() > patience:
                budget.check()
            if played.is_over:
                return Replay(states, None, number, "the goal has been reached already")
            if not 0 <= action < len(puzzle.actions):
                return Replay(states, None, number, "the move has no such choice of parameters")
            if not played.advance(action):
                return Replay(states, None, number, played.objection(action).reason)
        if not self.judge(states[-1]).is_goal:
            return Replay(states, None, len(plan), "the goal does not hold at the end")
        return Replay(states, played.loss if puzzle.has_moves or puzzle.loss else None)


def footprints(puzzle: Puzzle, state: State) -> list[tuple[int, ...]]:
    """What a state may share with no other state of its plan.

    Each `never repeat` line gives one footprint: the line's number, then the values of its
    variables. In a puzzle with no such line, the one footprint is the whole state.
    """
    if not puzzle.never_repeat:
        return [(0, *state)]
    return [(g, *[state[i] for i in group]) for g, group in enumerate(puzzle.never_repeat)]


class Playthrough:
    """A plan that is made one move at a time, with undo, under the rule on repeated states.

    With `revisits`, it may come back to a state unless the puzzle has a `never repeat` line.
    """

    def __init__(self, evaluator: Evaluator, start: State, revisits: bool = False) -> None:
        self._evaluator, self._puzzle = evaluator, evaluator.puzzle
        self._revisits = revisits and not self._puzzle.never_repeat
        self.states = [start]
        self.actions: list[int] = []
        self.paid = [0]  # the total price on the way to each state
        self._seen = set(self._footprints(start))

    @property
    def is_over(self) -> bool:
        """A plan ends at its first goal state, unless the puzzle has an objective."""
        return self._puzzle.loss is None and self._evaluator.judge(self.states[-1]).is_goal

    @property
    def loss(self) -> int:
        """The loss of the plan so far, which must have reached a goal state."""
        objective = self._evaluator.judge(self.states[-1]).loss
        return self.paid[-1] if objective is None else objective

    def advance(self, action: int) -> bool:
        """Makes the move if the rules allow it here, and says whether they do."""
        step = self._evaluator.attempt(self.states[-1], action)
        if step is None or self._evaluator.judge(step.state).broken:
            return False
        if not self._seen.isdisjoint(new := self._footprints(step.state)):
            return False
        self._seen.update(new)
        self.states.append(step.state)
        self.actions.append(action)
        self.paid.append(self.paid[-1] + step.price)
        return True

    def retreat(self) -> int:
        """Takes the last move back, and returns its action."""
        self._seen.difference_update(self._footprints(self.states.pop()))
        self.paid.pop()
        return self.actions.pop()

    def objection(self, action: int) -> Objection:
        """Why `advance` has refused the action. This is slow, as it goes back to the rule file."""
        step = self._evaluator.attempt(self.states[-1], action)
        if refusal := self._evaluator.refusal(self.states[-1], action):
            return Objection(refusal.rule, refusal.reason, step and step.state)
        assert step
        return Objection(None, self._repetition(step.state), step.state)

    def _footprints(self, state: State) -> list[tuple[int, ...]]:
        return [] if self._revisits else footprints(self._puzzle, state)

    def _repetition(self, state: State) -> str:
        puzzle = self._puzzle
        if not puzzle.never_repeat:
            return "it comes back to an earlier state"
        line = next(mark[0] for mark in self._footprints(state) if mark in self._seen)
        group = puzzle.never_repeat[line]
        names = ", ".join(dict.fromkeys(puzzle.variables[number].name for number in group))
        values = puzzle.describe(state, set(group))
        return f"it breaks `never repeat {names}`: {values} again"
