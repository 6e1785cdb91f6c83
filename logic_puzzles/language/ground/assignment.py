"""Assignment to variables, items, rows, slices and whole arrays, at places that may vary.

Assigning to `box[keeper]` would touch every `box`. So the action is ground once for each value of
`keeper`, as its *cases*, each of which is small.
"""

from collections.abc import Sequence
from math import prod

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, Expr, Op
from logic_puzzles.language.ground import sequences
from logic_puzzles.language.ground.context import TooGeneral, located
from logic_puzzles.language.ground.indexing import (
    array_key,
    from_end,
    is_row,
    look_up,
    need_position,
    would_wrap,
)
from logic_puzzles.language.ground.interpreter import Interpreter
from logic_puzzles.language.ground.kinds import (
    Array,
    Scope,
    Value,
    bounded_list,
    is_number,
    kind,
    settled,
)
from logic_puzzles.language.ground.symbolic import as_expr, items, pick
from logic_puzzles.language.plain.indexing import in_one_line
from logic_puzzles.language.plain.values import NoValue
from logic_puzzles.language.syntax.tree import Node

Writes = dict[int, Value]  # by the first number of each variable that a move has assigned to

_FEW = 8  # places, which cost less to write under a test each than to multiply the cases by


class Split(Exception):
    """The action should be ground again for each value of some variables."""

    def __init__(self, numbers: Sequence[int]) -> None:
        self.numbers = numbers


def variable(
    interpreter: Interpreter, array: Array, node: Node, scope: Scope
) -> tuple[Value, bool]:
    """The number of the variable that an `index` node names, and True; or a row's key and False."""
    context, key = interpreter.context, interpreter.value(node.args[1], scope)
    with located(node):
        key = array_key(context, array, key, node.value) if node.value else key
        try:
            if is_row(array, key):
                return key, False
            return look_up(context, array.variables, key), True
        except NoValue as error:
            if interpreter.in_statement and not node.value and would_wrap(array, key):
                interpreter.unwrapped.append(error.node or node)
            raise


