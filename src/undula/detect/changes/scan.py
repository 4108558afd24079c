"""Segment a series of any length, given a cost that takes constant time for a segment.

A scan of intervals at every scale proposes places, the exact search chooses among them, and each
choice then slides to its best sample. So no grid limits the number or the precision of changes.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.detect.changes.search import NOTHING, REACH, Cost, Found, best_edges, split_gains

# Running sums are kept for at most this many samples x channels, and for blocks beyond that.
_MOST_SUMS = 1 << 21
_EVEN_PLACES = 250  # Under half of `REACH`, which leaves room for the proposed places.
_SPLITS_TRIED = 16  # A rough place is enough, since it will slide.
# A place is proposed if it pays this share of a penalty within an interval that is not its own.
_PROMISING = 0.4


class Model(NamedTuple):
    """What a kind of change gives the scan. Places count blocks of `block` samples."""

    cost: Cost
    penalty: float
    least_blocks: int
    blocks: int
    block: int


def block_length(shape: tuple[int, ...]) -> int:
    """Return how many samples share one running sum, for a series of channels x time."""
    return -(-shape[0] * shape[1] // _MOST_SUMS)


def running_sums(terms: Iterable[Floats], blocks_of_samples: Integers, blocks: int) -> Floats:
    """Return each term's sum before each block's edge, as edges x terms."""
    sums = [np.bincount(blocks_of_samples + 1, term, blocks + 1).cumsum() for term in terms]
    return np.column_stack(sums)


def segment(model: Model, sensitivity: float, count: int | None) -> Found:
    """Return the changes that pay the model's penalty, or else the best `count` of them."""
    if model.blocks < 2 * model.least_blocks:
        return NOTHING
    penalty = model.penalty / sensitivity
    places = _proposals(model, penalty, count)
    edges = best_edges(model.cost, places, penalty, count)
    # Two rough places may stand in for one true change, and sliding makes one of them idle.
    for _ in range(2):
        edges = best_edges(model.cost, _slid(model.cost, edges), penalty, count)
    gains = split_gains(model.cost, edges[:-2], edges[1:-1], edges[2:])
    return Found(edges[1:-1] * model.block, gains / model.penalty)


def _proposals(model: Model, penalty: float, count: int | None) -> Integers:
    """Return an even grid and the promising splits of half-overlapping intervals of each length."""
    even = np.linspace(0, model.blocks, max(_EVEN_PLACES, 2 * (count or 0)) + 1).astype(np.int64)
    splits, gains = [], []
    length = 2 * model.least_blocks
    while length < 2 * model.blocks:
        length = min(length, model.blocks)
        last = model.blocks - length
        starts = np.append(np.arange(0, last, length // 2), last)
        best, gain = _best_splits(model.cost, starts, starts + length)
        splits.append(best)
        gains.append(gain)
        length *= 2
    split, gain = np.concatenate(splits), np.concatenate(gains)
    if count is None:
        return np.union1d(even, split[gain > _PROMISING * penalty])
    most = max(REACH - _EVEN_PLACES - 1, 16 * count)
    return np.union1d(even, split[np.argsort(-gain, kind="stable")[:most]])


def _best_splits(cost: Cost, starts: Integers, ends: Integers) -> tuple[Integers, Floats]:
    """Return the best of a few even splits of each interval, and its gain."""
    best, least = starts.copy(), np.full(len(starts), np.inf)
    tried = min(_SPLITS_TRIED, int(ends[0] - starts[0]))
    for share in range(1, tried):
        splits = starts + (ends - starts) * share // tried
        totals = cost(starts, splits) + cost(splits, ends)
        better = totals < least
        best[better], least[better] = splits[better], totals[better]
    return best, cost(starts, ends) - least


def _slid(cost: Cost, edges: Integers) -> Integers:
    """Move each inner edge in turn to the best place between its neighbours."""
    edges = edges.copy()
    for inner in range(1, len(edges) - 1):
        start, end = edges[inner - 1], edges[inner + 1]
        splits = np.arange(start + 1, end)
        totals = cost(start.repeat(len(splits)), splits) + cost(splits, end.repeat(len(splits)))
        edges[inner] = splits[totals.argmin()]
    return edges
