"""Type inference, by abstract interpretation: runs a checked file on types in place of values.

It refuses two things that cannot mean what they say. One is a comparison between kinds of value
that can never be equal. The other is a second name for an array, read as if it were a copy.

Types come from the declarations alone, so the verdict is the same for every instance. A function
is followed into at each call, and a loop is repeated until its types stop growing. A comparison
may so be met several times, and it is a mistake only if it can never be true at any of them.
"""

from functools import reduce
from typing import NamedTuple

from logic_puzzles.language.builtins import BUILTINS, CONSTANT_TYPES
from logic_puzzles.language.builtins.containers import dict_type
from logic_puzzles.language.syntax import types
from logic_puzzles.language.syntax.confusions import Confusion
from logic_puzzles.language.syntax.tree import Node
from logic_puzzles.language.syntax.types import ANY, NOTHING, NUMBER, STRING, TRUTH, Type, of, union

_STEPS = 500_000  # far more than any real file takes; after that, the file goes unjudged
_ROUNDS = 4  # of a loop, after which a local name whose type still grows is `ANY`
_CHANGED = "changed array"  # the kind of a local name that holds an array which has since changed
_LITERALS = {bool: TRUTH, int: NUMBER, str: STRING}

Locals = dict[str, Type]
Globals = dict[str, Type | Node]  # for a function, its declaration


class _TooLong(Exception):
    pass


class Inferred(NamedTuple):
    """What inference has found out, for grounding to use."""

    globals: Globals
    judged: set[Node]  # the comparisons in which nothing has the type `ANY`
    truths: set[Node]  # the arguments of `str` that are truth values, and so not written 0 and 1


def infer_types(nodes: list[Node], known: Globals) -> Inferred:
    """Checks some lines, or lone expressions, given the names that are declared above them."""
    try:
        return _Inference(dict(known)).check(nodes)
    except _TooLong:
        return Inferred(known, set(), set())


