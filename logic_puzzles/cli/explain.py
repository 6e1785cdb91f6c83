"""`logic-puzzles explain`."""

from typing import Any

import click

from logic_puzzles.cli import console, options
from logic_puzzles.cli.console import Exit
from logic_puzzles.core.errors import Stopped
from logic_puzzles.core.insight import Explanation
from logic_puzzles.explaining import STATE_LIMIT, TIME_LIMIT, explain
from logic_puzzles.views import insights


@click.command("explain")
@options.model
@options.engine
@options.limits
@click.option(
    "--state-limit",
    type=click.IntRange(1),
    default=STATE_LIMIT,
    show_default=True,
    metavar="N",
    help="Explore at most so many states.",
)
@options.as_json
def command(model: str, settings: options.Settings, as_json: bool, **given: Any) -> Exit:
    """Say why a puzzle has no solution, or what its solutions are like.

    Its questions share the time limit, which is a minute unless you give one.
    """
    seconds = TIME_LIMIT if given["time_limit"] is None else given["time_limit"]
    budget = options.budget_of(given | {"time_limit": seconds})
    with console.Progress() as progress:
        try:
            puzzle = options.load(model, settings, budget)
        except Stopped as stop:
            found = Explanation(options.unstarted(stop.reason, budget), [f"reading it: {stop}"])
        else:
            given["time_limit"] = max(0.0, seconds - budget.elapsed)
            found = explain(puzzle, **given, **progress.hooks)
    if as_json:
        console.show_json(found.to_json())
    else:
        console.show(insights.explanation(found, console.width()))
    return console.exit_for(found.result)
