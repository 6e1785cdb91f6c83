"""Map reader and route checker shared by the swamp models."""

GAIN = {"+": 1, "-": -1, "S": 0, "G": 0}


def read(path):
    """Return (gain, neighbours, start, goal); open cells are numbered from 0."""
    with open(path) as f:
        cells = {
            (r, c): ch
            for r, row in enumerate(f.read().split())
            for c, ch in enumerate(row)
            if ch != "#"
        }
    index = {cell: i for i, cell in enumerate(cells)}
    chars = list(cells.values())
    near = [
        [index[q] for q in ((r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c)) if q in index]
        for r, c in cells
    ]
    return [GAIN[ch] for ch in chars], near, chars.index("S"), chars.index("G")


def follow(step, start, goal):
    """Turn a successor mapping into the list of cells from start to goal."""
    route = [start]
    while route[-1] != goal:
        route.append(step[route[-1]])
    return route


def dies_at(route, gain, hp):
    """Index of the first cell of the route where HP reaches 0, or None."""
    for i, cell in enumerate(route):
        hp += gain[cell]
        if hp <= 0:
            return i
    return None
