"""Score shifts of level or of spread, after which a steady row returns to what it was.

Shifts that are long, or that come again, hold so many windows that each has near neighbours.
"""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy.ndimage import uniform_filter1d

from undula.base.arrays import Floats, Integers
from undula.detect.anomalies.rows import ScaledRow
from undula.detect.anomalies.shifts import Shift, shifts_of
from undula.detect.windows import RESOLUTION, SECTIONS, means_between


def excursion_scores(row: ScaledRow) -> Floats:
    """Score the samples of the stretches that stand apart from the rest; 1 is the gate."""
    known, scores = row.soft_clipped[~row.missing], np.zeros(len(row.values))
    if len(known) < SECTIONS:
        return scores
    found, count = np.zeros(len(known)), min(len(known), 8 * SECTIONS)
    edges, rounding = np.arange(count + 1) * len(known) // count, row.least_step / 2
    for span, score in chain(_of_level(known, edges, rounding), _of_spread(known, edges, rounding)):
        found[span] = np.maximum(found[span], score)
    scores[~row.missing] = found
    return scores


def _of_level(known: Floats, edges: Integers, rounding: float) -> Iterator[tuple[slice, float]]:
    means = means_between(known, edges)
    for width in 1, 4:
        for shift in shifts_of(means, width, RESOLUTION + rounding):
            yield _placed(known, shift.usual, shift, edges), math.log2(1 + shift.ratio)


def _of_spread(known: Floats, edges: Integers, rounding: float) -> Iterator[tuple[slice, float]]:
    # A spread takes some samples to measure, and beats and bursts even out only over many.
    widths = [width for width in (2, 4, 8, 16) if 24 * (len(edges) - 1) <= width * len(known)]
    if not widths:
        return
    sizes = abs(known - uniform_filter1d(known, SECTIONS))
    # Their roots are nearly as symmetric as a level is, and no one burst decides their mean.
    roots = np.sqrt(sizes + RESOLUTION * sizes.mean() + rounding + 1e-12)
    means = means_between(roots, edges)
    for width in widths:
        for shift in shifts_of(means, width, math.log(1.4) / 2, np.log):
            span = _placed(roots, math.exp(shift.usual), shift, edges)
            if span.stop - span.start >= 4 * SECTIONS:  # Windows place a brief one better.
                yield span, shift.ratio**0.25  # Compressed, so that a lull outranks no fault.


def _placed(values: Floats, usual: float, shift: Shift, edges: Integers) -> slice:
    """Return the samples about a shift that lie farthest beyond halfway to its level, in sum."""
    first, last = edges.take([shift.start - 2, shift.end + 2], mode="clip")
    start, end = edges[[shift.start, shift.end]]
    for _ in range(2):  # Smoothing has flattened that level, so it is measured again once placed.
        halfway = (usual + values[start : max(end, start + 1)].mean()) / 2
        totals = np.cumsum(np.r_[0, np.sign(shift.contrast) * (values[first:last] - halfway)])
        end = first + (totals - np.minimum.accumulate(totals)).argmax()
        start = first + totals[: end - first + 1].argmin()
    return slice(start, end)
