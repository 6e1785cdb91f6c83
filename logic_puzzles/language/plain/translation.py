"""Translates one checked expression into Python. The method `_on_KIND` handles that kind of node.

A part that has no free local name is worked out only once: for the file, for the instance or for
the state, according to what it reads. Calls of a `let` are memoised likewise, unless it is so small
that its body is written in their place.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.language.builtins import BUILTINS, CONSTANTS
from logic_puzzles.language.plain import arithmetic, calls, operators, runtime
from logic_puzzles.language.plain.comprehensions import LoopWriter
from logic_puzzles.language.plain.facts import Reach
from logic_puzzles.language.plain.meter import Meter
from logic_puzzles.language.plain.shapes import TRUTH, UNKNOWN, ValueShape, join, of
from logic_puzzles.language.plain.values import Value, as_key
from logic_puzzles.language.plain.writer import FunctionWriter, Snippet
from logic_puzzles.language.syntax.tree import Node

if TYPE_CHECKING:
    from logic_puzzles.language.plain.expressions import ExpressionCompiler

_COSTLY = ("call", "sum", "fold", "slice", "square", "curly", "mapping", "round")
_DEEPEST = 30  # blocks within blocks, past which a part becomes a function of its own


class Setting(NamedTuple):
    """What the code may take for granted about its world."""

    shapes: Mapping[str, ValueShape]  # of variables and constants
    has_state: bool  # or else it surely has none


ANY_SETTING = Setting({}, True)


class NodeTranslator:
    def __init__(
        self, compiler: "ExpressionCompiler", out: FunctionWriter, setting: Setting, repeated: bool
    ) -> None:
        self.compiler, self.out, self._setting = compiler, out, setting
        self.locals: dict[str, Snippet] = {}
        self.repeated = repeated  # whether one evaluation may come here many times
        self.kept: Reach | None = None  # that of a remembered part, if this runs once for that
        self._fetched: dict[str, Snippet] = {}
        self._loops = LoopWriter(self)

    def term(self, node: Node) -> Snippet:
        out, (reach, free, _) = self.out, self.compiler.facts(node)
        outer, out.node = out.node, node
        write = partial(getattr(self, f"_on_{node.kind}"), node)
        if not node.args:
            term: Snippet = write()
        elif out.depth > _DEEPEST:
            term = out.call(*self.apart(node))
            out.slow_steps += 1
        elif free or (reach is Reach.STATE and not (self.repeated and node.kind in _COSTLY)):
            term = write()
        else:
            term = self._once(node, reach, write)
        out.node = outer
        return term

    def _terms(self, nodes: Iterable[Node]) -> list[Snippet]:
        return [self.term(node) for node in nodes]

    def apart(
        self, node: Node, yields: bool = False
    ) -> tuple[Callable[..., Value], *tuple[Snippet, ...]]:
        """The node as a function of its own, and the arguments to call that with."""
        routine = self.compiler.routine(node, self.repeated, yields)
        return routine.run, *[self.locals[name] for name in routine.names]

    def _once(self, node: Node, reach: Reach, write: Callable[[], Snippet]) -> Snippet:
        """Remembers the value of a node that has no free local name, for as long as it holds."""
        out = self.out

        def settled() -> Snippet:  # an empty sum that the state does not decide is the number
            term = write()
            if term.shape.form or reach is Reach.STATE or not self._setting.has_state:
                return term
            term = out.held(term)
            return out.term(f"0 if {term} is ZERO else {term}", UNKNOWN)

        if self.kept is reach:
            return settled()
        outer, self.kept = self.kept, reach
        lines, term = out.aside(settled)
        self.kept = outer
        if not lines:
            return term
        memo = "w.memo" if reach is Reach.STATE else "w.constants.memo"
        memo, key = out.refer(self.compiler.memo) if reach is Reach.FILE else memo, out.refer(node)
        found = out.step(f"{memo}.get({key})", term.shape)
        out.block(f"if {found} is None:", lines, f"{found} = {memo}[{key}] = {term}")
        return found

    def _folded(
        self, function: Callable[..., Value], operands: Sequence[Snippet]
    ) -> Snippet | None:
        """The constant `function(meter, *operands)`, if they are constants and it has a value."""
        if all(operand.value is not None for operand in operands):
            with suppress(PuzzleError):
                values = [operand.value for operand in operands]
                return self.out.constant(function(Meter(None, False, {}), *values))
        return None

    def _on_literal(self, node: Node) -> Snippet:
        return self.out.constant(node.value)

    def _on_builtin(self, node: Node) -> Snippet:
        return self.out.constant(CONSTANTS[node.value])

    def _on_local(self, node: Node) -> Snippet:
        return self.locals[node.value]

    def _on_global(self, node: Node) -> Snippet:
        out, name, finder = self.out, node.value, self.compiler.finder
        if name in finder.functions:
            return self._call_let(finder.functions[name], [])
        if name in self._fetched:
            return self._fetched[name]
        shape, is_variable = self._setting.shapes.get(name, UNKNOWN), name in finder.variables
        if not shape.form and name in finder.lets:
            return out.step(out.calling(runtime.constant, out.refer(name)))
        code = f"w.{'state' if is_variable else 'constants.named'}[{out.refer(name)}]"
        if not shape.form:
            return Snippet(code)
        self._fetched[name] = out.variable(shape)
        out.start.append(f"{self._fetched[name]} = {code}")
        return self._fetched[name]

    def _on_call(self, node: Node) -> Snippet:
        out, (name, *given) = self.out, node.args
        if name.kind == "global":
            return self._call_let(self.compiler.finder.functions[name.value], self._terms(given))
        if name.value == "was":
            run, *arguments = self.apart(given[0])
            return out.call(
                runtime.timed, out.refer(runtime.in_state_before), out.refer(run), *arguments
            )
        if name.value in ("all", "any") and given[0].kind == "each":
            return self._loops.quantify(given[0], name.value == "all")
        term = calls.call(out, name.value, self._terms(given), self._setting.has_state)
        if node.value or (node.value == 0 and not term.shape.form):  # what a sum of no items is
            return out.term(f"{term} or {out.constant(node.value)}", UNKNOWN)
        return term

    def _call_let(self, let: Node, arguments: list[Snippet]) -> Snippet:
        out, body = self.out, let.args[2]
        if self.compiler.is_small(let):
            outer = self.locals, self.repeated, self.kept
            self.locals = dict(zip(let.value, map(out.held, arguments)))
            self.repeated, self.kept = True, None
            term = self.term(body)
            self.locals, self.repeated, self.kept = outer
            return term
        routine, shapes = self.compiler.routine(let, True), [each.shape for each in arguments]
        run, shape = routine.run, UNKNOWN
        if self._setting is not ANY_SETTING and all(each.form for each in shapes):
            run, shape = routine.version(shapes, self._setting)
        known = map(out.refer, (let, self.compiler.facts(body).reach is Reach.STATE, run))
        return out.call(runtime.recall, *known, *arguments, shape=shape)

    def _on_index(self, node: Node) -> Snippet:
        out, container, written = self.out, self.term(node.args[0]), node.args[1]
        if written.kind == "tuple" and len(written.args) == 2:  # not kept, so it is not weighed
            key = operators.pack(out, self._terms(written.args))
        else:
            key = self.term(written)
        if node.value:
            return operators.look_up_from_end(out, container, key, node.value)
        return operators.look_up(out, container, key)

    def _on_slice(self, node: Node) -> Snippet:
        container = self.term(node.args[0])
        start, stop = (
            operators.slice_end(self.out, self.term(end), has_minus) if end else "None"
            for end, has_minus in zip(node.args[1:], node.value)
        )
        return operators.cut(self.out, container, start, stop)

    def _on_sign(self, node: Node) -> Snippet:
        operand = self.term(node.args[0])
        known = self._folded(lambda meter, x: arithmetic.signed(meter, node.value, x), [operand])
        return known or operators.signed(self.out, node.value, operand)

    def _on_span(self, node: Node) -> Snippet:
        ends = self._terms(node.args)
        return self._folded(arithmetic.span, ends) or operators.operate(self.out, "..", *ends)

    def _on_fold(self, node: Node) -> Snippet:
        result = self.term(node.args[0])
        for symbol, operand in zip(node.value, node.args[1:]):
            result = operators.operate(self.out, symbol, result, self.term(operand))
        return result

    _on_sum = _on_fold

    def _on_comparison(self, node: Node) -> Snippet:
        operands = [self.term(node.args[0])]

        def link(symbol: str, operand: Node) -> Snippet:
            right = self.term(operand)
            operands.append(right if operand is node.args[-1] else self.out.held(right))
            return operators.compare(self.out, symbol, *operands[-2:])

        return self._chain("and", [partial(link, *each) for each in zip(node.value, node.args[1:])])

    def _on_both(self, node: Node) -> Snippet:
        word = "and" if node.kind == "both" else "or"
        return self._chain(word, [partial(self.term, operand) for operand in node.args])

    _on_either = _on_both

    def _chain(self, word: str, operands: Sequence[Callable[[], Snippet]]) -> Snippet:
        """The first operand that decides, or else the last. None after it is evaluated."""
        out, result = self.out, operands[0]()
        for operand in operands[1:]:
            lines, term = out.aside(operand)
            shape = join(result.shape, term.shape)
            if lines:
                result = out.step(result.code, shape)
                out.block(f"if {'not ' * (word == 'or')}{result}:", lines, f"{result} = {term}")
            else:
                result = out.term(f"{result} {word} {term}", shape)
        return result

    def _on_negation(self, node: Node) -> Snippet:
        return self.out.term(f"not {self.term(node.args[0])}", TRUTH)

    def _on_choice(self, node: Node) -> Snippet:
        out, test = self.out, self.term(node.args[1])
        (first, yes), (second, no) = (out.aside(partial(self.term, x)) for x in node.args[::2])
        if not first and not second:
            return out.term(f"{yes} if {test} else {no}", join(yes.shape, no.shape))
        result = out.variable(join(yes.shape, no.shape))
        out.block(f"if {test}:", first, f"{result} = {yes}")
        out.block("else:", second, f"{result} = {no}")
        return result

    def _on_tuple(self, node: Node) -> Snippet:
        parts = self._terms(node.args)
        known = self._folded(lambda meter, *values: meter.weigh(values), parts)
        return known or operators.tuple_of(self.out, parts)

    def _on_round(self, node: Node) -> Snippet:
        return self._on_each(node.args[0]) if node.args[0] else self.out.constant(())

    def _on_square(self, node: Node) -> Snippet:
        out, inside = self.out, node.args[0]
        if inside and inside.kind == "each":
            return self._on_each(inside)
        parts = self._terms(inside.args if inside else ())
        known = self._folded(lambda meter, *values: meter.weigh(list(values)), parts)
        return known or operators.list_of(out, parts)

    def _on_curly(self, node: Node) -> Snippet:
        listed = [self._on_square(node)]
        known = self._folded(BUILTINS["set"].meaning, listed)
        return known or calls.call(self.out, "set", listed, self._setting.has_state)

    def _on_mapping(self, node: Node) -> Snippet:
        pairs = self._on_square(node)
        known = self._folded(lambda _, entries: dict(entries), [pairs])
        parts = pairs.shape.item.parts or (UNKNOWN, UNKNOWN)
        return known or self.out.step(f"dict({pairs})", of(dict, *parts))

    def _on_entry(self, node: Node) -> Snippet:
        key, value = self._terms(node.args)
        if known := self._folded(lambda _, a, b: (as_key(a), b), [key, value]):
            return known
        if not key.shape.is_key:
            key = self.out.call(runtime.checked_key, key, shape=key.shape)
        return operators.pack(self.out, [key, value])

    def _on_each(self, node: Node) -> Snippet:
        return self._loops.collect(node)

    def generate(self, node: Node) -> None:
        """Makes the function a generator of the items of a comprehension."""
        self._loops.generate(node)
