"""From a checked rule file and its parameters to the ground puzzle."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import cast

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, Expr, Substitution, and_
from logic_puzzles.core.puzzle import INT_LIMIT, Fault, Move, Puzzle, Rule
from logic_puzzles.core.schemas import Moves, Schema
from logic_puzzles.language import limits
from logic_puzzles.language.audit import TextAudit
from logic_puzzles.language.ground.assignment import variable
from logic_puzzles.language.ground.constants import CONSTANT_LINES, check_assertion, declare, loader
from logic_puzzles.language.ground.context import Context, Unmet, located, strictly
from logic_puzzles.language.ground.demands import demand
from logic_puzzles.language.ground.indexing import look_up
from logic_puzzles.language.ground.interpreter import Interpreter
from logic_puzzles.language.ground.kinds import Array
from logic_puzzles.language.ground.moves import MoveGrounder
from logic_puzzles.language.ground.ranges import infer_ranges
from logic_puzzles.language.ground.source import FileSource
from logic_puzzles.language.ground.variables import Variables
from logic_puzzles.language.plain.puzzle import PlainPuzzle
from logic_puzzles.language.plain.scopes import Constants
from logic_puzzles.language.plain.values import WrongKind
from logic_puzzles.language.rulefile import RuleFile
from logic_puzzles.language.syntax.tree import Node

# These lines come last, so that the faults of each know whether the lines before it hold.
_LAST = {"always": 2, "require": 2, "goal": 3, "maximize": 4, "minimize": 4}
_LAST["move"] = 1  # a schema's variable is numbered after all the others
_MANY_ACTIONS = 1_000
_MANY_ALTERNATIVES = 1_000_000


@contextmanager
def _without_collection() -> Iterator[None]:
    """Grounding makes many objects and little garbage, so looking for that would waste its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collection()
def ground(
    file: RuleFile, given: Mapping[str, object], budget: Budget | None = None, flags: bool = True
) -> Puzzle:
    """Without `flags`, a domain of subsets is always written out."""
    file.check_names(given)
    puzzle = _Grounding(file, given, budget, {}, flags).puzzle()
    if puzzle.has_moves:
        return puzzle
    if any(variable.unbounded for variable in puzzle.variables):
        with located(file.lines("unknown")[0]):
            ranges = infer_ranges(puzzle, Context(Constants(), budget))
        puzzle = _Grounding(file, given, budget, ranges, flags).puzzle()
        puzzle.source.reground = lambda rules: ground(_with_only(file, rules), given, None, flags)
    for fault in puzzle.faults:  # propagation has no moment at which it arrives at a state
        message = fault.message.replace("passes", "may pass")
        raise PuzzleError(message, fault.place, "give the unknowns smaller ranges")
    return puzzle


def _with_only(file: RuleFile, rules: Sequence[Rule]) -> RuleFile:
    """The file with these requirements and no others, and with no objective."""
    kept, root = {rule.place for rule in rules}, copy(file.root)
    optional = ("require", "maximize", "minimize")
    root.args = [line for line in root.args if line.kind not in optional or line.place in kept]
    return file._replace(root=root)


