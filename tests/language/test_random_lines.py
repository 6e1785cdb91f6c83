"""Random expressions and moves, in every state: Python, the plain evaluator and the grounder agree.

`oracle/long_run.py` runs many more of them.
"""

import re
from collections import Counter
from random import Random

import pytest
from oracle import phrases
from oracle.one_line import trial
from oracle.planting import planted

from logic_puzzles.language.builtins import BUILTINS

CASES = 300


def test_the_three_readings_agree():
    tally = sum((trial(Random(seed)) for seed in range(CASES)), Counter())
    assert tally["ground"] > 0.8 * CASES and tally["meaningful"] > 0.5 * CASES, tally


def test_every_built_in_has_a_template():
    templates = [
        *phrases.FORMS.values(),
        *phrases.ATOMS.values(),
        *map(str, phrases.VARIABLES.values()),
    ]
    called = set(re.findall(r"(\w+)\(", " ".join(templates)))
    assert set(BUILTINS) - called == {"placements"}  # whose arguments are always constants


@pytest.mark.parametrize(
    ("where", "right", "wrong", "finding", "first"),
    [
        (
            "language.ground.sequences:from_end",
            "expr.le(position, -1)",
            "expr.le(position, 0)",
            "the ground form",
            356,
        ),
        (
            "language.ground.comparison:_lexicographic",
            "b.length), -1)",
            "b.length), 0)",
            "the ground form",
            362,
        ),
        (
            "language.plain.translation:NodeTranslator._on_choice",
            "node.args[::2]",
            "node.args[::-2]",
            "Python gives",
            3,
        ),
    ],
)
def test_a_planted_fault_is_found(where, right, wrong, finding, first):
    """It starts with a seed that has caught the fault, and tries others if that no longer does."""
    with planted(where, right, wrong), pytest.raises(AssertionError, match=finding):
        for seed in first, *range(2000):
            trial(Random(seed))
