"""Link the windows of a stretch to the windows that have the most similar shape."""

import math
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Floats, Integers, Singles
from undula.detect.signal import Signal
from undula.detect.windows import block_means, shapes, spread, usable_starts
from undula.qipf.neighbours import Neighbours, Windows, nearest_by_group

_WIDTHS = (80, 40, 20, 10)
_MOST_COORDINATES = 20
_LEAST_WINDOWS = 40
_FLAT = 1e-4
_GROUPS = 16
_KEPT = 10
# Windows repeat exactly if their squared distance is under this share of a one-sample shift's.
_EXACT = 0.003
_BLUR = 0.5


class Sampling(NamedTuple):
    """How many windows seek neighbours, among how many, and how often a width must fit."""

    windows: int
    centres: int
    widths_needed: int


class Links(NamedTuple):
    """Windows of one width, each with its neighbours and the range of centres that it overlaps."""

    middles: Integers
    centre_middles: Integers
    neighbours: Array
    weights: Floats
    overlap_starts: Integers
    overlap_ends: Integers


def link_views(signal: Signal, period: int, sampling: Sampling) -> list[Links]:
    """Link the windows of each width that fits, widest first, with the channels side by side."""
    gap_shares = signal.missing.mean(axis=1)
    # A channel that is missing far more than the others would blind them.
    present = np.flatnonzero(gap_shares <= gap_shares.min() + 0.25)
    missing = signal.missing[present].any(axis=0)
    zoom = max(1, period // _WIDTHS[0])
    views: list[Links] = []
    exact = False
    for plain_width in _WIDTHS:
        width, size = zoom * plain_width, min(plain_width, _MOST_COORDINATES)
        if sampling.widths_needed * width > signal.length:
            continue
        starts = spread(usable_starts(missing, width), sampling.centres)
        if len(starts) < _LEAST_WINDOWS:
            continue
        means = (block_means(signal.values[number], starts, width, size) for number in present)
        vectors = np.vstack([shapes(channel, _FLAT) for channel in means])
        asked = spread(np.arange(len(starts)), sampling.windows)
        shift = float(np.mean(np.diff(vectors[:size], axis=0) ** 2)) * (size / width) ** 2
        if not exact:
            found = _nearest(vectors, starts, asked, width)
            exact = not views and np.median(found.distances.min(axis=0)) < _EXACT * shift * size
        if exact:
            # An exact cycle slips slowly against the sampling clock. Windows then find their
            # neighbours where the slip is the same, which passes for a change unless blurred.
            noise = np.random.default_rng(0).standard_normal(vectors.shape, dtype=np.float32)
            found = _nearest(vectors + _BLUR * math.sqrt(shift) * noise, starts, asked, width)
        views.append(_links(found, starts[asked], starts, width))
    return views


def _nearest(vectors: Singles, starts: Integers, asked: Integers, width: int) -> Neighbours:
    windows = Windows(vectors[:, asked], starts[asked])
    return nearest_by_group(windows, Windows(vectors, starts), _GROUPS, width)


def _links(found: Neighbours, starts: Integers, centre_starts: Integers, width: int) -> Links:
    """Weight each window's nearest neighbours by a Gaussian kernel as wide as they are spread."""
    exists = np.isfinite(found.distances)
    excess = np.where(exists, found.distances, np.float32(1e30)).T.astype(np.float64, order="C")
    ranked = np.sort(excess)
    excess -= ranked[:, :1]
    bandwidths = ranked[:, _KEPT - 1 : _KEPT] - ranked[:, :1] + 1e-9
    weights = np.exp(-np.minimum(excess / bandwidths, 1)) * (exists.T & (excess <= bandwidths))
    weights /= weights.sum(axis=1, keepdims=True) + 1e-12
    return Links(
        starts + width // 2,
        centre_starts + width // 2,
        found.numbers.T.copy(),
        weights,
        centre_starts.searchsorted(starts - width, "right"),
        centre_starts.searchsorted(starts + width),
    )
