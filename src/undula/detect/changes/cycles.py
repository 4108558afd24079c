"""Tell a steady cycle, whose swings are no changes, from steps that happen to come regularly."""

import math
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import uniform_filter1d

from undula.base.arrays import Booleans, Floats, Integers
from undula.base.gaps import interpolated
from undula.detect.signal import Signal
from undula.detect.windows import usable_starts

_LEAST_SAMPLES = 8  # Two cycles of four.
_MOST_SAMPLES = 1 << 20  # Bounds the memory of the transforms.
# A swing is near the autocorrelation at a period: a faint one is harmless, a full one certain.
_LEAST_SWING = 0.25
_CERTAIN_SWING = 0.9
_ABRUPT = 0.8  # The share of a step that is made at once; a sine makes about half.
_DROWNING = 2.0  # In multiples of the wander to be drowned.
_SLIP = 0.05  # In samples: less is lost in the error of placing a repeat.
_AS_CLOSE = 0.1  # In shifts by one sample: covers the error of a parabola on a spike.
# Levels that alternate faster than this are a square wave.
_LEAST_PERIOD_OF_STEPS = 100


class Cycle(NamedTuple):
    """A period in samples, about what share of the variance repeats, and any quicker period.

    A cycle `slips` if it repeats all along the series, but not in a whole number of samples.
    """

    period: int
    share: float
    quickest: int
    slips: bool


NO_CYCLE = Cycle(0, 0.0, 0, False)


def main_cycle(signal: Signal) -> Cycle:
    """Return the cycle of the channel that has the clearest one."""
    cycles = [_cycle(*channel) for channel in zip(*signal.between(0, _MOST_SAMPLES), strict=True)]
    return max(cycles, key=lambda cycle: cycle.share)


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
    """Find the lags at which values come close again, after having moved apart."""
    if len(values) < _LEAST_SAMPLES or missing.all():
        return NO_CYCLE
    variance = values[~missing].var()
    if not variance:
        return NO_CYCLE
    differences, pairs = _variogram(values, missing)
    # Unlike an autocorrelation, this ratio is not diluted by a trend or a step.
    widest = np.maximum.accumulate(differences)
    swings = (widest - differences) / (widest + differences + 1e-9 * variance)
    # A slow series swings widely by chance: Bartlett's standard error, or that of a pure cycle.
    correlations = 1 - differences / variance
    memory = correlations[: max(1, int(np.argmax(correlations <= 0)))]
    errors = np.sqrt(np.minimum(2 * (memory @ memory), np.arange(len(pairs)) / 4) / pairs)
    swings[swings < np.clip(3 * errors, _LEAST_SWING, _CERTAIN_SWING)] = 0
    if not swings.any():
        return NO_CYCLE
    period = _first_peak(swings, 0.8 * swings.max())
    share = (widest[period] - differences[period]) / (2 * variance)
    return Cycle(period, float(share), _first_peak(swings, 0), _slips(differences))


def _slips(differences: Floats) -> bool:
    """Place each dip of the variogram by a parabola, and see if the deep ones fall between lags."""
    dips = 1 + np.flatnonzero(np.diff(np.sign(np.diff(differences))) == 2)
    before, at, after = differences[dips + np.array([[-1], [0], [1]])]
    offsets = (before - after) / (2 * (before + after - 2 * at))
    depths = at - (before - after) * offsets / 4
    # A true repeat is closer than the very next sample is, and about as close as any other.
    repeats = depths < min(differences[1], depths.min(initial=np.inf) + _AS_CLOSE * differences[1])
    lasts = (dips[repeats] > len(differences) // 2).any()
    return bool(lasts and np.abs(offsets[repeats]).max() > _SLIP)


def _variogram(values: Floats, missing: Booleans) -> tuple[Floats, Floats]:
    """Return half the mean squared difference at each lag, and how many pairs it rests on."""
    size, lags = next_fast_len(len(values) * 3 // 2 + 1, real=True), len(values) // 2 + 1
    centred = np.where(missing, 0, values - values[~missing].mean())
    known, plain, squared = (rfft(terms, size) for terms in (1.0 - missing, centred, centred**2))
    pairs = np.maximum(irfft(np.abs(known) ** 2, size)[:lags], 1)
    sums = irfft((squared * known.conj()).real - np.abs(plain) ** 2, size)[:lags]
    # Regular gaps leave some lags with too few pairs to say anything.
    differences = np.where(pairs > pairs[0] / 8, np.maximum(sums, 0) / pairs, np.nan)
    differences[0] = 0
    return interpolated(differences), pairs


def _first_peak(swings: Floats, least: float) -> int:
    first = int(np.argmax(swings > least))
    return first + int(swings[first : first + first // 2 + 1].argmax())
