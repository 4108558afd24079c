"""Choose an embedding's delay by mutual information."""

import math
from typing import Any, Literal

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernels.kernel import kernel, step
from undula.convert import as_values

# Few bins, because many find information in pure noise.
_BINS = 16
# These two bound the cost on a long series, whose mutual information may never rise.
_MOST_PAIRS = 20_000
_LONGEST_DELAY = 10_000


# A number of samples, or the rule that chooses it: the topology paper's, or by default our own.
Delay = int | Literal["first-minimum"] | None


def choose_delay(x: Any, *, first_minimum: bool = False) -> int:
    """Return a local minimum of the mutual information between x[t] and x[t + delay].

    It is the first, unless the series is a noisy cycle. Then it is the first from where the
    autocorrelation has halved, since noise makes earlier ones; `first_minimum` takes those too.
    The search stops at a twentieth of the series' length.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(scale=0.2, size=4000)
    >>> choose_delay(np.sin(np.arange(4000) * 2 * np.pi / 40) + noise)
    10
    """
    return information_minimum(as_values(x), bool(first_minimum))


@step
def _fill_bins(values: Floats, bins: Integers) -> None:
    """Assign values to bins of equal width. Halving them keeps their range from overflowing."""
    low, high = np.inf, -np.inf
    for value in values:
        low, high = min(low, value / 2), max(high, value / 2)
    for time in range(len(values)):
        share = (values[time] / 2 - low) / (high - low) if high > low else 0.0
        bins[time] = min(int(share * _BINS), _BINS - 1)


@step
def _is_rough(values: Floats) -> bool:
    """Tell whether two steps go little further than one, as in noise."""
    near = far = 0.0
    for time in range(2, len(values)):
        near += abs(values[time] - values[time - 1])
        far += abs(values[time] - values[time - 2])
    return far < 1.5 * near


@step
def _least_delay(bins: Integers, longest: int, stride: int) -> int:
    """Return about where the autocovariance halves, if it goes on to minus a half; or else 1."""
    mean, first, halved, delay = bins.sum() / len(bins), 0.0, 0, 1
    while delay <= (len(bins) // 4 if halved else min(longest, len(bins) - 1)):
        total, times = 0.0, range(0, len(bins) - delay, stride)
        for time in times:
            total += (bins[time] - mean) * (bins[time + delay] - mean)
        covariance = total / len(times)
        first = covariance if delay == 1 else first
        halved = halved or delay * (covariance <= first / 2)
        if covariance <= -abs(first) / 2:
            return max(1, halved)
        delay += 1 + delay // 8
    return 1


@kernel
def information_minimum(values: Floats, is_first: bool) -> int:
    """Do the work of `choose_delay` on checked values."""
    longest, stride = min(max(1, len(values) // 20), _LONGEST_DELAY), -(-len(values) // _MOST_PAIRS)
    bins, counts = np.empty(len(values), np.int64), np.empty((_BINS + 1, _BINS + 1), np.int64)
    _fill_bins(values, bins)
    least = _least_delay(bins, longest, stride) if not is_first and _is_rough(values) else 1
    previous = np.inf
    for delay in range(least, longest + 1):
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
