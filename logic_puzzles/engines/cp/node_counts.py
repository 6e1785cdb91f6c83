"""Reads what the rules say of how many nodes a subgraph has, as in `len(island) == 5`."""

from collections import defaultdict
from collections.abc import Sequence

from logic_puzzles.core import expr, graphs
from logic_puzzles.core.expr import FALSE, Expr, Op


class NodeCounts:
    def __init__(self, required: Sequence[Expr]) -> None:
        self._required = set(required)
        # For each condition, the sums that count it, each with how many of its terms may be true.
        self._sums: defaultdict[Expr, list[tuple[frozenset[Expr], int]]] = defaultdict(list)
        for compared in filter(None, map(expr.as_range, required)):
            total, (lo, hi) = compared.operand, compared.bounds
            if total.op is Op.SUM and all(x.is_condition for x in total.args):
                pairs = expr.terms(total)[0]
                for sign, most in (1, hi - total.lo), (-1, total.hi - lo):
                    if most < total.hi - total.lo:
                        counted = frozenset(x if c * sign > 0 else expr.not_(x) for c, x in pairs)
                        for x in counted:
                            self._sums[x].append((counted, most))

    def most(self, subgraph: Expr) -> int:
        """No solution has more of its nodes present."""
        nodes = [x for x in graphs.parts(subgraph).nodes if x is not FALSE]
        varying = [x for x in nodes if x.op is not Op.CONST]
        if not varying or len(set(varying)) < len(varying):
            return len(nodes)
        sums = self._sums.get(varying[len(varying) // 2], ())
        bounds = [most + len(nodes) - len(counted.intersection(varying)) for counted, most in sums]
        return min([len(nodes), *bounds])

    def within_reach(self, subgraph: Expr) -> list[int] | None:
        """The nodes that it may have if it is connected, starting with one that it must have.

        It is None unless there is such a node, and a rule limits their number.
        """
        (graph, nodes, _), most = graphs.parts(subgraph), self.most(subgraph)
        reached = [u for u, x in enumerate(nodes) if x.lo or x in self._required][:1]
        if not reached or 2 * most > len(nodes):
            return None
        distances = dict.fromkeys(reached, 0)
        for u in reached:
            for v, _link in graph.adjacent[u] if distances[u] + 1 < most else ():
                if v not in distances and nodes[v] is not FALSE:
                    distances[v] = distances[u] + 1
                    reached.append(v)
        return reached
