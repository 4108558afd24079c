"""Changes in the shape of a repeating signal: windows have their neighbours in their own segment.

One look at the whole series finds its main regimes. It misses those that are brief beside the
whole or that keep coming back, so shorter and shorter stretches are searched for plain changes too.
"""

from bisect import bisect

import numpy as np

from undula.base.parallel import parallel_map
from undula.detect.changes.search import Found
from undula.detect.changes.stretch import Effort, segment_stretch
from undula.detect.signal import Signal

_WHOLE = Effort(windows=4096, blocks=64, penalty_share=0.04)
_PART = Effort(windows=512, blocks=24, penalty_share=0.12)
_SHORTEST_PART = 1024
_PART_GROWTH = 3
# The widest window is stretched to span about this many samples of a slow cycle.
_PLAIN_PERIOD = 160


def pattern_changes(
    signal: Signal, period: int, sensitivity: float, count: int | None, n_jobs: int | None
) -> Found:
    """Return the changes of pattern, or the `count` strongest."""
    scale = 1

    def search(part: tuple[int, int]) -> list[tuple[int, float]]:
        start, end = part
        if end - start == signal.length:
            found, margin = segment_stretch(signal, scale, _WHOLE, sensitivity, count), 0
        else:
            found = segment_stretch(signal.between(start, end), scale, _PART, sensitivity)
            margin = (end - start) // 8  # Near its ends, an overlapping part sees better.
        return [
            (start + index, strength)
            for index, strength in zip(*found, strict=True)
            if margin <= index <= end - start - margin
        ]

    parts = _parts(signal.length, scale)
    indices: list[int] = []
    strengths: list[float] = []
    results = parallel_map(search, parts, n_jobs, "Changes of pattern")
    for (start, end), changes in zip(parts, results, strict=True):
        tolerance = 0 if end - start == signal.length else (end - start) // 8
        for index, strength in changes:
            after = bisect(indices, index)
            if all(
                abs(index - other) > tolerance for other in indices[max(0, after - 1) : after + 1]
            ):
                indices.insert(after, index)
                strengths.insert(after, strength)
    kept = np.sort(np.argsort(strengths)[::-1][:count])
    return Found(np.array(indices, dtype=np.int64)[kept], np.array(strengths)[kept])


def _parts(length: int, scale: int) -> list[tuple[int, int]]:
    """List the whole series, then half-overlapping stretches of it, from long to short."""
    parts = []
    size = _SHORTEST_PART * scale
    while 2 * size <= length:
        starts = np.linspace(0, length - size, -(-2 * length // size) - 1).astype(int).tolist()
        parts = [(start, start + size) for start in starts] + parts
        size *= _PART_GROWTH
    return [(0, length), *parts]
