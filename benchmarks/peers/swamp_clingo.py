"""Poison swamp in clingo. Usage: swamp_clingo.py MAP HP [clingo options]

The HP rule starts relaxed and is tightened only while the optimum is fatal.
"""

import itertools
import sys

import clingo
import swamp_map

PROGRAM = """
{ go(U,V) : arc(U,V) } = 1 :- on(U), not goal(U).
{ on(V) } :- gain(V,_).
on(V) :- start(V).
on(V) :- goal(V).
:- on(V), not start(V), not 1 { go(U,V) : arc(U,V) } 1.
:- go(U,V), not on(V).
:- go(U,V), go(V,U).
reach(V) :- start(V).
reach(V) :- reach(U), go(U,V).
:- on(V), not reach(V).
#minimize { 1,V : gain(V,1), not on(V); 1,V : gain(V,-1), on(V) }.
#show go/2.

% HP is followed from the start for as long as it stays at or below cap.
hp(V,h) :- start(V), h <= cap.
hp(V,H+D) :- hp(U,H), go(U,V), gain(V,D), 0 < H, H+D <= cap.
:- hp(_,0).
"""
gain, near, start, goal = swamp_map.read(sys.argv[1])
hp = int(sys.argv[2])
options = sys.argv[3:] or ["--opt-strategy=usc", "--configuration=trendy"]
facts = [f"start({start}). goal({goal}). #const h={hp}."]
facts += [f"gain({v},{d})." for v, d in enumerate(gain)]
facts += [f"arc({u},{v})." for u, vs in enumerate(near) for v in vs if u != goal and v != start]
for cap in itertools.count(hp - 1):
    ctl = clingo.Control(["-Wnone", "-c", f"cap={cap}", *options])
    ctl.add("base", [], " ".join(facts) + PROGRAM)
    ctl.ground([("base", [])])
    found = []
    ctl.solve(on_model=lambda model, found=found: found.append(model.symbols(shown=True)))
    if not found:
        print("infeasible")
        break
    step = {a.arguments[0].number: a.arguments[1].number for a in found[-1]}
    route = swamp_map.follow(step, start, goal)
    if swamp_map.dies_at(route, gain, hp) is None:
        print(hp + sum(gain[v] for v in route))
        break
