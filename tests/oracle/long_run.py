"""Long runs of the random tests: `python -m oracle.long_run KIND FIRST STOP`, from `tests/`.

KIND is `lines` (expressions and moves), `texts` (files with sets, lists and loops), `regions`,
`loops` (rolled ones), `compiled` (the plain evaluator's code), `puzzles` (each on `auto`, half on
another setting too) or `every-setting`.

Each seed from FIRST up to STOP is one case. So a run can be split, carried on from
the last seed that it printed, or repeated for one failure.
"""

import sys
from collections import Counter
from random import Random
from time import process_time

from oracle import loops, loose_expressions, one_line, regions, trial, whole_text

KINDS = {"lines": (one_line.trial, 1000), "puzzles": (trial.quick_trial, 500)}
KINDS["texts"] = (
    lambda random: whole_text.trial(random, ("backtracking", "cpsat", "constraint")),
    200,
)
KINDS["regions"] = lambda random: regions.trial(random, ("backtracking", "cpsat")), 200
KINDS["loops"] = lambda random: loops.trial(random, ("backtracking", "cpsat")), 200
KINDS["compiled"] = loose_expressions.trial, 1000
KINDS["every-setting"] = trial.trial, 100


def main(kind, first, stop):
    (attempt, report_every), tally = KINDS[kind], Counter()
    for seed in range(first, stop):
        try:
            tally += attempt(Random(seed))
        except AssertionError as error:
            tally["FAILED"] += 1
            print(f"seed {seed} FAILED: {error}", flush=True)
        if (seed + 1) % report_every == 0:
            print(
                f"next seed {seed + 1}; {tally['FAILED']} failed; {process_time():.0f} s",
                flush=True,
            )
    print(dict(sorted(tally.items())))
    return tally["FAILED"] > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
