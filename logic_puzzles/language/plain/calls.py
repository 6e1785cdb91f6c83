"""The code of a call of a built-in, for arguments of known shapes.

It is a call of the built-in's plain meaning, whose result has an unknown shape, unless more is said
here. So a new built-in needs nothing in this file.
"""

from collections.abc import Sequence
from functools import reduce

from logic_puzzles.core.values import Grid, Set, Table
from logic_puzzles.language import limits
from logic_puzzles.language.builtins import BUILTINS
from logic_puzzles.language.plain import runtime
from logic_puzzles.language.plain.shapes import (
    CELL,
    COUNT,
    LONGEST,
    SHORT,
    TRUTH,
    UNKNOWN,
    ValueShape,
    Vector,
    integer,
    join,
    of,
    string,
)
from logic_puzzles.language.plain.values import Family
from logic_puzzles.language.plain.writer import FunctionWriter, Snippet

_SIZED = list, str, tuple, Vector, dict, Set
# Python's own form of a built-in, for a collection that has one small item or a few.
_ON_FEW = {
    "list": "list({0})",
    "tuple": "tuple({0})",
    "reversed": "list({0})[::-1]",
    "enumerate": "list(enumerate({0}))",
    "distinct": "len(set({0})) == len({0})",
}
_ON_ORDERED = {"sorted": "sorted({0})", "min": "min({0})", "max": "max({0})"}


def call(out: FunctionWriter, name: str, arguments: Sequence[Snippet], has_state: bool) -> Snippet:
    """In a world that has a state, a sum of no items may stand for a vector."""
    if arguments and (term := _without_loop(out, name, arguments)):
        return term
    shapes, meaning = [argument.shape for argument in arguments], BUILTINS[name].meaning
    result = _result(name, shapes, has_state)
    if name == "set" and shapes and shapes[0].form in _SIZED and result.item.is_key:
        return out.call(runtime.set_of_keys, *arguments, shape=result)
    if not (quick := _quick_form(name, shapes, result)):
        return out.call(runtime.timed, out.refer(meaning), *arguments, shape=result)
    arguments = list(map(out.held, arguments))
    found = [f"{each}.members" if each.shape.form is Set else each for each in arguments]
    test = f"{found[0]}.isdecimal()" if name == "int" else f"0 < len({found[0]}) <= {SHORT}"
    general = out.calling(runtime.timed, out.refer(meaning), *arguments)
    out.slow_steps += name != "int"
    return out.unless(test, quick.format(*found), general, result)


def _quick_form(name: str, shapes: list[ValueShape], result: ValueShape) -> str | None:
    if not shapes or not all(x.form in _SIZED and x.item.is_small for x in shapes):
        return None
    if name == "zip":
        return f"list(zip({', '.join(['{}'] * len(shapes))}))" if result.item.is_small else None
    if len(shapes) > 1:
        return None
    if name in ("sum", "int"):
        return name + "({0})" if result.form and result.hi < limits.HUGE else None
    return _ON_FEW.get(name) or (_ON_ORDERED.get(name) if shapes[0].item.is_ordered else None)


def _without_loop(out: FunctionWriter, name: str, arguments: Sequence[Snippet]) -> Snippet | None:
    """The call, where Python's own function gives the same value at once."""
    first, shapes = arguments[0], [argument.shape for argument in arguments]
    x = first.shape
    match name:
        case "abs" if x.is_number:
            return out.term(f"abs({first})", integer(0, max(-x.lo, x.hi)))
        case "min" | "max" if shapes[1:] and all(shape.is_number for shape in shapes):
            return out.term(f"{name}({', '.join(map(str, arguments))})", reduce(join, shapes))
        case "len" if x.form in _SIZED:
            return out.term(f"len({first}{'.members' * (x.form is Set)})", COUNT)
        case "int" if x.is_number:
            return out.term(f"int({first})", integer(x.lo, x.hi))
        case "str" if x.is_number and (size := max(-x.lo, x.hi)) < 10**SHORT:
            return out.term(f"str({first})", string(len(str(size)) + len("False")))
    return None


def _result(name: str, shapes: list[ValueShape], has_state: bool) -> ValueShape:
    """The shape of what the plain meaning returns."""
    match name, shapes:
        case "all" | "any" | "bool" | "distinct" | "connected" | "loop" | "circuit", _:
            return TRUTH
        case "index", _:
            return COUNT
        case "int", [x] if x.form is str and x.hi <= SHORT:
            return integer(-(10**x.hi), 10**x.hi)
        case "str", _:
            return string(LONGEST)
        case "sum", [x] if x.item.is_number and not has_state:
            size = max(-x.item.lo, x.item.hi) * LONGEST
            return integer(-size, size)
        case "min" | "max", [x]:
            return x.item
        case "list" | "sorted" | "reversed", [x]:
            return of(list, x.item)
        case "set", [x]:
            return of(Set, x.item)
        case "tuple", [x]:
            return of(Vector, x.item)
        case "zip", _:
            return of(list, of(tuple, *[x.item for x in shapes]))
        case "enumerate", [x]:
            return of(list, of(tuple, COUNT, x.item))
        case "split", [x, _] if x.form is str:
            return of(list, x)
        case "subsets", [x, *_]:
            return of(Family, of(Set, x.item))
        case "lists", [x, _]:
            return of(Family, of(list, x.item))
        case "cells" | "filled", [x] if x.form in (Grid, Table):
            return of(list if name == "cells" else Set, CELL)
        case "neighbours" | "around", [x, _] if x.form is tuple:
            if all(part.form is int for part in x.parts):
                return of(list, of(tuple, *[integer(p.lo - 1, p.hi + 1) for p in x.parts]))
    return UNKNOWN
