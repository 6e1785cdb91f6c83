"""Reads a plan: moves as they are printed, or a string of directions."""

import re
from collections.abc import Iterator, Sequence
from os import PathLike

from logic_puzzles.core.errors import PuzzleError, did_you_mean
from logic_puzzles.core.puzzle import Action, Puzzle
from logic_puzzles.core.values import DIRECTIONS, Set, Symbol, plain
from logic_puzzles.language.literals import read_literal
from logic_puzzles.language.text import Text, describe, plain_form

Plan = str | Sequence[str] | PathLike[str]

_LETTERS = {
    letter: direction
    for letters in ("→←↓↑", "RLDU", "rldu", "右左下上", "><v^")
    for letter, direction in zip(letters, DIRECTIONS.values())
}
_BETWEEN = re.compile(r"(?:[\s,;]|#.*|[0-9]+[.):]?(?=\s))*")
_NAME = re.compile(r"""[^\s,;()#"']+""")
_PART = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[()]""")


def read_plan(puzzle: Puzzle, plan: Plan) -> list[int | str]:
    """The number of each action, or the text of a move with arguments that it cannot have."""
    if isinstance(plan, PathLike):
        text = Text.read(plan)
    elif isinstance(plan, str):
        text = Text.of(plan, "the plan")
    elif all(isinstance(move, str) for move in plan):
        text = Text.of("\n".join(plan), "the plan")
    else:
        raise PuzzleError("a plan is a string, a list of strings or a path")
    if text.content.lstrip().startswith("["):
        return read_plan(puzzle, read_literal(text, {}))
    by_label = {action.label: number for number, action in enumerate(puzzle.actions)}
    by_value = {(a.name, _loose(a.arguments)): number for number, a in enumerate(puzzle.actions)}
    names = {action.name for action in puzzle.actions}
    steers = len(names) == 1 and all(
        a.arguments in [(d,) for d in DIRECTIONS.values()] for a in puzzle.actions
    )
    found: list[int | str] = []
    for start, name, arguments in _moves(text):
        if name + arguments in by_label:
            found.append(by_label[name + arguments])
        elif name in names:
            inside = Text(f"[{arguments[1:-1]}]", f"the move at {text.place_of(start)}")
            key = name, _loose(tuple(read_literal(inside, _words(inside))))
            found.append(by_value.get(key, name + arguments))
        elif steers and not arguments and (name in DIRECTIONS or name[0] in _LETTERS):
            for at, letter in enumerate([name] if name in DIRECTIONS else name):
                direction = DIRECTIONS.get(letter) or _LETTERS.get(letter)
                if direction is None:
                    hint = plain_form(letter) or "write arrows, RLDU or 右左下上"
                    raise PuzzleError(
                        f"{describe(letter)} is no direction", text.place_of(start + at), hint
                    )
                label = Action(puzzle.actions[0].name, (direction,)).label
                found.append(by_value.get((puzzle.actions[0].name, (direction,)), label))
        else:
            close = next(filter(None, map(plain_form, name)), None) or did_you_mean(name, names)
            hint = close or f"the moves are {', '.join(sorted(names))}"
            raise PuzzleError(f"there is no move `{name[:40]}`", text.place_of(start), hint)
    return found


def _words(text: Text) -> dict[str, Symbol]:
    """Every word of the text as a symbol, so that quotes around a string may be left out."""
    words = re.findall(r"[^\s,()\[\]{}]+", text.content)
    return {word: Symbol(word, "", 0) for word in words}


def _loose(value: object) -> object:
    """A constant in a form that does not mind the order of a set, or how a word is written."""
    if isinstance(value, Set | list):
        return frozenset(map(_loose, value))
    if isinstance(value, tuple):
        return tuple(map(_loose, value))
    if isinstance(value, Symbol | str):
        return DIRECTIONS.get(plain(value), plain(value))
    return value if isinstance(value, int) else repr(value)


def _moves(text: Text) -> Iterator[tuple[int, str, str]]:
    """Where each move starts, its name, and its arguments with their brackets."""
    content, at = text.content, 0
    while (skipped := _BETWEEN.match(content, at)) and (start := skipped.end()) < len(content):
        name = _NAME.match(content, start)
        if not name:
            raise PuzzleError(
                f"a move should stand here, not {describe(content[start])}", text.place_of(start)
            )
        at = opening = name.end()
        while content[opening : opening + 1] == " ":
            opening += 1
        if content[opening : opening + 1] == "(":
            depth = 0
            for part in _PART.finditer(content, opening):
                depth += {"(": 1, ")": -1}.get(part[0], 0)
                if depth == 0:
                    at = part.end()
                    break
            else:
                raise PuzzleError("this `(` is never closed", text.place_of(opening), "add `)`")
        yield start, name[0], content[name.end() : at].lstrip()
