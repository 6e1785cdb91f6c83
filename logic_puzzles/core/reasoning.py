"""What `steps` gives back, and what `check` says of an answer to a puzzle without moves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal, NamedTuple, get_args

from logic_puzzles.core.errors import Stopped
from logic_puzzles.core.insight import Partial
from logic_puzzles.core.puzzle import Puzzle
from logic_puzzles.core.result import as_json
from logic_puzzles.core.values import literal, plain
from logic_puzzles.core.wholes import title
from logic_puzzles.core.words import flow, plural, word

Difficulty = Literal["easy", "medium", "hard"]
DIFFICULTIES: tuple[Difficulty, ...] = get_args(Difficulty)
Method = Literal["given", "direct", "contradiction", "case", "search"]
Outcome = Literal["unique", "several", "unsolvable", "unknown"]
_LISTED = 8  # values that a fact spells out
CITED = 12  # facts or rules that a printed sentence names


class Fact(NamedTuple):
    """That an unknown has a value, or that it has none of some values."""

    text: str  # such as "digit[4, 4] = 5" or "(0, 1) not in sea"
    unknown: str  # such as "digit[4, 4]" or "(0, 1) in sea"
    value: Any  # None unless the fact settles the unknown
    excluded: list[Any]  # the values that it rules out, if it settles nothing
    step: int | None  # the number of the step that finds it; 0 for an entry, None within a case
    variable: int  # the number of the ground variable, and the codes of the value or the excluded
    codes: tuple[int, ...]

    def to_json(self) -> dict[str, Any]:
        return {name: as_json(getattr(self, name)) for name in self._fields[:-2]}


def fact_about(
    puzzle: Puzzle, number: int, codes: Sequence[int], settles: bool, step: int | None = None
) -> Fact:
    variable = puzzle.variables[number]
    values, name = [variable.decode(code) for code in codes], variable.title
    if not settles:
        text = f"{name} != {_spelt(values)}" if len(values) == 1 else None
        text = text or f"{name} not in {{{_spelt(values)}}}"
        return Fact(text, name, None, plain(values), step, number, tuple(codes))
    text = f"{name} = {literal(values[0])}"
    if variable.part and variable.part.role == "member":
        whole = title(variable.name, variable.index)
        text = f"{literal(variable.part.key)} {'in' if codes[0] else 'not in'} {whole}"
    return Fact(text, name, plain(values[0]), [], step, number, tuple(codes))


def _spelt(values: Sequence[Any]) -> str:
    """The values, with a run of numbers as a range, and no more than a person would read."""
    words = list(map(literal, values))
    if all(type(value) is int for value in values):
        words = []
        for _, run in groupby(enumerate(values), lambda pair: pair[1] - pair[0]):
            row = [str(value) for _, value in run]
            words += row if len(row) < 4 else [f"{row[0]}..{row[-1]}"]
    most = _LISTED if sum(map(len, words[:_LISTED])) < 60 else 1
    return ", ".join(words[:most] + [f"… {len(words) - most:,} more"] * (len(words) > most))


class Citation(NamedTuple):
    """One instance of a rule, as a step uses it."""

    rule: str  # its name, or else its text
    line: int  # of the rule in its file; 0 for a requirement that no line states
    text: str  # the condition, as it is written inside the rule's loops
    where: dict[str, Any]  # the value of each name that those loops bind
    clues: dict[str, Any]  # the items of parameters that it reads, such as "clues[0, 1]"
    aspect: str  # the side of it that is used, such as "last digit"; "" for all of it
    unknowns: list[str]  # those of the step that it is about
    variables: tuple[int, ...]  # the same, as the numbers of ground variables
    label: str  # all that in a few words, such as "`rows` for r = 4"

    def to_json(self) -> dict[str, Any]:
        return {name: as_json(getattr(self, name)) for name in self._fields if name != "variables"}


class Consequence(NamedTuple):
    """What a rule instance gives within a case. With no facts, it cannot hold."""

    rule: Citation
    facts: list[Fact]


class Case(NamedTuple):
    """A value that is supposed, and the chain of consequences by which it fails."""

    supposed: Fact
    chain: list[Consequence]
    trouble: str  # what is then wrong with the last rule, such as "has no place for 3"


@dataclass(frozen=True, repr=False)
class Deduction:
    """One step. Its `facts` follow from its `rules` and from the facts that it `uses`, alone.

    A step with no facts shows that those cannot all hold.
    """

    number: int  # from 1
    method: Method
    difficulty: Difficulty
    facts: list[Fact]
    rules: list[Citation]
    uses: list[Fact]
    cases: Sequence[Case] = ()  # those that it rules out

    def clauses(self, most: int | None = None) -> list[list[str]]:
        """Its sentences, each in pieces that read best unbroken. Lists are cut to `most` items."""
        found = _listed([fact.text for fact in self.facts], None) or ["A contradiction follows"]
        labels = [rule.label for rule in self.rules]
        if self.method == "given" and len(labels) > 1:
            labels = [f"`{self.rules[0].rule}`"]
        by = ["by", *_listed(labels, most)] * bool(labels)
        used = ["from", *_listed([fact.text for fact in self.uses], most)] * bool(self.uses)
        if self.method == "search":
            trial = ["No short step is left: this takes many cases, or one case within another."]
            return [_sentence(found, by, used), trial]
        if not self.cases:
            return [_sentence(found, by, used)]
        opening = "No short step is left, so try a case:" if self.method == "case" else "Suppose"
        (supposed, chain, trouble), *alike = self.cases
        lines = [_sentence(found, used), [opening, f"{supposed.text}."]]
        for rule, facts in chain:
            if facts:
                then = _listed([fact.text for fact in facts], most)
                lines.append(_sentence(["Then", *then], ["by", rule.label]))
            else:
                lines.append(["Then", rule.label, f"{trouble}."])
        if alike:
            values = _listed([case.supposed.text for case in alike], most)
            lines.append(_sentence(["The same rules refute", *values]))
        in_chain = {link.rule.label for link in chain}
        if others := [rule.label for rule in self.rules if rule.label not in in_chain]:
            lines.append(_sentence(["This also takes", *_listed(others, most)]))
        return lines

    def lines(self, width: int) -> list[str]:
        """Its text as the command prints it, with each sentence on a line of its own."""
        most = None if self.method == "given" else CITED
        sentences = (flow(map(word, pieces), width - 2) for pieces in self.clauses(most))
        return "\n".join(text.replace("\n", "\n  ") for text in sentences).split("\n")

    def __str__(self) -> str:
        return " ".join(piece for sentence in self.clauses() for piece in sentence)

    def __repr__(self) -> str:
        return f"<Deduction {self.number}: {', '.join(f.text for f in self.facts) or 'a clash'}>"

    def to_json(self) -> dict[str, Any]:
        def as_link(rule: Citation, facts: list[Fact]) -> dict[str, Any]:
            return {"rule": self.rules.index(rule), "facts": [fact.to_json() for fact in facts]}

        return {
            "number": self.number,
            "method": self.method,
            "difficulty": self.difficulty,
            "text": str(self),
            "facts": [fact.to_json() for fact in self.facts],
            "rules": [rule.to_json() for rule in self.rules],
            "uses": [fact.to_json() for fact in self.uses],
            "cases": [
                {"supposed": supposed.to_json(), "chain": [as_link(*link) for link in chain]}
                for supposed, chain, _ in self.cases
            ],
        }


def _listed(items: Sequence[str], most: int | None) -> list[str]:
    """Words for `a, b and c`."""
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return [*(f"{x}," for x in items[:-2]), *items[-2:-1], *["and"] * (len(items) > 1), *items[-1:]]


def _sentence(*phrases: list[str]) -> list[str]:
    *others, last = filter(None, phrases)
    pieces = [piece for phrase in others for piece in (*phrase[:-1], f"{phrase[-1]},")]
    return [*pieces, *last[:-1], f"{last[-1]}."]


def listing(items: Iterable[str], most: int | None = _LISTED) -> str:
    return " ".join(_listed(list(items), most))


def numbered(steps: Sequence[Deduction], width: int) -> Iterator[str]:
    room = len(str(len(steps))) + 2
    for step in steps:
        for row, line in enumerate(step.lines(width - room)):
            yield (f"{step.number}. " * (not row)).rjust(room) + line


@dataclass(repr=False)
class Walkthrough:
    """A puzzle solved step by step, as far as its rules force anything."""

    puzzle: Puzzle
    steps: list[Deduction] = field(default_factory=list)
    status: Outcome = "unknown"  # how many solutions it has; with an objective, best solutions
    value: int | None = None  # of the objective, at its best
    stopped_by: str | None = None  # if so, there may be more steps

    @property
    def difficulty(self) -> Difficulty | None:
        """That of the hardest step. It is None if the steps were cut short."""
        hardest = max((DIFFICULTIES.index(step.difficulty) for step in self.steps), default=0)
        return None if self.stopped_by else DIFFICULTIES[hardest]

    def known(self, steps: int | None = None) -> Partial:
        """The ground state after so many steps, or after all, with None for what is open."""
        state = [v.lo if v.lo == v.hi else None for v in self.puzzle.variables]
        for step in self.steps[:steps]:
            for fact in step.facts:
                if not fact.excluded:
                    state[fact.variable] = fact.codes[0]
        return tuple(state)

    @property
    def open(self) -> list[str]:
        """The unknowns that no step has settled."""
        state = self.known()
        return [self.puzzle.variables[i].title for i in self.puzzle.shown if state[i] is None]

    def lines(self, width: int) -> Iterator[str]:
        """The steps, numbered."""
        return numbered(self.steps, width)

    def summary(self) -> list[str]:
        """What the steps come to, in a few sentences."""
        noun, said = "solution" if self.value is None else "best solution", []
        if self.value is not None:
            said.append(f"A search has proved that the best value is {self.value}.")
        if self.status == "unique":
            said.append(f"That settles every unknown, so the {noun} is unique.")
        elif self.status == "unsolvable":
            said.append("The puzzle has no solution.")
        elif self.status == "several":
            what = "Nothing more is forced" if self.steps else "No unknown is forced"
            said.append(f"{what}: there are several {noun}s, which differ in {listing(self.open)}.")
        if self.stopped_by:
            said.append(
                f"Cut short after {plural(len(self.steps), 'step')}: {Stopped(self.stopped_by)}."
            )
        elif self.steps and self.status != "unsolvable":
            levels = [step.difficulty for step in self.steps]
            counts = listing(f"{levels.count(x):,} {x}" for x in DIFFICULTIES if x in levels)
            said.append(
                f"Difficulty: {self.difficulty}, with {counts} step{'s' * (len(levels) > 1)}."
            )
        return list(map(word, said))

    def __str__(self) -> str:
        return "\n".join([*self.lines(100), *[""] * bool(self.steps), *self.summary()])

    def __repr__(self) -> str:
        about = f"{plural(len(self.steps), 'step')}, {self.difficulty or 'cut short'}"
        return f"<Walkthrough of {self.puzzle.source.name}: {about}>"

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "value": self.value,
            "difficulty": self.difficulty,
            "complete": not self.stopped_by,
            "stopped_by": self.stopped_by,
            "open": self.open,
            "steps": [step.to_json() for step in self.steps],
        }


class Breach(NamedTuple):
    """A rule instance that cannot hold with some entries, of which each is needed for that."""

    rule: Citation
    entries: list[Fact]

    def words(self) -> list[str]:
        if not self.entries:
            return [self.rule.label, "can never hold"]
        facts = _listed([fact.text for fact in self.entries], CITED)
        return [self.rule.label, "is broken by", *facts]

    def to_json(self) -> dict[str, Any]:
        return self.rule.to_json() | {"entries": [fact.to_json() for fact in self.entries]}


@dataclass(frozen=True)
class AnswerCheck:
    """The verdict on a full or partial answer. It is `valid` if some solution has all of it."""

    status: Literal["right", "right so far", "broken", "dead end", "unsolvable"]
    value: int | None = None  # the objective, of an answer that is right
    open: Sequence[str] = ()  # the unknowns that it leaves open
    breaches: Sequence[Breach] = ()  # if it is broken
    # In a dead end: the entries that no solution has, each by itself or else together.
    mistakes: Sequence[Fact] = ()
    each_is_wrong: bool = False
    steps: Sequence[Deduction] = ()  # from a dead end to a contradiction, if direct ones get there
    if_finished: Breach | None = None  # were the cells that are unmarked meant to stay empty
    step: None = None  # an answer has no move at which it fails

    @property
    def valid(self) -> bool:
        return self.status in ("right", "right so far")

    @property
    def reason(self) -> str | None:
        """Why it is not valid."""
        return None if self.valid else " ".join(self.words())

    def words(self) -> list[str]:
        """The verdict, in pieces that read best unbroken."""
        if self.status == "right":
            return ["every rule is met" if self.value is None else f"value {self.value}"]
        if self.status == "right so far":
            return [f"it can be completed, with {plural(len(self.open), 'unknown')} still open"]
        if self.status == "unsolvable":
            return ["the puzzle has no solution at all"]
        if self.breaches:
            return self.breaches[0].words()
        facts = _listed([fact.text for fact in self.mistakes], CITED)
        if self.each_is_wrong:
            facts = ["or" if piece == "and" else piece for piece in facts]
        opening = "no rule is broken yet," if self.open else "it leaves no values for the helpers:"
        ending = ["together"] * (not self.each_is_wrong)
        return [opening, "but " * bool(self.open) + "no solution has", *facts, *ending]

    def lines(self, width: int) -> Iterator[str]:
        """Its text, as the command prints it."""
        head = {"right": "valid", "right so far": "right so far"}.get(self.status, "invalid")
        others = [breach.words() for breach in self.breaches[1:CITED]]
        others += [[f"and {len(self.breaches) - CITED:,} more"]] * (len(self.breaches) > CITED)
        yield flow(map(word, [f"{head}:", *self.words()]), width - 2).replace("\n", "\n  ")
        if self.if_finished:
            others.append(["but if what is unmarked is to stay empty,", *self.if_finished.words()])
        for words in others:
            yield "  " + flow(map(word, words), width - 4).replace("\n", "\n    ")
        if 0 < len(self.steps) <= CITED:
            yield from ("", *numbered(self.steps, width))

    def __str__(self) -> str:
        return "\n".join(self.lines(100))

    def to_json(self) -> dict[str, Any]:
        return {
            "valid": self.valid,
            "status": self.status,
            "value": self.value,
            "reason": self.reason,
            "open": list(self.open),
            "breaches": [breach.to_json() for breach in self.breaches],
            "if_finished": self.if_finished and self.if_finished.to_json(),
            "mistakes": [fact.to_json() for fact in self.mistakes],
            "steps": [step.to_json() for step in self.steps],
        }
