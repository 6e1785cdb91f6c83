"""The code for a ground `WhileLoop`: one function that makes a round, on a packed state of its own.

Every move that has the loop calls that same function.
"""

from __future__ import annotations

from functools import lru_cache, partial

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr, literals
from logic_puzzles.core.loops import WhileLoop
from logic_puzzles.engines.search.packing import Packing
from logic_puzzles.engines.search.translation import Translator
from logic_puzzles.engines.search.writers import Value, Words, Writer


@lru_cache(16)
def _packing(call: Expr) -> Packing:
    return Packing(call.data.variables)


def run(code: Translator, call: Expr) -> Words:
    """The words of the loop's state in the end."""
    writer, loop, packing = code.writer, call.data, _packing(call)
    blank = [writer.number(0)] * packing.width
    state = code.stored(code.packed(blank, packing.fields, list(enumerate(call.args))))
    writer.repeat(loop, partial(_round, loop, packing, code.budget), state, loop.most)
    return [writer.load(state, writer.number(w)) for w in range(packing.width)]


def last_value(code: Translator, x: Expr) -> Value:
    field = _packing(x.args[0]).fields[x.data.number]
    return code.do("+", code.raw(field, code.structure(x.args[0])), field.lo)


def _round(loop: WhileLoop, packing: Packing, budget: Budget, writer: Writer) -> None:
    """Makes a round on the state at `a[0]`, and counts the words that it has changed."""
    code = Translator(writer, packing, "a", writer.number(0), budget)
    with code.only_if(literals(loop.guard)):
        for w, (old, new) in enumerate(zip(code.words, code.updated(loop.effects))):
            if new is not old:
                writer.store("a", writer.number(w), new)
                writer.count("+", code.do("!=", new, old))
