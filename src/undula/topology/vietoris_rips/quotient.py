"""Skip most of a large loop's life, by following it among clusters instead of points.

A loop through all the points is crossed by a fixed share of all edges. But nearly always its
cocycle has a short form: one mark for each pair of clusters, and a flip for each point. An edge's
mark is then its clusters' mark plus the flips of its two ends. That is, the cocycle is a cochain
pulled back from the quotient by the clusters, plus the coboundary of a 0-cochain.

That form is guessed from the cocycle so far, and then proved. If it marks the birth edge and no
earlier edge with an empty lune, it is a cocycle of this loop up to its first odd triangle. The
flips cancel around a triangle, so only odd triples of clusters need searching for that. The
reduction takes over again there, so a poor guess costs time and never changes a diagram.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Integers
from undula.base.kernels.kernel import inline_step, kernel, step
from undula.base.kernels.lanes import count_bits, lowest_bit
from undula.topology.cloud import BLOCK, block_of, lane_of, points_in
from undula.topology.vietoris_rips.clusters import Clusters
from undula.topology.vietoris_rips.cocycle import (
    END_GROUP,
    FIRST_GROUP,
    INACTIVE,
    Cocycle,
    allocate_row,
    free_row,
)
from undula.topology.vietoris_rips.edges import Edge, Edges, ends
from undula.topology.vietoris_rips.graph import toggle
from undula.topology.vietoris_rips.space import Space, joined, length_between


class Quotient(NamedTuple):
    """A cocycle in the short form."""

    flips: Integers
    """For each point, 0 or 1."""
    known: Integers
    """For each cluster, the bit set of the clusters with which its mark has been decided."""
    marks: Integers
    """Those of them with which it is 1."""


@kernel
def empty_quotient(clusters: Clusters) -> Quotient:
    """Make a quotient in which no mark is decided."""
    flips = np.empty(len(clusters.cluster_of), np.int64)
    return Quotient(flips, _no_pairs(clusters), _no_pairs(clusters))


@kernel
def _no_pairs(clusters: Clusters) -> Integers:
    count = len(clusters.centres)
    width = -(-count // BLOCK)
    return np.full(count * width, 0).reshape(count, width)


@kernel
def agree(clusters: Clusters, cocycle: Cocycle, settled: Edges, quotient: Quotient) -> bool:
    """Make a quotient agree with a cocycle on some `settled` edges, and tell whether it can."""
    for point in range(len(quotient.flips)):
        centre = clusters.centres[clusters.cluster_of[point]]
        quotient.flips[point] = _mark_of(cocycle, point, centre)
    for pair in settled.pairs:
        one, other = ends(pair)
        mark = _mark_of(cocycle, one, other) ^ quotient.flips[one] ^ quotient.flips[other]
        here, there = clusters.cluster_of[one], clusters.cluster_of[other]
        if here != there and not _bit(quotient.known, here, there):
            _settle(quotient, here, there, mark)
        if mark != _bit(quotient.marks, here, there):
            return False
    return True


@kernel
def first_odd_triangle(space: Space, clusters: Clusters, quotient: Quotient, effort: int) -> float:
    """Extend a quotient, and return a length below which it has no odd triangle.

    It is the first odd triangle's length, or a lower bound if `effort` measurements run out. Each
    pair of clusters, by distance, is marked with the majority parity over their lune.
    """
    touching = _no_pairs(clusters)
    marks, shortest = quotient.marks, np.inf
    for index in range(len(clusters.contacts.pairs)):
        length, pair = clusters.contacts.lengths[index], clusters.contacts.pairs[index]
        if length >= shortest or effort < 0:
            return float(min(length, shortest))
        one, other = ends(pair)
        n_votes = n_odd = 0
        for block in range(marks.shape[1]):
            lune = touching[one, block] & touching[other, block]
            n_votes += count_bits(lune)
            n_odd += count_bits(lune & (marks[one, block] ^ marks[other, block]))
        if not _bit(quotient.known, one, other):
            _settle(quotient, one, other, int(2 * n_odd > n_votes))
        mark = _bit(marks, one, other)
        for block in range(marks.shape[1] if n_odd != mark * n_votes else 0):
            odd = marks[one, block] ^ marks[other, block] ^ -mark
            odd &= touching[one, block] & touching[other, block]
            while odd:
                third = block * BLOCK + lowest_bit(odd)
                odd &= odd - 1
                shortest, cost = _shortest_triangle(space, clusters, pair, third, shortest)
                effort -= cost
        toggle(touching, pair)
    return shortest


@step
def _shortest_triangle(
    space: Space, clusters: Clusters, pair: int, third: int, shortest: float
) -> tuple[float, int]:
    """Lower a length to that of any triangle across three clusters, and count the measurements."""
    members, starts = clusters.members, clusters.starts
    first, second = ends(pair)
    cost = 0
    for one in members[starts[first] : starts[first + 1]]:
        for other in members[starts[second] : starts[second + 1]]:
            side = length_between(space, one, other)
            cost += 1
            for apex in members[starts[third] : starts[third + 1]]:
                if side >= shortest:
                    break
                sides = length_between(space, one, apex), length_between(space, other, apex)
                shortest = min(shortest, max(side, sides[0], sides[1]))
                cost += 2
    return shortest, cost


@kernel
def expand(
    space: Space, clusters: Clusters, quotient: Quotient, length: float, cocycle: Cocycle
) -> None:
    """Overwrite a cocycle with a quotient's marks below a length. It needs a row per vertex."""
    marked = np.empty(len(space.cloud.blocks), np.int64)
    while cocycle.pool[0]:
        free_row(cocycle, cocycle.pool[0])
    size, edge = space.cloud.size, Edge(length, 0)
    for cluster in range(len(clusters.centres)):
        marked.fill(0)
        for other in range(size):
            mark = _bit(quotient.marks, cluster, clusters.cluster_of[other]) ^ quotient.flips[other]
            marked[block_of(other)] |= mark << lane_of(other)
        for point in clusters.members[clusters.starts[cluster] : clusters.starts[cluster + 1]]:
            for block in range(len(marked)):
                among = (marked[block] ^ -quotient.flips[point]) & points_in(space.cloud, block)
                marks = joined(space, point, block, among, edge) if among else 0
                if marks:
                    if cocycle.row_of[point] == INACTIVE:
                        allocate_row(cocycle, point)
                    row = cocycle.row_of[point]
                    cocycle.marks[row, block] = marks
                    cocycle.rows[row, FIRST_GROUP] = 0
                    cocycle.rows[row, END_GROUP] = len(space.cloud.boxes)


@inline_step
def _settle(quotient: Quotient, one: int, other: int, mark: int) -> None:
    for row, column in (one, other), (other, one):
        quotient.known[row, block_of(column)] |= 1 << lane_of(column)
        quotient.marks[row, block_of(column)] |= mark << lane_of(column)


@inline_step
def _mark_of(cocycle: Cocycle, one: int, other: int) -> int:
    row = cocycle.row_of[one]
    return 0 if row == INACTIVE else _bit(cocycle.marks, row, other)


@inline_step
def _bit(bit_sets: Integers, row: int, column: int) -> int:
    return int(bit_sets[row, block_of(column)] >> lane_of(column)) & 1
