"""Takes the rules apart into the pieces that a person applies one at a time."""

from collections.abc import Iterator, Sequence

from logic_puzzles.analysis.deduction import graphs
from logic_puzzles.analysis.deduction.candidates import Candidates, Changes, Domains, is_wide
from logic_puzzles.analysis.deduction.formulas import (
    Formula,
    FormulaLeaf,
    OpaqueLeaf,
    UnknownLeaf,
    formula_propagator,
)
from logic_puzzles.analysis.deduction.loops import OneLoop
from logic_puzzles.analysis.deduction.propagators import (
    Propagator,
    TruthTable,
    all_different,
    truth_table,
)
from logic_puzzles.core import expr
from logic_puzzles.core.budget import Budget
from logic_puzzles.core.expr import Expr, Op
from logic_puzzles.core.graphs import Circuit, Connected, FixedGraph, InRegion, Loop, RegionSize
from logic_puzzles.core.graphs import parts as subgraph_parts

_BASE = 10  # in which a person writes a long sum


class InstancePart:
    """A propagator for a condition, or for something that the condition implies."""

    def __init__(self, condition: Expr, propagator: Propagator, aspect: str = "") -> None:
        self.condition, self.aspect = condition, aspect  # the aspect says in words what is implied
        self.narrow, self.reads = propagator.narrow, propagator.reads
        self.propagator, self.scope = propagator, propagator.scope
        self.watched = propagator.watched
        self.is_given = isinstance(propagator, TruthTable) and len(self.scope) == 1


class _Calls:
    """For `expr.walk`, which is to stop at any call."""

    def __contains__(self, x: object) -> bool:
        return isinstance(x, Expr) and x.op is Op.CALL


class _SizeLimit(Propagator):
    """Tells a hidden unknown how large a region may be, for the other rules to read."""

    def __init__(self, hidden: int, most: int) -> None:
        self.scope, self._sizes = (hidden,), (2 << most) - 1

    def narrow(self, domains: Domains) -> Changes:
        [hidden] = self.scope
        return [(hidden, domains[hidden] & self._sizes)] if domains[hidden] > self._sizes else []


