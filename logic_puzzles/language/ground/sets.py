"""Sets that depend on the state, as a condition for each constant that they may hold."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import compress, repeat

from logic_puzzles.core.expr import FALSE, TRUE, Expr, and_, not_, or_
from logic_puzzles.core.values import Grid, Set, Table, is_key
from logic_puzzles.language.ground.comparison import contains, equal, repeats
from logic_puzzles.language.ground.context import Context
from logic_puzzles.language.ground.kinds import (
    Choice,
    Entries,
    Filtered,
    FlagSet,
    Members,
    OrderLost,
    Shuffled,
    Value,
    are_keys,
    flag_set,
    has_fixed_order,
    is_constant,
    kind,
    kinds,
)
from logic_puzzles.language.ground.regions import VaryingRegion
from logic_puzzles.language.ground.symbolic import as_choice, entries, select, unordered
from logic_puzzles.language.ground.tabulation import among, column
from logic_puzzles.language.plain.values import WrongKind, as_keys, items

_FEW = 4  # items that vary, which are quickly compared with each other

Holders = dict[Value, list[int]]  # for each constant, the values of an index that give it


def as_set(context: Context, found: Entries) -> Value:
    """The entries without their repeats."""

    def in_order() -> Entries:
        again = repeats(context, found)
        return [(and_((present, not_(next(again)))), item) for present, item in found]

    held = [item for _, item in found]
    if are_keys(held) or all(map(is_constant, held)):
        context.weigh(as_keys(held))
        members = _merged(found)
        return flag_set(members, None if len(members) == len(found) else in_order)
    for item in held:
        _refuse_as_member(item)
    if len(found) > _FEW:
        listed = [(present, _as_one_choice(context, item)) for present, item in found]
        if all(is_key(item) or isinstance(item, Choice) for _, item in listed):
            if (whole := _chosen_set(context, listed)) is not None:
                return whole
            return flag_set(members_of(context, Filtered(listed)), in_order)
    return Filtered([entry for entry in in_order() if entry[0] is not FALSE], is_set=True)


def _chosen_set(context: Context, found: Entries) -> Value | None:
    """The set of the entries as a function of one index, if they depend on that alone."""
    if not (one := _columns(found)):
        return None
    index, columns = one
    rows = zip(*([v if t else None for t, v in zip(*column)] for column in columns))
    return select(context, index, [Set(x for x in row if x is not None) for row in rows])


def _as_one_choice(context: Context, item: Value) -> Value:
    """A small set such as `{p, p + d}` as a choice, so that it need not be compared with others."""
    if isinstance(item, Filtered) and item.is_set:
        if (chosen := _chosen_set(context, item.entries)) is not None:
            return chosen
    return item


def set_of(context: Context, collection: Value) -> Value:
    if isinstance(collection, Shuffled):
        return flag_set(members_of(context, collection), lambda: collection.entries)
    return as_set(context, entries(context, collection))


def _refuse_as_member(item: Value) -> None:
    """What cannot be in a set when it is constant cannot when it depends on the state either."""
    if isinstance(item, tuple):
        for part in item:
            _refuse_as_member(part)
    elif wrong := kinds(item) & {"a list", "a dict", "an array", "a range"}:
        raise WrongKind(f"{min(wrong)} cannot be in a set", hint="use a tuple: `(a, b)`")


def _merged(found: Entries) -> Members:
    """Entries of constants, with one condition for those that are equal."""
    members = {item: present for present, item in found}
    if len(members) == len(found):
        return members
    ways: dict[Value, list[Expr]] = {}
    for present, item in found:
        ways.setdefault(item, []).append(present)
    return {item: or_(conditions) for item, conditions in ways.items()}


def members_of(context: Context, collection: Value) -> Members:
    """Each constant that a collection may hold, with the condition that it does."""
    if isinstance(collection, FlagSet):
        return collection.members
    if isinstance(collection, Grid | Table):
        message = f"cells should stand here, not {kind(collection)}"
        raise WrongKind(message, hint="write `cells(grid)`")
    if isinstance(collection, Choice) and collection.forms <= {Set, list, tuple, range}:
        if "members" not in collection.memo:
            holders: Holders = {}
            for at, each in enumerate(collection.values, collection.index.lo):
                context.tick()
                for item in dict.fromkeys(as_keys(items(context, each))):
                    holders.setdefault(item, []).append(at)
            collection.memo["members"] = _tested(context, collection.index, holders)
        members: Members = collection.memo["members"]
        return members
    found = unordered(context, collection)
    if are_keys([item for _, item in found]):
        return _merged(found)
    if chosen := by_one_index(context, found):
        return _tested(context, *chosen)
    return _merged([each for entry in found for each in _alternatives(context, *entry)])


def _tested(context: Context, index: Expr, holders: Holders) -> Members:
    members = {}
    for item, codes in holders.items():
        context.tick()
        members[item] = among(index, codes)
    return members


def by_one_index(context: Context, found: Entries) -> tuple[Expr, Holders] | None:
    """If the entries depend on one index alone: that, and where each constant is among them."""
    if not (one := _columns(found)):
        return None
    (index, columns), holders = one, dict[Value, set[int]]()
    for tests, values in columns:
        context.tick()
        for code, value in compress(enumerate(values, index.lo), tests):
            holders.setdefault(value, set()).add(code)
    return index, {value: sorted(where) for value, where in holders.items()}


def _columns(found: Entries) -> tuple[Expr, list[tuple[Sequence[int], Iterable[Value]]]] | None:
    """If the entries depend on one index alone: that, and each one's tests and values over it."""
    index = next((item.index for _, item in found if isinstance(item, Choice)), None)
    columns: list[tuple[Sequence[int], Iterable[Value]]] = []
    for present, item in found if index else ():
        is_choice = isinstance(item, Choice) and item.index is index and item.has_keys
        if not (index and (is_choice or is_key(item)) and (tests := column(present, index))):
            return None
        columns.append((tests, item.values if is_choice else repeat(item, len(tests))))
    return (index, columns) if index else None


