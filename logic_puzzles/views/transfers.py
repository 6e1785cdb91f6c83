"""Where a move carries the things in a picture, by what its effects assign.

An effect that gives one item of an array the old value of another is a *transfer*. A move that
permutes an array is all transfers, so they say which thing went where even if many look alike.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.evaluator import Evaluator, Reading
from logic_puzzles.core.expr import Expr, Op, reads
from logic_puzzles.core.lazy import cached_property
from logic_puzzles.core.puzzle import State
from logic_puzzles.views.motion import Place, texts_of
from logic_puzzles.views.pictures import Painter


class Tracker:
    def __init__(self, painter: Painter) -> None:
        self._painter, self._puzzle = painter, painter.puzzle
        self._evaluator = Evaluator(self._puzzle)
        self._arrays: dict[str, list[int]] = {}
        for number, variable in enumerate(self._puzzle.variables):
            if variable.part.role == "item" if variable.part else variable.index is not None:
                self._arrays.setdefault(variable.name, []).append(number)
        self._places: dict[str, Mapping[int, Place]] = {}

    @cached_property
    def _actions(self) -> dict[str, int]:
        return {action.label: number for number, action in enumerate(self._puzzle.actions)}

    def steps(self, before: State, label: str) -> dict[Place, Place]:
        """From where to where that move takes things. One that it changes in place stays there."""
        chosen = self._arrays and self._evaluator.choose(before, self._actions[label])
        if not chosen:
            return {}
        move, read = chosen
        origins = {i: _origin(value, i, read) for i, value in move.effects if self._is_item(i)}
        # A value that is copied, and so stays or goes to several places, does not travel.
        uses = Counter(origins.values())
        pairs = [(j, i) for i, j in origins.items() if j in origins and uses[j] == 1]
        places = ((self._place(j), self._place(i)) for j, i in pairs if j is not None)
        return {source: target for source, target in places if source and target}

    def _is_item(self, number: int) -> bool:
        return self._puzzle.variables[number].name in self._arrays

    def _place(self, number: int) -> Place | None:
        name = self._puzzle.variables[number].name
        if name not in self._places:
            self._places[name] = {}
            with suppress(PuzzleError):  # a `draw` line may be defined only in states that occur
                self._places[name] = self._locate(self._arrays[name])
        return self._places[name].get(number)

    def _locate(self, numbers: Sequence[int]) -> dict[int, Place]:
        """The one place that shows each variable, found by group testing.

        For each bit of their positions, it changes those that have the bit and then the others.
        A place that changes in just one of each such pair of pictures spells out its variable.
        """
        start, variables = self._puzzle.start or (), self._puzzle.variables
        first = self._texts(start)
        spelled = dict.fromkeys(first, 0)
        for bit in (1 << k for k in range(len(numbers).bit_length())):
            states = list(start), list(start)
            for position, number in enumerate(numbers):
                lo, hi = variables[number].lo, variables[number].hi
                states[bool(position & bit)][number] = lo if start[number] > lo else hi
            without, with_it = (self._texts(tuple(state)) for state in states)
            spelled = {
                place: position + bit * (with_it.get(place) != first[place])
                for place, position in spelled.items()
                if (with_it.get(place) != first[place]) != (without.get(place) != first[place])
            }
        counts = Counter(spelled.values())
        return {numbers[k]: at for at, k in spelled.items() if k < len(numbers) and counts[k] == 1}

    def _texts(self, state: State) -> Mapping[Place, str]:
        scene = self._painter.picture(state, state)
        return texts_of(
            scene if scene.cells or scene.groups else self._painter.diagram.scene(state)
        )


def _origin(value: Expr, target: int, read: Reading) -> int | None:
    """The variable whose old value an effect passes on, or works its own new one out from."""
    while True:
        if value.op is Op.IF:
            value = value.args[1 if read.known(value.args[0]) else 2]
        elif value.op is Op.ELEMENT:
            value = value.args[1 + read.known(value.args[0]) - value.args[0].lo]
        elif value.op is Op.VAR:
            return int(value.data)
        else:
            return target if reads(value) == {target} else None
