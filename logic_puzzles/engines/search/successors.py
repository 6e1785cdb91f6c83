"""The successor generator: writes a puzzle's successor function, which all the strategies share.

`entry(a, i, b, j, steps)` reads the packed state at `a[i]`. From `b[j]` on, it writes a record of
`Successors` for each available move, in rule order. It returns their number, plus the flags `CUT`
and `FAULT`. The guards are tested as a decision tree, and the heuristic is evaluated incrementally.
A schema becomes a loop, and so do moves that are too many to write out (see `families`).
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.evaluator import Reading
from logic_puzzles.core.expr import FALSE, INFINITY, Expr, Op, Substitution, literals
from logic_puzzles.core.puzzle import Move, Puzzle
from logic_puzzles.core.schemas import Schema, parts_of
from logic_puzzles.engines.search.canonical import Symmetry
from logic_puzzles.engines.search.guards import any_fault, first_tests, shared_tests
from logic_puzzles.engines.search.packing import Packing
from logic_puzzles.engines.search.translation import (
    MOST_BLOCKS,
    BitFieldValues,
    Translator,
    setting,
)
from logic_puzzles.engines.search.writers import Value, Writer
from logic_puzzles.jit import Field, Overlay

if TYPE_CHECKING:
    from logic_puzzles.engines.search.families import MoveFamily, MoveTable

NO_GOAL = INFINITY  # the score of a state that is no goal
CUT = 1 << 32  # the cut-off has dropped a successor
FAULT = 2 * CUT  # an error, such as an overflow, holds in the state or in a successor

# Lines of code past which moves of one shape share theirs, and the fewest moves that a shape must
# then have on average. Shared code compiles many times faster, and runs nearly as fast.
_UNSHARED, _KIN = 12_000, 3
_SHORT, _MANY_KIN = 1000, 8
_RECORD_LINES = 20  # for each move
_MOST_SHAPES = 400
_PART = 400  # moves in one function, since compilers take more than linear time over long ones
_PART_LINES = 30_000  # which makes that fewer where the moves are long
_LONGEST = 2000  # conditions in one function, since no limit is seen while Python compiles it


class Successors(Overlay):
    """Records of successors, one after another. Each is indexed by the word where it begins."""

    action = Field()
    price = Field()
    h_change = Field()  # what the move adds to the heuristic
    score = Field()  # in a goal state the objective, or 0 if there is none; elsewhere NO_GOAL
    state = Field()  # the new state, which runs on for as many words as it needs


class SuccessorSpec(NamedTuple):
    """A puzzle, and what else its successor function works out."""

    puzzle: Puzzle
    heuristic: Expr | None = None
    cutoff: Expr | None = None
    symmetric: Symmetry | None = None  # under which each successor gets its canonical form


Branch = tuple[list[Expr], Move]  # a move, and those of its `first_tests` that are still to be made


class SuccessorCode:
    def __init__(self, spec: SuccessorSpec, packing: Packing, budget: Budget) -> None:
        self._spec, self._packing, self._budget = spec, packing, budget
        self._runs = list(_runs(spec, budget))
        self._written = [move for run in self._runs if isinstance(run, list) for move in run]
        fitting = _PART_LINES * len(self._written) // max(_lines(self._written), 1)
        self._per_part = max(1, min(_PART, fitting))
        self._changes: dict[int, Expr] | None = {}
        if spec.heuristic:
            is_written_out = all(isinstance(run, list) for run in self._runs)
            self._changes = _changes(spec, budget) if is_written_out else None
        self._parts: list[Callable[[], None]] = []

    def write(self, writer: Writer) -> None:
        """Writes `entry`, and the functions that it calls."""
        self._writer, self._parts = writer, []
        self._in_parts = len(self._written) > self._per_part
        safe = self._pieces("safe", self._spec.puzzle.safe)
        goal = self._pieces("goal", self._spec.puzzle.goal)
        is_long = bool(self._spec.symmetric or self._spec.puzzle.faults)  # to compile for each move
        with writer.function("admit", inline=not (self._in_parts or is_long)):
            self._admit(safe, goal)
        self._function("entry", self._entry)
        self._in_parts = False
        for number, body in enumerate(self._parts):
            self._function(f"part{number}", body)

    def _function(self, name: str, body: Callable[[], None]) -> None:
        writer = self._writer
        with writer.function(name):
            self._code = Translator(writer, self._packing, "a", writer.argument("i"), self._budget)
            self._h = self._code.value((self._changes is None and self._spec.heuristic) or FALSE)
            body()

    def _part(self, body: Callable[[], None]) -> None:
        """Calls a function that is written later."""
        writer, name = self._writer, f"part{len(self._parts)}"
        self._parts.append(body)
        found = writer.call(name, writer.argument("i"), self._next_record(), writer.argument("k"))
        self._tally(found, flagged=True)

    def _tally(self, found: Value, flagged: bool) -> None:
        """Adds what a call has returned, a count and perhaps flags, to this function's result."""
        if flagged:
            self._writer.count("|", self._code.do("&", found, -CUT))
            found = self._code.do("&", found, CUT - 1)
        self._writer.count("+", found)

    def _next_record(self) -> Value:
        code, written = self._code, self._code.do("&", self._writer.counter(), CUT - 1)
        offset = code.do("*", written, Successors.state + self._packing.width)
        return code.do("+", self._writer.argument("j"), offset)

    def _pieces(self, name: str, condition: Expr) -> list[str]:
        """Writes a long condition, but no other, as functions that test the state at `b[j]`."""
        writer, tests, names = self._writer, literals(condition), []
        for first in range(0, len(tests), _LONGEST) if len(tests) > _LONGEST else ():
            names.append(f"{name}{first}")
            with writer.function(names[-1]):
                state = writer.argument("j")
                self._code = Translator(writer, self._packing, "b", state, self._budget)
                with self._code.only_if(tests[first : first + _LONGEST]):
                    writer.count("+", writer.number(1))
        return names

    def _all_pass(self, pieces: list[str], state: Value) -> Value:
        writer = self._writer
        zero, steps = writer.number(0), writer.argument("k")
        return self._code.fold("&", [writer.call(name, zero, state, steps) for name in pieces])

    def _admit(self, safe: list[str], goal: list[str]) -> None:
        """Completes the record at `b[j]`, and counts it if its state is safe and not cut off.

        `i` is the old state's h, unless the heuristic is evaluated incrementally.
        """
        writer, spec, puzzle = self._writer, self._spec, self._spec.puzzle
        record = writer.argument("j")
        state = writer.binary("+", record, writer.number(Successors.state))
        code = self._code = Translator(writer, self._packing, "b", state, self._budget)
        self._flag(FAULT, expr.or_(fault.condition for fault in puzzle.faults))
        with (
            writer.when(self._all_pass(safe, state))
            if safe
            else self._code.only_if(literals(puzzle.safe))
        ):
            self._flag(CUT, spec.cutoff or FALSE)
            with self._code.only_if([expr.not_(spec.cutoff or FALSE)]):
                is_goal = self._all_pass(goal, state) if goal else code.value(puzzle.goal)
                loss = code.value(puzzle.loss or FALSE)
                score = writer.select(is_goal, loss, writer.number(NO_GOAL))
                writer.store("b", code.do("+", record, Successors.score), score)
                if spec.heuristic and self._changes is None:
                    change = code.do("-", code.value(spec.heuristic), writer.argument("i"))
                    writer.store("b", code.do("+", record, Successors.h_change), change)
                if spec.symmetric:
                    for w, word in enumerate(spec.symmetric.written(code, self._packing)):
                        writer.store("b", code.do("+", state, w), word)
                writer.count("+", writer.number(1))

    def _entry(self) -> None:
        for run in self._runs:
            if isinstance(run, Schema):
                self._schema(run)
            elif isinstance(run, list):
                self._written_out(run)
            else:
                self._from_table(run)

    def _written_out(self, moves: list[Move]) -> None:
        self._branches([(first_tests(move), move) for move in moves])

    def _schema(self, schema: Schema) -> None:
        """A loop over the choices. What does not depend on them is worked out before it."""
        writer, code, (move, choice, options) = self._writer, self._code, schema
        fault, guard = any_fault(move), literals(move.guard)
        varying = {choice}
        for x in expr.walk([fault, *guard]):
            if not varying.isdisjoint(x.args):
                varying.add(x)
        early = [x for x in shared_tests(guard, fault) if x not in varying]
        with code.block(), self._code.only_if(early), ExitStack() as blocks:
            for x in expr.walk([fault, *guard]):
                for operand in x.args if x in varying and x.op is not Op.CALL else ():
                    if operand.args and operand not in varying:
                        code.value(operand)
            listed = code.stored([*map(code.value, options)]) if options else None
            count = writer.number(schema.size if options is None else len(options))
            chosen = blocks.enter_context(writer.loop(writer.number(0), count))
            if listed:
                chosen = writer.load(listed, chosen)
                blocks.enter_context(writer.when(code.do("<=", 0, chosen)))
            code.bind(choice, chosen)
            with self._available([x for x in guard if x not in early], fault):
                self._record(move, code.do("+", chosen, move.action))

    def _from_table(self, table: "MoveTable") -> None:
        """A loop over the blocks of the index, and within it one over the moves that they list."""
        writer, code = self._writer, self._code
        with writer.loop(writer.number(0), writer.number(len(table.blocks))) as block:
            key = code.look_up([first for first, _ in table.blocks], block)
            for terms in zip_longest(*(terms for _, terms in table.blocks), fillvalue=(0, 0)):
                strides, numbers = zip(*terms)
                term = code.do("*", code.item(numbers, block), code.look_up(strides, block))
                key = code.do("+", key, term)
            start, end = (code.look_up(table.starts, code.do("+", key, i)) for i in (0, 1))
            with writer.loop(start, end) as entry:
                number, row = (code.look_up(column, entry) for column in zip(*table.entries))
                cases = [partial(self._family, family, row) for family in table.families]
                writer.switch(number, dict(enumerate(cases)))

    def _family(self, family: "MoveFamily", row: Value) -> None:
        code = self._code
        with code.block():
            if family.row.op is Op.VAR:
                code.bind(family.row, row)
            with self._available(family.guard, family.fault):
                chosen = [(numbers, x) for numbers, x in family.effects if len(set(numbers)) > 1]
                fixed = [(numbers[0], x) for numbers, x in family.effects if len(set(numbers)) == 1]
                code.anticipate([x for _, x in family.effects])
                move = Move(0, (), expr.TRUE, family.price, tuple(fixed))
                writes = [(code.chosen(numbers, row), code.value(x)) for numbers, x in chosen]
                self._record(move, code.value(family.action), writes)

    def _flag(self, flag: int, condition: Expr) -> None:
        if condition is not FALSE:
            self._writer.count("|", self._code.do("*", self._code.value(condition), flag))

    @contextmanager
    def _available(self, guard: Sequence[Expr], fault: Expr) -> Iterator[None]:
        """Opens blocks in which a move can be made, and reports its fault on the way."""
        code, gate = self._code, shared_tests(guard, fault)
        with code.only_if(gate):
            self._flag(FAULT, fault)
            # Where a fault holds, an effect may be outside its domain.
            with code.only_if([expr.not_(fault), *(x for x in guard if x not in gate)]):
                yield

    def _branches(self, branches: list[Branch]) -> None:
        """Tests once what neighbouring moves have in common, which keeps them in order."""
        at = 0
        while at < len(branches):
            self._budget.check()
            guard, move = branches[at]
            nested = self._writer.depth < MOST_BLOCKS
            pivot, on_pivot = _longest_switch(branches, at) if nested else (0, 0)
            sharing = _sharing(branches, at) if nested else 1
            if self._in_parts and max(on_pivot, sharing) <= self._per_part:
                self._part(partial(self._branches, branches[at : at + self._per_part]))
                at += self._per_part
            elif on_pivot > max(sharing, 3):
                self._switch(pivot, branches[at : at + on_pivot])
                at += on_pivot
            elif sharing > 1:
                run = branches[at : at + sharing]
                common = set(guard).intersection(*(other for other, _ in run))
                with self._code.only_if([x for x in guard if x in common]):
                    self._branches([([x for x in g if x not in common], m) for g, m in run])
                at += sharing
            else:
                tested = set(first_tests(move)).difference(guard)
                untested = [x for x in literals(move.guard) if x not in tested]
                with self._code.block(), self._available(untested, any_fault(move)):
                    self._record(move, self._writer.number(move.action))
                at += 1

    def _switch(self, pivot: int, branches: list[Branch]) -> None:
        cases: dict[int, list[Branch]] = {}
        for guard, move in branches:
            test, value = next((x, s[1]) for x in guard if (s := setting(x)) and s[0] == pivot)
            cases.setdefault(value, []).append(([x for x in guard if x is not test], move))

        def write(case: list[Branch]) -> None:
            with self._code.block():
                self._branches(case)

        held = self._code.value(self._spec.puzzle.var(pivot))
        self._writer.switch(held, {value: partial(write, case) for value, case in cases.items()})

    def _record(
        self, move: Move, action: Value, writes: Sequence[tuple[BitFieldValues, Value]] = ()
    ) -> None:
        """Writes the record of a move whose guard holds. `writes` are effects besides its own."""
        writer, code = self._writer, self._code
        spec, record = self._spec, self._next_record()
        price = FALSE if self._spec.puzzle.loss else move.price  # prices count only by default
        fields: dict[int, Value] = {
            Successors.action: action,
            Successors.price: code.value(price),
            Successors.h_change: code.value((self._changes or {}).get(id(move), FALSE)),
        }
        for offset, value in (
            *fields.items(),
            *enumerate(code.updated(move.effects), Successors.state),
        ):
            writer.store("b", code.do("+", record, offset), value)
        for (word, shift, mask, lo), value in writes:
            at = code.do("+", code.do("+", record, Successors.state), word)
            kept = code.do("&", writer.load("b", at), code.do("^", code.do("<<", mask, shift), -1))
            writer.store("b", at, code.do("|", kept, code.do("<<", code.do("-", value, lo), shift)))
        admitted = writer.call("admit", self._h, record, writer.argument("k"))
        self._tally(admitted, flagged=bool(spec.cutoff or spec.puzzle.faults))


