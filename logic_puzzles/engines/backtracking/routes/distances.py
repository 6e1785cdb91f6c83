"""Least weights to `END`, where a walk cannot gain by repeating a node."""

from heapq import heapify, heappop, heappush

from logic_puzzles.engines.backtracking.routes.network import Arc, Network, Weight


def distances(network: Network, weight: Weight) -> dict[int, int] | None:
    """For each node of a trimmed network; None if it has both cycles and negative weights."""
    if all(weight(arc) >= 0 for arc in network.arcs()):
        return _dijkstra(network, weight)
    if (order := topological(network)) is None:
        return None
    found: dict[int, int] = {}
    for node in network.paced(reversed(order)):
        ways = [weight(arc) + found[arc.target] for arc in network.exits[node]]
        found[node] = min([*ways, weight(network.ends[node])] if node in network.ends else ways)
    return found


def topological(network: Network) -> list[int] | None:
    """The nodes with every arc pointing forwards; None if there is a cycle."""
    entries = dict.fromkeys(network.exits, 0)
    for arc in network.arcs():
        entries[arc.target] += 1
    order = [node for node, count in entries.items() if not count]
    for node in network.paced(order):
        for arc in network.exits[node]:
            entries[arc.target] -= 1
            if not entries[arc.target]:
                order.append(arc.target)
    return order if len(order) == len(entries) else None


def _dijkstra(network: Network, weight: Weight) -> dict[int, int]:
    entries: dict[int, list[Arc]] = {node: [] for node in network.exits}
    for arc in network.arcs():
        entries[arc.target].append(arc)
    heap = [(weight(end), node) for node, end in network.ends.items()]
    heapify(heap)
    found: dict[int, int] = {}
    while heap:
        distance, node = heappop(heap)
        if node not in found:
            network.budget.check()
            found[node] = distance
            for arc in entries[node]:
                if arc.source not in found:
                    heappush(heap, (distance + weight(arc), arc.source))
    return found
