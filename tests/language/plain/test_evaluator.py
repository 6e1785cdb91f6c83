"""Single expressions and moves in the plain evaluator, its errors and its limits."""

import pytest
from oracle.on_text import load_plain, state_of

import logic_puzzles as lp
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.errors import Stopped
from logic_puzzles.core.puzzle import Action
from logic_puzzles.core.values import Set, literal, plain
from logic_puzzles.language import limits
from logic_puzzles.language.builtins import BUILTINS
from logic_puzzles.language.plain.puzzle import Made

PRELUDE = '''
param t: table(int) = """
1 - 3
4 5 6
"""
let board = cells(t)
let cube = [(x, y, z) for x in 0..2 for y in 0..2 for z in 0..2]
state a[i in 0..3]: 0..9 = i + 1
state b[r in 0..1, c in 0..1]: 0..9 = 2 * r + c
state s: subsets(1..5) = {4, 2}
state stack: lists("xy", 0..3) = ["x"]
state n: int = 0
'''


def value(text):
    puzzle = load_plain(f"{PRELUDE}goal {text}")
    node = puzzle.goals[0]
    return puzzle.evaluator.defined(node, None, puzzle.at(puzzle.start()))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("s", "{2, 4}"),
        ("(a[-1], a[1:-1], a[n - 1:2], a[:n - 1])", "(4, [2, 3], [1, 2], [])"),
        ("(b[1], b[-1, 0], b[1][0], b == [[0, 1], [2, 3]])", "([2, 3], 2, 2, True)"),
        (
            "(t[1], t[0, 2], t[-1][-1], len(t), len(t[0]), 3 in t[0])",
            "([4, 5, 6], 3, 6, 2, 3, True)",
        ),
        ("set(board) - filled(t)", "{(0, 1)}"),
        ("index([5, 7, 7], 7)", "1"),
        ("sorted([(1, n), (0, 5), (0, n)])", "[(0, 0), (0, 5), (1, 0)]"),
        ("(1, 1) + sum(d for d in directions if n)", "(1, 1)"),
        ("[0..1] == [[0, 1]]", "True"),
        ("({1, 99} in subsets(1..5000), {0} in subsets(1..5000))", "(True, False)"),
        ("list(lists(0..1, 1..2))", "[[0], [1], [0, 0], [0, 1], [1, 0], [1, 1]]"),
        ("str([lists(0..1, 2), subsets([7])])", '"[lists([0, 1], [2]), subsets([7], [0, 1])]"'),
        ("subsets([3, 1, 2], 2)[-1]", "{1, 2}"),
        ("neighbours((1, 1), board)", "[(1, 2), (1, 0), (0, 1)]"),
        ("around((0, 1), board)", "[(0, 0), (0, 2), (1, 0), (1, 1), (1, 2)]"),
        ("edges([(1, 0), (0, 0), (0, 1)])", "{{(0, 0), (0, 1)}, {(0, 0), (1, 0)}}"),
        ("(ray((1, 0), right, board), ray((0, 0), right, filled(t)))", "([(1, 1), (1, 2)], [])"),
        ("(region(3, 1..4, [(1, 3), {3, 9}, {9, 2}]), region(7, 1..4, []))", "({1, 3}, {})"),
        ("[connected(x) for x in [[], filled(t), [(0, 0), (1, 1)]]]", "[True, True, False]"),
        ("[loop(edges(x)) for x in [[], board, board[:2] + board[3:5]]]", "[False, False, True]"),
        ("loop([(1, 2), (2, 3), (3, 1), (4, 5), (5, 6), (6, 4)])", "False"),
        ("loop([(1, 2), (2, 1)])", "False"),
        (
            "[circuit(x) for x in [[1, 2, 0], [1, 0, 2], [1, 2, 1], [0]]]",
            "[True, False, False, True]",
        ),
        ("len(placements([(0, 0), (0, 1), (1, 0)], board))", "8"),
        # A twisted tetracube has 12 turns, without its mirror image, and each fits in 8 places.
        ("len(placements([(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1)], cube))", "96"),
    ],
)
def test_value(text, expected):
    assert literal(value(text)) == expected


@pytest.mark.parametrize(
    ("text", "message", "column"),
    [
        ("1 + a[n - 1]", "`a[n - 1]` is undefined: there is no index -1", 10),
        ("1 + t[0, 1]", "no value at (0, 1)", 10),
        ("1 + sum(t[0])", "the row is blank at 1", 10),
        ("1 + index(a, 0)", "0 is not among the items", 10),
        ("[1 // (i - 2) for i in a]", "it divides by zero", 7),
        ('0 or (1 + "a")', "`+` cannot take a number and a string", 11),
        ("[x for x in n]", "a collection should stand here", 18),
        ("[x for x, y in [(1, 2, 3)]]", "2 values are wanted here, and 3 given", 13),
        ("ray((0, 0), (0, 0), board)", "is no step", 6),
        ("loop([(1, 2, 3)])", "a link has two nodes", 6),
        ("{[1]}", "a list cannot be in a set", 6),
    ],
)
def test_an_error_names_its_place(text, message, column):
    with pytest.raises(lp.PuzzleError) as caught:
        value(text)
    assert message in caught.value.message
    assert (caught.value.place.line, caught.value.place.column) == (13, column)


