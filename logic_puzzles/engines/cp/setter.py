"""A setter's questions about one model: for a random solution, another one, and the needed clues.

A clue is a condition that may be assumed. After `begin`, the same questions get the same answers in
any process and any tier, because each call of a kernel is then given the same fuel.
"""

from array import array
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, islice
from random import Random

from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.puzzle import Answer
from logic_puzzles.core.run import Run
from logic_puzzles.engines.cp import workers
from logic_puzzles.engines.cp.activity import keep_phases
from logic_puzzles.engines.cp.kernel import FAILURE_LIMIT, FOUND, NEEDS_ROOM
from logic_puzzles.engines.cp.many import ManySolver, kernel_like
from logic_puzzles.engines.cp.model import CpModel
from logic_puzzles.engines.cp.search import CpSearch
from logic_puzzles.engines.cp.store import Assumptions
from logic_puzzles.engines.cp.thinning import ThinningData, ThinningProgress, thin_out
from logic_puzzles.jit import MORE, Machine

_FUEL = 2000  # of each call: under a millisecond in machine code, and tens in the interpreter
_SECONDS_INTERPRETED = 2e-3  # for each variable in making one puzzle, at least
_PATIENCE = 300  # failures, for a question that need not be answered
_FIRST_PATIENCE = 2  # failures, for whether a clue is spare
_PINNED = 0.5  # the share of the variables that are offered a random value
_PIN_ROUNDS = 5


class _SteadySearch(CpSearch):
    def __init__(self, model: CpModel, learning: bool) -> None:
        super().__init__(model, learning)
        self._machine.steady_fuel = _FUEL
        self._machine.foresee(_SECONDS_INTERPRETED * model.answer_size)

    def keep_phases(self) -> None:
        """From now on, every variable first tries the value that it has in the solution at hand."""
        keep_phases(self._workers[0].store)


