"""From a checked rule file and its parameters to the ground puzzle."""

from collections.abc import Callable, Iterator, Mapping

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, Expr, Substitution, and_
from logic_puzzles.core.puzzle import INT_LIMIT, Action, Fault, Move, Puzzle, Rule, Variable
from logic_puzzles.core.values import Set, Symbol
from logic_puzzles.language import limits
from logic_puzzles.language.context import Context, Undefined
from logic_puzzles.language.indexing import look_up
from logic_puzzles.language.interpreter import Interpreter, Scope, locate
from logic_puzzles.language.moves import Encoder, Grounder
from logic_puzzles.language.parameters import settle
from logic_puzzles.language.ranges import infer_ranges
from logic_puzzles.language.rulefile import RuleFile
from logic_puzzles.language.source import FileSource, as_error
from logic_puzzles.language.symbolic import Array, Value, as_key, items, show
from logic_puzzles.language.syntax import Node


def ground(file: RuleFile, given: Mapping[str, object], budget: Budget | None = None) -> Puzzle:
    file.check_names(given)
    puzzle = _Grounding(file, given, budget, {}).puzzle()
    if puzzle.has_moves:
        return puzzle
    if any(variable.unbounded for variable in puzzle.variables):
        puzzle = _Grounding(file, given, budget, infer_ranges(puzzle)).puzzle()
    for fault in puzzle.faults:
        message = fault.message.replace("passes", "may pass")
        raise PuzzleError(message, fault.place, "give the unknowns smaller ranges")
    return puzzle


