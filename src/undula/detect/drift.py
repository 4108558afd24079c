"""A slope that holds along most of a row, so that no level in it recurs."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from undula.base.arrays import Array, Booleans, Floats
from undula.detect.quantiles import median, quantile
from undula.detect.windows import SECTIONS


def steady_slope(values: Floats, missing: Booleans, elapsed: Floats, period: int = 0) -> float:
    """Return the slope that most pieces of a row share, or 0 if they do not."""
    if len(values) < 2 * SECTIONS:
        return 0.0
    seen = ~pieces_of(missing, SECTIONS).all(axis=1)
    if seen.sum() <= SECTIONS / 2:
        return 0.0
    smooth = uniform_filter1d(values, period or 1)
    means, times = (pieces_of(one, SECTIONS).mean(axis=1)[seen] for one in (smooth, elapsed))
    slopes = (means[2:] - means[:-2]) / (times[2:] - times[:-2])
    rough = median(slopes)
    scatter = quantile(np.abs(slopes - rough), 0.75)
    if scatter >= abs(rough):
        return 0.0
    # Least squares is far more precise, unless a step has pulled it away from the median.
    fine = float(np.polyfit(times - times[0], means, 1)[0])
    return fine if abs(fine - rough) < scatter else rough


def steady_rise(values: Floats, missing: Booleans, elapsed: Floats, period: int = 0) -> Floats:
    """Return the line to take out of a row; none if it would leave only rounding errors."""
    slope = steady_slope(values, missing, elapsed, period)
    is_noisy = slope and median(abs(np.diff(values) - slope * np.diff(elapsed))) > 1e-6
    return np.asarray((elapsed - elapsed.mean()) * (slope if is_noisy else 0.0))


def pieces_of(values: Array, count: int) -> Array:
    """Return equal pieces as rows, leaving out what is over at the end."""
    return values[: len(values) // count * count].reshape(count, -1)
