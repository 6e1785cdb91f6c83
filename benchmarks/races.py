"""The races. In each, the first contestant is ours, and all must give the same answers."""

import json
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks import instances
from benchmarks.measure import PEERS, Entry, compiled, ours, peer

# The first seeds whose boards take the C program from 1 to 10 seconds.
_FIFTEEN_SEEDS = (1, 2, 4, 6, 14)
_FRAME_STEWART = {11: 65, 12: 81, 14: 113, 16: 161}  # OEIS A007664
_WIDE_SWAMPS = ("10 maps of 24", (24,), 3), ("10 maps of 30", (30,), 4)  # with their caps
_LOOPS = [
    ("Tchuka Ruma, 10 pits", "ruma", {"n": 10}),
    ("Sandpile, 4×4", "sandpile", {"n": 4}),
    ("Topswops, 10 cards", "topswops", {"n": 10, "rounds": 38}),
    ("Laser and mirrors, 8×8", "laser", {"n": 8, "wanted": 40}),
    ("SameGame, 8×8", "same", {"n": 8}),
]
_TOLLS = """
let toll(p) = (7 * p[0] * p[0] + 13 * p[1] * p[1] + 5 * p[0] * p[1]) % 11
state at: [(r, c) for r in 0..40 for c in 0..40] = (0, 0)
state fuel: int = 560
move step(d in directions) cost 1 + toll(at + d):
    at += d
    fuel -= 10 - toll(at)
never repeat at
always fuel >= 0
goal at == (40, 40)
"""


class Race(NamedTuple):
    title: str
    entries: dict[str, list[Entry]]  # for each contestant, one for each instance
    cap: float = 120
    repeats: int = 1
    known: object = None  # the published answer of a race with one instance


def swamp(folder: Path) -> Iterator[Race]:
    for title, sides, cap in ("30 maps of 14 to 18", (14, 16, 18), 2), *_WIDE_SWAMPS:
        maps = [_map(folder, side, 100 * side + i) for side in sides for i in range(10)]
        entries = {
            "ours": [_swamp(path) for path in maps],
            "clingo": [peer("swamp_clingo.py", path, 36) for path in maps],
        }
        yield Race(f"Swamp, {title} a side", entries, cap)


def wide(folder: Path) -> Iterator[Race]:
    path = _map(folder, 20, 20)
    entries = {
        "ours": [_swamp(path)],
        "clingo": [peer("swamp_clingo.py", path, 36)],
        "CP-SAT": [peer("swamp_cpsat.py", path, 36)],
    }
    yield Race("Swamp, 20×20", entries, cap=15, known=153)
    maps = [_map(folder, 40, 4000 + i) for i in range(5)]
    yield Race("Swamp, 5 maps of 40 a side", {"ours": [_swamp(path) for path in maps]}, cap=8)


def routes(folder: Path) -> Iterator[Race]:
    """A puzzle that each route method wins."""
    (tolls := folder / "tolls.rules").write_text(_TOLLS)
    solve_map = "solve", "swamp", "--set"
    wins = {
        "frontier search": ("Grid paths, count for n = 9", "count", "grid_paths", "--set", "n=9"),
        "cutting planes": ("Swamp, 30×30", *solve_map, f"map=@{_map(folder, 30, 30)}"),
        "branch and bound": ("Knight's tour, 50×50", "solve", "knights_tour", "--set", "size=50"),
        "walks": ("Cheapest route within a budget, 41×41", "solve", tolls),
        "neighbourhoods": (
            "Swamp, 100×100, a route of 2,000",
            *(*solve_map, f"map=@{_map(folder, 100, 100)}", "--target", 2000),
        ),
        "beam search": ("Swamp with `--strategy beam`", "solve", "swamp", "--strategy", "beam"),
    }
    for method, (title, *arguments) in wins.items():
        entry = ours(*arguments)
        if "--target" in arguments:
            entry = entry._replace(read=lambda text: (json.loads(text)["stopped_by"], None))
        switched_off = [sys.executable, str(PEERS.with_name("without.py")), method]
        without = entry._replace(command=switched_off + entry.command[3:])
        yield Race(title, {"ours": [entry], f"ours, without {method}": [without]}, cap=5)


