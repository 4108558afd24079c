"""Find the period of a steady cycle, so that its rises and falls are not taken for events."""

from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import convolve1d, maximum_filter1d, minimum_filter1d

from undula.base.arrays import Booleans, Floats
from undula.base.data.gaps import interpolated
from undula.detect.quantiles import median, quantile

_MOST_SAMPLES = 1 << 18  # Bounds the cost of the transforms.
# Bounds on the `swings` that a period needs, which are about its autocorrelation. A cycle below the
# first is too faint to matter, and one above the second is certain.
_SWINGS = 0.25, 0.9
# Levels that alternate more slowly than this are regimes, however regular they are.
_LONGEST_CYCLE = 250


class Cycle(NamedTuple):
    """A period in samples, or 0 for none, and about what share of the variance repeats.

    `far_lag` is the lag, from a quarter to half of the series, at which it repeats best.
    """

    period: int = 0
    share: float = 0.0
    far_lag: int = 0

    @property
    def least_length(self) -> int:
        """The shortest segment allowed: two periods, unless the cycle is too long to count."""
        return 2 * self.period if self.period <= _LONGEST_CYCLE else 0


def cycle_of(values: Floats, missing: Booleans) -> Cycle:
    """Find the first lag at which the variogram dips significantly below its earlier peak.

    Examples
    --------
    >>> cycle_of(np.sin(2 * np.pi * np.arange(300) / 25), np.zeros(300, dtype=bool)).period
    25
    """
    values, missing = values[:_MOST_SAMPLES], missing[:_MOST_SAMPLES]
    if (~missing).sum() < 8 or not (variance := values[~missing].var()):
        return Cycle()
    differences, pairs = _variogram(values, missing)
    # Unlike an autocorrelation, this ratio is not diluted by a trend or a step.
    widest = np.maximum.accumulate(differences)
    dips, sums = widest - differences, widest + differences + 1e-9 * variance
    # The standard error of a chance dip: Bartlett's, or that of a pure cycle if that is less.
    correlations = 1 - differences / variance
    memory = correlations[: max(1, int(np.argmax(correlations <= 0)))]
    pure = np.sqrt(np.arange(len(pairs)) / 4 / pairs)
    errors = np.minimum(np.sqrt(2 * (memory @ memory) / pairs), pure)
    # A period between two lags leaves sharp edges a part of a sample out of step at both.
    beside = np.minimum(np.roll(differences, 1), np.roll(differences, -1))
    slip = (differences[1] - beside).clip(0, differences) * (2 * differences[1] < widest)
    is_clear = dips + slip >= np.clip(3 * errors, *_SWINGS) * (sums - slip)
    # A few ups and downs make a cycle only if, apart from their noise, they repeat closely.
    is_regular = dips >= np.minimum(3 * pure, _SWINGS[1]) * (sums - 2 * differences[1])
    swings = np.where(is_clear & is_regular, dips / sums, 0)
    if not swings.any():
        return Cycle()
    first = int(np.argmax(swings > 0))
    period = first + int(swings[first : first + first // 2 + 1].argmax())
    share = dips[swings > 0].max() / (2 * variance)
    quarter = len(differences) // 2
    return Cycle(period, float(share), quarter + int(differences[quarter:].argmin()))


def only_repeats(values: Floats, missing: Booleans, cycle: Cycle) -> bool:
    """Tell whether a clean cycle goes on to the end, to within one sample and its own noise.

    Such a cycle drifts against the sampling clock. Its edges then move by a sample now and then,
    which is a clear change in the samples but none in the signal.
    """
    if not cycle.least_length:
        return False
    # A sharp peak is higher between two samples than at either, by a share of its curvature.
    curvature = convolve1d(values, [1, -2, 1])
    overshoot = np.sign(curvature) * (np.abs(curvature) - 4 * median(np.abs(curvature))).clip(0)
    peaks = values - overshoot / 2
    errors = []
    for lag in (cycle.period, cycle.far_lag):
        # The first and last samples lack a neighbour.
        outside = misses(values, peaks, lag, 1).sum(axis=0)[~(missing[lag:] | missing[:-lag])][1:-1]
        pieces = np.array_split(outside, np.clip(len(outside) // 100, 1, 16))
        errors += [np.sqrt(piece @ piece / max(1, len(piece))) for piece in pieces]
    # A slip shows only where a cycle's steepest edge stands far above its noise.
    return bool(max(errors) < min(2 * min(errors) + 0.01, steepest_edge(values, cycle) / 20))


def misses(values: Floats, bounds: Floats, lag: int, reach: int) -> Floats:
    """Return how far each of two samples `lag` apart lies outside the `bounds` near the other.

    The first row is for the later sample of each pair, and the second for the earlier.
    """
    low, high = minimum_filter1d(bounds, 2 * reach + 1), maximum_filter1d(bounds, 2 * reach + 1)
    later = np.maximum(values[lag:] - high[:-lag], low[:-lag] - values[lag:])
    earlier = np.maximum(values[:-lag] - high[lag:], low[lag:] - values[:-lag])
    return np.array([later, earlier]).clip(0)


def steepest_edge(values: Floats, cycle: Cycle) -> float:
    """Return the size of step that comes in most periods."""
    return quantile(np.abs(np.diff(values)), 1 - 0.5 / cycle.period)


def _variogram(values: Floats, missing: Booleans) -> tuple[Floats, Floats]:
    """Return half the mean squared difference at each lag, and how many pairs it rests on."""
    size, lags = next_fast_len(len(values) * 3 // 2 + 1, real=True), len(values) // 2 + 1
    centred = np.where(missing, 0, values - values[~missing].mean())
    known, plain, squared = (rfft(terms, size) for terms in (1.0 - missing, centred, centred**2))
    pairs = np.maximum(irfft(np.abs(known) ** 2, size)[:lags], 1)
    sums = irfft((squared * known.conj()).real - np.abs(plain) ** 2, size)[:lags]
    # Regular gaps leave some lags with too few pairs to say anything.
    differences = np.where(pairs > pairs[0] / 8, np.maximum(sums, 0) / pairs, np.nan)
    differences[0] = 0
    return interpolated(differences), pairs
