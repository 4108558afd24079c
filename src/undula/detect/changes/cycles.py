"""Tell a steady cycle, whose swings are no changes, from steps that happen to come regularly."""

from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from undula.base.arrays import Floats, Integers
from undula.detect.signal import Signal

_MOST_SAMPLES = 1 << 20
_LEAST_SWING = 0.25
_CERTAIN_SWING = 0.9
_ABRUPT = 0.8


class Cycle(NamedTuple):
    """A period in samples, and about what share of the variance repeats with it."""

    period: int
    swing: float


NO_CYCLE = Cycle(0, 0.0)


def main_cycle(signal: Signal) -> Cycle:
    """Return the cycle of the channel that has the clearest one."""
    cycles = [_cycle(*channel) for channel in zip(*signal.between(0, _MOST_SAMPLES), strict=True)]
    return max(cycles, key=lambda cycle: cycle.swing)


def are_steps(signal: Signal, indices: Integers, period: int) -> bool:
    """Tell whether the cycle is nothing but abrupt changes of level at `indices`."""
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


def _cycle(values: Floats, missing: np.ndarray) -> Cycle:
    """Find the first lag at which the autocorrelation climbs back about as far as it ever does."""
    if len(values) < 8 or missing.all():
        return NO_CYCLE
    values = np.where(missing, 0, values - values[~missing].mean())
    pairs = _lagged_products(1.0 - missing) if missing.any() else len(values) - _lags(values)
    covariance = _lagged_products(values) / np.maximum(pairs, pairs[0] / 4)
    if covariance[0] <= 0:
        return NO_CYCLE
    correlation = covariance / covariance[0]
    swings = (correlation - np.minimum.accumulate(correlation)) / 2
    # Bartlett's standard error: a slow series swings widely by chance.
    memory = correlation[: max(1, int(np.argmax(correlation <= 0)))]
    chance = 3 * np.sqrt(2 * (memory @ memory) / np.maximum(pairs, 1))
    swings[swings < np.clip(chance, _LEAST_SWING, _CERTAIN_SWING)] = 0
    if not swings.any():
        return NO_CYCLE
    first = int(np.argmax(swings > 0.8 * swings.max()))
    period = first + int(swings[first : first + first // 3 + 1].argmax())
    return Cycle(period, float(swings[period]))


def _lags(values: Floats) -> Integers:
    return np.arange(len(values) // 2 + 1)


def _lagged_products(values: Floats) -> Floats:
    size = next_fast_len(len(values) * 3 // 2 + 1, real=True)
    products: Floats = irfft(np.abs(rfft(values, size)) ** 2, size)[: len(values) // 2 + 1]
    return products