def outcome(body):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    puzzle = load_plain(f"{PRELUDE}move m:\n{lines}goal True")
    made = puzzle.attempt(puzzle.at(start := puzzle.start()), Action("m", ()))
    assert start == puzzle.start()
    if not isinstance(made, Made):
        return made.reason
    changed = {name: x for name, x in made.state.items() if x != start[name]}
    return {k: list(x.values()) if isinstance(x, dict) else plain(x) for k, x in changed.items()}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("a = reversed(a)", {"a": [4, 3, 2, 1]}),
        ("a[1:], a[-4] = a[:-1], a[-1]", {"a": [4, 1, 2, 3]}),
        ("a, b = b, a", {"a": [0, 1, 2, 3], "b": [1, 2, 3, 4]}),
        ("b[0], b[1] = b[1], b[0]", {"b": [2, 3, 0, 1]}),
        ("let same = a\nsame[0] = 7\nn = a[0]", {"a": [7, 2, 3, 4], "n": 7}),
        ("s |= {3}", {"s": (2, 3, 4)}),
        ('stack += ["y"]\nstack[0] = stack[-1]', {"stack": ["y", "y"]}),
        ("while n < 99:\n  n += 2\n  if n > 4:\n    break", {"n": 6}),
        ("for x in a:\n  for y in a:\n    n += 1\n    break", {"n": 4}),
        ("a[0] = 99\na[0] = 5", {"a": [5, 2, 3, 4]}),
        ("stack = stack * 4", '`stack` would be ["x", "x", "x", "x"], outside its domain'),
        ("b[1, 0] = 10", "`b[1, 0]` would be 10, outside its domain"),
        ("a[:2] = [1]", "`a[:2]` is undefined: 2 items are wanted here, and 1 given"),
        ("n = 1\nwhen n == 0", "`when n == 0` is false"),
    ],
)
def test_move(body, expected):
    assert outcome(body) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [("while True: n += 1", "the rounds of a `while` loop"), ("n = 10 ** 16", "overflow: `n`")],
)
def test_a_move_that_passes_a_limit_is_an_error(body, message):
    with pytest.raises(lp.PuzzleError, match=message):
        outcome(body)


def test_choices_follow_the_state():
    puzzle = load_plain(
        "state s: subsets(1..3) = {}\nmove m(x in s, y in s - {x}): s -= {x}\ngoal s"
    )
    world = puzzle.at(state_of(puzzle, [Set([1, 3])]))
    assert [action.label for action in puzzle.actions(world)] == ["m(1, 3)", "m(3, 1)"]
    assert "2 is not in `s - {x}`" in puzzle.attempt(world, Action("m", (1, 2))).reason


def test_a_sub_expression_takes_its_free_names():
    puzzle = load_plain("let k = 10\nlet f(x, y) = [x * k + i for i in 1..y]\ngoal True")
    body = puzzle.root.args[1].args[2]
    assert puzzle.evaluator.compiler.facts(body).free == {"x", "y"}
    assert puzzle.evaluator.evaluate(body, {"x": 2, "y": 2}) == [21, 22]


def test_what_is_remembered_follows_the_instance_and_the_state():
    text = "param k = 1\nstate a[0..1]: 0..9 = 0\nlet f(xs) = sum(xs) + len([k] * k)\n"
    text += "move m:\n  a[0] = f(a)\n  a[1] = f(a)\ngoal True"
    for k in 1, 2:
        puzzle = load_plain(text, k=k)
        assert puzzle.attempt(puzzle.at(puzzle.start()), Action("m", ())).state["a"][1] == 2 * k


def test_calls_that_multiply_at_each_level_are_memoised():
    lets = "".join(f"let f{i + 1}(x) = f{i}(x) + f{i}(x) + f{i}(x) + f{i}(x)\n" for i in range(18))
    puzzle = load_plain(f"let f0(x) = x\n{lets}let k = f18(1)\ngoal True")
    assert puzzle.evaluator.constants.named["k"] == 4**18


def test_an_assert_gives_its_message():
    with pytest.raises(lp.PuzzleError, match="3 is odd"):
        load_plain('param n = 3\nassert n % 2 == 0, str(n) + " is odd"\ngoal True')


def test_the_number_of_arguments_comes_from_the_signature():
    arity = {name: entry.arity for name, entry in BUILTINS.items()}
    assert (arity["abs"], arity["list"], arity["region"]) == (range(1, 2), range(2), range(2, 4))
    assert all(arity.values()) and 99 in arity["zip"]


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("[0] * 10 ** 12", "the items of a collection"),
        ('"ab" * 10 ** 12', "the items of a collection"),
        ("[i for i in 1..10 ** 30]", "the items of a collection"),
        ("[[0] * 10000] * 2000", "the items within a collection"),
        ("list(subsets(1..100))", "the items of a collection"),
        ("list(lists(1..9, 99))", "the items of a collection"),
        ("[[i] * 900000 for i in 1..1000]", "the megabytes"),
        ("[" * 25 + "]" * 25, "collections within collections"),
        ("9 ** 9 ** 9", "the digits of a number"),
        ("product(1..10000)", "the digits of a number"),
        ("all(i + j for i in 1..99999 for j in 1..3 if all(k for k in [i] * 9))", "the seconds"),
    ],
)
def test_a_limit_holds(text, limit, monkeypatch):
    monkeypatch.setattr(limits, "MEGABYTES", 20)
    monkeypatch.setattr(limits, "SECONDS", 0.05 if limit == "the seconds" else limits.SECONDS)
    with pytest.raises(lp.PuzzleError, match=limit) as caught:
        load_plain(f"let x = {text}\ngoal True")
    assert caught.value.place.line == 1


def test_a_budget_stops_it():
    with pytest.raises(Stopped):
        load_plain("let x = all(i for i in 1..9999 for j in 1..9999)\ngoal True", Budget(0.01))
