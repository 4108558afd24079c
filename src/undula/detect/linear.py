"""Recognise linear noise: random shocks that a row remembers, as a resonance or a walk does.

Such a row swells, fades and drifts by chance. Its windows then differ, though nothing has happened.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import uniform_filter1d

from undula.base.arrays import Floats
from undula.detect.quantiles import quantile
from undula.detect.windows import LAGS, SECTIONS, SHORT

# A constant and a multiple of log n. In Gaussian noise of any colour, chance seldom gains so much.
_NOISE_PENALTY = 8.0, 2.5


def chance_gain(n_places: float) -> float:
    """Return twice the log-likelihood that a change must gain, if chosen among so many places."""
    constant, factor = _NOISE_PENALTY
    return constant + factor * math.log(n_places)


class LinearNoise(NamedTuple):
    """An autoregression: its terms at each position, shocks in units of `scale`, and weights.

    The terms are a constant and the earlier values, oldest first. Terms and shocks are 0 at the
    first few positions, which cannot be forecast.
    """

    terms: Floats
    shocks: Floats
    weights: Floats
    scale: float

    @property
    def is_gaussian(self) -> bool:
        """Whether the shocks have about the kurtosis of Gaussian ones."""
        squares, count = self.shocks**2, self.terms[:, 0].sum()
        return bool(abs(squares @ squares / count - 3) <= 4 * math.sqrt(24 / count))

    def response(self, shocks: Floats) -> Floats:
        """Return what some further shocks would add to the row."""
        from scipy.linalg import solve_banded  # Slow to import, and only heavy tails need it.

        bands = np.r_[1, -self.weights[:0:-1]][:, None].repeat(len(shocks), axis=1)
        return np.asarray(solve_banded((len(bands) - 1, 0), bands, self.scale * shocks))

    def misfit(self, start: int, end: int) -> float:
        """Return twice the log-likelihood gained if a stretch and the rest are fitted apart."""
        gain = 0.0
        for part in np.arange(start, end), np.r_[:start, end : len(self.shocks)]:
            terms = self.terms[part]
            if (count := terms[:, 0].sum()) > terms.shape[1]:
                left = self.shocks[part] - terms @ _fitted(terms, self.shocks[part])
                gain -= count * math.log(left @ left / count + 1e-12)
        return gain


def linear_noise(values: Floats) -> LinearNoise | None:
    """Fit a short autoregression. Return it only if its shocks are white; their size may change.

    Examples
    --------
    >>> shocks = np.random.default_rng(0).normal(size=500)
    >>> linear_noise(shocks.cumsum()) is None
    False
    >>> linear_noise(np.sin(np.arange(500)) + shocks / 4) is None
    True
    """
    lags = LAGS // 2  # Enough for two resonances. More would begin to mimic a tone in noise.
    if (count := len(values) - lags) < lags * SECTIONS:
        return None
    columns = np.zeros((len(values), lags + 2), order="F")
    columns[lags:, 0], columns[lags:, 1:] = 1, sliding_window_view(values, lags + 1)
    weights = _fitted(columns[:, :-1], columns[:, -1])
    shocks = columns[:, -1] - columns[:, :-1] @ weights
    shocks /= (scale := math.sqrt(shocks @ shocks / count) or 1)
    is_white = _is_white(shocks[lags:] / local_sizes(shocks[lags:]))
    return LinearNoise(columns[:, :-1], shocks, weights, scale) if is_white else None


def local_sizes(shocks: Floats) -> Floats:
    """Return the mean size of the shocks around each, which a few great ones do not move."""
    sizes = np.minimum(abs(shocks), quantile(abs(shocks), 0.98))
    sizes = uniform_filter1d(sizes, max(SHORT, len(shocks) // 4))
    return np.asarray(np.maximum(sizes, 1e-9 * sizes.max()) + 1e-100)


def _fitted(terms: Floats, target: Floats) -> Floats:
    return np.asarray(np.linalg.lstsq(terms, target, rcond=None)[0])


def _is_white(shocks: Floats) -> bool:
    """Apply the test of Ljung and Box (1978) up to each lag, as far as a quarter of the row."""
    count, shocks = len(shocks), shocks / (shocks.std() or 1)
    lags, size = np.arange(1, count // 4), next_fast_len(count + count // 4, real=True)
    products = irfft(abs(rfft(shocks, size)) ** 2, size)[lags]
    totals = np.cumsum(products**2 / (count - lags))
    return bool((totals < lags + 4 * np.sqrt(2 * lags)).all())
