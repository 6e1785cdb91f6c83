"""Finds one deduction after another, each time the easiest that there is.

`stated` holds what the findings say. The *marks* are the candidates that are left once each rule
instance has looked at those findings: a person sees them at a glance, so they get no steps of their
own. A finding that settles nothing is told only if a later step needs it, just before that step.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from logic_puzzles.analysis.deduction.argument import Argument, Finding, sliced
from logic_puzzles.analysis.deduction.candidates import Change, Changes, Domains
from logic_puzzles.analysis.deduction.network import (
    ENDLESS,
    Inference,
    rounds_for,
    suppositions,
)
from logic_puzzles.analysis.deduction.oracle import Oracle
from logic_puzzles.analysis.deduction.parts import InstancePart
from logic_puzzles.analysis.deduction.probing import Prober
from logic_puzzles.analysis.deduction.rulebook import Rulebook, unstated
from logic_puzzles.analysis.deduction.telling import Teller
from logic_puzzles.core import expr
from logic_puzzles.core.insight import Partial
from logic_puzzles.core.reasoning import Deduction, Difficulty, Method
from logic_puzzles.core.result import Solution
from logic_puzzles.core.run import Run

_WEIGHED, _WEIGHED_GLOBALLY = 12, 2  # new arguments that are cut down, to find the easiest step
_PATIENCE = 6_000  # the work spent on looking for a shorter refutation, once there is one
_TOGETHER = 6  # refutations that settle nothing, and are all taken before the next look
_COMPARED = 3  # refutations, or searches, that are compared by their least size


class _Trial(NamedTuple):
    """One way of following suppositions."""

    level: Difficulty
    rounds: int = ENDLESS  # at most, where the level allows more
    globally: bool = False


_CLOSING = _Trial("easy", ENDLESS, True)  # of just the suspects
_TRIALS = [
    *(_Trial("easy"), _CLOSING, _Trial("medium"), _Trial("hard", 2, True), _Trial("hard", 4)),
    *(_Trial("hard", 7), _Trial("hard"), _Trial("hard", ENDLESS, True)),
]


class Advance(NamedTuple):
    """An argument, and what it shows. With no goals, that is that there is no solution."""

    argument: Argument
    goals: Sequence[Change]


class Reasoner:
    """Reasons on from the `entries`. With an objective, it takes the best value as given."""

    def __init__(
        self, run: Run, entries: Partial, solution: Solution | None, book: Rulebook | None = None
    ) -> None:
        """The solution is a best one that has the entries, or None if there is none.

        A `book` of the puzzle saves making one, unless that depends on the solution.
        """
        puzzle, self.solution = run.puzzle, solution
        answer, best = self.solution and self.solution.answer, []
        if puzzle.loss and self.solution and self.solution.loss is not None:
            name = f"the best value is {self.solution.value}"
            best.append(unstated(name, expr.eq(puzzle.loss, self.solution.loss)))
        if book is None or best or book.candidates.pivots:
            book = Rulebook(puzzle, run.budget, answer or entries, best)
        self.book = book = book.within(run.budget)
        self._network, self._candidates = book.network, book.candidates
        self._oracle, self._teller = Oracle(run, book), Teller(book)
        self._prober = Prober(book.network)
        self.stated = book.domains(entries)
        self._findings: dict[int, list[Finding]] = {
            i: [Finding(i, self.stated[i], None, 0, 0)]
            for i, x in enumerate(entries)
            if x is not None
        }
        self._clock = count(1)
        self._true = [0] * len(self.stated)  # the candidates of the solutions that are known
        self._note(answer or ())
        self._is_surveyed = not answer  # whether those show all the unknowns that are not forced
        self.is_unique = False  # whether it is known that no other solution has the entries
        # The unknowns that are still to be settled. With no solution, only a contradiction counts.
        self._wanted = {i for i in puzzle.shown if answer and self.stated[i].bit_count() > 1}
        self._active: dict[InstancePart, Changes] = {}  # what each local part makes of `stated`
        self._alone: dict[InstancePart, float] = {}  # the effort, for those that settle something
        self._survived: dict[_Trial, dict[Change, int]] = {}  # when each was last tried in vain
        self._weighed: dict[object, tuple[int, int]] = {}
        self._refresh(reversed(self._network.local))

    def steps(self, only_direct: bool = False, most_cases: int = ENDLESS) -> Iterator[Deduction]:
        """All that is forced, or the way to a contradiction. `only_direct` supposes nothing.

        Once it has refuted `most_cases` cases, a search takes the place of any more.
        """
        yield from self._givens()
        while self._wanted or not self.solution:
            self.book.budget.check()
            if (advances := self._next(only_direct, most_cases > 0)) is None:
                return
            for argument, goals in advances:
                found = self._record(argument, goals)
                most_cases -= argument.method == "case"
                if not goals:
                    yield from self._teller.tell(argument, [])
                    return
                yield from self._tell(argument, found)

    def _tell(self, argument: Argument, found: Sequence[Finding]) -> Iterable[Deduction]:
        """The steps for those of the findings that settle an unknown which is wanted."""
        settled = [f for f in found if f.number in self._wanted and self._settles(f.number, f.kept)]
        self._wanted.difference_update(finding.number for finding in settled)
        return self._teller.tell(argument, settled) if settled else ()

    def _givens(self) -> Iterator[Deduction]:
        """One step for each rule that simply says what some unknowns are."""
        rules: dict[object, list[InstancePart]] = {}
        for part in self._network.parts:
            if part.is_given and self.book.instance[part].rule.place.line:
                rules.setdefault(self.book.instance[part].rule, []).append(part)
        for parts in rules.values():
            goals, core = dict[int, int](), []
            for part in parts:
                for number, kept in part.narrow(self._candidates.full) or ():
                    if (
                        self._settles(number, kept)
                        and self.stated[number] & kept
                        and number not in goals
                    ):
                        goals[number] = kept
                        core.append(part)
            if goals:
                argument = Argument(self.book, "given", "easy", core, (), ())
                yield from self._tell(argument, self._record(argument, list(goals.items())))

    def _note(self, solution: Sequence[int]) -> None:
        for number, code in enumerate(solution):
            self._true[number] |= self._candidates.bit(number, code)

    def _settles(self, number: int, domain: int) -> bool:
        return self._candidates.code(number, domain) is not None

    def _record(self, argument: Argument, goals: Sequence[Change]) -> list[Finding]:
        found = []
        for number, kept in goals:
            left = self.stated[number] & kept
            assert not self._true[number] & ~left, "a deduction rules out a solution"
            settles = self._settles(number, left)
            if left in (0, self.stated[number]) or (settles and left != kept):
                continue  # it was drawn before another, and is left for a fresh look
            found.append(Finding(number, kept, argument, next(self._clock)))
            earlier = [] if settles else self._findings.get(number, [])
            self._findings[number], self.stated[number] = [*earlier, found[-1]], left
        self._refresh(self._network.woken([finding.number for finding in found]))
        return found

    def _refresh(self, parts: Iterable[InstancePart]) -> None:
        for part in parts:
            self.book.budget.check()
            self._active.pop(part, None)
            self._alone.pop(part, None)
            if (changes := part.narrow(self.stated)) is None:
                self._active[part], self._alone[part] = None, 0
            elif changes:
                self._active[part] = changes
                if settled := sum(self._settles(*change) for change in changes):
                    known = sum(number in self._findings for number in part.reads(self.stated))
                    self._alone[part] = known / settled

    def _argument(
        self,
        core: Sequence[InstancePart],
        reads: Iterable[int],
        method: Method = "direct",
        level: Difficulty = "easy",
        supposed: Change | None = None,
        rounds: int = 1,
    ) -> Argument:
        """With all that the marks of the unknowns that it reads may rest on."""
        numbers, directs = dict.fromkeys(reads), []
        for part in self._network.woken(numbers):
            if hits := sum(number in numbers for number, _ in self._active.get(part) or ()):
                directs.append((hits, part))
        directs.sort(key=lambda pair: pair[0])
        for _, part in directs:
            numbers |= dict.fromkeys(part.reads(self.stated))
        findings = [finding for number in numbers for finding in self._findings.get(number, ())]
        parts = [part for _, part in directs]
        return Argument(self.book, method, level, core, parts, findings, supposed, rounds)

    def _next(self, only_direct: bool, by_cases: bool) -> Sequence[Advance] | None:
        """The easiest deduction, or several that only cross candidates out."""
        if self._alone:  # among equals the latest, as a person goes on where they were
            part = min(reversed(self._alone), key=self._alone.__getitem__)
            findings = [f for n in part.reads(self.stated) for f in self._findings.get(n, ())]
            goals = [change for change in self._active[part] or () if self._settles(*change)]
            return [Advance(Argument(self.book, "direct", "easy", [part], (), findings), goals)]
        marks = self.stated.copy()
        for changes in self._active.values():
            for number, kept in changes or ():
                marks[number] &= kept
        if 0 in marks:
            return [Advance(self._argument([], [marks.index(0)]), [])]
        marked = [n for n, (now, was) in enumerate(zip(marks, self.stated)) if now != was]
        if found := self._by_one_part(self._network.woken(marked), marks, marked, _WEIGHED):
            return found
        if found := self._by_one_part(self._network.globals, marks, (), _WEIGHED_GLOBALLY):
            return found
        if only_direct:
            return None
        if not (self._is_surveyed or self.is_unique) and self.solution:
            self._is_surveyed = self.is_unique = True
            for other in self._oracle.other_solutions(self.stated, self.solution.answer):
                self._note(other)
                self.is_unique = False
            self._wanted = {i for i in self._wanted if self._true[i].bit_count() == 1}
            return []
        self._prober.move_to(marks)
        for trial in _TRIALS:
            if trial.level == "hard" and not by_cases:
                return [self._by_search(marks, is_shortcut=True)]
            if self._network.globals or not trial.globally:
                if found := self._by_supposing(marks, trial):
                    return found
        return [self._by_search(marks, is_shortcut=False)]

    def _by_one_part(
        self, parts: Iterable[InstancePart], marks: Domains, marked: Iterable[int], most: int
    ) -> list[Advance]:
        """What the marks settle by themselves or with one part, or else what that crosses out."""
        Option = tuple[tuple[InstancePart, ...], tuple[Change, ...]]
        settling: list[Option] = [
            ((), ((n, marks[n]),)) for n in marked if self._settles(n, marks[n])
        ]
        others: list[Option] = []
        for part in parts:
            self.book.budget.check()
            if (changes := part.narrow(marks)) is None:
                return [Advance(self._argument([part], part.reads(marks)), [])]
            goals = tuple(change for change in changes if self._settles(*change))
            if goals and (part.propagator.is_global or len(goals) == 1):
                settling.append(((part,), goals))
            elif goals:
                settling += [((part,), (goal,)) for goal in goals]
            elif changes:  # a finding says only what is new, beyond the marks
                others.append(((part,), tuple((n, k | ~marks[n]) for n, k in changes)))

        def advance(option: Option) -> Advance:
            core, goals = option
            reads = [*(n for part in core for n in part.reads(marks)), *(n for n, _ in goals)]
            return Advance(self._argument(core, reads), goals)

        if len(settling) < 2:
            return list(map(advance, settling or others))
        for option in [option for option in settling if option not in self._weighed][:most]:
            self._weighed[option] = advance(option).argument.least(option[1]).cost()
        return [advance(min(settling, key=lambda option: self._weighed.get(option, (ENDLESS, 0))))]

    def _by_supposing(self, marks: Domains, trial: _Trial) -> list[Advance]:
        """The shortest refutation of a candidate that settles something, or else a few others."""
        level, most, globally = trial
        network, found, deadline = self._network, [], ENDLESS**2
        tried = set(suppositions(self._candidates, marks, self._true, level))
        tried = set(network.suspects(marks, self._true)) if trial is _CLOSING else tried
        survived = self._survived.setdefault(trial, {})
        for supposed in sorted(
            tried, key=lambda x: (survived.get(x, 0), marks[x[0]].bit_count(), x)
        ):
            if network.work > deadline:
                break
            number, log = supposed[0], list[Inference]()
            rounds = min(most, rounds_for(self._candidates, number, level))
            rounds = most if trial is _CLOSING else rounds
            if not self._prober.fails(supposed, rounds, globally):
                survived[supposed] = network.work
                continue
            ending = network.suppose(marks, supposed, rounds, log, globally)
            assert ending == "conflict", "a probe was kept after the marks had changed near it"
            deadline = min(deadline, network.work + _PATIENCE)
            log = sliced(log)
            found.append((not self._bears_fruit(marks, supposed), len(log), supposed, rounds, log))
        method: Method = "case" if level == "hard" else "contradiction"
        found.sort(key=lambda x: x[:2])
        fruitful, arguments = [x for x in found if not x[0]], []
        for _, _, supposed, rounds, log in fruitful[:_COMPARED] or found[:_TOGETHER]:
            core = list(dict.fromkeys(inference.part for inference in log))
            reads = [supposed[0], *(n for inference in log for n in inference.reads)]
            argument = self._argument(core, reads, method, level, supposed, rounds)
            goals = [(supposed[0], ~supposed[1])]
            arguments.append(argument.with_least_core(goals) if fruitful else argument)
        if fruitful:
            arguments = [min(arguments, key=lambda argument: len(argument.core))]
        return [self._crossing_out(argument, marks) for argument in arguments]

    def _crossing_out(self, argument: Argument, marks: Domains) -> Advance:
        """What a refutation shows, with the unknown's other candidates that fail alike."""
        assert argument.supposed
        number = argument.supposed[0]
        if self.solution:  # or else no candidate might be left
            argument = argument.widened(marks[number] & ~self._true[number])
        assert argument.supposed
        left = self.stated[number] & (kept := ~argument.supposed[1])
        return Advance(argument, [(number, left if self._settles(number, left) else kept)])

    def _bears_fruit(self, marks: Domains, refuted: Change) -> bool:
        """Whether crossing the candidate out settles something at once."""
        (number, candidate), trial = refuted, marks.copy()
        trial[number] ^= candidate
        changes = (x for part in self._network.woken([number]) for x in part.narrow(trial) or ())
        return any(self._settles(*change) for change in chain([(number, trial[number])], changes))

    def _by_search(self, marks: Domains, is_shortcut: bool) -> Advance:
        """A shortcut does without the findings that are still untold, and is not cut down."""
        findings = [finding for each in self._findings.values() for finding in each]
        findings = [finding for finding in findings if finding.step is not None or not is_shortcut]
        numbers = sorted(self._wanted, key=lambda n: (marks[n].bit_count(), n))[:_COMPARED]
        goals = [(n, self.solution.answer[n]) for n in numbers] if self.solution else []
        argument, chosen = self._oracle.refutation(findings, goals, not is_shortcut)
        return Advance(argument, [(n, self._true[n]) for n, _ in goals[chosen : chosen + 1]])
