"""Random expressions with little regard for types, as compiled code and by a walk of the tree.

The walk calls only the general operations, and remembers nothing. The two must give the same value,
down to the type of each part, or the same error at the same place. The compiled code is also made
to assert that each value has the shape that was claimed for it.
"""

import re
from collections import Counter
from unittest.mock import patch

from logic_puzzles.core.errors import PuzzleError
from logic_puzzles.core.values import Direction, Grid, Set, Table
from logic_puzzles.language.builtins import BUILTINS, CONSTANTS
from logic_puzzles.language.plain import indexing, shapes
from logic_puzzles.language.plain.arithmetic import OPERATORS, signed
from logic_puzzles.language.plain.comparison import COMPARISONS
from logic_puzzles.language.plain.evaluator import PlainEvaluator
from logic_puzzles.language.plain.expressions import Reach
from logic_puzzles.language.plain.scopes import leaves
from logic_puzzles.language.plain.translation import NodeTranslator
from logic_puzzles.language.plain.values import ZERO, Family, PlainArray, as_key, items, locate
from logic_puzzles.language.syntax.checker import Checker
from logic_puzzles.language.syntax.parser import parse
from logic_puzzles.language.text import Text

GIVEN = {
    "int": "n; zero; minus; big; vast; 0; 1; 2; 3; 7; True; False; 10 ** 999",
    "str": 'word; text; ""; "a"; "b"; "12"; "-3"',
    "cell": "home; right; up; (0, 0); (1, 2); (True, 0); (1, 1, 1); ()",
    "ints": "primes; none; long; flags; [1, 2]; []; (0..2); (-1..1); (5, 6, 7)",
    "cells": "path; directions; cells(map); filled(clues)",
    "set": "odd; {1, 2}; {}",
    "any": "red; blue; Colour; map; clues; price; mixed; rows; lost; spans; bool",
}
CONSTANT_LINES = """
enum Colour = {red, blue}
param map = 0
param clues = 0
param n = 3
let zero = 0
let minus = -2
let big = 2 ** 64 + 1
let vast = 0 - 9 * 10 ** 999
let word = "abc"
let text = "ab" * 40
let home = (1, 0)
let primes = [2, 3, 5]
let none = []
let long = list(-3..12)
let flags = [True, False]
let path = [(0, 0), (0, 1), (1, 1)]
let odd = {3, 1}
let price = {(0, 1): 4, (1, 0): -5}
let mixed = [1, "a", (0, 1), [2], red]
let rows = [[1, 2], [], [3]]
let lost = 1 // zero
let spans = [0..1, 3..2]
state x: 0..9 = 0
state at: path = (0, 0)
state a[0..2]: 0..9 = 0
state b[0..1, 0..1]: 0..9 = 0
state held: subsets(0..3) = {}
"""
OF_STATE = {"int": "x; a[<int>]; b[<cell>]", "cell": "at", "ints": "a; b[<int>]", "set": "held"}
FORMS = {
    "int": """
        (<int> + <int>); (<int> - <int>); (<int> * <int>); (<int> // <int>); (<int> % <int>)
        (<int> ** <int>); (<int> - <int> + <int> - <int>); (-<int>); (+<int>); abs(<int>)
        <ints>[<int>]; <ints>[-<int>]; <cell>[<int>]; len(<ints>); len(<str>); len(<set>)
        min(<int>, <int>); max(<int>, <int>, <int>); max(<ints>); sum(<ints>); sum(<int!> FOR)
        int(<str>); int(<int>); price[<cell>]; clues[<cell>]; clues[<int>][<int>]
        rows[<int>][<int>]; rows[<cell>]; <ints>[<int>, <int>]; index(<ints>, <int>)
        {<int>: <int>, <int>: <int>}[<int>]
        {<any!>: <int!> FOR}[<any>]
        (<int> ORDER <int>); (<int> ORDER <int> ORDER <int>); (<str> ORDER <str>); (not <any>)
        (<cell> ORDER <cell>); (<any> == <any>); (<any> != <any>); (<set> ORDER <set>)
        (<int> in <ints>); (<int> not in <set>); (<str> in <str>); (<cell> in <cells>)
        (<any> in <any>); all(<int!> FOR); any(<any!> FOR); distinct(<any>); connected(<cells>)
        (<ints> == <ints>); (<int> != <any>); sum(<set>); len(<any>); (2 ** <int> > 0)
    """,
    "str": """
        (<str> + <str>); <str>[<int>]; <str>[-<int>]; <str>[<int>:<int>]; <str>[-<int>:]
        <str>[:<int>]; str(<int>); str(<any>); map[<cell>]; map[<int>]; map[<int>, <int>]
        min(<str>); split(<str>, "b")[<int>]
    """,
    "cell": """
        (<int>, <int>); (<cell> + <cell>); (<cell> - <cell>); (<cell> * <int>); (<int> * <cell>)
        (-<cell>); <cells>[<int>]; sum(<cell!> FOR); tuple(<ints>); max(<cells>)
        (<cell> + sum(<ints>[:<int>]))
    """,
    "ints": """
        [<int>, <int>]; [<int!> FOR]; (<int!> FOR); (<int> .. <int>); (<ints> + <ints>)
        <ints>[<int>:<int>]; <ints>[:-<int>]; ([<int>] * <int>); sorted(<set>); reversed(<ints>)
        list(<cell>); tuple(<ints>); rows[<int>]; spans[<int>]
    """,
    "cells": """
        [<cell>, <cell>]; [<cell!> FOR]; {<cell!> FOR}; zip(<ints>, <ints>); enumerate(<ints>)
        neighbours(<cell>, <cells>); around(<cell>, <cells>); {<cell!>: <int!> FOR}; price
    """,
    "set": """
        {<int>, <int>}; {<int!> FOR}; set(<ints>); (<set> | <set>); (<set> & <set>); (<set> - <set>)
    """,
    "any": """
        [<any>, <any>]; (<any>, <any>); [<any!> FOR]; {<any!> FOR}; <any>[<any>]; list(<any>)
        sorted(<any>); zip(<any>, <str>); enumerate(<any>); reversed(<any>); min(<any>); set(<any>)
        subsets(<set>); lists(<set>, 1); (<any> + <any>); {<any>: <any>}; <any>[<any>:]
    """,
}
ANY_TYPE = "(<_> if <any> else <_>); (<_> and <_>); (<_> or <_> or <_>); f(<_>); g(<_>, <any>)"
LOOPS = [("ints", "int")] * 3 + [("set", "int"), ("cells", "cell"), ("str", "str"), ("any", "any")]


