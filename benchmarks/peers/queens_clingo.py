"""Count the N-queens solutions with clingo. Usage: queens_clingo.py N [clingo options]"""

import sys

import clingo

PROGRAM = """
{ q(R,1..n) } = 1 :- R = 1..n.
{ q(1..n,C) } = 1 :- C = 1..n.
:- D = 2..2*n, 2 { q(R,D-R) : R = 1..n }.
:- D = 1-n..n-1, 2 { q(R,R-D) : R = 1..n }.
"""
ctl = clingo.Control(["0", "-c", f"n={sys.argv[1]}", *sys.argv[2:]])
ctl.add("base", [], PROGRAM)
ctl.ground([("base", [])])
ctl.solve()
print(int(ctl.statistics["summary"]["models"]["enumerated"]))
