"""Find one shift of level, after which a steady row returns to its old level.

A long shift holds so many windows that each has near neighbours, and none of them is odd.
"""

import numpy as np

from undula.base.arrays import Floats
from undula.detect.anomalies.rows import ScaledRow
from undula.detect.anomalies.stretches import SHORTEST
from undula.detect.windows import RESOLUTION, SECTIONS, SHORT


def excursion_scores(row: ScaledRow) -> Floats:
    """Score the samples of the stretch whose level differs most from the rest; 1 is the gate."""
    length, scores = np.count_nonzero(~row.missing), np.zeros(len(row.values))
    if length >= SHORTEST:
        scores = _in_blocks(row, 2 * SECTIONS, shortest=3)
    # In a short row, a few odd samples are so large a share that they forecast each other, and so
    # are no spikes. There each sample is also tried as a block of its own.
    if SECTIONS <= length <= SHORT:
        scores = np.maximum(scores, _in_blocks(row, int(length), shortest=2))
    return scores


def _in_blocks(row: ScaledRow, count: int, shortest: int) -> Floats:
    """Cut the row into `count` blocks, and score the best stretch of at least `shortest`."""
    known, scores = row.soft_clipped[~row.missing], np.zeros(len(row.values))
    edges = np.arange(count + 1) * len(known) // count
    means = np.add.reduceat(known, edges[:-1]) / np.diff(edges)
    # Every stretch of enough blocks that touches neither end, and is less than half of the row.
    first, last = np.triu_indices(count - 1, shortest) + np.ones((2, 1), dtype=np.int64)
    first, last = first[2 * (last - first) < count], last[2 * (last - first) < count]
    sums, sizes = np.cumsum(np.r_[0, means - means.mean()]), last - first
    contrasts = (sums[last] - sums[first]) * count / (sizes * (count - sizes))
    explained = contrasts**2 * sizes * (count - sizes) / count**2
    best = explained.argmax()
    wander = np.sqrt(max(0, means.var() - explained[best]))
    ratio = abs(contrasts[best]) / (5 * wander + RESOLUTION + row.least_step / 2)
    # A row that wanders by more than its noise has no one level to come back to.
    if ratio > 0.5 and wander < row.mean_step:
        halfway = means[first[best] : last[best]].mean() - contrasts[best] / 2
        beyond = np.cumsum(np.r_[0, np.sign(contrasts[best]) * (known - halfway)])
        end = (beyond - np.minimum.accumulate(beyond)).argmax()
        start = beyond[:end].argmin()
        if edges[1] <= start and end <= edges[-2]:  # Otherwise it is a change, and not an anomaly.
            scores[np.flatnonzero(~row.missing)[start:end]] = np.log2(1 + ratio)
    return scores
