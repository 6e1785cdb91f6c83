"""Count the N-queens solutions with CP-SAT.

Usage: queens_cpsat.py N [bool|int [SatParameters text]]
"""

import sys

from ortools.sat.python import cp_model

n = int(sys.argv[1])
m = cp_model.CpModel()
if sys.argv[2:3] == ["int"]:
    q = [m.new_int_var(0, n - 1, "") for _ in range(n)]
    for slope in 0, 1, -1:
        m.add_all_different(q[i] + slope * i for i in range(n))
else:
    x = {(r, c): m.new_bool_var("") for r in range(n) for c in range(n)}
    for i in range(n):
        m.add_exactly_one(x[i, c] for c in range(n))
        m.add_exactly_one(x[r, i] for r in range(n))
    for d in range(2 * n - 1):
        m.add_at_most_one(v for (r, c), v in x.items() if r + c == d)
        m.add_at_most_one(v for (r, c), v in x.items() if r - c + n - 1 == d)
    m.add_decision_strategy(list(x.values()), cp_model.CHOOSE_FIRST, cp_model.SELECT_MAX_VALUE)


class Counter(cp_model.CpSolverSolutionCallback):
    count = 0

    def on_solution_callback(self):
        self.count += 1


solver, counter = cp_model.CpSolver(), Counter()
solver.parameters.merge_text_format(
    "num_workers:1 enumerate_all_solutions:true linearization_level:0"
)
solver.parameters.merge_text_format(" ".join(sys.argv[3:]))
solver.solve(m, counter)
print(counter.count)