class _Inference:
    def __init__(self, known: Globals) -> None:
        self._globals = known
        self._calls: dict[tuple[str, tuple[Type, ...]], Type] = {}
        self._verdicts: dict[tuple[Node, int], Confusion | None] = {}
        self._unjudged: set[Node] = set()
        self._written: dict[Node, Type] = {}  # the arguments of `str`
        self._sums: dict[Node, Type] = {}  # the calls of `sum`
        self._breaks: list[Locals] = []  # the local names at each `break` of the loop in hand
        self._steps = 0

    def check(self, nodes: list[Node]) -> Inferred:
        for node in nodes:
            self._line(node)
        called = {name for name, _ in self._calls}
        for node in reversed(nodes):
            if node.kind == "define" and node.args[1] and node.args[0].value not in called:
                self._type(node.args[2], dict.fromkeys(node.value, ANY))
        for confusion in filter(None, self._verdicts.values()):
            raise confusion.error()
        for node, type_ in self._sums.items():
            node.value = (0, 0) if type_ == types.CELL else 0 if type_ == types.NUMBER else None
        judged = {node for node, _ in self._verdicts} - self._unjudged
        truths = {node for node, type_ in self._written.items() if type_ == TRUTH}
        return Inferred(self._globals, judged, truths)

    def _line(self, node: Node) -> None:
        match node.kind, node.args:
            case "param", [name, domain, default]:
                self._globals[name.value] = self._parameter(domain, self._type(default, {}))
            case "enum", [name, *symbols]:
                symbol = of("symbol", owner=name.value)
                self._globals[name.value] = of("set", symbol)
                self._globals.update({each.value: symbol for each in symbols})
            case "define", [name, signature, body]:
                self._globals[name.value] = node if signature else self._type(body, {})
            case "state" | "unknown", [slots, domain, *start]:
                for slot in slots.args:
                    self._variable(slot, domain, start)
            case "move", [_, signature, guard, price, body]:
                scope: Locals = {}
                self._clauses(signature.args, scope)
                for part in filter(None, (guard, price)):
                    self._type(part, scope)
                self._block(body, scope)
            case "always" | "require" | "directive", [_, expression]:
                self._type(expression, {})
            case _:
                self._type(node, {"steps": NUMBER})

    def _parameter(self, domain: Node | None, default: Type) -> Type:
        if domain is None:
            return types.opened(default)
        if domain.kind == "grid":
            return types.GRID
        if domain.kind == "table":
            values = domain.args[0] if domain.args else None  # None stands for `str`
            held = types.items(self._type(values, {})) if values else STRING
            if held >= STRING:  # a token that is a number is an integer, however it is declared
                held = (values and _written_tokens(values)) or union([held, NUMBER])
            return of("table", types.CELL, held)
        return types.items(self._type(domain, {}))

    def _variable(self, slot: Node, domain: Node, start: list[Node]) -> None:
        scope: Locals = {}
        # A list that serves as an index has become a tuple.
        parts = [
            ANY if {"list", "dict"} & {kind.name for kind in types.within(each)} else each
            for each in self._clauses(slot.args, scope)
        ]
        type_ = types.items(self._type(domain, scope))
        for value in start:
            self._type(value, scope)
        if parts:
            index = parts[0] if len(parts) == 1 else of("tuple", *parts)
            type_ = of("array", index, type_, owner=slot.value)
        self._globals[slot.value] = type_

    def _clauses(self, clauses: list[Node], scope: Locals) -> list[Type]:
        """Binds the names of `for` clauses, and gives the type of the items of each."""
        found = []
        for clause in clauses:
            subject = self._type(clause.args[-1], scope)
            if clause.kind == "over":
                found.append(types.items(subject))
                if clause.args[0]:
                    self._assign(clause.args[0], found[-1], scope)
        return found

    def _block(self, block: Node, scope: Locals) -> None:
        for node in block.args:
            match node.kind, node.args:
                case "local", [pattern, value]:
                    self._assign(pattern, self._type(value, scope), scope)
                case "assign", [targets, operator, value]:
                    type_ = self._type(value, scope)
                    if operator.value != "=":
                        old = self._type(targets.args[0], scope)
                        type_ = self._combine((node, 0), operator.value[:-1], old, type_)
                    self._assign(targets, type_, scope)
                case "branch", [*arms, otherwise]:
                    for test in arms[::2]:
                        self._type(test, scope)
                    ends = [self._after(body, scope) for body in (*arms[1::2], otherwise)]
                    scope.update(_joined(ends, node))
                case "loop", [_, collection, _]:
                    self._loop(node, types.items(self._type(collection, scope)), scope)
                case "while", _:
                    self._loop(node, NOTHING, scope)
                case "break", _:
                    self._breaks.append(dict(scope))
                case _:
                    self._type(node.args[0], scope)

    def _after(self, block: Node | None, scope: Locals) -> Locals:
        inner = dict(scope)
        if block:
            self._block(block, inner)
        return inner

    def _loop(self, node: Node, item: Type, scope: Locals) -> None:
        """Goes round until the types of the local names stop growing."""
        outer_breaks, rounds = self._breaks, 0
        while True:
            inner, self._breaks, rounds = dict(scope), [], rounds + 1
            if node.kind == "loop":
                self._assign(node.args[0], item, inner)
            else:
                self._type(node.args[0], inner)
            self._block(node.args[-1], inner)
            joined = _joined([scope, inner, *self._breaks], node)
            grown = {name: type_ for name, type_ in joined.items() if type_ != scope[name]}
            if not grown:
                self._breaks = outer_breaks
                return
            scope.update(grown if rounds < _ROUNDS else dict.fromkeys(grown, ANY))

    def _assign(self, target: Node, type_: Type, scope: Locals) -> None:
        if target.kind == "pattern" and not target.value:
            self._assign(target.args[0], type_, scope)
        elif target.kind in ("pattern", "tuple"):
            for position, part in enumerate(target.args):
                self._assign(part, types.part(type_, position, len(target.args)), scope)
        elif target.kind == "local":
            scope[target.value] = type_
        else:
            name, *indexes = target.args or [target]
            for index in filter(None, indexes):
                self._type(index, scope)
            if name.kind == "global":
                _note_change(name.value, scope)

    def _type(self, node: Node, scope: Locals) -> Type:
        """The type of an expression."""
        self._steps += 1
        if self._steps > _STEPS:
            raise _TooLong
        match node.kind:
            case "literal":
                return _LITERALS[type(node.value)]
            case "local":
                return _read(node, scope)
            case "global":
                found = self._globals.get(node.value, ANY)
                return ANY if isinstance(found, Node) else found
            case "builtin":
                return CONSTANT_TYPES.get(node.value, ANY)
            case "call":
                return self._call(node, scope)
            case "each":
                inner = dict(scope)
                self._clauses(node.args[1:], inner)
                return of("list", self._type(node.args[0], inner))
        return self._operation(node, [self._type(a, scope) if a else NOTHING for a in node.args])

    def _operation(self, node: Node, given: list[Type]) -> Type:
        """The type of a node, from those of its arguments."""
        match node.kind:
            case "index":
                written = node.args[1].value if node.args[1].kind == "literal" else None
                return types.indexed(given[0], given[1], written if type(written) is int else None)
            case "slice":
                return types.sliced(given[0])
            case "sign":
                return types.combined("*", given[0], NUMBER)
            case "sum" | "fold":
                return reduce(
                    lambda left, at: self._combine((node, at), node.value[at], left, given[at + 1]),
                    range(len(node.value)),
                    given[0],
                )
            case "comparison":
                if ANY in given:
                    self._unjudged.add(node)
                for at, symbol in enumerate(node.value):
                    self._compare((node, at), symbol, given[at], given[at + 1])
                return TRUTH
            case "negation":
                return TRUTH
            case "span":
                return types.RANGE
            case "both" | "either":
                return union(given)
            case "choice":
                return union(given[::2])
            case "tuple" | "entry":
                return of("tuple", *given)
            case "items" | "entries":
                return of("list", union(given))
            case "round":
                return given[0] or of("tuple")
            case "square" | "curly":
                return of("list" if node.kind == "square" else "set", types.items(given[0]))
            case "mapping":
                return dict_type(given[0])
        return ANY

    def _call(self, node: Node, scope: Locals) -> Type:
        name, *arguments = node.args
        if name.kind == "builtin" and name.value in ("len", "cells"):  # they read no item
            scope = {local: _unchanged(type_) for local, type_ in scope.items()}
        given = tuple([self._type(argument, scope) for argument in arguments])
        if name.kind == "builtin":
            if name.value == "str":
                self._written[arguments[0]] = self._written.get(arguments[0], NOTHING) | given[0]
            elif name.value == "sum":
                self._sums[node] = self._sums.get(node, NOTHING) | BUILTINS["sum"].result(*given)
            elif name.value == "find":
                held = types.board(given[0])[1]
                self._judge(Confusion(node, given[1], given[0], held), (node, 0))
            return given[0] if name.value == "was" else BUILTINS[name.value].result(*given)
        let, key = self._globals.get(name.value), (name.value, given)
        if isinstance(let, Node) and key not in self._calls:
            self._calls[key] = self._type(let.args[2], dict(zip(let.value, given)))
        return self._calls.get(key, ANY)

    def _combine(self, where: tuple[Node, int], symbol: str, left: Type, right: Type) -> Type:
        if symbol in ("&", "-"):
            self._compare_members(where, left, right)
        return types.combined(symbol, left, right)

    def _compare(self, where: tuple[Node, int], symbol: str, left: Type, right: Type) -> None:
        if symbol in ("==", "!="):
            self._judge(Confusion(where[0], left, right, None), where)
        elif symbol not in ("in", "not in"):
            self._compare_members(where, left, right)
        elif not {"grid", "table"} & types.names(right):  # grounding refuses those itself
            if _lists_a_range(where[0].args[where[1] + 1]):  # as in `x in [1..3, 7]`
                right = of("list", types.RANGE)
            self._judge(Confusion(where[0], left, right, types.items(right)), where)

    def _compare_members(self, where: tuple[Node, int], left: Type, right: Type) -> None:
        """Between sets, `&`, `-` and `<=` look for each member of one in the other."""
        if types.names(left | right) <= {"set", "range"}:
            self._judge(Confusion(where[0], types.items(left), right, types.items(right)), where)
        else:
            self._verdicts[where] = None

    def _judge(self, suspect: Confusion, where: tuple[Node, int]) -> None:
        other = suspect.other if suspect.among is None else suspect.among
        if types.can_equal(suspect.value, other):
            self._verdicts[where] = None
        else:
            self._verdicts.setdefault(where, suspect)


