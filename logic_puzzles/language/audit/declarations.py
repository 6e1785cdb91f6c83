"""How the ground variables stand for the variables of the text, and whether they do so rightly."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from logic_puzzles.core.expr import FALSE
from logic_puzzles.core.puzzle import Puzzle, State, Variable
from logic_puzzles.core.wholes import Whole, wholes
from logic_puzzles.language.builtins import CONSTANTS
from logic_puzzles.language.plain.domains import PlainDomain
from logic_puzzles.language.plain.puzzle import PlainPuzzle
from logic_puzzles.language.plain.scopes import PlainState
from logic_puzzles.language.plain.values import (
    Family,
    ListFamily,
    PlainArray,
    SubsetFamily,
    Value,
    show,
)

Difference = tuple[str, str, str]  # what differs, its reading in the text, and in the ground form


def decoder(variables: Sequence[Variable], arrays: Sequence[str]) -> Callable[[State], PlainState]:
    """What turns a ground state into plain values. An array may have no variables at all."""
    parts, first = [], 0
    for name, run in groupby(variables, lambda variable: variable.name):
        own = list(run)
        keys = None if own[0].index is None else list(dict.fromkeys(v.index for v in own))
        several = wholes(own) if any(variable.part for variable in own) else None
        labelled = own if any(variable.labels is not None for variable in own) else None
        parts.append((name, keys, several, labelled, slice(first, first := first + len(own))))
    empty = {name: PlainArray(name, ()) for name in set(arrays) - {part[0] for part in parts}}

    def decode(state: State) -> PlainState:
        decoded: PlainState = dict(empty)
        for name, keys, several, labelled, span in parts:
            values: Sequence[Value] = state[span]
            if several:
                values = [whole.decode(values) for whole in several]
            elif labelled:
                values = list(map(Variable.decode, labelled, values))
            decoded[name] = PlainArray(name, zip(keys, values)) if keys else values[0]
        return decoded

    return decode


def in_variables(text: PlainPuzzle, ground: Puzzle) -> Iterator[Difference]:
    declared = [(name, key) for name, each in text.variables.items() for key in each]
    made = [(whole.name, whole.key) for whole in ground.wholes]
    if declared != made:
        yield "the variables", show(declared), show(made)
        return
    compared: set[object] = set()
    for whole in ground.wholes:
        domain, variable = text.variables[whole.name][whole.key].domain, whole.parts[0]
        if whole.role:
            if not _is_family(domain.collection, whole):
                yield f"the domain of `{whole.title}`", show(domain.collection), "another"
        elif (pair := (id(domain), id(variable.labels), variable.lo, variable.hi)) not in compared:
            compared.add(pair)
            values = variable.labels or range(variable.lo, variable.hi + 1)
            if not _is_domain(ground, domain, values):
                yield f"the domain of `{variable.title}`", show(domain.collection), show(values)


def _is_family(family: Value, whole: Whole) -> bool:
    """Whether the parts of a set or a list have room for just the items of the family."""
    head, *slots = whole.parts
    if whole.role == "member":
        keys = [variable.part and variable.part.key for variable in whole.parts]
        return isinstance(family, SubsetFamily) and keys == list(family.members)
    if not isinstance(family, ListFamily):
        return False
    lengths = [size for size in family.sizes if family.count(size)]
    has_items = (set(v.labels or range(v.lo, v.hi + 1)) == family.members.keys() for v in slots)
    return (head.lo, head.hi, len(slots)) == (min(lengths), *[max(lengths)] * 2) and all(has_items)


def _is_domain(ground: Puzzle, domain: PlainDomain, values: Sequence[Value]) -> bool:
    written = domain.collection
    if not written:
        return any(rule.condition is FALSE for rule in ground.rules)
    if isinstance(written, range) and isinstance(values, range):
        # The requirements narrow an unknown that is declared `int`.
        return written == values or (written == CONSTANTS["int"] and not ground.has_moves)
    is_family = isinstance(written, Family)
    size = sum(map(written.count, written.sizes)) if is_family else len(domain.members)
    return size == len(values) and all(domain.own(value) is not None for value in values)


def in_repeats(text: PlainPuzzle, ground: Puzzle) -> Iterator[Difference]:
    written = [list(dict.fromkeys(group)) for group in text.never_repeat]
    made = [
        list(dict.fromkeys(ground.variables[i][:2] for i in group)) for group in ground.never_repeat
    ]
    if written != made:
        yield "`never repeat`", show(written), show(made)
