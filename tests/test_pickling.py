"""Puzzles and results can be saved, and sent between processes."""

import pickle
import subprocess
import sys

import logic_puzzles as lp

EVERY_KIND = """enum colour = {red, blue}
param c = red
param some = {red}
param worth = {red: 1}
param span = 1..3
param way = up
param text = "x"
unknown x: colour
unknown y: span
require x == c and x in some and y == worth[x] and way == left
"""


def test_a_result_comes_back_with_parameters_of_every_kind():
    given = {"c": "blue", "some": {"blue"}, "worth": {"blue": 4}, "span": range(2, 5)}
    result = lp.solve(lp.parse(EVERY_KIND, **given, way="left", text='"quoted'))
    again = pickle.loads(pickle.dumps(result))
    assert again.solution.states == [{"x": "blue", "y": 4}]
    assert lp.solve(again.puzzle).solution == result.solution


def test_another_process_needs_none_of_the_files(tmp_path):
    (level := tmp_path / "level.xsb").write_text("######\n#@$ .#\n######\n")
    result = lp.solve(lp.load("sokoban", level=level))
    level.unlink()
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).solution.moves)"
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(result))
    assert printed.decode().strip() == str(result.solution.moves)


def test_all_else_that_the_calls_give_back():
    puzzle = lp.load("missionaries", n=4)
    explained, event = lp.explain(puzzle), next(lp.trace(puzzle))
    compared = lp.compare(puzzle, strategies=["dfs", "memo"])
    for thing in explained, event, compared:
        assert pickle.loads(pickle.dumps(thing)).to_json() == thing.to_json()
    stop = pickle.loads(pickle.dumps(lp.Interrupted(explained.result)))
    assert stop.result.status == "unsolvable"