def _split(forms):
    return [form.strip() for form in re.split("[;\n]", forms) if form.strip()]


class _Phraser:
    def __init__(self, random):
        self.random, self.has_state, self.functions = random, random.random() < 0.4, False

    def phrase(self, type_, depth, names):
        random = self.random
        if random.random() < (0.7 if type_ == "any" else 0.02):
            type_ = random.choice(list(FORMS))
        own = [name for name, known in names.items() if known == type_]
        if depth <= 0 or random.random() < 0.15:
            if own and random.random() < 0.7:
                return random.choice(own)
            reads_state = self.has_state and type_ in OF_STATE and random.random() < 0.3
            form = random.choice(_split((OF_STATE if reads_state else GIVEN)[type_]))
        elif random.random() < 0.2:
            form = random.choice(_split(ANY_TYPE)[: 5 if self.functions else 3])
        else:
            form = random.choice(_split(FORMS[type_]))
        return self.filled(form.replace("<_>", f"<{type_}>"), depth - 1, names)

    def filled(self, form, depth, names):
        clauses, inner = self.clauses(depth, names) if "FOR" in form else ("", names)

        def fill(match):
            if match[0] == "ORDER":
                return self.random.choice(["<", "<=", "==", "!=", ">", ">="])
            return self.phrase(match[1], depth, inner if match[2] else names)

        return re.sub(r"<(\w+)(!?)>|ORDER", fill, form).replace("FOR", clauses)

    def clauses(self, depth, names):
        random, found = self.random, []
        for _ in range(random.choice([1, 1, 2])):
            (whole, item), (name, other) = random.choice(LOOPS), random.choices("ijkl", k=2)
            source, bound = self.phrase(whole, min(depth, 1), names), {name: item}
            if item in ("cell", "any") and random.random() < 0.3:
                name, bound = f"{name}, {other}", {name: "int", other: "int"}
            found.append(f"for {name} in {source}")
            names = names | bound
            if random.random() < 0.3:
                found.append(f"if {self.phrase('int', depth, names)}")
        return " ".join(found), names


