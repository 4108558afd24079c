"""One cocycle (mod 2) as it grows: its marked edges, and the balls of their ends.

A vertex is *active* while it may be the end of a marked edge. Only active vertices hold memory:
a row of two bit sets, allocated from a pool.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Integers
from undula.base.kernels.kernel import inline_step, kernel, step
from undula.base.kernels.lanes import count_bits, filled, load, lowest_bit, store
from undula.topology.cloud import BLOCK, GROUP, Cloud, aligned, block_of, lane_of
from undula.topology.vietoris_rips.edges import Edge
from undula.topology.vietoris_rips.space import Space, blocks_in_reach, joined, joined_exactly

INACTIVE = -1
# Up to this many points or blocks are quicker to test one by one than through the cache of keys.
_MOST_MEASURED_DIRECTLY = 2

# What `compare_lune` says when it has no pivot vertex to give.
ALL_EVEN = -1
ALL_ODD = -2

# The columns of `Cocycle.rows`.
VERTEX, FIRST_GROUP, END_GROUP = range(3)


class Cocycle(NamedTuple):
    """The bit sets of the active vertices."""

    row_of: Integers
    """Each vertex's row, or `INACTIVE`."""
    pool: Integers
    """The number of rows in use, then those rows, then the free ones."""
    rows: Integers
    """Each row's vertex, and the range of groups outside which its bit sets are empty."""
    balls: Integers
    """The vertices joined to each row's vertex so far."""
    marks: Integers
    """Those of them whose edge is marked."""


@kernel
def empty_cocycle(cloud: Cloud, n_rows: int) -> Cocycle:
    """Make a cocycle with room for `n_rows` active vertices."""
    width, pool = len(cloud.boxes) * GROUP, np.empty(n_rows + 1, np.int64)
    for place in range(len(pool)):
        pool[place] = max(0, place - 1)
    # A row is cleared when it is allocated, so that those never used take no memory.
    bit_sets = aligned(2 * n_rows * width).view(np.int64).reshape(2, n_rows, width)
    rows = np.empty((n_rows, 3), np.int64)
    return Cocycle(np.full(cloud.size, INACTIVE), pool, rows, bit_sets[0], bit_sets[1])


@inline_step
def allocate_row(cocycle: Cocycle, vertex: int) -> bool:
    """Give an inactive vertex a row with no marks, and tell whether one was free."""
    if cocycle.pool[0] == len(cocycle.rows):
        return False
    cocycle.pool[0] += 1
    row = cocycle.pool[cocycle.pool[0]]
    cocycle.row_of[vertex], cocycle.rows[row, VERTEX] = row, vertex
    for block in range(0, cocycle.marks.shape[1], GROUP):
        store(cocycle.marks, row * cocycle.marks.shape[1] + block, filled(np.int64(0), GROUP))
    return True


@inline_step
def free_row(cocycle: Cocycle, place: int) -> None:
    """Free the row at a place in the pool. The last row in use takes its place."""
    pool, row = cocycle.pool, cocycle.pool[place]
    cocycle.row_of[cocycle.rows[row, VERTEX]] = INACTIVE
    pool[place], pool[pool[0]] = pool[pool[0]], row
    pool[0] -= 1


@inline_step
def marked_blocks(cocycle: Cocycle, row: int, group: int) -> int:
    """Return the blocks of a group in which a row has marks."""
    blocks: int = load(cocycle.marks, row * cocycle.marks.shape[1] + group * GROUP, GROUP) != 0
    return blocks


@inline_step
def has_marks(cocycle: Cocycle, row: int) -> bool:
    """Tell whether any edge at a row's vertex is marked."""
    blocks = 0
    for group in range(cocycle.rows[row, FIRST_GROUP], cocycle.rows[row, END_GROUP]):
        blocks |= marked_blocks(cocycle, row, group)
    return blocks != 0


@inline_step
def include(bit_sets: Integers, row: int, vertex: int) -> None:
    """Add a vertex to one row of balls or marks."""
    bit_sets[row, block_of(vertex)] |= 1 << lane_of(vertex)


@inline_step
def reaches_marks(space: Space, cocycle: Cocycle, row: int, other: int, edge: Edge) -> bool:
    """Tell whether the lune of an edge from a row's vertex to an inactive one holds a mark.

    Mostly it does not, and then the inactive end's ball is never needed.
    """
    for group in range(cocycle.rows[row, FIRST_GROUP], cocycle.rows[row, END_GROUP]):
        blocks = marked_blocks(cocycle, row, group)
        if count_bits(blocks) > _MOST_MEASURED_DIRECTLY:
            blocks &= blocks_in_reach(space, other, group, edge.length)
        while blocks:
            block = group * GROUP + lowest_bit(blocks)
            blocks &= blocks - 1
            marks = cocycle.marks[row, block]
            if count_bits(marks) > _MOST_MEASURED_DIRECTLY:
                if joined(space, other, block, marks, edge):
                    return True
            elif joined_exactly(space, other, block, marks, edge):
                return True
    return False


@inline_step
def compare_lune(cocycle: Cocycle, one: int, other: int) -> int:
    """Find the parity of the marks on the two other sides of each triangle over an edge.

    `one` and `other` are the rows of the edge's ends. Return `ALL_EVEN` (as for an empty lune) or
    `ALL_ODD` if the triangles agree, and otherwise the first vertex of the lune whose parity
    differs from the very first's.
    """
    rows, balls, marks = cocycle.rows, cocycle.balls, cocycle.marks
    first = max(rows[one, FIRST_GROUP], rows[other, FIRST_GROUP]) * GROUP
    end = min(rows[one, END_GROUP], rows[other, END_GROUP]) * GROUP
    odd, even = filled(np.int64(0), GROUP), filled(np.int64(0), GROUP)
    for block in range(first, end, GROUP):
        here, there = one * balls.shape[1] + block, other * balls.shape[1] + block
        lune = load(balls, here, GROUP) & load(balls, there, GROUP)
        parity = lune & (load(marks, here, GROUP) ^ load(marks, there, GROUP))
        odd |= parity
        even |= parity ^ lune
    if not odd != 0:  # noqa: SIM202  (a comparison of lanes gives a bit set)
        return ALL_EVEN
    if not even != 0:  # noqa: SIM202
        return ALL_ODD
    return _first_to_differ(balls, marks, one, other, first)


@step
def _first_to_differ(balls: Integers, marks: Integers, one: int, other: int, block: int) -> int:
    while not balls[one, block] & balls[other, block]:
        block += 1
    lune = balls[one, block] & balls[other, block]
    # All ones if the lune's first vertex is odd, so that xor leaves the vertices unlike it.
    first_parity = -(((marks[one, block] ^ marks[other, block]) >> lowest_bit(lune)) & 1)
    while True:
        parity = marks[one, block] ^ marks[other, block]
        unlike = balls[one, block] & balls[other, block] & (parity ^ first_parity)
        if unlike:
            return int(block * BLOCK + lowest_bit(unlike))
        block += 1
