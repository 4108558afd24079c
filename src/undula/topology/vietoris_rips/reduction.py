"""Degree 1: follow each loop's cocycle from its birth to its death.

Loops are taken from the latest birth to the earliest. A cocycle starts as its birth edge, marked.
Each later edge must then make every triangle over it even: it is marked if the other two sides
have odd parity, and left alone if even. Where the triangles disagree no choice works, and the loop
dies there, unless a later loop died at that same pivot. Then adding that loop's cocycle mends the
disagreement, and this one goes on.
"""

from typing import NamedTuple

import numpy as np

from undula.base import limits
from undula.base.arrays import Floats
from undula.base.kernels.kernel import inline_step, kernel
from undula.topology.cloud import GROUP
from undula.topology.vietoris_rips.clusters import Clusters, clusters_of
from undula.topology.vietoris_rips.cocycle import (
    ALL_ODD,
    INACTIVE,
    Cocycle,
    allocate_row,
    compare_lune,
    empty_cocycle,
    include,
    reaches_marks,
)
from undula.topology.vietoris_rips.edges import Edge, Edges, ends, up_to
from undula.topology.vietoris_rips.frontier import (
    REACHED,
    Frontier,
    empty_frontier,
    refill,
    restart_at,
    scan,
    start_at,
)
from undula.topology.vietoris_rips.pivots import (
    NO_OWNER,
    START,
    STOP,
    TOO_LARGE,
    Pivots,
    claim,
    empty_pivots,
    owner,
    store_loop,
    with_more_room,
)
from undula.topology.vietoris_rips.queue import pop
from undula.topology.vietoris_rips.quotient import (
    Quotient,
    agree,
    empty_quotient,
    expand,
    first_odd_triangle,
)
from undula.topology.vietoris_rips.space import Space

_FIRST_WORDS = 2**21
"""The words of bit sets to start with: enough for every vertex of 11,000."""
_GROWTH = 4
_BYTES = 16  # Of a word, in balls and in marks, or of a queued edge.
# A loop's *patience* is the number of edges that it visits before it pauses to try to skip ahead.
# That costs about as much as one visit for every `_PAIRS_PER_VISIT` pairs of points.
_LEAST_PATIENCE, _PAIRS_PER_VISIT = 4000, 3200
_MEASUREMENTS_PER_VISIT = 32

# Placeholders in `deaths`: not begun or out of room, and paused.
_UNFINISHED, _PAUSED = -1.0, -2.0


class _Work(NamedTuple):
    """The loops, their deaths so far, and the room to follow one of them."""

    births: Edges
    deaths: Floats
    limit: float
    cocycle: Cocycle
    frontier: Frontier
    pivots: Pivots


def deaths_of_loops(
    space: Space, joins: Edges, births: Edges, limit: float
) -> tuple[Floats, Pivots]:
    """Return the length at which each loop dies, or infinity past a limit, and their cocycles."""
    deaths, pivots, n_bytes = find_deaths(space, joins, births, limit, limits.memory())
    check_loop_fits(n_bytes, space.cloud.size)
    return deaths, pivots


def check_loop_fits(n_bytes: int, n_points: int) -> None:
    """Refuse the work that `find_deaths` gave up for want of memory."""
    limits.check_memory(n_bytes, f"The largest loop among {n_points:,} points", TOO_LARGE)


