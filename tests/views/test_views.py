"""Pictures, tables and routes as text, and what Jupyter is given."""

import re
from html.parser import HTMLParser

import pytest
from click import unstyle
from wcwidth import wcswidth

import logic_puzzles as lp
from logic_puzzles.core import words
from logic_puzzles.language import rulefile
from logic_puzzles.views import boards, reports, solutions
from logic_puzzles.views.pictures import Painter
from logic_puzzles.views.scene import Scene

MAZE = '''
param map: grid("+-#SG") = """
S+#
#-G
"""
state at: cells(map) = find(map, "S")
state hp: int = 5
move step(d in directions) when map[at + d] != "#":
    at += d
    hp += {"+": 1, "-": -1, "S": 0, "G": 0}[map[at]]
never repeat at
goal map[at] == "G"
maximize hp
'''


def printed(puzzle, plain=False):
    solution = lp.solve(puzzle, engine="backtracking").solution
    return unstyle("\n".join(solutions.lines(solution, Painter(puzzle, plain), 100)))


def test_missionaries_show_both_banks_and_the_boat():
    lines = [
        re.split(" {2,}", line.strip()) for line in printed(lp.load("missionaries")).split("\n")
    ]
    assert lines[0] == ["step", "move", "near bank", "boat", "far bank"]
    assert lines[8] == ["6", "cross(1, 1)", "M C", "M C ←", "M C"]  # in all four solutions


def test_a_route_needs_no_picture_line():
    assert printed(lp.parse(MAZE)).split("\n") == [
        *["S → +   #", "    ↓", "#   - → G", ""],
        *["hp: 5 6 5 5", "", "plan: →↓→"],
    ]


def test_a_route_that_jumps_is_numbered():
    board = Scene({(r, c) for r in range(2) for c in range(3)})
    assert boards.with_route(board, [(0, 0), (1, 2)], 80) == ["0 · ·", "· · 1"]


def test_an_array_over_cells_is_a_board_by_default():
    assert printed(lp.load("sudoku"), plain=True).startswith("5 3 4 ┃ 6 7 8 ┃ 9 1 2\n6 7 2 ┃")


def test_an_array_of_symbols_is_groups_by_default():
    text = printed(lp.load("wolf_goat_cabbage"), plain=True)
    assert re.search(r"row\({goat}\) +wolf cabbage +farmer goat\n", text)


def test_a_crowd_is_counted_and_a_long_plan_is_not_drawn():
    assert "M×20 C×20" in printed(lp.load("missionaries", n=20, seats=4))
    lines = printed(lp.load("hanoi", discs=8)).split("\n")
    assert lines[0].split() == ["step", "move", "on"]
    assert re.fullmatch(r" 255  shift\(1, 3\)  (3 ?){8}", lines[257])


@pytest.mark.parametrize("name", rulefile.bundled())
def test_every_model_has_a_picture(name):
    puzzle = lp.load(name)
    state = puzzle.start or lp.solve(puzzle).solution.path[0]
    picture = Painter(puzzle).picture(state, state)
    assert any(picture.board.values()) or any(boards.groups(picture).values())


def test_wide_characters_line_up():
    lines = words.table(["名前", "x"], [["狼", "|"], ["goat!", "|"], ["e\u0301", "|"]]).split("\n")
    assert len({wcswidth(line) for line in lines}) == 1
    board = Scene([(0, 0), (1, 0)], answers={(0, 0): "狼", (1, 0): "a"})
    assert len({wcswidth(line) for line in boards.drawn(board)}) == 1


def test_control_characters_never_reach_the_terminal():
    assert words.word("a\x1b[2J\nb") == "a\ufffd[2J b"


def test_an_unproved_result_gives_its_bound_and_gap():
    best = lp.solve(lp.load("bridge"))
    stopped = lp.Result(
        **vars(best) | {"status": "solved", "bound": 12, "stopped_by": "time_limit"}
    )
    assert reports.verdict(stopped).endswith("bound 12, gap 5; stopped by time limit")


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_rich_displays_keep_a_rule_file_as_text():
    puzzle = lp.parse(
        "# <u>about</u>\nparam n = 1 # <u>help</u>\nstate x: 0..n = 0\n"
        'move go(w in ["<u>"]): x = 1\ngoal x == 1\ndraw {"<u>": "<u>"}\n'
    )
    result = lp.solve(puzzle)
    for thing, said in [
        (puzzle, "<u>help</u>"),
        (result, "optimal"),
        (result.solution, 'go("<u>")'),
        (lp.explain(puzzle), "unique"),
        (lp.compare(puzzle, strategies=["memo", "ida"]), "They agree"),
    ]:
        parsed = Tags(thing._repr_html_())
        assert said in parsed.text and "u" not in parsed.tags
        assert len(repr(thing)) < 100
