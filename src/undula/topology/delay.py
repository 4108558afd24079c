"""Choose an embedding's delay by mutual information."""

import math
from typing import Any

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernels.kernel import kernel, step
from undula.convert import as_values

# Few bins, because many find information in pure noise.
_BINS = 16
# These two bound the cost on a long series, whose mutual information may never rise.
_MOST_PAIRS = 20_000
_LONGEST_DELAY = 10_000


def choose_delay(x: Any) -> int:
    """Return the first local minimum of the mutual information between x[t] and x[t + delay].

    The search stops at a twentieth of the series' length.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(scale=0.2, size=4000)
    >>> choose_delay(np.sin(np.arange(4000) * 2 * np.pi / 40) + noise)
    10
    """
    return first_information_minimum(as_values(x))


@step
def _fill_bins(values: Floats, bins: Integers) -> None:
    """Assign values to bins of equal width. Halving them keeps their range from overflowing."""
    low, high = np.inf, -np.inf
    for value in values:
        low, high = min(low, value / 2), max(high, value / 2)
    for time in range(len(values)):
        share = (values[time] / 2 - low) / (high - low) if high > low else 0.0
        bins[time] = min(int(share * _BINS), _BINS - 1)


@kernel
def first_information_minimum(values: Floats) -> int:
    """Do the work of `choose_delay` on checked values."""
    longest, stride = min(max(1, len(values) // 20), _LONGEST_DELAY), -(-len(values) // _MOST_PAIRS)
    bins, counts = np.empty(len(values), np.int64), np.empty((_BINS + 1, _BINS + 1), np.int64)
    _fill_bins(values, bins)
    previous = np.inf
    for delay in range(1, longest + 1):
        counts.fill(0)
        for time in range(0, len(bins) - delay, stride):
            counts[bins[time], bins[time + delay]] += 1
        # The last row and column take the margins, and the corner the total.
        for row in range(_BINS):
            for column in range(_BINS):
                counts[row, _BINS] += counts[row, column]
                counts[_BINS, column] += counts[row, column]
            counts[_BINS, _BINS] += counts[row, _BINS]

        total, information = counts[_BINS, _BINS], 0.0
        for row in range(_BINS):
            for column in range(_BINS):
                count = counts[row, column]
                if count:
                    expected = counts[row, _BINS] * counts[_BINS, column] / total
                    information += count / total * math.log(count / expected)
        if information >= previous:
            return delay - 1
        previous = information
    return longest
