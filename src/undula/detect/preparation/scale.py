"""A robust centre and scale, which a few glitches cannot move."""

import numpy as np

from undula.base.arrays import Floats
from undula.base.data.scaling import mean_and_deviation

# The share of a channel, at each extreme, that may be glitches. At least two samples may be.
_GLITCH_SHARE = 0.02
# Glitches are clipped to this many deviations, so that their squares cannot overflow a float32.
_FARTHEST = 1e6


def usual_range(known: Floats) -> tuple[float, float]:
    """Return the lowest and highest of some values, once the few most extreme are set aside."""
    few = min(max(2, int(_GLITCH_SHARE * len(known))), (len(known) - 1) // 4)
    low, high = np.partition(known, [few, -1 - few])[[few, -1 - few]]
    return float(low), float(high)


def centre_and_scale(known: Floats) -> tuple[float, float]:
    """Return the mean and deviation of the values that are not far outside the usual range.

    Unlike the median and its absolute deviation, these suit pulses and series with two levels.

    Examples
    --------
    >>> centre_and_scale(np.array([1.0, 3.0] * 10 + [65535.0]))
    (2.0, 1.0)
    """
    if np.ptp(known / 2) <= 1e-13 * abs(known[0] / 2):  # Constant, but for rounding errors.
        return float(known[0]), 0.0
    low, high = usual_range(known)
    if low < high:
        reach = high - low
        return mean_and_deviation(known[(known >= low - reach) & (known <= high + reach)])
    # Nearly constant: the deviation that it would have if its departures were all of one size.
    departures = np.abs(known[known != low] - low)
    if not len(departures):
        return low, 0.0
    typical = np.quantile(departures, 0.5, method="lower")
    return low, float(typical * np.sqrt(len(departures) / len(known)))


def at_unit_scale(values: Floats, centre: float, scale: float) -> Floats:
    """Return how many scales each value is from the centre, or zeros if the scale is 0."""
    with np.errstate(over="ignore"):
        # Halved, even the largest floats can be subtracted.
        return np.clip((values / 2 - centre / 2) / (scale or np.inf) * 2, -_FARTHEST, _FARTHEST)
