"""Three ways of turning a window into a short vector: its statistics, its values and its shape.

Describing windows by their statistics follows DualRefKNN, a submission to the TSB-AD benchmark.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Floats32, Integers
from undula.base.kernels.kernel import vector_kernel
from undula.detect.anomalies.rows import ScaledRow
from undula.detect.windows import RESOLUTION

BLOCKS = 16  # A window is reduced to the means of so many blocks, so none is narrower.
_FLAT = 0.2  # Added in quadrature to a window's deviation, so as not to magnify a flat one.


class Views(NamedTuple):
    """Coordinates x windows, in each view."""

    statistics: Floats32
    values: Floats32
    shape: Floats32


def views_of(values: Floats, starts: Integers, width: int) -> Views:
    """Describe windows of a row at unit scale.

    The statistics are the mean, deviation, highest and lowest value, and mean and largest step.

    Examples
    --------
    >>> views_of(np.array([0.0, 4.0] * 8), np.array([0]), 16).statistics.ravel()
    array([2., 2., 4., 0., 4., 4.], dtype=float32)
    """
    statistics = np.empty((6, len(starts)), dtype=np.float32)
    means = np.empty((BLOCKS, len(starts)), dtype=np.float32)
    _describe(values, starts, width, statistics, means)
    shape = means - statistics[0]
    shape /= np.sqrt(np.einsum("ij,ij->j", shape, shape) / BLOCKS + _FLAT**2)
    return Views(statistics, means, shape)


def statistic_units(statistics: Floats32, row: ScaledRow) -> Floats32:
    """Return the unit of each statistic: its deviation over the windows, plus a floor."""
    least = RESOLUTION * np.array([1, 1, 1, 1, row.mean_step, row.mean_step]) + row.least_step / 4
    return np.asarray(statistics.std(axis=1) + least, dtype=np.float32)[:, None]


@vector_kernel
def _describe(
    values: Floats, starts: Integers, width: int, statistics: Floats32, means: Floats32
) -> None:
    length = width // BLOCKS
    for window in range(len(starts)):
        # Measured from the first value, squares keep their precision far from zero.
        origin = values[starts[window]]
        total = squares = steps = largest = highest = lowest = previous = 0.0
        for block in range(BLOCKS):
            first, before = starts[window] + block * length, total
            for sample in range(first, first + length):
                value = values[np.uint64(sample)] - origin  # Unsigned, to skip wrap-around.
                total += value
                squares += value * value
                steps += abs(value - previous)
                largest = max(largest, abs(value - previous))
                highest, lowest, previous = max(highest, value), min(lowest, value), value
            means[block, window] = origin + (total - before) / length
        mean = total / width
        statistics[0, window] = origin + mean
        statistics[1, window] = np.sqrt(max(0.0, squares / width - mean * mean))
        statistics[2, window], statistics[3, window] = origin + highest, origin + lowest
        statistics[4, window], statistics[5, window] = steps / (width - 1), largest