class SetterSolver(ManySolver):
    _search: _SteadySearch

    def __init__(self, run: Run, rules: Sequence[Expr], clues: Iterable[Expr]) -> None:
        puzzle = run.puzzle
        self._variables = [puzzle.var(i) for i in range(len(puzzle.variables))]
        self._shown = [i for i in puzzle.shown if self._variables[i].op is Op.VAR]
        self._is_used = True  # whether the search that learns has had a question
        self._budget: Budget | None = None
        super().__init__(run, self._variables, rules, clues)
        self.begin()

    def begin(self) -> None:
        """Forgets all that has been learned, and takes up the run's present budget."""
        if self._budget is not self._model.run.budget:
            self._machine, self._is_used = Machine(self._model.run), True
            self._machine.foresee(_SECONDS_INTERPRETED * len(self._variables))
        if self._is_used:
            self._search, self._round = _SteadySearch(self._model, learning=True), 0
        self._is_used, self._budget = False, self._model.run.budget

    def random_solution(self, random: Random) -> Answer | None:
        """A solution of the rules alone, in which random choices are spread over all variables.

        Where the rules are about numbers, depth-first search with random values does that. Under a
        rule such as "one loop", it would close a tiny loop and be done. So there, variables all
        over the board are pinned to random values first, and the solution must take them all in.
        """
        if not self._learns:
            search = _SteadySearch(self._model, learning=False)
            search.status.seed = random.getrandbits(60) | 1
            search.allow_failures(_PATIENCE)
            if search.finish() == FOUND:
                return search.found[0]
        self._is_used = True
        wished = [random.randint(x.lo, x.hi) for x in self._variables]
        self.prefer(tuple(wished))
        numbers = random.sample(self._shown, int(_PINNED * len(self._shown)))
        wishes = [expr.eq(self._variables[i], wished[i]) for i in numbers]
        pins, found = list[Expr](), None
        for turn in range(_PIN_ROUNDS):
            more = wishes[turn::_PIN_ROUNDS]
            while more and (code := self._ask([*pins, *more], (), _PATIENCE)) != FOUND:
                clashing = [x for x in self.core if x in more][-1:]
                is_hard = code == FAILURE_LIMIT or not clashing
                more = more[: len(more) // 2] if is_hard else [x for x in more if x not in clashing]
            if more:
                pins, found = pins + more, self._search.found[0]
        return found or self.solve()

    def nearby(
        self, solution: Answer, clues: Sequence[Expr], new: Sequence[Expr]
    ) -> tuple[Answer | None, list[Expr]]:
        """A solution like this one that meets the new clues too, or else the old ones in the way.

        If the search is hard, it gives neither.
        """
        self._is_used = True
        self.prefer(solution)
        code = self._ask([*clues, *new], (), _PATIENCE)
        in_the_way = [x for x in self.core if x not in new]
        return self._search.found[0] if code == FOUND else None, in_the_way

    def other(self, solution: Answer, clues: Sequence[Expr]) -> Answer | None:
        """A solution with these clues that differs from this one in more than its helpers."""
        fixed = {x.args[0].data: x.data for x in clues if x.op is Op.EQ and x.args[0].op is Op.VAR}
        if all(fixed.get(i) == solution[i] for i in self._shown):
            return None
        self._is_used = True
        self.prefer(solution)
        found = islice(self.answers(clues), 2)
        return next((x for x in found if any(x[i] != solution[i] for i in self._shown)), None)

    def rival(
        self, solution: Answer, group: Sequence[Expr], others: Sequence[Expr]
    ) -> Answer | None:
        """Another solution that this group of clues alone rules out. With it, there must be none.

        A rival must break one of them. To say so keeps the search near that clue.
        """
        return next(
            filter(None, (self.other(solution, [*others, expr.not_(x)]) for x in group)), None
        )

    def thinned(
        self, solution: Answer, groups: Sequence[Sequence[Expr]], report: Callable[[int], object]
    ) -> list[int]:
        """Drops each group of clues that the only solution can spare, and lists those that stay.

        A group that is hard to judge waits for a later pass, which has twice the patience. The easy
        drops meanwhile make most of those needed, which is quick to show. Taken strictly in turn,
        they would lead to a puzzle that is very hard to prove unique.
        """
        is_plain = not self._learns and not self._model.has_helpers
        verdicts = self._thinned_depth_first(groups) if is_plain else []
        kept = [number for number, stays in enumerate(verdicts) if stays]
        waiting, patience = deque(range(len(verdicts), len(groups))), _FIRST_PATIENCE
        if waiting:
            self._is_used = True
            self.solve([*map(expr.eq, self._variables, solution)])
            self._search.keep_phases()
        while waiting:
            unsure = list[int]()
            while waiting:
                report(len(waiting) + len(unsure))
                number = waiting.popleft()
                others = [x for n in (*reversed(waiting), *kept, *unsure) for x in groups[n]]
                stays = self._is_needed(solution, groups[number], others, patience)
                if stays is not False:
                    (kept if stays else unsure).append(number)
            waiting, patience = deque(unsure), 2 * patience
        return kept

    def _is_needed(
        self, solution: Answer, group: Sequence[Expr], others: Sequence[Expr], patience: int
    ) -> bool | None:
        """Whether the group has a `rival`. It is None if that takes too many failures to say."""
        is_sure = True
        for clue in group:
            code = self._ask([*others, expr.not_(clue)], (), patience)
            if code == FOUND:  # but it may differ only in helpers
                found = self._search.found[0]
                if any(found[i] != solution[i] for i in self._shown):
                    return True
                if self.rival(solution, [clue], others) is not None:
                    return True
            is_sure &= code != FAILURE_LIMIT
        return False if is_sure else None

    def _thinned_depth_first(self, groups: Sequence[Sequence[Expr]]) -> list[bool]:
        """The verdicts on the groups before the first that is hard to judge."""
        image, memory = self._model.image, self._machine.memory
        packed = b"".join([self._records[x] for group in groups for x in group])
        data = ThinningData(
            workers.new_worker(memory, image, False),
            ThinningProgress(),
            Assumptions(memory.of(array("q", packed + bytes(8 * Assumptions.SIZE)))),
            memory.of([*(n for n, group in enumerate(groups) for _ in group), len(groups)]),
            memory.of([0, *accumulate(map(len, groups))]),
            memory.zeros(len(groups) + 1),
            len(groups),
        )
        kernel = kernel_like(thin_out, workers.kernel_for(image, False))
        while (code := self._machine.advance(kernel, data)) in (MORE, NEEDS_ROOM):
            if code == NEEDS_ROOM:
                data = data._replace(cp=workers.with_more_room(memory, image, data.cp))
        return list(map(bool, data.kept[: data.group[data.progress.tried]]))
