"""Forecast each row from earlier ones: a level that drifts, plus what is usual for its slot.

This is Holt and Winters' method with running medians for its averages, so that a holiday or an
outage leaves no trace in later forecasts.
"""

import math

import numpy as np

from undula.base.arrays import Booleans, Floats, Integers
from undula.base.kernels.kernel import kernel, step

CYCLES_KEPT = 12
DAYS_KEPT = 7
# A shutdown that lasts no longer may come every week, so it is learned from.
_LONGEST_WEEKEND = 2
_ROWS_FOR_A_LEVEL = 64  # So many rows, spread over a day, show its level well enough.


def forecast(
    values: Floats,
    days: Integers,
    slots: Integers,
    floor: float = -math.inf,
    limits: Floats | None = None,
    trend: Floats | float = 0.0,
) -> tuple[Floats, Integers]:
    """Return each row's forecast, and how many earlier rows of its slot that rests on.

    NaN is a gap. Long runs of days with every value at or below `floor` are not learned from.
    Nor is a day whose level is off by more than the `limits` of its first row.
    The level is expected to move as the `trend` does.

    Examples
    --------
    >>> rows = np.arange(9)
    >>> forecast(np.array([1.0, 5, 1, 5, 1, 9, 1, 5, 1]), rows, rows % 2)[0]
    array([nan, nan,  1.,  5.,  1.,  5.,  1.,  5.,  1.])
    """
    bounds = np.flatnonzero(np.diff(days, prepend=days[0] - 1, append=days[-1] + 1))
    expected, counts = np.full(len(values), np.nan), np.zeros(len(values), np.int64)
    rings, seen = np.empty((int(slots.max()) + 1, CYCLES_KEPT)), np.zeros(slots.max() + 1, np.int64)
    scratch = np.empty((3, _ROWS_FOR_A_LEVEL))
    limits = np.full(len(values), np.inf) if limits is None else limits
    is_open = values > floor
    _forecast(
        values - trend, bounds, slots, is_open, limits, rings, seen, scratch, expected, counts
    )
    return expected + trend, counts


@kernel
def _forecast(
    values: Floats,
    bounds: Integers,
    slots: Integers,
    is_open: Booleans,
    limits: Floats,
    rings: Floats,
    seen: Integers,
    scratch: Floats,
    expected: Floats,
    counts: Integers,
) -> None:
    levels, offsets, ordered = scratch[0], scratch[1], scratch[2]
    level, n_levels, n_shut = 0.0, 0, 0
    for day in range(len(bounds) - 1):
        n_offsets, n_known, n_open = 0, 0, 0
        stride = 1 + (bounds[day + 1] - bounds[day]) // _ROWS_FOR_A_LEVEL
        for row in range(bounds[day], bounds[day + 1]):
            slot, value = slots[row], values[row]
            counts[row] = min(seen[slot], CYCLES_KEPT)
            if counts[row]:
                usual = _median(rings[slot], counts[row], ordered)
                expected[row] = level + usual
                if value == value and (row - bounds[day]) % stride == 0:
                    offsets[n_offsets] = value - usual
                    n_offsets += 1
            n_known, n_open = n_known + (value == value), n_open + is_open[row]
        if n_known:  # A day of gaps does not end a shutdown.
            n_shut = 0 if n_open else n_shut + 1
        offset = _median(offsets, n_offsets, ordered) if n_offsets else level
        if n_shut > _LONGEST_WEEKEND or abs(offset - level) > limits[bounds[day]]:
            continue
        for row in range(bounds[day], bounds[day + 1]):
            if values[row] == values[row]:
                rings[slots[row], seen[slots[row]] % CYCLES_KEPT] = values[row] - level
                seen[slots[row]] += 1
        if n_offsets:
            levels[n_levels % DAYS_KEPT] = offset
            n_levels += 1
            if n_levels >= DAYS_KEPT // 2:
                level = _median(levels, min(n_levels, DAYS_KEPT), ordered)


@step
def _median(values: Floats, count: int, ordered: Floats) -> float:
    """Take the median of the first values, by insertion, since they are few."""
    for size in range(count):
        place = size
        while place and ordered[place - 1] > values[size]:
            ordered[place] = ordered[place - 1]
            place -= 1
        ordered[place] = values[size]
    return float(ordered[count // 2] + ordered[(count - 1) // 2]) / 2
