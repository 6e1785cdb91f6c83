"""Grounds an action by running the body of its move on a state that is not known.

Assigning to `box[keeper]` would touch every `box`. So the action is ground once for each value of
`keeper`, as its *cases*, each of which is small.
"""

from collections.abc import Iterator
from math import prod

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op, and_, not_
from logic_puzzles.core.puzzle import INT_LIMIT, Move, Refusal, State, Variable
from logic_puzzles.core.values import is_key
from logic_puzzles.language.arithmetic import combine
from logic_puzzles.language.context import Context, Mismatch, Undefined
from logic_puzzles.language.indexing import look_up
from logic_puzzles.language.interpreter import Interpreter, Scope, locate
from logic_puzzles.language.symbolic import Array, Value, as_expr, pick, show, truth
from logic_puzzles.language.syntax import Node

Writes = dict[int, Value]


class _Split(Exception):
    """The action should be ground again for each value of the variable in `args`."""


class _Refused(Undefined):
    """A `when` is false, or a variable is outside its domain."""


class Encoder:
    """Turns the values of variables into their codes."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._codes: dict[int, dict[Value, int]] = {}

    def __call__(self, variable: Variable, value: Value, node: Node) -> Expr:
        """The code, with the need that the value lies in the domain."""
        context, labels = self._context, variable.labels
        try:
            if labels is not None and list(labels[:3]) != [False, True]:
                if id(labels) not in self._codes:
                    self._codes[id(labels)] = {label: code for code, label in enumerate(labels)}
                return as_expr(context, look_up(context, self._codes[id(labels)], value))
            if isinstance(value, int):
                value = max(-INT_LIMIT - 1, min(value, INT_LIMIT + 1))
            code = as_expr(context, value)
            inside = expr.within(code, variable.lo, variable.hi)
            if not variable.unbounded:
                context.need(inside, "")
            return code
        except Undefined:
            error: PuzzleError = _Refused(
                f"`{variable.title}` would be {show(value)}, outside its domain"
            )
        except Mismatch as mismatch:
            error = Mismatch(f"`{variable.title}` cannot hold this: {mismatch.message}")
        locate(error, node)
        raise error


class Grounder:
    def __init__(self, interpreter: Interpreter, encode: Encoder) -> None:
        self._interpreter, self._context, self._encode = interpreter, interpreter.context, encode
        self._case: dict[int, int] = {}
        self._writes: Writes = {}
        self._writers: dict[int, Node] = {}

    def cases(self, move: Node, action: int, scope: Scope) -> Iterator[Move]:
        """The ground moves of one action, in which a negative price is not yet a fault."""
        waiting: list[dict[int, int]] = [{}]
        while waiting:
            case = waiting.pop()
            try:
                ground = self._run(move, action, scope, case)
            except _Split as split:
                variable = self._interpreter.variables[number := split.args[0]]
                waiting += [case | {number: v} for v in range(variable.hi, variable.lo - 1, -1)]
                continue
            except Undefined:
                ground = Move(
                    action, tuple(case.items()), FALSE, TRUE, (), tuple(self._context.faults)
                )
            if ground.guard is not FALSE or ground.faults:
                yield self._within_case(ground)

    def refusal(self, move: Node, scope: Scope, state: State) -> Refusal:
        try:
            self._run(move, 0, scope, dict(enumerate(state)))
        except Undefined as error:
            node = error.node or move
            if not isinstance(error, _Refused):
                return Refusal(
                    node.text, f"`{node.text}` is undefined: {error.message}", node.place
                )
            rule = error.message.split("`")[1]
            is_test = error.message.endswith("is false")
            return Refusal(
                rule if is_test else f"domain of {rule.split('[')[0]}", error.message, node.place
            )
        raise AssertionError(f"`{move.text}` is available, though its ground moves are not")

    def _within_case(self, move: Move) -> Move:
        variables = self._interpreter.variables
        tests = [expr.eq(expr.var(i, variables[i].lo, variables[i].hi), v) for i, v in move.case]
        faults = tuple(f._replace(condition=and_((*tests, f.condition))) for f in move.faults)
        return move._replace(guard=and_((*tests, move.guard)), faults=faults)

    def _run(self, move: Node, action: int, given: Scope, case: dict[int, int]) -> Move:
        context, interpreter, scope = self._context, self._interpreter, dict(given)
        _, _, guard, price_node, body = move.args
        context.begin(strict=False)
        self._case, self._writers = case, {}
        self._switch({})
        if guard:
            self._require(guard, scope)
        price = interpreter.number(price_node, scope) if price_node else TRUE
        self._block(body, scope)
        effects = []
        for number, value in self._writes.items():
            variable = interpreter.variables[number]
            code = self._encode(variable, value, self._writers[number])
            if code is not (
                expr.const(case[number])
                if number in case
                else expr.var(number, variable.lo, variable.hi)
            ):
                effects.append((number, code))
        context.spend(8 * len(effects) + 8)
        overflows = [
            (self._writers[n], f"`{interpreter.variables[n].title}`", x)
            for n, x in effects
            if interpreter.variables[n].unbounded
        ]
        for node, what, x in (*overflows, (price_node, "the price", price)):
            outside = not_(expr.within(x, -INT_LIMIT, INT_LIMIT))
            context.fault(outside, f"overflow: {what} passes ±{INT_LIMIT:,}", node)
        return Move(
            action,
            tuple(case.items()),
            and_(context.needs),
            price,
            tuple(effects),
            tuple(context.faults),
        )

    def _switch(self, writes: Writes) -> None:
        self._writes = writes
        self._interpreter.suppose(self._case, writes)

    def _require(self, node: Node, scope: Scope) -> None:
        test = self._interpreter.condition(node, scope)
        if test is FALSE:
            error = _Refused(f"`when {node.text}` is false")
            locate(error, node)
            raise error
        self._context.need(test, "")

    def _block(self, block: Node, scope: Scope) -> None:
        for node in block.args:
            try:
                self._statement(node, scope)
            except PuzzleError as error:
                locate(error, node)
                raise

    def _statement(self, node: Node, scope: Scope) -> None:
        interpreter = self._interpreter
        self._context.spend(2)
        match node.kind, node.args:
            case "when", [test]:
                self._require(test, scope)
            case "local", [pattern, value]:
                interpreter.bind(pattern, interpreter.value(value, scope), scope)
            case "assign", [targets, operator, source]:
                old = None if operator.value == "=" else interpreter.value(targets.args[0], scope)
                value = interpreter.value(source, scope)
                if old is not None:
                    value = combine(self._context, operator.value[:-1], old, value, node)
                interpreter.unpack(targets, value, lambda target, v: self._assign(target, v, scope))
            case "loop", [pattern, collection, body]:
                for present, item in interpreter.entries(collection, scope):
                    inner = dict(scope)
                    interpreter.bind(pattern, item, inner)
                    self._fork([(present, body, inner), (TRUE, None, scope)], scope, node.value)
            case "branch", [*arms, otherwise]:
                tests = zip([*arms[::2], TRUE], [*arms[1::2], otherwise])
                self._fork([(test, body, dict(scope)) for test, body in tests], scope, node.value)

    def _fork(
        self, arms: list[tuple[Node | Expr, Node | None, Scope]], scope: Scope, kept: frozenset[str]
    ) -> None:
        """Runs the first arm whose test holds, and leaves the names in `kept` in the scope."""
        context, before = self._context, self._writes
        outcomes: list[tuple[Expr, Writes, Scope]] = []
        with context.branch() as untaken:
            for test, body, inner in arms:
                self._switch(before)
                if isinstance(test, Node):
                    test = truth(context, self._interpreter.value(test, scope))
                if test is FALSE:
                    continue
                if untaken.tests or test is not TRUE:
                    context.spend(len(before) // 8)
                    self._switch(dict(before))
                with context.branch(test):
                    if body:
                        self._block(body, inner)
                    outcomes.append((test, self._writes, inner))
                if test is TRUE:
                    break
                untaken.assume(not_(test))
        if not outcomes:
            raise Undefined("no branch can be taken")
        _, writes, names = outcomes.pop()
        names = {name: names[name] for name in kept}
        self._switch({})
        for test, theirs, inner in reversed(outcomes):
            read = self._interpreter.read
            writes = {
                n: pick(
                    context,
                    test,
                    theirs[n] if n in theirs else read(n),
                    writes[n] if n in writes else read(n),
                )
                for n in theirs | writes
            }
            for name in kept:
                try:
                    names[name] = pick(context, test, inner[name], names[name])
                except Mismatch as error:
                    names[name] = error
        self._switch(writes)
        scope.update(names)

    def _assign(self, target: Node, value: Value, scope: Scope) -> None:
        interpreter, context = self._interpreter, self._context
        if target.kind == "local":
            scope[target.value] = value
            return
        if target.kind == "global":
            number = interpreter.globals[target.value]
            if isinstance(number, Array):
                raise target.error(
                    f"`{target.value}` is an array",
                    f"assign to one item: `{target.value}[i] = ...`",
                )
            changes = {number: value}
        else:
            array, key = (interpreter.value(part, scope) for part in target.args)
            if not isinstance(array, Array):
                raise target.error("only an item of a `state` array can be assigned to")
            try:
                number = look_up(context, array.variables, key)
            except PuzzleError as error:
                locate(error, target)
                raise
            changes = {number: value} if is_key(number) else self._scatter(array, number, value)
        self._writers.update(dict.fromkeys(changes, target))
        self._writes.update(changes)
        self._switch(self._writes)

    def _scatter(self, array: Array, number: Expr, value: Value) -> Writes:
        """An assignment to a variable that the state picks, unless splitting the action is cheap."""
        variables = self._interpreter.variables
        first = next(x.data for x in expr.walk([number]) if x.op is Op.VAR)
        cases = prod(variables[i].hi - variables[i].lo + 1 for i in (*self._case, first))
        if cases <= max(64, 4 * len(array.variables)):
            raise _Split(first)
        tests = {n: expr.eq(number, n) for n in array.variables.values()}
        self._context.spend(8 * len(tests))
        return {
            n: pick(self._context, test, value, array.read(n))
            for n, test in tests.items()
            if test is not FALSE
        }
