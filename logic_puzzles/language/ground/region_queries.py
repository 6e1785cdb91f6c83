"""Comprehensions about regions, ground without a turn for each node.

A rule about the region of every cell would otherwise need a condition for each pair of cells. But
`any(q in rim for q in region(p, sea))` only asks how many *marked* nodes the region has, and that
is one expression. The same goes for `all` and `sum`, and for a loop over the marked nodes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from logic_puzzles.core import expr
from logic_puzzles.core.expr import FALSE, Expr
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.values import Set, is_key
from logic_puzzles.language.builtins import BUILTINS
from logic_puzzles.language.ground.comparison import contains, equal
from logic_puzzles.language.ground.kinds import Entries, Scope, Value, are_keys, as_list
from logic_puzzles.language.ground.regions import VaryingRegion
from logic_puzzles.language.plain.expressions import ExpressionCompiler, Reach
from logic_puzzles.language.plain.scopes import lone_name
from logic_puzzles.language.plain.values import NoValue
from logic_puzzles.language.syntax.tree import Node

if TYPE_CHECKING:
    from logic_puzzles.language.ground.interpreter import Interpreter

_HEAVIEST = 10**6  # of the items of a sum; larger ones are left to the checks for overflow


@lru_cache(1024)
def _probes(compiler: ExpressionCompiler, node: Node) -> tuple[Node, Node] | None:
    """Of `probe in side for ...`, if the side stays the same: the list of probes, and the side."""
    test, clauses = node.args[0], node.args[1:]
    if test.kind != "comparison" or test.value != ["in"]:
        return None
    bound = {name for c in clauses if c.kind == "over" for name in compiler.facts(c.args[0]).free}
    probes = Node("each", [test.args[0], *clauses], None, node.file, node.start, node.end)
    return (probes, test.args[1]) if bound.isdisjoint(compiler.facts(test.args[1]).free) else None


@lru_cache(1024)
def _turn_name(compiler: ExpressionCompiler, node: Node) -> str | None:
    """The name in a comprehension's one loop, if its item and its filters read nothing else."""
    item, loop, *filters = node.args
    name = lone_name(loop.args[0])
    facts = [compiler.facts(part) for part in (item, *filters)]
    is_closed = all(reach is not Reach.STATE and free <= {name} for reach, free, _ in facts)
    return name if is_closed and all(part.kind == "only" for part in filters) else None


def _are_different_keys(_: object, values: list[Value]) -> bool:
    return are_keys(values) and len(set(values)) == len(values)


class _Turns:
    """The item of a comprehension, for each node that passes its filters."""

    def __init__(self, items: dict[Value, Value]) -> None:
        self.items = items

    @cached_property
    def by_truth(self) -> dict[bool, list[Value]]:
        pairs = self.items.items()
        return {truth: [u for u, item in pairs if bool(item) is truth] for truth in (False, True)}

    @cached_property
    def by_weight(self) -> dict[int, list[Value]]:
        """The nodes of each item but 0. It is empty unless the items are all numbers."""
        nodes = defaultdict(list)
        for node, item in self.items.items():
            if not isinstance(item, int) or abs(item) > _HEAVIEST:
                return {}
            if item:
                nodes[int(item)].append(node)
        return nodes


