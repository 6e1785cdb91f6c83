"""Limits on time and memory. All long work checks them many times a second."""

import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from time import monotonic

from logic_puzzles.core.errors import PuzzleError, Stopped

MEGABYTE = 1 << 20
_LOOK_EVERY = 0.02  # seconds between readings of the memory in use
_FIRST_LOOK = 0.1  # a small puzzle ends before it has paid to import psutil
_SHARE = 0.75  # of the memory available, taken when the user sets no limit
_DASK_KILLS_AT = 0.95  # of a worker's memory limit
_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For each version of Linux's control groups, the files with a group's cap and with its use, and the
# prefix of the keys in `memory.stat` that count its sub-groups too.
_CGROUP_V1 = "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
_CGROUP_V2 = "memory.max", "memory.current", ""


class Budget:
    """The time and the memory, counted from now, that a piece of work may add."""

    def __init__(self, seconds: float | None = None, megabytes: float | None = None) -> None:
        check_limits(seconds, megabytes)
        self.began = monotonic()
        self.deadline = math.inf if seconds is None else self.began + seconds
        self.cancelled = False  # another thread may set this
        self.on_tick: Callable[[], object] = lambda: None
        self._ceiling = None if megabytes is None else _resident() + megabytes * MEGABYTE
        self._next_look = self.began + (_FIRST_LOOK if megabytes is None else 0)

    @property
    def elapsed(self) -> float:
        return monotonic() - self.began

    def check(self) -> None:
        """Raises `Stopped` past a limit. It is cheap: call it at least every 50 ms."""
        now = monotonic()
        if now >= self.deadline:
            raise Stopped("time_limit")
        if self.cancelled:
            raise Stopped("cancelled")
        if now >= self._next_look:
            self._next_look = now + _LOOK_EVERY
            self.reserve(0)
            self.on_tick()

    def check_time(self, grace: float = 0.0) -> None:
        """As `check`, for work that can be neither paused nor taken up again."""
        if monotonic() >= self.deadline + grace:
            raise Stopped("time_limit")
        if self.cancelled:
            raise Stopped("cancelled")

    def room(self) -> float:
        """The bytes that may still be taken."""
        used = _resident()
        if self._ceiling is None:
            self._ceiling = used + _SHARE * _available()
        return self._ceiling - used

    def reserve(self, size: int) -> None:
        """Raises `Stopped` unless so many more bytes fit."""
        if size > self.room():
            raise Stopped("memory_limit")


def check_limits(seconds: float | None, megabytes: float | None) -> None:
    """Refuses a limit that is negative, or is not a number."""
    for name, limit in ("time", seconds), ("memory", megabytes):
        if limit is not None and not limit >= 0:
            raise PuzzleError(f"the {name} limit must be 0 or more, not {limit}")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _resident() -> int:
    import psutil

    return psutil.Process().memory_info().rss


def _available() -> float:
    """The free memory, within the caps that a container, `ulimit` or Dask puts on this process."""
    import psutil

    process = psutil.Process()
    memory = process.memory_info()
    free: list[float] = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        free += _free_in_cgroups(memory.rss)
        if (address_space := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free.append(address_space - memory.vms)
    if dask := sys.modules.get("distributed"):
        with suppress(ValueError):  # this is not a worker's task
            if limit := dask.get_worker().memory_manager.memory_limit:
                free.append(_DASK_KILLS_AT * limit - memory.rss)
    return min(free)


def _free_in_cgroups(resident: int) -> Iterator[int]:
    """What is left under the cap of this process's control group, and of each group above it."""
    memberships = ["0::/", "1:memory:/"]  # a container sees its own group at the root
    with suppress(OSError):
        memberships = _OWN_CGROUPS.read_text().splitlines()
    for _, controllers, path in (line.split(":", 2) for line in memberships):
        if controllers and "memory" not in controllers.split(","):
            continue
        root, files = (_CGROUPS / "memory", _CGROUP_V1) if controllers else (_CGROUPS, _CGROUP_V2)
        group = Path(path.lstrip("/"))
        for folder in group, *group.parents:
            with suppress(OSError, ValueError):  # it is not there, or its cap is "max"
                yield _free_in_cgroup(root / folder, *files, resident)


def _free_in_cgroup(folder: Path, cap: str, use: str, prefix: str, resident: int) -> int:
    """Other processes count against the cap too. Cached files do not, as they can be dropped."""
    limit, used = int((folder / cap).read_text()), resident
    with suppress(OSError, ValueError, KeyError):
        stat = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
        cached = sum(int(stat[f"{prefix}{kind}_file"]) for kind in ("active", "inactive"))
        used = int((folder / use).read_text()) - cached
    return limit - used
