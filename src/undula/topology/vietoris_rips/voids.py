"""Degree 2: follow each void's cocycle from its birth to its death, as `reduction` does a loop's.

An edge arrives with a triangle for each vertex of its lune, and a tetrahedron for each edge within
its lune. Each component of the lune, after the first, either kills a loop or gives birth to a void.

A void's cocycle marks triangles. Each later edge must mark its own so that every tetrahedron over
it is even. One vertex of a component settles all the others, so a search of the lune either finds
the marks or meets an odd tetrahedron. That is the pivot, where the void dies unless a later void
died there: then that one's cocycle is added, and this one goes on.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Floats, Integers
from undula.base.kernels.kernel import inline_step, kernel, step
from undula.base.kernels.lanes import count_bits, lowest_bit
from undula.base.limits import check_memory
from undula.topology.cloud import BLOCK, block_of, lane_of
from undula.topology.vietoris_rips.edges import Edges, ends, pair_of
from undula.topology.vietoris_rips.graph import toggle
from undula.topology.vietoris_rips.lunes import (
    Lune,
    empty_lune,
    first_left,
    open_lune,
    push_vertices,
    remove_component,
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
    with_more_room,
)

_UNFINISHED = -1.0
_ALL_EVEN = -1


class _Cocycle(NamedTuple):
    """Marked triangles. Each is in three bit sets: at each side, as the vertex opposite."""

    row_of: Array
    """Each edge's row of marks, by its two ends. Row 0 stays empty, for the edges with none."""
    pairs: Integers
    """The number of rows in use, then each one's edge."""
    marks: Integers
    spokes: Integers
    """For each vertex, the other ends of its edges that have a row."""


