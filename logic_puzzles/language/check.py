"""Resolves every name of a syntax tree, and refuses what is wrong whatever the parameters are.

A resolved name has the kind `local`, `global` or `builtin`. A slot, and each parameter of a move,
becomes an `over` clause, as in a comprehension.
"""

from collections.abc import Iterable
from typing import NamedTuple

from logic_puzzles.core.errors import did_you_mean
from logic_puzzles.language import limits
from logic_puzzles.language.builtins import CONSTANTS, FUNCTIONS
from logic_puzzles.language.layout import DECLARATIONS
from logic_puzzles.language.syntax import Node

DIRECTIVES = ("draw", "show")
_FOREIGN = {
    "true": "write `True`",
    "false": "write `False`",
    "range": "write `0..n - 1` for `range(n)`; a range includes both its ends",
    "None": "there is no `None`; an `enum` can declare a symbol for it",
    "enumerate": "loop over the positions: `for i in 0..len(items) - 1`",
    "zip": "loop over the positions: `for i in 0..len(items) - 1`",
    "set": "write `{x for x in items}`",
    "list": "write `[x for x in items]`",
    "steps": "only a cut-off knows `steps`; a `state` variable can count moves",
}
_WITH_MOVES = ("state", "move", "always", "never", "goal", "estimate")


class Name(NamedTuple):
    kind: str  # the keyword that declared it, or "symbol"
    arity: int | None = None  # of a function
    reads_state: bool = False
    depth: int = 0  # how deep evaluating it may nest


