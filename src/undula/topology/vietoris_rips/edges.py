"""The order of edges.

Edges are ordered by (length, larger vertex, smaller vertex), so there are no ties. A vertex's
*ball* at an edge is the set of vertices joined to it by earlier edges. An edge's *lune* is the
intersection of its two ends' balls: the vertices that make a triangle with it as it arrives.
"""

from typing import NamedTuple

from undula.base.kernel import inline_step
from undula.base.lanes import Lanes
from undula.topology.cloud import BLOCK, first_bits

_SHIFT = 32
LAST_PAIR = 2**63 - 1
"""A pair that comes after every real one."""


class Edge(NamedTuple):
    """A squared length, and two vertices packed so that pairs compare in the order of edges."""

    length: float
    pair: int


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
