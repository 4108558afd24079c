"""Link the windows of a stretch to the windows that have the most similar shape."""

import math
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Floats, Integers, Singles
from undula.detect.changes.cycles import Cycle
from undula.detect.neighbours import Neighbours, Windows, nearest_by_group
from undula.detect.signal import Signal
from undula.detect.windows import block_means, shapes, spread, usable_starts

_WIDTHS = (80, 40, 20, 10)
_MOST_COORDINATES = 20  # The search costs in step with these, and finer detail is mostly noise.
# With less room or fewer windows, too few candidates lie clear of a window's own samples.
_WIDTHS_NEEDED = 5
_LEAST_WINDOWS = 40
_FLAT = 1e-4  # In the channel's deviations: keeps rounding from being blown up into a shape.
# Some groups hold no good match by chance, so only the nearer ones are kept.
_GROUPS = 16
_KEPT = 10
_FAR = np.float32(1e20)  # Stands for the distance in a group that has no admissible centre.
# Windows repeat exactly if their squared distance is under this share of a one-sample shift's.
_EXACT = 0.001
# The windows of two sinusoids span four dimensions, which then hold this share of their variance.
_RANK = 4
_SINUSOIDAL = 0.997
# The noise that blurs them, in shifts by one sample.
_BLUR = 0.8


class Sampling(NamedTuple):
    """How many windows seek neighbours, among how many, and the least cycles that one spans."""

    windows: int
    centres: int
    least_cycles: float


class Links(NamedTuple):
    """Windows of one width, each with its neighbours and the range of centres that it overlaps."""

    middles: Integers
    centre_middles: Integers
    neighbours: Array
    weights: Singles
    overlap_starts: Integers
    overlap_ends: Integers


def link_views(signal: Signal, cycle: Cycle, sampling: Sampling) -> list[Links]:
    """Link the windows of each width that fits, widest first, with the channels side by side."""
    gap_shares = signal.missing.mean(axis=1)
    # A channel that is missing far more than the others would blind them.
    present = np.flatnonzero(gap_shares <= gap_shares.min() + 0.25)
    missing = np.logical_or.reduce(signal.missing[present])
    zoom = max(1, cycle.quickest // _WIDTHS[0])
    views: list[Links] = []
    blur = False
    for plain_width in _WIDTHS:
        width, size = zoom * plain_width, min(plain_width, _MOST_COORDINATES)
        # One width alone may favour short segments, if it is just under a cycle. Two even out.
        if len(views) >= 2 and width < sampling.least_cycles * cycle.quickest:
            break
        if _WIDTHS_NEEDED * width > signal.length:
            continue
        starts = spread(usable_starts(missing, width + cycle.slips), sampling.centres)
        if len(starts) < _LEAST_WINDOWS:
            continue
        reduce = _jittered_means if cycle.slips else block_means
        means = (reduce(signal.values[number], starts, width, size) for number in present)
        by_channel = np.array([shapes(channel, _FLAT) for channel in means])
        vectors = by_channel.reshape(-1, len(starts))
        asked = spread(np.arange(len(starts)), sampling.windows)
        if not blur:
            found = _nearest(vectors, starts, asked, width)
        if not views:
            blur = _blur_needed(by_channel, found, width)
        if blur:
            noise = np.random.default_rng(0).standard_normal(vectors.shape, dtype=np.float32)
            noise *= _BLUR * math.sqrt(_shift_distance(by_channel, width))
            found = _nearest(vectors + noise, starts, asked, width)
        views.append(_links(found, starts[asked], starts, width))
    return views


def _jittered_means(values: Floats, starts: Integers, width: int, size: int) -> Floats:
    """Start each window a random part of a sample late, which hides how a cycle has slipped."""
    early, late = (block_means(values, starts + delay, width, size) for delay in (0, 1))
    return early + np.random.default_rng(0).random(len(starts)) * (late - early)


def _blur_needed(by_channel: Singles, found: Neighbours, width: int) -> bool:
    """Tell whether the windows repeat almost exactly, or are those of one or two sinusoids.

    Such a cycle slips slowly against the sampling clock. Its windows then find their neighbours
    where the slip is the same, which passes for a change unless noise blurs it.
    """
    usual = np.median(found.distances.min(axis=0)) / math.prod(by_channel.shape[:2])
    if usual < _EXACT * _shift_distance(by_channel, width):
        return True
    variances = np.linalg.eigvalsh(by_channel @ by_channel.mT)
    return bool(variances[:, -_RANK:].sum() > _SINUSOIDAL * variances.sum())


def _shift_distance(by_channel: Singles, width: int) -> float:
    """Return the squared distance, in each coordinate, that a shift by one sample makes."""
    block = width / by_channel.shape[1]
    return float(np.mean(np.diff(by_channel, axis=1) ** 2) / block**2)


def _nearest(vectors: Singles, starts: Integers, asked: Integers, width: int) -> Neighbours:
    windows = Windows(vectors[:, asked], starts[asked])
    return nearest_by_group(windows, Windows(vectors, starts), _GROUPS, width)


def _links(found: Neighbours, starts: Integers, centre_starts: Integers, width: int) -> Links:
    """Weight each window's nearest neighbours by a Gaussian kernel as wide as they are spread."""
    distances = np.minimum(found.distances, _FAR).T.copy()
    ranked = np.sort(distances)
    nearest, farthest = ranked[:, :1], ranked[:, _KEPT - 1 : _KEPT]
    excess = (np.minimum(distances, farthest) - nearest) / (farthest - nearest + np.float32(1e-9))
    weights = np.exp(-excess) * ((distances <= farthest) & (distances < _FAR))
    weights /= weights.sum(axis=1, keepdims=True) + np.float32(1e-12)
    return Links(
        starts + width // 2,
        centre_starts + width // 2,
        found.numbers.T.copy(),
        weights,
        centre_starts.searchsorted(starts - width, "right"),
        centre_starts.searchsorted(starts + width),
    )
