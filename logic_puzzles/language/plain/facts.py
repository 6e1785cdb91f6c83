"""What each expression of a rule file reads, be it directly or through a `let`."""

from enum import IntEnum
from typing import NamedTuple

from logic_puzzles.language.syntax.tree import Node

_NONE: frozenset[str] = frozenset()


class Reach(IntEnum):
    """The most changeable thing that an expression reads."""

    FILE = 0
    INSTANCE = 1  # a parameter, or a symbol, since each instance has symbols of its own
    STATE = 2


class Facts(NamedTuple):
    reach: Reach
    free: frozenset[str]  # the local names that it reads and does not bind
    loops: bool  # whether it has a comprehension of its own


_OF_LITERAL = Facts(Reach.FILE, _NONE, False)


class FactFinder:
    def __init__(self, root: Node) -> None:
        self.variables: set[str] = set()
        # The functions, and the other `let` lines that read the state. The rest are `lets`.
        self.functions: dict[str, Node] = {}
        self.lets: set[str] = set()  # which, unlike parameters and symbols, may have no value
        self._reach: dict[str, Reach] = {}
        self._facts: dict[Node, Facts] = {}
        self._read: dict[str, frozenset[str]] = {}
        for line in root.args:
            self._declare(line)

    def _declare(self, line: Node) -> None:
        match line.kind, line.args:
            case "param", [name, *_]:
                self._reach[name.value] = Reach.INSTANCE
            case "enum", names:
                self._reach |= {name.value: Reach.INSTANCE for name in names}
            case "state" | "unknown", [slots, *_]:
                self.variables |= {slot.value for slot in slots.args}
                self._reach |= {slot.value: Reach.STATE for slot in slots.args}
            case "define", [name, signature, body]:
                reach = self._reach[name.value] = self.facts(body).reach
                if signature or reach is Reach.STATE:
                    self.functions[name.value] = line
                else:
                    self.lets.add(name.value)

    def facts(self, node: Node) -> Facts:
        if node not in self._facts:
            self._facts[node] = self._work_out(node)
        return self._facts[node]

    def _work_out(self, node: Node) -> Facts:
        if node.kind == "literal":
            return _OF_LITERAL
        if node.kind == "local":
            return Facts(Reach.FILE, frozenset([node.value]), False)
        if node.kind == "global":
            return Facts(self._reach[node.value], _NONE, False)
        if node.kind == "builtin" and node.value == "was":
            return Facts(Reach.STATE, _NONE, False)
        reach, free, loops = _OF_LITERAL
        for part in map(self.facts, filter(None, node.args)):
            reach, free, loops = max(reach, part.reach), free | part.free, loops or part.loops
        if node.kind == "each":
            free, loops = self.facts(node.args[0]).free, True
            for clause in reversed(node.args[1:]):
                bound = self.facts(clause.args[0]).free if clause.kind == "over" else _NONE
                free = (free - bound) | self.facts(clause.args[-1]).free
        return Facts(reach, free, loops)

    def names_read(self, node: Node) -> frozenset[str]:
        """Those of the variables and the constants."""
        found, parts = set[str](), [node]
        for part in parts:  # which grows
            if part.kind != "global":
                parts += filter(None, part.args)
            elif let := self.functions.get(part.value):
                if part.value not in self._read:
                    self._read[part.value] = self.names_read(let.args[2])
                found |= self._read[part.value]
            else:
                found.add(part.value)
        return frozenset(found)
