"""The code of a call of a built-in, for arguments of known shapes.

It is a call of the built-in's plain meaning, whose result has an unknown shape, unless more is said
here. So a new built-in needs nothing in this file.
"""

from collections.abc import Sequence
from functools import reduce

from logic_puzzles.core.values import Grid, Set, Table
from logic_puzzles.language import limits
from logic_puzzles.language.builtins import BUILTINS
from logic_puzzles.language.plain.shapes import (
    CELL,
    COUNT,
    LONGEST,
    SHORT,
    TRUTH,
    UNKNOWN,
    Shape,
    Vector,
    integer,
    join,
    of,
    string,
)
from logic_puzzles.language.plain.values import Family
from logic_puzzles.language.plain.writer import Term, Writer


def call(out: Writer, name: str, arguments: Sequence[Term], has_state: bool) -> Term:
    """In a world that has a state, a sum of no items may stand for a vector."""
    if arguments and (term := _by_python(out, name, arguments, has_state)):
        return term
    shape = _result(name, [argument.shape for argument in arguments])
    out.tick()
    return out.call(BUILTINS[name].meaning, *arguments, shape=shape)


def _by_python(out: Writer, name: str, arguments: Sequence[Term], has_state: bool) -> Term | None:
    """The call, where Python's own function gives the same value."""
    first, shapes = arguments[0], [argument.shape for argument in arguments]
    x = first.shape
    match name:
        case "abs" if x.is_number:
            return out.term(f"abs({first})", integer(0, max(-x.lo, x.hi)))
        case "min" | "max" if shapes[1:] and all(shape.is_number for shape in shapes):
            return out.term(f"{name}({', '.join(map(str, arguments))})", reduce(join, shapes))
        case "len" if x.form in (list, str, tuple, Vector, dict, Set):
            return out.term(f"len({first}{'.members' * (x.form is Set)})", COUNT)
        case "int" if x.is_number:
            return out.term(f"int({first})", integer(x.lo, x.hi))
        case "str" if x.is_number and (size := max(-x.lo, x.hi)) < 10**SHORT:
            return out.term(f"str({first})", string(len(str(size)) + len("False")))
        case "sum" if x.form is list and x.item.is_number and not has_state:
            size = max(-x.item.lo, x.item.hi) * LONGEST
            if size < limits.HUGE:
                out.tick()
                return out.step(f"sum({first})", integer(-size, size))
        case "set" if x.form is list and x.item.is_key:
            first = out.held(first)
            out.tick()
            refusal = out.calling(BUILTINS[name].meaning, first)
            code = f"Set({first}) if len({first}) <= {limits.ITEMS} else {refusal}"
            return out.step(code, of(Set, x.item))
    return None


def _result(name: str, shapes: list[Shape]) -> Shape:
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
