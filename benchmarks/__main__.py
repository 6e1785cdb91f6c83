"""Runs the benchmarks, checks every answer, and prints the figures as Markdown."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

from benchmarks import chart, constants, growth, loading, pencil, races, setting, steps, suite
from benchmarks.measure import CACHE, Measure

_RACES = races.RACES | {"setting": setting.races}
_PARTS = [*_RACES, "growth", "first", "constants", "steps", "grades"]


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(_PARTS))
@click.option("--chart", "picture", type=Path, help="Draw the races in this PNG file.")
@click.option("--tiles", type=Path, help="Race in a sweep of 15-puzzles: 16 numbers end each line.")
@click.option("--pencil", "boards", type=Path, help="Race on the pencil puzzles in this folder.")
@click.option("--loading", "cases", type=Path, help="Time the loading of the cases in this folder.")
@click.option("--suite", "unbundled", type=Path, help="Time the rule files in this folder.")
@click.option("--sokoban", "levels", type=Path, help="Time each Sokoban level in this file.")
@click.option("--methods", is_flag=True, help="Run that suite again without each derived method.")
def main(
    parts: Sequence[str],
    picture: Path | None,
    tiles: Path | None,
    boards: Path | None,
    cases: Path | None,
    unbundled: Path | None,
    levels: Path | None,
    methods: bool,
) -> None:
    """Run the PARTS, or all of them. Leave the machine otherwise idle."""
    parts = parts or ([] if tiles or boards or cases or unbundled or levels else _PARTS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ[CACHE] = str(folder / "cache")
        chosen = [race for part in parts if part in _RACES for race in _RACES[part](folder)]
        if tiles:
            starts = [list(map(int, line.split()[-16:])) for line in tiles.read_text().splitlines()]
            chosen.append(races.tile_sweep(folder, tiles.stem, starts))
        if boards:
            chosen += pencil.races(boards)
        ratios: list[tuple[str, float]] = []
        headings = ["Work", "Program", "Seconds", "Over ours", "Peak MB", "Over ours", "Unproved"]
        _print(headings, (row for race in chosen for row in _race(race, ratios)))
        if "growth" in parts:
            _print(["What grows", "Size", "Seconds", "Peak MB", "Answer"], growth.growth(folder))
        if "first" in parts:
            _print(["Command", "First run, s", "Second run, s"], growth.first_runs(folder))
        if "constants" in parts:
            _print(["Constant", "Ours, s", "Python, s", "Over Python"], constants.rows())
        if "steps" in parts:
            headings = ["Puzzle", "Steps", "Seconds", "Median hint, s", "Slowest hint, s"]
            _print(headings, steps.times())
        if "grades" in parts:
            _print(["Made by", "Its level", "Easy", "Medium", "Hard"], steps.grades())
        if cases:
            _print(["Instance", "Size", "Seconds to load", "Variables"], loading.rows(cases))
        if levels:
            headings = ["Model", "Levels", "Median, s", "Slowest, s", "Over 1 s"]
            _print(headings, suite.sokoban(levels))
        if unbundled:
            runs = [(row, row.measure()) for row in suite.read(unbundled)]
            _print(["Puzzle (answer)", "Seconds", "Peak MB", "Derived"], suite.times(runs))
            if methods:
                _print(["Switched off", "Puzzle (answer)", "With", "Without"], suite.losses(runs))
    if picture:
        chart.draw(ratios, picture)


def _race(race: races.Race, ratios: list[tuple[str, float]]) -> Iterator[list[str]]:
    runs = {
        name: [entry.measure(race.cap, race.repeats) for entry in entries]
        for name, entries in race.entries.items()
    }
    for instance in zip(*runs.values()):
        answers = {run.answer for run in instance} | {race.known}
        if len(answers - {None}) > 1:
            raise click.ClickException(f"{race.title}: the answers differ: {answers}")
    our_seconds, our_megabytes = _totals(runs["ours"])
    for name, measures in runs.items():
        seconds, megabytes = _totals(measures)
        if not name.startswith("ours"):
            ratios.append((f"{race.title.replace('`', '')}: {name}", seconds / our_seconds))
        yield [
            race.title if name == "ours" else "",
            name,
            f"{seconds:.2f}",
            f"{seconds / our_seconds:.2f}",
            f"{megabytes:.0f}",
            f"{megabytes / our_megabytes:.2f}",
            str(sum(run.answer is None for run in measures) or ""),
        ]


def _totals(measures: Sequence[Measure]) -> tuple[float, float]:
    return sum(run.seconds for run in measures), max(run.megabytes for run in measures)


def _print(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for number, row in enumerate(rows):
        if number == 0:
            click.echo(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
        click.echo(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
