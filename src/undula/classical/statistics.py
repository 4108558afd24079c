"""Eleven statistics of a series, as Kats 0.2.0 defines them. Variances divide by n."""

import math

import numpy as np

from undula.base.arrays import Array, Floats, Integers
from undula.base.kernels.kernel import kernel, step, vector_kernel

NAMES = [
    "mean",
    "var",
    "entropy",
    "lumpiness",
    "stability",
    "hurst",
    "std1st_der",
    "linearity",
    "binarize_mean",
    "unitroot_kpss",
    "histogram_mode",
]
_POWERS_OF_SCALE = np.array([1, 2, 0, 4, 2, 0, 1, 0, 0, 0, 1])

_BLOCK_LENGTH = 20
_LAG_LIMIT = 30
_BINS = 10
_ROUNDING = 8 * float(np.finfo(np.float64).eps)
"""Variation below this share of the largest magnitude is rounding error, and counts as none."""


def statistics(rows: Floats) -> Floats:
    """Return the statistics in `NAMES` of each row of a contiguous table without gaps."""
    centred, table = np.empty_like(rows), np.empty((len(rows), len(NAMES)))
    exponents = np.empty(len(rows), np.int64)
    _bin_and_centre(rows, np.empty(_BINS, np.int64), centred, exponents, table)
    blocks = np.empty((2, rows.shape[1] // _BLOCK_LENGTH + 1))
    _fill_moments(centred, np.fft.rfft(centred), blocks, table)
    with np.errstate(over="ignore"):
        return np.asarray(np.ldexp(table, exponents[:, None] * _POWERS_OF_SCALE))


@vector_kernel
def _fill_moments(centred: Floats, spectra: Array, blocks: Floats, table: Floats) -> None:
    for row in range(len(centred)):
        _moments(centred[row], blocks, table[row])
        table[row, 2] = _spectral_entropy(spectra[row], centred.shape[1])


@step
def _spectral_entropy(spectrum: Array, count: int) -> float:
    total, weighted = 0.0, 0.0
    for index in range(len(spectrum)):
        # The periodogram is one-sided, so a frequency with a mirror image counts twice.
        power = spectrum[index].real ** 2 + spectrum[index].imag ** 2
        power *= 2 if 0 < 2 * index < count else 1
        if power > 0:
            total, weighted = total + power, weighted + power * math.log(power)
    return abs(math.log(total) - weighted / total) / math.log(len(spectrum)) if total else 0.0


@step
def _moments(centred: Floats, blocks: Floats, found: Floats) -> None:
    count = len(centred)
    variance = _mean_and_variance(centred)[1]

    # Near-equal blocks, the longer ones first.
    length, n_longer = divmod(count, blocks.shape[1])
    for block in range(blocks.shape[1]):
        start = block * length + min(block, n_longer)
        stop = start + length + (block < n_longer)
        blocks[0, block], blocks[1, block] = _mean_and_variance(centred[start:stop])
    stability, lumpiness = _mean_and_variance(blocks[0])[1], _mean_and_variance(blocks[1])[1]

    above, covariance = 0, 0.0
    for time in range(count):
        above += centred[time] > 0
        covariance += centred[time] * (time - (count - 1) / 2)
    covariance /= count
    trend = covariance / ((float(count) ** 2 - 1) / 12) if count > 1 else 0.0
    linearity = trend * covariance / variance if variance else 0.0

    found[1], found[3], found[4] = variance, lumpiness, stability
    found[5], found[6] = _hurst(centred), _slope_deviation(centred)
    found[7], found[8], found[9] = linearity, above / count, _kpss(centred, trend)


@step
def _mean_and_variance(values: Floats) -> tuple[float, float]:
    total, squares = 0.0, 0.0
    for time in range(len(values)):
        total += values[time]
    mean = total / len(values)
    for time in range(len(values)):
        squares += (values[time] - mean) ** 2
    return mean, squares / len(values)


@step
def _difference_moments(values: Floats, lag: int) -> tuple[float, float]:
    """Return the mean of x[t + lag] - x[t], and its sum of squares about that mean."""
    later, total, squares = values[lag:], 0.0, 0.0
    for time in range(len(later)):
        total += later[time] - values[time]
    mean = total / max(1, len(later))
    for time in range(len(later)):
        squares += (later[time] - values[time] - mean) ** 2
    return mean, squares


@step
def _hurst(values: Floats) -> float:
    """Regress the log deviation of differences on the log lag, over the lags where they vary."""
    count, sum_x, sum_y, sum_xx, sum_xy = 0, 0.0, 0.0, 0.0, 0.0
    for lag in range(2, min(_LAG_LIMIT, len(values) - 1)):
        variance = _difference_moments(values, lag)[1] / (len(values) - lag)
        if variance > _ROUNDING**2:
            x, y = math.log(lag), math.log(variance) / 2
            count, sum_x, sum_y = count + 1, sum_x + x, sum_y + y
            sum_xx, sum_xy = sum_xx + x * x, sum_xy + x * y
    if count < 2:
        return 0.0
    return (count * sum_xy - sum_x * sum_y) / (count * sum_xx - sum_x * sum_x)


@step
def _slope_deviation(values: Floats) -> float:
    """Return the deviation of the central differences, which are one-sided at the two ends."""
    count = len(values)
    if count < 2:
        return 0.0
    inner_mean, inner_squares = _difference_moments(values, min(2, count))
    inner_mean, inner_squares = inner_mean / 2, inner_squares / 4
    first, last = values[1] - values[0], values[count - 1] - values[count - 2]
    mean = (inner_mean * (count - 2) + first + last) / count
    squares = inner_squares + (count - 2) * (inner_mean - mean) ** 2
    return math.sqrt((squares + (first - mean) ** 2 + (last - mean) ** 2) / count)


@step
def _kpss(centred: Floats, trend: float) -> float:
    """Return the KPSS statistic about a linear trend, with one lag."""
    count = len(centred)
    running, running_squares, squares, products, previous = 0.0, 0.0, 0.0, 0.0, 0.0
    for time in range(count):
        residual = centred[time] - trend * (time - (count - 1) / 2)
        running += residual
        running_squares += running * running
        squares += residual * residual
        products += residual * previous
        previous = residual
    if squares <= count * _ROUNDING**2:
        return 0.0
    return running_squares / (count * (squares + products))


@kernel
def _bin_and_centre(
    rows: Floats, counts: Integers, centred: Floats, exponents: Integers, table: Floats
) -> None:
    """Scale each row by a power of two, find its mode and mean, and subtract the mean.

    No sum here may be reordered.
    """
    for row in range(len(rows)):
        values, largest = centred[row], 0.0
        for value in rows[row]:
            largest = max(largest, abs(value))
        exponents[row] = math.frexp(largest)[1] - 1
        scale = math.ldexp(1.0, exponents[row])
        for time in range(len(values)):
            values[time] = rows[row, time] / scale
        counts.fill(0)
        table[row, -1] = _histogram_mode(values, counts)
        # Measured from its first value, a constant comes out as exact zeros.
        origin, total = values[0], 0.0
        for time in range(len(values)):
            total += values[time] - origin
        shift = total / len(values)
        for time in range(len(values)):
            values[time] = (values[time] - origin) - shift
        table[row, 0] = origin + shift


@step
def _histogram_mode(values: Floats, counts: Integers) -> float:
    low, high = np.inf, -np.inf
    for value in values:
        low, high = min(low, value), max(high, value)
    if low == high:
        return low
    width = (high - low) / _BINS
    for value in values:
        index = min(int((value - low) / width), _BINS - 1)
        # Quantised values sit on the edges, where the edges as rounded must decide.
        index -= value < index * width + low
        index += index < _BINS - 1 and value >= (index + 1) * width + low
        counts[index] += 1
    fullest = 0
    for index in range(_BINS):
        if counts[index] > counts[fullest]:
            fullest = index
    return fullest * width + low
