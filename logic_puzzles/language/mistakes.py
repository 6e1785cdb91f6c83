"""Messages for what does not parse, each saying what to write."""

import re

from lark import Token

from logic_puzzles.core.errors import PuzzleError, did_you_mean
from logic_puzzles.language.layout import DECLARATIONS, DIRECTIVES
from logic_puzzles.language.text import Text, describe, plain_form

_CHARACTERS = {
    "/": "there are no fractions: write `//` to divide and round down",
    "&": "write `and`",
    "|": "write `or`",
    "!": "write `not`, or `!=` for `is not equal`",
    "^": "write `**` for a power, or `!=` for exclusive or",
    ".": "there are no fractions or methods; a range is written `1..9`",
    "?": "write `a if condition else b`",
    "~": "write `not`",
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
_FOREIGN = {
    "def": "write `let name(x) = EXPRESSION`",
    "while": "there is no `while`: loop with `for` over a fixed collection, and test with `if`",
    "assert": "write `always` or `require` for a rule, or `when` in a move",
    "return": "to refuse a move, write `when CONDITION`",
    "break": "there is no `break`: put the rest of the loop under an `if`",
    "continue": "there is no `continue`: put the rest of the loop under an `if`",
    "pass": "leave the branch out, or write `when True`",
    "import": "a rule file is not Python, and imports nothing",
}
_NO_ELSE = "write `when CONDITION` for a guard, or `a if CONDITION else b` for a value"
_OPENERS = ("move", "if", "elif", "else", "for")
_KEYWORDS = (*DECLARATIONS, "when", "cost", "repeat", "if", "elif", "else", "for", "in")


def bad_character(text: Text, offset: int) -> PuzzleError:
    character = text.content[offset]
    hint = _CHARACTERS.get(character) or plain_form(character)
    if text.content.startswith("/*", offset):
        hint = "a comment starts with `#`"
    what = (
        "this string is never closed"
        if character in "\"'"
        else f"{describe(character)} cannot stand here"
    )
    return PuzzleError(what, text.place_of(offset), hint)


def bad_token(text: Text, token: Token, accepts: set[str]) -> PuzzleError:
    place = text.place_of(token.start_pos or 0)
    if token.type == "_INDENT":
        hint = "indent only under a line that ends in `:`; to go on with a line, use brackets"
        return PuzzleError("this line should not be indented", place, hint)
    if "_INDENT" in accepts:
        hint = "indent the statements that belong to the line above"
        return PuzzleError("an indented block should come here", place, hint)
    ended = token.type in ("_NL", "_DEDENT", "$END")
    message = "the line ends too soon" if ended else f"`{token[:40]}` cannot stand here"
    before = place.text[: place.column - 1].strip()
    first = (re.findall(r"\w+", place.text) or [""])[0]
    advice = _on_ending(accepts, first) if ended else _on_token(str(token), accepts, first, before)
    return PuzzleError(message, place, advice or _on_line(first, before))


def _on_ending(accepts: set[str], first: str) -> str | None:
    if "COLON" in accepts and first in _OPENERS:
        return "end the line with `:`"
    if "UPDATE" in accepts and first not in _FOREIGN:
        return "a statement assigns, as in `x = 1`, or tests, as in `when x == 1`"
    if "ELSE" in accepts and "OPERATOR" in accepts:
        return _NO_ELSE
    return None


def _on_token(token: str, accepts: set[str], first: str, before: str) -> str | None:
    """`first` is the first word of the line, and `before` is what precedes the token there."""
    if not before:
        if token in ("when", "if", "for") and "PARAM" in accepts:
            return f"`{token}` belongs in a move: indent it under a `move` line"
        if token in DECLARATIONS:
            return f"a `{token}` line is not indented"
        return "a comment starts with `#`" if token in ("//", ";", "%") else None
    if token in ("if", "for") and before[-1] in ":;":
        return f"start `{token}` on an indented line of its own"
    if token in _KEYWORDS and "NAME" in accepts:
        return f"`{token}` is a keyword: choose another name"
    if token == "if" and first == "else":
        return "write `elif`"
    if token == "is":
        return "to compare, write `==` or `!=`"
    if token == "=" and re.search(r"[(,]\s*(key|default|start|reverse)$", before):
        return "a function takes no named arguments"
    if token == "=" and "OPERATOR" in accepts and not _wants_domain(accepts, first):
        return None if "PARAM" in accepts or before == first else "to compare, write `==`"
    if token in ("<", ">") and before[-1] in "=<":
        return "the comparisons are `==`, `!=`, `<`, `<=`, `>` and `>=`"
    if token == ":" and before.count("[") > before.count("]"):
        return "there are no slices: write `[items[i] for i in 1..3]`"
    if "ELSE" in accepts and "OPERATOR" in accepts:
        return _NO_ELSE
    if first in _OPENERS and "COLON" in accepts and token not in _KEYWORDS:
        return "write `:` before the statements"
    return None


def _wants_domain(accepts: set[str], first: str) -> bool:
    return first == "unknown" or (first in ("state", "param") and "COLON" in accepts)


def _on_line(first: str, before: str) -> str | None:
    """How a line that starts with this word is written."""
    if first in _FORMS:
        return f"the form is `{_FORMS[first]}`"
    if first in _KEYWORDS or not first or not before.startswith(first):
        return None
    return on_first_word(first)


def on_first_word(word: str) -> str:
    listing = f"a line starts with one of {', '.join(DECLARATIONS)}, or is indented in a move"
    return _FOREIGN.get(word) or did_you_mean(word, (*DECLARATIONS, *DIRECTIVES)) or listing
