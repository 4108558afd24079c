"""Find the relative neighbourhood graph: the edges whose lune is empty.

Any other edge arrives together with a triangle that fills it, so only these can join two
components or open a loop. There are O(n) of them in a fixed dimension.

Each vertex in turn, the *centre*, searches the vertices before it. The nearest one left is a
*witness*: it prunes every vertex, and every whole box, whose lune with the centre contains it. The
witnesses are the only candidates for neighbours, and each then has its lune checked in full.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernels.kernel import inline_step, kernel, step
from undula.base.kernels.lanes import filled, larger, least, load, lowest_bit, store, where
from undula.topology.cloud import (
    BLOCK,
    GROUP,
    Cloud,
    block_of,
    box_sides,
    coordinate,
    first_bits,
    points_in,
)
from undula.topology.vietoris_rips.edges import Edge, is_before, pair_of
from undula.topology.vietoris_rips.queue import EdgeQueue, empty_queue, push, room
from undula.topology.vietoris_rips.space import (
    LAST_KEY,
    Space,
    blocks_in_reach,
    is_matrix,
    joined,
    key_of,
    keys_to_block,
    length_between,
    lengths_to_boxes,
)

# A box is pruned only by a margin far above rounding error; within it, points decide.
_MARGIN = 1 - 2.0**-40
_FIRST_EDGES_PER_VERTEX = 16


class _Search(NamedTuple):
    """The state of the search around one centre."""

    witnesses: Integers
    lengths: Floats
    """From the centre to each witness."""
    boxes_left: Floats
    """From the centre to each box, or infinity once the box is searched or pruned."""


@kernel
def neighbourhood_graph(space: Space) -> EdgeQueue:
    """Return the edges with an empty lune, in a queue."""
    cloud = space.cloud
    search = _Search(
        np.empty(cloud.size, np.int64), np.empty(cloud.size), np.empty(len(cloud.boxes) * GROUP)
    )
    graph = empty_queue(_FIRST_EDGES_PER_VERTEX * cloud.size)
    while not _queue_neighbours(space, search, graph):
        graph = empty_queue(8 * len(graph.pairs))
    return graph


@kernel
def _queue_neighbours(space: Space, search: _Search, graph: EdgeQueue) -> bool:
    """Fill `graph`, and tell whether it had room."""
    for centre in range(1, space.cloud.size):
        count = _find_witnesses(space, centre, search)
        if count > room(graph):
            return False
        for index in range(count):
            other = search.witnesses[index]
            edge = Edge(search.lengths[index], pair_of(centre, other))
            if _lune_is_empty(space, centre, other, edge):
                push(graph, edge.length, edge.pair)
    return True


@inline_step
def _find_witnesses(space: Space, centre: int, search: _Search) -> int:
    """Search the blocks up to the centre's own, nearest first, and count the witnesses found."""
    block = block_of(centre)
    n_groups = (block + GROUP - 1) // GROUP
    for group in range(n_groups):
        near, _ = lengths_to_boxes(space, centre, group)
        before = first_bits(block - group * GROUP)
        store(search.boxes_left, group * GROUP, where(before, near, np.inf))

    count = 0
    while block >= 0:
        keys = keys_to_block(space, centre, block)
        left = first_bits(centre - block * BLOCK)
        index = 0
        while left:
            if index == count:
                lane = lowest_bit(left & (keys == least(where(left, keys, LAST_KEY))))
                left ^= 1 << lane
                witness = block * BLOCK + lane
                length = length_between(space, centre, witness)
                search.witnesses[count], search.lengths[count] = witness, length
                if not is_matrix(space):
                    _prune_boxes(space.cloud, centre, witness, length, search, n_groups)
                count += 1
            witness = search.witnesses[index]
            edge = Edge(search.lengths[index], pair_of(centre, witness))
            latest = larger(keys_to_block(space, witness, block), key_of(space, edge.length))
            left &= latest >= keys
            left ^= _pruned_in_ties(space, centre, witness, edge, block, left & (latest == keys))
            index += 1
        block = _take_nearest_box(search, n_groups)
    return count


@inline_step
def _pruned_in_ties(
    space: Space, centre: int, witness: int, edge: Edge, block: int, tied: int
) -> int:
    """Return the `tied` points of a block whose lune with the centre holds the witness."""
    pruned = 0
    while tied:
        lane = lowest_bit(tied)
        tied &= tied - 1
        point = block * BLOCK + lane
        own = Edge(length_between(space, centre, point), pair_of(centre, point))
        # The witness precedes the centre, so its edges win ties against the centre's.
        is_nearer = length_between(space, witness, point) <= own.length
        pruned |= (is_before(edge, own) & is_nearer) << lane
    return pruned


@inline_step
def _prune_boxes(
    cloud: Cloud, centre: int, witness: int, length: float, search: _Search, n_groups: int
) -> None:
    """Prune the boxes that lie beyond the witness, wholly on its side of the bisector."""
    for group in range(n_groups):
        near = load(search.boxes_left, group * GROUP, GROUP)
        beyond = (near > length) & (near < np.inf)
        if not beyond:
            continue
        # At most, how much farther from the witness than from the centre a place in the box is.
        excess = filled(0.0, GROUP)
        for axis in range(cloud.boxes.shape[1]):
            lows, highs = box_sides(cloud, group, axis)
            here, there = coordinate(cloud, centre, axis), coordinate(cloud, witness, axis)
            excess += larger(
                (lows - there) * (lows - there) - (lows - here) * (lows - here) * _MARGIN,
                (highs - there) * (highs - there) - (highs - here) * (highs - here) * _MARGIN,
            )
        store(search.boxes_left, group * GROUP, where(~(beyond & (excess < 0.0)), near, np.inf))


@inline_step
def _take_nearest_box(search: _Search, n_groups: int) -> int:
    """Return the nearest block still to be searched, or -1."""
    block, shortest = -1, np.inf
    for group in range(n_groups):
        near = load(search.boxes_left, group * GROUP, GROUP)
        if near < shortest:
            shortest = least(near)
            block = group * GROUP + lowest_bit(near == shortest)
    if block >= 0:
        search.boxes_left[block] = np.inf
    return block


@step
def _lune_is_empty(space: Space, one: int, other: int, edge: Edge) -> bool:
    for group in range(len(space.cloud.boxes)):
        blocks = blocks_in_reach(space, one, group, edge.length)
        if blocks:
            blocks &= blocks_in_reach(space, other, group, edge.length)
        while blocks:
            block = group * GROUP + lowest_bit(blocks)
            blocks &= blocks - 1
            # Neither end is in the lune: it is joined to the other by this edge, not before it.
            ball = joined(space, one, block, points_in(space.cloud, block), edge)
            if ball and joined(space, other, block, ball, edge):
                return False
    return True