def cpsat(folder: Path) -> Iterator[Race]:
    maps = [_map(folder, side, seed) for side in (10, 12, 14, 16) for seed in (side, 100 * side)]
    entries = {
        "ours": [_swamp(path, "--engine", "cpsat") for path in maps],
        "CP-SAT": [peer("swamp_cpsat.py", path, 36) for path in maps],
    }
    yield Race("Swamp with `--engine cpsat`, 8 maps of 10 to 16 a side", entries, cap=60)


def hanoi(folder: Path) -> Iterator[Race]:
    program = compiled("hanoi_bfs.c", folder)
    for discs, best in _FRAME_STEWART.items():
        entries = {"ours": [ours("solve", "hanoi", "--set", f"discs={discs}", "--set", "pegs=4")]}
        if discs == 11:
            entries["didppy"] = [peer("hanoi_didp.py", discs)]
        elif discs == 12:
            entries["C, hash table"] = [peer(program, discs)]
            entries["C, bitmap"] = [peer(program, discs, "bitmap")]
        yield Race(
            f"Hanoi, 4 pegs, {discs} discs", entries, repeats=3 if discs == 12 else 1, known=best
        )


def loops(_: Path) -> Iterator[Race]:
    for title, name, sizes in _LOOPS:
        settings = [word for size in sizes.items() for word in ("--set", "{}={}".format(*size))]
        entries = {
            "ours": [ours("solve", PEERS.with_name("loops") / f"{name}.rules", *settings)],
            "Python": [peer("loops_python.py", name, *sizes.values())],
        }
        yield Race(title, entries)


def pancakes(_: Path) -> Iterator[Race]:
    for size in 12, 14:
        stacks = [Random(seed).sample(range(1, size + 1), size) for seed in range(5)]
        entries = {
            "ours": [ours("solve", "pancakes", "--set", f"start={stack}") for stack in stacks],
            "Python, from both ends": [peer("two_way.py", ",".join(map(str, s))) for s in stacks],
        }
        yield Race(f"Pancakes, 5 stacks of {size}", entries, cap=60)


def fifteen(folder: Path) -> Iterator[Race]:
    yield _tiles(folder, [instances.fifteen(seed) for seed in _FIFTEEN_SEEDS])
    yield tile_sweep(folder, "seeded boards", [instances.fifteen(seed) for seed in range(100)])


def tile_sweep(folder: Path, title: str, boards: list[list[int]]) -> Race:
    """All the boards in one process, which starts with no pattern database."""
    grids, lines = folder / f"grids of {title}.txt", folder / f"lines of {title}.txt"
    rows = ([" ".join(map(str, b[row : row + 4])) for row in range(0, 16, 4)] for b in boards)
    grids.write_text("\n\n".join(map("\n".join, rows)))
    lines.write_text("\n".join(" ".join(map(str, board)) for board in boards))
    target = json.dumps([list(range(row, row + 4)) for row in range(0, 16, 4)])
    sweep = ours("sweep", "sliding", "--vary", f"start=@{grids}", "--set", f"target={target}")
    program = ["sh", "-c", 'exec "$0" < "$1"', str(compiled("tiles_pdb.c", folder)), str(lines)]

    def best_values(text: str) -> tuple[object, None]:
        found = json.loads(text)["rows"]
        return tuple(row["value"] if row["status"] == "optimal" else None for row in found), None

    entries = {
        "ours": [sweep._replace(read=best_values)],
        "C, 6-6-3 tables": [Entry(program, lambda text: (tuple(map(int, text.split())), None))],
    }
    return Race(f"15-puzzle, one sweep of {title} ({len(boards)})", entries)


