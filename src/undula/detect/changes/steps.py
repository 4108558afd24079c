"""Find, place and score large steps of level, by medians."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from undula.base.arrays import Floats
from undula.detect.changes.partition import LEAST_LENGTH, Found
from undula.detect.changes.rows import Rows
from undula.detect.seasons.units import Units

_CLEAR = 4.0  # In robust deviations. Hardly a sample is then nearer to the other side's level.
_LARGEST_STEP = 20.0  # In robust deviations. Larger steps are ranked only by how long they last.


def _step_and_spread(before: Floats, after: Floats) -> tuple[float, float, float]:
    """Return the medians of two segments, and the spread about them of the noisier."""
    levels = [float(np.median(side)) for side in (before, after)]
    spreads = [np.median(abs(side - at)) for side, at in zip((before, after), levels, strict=True)]
    return levels[0], levels[1], 1.4826 * float(max(spreads))


def with_large_steps(found: Found, rows: Rows, least_length: int, sensitivity: float) -> Found:
    """Add the steps that dwarf a row's usual moves of level, in place of any changes near them.

    Neighbours ignore size, and an outline draws a line through stairs, so both can miss a shutdown.
    """
    width, steps = max(15, rows.length // 50, least_length) | 1, dict[int, float]()
    for values, missing in zip(rows.values, rows.missing, strict=True):
        known = np.flatnonzero(~missing)
        for row, size in _large_steps(values[known], width, least_length // 2, sensitivity):
            if all(abs(known[row] - other) > width // 2 for other in steps):
                steps[int(known[row])] = size
    kept = dict(steps)
    for index, strength in zip(found.indices.tolist(), found.strengths.tolist(), strict=True):
        near = [step for step in steps if abs(step - index) <= width]
        place = min(near, key=lambda step: abs(step - index), default=index)
        kept[place] = max(kept.get(place, 0), strength)
    indices = sorted(kept)
    return Found(np.array(indices, np.int64), np.array([kept[at] for at in indices], np.float64))


def _large_steps(
    values: Floats, width: int, period: int, sensitivity: float
) -> Iterator[tuple[int, float]]:
    """Yield the row and the strength of each, from the medians of `width` values on each side."""
    if len(values) < 6 * width:
        return
    # A cycle is averaged out first, or the median of a square wave would leap between its levels.
    levels = median_filter(uniform_filter1d(values, period or 1), width)[width // 2 : -(width // 2)]
    moves = levels[width:] - levels[:-width]
    usual = 1.4826 * np.median(abs(moves))
    for sign in (1, -1) if usual else ():
        sizes = sign * moves / (usual * _LARGEST_STEP / 2)
        while sizes[at := int(sizes.argmax())] * sensitivity > 1:
            row = sharpened(values, at, at + width, at + 2 * width)
            before, after = values[max(0, row - width) : row], values[row : row + width]
            old, new, spread = _step_and_spread(before, after)
            if abs(new - old) > _CLEAR * spread:
                yield row, float(sizes[at])
            sizes[max(0, at - width) : at + width] = 0


def sharpened(values: Floats, start: int, rough: int, end: int) -> int:
    """Move a clear step to the place that leaves the least absolute error. NaN is a gap.

    Examples
    --------
    >>> sharpened(np.repeat([0.0, 1.0], 20), 0, 23, 40)
    20
    """
    known = start + np.flatnonzero(~np.isnan(values[start:end]))
    split = int(known.searchsorted(rough))
    if not 0 < split < len(known):
        return rough
    old, new, spread = _step_and_spread(values[known[:split]], values[known[split:]])
    near = known[(split + 1) // 2 : (split + len(known)) // 2 + 1]
    if abs(new - old) <= _CLEAR * spread:
        leap = _lone_leap(np.sign(new - old) * values[known])
        return int(known[leap]) if leap and known[leap] in near else rough
    advantage = abs(values[near] - new) - abs(values[near] - old)
    return int(near[(np.cumsum(advantage) - advantage).argmax()])


def _lone_leap(values: Floats) -> int:
    """Return where a rise dwarfs every other move, as a small step in slow swings does; or 0."""
    moves = np.diff(values)
    is_alone = len(moves) > LEAST_LENGTH and moves.max() > 2 * np.partition(abs(moves), -2)[-2]
    return int(moves.argmax()) + 1 if is_alone else 0


def step_strength(values: Floats, start: int, change: int, end: int) -> float:
    """Return a step's robust two-sample statistic, over about the most that noise would give.

    What is never negative is compared by its ratios, so a fall to nothing outranks a doubling.
    """
    values = Units.of(values).scaled(values)
    before, after = (side[~np.isnan(side)] for side in (values[start:change], values[change:end]))
    if not (len(before) and len(after)):
        return 0.0
    old, new, spread = _step_and_spread(before, after)
    size = abs(new - old) / max(spread, abs(new - old) / _LARGEST_STEP, 1e-300)
    return size / math.sqrt((1 / len(before) + 1 / len(after)) * 8 * math.log(len(values)))
