"""Constants that come from outside a rule file: typed as text, or given as Python values."""

import operator
import unicodedata
from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any

from logic_puzzles.core.errors import PuzzleError, did_you_mean
from logic_puzzles.core.values import DIRECTIONS, Set, Symbol
from logic_puzzles.language import limits
from logic_puzzles.language.symbolic import Value, as_key
from logic_puzzles.language.syntax import Node, parse
from logic_puzzles.language.text import Text


def read_literal(text: Text, names: Mapping[str, Value]) -> Value:
    """A constant in the language's notation, which JSON's lists, numbers and strings also are."""
    return constant(parse(text, "lone"), names)


def constant(node: Node, names: Mapping[str, Value]) -> Value:
    inside = node.args[0] if node.args else None
    match node.kind:
        case "literal":
            return node.value
        case "name":
            known = DIRECTIONS | {name: v for name, v in names.items() if isinstance(v, Symbol)}
            if node.value not in known:
                hint = did_you_mean(node.value, [*known, "True", "False"]) or "put text in quotes"
                raise node.error(f"`{node.value}` is not a value", hint)
            return known[node.value]
        case "sign" | "span":
            numbers = [constant(part, names) for part in node.args]
            if all(isinstance(number, int) for number in numbers):
                signed = -numbers[0] if node.value == "-" else numbers[0]
                return signed if node.kind == "sign" else range(numbers[0], numbers[1] + 1)
        case "tuple" | "entry":
            return tuple(constant(part, names) for part in node.args)
        case "square" | "curly" | "mapping" | "round" if not inside or inside.kind != "each":
            parts = [constant(part, names) for part in (inside.args if inside else ())]
            if node.kind == "mapping":
                return {as_key(key): value for key, value in parts}
            return (
                Set(map(as_key, parts))
                if node.kind == "curly"
                else parts
                if node.kind == "square"
                else ()
            )
    raise node.error("only a plain value can stand here", 'such as `3`, `"text"` or `[1, 2]`')


def from_python(value: Any, like: Value, names: Mapping[str, Value], depth: int = 0) -> Value:
    """The constant that a Python value stands for, in the place of one that is `like`."""
    if depth > limits.NESTING // 5:
        raise limits.exceeded("collections within collections", limits.NESTING // 5, None)
    if isinstance(value, str):
        value = unicodedata.normalize("NFC", value)
        if isinstance(like, Symbol) and isinstance(names.get(value), Symbol):
            return names[value]
        return DIRECTIONS.get(value, value) if isinstance(like, tuple) else value
    if isinstance(value, bool | Symbol) or (isinstance(value, range) and value.step == 1):
        return value

    def inner(item: Any, samples: Any, position: int = 0) -> Value:
        known = list(samples) if isinstance(samples, list | tuple | Set) else []
        sample = (
            known[position if isinstance(samples, tuple) and position < len(known) else 0]
            if known
            else None
        )
        return from_python(item, sample, names, depth + 1)

    if isinstance(value, Mapping):
        keys, values = (list(like), list(like.values())) if isinstance(like, dict) else ([], [])
        return {as_key(inner(k, keys)): inner(v, values) for k, v in value.items()}
    if isinstance(value, Sequence | AbstractSet | Set):
        if isinstance(value, AbstractSet):  # Python's own order changes from run to run
            value = Set(
                sorted(
                    value,
                    key=lambda item: (
                        not isinstance(item, int),
                        item if isinstance(item, int) else repr(item),
                    ),
                )
            )
        sample = list(like)[:1] if isinstance(like, list | Set) else like
        parts = [inner(item, sample, position) for position, item in enumerate(value)]
        if isinstance(like, Set) or (isinstance(value, Set) and not isinstance(like, list | tuple)):
            return Set(map(as_key, parts))
        is_tuple = isinstance(like, tuple) or (
            isinstance(value, tuple) and not isinstance(like, list)
        )
        return tuple(parts) if is_tuple else parts
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return from_python(value.tolist(), like, names, depth)
    try:
        number = operator.index(value)
    except TypeError:
        raise PuzzleError(f"the language has no value like {value!r:.60}") from None
    if abs(number) >= 10**limits.DIGITS:
        raise limits.exceeded("the digits of a number", limits.DIGITS, None)
    return number
