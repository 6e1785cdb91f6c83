"""Sets, lists, loops and varying choices, as a user meets them.

The answers of the files in `rules/` are from a separate, brute-force interpreter.
"""

from itertools import product
from math import comb
from pathlib import Path

import pytest

import logic_puzzles as lp
from logic_puzzles.analysis.play import Game
from logic_puzzles.core import expr
from logic_puzzles.core.graphs import RegionSize
from logic_puzzles.core.schemas import has_schemas
from logic_puzzles.language.builtins import BUILTINS

RULES = Path(__file__).parent / "rules"
ENGINES = ["backtracking", "cpsat", "constraint"]
COUNTS = {"slitherlink": 3, "masyu": 2, "nurikabe": 2, "hashi": 2, "hitori": 7, "fillomino": 3}
COUNTS |= {"akari": 4, "shikaku": 1}
BEST = {"round_trip": 20, "pancakes": 6, "word_ladder": 4}


def load(name, **parameters):
    return lp.load(RULES / f"{name}.rules", **parameters)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_counts(engine):
    assert {name: lp.count(load(name), engine=engine) for name in COUNTS} == COUNTS


@pytest.mark.parametrize("engine", ENGINES[:2])
def test_the_best_values(engine):
    assert {name: lp.solve(load(name), engine=engine).value for name in BEST} == BEST


@pytest.mark.parametrize(
    ("name", "best"), [("sokoban_pushes", 5), ("flood_it", 11), ("water_sort", 10)]
)
def test_a_plan_passes_the_check(name, best):
    result = lp.solve(puzzle := load(name))
    assert (result.status, result.value) == ("optimal", best)
    assert lp.check(puzzle, result.solution.moves).valid


@pytest.mark.parametrize(
    ("domain", "values"),
    [
        ("subsets(1..12)", 2**12),
        ("subsets(1..12, 5)", comb(12, 5)),
        ("subsets(1..9, [0, 4, 9])", 2 + comb(9, 4)),
        ("subsets([])", 1),
        ("subsets(1..3, 7)", 0),
        ('lists("abc", 0..4)', 1 + 3 + 9 + 27 + 81),
        ("lists(3..4, [1, 3])", 2 + 8),
        ("lists([], 0..2)", 1),
        ("lists([], 1..2)", 0),
    ],
)
def test_each_value_is_counted_once(domain, values):
    assert lp.count(lp.parse(f"unknown x: {domain}")) == values


def test_a_set_of_thousands_costs_a_flag_an_item():
    puzzle = lp.parse(
        "unknown s: subsets(1..5000)\nrequire s == {x for x in 1..5000 if x % 2500 == 0}"
    )
    assert len(puzzle.variables) == 5000
    assert lp.solve(puzzle).solution.states == [{"s": (2500, 5000)}]


STACK = """state stack: lists("ab", 0..2) = []
state used: subsets("ab") = {}
move push(c in "ab"): stack += [c]; used |= {c}
move pop when stack != []: stack = stack[:-1]
never repeat stack
goal stack == ["b", "a"]
show {"top": stack[-1:], "new": used - was(used)}
"""


def test_a_set_or_a_list_is_one_value():
    puzzle = lp.parse(STACK)
    solution = lp.solve(puzzle).solution
    assert solution.states[1:] == [
        {"stack": ["b"], "used": ("b",)},
        {"stack": ["b", "a"], "used": ("a", "b")},
    ]
    assert solution.to_json()["states"][-1] == {"stack": ["b", "a"], "used": ["a", "b"]}
    shown = puzzle.source.columns(solution.path[2], solution.path[1])
    assert (shown["top"], list(shown["new"])) == (["a"], ["a"])
    assert "`never repeat stack`: stack = [] again" in lp.check(puzzle, "push a pop").reason


def test_a_helper_is_no_part_of_the_answer():
    puzzle = lp.parse("unknown x: 1..3\nhelper s: subsets(1..3)\nrequire x in s")
    assert [each.states for each in lp.solutions(puzzle)] == [[{"x": x}] for x in (1, 2, 3)]


def test_a_set_is_filled_in_flag_by_flag():
    puzzle = lp.parse("unknown s: subsets(1..2)\nrequire sum(s) == 2")
    game = Game(puzzle)
    assert (game.enter("2 in s"), game.enter("1 not in s"), game.over) == (None, None, True)
    *_, last = (
        event for event in lp.trace(puzzle) if event.kind == "move" and event.state["s"] == (2,)
    )
    assert last.move == "2 in s"


@pytest.mark.parametrize(
    ("name", "plan", "reason"),
    [
        ("sokoban_pushes", "push((1, 1), up)", "(1, 1) is not in `boxes`"),
        ("water_sort", "pour(3, 0)", "`tube[a][-1]` is out of range"),
    ],
)
def test_the_reason_for_a_refusal(name, plan, reason):
    assert reason in lp.check(load(name), plan).reason


