"""Cut a series into windows, as short vectors, avoiding its gaps."""

import math
from functools import lru_cache

import numpy as np
from scipy.ndimage import minimum_filter1d

from undula.base.arrays import Booleans, Floats, Floats32, Integers
from undula.base.kernels.kernel import vector_kernel

RESOLUTION = 0.02  # A noise floor, in standard deviations: smaller differences are ignored.
SHORT = 200  # With fewer samples, windows have little power.
SECTIONS = 16  # A row is cut into this many sections, and what happens in most is normal.
LAGS = 8  # The order of an autoregression: enough for a week of daily samples.
MOST_SAMPLED = 4096  # The most windows or samples to compare or fit, so that time is linear.


def usable_starts(missing: Booleans, width: int) -> Integers:
    """Return the starts of the windows that have no gap.

    `missing` is one row, or several side by side. Where gaps are so scattered that most windows
    hold some, a window may hold the median number, up to half of its width. Those gaps must
    be brief, since the straight line that bridges a long one stands out.

    Examples
    --------
    >>> usable_starts(np.array([0, 0, 0, 1, 0, 0], dtype=bool), width=2)
    array([0, 1, 4])
    """
    if not missing.any():
        return np.arange(missing.shape[-1] - width + 1)
    unusual = np.array([_unusual(row) for row in np.atleast_2d(missing)])
    weights = unusual + width * minimum_filter1d(unusual, 3 + width // SECTIONS)
    running = np.concatenate([[0], weights.sum(axis=0).cumsum()])
    counts = running[width:] - running[:-width]
    tolerable = counts[counts <= len(unusual) * (width // 2)]
    return np.flatnonzero(counts <= (np.median(tolerable) if len(tolerable) else 0))


def _unusual(missing: Booleans) -> Booleans:
    """Mark the gaps, except the regular ones of a channel that is sampled less often."""
    known = np.flatnonzero(~missing)
    if len(known) < 2:
        return missing
    spacings = np.diff(known)
    unusual = missing.copy()
    unusual[known[0] : known[-1]] &= (spacings > np.median(spacings)).repeat(spacings)
    return unusual


def means_between(values: Floats, edges: Integers) -> Floats:
    """Return the mean from each edge to the next. The last edge is the end of the values."""
    return np.asarray(np.add.reduceat(values, edges[:-1]) / np.diff(edges))


def spread(starts: Integers, count: int, *, at_random: bool = False) -> Integers:
    """Thin `starts` to `count`, one from each stratum, at offsets that do not alias a cycle.

    Those of the golden ratio cover more evenly. Only random ones are unrelated to any period.
    """
    return starts if len(starts) <= count else starts[_picks(len(starts), count, at_random)]


@lru_cache(maxsize=32)
def _picks(length: int, count: int, at_random: bool) -> Integers:
    edges = np.arange(count + 1) * length // count
    golden = np.arange(count) * (math.sqrt(5) - 1) / 2 % 1
    fractions = np.random.default_rng(0).random(count) if at_random else golden
    return np.asarray(edges[:-1] + fractions * np.diff(edges), dtype=np.int64)


def block_means(values: Floats, starts: Floats, width: int, size: int) -> Floats:
    """Reduce each window to the means of `size` equal blocks, with a column for each window.

    A window that starts between two samples is interpolated.

    Examples
    --------
    >>> block_means(np.arange(6.0), np.array([0.25, 2]), width=4, size=2)
    array([[0.75, 2.5 ],
           [2.75, 4.5 ]])
    """
    means = np.empty((size, len(starts)))
    _fill_block_means(values, starts, width // size, means)
    return means


def shapes(vectors: Floats, floor: float) -> Floats32:
    """Z-normalise each column. One that varies by less than `floor` stays small."""
    result = np.empty(vectors.shape, dtype=np.float32)
    levels, scales = np.zeros((2, vectors.shape[1]))
    _fill_shapes(vectors, floor, levels, scales, result)
    return result


@vector_kernel
def _fill_shapes(
    vectors: Floats, floor: float, levels: Floats, scales: Floats, result: Floats32
) -> None:
    size, count = vectors.shape
    for row in range(size):
        for window in range(count):
            levels[window] += vectors[row, window] / size
    for row in range(size):
        for window in range(count):
            offset = vectors[row, window] - levels[window]
            scales[window] += offset * offset
    for window in range(count):
        scales[window] = 1 / math.sqrt(scales[window] / size + floor * floor)
    for row in range(size):
        for window in range(count):
            result[row, window] = (vectors[row, window] - levels[window]) * scales[window]


@vector_kernel
def _fill_block_means(values: Floats, starts: Floats, length: int, means: Floats) -> None:
    for block in range(len(means)):
        for window in range(len(starts)):
            whole = int(starts[window])
            first = whole + block * length
            following = values[min(first + length, len(values) - 1)]
            total = (starts[window] - whole) * (following - values[first])
            for sample in range(first, first + length):
                total += values[np.uint64(sample)]  # Unsigned, to skip the test for wrap-around.
            means[block, window] = total / length
