"""Towers of Hanoi with 4 pegs in didppy, blind. Usage: hanoi_didp.py DISCS [SOLVER]"""

import sys

import didppy as dp

n = int(sys.argv[1])
m = dp.Model()
# A peg is a bit mask of its discs; top[mask] is the bit of the smallest one.
masks = m.add_object_type(number=2**n + 1)
peg = [m.add_element_var(object_type=masks, target=t) for t in (2**n - 1, 0, 0, 0)]
top = m.add_element_table([2**n] + [x & -x for x in range(1, 2**n)])
for i, a in enumerate(peg):
    for j, b in enumerate(peg):
        if i != j:
            m.add_transition(
                dp.Transition(
                    name=f"{i} to {j}",
                    cost=1 + dp.IntExpr.state_cost(),
                    preconditions=[top[a] < top[b]],
                    effects=[(a, a - top[a]), (b, b + top[a])],
                )
            )
m.add_base_case([peg[3] == 2**n - 1])
m.add_dual_bound(0)
name = sys.argv[2] if len(sys.argv) > 2 else "BreadthFirstSearch"
options = {"keep_all_layers": True} if name in ("BreadthFirstSearch", "CABS") else {}
result = getattr(dp, name)(m, quiet=True, **options).search()
print("expanded", result.expanded)
print(result.cost if result.is_optimal else "not proven")
