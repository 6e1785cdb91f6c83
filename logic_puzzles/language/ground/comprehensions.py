"""Comprehensions, and `all`, `any` and `sum` of them, where something in them reads the state."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import FALSE, TRUE, Expr, and_, not_, or_
from logic_puzzles.language import limits
from logic_puzzles.language.ground.comparison import is_fixed
from logic_puzzles.language.ground.joins import Joins
from logic_puzzles.language.ground.kinds import (
    VARYING,
    Entries,
    OrderLost,
    Scope,
    Shuffled,
    Value,
    as_list,
    boolean,
    settled,
)
from logic_puzzles.language.ground.possible import narrowed
from logic_puzzles.language.ground.region_queries import RegionQueries
from logic_puzzles.language.ground.symbolic import entries, unordered
from logic_puzzles.language.plain.scopes import lone_name
from logic_puzzles.language.plain.values import locate
from logic_puzzles.language.syntax.tree import Node

if TYPE_CHECKING:
    from logic_puzzles.language.ground.interpreter import Interpreter

Visit = Callable[[Expr, Scope], bool | None]  # of an item that is there where the condition holds


class Comprehensions:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter, self._context = interpreter, interpreter.context
        self._joins, self.regions = Joins(interpreter), RegionQueries(interpreter)
        self._shuffled: Sequence[Node] = ()  # the clauses that may take their items in any order

    def collect(self, node: Node, scope: Scope) -> Value:
        try:
            return as_list(self._collected(node, scope))
        except OrderLost as lost:
            with self._in_any_order(node):
                return Shuffled(self._collected(node, scope), lost)

    @contextmanager
    def _in_any_order(self, node: Node) -> Iterator[None]:
        outer, self._shuffled = self._shuffled, node.args[1:]
        try:
            yield
        finally:
            self._shuffled = outer

    def _collected(self, node: Node, scope: Scope) -> Entries:
        found: Entries = []
        value, item = self._interpreter.value, node.args[0]

        def visit(present: Expr, inner: Scope) -> None:
            found.append((present, narrowed(self._context, value(item, inner))))
            if len(found) > limits.ITEMS:
                raise limits.exceeded("the items of a collection", limits.ITEMS)

        if (held := self.regions.entries(node, scope)) is None:
            self.each(node, scope, visit)
        found += held or ()
        self._context.weigh([item for _, item in found])
        return found

    def count(self, node: Node, scope: Scope) -> Value | None:
        """`sum` of a generator, if an index or a region's size can tell it."""
        found = self._joins.count(node, scope) or self.regions.total(node, scope)
        return None if found is None else settled(found)

    def quantify(self, node: Node, scope: Scope, every: bool) -> Value:
        """`all` or `any` of a generator, which stops at the first item that decides."""
        try:
            return self._quantified(node, scope, every)
        except OrderLost:
            demands = self._context.demands
            with self._in_any_order(node):
                found = self._quantified(node, scope, every)
            if demands != self._context.demands:  # an undefined item may come first, or not
                raise
            return found

    def _quantified(self, node: Node, scope: Scope, every: bool) -> Value:
        context, test, item = self._context, self._interpreter.test, node.args[0]
        if not every and (found := self._joins.some(node, scope)):
            return boolean(found)
        if found := self.regions.some(node, scope, not every):
            return boolean(not_(found) if every else found)

        def visit(present: Expr, inner: Scope) -> bool:
            holds = test(item, inner)
            go_on = holds if every else not_(holds)
            chain.assume(go_on if present is TRUE else or_((not_(present), go_on)))
            return go_on is FALSE

        with context.branch() as chain:
            self.each(node, scope, visit)
        return boolean(expr.eq(and_(chain.tests), every))

    def each(self, node: Node, scope: Scope, visit: Visit) -> None:
        """Visits the items of a comprehension, until a visit that is sure to happen is true."""
        clauses = node.args[1:]
        if not (rows := self._joins.matches(node, scope)):
            self.run(clauses, scope, visit)
            return
        rest = clauses[rows[0] :]
        for there, names in rows[1]:
            inner = dict(scope)
            for name, item in names.items():
                self._interpreter.set_local(inner, name, item)
            if self._where(there, rest, inner, visit, TRUE):
                return

    def run(
        self, clauses: Sequence[Node], scope: Scope, visit: Visit, present: Expr = TRUE
    ) -> bool:
        if not clauses:
            return bool(visit(present, scope))
        interpreter, context, rest = self._interpreter, self._context, clauses[1:]
        *pattern, subject = clauses[0].args
        if not pattern:
            return self._where(interpreter.test(subject, scope), rest, scope, visit, present)
        source = interpreter.value(subject, scope)
        try:
            found = (unordered if clauses[0] in self._shuffled else entries)(context, source)
        except PuzzleError as error:
            locate(error, subject)
            raise
        scope, test = dict(scope), None
        name = lone_name(pattern[0]) if is_fixed(context, source) else None
        if name:  # the usual case: a name for each constant, and perhaps a constant filter
            scope[VARYING] -= {name}
            if rest and rest[0].kind == "only":
                test = interpreter.closure(rest[0].args[0], scope)
                rest = rest[1:] if test else rest
        for there, item in found:
            context.tick()
            if name:
                scope[name] = item
                if test and not test(scope):
                    continue
                if self.run(rest, scope, visit, present) if rest else visit(present, scope):
                    return True
            elif there is TRUE:
                interpreter.bind(pattern[0], item, scope)
                if self.run(rest, scope, visit, present):
                    return True
            elif there is not FALSE:
                with context.branch(there):
                    interpreter.bind(pattern[0], item, scope)
                    self.run(rest, scope, visit, and_((present, there)))
        return False

    def _where(
        self, there: Expr, clauses: Sequence[Node], scope: Scope, visit: Visit, present: Expr
    ) -> bool:
        if there is TRUE:
            return self.run(clauses, scope, visit, present)
        if there is not FALSE:
            with self._context.branch(there):
                self.run(
                    clauses, scope, visit, there if present is TRUE else and_((present, there))
                )
        return False
