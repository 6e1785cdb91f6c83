"""Worker processes, as an executor in which a death fails one task and no other.

Run as a module, this is the worker: it answers each pickled call on standard input with a pickled
result on standard output.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from logic_puzzles.core.processes import start_module


class Workers(ThreadPoolExecutor):
    """Each thread hands its tasks to a process of its own, and replaces that if it dies."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, pickle.dumps((fn, args, kwargs)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Abandons the work in hand."""
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.kill()
        super().shutdown(cancel_futures=True)
        for process in self._processes.values():
            _bury(process)

    def _call(self, task: bytes) -> Any:
        with self._lock:
            if self._closed:
                raise ChildProcessError("the workers have been stopped")
            if (thread := threading.get_ident()) not in self._processes:
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
                self._processes[thread] = start_module(__name__, **pipes)
            process = self._processes[thread]
        assert process.stdin and process.stdout
        try:
            process.stdin.write(task)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            with self._lock:
                del self._processes[thread]
            raise ChildProcessError(f"its worker died, with exit code {_bury(process)}") from None


def _bury(process: "subprocess.Popen[bytes]") -> int:
    process.kill()
    with suppress(OSError), process:  # closing a pipe to the dead may fail
        pass
    return process.wait()


def _serve() -> None:
    tasks: SimpleQueue[Any] = SimpleQueue()
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints is no result

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(sys.stdin.buffer))
        finally:  # the sweep has gone, so even work in hand is of no use
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, args, kwargs = tasks.get()
        pickle.dump(function(*args, **kwargs), results)
        results.flush()


if __name__ == "__main__":
    _serve()
