"""Seeded instances."""

import random

import logic_puzzles as lp


def swamp_map(side: int, seed: int) -> str:
    """42% healing, 53% poison and 5% enemies, with S and G one cell in from opposite corners."""
    draw = random.Random(seed)
    rows = [draw.choices("+-#", [42, 53, 5], k=side) for _ in range(side)]
    rows[1][1], rows[-2][-2] = "S", "G"
    return "\n".join(map("".join, rows)) + "\n"


def fifteen(seed: int) -> list[int]:
    """A random board from which the tiles can be slid into 0, 1, ..., 15."""
    draw = random.Random(seed)
    while True:
        board = draw.sample(range(16), 16)
        inversions = sum(a > b for i, a in enumerate(board) for b in board[i:])
        if (inversions + sum(divmod(board.index(0), 4))) % 2 == 0:
            return board


def sudokus(count: int, seed: int = 1) -> list[str]:
    """Shuffles of twenty puzzles that have one solution and no clue to spare."""
    draw = random.Random(seed)
    minimal = [_minimal_sudoku(draw) for _ in range(20)]
    return [_shuffled(minimal[i % len(minimal)], draw) for i in range(count)]


def _minimal_sudoku(draw: random.Random) -> str:
    first_row = "".join(draw.sample("123456789", 9))
    solution = lp.solve(lp.load("sudoku", clues=_shuffled(first_row + "." * 72, draw))).solution
    assert solution
    clues = "".join(map(str, solution.states[0]["digit"].values()))
    for cell in draw.sample(range(81), 81):
        fewer = clues[:cell] + "." + clues[cell + 1 :]
        if lp.count(lp.load("sudoku", clues=fewer)) == 1:
            clues = fewer
    return clues


def _shuffled(clues: str, draw: random.Random) -> str:
    def order() -> list[int]:
        return [3 * band + i for band in draw.sample(range(3), 3) for i in draw.sample(range(3), 3)]

    rows, columns = order(), order()
    digits = str.maketrans("123456789", "".join(draw.sample("123456789", 9)))
    return "".join(clues[9 * r + c] for r in rows for c in columns).translate(digits)
