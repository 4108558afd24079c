"""Take steady tones out of a row, since what holds throughout can only mask or mimic a change.

Tones that are nearly harmonic, as in a motor that slips, slide against each other. The waveform
then keeps changing, but the spectrum never does.
"""

import math

import numpy as np
from scipy.fft import rfft
from scipy.ndimage import maximum_filter1d, median_filter

from undula.base.arrays import Booleans, Floats
from undula.base.data.gaps import interpolated
from undula.base.data.scaling import standardised
from undula.detect.cycle import Cycle, cycle_of
from undula.detect.linear import linear_noise
from undula.detect.windows import LAGS, RESOLUTION, SECTIONS, SHORT


def without_tones(values: Floats, missing: Booleans) -> tuple[Floats, Cycle]:
    """Return a row and its cycle or, if that is a few steady tones, what they leave and no cycle.

    Examples
    --------
    >>> time, no_gaps = np.arange(600), np.zeros(600, dtype=bool)
    >>> without_tones(np.sin(time / 2), no_gaps)[1].period
    0
    >>> without_tones(np.sin(time / 2) * (1 + (time > 300)), no_gaps)[1].period
    13
    """
    cycle = cycle_of(values, missing)
    is_tried = cycle.period and len(values) >= SHORT
    if is_tried and (rest := _less_steady_tones(values, missing)) is not None:
        return standardised(rest), Cycle()
    return values, cycle


def _less_steady_tones(values: Floats, missing: Booleans) -> Floats | None:
    """Return a row less its tones, if they are a few sharp lines and leave noise and a slope."""
    # Noise masks the errors of the fit, which in a clean signal would be all that is left.
    values = values + np.random.default_rng(0).normal(0, RESOLUTION / 2, len(values))
    frequencies = _peaks(values)
    if not 0 < len(frequencies) <= LAGS:
        return None
    time = np.arange(len(values)) / len(values)
    angles = 2 * np.pi * np.outer(frequencies, time)
    terms = np.vstack([time, np.ones(len(values)), np.cos(angles), np.sin(angles)]) * ~missing
    weights = np.linalg.lstsq(terms @ terms.T, terms @ values, rcond=None)[0]
    rest = interpolated(np.where(missing, np.nan, values - weights @ terms))
    return rest + weights[0] * time if _is_noise(rest, missing, frequencies) else None


def _peaks(values: Floats) -> Floats:
    """Return the frequencies that stand out of the spectrum, in cycles for the whole row."""
    sizes = abs(rfft((values - values.mean()) * np.hanning(len(values))))
    # Peaks that are closer together are one tone that changes, and slower ones are a drift.
    is_peak = sizes == maximum_filter1d(sizes, 5)
    is_peak[[0, 1, 2, -1]] = False
    at = np.flatnonzero(is_peak & (_heights(sizes) > math.log(len(sizes)) + LAGS))
    below, top, above = sizes[at - 1], sizes[at], sizes[at + 1]
    # Under Hann's window, this places a tone between two bins (Grandke 1983).
    return np.asarray(at + 2 * (above - below) / (below + 2 * top + above))


def _is_noise(rest: Floats, missing: Booleans, frequencies: Floats) -> bool:
    """Tell whether the tones left no sidebands and no pattern. The size of the noise may change."""
    heights = _heights(abs(rfft(rest)))
    if any(heights[max(1, round(at) - 4) : round(at) + 5].mean() > 3 for at in frequencies):
        return False
    return linear_noise(rest[~missing]) is not None


def _heights(sizes: Floats) -> Floats:
    """Return each bin's power over its background, which may be flat or fall as a walk's does."""
    tilted = np.array([sizes, sizes * np.arange(len(sizes))]) ** 2
    backgrounds = [median_filter(one, 4 * SECTIONS + 1, mode="mirror") for one in tilted]
    return np.asarray(math.log(2) * (tilted / backgrounds).min(axis=0))
