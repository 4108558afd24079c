"""Learn from known-good data how much each channel may stray without an alarm."""

import numpy as np

from undula.base.arrays import Array, Floats
from undula.detect.stream.channel import FEATURES, LEVEL, YOUTH, restart
from undula.detect.stream.scores import threshold_for
from undula.detect.stream.watch import watch

LEAST_REFERENCE = 100
_PASSES = 3
_HEADROOM = 17  # While calibrating, a channel restarts at scores this many times rarer than once.


def calibrate(channel: Array, values: Floats, max_order: int) -> None:
    """Set the least allowances of one channel, given as an array of one record.

    It is left as if it had just watched `values`, up to time -1. Each pass goes further than the
    last before a restart cuts an excursion short.
    """
    rows = np.ascontiguousarray(values[:, None])
    known = np.flatnonzero(~np.isnan(values))
    expected_peak, threshold = threshold_for(len(known)), threshold_for(_HEADROOM * len(known))
    # A restart may come anywhere, so youth is rehearsed from all along the reference.
    starts = range(0, len(known) - LEAST_REFERENCE, YOUTH // 2)
    youths = [rows[known[start] : known[start : start + YOUTH][-1] + 1] for start in starts]
    for done in range(_PASSES):
        channel["peaks"] = channel["usual"] = channel["usual_square"] = 0
        for stretch in [*youths, rows]:
            _replay(channel, stretch, threshold, max_order)
        if done:
            channel["allowance"] *= _excess(channel["peaks"][0], expected_peak)
        channel["least_allowance"] = channel["allowance"]


def _replay(channel: Array, rows: Floats, threshold: float, max_order: int) -> None:
    while len(rows):
        restart(channel, slice(None))
        row = watch(channel, rows, -len(rows), threshold, max_order, is_good=True)
        if row is None:
            return
        rows = rows[row + 1 :]
    restart(channel, slice(None))


def _excess(peaks: Floats, expected_peak: float) -> Floats:
    """Return by what factor each feature outdid white noise of this length, if it did.

    Rare events, such as a pump's brief dips, show in the peak and hardly in the moments.
    """
    highest = [peaks[:, FEATURES == feature].max(axis=1) for feature in range(LEVEL + 1)]
    return np.maximum(np.transpose(highest)[:, FEATURES] / expected_peak, 1.0)
