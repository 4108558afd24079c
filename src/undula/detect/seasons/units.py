"""The scale on which a series' seasons add up: logarithmic if it is never negative."""

import math
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.detect.quantiles import order_statistic

_NEAR_ZERO = 0.02  # As a share of the usual value.
_FEW = 5  # Counts this small are too noisy to be compared by their ratio.


class Units(NamedTuple):
    """`log(x + shift)`, or `x` itself if the shift is 0. `resolution` is the last decimal place.

    At or below the scaled value `floor`, a series counts as shut: in effect, at zero.

    Examples
    --------
    >>> units = Units.of(np.array([100.5, 0, 100.5]))
    >>> units.natural(units.scaled(np.array([50.0]))).round(9)
    array([50.])
    """

    shift: float
    resolution: float
    floor: float = -math.inf

    @staticmethod
    def of(values: Floats) -> "Units":
        """Choose the units of a channel."""
        known = values[~np.isnan(values)]
        resolution = _last_place(known)
        if not known.any() or known.min() < 0:
            return Units(0.0, resolution)
        usual = order_statistic(known[known > 0], 0.5)
        shift = max(_NEAR_ZERO * usual, _FEW * resolution)
        # Where small counts are usual, a day of none is no shutdown.
        return Units(shift, resolution, math.log(1.5 * shift) if usual > 3 * shift else -math.inf)

    def scaled(self, values: Floats) -> Floats:
        """Put values on the scale. A negative one in later rows becomes a very low logarithm."""
        return np.log(np.maximum(values + self.shift, self.shift / 1e3)) if self.shift else values

    def natural(self, scaled: Floats) -> Floats:
        """Undo `scaled`."""
        return np.maximum(np.exp(scaled) - self.shift, 0) if self.shift else scaled

    def cautious(self, errors: Floats) -> Floats:
        """Measure a rise by its logarithm and a fall by its share, so that neither is magnified.

        Additive noise has a long lower tail on a log scale, and multiplicative noise has a long
        upper tail on a linear one.
        """
        return (
            np.where(errors < 0, np.expm1(np.minimum(errors, 0)), errors) if self.shift else errors
        )


def _last_place(known: Floats) -> float:
    """Return the last decimal place to which some values were rounded, or 0 if there are many."""
    return next((10.0**-at for at in range(4) if (known == known.round(at)).all()), 0.0)


def usual_error(sizes: Floats) -> float:
    """Return the size that 68% of errors keep within, which for Gaussian ones is their deviation.

    Unlike their median it is seldom 0 for small counts, and a few great errors do not move it.
    """
    return order_statistic(sizes, math.erf(math.sqrt(0.5)))


def robust_spread(values: Floats) -> float:
    """Return the root mean square of some errors, with gaps left out and the largest clipped."""
    sizes = abs(values[~np.isnan(values)])
    if not len(sizes) or not (most := order_statistic(sizes, 0.9)):
        return 0.0
    return most * float(np.sqrt(np.mean((np.minimum(sizes, 1.5 * most) / most) ** 2)))


def medians_by(values: Floats, groups: Integers) -> Floats:
    """Return the median of each group, numbered from 0: NaN for one that has only gaps.

    Examples
    --------
    >>> medians_by(np.array([1, 9, 2, np.nan, 7]), np.array([0, 0, 0, 1, 2]))
    array([ 2., nan,  7.])
    """
    ranked = np.append(values[np.lexsort((values, groups))], np.nan)
    sizes = np.bincount(groups)
    starts, counts = (
        np.cumsum(sizes) - sizes,
        np.bincount(groups[~np.isnan(values)], minlength=len(sizes)),
    )
    middles = ranked[starts + (counts - 1) // 2] / 2 + ranked[starts + counts // 2] / 2
    return np.where(counts > 0, middles, np.nan)
