"""Bring series of any offset and magnitude to unit scale, with no overflow and no epsilon."""

import math

import numpy as np

from undula.base.arrays import Floats


def power_of_two_scale(values: Floats) -> float:
    """Return a power of two within a factor of two of the largest magnitude, or 1 for zeros.

    Dividing by it is exact, and leaves numbers whose squares neither overflow nor vanish.

    Examples
    --------
    >>> import numpy as np
    >>> power_of_two_scale(np.array([-5.0, 3.0]))
    4.0
    """
    largest = max(float(values.max(initial=0.0)), -float(values.min(initial=0.0)))
    return math.ldexp(0.5, math.frexp(largest)[1]) if largest else 1.0


def mean_and_deviation(values: Floats) -> tuple[float, float]:
    """Return the mean and standard deviation of gap-free values; a constant's is exactly 0."""
    scale = power_of_two_scale(values)
    # Measured from one of the values, a constant is exactly zero whatever its offset.
    origin = values.flat[0] / scale
    relative = values / scale - origin
    return float((origin + relative.mean()) * scale), float(relative.std() * scale)


def standardised(values: Floats) -> Floats:
    """Give each row of gap-free values mean 0 and standard deviation 1. A constant becomes zeros.

    Examples
    --------
    >>> import numpy as np
    >>> standardised(np.array([1e300, 3e300]))
    array([-1.,  1.])
    """
    scales = np.ldexp(0.5, np.frexp(abs(values).max(axis=-1, keepdims=True))[1])
    relative: Floats = values / scales - values[..., :1] / scales
    relative -= relative.mean(axis=-1, keepdims=True)
    deviations = relative.std(axis=-1, keepdims=True)
    relative /= np.where(deviations > 0, deviations, 1)
    return relative
