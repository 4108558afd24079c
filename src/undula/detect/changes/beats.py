"""Tell the beating of steady tones from regimes.

Tones that are nearly harmonic, as in a motor that slips, slide against each other. The waveform
then keeps changing, but the spectrum never does.
"""

import math

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.detect.changes.forecast import error_filter
from undula.detect.changes.gains import gain_table
from undula.detect.changes.noise import chance_gain
from undula.detect.changes.rows import Rows, most_changing
from undula.detect.changes.views import link_views
from undula.detect.windows import LAGS, MOST_SAMPLED, SHORT


def only_beats(rows: Rows, changes: Integers) -> bool:
    """Tell whether all the changes are gradual, and none moves a level, spread or spectrum."""
    if not len(changes):
        return False
    edges = np.r_[0, changes, rows.length]
    is_steady = all(
        _is_one_process(row[start:end], change - start)
        for start, change, end in zip(edges, changes, edges[2:], strict=False)
        for row in rows.values
    )
    return is_steady and _are_gradual(most_changing(rows), edges)


def _are_gradual(rows: Rows, edges: Integers) -> bool:
    """Tell whether the segments gain little beyond drift. Abrupt ones keep half of their gain."""
    gains = np.zeros(2)
    for view in link_views(rows, MOST_SAMPLED):
        for null, chances in enumerate(view.chances):
            table = gain_table(view._replace(chances=np.array([chances, chances])), edges)
            gains[null] += view.weight * table.diagonal(1).sum()
    over_steady, over_drift = gains
    return bool(over_drift < over_steady / 4)


def _is_one_process(values: Floats, split: int) -> bool:
    sides = np.split(values - values.mean(), [split])
    moved = max(np.ptp([side.mean() for side in sides]), np.ptp([side.std() for side in sides]))
    # A part of a period, left over at an end, moves these a little.
    if moved >= values.std() / 5:
        return False
    whole, before, after = (
        len(part) * math.log(error_filter(part, LAGS)[1]) for part in (np.hstack(sides), *sides)
    )
    if whole - before - after > LAGS + chance_gain(len(values)):
        return False
    # So few lags cannot tell slow cycles apart, so look again at a coarser scale.
    coarse = values[: len(values) // 4 * 4].reshape(-1, 4).mean(axis=1)
    return min(map(len, sides)) < SHORT or _is_one_process(coarse, split // 4)
