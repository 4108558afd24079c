"""Steady rises and falls, behind which a running median of the level would lag."""

from collections.abc import Iterator

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.detect.quantiles import median
from undula.detect.seasons.calendar import LEAST_CYCLES
from undula.detect.seasons.units import Units


def trends(
    values: Floats, errors: Floats, days: Integers, slots: Integers, units: Units
) -> Iterator[Floats]:
    """Yield curves in `units` to try, if most of the later `errors` of the past have one sign.

    One is a line in the series' own units. On a log scale, the other is growth by a percentage.
    """
    late = np.flatnonzero(~np.isnan(errors))
    late = late[len(late) // 2 :]
    if len(late) < 2 * LEAST_CYCLES or abs(np.sign(errors[late]).mean()) < 0.7:
        return
    # Pair each row with a later one of its slot, so that no season passes for a slope.
    order = late[np.argsort(slots[late], kind="stable")]
    lag = max(1, len(late) // len(np.unique(slots[late])) // 2)
    is_pair = (slots[order[lag:]] == slots[order[:-lag]]) & (days[order[lag:]] > days[order[:-lag]])
    first, last = order[:-lag][is_pair], order[lag:][is_pair]
    if len(first) < LEAST_CYCLES:
        return

    def line(heights: Floats) -> Floats:
        slope = median((heights[last] - heights[first]) / (days[last] - days[first]))
        return np.asarray(median(heights[late] - slope * days[late]) + slope * days)

    yield units.scaled(np.maximum(line(units.natural(values)), 0 if units.shift else -np.inf))
    if units.shift:
        yield line(values)
