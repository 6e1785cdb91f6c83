"""Breadth-first search, for prices that are all the same or do not count.

The store is also the queue. States are expanded in batches, so that the memory that their
successors are looked up in can be fetched meanwhile.
"""

from typing import NamedTuple

from logic_puzzles.engines.backtracking.machine import I64, MORE, prefetch
from logic_puzzles.engines.backtracking.plans.memo import (
    SIZE,
    Memo,
    Store,
    append,
    hash_of,
    mark,
    meet,
)
from logic_puzzles.engines.backtracking.plans.space import (
    DONE,
    FOUND,
    FULL,
    NODES,
    Search,
    Slices,
    Space,
    expand,
)
from logic_puzzles.engines.backtracking.plans.successors import HEAD, SCORE

_BATCH = 64  # records, after which no further state joins a batch

_NEXT = 0  # the state to expand
_LAYER_END = 1
_STEPS = 2  # to the states of this layer
_BEST = 3  # score
_BEST_STATE = 4


class Layers(NamedTuple):
    space: Space
    store: Store
    records: I64
    parents: I64  # of the records
    status: I64


def breadth_first(data: Layers, fuel: int) -> int:
    space, store, records, status = data.space, data.store, data.records, data.status
    while fuel > 0:
        number, size = status[_NEXT], store.counts[SIZE]
        if number == size:
            return DONE
        if size + _BATCH + space.most > store.capacity:
            return FULL
        if number == status[_LAYER_END]:
            status[_LAYER_END] = size
            status[_STEPS] += 1
        last = min(status[_LAYER_END], number + _BATCH)
        end = count = 0
        while number < last and count < _BATCH:
            at, end = (
                end,
                expand(space, store.states, number * space.width, records, end, status[_STEPS]),
            )
            while at < end:
                if store.shift:
                    prefetch(store.slots, hash_of(records, at + HEAD, space.width) >> store.shift)
                else:
                    prefetch(store.slots, records[at + HEAD] >> 6)
                data.parents[count] = number
                at, count = at + space.stride, count + 1
            number += 1
        fuel -= number - status[_NEXT]
        space.news[NODES] += number - status[_NEXT]
        status[_NEXT] = number
        if _enter(data, count):
            return FOUND
    return MORE


def _enter(data: Layers, count: int) -> bool:
    """Stores the new states of a batch, and says whether one is the best goal yet."""
    store, records, found = data.store, data.records, False
    for record in range(count):
        at, size = record * data.space.stride, store.counts[SIZE]
        if store.shift:
            if meet(store, records, at + HEAD) < size:
                continue
        elif mark(store, records[at + HEAD]):
            append(store, records, at + HEAD)
        else:
            continue
        store.parents[size] = data.parents[record]
        if records[at + SCORE] < data.status[_BEST]:
            data.status[_BEST], data.status[_BEST_STATE], found = records[at + SCORE], size, True
    return found


def search_in_layers(search: Search) -> Slices:
    space, memory, memo = search.space, search.memory, Memo(search, priced=False)
    records, parents = (
        memory.zeros(_BATCH * space.stride + space.most),
        memory.zeros(_BATCH + space.most),
    )
    status = memory.of([0, 1, 0, search.best, 0])
    code = MORE
    while code != DONE and not search.run.proved:
        memo.make_room(_BATCH + space.most)
        [code] = search.advance(breadth_first, Layers(space, memo.store, records, parents, status))
        search.prove((status[_STEPS] + 1) * space.cheapest)
        if code == FOUND:
            search.offer(memo.plan_to(status[_BEST_STATE]))
            if not space.goes_on:
                return
        yield