def test_a_step_off_the_board_is_called_that():
    rules = 'param map: grid(".") = ".."\nstate at: cells(map) = (0, 0)\ngoal at == (0, 1)\n'
    puzzle = lp.parse(rules + 'move go(d in directions) when map[at + d] == ".": at += d')
    assert "`map[at + d]` is off the board" in lp.check(puzzle, "L").reason


def test_a_loop_without_end_is_an_error_only_where_a_search_meets_it():
    rules = "param x0 = 6\nstate x: 0..9 = x0\nmove halve:\n while x % 2 == 0: x //= 2\ngoal x == 3"
    assert lp.solve(lp.parse(rules)).value == 1
    with pytest.raises(lp.PuzzleError, match="the rounds of a `while` loop") as caught:
        lp.solve(lp.parse(rules, x0=0))
    assert caught.value.place.line == 4


def test_many_choices_are_ground_once():
    rules = (
        "state x: 0..5000 = 0\nmove jump(to in 1..5000) when to <= x + 2000 cost 1 + to % 7: x = to"
    )
    puzzle = lp.parse(rules + "\ngoal x == 5000")
    assert has_schemas(puzzle.moves) and len(puzzle.actions) == 5000
    assert lp.check(puzzle, "1995 3990 5000").value == 1 + 1 + 3


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ("move m(i in 0..299): x = [1, 2][i - 1]", "is negative in `m\\(0\\)`"),
        ('move m(i in list(1..299) + ["a"]): x = i + 1', "cannot take a string and a number"),
        ("move m(i in 0..299) cost 200 - i: x = 1", "the price of `m\\(201\\)` is negative"),
    ],
)
def test_a_mistake_is_reported_however_many_the_choices(move, message):
    with pytest.raises(lp.PuzzleError, match=message):
        lp.parse(f"state x: 0..999 = 0\n{move}\ngoal x == 1")


def test_the_forms_that_engines_recognise():
    def conjuncts(name, rule):
        return expr.conjuncts(next(r.condition for r in load(name).rules if r.name == rule))

    for cell in conjuncts("pentominoes", "covered"):  # a sum of tests of one unknown each, is 1
        terms, constant = expr.terms(cell.args[0])
        assert cell.data - constant == 1 and all(
            (c, len(expr.reads(x))) == (1, 1) for c, x in terms
        )
    assert all(isinstance(x.args[0].data, RegionSize) for x in conjuncts("nurikabe", "sizes"))
    for move in load("pancakes").moves:
        assert move.guard is expr.TRUE and all(x.op is expr.Op.VAR for _, x in move.effects)


@pytest.mark.parametrize(
    "rule",
    [
        "any(q in rim for q in region(p, sea))",
        "any(q in region(p, sea) for q in rim)",
        "region(p, sea) & rim",
        "sum(q[0] % 2 for q in region(p, sea)) == 1",
        "len(region(p, {q for q in board if (q in sea) == (p in sea)})) < 5",
    ],
)
def test_a_rule_on_every_region_grows_only_as_the_board_does(rule):
    puzzle = lp.parse(f"""
let board = [(r, c) for r in 0..9 for c in 0..9]
let rim = {{p for p in board if 0 in p or 9 in p}}
unknown sea: subsets(board)
require all({rule} for p in sea)""")
    assert sum(1 for _ in expr.walk([puzzle.safe])) < 12 * 100


def test_the_plain_meanings_use_nothing_symbolic():
    def names(function, seen):
        """All the globals that a function may reach within the built-ins."""
        codes = [function.__code__]
        for code in codes:
            codes += [each for each in code.co_consts if hasattr(each, "co_names")]
            for found in filter(None, map(function.__globals__.get, code.co_names)):
                home = getattr(found, "__module__", None) or getattr(found, "__name__", "")
                yield home
                if ".builtins." in home and hasattr(found, "__code__") and found not in seen:
                    yield from names(found, seen | {found})

    used = {home for entry in BUILTINS.values() for home in names(entry.meaning, set())}
    assert "logic_puzzles.language.plain.values" in used
    assert not [
        home for home in used if ".ground" in home or home.endswith((".expr", "core.graphs"))
    ]


@pytest.mark.parametrize(
    "rules",
    [
        "let row = {(0, c) for c in 0..230}\nstate at: row = (0, 0)\nstate other: row = (0, 230)\n"
        "move roll:\n while at + right in row and at + right != other: at += right\n"
        "goal at == (0, 229)",
        "state a: 0..300 = 300\nstate b: 0..300 = 0\n"
        "move pour:\n while a > 0 and b < 250: a, b = a - 1, b + 1\ngoal a == 50",
        "state a: int = 300\nmove drain:\n for _ in 1..400:\n  if a > 0: a -= 1\ngoal a == 0",
        "state deck: lists(1..52, 0..52) = list(1..52)\n"
        "move deal:\n while deck and deck[-1] > 3: deck = deck[:-1]\ngoal deck == [1, 2, 3]",
    ],
)
def test_a_long_loop_with_its_end_in_sight_runs_to_it(rules):
    assert lp.solve(lp.parse(rules)).value == 1


