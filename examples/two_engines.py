"""Backtracking against CP-SAT. They share the rules and nothing else, so they check each other."""

import logic_puzzles as lp

for name in "missionaries", "bridge", "swamp", "sudoku":
    comparison = lp.compare(lp.load(name), engines=["backtracking", "cpsat"])
    print(name, "- they agree" if comparison.agree else "- THEY DISAGREE")
    for result in comparison.results:
        value, (seconds, nodes) = "" if result.value is None else result.value, result.stats
        print(
            f"  {result.engine:13} {result.status:8} {value:>3} {seconds:7.3f} s {nodes:8,} nodes"
        )
