"""The examples, and the snippets of the README and the docs, run as they are written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import logic_puzzles as lp
from logic_puzzles.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PRINTS = {
    "solve_from_python": [r"optimal 11", r"4 solutions", r"each: unsolvable", r"nobody_eaten"],
    "new_puzzle": [rf"{n} a side: {n * (n + 2)} moves, in 2 ways" for n in range(1, 6)],  # A005563
    "two_engines": [r"(?s)(they agree.*){4}"],
    "swamp_study": [r"whole map +solved +51 HP", r"(?s)(optimal +51 HP.*){3}"],
}


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.stem)
def test_example(path):
    printed = subprocess.check_output([sys.executable, path, "0.2"], text=True)
    for pattern in PRINTS[path.stem]:
        assert re.search(pattern, printed), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_snippets(page, tmp_path, monkeypatch):
    """A `rules` block is saved under the last name of a rule file that the text has given."""
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for block in re.finditer(r"(?ms)^```(\w*)\n(.*?)^```", text):
        language, code = block.groups()
        if language == "rules":
            assert lp.solve(lp.parse(code)).status != "unknown"
            for name in re.findall(r"`(\w+\.rules)`", text[: block.start()])[-1:]:
                Path(name).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, names)
        elif language == "console":
            for command in re.findall(r"(?m)^\$ logic-puzzles (.*)", code):
                ran = CliRunner().invoke(main, shlex.split(command, comments=True))
                assert ran.exit_code in (0, 1), ran.output
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", re.sub(r"(?s)```.*?```|`[^`]*`", "", text)):
        assert (page.parent / link).exists(), link
