"""Run the kind of change that was asked for, or choose one by the look of the series."""

from itertools import pairwise
from typing import Literal

import numpy as np

from undula.detect.changes.cycles import Cycle, are_steps, main_cycle, with_levels
from undula.detect.changes.noise import noise_model
from undula.detect.changes.pattern import pattern_changes
from undula.detect.changes.scan import segment
from undula.detect.changes.search import Found
from undula.detect.changes.trend import trend_model
from undula.detect.signal import Signal, unit_signal

Kind = Literal["auto", "pattern", "trend", "noise"]

# A shape must recur to be compared: about twenty swings, in samples enough for windows of 40.
_LEAST_FOR_PATTERN = 200
_LEAST_CROSSINGS = 40
_LINGERING = 0.25  # In deviations from the median.
# With fewer samples, or fewer independent ones, an autoregression cannot tell a change from chance.
_LEAST_FOR_NOISE = 100
_LEAST_INDEPENDENT = 20
_CLEAR_CYCLE = 0.6  # A series with this share of its variance in a cycle is slow, but not adrift.
# Within a regime of pattern, a change of another kind must pay its penalty this many times over.
_GLARING = 3.0
# A change of pattern is placed only roughly, so this many samples beside it are left alone.
_UNSURE = 80
# Changes that come closer than this, on average, are the bursts of the pattern itself.
_BURST_SPACING = 600
# Noise accounts for pattern if it shares this much of its changes, and the rest are this strong.
_MOSTLY = 0.7


def search(
    signal: Signal, kind: Kind, sensitivity: float, count: int | None, n_jobs: int | None
) -> list[tuple[Kind, Found]]:
    """Return the kind that answers with its changes, then any that another kind adds."""
    if kind == "trend":
        return [(kind, segment(trend_model(signal), sensitivity, count))]
    cycle = main_cycle(signal)
    wanders = _wanders(signal, cycle)
    if kind == "pattern" or (kind == "auto" and _oscillates(signal, wanders)):
        found = pattern_changes(signal, cycle, sensitivity, count, n_jobs)
        if kind == "auto" and count is None and len(found.indices):
            if not cycle.period and not wanders:
                plainer = _noise_changes(signal, 0, sensitivity, None)
                if _accounts_for(plainer, found):
                    return [("noise", plainer)]
            return [("pattern", found), *_within_regimes(signal, found, sensitivity)]
        # A count forces changes out of any series; one must be real for this kind to answer.
        if kind == "pattern" or (found.strengths >= 1 / sensitivity).any():
            return [("pattern", found)]
    if kind == "auto" and wanders:
        return [("trend", segment(trend_model(signal), sensitivity, count))]
    return [("noise", _noise_changes(signal, cycle.period, sensitivity, count))]


def _noise_changes(signal: Signal, period: int, sensitivity: float, count: int | None) -> Found:
    """Find the changes of noise, taking care that the swings of a cycle are not among them."""
    model = noise_model(signal)
    if period and not are_steps(signal, segment(model, sensitivity, None).indices, period):
        model = noise_model(with_levels(signal, period), period)
    return segment(model, sensitivity, count)


def _accounts_for(noise: Found, pattern: Found) -> bool:
    """Tell whether the changes of pattern are just some of a like set of changes of noise.

    A new autocorrelation also gives windows a new shape, but noise sees it more surely.
    """
    if len(noise.indices) < len(pattern.indices):
        return False
    nearest = ((noise.indices[:-1] + noise.indices[1:]) / 2).searchsorted(pattern.indices)
    is_shared = np.abs(noise.indices[nearest] - pattern.indices) <= _UNSURE
    if is_shared.mean() < _MOSTLY:
        return False
    return bool(np.median(noise.strengths) >= _MOSTLY * np.median(noise.strengths[nearest]))


def _within_regimes(signal: Signal, regimes: Found, sensitivity: float) -> list[tuple[Kind, Found]]:
    """Find glaring changes of noise between those of pattern, which is blind to level and scale."""
    added: list[tuple[Kind, Found]] = []
    for start, end in pairwise([-_UNSURE, *regimes.indices.tolist(), signal.length + _UNSURE]):
        start, end = start + _UNSURE, end - _UNSURE
        if end - start < _LEAST_FOR_PATTERN:
            continue
        values, missing = signal.between(start, end)
        regime = unit_signal(np.where(missing, np.nan, values))
        if len(regime.values) and not _wanders(regime, cycle := main_cycle(regime)):
            found = _noise_changes(regime, cycle.period, sensitivity / _GLARING, None)
            if len(found.indices) <= max(1, (end - start) // _BURST_SPACING):
                added.append(("noise", Found(start + found.indices, found.strengths)))
    return added


def _oscillates(signal: Signal, wanders: bool) -> bool:
    """Tell whether some channel swings about its middle often enough to have a pattern."""
    # A price also crosses its median often, but only while it happens to linger there.
    band = _LINGERING if wanders else 0.0
    swings = 0
    for values in signal.values:
        offsets = values - np.median(values)
        sides = offsets[(offsets <= -band) | (offsets > band)] > 0
        swings = max(swings, int(np.diff(sides).sum()))
    return signal.length >= _LEAST_FOR_PATTERN and swings >= _LEAST_CROSSINGS


def _wanders(signal: Signal, cycle: Cycle) -> bool:
    """Tell whether the series is short, or drifts so slowly that it has few independent values."""
    if cycle.share > _CLEAR_CYCLE:
        return False
    known = [channel[~gaps] for channel, gaps in zip(*signal, strict=True)]
    independent = np.median([np.sum(np.diff(values) ** 2) / 2 for values in known])
    return bool(independent < _LEAST_INDEPENDENT or max(map(len, known)) < _LEAST_FOR_NOISE)
