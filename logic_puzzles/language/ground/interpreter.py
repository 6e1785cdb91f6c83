"""Partial evaluation of checked expressions.

What reads neither the state nor a local name that varies is left to the plain evaluator. The rest
becomes a symbolic value, of the kinds in `kinds`. The method `_on_KIND` handles the syntax nodes of
that kind.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, TRUE, Expr, and_, not_
from logic_puzzles.core.puzzle import Variable
from logic_puzzles.core.values import is_key
from logic_puzzles.language.builtins import BUILTINS
from logic_puzzles.language.ground import sequences
from logic_puzzles.language.ground.arithmetic import combine, total
from logic_puzzles.language.ground.comparison import compare, is_fixed, refuse_confusion
from logic_puzzles.language.ground.comprehensions import Comprehensions
from logic_puzzles.language.ground.context import Context, TooGeneral, located
from logic_puzzles.language.ground.domains import Domain
from logic_puzzles.language.ground.indexing import index, index_with_minus, would_wrap
from logic_puzzles.language.ground.kinds import (
    VARYING,
    Array,
    Choice,
    Filtered,
    Scope,
    Value,
    VaryingRange,
    as_key,
    boolean,
    fingerprint,
    is_constant,
    is_number,
    kind,
)
from logic_puzzles.language.ground.possible import narrowed
from logic_puzzles.language.ground.sets import set_of
from logic_puzzles.language.ground.symbolic import (
    as_expr,
    identity,
    items,
    listed,
    pick,
    spread,
    tabulated,
    truth,
)
from logic_puzzles.language.plain import arithmetic as plain
from logic_puzzles.language.plain.evaluator import PlainEvaluator
from logic_puzzles.language.plain.expressions import ExpressionCompiler, Reach
from logic_puzzles.language.plain.scopes import WORLD, Closure, lone_name
from logic_puzzles.language.plain.values import NoValue, WrongKind, locate
from logic_puzzles.language.rulefile import RuleFile
from logic_puzzles.language.syntax.tree import Node

_NONE: frozenset[str] = frozenset()
_WORTH_KEEPING = ("call", "sum", "fold", "slice", "square", "curly", "mapping", "round", "each")

_Evaluate = Callable[[Node, Scope], Value]


class _Route:
    """How a node is evaluated, which is the same in every instance of its file."""

    __slots__ = ("closure", "free", "is_kept", "reads_state", "rule")

    def __init__(self, node: Node, compiler: ExpressionCompiler) -> None:
        reach, self.free, _ = compiler.facts(node)
        self.reads_state = reach is Reach.STATE or node.kind == "local"
        self.is_kept = not self.free and node.kind in _WORTH_KEEPING
        self.rule: Callable[[Interpreter, Node, Scope], Value] = getattr(
            Interpreter, f"_on_{node.kind}", Interpreter._on_local
        )
        self.closure: Closure | None = None  # the plain evaluator's, once it has been needed


@lru_cache(16)
def _routes(compiler: ExpressionCompiler) -> dict[Node, _Route]:
    return {}


class Interpreter:
    def __init__(self, context: Context, file: RuleFile, evaluator: PlainEvaluator) -> None:
        self.context, self.file, self.compiler = context, file, evaluator.compiler
        self.lets = {line.args[0].value: line for line in file.lines("define")}
        self.declared: dict[str, Array | int] = {}  # each variable by its first number, or array
        self.variables: list[Variable] = []
        self.domains: dict[int, Domain] = {}  # by that first number
        self.loops = Comprehensions(self)
        # Each `index` node that was undefined where Python would have wrapped its negative index.
        self.unwrapped: list[Node] = []
        self.in_statement = False  # as opposed to a `when` or a price
        self._routes = _routes(self.compiler)
        self._known: dict[int, int] = {}
        self._written: dict[int, Value] = {}
        self._free: dict[int, Value] = {}
        self._of_any_state: dict[Any, Value] = {}
        self.memo = self._of_any_state  # values that hold until something else is supposed

    def suppose(self, known: dict[int, int], written: dict[int, Value] | None = None) -> None:
        """From now on, these variables have these codes, and a move has assigned these values."""
        self._known, self._written = known, {} if written is None else written
        self.memo = {} if known or written else self._of_any_state

    def scope(self, names: dict[str, Value] | None = None) -> Scope:
        scope: Scope = {WORLD: self.context, VARYING: _NONE}
        for name, value in names.items() if names else ():
            self.set_local(scope, name, value)
        return scope

    @property
    def choice_number(self) -> int:
        """That of the variable in a schema. The one before it is a cut-off's `steps`."""
        return len(self.variables) + 1

    def var(self, number: int) -> Expr:
        return expr.var(number, self.variables[number].lo, self.variables[number].hi)

    def read(self, number: int) -> Value:
        """The value of the user's variable whose first ground variable has that number."""
        if number in self._written:
            return self._written[number]
        domain, known = self.domains[number], self._known
        if known and domain.size == 1:
            if number in known:
                return domain.read(self.context, [expr.const(known[number])])
        elif known and not known.keys().isdisjoint(range(number, number + domain.size)):
            return domain.read(self.context, self.codes(number))
        if number not in self._free:
            self._free[number] = domain.read(self.context, self.codes(number))
        return self._free[number]

    def codes(self, first: int) -> list[Expr]:
        """The ground variables of one of the user's, as they are before the move."""
        numbers, known = range(first, first + self.domains[first].size), self._known
        return [expr.const(known[n]) if n in known else self.var(n) for n in numbers]

    def closure(self, node: Node, scope: Scope) -> Closure | None:
        """The plain evaluator's closure, if the node is constant in this scope."""
        reach, free, _ = self.compiler.facts(node)
        is_constant = reach is not Reach.STATE and free.isdisjoint(scope[VARYING])
        return self.compiler.compile(node) if is_constant else None

    def value(self, node: Node, scope: Scope) -> Value:
        route = self._routes.get(node) or self._routes.setdefault(node, _Route(node, self.compiler))
        try:
            if not route.reads_state and route.free.isdisjoint(scope[VARYING]):
                route.closure = route.closure or self.compiler.compile(node)
                return route.closure(scope)
            if not route.is_kept:
                return route.rule(self, node, scope)
            if (value := self.memo.get(node)) is None:
                demands, memo = self.context.demands, self.memo
                value = route.rule(self, node, scope)
                if demands == self.context.demands:
                    memo[node] = value
            return value
        except PuzzleError as error:
            locate(error, node)
            if isinstance(error, NoValue) and error.would_wrap and self.in_statement:
                if error.node and error.node.kind == "index" and not error.node.value:
                    self.unwrapped.append(error.node)
            raise

    def number(self, node: Node, scope: Scope) -> Expr:
        with located(node):
            return as_expr(self.context, self.value(node, scope))

    def test(self, node: Node, scope: Scope) -> Expr:
        """The truth of an expression whose value does not matter otherwise."""
        try:
            return truth(self.context, self.value(node, scope))
        except WrongKind:
            if (found := self.truth_by_parts(node, scope)) is None:
                raise
            return found

    def truth_by_parts(self, node: Node, scope: Scope) -> Expr | None:
        """None unless it is `and`, `or`, `if` or a `let`, whose value is that of one of its parts.

        `stack and stack[-1] > 3` is a list in some states and a number in others. No symbolic value
        is both, but its truth can be had from the truths of its operands.
        """

        def of_part(part: Node, inner: Scope) -> Value:
            return boolean(self.test(part, inner))

        if node.kind in ("both", "either"):
            return truth(self.context, self._on_both(node, scope, of_part))
        if node.kind == "choice":
            return truth(self.context, self._on_choice(node, scope, of_part))
        if let := self.let_of(node):
            return self.test(let.args[2], self.scope_of(let, node, scope))
        return None

    def if_defined(self, work: Callable[[], Value]) -> Value | None:
        """What the work gives, or None if that is undefined in any state. It demands nothing."""
        context, noted = self.context, len(self.unwrapped)
        demands, needs, faults = context.demands, len(context.needs), len(context.faults)
        try:
            value = work()
        except PuzzleError:
            value = None
        is_defined, context.demands = demands == context.demands, demands
        del context.needs[needs:], context.faults[faults:], self.unwrapped[noted:]
        return value if is_defined else None

    def let_of(self, node: Node) -> Node | None:
        """The `let` that the node names or calls, if it does."""
        name = node.args[0] if node.kind == "call" else node
        return self.lets.get(name.value) if name.kind == "global" else None

    def scope_of(self, let: Node, call: Node, scope: Scope) -> Scope:
        """The scope for the body of a `let`, with the arguments of the call."""
        arguments = [self.value(argument, scope) for argument in call.args[1:]]
        return self.scope(dict(zip(let.value or (), arguments)))

    def unpack(self, pattern: Node, value: Value) -> list[tuple[Node, Value]]:
        """Each leaf of the pattern, with its part of the value."""
        if pattern.kind == "pattern" and not pattern.value:
            pattern = pattern.args[0]
        if pattern.kind not in ("pattern", "tuple"):
            return [(pattern, value)]
        context, wanted = self.context, len(pattern.args)
        found = sequences.packed(context, [value] if is_number(value) else spread(context, value))
        if not found.length.lo <= wanted <= found.length.hi:
            message = f"{wanted} values are wanted here, and {found.length.hi} given"
            raise WrongKind(message, pattern.place)
        context.need(expr.eq(found.length, wanted))
        return [leaf for pair in zip(pattern.args, found.slots) for leaf in self.unpack(*pair)]

    def bind(self, pattern: Node, value: Value, scope: Scope) -> None:
        if name := lone_name(pattern):
            self.set_local(scope, name, value)
            return
        for leaf, part in self.unpack(pattern, value):
            self.set_local(scope, leaf.value, part)

    def set_local(self, scope: Scope, name: str, value: Value) -> None:
        scope[name], varying = value, scope[VARYING]
        if is_fixed(self.context, value) == (name in varying):
            scope[VARYING] = varying ^ {name}

    def _on_local(self, node: Node, scope: Scope) -> Value:
        if isinstance(value := scope[node.value], WrongKind):  # branches left it two shapes
            raise value.with_traceback(None)
        return value

    def _on_global(self, node: Node, scope: Scope) -> Value:
        found = self.declared.get(node.value)
        if found is None:
            return self._expand(self.lets[node.value], [])
        return self.read(found) if isinstance(found, int) else found

    def _expand(self, let: Node, arguments: list[Value]) -> Value:
        """The value of a `let`, remembered if working it out demanded nothing of the state."""
        self.context.tick()
        key, memo = (let, *map(_remembered_as, arguments)), self.memo
        if (found := memo.get(key)) is not None:
            return found[0]
        demands, scope = self.context.demands, self.scope()
        for name, argument in zip(let.value or (), arguments):
            self.set_local(scope, name, argument)
        value = self.value(let.args[2], scope)
        if demands == self.context.demands:
            memo[key] = value, arguments
        return value

    def _on_call(self, node: Node, scope: Scope) -> Value:
        name, *given = node.args
        if name.kind == "global":
            return self._expand(self.lets[name.value], [self.value(x, scope) for x in given])
        if len(given) == 1 and given[0].kind == "each":
            if name.value == "sum" and (count := self.loops.count(given[0], scope)) is not None:
                return count
            if name.value in ("all", "any"):
                return self.loops.quantify(given[0], scope, name.value == "all")
        if name.value == "region" and (patch := self.loops.regions.patch(node, scope)) is not None:
            return patch
        if name.value == "bool":
            return boolean(self.test(given[0], scope))
        context, builtin = self.context, BUILTINS[name.value]
        arguments = [self.value(argument, scope) for argument in given]
        if name.value == "str" and given[0] in self.file.inferred.truths:
            return pick(context, truth(context, arguments[0]), "True", "False")
        varying = [value for value in arguments if not is_fixed(context, value)]
        is_one_choice = len(varying) == 1 and type(varying[0]) is Choice
        found = NotImplemented if varying else builtin.meaning(context, *arguments)
        if varying and builtin.ground and not (is_one_choice and builtin.by_table):
            found = builtin.ground(context, node, *arguments)
        if found is NotImplemented:
            found = tabulated(context, builtin.meaning, arguments)
        if found is NotImplemented:
            what = kind(next(v for v in map(listed, varying) if type(v) is not Choice))
            raise WrongKind(f"`{name.value}` cannot take {what} that depends on the state")
        return (0, 0) if node.value and is_number(found) else found  # a sum of no cells

    def _on_index(self, node: Node, scope: Scope) -> Value:
        container, key = self.value(node.args[0], scope), self.value(node.args[1], scope)
        if node.value:
            return index_with_minus(self.context, container, key, node.value)
        if self.context.choice and self.in_statement and isinstance(key, Expr) and key.lo < 0:
            raise TooGeneral  # it may be negative in every state, for one choice
        try:
            return index(self.context, container, key)
        except NoValue as error:
            error.would_wrap = would_wrap(container, key)
            raise

    def _on_slice(self, node: Node, scope: Scope) -> Value:
        container, *ends = (part and self.value(part, scope) for part in node.args)
        return sequences.sliced(self.context, container, ends, node.value)

    def _on_sign(self, node: Node, scope: Scope) -> Value:
        value = self.value(node.args[0], scope)
        if isinstance(value, Choice):
            return tabulated(self.context, plain.signed, [node.value, value])
        if not is_number(value) and not isinstance(value, tuple):
            raise WrongKind(f"`{node.value}` cannot take {kind(value)}")
        return combine(self.context, "*", value, -1 if node.value == "-" else 1, node)

    def _on_sum(self, node: Node, scope: Scope) -> Value:
        if len(node.args) == 2:
            return self._on_fold(node, scope)
        signs = [1 if symbol == "+" else -1 for symbol in ("+", *node.value)]
        terms = [(sign, self.value(term, scope)) for sign, term in zip(signs, node.args)]
        return total(self.context, terms, node)

    def _on_fold(self, node: Node, scope: Scope) -> Value:
        result = self.value(node.args[0], scope)
        for symbol, operand in zip(node.value, node.args[1:]):
            result = combine(self.context, symbol, result, self.value(operand, scope), node)
        return result

    def _on_span(self, node: Node, scope: Scope) -> Value:
        first, last = (self.value(end, scope) for end in node.args)
        if is_constant(first) and is_constant(last):
            return plain.span(self.context, first, last)
        if not all(is_number(end) or isinstance(end, Choice) for end in (first, last)):
            raise WrongKind(f"a range runs between numbers, not from {kind(first)} to {kind(last)}")
        return VaryingRange(as_expr(self.context, first), as_expr(self.context, last))

    def _on_negation(self, node: Node, scope: Scope) -> Value:
        return boolean(not_(self.test(node.args[0], scope)))

    def _on_comparison(self, node: Node, scope: Scope) -> Value:
        left = self.value(node.args[0], scope)
        if len(node.args) == 2:
            return boolean(self._compare(node, 0, left, self.value(node.args[1], scope)))
        with self.context.branch() as chain:
            for at, operand in enumerate(node.args[1:]):
                test = self._compare(node, at, left, left := self.value(operand, scope))
                chain.assume(test)
                if test is FALSE:
                    break
        return boolean(and_(chain.tests))

    def _compare(self, node: Node, at: int, left: Value, right: Value) -> Expr:
        """One link of a chain of comparisons."""
        symbol = node.value[at]
        if symbol in ("==", "!=") and node not in self.file.inferred.judged:
            refuse_confusion(left, right)
        return compare(self.context, symbol, left, right)

    def _on_both(self, node: Node, scope: Scope, evaluate: _Evaluate | None = None) -> Value:
        """`and` and `or`, which give the first operand that decides, or else the last."""
        values: list[tuple[Expr, Value]] = []
        context, is_and = self.context, node.kind == "both"
        with context.branch() as chain:
            for operand in node.args:
                value = (evaluate or self.value)(operand, scope)
                go_on = truth(context, value) if is_and else not_(truth(context, value))
                if go_on is not TRUE or operand is node.args[-1]:
                    values.append((go_on, value))
                if go_on is FALSE:
                    break
                chain.assume(go_on)
        if all(type(v) is bool or (type(v) is Expr and v.is_condition) for _, v in values):
            every = and_([go_on for go_on, _ in values])
            return boolean(every if is_and else not_(every))
        result = values.pop()[1]
        try:
            for go_on, value in reversed(values):
                result = pick(context, go_on, result, value)
        except WrongKind as error:
            error.hint = "`and` and `or` give one of their operands: write `bool(...)` round this"
            raise
        return result

    _on_either = _on_both

    def _on_choice(self, node: Node, scope: Scope, evaluate: _Evaluate | None = None) -> Value:
        yes, test_node, no = node.args
        test, evaluate = self.test(test_node, scope), evaluate or self.value
        if test.lo == test.hi:
            return evaluate(yes if test is TRUE else no, scope)
        values = []
        for arm, condition in (yes, test), (no, not_(test)):
            with self.context.branch(condition):
                values.append(evaluate(arm, scope))
        if not values:
            raise NoValue("neither side has a value")
        return pick(self.context, test, values[0], values[-1])

    def _on_tuple(self, node: Node, scope: Scope) -> Value:
        parts = tuple([self.value(part, scope) for part in node.args])
        return parts if all(map(is_number, parts)) else self.context.weigh(parts)

    def _on_square(self, node: Node, scope: Scope) -> Value:
        inside = node.args[0]
        if inside and inside.kind == "each":
            return self._on_each(inside, scope)
        found = [self.value(x, scope) for x in (inside.args if inside else ())]
        return self.context.weigh([narrowed(self.context, item) for item in found])

    def _on_round(self, node: Node, scope: Scope) -> Value:
        return self._on_each(node.args[0], scope)

    def _on_curly(self, node: Node, scope: Scope) -> Value:
        """Without moves, a comprehension is remembered for the values of the names it reads."""
        context, inside = self.context, node.args[0]
        if context.has_moves or not inside or inside.kind != "each":
            return set_of(context, self._on_square(node, scope))
        read = [scope.get(name) for name in self._routes[node].free]
        key, demands = (node, *map(_remembered_as, read)), context.demands
        found = self.memo.get(key) or (set_of(context, self._on_each(inside, scope)), read)
        if demands == context.demands:
            self.memo[key] = found
        return found[0]

    def _on_entry(self, node: Node, scope: Scope) -> Value:
        return as_key(self.value(node.args[0], scope)), self.value(node.args[1], scope)

    def _on_mapping(self, node: Node, scope: Scope) -> Value:
        pairs = items(self.context, self._on_square(node, scope))
        return dict(spread(self.context, pair) for pair in pairs)

    def _on_each(self, node: Node, scope: Scope) -> Value:
        return self.loops.collect(node, scope)


def _remembered_as(argument: Value) -> Any:
    if isinstance(argument, Expr | Choice | Filtered):
        return argument
    if type(argument) is tuple and not is_key(argument):
        return tuple(map(_remembered_as, argument)), None
    return fingerprint(argument) if type(argument) is tuple else (identity(argument),)