class RegionQueries:
    """Each method gives None where it does not apply, and the comprehension is then unrolled."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter, self._context = interpreter, interpreter.context

    def entries(self, node: Node, scope: Scope) -> Entries | None:
        """What a comprehension over a region holds."""
        if not (found := self._loop(node, scope)) or found[0].order:
            return None
        held = [(found[0].holds(each), item) for each, item in found[1].items.items()]
        return [entry for entry in held if entry[0] is not FALSE]

    def some(self, node: Node, scope: Scope, truth: bool) -> Expr | None:
        """Whether the item of the comprehension has that truth in some turn."""
        if found := self._loop(node, scope):
            return found[0].among(found[1].by_truth[truth], None).is_inhabited()
        compiler = self._interpreter.compiler
        parts = _probes(compiler, node) if truth else None
        if not parts or compiler.facts(parts[0]).free or not self._may_be_region(parts[1]):
            return None
        probed = self._probed(node, scope)
        if not probed or not isinstance(probed[0], VaryingRegion):
            return None
        return probed[0].among(probed[1], None).is_inhabited()

    def total(self, node: Node, scope: Scope) -> Expr | None:
        """The sum of the comprehension's items."""
        found = self._loop(node, scope)
        if found and (groups := found[1].by_weight):
            return expr.linear((k, found[0].among(own, None).size()) for k, own in groups.items())
        if not (probed := self._probed(node, scope)):
            return None
        side, probes = probed
        if isinstance(side, VaryingRegion):
            return side.among(probes, None).size()
        return expr.linear((1, contains(self._context, side, probe)) for probe in probes)

    def patch(self, call: Node, scope: Scope) -> Value | None:
        """`region(p, {q for q in board if colour[q] == colour[p]})`, for a constant `p`.

        That is its region in the one graph that links the neighbours of equal colour.
        """
        interpreter, (_, start, nodes, *links) = self._interpreter, call.args
        if links or self._context.has_moves or not (closure := interpreter.closure(start, scope)):
            return None
        cell = closure(scope)
        while let := interpreter.let_of(nodes):
            nodes, scope = let.args[2], interpreter.scope_of(let, nodes, scope)
        each = nodes.args[0] if nodes.kind in ("curly", "square", "round") else None
        if not each or not (sides := self._equated(each)) or not is_key(cell):
            return None
        found = self._remembered(each, lambda: self._alike(each, sides[0]))
        if not found or cell not in found[1]:
            return None
        if interpreter.value(sides[1], scope) is not found[1][cell]:
            return None
        region = BUILTINS["region"].ground
        return region and region(self._context, call, cell, found[0], found[2])

    def _equated(self, each: Node) -> tuple[Node, Node] | None:
        """Of `q for q in board if own == other`, where only `own` reads `q`: those two sides."""
        if each.kind != "each" or [part.kind for part in each.args] != ["local", "over", "only"]:
            return None
        (item, loop, only), facts = each.args, self._interpreter.compiler.facts
        test = only.args[0]
        if item.value != lone_name(loop.args[0]) or facts(loop.args[1]).free:
            return None
        for own, other in (test.args, test.args[::-1]) if test.value == ["=="] else ():
            if facts(own).free == {item.value} and item.value not in facts(other).free:
                return own, other
        return None

    def _alike(self, each: Node, colour: Node) -> tuple[Set, dict[Value, Value], Value] | None:
        """The board, the colour of each of its cells, and the links between equal ones."""
        interpreter, context, name = self._interpreter, self._context, each.args[0].value
        if not (listing := interpreter.closure(each.args[1].args[1], scope := interpreter.scope())):
            return None
        board = BUILTINS["set"].meaning(context, listing(scope))
        colours = {p: interpreter.value(colour, interpreter.scope({name: p})) for p in board}
        pairs = BUILTINS["edges"].meaning(context, board)
        links = [(equal(context, *map(colours.get, pair)), pair) for pair in pairs]
        return board, colours, as_list([link for link in links if link[0] is not FALSE])

    def _loop(self, node: Node, scope: Scope) -> tuple[VaryingRegion, _Turns] | None:
        interpreter, source = self._interpreter, node.args[1].args[-1]
        if not self._may_be_region(source) or not (name := _turn_name(interpreter.compiler, node)):
            return None
        if interpreter.closure(source, scope):
            return None
        if not isinstance(region := interpreter.value(source, scope), VaryingRegion):
            return None

        def turns() -> _Turns:
            item, *filters = map(interpreter.compiler.compile, _parts(node))
            inner, found = interpreter.scope(), {}
            for inner[name] in region.graph.numbers:
                self._context.tick()
                if all(passes(inner) for passes in filters):
                    found[inner[name]] = item(inner)
            return _Turns(found)

        found = self._remembered((node, region.graph), turns)
        return None if found is None else (region, found)

    def _remembered(self, key: object, work: Callable[[], Any]) -> Any:
        """It is None if the work may be undefined, since then it counts which turns there are."""
        memo = self._interpreter.memo
        if (RegionQueries, key) not in memo:
            memo[RegionQueries, key] = self._interpreter.if_defined(work)
        return memo[RegionQueries, key]

    def _may_be_region(self, node: Node) -> bool:
        """It saves working out other collections twice."""
        is_builtin = node.kind == "call" and node.args[0].value == "region"
        return is_builtin or bool(self._interpreter.let_of(node))

    def _probed(self, node: Node, scope: Scope) -> tuple[Value, list[Value]] | None:
        """Of `probe in side for ...`, with constant probes that differ: the side, and those."""
        interpreter = self._interpreter
        if not (parts := _probes(interpreter.compiler, node)):
            return None
        try:
            listing = interpreter.closure(parts[0], scope)
            probes = listing(scope) if listing else []
        except NoValue:  # which the loop will meet again
            return None
        if not probes or not self._context.derived(_are_different_keys, probes):
            return None
        return interpreter.value(parts[1], scope), probes


def _parts(node: Node) -> list[Node]:
    """A comprehension's item, and the tests of its filters."""
    return [node.args[0], *(only.args[0] for only in node.args[2:])]
