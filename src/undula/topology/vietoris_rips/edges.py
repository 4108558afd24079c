"""The order of edges, and a queue that yields them in it.

Edges are ordered by (length, larger vertex, smaller vertex), so there are no ties. A vertex's
*ball* at an edge is the set of vertices joined to it by earlier edges. An edge's *lune* is the
intersection of its two ends' balls: the vertices that make a triangle with it as it arrives.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernel import inline_step, step
from undula.base.lanes import Lanes
from undula.topology.cloud import BLOCK, first_bits

_SHIFT = 32
LAST_PAIR = 2**63 - 1
"""A pair that comes after every real one."""


class Edge(NamedTuple):
    """A squared length, and two vertices packed so that pairs compare in the order of edges."""

    length: float
    pair: int


class EdgeQueue(NamedTuple):
    """A binary heap of edges, earliest first, whose root is entry 1."""

    lengths: Floats
    pairs: Integers
    """Entry 0 counts the edges."""


def empty_queue(capacity: int) -> EdgeQueue:
    """Make a queue for up to `capacity` edges."""
    queue = EdgeQueue(np.empty(capacity + 2), np.empty(capacity + 2, np.int64))
    queue.lengths[0], queue.pairs[0] = -1.0, 0  # A negative length stops an edge from rising.
    return queue


@inline_step
def pair_of(one: int, other: int) -> int:
    """Pack two vertices."""
    return (max(one, other) << _SHIFT) | min(one, other)


@inline_step
def ends(pair: int) -> tuple[int, int]:
    """Unpack a pair into its larger and its smaller vertex."""
    return pair >> _SHIFT, pair & ((1 << _SHIFT) - 1)


@inline_step
def earlier(lengths: Lanes, vertex: int, block: int, edge: Edge) -> int:
    """Return the points of a block, at `lengths` from `vertex`, joined to it before `edge`."""
    shorter: int = lengths < edge.length
    tied: int = lengths == edge.length
    if tied:
        # The pairs of one vertex rise with its partner, so the earlier ones are a prefix.
        high, low = ends(edge.pair)
        partners = 0 if vertex > high else low if vertex == high else high + (vertex < low)
        shorter |= tied & first_bits(partners - block * BLOCK)
    return shorter


@inline_step
def precedes(length: float, pair: int, other_length: float, other_pair: int) -> bool:
    """Tell whether one edge comes before another, without a branch."""
    return (length < other_length) | ((length == other_length) & (pair < other_pair))


@inline_step
def queued(queue: EdgeQueue) -> int:
    """Count the edges in the queue."""
    count: int = queue.pairs[0]
    return count


@inline_step
def room(queue: EdgeQueue) -> int:
    """Count the edges that the queue could still take."""
    return len(queue.pairs) - 2 - queued(queue)


@inline_step
def push(queue: EdgeQueue, length: float, pair: int) -> None:
    """Add an edge to a queue that has room."""
    queue.pairs[0] += 1
    _rise(queue, queued(queue), length, pair)


@step
def pop(queue: EdgeQueue) -> Edge:
    """Take the earliest edge from a queue that is not empty."""
    lengths, pairs = queue
    earliest = Edge(lengths[1], pairs[1])
    last = queued(queue)
    pairs[0] = last - 1
    # Sink the hole to a leaf, then raise the last edge from there: it seldom rises far, so the
    # long loop has no branch to mispredict.
    hole = 1
    while 2 * hole < last:
        left = 2 * hole
        child = left + precedes(lengths[left + 1], pairs[left + 1], lengths[left], pairs[left])
        lengths[hole], pairs[hole] = lengths[child], pairs[child]
        hole = child
    _rise(queue, hole, lengths[last], pairs[last])
    return earliest


@inline_step
def _rise(queue: EdgeQueue, hole: int, length: float, pair: int) -> None:
    lengths, pairs = queue
    while precedes(length, pair, lengths[hole >> 1], pairs[hole >> 1]):
        lengths[hole], pairs[hole] = lengths[hole >> 1], pairs[hole >> 1]
        hole >>= 1
    lengths[hole], pairs[hole] = length, pair
