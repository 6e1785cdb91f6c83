"""When a kernel moves from the interpreter to machine code."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from logic_puzzles.core.errors import Unsupported
from logic_puzzles.core.run import Run
from logic_puzzles.jit.memory import Memory
from logic_puzzles.jit.primitives import Routine

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

    from logic_puzzles.jit.loader import MachineCode

MORE = 0
_SLICE = 0.02  # seconds that one call of a kernel should take
_PATIENCE = 0.05  # seconds between two looks at the limits, while a call goes on for longer
_MOST_LANES = 1024
_LOAD_AFTER = 0.06  # seconds of interpreting that pay for loading LLVM
_BUILD_AFTER = 0.03  # of one kernel, that pay for compiling it if the cache does not have it
_FIRST_FUEL = 2  # little, since one state may have many thousands of moves

Data = TypeVar("Data", bound=tuple[Any, ...])
Kernel = Callable[[Any, int], int]

# The time that this process has spent interpreting, so that many small puzzles add up.
_interpreted: defaultdict[Kernel, float] = defaultdict(float)

_this_thread = threading.local()  # its `lent` is the seconds that other threads have worked for it


def work_time() -> float:
    """As `time.thread_time`, with the kernels that other threads have run in this one's place."""
    return time.thread_time() + getattr(_this_thread, "lent", 0.0)


class Machine:
    """The kernels of one run. A machine may be driven by one thread at a time."""

    def __init__(self, run: Run) -> None:
        self.memory = Memory(run.budget)
        self.native = False  # whether the last call ran in machine code
        # If it is set, every call gets this fuel. A search then takes one course in every run,
        # since the order of its work may depend on where it is paused.
        self.steady_fuel = 0
        self._run = run
        self._spent = self._foreseen = 0.0
        self._fuel: dict[tuple[Kernel, bool], int] = {}
        self._routines: dict[Routine, MachineCode] = {}
        self._pool: ThreadPoolExecutor | None = None

    def foresee(self, seconds: float) -> None:
        """Says how long the interpreter would take over one unit of fuel, if that may be long."""
        self._spent += seconds
        self._foreseen = seconds

    def finish(self, kernel: Callable[[Data, int], int], data: Data) -> int:
        """Calls the kernel until it returns something other than `MORE`."""
        while (code := self.advance(kernel, data)) == MORE:
            pass
        return code

    def advance(self, kernel: Callable[[Data, int], int], data: Data) -> int:
        """Checks the limits, then calls the kernel once, for some tens of milliseconds at most."""
        return self.advance_each(kernel, [data])[0]

    def advance_each(self, kernel: Callable[[Data, int], int], lanes: Sequence[Data]) -> list[int]:
        """As `advance`, for several parts of one search, each on its own thread if it is native."""
        self._run.budget.check()
        native = self._native(kernel, lanes[0])
        self.native = native is not None
        fuel = self._fuel.get((kernel, self.native), _FIRST_FUEL * (64 if native else 1))
        fuel, began = self.steady_fuel or fuel, time.perf_counter()
        if native and any(routine.halt for routine in self._routines):
            codes = self._watched(native, lanes, fuel)
        elif native and len(lanes) > 1:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(len(lanes) - 1) as pool:
                others = [pool.submit(native, data, fuel) for data in lanes[1:]]
                codes = [native(lanes[0], fuel), *(other.result() for other in others)]
        else:
            codes = [(native or kernel)(data, fuel) for data in lanes]
        took = time.perf_counter() - began
        if MORE in codes or took > _SLICE:
            scale = min(4.0, _SLICE / max(took, 1e-6))
            self._fuel[kernel, self.native] = max(1, min(int(fuel * scale), 1 << 40))
        if not native:
            self._spent += took
            _interpreted[kernel] += took
        return codes

    def _watched(self, native: Kernel, lanes: Sequence[Data], fuel: int) -> list[int]:
        """Leaves the lanes to other threads, so that this one sees the time limit and Ctrl-C."""
        from concurrent.futures import ThreadPoolExecutor, wait

        def timed(data: Data) -> tuple[int, float]:
            began = time.thread_time()
            return native(data, fuel), time.thread_time() - began

        # Its threads are kept, since a new one may wait long for a core. They end with the machine.
        self._pool = self._pool or ThreadPoolExecutor(_MOST_LANES)
        calls = []
        try:
            for data in lanes:
                calls.append(self._pool.submit(timed, data))
            while wait(calls, _PATIENCE).not_done:
                self._run.budget.check_time()
        except BaseException:
            for routine in self._routines:
                if routine.halt:
                    routine.halt[0] = -1
            self._pool.shutdown()
            self._pool = None
            raise
        _this_thread.lent = getattr(_this_thread, "lent", 0.0) + calls[0].result()[1]
        return [call.result()[0] for call in calls]

    def _native(self, kernel: Kernel, data: tuple[Any, ...]) -> Kernel | None:
        """The kernel in machine code, if that is worth having and is ready."""
        tier = self._run.options.tier
        forced = tier == "native"
        is_due = sum(_interpreted.values()) + self._foreseen > _LOAD_AFTER
        if tier == "interpreter" or not (forced or is_due):
            return None
        from logic_puzzles.jit import datatypes, loader

        leaves = datatypes.leaves(data) if datatypes.has_routines(type(data)) else ()
        routines = [value for kind, value in leaves if kind is Routine]
        if not forced and self._spent < sum(routine.compile_seconds for routine in routines) / 4:
            return None
        run, own = self._run, loader.kernel_code(kernel)
        if (forced or _interpreted[kernel] > _BUILD_AFTER) and own.build(draft=not forced):
            if run.options.notify:
                run.options.notify("compiling a search loop for this machine; this is done once")
        for routine in routines:
            if routine not in self._routines:
                self._routines[routine] = loader.routine_code(routine)
        codes = [own, *(self._routines[routine] for routine in routines)]
        while not all(code.ready() for code in codes):
            if not forced:
                return None
            if failure := next(filter(None, (code.failure for code in codes)), None):
                raise Unsupported(f"machine code is unavailable: {failure}")
            run.budget.check()
            time.sleep(0.01)
        return lambda lane, fuel: own.call(lane, fuel, self._routines)
