"""`logic-puzzles generate`."""

from pathlib import Path
from time import monotonic
from typing import Any, get_args

import click

from logic_puzzles.batch.generate import Difficulty, GenerateInterrupted, PuzzleSet, generate
from logic_puzzles.cli import console, options, outputs, signals
from logic_puzzles.cli.console import Exit
from logic_puzzles.core.errors import Stopped, printable
from logic_puzzles.core.files import write_whole
from logic_puzzles.core.options import Tier
from logic_puzzles.core.words import plural


@click.command("generate")
@options.model
@click.option("--clues", metavar="NAME", help="The table to fill, if the model has several.")
@click.option("--size", metavar="ROWSxCOLUMNS", help="By default, that of its present value.")
@click.option("--count", type=int, default=1, metavar="N", help="Make so many puzzles.")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same puzzles.")
@click.option("--symmetric", is_flag=True, help="Keep the pattern of clues the same upside down.")
@click.option(
    "--difficulty",
    type=click.Choice(get_args(Difficulty)),
    help="Keep only the puzzles to which `explain --steps` gives this grade.",
)
@click.option(
    "--allow-spare",
    is_flag=True,
    help="Keep the clues that an easy or a medium grade needs, even if uniqueness does not.",
)
@outputs.option("--out", "Write the collection to this file, in place of printing it.")
@outputs.option("--html", "Write a page to print, with the answers after the puzzles.")
@click.option("--jobs", type=int, default=1, metavar="N", help="Use so many processes.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.tier
@options.time_and_memory
@options.as_json
def command(
    model: str,
    settings: options.Settings,
    out: Path | None,
    html: Path | None,
    as_json: bool,
    **given: Any,
) -> Exit:
    """Make puzzles that have exactly one solution, and no clue to spare.

    The limits are for the whole set. If it is stopped, it keeps the puzzles that it has made.
    """
    outputs.spare_inputs(model, settings, out, html)
    wanted, began = given["count"], monotonic()
    budget = options.budget_of(given)
    sheet = html and _SheetWriter(html, outputs.PageTime(budget), given["tier"])
    if given["time_limit"] is not None:
        given["time_limit"] = budget.deadline - budget.began
    with console.Progress() as line:

        def progress(made: PuzzleSet) -> None:
            if sheet:
                sheet.draw(made)
            if not line.hooks["progress"]:
                return
            seconds, done = monotonic() - began, f"{len(made.puzzles):,} of {wanted:,} made"
            parts = f"{seconds:.0f} s", done, plural(made.attempts, "attempt"), made.activity
            line.show(seconds, ", ".join(filter(None, parts)))

        try:
            made = generate(model, fixed=settings, out=out, progress=progress, **given)
        except GenerateInterrupted as stop:
            made = stop.made
    with signals.deferred():
        if as_json:
            console.show_json(made.to_json())
        elif made.puzzles and not out:
            console.show(str(made))
    if made.stopped_by:
        why = made.note or Stopped(made.stopped_by)
        console.tell(printable(f"made {len(made.puzzles):,} of {plural(wanted, 'puzzle')}: {why}"))
        if made.advice:
            console.tell(f"hint: {made.advice}")
    if out and made.puzzles:
        console.tell(printable(f"wrote {plural(len(made.puzzles), 'puzzle')} to {out}"))
    if sheet:
        sheet.write(made)
    return console.exit_when_stopped(made.stopped_by) if made.stopped_by else Exit.OK


class _SheetWriter:
    """Draws each puzzle as soon as it is made, so that a stopped run has its sheet at once."""

    def __init__(self, path: Path, time: outputs.PageTime, tier: Tier) -> None:
        from logic_puzzles.views.sheet import PuzzleSheet

        self._path, self._time, self._sheet = path, time, PuzzleSheet(tier)

    def draw(self, made: PuzzleSet) -> None:
        self._sheet.catch_up(made, self._time.left(made.stopped_by))

    def write(self, made: PuzzleSet) -> None:
        if made.stopped_by == "interrupt":  # which may have come while a puzzle was being drawn
            self.draw(made)
        if drawn := len(self._sheet):
            write_whole(self._path, [self._sheet.html(made)])
            console.tell(printable(f"wrote a sheet of {plural(drawn, 'puzzle')} to {self._path}"))
        else:
            console.tell("No page was written, as no puzzle had been drawn yet.")
