"""Writes random expressions and moves from a grammar of typed templates.

To cover a new construct, add a template. In one, `<int>` is any expression of that type, and `<T>`
one of a type that is drawn for the whole template. `<=int>` is a new local name of that type, the
same each time, and only the expressions marked like `<bool!>` can read it. `<&int>` is one short
expression, the same each time.
"""

import re
from typing import NamedTuple


class Declaration(NamedTuple):
    type: str  # of the name, or of an array's items
    line: str  # after the keyword, without a start value
    start: str
    size: int  # how many values the whole of it can take
    index: str = ""  # for an array, a template of its index
    whole: str = ""  # for an array, the type of the whole of it


VARIABLES = {
    "x": Declaration("int", "x: -2..2", "0", 5),
    "y": Declaration("int", "y: 0..2", "0", 3),
    "z": Declaration("int", "z: [3, -1, 0]", "0", 3),
    "f": Declaration("bool", "f: bool", "False", 2),
    "c": Declaration("symbol", "c: colour", "red", 3),
    "p": Declaration("cell", "p: [(r, k) for r in 0..1 for k in 0..2]", "(0, 0)", 6),
    "d": Declaration("cell", "d: [(0, 1), (1, 0), (-1, 0)]", "(0, 1)", 3),
    "w": Declaration("str", 'w: ["", "a", "ab", "ba"]', '""', 4),
    "s": Declaration("set", "s: subsets([2, 0, 1], 0..2)", "{}", 7),
    "a": Declaration("int", "a[0..2]: 0..2", "0", 27, "<int>", "array"),
    "e": Declaration("int", "e[0..1]: 0..2", "0", 9, "<int>", "array"),
    "n": Declaration("int", "n[-1..0]: -1..1", "0", 9, "<int>"),
    "b": Declaration("bool", "b[0..1, 0..1]: bool", "False", 16, "<int>, <int>", "board"),
    "q": Declaration("cell", "q[0..1]: [(0, 0), (0, 1), (1, 1)]", "(0, 0)", 9, "<int>"),
    "v": Declaration("str", 'v[0..1]: "ab"', '"a"', 4, "<int>"),
    "u": Declaration("cellset", "u: subsets([(0, 0), (0, 1), (1, 0), (1, 1)])", "{}", 16),
    "k": Declaration("ints", "k: lists(0..1, 0..2)", "[]", 7),
}
# Each is declared only if it is used. `oracle.one_line` gives the twin the first three.
CONSTANTS = {
    "colour": "enum colour = {red, green, blue}",
    "map": 'param map: grid("ab#") = """\nab#\nbba\n"""',
    "clues": 'param clues: table(int) = """\n1 - 0\n2 1 -\n"""',
    "square": "let square = [[1, 0, 2], [5, 3, 4], [-1, 7, 6]]",
    "ragged": "let ragged = [[2], [], [0, 1]]",
    "mixed": 'let mixed = [1, "x", 0]',
    "same": "let same(t) = t",
    "head": "let head(t) = [i for i in t][0]",
    "gap": "let gap(i, j) = abs(i - j) + (i > j)",
}
FOR = "for <=int> in <loop>"
FOR_CELL = "for <=cell> in <cellloop>"
ATOMS = {
    "int": "0; 1; 2; 1; 3; (-1); (-2)",
    "bool": "True; False",
    "symbol": "red; green; blue",
    "str": '"a"; "b"; "ab"; ""',
    "cell": "(0, 0); (1, 1); (0, 2); right; down; left; up",
    "ints": "[2, 0, 1]; [1, 1]; [0]; [3, -1, 0, 2]",
    "set": "{0, 1}; {2, 0}; {1}; set()",
    "cells": "cells(map); [(0, 0), (1, 1)]; directions",
    "cellset": "{(0, 0), (0, 1)}; set(cells(map)); filled(clues)",
    "rows": "square; ragged",
    "strs": '["ab", "", "b"]; list(map); split("a, b", ",")',
    "dict": "{0: 2, 2: 1}; {1: 0, -1: 3, 0: 0}",
    "loop": "(0 .. 1); (0 .. 2); [1, -1]",
    "cellloop": "directions; [(0, 0), (1, 1)]",
}
# These give a value of any type `T`, from others of that type.
ANY = """
    (<T> if <bool> else <T>); [<T>, <T>][<int>]; {0: <T>, 2: <T>}[<int>]; (<int>, <T>)[1]
    [<T>, <T>, <T>][<int> % 3]; same(<T>); {red: <T>, blue: <T>}[<symbol>]
    [[<T>, <T>], [<T>, <T>]][<bool>][<bool>]; {(0, 1): <T>, (1, 0): <T>, (1, 1): <T>}[<cell>]
    [<T!> FOR][<int>]; [<T!> FOR if <bool!>][0]; [<T>, <&T>][<&T> == <T>]
"""
FORMS = {
    "int": """
        (<int> + <int>); (<int> - <int>); (<int> * <int>); (<int> // <int>); (<int> % <int>)
        (2 - <int>); (<int> + 1); (-<int>); (<int> - <int> * <int> + <int>); (-<int> ** 2)
        (<int> or <int>); (<int> and <int>); (<bool> + <bool>); int(<bool>); abs(<int>)
        min(<int>, <int>); max(<int>, <int>, <int>); min(<ints>); max(<set>); gap(<int>, <int>)
        sum(<ints>); sum(<set>); product(<ints>); sum(<int!> FOR); sum(<int!> FOR if <bool!>)
        sum(<bool!> FOR_CELL); max(<int!> FOR if <bool!>); sum(i * j for i, j in <cells>)
        len(<ints>); len(<set>); len(<str>); len(<cells>); len(<cellset>); len(<rows>); len(<dict>)
        <ints>[<int>]; <ints>[-1]; <ints>[-<int>]; <cell>[0]; <cell>[1]; <cell>[<int>]
        <rows>[<int>][<int>]; <rows>[<int>, <int>]; <rows>[<cell>]; square[<int>, <int>]
        square[2 - <&int>][<&int>]; square[<&int>, 1 - <&int>]; <rows>[<&cell>[1]][<&cell>[0]]
        square[-1, <int>]; clues[<cell>]; clues[<int>][<int>]
        <dict>[<int>]; head(<set>); head(<ints>); list(<set>)[<int>]; (mixed[<int>] + 1)
        int(str(<int>)); len(str(<int>)); {"a": <int>, "ab": <int>}[<str>]
        {{0, 1}: 4, {2}: 5, {1}: <int>}[<set>]; {(0, 1, 2): 1, (1, 1, 0): 2}[<int>, <int>, <int>]
        {(0, "a"): 1, (1, "ab"): 2, (1, "a"): <int>}[<int>, <str>]
        sum(<array>); max(<array>); <array>[<int>]; <array>[-1]; sum(<board>); len(<array>)
        sum(i * j for i, j in enumerate(<array>, 1)); index(<ints>, <int>); index(<str>, <str>)
    """,
    "bool": """
        (<int> == <int>); (<int> != <int>); (<int> < <int>); (<int> >= <int>); (<int> <= 1)
        (<int> < <int> <= <int>); (<int> != <int> != <int>); (<T> == <T>); (<T> != <T>)
        (<bool> and <bool>); (<bool> or <bool>); (not <bool>); (not <T>); bool(<T>)
        (<cell> < <cell>); (<str> <= <str>); (<symbol> > <symbol>); (<set> <= <set>)
        (<set> < <set>); (<cellset> >= <cellset>); ([<int>, <int>] < [<int>, <int>])
        (<int> in <ints>); (<int> not in <set>); (<int> in (<int> .. <int>)); (<int> in <dict>)
        (<cell> in <cells>); (<cell> in <cellset>); (<str> in <str>); (<str> in <strs>)
        (<T> in [<T>, <T>]); (<int> in <array>); (<int> in clues[<int>]); (mixed[<int>] == "x")
        all(<bool!> FOR); any(<bool!> FOR if <bool!>); any([<bool!> FOR]); all(<bool!> FOR_CELL)
        all(<ints>); any(<ints>); distinct(<ints>); distinct(<T>, <T>, <T>); distinct(<cells>)
        distinct(<array>); (<array> == <ints>); (runs(<array>) == [1]); (runs(<board>) == [2, 1])
        <board>[<cell>]; <board>[<int>, <int>]; (<board> == [[True, <bool>], [<bool>, False]])
        ((<int>, <str>) == (<int>, <str>)); ((<cell>, <int>) < (<cell>, <int>))
        <board>[1 - <&int>, <&int>]; (<&int> - <int> < <&int>); ((<&int>, <int>) == (<int>, <&int>))
        (<set> in subsets([0, 1, 2], 2)); (<ints> < <ints>); connected(<cellset>)
        connected(<set>, <cells>); loop(edges(<cellset>)); circuit(<array>); circuit(<ints>)
        loop([(0, 1), <cell>, (<int>, 2)]); (edges(<cellset>) <= edges(<cells>))
    """,
    "symbol": "min(<symbol>, <symbol>); list(colour)[<int>]",
    "str": """
        (<str> + <str>); (<str> * <int>); <str>[<int>]; <str>[-1]; <str>[1:]; <str>[:-1]
        map[<cell>]; map[<int>, <int>]; map[<int>]; map[<int>][<int>]; map[-1, <int>]
        <strs>[<int>]; str(<int>); str(<symbol>); str(<int> < <int>); max(<str>, <str>)
        map[1 - <&int>, <&int>]; <strs>[1 - <&int>][<&int>]; (<&str> + <&str>)
        (<str> or <str>); <str>[<int>:<int>]
    """,
    "cell": """
        (<int>, <int>); (<int>, <int>); (<cell> + <cell>); (<cell> - <cell>); (<int> * <cell>)
        (-<cell>); <cells>[<int>]; max(<cell>, <cell>); min(<cells>); head(<cellset>)
        (<cell> + sum(<cell!> FOR if <bool!>)); tuple(reversed(<cell>)); find(<board>, True)
        (<&cell>[1], <&cell>[0]); (1 - <&int>, <&int>); (<&int>, -<&int>); (<&int>, <&int> % 2)
        find(map, "#"); (<int>, <int>, <int>)[1:]; max((<int!>, <=int>) FOR)
    """,
    "ints": """
        [<array>[t] for t in <ints>]; [square[h + t] for h in [<cell>] for t in [(0, 1), (1, 0)]]
        [j for h in (0 .. 1) for i, j in [(h + t, 1 + t) for t in (0 .. 1)]]
        [<int>, <int>]; [<int>, <int>, <int>]; [<int!> FOR]; [<int!> FOR if <bool!>]
        (<ints> + <ints>); (<ints> * 2); list(<set>); list(<cell>); list(<array>); reversed(<ints>)
        sorted([<int>, <int>, <int>]); sorted(<array>); <rows>[<int>]; <array>[1:]; <array>[:-1]
        [<int>, <int>, <int>][-2:]; [i for row in <rows> for i in row]; list(<dict>)
        [i - j for i, j in zip(<array>, [<int>, <int>])]; [len(i) for i in <strs>]
        sorted(<ints>); <ints>[1:]; <ints>[<int>:]; <ints>[:-<int>]; <array>[<int>:<int>]
        (<ints> * <int>); runs(<ints>); [int(i) for i in <board>[<int>]]
    """,
    "set": """
        {<int>, <int>}; {<int>}; {<int!> FOR}; {<int!> FOR if <bool!>}; set(<ints>); set(<array>)
        (<set> | <set>); (<set> & <set>); (<set> - <set>); (<set> & (0 .. 1)); (<set> or <set>)
        subsets([2, 1, 0], 2)[<int>]; region(<int>, <set>, <cells>)
    """,
    "cells": """
        [<cell>, <cell>]; [<cell!> FOR_CELL if <bool!>]; [<cell!> FOR]; list(<cellset>)
        enumerate([<int>, <int>]); zip(<cell>, <cell>); cells(<board>); (<cells> + <cells>)
        sorted(<cells>); neighbours(<cell>, <cellset>); around(<cell>, <cells>)
        ray(<cell>, right, <cellset>); enumerate(<ints>); zip(<ints>, <ints>)
    """,
    "cellset": """
        {<=cell> for h in [<cell>] for <=cell> in {h + t for t in <cells>}}
        {<cell>, <cell>}; {<cell!> FOR_CELL if <bool!>}; set(<cells>); (<cellset> | <cellset>)
        (<cellset> - <cellset>); (<cellset> & <cellset>); region(<cell>, <cellset>)
    """,
    "rows": "[<ints>, <ints>]; [[<int>, <int>], [<int>, <int>]]; [[<int!>, <int!>] FOR]",
    "strs": '[<str>, <str>]; list(<str>); [<str!> FOR if <bool!>]; split(<str>, "b")',
    "dict": """
        {0: <int>, 1: <int>}; {<=int>: <int!> for <=int> in (0 .. 2)}; dict(enumerate(<array>))
    """,
    "loop": "<ints>; <set>; <array>; (0 .. <int>)",
    "cellloop": "<cells>; <cellset>",
}
# `<@T>` is something of that type to assign to. A line that ends in a colon gets a block.
STATEMENTS = """
    <@T> = <T>; <@T> = <T>; <@int> += <int>; <@int> -= 1; <@int> = <int> % 3; <@int> *= <int>
    <@int> //= <int>; <@int> %= <int>; <@cell> += <cell>; <@set> |= <set>; <@set> -= <set>
    <@T>, <@T> = <T>, <T>; <@int>, <@int> = <cell>; <@int>, (<@int>, <@int>) = <int>, <cell>
    when <bool>; let <=T> = <T>; let <=int> = <int>; let <=ints> = list(<array>)
    if <bool>:; if <bool>:|else:; if <bool>:|elif <bool>:|else:; FOR:; FOR_CELL:
    <array> = reversed(<array>); <array>[1:] = <ints>; <array>[:<int>] = <ints>
    <@ints> += [<int>]; <@cellset> |= <cellset>; FOR:|break; while
"""
MOST_STATES = 100
_HOLE = re.compile(r"<([=@&]?)(\w+)(!?)>")