def _tiles(folder: Path, boards: list[list[int]]) -> Race:
    program, goal = compiled("tiles_ida.c", folder), list(range(16))

    def square(board: list[int]) -> str:
        return json.dumps([board[row : row + 4] for row in range(0, 16, 4)])

    entries = {
        "ours": [
            ours(
                "solve", "sliding", "--set", f"start={square(b)}", "--set", f"target={square(goal)}"
            )
            for b in boards
        ],
        "C": [peer(program, ",".join(map(str, b)), ",".join(map(str, goal))) for b in boards],
    }
    return Race(f"15-puzzle, seeded boards ({len(boards)})", entries)


def queens(_: Path) -> Iterator[Race]:
    entries = {
        "ours": [ours("count", "queens", "--set", "n=13")],
        "clingo": [peer("queens_clingo.py", 13)],
        "python-constraint": [peer("queens_constraint.py", 13)],
        "CP-SAT": [peer("queens_cpsat.py", 13, "bool", "search_branching:FIXED_SEARCH")],
    }
    if shutil.which("minizinc"):
        command = shlex.split("minizinc --solver gecode -G std -a --non-unique -D n=13")
        model = str(PEERS / "queens_gecode.mzn")
        entries["Gecode"] = [Entry([*command, model], lambda text: (text.count("solution"), None))]
    yield Race("Queens, count for n = 13", entries, known=73712)  # OEIS A000170


def pentominoes(_: Path) -> Iterator[Race]:
    entries = {
        "ours": [ours("count", "pentominoes")],
        "miniexact": [peer("pentominoes_cover.py", 6, 10, "miniexact")],
    }
    yield Race("Pentominoes, count for 6×10", entries, known=4 * 2339)  # Haselgrove and Haselgrove


def paths(_: Path) -> Iterator[Race]:
    entries = {
        "ours": [ours("count", "grid_paths", "--set", "n=11")],
        "Graphillion": [peer("grid_paths_graphillion.py", 11)],
    }
    known = 182413291514248049241470885236  # OEIS A007764
    yield Race("Grid paths, count for n = 11", entries, repeats=3, known=known)


def start(_: Path) -> Iterator[Race]:
    for title, settings, best in ("", [], 11), (", n = 1000", ["n=1000", "seats=4"], 1997):
        arguments = [word for setting in settings for word in ("--set", setting)]
        importing = f"from ortools.sat.python import cp_model; print({best})"
        entries = {
            "ours": [ours("solve", "missionaries", *arguments, as_json=False)],
            "importing CP-SAT": [peer(sys.executable, "-c", importing)],
        }
        yield Race(f"Missionaries{title}", entries, repeats=9, known=best)


def sudoku(folder: Path) -> Iterator[Race]:
    (path := folder / "sudokus.txt").write_text("\n".join(instances.sudokus(10_000)))
    sweep = "sweep", "sudoku", "--vary", f"clues=@{path}"
    entries = {
        "ours": [ours(*sweep)],
        "ours, `--jobs 2`": [ours(*sweep, "--jobs", 2)],
        "CP-SAT loop": [peer("sudoku_cpsat.py", path)],
    }
    yield Race("Sweep of 10,000 Sudokus", entries, cap=600, known=10_000)


def _map(folder: Path, side: int, seed: int) -> Path:
    (path := folder / f"swamp{side}-{seed}.txt").write_text(instances.swamp_map(side, seed))
    return path


def _swamp(path: Path, *options: str) -> Entry:
    return ours("solve", "swamp", "--set", f"map=@{path}", *options)


RACES = {
    f.__name__: f
    for f in (
        start,
        swamp,
        wide,
        routes,
        cpsat,
        hanoi,
        loops,
        pancakes,
        fifteen,
        queens,
        pentominoes,
        paths,
        sudoku,
    )
}
