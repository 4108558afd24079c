"""Noise that grows with a level, which would pass for a change of spread as that level moves.

The logarithm evens out noise in proportion to the level, and the square root that of counts. Both
bend a steady rise, so that is taken out too.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from undula.base.arrays import Floats
from undula.detect.preparation.growth import (
    BLOCKS,
    FLOOR,
    LEAST_SAMPLES,
    growth_rate,
    is_growing,
    without_growth,
)
from undula.detect.preparation.scale import usual_range

Curve = Literal["", "growth", "line"]


class Law(NamedTuple):
    """Noise grows by a `power` of the level, 0, 0.5 or 1. The level may follow a steady `curve`."""

    power: float = 0.0
    curve: Curve = ""

    def note(self, subject: str) -> str:
        """Say what was done to a channel whose noise grows."""
        if self == (1, "growth"):
            kind = "steady growth or decay by a percentage"
            return f"Took {subject} for {kind}, and used its ratio to that."
        scale = "logarithm" if self.power == 1 else "square root"
        rest = ", less its steady trend" if self.curve else ""
        return f"Used the {scale} of {subject}{rest}, since its noise grows with its level."

    def evened(self, values: Floats, elapsed: Floats) -> Floats:
        """Return values whose noise is even, and whose level no longer follows the curve."""
        if not self.power:
            return values
        if self == (1, "growth"):
            # Of an exact curve only rounding errors are left, and those are no signal.
            return without_growth(values, elapsed).round(11)
        known = values > 0
        if not known.any():
            return 0 * values
        curve = np.full(len(values), values[known].min())
        if self.curve:
            levels, moments = _blocks(values[known], elapsed[known])
            curve = _fitted(self.curve, levels, moments, elapsed)
        if self.power == 1:
            # Near zero, a line is too uncertain for a ratio to it.
            shift = FLOOR * curve.max() * bool(self.curve)
            return np.asarray(
                np.log(np.maximum(values + shift, FLOOR * curve)) - np.log(curve + shift)
            )
        return np.asarray(np.sqrt(values.clip(0)) - bool(self.curve) * np.sqrt(curve))


def guess_law(known: Floats, elapsed: Floats) -> Law:
    """Guess from the values of a channel, without its gaps, and from their times.

    Examples
    --------
    >>> elapsed, generator = np.arange(900.0), np.random.default_rng(0)
    >>> guess_law(generator.poisson(20 + elapsed), elapsed)
    Law(power=0.5, curve='line')
    >>> guess_law(np.exp(generator.normal(0, 0.03, 900).cumsum()), elapsed)
    Law(power=1.0, curve='')
    >>> guess_law(generator.normal(20 + elapsed), elapsed)
    Law(power=0.0, curve='')
    """
    if len(known) < LEAST_SAMPLES:
        return Law()
    law = Law()
    # A zero may be an outage, and so says nothing of the level.
    if usual_range(known)[0] >= 0 and np.count_nonzero(positive := known > 0) >= LEAST_SAMPLES:
        levels, moments = _blocks(known[positive], elapsed[positive])
        logs = np.log(levels)
        # Noise or a cycle is no nearer to its last level than to its mean, and keeps its scale.
        if np.mean(np.diff(logs) ** 2) < 0.75 * logs.var():
            around = np.interp(elapsed[positive], moments, levels / levels.max())
            power = _power(known[positive] / levels.max(), around)
            law = Law(power, _steady_curve(levels, moments, power)) if power else law
    return Law(1.0, "growth") if law.power != 0.5 and is_growing(known, elapsed) else law


def _power(values: Floats, levels: Floats) -> float:
    """Choose the power of the levels that scales the noise best, as Box and Cox (1964) do."""
    bends, levels = np.diff(values, 2), levels[1:-1]  # Unlike steps, these ignore a slope.
    # The bends of noise turn at random or alternate. Those of a smooth curve keep their sign.
    if np.median(abs(bends)) < 1e-6 or np.mean(bends[1:] * bends[:-1] > 0) > 0.6:
        return 0.0
    bends = np.minimum(abs(bends), BLOCKS * usual_range(abs(bends))[1])  # So no glitch decides.
    levels = levels / np.exp(np.log(levels).mean())
    # A power of 2 is no law of a series, but a regime that happens to be higher and noisier.
    powers = 0.0, 0.5, 1.0, 2.0
    costs = np.array([_deviance(bends / levels**power) for power in powers])
    # The root suits counts, which are noise about a level and no walk: their steps mostly turn.
    steps = np.diff(values)
    for_root = 6 if np.mean(steps[1:] * steps[:-1] > 0) < 0.42 else np.inf
    best = powers[np.argmin(costs + np.array([0, for_root, 4, 4]))]
    return best if best <= 1 else 0.0


def _deviance(sizes: Floats) -> float:
    """Return the deviance of errors whose density is exp(-sqrt(size)), so that no edges decide.

    Their scale may change once, at a price, since that change may be the one to find.
    """
    sums, count = np.sqrt(sizes).cumsum(), len(sizes)
    splits = np.arange(1, 3 * BLOCKS) * count // (3 * BLOCKS)
    sides = (sums[splits - 1], splits), (sums[-1] - sums[splits - 1], count - splits)
    parted = sum(4 * length * np.log(total / length + 1e-12) for total, length in sides)
    return float(min(4 * count * np.log(sums[-1] / count), np.min(parted) + 3 * BLOCKS))


def _steady_curve(levels: Floats, moments: Floats, power: float) -> Curve:
    """Return the curve that takes out most of the levels' moves, if any takes out half."""
    scale = np.log if power == 1 else np.sqrt
    curves: tuple[Curve, ...] = "line", "growth"
    rests = [scale(levels) - scale(_fitted(curve, levels, moments, moments)) for curve in curves]
    # Sums of absolute moves, to which a jump adds the same with any curve.
    plain, *moves = (abs(rest[3:] - rest[:-3]).sum() for rest in (scale(levels), *rests))
    return curves[np.argmin(moves)] if min(moves) < plain / 2 else ""


def _fitted(curve: Curve, levels: Floats, moments: Floats, elapsed: Floats) -> Floats:
    """Fit a positive curve to some levels, by their relative errors."""
    least = FLOOR * abs(levels).max() / BLOCKS or FLOOR
    levels = median_filter(np.maximum(levels, least), 3, mode="nearest")  # So no dip decides.
    if len(levels) < 2:
        return np.full(len(elapsed), levels[0])
    if curve == "growth":
        slope = growth_rate(levels, moments)
        return np.asarray(np.exp(np.median(np.log(levels) - slope * moments) + slope * elapsed))
    terms = np.vander(moments, 2) * (least / levels)[:, None]
    slope, start = least * np.linalg.lstsq(terms, np.ones(len(levels)), rcond=None)[0]
    return np.asarray(np.maximum(start + slope * elapsed, least))


def _blocks(known: Floats, elapsed: Floats) -> Floats:
    """Return the median value and time of each of about thirty blocks."""
    size = max(1, len(known) // (3 * BLOCKS))
    both = np.array([known, elapsed])[:, : len(known) // size * size]
    return np.asarray(np.median(both.reshape(2, -1, size), axis=2))
