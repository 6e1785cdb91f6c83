"""Random moves around one loop, which is rolled as soon as it can be, against their text."""

from logic_puzzles.language.ground import loops, rolling, schemas
from oracle.phrases import Phraser
from oracle.whole_text import FORMS, STATEMENTS, VARIABLES, compare

AT_ONCE = [(loops, "_LONGEST_RANGE", 0), (loops, "_PATIENCE", -1)]
AT_ONCE += [
    (loops, "_FEW_REPEATS", 1),
    (rolling, "_LIGHT_LOOP", 0),
    (rolling, "_LIGHT_ROUND", 0),
]
_SOMETIMES = [(rolling, "_BY_PARTS", 2), (schemas, "LEAST_WITH_LOOPS", 2)]
_LOCALS = ["int", "bool", "cell", "ints", "set", "cellset", "str", "symbol"]
# `turns` is a variable, so that the number of rounds is seldom known beforehand.
_HEADS = """
    while fuel < turns:; while fuel < turns + <int> % 2:; while fuel <= turns and <bool>:
    while fuel < turns or <bool>:; while fuel < turns or <cell> in <cellset>:; while True:
    for <=int> in (1 .. turns):; for <=int> in (<int> .. turns):; for <=int> in (turns .. <int>):
    for _ in (1 .. 4):
"""
_PARAMETERS = {"int": ["(0 .. 2)", "[1, -1]", "(0 .. turns)"], "cell": ["directions", "cells(map)"]}
# These change a name by a little in each round, as most loops do. `@` stands for the name.
_STEPS = {
    "int": "@ += <int>; @ = (2 * @ + <int>) % 5; if @ < 2: @ += 1; @ = min(@, <int>) - 1",
    "bool": "@ = not @; @ = @ or <bool>",
    "cell": "@ += <cell>; if @ + right in cells(map): @ += right; @ = (@[1], -@[0])",
    "ints": "@ += [<int>]; @ = @[1:]; if len(@) < 3: @ = [<int>] + @; @ = reversed(@)[:2] + [fuel]",
    "set": "@ |= {<int> % 3}; @ -= {<int>}; @ = {<int> % 3} | @; @ = {(t + 1) % 3 for t in @}",
    "cellset": "@ |= {t + down for t in @ if t + down in cells(map)}; @ -= {<cell>}",
    "str": "@ = (<str> + @)[:2]; if <bool>: @ = <str>",
    "symbol": "@ = max(@, <symbol>); if <bool>: @ = <symbol>",
}


def trial(random, engines=("backtracking",), **options):
    """Gives a tally of what was tried. Raises `AssertionError` if any two readings differ."""
    lowered = AT_ONCE + [each for each in _SOMETIMES if random.random() < 0.5]
    return compare(random_text(random), engines, lowered, **options)


def random_text(random):
    phraser = Phraser(random, VARIABLES, FORMS, STATEMENTS, most_states=30)
    head = "move go"
    if random.random() < 0.4:
        kind = random.choice(list(_PARAMETERS))
        head, phraser.locals = f"{head}(i in {random.choice(_PARAMETERS[kind])})", {"i": kind}
    body = [f"when {phraser.expression('bool', 1)}"] * (random.random() < 0.2)
    names = {}
    for kind in random.sample(_LOCALS, 2):
        body.append(phraser.filled(f"let <={kind}> = <{kind}>", random.randint(0, 1), keep=True))
        names[list(phraser.locals)[-1]] = kind
    body += _loop(phraser, random, names, "fuel")
    body += phraser.block(0) if random.random() < 0.3 else []
    # What the loop leaves in the names must show in the state.
    shown = [_digest(name, kind, random) for name, kind in names.items()]
    body.append(f"turns = (1 + fuel + {' + '.join(shown)}) % 4")
    phraser.locals = {}
    lines = ["state turns: 0..3 = 2", f"{head}:", *(f"    {line}" for line in body)]
    goal = f"goal turns == {random.choice([0, 1, 3])} and {phraser.expression('bool', 0)}"
    return phraser.file("state", [*lines, goal])


def _loop(phraser, random, names, counter):
    outer, heads = phraser.locals, [each.strip() for each in _HEADS.replace("\n", ";").split(";")]
    head = phraser.filled(
        random.choice([*filter(None, heads)]).replace("fuel", counter), 1, keep=True
    )
    parts = [phraser.block(random.randint(0, 1)) for _ in range(random.randint(0, 1))]
    for name, kind in names.items():
        step = random.choice([*_STEPS[kind].split("; "), f"@ = <{kind}>"])
        parts.append([phraser.filled(step.replace("@", name), random.randint(0, 1))])
    if head == "while True:" or " or " in head or random.random() < 0.2:
        parts.append([f"if {counter} > turns + {phraser.expression('bool', 0)}: break"])
    if counter == "fuel" and random.random() < 0.25:
        parts.append(_loop(phraser, random, dict(random.sample([*names.items()], 1)), "inner"))
    parts.append([f"{counter} += 1"])
    random.shuffle(parts)
    phraser.locals = outer
    return [f"let {counter} = 0", head, *(f"    {line}" for part in parts for line in part)]


def _digest(name, kind, random):
    """A number that depends on the whole value, and for a set perhaps on its order."""
    by_kind = {"int": "@", "bool": "@", "cell": "@[0] + 2 * @[1]", "symbol": "(@ == red)"}
    by_kind["str"] = 'len(@) + (@ < "ab")'
    by_kind["ints"] = "sum((at + 1) * (t + 1) for at, t in enumerate(@))"
    by_kind["set"] = random.choice([by_kind["ints"], "len(@) + sum(@)", "len(@) + sum(@)"])
    by_kind["cellset"] = "sum(1 + t[0] + 2 * t[1] for t in @)"
    return by_kind[kind].replace("@", name)