class Assigner:
    def __init__(
        self, interpreter: Interpreter, case: dict[int, int], may_split: bool, has_loops: bool
    ) -> None:
        """A move that has ground loops is long anyway, and so is not split."""
        self._interpreter, self._context = interpreter, interpreter.context
        self._case, self._may_split, self._has_loops = case, may_split and not has_loops, has_loops
        self.writers: dict[int, Node] = {}  # where each variable was last assigned to
        self.switch({})

    def switch(self, writes: Writes, is_copy: bool = False) -> None:
        """Makes the interpreter read variables as these assignments have left them."""
        self.writes, memo = writes, self._interpreter.memo
        self._interpreter.suppose(self._case, writes)
        if is_copy:
            self._interpreter.memo = memo

    def assign(self, target: Node, value: Value, scope: Scope, in_loop: bool) -> None:
        interpreter = self._interpreter
        if target.kind == "local":
            interpreter.set_local(scope, target.value, value)
            return
        name = target if target.kind == "global" else target.args[0]
        held: Value = (
            interpreter.declared[name.value] if name.kind == "global" else scope[name.value]
        )
        if isinstance(held, Array) and held.read == interpreter.read:
            changes = self._in_array(target, held, value, scope, in_loop)
        elif name.kind == "global" and name is target:
            changes = {held: value}
        elif name.kind == "global" and kind(old := interpreter.read(held)) == "a list":
            changes = {held: self._in_list(target, old, value, scope)}
        else:
            raise target.error("only an item of one `state` array can be assigned to")
        self.writers.update(dict.fromkeys(changes, target))
        self.writes.update(changes)
        self.switch(self.writes)

    def _in_array(
        self, target: Node, array: Array, value: Value, scope: Scope, in_loop: bool
    ) -> Writes:
        context, numbers = self._context, array.variables.values()
        if target.kind == "global":
            if is_number(value):
                hint = f"give it as many items, or assign to one item: `{target.value}[i] = ...`"
                raise target.error(f"`{target.value}` is an array", hint)
            return self._all(list(numbers), self._flattened(array, value))
        if target.kind == "slice":
            in_one_line(array.variables)
            old = items(context, array)
            new = self._in_slice(target, old, expr.const(len(old)), value, scope)
            return {number: b for number, a, b in zip(numbers, old, new) if a is not b}
        place, is_item = variable(self._interpreter, array, target, scope)
        if not is_item:
            with located(target):
                return self._in_row(array, place, value)
        if isinstance(place, int):
            return {place: value}
        tests = {n: expr.eq(place, n) for n in self._candidates(array, place, in_loop)}
        return {
            n: pick(context, x, value, array.read(n)) for n, x in tests.items() if x is not FALSE
        }

    def _candidates(self, array: Array, place: Expr, in_loop: bool) -> list[int]:
        """The variables that a varying index may pick, unless the action is to be split instead."""
        if choice := self._context.choice:
            if not self._has_loops or (self._context.in_trial and choice in expr.walk([place])):
                raise TooGeneral
        variables = self._interpreter.variables
        possible = set(place.data) if place.op is Op.TABLE else range(place.lo, place.hi + 1)
        found = [number for number in array.variables.values() if number in possible]
        if self._may_split and not (len(found) <= _FEW and in_loop):
            first = next(x.data for x in expr.walk([place]) if x.op is Op.VAR)
            cases = prod(variables[i].hi - variables[i].lo + 1 for i in (*self._case, first))
            # An index that reads many variables, as `find` does, would still vary in each case.
            rest = expr.reads(expr.Substitution({first: expr.const(variables[first].lo)})(place))
            if cases <= max(64, 4 * len(array.variables)) and len(rest) <= _FEW:
                raise Split([first])
        return found

    def _flattened(self, array: Array, value: Value) -> Value:
        """The items for a whole array: a dict or a grid goes by its keys, and rows are joined."""
        if isinstance(value, dict) and value.keys() == array.variables.keys():
            return [value[key] for key in array.variables]
        is_nested = isinstance(value, list) and all(
            kind(x) in ("a list", "a string") for x in value
        )
        if is_nested and len(value) != len(array.variables):
            return [item for row in value for item in items(self._context, row)]
        return value

    def _all(self, numbers: list[int], value: Value) -> Writes:
        found = sequences.as_many(self._context, value, expr.const(len(numbers)))
        return dict(zip(numbers, found.slots))

    def _in_row(self, array: Array, key: Value, value: Value) -> Writes:
        context, rows = self._context, list(array.rows.values())
        chosen = as_expr(context, look_up(context, dict(zip(array.rows, range(len(rows)))), key))
        changes = {}
        for at, numbers in enumerate(rows):
            if (test := expr.eq(chosen, at)) is not FALSE:
                with context.branch(test):
                    for number, item in self._all(numbers, value).items():
                        changes[number] = pick(context, test, item, array.read(number))
        return changes

    def _in_slice(
        self, target: Node, slots: Sequence[Value], size: Expr, value: Value, scope: Scope
    ) -> list[Value]:
        ends = [end and self._interpreter.value(end, scope) for end in target.args[1:]]
        with located(target):
            start, count = sequences.span(self._context, size, ends, target.value)
            return sequences.overwritten(self._context, slots, start, count, value)

    def _in_list(self, target: Node, old: Value, value: Value, scope: Scope) -> Value:
        """A list variable with an item or a slice replaced."""
        context, whole = self._context, sequences.packed(self._context, old)
        if target.kind == "slice":
            slots = self._in_slice(target, whole.slots, whole.length, value, scope)
            return bounded_list(whole.length, slots)
        key = self._interpreter.value(target.args[1], scope)
        with located(target):
            key = from_end(context, settled(whole.length), key) if target.value else key
            need_position(context, position := as_expr(context, key), whole.length)
        slots = [pick(context, expr.eq(position, at), value, x) for at, x in enumerate(whole.slots)]
        return bounded_list(whole.length, slots)
