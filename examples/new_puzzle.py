"""Write a puzzle of your own: toads and frogs that must swap the ends of a strip."""

import logic_puzzles as lp

RULES = """
# Each animal goes only forwards: one cell, or in a jump over one of the other kind.
param n = 3                      # toads, and as many frogs
let strip = 0..2 * n
state facing[i in strip]: -1..1 = 1 if i < n else -1 if i > n else 0
move hop(i in strip, by in 1..2) when facing[i] != 0:
    let way = facing[i]
    when facing[i + way * by] == 0 and (by == 1 or facing[i + way] == -way)
    facing[i], facing[i + way * by] = 0, way
goal all(facing[i] == -1 for i in 0..n - 1) and facing[n] == 0
"""

for n in range(1, 6):
    puzzle = lp.parse(RULES, n=n)
    print(f"{n} a side: {lp.solve(puzzle).value} moves, in {lp.count(puzzle)} ways")
