"""The code of comprehensions, which is a nest of Python's `for` loops."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from logic_puzzles.core.values import Set
from logic_puzzles.language import limits
from logic_puzzles.language.plain import operators, runtime
from logic_puzzles.language.plain.runtime import STRIDE
from logic_puzzles.language.plain.scopes import lone_name, targets
from logic_puzzles.language.plain.shapes import TRUTH, ValueShape, Vector
from logic_puzzles.language.plain.writer import CodeLine, Snippet
from logic_puzzles.language.syntax.tree import Node

if TYPE_CHECKING:
    from logic_puzzles.language.plain.translation import NodeTranslator

_DEEPEST = 12  # loops within loops, past which the rest is a generator: Python allows 20
_QUICK = 2_000  # characters of code without a slow step, which take a few microseconds at most

Visit = Callable[[Snippet], None]  # writes what is done with an item
After = Callable[[bool], None]  # writes what follows a loop, given whether it is the outermost


class LoopWriter:
    def __init__(self, translator: NodeTranslator) -> None:
        self._translator, self._out = translator, translator.out

    def collect(self, node: Node) -> Snippet:
        out, outer = self._out, self._out.node
        out.node = node
        found = out.step("[]")

        def after(is_outermost: bool) -> None:
            if not is_outermost:
                out.line(f"if len({found}) > {limits.ITEMS}: w.room(len({found}))")

        shape = self._loops(node, lambda item: out.line(f"{found}.append({item})"), after)
        found, out.node = operators.weighed_list(out, found, shape), outer
        return found

    def quantify(self, node: Node, every: bool) -> Snippet:
        """`all` or `any`, which stop at the first item that decides."""
        out = self._out
        result = out.step(str(every), TRUTH)

        def visit(item: Snippet) -> None:
            out.line(f"if {'not ' * every}{item}: {result} = {not every}; break")

        def after(is_outermost: bool) -> None:
            if not is_outermost:
                out.line(f"if {'not ' * every}{result}: break")

        self._loops(node, visit, after)
        return result

    def generate(self, node: Node) -> None:
        self._loops(node, lambda item: self._out.line(f"yield {item}"), lambda _: None)

    def _loops(self, node: Node, visit: Visit, after: After) -> ValueShape:
        """Gives the shape of the items."""
        translator = self._translator
        outer = translator.locals, translator.repeated, translator.kept
        translator.locals, translator.repeated = dict(translator.locals), True
        shape = self._from(node, 1, visit, after)
        translator.locals, translator.repeated, translator.kept = outer
        return shape

    def _from(self, node: Node, at: int, visit: Visit, after: After) -> ValueShape:
        """Writes the clauses from that position on."""
        translator, out, clauses = self._translator, self._out, node.args
        while at < len(clauses) and clauses[at].kind == "only":
            out.line(f"if not {translator.term(clauses[at].args[0])}: continue")
            at += 1
        if at == len(clauses):
            visit(item := translator.term(node.args[0]))
            return item.shape
        if out.depth > _DEEPEST:
            shape = self._by_generator(node, at, visit, after)
        else:
            shape = self._loop(clauses[at], lambda: self._from(node, at + 1, visit, after))
        after(at == 1)
        return shape

    def _by_generator(self, node: Node, at: int, visit: Visit, after: After) -> ValueShape:
        """One loop, over a function of its own that has the clauses from that position on."""
        out, item = self._out, self._out.variable()
        rest = Node("each", [node.args[0], *node.args[at:]], None, node.file, node.start, node.end)

        def body() -> None:
            visit(item)
            after(False)

        generator = out.call(*self._translator.apart(rest, yields=True))
        out.block(f"for {item} in {generator}:", out.aside(body)[0])
        out.slow_steps += 1
        return item.shape

    def _loop(self, clause: Node, write_body: Callable[[], ValueShape]) -> ValueShape:
        out, (pattern, collection) = self._out, clause.args
        source, self._translator.kept = self._translator.term(collection), None
        item, slow_steps, outer = out.variable(source.shape.item), out.slow_steps, out.node

        def body() -> ValueShape:
            out.node = collection
            self._bind(pattern, item)
            out.node = outer
            return write_body()

        lines, shape = out.aside(body)
        is_quick = out.slow_steps == slow_steps and sum([len(x.code) for x in lines]) < _QUICK
        if not is_quick:
            lines.insert(
                0, CodeLine(out.depth + 1, "if monotonic() > w.next_look: w.look()", collection)
            )
        out.node = collection
        out.block(f"for {item} in {self._items(source, is_quick)}:", lines)
        out.node = outer
        out.slow_steps += 1
        return shape

    def _items(self, source: Snippet, is_quick: bool) -> str:
        """A quick loop looks at the clock only between strides."""
        shape, item = source.shape, source.shape.item
        if shape.form is range:
            if item.form is int and item.hi - item.lo < STRIDE:
                return source.code
            span = self._out.held(source)
            return f"({span} if {span}.stop - {span}.start <= {STRIDE} else paced(w, {span}))"
        if shape.form not in (list, tuple, str, Vector, dict, Set):
            return f"paced(w, {source})"
        members = Snippet(f"{source}.members") if shape.form is Set else source
        if not is_quick or shape.weight <= STRIDE:
            return members.code
        members = self._out.held(members)
        return f"({members} if len({members}) <= {STRIDE} else paced(w, {members}))"

    def _bind(self, pattern: Node, value: Snippet) -> None:
        out, known = self._out, self._translator.locals
        if name := lone_name(pattern):
            known[name] = value
            return
        if pattern.kind == "pattern" and not pattern.value:
            pattern = pattern.args[0]
        wanted = len(pattern.args)
        if value.shape.form is tuple and len(value.shape.parts) == wanted:
            inner, code = pattern.args, value.code
            parts = [out.variable(shape) for shape in value.shape.parts]
        else:
            inner, code = targets(pattern), out.calling(runtime.unpacked, out.refer(pattern), value)
            parts = [out.variable() for _ in inner]
            if inner == pattern.args:
                code = f"{value} if type({value}) is tuple and len({value}) == {wanted} else {code}"
        out.line(f"[{', '.join(map(str, parts))}] = {code}")
        for part, term in zip(inner, parts):
            self._bind(part, term)
