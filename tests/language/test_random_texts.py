"""Random files with sets, lists, loops and varying choices. `oracle/long_run.py` runs many more."""

from collections import Counter
from random import Random

import pytest
from oracle import regions
from oracle.planting import planted
from oracle.whole_text import compare, trial

from logic_puzzles.engines.cp import graph_flattening
from logic_puzzles.language.ground.region_queries import RegionQueries

CASES = 150


def test_the_ground_form_and_the_search_agree_with_the_text():
    tally = sum((trial(Random(seed)) for seed in range(CASES)), Counter())
    assert tally["ground"] > 0.8 * CASES and tally["schemas"] > CASES / 20, tally


def test_the_other_engines_agree_with_the_text():
    tally = sum((trial(Random(seed), ["cpsat", "constraint"]) for seed in range(25)), Counter())
    assert tally["ground"] > 15


def test_random_rules_about_regions_reach_each_shortcut_and_agree_with_the_text(monkeypatch):
    reached = set()

    def watch(owner, name, has_applied):
        sound = getattr(owner, name)

        def watched(*arguments):
            found = sound(*arguments)
            reached.update([name] if has_applied(found, arguments[0]) else [])
            return found

        monkeypatch.setattr(owner, name, watched)

    for name in (queries := ["entries", "some", "total", "patch"]):
        watch(RegionQueries, name, lambda found, _: found is not None)
    for name in (rewrites := ["with_roots", "with_fixed_starts"]):
        watch(graph_flattening, name, lambda found, given: set(found) != set(given))
    tally = sum((regions.trial(Random(seed)) for seed in range(50)), Counter())
    assert tally["ground"] > 40 and reached == {*queries, *rewrites}, (tally, reached)


BOARD = """param map: grid("#.") = "..#.\\n....\\n.#.."
let floor = {p for p in cells(map) if map[p] != "#"}
"""
# Each takes one of the grounder's shortcuts, which a random file seldom does.
SHORTCUTS = [
    BOARD
    + """state ball: floor = (0, 0)
state coins: subsets({(0, 3), (1, 1), (2, 2)}) = {(0, 3), (2, 2)}
move roll(d in directions):
    while ball - d in floor:
        ball -= d
        coins -= {ball}
move back: ball -= right
goal not coins""",
    BOARD
    + """state a: floor = (0, 0)
state b: floor = (2, 3)
move slide(d in directions):
    for _ in 1..3:
        if a + d in floor and a + d != b: a += d
move nudge:
    for _ in 1..2:
        if b + left in floor: b += left
        a, b = b, a
move meet: when a + up == b
move hop: a = a + right if a + right in floor else a + down
move mark:
    let seen = {(0, 0), (1, 1)} - {a}
    if a + right in floor: seen = {(0, 0), (1, 2)} - {a + right}
    when len(seen) == 2
goal a == (2, 2)""",
    """state s: subsets(0..2) = {}
state t: subsets([2, 1, 0], 1..2) = {1}
move first: when list(s | t)[0] == 1
move grow(x in 0..2): t |= {x}
move shrink(x in t): s, t = s | {x}, t - {x}
move pair(two in subsets(t | s, 2)): s = two
goal s == {0, 1}""",
    """state k: lists(0..2, 0..2) = [1]
move rotate: k = (k[1:] + k)[:2]
move tidy: k = sorted(x + 1 for x in k if x < 2)
goal k == [2, 0]""",
    """let words = ["ab", "bb", "ba", "ca", "cc"]
let near(w) = [w[:i] + c + w[i + 1:] for i in 0..1 for c in "abc"]
state w: words = "ab"
move change(to in [v for v in near(w) if v in words[1:]]):
    w = to
goal w == "cc" """,
    """state x: 0..9 = 0
move jump(a in 1..3, b in [0, 2]) when x != b: x = [5, 0, 9, 1, 3, 2][x % 3 + a] + b
move look: x = {(0, 1): 3, (2, 1): 4}[x, 1]
move halve:
    while x % 2 == 0: x //= 2
move count:
    while x > 4: x -= 1
goal x == 7""",
    """unknown room[p in 0..2]: [{p, q} for q in 0..3]
require all(sum(q in room[p] for p in 0..2) <= 1 + q % 2 for q in 0..3)
require all(sum(q in room[p] | {q} for p in 0..2 if p != q) > 1 for q in 0..3)
require all(any(q in room[p] for p in 0..last) for last in [2, 1] for q in 2..3)""",
    """let board = [(r, c) for r in 0..1 for c in 0..2]
unknown land: subsets(board, 2..4)
helper k: lists(0..1, 0..2)
require all(sum(q in region(p, land) for p in [(0, 0), (1, 2)]) == 1 for q in land)
require sum(p in region((0, 1), land) for p in [(0, 0), (1, 1)]) < 2""",
    "unknown k: lists(0..1, [0, 2])\nrequire sum(k) < 2",
    *(
        f"let board = [(r, c) for r in 0..1 for c in 0..2]\nunknown s: subsets(board)\n{rule}"
        for rule in [
            "require all(any(q[0] for q in region(p, s) if q[1]) for p in s)",
            "require all(q[1] < 2 for q in region((0, 0), s)) or not region((1, 2), s)",
            "require all(sum(q[1] - 1 for q in region(p, s)) != 1 for p in board)",
            "require [q[1] for q in region((1, 1), s) if q[0] == 0] != [0, 2]",
            "require any(q in region(p, s) for p in s for q in [(1, 1)])",
            "require any(q in region((0, 0), s) for q in [(1, 2), (0, 2)])",
            "require all(region(p, s) & {(0, 2), (1, 0)} for p in s)",
        ]
    ),
    """let board = [(r, c) for r in 0..1 for c in 0..1]
unknown n[board]: 1..3
let like(p) = {q for q in board if n[p] == n[q]}
require all(len(region(p, like(p))) <= n[p] for p in board)
require (1, 1) not in region((0, 0), like((0, 1)))""",
    """let board = [(r, c) for r in 0..1 for c in 0..2]
unknown d[board]: [right, left]
require len({{p, p + d[p]} for p in board}) == 5
require all(len({p for p in board if d[p] == d[q]}) > q[1] for q in board)""",
]


