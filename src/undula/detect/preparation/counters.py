"""Recognise running totals, such as a meter's reading, and turn them into rates."""

import numpy as np
from scipy.ndimage import median_filter

from undula.base.arrays import Booleans, Floats
from undula.detect.preparation.scale import usual_range

RESET_SHARE = 0.5  # A counter that falls below this share of its reading has been reset.
_LEAST_RISES = 30
_RISES_PER_RESET = 10
_RISES_PER_GLITCH = 100


def is_counter(known: Floats, elapsed: Floats) -> bool:
    """Tell whether some values rise by uneven steps, and fall only by a reset or a rare glitch.

    Examples
    --------
    >>> gains, elapsed = np.random.default_rng(0).poisson(5.0, 200), np.arange(200.0)
    >>> is_counter(gains.cumsum() % 400.0, elapsed), is_counter(2 * elapsed, elapsed)
    (True, False)
    """
    steps = np.diff(known)
    n_rises, n_falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if n_rises < _LEAST_RISES or n_rises < _RISES_PER_RESET * n_falls or known[0] < 0:
        return False
    resets = is_reset(known[:-1], known[1:])
    if (n_falls - resets.sum()) * _RISES_PER_GLITCH > n_rises:
        return False
    if not resets.any() and _is_cut_back(known):
        return False
    gains = (steps / np.diff(elapsed))[~resets]
    low, high = usual_range(gains)
    if high - low <= 1e-3 * high:
        return bool(high == 0)  # Equal gains make a ramp, but rare ones a count of events.
    gains = (np.clip(gains, low, high) - low) / (high - low)
    gains -= gains.mean()
    # The differences of white noise about a rising line have an autocorrelation of -1/2.
    is_line = gains[1:] @ gains[:-1] < -0.25 * (gains @ gains)
    # Noise can take a tooth's first sample below zero, which no counter's reset would.
    teeth = np.diff(np.flatnonzero(resets | (-steps > RESET_SHARE * np.ptp(known))))
    is_sawtooth = len(teeth) > 1 and np.ptp(teeth) <= 1
    return bool(not is_line or (resets.any() and not is_sawtooth))


def _is_cut_back(known: Floats) -> bool:
    """Tell whether a level falls part of the way for good, as a disk's does. A glitch is undone."""
    lasting = median_filter(known, 5, mode="nearest")
    is_cut = -np.diff(lasting) > _RISES_PER_RESET * usual_range(abs(np.diff(known)))[1]
    return bool((is_cut & ~is_reset(lasting[:-1], lasting[1:])).any())


def is_reset(before: Floats, after: Floats) -> Booleans:
    """Tell where a counter has gone back most of the way to zero."""
    return np.asarray((after >= 0) & (after < RESET_SHARE * before))


def rates(values: Floats, elapsed: Floats) -> Floats:
    """Return what a counter gained in each step. The first sample and each reset are gaps.

    Examples
    --------
    >>> rates(np.array([10, 12, np.nan, 18, 1, 5]), np.arange(6.0))
    array([nan,  2., nan,  3., nan,  4.])
    """
    seen = np.flatnonzero(~np.isnan(values))
    before, after = values[seen[:-1]], values[seen[1:]]
    result = np.full(len(values), np.nan)
    gains = (after - before) / np.diff(elapsed[seen])
    result[seen[1:]] = np.where(_unknown_gains(before, after), np.nan, gains)
    return result


def _unknown_gains(before: Floats, after: Floats) -> Booleans:
    """Mark the resets. Where readings only drop out, the fall is the fault, so mark the return."""
    resets = is_reset(before, after)
    if resets.any():
        latest = np.maximum.accumulate(np.arange(len(resets)) * resets)
        lost, most = before[latest] * resets[latest], usual_range(abs(after - before))[1]
        returns = is_reset(lost, before) & (after >= lost) & (lost > _RISES_PER_RESET * most)
        resets[latest[returns]], resets[returns] = False, True
    return resets
