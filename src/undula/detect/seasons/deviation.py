"""Estimate the spread of forecast errors, separately for each band of forecast level."""

from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Booleans, Floats, Integers
from undula.detect.seasons.units import Units, usual_error

LEAST_ERRORS = 8
# Weekends and nights are noisy in their own way, so each band of forecasts has its own spread.
_BANDS, _LEAST_IN_BAND = 6, 30
_EFFICIENCY = 0.55  # Degrees of freedom for each error: the efficiency of `usual_error`.
# The noisiest band's spread is at most this many times any other's, in the series' units.
_MOST_SPREAD_RATIO = 20
# The chance that Gaussian noise gives any finding: in one series, and in a collection of any size.
_FALSE_IN_ONE, _FALSE_IN_ALL = 0.002, 0.05
_LEAST_THRESHOLD = 4.0  # Real noise has longer tails than that.

_NORMAL = NormalDist()


class Spread(NamedTuple):
    """The spread in each band, the number of errors that it rests on, and each row's band."""

    sizes: Floats
    counts: Integers
    bands: Integers

    def widened(self, threshold: float) -> Floats:
        """Return each row's spread, widened by Student's t to allow for its estimation error."""
        factors = [_student(threshold, count) / threshold for count in self.counts.tolist()]
        return np.asarray(self.sizes * np.take(factors, self.bands))


def threshold_for(n_judged: int, n_series: int = 1) -> float:
    """Return the score that noise seldom reaches in so many rows: Bonferroni's correction.

    Examples
    --------
    >>> threshold_for(1), round(threshold_for(10**6), 1)
    (4.0, 6.0)
    """
    chance = min(_FALSE_IN_ONE * n_series, _FALSE_IN_ALL)
    return max(_LEAST_THRESHOLD, -_NORMAL.inv_cdf(chance / 2 / max(n_judged, 1)))


def spread_of(errors: Floats, expected: Floats, units: Units, is_learned: Booleans) -> Spread:
    """Return the spread of each row, from the errors of the rows that are learned from."""
    bands = bands_of(expected, is_learned)
    sizes, learned = abs(errors[is_learned]), bands[is_learned]
    counts = np.bincount(learned)
    spreads = np.array([usual_error(sizes[learned == band]) for band in range(len(counts))])
    # An error of 1 on a log scale is about as large as the value itself.
    worth = np.exp(expected) if units.shift else np.ones(len(expected))
    noisiest = (spreads * np.bincount(learned, worth[is_learned]) / counts).max()
    rounding = 1e-9 * (units.shift or abs(expected[is_learned]).max()) + 1e-300
    least = max(noisiest / _MOST_SPREAD_RATIO, units.resolution, rounding) / worth
    least = np.minimum(least, 0.2) if units.shift else least
    return Spread(np.maximum(spreads[bands], least), counts, bands)


def bands_of(levels: Floats, is_learned: Booleans) -> Integers:
    """Number the rows by their level, in bands that each have enough rows to learn from."""
    ranked = np.sort(levels[is_learned])
    low, high = ranked[[len(ranked) // 50, -1 - len(ranked) // 50]]
    edges = low + (high - low) / _BANDS * np.arange(1, _BANDS)
    cuts = [0]
    for count in ranked.searchsorted(edges).tolist():
        if min(count - cuts[-1], len(ranked) - count) >= _LEAST_IN_BAND:
            cuts.append(count)
    # A few rows between two far levels belong with the nearer, so part the bands halfway.
    middles = ranked[(np.array(cuts) + np.r_[cuts[1:], len(ranked)].astype(int)) // 2]
    halfway = np.nextafter((middles[:-1] + middles[1:]) / 2, middles[1:])  # No band is empty.
    return np.searchsorted(halfway, levels, "right")


@lru_cache(4096)
def _student(threshold: float, n_errors: int) -> float:
    """Return the quantile of Student's t that is as rare as a Gaussian threshold."""
    from scipy.special import stdtrit

    return -float(stdtrit(_EFFICIENCY * n_errors, max(_NORMAL.cdf(-threshold), 1e-15)))
