"""The cocycles of the loops that have died, each filed under its pivot.

A pivot is the triangle at which a cocycle first failed: an edge, and one vertex of its lune.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Integers
from undula.base.kernel import inline_step, step
from undula.base.lanes import lowest_bit
from undula.topology.cloud import GROUP
from undula.topology.vietoris_rips.cocycle import (
    END_GROUP,
    FIRST_GROUP,
    VERTEX,
    Cocycle,
    marked_blocks,
    return_row,
)
from undula.topology.vietoris_rips.edges import ends

NO_LOOP = -1

# The columns of `Ledger.loops`.
_PAIR, _APEX, _PREVIOUS, START, STOP = range(5)


class Ledger(NamedTuple):
    """Stored cocycles. Each is a run of entries: a vertex, a block, and its marks there."""

    latest: Integers
    """For each vertex, the last loop filed whose pivot's edge has it as its larger end."""
    loops: Integers
    """Each loop's pivot, the loop filed before it at that vertex, and its run of entries."""
    entries: Integers


def empty_ledger(n_vertices: int, n_loops: int, capacity: int) -> Ledger:
    """Make a ledger with room for `capacity` entries."""
    # Loops are filed from the last to the first, each run starting where the next loop's stops.
    loops = np.zeros((n_loops + 1, 5), np.int64)
    return Ledger(np.full(n_vertices, NO_LOOP), loops, np.empty((capacity, 3), np.int64))


@inline_step
def owner(ledger: Ledger, pair: int, apex: int) -> int:
    """Return the loop that is filed under a pivot, or `NO_LOOP`."""
    loops = ledger.loops
    loop: int = ledger.latest[ends(pair)[0]]
    while loop != NO_LOOP and (loops[loop, _PAIR] != pair or loops[loop, _APEX] != apex):
        loop = loops[loop, _PREVIOUS]
    return loop


@inline_step
def claim(ledger: Ledger, loop: int, pair: int, apex: int) -> None:
    """File a loop under a pivot that has no owner."""
    vertex = ends(pair)[0]
    ledger.loops[loop, _PAIR], ledger.loops[loop, _APEX] = pair, apex
    ledger.loops[loop, _PREVIOUS] = ledger.latest[vertex]
    ledger.latest[vertex] = loop


@step
def deposit(ledger: Ledger, loop: int, cocycle: Cocycle) -> bool:
    """Move a cocycle's marks into the ledger. If out of room, leave them and return False."""
    entries = ledger.entries
    stop = ledger.loops[loop, START] = ledger.loops[loop + 1, STOP]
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
    ledger.loops[loop, STOP] = stop
    while cocycle.pool[0]:
        return_row(cocycle, cocycle.pool[0])
    return True
