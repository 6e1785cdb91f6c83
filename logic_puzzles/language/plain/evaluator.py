"""The value of any expression of a rule file, given its parameters and a state."""

from collections.abc import Mapping
from functools import lru_cache

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.values import Set, Symbol
from logic_puzzles.language import limits
from logic_puzzles.language.plain.expressions import ExpressionCompiler, Reach
from logic_puzzles.language.plain.scopes import WORLD, Constants, PlainState, Scope, World
from logic_puzzles.language.plain.values import NoValue, Value, WrongKind, explained
from logic_puzzles.language.syntax.tree import Node

_compiler_of = lru_cache(16)(limits.within_stack()(ExpressionCompiler))


class PlainEvaluator:
    """One instance of a checked rule file. `declare` its lines in order, and `evaluate` at will."""

    def __init__(self, root: Node, budget: Budget | None = None) -> None:
        """The declarations share the budget, and one allowance under the limits: `loading`."""
        self.compiler = _compiler_of(root)
        self.constants = Constants()
        self.loading = self.world(None, budget)

    def world(self, state: PlainState | None, budget: Budget | None, limited: bool = True) -> World:
        """The setting of an evaluation, with an allowance of its own under the limits on work."""
        return World(self.constants, state, budget, limited)

    def declare(self, line: Node, given: Mapping[str, Value]) -> None:
        """Settles a `param`, `enum`, `let` or `assert` line, and passes over any other.

        A name in `given` takes that value as it is. A grid or a table must be given, as reading
        one is the job of `language.inputs`.
        """
        named = self.constants.named
        match line.kind, line.args:
            case "param", [name, _, default]:
                is_given = name.value in given
                named[name.value] = given[name.value] if is_given else self.evaluate(default)
            case "enum", [name, *members]:
                own = (Symbol(member.value, name.value, i) for i, member in enumerate(members))
                symbols = named[name.value] = given.get(name.value) or Set(own)
                named |= {symbol.name: symbol for symbol in symbols}
            case "define", [name, None, body] if self.compiler.facts(body).reach < Reach.STATE:
                try:
                    named[name.value] = self.evaluate(body)
                except WrongKind as error:
                    raise explained(error, line) from None
                except NoValue as error:  # which matters only where the name is used
                    named[name.value] = error
            case "assert", [test, message]:
                if not self.defined(test):
                    raise line.error(
                        self.defined(message) if message else f"`{test.text}` is false"
                    )

    def evaluate(
        self, node: Node, names: Mapping[str, Value] | None = None, world: World | None = None
    ) -> Value:
        """The value of an expression, given its free local names. Raises `NoValue` if undefined.

        It needs a `world` if it reads the state. Set that world's `before` for `was` to read.
        """
        scope: Scope = {WORLD: world or self.loading}
        if names:
            scope.update(names)
        try:
            return self.compiler.compile(node)(scope)
        except RecursionError:
            raise limits.exceeded("nesting", limits.NESTING, node.place) from None

    def defined(
        self, node: Node, names: Mapping[str, Value] | None = None, world: World | None = None
    ) -> Value:
        """As `evaluate`, for an expression that must have a value: any error has its place."""
        try:
            return self.evaluate(node, names, world)
        except NoValue as error:
            raise explained(error, node) from None
