"""A walk through a puzzle's deductions, as the data that `web/walk.js` plays.

Each step lights what it uses and what it finds. A step that tries a case also has a frame for each
link of that case, which the reader may call up.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import Stopped
from logic_puzzles.core.insight import Partial
from logic_puzzles.core.puzzle import Puzzle, Variable
from logic_puzzles.core.reasoning import Citation, Deduction, Fact, Walkthrough, listing
from logic_puzzles.core.values import Cell, Grid, Symbol, Table
from logic_puzzles.core.words import plural, word
from logic_puzzles.views import page
from logic_puzzles.views.film import Film
from logic_puzzles.views.page import Markup, tag
from logic_puzzles.views.scene import Spot, Tone
from logic_puzzles.views.svg import inks

_CELL_OF_CLUE = re.compile(r"(\w+)\[(\d+)(?:, |\]\[)(\d+)\]")
_CITED = 16  # facts or rules that a sentence names; the picture lights them all
_IN_NOTE = 3  # values that fit in the corner of a cell
_LEDGER = 120  # unknowns that can be listed, with what is known of each, if there is no board
_KEY: dict[Tone, str] = {"used": "used", "found": "found", "wrong": "impossible"}


def html(found: Walkthrough, time_limit: float | None) -> str:
    camera, budget = _Camera(found), Budget(time_limit)
    if time_limit is not None:
        budget.deadline -= time_limit * page.finishing_share(camera.film)
    states, note = [found.known(0)], ""
    start = {"depth": 0, "label": "start", "frame": camera.film.add(states[0], 0)}
    steps = [start | {"sentences": [[["The puzzle, before any deduction."]]]}]
    try:
        for step in found.steps:
            budget.check()
            states.append(_after(states[-1], step.facts))
            steps.append(_worded(step) | {"frame": camera.step(step, states[-1])})
    except Stopped as stop:
        note = f"This page has {len(steps) - 1:,} of the {len(found.steps):,} steps: {stop}."
    with suppress(Stopped):  # a case without its frames still has its words
        for step, before, told in zip(found.steps, states, steps[1:]):
            if step.cases and camera.has_room:
                budget.check()
                told["case"] = list(camera.case(step, before, len(steps)))
    data = {"reel": {"steps": steps, "note": note}, **page.filmed(camera.film)}
    if not camera.has_board and len(found.puzzle.shown) <= _LEDGER:
        data["unknowns"] = _unknowns(found.puzzle)
        for told, step in zip(steps[1:], found.steps):
            told |= {"facts": _entries(step.facts), "uses": [f.variable for f in step.uses]}
    verdict = ", ".join(filter(None, (plural(len(found.steps), "step"), _grade(found))))
    key = tag("p", *(_swatch(tone) for tone in _KEY if tone in camera.tones), id="key")
    body = tag("main", page.template("player.html"), key)
    heading = page.Heading(found.puzzle.source, found.status, verdict)
    return page.document(
        heading, body, found.summary(), [*page.PLAYER, "walk.css", "walk.js"], data
    )


def _grade(found: Walkthrough) -> str:
    if found.stopped_by:
        return str(Stopped(found.stopped_by))
    return f"graded {found.difficulty}" if found.steps and found.status != "unsolvable" else ""


def _after(state: Partial, facts: Iterable[Fact]) -> Partial:
    codes = list(state)
    for fact in facts:
        if not fact.excluded:
            codes[fact.variable] = fact.codes[0]
    return tuple(codes)


def _worded(step: Deduction) -> dict[str, Any]:
    """A step's sentences come in pieces, which the page does not break if it can help it."""
    first, *others = step.clauses(_CITED)
    texts = [fact.text for fact in step.facts]
    found = len(texts) + (len(texts) != 1)  # the pieces that say what is found, with their "and"
    if len(texts) > _CITED:
        first, found = [listing(texts, 2) + first[found - 1][-1], *first[found:]], 1
    return {
        "depth": step.number,
        "kind": "given" if step.method == "given" else step.difficulty,
        "label": word(listing(texts, 1)) or "no solution",
        "sentences": [[page.spans(word(x)) for x in pieces] for pieces in (first, *others)],
        "found": found,
    }


