"""Exponential growth, with noise in proportion to the level. Decay is a negative rate."""

import math

import numpy as np

from undula.base.arrays import Floats
from undula.detect.quantiles import median

LEAST_SAMPLES = 60
BLOCKS = 10
_LEAST_FACTOR = 2.0  # Less growth than this is much like a straight line.
FLOOR = 0.01  # Zero has no logarithm, so a value counts as at least this share of what is usual.


def is_growing(known: Floats, elapsed: Floats) -> bool:
    """Tell whether some values follow an exponential curve, with noise in proportion to it.

    Examples
    --------
    >>> elapsed, noise = np.arange(300.0), np.random.default_rng(0).normal(1, 0.03, 300)
    >>> is_growing(1.01**elapsed * noise, elapsed), is_growing(elapsed + 9 * noise, elapsed)
    (True, False)
    """
    size = len(known) // BLOCKS
    if len(known) < LEAST_SAMPLES:
        return False
    least, most = sorted([median(known[:size]), median(known[-size:])])
    if not 0 < _LEAST_FACTOR * least <= most:
        return False
    blocks, moments = (one[: BLOCKS * size].reshape(BLOCKS, size) for one in (known, elapsed))
    levels, moments = np.median(blocks, axis=1), np.median(moments, axis=1)
    noise = np.median(np.abs(np.diff(blocks, 2)), axis=1)
    if levels.min() <= 0 or noise.min() <= 0:
        return False
    logs = np.log(levels)
    # A few slopes may be off, since a jump along the way is what the detectors are to find.
    slopes = np.diff(logs) / np.diff(moments)
    slope = np.median(slopes)
    is_steady = np.mean(np.abs(slopes - slope) < abs(slope) / 2) > 1 / 2
    jumped = np.arange(BLOCKS) > np.argmax(np.abs(slopes - slope))
    terms = np.column_stack([jumped, ~jumped, moments / moments[-1]])
    # Compare the relative errors of an exponential curve and of a line, each with one jump.
    curved = _squared_error(terms, logs)
    is_curved = curved < _squared_error(terms * (levels.min() / levels)[:, None], np.ones(BLOCKS))
    is_proportional = np.var(np.log(noise) - logs) < np.var(np.log(noise))
    return bool(is_steady and is_curved and is_proportional)


def is_compound(known: Floats, elapsed: Floats) -> bool:
    """Tell growth that keeps close to its curve, and so only rises, from a running total."""
    return is_growing(known, elapsed) and bool(without_growth(known, elapsed).std() < 0.1)


def growth_rate(known: Floats, elapsed: Floats) -> float:
    """Return the slope of the logarithm of positive values, unmoved by a few jumps or glitches."""
    logs = np.log(known)
    near, far = (
        (logs[lag:] - logs[:-lag]) / (elapsed[lag:] - elapsed[:-lag])
        for lag in (max(len(known) // BLOCKS, 1), len(known) // 2)
    )
    rough, fine = np.median(near), np.median(far)
    # A long lag gives the more precise slope, but most of its pairs span any jump. So use it only
    # if it is within about three standard errors of the short lag's.
    margin = 5 * np.median(np.abs(near - rough)) / math.sqrt(len(near))
    return float(fine if abs(fine - rough) <= margin else rough)


def without_growth(values: Floats, elapsed: Floats) -> Floats:
    """Return the logarithm of each value's ratio to the curve of steady growth."""
    positive = values > 0
    if positive.sum() < 2:
        return np.where(np.isnan(values), np.nan, math.log(FLOOR))
    slope = growth_rate(values[positive], elapsed[positive])
    with np.errstate(divide="ignore"):
        logs = np.log(np.maximum(values, 0)) - slope * elapsed
    return np.asarray(np.maximum(logs - np.median(logs[positive]), math.log(FLOOR)))


def _squared_error(terms: Floats, target: Floats) -> float:
    return float(np.sum((terms @ np.linalg.lstsq(terms, target, rcond=None)[0] - target) ** 2))
