"""Compare each period of a cycle with sharp edges with other periods, near and far.

No forecast foresees such an edge, and its samples differ each time that it slips against the
sampling clock. Smooth cycles need no such allowance, which would hide small spikes on their slopes.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from undula.base.arrays import Booleans, Floats
from undula.detect.anomalies.rows import RARE, Trace
from undula.detect.anomalies.stretches import CLEAN_SHARE
from undula.detect.cycle import Cycle, cycle_of, misses, steepest_edge
from undula.detect.quantiles import median, quantiles
from undula.detect.windows import RESOLUTION, SECTIONS


class Repeats(NamedTuple):
    """Where a whole period recurs, and a score for samples that do not; 1 is the gate."""

    is_usual: Booleans
    scores: Floats


def usual_cycle(trace: Trace) -> Cycle:
    """Find the cycle of a row, whatever its few most extreme samples do."""
    low, high = quantiles(trace.known(), RARE / SECTIONS, 1 - RARE / SECTIONS)
    return cycle_of(trace.values.clip(low, high), trace.missing)


def repeats(trace: Trace, cycle: Cycle) -> Repeats:
    """Judge a row by its cycle, or say nothing if it has no sharp one."""
    values = trace.values
    nothing = Repeats(np.zeros(len(values), dtype=bool), np.zeros(len(values)))
    if not (period := cycle.period):
        return nothing
    edge = steepest_edge(values, cycle)
    # A few brief pulses that lie far apart are events, however evenly they come.
    is_brief = 4 * np.ptp(quantiles(values, 0.25, 0.75)) < edge
    is_sparse = is_brief and period > max(2 * SECTIONS, len(values) // SECTIONS)
    sharpness = edge - 3 * median(np.abs(np.diff(values)))
    if is_sparse or sharpness <= 0:
        return nothing
    near, far = (_least_misses(trace, lag, 1) for lag in (period, cycle.far_lag))
    worst = np.fmax(near, far)
    by_period = np.maximum.reduceat(np.nan_to_num(worst), np.arange(0, len(values), period))
    # Noise, and the part of a sharp peak that falls between two samples, show in most periods.
    tolerance = 2 * median(by_period) + RESOLUTION * edge
    if tolerance > sharpness:
        return nothing
    is_seen, is_missed = maximum_filter1d([far <= tolerance, worst > tolerance], 2 * period + 1)
    is_usual = is_seen & ~is_missed
    return (
        Repeats(is_usual, _unrepeated(trace, cycle, tolerance))
        if is_usual.mean() > 0.5
        else nothing
    )


def _unrepeated(trace: Trace, cycle: Cycle, tolerance: float) -> Floats:
    """Score the samples that the periods beside them lack, even a little earlier or later."""
    period, rare = cycle.period, 0.5 / cycle.period
    gate = tolerance + np.ptp(quantiles(trace.values, rare, 1 - rare)) / 4
    first, second, far = (
        _least_misses(trace, lag, 3 + period // SECTIONS) / gate
        for lag in (period, 2 * period, cycle.far_lag)
    )
    scores = np.nan_to_num(np.fmin(first, second))
    # If nearly all of them recur far away, they belong to a longer cycle, as Sundays do.
    is_longer_cycle = np.sum(~(far[scores > 1] > 1)) > CLEAN_SHARE * np.sum(scores > 1)
    return np.asarray(np.fmin(scores, far) if is_longer_cycle else scores)


def _least_misses(row: Trace, lag: int, reach: int) -> Floats:
    """Return by how much each sample misses the closer of its two counterparts, or NaN for none."""
    apart = misses(row.values, row.values, lag, reach)
    # A neighbour that is beyond an end, or in a gap, might have matched.
    apart[0, :1] = apart[1, -1:] = 0
    is_unsure = maximum_filter1d(row.missing, 2 * reach + 1)
    apart[0, row.missing[lag:] | is_unsure[:-lag]] = np.nan
    apart[1, row.missing[:-lag] | is_unsure[lag:]] = np.nan
    pairs = np.fmax(*apart)
    unpaired = np.full(lag, np.nan)
    return np.asarray(np.fmin(np.r_[unpaired, pairs], np.r_[pairs, unpaired]))
