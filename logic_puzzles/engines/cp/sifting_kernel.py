"""Runs tables in rounds, and crosses out the candidates whose probes fail. This is kernel code.

In one *round*, each table that has news reads the same domains. The *trail* lists each
domain that has been narrowed, with what it was before. Those from `head` on are the news.
"""

from typing import NamedTuple

from logic_puzzles.jit import I8, I64, MORE, Struct, bit_count

FIXPOINT, CONFLICT = 1, 2


class SiftStatus(Struct):
    head: int
    top: int  # the length of the trail
    round: int
    next: int  # the unknown whose candidates are to be supposed next
    untried: int  # the unknowns that have not had their turn since the last deduction


class SiftData(NamedTuple):
    """Each list of lists is laid end to end, and has a buffer that says where each one starts."""

    status: SiftStatus
    unknowns: int
    few: int  # the most candidates of an unknown that is probed
    domains: I64
    true: I64  # of each unknown, the candidate that is not to be supposed
    rounds: I64  # within which a supposition about it must fail
    tables: I64  # that read it
    tables_start: I64
    in_force: I8  # of each table
    last_run: I64  # the round
    scope: I64
    scope_start: I64
    rows: I64  # the true ones, each as a candidate for each unknown of the scope
    rows_start: I64
    trail_unknown: I64
    trail_domain: I64
    found_unknown: I64  # what the tables of this round say
    found_domain: I64


def sift(data: SiftData, fuel: int) -> int:
    """Spreads the news, and crosses out each candidate that fails in time, until none does."""
    status = data.status
    while fuel > 0:
        fuel -= 1 + status.top - status.head
        if status.head < status.top:
            if not _one_round(data):
                return CONFLICT
        elif not status.untried:
            return FIXPOINT
        else:
            number = status.next
            status.next, status.untried = (number + 1) % data.unknowns, status.untried - 1
            domain = data.domains[number]
            left = domain & ~data.true[number]
            while left and data.rounds[number] and bit_count(domain) <= data.few:
                candidate, fuel = left & -left, fuel - 8
                left ^= candidate
                if _fails(data, number, candidate):
                    _narrow(data, number, domain ^ candidate)
                    status.untried, left = data.unknowns, 0
    return MORE


def _narrow(data: SiftData, number: int, kept: int) -> None:
    top = data.status.top
    data.trail_unknown[top], data.trail_domain[top] = number, data.domains[number]
    data.domains[number], data.status.top = kept, top + 1


def _fails(data: SiftData, number: int, candidate: int) -> bool:
    status, before = data.status, data.status.top
    _narrow(data, number, candidate)
    rounds, holds = data.rounds[number], True
    while holds and rounds and status.head < status.top:
        holds, rounds = _one_round(data), rounds - 1
    while status.top > before:
        status.top -= 1
        data.domains[data.trail_unknown[status.top]] = data.trail_domain[status.top]
    status.head = before
    return not holds


def _one_round(data: SiftData) -> bool:
    """It is False on a conflict."""
    status, found = data.status, 0
    status.round += 1
    for news in range(status.head, status.top):
        number = data.trail_unknown[news]
        for at in range(data.tables_start[number], data.tables_start[number + 1]):
            table = data.tables[at]
            if data.in_force[table] and data.last_run[table] != status.round:
                data.last_run[table] = status.round
                found = _run(data, table, found)
    status.head = status.top
    for i in range(found):
        number = data.found_unknown[i]
        kept = data.domains[number] & data.found_domain[i]
        if not kept:
            return False
        if kept != data.domains[number]:
            _narrow(data, number, kept)
    return True


def _run(data: SiftData, table: int, found: int) -> int:
    """Adds to what has been found the candidates that the table's possible rows have."""
    first, row = data.scope_start[table], data.rows_start[table]
    width = data.scope_start[table + 1] - first
    for i in range(width):
        data.found_unknown[found + i], data.found_domain[found + i] = data.scope[first + i], 0
    while row < data.rows_start[table + 1]:
        fitting = 0
        while (
            fitting < width and data.rows[row + fitting] & data.domains[data.scope[first + fitting]]
        ):
            fitting += 1
        if fitting == width:
            for i in range(width):
                data.found_domain[found + i] |= data.rows[row + i]
        row += width
    return found + width
