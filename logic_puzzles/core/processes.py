"""The package's modules as Python processes of their own, and messages to and from them."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any


def start_module(module: str, *arguments: str, **streams: Any) -> "subprocess.Popen[bytes]":
    """Runs its `main`, with this process's imports and out of reach of the terminal's Ctrl-C."""
    path = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {module} import main; main()", *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
        start_new_session=True,
        **streams,
    )


def start_partner(module: str) -> "subprocess.Popen[bytes]":
    """A process that is sent pickles and sends them back; its module calls `channel`."""
    return start_module(module, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def send(stream: IO[bytes] | None, message: object) -> None:
    assert stream
    stream.write(pickle.dumps(message))
    stream.flush()


def receive(process: "subprocess.Popen[bytes]") -> Any:
    """The partner's next message. Raises `EOFError` if it has died."""
    assert process.stdout
    try:
        return pickle.load(process.stdout)
    except pickle.UnpicklingError as error:
        raise EOFError from error


def bury(process: "subprocess.Popen[bytes]") -> int:
    """Ends a partner, and gives its exit code."""
    process.kill()
    with suppress(OSError), process:  # closing a pipe to the dead may fail
        pass
    return process.wait()


def channel() -> tuple[Callable[[], Any], Callable[[object], None]]:
    """In a partner: functions to receive and to send. It ends the moment that its parent does."""
    inbox: SimpleQueue[Any] = SimpleQueue()
    outbox = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints is no message

    def listen() -> None:
        try:
            while True:
                inbox.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    return inbox.get, partial(send, outbox)
