"""A priority queue of edges."""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Integers
from undula.base.kernels.kernel import inline_step, kernel, step
from undula.topology.vietoris_rips.edges import Edge

# Unsigned indices spare numba's test for negative ones, in loops that do little else.
_at = np.uint64


class EdgeQueue(NamedTuple):
    """A binary heap, earliest first, whose root is entry 1."""

    keys: Integers
    """The bits of each length. They are in the lengths' order, and quicker to compare."""
    pairs: Integers
    """Entry 0 counts the edges."""


@kernel
def empty_queue(capacity: int) -> EdgeQueue:
    """Make a queue for up to `capacity` edges."""
    queue = EdgeQueue(np.empty(capacity + 2, np.int64), np.empty(capacity + 2, np.int64))
    queue.keys[0], queue.pairs[0] = -1, 0  # No edge rises past a negative key.
    return queue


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
def earliest(queue: EdgeQueue) -> Edge:
    """Look at the first edge of a queue that is not empty."""
    return Edge(np.int64(queue.keys[1]).view(np.float64), queue.pairs[1])


@inline_step
def push(queue: EdgeQueue, length: float, pair: int) -> None:
    """Add an edge to a queue that has room."""
    queue.pairs[0] += 1
    _rise(queue, queued(queue), np.int64(np.float64(length).view(np.int64)), pair)


@step
def pop(queue: EdgeQueue) -> Edge:
    """Take the first edge from a queue that is not empty."""
    keys, pairs = queue
    first, last = earliest(queue), queued(queue)
    pairs[0] = last - 1
    # Sink the hole to a leaf, then raise the last edge from there: it seldom rises far, so the
    # long loop has no branch to mispredict.
    hole = 1
    while 2 * hole < last:
        left, right = _at(2 * hole), _at(2 * hole + 1)
        child = 2 * hole + _precedes(keys[right], pairs[right], keys[left], pairs[left])
        keys[_at(hole)], pairs[_at(hole)] = keys[_at(child)], pairs[_at(child)]
        hole = child
    _rise(queue, hole, keys[last], pairs[last])
    return first


@inline_step
def _rise(queue: EdgeQueue, hole: int, key: np.int64, pair: int) -> None:
    keys, pairs = queue
    while _precedes(key, pair, keys[_at(hole >> 1)], pairs[_at(hole >> 1)]):
        keys[_at(hole)], pairs[_at(hole)] = keys[_at(hole >> 1)], pairs[_at(hole >> 1)]
        hole >>= 1
    keys[_at(hole)], pairs[_at(hole)] = key, pair


@inline_step
def _precedes(key: np.int64, pair: int, other_key: np.int64, other_pair: int) -> bool:
    """Compare (key, pair) with another, without a branch: an earlier pair wins a tie of keys."""
    return bool(key - other_key < (pair < other_pair))
