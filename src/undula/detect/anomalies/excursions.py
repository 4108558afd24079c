"""Find one shift of level or of spread, after which a steady row returns to what it was.

A long shift holds so many windows that each has near neighbours, and none of them is odd.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from undula.base.arrays import Booleans, Floats, Integers
from undula.detect.anomalies.rows import ScaledRow
from undula.detect.anomalies.stretches import SHORTEST
from undula.detect.windows import RESOLUTION, SECTIONS, SHORT


class _Shift(NamedTuple):
    """A stretch of blocks: its mean less the rest's, the middle of the two, and what else moves."""

    contrast: float
    halfway: float
    wander: float


def excursion_scores(row: ScaledRow) -> Floats:
    """Score the samples of the stretch that differs most from the rest; 1 is the gate."""
    known, scores = row.soft_clipped[~row.missing], np.zeros(len(row.values))
    found = [np.zeros(len(known))]
    if len(known) >= SHORTEST:
        found.append(_of_level(known, row, 2 * SECTIONS, shortest=3))
    # In a short row, a few odd samples are so large a share that they forecast each other, and so
    # are no spikes. There each sample is also tried as a block of its own.
    if SECTIONS <= len(known) <= SHORT:
        found.append(_of_level(known, row, len(known), shortest=2))
    if len(known) > SHORT:
        found.append(_of_spread(known, row))
    scores[~row.missing] = np.max(found, axis=0)
    return scores


def _of_level(known: Floats, row: ScaledRow, count: int, shortest: int) -> Floats:
    edges = np.arange(count + 1) * len(known) // count
    shift = _greatest_shift(_block_means(known, edges), shortest)
    ratio = abs(shift.contrast) / (5 * shift.wander + RESOLUTION + row.least_step / 2)
    # A row that wanders by more than its noise has no one level to come back to.
    if ratio <= 0.5 or shift.wander >= row.mean_step:
        return np.zeros(len(known))
    return _placed(np.sign(shift.contrast) * (known - shift.halfway), edges) * math.log2(1 + ratio)


def _of_spread(known: Floats, row: ScaledRow) -> Floats:
    count = int(np.clip(len(known) // (2 * SECTIONS), SECTIONS, 4 * SECTIONS))
    edges = np.arange(count + 1) * len(known) // count
    sizes = abs(known - uniform_filter1d(known, SECTIONS))
    sizes += RESOLUTION * sizes.mean() + row.least_step / 2
    shift = _greatest_shift(np.log(_block_means(sizes, edges)), shortest=1)
    is_inside = _placed(np.sign(shift.contrast) * (sizes - np.exp(shift.halfway)), edges)
    # Windows see a brief stretch better, and most of a row is no exception.
    if not 4 * SECTIONS <= (length := int(is_inside.sum())) < len(known) / 2:
        return np.zeros(len(known))
    # Beats and bursts even out over a long stretch, so what else moves is measured as coarsely.
    evened = sizes / np.exp(shift.contrast * is_inside)
    wander = np.log(uniform_filter1d(evened, length // 2, mode="wrap")).std()
    ratio = abs(shift.contrast) / math.hypot(5 * wander, 0.4)
    return is_inside * (ratio**0.25 if ratio > 1 else 0.0)


def _block_means(values: Floats, edges: Integers) -> Floats:
    return np.asarray(np.add.reduceat(values, edges[:-1]) / np.diff(edges))


def _greatest_shift(means: Floats, shortest: int) -> _Shift:
    count = len(means)
    first, last = _stretches(count, shortest)
    sums, sizes = np.cumsum(np.r_[0, means - means.mean()]), last - first
    contrasts = (sums[last] - sums[first]) * count / (sizes * (count - sizes))
    best = (contrasts**2 * sizes * (count - sizes)).argmax()
    start, end = first[best], last[best]
    halfway = means[start:end].mean() - contrasts[best] / 2
    # A block at either edge may lie partly at each level, which is no wandering.
    parts = means[start + 1 : end - 1], np.r_[means[: start - 1], means[end + 1 :]]
    squares = sum(len(part) * part.var() for part in parts if len(part))
    return _Shift(contrasts[best], halfway, np.sqrt(squares / sum(map(len, parts))))


@lru_cache(maxsize=32)
def _stretches(count: int, shortest: int) -> Integers:
    """List the stretches of enough blocks that touch neither end, and are under half of them."""
    edges = np.array(np.triu_indices(count - 1, shortest)) + 1
    return edges[:, 2 * (edges[1] - edges[0]) < count]


def _placed(beyond: Floats, edges: Integers) -> Booleans:
    """Mark the run of samples that lies farthest beyond halfway, in sum."""
    totals = np.cumsum(np.r_[0, beyond])
    end = (totals - np.minimum.accumulate(totals)).argmax()
    start = totals[: end + 1].argmin()
    is_inside = np.zeros(len(beyond), bool)
    # One that touches an end is a change, and not an anomaly.
    is_inside[start:end] = edges[1] <= start and end <= edges[-2]
    return is_inside