def bars_of_voids(n_vertices: int, edges: Edges, loops: Pivots) -> Floats:
    """Return the lengths at which each void is born and dies, given the pivots of the loops."""
    n_blocks = -(-n_vertices // BLOCK)
    lune = empty_lune(n_vertices)
    births = np.empty((4 * n_vertices, 2), np.int64)
    while (count := _find_births(edges, loops, lune, births)) > len(births):
        births, lune = np.empty((count, 2), np.int64), empty_lune(n_vertices)
    births, deaths = births[:count], np.full(count, _UNFINISHED)

    # Zeros take no memory until they are written, so every edge can have a row.
    cocycle = _Cocycle(
        row_of=np.zeros((n_vertices, n_vertices), np.int32),
        pairs=np.zeros(len(edges.pairs) + 1, np.int64),
        marks=np.zeros((len(edges.pairs) + 1, n_blocks), np.int64),
        spokes=np.zeros((n_vertices, n_blocks), np.int64),
    )
    pivots, void = empty_pivots(n_vertices, count, len(edges.pairs)), count - 1
    while (void := _reduce(edges, lune, cocycle, pivots, births, deaths, void)) >= 0:
        check_memory(4 * pivots.entries.nbytes, "The largest voids", TOO_LARGE)
        pivots = with_more_room(pivots)
    return np.column_stack([edges.lengths[births[:, 0]], deaths])


@kernel
def _find_births(edges: Edges, loops: Pivots, lune: Lune, births: Integers) -> int:
    """Count the voids, and list each one's edge and its component's first vertex, as room lasts."""
    count = 0
    for index in range(len(edges.pairs)):
        _go_to(edges, lune, index)
        open_lune(lune, edges.pairs[index])
        root, is_first = first_left(lune), True
        while root >= 0:
            if not is_first and owner(loops, edges.pairs[index], root) == NO_OWNER:
                if count < len(births):
                    births[count, 0], births[count, 1] = index, root
                count += 1
            remove_component(lune, root)
            root, is_first = first_left(lune), False
    return count


@kernel
def _reduce(
    edges: Edges,
    lune: Lune,
    cocycle: _Cocycle,
    pivots: Pivots,
    births: Integers,
    deaths: Floats,
    latest: int,
) -> int:
    """Find the deaths of void `latest` and those before. Return the void that lacks room, or -1."""
    for void in range(latest, -1, -1):
        if deaths[void] == _UNFINISHED:
            index = births[void, 0]
            _go_to(edges, lune, index)
            open_lune(lune, edges.pairs[index])
            remove_component(lune, births[void, 1])
            for block in range(len(lune.odd)):
                lune.odd[block] = lune.members[block] ^ lune.left[block]
            _mark(cocycle, lune, edges.pairs[index])
            deaths[void] = _follow(edges, lune, cocycle, pivots, void, index + 1)
        if not _store(pivots, void, cocycle, deaths[void] < np.inf):
            return void
    return -1


@inline_step
def _follow(
    edges: Edges, lune: Lune, cocycle: _Cocycle, pivots: Pivots, void: int, first: int
) -> float:
    """Grow a void's cocycle from an edge on, and return its death."""
    for index in range(first, len(edges.pairs)):
        _go_to(edges, lune, index)
        pair = edges.pairs[index]
        while _touches_marks(cocycle, lune.balls, pair):
            apex = _search_lune(cocycle, lune, pair)
            if apex == _ALL_EVEN:
                _mark(cocycle, lune, pair)
                break
            later = owner(pivots, pair, apex)
            if later == NO_OWNER:
                claim(pivots, void, pair, apex)
                return float(edges.lengths[index])
            for entry in range(pivots.columns[later, START], pivots.columns[later, STOP]):
                one, other = ends(pivots.entries[entry, 0])
                row = _row_for(cocycle, one, other)
                cocycle.marks[row, pivots.entries[entry, 1]] ^= pivots.entries[entry, 2]
    return np.inf


@inline_step
def _go_to(edges: Edges, lune: Lune, index: int) -> None:
    """Make the balls hold just the edges before one."""
    for passed in range(min(index, lune.n_edges[0]), max(index, lune.n_edges[0])):
        toggle(lune.balls, edges.pairs[passed])
    lune.n_edges[0] = index


@inline_step
def _touches_marks(cocycle: _Cocycle, balls: Integers, pair: int) -> bool:
    """Tell whether any tetrahedron over an edge has just one of its two older faces marked."""
    one, other = ends(pair)
    for block in range(balls.shape[1]):
        spokes = cocycle.spokes[one, block] | cocycle.spokes[other, block]
        spokes &= balls[one, block] & balls[other, block]
        while spokes:
            vertex = block * BLOCK + lowest_bit(spokes)
            spokes &= spokes - 1
            here, there = cocycle.row_of[one, vertex], cocycle.row_of[other, vertex]
            odd = 0
            for word in range(balls.shape[1]):
                parity = cocycle.marks[here, word] ^ cocycle.marks[there, word]
                odd |= parity & balls[one, word] & balls[other, word]
            if odd:
                return True
    return False


@step
def _search_lune(cocycle: _Cocycle, lune: Lune, pair: int) -> int:
    """Set `lune.odd` to the triangles to mark, or return the far edge of an odd tetrahedron.

    The order of the search does not depend on the cocycle, so that pivots can be compared.
    """
    one, other = ends(pair)
    open_lune(lune, pair)
    root = first_left(lune)
    while root >= 0:
        count = push_vertices(lune, 0, block_of(root), 1 << lane_of(root))
        while count:
            count -= 1
            vertex = lune.stack[count]
            here, there = cocycle.row_of[one, vertex], cocycle.row_of[other, vertex]
            own = -((lune.odd[block_of(vertex)] >> lane_of(vertex)) & 1)
            for block in range(len(lune.odd)):
                near = lune.balls[vertex, block] & lune.members[block]
                parity = cocycle.marks[here, block] ^ cocycle.marks[there, block] ^ own
                unlike = near & (parity ^ lune.odd[block])
                if unlike & ~lune.left[block]:
                    return pair_of(vertex, block * BLOCK + lowest_bit(unlike & ~lune.left[block]))
                if near & lune.left[block]:
                    lune.odd[block] |= unlike
                    count = push_vertices(lune, count, block, near & lune.left[block])
        root = first_left(lune)
    return _ALL_EVEN


@step
def _mark(cocycle: _Cocycle, lune: Lune, pair: int) -> None:
    """Mark an edge's triangles in `lune.odd`, or the rest if fewer. They differ by a coboundary."""
    excess = 0
    for block in range(len(lune.odd)):
        excess += 2 * count_bits(lune.odd[block]) - count_bits(lune.members[block])
    one, other = ends(pair)
    for block in range(len(lune.odd)):
        chosen = lune.odd[block] ^ (lune.members[block] if excess > 0 else 0)
        if chosen:
            cocycle.marks[_row_for(cocycle, one, other), block] = chosen
        while chosen:
            vertex = block * BLOCK + lowest_bit(chosen)
            chosen &= chosen - 1
            cocycle.marks[_row_for(cocycle, one, vertex), block_of(other)] |= 1 << lane_of(other)
            cocycle.marks[_row_for(cocycle, other, vertex), block_of(one)] |= 1 << lane_of(one)


@inline_step
def _row_for(cocycle: _Cocycle, one: int, other: int) -> int:
    """Return an edge's row, and give it one if it has none."""
    if not cocycle.row_of[one, other]:
        cocycle.pairs[0] += 1
        cocycle.row_of[one, other] = cocycle.row_of[other, one] = cocycle.pairs[0]
        cocycle.pairs[cocycle.pairs[0]] = pair_of(one, other)
        toggle(cocycle.spokes, pair_of(one, other))
    return int(cocycle.row_of[one, other])


@step
def _store(pivots: Pivots, void: int, cocycle: _Cocycle, has_died: bool) -> bool:
    """Clear a cocycle, after filing it if it died. If out of room, leave it and return False."""
    entries = pivots.entries
    stop = pivots.columns[void, START] = pivots.columns[void + 1, STOP]
    for row in range(1, cocycle.pairs[0] + 1 if has_died else 0):
        for block in range(cocycle.marks.shape[1]):
            if cocycle.marks[row, block]:
                if stop == len(entries):
                    return False
                entries[stop, 0], entries[stop, 1] = cocycle.pairs[row], block
                entries[stop, 2] = cocycle.marks[row, block]
                stop += 1
    pivots.columns[void, STOP] = stop
    for row in range(1, cocycle.pairs[0] + 1):
        one, other = ends(cocycle.pairs[row])
        cocycle.row_of[one, other] = cocycle.row_of[other, one] = 0
        toggle(cocycle.spokes, cocycle.pairs[row])
        for block in range(cocycle.marks.shape[1]):
            cocycle.marks[row, block] = 0
    cocycle.pairs[0] = 0
    return True
