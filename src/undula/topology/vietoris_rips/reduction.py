"""Degree 1: follow each loop's cocycle from its birth to its death.

Loops are taken from the latest birth to the earliest. A cocycle starts as its birth edge, marked.
Each later edge must then make every triangle over it even: it is marked if the other two sides
have odd parity, and left alone if even. Where the triangles disagree no choice works, and the loop
dies there, unless a later loop died at that same pivot. Then adding that loop's cocycle mends the
disagreement, and this one goes on.
"""

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernel import inline_step, kernel
from undula.topology.cloud import GROUP, Cloud
from undula.topology.vietoris_rips.cocycle import (
    ALL_EVEN,
    ALL_ODD,
    INACTIVE,
    Cocycle,
    compare_lune,
    empty_cocycle,
    include,
    lend_row,
    reaches_marks,
)
from undula.topology.vietoris_rips.edges import Edge, ends
from undula.topology.vietoris_rips.frontier import Frontier, empty_frontier, refill, scan, start_at
from undula.topology.vietoris_rips.ledger import (
    NO_LOOP,
    START,
    STOP,
    Ledger,
    claim,
    deposit,
    empty_ledger,
    owner,
)
from undula.topology.vietoris_rips.queue import pop

_FIRST_WORDS = 2**21
"""The words of bit sets to start with: enough for every vertex of 11,000."""
_GROWTH = 4
_UNFINISHED = -1.0


def deaths_of_loops(cloud: Cloud, births: Floats, pairs: Integers) -> Floats:
    """Return the squared length at which each loop dies, given the birth edges in order."""
    deaths = np.full(len(births), _UNFINISHED)
    n_rows = min(cloud.size, max(2, _FIRST_WORDS // (len(cloud.boxes) * GROUP)))
    cocycle, frontier = empty_cocycle(cloud, n_rows), empty_frontier(cloud, 64 * n_rows)
    ledger = empty_ledger(cloud.size, len(births), 16 * cloud.size)

    # Kernels cannot allocate, so this one returns when it lacks room, and resumes with more.
    loop = len(births) - 1
    while (loop := _reduce(cloud, cocycle, frontier, ledger, births, pairs, deaths, loop)) >= 0:
        if deaths[loop] != _UNFINISHED:
            entries = np.empty((_GROWTH * len(ledger.entries), 3), np.int64)
            entries[: len(ledger.entries)] = ledger.entries
            ledger = ledger._replace(entries=entries)
        else:
            n_rows = min(cloud.size, _GROWTH * n_rows)
            cocycle = empty_cocycle(cloud, n_rows)
            frontier = empty_frontier(cloud, _GROWTH * len(frontier.queue.pairs))
    return deaths


@kernel
def _reduce(
    cloud: Cloud,
    cocycle: Cocycle,
    frontier: Frontier,
    ledger: Ledger,
    births: Floats,
    pairs: Integers,
    deaths: Floats,
    latest: int,
) -> int:
    """Find the deaths of loop `latest` and those before. Return the loop that lacks room, or -1."""
    for loop in range(latest, -1, -1):
        if deaths[loop] == _UNFINISHED:
            birth = Edge(births[loop], pairs[loop])
            deaths[loop] = _follow(cloud, cocycle, frontier, ledger, loop, birth)
        if deaths[loop] == _UNFINISHED or not deposit(ledger, loop, cocycle):
            return loop
    return -1


@inline_step
def _follow(
    cloud: Cloud, cocycle: Cocycle, frontier: Frontier, ledger: Ledger, loop: int, edge: Edge
) -> float:
    """Grow a loop's cocycle from its birth edge. Return its death, or `_UNFINISHED`."""
    row_of = cocycle.row_of
    start_at(frontier, edge)
    verdict = ALL_ODD
    while True:
        one, other = ends(edge.pair)
        if not (
            _activate(cloud, cocycle, frontier, one, edge)
            and _activate(cloud, cocycle, frontier, other, edge)
        ):
            return _UNFINISHED
        if verdict != ALL_ODD:
            verdict = compare_lune(cocycle, row_of[one], row_of[other])
        while verdict >= 0:
            later = owner(ledger, edge.pair, verdict)
            if later == NO_LOOP:
                claim(ledger, loop, edge.pair, verdict)
                return edge.length
            if not _add_stored(cloud, cocycle, frontier, ledger, later, edge):
                return _UNFINISHED
            verdict = compare_lune(cocycle, row_of[one], row_of[other])
        if verdict == ALL_ODD:
            include(cocycle.marks, row_of[one], other)
            include(cocycle.marks, row_of[other], one)
        verdict = ALL_EVEN
        while True:
            if not refill(cloud, cocycle, frontier):
                return _UNFINISHED
            edge = pop(frontier.queue)
            if _may_matter(cloud, cocycle, edge):
                break


@inline_step
def _may_matter(cloud: Cloud, cocycle: Cocycle, edge: Edge) -> bool:
    """Add an edge to its active ends' balls, and tell whether its lune needs comparing."""
    one, other = ends(edge.pair)
    if cocycle.row_of[one] == INACTIVE:
        one, other = other, one
    include(cocycle.balls, cocycle.row_of[one], other)
    if cocycle.row_of[other] == INACTIVE:
        return reaches_marks(cloud, cocycle, cocycle.row_of[one], other, edge)
    include(cocycle.balls, cocycle.row_of[other], one)
    return True


@inline_step
def _activate(cloud: Cloud, cocycle: Cocycle, frontier: Frontier, vertex: int, edge: Edge) -> bool:
    """Make a vertex active from just after `edge`, if it is not. Return False if out of room."""
    if cocycle.row_of[vertex] != INACTIVE:
        return True
    since = Edge(edge.length, edge.pair + 1)
    return lend_row(cocycle, vertex) and scan(
        cloud, cocycle, frontier, cocycle.row_of[vertex], since
    )


@inline_step
def _add_stored(
    cloud: Cloud, cocycle: Cocycle, frontier: Frontier, ledger: Ledger, loop: int, edge: Edge
) -> bool:
    """Add a stored cocycle to the growing one. Return False if out of room."""
    entries = ledger.entries
    for entry in range(ledger.loops[loop, START], ledger.loops[loop, STOP]):
        vertex, block, marks = entries[entry, 0], entries[entry, 1], entries[entry, 2]
        if not _activate(cloud, cocycle, frontier, vertex, edge):
            return False
        cocycle.marks[cocycle.row_of[vertex], block] ^= marks
    return True
