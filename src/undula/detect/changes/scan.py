"""Segment a series of any length, in time that is nearly linear in it.

A scan of intervals at every scale proposes places, as in seeded binary segmentation (Kovacs et al.
2023). The exact search chooses among them, and each choice is then moved to its best sample. So no
grid limits the number or the precision of changes.
"""

import math
from copy import copy
from typing import Protocol

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.detect.changes.partition import LEAST_LENGTH, REACH, Found, best_edges, strengths

# A split is proposed if it gains this share of a penalty. Its interval may fit the change badly.
_PROMISING = 0.4
# A segment spans at most so many places. Any edge that this forces in is dropped by the next pass.
_NEAR = 12


class ScannedCost(Protocol):
    """A cost over `blocks` blocks of `block` samples, of which `least` make a segment."""

    penalty: float
    block: int
    blocks: int
    least: int

    def __call__(self, edges: Integers, origins: Integers, /) -> Floats:
        """Return the cost between each edge and its origin, which may lie on either side of it.

        Segments that share an origin may share their work.
        """


def segment(
    cost: ScannedCost, sensitivity: float, count: int | None, among: Integers | None = None
) -> Found:
    """Return the changes that pay the penalty, or else the best `count` of them.

    They are chosen `among` some edges, if those are given.
    """
    edges = chosen_edges(cost, sensitivity, count, among)
    # Refine with a lower least length, so that a very brief regime gets its true edges.
    lenient = copy(cost)
    lenient.least = max(min(cost.least, 3), cost.least // 4)
    if len(edges) > 2 and (np.diff(edges) < 2 * cost.least).any():
        edges = best_edges(lenient, _refined(lenient, edges), sensitivity, count, _NEAR)
    return Found(edges[1:-1] * cost.block, strengths(lenient, edges))


def chosen_edges(
    cost: ScannedCost, sensitivity: float, count: int | None, among: Integers | None = None
) -> Integers:
    """Return the edges of the best segments, in blocks, from the first to the last."""
    if cost.blocks < 2 * cost.least:
        return np.array([0, cost.blocks])
    if among is not None:
        return _chosen_among(cost, among, sensitivity, count)
    edges = _chosen_among(cost, _proposals(cost, sensitivity, count), sensitivity, count)
    # An interval proposes one split, so of changes that lie close together some are left over.
    more = edges
    while count is None and len(more) > 2:
        is_long = (lengths := np.diff(more)) >= 2 * cost.least
        splits, gains = _best_splits(cost, more[:-1][is_long], lengths[is_long])
        if not (pays := gains > cost.penalty / sensitivity).any():
            break
        more = np.union1d(more, splits[pays])
    return edges if more is edges else _chosen_among(cost, more, sensitivity, None)


def _chosen_among(
    cost: ScannedCost, places: Integers, sensitivity: float, count: int | None
) -> Integers:
    edges = best_edges(cost, np.union1d(places, [0, cost.blocks]), sensitivity, count, _NEAR)
    # Two rough places may stand for one true change. Refining makes one of them redundant.
    n_before = math.inf
    while 2 < len(edges) < n_before:
        n_before = len(edges)
        edges = best_edges(cost, _refined(cost, edges), sensitivity, count, _NEAR)
    return edges


def _proposals(cost: ScannedCost, sensitivity: float, count: int | None) -> Integers:
    """Return the promising splits of half-overlapping intervals of each length."""
    splits, gains = list[Integers](), list[Floats]()
    length = 0
    while length < cost.blocks:
        length = min(3 * length or 4 * cost.least, cost.blocks)
        last = cost.blocks - length
        starts = np.append(np.arange(0, last, length // 2), last)
        best, gain = _best_splits(cost, starts, np.full(len(starts), length))
        splits.append(best)
        gains.append(gain)
    split, gain = np.concatenate(splits), np.concatenate(gains)
    if count is None:
        return split[gain > _PROMISING * cost.penalty / sensitivity]
    even = np.linspace(0, cost.blocks, max(REACH // 4, 2 * count) + 1).astype(np.int64)
    return np.union1d(even, split[np.argsort(-gain, kind="stable")[: max(REACH // 2, 16 * count)]])


def _best_splits(cost: ScannedCost, starts: Integers, lengths: Integers) -> tuple[Integers, Floats]:
    """Return the best of some even splits of each interval, and its gain.

    The shortest intervals try every sample, since a step in smooth noise shows only exactly there.
    """
    count = min(2 * LEAST_LENGTH, lengths.max(initial=0) - 2 * cost.least) + 1
    offsets = np.linspace(cost.least, lengths - cost.least, max(1, count), axis=1).round()
    # A split at the start leaves the interval whole, and is costed in the same pass as the others.
    edges = (starts[:, None] + np.pad(offsets, ((0, 0), (1, 0)))).astype(np.int64)
    firsts, splits = edges[:, :1], edges[:, 1:]
    after = _from(cost, firsts + lengths[:, None], edges)
    totals = _from(cost, firsts, splits) + after[:, 1:]
    return splits[np.arange(len(starts)), totals.argmin(axis=1)], after[:, 0] - totals.min(axis=1)


def _from(cost: ScannedCost, origins: Integers, edges: Integers) -> Floats:
    """Return the costs of the segments that reach from each origin to each of its edges."""
    return cost(edges.ravel(), np.broadcast_to(origins, edges.shape).ravel()).reshape(edges.shape)


def _refined(cost: ScannedCost, edges: Integers) -> Integers:
    """Move each inner edge in turn to the best place near it."""
    edges = edges.copy()
    for inner in range(1, len(edges) - 1):
        start, rough, end = edges[inner - 1 : inner + 2]
        margin = (end - start) // 8 + 2 * LEAST_LENGTH
        splits = np.arange(max(start + 1, rough - margin), min(end, rough + margin))
        edges[inner] = splits[(_from(cost, start, splits) + _from(cost, end, splits)).argmin()]
    return edges
