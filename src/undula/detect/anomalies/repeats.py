"""Find where a cycle with sharp edges only repeats itself, so that nothing there is odd.

No forecast foresees such an edge, and its samples differ each time that it slips against the
sampling clock. Smooth cycles need no such allowance, which would hide small spikes on their slopes.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d

from undula.base.arrays import Booleans, Floats
from undula.detect.anomalies.rows import ScaledRow
from undula.detect.cycle import cycle_of, misses, steepest_edge
from undula.detect.windows import RESOLUTION, SECTIONS


def repeating(row: ScaledRow) -> Booleans:
    """Mark the samples around which a whole period recurs, both next to it and far away."""
    values, cycle = row.values, cycle_of(row.soft_clipped, row.missing)
    # A few pulses that lie far apart are events, however evenly they come.
    if not 0 < cycle.period <= max(2 * SECTIONS, len(values) // SECTIONS):
        return np.zeros(len(values), dtype=bool)
    lags = cycle.period, cycle.far_lag
    # A slip inflates these differences, but seldom at both lags.
    noise = min(np.median(np.abs(values[lag:] - values[:-lag])) for lag in lags)
    tolerance = 5 * noise + RESOLUTION
    if steepest_edge(values, cycle) < 3 * np.median(np.abs(np.diff(values))) + tolerance:
        return np.zeros(len(values), dtype=bool)
    near, far = (_least_misses(row, lag) for lag in lags)
    is_new = ~(row.missing | (np.fmax(near, far) <= tolerance))
    return np.asarray(~maximum_filter1d(is_new, 2 * cycle.period + 1))


def _least_misses(row: ScaledRow, lag: int) -> Floats:
    """Return by how much each sample misses the closer of its two counterparts, or NaN for none."""
    apart = misses(row.values, lag)
    apart[0, 0] = apart[1, -1] = 0  # The first and last samples lack a neighbour.
    pairs = np.where(row.missing[lag:] | row.missing[:-lag], np.nan, apart.max(axis=0))
    unpaired = np.full(lag, np.nan)
    return np.asarray(np.fmin(np.r_[unpaired, pairs], np.r_[pairs, unpaired]))