def _runs(spec: SuccessorSpec, budget: Budget) -> Iterator["Schema | list[Move] | MoveTable"]:
    """The moves in order: schemas, and between them moves to be written out, or a table of them."""
    puzzle = spec.puzzle
    # The author's estimate may guide a long search, and only moves that are written out update it.
    most_lines = _UNSHARED if puzzle.estimate and spec.heuristic else min(_SHORT, _UNSHARED)
    for is_schema, run in groupby(parts_of(puzzle.moves), lambda part: isinstance(part, Schema)):
        parts = list(run)
        yield from (part for part in parts if isinstance(part, Schema))
        moves = [part for part in parts if isinstance(part, Move)]
        if not is_schema and (lines := _lines(moves)) > most_lines:
            from logic_puzzles.engines.search.families import move_table

            shapes = min(_MOST_SHAPES, len(moves) // (_KIN if lines > _UNSHARED else _MANY_KIN))
            yield move_table(puzzle, moves, shapes, budget) or moves
        elif not is_schema:
            yield moves


def _lines(moves: Sequence[Move]) -> int:
    """A rough count of the lines of code that the moves take when they are written out."""
    roots = (x for move in moves for x in (move.guard, move.price, *dict(move.effects).values()))
    operands = sum(len(x.args) for x in expr.walk(roots))
    # Moves share the parts of such effects, but each has to compute them for itself.
    conditional = sum(x.op is Op.IF for move in moves for _, x in move.effects)
    guards = sum(len(move.guard.args) for move in moves)
    return operands + guards + _RECORD_LINES * (len(moves) + 2 * conditional)


def _longest_switch(branches: list[Branch], at: int) -> tuple[int, int]:
    """The variable whose value the most moves from here on ask for, and how many do."""
    end, asked, pivot = (
        at,
        {s[0] for x in branches[at][0] if x.op is Op.EQ and (s := setting(x))},
        0,
    )
    while end < len(branches):
        if not (asked := asked & {s[0] for s in map(setting, branches[end][0]) if s}):
            break
        end, pivot = end + 1, min(asked)
    return pivot, end - at


def _sharing(branches: list[Branch], at: int) -> int:
    """How many moves from here on have a part of their guards in common."""
    end, common = at + 1, set(branches[at][0])
    while end < len(branches) and (common := common.intersection(branches[end][0])):
        end += 1
    return end - at


def _changes(spec: SuccessorSpec, budget: Budget) -> dict[int, Expr] | None:
    """What each move, by its `id`, adds to the heuristic; None if one touches most of its terms."""
    assert spec.heuristic
    terms = [(c, x, expr.reads(x)) for c, x in expr.terms(spec.heuristic)[0]]
    changes = {}
    for move in spec.puzzle.moves:
        budget.check()
        touched = [(c, x) for c, x, read in terms if not read.isdisjoint(dict(move.effects))]
        if 2 * len(touched) > len(terms):
            return None
        known = {number: expr.const(value) for number, value in move.case}
        before, after = Substitution(known), Substitution(known | dict(move.effects))
        change = expr.linear(p for c, x in touched for p in ((c, after(x)), (-c, before(x))))
        changes[id(move)] = _tabulated(change, spec.puzzle)
    return changes


def _tabulated(total: Expr, puzzle: Puzzle) -> Expr:
    """The same sum, in which the terms that read only one small variable become one table."""
    pairs, constant = expr.terms(total)
    by_variable: dict[int | None, list[tuple[int, Expr]]] = {}
    for c, x in pairs:
        first, *others = expr.reads(x)
        small = not others and puzzle.variables[first].hi - puzzle.variables[first].lo < 64
        by_variable.setdefault(first if small else None, []).append((c, x))
    parts = by_variable.pop(None, [])
    for number, own in by_variable.items():
        assert number is not None
        x, term = puzzle.var(number), expr.linear(own)
        values = [Reading({number: value})(term) for value in range(x.lo, x.hi + 1)]
        parts.append((1, expr.table(x, values, x.lo)))
    return expr.linear(parts, constant)
