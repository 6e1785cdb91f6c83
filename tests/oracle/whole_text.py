"""Random files with sets, lists, loops and varying choices, as text, as ground and on the engines.

They use forms that the Python twin lacks, so the reference is the plain evaluator. The sizes at
which the grounder changes its method are lowered, so that such small files get there.
"""

import re
from collections import Counter
from contextlib import ExitStack
from itertools import product
from unittest.mock import patch

import logic_puzzles as lp
from logic_puzzles.core.evaluator import Evaluator
from logic_puzzles.core.expr import walk
from logic_puzzles.core.loops import WhileLoop
from logic_puzzles.core.values import plain
from logic_puzzles.language import limits
from logic_puzzles.language.ground import assignment, domains, joins, loops, schemas
from logic_puzzles.language.plain.puzzle import Made
from oracle.on_text import every_state, fewest_moves, is_solution
from oracle.one_line import REFUSALS, is_canonical
from oracle.phrases import Declaration, Phraser

VARIABLES = {
    "g": Declaration("ints", "g[0..1]: lists(0..1, 0..2)", "[]", 49, "<int>"),
    "h": Declaration("set", "h[0..1]: subsets([1, 0])", "{}", 16, "<int>"),
    "o": Declaration("set", "o: subsets([2, 0, 1])", "{}", 8),
    "l": Declaration("ints", "l: lists([2, 0], [1, 3])", "[0]", 10),
    "m": Declaration("strs", 'm: lists("ab", 0..2)', "[]", 7),
    "j": Declaration("symbol", "j: [red, blue]", "red", 2),
    "cs": Declaration("cells", "cs: lists([(0, 1), (0, 0)], 0..2)", "[]", 7),
}
FORMS = {
    "int": """
        sum(sum(<=int> in t for t in [<set>, <set>, <set>]) * <=int> for <=int> in (0 .. 2))
        sum(len([t for t in [<ints>, <ints>] if <=int> in t if <bool!>]) for <=int> in (0 .. 2))
        sum(sum(<int!> for t in (0 .. 2) if t // 2 == <=int>) for <=int> in (0 .. 2))
        sum(sum(q in region(t, <&cellset>) for t in [(0, 0), (1, 1)]) * q[1] for q in cells(map))
        len(region(<cell>, <cellset>) & {(0, 1), (0, 0)}); sum(t in <cellset> for t in cells(map))
        sum(t in region(<cell>, <cellset>) for t in [(1, 1), (0, 0)])
        sum(t[1] - 1 for t in region(<cell>, <cellset>) if t != (0, 0))
        head({1, 0} & region(<int>, <set>, <cells>))
        head({<cell>, <cell>, <cell>, <cell>, <cell>})[0]
        len({<&cell> + t for t in cells(map) if <bool>})
        sum(sum(q in region(t, <&cellset>) for t in [(0, 0), (5, 5)]) for q in cells(map))
        len(region(<cell>, <cellset>)); len(<int> .. <int>); index(<cells>, <cell>)
        len(region(<int>, 0 .. 2, [{t, t + 1} for t in (0 .. 1) if <bool>])); index(<set>, <int>)
    """,
    "bool": """
        all(any(<=int> in t for t in [<set>, <set>]) for <=int> in <loop>); (runs(<ints>) == <ints>)
        (runs(<array>) == <rows>[<int>]); (mixed[<int>] in (0 .. <int>)); (<strs> == <strs>)
        all(any(q in region(t, <&cellset>) for t in [(0, 0), (1, 1)]) for q in [(0, 1), (1, 0)])
        any(t[0] for t in region(<cell>, <cellset>)); all(t for t in region(<int>, <set>, <cells>))
        connected(<set>, [{<int>, <int>}, <cell>]); (<ints> <= <ints>); (<cells> == <cells>)
        bool(<ints> and <bool>); (not (<cells> or <int>)); any(<ints> and <bool!> FOR)
    """,
    "ints": """
        list(<int> .. <int>); <ints>[<int>:<int>]; (<ints>[:1] * 2); sorted(<set>); <ints>[-1:]
        [len(t) for t in subsets(<set>, 1..2)]; [t[0] for t in sorted([(<int>, <int>), <cell>])]
    """,
    "cells": """
        ray(<cell>, directions[<int>], <cellset>); sorted(<cellset>); <cells>[1:]
        [<=cell> + t for <=cell> in directions for t in [(0, 1)]]; reversed(<cells>)
        [t for q in cells(map) for t in {q + e for e in directions[:2]} if t in <cellset>]
    """,
    "strs": "sorted(<strs>); <strs>[:-1]; (<strs> + <strs>)",
}
STATEMENTS = """
    while <bool>:; while <int> > 0:; while <bool>:|break; for _ in (0 .. 2):|only
    <@ints> = <ints>; <@ints> += [<int>]; <@ints> = <ints>[:-1]; <@set> = <set>; <@set> &= <set>
    <list>[<int>] = <int>; <list>[-1] = <int>; <list>[<int>:] = <ints>
    <board>[<int>] = [<bool>, <bool>]
    <board> = [[<bool>, <bool>], [<bool>, <bool>]]; <array>[<int>:<int>] = <ints>; <array> = <ints>
    <@cell> -= <cell>; <@cellset> |= {<cell>}; <@ints> += <ints>; if <cell> in <cellset>:
    <@cellset> = region(<cell>, <cellset>); <@cellset> -= {<cell>}; <@strs> += [<str>]
"""
_ALWAYS = [(limits, "ROUNDS", 12), (limits, "OPEN_ROUNDS", 12), (loops, "_PATIENCE", 5)]
_SOMETIMES = [(schemas, "LEAST", 2), (domains, "_FEW_SUBSETS", 0), (joins, "_PATIENCE", 0)]
_SOMETIMES += [(assignment, "_FEW", 0)]
_PASSED = "overflow|digits|a range that varies"  # limits that only the ground form has