def _alternatives(context: Context, present: Expr, item: Value) -> Entries:
    """An entry as entries of constants."""
    context.tick()
    if isinstance(item, Filtered) and item.is_set:  # such as the link `{at, at + d}`
        ends = [(x,) if there is TRUE else None for there, x in item.entries]
        choice = as_choice(context, tuple(end[0] for end in ends if end)) if all(ends) else None
        if choice is None:
            return [(and_((present, equal(context, item, s))), s) for s in _subsets(context, item)]
        choice = Choice(choice.index, list(map(Set, choice.values)))
    elif (choice := as_choice(context, item)) is None:
        message = f"{kind(item)} has too many possible values to stand here"
        raise WrongKind(message, hint="give its variables a range")
    holders: Holders = {}
    for at, value in enumerate(as_keys(choice.values), choice.index.lo):
        holders.setdefault(value, []).append(at)
    return [(and_((present, x)), v) for v, x in _tested(context, choice.index, holders).items()]


def _subsets(context: Context, varying: Filtered) -> Iterator[Set]:
    """All that a set may be."""
    found: list[tuple[Value, ...]] = [()]
    for item in members_of(context, varying):
        context.tick()
        found += [(*each, item) for each in found if len(each) < len(varying.entries)]
        context.room(len(found))
    for each in found:
        context.tick()
        yield Set(each)


def combine_sets(context: Context, symbol: str, a: Value, b: Value) -> Value:
    """Union, intersection and difference, in the order of `a` and then of `b`."""

    def kept(source: Value, other: Value, wanted: bool) -> Entries:
        found = []
        for present, item in entries(context, source):
            context.tick()
            inside = contains(context, other, item)
            found.append((and_((present, inside if wanted else not_(inside))), item))
        return found

    def in_order() -> Entries:
        if symbol == "|":
            return entries(context, a) + kept(b, a, False)
        return kept(a, b, symbol == "&")

    if symbol == "&" and {type(a), type(b)} == {VaryingRegion, Set}:
        region, marked = (a, b) if isinstance(a, VaryingRegion) else (b, a)
        return region.among(marked, in_order if region is b or region.order else None)
    if symbol == "&" and isinstance(a, FlagSet) and isinstance(b, Set) and len(b) < len(a.members):
        return flag_set({x: a.holds(x) for x in b if x in a.members}, in_order)
    if not isinstance(a, FlagSet | Set | range | Choice) or (symbol == "|" and not _is_listable(b)):
        with suppress(OrderLost):
            return Filtered([entry for entry in in_order() if entry[0] is not FALSE], is_set=True)
    members = dict(members_of(context, a))
    if symbol == "|":
        added = members_of(context, b)
        is_appended = has_fixed_order(a) and has_fixed_order(b) and members.keys().isdisjoint(added)
        for item, present in added.items():
            members[item] = or_((members[item], present)) if item in members else present
        return flag_set(members, None if is_appended else in_order)
    for item in b.members if symbol == "-" and isinstance(b, Set | FlagSet) else list(members):
        if (present := members.get(item, FALSE)) is not FALSE:
            inside = b.holds(item) if isinstance(b, FlagSet) else contains(context, b, item)
            wanted = inside if symbol == "&" else not_(inside)
            members[item] = wanted if present is TRUE else and_((present, wanted))
    return flag_set(members, None if has_fixed_order(a) else in_order)


def _is_listable(collection: Value) -> bool:
    """Whether all that it may hold is a short list of constants."""
    if type(collection) is not Filtered:
        return True
    return all(is_key(item) or isinstance(item, Choice) for _, item in collection.entries)