def random_file(random):
    """Its goals are the expressions. It also says whether they are to be read in a state."""
    phraser, lines = _Phraser(random), [CONSTANT_LINES]
    for head, form in ("f(u)", "(u if <int> else <any>)"), ("g(u, v)", "[u, [<any!> FOR]][0]"):
        form = random.choice([form, "<any>", "[<any!> FOR]"])
        body = phraser.filled(form, 1, {name: random.choice(list(FORMS)) for name in head[2::3]})
        lines.append(f"let {head} = {body}")
    phraser.functions = True
    for _ in range(12):
        form = random.choice(["<any>", "[<any!> FOR]", "[<int!> FOR]", "[<any!> FOR]"])
        lines.append(f"goal {phraser.filled(form, random.randint(1, 3), {})}")
    return "\n".join(lines) + "\n", phraser.has_state


def readings(text, has_state):
    """For each of two instances and each goal: its evaluator, the goal, and a world to read it."""
    Checker().file(root := parse(Text.of(text, "<rules>")))
    for n, at, cell in (3, (0, 1), 7), (-(2**70), Direction(1, 0), "x"):
        given = {"n": n, "map": Grid(["ab", "1b"]), "clues": Table([[1, None], [0, cell]])}
        state = {
            "x": n % 5,
            "at": at,
            "held": Set([2, 0]),
            "a": PlainArray("a", enumerate([2, 0, 1])),
        }
        state["b"] = PlainArray("b", {(r, c): r + c for r in (0, 1) for c in (0, 1)})
        evaluator = PlainEvaluator(root)
        for line in root.args:
            evaluator.declare(line, given)
            if line.kind == "goal":
                yield evaluator, line.args[0], evaluator.world(state if has_state else None, None)


def outcome(evaluate, *arguments):
    try:
        return _spelt(evaluate(*arguments))
    except PuzzleError as error:
        node = getattr(error, "node", None)
        where = (node.start, node.end) if node else error.place
        return "error", type(error).__name__, error.message, error.hint, where
    except Exception as error:
        raise AssertionError(repr(error)) from error


def _spelt(value):
    if isinstance(value, Family):
        parts = [list(value.members), list(value.sizes)]
    elif isinstance(value, dict | list | tuple | Set):
        parts = value.items() if isinstance(value, dict) else value
    else:
        return type(value).__name__, repr(value)
    return type(value).__name__, list(map(_spelt, parts))


def trial(random):
    """Gives a tally of what was tried. Raises `AssertionError` if the two readings differ."""
    (text, has_state), tally = random_file(random), Counter()
    with patch.object(NodeTranslator, "term", _checked_term if random.random() < 0.5 else _term):
        for evaluator, node, world in readings(text, has_state):
            made = outcome(evaluator.evaluate, node, None, world)
            walked = outcome(_Walk(evaluator, world).value, node, {})
            assert made == walked, f"`{node.text}` is {made}, and by a walk {walked}, in\n{text}"
            tally["errors" if made[0] == "error" else "values"] += 1
    return tally


_term = NodeTranslator.term


def _checked_term(translator, node):
    term, out = _term(translator, node), translator.out

    def check(value):
        assert _has_shape(value, term.shape), f"`{node.text}` is {value!r}, and not {term.shape}"

    out.line(f"{out.refer(check)}({term})")
    return term


