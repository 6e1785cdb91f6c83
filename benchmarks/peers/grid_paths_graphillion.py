"""Count the paths between opposite corners of a grid with Graphillion. Usage: PROGRAM SQUARES"""

import sys

from graphillion import GraphSet

side = int(sys.argv[1]) + 1
edges = []
for v in range(side * side):
    edges += [(v, v + 1)] * (v % side < side - 1) + [(v, v + side)] * (v < side * (side - 1))
GraphSet.set_universe(edges, traversal="as-is")  # row order keeps the frontier narrow
print(GraphSet.paths(0, side * side - 1).len())
