"""The Python code that expressions are compiled to: its meaning, its limits and its source."""

from random import Random

import pytest
from oracle.loose_expressions import trial
from oracle.on_text import load_plain
from oracle.planting import planted

import logic_puzzles as lp
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.values import plain
from logic_puzzles.language import limits
from logic_puzzles.language.plain import writer


def constant(lines, budget=None, **parameters):
    puzzle = load_plain(f"{lines}\ngoal True", budget, **parameters)
    return plain(puzzle.evaluator.constants.named["x"])


def test_it_agrees_with_a_walk_of_the_tree():
    tallies = [trial(Random(seed)) for seed in range(25)]
    assert all(sum(tally[kind] for tally in tallies) > 100 for kind in ("values", "errors"))


@pytest.mark.parametrize(
    ("where", "right", "wrong", "first"),
    [
        ("operators:_bounds", "x.lo - y.hi", "x.lo - y.lo", 0),
        ("operators:look_up", "y.lo < 0", "False", 3),
        ("operators:slice_end", "has_minus or", "True or", 73),
        ("calls:_result", " and not has_state", "", 121),
        ("runtime:_place", "tb_lineno", "tb_lineno - 1", 0),
    ],
)
def test_a_planted_fault_is_found(where, right, wrong, first):
    """It starts with a seed that has caught the fault, and tries others if that no longer does."""
    with planted(f"language.plain.{where}", right, wrong), pytest.raises(AssertionError):
        for seed in first, *range(2000):
            trial(Random(seed))


def nested(pattern, innermost, levels):
    for level in range(levels):
        innermost = pattern.replace("#", str(level)).replace("@", innermost)
    return innermost


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[i0 + i90" + "".join(f" for i{k} in [{k}] " for k in range(91)) + "]", [90]),
        ("any(i > 1" + " for i in 1..2 if i" * 45 + ")", True),
        (nested("all(@ for i# in [n])", "i0 == n", 23), True),
        (nested("# if n // n == 0 else @", "7", 90), 7),
        (nested("(n // n and @)", "7", 45), 7),
        (f"[{'-' * 90}i for i in 1..n]", [1, 2]),
        ("[" + " + ".join(["i"] * 2000) + " for i in 1..n]", [2000, 4000]),
    ],
    ids=["clauses", "early exit", "loops", "choices", "conditions", "signs", "terms"],
)
def test_it_nests_deeper_than_python_does(text, expected):
    assert constant(f"param n = 2\nlet x = {text}") == expected


def test_an_error_keeps_its_place_in_a_part_that_is_compiled_apart():
    text = "let x = [1 // i" + " for i in [0]" * 40 + "]"
    with pytest.raises(lp.PuzzleError, match="divides by zero") as caught:
        constant(f"{text}\nlet y = x[0]\nparam z = y")
    assert caught.value.place[1:3] == (1, 10)


def test_one_file_meets_values_of_many_shapes():
    text = "param xs = []\nlet twice(v) = [v + v for _ in 1..1][0]\nlet x = [twice(v) for v in xs]"
    kinds = [1, 2**100, 2**900, 2**2000, "a", "a" * 99, [1], ["a"], [[1]], [True], [2**100], []]
    for values in [*([each] for each in kinds), kinds, [[[[[[[1]]]]]]], [["a" * 99]], [7]]:
        assert constant(text, xs=values) == [value + value for value in values]


@pytest.mark.parametrize("source", ["1..900000", "xs", "text"])
def test_a_loop_with_no_slow_step_looks_at_the_clock(source, monkeypatch):
    text = f'let xs = [1] * 900000\nlet text = "a" * 900000\nlet x = all(i for i in {source})'
    monkeypatch.setattr("logic_puzzles.language.plain.meter._LOOK_EVERY", -1)
    budget, looks = Budget(), []
    budget.check = lambda: looks.append(1)
    assert constant(text, budget) and 900 <= len(looks) < 1000


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("[i for i in 1..200 for j in 1..200]", "the items of a collection"),
        ("[0" + " for i in [0]" * 13 + " for i in 1..999" * 4 + "]", "the items of a collection"),
        ("[(i, i, i, i, i) for i in 1..9000]", "the items within"),
        ("[[j for j in 1..200] for i in 1..200]", "the items within"),
        ('[s + s for s in ["abcdefgh"] for i in 1..2000]', "the items within"),
        ("[xs + xs for xs in [list(1..6000)]]", "the items of a collection"),
        ("[i * i for i in [10 ** 500]]", "the digits"),
        ("[i + i for i in [5 * 10 ** 999]]", "the digits"),
        ("[i ** 5 for i in [10 ** 200]]", "the digits"),
        ("sum(i for i in [10 ** 999] * 10)", "the digits"),
    ],
)
def test_a_limit_holds_where_the_shapes_are_known(text, limit, monkeypatch):
    monkeypatch.setattr(limits, "ITEMS", 10_000)
    monkeypatch.setattr(limits, "NESTED_ITEMS", 30_000)
    with pytest.raises(lp.PuzzleError, match=limit):
        constant(f"let x = {text}")


def test_the_source_has_nothing_of_the_file_in_it(monkeypatch):
    sources = []
    monkeypatch.setattr(writer, "_remembered", lambda x: sources.append(x) or writer._compiled(x))
    lines = 'let mine(own) = [own + "__import__" for été in 1..4711]\nlet x = len(mine("exec"))'
    assert constant(lines) == 4711
    words = "mine", "own", "import", "été", "4711", "exec"
    assert sources and not [word for word in words if word in "".join(sources)]
