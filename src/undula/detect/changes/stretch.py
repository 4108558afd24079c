"""Find the changes of pattern in one stretch, at a cost that does not grow with its length."""

import math
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.detect.changes.cycles import Cycle
from undula.detect.changes.gains import gain_table
from undula.detect.changes.links import Links, Sampling, link_views
from undula.detect.changes.search import NOTHING, Found, best_edges
from undula.detect.signal import Signal

_PENALTY = 7.0  # Times the log of the window count: high, since windows overlap.
_LEAST_LENGTH = 20  # Two of the narrowest windows.
_WINDOWS_PER_BLOCK = 10  # With fewer, a block's gain is mostly chance.
_FINE_PLACES = 21  # Over the two blocks beside an edge, so a tenth of a block apart.


class Effort(NamedTuple):
    """How closely to look at a stretch: its windows, and the blocks between which to cut."""

    sampling: Sampling
    blocks: int


def segment_stretch(
    signal: Signal, cycle: Cycle, effort: Effort, sensitivity: float, count: int | None = None
) -> Found:
    """Return the changes that pay their penalty, or else the best `count` of them."""
    views = link_views(signal, cycle, effort.sampling)
    if not views:
        return NOTHING
    # Blocks hold equal numbers of windows, so a gap takes up none of them.
    middles = views[-1].middles
    blocks = min(max(effort.blocks, 2 * (count or 0)), len(middles) // _WINDOWS_PER_BLOCK)
    places = middles[np.arange(blocks + 1) * (len(middles) - 1) // blocks]
    places[0], places[-1] = 0, signal.length
    least = max(_LEAST_LENGTH, 2 * cycle.quickest)
    costs = np.where(places - places[:, None] < least, np.inf, -gain_table(views, places))
    penalty = _PENALTY * math.log(len(middles))
    if count is None and not _could_pay(costs, penalty / sensitivity):
        return NOTHING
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
        splits = np.unique(np.linspace(first, last, _FINE_PLACES).astype(np.int64))
        edges[inner], gains[inner - 1] = _best_split(views, start, splits, end)
    return Found(edges[1:-1], gains / penalty)


def _could_pay(costs: Floats, penalty: float) -> bool:
    """Rule out most stretches at a glance: for a change, some segment must gain half a penalty."""
    return bool(costs.min() < -penalty / 2)


def _best_split(views: list[Links], start: int, splits: Integers, end: int) -> tuple[int, float]:
    """Return the best of the `splits` of a segment, and what it gains."""
    table = gain_table(views, np.concatenate([[start], splits, [end]]))
    gains = table[0, 1:-1] + table[1:-1, -1] - table[0, -1]
    return int(splits[gains.argmax()]), float(gains.max())
