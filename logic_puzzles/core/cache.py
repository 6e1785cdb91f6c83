"""What is slow to make and safe to lose, kept on disk. A file that is damaged is a miss."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_DIGEST = hashlib.sha256().digest_size


def entry(name: str, *facts: object) -> Path:
    """Where a thing is kept, given all that it depends on."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.environ.get("LOGIC_PUZZLES_CACHE") or Path(home, "logic-puzzles")
    return Path(folder, f"{name}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:24]}")


def read(path: Path) -> bytes | None:
    with suppress(OSError):
        sealed = path.read_bytes()
        if sealed[:_DIGEST] == _seal(path, sealed[_DIGEST:]):
            return sealed[_DIGEST:]
    return None


def write(path: Path, content: bytes) -> None:
    """Other processes see the old file or the new one. Failing to write is no error."""
    draft = path.with_suffix(f".{os.urandom(8).hex()}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            draft.write_bytes(_seal(path, content) + content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def making(path: Path) -> Iterator[None]:
    """Waits for any other process that is making the same thing, where files can be locked."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                fcntl.flock(stack.enter_context(open(f"{path}.lock", "a")), fcntl.LOCK_EX)
        yield


def _seal(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()
