"""Between the lexer and the parser: turns indentation into blocks, and pairs up brackets."""

from collections.abc import Iterable, Iterator

from lark import Token

from logic_puzzles.core.errors import Place, PuzzleError
from logic_puzzles.language import limits
from logic_puzzles.language.text import Text, describe, plain_form

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
DECLARATIONS = (
    *("param", "enum", "let", "state", "unknown", "move", "always", "require", "never"),
    *("goal", "maximize", "minimize", "estimate"),
)


def lay_out(tokens: Iterable[Token], text: Text) -> Iterator[Token]:
    """The tokens with `_INDENT` and `_DEDENT`, and a `_NL` only where a statement ends."""

    def place(token: Token, skip: int = 0) -> Place:
        return text.place_of((token.start_pos or 0) + skip)

    def unclosed() -> PuzzleError:
        bracket = brackets[-1]
        return PuzzleError(
            f"this `{bracket}` is never closed", place(bracket), f"add `{_CLOSERS[bracket]}`"
        )

    indents = [""]
    brackets: list[Token] = []
    newline: Token | None = None
    last: Token | None = None
    for token in tokens:
        if token.type == "_NL":
            newline = token
            continue
        if brackets and token in DECLARATIONS and newline:
            raise unclosed()
        if newline and last and not brackets:
            yield newline
            indent = newline.rpartition("\n")[2]
            if indent != indents[-1] and indent.startswith(indents[-1]):
                indents.append(indent)
                yield Token.new_borrow_pos("_INDENT", "", token)
            elif indent not in indents:
                mixed = len(set(indent + "".join(indents))) > 1
                hint = (
                    "indent with tabs or with spaces, not both"
                    if mixed
                    else "line it up with its block"
                )
                raise PuzzleError("this indentation matches no line above it", place(token), hint)
            while indents[-1] != indent:
                indents.pop()
                yield Token.new_borrow_pos("_DEDENT", "", token)
        elif last is None:  # a whole file may be indented, as in a Python string
            first = place(token)
            indents = [first.text[: first.column - 1]]
        newline, last = None, token
        if token.type == "NAME" and not token.isascii():
            for at, character in enumerate(token):
                if not token[: at + 1].isidentifier() or "！" <= character <= "～":
                    message = f"{describe(character)} cannot stand here"
                    raise PuzzleError(message, place(token, at), plain_form(character))
        elif token in _CLOSERS:
            brackets.append(token)
        elif token in _CLOSERS.values():
            if not brackets:
                raise PuzzleError(f"this `{token}` closes nothing", place(token))
            if _CLOSERS[brackets[-1]] != token:
                raise unclosed()
            brackets.pop()
        if len(brackets) + len(indents) > limits.NESTING:
            raise limits.exceeded("nesting", limits.NESTING, place(token))
        yield token
    if brackets:
        raise unclosed()
    if last:
        end = Token("_NL", "", last.end_pos, end_pos=last.end_pos)
        yield end
        yield from (Token.new_borrow_pos("_DEDENT", "", end) for _ in indents[1:])
