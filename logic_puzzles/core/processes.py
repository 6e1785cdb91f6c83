"""Starts one of the package's modules in a Python process of its own."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any


def start_module(module: str, *arguments: str, **streams: Any) -> "subprocess.Popen[bytes]":
    """The process imports what this one does, and does not hear the terminal's Ctrl-C."""
    path = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
        start_new_session=True,
        **streams,
    )
