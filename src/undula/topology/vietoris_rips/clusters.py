"""Partition the points into small clusters, and find the shortest edge between each two."""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernels.kernel import kernel
from undula.base.kernels.lanes import filled, least, load, lowest_bit, smaller, store, where
from undula.topology.cloud import BLOCK
from undula.topology.vietoris_rips.edges import Edges, empty_edges, pair_of
from undula.topology.vietoris_rips.queue import empty_queue, pop, push, queued
from undula.topology.vietoris_rips.space import Space, lengths_to_block

_POINTS_PER_CLUSTER = 12
_MOST_CLUSTERS = 512


class Clusters(NamedTuple):
    """Well-separated centres, each with the points of its Voronoi cell."""

    centres: Integers
    cluster_of: Integers
    members: Integers
    starts: Integers
    """Where each cluster's run of `members` starts, and where the last one stops."""
    contacts: Edges
    """Every pair of clusters, in order of the shortest edge between them."""


@kernel
def clusters_of(space: Space, size: int) -> Clusters:
    """Choose centres by farthest-point sampling, so that a stray point is a cluster by itself.

    `size` is the number of points, or 0 for no clusters at all.
    """
    padded = len(space.cloud.blocks) * BLOCK
    count = min(-(-size // _POINTS_PER_CLUSTER), _MOST_CLUSTERS)
    centres, cluster_of, gaps = np.empty(count, np.int64), np.full(padded, 0), np.full(padded, 0.0)
    gaps[:size].fill(np.inf)
    _choose_centres(space, centres, cluster_of, gaps)
    members, starts = np.empty(size, np.int64), np.full(count + 2, 0)
    _sort_by_cluster(cluster_of[:size], members, starts)
    shortest = np.full(count * count, np.inf).reshape(count, count)
    _find_contacts(space, cluster_of, members, starts, shortest, np.empty(BLOCK))
    return Clusters(centres, cluster_of[:size], members, starts, _in_order(shortest))


@kernel
def _sort_by_cluster(cluster_of: Integers, members: Integers, starts: Integers) -> None:
    """Do a counting sort, in which each cluster's next free place ends up as the next's start."""
    for cluster in cluster_of:
        starts[cluster + 2] += 1
    for cluster in range(1, len(starts)):
        starts[cluster] += starts[cluster - 1]
    for point in range(len(cluster_of)):
        members[starts[cluster_of[point] + 1]] = point
        starts[cluster_of[point] + 1] += 1


@kernel
def _in_order(lengths: Floats) -> Edges:
    """Return every edge of a square matrix by length, which is the lesser of its two entries."""
    queue = empty_queue(len(lengths) * (len(lengths) - 1) // 2)
    for one in range(len(lengths)):
        for other in range(one):
            push(queue, min(lengths[one, other], lengths[other, one]), pair_of(one, other))
    edges = empty_edges(queued(queue))
    for index in range(len(edges.pairs)):
        edges.lengths[index], edges.pairs[index] = pop(queue)
    return edges


@kernel
def _choose_centres(space: Space, centres: Integers, cluster_of: Integers, gaps: Floats) -> None:
    """Fill `centres` and `cluster_of`. `gaps` holds the length from each point to its centre."""
    farthest = 0
    for cluster in range(len(centres)):
        centres[cluster], widest = farthest, 0.0
        for block in range(len(space.cloud.blocks)):
            start = block * BLOCK
            old, new = load(gaps, start, BLOCK), lengths_to_block(space, centres[cluster], block)
            nearer = new < old
            if nearer:
                owners = load(cluster_of, start, BLOCK)
                store(cluster_of, start, where(nearer, filled(cluster, BLOCK), owners))
                old = smaller(new, old)
                store(gaps, start, old)
            if old > widest:
                widest = -least(0.0 - old)
                farthest = start + lowest_bit(old == widest)


@kernel
def _find_contacts(
    space: Space,
    cluster_of: Integers,
    members: Integers,
    starts: Integers,
    shortest: Floats,
    scratch: Floats,
) -> None:
    """Fill `shortest` from each edge's later end: the lesser of [i, j] and [j, i] is the answer."""
    for cluster in range(len(shortest)):
        first, stop = starts[cluster], starts[cluster + 1]
        for block in range(len(space.cloud.blocks)):
            while first < stop and members[first] < block * BLOCK:
                first += 1
            if first == stop:
                break
            nearest = filled(np.inf, BLOCK)
            for place in range(first, stop):
                nearest = smaller(lengths_to_block(space, members[place], block), nearest)
            store(scratch, 0, nearest)
            for lane in range(min(BLOCK, space.cloud.size - block * BLOCK)):
                other = cluster_of[block * BLOCK + lane]
                shortest[cluster, other] = min(shortest[cluster, other], scratch[lane])