class PartMaker:
    def __init__(self, candidates: Candidates, budget: Budget) -> None:
        self.candidates, self.budget = candidates, budget
        self._parts: dict[Expr, list[InstancePart]] = {}
        self._presences: dict[Expr, graphs.Presence] = {}
        self._regions: dict[Expr, graphs.Regions] = {}
        self._limits: dict[Expr, int] = {}

    def parts(self, condition: Expr) -> list[InstancePart]:
        """Between them they say just what the condition says."""
        if (found := self._parts.get(condition)) is None:
            self.budget.check()
            if len(pieces := _conjuncts(condition)) == 1:
                found = list(self._parts_of(condition))
            else:
                found = [part for piece in pieces for part in self.parts(piece)]
            self._parts[condition] = found
        return found

    def _parts_of(self, x: Expr) -> Iterator[InstancePart]:
        if isinstance(x.data, Loop):
            for arms in filter(None, x.data.graph.adjacent):
                degree = expr.linear((1, x.args[link]) for _, link in arms)
                is_even = expr.table(degree, [n in (0, 2) for n in range(len(arms) + 1)])
                yield InstancePart(x, self._propagator(is_even), "no branch or loose end")
            board = self._board(x.data.graph, (), x.args)
            yield InstancePart(x, OneLoop(board), "no second loop")
            return
        yield InstancePart(x, self._propagator(x))
        if isinstance(x.data, Circuit):
            yield InstancePart(x, self._propagator(expr.distinct(x.args)), "one way into each")
            for node, after in enumerate(x.args if len(x.args) > 1 else ()):
                yield InstancePart(
                    x, self._propagator(expr.not_(expr.eq(after, node))), "no second loop"
                )
        compared = expr.as_range(x)
        size, most = (compared.operand, compared.bounds[1]) if compared else (x, 1)
        if isinstance(size.data, RegionSize) and size.data.marked is None and most > 0:
            yield InstancePart(x, _SizeLimit(self._limit(size.args[0]), most))
        if x.op is Op.EQ and x.args[0].op is Op.SUM:
            for digits, condition in enumerate(_columns(x), 1):
                aspect = f"last {digits} digits" if digits > 1 else "last digit"
                yield InstancePart(x, self._propagator(condition), aspect)

    def _propagator(self, x: Expr) -> Propagator:
        self.budget.check()
        if found := all_different(x):
            return found
        plain = list(expr.walk([x], _Calls()))
        calls = [a for node in plain for a in node.args if a.op is Op.CALL] if plain else [x]
        nodes = [*dict.fromkeys(calls), *plain]
        if table := truth_table(nodes):
            return table
        leaves = {node: self._leaf(node) for node in nodes if node.op in (Op.VAR, Op.CALL)}
        return formula_propagator(Formula(nodes, leaves))

    def _leaf(self, x: Expr) -> FormulaLeaf:
        if x.op is Op.VAR:
            return UnknownLeaf(x, self.candidates)
        if isinstance(x.data, Connected):
            return graphs.ConnectedLeaf(self._regions_of(x.args[0]).board)
        if isinstance(x.data, InRegion | RegionSize):
            subgraph, start = (region := x.args[0]).args
            if start.op is Op.CONST and 0 <= start.data < subgraph.data.graph.size:
                regions = self._regions_of(subgraph)
                if isinstance(x.data, RegionSize):
                    return graphs.RegionSizeLeaf(x, regions, start.data)
                return graphs.InRegionLeaf(regions, start.data, x.data.node, self._limit(region))
        return OpaqueLeaf(x, self.candidates)

    def _limit(self, region: Expr) -> int:
        """The hidden unknown for the size of a region."""
        if region not in self._limits:
            self._limits[region] = len(self.candidates.full)
            self.candidates.full.append((2 << region.args[0].data.graph.size) - 1)
        return self._limits[region]

    def _regions_of(self, subgraph: Expr) -> graphs.Regions:
        if subgraph not in self._regions:
            self._regions[subgraph] = graphs.Regions(self._board(*subgraph_parts(subgraph)))
        return self._regions[subgraph]

    def _board(
        self, graph: FixedGraph, nodes: Sequence[Expr], links: Sequence[Expr]
    ) -> graphs.Board:
        known = self._presences
        for x in (*nodes, *links):
            if x not in known:
                known[x] = graphs.Presence(x, self._propagator)
        return graphs.Board(graph, [known[x] for x in nodes], [known[x] for x in links])


def _conjuncts(x: Expr) -> Sequence[Expr]:
    if x.op is Op.NOT and x.args[0].op is Op.OR:
        return [expr.not_(a) for a in x.args[0].args]
    return expr.conjuncts(x)


def _columns(equation: Expr) -> Iterator[Expr]:
    """An equation between long numbers also holds for their last digit, their last two, and on."""
    total, modulus = equation.args[0], _BASE
    while is_wide(total) and modulus < total.hi - total.lo:
        rest = expr.sub(_reduced(total, modulus), expr.const(equation.data))
        if is_wide(rest):
            return
        yield expr.eq(expr.mod(rest, expr.const(modulus)), 0)
        modulus *= _BASE


def _reduced(root: Expr, modulus: int) -> Expr:
    """An expression that leaves the same remainder, and has smaller coefficients."""
    new: dict[Expr, Expr] = {}
    for x in expr.walk([root]):
        if x.op is Op.SUM:
            factors = [(c + modulus // 2) % modulus - modulus // 2 for c in x.data[0]]
            new[x] = expr.linear(zip(factors, map(new.__getitem__, x.args)), x.data[1] % modulus)
        elif x.op is Op.MUL:
            new[x] = expr.mod(expr.mul(new[x.args[0]], new[x.args[1]]), expr.const(modulus))
        else:
            new[x] = x
    return new[root]
