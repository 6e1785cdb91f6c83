"""A stranger's rule file is refused by name of the limit, and raises nothing but our own error."""

import os
import random
import re
import sys

import pytest

import logic_puzzles as lp
from logic_puzzles.api import instantiate
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.evaluator import Evaluator
from logic_puzzles.language import limits, rulefile
from logic_puzzles.language.builtins import BUILTINS, CONSTANTS
from logic_puzzles.language.ground import grounder
from logic_puzzles.language.plain import meter
from logic_puzzles.language.text import Text

PUZZLE = "state x: 0..9 = 0\ngoal x == 1\n"
MUTANTS = int(os.environ.get("LOGIC_PUZZLES_MUTANTS", "30"))  # of each model


def chain(first, step, length=60):
    return first + "".join("\n" + step.format(new=i + 1, old=i) for i in range(length))


def often(condition):
    return f"goal sum({condition} for i in 0..999 for j in 0..999) == x"


TOO_LARGE = {
    "tower of powers": ("let a = 9 ** 9 ** 9 ** 9", "digits"),
    "long number": ("let a = " + "9" * 5000, "digits"),
    "squares": (chain("let a0 = 9", "let a{new} = a{old} * a{old}"), "digits"),
    "parameters": ("move m(a in 0..9999, b in 0..9999, c in 0..9999): x = 1", "ground moves"),
    "subsets": ("let a = list(subsets(1..100, 0..100))", "items"),
    "range": ("let a = [i for i in 0..10 ** 30]", "items"),
    "repeated string": ('let a = "ab" * 10 ** 12', "items"),
    "doubled lists": (chain("let a0 = [1]", "let a{new} = a{old} + a{old}"), "items"),
    "doubled trees": (chain("let a0 = 1", "let a{new} = [a{old}, a{old}]"), "items|collections"),
    "doubled calls": (chain("let f0(n) = n", "let f{new}(n) = f{old}(n) + f{old}(-n)"), "nesting"),
    "padded grid": ('param g: grid("a ") = """' + "a" * 5000 + "\na" * 5000 + '"""', "items"),
    "brackets": ("let a = " + "(" * 20_000 + "1" + ")" * 20_000, "nesting"),
    "signs": ("let a = " + "-" * 20_000 + "1", "nesting"),
    "powers": ("let a = " + "1 ** " * 2000 + "1", "nesting"),
    "conditionals": ("let a = " + "1 if x else " * 2000 + "1", "nesting"),
    "indexes": ("let a = [1]" + "[0]" * 2000, "nesting"),
    "clauses": ("let a = [1" + " for i in 1..1" * 2000 + "]", "nesting"),
    "blocks": ("move m:" + "".join(f"\n{' ' * i}if x:" for i in range(1, 200)), "nesting"),
    "grown in a loop": (
        "move m:\n let a = [x]\n for i in 0..5000: a = [b for b in [a] if x]\n when a == a",
        "nesting",
    ),
    "locals": ("move m:" + "".join(f"\n let a{i} = 1" for i in range(999)), "local names"),
    "variables": ("state a[0..999, 0..999]: bool = False", "variables"),
    "wide variable": ("state a: 0..10 ** 16 = 0", "size of a variable"),
    "huge operand": ("goal x < 10 ** 19", "meets the state"),
    "accents": ("let a" + "\u0301\u0323" * 1000 + " = 1", "accents"),
    "file": ("#" * 1_000_001, "size in bytes"),
}
# Each of these is short to write down, and spends its time in another place.
TOO_SLOW = {
    "loops": "let a = any(False for i in 0..9999 for j in 0..9999)",
    "statements": "move m:\n for i in 0..999:\n  for j in 0..999: x = x * x % 7",
    "cases": "state a[0..99]: bool = False\nmove m(k in 0..9999): a[(x + k) % 100] = True",
    "long strings": 'let s = "a" * 99999\n' + often("s == s[j:]"),
    "large keys": "let s = set(0..9999)\nlet t = {s}\n" + often("[s][0 * j] in t"),
    "long sums": "state b[0..999]: bool = False\nlet s = sum(b)\n" + often("s == i + j"),
    "all pairs": "let a = distinct([i] for i in 0..9999)",
    "domains": "let d = [2 * i for i in 0..9999]\nstate a[i in 0..9999]: d + [-i] = 0",
    "overflows": "goal sum((x + i) ** 3000 for i in 0..9999)",
}


def assert_refused(lines, limit):
    with pytest.raises(lp.PuzzleError, match=f"the limit on .*({limit})") as caught:
        lp.parse(PUZZLE + lines)
    assert caught.value.place.line > 2 or limit == "size in bytes"


@pytest.mark.parametrize("name", TOO_LARGE)
def test_too_large(name):
    assert_refused(*TOO_LARGE[name])


@pytest.mark.parametrize("name", TOO_SLOW)
def test_too_slow(name, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0.05)
    assert_refused(TOO_SLOW[name], "seconds of work")


