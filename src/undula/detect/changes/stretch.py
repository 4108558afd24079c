"""Find the changes of pattern in one stretch of a series, at a cost that its length cannot raise."""

import math
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.detect.changes.gains import Links, gain_table, link
from undula.detect.changes.search import NOTHING, Found, best_edges
from undula.detect.signal import Signal
from undula.detect.windows import block_means, fractions, shapes, spread, usable_starts
from undula.qipf.neighbours import Windows

_WIDTHS = (10, 20, 40, 80)
_MOST_COORDINATES = 20
_LEAST_WINDOWS = 40
_FLAT = 1e-4
_FINE_PLACES = 21
JIT = 1.0
LOGP = 8


class Effort(NamedTuple):
    """How closely to look at a stretch, and the penalty as a share of its windows."""

    windows: int
    blocks: int
    penalty_share: float


def segment_stretch(
    signal: Signal, scale: int, effort: Effort, sensitivity: float, count: int | None = None
) -> Found:
    """Return the changes that pay their penalty, or the best `count`; `scale` widens the windows."""
    views = _views(signal, scale, effort.windows)
    if not views:
        return NOTHING
    # Blocks hold equal numbers of windows, so a gap takes up none of them.
    middles = views[0].middles
    blocks = min(max(effort.blocks, 2 * (count or 0)), len(middles) // 10)
    places = middles[np.arange(blocks + 1) * (len(middles) - 1) // blocks]
    places[0], places[-1] = 0, signal.length
    least = 2 * _WIDTHS[0] * scale
    costs = np.where(places - places[:, None] < least, np.inf, -gain_table(views, places))
    penalty = max(LOGP * math.log(len(middles)), effort.penalty_share * len(middles))
    chosen = best_edges(
        lambda starts, ends: costs[starts, ends],
        np.arange(blocks + 1),
        penalty / sensitivity,
        count,
    )
    edges, gains = places[chosen], np.empty(len(chosen) - 2)
    for inner, place in enumerate(chosen[1:-1], start=1):
        start, end = edges[inner - 1], edges[inner + 1]
        first, last = max(places[place - 1], start + least), min(places[place + 1], end - least)
        edges[inner], gains[inner - 1] = _best_split(views, start, first, last, end)
    return Found(edges[1:-1], gains / penalty)


def _best_split(
    views: list[Links], start: int, first: int, last: int, end: int
) -> tuple[int, float]:
    """Return the best place from `first` to `last` to split a segment, and what it gains."""
    splits = np.unique(np.linspace(first, last, _FINE_PLACES).astype(np.int64))
    table = gain_table(views, np.concatenate([[start], splits, [end]]))
    gains = table[0, 1:-1] + table[1:-1, -1] - table[0, -1]
    return int(splits[gains.argmax()]), float(gains.max())


def _views(signal: Signal, scale: int, most_windows: int) -> list[Links]:
    """Link the windows of each width that fits, taking the channels side by side."""
    gap_shares = signal.missing.mean(axis=1)
    # A channel that is mostly missing here would blind the others.
    present = gap_shares <= gap_shares.min() + 0.25
    missing = signal.missing[present].any(axis=0)
    channels = [channel for channel, keep in zip(signal.values, present, strict=True) if keep]
    views = []
    for width in (scale * width for width in _WIDTHS):
        if 5 * width > signal.length:
            break
        starts = spread(usable_starts(missing, width + 1), most_windows)
        if len(starts) >= _LEAST_WINDOWS:
            size = min(width // scale, _MOST_COORDINATES)
            parts = [shapes(_jittered(channel, starts, width, size), _FLAT) for channel in channels]
            views.append(link(Windows(np.vstack(parts), starts), width))
    return views


def _jittered(values: Floats, starts: Integers, width: int, size: int) -> Floats:
    """Shift each window by a random part of a sample.

    A clean cycle slips slowly against the sampling clock. Without the shift, windows would find
    their neighbours where the slip is the same, and that would pass for a change.
    """
    means = block_means(values, starts, width, size)
    means += (
        JIT
        * fractions(len(starts), seed=1)
        * (block_means(values, starts + 1, width, size) - means)
    )
    return means
