"""Tell a steady cycle, whose swings are no changes, from steps that happen to come regularly."""

import math
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import uniform_filter1d

from undula.base.arrays import Booleans, Floats, Integers
from undula.detect.signal import Signal
from undula.detect.windows import usable_starts

_MOST_SAMPLES = 1 << 20
_LEAST_SWING = 0.25
_CERTAIN_SWING = 0.9
_ABRUPT = 0.8
_DROWNING = 2.0
# Levels that alternate faster than this are a square wave.
_LEAST_PERIOD_OF_STEPS = 100


class Cycle(NamedTuple):
    """A period in samples, about what share of the variance repeats, and any quicker period."""

    period: int
    swing: float
    quickest: int


NO_CYCLE = Cycle(0, 0.0, 0)


def main_cycle(signal: Signal) -> Cycle:
    """Return the cycle of the channel that has the clearest one."""
    cycles = [_cycle(*channel) for channel in zip(*signal.between(0, _MOST_SAMPLES), strict=True)]
    return max(cycles, key=lambda cycle: cycle.swing)


def are_steps(signal: Signal, indices: Integers, period: int) -> bool:
    """Tell whether the cycle is nothing but abrupt changes of level at `indices`."""
    if period < _LEAST_PERIOD_OF_STEPS:
        return False
    edges = np.concatenate([[0], indices, [signal.length]])
    lengths = np.diff(edges)
    running = np.pad(signal.values.cumsum(axis=1), ((0, 0), (1, 0)))
    levels = np.diff(running[:, edges]) / lengths
    # Next to a step, the level has already moved all the way; on a smooth swing it has not.
    near = np.maximum(1, np.minimum(lengths[:-1], lengths[1:]) // 4)
    jumps = (
        running[:, indices + near] - 2 * running[:, indices] + running[:, indices - near]
    ) / near
    moves = np.diff(levels)
    abrupt = (jumps * moves).sum() > _ABRUPT * (moves * moves).sum()
    rest = np.where(signal.missing, 0, signal.values - levels.repeat(lengths, axis=1))
    repeats = (rest[:, period:] * rest[:, :-period]).sum() > _LEAST_SWING * (rest * rest).sum()
    return bool(abrupt and not repeats)


def with_levels(signal: Signal, period: int) -> Signal:
    """Add to the channels the mean of each over one cycle, in which a change of level shows.

    Each mean gets white noise that drowns its usual wander from one cycle to the next, so that it
    can be modelled like any other channel.
    """
    levels = uniform_filter1d(signal.values, period)
    missing = np.ones_like(signal.missing)
    generator = np.random.default_rng(1)
    for level, unknown, gaps in zip(levels, missing, signal.missing, strict=True):
        middles = usable_starts(gaps, period) + period // 2
        unknown[middles] = False
        moves = np.abs(np.diff(level[middles[::period]]))
        wander = float(np.median(moves)) * math.sqrt(period) if len(moves) else 0.0
        level += generator.normal(0, _DROWNING * wander, len(level))
    return Signal(np.vstack([signal.values, levels]), np.vstack([signal.missing, missing]))


def _cycle(values: Floats, missing: Booleans) -> Cycle:
    """Find the first lag at which the autocorrelation climbs back about as far as it ever does."""
    if len(values) < 8 or missing.all():
        return NO_CYCLE
    values = np.where(missing, 0, values - values[~missing].mean())
    pairs = _lagged_products(np.where(missing, 0.0, 1.0)) if missing.any() else len(values) - _lags(values)
    covariance = _lagged_products(values) / np.maximum(pairs, pairs[0] / 4)
    if covariance[0] <= 0:
        return NO_CYCLE
    correlation = covariance / covariance[0]
    swings = (correlation - np.minimum.accumulate(correlation)) / 2
    # Bartlett's standard error: a slow series swings widely by chance.
    memory = correlation[: max(1, int(np.argmax((correlation <= 0) | (swings > _LEAST_SWING))))]
    chance = 3 * np.sqrt(2 * (memory @ memory) / np.maximum(pairs, 1))
    swings[swings < np.clip(chance, _LEAST_SWING, _CERTAIN_SWING)] = 0
    if not swings.any():
        return NO_CYCLE
    period = _first_peak(swings, 0.8 * swings.max())
    return Cycle(period, float(swings[period]), _first_peak(swings, 0))


def _first_peak(swings: Floats, least: float) -> int:
    first = int(np.argmax(swings > least))
    return first + int(swings[first : first + first // 2 + 1].argmax())


def _lags(values: Floats) -> Integers:
    return np.arange(len(values) // 2 + 1)


def _lagged_products(values: Floats) -> Floats:
    size = next_fast_len(len(values) * 3 // 2 + 1, real=True)
    products: Floats = irfft(np.abs(rfft(values, size)) ** 2, size)[: len(values) // 2 + 1]
    return products
