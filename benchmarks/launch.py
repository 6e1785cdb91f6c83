"""Runs `CAP COMMAND...`, then prints its seconds and its peak megabytes on a line of their own.

A process's peak counts the memory of the one that started it, so this one is kept small.
"""

import os
import signal
import sys
import time

cap, *command = sys.argv[1:]
silence = (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)
began = time.perf_counter()
child = os.posix_spawnp(command[0], command, os.environ, file_actions=[silence])
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGTERM))
signal.setitimer(signal.ITIMER_REAL, float(cap))
peak = os.wait4(child, 0)[2].ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
signal.setitimer(signal.ITIMER_REAL, 0)
print(f"\n{time.perf_counter() - began} {peak}")
