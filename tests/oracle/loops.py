"""Random moves around one loop, which is rolled as soon as it can be, against their text."""

from logic_puzzles.language.ground import rolling, statements
from oracle.phrases import Phraser
from oracle.whole_text import FORMS, STATEMENTS, VARIABLES, compare

AT_ONCE = [(statements, "_LONGEST_RANGE", 0), (rolling, "_LIGHT_LOOP", -1)]
AT_ONCE += [(rolling, "_LIGHT_ROUND", -1)]
_SOMETIMES = [(rolling, "_BY_PARTS", 2)]
_LOCALS = ["int", "bool", "cell", "ints", "set", "cellset", "str", "symbol"]
_HEADS = ["while <bool>:", "while <int> > 0:", "while <cell> in <cellset>:", "while True:"]
_HEADS += ["for <=int> in (<int> .. <int>):", "while fuel < 3 and <bool>:", "while fuel < <int>:"]


def trial(random, engines=("backtracking",), **options):
    """Gives a tally of what was tried. Raises `AssertionError` if any two readings differ."""
    lowered = AT_ONCE + [each for each in _SOMETIMES if random.random() < 0.3]
    return compare(random_text(random), engines, lowered, **options)


def random_text(random):
    phraser, body = Phraser(random, VARIABLES, FORMS, STATEMENTS), ["let fuel = 0"]
    for kind in (kinds := random.sample(_LOCALS, 2)):
        body.append(phraser.filled(f"let <={kind}> = <{kind}>", 1, keep=True))
    names = phraser.locals
    body.append(head := phraser.filled(random.choice(_HEADS), 1, keep=True))
    rounds = ["fuel += 1", *phraser.block(1)]
    rounds += [f"{name} = {phraser.expression(kind, 2)}" for name, kind in zip(names, kinds)]
    if head == "while True:" or random.random() < 0.2:
        leave = f"if fuel > 3 or {phraser.expression('bool', 1)}: break"
        rounds.insert(random.choice([0, 1, len(rounds)]), leave)
    phraser.locals = names
    body += [f"    {line}" for line in rounds] + phraser.block(0)
    # What the loop leaves in the names must show in the state.
    shown = (f"({name} == {phraser.expression(kind, 0)})" for name, kind in zip(names, kinds))
    body.append(f"seen = (fuel + {' + '.join(shown)}) % 2")
    phraser.locals = {}
    lines = ["state seen: 0..1 = 0", "move go:", *(f"    {line}" for line in body)]
    return phraser.file("state", [*lines, f"goal seen and {phraser.expression('bool', 1)}"])