def _templates(text):
    text = text.replace("FOR_CELL", FOR_CELL).replace("FOR", FOR)
    return [part.strip() for part in re.split(r"[;\n]", text) if part.strip()]


_ATOMS, _FORMS = ({k: _templates(v) for k, v in table.items()} for table in (ATOMS, FORMS))
_ANY, _STATEMENTS = _templates(ANY), _templates(STATEMENTS)
_VALUES = ["int", "int", "bool", "symbol", "str", "cell", "cell", "ints", "set", "cellset", "rows"]


class _Missing(Exception):
    """The template needs a kind of variable that this case does not have."""


class Phraser:
    def __init__(self, random, variables=None, forms=None, statements="", most_states=MOST_STATES):
        """It may be given more variables and templates, which it then draws more often."""
        self.random, offered = random, VARIABLES | (variables or {})
        self._forms = {k: v + 2 * _templates((forms or {}).get(k, "")) for k, v in _FORMS.items()}
        self._statements = _STATEMENTS + _templates(statements)
        self.variables, self.locals, self._names, states = {}, {}, 0, 1
        for name in random.sample(list(offered), random.choice([1, 2, 2, 3, 4])):
            if states * offered[name].size <= most_states:
                self.variables[name] = offered[name]
                states *= offered[name].size
        if not any(v.type == "int" for v in self.variables.values()) and states * 3 <= most_states:
            self.variables["y"] = VARIABLES["y"]

    def expression(self, type_, depth):
        random = self.random
        if type_ in ("array", "board"):
            return self._one_of([name for name, v in self.variables.items() if v.whole == type_])
        if type_ == "list":  # a variable that holds one
            lists = [name for name, v in self.variables.items() if v.type == "ints" and not v.index]
            return self._one_of(lists)
        while True:
            try:
                if depth <= 0 or random.random() < 0.15:
                    return self._atom(type_)
                is_any = type_ in _VALUES and random.random() < 0.15
                template = random.choice(_ANY if is_any else self._forms[type_])
                return self.filled(template, depth - 1, type_ if is_any else None)
            except _Missing:
                continue

    def _one_of(self, choices):
        if not choices:
            raise _Missing
        return self.random.choice(choices)

    def _atom(self, type_):
        """Mostly one that depends on the state, so that the parts of a phrase share variables."""
        names = self._places(type_, "0")
        if type_ == "int":
            names += [f"{p}[{i}]" for p in self._places("cell", "0") for i in (0, 1)]
        if names and self.random.random() < 0.7:
            return self.random.choice(names)
        return self.random.choice(_ATOMS[type_])

    def _places(self, type_, index=None):
        """The variables, items of arrays and local names of a type."""
        found = [name for name, own in self.locals.items() if own == type_] * 2
        for name, v in self.variables.items():
            if v.type == type_ and not v.index:
                found += [name, name]
            elif v.type == type_ and index is None:
                found += [f"{name}[{self.filled(v.index, self.random.randint(0, 1))}]"] * 3
            elif v.type == type_:
                fixed = {"n": ["-1", "0"], "b": ["0, 1", "1, 1"]}.get(name, ["0", "1"])
                found += [f"{name}[{i}]" for i in fixed]
        return found

    def filled(self, template, depth, type_=None, keep=False):
        """With `keep`, a local name that the template makes stays known after it."""
        type_ = type_ or self.random.choice(_VALUES)
        self._names += 1
        name, outer, shared = f"t{self._names}", self.locals, {}
        new = [
            type_ if own == "T" else own for mark, own, _ in _HOLE.findall(template) if mark == "="
        ]
        inner = outer | ({name: new[0]} if new else {})

        def fill(hole):
            mark, own, sees = hole.groups()
            own, self.locals = type_ if own == "T" else own, inner if sees else outer
            if mark == "&":
                return shared.setdefault(own, self.expression(own, 0))
            if mark:
                return name if mark == "=" else self._one_of(self._places(own))
            return self.expression(own, depth - (self.random.random() < 0.3))

        try:
            text = _HOLE.sub(fill, template)
        finally:
            self.locals = outer
        self.locals = inner if keep else outer
        return text

    def block(self, depth):
        """The lines of some statements."""
        outer, lines = self.locals, []
        for _ in range(self.random.choice([1, 1, 2, 3] if depth > 1 else [1, 1, 2])):
            lines += self._statement(depth)
        self.locals = outer
        return lines

    def _statement(self, depth):
        while True:
            template, outer = self.random.choice(self._statements), self.locals
            has_block = template.endswith((":", "break", "while", "only"))
            try:
                if not has_block:
                    return [self.filled(template, self.random.randint(0, 2), keep=True)]
                if depth > 0:
                    return self._compound(template, depth)
            except _Missing:
                continue
            finally:
                self.locals = outer if has_block else self.locals

    def _compound(self, template, depth):
        if template == "while":  # with a counter of its own, so that it ends
            rounds = f"r{depth}"
            head = [f"let {rounds} = 0", f"while {rounds} < 3 and {self.expression('bool', 1)}:"]
            return head + [f"    {line}" for line in [f"{rounds} += 1", *self.block(depth - 1)]]
        if template.endswith("only"):  # a loop whose whole body is one `if`
            head = [template.split("|")[0], f"    if {self.expression('bool', 1)}:"]
            return head + [f"        {line}" for line in self.block(depth - 1)]
        lines = []
        for head in template.split("|"):
            if head == "break":
                lines += [f"    if {self.expression('bool', 1)}:", "        break"]
            else:
                lines.append(self.filled(head, 1, keep=True))
                lines += [f"    {line}" for line in self.block(depth - 1)]
        return lines

    def file(self, keyword, lines):
        """A rule file with these lines, and with the variables and constants that they need."""
        starts = {
            name: f" = {v.start}" * (keyword == "state") for name, v in self.variables.items()
        }
        declared = [f"{keyword} {v.line}{starts[name]}" for name, v in self.variables.items()]
        words = set(re.findall(r"\w+", text := "\n".join([*declared, *lines, ""])))
        words |= {"colour"} if words & {"red", "green", "blue"} else set()
        return "".join(f"{line}\n" for name, line in CONSTANTS.items() if name in words) + text