def trial(random, engines=("backtracking",)):
    """Gives a tally of what was tried. Raises `AssertionError` if any two readings differ."""
    phraser = Phraser(random, VARIABLES, FORMS, STATEMENTS)
    has_moves = random.random() < 0.7
    text = (_with_moves if has_moves else _without_moves)(phraser, random)
    return compare(text, engines, [each for each in _SOMETIMES if random.random() < 0.6])


def compare(text, engines=("backtracking",), lowered=_SOMETIMES, **options):
    with ExitStack() as stack:
        for change in _ALWAYS + lowered:
            stack.enter_context(patch.object(*change))
        try:
            puzzle = lp.parse(text)
        except Exception as error:
            reason = isinstance(error, lp.PuzzleError) and REFUSALS.search(error.message)
            assert reason, f"{error!r} on\n{text}"
            return Counter([f"refused: {reason[0]}"])
        try:
            (_compare_moves if puzzle.has_moves else _compare_solutions)(puzzle, engines, **options)
        except Exception as error:
            if isinstance(error, lp.PuzzleError) and re.search(_PASSED, error.message):
                return Counter(["overflow"])
            raise AssertionError(f"{error!r} on\n{text}") from error
    return Counter(ground=1, schemas=hasattr(puzzle.moves, "parts"), rolled=bool(loops_in(puzzle)))


def loops_in(puzzle):
    return {x.data for x in walk(puzzle.expressions()) if isinstance(x.data, WhileLoop)}


def _with_moves(phraser, random):
    clauses = []
    for name in ["i1", "i2"][: random.choice([0, 1, 1, 1, 2])]:
        kind = random.choice(["int", "int", "cell"])
        collection = phraser.expression(
            "loop" if kind == "int" else "cellloop", random.randint(0, 2)
        )
        clauses.append(f"{name} in {collection}")
        phraser.locals = phraser.locals | {name: kind}
    head = "move go" + f"({', '.join(clauses)})" * bool(clauses)
    head += f" when {phraser.expression('bool', 1)}" * (random.random() < 0.2)
    body = [f"    {line}" for line in phraser.block(2)]
    phraser.locals = {}
    return phraser.file("state", [f"{head}:", *body, f"goal {phraser.expression('bool', 1)}"])


def _without_moves(phraser, random):
    text = phraser.file("unknown", [f"require {phraser.expression('bool', random.randint(1, 3))}"])
    return (
        text.replace("unknown", "helper", 1)
        if text.count("unknown") > 1 > 4 * random.random()
        else text
    )


def _or_endless(attempt, *arguments):
    try:
        return attempt(*arguments)
    except lp.PuzzleError as error:
        if "`while`" not in error.message:
            raise
        return "endless"


def _compare_moves(puzzle, engines, **options):
    forms, evaluator, can_fail = puzzle.source.audit.forms, Evaluator(puzzle), False
    numbers = {action: number for number, action in enumerate(puzzle.actions)}
    for state in product(*(range(v.lo, v.hi + 1) for v in puzzle.variables)):
        world = forms.text.at(values := forms.decode(state))
        if not is_canonical(puzzle, state) or not _is_within_domains(forms.text, values):
            continue
        for action in {**numbers, **dict.fromkeys(forms.text.actions(world))}:
            made = _or_endless(forms.text.attempt, world, action)
            step = action in numbers and _or_endless(evaluator.attempt, state, numbers[action])
            if made == "endless" != step:  # a rolled loop may be left in one more round
                with patch.object(limits, "ROUNDS", limits.ROUNDS + 1):
                    made, can_fail = _or_endless(forms.text.attempt, world, action), True
            made = made if isinstance(made, Made | str) else None
            if step and step != "endless":
                assert evaluator.is_within_domains(step.state) and is_canonical(puzzle, step.state)
                step = Made(forms.decode(step.state), step.price)
            assert (step or None) == made, (
                f"{action.label} in {plain(values)}: ground {step}, text {made}"
            )
            can_fail |= made == "endless"
    for engine in () if can_fail else engines:
        try:
            result = lp.solve(puzzle, engine=engine, time_limit=20, **options)
        except lp.Unsupported:
            continue
        assert result.stopped_by or result.value == fewest_moves(forms.text), (engine, result)


def _is_within_domains(text, values):
    return all(
        declared.domain.own(values[name] if key is None else values[name][key]) is not None
        for name, variables in text.variables.items()
        for key, declared in variables.items()
    )


def _compare_solutions(puzzle, engines):
    text = puzzle.source.audit.forms.text
    shown = {variable.name for variable in puzzle.variables if not variable.helper}
    solutions = (state for state in every_state(text) if is_solution(text, state))
    expected = {repr({k: plain(v) for k, v in state.items() if k in shown}) for state in solutions}
    for engine in engines:
        found = [repr(each.states[0]) for each in lp.solutions(puzzle, engine=engine)]
        assert sorted(found) == sorted(expected), (engine, found, expected)
        assert lp.count(puzzle, engine=engine) == len(expected), engine