class _Grounding:
    def __init__(
        self,
        file: RuleFile,
        given: Mapping[str, object],
        budget: Budget | None,
        ranges: Mapping[int, range],
    ) -> None:
        self._file, self._given, self._ranges = file, given, ranges
        self._context = Context(budget)
        self._interpreter = Interpreter(self._context, file.names)
        self._encode = Encoder(self._context)
        self._grounder = Grounder(self._interpreter, self._encode)
        self._source = FileSource(file, self._interpreter, self._grounder)
        self._variables = self._interpreter.variables
        self._domains: dict[int, tuple[Value, tuple[int, int, list[Value] | None]]] = {}
        self._start: dict[int, int] = {}
        self._actions: list[Action] = []
        self._moves: list[Move] = []
        self._prices: list[Node] = []  # for each action, where its price is written
        self._rules: list[Rule] = []
        self._never_repeat: list[tuple[int, ...]] = []
        self._goals: list[Expr] = []
        self._faults: list[Fault] = []
        self._loss: Expr | None = None
        self._estimate: Expr | None = None

    def puzzle(self) -> Puzzle:
        lines = self._file.root.args
        # Rules come last, so that each knows whether the goal and the rules before it hold.
        last = {"always": 1, "require": 1, "goal": 2, "maximize": 3, "minimize": 3}
        for node in sorted(lines, key=lambda line: last.get(line.kind, 0)):
            self._context.begin(strict=True)
            self._interpreter.suppose({})
            try:
                self._declaration(node)
            except Undefined as error:
                raise as_error(error, node) from None
            except PuzzleError as error:
                locate(error, node)
                raise
        self._context.budget = None
        has_moves = any(line.kind == "goal" for line in lines)
        return Puzzle(
            self._source,
            tuple(self._variables),
            tuple(self._start.values()) if has_moves else None,
            tuple(self._actions),
            tuple(map(self._priced, self._moves)),
            tuple(self._rules),
            tuple(self._never_repeat),
            and_(self._goals),
            self._loss,
            any(line.kind == "maximize" for line in lines),
            self._estimate,
            tuple(self._faults),
        )

    def _declaration(self, node: Node) -> None:
        interpreter, context = self._interpreter, self._context
        match node.kind, node.args:
            case "param", [name, *_]:
                value = interpreter.globals[name.value] = settle(interpreter, node, self._given)
                self._source.add_parameter(node, value)
            case "enum", [name, *members]:
                symbols = {m.value: Symbol(m.value, name.value, i) for i, m in enumerate(members)}
                interpreter.globals |= symbols | {name.value: Set(symbols.values())}
            case "define", [name, signature, body]:
                interpreter.globals[name.value] = node
                if not signature and not self._file.names[name.value].reads_state:
                    try:
                        interpreter.globals[name.value] = interpreter.value(body, {})
                    except Undefined as error:  # which matters only where the name is used
                        interpreter.globals[name.value] = error
            case "state" | "unknown", [slots, domain, *start]:
                for slot in slots.args:
                    self._slot(slot, domain, start[0] if start else None)
            case "move", _:
                self._move(node)
            case "never", [names]:
                group = tuple(dict.fromkeys(n for name in names.args for n in self._numbers(name)))
                self._never_repeat.append(group)
            case "always" | "require", [name, condition]:
                holds = self._total(
                    interpreter.condition, condition, [r.condition for r in self._rules]
                )
                self._rules.append(
                    Rule(name.value if name else condition.text, and_(holds), node.place)
                )
            case "goal", [condition]:
                self._goals += self._total(interpreter.condition, condition, self._so_far())
            case "maximize" | "minimize", [objective]:
                *defined, value = self._total(interpreter.number, objective, self._so_far())
                self._goals += defined
                self._loss = expr.neg(value) if node.kind == "maximize" else value
            case "estimate", [bound]:
                value = interpreter.number(bound, {})
                sound = and_((*context.needs, *(expr.not_(f.condition) for f in context.faults)))
                self._estimate = expr.if_(sound, expr.clamp(value, 0, INT_LIMIT), FALSE)

    def _so_far(self) -> list[Expr]:
        return [rule.condition for rule in self._rules] + self._goals

    def _total(
        self, evaluate: Callable[[Node, Scope], Expr], node: Node, reached: list[Expr]
    ) -> list[Expr]:
        """The needs of an expression and then its value. Its faults count where it is reached."""
        value = evaluate(node, {})
        for fault in self._context.faults:
            self._faults.append(fault._replace(condition=and_((*reached, fault.condition))))
        return [*self._context.needs, value]

    def _choices(
        self, clauses: list[Node], scope: Scope
    ) -> Iterator[tuple[tuple[Value, ...], Scope]]:
        """Each way to take one constant from every clause, the last changing fastest."""
        if not clauses:
            yield (), scope
            return
        pattern, collection = clauses[0].args
        try:
            values = Set(
                map(as_key, items(self._context, self._interpreter.value(collection, scope)))
            )
        except PuzzleError as error:
            locate(error, collection)
            raise
        for value in values:
            self._context.spend(1)
            inner = dict(scope)
            if pattern:
                self._interpreter.bind(pattern, value, inner)
            for rest, innermost in self._choices(clauses[1:], inner):
                yield (value, *rest), innermost

    def _slot(self, slot: Node, domain: Node, start: Node | None) -> None:
        numbers, place = {}, slot.place
        self._interpreter.suppose(self._start)
        for parts, scope in self._choices(slot.args, {}):
            number = len(self._variables)
            if number >= limits.VARIABLES:
                raise limits.exceeded("variables", limits.VARIABLES, place)
            key = None if not parts else parts[0] if len(parts) == 1 else parts
            values = (
                self._ranges.get(number)
                if number in self._ranges
                else self._interpreter.value(domain, scope)
            )
            lo, hi, labels = self._domain(values, domain)
            variable = Variable(slot.value, key, lo, max(lo, hi), labels, place)
            if start:
                self._start[number] = self._start_code(variable, lo > hi, start, scope)
            elif lo > hi:
                self._rules.append(Rule(f"domain of {variable.title}", FALSE, domain.place))
            numbers[key] = number
            self._variables.append(variable)
        array = Array(slot.value, numbers, self._interpreter.read)
        self._interpreter.globals[slot.value] = array if slot.args else numbers[None]

    def _domain(self, values: Value, node: Node) -> tuple[int, int, list[Value] | None]:
        """The codes and labels of a domain, shared by the variables that have it."""
        if id(values) not in self._domains:
            try:
                self._domains[id(values)] = values, _coded(self._context, values)
            except PuzzleError as error:
                locate(error, node)
                raise
        return self._domains[id(values)][1]

    def _start_code(self, variable: Variable, empty: bool, start: Node, scope: Scope) -> int:
        value = self._interpreter.value(start, scope)
        try:
            code = self._encode(variable, value, start).lo
            if not empty and variable.lo <= code <= variable.hi:
                return code
        except Undefined:
            pass
        domain = show(
            range(variable.lo, variable.hi + 1) if variable.labels is None else Set(variable.labels)
        )
        message = f"the start value of `{variable.title}`, {show(value)}, is outside its domain"
        raise start.error(message, f"start it at one of {'{}' if empty else domain}, or widen that")

    def _numbers(self, node: Node) -> list[int]:
        """The variables that an item of `never repeat` names."""
        if node.kind == "tuple":
            return [number for part in node.args for number in self._numbers(part)]
        found = self._interpreter.globals[(node.args[0] if node.args else node).value]
        if not node.args:
            return list(found.variables.values()) if isinstance(found, Array) else [found]
        if not isinstance(found, Array):
            raise node.error("only an array has items")
        return [look_up(self._context, found.variables, self._interpreter.value(node.args[1], {}))]

    def _move(self, node: Node) -> None:
        name, signature, _, price, _ = node.args
        choices = []
        for choice in self._choices(signature.args, {}):
            choices.append(choice)
            if len(self._actions) + len(choices) > limits.MOVES:
                raise limits.exceeded("ground moves", limits.MOVES, node.place)
        for arguments, scope in choices:
            self._moves += self._grounder.cases(node, len(self._actions), scope)
            self._actions.append(Action(name.value, arguments))
            self._prices.append(price)
            if len(self._moves) > limits.MOVES:
                raise limits.exceeded("ground moves", limits.MOVES, node.place)

    def _priced(self, move: Move) -> Move:
        """The move, with a fault where it would be made at a negative price."""
        if move.price.lo >= 0:
            return move
        label, place = self._actions[move.action].label, self._prices[move.action].place
        message = f"the price of `{label}` is negative"
        if move.price.hi < 0 and not move.case:
            raise PuzzleError(message, place, "to reward a move, keep a score and `maximize` it")
        safe = Substitution(dict(move.effects))(and_(rule.condition for rule in self._rules))
        fault = Fault(and_((move.guard, expr.le(move.price, -1), safe)), message, place)
        price = expr.maximum((move.price, FALSE))
        return move._replace(price=price, faults=(*move.faults, fault))


def _coded(context: Context, values: Value) -> tuple[int, int, list[Value] | None]:
    if not isinstance(values, range):
        labels = list(Set(map(as_key, items(context, values))))
        plain = all(type(label) is int for label in labels)
        if labels and not (plain and max(labels) - min(labels) == len(labels) - 1):
            return 0, len(labels) - 1, labels
        values = range(min(labels, default=0), max(labels, default=-1) + 1)
    if max(-values.start, values.stop - 1) > INT_LIMIT:
        raise limits.exceeded("the size of a variable", INT_LIMIT, None)
    return (values.start, values.stop - 1, None) if values else (0, -1, None)
