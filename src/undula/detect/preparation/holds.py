"""Sample and hold: a log that repeats each reading until the next one comes."""

import numpy as np

from undula.base.arrays import Booleans, Floats

_LEAST_READINGS = 24
_LONGEST_HOLD = 20  # A value that usually stays longer is a set point, and each move is a step.


def held_samples(values: Floats) -> Booleans:
    """Mark the repeats, if most samples are repeats and most new values have not been seen before.

    A run that is far longer than the rest is left alone: a shutdown, or a sensor that is stuck.

    Examples
    --------
    >>> held_samples(np.sin(np.arange(30.0)).repeat(3))[:4]
    array([False,  True,  True, False])
    """
    is_repeat = np.r_[False, values[1:] == values[:-1]]
    n_repeats, starts = np.count_nonzero(is_repeat), np.flatnonzero(~is_repeat)
    readings, runs = values[starts], np.diff(starts, append=len(values))
    is_known = ~np.isnan(readings)
    is_held = (
        n_repeats >= np.count_nonzero(is_known) - 1 >= _LEAST_READINGS
        and np.quantile(runs[is_known], 0.25) >= 2
        and np.median(runs[is_known]) <= _LONGEST_HOLD
        and 2 * len(np.unique(readings[is_known])) > np.count_nonzero(is_known)
    )
    if not is_held or _move_by_one_unit(readings[is_known]):
        return np.zeros(len(values), bool)
    return np.asarray(is_repeat & (runs <= 4 * np.quantile(runs[is_known], 0.9)).repeat(runs))


def _move_by_one_unit(readings: Floats) -> bool:
    """Tell the rounded readings of a slow rise, which repeat too."""
    moves = abs(np.diff(readings))
    return bool(np.mean(moves < 1.5 * moves[moves > 0].min()) > 0.75)
