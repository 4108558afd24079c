"""Cut a score for each sample into events."""

import numpy as np

from undula.base.arrays import Booleans, Floats, Integers
from undula.base.kernel import kernel

# An event spans the samples around its peak that score at least this share of it.
_EXTENT = 0.4
# A gap of up to this many samples does not split an event.
_BRIDGED = 16


def event_spans(scores: Floats, seen: Integers, least: float) -> Integers:
    """Return the start, peak and end of each event that scores above `least`, highest first.

    `seen` lists the samples that are not gaps. A lesser peak on the flank of an event is none.

    Examples
    --------
    >>> scores = np.array([0, 5, 9, 3, 3.5, 0, 0, 6, 0])
    >>> event_spans(scores, np.arange(9), least=1.0)
    array([[1, 2, 3],
           [7, 7, 8]])
    """
    heights = scores[seen]
    padded = np.pad(heights, 1)
    peaks = np.flatnonzero((heights > least) & (heights > padded[:-2]) & (heights >= padded[2:]))
    peaks = peaks[np.argsort(-heights[peaks], kind="stable")]
    spans = np.zeros((len(peaks), 3), dtype=np.int64)
    _fill_spans(heights, seen, peaks, np.zeros(len(seen), dtype=np.bool_), spans)
    return spans[spans[:, 2] > 0]


@kernel
def _fill_spans(
    heights: Floats, seen: Integers, peaks: Integers, taken: Booleans, spans: Integers
) -> None:
    """Grow each peak, highest first, and leave its row at zero if it runs into a higher one."""
    for row in range(len(peaks)):
        peak = peaks[row]
        if taken[peak]:
            continue
        taken[peak] = alone = True
        for direction in (-1, 1):
            edge = peak
            while 0 <= edge + direction < len(heights):
                beyond = edge + direction
                if heights[beyond] < _EXTENT * heights[peak]:
                    break
                if abs(seen[beyond] - seen[edge]) > _BRIDGED + 1:
                    break
                if taken[beyond]:
                    alone = False
                    break
                taken[beyond], edge = True, beyond
            spans[row, 1 + direction] = seen[edge]
        spans[row, 1] = seen[peak]
        spans[row, 2] = spans[row, 2] + 1 if alone else 0
