"""Messages for what does not parse, each saying what to write."""

import re

from lark import Token

from logic_puzzles.core.errors import PuzzleError, did_you_mean
from logic_puzzles.language.layout import DECLARATIONS
from logic_puzzles.language.text import Text, describe, plain_form

_CHARACTERS = {
    "/": "there are no fractions: write `//` to divide and round down",
    "&": "write `and`",
    "|": "write `or`",
    "!": "write `not`, or `!=` for `is not equal`",
    "^": "write `**` for a power, or `!=` for exclusive or",
    ".": "there are no fractions or methods; a range is written `1..9`",
    "?": "write `a if condition else b`",
    "\\": "to go on to the next line, put the expression in brackets",
    '"': "close the string on the same line, or use three quotes",
    "'": "close the string on the same line, or use three quotes",
}
_FORMS = {
    "param": "param n = 3",
    "enum": "enum bank = {near, far}",
    "let": "let name = 1 + 2",
    "state": "state x: 0..9 = 0",
    "unknown": "unknown x: 0..9",
    "move": "move name(x in 1..3) when x > 1 cost 2: STATEMENT",
    "always": "always name: x > 0",
    "require": "require name: x > 0",
    "never": "never repeat x",
    "goal": "goal x == 9",
    "for": "for x in 1..3:",
}
_OPENERS = ("move", "if", "elif", "else", "for")
_KEYWORDS = (*DECLARATIONS, "when", "cost", "repeat", "if", "elif", "else", "for", "in")


def bad_character(text: Text, offset: int) -> PuzzleError:
    character = text.content[offset]
    hint = _CHARACTERS.get(character) or plain_form(character)
    what = (
        "this string is never closed"
        if character in "\"'"
        else f"{describe(character)} cannot stand here"
    )
    return PuzzleError(what, text.place_of(offset), hint)


def bad_token(text: Text, token: Token, accepts: set[str]) -> PuzzleError:
    place = text.place_of(token.start_pos or 0)
    first = (re.findall(r"\w+", place.text) or [""])[0]
    if token.type == "_INDENT":
        hint = "only the lines under a `move`, `if` or `for` line that ends in `:` are indented"
        return PuzzleError("this line should not be indented", place, hint)
    if "_INDENT" in accepts:
        hint = "indent the statements that belong to the line above"
        return PuzzleError("an indented block should come here", place, hint)
    ended = token.type in ("_NL", "_DEDENT", "$END")
    message = "the line ends too soon" if ended else f"`{token[:40]}` cannot stand here"
    return PuzzleError(
        message, place, _hint(token, accepts, first, ended, place.text[: place.column - 1])
    )


def _hint(token: Token, accepts: set[str], first: str, ended: bool, before: str) -> str | None:
    if ended and "COLON" in accepts and first in _OPENERS:
        return "end the line with `:`"
    if "PARAM" in accepts and token in ("when", "if", "for"):
        return f"`{token}` belongs in a move: indent it under a `move` line"
    if token in _KEYWORDS and before.strip() and "NAME" in accepts:
        if token in ("if", "for") and before.rstrip()[-1] in ":;":
            return f"start `{token}` on an indented line of its own"
        return f"`{token}` is a keyword: choose another name"
    if token in DECLARATIONS and "WHEN" in accepts and not before.strip():
        return f"a `{token}` line is not indented"
    if first and first not in _KEYWORDS and before.startswith(first):
        close = did_you_mean(first, DECLARATIONS)
        return (
            close
            or f"a line starts with one of {', '.join(DECLARATIONS)}, or is indented in a move"
        )
    if token == "=" and "OPERATOR" in accepts and (first not in ("state", "unknown", "param")):
        return "to compare, write `==`"
    if ended and "UPDATE" in accepts:
        return "a statement assigns, as in `x = 1`, or tests, as in `when x == 1`"
    if token == "if" and first == "else":
        return "write `elif`"
    if token == "is":
        return "to compare, write `==` or `!=`"
    if "ELSE" in accepts and "OPERATOR" in accepts:
        return "write `when CONDITION` for a guard, or `a if CONDITION else b` for a value"
    return f"the form is `{_FORMS[first]}`" if first in _FORMS else None
