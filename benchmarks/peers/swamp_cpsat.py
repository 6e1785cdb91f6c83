"""Poison swamp as a CP-SAT circuit with optional nodes."""

import argparse
from itertools import pairwise

import swamp_map
from ortools.sat.python import cp_model

ap = argparse.ArgumentParser(description=__doc__)
ap.add_argument("map")
ap.add_argument("hp", type=int)
ap.add_argument("--workers", type=int, default=8)
ap.add_argument("--lin", type=int, default=2, help="linearization_level")
ap.add_argument("--hp-rule", choices=["lazy", "eager", "nogood"], default="lazy")
ap.add_argument("--no-pairs", action="store_true", help="omit the two-cycle inequalities")
ap.add_argument("--parity", action="store_true", help="state the parity of the objective")
ap.add_argument("--core", action="store_true", help="core-guided search with no LP")
ap.add_argument("--params", default="", help="more SatParameters, in text format")
ap.add_argument("--limit", type=float, default=float("inf"), help="seconds for each solve")
args = ap.parse_args()
gain, near, start, goal = swamp_map.read(args.map)
cells = range(len(gain))

m = cp_model.CpModel()
on = [m.new_bool_var("") for _ in cells]
arc = {(u, v): m.new_bool_var("") for u in cells for v in near[u] if u != goal and v != start}
m.add_circuit(
    [(u, v, x) for (u, v), x in arc.items()]
    + [(v, v, ~on[v]) for v in cells]
    + [(goal, start, True)]
)
if not args.no_pairs:  # redundant, but they tighten the LP: an edge is used once, by a visited cell
    for (u, v), x in arc.items():
        if (v, u) in arc:
            m.add_at_most_one(x, arc[v, u], ~on[u])
total = args.hp + sum(gain[v] * on[v] for v in cells)
if args.parity:  # the grid is bipartite, so every route ends with the same parity of HP
    depth, queue = {start: 0}, [start]
    for u in queue:
        for v in near[u]:
            if v not in depth:
                depth[v] = depth[u] + 1
                queue.append(v)
    even = 2 * m.new_int_var(0, args.hp + len(gain), "") + (args.hp + depth.get(goal, 0) - 1) % 2
    m.add(total == even)
    total = even
m.maximize(total)


def add_hp_rule():
    """hp[v] is at least 1 and at most the HP really held on cell v."""
    hp = [m.new_int_var(1, args.hp + gain.count(1), "") for _ in cells]
    m.add(hp[start] == args.hp)
    for (u, v), x in arc.items():
        m.add(hp[v] <= hp[u] + gain[v]).only_enforce_if(x)


if args.hp_rule == "eager":
    add_hp_rule()
solver = cp_model.CpSolver()
solver.parameters.num_workers = args.workers
solver.parameters.linearization_level = 0 if args.core else args.lin
solver.parameters.optimize_with_core = args.core
solver.parameters.max_time_in_seconds = args.limit
solver.parameters.merge_text_format(args.params)
while True:
    status = solver.solve(m)
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        print("infeasible" if status == cp_model.INFEASIBLE else "unknown")
        break
    best = round(solver.objective_value)
    route = swamp_map.follow({u: v for (u, v), x in arc.items() if solver.value(x)}, start, goal)
    death = swamp_map.dies_at(route, gain, args.hp)
    if death is None:
        print(solver.status_name(status), "bound", round(solver.best_objective_bound))
        print(best)
        break
    m.add(total <= round(solver.best_objective_bound))
    if args.hp_rule == "lazy":
        add_hp_rule()
    else:  # forbid just the fatal prefix
        m.add_bool_or([~arc[e] for e in pairwise(route[: death + 1])])
