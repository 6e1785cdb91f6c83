"""The table of engines. Each is imported only when it runs."""

from importlib import import_module
from typing import cast

from logic_puzzles.core.errors import PuzzleError, Unsupported, did_you_mean
from logic_puzzles.core.run import Engine

ENGINES = {
    "backtracking": "logic_puzzles.engines.backtracking",
    "cpsat": "logic_puzzles.engines.cpsat",
    "constraint": "logic_puzzles.engines.constraint",
}


def engine_named(name: str) -> Engine:
    if name == "auto":
        return cast(Engine, import_module("logic_puzzles.engines.auto"))
    if name not in ENGINES:
        hint = did_you_mean(name, ENGINES) or f"choose from auto, {', '.join(ENGINES)}"
        raise PuzzleError(f"there is no engine `{name}`", hint=hint)
    try:
        return cast(Engine, import_module(ENGINES[name]))
    except ImportError as error:
        raise Unsupported(f"the {name} engine is unavailable: {error}") from error
