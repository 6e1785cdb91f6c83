"""Constants that a rule file works out, against the same code in Python.

Each case is written twice, in the same way, and the two must give the same `answer`.
"""

from collections.abc import Callable, Iterator
from time import process_time
from typing import Any

import logic_puzzles as lp

_REPEATS = 3  # of which the quickest counts
_PUZZLE = "param result = answer\nunknown x: bool\n"

# The work, its rules, and its Python. Both read `n`, which has the value that follows the work.
CASES: list[tuple[str, int, str, str]] = [
    (
        "Primes by trial division",
        8000,
        """
let is_prime(k) = all(k % d != 0 for d in 2..k - 1)
let answer = len([k for k in 2..n if is_prime(k)])
""",
        """
def is_prime(k): return all(k % d != 0 for d in range(2, k))
answer = len([k for k in range(2, n + 1) if is_prime(k)])
""",
    ),
    (
        "Primes by a sieve",
        150_000,
        """
let composite = {p * k for p in 2..400 for k in p..n // p}
let answer = len([k for k in 2..n if k not in composite])
""",
        """
composite = {p * k for p in range(2, 401) for k in range(p, n // p + 1)}
answer = len([k for k in range(2, n + 1) if k not in composite])
""",
    ),
    (
        "Neighbours in a word ladder",
        5000,
        """
let letters = "abcdefghijklmnopqrstuvwxyz"
let spelt(k) = letters[k % 26] + letters[k // 26 % 26] + letters[k // 676 % 26] + "s"
let words = {spelt(k * 7) for k in 1..n}
let variants(w) = [w[:i] + c + w[i + 1:] for i in 0..len(w) - 1 for c in letters]
let near = {w: [v for v in variants(w) if v in words and v != w] for w in words}
let answer = sum(len(near[w]) for w in words)
""",
        """
letters = "abcdefghijklmnopqrstuvwxyz"
def spelt(k): return letters[k % 26] + letters[k // 26 % 26] + letters[k // 676 % 26] + "s"
words = {spelt(k * 7) for k in range(1, n + 1)}
def variants(w): return [w[:i] + c + w[i + 1:] for i in range(len(w)) for c in letters]
near = {w: [v for v in variants(w) if v in words and v != w] for w in words}
answer = sum(len(near[w]) for w in words)
""",
    ),
    (
        "Placements of a pentomino",
        80,
        """
let board = {(r, c) for r in 1..n for c in 1..n}
let shape = [(0, 1), (0, 2), (1, 0), (1, 1), (2, 1)]
let flips = [[(a * r, b * c) for r, c in shape] for a in [1, -1] for b in [1, -1]]
let turns = flips + [[(c, r) for r, c in s] for s in flips]
let places = [{p + d for d in s} for s in turns for p in board if all(p + d in board for d in s)]
let answer = len(places)
""",
        """
board = {(r, c) for r in range(1, n + 1) for c in range(1, n + 1)}
shape = [(0, 1), (0, 2), (1, 0), (1, 1), (2, 1)]
flips = [[(a * r, b * c) for r, c in shape] for a in [1, -1] for b in [1, -1]]
turns = flips + [[(c, r) for r, c in s] for s in flips]
places = [
    {(r + i, c + j) for i, j in s}
    for s in turns for r, c in board if all((r + i, c + j) in board for i, j in s)
]
answer = len(places)
""",
    ),
    (
        "Even permutations",
        10,
        """
let grown(starts) = [p + [k] for p in starts for k in 1..n if k not in p]
let inversions(p) = sum(p[i] > p[j] for j in 0..len(p) - 1 for i in 0..j - 1)
let answer = len([p for p in grown(grown(grown(grown(grown([[]]))))) if inversions(p) % 2 == 0])
""",
        """
def grown(starts): return [p + [k] for p in starts for k in range(1, n + 1) if k not in p]
def inversions(p): return sum(p[i] > p[j] for j in range(len(p)) for i in range(j))
answer = len([p for p in grown(grown(grown(grown(grown([[]]))))) if inversions(p) % 2 == 0])
""",
    ),
    (
        "A table of distances",
        22,
        """
let board = [(r, c) for r in 1..n for c in 1..n]
let apart(p, q) = abs(p[0] - q[0]) + abs(p[1] - q[1])
let distance = {(p, q): apart(p, q) for p in board for q in board}
let answer = sum(max(distance[p, q] for q in board) for p in board)
""",
        """
board = [(r, c) for r in range(1, n + 1) for c in range(1, n + 1)]
def apart(p, q): return abs(p[0] - q[0]) + abs(p[1] - q[1])
distance = {(p, q): apart(p, q) for p in board for q in board}
answer = sum(max(distance[p, q] for q in board) for p in board)
""",
    ),
]


def rows() -> Iterator[list[str]]:
    """Rows of: the work, the seconds of processor time to load it and in Python, and the ratio."""
    for title, size, rules, python in CASES:
        ours, answer = _quickest(_by_rules, rules, size)
        theirs, expected = _quickest(_by_python, python, size)
        if answer != expected:
            raise RuntimeError(f"{title}: the answers differ: {answer} and {expected}")
        yield [title, f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.1f}"]


def _quickest(work: Callable[[str, int], object], text: str, size: int) -> tuple[float, object]:
    runs = []
    for repeat in range(_REPEATS):
        began = process_time()
        answer = work(f"{text}# {repeat}\n", size)  # another text, of which nothing is remembered
        runs.append(process_time() - began)
    return min(runs), answer


def _by_rules(text: str, size: int) -> object:
    return lp.parse(f"param n = {size}{text}{_PUZZLE}").source.parameters[-1].value


def _by_python(text: str, size: int) -> object:
    names: dict[str, Any] = {"n": size}
    exec(text, names)
    return names["answer"]