def _has_shape(value, shape):
    form = tuple if shape.form is shapes.Vector else shape.form
    if form is None:
        return True
    if form is Family:
        return all(_has_shape(x, shape.item) for n in value.sizes for x in value.of_size(n))
    if form is not (tuple if type(value) is Direction else type(value)):
        return False
    if form is int or form is str:
        return shape.lo <= (value if form is int else len(value)) <= shape.hi
    if shape.form is tuple:
        return len(value) == len(shape.parts) and all(map(_has_shape, value, shape.parts))
    if isinstance(value, dict):
        return all(all(map(_has_shape, pair, shape.parts)) for pair in value.items())
    found = [*value[:1], *value[-1:]] if form is range else value if shape.parts else []
    return all(_has_shape(item, shape.item) for item in found)


class _Walk:
    def __init__(self, evaluator, world):
        self.world, self.finder = world, evaluator.compiler.finder

    def value(self, node, names):
        value = self.at(node, self.unplaced, node, names)
        reach, free, _ = self.finder.facts(node)
        return 0 if value is ZERO and not free and reach is not Reach.STATE else value

    def at(self, node, function, *arguments):
        try:
            return function(*arguments)
        except PuzzleError as error:
            locate(error, node)
            raise

    def unplaced(self, node, names):
        world, args = self.world, node.args
        values = (self.value(arg, names) for arg in args)
        match node.kind:
            case "literal":
                return node.value
            case "local" | "builtin":
                return (names if node.kind == "local" else CONSTANTS)[node.value]
            case "global":
                found = (world.constants.named | world.state)[node.value]
                if isinstance(found, PuzzleError):
                    raise found
                return found
            case "call":
                return self.call(node, names)
            case "index" if node.value:
                return indexing.index_with_minus(world, *values, node.value)
            case "index":
                return indexing.index(world, *values)
            case "slice":
                whole, ends = next(values), zip(args[1:], node.value)
                ends = [end and indexing.slice_end(self.value(end, names), x) for end, x in ends]
                return indexing.part_of(world, whole, slice(*ends))
            case "sign":
                return signed(world, node.value, *values)
            case "sum" | "fold" | "span":
                result = next(values)
                for symbol in node.value or [".."]:
                    result = OPERATORS[symbol](world, result, next(values))
                return result
            case "comparison":
                last = [next(values)]
                for symbol in node.value:
                    if not COMPARISONS[symbol](world, *(last := [last[-1], next(values)])):
                        return False
                return True
            case "both" | "either":
                for result in values:
                    if bool(result) == (node.kind == "either"):
                        break
                return result
            case "negation":
                return not next(values)
            case "choice":
                return self.value(args[0 if self.value(args[1], names) else 2], names)
            case "tuple":
                return world.weigh(tuple(values))
            case "entry":
                key, value = values
                return as_key(key), value
            case "items" | "entries":
                return world.weigh(list(values))
            case "each":
                return world.weigh(list(self.each(node, 1, names)))
        found = self.value(args[0], names) if args[0] else () if node.kind == "round" else []
        if node.kind == "curly":
            return BUILTINS["set"].meaning(world, found)
        return dict(found) if node.kind == "mapping" else found

    def call(self, node, names):
        name, *given = node.args
        if name.value in ("all", "any") and given[0].kind == "each":
            return (all if name.value == "all" else any)(self.each(given[0], 1, names))
        values = [self.value(each, names) for each in given]
        if name.kind == "global":
            let = self.finder.functions[name.value]
            return self.value(let.args[2], dict(zip(let.value, values)))
        return BUILTINS[name.value].meaning(self.world, *values)

    def each(self, node, at, names):
        if at == len(node.args):
            yield self.value(node.args[0], names)
            return
        *pattern, subject = node.args[at].args
        value = self.value(subject, names)
        if not pattern:
            yield from self.each(node, at + 1, names) if value else ()
            return
        for item in self.at(subject, items, self.world, value):
            bound = self.at(subject, leaves, self.world, pattern[0], item)
            yield from self.each(node, at + 1, names | {leaf.value: x for leaf, x in bound})
