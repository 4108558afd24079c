"""The order of edges.

Edges are ordered by (length, larger vertex, smaller vertex), so there are no ties. A vertex's
*ball* at an edge is the set of vertices joined to it by earlier edges. An edge's *lune* is the
intersection of its two ends' balls: the vertices that make a triangle with it as it arrives.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernels.kernel import inline_step, kernel

_SHIFT = 32
_LOW_BITS = (1 << _SHIFT) - 1  # Masking also shows numba that an index is not negative.
LAST_PAIR = 2**63 - 1
"""A pair that comes after every real one."""


class Edge(NamedTuple):
    """A length, and two vertices packed so that pairs compare in the order of edges."""

    length: float
    pair: int


class Edges(NamedTuple):
    """The lengths and pairs of some edges."""

    lengths: Floats
    pairs: Integers

    def first(self, count: int) -> "Edges":
        """Return the first so many."""
        return Edges(self.lengths[:count], self.pairs[:count])

    def plus(self, others: "Edges") -> "Edges":
        """Return these, and then some others."""
        return Edges(np.append(self.lengths, others.lengths), np.append(self.pairs, others.pairs))

    def ends(self) -> Integers:
        """Return a row of the larger vertices, and one of the smaller."""
        return np.array(np.divmod(self.pairs, 1 << _SHIFT))


@kernel
def empty_edges(count: int) -> Edges:
    """Make room for so many edges."""
    return Edges(np.empty(count), np.empty(count, np.int64))


@kernel
def up_to(edges: Edges, length: float) -> Edges:
    """Of edges that are in order, return those no longer than a length."""
    count = len(edges.pairs)
    while count and edges.lengths[count - 1] > length:
        count -= 1
    return Edges(edges.lengths[:count], edges.pairs[:count])


@inline_step
def pair_of(one: int, other: int) -> int:
    """Pack two vertices."""
    return (max(one, other) << _SHIFT) | min(one, other)


@inline_step
def ends(pair: int) -> tuple[int, int]:
    """Unpack a pair into its larger and its smaller vertex."""
    return (pair >> _SHIFT) & _LOW_BITS, pair & _LOW_BITS


@inline_step
def is_before(edge: Edge, other: Edge) -> bool:
    """Compare two edges."""
    return (edge.length < other.length) | ((edge.length == other.length) & (edge.pair < other.pair))
