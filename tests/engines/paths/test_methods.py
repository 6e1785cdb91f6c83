"""The route methods, against published figures and puzzles whose answers follow from a formula."""

from importlib.resources import files
from itertools import islice, permutations
from math import comb
from random import Random

import pytest
from conftest import read_table
from oracle.options import OURS

import logic_puzzles as lp
from logic_puzzles.core.errors import Unsupported

LONGEST_WALK = '''
param map: grid("#.>v") = """
..
"""
param slopes = True
let last = max([cell[0] for cell in cells(map)])
state at: cells(map) = (0, 1)
state steps: int = 0
move step(d in directions) when map[at + d] != "#":
    when not slopes or map[at] == "." or d == ((0, 1) if map[at] == ">" else (1, 0))
    at += d
    steps += 1
never repeat at
goal at[0] == last
maximize steps
'''
GRID = """
param n = 3
state at: [(r, c) for r in 0..n for c in 0..n] = (0, 0)
state steps: int = 0
move step(d in directions): at += d; steps += 1
never repeat at
"""


def swamp(size, seed, **parameters):
    random = Random(seed)
    rows = [random.choices("+-#", [42, 53, 5], k=size) for _ in range(size)]
    rows[1][1], rows[-2][-2] = "S", "G"
    return lp.load("swamp", map=["".join(row) for row in rows], **parameters)


@pytest.mark.parametrize("strategy", ["frontier", "branch-and-bound", "beam"])
def test_each_method_proves_the_swamp(strategy):
    puzzle = lp.load("swamp")
    result = lp.solve(puzzle, strategy=strategy, **OURS)
    assert (result.status, result.value, result.strategy) == ("optimal", 51, strategy)
    assert lp.count(puzzle, optimal=True, strategy=strategy, **OURS) == 18


@pytest.mark.parametrize("cap", [81, 91, 95])
def test_a_route_is_found_that_just_meets_a_cap(cases, cap):
    """Without the cap the best is 101, and frontier search alone offers only routes near that."""
    rules = (files("logic_puzzles.models") / "swamp.rules").read_text(encoding="utf-8")
    swamp = (cases / "swamp" / "random16.txt").read_text()
    result = lp.solve(lp.parse(f"{rules}always hp <= {cap}", map=swamp), **OURS)
    assert (result.status, result.value) == ("optimal", cap)


def test_a_wide_beam_does_no_more_work_than_its_proof_needs():
    free, wide, narrow = (
        lp.solve(lp.load("swamp"), strategy="beam", width=width, **OURS)
        for width in (None, 10_000, 1)
    )
    assert (wide.status, wide.value, wide.stats.nodes) == ("optimal", 51, free.stats.nodes)
    assert narrow.stopped_by == "width"


def test_swamps_with_known_answers(cases):
    rows = list(read_table(cases / "swamp" / "answers.tsv"))
    assert len(rows) > 2
    for row in rows:
        if row["file"] not in ("random20.txt", "random30.txt"):
            text = (cases / "swamp" / row["file"]).read_text()
            result = lp.solve(lp.load("swamp", map=text, start_hp=int(row["start_hp"])), **OURS)
            best = None if row["optimum"] == "infeasible" else int(row["optimum"])
            assert (result.status, result.value) == ("optimal" if best else "unsolvable", best)


@pytest.mark.parametrize(
    ("name", "best", "every"),
    [("second-open", 288, 21917582671603624072), ("second-walls", 16240, 44531888691589)],
)
def test_counts_of_the_second_swamp(cases, name, best, every):
    text = (cases / "codequest" / f"{name}.txt").read_text()
    assert lp.count(lp.load("swamp", map=text), optimal=True, **OURS) == best
    assert lp.count(lp.load("swamp", map=text, start_hp=100), **OURS) == every


def test_best_routes_are_listed_once_each():
    listed = list(lp.solutions(lp.load("swamp"), optimal=True, **OURS))
    assert len({solution.answer for solution in listed}) == len(listed) == 18
    assert {solution.value for solution in listed} == {51}


def test_a_count_heeds_a_rule_that_binds():
    counts = [lp.count(swamp(5, 3, start_hp=hp), **OURS) for hp in (2, 99)]
    assert 0 < counts[0] == lp.count(swamp(5, 3, start_hp=2), strategy="dfs", **OURS) < counts[1]
    with pytest.raises(Unsupported, match="order"):
        lp.count(swamp(5, 3, start_hp=2), strategy="frontier", **OURS)


def test_grid_paths_beyond_64_bits():
    assert lp.count(lp.load("grid_paths", n=9), **OURS) == 41044208702632496804  # OEIS A007764


def test_listing_is_lazy():
    first = islice(lp.solutions(lp.load("grid_paths", n=30), **OURS), 3)
    assert len({solution.answer for solution in first}) == 3


def test_knights_tours():
    assert lp.count(lp.load("knights_tour"), **OURS) == 304
    assert lp.solve(lp.load("knights_tour", size=4), **OURS).status == "unsolvable"
    result = lp.solve(lp.load("knights_tour", size=8), **OURS)
    assert (result.status, result.value) == ("optimal", 63)