@kernel
def find_deaths(
    space: Space, joins: Edges, births: Edges, limit: float, memory: int
) -> tuple[Floats, Pivots, int]:
    """Do as `deaths_of_loops`. Also return 0 or, if it gives up, the bytes that it would need.

    `_reduce` allocates nothing: it returns when it lacks room, and resumes here with more.
    """
    cloud, loop = space.cloud, len(up_to(births, limit).pairs) - 1
    size, width = cloud.size, len(cloud.boxes) * GROUP
    deaths = np.full(len(births.pairs), np.inf)
    deaths[: loop + 1].fill(_UNFINISHED)
    pivots, n_rows = empty_pivots(size, len(deaths), 16 * size), max(2, _FIRST_WORDS // width)
    cocycle = empty_cocycle(cloud, min(n_rows, size))
    frontier = empty_frontier(cloud, 64 * len(cocycle.rows))
    clusters = clusters_of(space, 0 * size)  # None yet, as few clouds need any.
    patience = visits = _LEAST_PATIENCE + size**2 // _PAIRS_PER_VISIT
    while True:
        work = _Work(births, deaths, limit, cocycle, frontier, pivots)
        stopped = _reduce(space, work, loop, visits, patience)
        if stopped < 0:
            return deaths, pivots, 0
        visits, loop = visits if stopped == loop else patience, stopped
        if deaths[loop] == _PAUSED:
            clusters = clusters if len(clusters.centres) else clusters_of(space, size)
            quotient = empty_quotient(clusters)
            length = _proved_life(space, clusters, joins, work, quotient, visits)
            visits *= 2
            if length > limit:
                deaths[loop] = np.inf
            elif length > frontier.window[REACHED]:
                if len(cocycle.rows) < size:  # A quotient may mark edges at every vertex.
                    if _BYTES * size * (width + 64) > memory:
                        return deaths, pivots, _BYTES * size * (width + 64)
                    cocycle, frontier = empty_cocycle(cloud, size), empty_frontier(cloud, 64 * size)
                expand(space, clusters, quotient, length, cocycle)
                restart_at(frontier, length, length / size)
        elif deaths[loop] == _UNFINISHED:
            n_rows = min(_GROWTH * len(cocycle.rows), size)
            n_edges = _GROWTH * len(frontier.queue.pairs)
            if _BYTES * (n_rows * width + n_edges) > memory:
                return deaths, pivots, _BYTES * (n_rows * width + n_edges)
            cocycle, frontier = empty_cocycle(cloud, n_rows), empty_frontier(cloud, n_edges)
        elif _GROWTH * pivots.entries.nbytes > memory:
            return deaths, pivots, _GROWTH * pivots.entries.nbytes
        else:
            pivots = with_more_room(pivots)


@kernel
def _proved_life(
    space: Space, clusters: Clusters, joins: Edges, work: _Work, quotient: Quotient, visits: int
) -> float:
    """Return a length up to which a paused loop lives as `quotient`, or 0 if it is none."""
    before = np.nextafter(work.frontier.window[REACHED], 0.0)
    for settled in up_to(joins, before), up_to(work.births, before):
        if not agree(clusters, work.cocycle, settled, quotient):
            return 0.0
    return first_odd_triangle(space, clusters, quotient, _MEASUREMENTS_PER_VISIT * visits)


@kernel
def _reduce(space: Space, work: _Work, latest: int, visits: int, patience: int) -> int:
    """Find the deaths of loop `latest` and those before. Return the loop that stops it, or -1.

    Loop `latest` pauses after so many `visits`, and the others after `patience`.
    """
    deaths = work.deaths
    for loop in range(latest, -1, -1):
        if deaths[loop] < 0:
            deaths[loop] = _follow(space, work, loop, visits if loop == latest else patience)
        if deaths[loop] < 0 or not store_loop(work.pivots, loop, work.cocycle):
            return loop
    return -1


@inline_step
def _follow(space: Space, work: _Work, loop: int, visits: int) -> float:
    """Grow a loop's cocycle from its birth or its pause. Return its death, or a placeholder."""
    cocycle, frontier, pivots = work.cocycle, work.frontier, work.pivots
    edge = birth = Edge(work.births.lengths[loop], work.births.pairs[loop])
    is_birth = work.deaths[loop] != _PAUSED
    if is_birth:
        start_at(frontier, birth)
    while True:
        if not is_birth:
            if visits <= 0 and edge.length > birth.length:
                frontier.window[REACHED] = edge.length
                return _PAUSED
            if not refill(space, cocycle, frontier):
                return _UNFINISHED
            edge, visits = pop(frontier.queue), visits - 1
            if edge.length > work.limit:
                return np.inf
            if not _may_matter(space, cocycle, edge):
                continue
        one, other = ends(edge.pair)
        if not (
            _activate(space, cocycle, frontier, one, edge)
            and _activate(space, cocycle, frontier, other, edge)
        ):
            return _UNFINISHED
        here, there = cocycle.row_of[one], cocycle.row_of[other]
        verdict = ALL_ODD if is_birth else compare_lune(cocycle, here, there)
        while verdict >= 0:
            later = owner(pivots, edge.pair, verdict)
            if later == NO_OWNER:
                claim(pivots, loop, edge.pair, verdict)
                return edge.length
            if not _add_stored(space, cocycle, frontier, pivots, later, edge):
                return _UNFINISHED
            verdict = compare_lune(cocycle, here, there)
        if verdict == ALL_ODD:
            include(cocycle.marks, here, other)
            include(cocycle.marks, there, one)
        is_birth = False


@inline_step
def _may_matter(space: Space, cocycle: Cocycle, edge: Edge) -> bool:
    """Add an edge to its active ends' balls, and tell whether its lune needs comparing."""
    one, other = ends(edge.pair)
    if cocycle.row_of[one] == INACTIVE:
        one, other = other, one
    include(cocycle.balls, cocycle.row_of[one], other)
    if cocycle.row_of[other] == INACTIVE:
        return reaches_marks(space, cocycle, cocycle.row_of[one], other, edge)
    include(cocycle.balls, cocycle.row_of[other], one)
    return True


@inline_step
def _activate(space: Space, cocycle: Cocycle, frontier: Frontier, vertex: int, edge: Edge) -> bool:
    """Make a vertex active from just after `edge`, if it is not. Return False if out of room."""
    if cocycle.row_of[vertex] != INACTIVE:
        return True
    since = Edge(edge.length, edge.pair + 1)
    return allocate_row(cocycle, vertex) and scan(
        space, cocycle, frontier, cocycle.row_of[vertex], since
    )


@inline_step
def _add_stored(
    space: Space, cocycle: Cocycle, frontier: Frontier, pivots: Pivots, loop: int, edge: Edge
) -> bool:
    """Add a stored cocycle to the growing one. Return False if out of room."""
    entries = pivots.entries
    for entry in range(pivots.columns[loop, START], pivots.columns[loop, STOP]):
        vertex, block, marks = entries[entry, 0], entries[entry, 1], entries[entry, 2]
        if not _activate(space, cocycle, frontier, vertex, edge):
            return False
        cocycle.marks[cocycle.row_of[vertex], block] ^= marks
    return True
