"""Solve a file of Sudokus, one a line, with CP-SAT. Prints how many have a solution."""

import sys
from pathlib import Path

from ortools.sat.python import cp_model

ROWS = [[9 * r + c for c in range(9)] for r in range(9)]
BOXES = [
    [top + 9 * r + c for r in range(3) for c in range(3)]
    for top in (0, 3, 6, 27, 30, 33, 54, 57, 60)
]
GROUPS = [*ROWS, *zip(*ROWS), *BOXES]

solver = cp_model.CpSolver()
solver.parameters.num_workers = 1
solver.parameters.merge_text_format(" ".join(sys.argv[2:]))
solved = 0
for line in Path(sys.argv[1]).read_text().split():
    model = cp_model.CpModel()
    digit = [model.new_int_var(*((1, 9) if c == "." else (int(c), int(c))), "") for c in line]
    for group in GROUPS:
        model.add_all_different(digit[i] for i in group)
    solved += solver.solve(model) == cp_model.OPTIMAL
print(solved)