@pytest.mark.parametrize(
    ("name", "value", "words"), [("SECONDS", 0, "seconds of work"), ("TOKENS", 20, "words")]
)
def test_other_limits(name, value, words, monkeypatch):
    monkeypatch.setattr(limits, name, value)
    with pytest.raises(lp.PuzzleError, match=f"the limit on .*{words}"):
        lp.parse(PUZZLE + TOO_SLOW["loops"] + f"  # {name}")


def test_grounding_obeys_the_time_limit():
    with pytest.raises(lp.Stopped):
        instantiate(Text.of(PUZZLE + TOO_SLOW["loops"], "slow"), {}, Budget(0.01))


def test_a_time_limit_ends_the_listing_of_all_that_a_link_may_be(monkeypatch, end_time):
    sizes = []

    def room(_, items):
        sizes.append(items)
        if items > 100:
            end_time()

    monkeypatch.setattr(meter, "_LOOK_EVERY", -1)
    monkeypatch.setattr(meter.Meter, "room", room)
    text = "unknown a: 0..49\nunknown b: 0..49\nrequire connected({0, 1}, [{a, b}])"
    with pytest.raises(lp.Stopped):
        instantiate(Text.of(text, "links"), {}, Budget(100))
    assert 100 < max(sizes) < 200  # of 1,276 sets


def test_a_caller_with_little_stack_left_gets_a_refusal():
    def descend(frames):
        return descend(frames - 1) if frames else lp.parse(PUZZLE + "goal " + "-" * 90 + "x")

    assert descend(0).has_moves
    with pytest.raises(lp.PuzzleError, match="nesting"):
        descend(sys.getrecursionlimit() - 170)


@pytest.mark.parametrize(
    "text", ['__import__("os")', 'open("mine.txt")', 'eval("1")', "().__class__", '"@mine.txt"']
)
def test_a_file_reaches_neither_python_nor_other_files(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.txt").write_text("ab")
    with pytest.raises(lp.PuzzleError):
        lp.parse(f'param g: grid("ab") = {text}\ngoal True')


_TOKEN = re.compile(r'""".*?"""|"[^"\n]*"|#[^\n]*|\w+|\n *|\.\.|[-+*/=<>!]+|\S', re.DOTALL)
_SIGNS = """[] () {} "" , : ; = * ** // % | & .. ( ) [ ] { } < <= == [[]] (0,0) {1:2} {1} \\ ' ；"""
_WORDS = '0 -1 99 True not in if else for and or "a" é was'
_EXTRAS = [*_SIGNS.split(), *_WORDS.split(), *CONSTANTS, *BUILTINS]


def mutate(text, rng):
    """The text with a few tokens changed, mostly for others of their sort, so that it parses."""
    spans = [match.span() for match in _TOKEN.finditer(text) if match[0][0] != "#"]
    tokens = [text[start:end] for start, end in spans]
    for start, end in sorted(rng.sample(spans, rng.randint(1, 2)), reverse=True):
        old, other = text[start:end], rng.choice(tokens + _EXTRAS)
        alike = rng.choice([t for t in tokens + _EXTRAS if t[0].isalnum() == old[0].isalnum()])
        shapes = ["", other, alike, alike, alike, f"{other}({old})", f"[{old}]", f"{old}[{other}]"]
        shapes += [f"({old} {rng.choice(['+', '*', '-', 'in', '==', '<', 'or', ','])} {other})"] * 3
        shapes += [f"({old} if {alike} else {other})", f"[{old} for _ in {other}]"]
        text = f"{text[:start]}{rng.choice(shapes)}{text[end:]}"
    return text


def exercise(text):
    """Grounds the rules, and then asks for all that goes back to the file."""
    puzzle = lp.parse(text)
    state = puzzle.start or tuple(variable.lo for variable in puzzle.variables)
    evaluator = Evaluator(puzzle)
    for action in range(min(len(puzzle.actions), 8)):
        evaluator.refusal(state, action)
    puzzle.source.drawing(puzzle.source.layers, state, state)
    puzzle.source.columns(state, state)


@pytest.mark.parametrize("model", rulefile.bundled())
def test_mutated_models_raise_only_our_error(model, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0.3)
    rng, text = random.Random(model), rulefile.find(model).content
    refused = 0
    for _ in range(MUTANTS):
        mutant = mutate(text, rng)
        try:
            exercise(mutant)
        except lp.PuzzleError as error:
            assert error.place, mutant
            refused += 1
    assert refused > 0


@pytest.mark.parametrize(
    ("lines", "hint"),
    [
        (TOO_SLOW["loops"], "loops are unrolled"),
        ("state a[0..1]: bool = False\nmove m(k in 0..99999): a[k % 2] = x == k", "give it fewer"),
        ("state w: [str(i) for i in 0..9999] = '0'\n" + often("w + str(i + j) == 'a'"), "many"),
    ],
)
def test_the_hint_fits_the_cause(lines, hint, monkeypatch):
    monkeypatch.setattr(grounder, "_MANY_ACTIONS", -1 if "move m(" in lines else 0)
    monkeypatch.setattr(grounder, "_MANY_ALTERNATIVES", 0)
    monkeypatch.setattr(limits, "SECONDS", 0.2)
    with pytest.raises(lp.PuzzleError, match="seconds of work") as caught:
        lp.parse(PUZZLE + lines)
    assert hint in caught.value.hint
