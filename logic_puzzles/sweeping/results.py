"""The file of a sweep's rows, as CSV or JSON Lines.

Every row ends with the number of its instance and the identity of its sweep. So a sweep can tell
which rows it has, whether the last was cut short, and whether the file is another's.
"""

from __future__ import annotations

import csv
import io
import json
import sys
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from logic_puzzles.core.errors import Place, PuzzleError, printable
from logic_puzzles.language.text import Text

Row = dict[str, Any]
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


class ResultsFile:
    """Appends rows after those in `earlier`. Nothing is written unless the file is this sweep's."""

    def __init__(self, path: str | PathLike[str], columns: Sequence[str], identity: str) -> None:
        self._path, self._columns, self._identity = Path(path), list(columns), identity
        if self._path.suffix.lower() not in (".csv", ".jsonl"):
            raise PuzzleError(
                f"cannot write results to {path}", hint="end its name in .csv or .jsonl"
            )
        self._is_csv = self._path.suffix.lower() == ".csv"
        self.earlier: dict[int, Row] = {}

    def __enter__(self) -> ResultsFile:
        try:
            self._file = open(self._path, "a+b")
        except OSError as error:
            raise PuzzleError(f"cannot write {self._path}: {error.strerror}") from None
        try:
            self._lock()
            self._resume()
        except BaseException:
            self._file.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, row: Row) -> None:
        values = [row[column] for column in self._columns]
        self._write(_csv_line(values) if self._is_csv else json.dumps(row))

    def _write(self, line: str) -> None:
        self._file.write(line.encode() + b"\n")
        self._file.flush()

    def _lock(self) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise PuzzleError(f"another sweep is writing {self._path}") from None

    def _resume(self) -> None:
        self._file.seek(0)
        content = self._file.read()
        *lines, last = Text(content.decode("utf-8-sig", "replace"), str(self._path)).lines()
        lines = [line for line in lines if line.text.strip()]
        if (
            self._is_csv
            and lines
            and lines[0].text.strip().replace('"', "") != _csv_line(self._columns)
        ):
            raise self._foreign(lines[0])
        for line in lines[self._is_csv :]:
            self._keep(line)
        if last.text.strip() and self._parse(last.text):
            self._keep(last)
            self._write("")
        elif lines or not last.text.strip():
            self._file.truncate(content.rfind(b"\n") + 1)  # a row that a kill cut short
        else:
            raise self._foreign(last)
        if self._is_csv and not lines:
            self._write(_csv_line(self._columns))

    def _keep(self, line: Place) -> None:
        row = self._parse(line.text)
        if row is None or row["sweep"] != self._identity:
            raise self._foreign(line)
        self.earlier[row["instance"]] = row

    def _parse(self, line: str) -> Row | None:
        row: Row
        try:
            if self._is_csv:
                row = dict(zip(self._columns, next(csv.reader([line], strict=True)), strict=True))
                row["value"] = int(row["value"]) if row["value"] else None
                row["seconds"], row["instance"] = float(row["seconds"]), int(row["instance"])
            else:
                row = json.loads(line)
            complete = list(row) == self._columns and len(row["sweep"]) == len(self._identity)
        except (ValueError, TypeError, csv.Error):
            return None
        return row if complete else None

    def _foreign(self, line: Place) -> PuzzleError:
        message = "this file holds something other than this sweep's results, and is left as it is"
        hint = "choose another file; to go on with a sweep, give the same rules, values and options"
        return PuzzleError(message, line, hint)


def _csv_line(values: Sequence[object]) -> str:
    line = io.StringIO()
    cells = [_inert(value) if isinstance(value, str) else value for value in values]
    csv.writer(line, lineterminator="").writerow(cells)
    return line.getvalue()


def _inert(text: str) -> str:
    """Text on one line that no spreadsheet takes for a formula, whatever it splits cells at."""
    parts = printable(text.replace("\n", " ").replace("\t", " ")).split(";")
    return ";".join("'" * p.lstrip(' "').startswith(_FORMULA_STARTS) + p for p in parts)
