"""A puzzle's rules as parts that can be propagated, and cited in the user's names."""

from collections.abc import Container, Iterable, Sequence
from copy import copy
from functools import reduce
from itertools import islice
from operator import or_

from logic_puzzles.analysis.deduction.candidates import Candidates, Domains, bits
from logic_puzzles.analysis.deduction.network import Network
from logic_puzzles.analysis.deduction.parts import InstancePart, PartMaker
from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import Place
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.insight import DEFINED, Partial
from logic_puzzles.core.puzzle import Puzzle, Rule, RuleInstance
from logic_puzzles.core.reasoning import Citation, Fact, fact_about
from logic_puzzles.core.values import Set, literal, plain

_FAILS = "cannot hold"


def unstated(name: str, condition: Expr) -> Rule:
    """A requirement that no line of the file states."""
    return Rule(name, condition, Place("", 0, 0, ""))


class Rulebook:
    def __init__(
        self, puzzle: Puzzle, budget: Budget, pivots: Partial | None, more: Sequence[Rule] = ()
    ) -> None:
        self.puzzle, self.candidates = puzzle, Candidates(puzzle.variables, pivots)
        self.budget, maker = budget, PartMaker(self.candidates, budget)
        self.instance: dict[InstancePart, RuleInstance] = {}
        for rule in *puzzle.rules, unstated(DEFINED, puzzle.goal), *more:
            for instance in puzzle.source.instances(rule, budget):
                for part in maker.parts(instance.condition):
                    self.instance.setdefault(part, instance)
        self.network = Network(self.instance, budget)

    def within(self, budget: Budget) -> "Rulebook":
        """The same parts, with all that they remember, for work under other limits."""
        if budget is self.budget:
            return self
        book = copy(self)
        book.budget, book.network = budget, Network(self.instance, budget)
        return book

    def domains(self, entries: Partial) -> Domains:
        """The domains in which nothing is known but these values."""
        domains = self.candidates.full.copy()
        for number, code in enumerate(entries):
            if code is not None:
                domains[number] = self.candidates.bit(number, code)
        return domains

    def fact(self, number: int, domain: int, step: int | None = None, was: int = -1) -> Fact:
        """That an unknown keeps only these candidates, of those that it `was` left with."""
        if (code := self.candidates.code(number, domain)) is not None:
            return fact_about(self.puzzle, number, [code], True, step)
        codes = self.candidates.crossed_out(number, domain | ~was)
        return fact_about(self.puzzle, number, codes, False, step)

    def cite(
        self, parts: Iterable[InstancePart], about: Container[int], whole: bool = False
    ) -> dict[InstancePart, Citation]:
        """A citation for each, with the unknowns that it is `about`. Parts may share one.

        With `whole`, a part stands for all of its condition, and not for one aspect of it.
        """
        groups: dict[tuple[int, str], list[InstancePart]] = {}
        for part in parts:
            aspect = "" if whole else self._aspect(part)
            groups.setdefault((id(self.instance[part]), aspect), []).append(part)
        cited, variables = dict[InstancePart, Citation](), self.puzzle.variables
        for (_, aspect), group in groups.items():
            instance = self.instance[group[0]]
            rule, where, clues = instance.rule, dict(instance.where), dict(instance.clues)
            numbers = tuple(sorted({n for part in group for n in part.scope if n in about}))
            cited |= dict.fromkeys(
                group,
                Citation(
                    *(rule.name, rule.place.line, instance.text, plain(where), plain(clues)),
                    *(aspect, [variables[n].title for n in numbers], numbers),
                    _label(instance, aspect),
                ),
            )
        return cited

    def _aspect(self, part: InstancePart) -> str:
        """Where a part is about the links at one node, its aspect names that node."""
        if not part.aspect or part.propagator.is_global or len(part.scope) < 2:
            return part.aspect
        variables = [self.puzzle.variables[n] for n in part.scope if self.candidates.is_own(n)]
        links = [v.part.key if v.part else v.index for v in variables]
        if all(isinstance(link, Set | tuple) for link in links):
            ends = [end for end in links[0] if all(end in link for link in links)]
            return f"{part.aspect} at {literal(ends[0])}" if len(ends) == 1 else part.aspect
        return part.aspect

    def trouble(self, part: InstancePart, domains: Domains) -> str:
        """In a few words, how a part fails with these domains."""
        x = part.condition
        if x.op is not Op.DISTINCT or any(
            a.op is not Op.VAR or a.lo != x.args[0].lo for a in x.args
        ):
            return _FAILS
        if any(number in self.candidates.pivots for number in part.scope):
            return _FAILS
        values = [domains[number] for number in part.scope]
        settled = [domain for domain in values if not domain & domain - 1]
        twice = [domain for domain in settled if settled.count(domain) > 1]
        every = reduce(or_, [self.candidates.full[number] for number in part.scope])
        missing = every & ~reduce(or_, values) if every.bit_count() == len(values) else 0
        if not twice and not missing:
            return _FAILS
        widest = max((self.puzzle.variables[number] for number in part.scope), key=lambda v: v.hi)
        value = literal(widest.decode(widest.lo + next(bits(twice[0] if twice else missing))))
        return f"has {value} twice" if twice else f"has no place for {value}"

    def conditions(self) -> dict[Expr, InstancePart]:
        """Conditions that between them say all that the rules do, each with a part to cite."""
        whole = {part.condition: part for part in reversed(self.instance)}
        return {x: whole[x] for x in reversed(whole) if x is not expr.TRUE}


def _brief(value: object) -> str:
    """A large set or list goes by its first two items."""
    if isinstance(value, Set | list) and len(value) > 3:
        items = f"{', '.join(map(_brief, islice(value, 2)))}, …"
        return f"{{{items}}}" if isinstance(value, Set) else f"[{items}]"
    return literal(value)


def _label(instance: RuleInstance, aspect: str) -> str:
    rule = instance.rule
    if not rule.place.line:
        return f"the fact that {rule.name}"
    name = rule.name if rule.name.isidentifier() else instance.text
    where = ", ".join(f"{key} = {_brief(value)}" for key, value in instance.where.items())
    notes = [f"{clue} = {literal(value)}" for clue, value in instance.clues.items()]
    if not where and name != instance.text and instance.condition is not rule.condition:
        notes.insert(0, instance.text)  # one of the rule's several conditions
    inside = ", ".join(filter(None, (*notes, aspect)))
    return " ".join(
        f"`{name}`{f' for {where}' * bool(where)}{f' ({inside})' * bool(inside)}".split()
    )
