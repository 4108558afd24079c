"""Find where a channel stands still for far longer than it usually does.

Windows cannot show this: a flat one lies in the very middle of a cloud of noisy ones.
"""

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.scaling import power_of_two_scale

# A step is still if it is at most this share of the usual step.
_STILL = 0.05
# A run is credible up to this many samples, or this many times the longest usual one.
_LEAST_RUN = 8
_TIMES_LONGER = 4
# The longest run that is taken to be usual, so that a few stuck stretches do not hide each other.
_RANK = 6
_LEAST_RUNS = 24  # A channel that moves less often is a setting, and is meant to stand still.


def stuck_ratios(values: Floats, reference: Floats | None) -> Floats:
    """Return for each sample how long its still run is, where 1 is the longest that is credible.

    Examples
    --------
    >>> values = np.random.default_rng(0).normal(size=200)
    >>> values[100:130] = 0.3
    >>> np.flatnonzero(stuck_ratios(values, None) > 1)[[0, -1]]
    array([100, 129])
    """
    known = ~np.isnan(values)
    usual = values[known] if reference is None else reference[~np.isnan(reference)]
    scale = power_of_two_scale(usual)
    steps = np.abs(np.diff(usual / scale))
    ratios = np.zeros(len(values))
    if np.count_nonzero(steps) >= _LEAST_RUNS:
        still = _STILL * float(np.median(steps[steps > 0]))
        longest = np.partition(_runs(usual / scale, still), -_RANK)[-_RANK]
        runs = _runs(values[known] / scale, still)
        ratios[known] = runs.repeat(runs) / max(_LEAST_RUN, _TIMES_LONGER * longest)
    return ratios


def _runs(values: Floats, still: float) -> Integers:
    """Return the lengths of the runs into which the steps larger than `still` cut the values."""
    moves = np.flatnonzero(np.abs(np.diff(values)) > still) + 1
    return np.diff(moves, prepend=0, append=len(values))
