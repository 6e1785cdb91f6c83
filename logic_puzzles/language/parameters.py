"""The value of each `param`: its default, or what the caller gave in its place."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import TRUE
from logic_puzzles.core.values import Grid, Set
from logic_puzzles.language import grids
from logic_puzzles.language.comparison import compare
from logic_puzzles.language.interpreter import Interpreter
from logic_puzzles.language.literals import from_python, read_literal
from logic_puzzles.language.symbolic import Value, kind, show, weigh
from logic_puzzles.language.syntax import Node
from logic_puzzles.language.text import Text


class Typed(NamedTuple):
    """A value as it is written after `--set name=`."""

    text: str


class Excerpt(NamedTuple):
    """One grid of a file that holds several."""

    text: Text


def settle(interpreter: Interpreter, node: Node, given: Mapping[str, object]) -> Value:
    name, domain, default_node = node.args
    default = interpreter.value(default_node, {})
    shape = shape_of(interpreter, node, default)
    if name.value in given:
        try:
            value = _replacement(interpreter, name.value, given[name.value], default, shape)
        except PuzzleError as error:
            error.message = error.message if error.place else f"`{name.value}`: {error.message}"
            raise
    elif isinstance(shape, grids.Characters):
        value = _default_grid(default_node, default, shape)
    else:
        value = default
    if domain and domain.kind != "grid":
        allowed = interpreter.value(domain, {})
        if compare(interpreter.context, "in", value, allowed) is not TRUE:
            raise domain.error(
                f"`{name.value}` cannot be {show(value)}", f"choose from {show(allowed)}"
            )
    return value


def shape_of(interpreter: Interpreter, node: Node, default: Value) -> grids.Shape | None:
    """How the parameter is read from a file, if it is a grid of any kind."""
    domain = node.args[1]
    if domain and domain.kind == "grid":
        match [interpreter.value(argument, {}) for argument in domain.args]:
            case [str(alphabet)] if alphabet:
                return grids.Characters(alphabet, None)
            case [str(alphabet), int(rows), int(columns)] if alphabet and min(rows, columns) > 0:
                return grids.Characters(alphabet, (rows, columns))
        raise domain.error(
            "this is not how a grid is declared", 'write `grid("#.")` or `grid("#.", 9, 9)`'
        )
    lines = default if isinstance(default, list) else []
    if lines and all(
        isinstance(row, list) and all(isinstance(x, int) for x in row) for row in lines
    ):
        return grids.Numbers(rectangular=len(set(map(len, lines))) == 1)
    return None


def _default_grid(node: Node, default: Value, shape: grids.Characters) -> Grid:
    if isinstance(default, Grid):
        default = default.rows
    if isinstance(default, list) and all(isinstance(row, str) for row in default):
        default = "\n".join(default)
    if not isinstance(default, str):
        raise node.error(
            f"a grid is written as text, not as {kind(default)}", 'put it in """ quotes'
        )
    lines = Text(default, node.file.file, node.place.line).lines()
    if node.kind != "literal" or "\\" in node.file.content[node.start : node.end]:
        lines = Text(default, f"the grid at {node.place}").lines()
    else:  # its first line starts after the quotes
        quotes = (node.end - node.start - len(default)) // 2
        column = node.place.column + quotes
        lines[0] = node.place._replace(
            column=column, text=node.place.text[: column - 1] + lines[0].text
        )
    return shape.grid(lines)


def _replacement(
    interpreter: Interpreter, name: str, given: object, default: Value, shape: grids.Shape | None
) -> Value:
    names, label = interpreter.globals, f"the value of {name}"
    if (
        isinstance(given, Typed)
        and given.text.startswith("@")
        and (not shape or _names_a_file(given.text, shape))
    ):
        given = Path(os.path.expanduser(given.text[1:]))
    if isinstance(given, Excerpt) and shape:
        given = grids.pick(given.text, shape, None)
    elif isinstance(given, os.PathLike):
        path, number = split_number(os.fsdecode(given))
        text = Text.read(path)
        if number is not None and not shape:
            raise PuzzleError("only a grid can be picked from a collection")
        given = grids.pick(text, shape, number) if shape else _typed(text, default, names)
    elif isinstance(given, Typed) or (isinstance(given, str) and shape):
        text = Text.of(given.text if isinstance(given, Typed) else given, label)
        given = (
            grids.pick(grids.on_lines(text, shape), shape, None)
            if shape
            else _typed(text, default, names)
        )
    if isinstance(shape, grids.Characters):
        return given if isinstance(given, Grid) else shape.from_rows(given, label)
    value = from_python(given, default, names)
    if isinstance(value, range) and isinstance(default, list):
        interpreter.context.room_for(value.stop - value.start)
        value = list(value)
    if not _same_type(value, default):
        raise PuzzleError(f"{show(value)} is not of the same type as its default, {show(default)}")
    return (
        weigh(interpreter.context, value) if isinstance(value, list | tuple | dict | Set) else value
    )


def _names_a_file(text: str, shape: grids.Shape) -> bool:
    """Whether `@...` is a file's name, and not a grid whose first cell is `@`."""
    drawn = isinstance(shape, grids.Characters) and set(text) <= {*shape.alphabet, *"/\n"}
    return not drawn or os.path.isfile(split_number(text[1:])[0])


def split_number(path: str) -> tuple[str, int | None]:
    """`FILE:N` as its two parts."""
    match = re.fullmatch(r"(?s)(.+):([0-9]{1,18})", path)
    return (match[1], int(match[2])) if match and not os.path.exists(path) else (path, None)


def _typed(text: Text, default: Value, names: Mapping[str, Value]) -> Value:
    if isinstance(default, str) and not text.content.lstrip().startswith(("'", '"')):
        return text.content.strip()
    return read_literal(text, names)


def _same_type(value: Value, default: Value) -> bool:
    if isinstance(default, int):
        return isinstance(value, int) and isinstance(value, bool) == isinstance(default, bool)
    if isinstance(default, range):
        return isinstance(value, range) or _same_type(value, [0])
    if kind(value) != kind(default):
        return False
    if isinstance(default, tuple):
        return all(map(_same_type, value, default))
    if isinstance(default, dict):
        return _same_type(list(value.items()), list(default.items()))
    if isinstance(default, list | Set) and default:
        return all(any(_same_type(item, sample) for sample in default) for item in value)
    return True