class Checker:
    def __init__(self) -> None:
        self.names: dict[str, Name] = {}
        self._later: set[str] = set()
        self._state_read: Node | None = None
        self._depth = 0
        self._in_picture = False

    def file(self, root: Node) -> None:
        self._later = {d.args[0].value for d in root.args if d.kind in ("param", "define", "enum")}
        for declaration in root.args:
            self._declaration(declaration)
        self._whole(root)

    def _whole(self, root: Node) -> None:
        def lines(*kinds: str) -> list[Node]:
            return [d for d in root.args if d.kind in kinds]

        objectives = lines("maximize", "minimize")
        repeated = [objectives, lines("estimate")]
        repeated += [[d for d in lines("directive") if d.args[0].value == w] for w in DIRECTIVES]
        for kinds in ("move",), ("always", "require"):
            by_name: dict[str, list[Node]] = {}
            for line in lines(*kinds):
                if line.args[0]:
                    by_name.setdefault(line.args[0].value, []).append(line)
            for name, same in by_name.items():
                if same[1:]:
                    raise same[1].error(f"`{name}` is declared twice", "give each its own name")
        for same in repeated:
            if same[1:]:
                raise same[1].error(f"line {same[0].place.line} has said this already", "keep one")
        if lines("unknown") or (lines("require") and not lines("state")):
            for line in lines(*_WITH_MOVES):
                hint = (
                    "write `require`"
                    if line.kind in ("always", "goal")
                    else "use `state` throughout"
                )
                raise line.error(f"a puzzle of `unknown`s has no `{line.kind}` line", hint)
            return
        for line in lines("require"):
            raise line.error("`require` is for puzzles without moves", "write `always` or `goal`")
        if not lines("goal"):
            hint = "add a line such as `goal x == 9`, or use `unknown` and `require` lines"
            raise (root.args or [root])[-1].error("this puzzle has no goal", hint)
        if objectives and lines("estimate"):
            message = "`estimate` bounds the prices, which do not count when there is an objective"
            raise lines("estimate")[0].error(message, "remove it")

    def _declaration(self, node: Node) -> None:
        self._state_read, self._depth = None, 0
        match node.kind, node.args:
            case "param", [name, domain, default]:
                if domain and domain.kind == "call" and domain.args[0].value == "grid":
                    domain.kind, domain.args = "grid", arguments(domain.args[1])
                self._constant([domain, default], "a parameter", set())
                self._declare(name, Name("param"))
            case "enum", [name, members]:
                inside = members.args[0] if members.kind == "curly" else None
                if not inside or inside.kind != "items":
                    raise members.error("an enum lists its symbols", "write `{near, far}`")
                self._declare(name, Name("enum"))
                node.args = [name, *inside.args]
                for symbol in inside.args:
                    self._declare(symbol, Name("symbol"))
            case "define", [name, signature, body]:
                given = _new_names(arguments(signature.args[0])) if signature else None
                node.value = given
                self.expression(body, set(given or ()))
                depth = body.depth + self._depth + 1 if signature or self._state_read else 0
                if depth > limits.NESTING:
                    raise limits.exceeded("nesting", limits.NESTING, node.place)
                arity = None if given is None else len(given)
                self._declare(name, Name("let", arity, bool(self._state_read), depth))
            case "state" | "unknown", [slots, domain, *start]:
                self._variables(node, slots.args, domain, start)
            case "move", [_, signature, guard, price, body]:
                clauses = [_as_clause(p) for p in arguments(signature and signature.args[0])]
                node.args[1] = Node(
                    "signature", list(clauses), None, node.file, node.start, node.end
                )
                if len(clauses) > limits.NESTING:
                    raise limits.exceeded("a move's parameters", limits.NESTING, node.place)
                scope: set[str] = set()
                for clause in clauses:
                    self._constant(clause.args[1:], "the choices of a move's parameter", scope)
                    scope |= _bind(clause.args[0])
                for part in filter(None, (guard, price)):
                    self.expression(part, scope)
                self._block(body, scope)
            case "never", [items]:
                for item in items.args:
                    self._target(item, set(), "`never repeat` takes state variables")
                    self._constant(item.args[1:], "this index", set())
            case "directive", [name, body]:
                if name.value not in DIRECTIVES:
                    hint = did_you_mean(name.value, (*DECLARATIONS, *DIRECTIVES))
                    raise name.error(f"a line cannot start with `{name.value}`", hint)
                self._in_picture = True
                self.expression(body, set())
                self._in_picture = False
            case _:
                self.expression(node.args[-1], set())

    def _variables(self, node: Node, slots: list[Node], domain: Node, start: list[Node]) -> None:
        """Leaves in each slot a name and the clauses of its indexes."""
        shared: set[str] | None = None
        for slot in slots:
            name, indexes = (slot.args[0], slot.args[1]) if slot.kind == "index" else (slot, None)
            _new_names([name])
            scope: set[str] = set()
            clauses = []
            for index in (
                (indexes.args if indexes.kind == "tuple" else [indexes]) if indexes else ()
            ):
                unnamed = Node("over", [None, index], None, index.file, index.start, index.end)
                clauses.append(_as_clause(index) if index.kind == "comparison" else unnamed)
                self._constant(clauses[-1].args[1:], "the index of an array", scope)
                scope |= _bind(clauses[-1].args[0]) if clauses[-1].args[0] else set()
            if len(clauses) > limits.NESTING:
                raise limits.exceeded("an array's indexes", limits.NESTING, slot.place)
            slot.value, slot.args = name.value, clauses
            shared = scope if shared is None else shared & scope
        self._constant([domain], "a domain", shared or set())
        for value in start:
            self.expression(value, shared or set())
        for slot in slots:
            slot.kind = "name"
            self._declare(slot, Name(node.kind, reads_state=True))

    def _declare(self, name: Node, meaning: Name) -> None:
        if _new_names([name])[0] in self.names:
            raise name.error(f"`{name.value}` is declared twice", "choose another name")
        self.names[name.value] = meaning

    def _constant(self, nodes: Iterable[Node | None], what: str, scope: set[str]) -> None:
        self._state_read = None
        for node in filter(None, nodes):
            self.expression(node, scope)
        if read := self._state_read:
            message = f"{what} cannot depend on the state, and `{read.value}` does"
            raise read.error(message, "use a fixed collection, and test the state with `when`")

    def _block(self, block: Node, outer: set[str]) -> set[str]:
        """Gives the local names known after it. A `branch` or `loop` keeps those as its value."""
        scope = set(outer)
        for node in block.args:
            match node.kind, node.args:
                case "local", [pattern, value]:
                    self.expression(value, scope)
                    pattern.kind = "pattern"
                    scope |= _bind(pattern)
                case "assign", [targets, operator, value]:
                    self.expression(value, scope)
                    if targets.value and operator.value != "=":
                        raise operator.error(f"`{operator.value}` takes one variable")
                    targets.kind = "pattern"
                    self._target(targets, scope, "only a variable can be assigned to")
                case "loop", [pattern, items, body]:
                    self.expression(items, scope)
                    self._block(body, scope | _bind(pattern))
                    node.value = frozenset(scope)
                case "branch", [*arms, otherwise]:
                    known = self._block(otherwise, scope) if otherwise else set(scope)
                    for test, body in zip(arms[::2], arms[1::2]):
                        self.expression(test, scope)
                        known &= self._block(body, scope)
                    scope, node.value = known, frozenset(known)
                case _:
                    self.expression(node.args[0], scope)
        return scope

    def _target(self, node: Node, scope: set[str], complaint: str) -> None:
        if node.kind in ("pattern", "tuple"):
            for part in node.args:
                self._target(part, scope, complaint)
            return
        name = node.args[0] if node.kind == "index" else node
        if name.kind != "name":
            raise node.error(complaint, "write `a[r, c]`" if name.kind == "index" else None)
        if name.value not in scope and name.value not in self.names:
            hint = did_you_mean(name.value, [*scope, *self.names])
            raise name.error(
                f"`{name.value}` is not declared", hint or "declare it with `state` or `let`"
            )
        self.expression(node, scope)
        if name.kind == "global" and (kind := self.names[name.value].kind) != "state":
            hint = f"what a move changes is declared as `state {name.value}: DOMAIN = START`"
            raise name.error(f"`{name.value}` is declared by `{kind}`, so it never changes", hint)

    def expression(self, node: Node, scope: set[str]) -> None:
        if node.kind == "name":
            self._resolve(node, scope, None)
        elif node.kind == "call":
            node.args = [node.args[0], *arguments(node.args[1])]
            self._resolve(node.args[0], scope, len(node.args) - 1)
            for argument in node.args[1:]:
                self.expression(argument, scope)
        elif node.kind == "each":
            for clause in node.args[1:]:
                self.expression(clause.args[-1], scope)
                if clause.kind == "over":
                    scope = scope | _bind(clause.args[0])
            self.expression(node.args[0], scope)
        else:
            for argument in filter(None, node.args):
                self.expression(argument, scope)

    def _resolve(self, node: Node, scope: set[str], given: int | None) -> None:
        """`given` is the number of arguments, where the name is called."""
        word = node.value
        takes: range | None = None
        if word in scope:
            node.kind = "local"
        elif name := self.names.get(word):
            node.kind = "global"
            takes = None if name.arity is None else range(name.arity, name.arity + 1)
            self._depth = max(self._depth, name.depth)
            self._state_read = node if name.reads_state else self._state_read
        elif word == "was" and self._in_picture:
            node.kind, takes = "builtin", range(1, 2)
        elif word in CONSTANTS or word in FUNCTIONS:
            node.kind = "builtin"
            takes = None if word in CONSTANTS and given is None else _arity(word)
        else:
            hint = _FOREIGN.get(word) or did_you_mean(
                word, [*scope, *self.names, *FUNCTIONS, *CONSTANTS]
            )
            if word in self._later:
                hint = "a name is declared above its first use, and cannot use itself"
            raise node.error(f"`{word}` is not declared", hint)
        if takes is None and given is not None:
            raise node.error(f"`{word}` is not a function", "index with `[ ]`, multiply with `*`")
        if takes is not None and given is None:
            raise node.error(f"`{word}` is a function", f"call it: `{word}(...)`")
        if takes is not None and given not in takes:
            wanted = (
                f"{takes.start}{' or more' * (len(takes) > 1)} argument{'s' * (takes.stop != 2)}"
            )
            raise node.error(f"`{word}` takes {wanted}, not {given}")


def arguments(inside: Node | None) -> list[Node]:
    """What stands between brackets."""
    return [] if inside is None else inside.args if inside.kind == "items" else [inside]


def _arity(word: str) -> range | None:
    return FUNCTIONS[word].arity if word in FUNCTIONS else None


def _new_names(nodes: list[Node]) -> list[str]:
    names: dict[str, None] = {}
    for node in nodes:
        if node.kind != "name":
            raise node.error(f"a name should stand here, not `{node.text}`")
        if node.value in names:
            raise node.error(f"`{node.value}` stands twice", "choose another name")
        names[node.value] = None
    return list(names)


def _bind(pattern: Node) -> set[str]:
    if pattern.kind in ("pattern", "tuple"):
        return set().union(*map(_bind, pattern.args))
    _new_names([pattern])
    pattern.kind = "local"
    return {pattern.value}


def _as_clause(node: Node) -> Node:
    if node.kind != "comparison" or node.value != ["in"]:
        raise node.error("this needs a name and its choices", "write `x in 1..3`")
    return Node("over", node.args, None, node.file, node.start, node.end)
