"""The code of operators, indexes and slices, for operands of known shapes.

Each is a call of the general operation, unless the shapes show that Python's own gives the same
value within the limits. Every error comes from the general operation.
"""

from collections.abc import Sequence
from functools import reduce

from logic_puzzles.core.values import Grid, Set, Table
from logic_puzzles.language import limits
from logic_puzzles.language.plain import arithmetic, indexing, runtime
from logic_puzzles.language.plain.runtime import OPERATIONS, STRIDE
from logic_puzzles.language.plain.shapes import (
    LONGEST,
    NOTHING,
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
from logic_puzzles.language.plain.values import PlainArray
from logic_puzzles.language.plain.writer import FunctionWriter, Snippet

_ANY_INTEGER = integer(-limits.HUGE, limits.HUGE)
_SEQUENCES = list, str, tuple, Vector
_FEW = 12  # items of a list, which are quicker to compare than to index


def operate(out: FunctionWriter, symbol: str, a: Snippet, b: Snippet) -> Snippet:
    """`a symbol b`, for an operator of arithmetic or of sets."""
    x, y, shape = a.shape, b.shape, UNKNOWN
    if x.is_number and y.is_number and symbol not in ("|", "&"):
        return _on_numbers(out, symbol, a, b)
    if symbol in ("+", "-") and x.is_point and y.is_point and len(x.parts) == len(y.parts):
        pairs = zip(parts_of(out, a), parts_of(out, b))
        return tuple_of(out, [_on_numbers(out, symbol, *pair) for pair in pairs])
    if symbol == "*" and ((x.is_point and y.is_number) or (x.is_number and y.is_point)):
        point, factor = (a, out.held(b)) if x.is_point else (b, out.held(a))
        return tuple_of(out, [_on_numbers(out, "*", part, factor) for part in parts_of(out, point)])
    if symbol == "+" and x.form is y.form is str:
        shape = string(x.hi + y.hi)
        if shape.is_small:
            return out.term(f"{a} + {b}", shape)
    elif symbol == "+" and x.form is y.form is list:
        return weighed_list(out, out.step(f"{a} + {b}"), join(x.item, y.item))
    elif symbol == "*" and x.form is list and y.is_number:
        shape = x
    elif symbol in ("|", "&", "-") and x.form is y.form is Set:
        shape = join(x, y) if symbol == "|" else x
    return out.call(OPERATIONS[symbol], a, b, shape=shape)


def _on_numbers(out: FunctionWriter, symbol: str, a: Snippet, b: Snippet) -> Snippet:
    if symbol == "..":
        shape = of(range, integer(a.shape.lo, max(a.shape.lo, b.shape.hi)))
        return out.term(f"range({a}, {b} + 1)", shape)
    shape = _bounds(symbol, a.shape, b.shape)
    if symbol in ("//", "%"):
        is_safe = b.shape.lo > 0 or b.shape.hi < 0
    else:
        is_safe = shape.lo > -limits.HUGE and shape.hi < limits.HUGE
    if is_safe:
        return out.term(f"{a} {symbol} {b}", shape)
    a, b = out.held(a), out.held(b)
    general = out.calling(OPERATIONS[symbol], a, b)
    if symbol in ("//", "%"):
        return out.unless(b.code, f"{a} {symbol} {b}", general, shape)
    if symbol == "**":
        test = f"0 <= {b} <= {out.refer(_highest_power(a.shape))}"
        return out.unless(test, f"{a} ** {b}", general, shape)
    result = out.step(f"{a} {symbol} {b}", shape)
    out.line(f"if not {out.refer(-limits.HUGE)} < {result} < {out.refer(limits.HUGE)}: {general}")
    return result


def _highest_power(base: ValueShape) -> int:
    """An exponent up to which no such number passes the limit on digits."""
    most_bits: int = limits.HUGE.bit_length() - 1
    return most_bits // max(-base.lo, base.hi, 1).bit_length()


def _bounds(symbol: str, x: ValueShape, y: ValueShape) -> ValueShape:
    """Interval arithmetic."""
    size, other = max(-x.lo, x.hi), max(-y.lo, y.hi)
    match symbol:
        case "+":
            return integer(x.lo + y.lo, x.hi + y.hi)
        case "-":
            return integer(x.lo - y.hi, x.hi - y.lo)
        case "*":
            corners = x.lo * y.lo, x.lo * y.hi, x.hi * y.lo, x.hi * y.hi
            return integer(min(corners), max(corners))
        case "//":
            return integer(0 if x.lo >= 0 and y.lo >= 0 else -size, size)
        case "%":
            return integer(0 if y.lo >= 0 else -other, other)
    if y.lo < 0 or y.hi > _highest_power(x):
        return _ANY_INTEGER
    most = max(size, 1) ** y.hi
    return integer(0 if x.lo >= 0 else -most, most)


def signed(out: FunctionWriter, symbol: str, a: Snippet) -> Snippet:
    if a.shape.is_number or a.shape.is_point:
        return operate(out, "*", a, out.constant(-1 if symbol == "-" else 1))
    return out.call(runtime.timed, out.refer(arithmetic.signed), out.refer(symbol), a)


def compare(out: FunctionWriter, symbol: str, a: Snippet, b: Snippet) -> Snippet:
    x, y = a.shape, b.shape
    if symbol in ("in", "not in"):
        return _membership(out, symbol, a, b)
    if symbol in ("==", "!="):
        return _equality(out, symbol, a, b)
    if x.is_ordered and y.is_ordered and (x.form is y.form or (x.is_number and y.is_number)):
        return out.term(f"{a} {symbol} {b}", TRUTH)
    return out.call(OPERATIONS[symbol], a, b, shape=TRUTH)


def _equality(out: FunctionWriter, symbol: str, a: Snippet, b: Snippet) -> Snippet:
    x, y = a.shape, b.shape
    if x.is_small and y.is_small:
        return out.term(f"{a} {symbol} {b}", TRUTH)
    if x.form is y.form and x.form in (list, Vector) and x.item.is_small and y.item.is_small:
        test = f"len({(a := out.held(a))}) <= {SHORT}"
    elif x.is_small and not y.form:
        test = f"type({(b := out.held(b))}) in ATOMS"
    elif y.is_small and not x.form:
        test = f"type({(a := out.held(a))}) in ATOMS"
    else:
        return out.call(OPERATIONS[symbol], a, b, shape=TRUTH)
    return out.unless(test, f"{a} {symbol} {b}", out.calling(OPERATIONS[symbol], a, b), TRUTH)


def _membership(out: FunctionWriter, symbol: str, a: Snippet, b: Snippet) -> Snippet:
    x, y = a.shape, b.shape
    if x.is_small and y.form is Set:
        return out.term(f"{a} {symbol} {b}.members", TRUTH)
    if x.is_small and (
        y.form is dict
        or (y.form is range and x.is_number)
        or (y.is_small and (y.form is tuple or x.form is y.form is str))
    ):
        return out.term(f"{a} {symbol} {b}", TRUTH)
    if x.is_small and y.form in (list, Vector) and y.item.is_small:
        b, last, members = out.held(b), out.variable(), out.variable()
        found = f"{b} if len({b}) <= {_FEW} else {out.calling(runtime.searchable, b)}"
        out.start.append(f"{last} = None")
        out.line(f"if {last} is not {b}: {members} = {found}; {last} = {b}")
        return out.term(f"{a} {symbol} {members}", TRUTH)
    return out.call(OPERATIONS[symbol], a, b, shape=TRUTH)


def look_up(out: FunctionWriter, container: Snippet, key: Snippet) -> Snippet:
    x, y = container.shape, key.shape
    if x.form is Grid and y.is_number:
        container = out.term(f"{container}.rows", x := of(list, string(LONGEST)))
    if x.form is tuple and y.is_number and 0 <= y.lo <= y.hi < len(x.parts):
        return out.term(f"{container}[{key}]", x.parts[y.lo] if y.lo == y.hi else x.item)
    if x.form in _SEQUENCES and y.is_number:
        container, key = out.held(container), out.held(key)
        is_there = "0 <= " * (y.lo < 0) + f"{key} < len({container})"
        refusal = out.calling(indexing.index, container, key)
        return out.unless(is_there, f"{container}[{key}]", refusal, x.item)
    if x.form is list and y.form is tuple and len(y.parts) == 2:  # `m[r, c]` is `m[r][c]`
        row, column = parts_of(out, key)
        return look_up(out, look_up(out, container, row), column)
    if y.is_small and (x.form in (dict, PlainArray) or (x.form in (Grid, Table) and y.is_point)):
        container, key = out.held(container), out.held(key)
        found = out.step(f"{container}.get({key})", x.parts[1])
        out.line(f"if {found} is None: {found} = {out.calling(runtime.look_up, container, key)}")
        return found
    out.slow_steps += 1  # to hash a large key
    return out.call(runtime.look_up, container, key)


def look_up_from_end(
    out: FunctionWriter, container: Snippet, key: Snippet, minus: Sequence[bool]
) -> Snippet:
    """`minus` says of the key, or of each of its parts, whether it is written with a minus sign."""
    if container.shape.form not in _SEQUENCES or not key.shape.is_number:
        general = out.refer(indexing.index_with_minus)
        return out.call(runtime.timed, general, container, key, out.refer(minus))
    container, key = out.held(container), out.held(key)
    refusal = out.calling(indexing.index_with_minus, container, key, out.refer(minus))
    is_there = f"-len({container}) <= {key} < len({container})"
    return out.unless(is_there, f"{container}[{key}]", refusal, container.shape.item)


def slice_end(out: FunctionWriter, end: Snippet, has_minus: bool) -> Snippet:
    if not end.shape.is_number:
        return out.step(f"{out.refer(indexing.slice_end)}({end}, {out.refer(has_minus)})")
    if has_minus or end.shape.lo >= 0:
        return end
    end = out.held(end)
    return out.term(f"{end} if {end} > 0 else 0", UNKNOWN)


def cut(
    out: FunctionWriter, container: Snippet, start: Snippet | str, stop: Snippet | str
) -> Snippet:
    shape = container.shape
    if shape.form is str and shape.hi <= SHORT:
        return out.term(f"{container}[{start}:{stop}]", shape)
    if shape.form not in (str, list, Vector):
        return out.call(runtime.cut, container, start, stop)
    container = out.held(container)
    general = out.calling(runtime.cut, container, start, stop)
    return out.unless(
        f"len({container}) <= {SHORT}", f"{container}[{start}:{stop}]", general, shape
    )


def parts_of(out: FunctionWriter, whole: Snippet) -> Sequence[Snippet]:
    """The items of a tuple whose length is known."""
    if whole.parts:
        return whole.parts
    whole = out.held(whole)
    return [Snippet(f"{whole}[{at}]", shape) for at, shape in enumerate(whole.shape.parts)]


def pack(out: FunctionWriter, parts: Sequence[Snippet]) -> Snippet:
    """A tuple that is not weighed."""
    shape = of(tuple, *[part.shape for part in parts])
    term = out.term("(" + "".join([f"{part}, " for part in parts]) + ")", shape)
    return term._replace(parts=parts) if shape.form is tuple else term


def tuple_of(out: FunctionWriter, parts: Sequence[Snippet]) -> Snippet:
    term = pack(out, parts)
    return term if term.shape.is_small else out.call(runtime.weighed, term, shape=term.shape)


def list_of(out: FunctionWriter, parts: Sequence[Snippet]) -> Snippet:
    item = reduce(join, [part.shape for part in parts], NOTHING)
    code = f"[{', '.join(map(str, parts))}]"
    values = out.step(code, of(list, item))
    return values if item.is_small and len(parts) <= STRIDE else weighed_list(out, values, item)


def weighed_list(out: FunctionWriter, values: Snippet, item: ValueShape) -> Snippet:
    """Holds a new list, which is in a variable, to the limits."""
    weighing = out.calling(runtime.weigh_list, values, out.refer(item))
    out.line(f"if len({values}) > {STRIDE}: {weighing}" if item.is_small else weighing)
    return values._replace(shape=of(list, item))
