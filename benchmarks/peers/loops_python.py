"""The puzzles of `../loops` by plain breadth-first search. Usage: loops_python.py NAME SIZE..."""

import sys
from itertools import count, product

STEPS = (-1, 0), (1, 0), (0, -1), (0, 1)


def fewest_moves(start, successors, is_goal):
    layer, seen = {start}, {start}
    for moves in count():
        if not layer or any(map(is_goal, layer)):
            return moves if layer else None
        layer = {after for state in layer for after in successors(state)} - seen
        seen |= layer


def neighbours(n):
    """For each cell of a square board, by its number."""
    return [
        [(r + i) * n + c + j for i, j in STEPS if 0 <= r + i < n and 0 <= c + j < n]
        for r, c in product(range(n), repeat=2)
    ]


def ruma(n):
    def successors(state):
        for at in filter(state.__getitem__, range(n)):
            pits = list(state)
            while True:
                hand, pits[at] = pits[at], 0
                for _ in range(hand):
                    pits[at := (at + 1) % (n + 1)] += 1
                if at == n:
                    yield tuple(pits)
                if at == n or pits[at] == 1:
                    break

    return fewest_moves((4,) * n + (0,), successors, lambda pits: pits[n] == 4 * n)


def sandpile(n):
    near = neighbours(n)

    def successors(state):
        for first in range(n * n):
            grains, falling = list(state), [first]
            for at in falling:
                grains[at] = (grains[at] + 1) % 4
                if not grains[at]:
                    falling += near[at]
            yield tuple(grains)

    return fewest_moves(
        (2,) * n * n, successors, lambda g: g[0] == g[n + 1] == g[-1] == 0 and g[n - 1] == 1
    )


def topswops(n, rounds):
    def successors(cards):
        return ((*cards[:i], cards[i + 1], cards[i], *cards[i + 2 :]) for i in range(n - 1))

    def lasts(cards):
        score = 0
        while (top := cards[0]) != 1:
            cards, score = cards[top - 1 :: -1] + cards[top:], score + 1
        return score >= rounds

    return fewest_moves(tuple(range(1, n + 1)), successors, lasts)


def laser(n, wanted):
    cells = product(range(n), repeat=2)
    mirrors = [(r, c) for r, c in cells if (r * r + 2 * c * c + r * c) % 5 in (1, 2)]
    bits = {cell: 1 << number for number, cell in enumerate(mirrors)}

    def lights(turned):
        r, c, i, j, lit = 0, 0, 0, 1, set()
        while 0 <= r < n and 0 <= c < n:
            lit.add((r, c))
            if bit := bits.get((r, c)):
                i, j = (-j, -i) if turned & bit else (j, i)
            r, c = r + i, c + j
        return len(lit) >= wanted

    return fewest_moves(0, lambda turned: (turned | bit for bit in bits.values()), lights)


def same(n):
    near = neighbours(n)

    def successors(state):
        done = set()
        for first in range(n * n):
            if state[first] and first not in done:
                tiles, patch = list(state), [first]
                for at in patch:
                    patch += [q for q in near[at] if state[q] == state[first] and q not in patch]
                    tiles[at] = 0
                done.update(patch)
                if len(patch) > 1:
                    for c in {at % n for at in patch}:
                        tiles[c::n] = sorted(tiles[c::n], key=bool)
                    yield tuple(tiles)

    cells = product(range(n), repeat=2)
    start = tuple((r * r + 3 * c + r * c * c + c // 2) % 7 % 3 + 1 for r, c in cells)
    return fewest_moves(start, successors, lambda tiles: tiles.count(0) >= n * n - 1)


if __name__ == "__main__":
    found = globals()[sys.argv[1]](*map(int, sys.argv[2:]))
    print("infeasible" if found is None else found)
