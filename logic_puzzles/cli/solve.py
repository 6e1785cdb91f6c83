"""`logic-puzzles solve`."""

from typing import Any

import click

from logic_puzzles import api
from logic_puzzles.cli import console, options
from logic_puzzles.cli.console import Exit
from logic_puzzles.cli.printers import JsonPrinter, Printer, TextPrinter
from logic_puzzles.core.errors import Stopped
from logic_puzzles.core.result import Result, Solution
from logic_puzzles.core.run import Options, Run


@click.command("solve")
@options.model
@options.every
@options.optimal
@options.engine
@options.search
@options.as_json
def command(
    model: str, settings: options.Settings, every: bool, optimal: bool, as_json: bool, **given: Any
) -> Exit:
    """Find the best solution, or prove that there is none."""
    printer = (JsonPrinter if as_json else TextPrinter)(every)
    with console.Progress() as progress:
        chosen, budget = Options(**given, **progress.hooks), options.budget_of(given)
        try:
            run = Run(options.load(model, settings, budget), chosen, budget)
        except Stopped as stop:
            result = options.unstarted(stop.reason, budget, chosen.engine)
        else:
            result = _search(run, printer, progress, every, optimal)
    printer.finish(result)
    return console.exit_for(result)


def _search(
    run: Run, printer: Printer, progress: console.Progress, every: bool, optimal: bool
) -> Result:
    def each(solution: Solution) -> None:
        progress.wipe()
        printer.add(solution)

    try:
        return api.collect(run, optimal, each) if every else api.search(run)
    except api.Interrupted as interrupted:
        return interrupted.result