def _unknowns(puzzle: Puzzle) -> list[tuple[int, str]]:
    """The number and the name of each open one. The items of a lone array go by their indexes."""
    shown = ((number, puzzle.variables[number]) for number in puzzle.shown)
    variables = {number: v for number, v in shown if v.lo < v.hi}
    is_lone = len({v.name for v in variables.values()}) == 1

    def name(v: Variable) -> str:
        is_brief = is_lone and isinstance(v.index, Symbol | str) and not v.part
        return word(v.index if is_brief else v.title)

    return [(number, name(variable)) for number, variable in variables.items()]


def _entries(facts: Sequence[Fact]) -> list[tuple[int, str, list[str]]]:
    """For each fact, its unknown and either its value or those that it rules out."""
    return [
        (f.variable, "" if f.excluded else word(f.value), list(map(word, f.excluded[:_CITED])))
        for f in facts
    ]


def _swatch(tone: Tone) -> Markup:
    tint, rim = inks.TONES[tone]
    square = inks.rect(1, 1, 12, 12, fill=tint, stroke=tint if tone == "used" else rim)
    icon = f'<svg class="picture" width="14" height="14" stroke-width="2">{square}</svg>'
    return tag("span", Markup(icon), _KEY[tone])


class _Camera:
    """Adds the frames of the deductions to a film."""

    def __init__(self, found: Walkthrough) -> None:
        self.film, self.tones = Film(found.puzzle, is_numbered=True), set[Tone]()
        self._cells = set(self.film.painter.blank().cells)
        parameters = found.puzzle.source.parameters
        self._boards = {p.name for p in parameters if isinstance(p.value, Grid | Table)}
        self._room = len(found.steps) + self.film.room

    @property
    def has_board(self) -> bool:
        return bool(self._cells)

    @property
    def has_room(self) -> bool:
        return len(self.film.columns) < self._room

    def step(self, step: Deduction, state: Partial) -> int:
        cited = self._cited(step.rules) | self._spots(step.uses)
        lit: dict[Spot, Tone] = dict.fromkeys(cited, "used" if step.facts else "wrong")
        lit |= dict.fromkeys(self._spots(step.facts), "found")
        return self._frame(state, step.number, lit, [*step.uses, *step.facts])

    def case(self, step: Deduction, state: Partial, depth: int) -> Iterator[int]:
        """The frame of what is supposed, and then one for each consequence."""
        supposed, chain, _ = step.cases[0]
        links = [([], [supposed]), *(([rule], facts) for rule, facts in chain)]
        held = list(step.uses)
        for rules, facts in links:
            lit: dict[Spot, Tone] = dict.fromkeys(self._spots(held), "used")
            lit |= dict.fromkeys(self._cited(rules), "used" if facts else "wrong")
            lit |= dict.fromkeys(self._spots(facts), "found")
            state, held = _after(state, facts), [*held, *facts]
            yield self._frame(state, depth, lit, held)

    def _frame(self, state: Partial, depth: int, lit: dict[Spot, Tone], told: list[Fact]) -> int:
        self.tones.update(lit.values())
        return self.film.add(state, depth, lit, notes=self._pencil_marks(state, told))

    def _pencil_marks(self, state: Partial, facts: Sequence[Fact]) -> dict[Cell, str]:
        """The values that the facts rule out in open cells, where they are few and short."""
        out: dict[Cell, set[str]] = {}
        for fact in facts:
            spots = self._spots([fact]) if state[fact.variable] is None else set()
            if len(spots) == 1:
                for cell in self._cells & spots:
                    out.setdefault(cell, set()).update(map(word, fact.excluded))
        texts = {cell: ",".join(sorted(values)) for cell, values in out.items()}
        return {cell: f"≠{text}" for cell, text in texts.items() if 0 < len(text) < 2 * _IN_NOTE}

    def _spots(self, facts: Iterable[Fact]) -> set[Spot]:
        return self.film.painter.spots(fact.variable for fact in facts)

    def _cited(self, rules: Sequence[Citation]) -> set[Spot]:
        """Where the rules' unknowns are, and the clues that they read."""
        clues = filter(None, (_CELL_OF_CLUE.fullmatch(x) for rule in rules for x in rule.clues))
        cells = {(int(clue[2]), int(clue[3])) for clue in clues if clue[1] in self._boards}
        variables = (number for rule in rules for number in rule.variables)
        return self.film.painter.spots(variables) | (cells & self._cells)