@pytest.mark.parametrize(
    ("condition", "solutions"),  # of the 7 lists, [2], [1, 2] and [2, 2] end in 2
    [
        ("s", 6),
        ("ends_in(s, 2)", 3),
        ("not (s and s[-1] == 2)", 4),
        ("(s and s[-1] == 2) or s == [1]", 4),
        ("(1 if s and s[-1] == 2 else 0) == 1", 3),
        ("bool(s if len(s) < 2 else s[0] == 1) == True", 4),
        ("any(ends_in(s, k) for k in 2..3)", 3),
        ("len([k for k in 1..2 if s and s[0] == k]) == 1", 6),
    ],
)
def test_a_list_may_guard_a_test_of_its_items(condition, solutions):
    rules = "unknown s: lists(1..2, 0..2)\nlet ends_in(xs, k) = xs and xs[-1] == k\nrequire "
    assert lp.count(lp.parse(rules + condition)) == solutions


@pytest.mark.parametrize("new", ["{off: on, on: lamp}[lamp]", "[on, lamp][lamp == on]"])
def test_a_look_up_that_gives_one_value_in_every_state(new):
    rules = f"enum light = {{off, on}}\nstate lamp: light = off\nmove m: lamp = {new}\n"
    assert lp.solve(lp.parse(rules + "goal lamp == on")).value == 1


def test_a_region_from_outside_the_board_holds_nothing():
    rules = "let row = {(0, c) for c in 0..3}\nstate s: subsets(row) = row\nstate n: 0..2 = 0\n"
    rules += "move m(q in row): n = sum(q in region(p, s) for p in [(0, 0), (5, 5)])\ngoal n == "
    assert [lp.solve(lp.parse(rules + n)).status for n in "12"] == ["optimal", "unsolvable"]


@pytest.mark.parametrize("start", ["set()", "{i for i in 0..39 if a[i] and i % 7 == 3}"])
def test_a_set_that_is_built_under_many_ifs_can_be_looped_over(start):
    rules = f"""
state a[i in 0..39]: bool = i % 3 == 0
state out: int = 0
move m:
    let found = {start}
    for i in reversed(0..39):
        if a[i]:
            found |= {{i}}
    for i in found:
        out = (2 * out + i) % 1009
goal out > 0
"""
    first = [3, 24] if "for" in start else []
    expected = 0
    for i in dict.fromkeys([*first, *range(39, -1, -3)]):
        expected = (2 * expected + i) % 1009
    assert lp.solve(lp.parse(rules)).solution.states[-1]["out"] == expected


def test_a_large_set_keeps_its_order_in_an_intersection_with_a_small_one():
    rules = """
        let falling = {40 - i for i in 0..40}
        unknown x[0..1]: 0..40
        require all(x[i] == list(falling & {0, 99, 7})[i] for i in 0..1)
    """
    assert lp.solve(lp.parse(rules)).solution.states[0]["x"] == {0: 7, 1: 0}


def test_a_sum_of_no_numbers_names_a_row_and_not_a_cell():
    rules = "state b[0..1, 0..1]: bool = False\ngoal b[0, 0] and b[0, 1]\n"
    puzzle = lp.parse(rules + "move fill: b[sum(1 for x in b if x)] = [True, True]")
    assert lp.solve(puzzle).value == 1


def test_a_set_of_links_that_each_depend_on_one_unknown():
    """A board of 4 by 4 has 6 Hamiltonian cycles (OEIS A003763)."""
    puzzle = lp.parse(
        "let board = {(r, c) for r in 0..3 for c in 0..3}\n"
        "unknown way[p in board]: subsets([d for d in directions if p + d in board], 2)\n"
        "let links = {{p, p + d} for p in board for d in way[p]}\n"
        "require loop(links) and len(links) == 16\n"
        "require all(-d in way[p + d] for p in board for d in way[p])"
    )
    assert lp.count(puzzle) == 6


def test_a_set_of_varying_sets_keeps_the_first_of_equal_ones():
    """`{0, 1}` equals `{1, 0}`, so there is a pair that starts with 0 only if it comes first."""
    rules = "unknown x[1..5]: 0..2\nlet pairs = {{x[i], [1, 0, 3][x[i]]} for i in 1..5}\n"
    expected = sum(next((v for v in x if v < 2), 1) == 0 for x in product(range(3), repeat=5))
    assert lp.count(lp.parse(rules + "require any(a == 0 for a, b in pairs)")) == expected


def test_a_comprehension_follows_the_names_that_it_reads():
    """Each of three values is used twice, which has 6! / 2 ** 3 orders."""
    rules = "require all(len({i for i in 1..6 if x[i] == k}) == 2 for k in 1..3 for _ in 1..2)"
    assert lp.count(lp.parse("unknown x[1..6]: 1..3\n" + rules)) == 90