@pytest.mark.parametrize("text", SHORTCUTS, ids=range(len(SHORTCUTS)))
def test_a_shortcut_agrees_with_the_text(text):
    assert compare(text)["ground"] and compare(text, (), lowered=[])["ground"]


FAULTS = [
    ("domains:ListDomain.encode", "expr.if_(there, self.item", "expr.if_(TRUE, self.item", 3),
    ("domains:ListDomain.constraint", ", *tidy))", ",))", 8),
    ("domains:SetDomain.encode", "if self._sizes:", "if False:", 2),
    ("domains:SetDomain.constraint", "if self._sizes else", "if False else", 7),
    ("sets:combine_sets", "None if is_appended else in_order", "None", 2),
    ("sets:by_one_index", "compress(", "(lambda each, _: each)(", 4),
    ("sets:_chosen_set", "for x in row if", "for x in row[1:] if", -1),
    ("interpreter:Interpreter._on_curly", ", *map(_remembered_as, read))", ",)", -1),
    ("sequences:joined", "a.length)], at)", "a.length)], at + 1)", 3),
    ("sequences:span", "[part.start for", "[0 for", 3),
    ("tabulation:either", "x if c else y", "y if c else x", 0),
    ("tabulation:_combined", "and_ if op is Op.AND else or_", "or_", 0),
    ("symbolic:pick", "x if t else y", "y if t else x", 0),
    ("symbolic:mapped", "context.need(known[1])", "pass", 5),
    ("comparison:_same_choice", "at.get(x, absent)", "at.get(x, absent + 1)", 1),
    ("arithmetic:_with_constant", "(-b[0], -b[1])", "(-b[0], b[1])", 0),
    ("joins:Joins.count", "(1, present) for", "(1, TRUE) for", 6),
    ("joins:Joins._look_up", ", *map(fingerprint, inputs)", "", 6),
    ("region_queries:RegionQueries.some", "by_truth[truth]", "by_truth[True]", 10),
    ("region_queries:RegionQueries.patch", "scope) is not found[1][cell]", "scope) is None", 16),
    ("regions:counter", "own.marked = marked", "pass", 7),
    ("regions:VaryingRegion.among", "marks if self.marked", "None if self.marked", 15),
    ("context:Context.once", "in known[1]:", "in ():", 5),
    ("forks:PathMerger.leave", "not_(test))))", ")))", 5),
    ("loops:_lone_if", "if others or ", "if ", 1),
    ("loops:LoopRunner._while", "rounds >= limits.ROUNDS", "rounds >= 2", 5),
    ("schemas:_of_the_state", "and_((defined, listed))", "and_((defined,))", 4),
    ("schemas:lifted", "product(*found)", "reversed([*product(*found)])", 5),
    ("sorting:_network", "expr.if_(there, x, greatest)", "x", 3),
    ("interpreter:Interpreter.suppose", "if known or written", "if known", 5),
]


@pytest.mark.parametrize(("where", "right", "wrong", "first"), FAULTS)
def test_a_planted_fault_is_found(where, right, wrong, first):
    """It starts with the shortcut that has caught the fault."""
    with planted(f"language.ground.{where}", right, wrong), pytest.raises(AssertionError):
        for text in SHORTCUTS[first], *SHORTCUTS:
            compare(text)


EQUAL_REGIONS = """let board = {(r, c) for r in 0..1 for c in 0..2}
unknown s: subsets(board)
let own(p) = region(p, s)
require sum(own(p) == own(q) for p in board | {(5, 5)} for q in board) % 3 == 0
require (own((0, 0)) & {(0, 1)} == own((0, 1))) <= (own((1, 1)) == region((1, 2), board - s))"""


def test_equal_regions_agree_with_the_text():
    compare(EQUAL_REGIONS)


@pytest.mark.parametrize(
    ("right", "wrong"), [(", are_empty", ", FALSE"), (" or each.marked is not None", "")]
)
def test_a_fault_in_equal_regions_is_found(right, wrong):
    fault = planted("language.ground.regions:VaryingRegion.equals", right, wrong)
    with fault, pytest.raises(AssertionError):
        compare(EQUAL_REGIONS)
