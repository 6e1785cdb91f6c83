"""Reads the rules about regions, and restates some of them in forms that propagate better.

The restatements add a node to a subgraph, its *root*, which is always present.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import combinations
from typing import NamedTuple

from logic_puzzles.core import expr, graphs
from logic_puzzles.core.expr import FALSE, TRUE, Expr, Op
from logic_puzzles.core.graphs import InRegion, RegionSize
from logic_puzzles.engines.cp.node_counts import NodeCounts

_MOST_STARTS = 40  # that vary, in one subgraph; each costs a flag for every node


class SizeRule(NamedTuple):
    """A condition that keeps a size within bounds, wherever the region's start is present."""

    size: Expr  # a call of `RegionSize`, with a constant start
    lo: int
    hi: int
    other: Expr  # what the size is compared with; unless it is constant, the rule says more
    is_guarded: bool  # whether it also holds where the start is absent, whatever the size

    @property
    def is_equality(self) -> bool:
        return (self.lo, self.hi) == (self.other.lo, self.other.hi)

    @property
    def start(self) -> Expr:
        """The condition that the start is present."""
        subgraph, start = self.size.args[0].args
        return subgraph.args[start.lo]


def size_rule(condition: Expr) -> SizeRule | None:
    alternatives: Sequence[Expr] = condition.args if condition.op is Op.OR else [condition]
    if condition.op is Op.NOT and condition.args[0].op is Op.AND:
        alternatives = [*map(expr.not_, condition.args[0].args[:3])]  # three are too many
    for i, alternative in enumerate(alternatives if len(alternatives) <= 2 else ()):
        if rule := _comparison(alternative, is_guarded=len(alternatives) == 2):
            if not rule.is_guarded or alternatives[1 - i] is expr.not_(rule.start):
                return rule
    return None


def _comparison(condition: Expr, is_guarded: bool) -> SizeRule | None:
    if _is_size(condition):
        return SizeRule(condition, 1, 1, FALSE, is_guarded)
    if not (compared := expr.as_range(condition)):
        return None
    (lo, hi), (terms, constant) = compared.bounds, expr.terms(compared.operand)
    for factor, size in terms if len(terms) <= 2 else ():
        if abs(factor) == 1 and _is_size(size):
            others = [(-factor * c, x) for c, x in terms if x is not size]
            rest = expr.linear(others, -factor * constant)
            lo, hi = (lo, hi) if factor > 0 else (-hi, -lo)
            return SizeRule(size, rest.lo + lo, rest.hi + hi, rest, is_guarded)
    return None


def _is_size(x: Expr) -> bool:
    return isinstance(x.data, RegionSize) and x.args[0].args[1].op is Op.CONST


def with_roots(required: Sequence[Expr]) -> list[Expr]:
    """Replaces the rules that every region of a subgraph has a marked node, by one `connected`.

    The root is linked to all the marked nodes.
    """
    groups: defaultdict[tuple[Expr, RegionSize], dict[Expr, SizeRule]] = defaultdict(dict)
    sized = {condition: rule for condition in required if (rule := size_rule(condition))}
    for condition, rule in sized.items():
        if rule.size.data.marked and rule.other.op is Op.CONST:
            if rule.lo == 1 and rule.hi >= rule.size.hi:
                groups[rule.size.args[0].args[0], rule.size.data][condition] = rule
    kept = dict.fromkeys(required)
    for (subgraph, count), rules in groups.items():
        nodes, marked = graphs.parts(subgraph).nodes, count.marked or ()
        ruled = {rule.size.args[0].args[1].data for rule in rules.values()}.union(marked)
        others = (u for u, node in enumerate(nodes) if u not in ruled and node is not FALSE)
        if all(count(graphs.region(subgraph, expr.const(u))).lo for u in others):
            for condition in rules:
                del kept[condition]
            kept[graphs.connected(_rooted(subgraph, dict.fromkeys(sorted(marked), TRUE)))] = None
            kept |= {rule.start: None for rule in rules.values() if not rule.is_guarded}
    implied = _exhaustive_regions(
        required, [rule for rule in sized.values() if not rule.is_guarded]
    )
    return [*expr.conjuncts(expr.and_([*kept, *implied]))]


def _exhaustive_regions(required: Sequence[Expr], rules: Sequence[SizeRule]) -> Iterator[Expr]:
    """If some different regions need all the nodes that a subgraph may have, it has no others.

    A search would have to find that out by counting, at which clause learning is poor. So this
    adds that the subgraph is connected, through a root that is linked to those regions' starts.
    """
    least: defaultdict[Expr, dict[int, int]] = defaultdict(dict)
    for rule in rules:
        subgraph, start = rule.size.args[0].args
        if rule.size.data.marked is None and rule.lo > 0:
            least[subgraph][start.data] = rule.lo
    counts = NodeCounts(required) if least else None
    for subgraph, sizes in least.items():
        if counts and sum(sizes.values()) == counts.most(subgraph):
            if _are_apart(subgraph, sizes.keys(), required, rules):
                yield graphs.connected(_rooted(subgraph, dict.fromkeys(sizes, TRUE)))


def _are_apart(
    subgraph: Expr, starts: Set[int], required: Sequence[Expr], rules: Sequence[SizeRule]
) -> bool:
    """Whether the rules say of each two of these nodes that they are in different regions."""
    others: defaultdict[int, set[int]] = defaultdict(set)
    for condition in required:
        if condition.op is Op.NOT and isinstance((call := condition.args[0]).data, InRegion):
            own, start = call.args[0].args
            if own is subgraph and start.op is Op.CONST:
                others[start.data].add(call.data.node)
    for rule in rules:
        (own, start), marked = rule.size.args[0].args, rule.size.data.marked
        if own is subgraph and marked and start.data in marked and rule.hi <= 1:
            others[start.data] |= marked
    return all(v in others[u] or u in others[v] for u, v in combinations(starts, 2))


def with_fixed_starts(roots: Sequence[Expr], calls: Sequence[Expr]) -> list[Expr]:
    """A region whose start varies becomes that of a root, which is linked to the start alone."""
    regions = {x.args[0] for x in calls if isinstance(x.data, InRegion | RegionSize)}
    varying = {region for region in regions if region.args[1].op is not Op.CONST}
    counts = Counter(region.args[0] for region in varying)
    if not (chosen := {region for region in varying if counts[region.args[0]] <= _MOST_STARTS}):
        return [*roots]
    done: dict[Expr, Expr] = {}
    for x in expr.walk(roots):
        args = tuple([done[a] for a in x.args])
        if x in chosen:
            subgraph, start = args
            nodes = range(subgraph.data.graph.size)
            rooted = _rooted(subgraph, {u: expr.eq(start, u) for u in nodes})
            done[x] = graphs.region(rooted, expr.const(len(nodes)))
        elif isinstance(x.data, RegionSize) and x.args[0] in chosen:
            size = expr.linear([(1, x.data(*args))], -1 if x.data.marked is None else 0)
            done[x] = expr.clamp(size, x.lo, x.hi)
        else:
            done[x] = x if args == x.args else expr.rebuild(x, args)
    return [done[x] for x in roots]


def _rooted(subgraph: Expr, ways: Mapping[int, Expr]) -> Expr:
    """The subgraph with a root, and a condition for each of the root's links."""
    graph, nodes, links = graphs.parts(subgraph)
    old = [(u, v, link) for (u, v), link in zip(graph.links, links)]
    return graphs.subgraph([*nodes, TRUE], [*old, *((u, graph.size, x) for u, x in ways.items())])
