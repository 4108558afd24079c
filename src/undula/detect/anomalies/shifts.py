"""Find the runs of a short curve that leave its usual level, and come back to it."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from undula.base.arrays import Floats
from undula.detect.cycle import cycle_of
from undula.detect.quantiles import median, quantile


class Shift(NamedTuple):
    """A run of points, its level less the `usual` one, and that contrast over the gate."""

    start: int
    end: int
    usual: float
    contrast: float
    ratio: float


def shifts_of(
    means: Floats, width: int, least: float, scale: Callable[[Floats], Floats] = np.asarray
) -> list[Shift]:
    """Return the most runs that each lie five times as far off as the curve wanders besides.

    The curve is some `means` of blocks, smoothed over about `width` of them and put on a `scale`.
    A contrast under `least` does not count.

    Examples
    --------
    >>> means = np.random.default_rng(0).normal(np.repeat([0, 9, 0, -9, 0], [30, 5, 20, 9, 40]))
    >>> sorted(shift[:2] for shift in shifts_of(means, 1, 0))
    [(30, 35), (55, 64)]
    """
    # A bell leaves less of a cycle than a running mean does.
    curve = scale(gaussian_filter1d(means, width / 3, radius=width - 1))
    blur, is_usual = (width + 1) // 2, np.ones(len(curve), bool)
    runs, levels, rests, shifts = list[tuple[int, int]](), [], [], []
    for start, end in _far_runs(curve - median(curve), width):
        runs.append((start, end))
        is_usual[max(0, start - blur) : end + blur] = False
        # The more often a state comes, the rarer it must be in all, or it is a usual one.
        share = sum(last - first for first, last in runs) / len(curve)
        if share >= 1 / (1 + len(runs)) or is_usual.sum() < 4 * width:
            break
        levels.append(median(curve[start:end]))
        rests.append(curve[start + blur : end - blur] - levels[-1])
        usual = float(curve[is_usual].mean())
        wander = math.sqrt(np.mean(np.concatenate([curve[is_usual] - usual, *rests]) ** 2))
        gate = math.hypot(_as_rare(5, means[is_usual]) * wander, least)
        if all(abs(level - usual) > gate for level in levels):
            both = zip(runs, np.subtract(levels, usual).tolist(), strict=True)
            shifts = [Shift(*run, usual, contrast, abs(contrast) / gate) for run, contrast in both]
    return [] if len(shifts) > 1 and _are_a_cycle(shifts, curve) else shifts


def _as_rare(deviations: float, values: Floats) -> float:
    """Widen a limit about as Student's t does: values that drift hold few independent ones."""
    squares = np.diff(values) @ np.diff(values)
    freedom = squares / (2 * values.var()) if squares else len(values)  # By von Neumann's ratio.
    return float(deviations * (1 + (deviations**2 + 1) / (4 * freedom)))


def _are_a_cycle(shifts: list[Shift], curve: Floats) -> bool:
    period = cycle_of(curve, np.zeros(len(curve), bool)).period
    return all(period > shift.end - shift.start for shift in shifts)


def _far_runs(deviations: Floats, width: int) -> Iterator[tuple[int, int]]:
    """Yield the runs that lie beyond half of their own height, the highest first.

    They end with one that reaches either end of the curve, which is a change and no anomaly.
    """
    lowest, highest = (one(deviations, width + 1) for one in (minimum_filter1d, maximum_filter1d))
    heights = np.maximum(lowest, -highest)  # What is held for longer than a spike is smeared.
    least = 5 * quantile(abs(deviations), 0.25)  # Low, since nearly half may be shifted.
    while heights[peak := int(heights.argmax())] > least:
        is_near = np.sign(deviations[peak]) * deviations <= heights[peak] / 2
        before, after = is_near[peak::-1], is_near[peak:]
        if not (before.any() and after.any()):
            return
        start, end = peak + 1 - int(before.argmax()), peak + int(after.argmax())
        heights[max(0, start - width) : end + width] = 0
        yield start, end
