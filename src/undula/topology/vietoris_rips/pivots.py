"""The cocycles of the loops or voids that have died, each filed under its pivot.

A pivot is the simplex at which a cocycle first failed: an edge, and an *apex* in its lune. That is
a vertex for a loop, and an edge for a void. Each cocycle is one column of the reduced matrix.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Integers
from undula.base.kernels.kernel import inline_step, kernel, step
from undula.base.kernels.lanes import lowest_bit
from undula.topology.cloud import BLOCK, GROUP
from undula.topology.vietoris_rips.cocycle import (
    END_GROUP,
    FIRST_GROUP,
    VERTEX,
    Cocycle,
    free_row,
    marked_blocks,
)
from undula.topology.vietoris_rips.edges import ends

NO_OWNER = -1
TOO_LARGE = "Pass fewer points, or a smaller max_scale."

# The columns of `Pivots.columns`.
_PAIR, _APEX, _PREVIOUS, START, STOP = range(5)


class Pivots(NamedTuple):
    """Stored cocycles. Each is a run of entries: a vertex or an edge, a block, and its marks."""

    latest: Integers
    """For each vertex, the last column filed whose pivot's edge has it as its larger end."""
    columns: Integers
    """Each column's pivot, the column filed before it at that vertex, and its run of entries."""
    entries: Integers


@kernel
def empty_pivots(n_vertices: int, n_columns: int, capacity: int) -> Pivots:
    """Make room for `capacity` entries."""
    # Columns are filed from the last to the first, each run starting where the next one's stops.
    columns = np.full(5 * (n_columns + 1), 0).reshape(n_columns + 1, 5)
    return Pivots(np.full(n_vertices, NO_OWNER), columns, np.empty((capacity, 3), np.int64))


@kernel
def with_more_room(pivots: Pivots) -> Pivots:
    """Return the same columns, with room for three times the entries."""
    entries = np.empty((3 * len(pivots.entries), 3), np.int64)
    for entry in range(len(pivots.entries)):
        for field in range(3):
            entries[entry, field] = pivots.entries[entry, field]
    return Pivots(pivots.latest, pivots.columns, entries)


def count_marked(pivots: Pivots, loop: int, edges: Iterable[tuple[int, int]]) -> int:
    """Count the edges that a loop's cocycle marks."""
    entries = pivots.entries[pivots.columns[loop, START] : pivots.columns[loop, STOP]]
    marks = {(vertex, block): bits for vertex, block, bits in entries.tolist()}
    return sum(marks.get((one, other // BLOCK), 0) >> (other % BLOCK) & 1 for one, other in edges)


@inline_step
def owner(pivots: Pivots, pair: int, apex: int) -> int:
    """Return the column that is filed under a pivot, or `NO_OWNER`."""
    columns = pivots.columns
    column: int = pivots.latest[ends(pair)[0]]
    while column != NO_OWNER and (columns[column, _PAIR] != pair or columns[column, _APEX] != apex):
        column = columns[column, _PREVIOUS]
    return column


@inline_step
def claim(pivots: Pivots, column: int, pair: int, apex: int) -> None:
    """File a column under a pivot that has no owner."""
    vertex = ends(pair)[0]
    pivots.columns[column, _PAIR], pivots.columns[column, _APEX] = pair, apex
    pivots.columns[column, _PREVIOUS] = pivots.latest[vertex]
    pivots.latest[vertex] = column


@step
def store_loop(pivots: Pivots, loop: int, cocycle: Cocycle) -> bool:
    """Move a loop's marks into its column. If out of room, leave them and return False."""
    entries = pivots.entries
    stop = pivots.columns[loop, START] = pivots.columns[loop + 1, STOP]
    for place in range(1, cocycle.pool[0] + 1):
        row = cocycle.pool[place]
        for group in range(cocycle.rows[row, FIRST_GROUP], cocycle.rows[row, END_GROUP]):
            if stop + GROUP > len(entries):
                return False
            blocks = marked_blocks(cocycle, row, group)
            while blocks:
                lane = lowest_bit(blocks)
                blocks ^= 1 << lane
                block = group * GROUP + lane
                entries[stop, 0], entries[stop, 1] = cocycle.rows[row, VERTEX], block
                entries[stop, 2] = cocycle.marks[row, block]
                stop += 1
    pivots.columns[loop, STOP] = stop
    while cocycle.pool[0]:
        free_row(cocycle, cocycle.pool[0])
    return True
