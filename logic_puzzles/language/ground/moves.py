"""Grounds the actions of a `move` line: one by one, or all at once as a schema."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product, repeat

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, TRUE, Expr, and_, not_
from logic_puzzles.core.puzzle import INT_LIMIT, Action, Move, Obstacle
from logic_puzzles.core.schemas import Schema
from logic_puzzles.language import limits
from logic_puzzles.language.ground import schemas
from logic_puzzles.language.ground.assignment import Assigner, Split
from logic_puzzles.language.ground.clauses import Arguments, choices, too_many_moves
from logic_puzzles.language.ground.context import Refused, TooGeneral
from logic_puzzles.language.ground.interpreter import Interpreter
from logic_puzzles.language.ground.obstacles import IdleActions
from logic_puzzles.language.ground.rolling import Carriers, Roll
from logic_puzzles.language.ground.statements import Executor
from logic_puzzles.language.ground.variables import Variables
from logic_puzzles.language.plain.values import NoValue, WrongKind, locate
from logic_puzzles.language.syntax.tree import Node

Case = dict[int, int]
Effects = tuple[tuple[int, Expr], ...]


class MoveGrounder:
    """Collects the actions and the ground moves, in which a negative price is not yet a fault."""

    def __init__(self, interpreter: Interpreter, variables: Variables) -> None:
        self._interpreter, self._context = interpreter, interpreter.context
        self._encode = variables.encode
        self.actions: list[Action] = []
        self.parts: list[Move | Schema] = []
        self.obstacles: list[Obstacle] = []
        self._stops: list[NoValue] = []  # of each case of the last action that no state allows
        self._was_split = False
        self._rolled: dict[Node, Carriers] | None = {}  # as in a `LoopRunner`

    def ground(self, line: Node) -> None:
        """Starts again for each loop that is better rolled. If rolling fails, all are unrolled."""
        actions, parts, failure = len(self.actions), len(self.parts), None
        self._rolled = {}
        while True:
            try:
                return self._ground(line)
            except Roll as roll:
                self._rolled = {**(self._rolled or {}), roll.loop: {}}
            except limits.Exhausted as error:
                raise failure or error from None
            except PuzzleError as error:
                if not self._rolled:
                    raise
                self._rolled, failure = None, error
            del self.actions[actions:], self.parts[parts:]

    def _ground(self, line: Node) -> None:
        name, room = line.args[0].value, limits.MOVES - len(self.actions)
        least = schemas.LEAST_WITH_LOOPS if self._rolled else schemas.LEAST
        lifted = schemas.lifted(self._interpreter, line, room, least)
        if lifted and (schema := self._schema(line, lifted)):
            self.parts.append(schema)
            self.actions += map(tuple.__new__, repeat(Action), zip(repeat(name), lifted.keys))
            return
        self._interpreter.suppose({})
        found = choices(self._interpreter, line, room)  # all first, to refuse too many at once
        idle = IdleActions(name)
        for arguments in found:
            action = Action(name, arguments.keys)
            cases = list(self._cases(line, arguments))
            self._refuse_negative_indexes(line, action, arguments)
            if all(case.guard is FALSE for case in cases):
                idle.add(action, self._stops)
            self.parts += cases
            self.actions.append(action)
            if len(self.parts) > limits.MOVES:
                raise too_many_moves(line)
        self.obstacles += idle.obstacles() if found else [idle.without_choices()]

    def _schema(self, line: Node, lifted: schemas.Lifted) -> Schema | None:
        """None where the move is better ground one action at a time, or has a mistake to report."""
        context, interpreter = self._context, self._interpreter
        context.choice, interpreter.unwrapped = lifted.choice, []
        try:
            price, effects = self._run(line, lifted.arguments, {}, may_split=False)
        except (TooGeneral, PuzzleError):
            return None
        finally:
            context.choice = None
        guard = and_(context.needs)
        if guard is FALSE or price.lo < 0 or interpreter.unwrapped:
            return None
        move = Move(len(self.actions), (), guard, price, effects, tuple(context.faults))
        return Schema(move, lifted.choice, lifted.options)

    def _cases(self, line: Node, arguments: Arguments) -> Iterator[Move]:
        context, interpreter = self._context, self._interpreter
        waiting: list[Case] = [{}]
        self._stops, interpreter.unwrapped, self._was_split = [], [], False
        while waiting:
            case = waiting.pop()
            try:
                price, effects = self._run(line, arguments, case, may_split=True)
                guard = and_(context.needs)
            except Split as split:
                waiting += self._refined(case, split.numbers)
                continue
            except WrongKind:
                raise
            except NoValue as error:
                locate(error, line)
                self._stops.append(error.with_traceback(None))
                guard, price, effects = FALSE, TRUE, ()
            else:
                if guard is FALSE:
                    self._stops.append(Refused("its conditions contradict each other", line))
            if guard is not FALSE or context.faults:
                tests = [expr.eq(interpreter.var(n), code) for n, code in case.items()]
                faults = tuple(
                    fault._replace(condition=and_((*tests, fault.condition)))
                    for fault in context.faults
                )
                guard = and_((*tests, guard)) if tests else guard
                yield Move(len(self.actions), tuple(case.items()), guard, price, effects, faults)

    def _refined(self, case: Case, numbers: Sequence[int]) -> list[Case]:
        """The case with each value of these variables too, from the last to the first."""
        self._was_split, variables = True, self._interpreter.variables
        codes = [range(variables[n].hi, variables[n].lo - 1, -1) for n in numbers]
        return [case | dict(zip(numbers, values)) for values in product(*codes)]

    def _refuse_negative_indexes(self, line: Node, action: Action, arguments: Arguments) -> None:
        """After `_cases`: an index in a statement that is negative in every state is a mistake.

        It looks like Python's way round a ring, and would only make the move unavailable.
        """
        interpreter = self._interpreter
        if interpreter.unwrapped and self._was_split:
            # It may be negative in that case alone, so look again with nothing supposed.
            interpreter.unwrapped = []
            with suppress(PuzzleError):
                self._run(line, arguments, {}, may_split=False)
        for node in interpreter.unwrapped:
            written = node.args[1].text
            message = f"the index `{written}` is negative in `{action.label}`, and does not wrap"
            test = f"{written[:-4]} > 0" if written.endswith(" - 1") else f"{written} >= 0"
            hint = (
                f"for a ring of `n` items, write `({written}) % n`; "
                f"to leave this choice out, put `when {test}` before it"
            )
            raise node.error(message, hint)

    def _run(
        self, line: Node, arguments: Arguments, case: Case, may_split: bool
    ) -> tuple[Expr, Effects]:
        """The price and the effects. The guard and the faults are left in the context."""
        _, _, guard, price_node, body = line.args
        context, interpreter, scope = self._context, self._interpreter, dict(arguments.scope)
        context.begin(strict=False)
        context.faults += arguments.faults
        context.need(arguments.available)
        assigner = Assigner(interpreter, case, may_split, has_loops=bool(self._rolled))
        executor = Executor(interpreter, assigner, self._rolled)
        if guard:
            executor.when(guard, scope)
        price = interpreter.number(price_node, scope) if price_node else TRUE
        interpreter.in_statement = True
        try:
            executor.block(body, scope)
        finally:
            interpreter.in_statement = False
        writes, writers = assigner.writes, assigner.writers
        effects = []
        for first, value in writes.items():
            codes = zip(self._encode(first, value, writers[first]), interpreter.codes(first))
            effects += [(n, new) for n, (new, old) in enumerate(codes, first) if new is not old]
        for number, code in effects:
            if (variable := interpreter.variables[number]).unbounded:
                self._watch(code, f"`{variable.title}`", writers[number])
        if price_node:
            self._watch(price, "the price", price_node)
        return price, tuple(effects)

    def _watch(self, value: Expr, what: str, node: Node) -> None:
        """Records an overflow as a fault, in the states where the value is too large."""
        if value.lo < -INT_LIMIT or value.hi > INT_LIMIT:
            outside = not_(expr.within(value, -INT_LIMIT, INT_LIMIT))
            self._context.fault(outside, f"overflow: {what} passes ±{INT_LIMIT:,}", node)
