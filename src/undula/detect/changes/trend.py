"""Changes of level or slope: each segment is a constant or a line."""

import math
from functools import partial

import numpy as np
from scipy.ndimage import median_filter

from undula.base.arrays import Floats, Integers
from undula.base.scaling import standardised
from undula.detect.changes.scan import Model, block_length, running_sums
from undula.detect.signal import Signal

_LEAST_LENGTH = 2
# Times log n. Both were chosen to agree with where people mark changes on plots.
_SEGMENT_PENALTY = 1.5
_SLOPE_PENALTY = 0.5
# A spike lasts up to three samples, and stands a deviation of the whole series from its neighbours.
_SPIKE_WINDOW = 7
_SPIKE_HEIGHT = 1.0


def trend_model(signal: Signal) -> Model:
    """Price a segment by its squared error, in units of the whole series' variance."""
    block = block_length(signal.values.shape)
    blocks = -(-signal.length // block)
    sums = []
    for channel, missing in zip(*signal, strict=True):
        known = np.flatnonzero(~missing)
        values, time = _without_spikes(channel[known]), known - signal.length / 2
        one = np.ones(len(known))
        pairs = [(one, one), (one, time), (one, values), (time, time), (time, values)]
        terms = (left * right for left, right in [*pairs, (values, values)])
        sums.append(running_sums(terms, known // block, blocks).T.copy())
    log_length = math.log(max(2, (~signal.missing).sum(axis=1).max()))
    least = -(-_LEAST_LENGTH // block)
    cost = partial(_costs, sums, least, _SLOPE_PENALTY * log_length)
    return Model(cost, _SEGMENT_PENALTY * log_length, least, blocks, block)


def _without_spikes(values: Floats) -> Floats:
    """Replace brief excursions by the running median, which leaves steps and ramps as they are."""
    usual = median_filter(values, _SPIKE_WINDOW, mode="mirror")
    # Rescaled, because a wild value may have made up nearly all of the variance.
    return standardised(np.where(np.abs(values - usual) > _SPIKE_HEIGHT, usual, values))


def _costs(
    sums: list[Floats], least: int, slope_penalty: float, starts: Integers, ends: Integers
) -> Floats:
    total = np.where(ends - starts < least, np.inf, 0.0)
    for channel in sums:
        count, time, value, time_time, time_value, value_value = (
            channel[:, ends] - channel[:, starts]
        )
        count = np.maximum(count, 1)
        # Far into a long series, a short segment's spread of times is lost in rounding: the
        # added term then rules its slope out.
        spread = time_time - time * time / count + 1e-13 * (channel[3, -1] + 1)
        slope_gain = (time_value - time * value / count) ** 2 / spread
        total += value_value - value * value / count - np.maximum(slope_gain - slope_penalty, 0)
    return total / len(sums)
