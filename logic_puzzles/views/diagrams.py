"""Default pictures of variables that have no board: groups, rows of tiles, tubes and gauges."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from logic_puzzles.core.expr import Op, conjuncts, walk
from logic_puzzles.core.graphs import Circuit
from logic_puzzles.core.insight import Partial
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import Puzzle
from logic_puzzles.core.schemas import lifted
from logic_puzzles.core.values import Set, Symbol
from logic_puzzles.core.wholes import Whole
from logic_puzzles.core.words import word
from logic_puzzles.views.scene import Scene, Vessel
from logic_puzzles.views.structure import uses

_PLACES = 8  # the most values that an array may have, for each to be drawn as a place
_PLACED = 60  # the most indexes that it may have for that
_SIDE = 100  # of the largest board that an array of columns is drawn on
_ITEMS = 400  # in a diagram; past this, the rest of the variables are left to the text
_MOVES = 200  # that are read to see how an array changes
_Groups = dict[str, tuple[list[str], Vessel]]


class Diagram:
    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        self._named: dict[str, list[Whole]] = {}
        for whole in puzzle.wholes:
            if not whole.parts[0].helper:
                self._named.setdefault(whole.name, []).append(whole)

    @cached_property
    def _places(self) -> Sequence[Symbol]:
        """The enum over which an array shares out its items, such as the banks of a river."""
        for head, *_ in self._named.values():
            labels = head.parts[0].labels
            if head.key is not None and labels and all(isinstance(x, Symbol) for x in labels):
                return labels
        return ()

    @cached_property
    def names(self) -> list[str]:
        """Those of the variables that `groups` shows."""
        return [
            name
            for name, wholes in self._named.items()
            if all(whole.parts[0].labels == self._places for whole in wholes)
        ]

    def groups(self, state: Partial) -> dict[str, list[str]]:
        """For each symbol of that enum, the variables that have it as their value."""
        places = {place.name: items for place, items in self._sorted(self.names, state).items()}
        return {place.name: places.get(place.name, []) for place in self._places if self.names}

    def _sorted(self, names: Sequence[str], state: Partial) -> dict[Symbol, list[str]]:
        found: dict[Symbol, list[str]] = {}
        one_array = sum(self._named[name][0].key is not None for name in names) == 1
        for whole in (whole for name in names for whole in self._named[name]):
            if state[whole.first] is not None:
                brief = one_array and whole.key is not None
                found.setdefault(whole.decode(state), []).append(
                    word(whole.key if brief else whole.title)
                )
        return found

    def scene(self, state: Partial) -> Scene:
        """Every variable, in the form that suits it."""
        if self._is_chequered:
            return self._chequered(state)
        found: _Groups = {}
        for name, wholes in self._named.items():
            if name in self._riders:
                continue
            found |= self._drawn(name, wholes[:_ITEMS], state)
            if sum(len(items) + 1 for items, _ in found.values()) > _ITEMS:
                break
        groups = {label: items[:_ITEMS] for label, (items, _) in found.items()}
        return Scene(groups=groups, vessels={label: vessel for label, (_, vessel) in found.items()})

    @staticmethod
    def is_whole(scene: Scene) -> bool:
        """Whether such a scene has had room for every variable."""
        return sum(len(items) + 1 for items in scene.groups.values()) <= _ITEMS

    def _drawn(self, name: str, wholes: Sequence[Whole], state: Partial) -> _Groups:
        head, values = wholes[0], [whole.decode(state) for whole in wholes]
        keys = [word(whole.key) for whole in wholes]
        if head.role == "length" and head.key is not None:
            return {
                whole.title: (list(map(word, items or ())), Vessel("tube", len(whole.parts) - 1))
                for whole, items in zip(wholes, values)
            }
        if head.key is None:
            items = values[0] if isinstance(values[0], list | Set) else values
            return {name: (["" if x is None else word(x) for x in items], Vessel("row"))}
        if name in self._amounts:
            return {
                whole.title: ([], Vessel("gauge", whole.parts[0].hi, level))
                for whole, level in zip(wholes, values)
            }
        if name in self._towers:
            return self._stacked(dict(zip(keys, map(word, values))))
        if name in self._placings:
            return self._placed(name, state)
        if None not in values and len(wholes) == len(self._named[name]) and self._is_circuit(name):
            after, stops = dict(zip(keys, map(word, values))), keys[:1]
            for _ in keys:
                stops.append(after[stops[-1]])
            return {f"{name}, in order": (stops, Vessel("row"))}
        texts = ["" if value is None else word(value) for value in values]
        return {name: (texts, Vessel("row", captions=tuple(keys)))}

    def _arrays(self) -> dict[str, list[Whole]]:
        """Those that moves change and that hold plain values."""
        arrays = self._named.items() if self._puzzle.has_moves else ()
        return {name: a for name, a in arrays if a[0].key is not None and not a[0].role}

    @cached_property
    def _updates(self) -> dict[str, set[Op]]:
        """For each array, the operations by which moves make its items from their old values."""
        variables, found = self._puzzle.variables, dict[str, set[Op]]()
        for move in islice(lifted(self._puzzle.moves), _MOVES):
            for number, value in move.effects:
                name = variables[number].name
                for x in islice(walk([value]), _MOVES):
                    operands = x.args or ([x] if x is value else [])
                    if any(y.op is Op.VAR and self._name(y.data) == name for y in operands):
                        found.setdefault(name, set()).add(x.op)
                    arms = x.args[1:] if x.op in (Op.IF, Op.ELEMENT) else ()
                    if any(
                        y.op is Op.VAR and y.data != number and self._name(y.data) == name
                        for y in arms
                    ):
                        found[name].add(Op.VAR)  # it may take another item's value
                found.setdefault(name, set()).update({value.op} & {Op.MOD})
        return found

    def _name(self, number: int) -> str | None:
        """None for a variable that stands for a move's choice."""
        variables = self._puzzle.variables
        return variables[number].name if number < len(variables) else None

    @cached_property
    def _amounts(self) -> set[str]:
        """The bounded arrays from 0 whose items are added to or taken from, and do not wrap."""
        found = {name for name, ops in self._updates.items() if ops & {Op.SUM, Op.MOD} == {Op.SUM}}
        return {
            name
            for name, wholes in self._arrays().items()
            if name in found and all(w.parts[0].lo == 0 and not w.parts[0].labels for w in wholes)
        }

    @cached_property
    def _towers(self) -> set[str]:
        """The arrays that say of each of their indexes on which other it stands, or on a base."""
        return {
            name
            for name, wholes in self._arrays().items()
            if len(labels := set(wholes[0].parts[0].labels or ())) == len(wholes) + 1
            and labels > {whole.key for whole in wholes}
        }

    @cached_property
    def _placings(self) -> dict[str, list[Whole]]:
        """The arrays that share out their indexes among a few places.

        Each comes with the lone variables that range over the same places.
        """
        lone = [w[0] for w in self._named.values() if w[0].key is None and not w[0].role]
        found: dict[str, list[Whole]] = {}
        for name, wholes in self._named.items():
            domain, head = _domain(wholes[0]), wholes[0]
            size, others = domain[1] - domain[0] + 1, [w for w in lone if _domain(w) == domain]
            is_array = head.key is not None and not head.role and len(wholes) <= _PLACED
            is_named = self._puzzle.has_moves or isinstance(head.key, str | Symbol)
            if is_array and is_named and 1 < size <= min(_PLACES, len(wholes) + len(others) - 1):
                is_shuffled = self._updates.get(name, set()) & {Op.VAR, Op.MOD}
                if not (is_shuffled or name in self._amounts) and all(
                    _domain(w) == domain for w in wholes
                ):
                    found[name] = [w for w in others if all(w not in x for x in found.values())]
        return found

    @cached_property
    def _riders(self) -> set[str]:
        return {whole.name for others in self._placings.values() for whole in others}

    def _placed(self, name: str, state: Partial) -> _Groups:
        """Sizes from 1 up that are all the state are stacked, with the largest at the bottom."""
        wholes, first = self._named[name], self._named[name][0].parts[0]
        is_sized = len(self._named) == 1 and [w.key for w in wholes] == [*range(1, len(wholes) + 1)]
        things = {w.first: word(w.key) for w in (wholes[::-1] if is_sized else wholes)}
        things |= {whole.first: whole.name for whole in self._placings[name]}
        return {
            f"{name} = {word(first.decode(code))}": (
                [text for number, text in things.items() if state[number] == code],
                Vessel("stack" if is_sized else "pen"),
            )
            for code in range(first.lo, first.hi + 1)
        }

    def _is_onto_itself(self, name: str) -> bool:
        """Whether it is an array of unknowns whose values are its own indexes."""
        wholes, first = self._named[name], self._named[name][0].parts[0]
        if self._puzzle.has_moves or first.hi - first.lo + 1 != len(wholes) or wholes[0].role:
            return False
        return [w.key for w in wholes] == list(map(first.decode, range(first.lo, first.hi + 1)))

    def _is_circuit(self, name: str) -> bool:
        return self._is_onto_itself(name) and len(self._named) == 1 and self._has_circuit

    @cached_property
    def _has_circuit(self) -> bool:
        return uses(self._puzzle, Circuit)

    @cached_property
    def _is_chequered(self) -> bool:
        """Whether the one array has a column for each row, and the rules keep diagonals apart."""
        if len(self._named) != 1 or not self._is_onto_itself(name := next(iter(self._named))):
            return False
        if self._named[name][0].parts[0].labels or len(self._named[name]) > _SIDE:
            return False
        parts = [x for rule in self._puzzle.rules for x in conjuncts(rule.condition)[:_MOVES]]
        sums = [x for part in parts for x in islice(walk([part]), 10) if x.op is Op.SUM]
        is_apart = all(part.op in (Op.DISTINCT, Op.NOT) for part in parts)
        return is_apart and bool(sums) and not self._puzzle.loss

    def _chequered(self, state: Partial) -> Scene:
        (wholes,) = self._named.values()
        pieces = [(w.key, column) for w in wholes if (column := state[w.first]) is not None]
        cells = {(a.key, b.key) for a in wholes for b in wholes}
        return Scene(cells, "checks", answers=dict.fromkeys(pieces, "●"))

    def _stacked(self, under: dict[str, str]) -> _Groups:
        """A place for each thing, on which its tower stands whenever it is on the base."""
        above = {below: thing for thing, below in under.items()}
        towers = {thing: [] if below in under else [thing] for thing, below in under.items()}
        for tower in towers.values():
            while tower and tower[-1] in above:
                tower.append(above[tower[-1]])
        if sum(map(len, towers.values())) < len(under):  # two stand on one, or some in a ring
            return {"": (list(under.values()), Vessel("row", captions=tuple(under)))}
        return {" " * at: (tower, Vessel("stack")) for at, tower in enumerate(towers.values())}


def _domain(whole: Whole) -> tuple[int, int, Sequence[Any] | None]:
    return whole.parts[0].lo, whole.parts[0].hi, whole.parts[0].labels
