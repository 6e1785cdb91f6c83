"""Count the N-queens solutions with python-constraint2. Usage: queens_constraint.py N"""

import sys
from itertools import combinations

from constraint import FunctionConstraint, OptimizedBacktrackingSolver, Problem

n = int(sys.argv[1])
problem = Problem(OptimizedBacktrackingSolver(forwardcheck=True))
problem.addVariables(range(n), range(n))
for i, j in combinations(range(n), 2):
    problem.addConstraint(
        FunctionConstraint(lambda a, b, d=j - i: a != b and abs(a - b) != d), (i, j)
    )
print(sum(1 for _ in problem.getSolutionIter()))