def _written_tokens(values: Node) -> Type | None:
    """The type of a table's values, if they are written out as a string or a list of literals."""
    if values.kind == "literal":
        tokens = list(values.value)
    elif values.kind in ("square", "curly") and values.args[0].kind == "items":
        tokens = [item.value if item.kind == "literal" else None for item in values.args[0].args]
    else:
        return None
    if None in tokens:
        return None
    return union(NUMBER if str(token).lstrip("+-").isdecimal() else STRING for token in tokens)


def _lists_a_range(node: Node) -> bool:
    inside = node.args[0] if node.kind in ("square", "curly") else node
    if not inside or inside.kind not in ("items", "tuple"):
        return False
    return any(item.kind == "span" for item in inside.args)


def _joined(ends: list[Locals], statement: Node) -> Locals:
    """The local names after a branch or a loop, which may have ended in any of these ways."""
    return {name: union(end[name] for end in ends) for name in statement.value}


def _note_change(array: str, scope: Locals) -> None:
    """Marks each local name that holds the array, which has been assigned to by its own name."""
    for name, type_ in scope.items():
        if any((kind.name, kind.owner) == ("array", array) for kind in types.within(type_)):
            scope[name] = type_ | of(_CHANGED, owner=array)


def _unchanged(type_: Type) -> Type:
    return frozenset(kind for kind in type_ if kind.name != _CHANGED)


def _read(name: Node, scope: Locals) -> Type:
    type_ = scope[name.value]
    if array := min((kind.owner for kind in type_ if kind.name == _CHANGED), default=None):
        message = f"`{name.value}` is read after `{array}` has changed, and it is not a copy"
        hint = (
            f"for the old values, copy them with `list({array})`, or by index with "
            f"`{{i: {array}[i] for i in cells({array})}}`; for the new ones, read `{array}`"
        )
        raise name.error(message, hint)
    return type_
