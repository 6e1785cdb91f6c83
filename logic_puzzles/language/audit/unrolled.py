"""Replays many solutions on the rule text, with what is the same for all worked out once.

This is partial evaluation of the plain evaluator, and owes nothing to the grounder. The loops over
constants are unrolled, and the indexes of arrays are looked up, by evaluating the text once on a
state in which each variable holds its own number.
"""

from collections.abc import Callable, Mapping
from operator import itemgetter

from logic_puzzles.core.puzzle import State
from logic_puzzles.language.audit.readings import TwoForms
from logic_puzzles.language.plain.evaluator import PlainEvaluator
from logic_puzzles.language.plain.expressions import Reach
from logic_puzzles.language.plain.scopes import PlainState, World
from logic_puzzles.language.plain.values import NoValue, PlainArray, Value
from logic_puzzles.language.syntax.locality import argument_of
from logic_puzzles.language.syntax.tree import Node

_FEW_READS = 2  # a condition on so few variables is remembered for each of their values
_MOST_REMEMBERED = 1000

TextTest = Callable[[State], object]  # whose result is true where a condition holds


class UnrolledText:
    """Makes tests of conditions, on states of the `forms`, which `decode` turns into values."""

    def __init__(
        self, forms: TwoForms, evaluator: PlainEvaluator, decode: Callable[[State], PlainState]
    ) -> None:
        self._decode, self._evaluator, variables = decode, evaluator, forms.ground.variables
        self._lets = {
            n.args[0].value: n.args[2] for n in forms.text.root.args if n.kind == "define"
        }
        self._facts = evaluator.compiler.facts
        coded = {v.name for v in variables if v.labels is not None or v.part or v.index is None}
        numbered = {v.name: PlainArray(v.name, ()) for v in variables if v.name not in coded}
        for number, variable in enumerate(variables):
            if variable.name in numbered:
                numbered[variable.name][variable.index] = number
        self._numbered = evaluator.world(dict(numbered), None, limited=False)
        self._latest: tuple[State, World] | None = None

    def test(self, condition: Node, names: Mapping[str, Value]) -> TextTest:
        def holds(state: State) -> bool:
            try:
                return bool(self._evaluator.evaluate(condition, names, self._world(state)))
            except NoValue:
                return False

        items = argument_of("distinct", condition)
        if items and type(numbers := self._numbers(items, names)) is list and len(numbers) > 1:
            values, count = itemgetter(*numbers), len(numbers)
            return lambda state: len(set(values(state))) == count
        read = self._reads(condition, names)
        return _remembered(holds, read) if read and len(read) <= _FEW_READS else holds

    def _world(self, state: State) -> World:
        if self._latest is None or self._latest[0] is not state:
            self._latest = state, self._evaluator.world(self._decode(state), None, limited=False)
        return self._latest[1]

    def _numbers(self, node: Node, names: Mapping[str, Value]) -> int | list[int] | None:
        """The variable or the list of variables, if the node only fetches them from an array."""
        if not self._only_fetches(node) or not self._facts(node).free <= names.keys():
            return None
        try:
            found = self._evaluator.evaluate(node, names, self._numbered)
        except NoValue:
            return None
        is_list = type(found) is list and all(type(number) is int for number in found)
        return found if is_list or type(found) is int else None

    def _only_fetches(self, node: Node) -> bool:
        """Whether it gives items of an array, and which of them does not depend on the state."""
        if node.kind in ("square", "round"):
            return bool(node.args[0]) and self._only_fetches(node.args[0])
        if node.kind not in ("each", "call", "index"):
            return False
        head, *others = node.args
        if any(self._facts(other).reach is Reach.STATE for other in others):
            return False
        if node.kind == "each":
            return self._only_fetches(head)
        if node.kind == "call":
            return head.kind == "global" and self._only_fetches(self._lets[head.value])
        return head.kind == "global" and head.value in self._numbered.state

    def _reads(self, node: Node, names: Mapping[str, Value]) -> list[int] | None:
        """The variables that it reads, if each is an item of an array with a constant index."""
        if self._facts(node).reach is not Reach.STATE:
            return []
        if (numbers := self._numbers(node, names)) is not None:
            return [numbers] if isinstance(numbers, int) else numbers
        if node.kind in ("global", "builtin", "each"):
            return None
        parts = [self._reads(part, names) for part in node.args if part]
        return None if None in parts else [number for part in parts for number in part or ()]


def _remembered(holds: Callable[[State], bool], read: list[int]) -> TextTest:
    values, known = itemgetter(*read), dict[object, bool]()

    def recall(state: State) -> bool:
        if (found := known.get(key := values(state))) is None:
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            found = known[key] = holds(state)
        return found

    return recall