def test_tours_of_a_grid():
    rules = GRID + "goal at == (n, n) and steps == (n + 1) ** 2 - 1"
    assert lp.count(lp.parse(rules, n=6), **OURS) == 111712  # OEIS A001184
    assert lp.solve(lp.parse(rules, n=19), **OURS).status == "unsolvable"  # by parity


def test_shortest_routes_with_a_resource():
    puzzle = lp.parse(GRID + "always steps < 90\ngoal at == (n, n)", n=40)
    result = lp.solve(puzzle, **OURS)
    assert (result.status, result.value) == ("optimal", 80)
    assert lp.count(puzzle, optimal=True, **OURS) == comb(80, 40)


def test_the_richest_route_within_a_budget():
    random = Random(2)
    coins = [[random.randint(0, 9) for _ in range(6)] for _ in range(6)]
    rules = GRID.replace("move", f"let coins = {coins}\nstate purse: int = 0\nmove")
    rules = rules.replace("steps += 1", "steps += 1; purse += coins[at]")
    puzzle = lp.parse(rules + "always steps <= 14\ngoal at == (n, n)\nmaximize purse", n=5)

    def richest(path):
        r, c = path[-1]
        if (r, c) == (5, 5):
            return sum(coins[r][c] for r, c in path[1:])
        near = (r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)
        free = [x for x in near if min(x) >= 0 and max(x) <= 5 and x not in path]
        return max((richest([*path, x]) for x in free if len(path) + 10 - sum(x) <= 14), default=0)

    result = lp.solve(puzzle, strategy="frontier", **OURS)
    assert (result.status, result.value) == ("optimal", richest([(0, 0)]))


def test_a_cheapest_tour():
    random = Random(1)
    prices = [[random.randint(1, 99) for _ in range(8)] for _ in range(8)]
    puzzle = lp.parse(f"""
let price = {prices}
state at: 0..7 = 0
state seen: int = 1
move go(to in 0..7) cost price[at][to]: at = to; seen += 1
never repeat at
goal seen == 8
""")
    tours = permutations(range(1, 8))
    least = min(sum(prices[a][b] for a, b in zip((0, *tour), tour)) for tour in tours)
    result = lp.solve(puzzle, **OURS)
    assert (result.status, result.value) == ("optimal", least)


@pytest.mark.parametrize(("slopes", "steps", "routes"), [(True, 94, 6), (False, 154, 12)])
def test_longest_walks_in_corridors(cases, slopes, steps, routes):
    text = (cases / "aoc" / "2023-23.txt").read_text()
    puzzle = lp.parse(LONGEST_WALK, map=text, slopes=slopes)
    result = lp.solve(puzzle, **OURS)
    assert (result.status, result.value, lp.count(puzzle, **OURS)) == ("optimal", steps, routes)


@pytest.mark.parametrize(("side", "start_hp", "best"), [(30, 36, 269), (20, 2, 119)])
def test_a_wide_swamp_is_proved(side, start_hp, best):  # clingo proves the same
    result = lp.solve(swamp(side, side, start_hp=start_hp), tier="native", **OURS)
    assert (result.status, result.value) == ("optimal", best)


def test_a_very_wide_swamp_gets_a_good_route_and_a_sound_bound(monkeypatch):
    monkeypatch.setattr("logic_puzzles.engines.paths.portfolio._MANY_LINKS", 100)
    result = lp.solve(swamp(30, 30), target=240, **OURS)
    assert 240 <= result.value <= 269 <= result.bound


def test_resources_that_do_not_add_up_go_to_the_general_search():
    puzzle = lp.parse(GRID.replace("steps += 1", "steps = steps * 2 + 1") + "goal at == (n, n)")
    assert lp.count(puzzle, **OURS) == 184
    with pytest.raises(Unsupported, match="linear rules"):
        lp.solve(
            lp.parse(GRID + "goal at == (n, n) and steps % 4 == 0"), strategy="frontier", **OURS
        )


def test_a_graph_at_the_limit_of_frontier_search_is_counted_until_a_limit_stops_it():
    # The offsets in its heuristic table, which is never filled, pass 64 bits.
    puzzle = lp.parse(GRID + "goal at == (n, n)", n=57)
    with pytest.raises(lp.Stopped, match="memory limit"):
        lp.count(puzzle, strategy="frontier", memory_limit=60, tier="native")


def test_the_arcs_of_a_hub_are_listed_in_rule_order():
    rules = """
state at: 0..50 = 0
state k: int = 0
move pick(j in 1..49) when at == 0: at = j; k += 1
move leave when at > 0: at = 50
never repeat at
goal at == 50
"""
    listed = lp.solutions(lp.parse(rules), strategy="branch-and-bound")
    assert [plan.moves for plan in listed] == [[f"pick({j})", "leave"] for j in range(1, 50)]


def test_a_tour_of_a_complete_graph():
    rules = """
state at: 0..60 = 0
state k: int = 0
move to(j in 0..60): at = j; k += 1
never repeat at
goal k == 60
"""
    result = lp.solve(lp.parse(rules), strategy="branch-and-bound")
    assert (result.status, result.value) == ("optimal", 60)


def test_methods_that_all_give_up_prove_nothing(monkeypatch):
    monkeypatch.setattr("logic_puzzles.engines.paths.portfolio.solvers", lambda search: [])
    with pytest.raises(AssertionError, match="given up"):
        lp.solve(lp.load("knights_tour"), engine="backtracking")
