"""A move's parameters as values that depend on one more variable, which picks the action.

The body of a move with very many choices is then run once, and not once for each of them.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.expr import Expr
from logic_puzzles.language.ground.clauses import Arguments, choices, too_many_moves
from logic_puzzles.language.ground.interpreter import Interpreter
from logic_puzzles.language.ground.kinds import Value, is_constant
from logic_puzzles.language.ground.sets import by_one_index
from logic_puzzles.language.ground.symbolic import select, unordered
from logic_puzzles.language.plain.scopes import lone_name
from logic_puzzles.language.plain.values import by_key
from logic_puzzles.language.syntax.tree import Node

LEAST = 256  # choices, from which a move is ground as a schema
LEAST_WITH_LOOPS = 8  # for a move with a ground loop, whose body is long
_MOST_OPTIONS = 256  # in one state, up to which they are listed in tables


class Lifted(NamedTuple):
    choice: Expr
    keys: Iterable[tuple[Value, ...]]  # the arguments of each action
    arguments: Arguments  # which depend on the choice
    options: tuple[Expr, ...] | None = None  # as in a `Schema`


def lifted(interpreter: Interpreter, line: Node, room: int, least: int) -> Lifted | None:
    """None if the move has fewer than `least` choices, or if no table lists them.

    `room` is the most that are allowed.
    """
    clauses: list[Node] = line.args[1].args
    if not all(lone_name(clause.args[0]) or not clause.value for clause in clauses):
        return None
    if any(clause.value for clause in clauses):
        return _of_the_state(interpreter, line, room, least) if len(clauses) == 1 else None
    context, names = interpreter.context, [lone_name(clause.args[0]) for clause in clauses]
    if all(names) and not any(interpreter.compiler.facts(c.args[1]).free for c in clauses):
        try:
            found = [
                by_key(context, interpreter.value(c.args[1], interpreter.scope())) for c in clauses
            ]
        except PuzzleError:  # which `choices` reports, if it comes to that clause
            return None
        if (count := prod(map(len, found))) > room:
            raise too_many_moves(line)
        if count < least:
            return None
        columns = zip(*product(*(each.values() for each in found)))
        return _chosen(interpreter, count, product(*found), dict(zip(map(str, names), columns)))
    if len(each := choices(interpreter, line, room)) < least:
        return None
    bound = [name for name in each[0].scope if isinstance(name, str)]
    named = {name: [arguments.scope[name] for arguments in each] for name in bound}
    return _chosen(interpreter, len(each), [arguments.keys for arguments in each], named)


def _chosen(
    interpreter: Interpreter,
    count: int,
    keys: Iterable[tuple[Value, ...]],
    columns: Mapping[str, Sequence[Value]],
) -> Lifted | None:
    """`columns` has the value of each name in each action."""
    choice = expr.var(interpreter.choice_number, 0, count - 1)
    try:
        named = {name: select(interpreter.context, choice, each) for name, each in columns.items()}
    except PuzzleError:  # a number that is too large to meet the state
        return None
    return Lifted(choice, keys, Arguments((), interpreter.scope(named)))


def _of_the_state(interpreter: Interpreter, line: Node, room: int, least: int) -> Lifted | None:
    """For a collection that depends on one variable, such as the words next to the current one."""
    context, (pattern, written) = interpreter.context, line.args[1].args[0].args
    context.begin(strict=False)
    try:
        collection = interpreter.value(written, interpreter.scope())
        found = None if is_constant(collection) else unordered(context, collection)
    except PuzzleError:
        return None
    if not found or context.faults or not (chosen := by_one_index(context, found)):
        return None
    (index, holders), defined = chosen, expr.and_(context.needs)
    if len(holders) > room:
        raise too_many_moves(line)
    rows: list[list[int]] = [[] for _ in range(index.lo, index.hi + 1)]
    for action, codes in enumerate(holders.values()):
        for code in codes:
            rows[code - index.lo].append(action)
    widest, name = max(map(len, rows)), str(lone_name(pattern))
    if len(holders) < least or widest > _MOST_OPTIONS:
        return None
    if not (general := _chosen(interpreter, len(holders), zip(holders), {name: list(holders)})):
        return None
    options = tuple(
        expr.table(index, [row[at] if at < len(row) else -1 for row in rows], index.lo)
        for at in range(widest)
    )
    listed = expr.or_(expr.eq(expr.sub(option, general.choice), 0) for option in options)
    arguments = general.arguments._replace(available=expr.and_((defined, listed)))
    return general._replace(arguments=arguments, options=options)