class _Grounding:
    def __init__(
        self,
        file: RuleFile,
        given: Mapping[str, object],
        budget: Budget | None,
        ranges: Mapping[int, range],
        flags: bool,
    ) -> None:
        self._file, self._given = file, given
        self._plain, self._context = loader(file, budget)
        self._context.has_moves = bool(file.lines("goal"))
        self._interpreter = Interpreter(self._context, file, self._plain)
        self._variables = Variables(self._interpreter, ranges, flags)
        self._moves = MoveGrounder(self._interpreter, self._variables)
        self._text = PlainPuzzle(file.root, self._plain)
        self._source = FileSource(self._interpreter, self._text)
        self._rules: list[Rule] = []
        self._never_repeat: list[tuple[int, ...]] = []
        self._goals: list[Expr] = []
        self._faults: list[Fault] = []
        self._loss: Expr | None = None
        self._estimate: Expr | None = None

    def puzzle(self) -> Puzzle:
        lines = self._file.root.args
        for line in sorted(lines, key=lambda line: _LAST.get(line.kind, 0)):
            self._interpreter.suppose({})
            with strictly(self._context, line), self._advising(), self._excusing(line):
                self._declaration(line)
        parts = [x if isinstance(x, Schema) else self._priced(x) for x in self._moves.parts]
        for number in range(len(self._interpreter.variables)):
            self._context.sized(self._interpreter.var(number))
        self._context.budget = None
        puzzle = Puzzle(
            source=self._source,
            variables=tuple(self._interpreter.variables),
            start=tuple(self._variables.start.values()) if self._context.has_moves else None,
            actions=tuple(self._moves.actions),
            moves=Moves(parts) if Schema in map(type, parts) else cast(tuple[Move], tuple(parts)),
            rules=(*self._variables.rules, *self._rules),
            never_repeat=tuple(self._never_repeat),
            goal=and_(self._goals),
            loss=self._loss,
            maximize=any(line.kind == "maximize" for line in lines),
            estimate=self._estimate,
            faults=tuple(self._faults),
            obstacles=tuple(self._moves.obstacles),
            has_huge_numbers=self._context.has_huge_numbers,
        )
        self._source.audit = TextAudit(self._text, puzzle)
        return puzzle

    @contextmanager
    def _advising(self) -> Iterator[None]:
        """Gives a line that runs out of time or memory a hint, from what it has been doing."""
        actions, alternatives = len(self._moves.actions), self._context.tabulated
        try:
            yield
        except limits.Exhausted as error:
            if len(self._moves.actions) - actions > _MANY_ACTIONS:
                error.hint = "the body is unrolled for each choice of parameters: give it fewer"
            elif self._context.tabulated - alternatives > _MANY_ALTERNATIVES:
                error.hint = (
                    "this is worked out for each value of a variable that has very many: "
                    "use an array of small variables, or `subsets` or `lists`"
                )
            elif not error.hint:
                error.hint = "loops are unrolled: run each over no more items than it needs"
            raise

    @contextmanager
    def _excusing(self, line: Node) -> Iterator[None]:
        """An unknown with an empty domain has no kind, and is read as 0.

        A line that needs it to be a set or a cell is left out, since there is no solution anyway.
        """
        try:
            yield
        except WrongKind:
            if not self._variables.is_void or line.kind not in ("require", "maximize", "minimize"):
                raise
            if line.kind != "require":
                self._loss = expr.const(0)

    def _declaration(self, node: Node) -> None:
        interpreter, context = self._interpreter, self._context
        match node.kind, node.args:
            case kind, _ if kind in CONSTANT_LINES:
                declare(self._plain, node, self._given)
                if kind == "param":
                    self._source.add_parameter(node)
            case "assert", _:
                check_assertion(interpreter, node)
            case "state" | "unknown", [slots, *_]:
                for slot in slots.args:
                    self._variables.declare(node, slot)
            case "move", _:
                self._moves.ground(node)
            case "never", [names]:
                sizes = {n: interpreter.domains[n].size for n in self._numbers(names)}
                self._never_repeat.append(tuple(n + k for n in sizes for k in range(sizes[n])))
            case "always" | "require", [name, condition]:
                title = name.value if name else condition.text
                self._rules.append(Rule(title, self._rule(node), node.place))
            case "goal", [condition]:
                self._goals.append(self._condition(condition))
            case "maximize" | "minimize", [objective]:
                value = interpreter.number(objective, interpreter.scope())
                self._keep_faults()
                self._goals += context.needs
                self._loss = expr.neg(value) if node.kind == "maximize" else value
            case "estimate", [bound]:
                value = expr.clamp(interpreter.number(bound, interpreter.scope()), 0, INT_LIMIT)
                self._estimate = expr.if_(context.sound(), value, FALSE)

    def _rule(self, line: Node) -> Expr:
        """A rule that reads no parameter is the same whenever the variables are: it is kept."""
        variables = self._interpreter.variables
        before = self._file.ground_rules.get(line)
        if before and before[0] == variables:
            return before[1]
        holds = self._condition(line.args[1])
        if line in self._file.settled and not self._context.faults:
            self._file.ground_rules[line] = variables, holds
        return holds

    def _condition(self, node: Node) -> Expr:
        try:
            demand(self._interpreter, node, self._interpreter.scope())
            holds = and_(self._context.needs)
        except Unmet:
            holds = FALSE
        self._keep_faults()
        return holds

    def _keep_faults(self) -> None:
        """The faults of the line in hand count only where the lines before it hold."""
        if not self._context.faults:
            return
        reached = and_([rule.condition for rule in self._rules] + self._goals)
        for fault in self._context.faults:
            self._context.tick()
            self._faults.append(fault._replace(condition=and_((reached, fault.condition))))

    def _numbers(self, node: Node) -> list[int]:
        """The variables that a `never repeat` names, each by its first number."""
        if node.kind in ("items", "tuple"):
            return [number for part in node.args for number in self._numbers(part)]
        interpreter = self._interpreter
        found = interpreter.declared[(node.args[0] if node.args else node).value]
        if not isinstance(found, Array):
            if node.args:
                raise node.error("only an array has items")
            return [found]
        if not node.args:
            return list(found.variables.values())
        place, is_item = variable(interpreter, found, node, interpreter.scope())
        return [place] if is_item else list(look_up(self._context, found.rows, place))

    def _priced(self, move: Move) -> Move:
        """The move, with a fault where it would be made at a negative price."""
        if move.price.lo >= 0:
            return move
        action = self._moves.actions[move.action]
        price = next(n.args[3] for n in self._file.lines("move") if n.args[0].value == action.name)
        message = f"the price of `{action.label}` is negative"
        if move.price.hi < 0 and not move.case:
            raise price.error(message, "to reward a move, keep a score and `maximize` it")
        safe = and_(rule.condition for rule in self._rules)
        with strictly(self._context, price):
            self._context.tick()
        made = and_((move.guard, expr.le(move.price, -1), Substitution(dict(move.effects))(safe)))
        faults = (*move.faults, Fault(made, message, price.place))
        return move._replace(price=expr.maximum((move.price, FALSE)), faults=faults)
