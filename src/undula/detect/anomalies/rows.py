"""One row of a prepared series, in the units in which it is scored."""

import math
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Booleans, Floats, Integers
from undula.detect.quantiles import median, quantiles
from undula.detect.windows import MOST_SAMPLED, RESOLUTION

LEAST_MOVES = 24  # A row that moves less often is a set point, and is meant to stand still.
RARE = 0.01  # The share of samples, at either extreme, that lie outside the usual range.


class Trace(NamedTuple):
    """The finite values of one row, and where they only bridge a gap."""

    values: Floats
    missing: Booleans

    def at(self, positions: Integers) -> "Trace":
        """Keep some positions."""
        return Trace(self.values[positions], self.missing[positions])

    def known(self) -> Floats:
        """Return the values without the gaps."""
        return self.values[~self.missing]


class ScaledRow(NamedTuple):
    """A row at unit scale.

    Attributes
    ----------
    values, missing : ndarray
        The values, and where they only bridge a gap.
    soft_clipped : ndarray
        The values, with those far outside the usual range compressed by arsinh, so that a glitch
        does not dwarf all else.
    mean_step, least_step : float
        The mean step of the soft-clipped values, and the smallest that was recorded.
    scale : float
        What the values were divided by.
    """

    values: Floats
    missing: Booleans
    soft_clipped: Floats
    mean_step: float
    least_step: float
    scale: float


def least_step_of(trace: Trace) -> float:
    """Return the smallest step of a row as it was recorded, or 0 if it seldom moves."""
    steps = np.abs(np.diff(trace.known()))
    return float(steps[steps > 0].min()) if np.count_nonzero(steps) >= LEAST_MOVES else 0.0


def unit_rows(usual: Trace, *others: Trace, least_step: float | None = None) -> list[ScaledRow]:
    """Scale some traces by the centre and spread of the first.

    One that has been mended no longer shows its `least_step`, so that can be given.
    """
    known = usual.known()
    low, middle, high = quantiles(known, RARE, 0.5, 1 - RARE)

    # Gaussian extremes stay as they are, since a bend in smooth noise would look like a spike.
    reach = (high - low) or 1.0
    low, high = low - (high - low) / 2, high + (high - low) / 2

    def soft_clip(values: Floats) -> Floats:
        soft_clipped = values.copy()
        beyond = np.flatnonzero((values < low) | (values > high))
        edge = np.clip(values[beyond], low, high)
        soft_clipped[beyond] = edge + reach * np.arcsinh((values[beyond] - edge) / reach)
        return soft_clipped

    known = soft_clip(known)
    steps = np.abs(np.diff(known))
    least_step = least_step_of(usual) if least_step is None else least_step
    # A row of rare counts is nearly constant, so each count would stand out. Dither it: add noise
    # until its deviation is half of its smallest step.
    bottom, top = quantiles(known[:: 1 + len(known) // MOST_SAMPLED], 0.1, 0.9)
    bulk = known.clip(bottom, top)
    dither = math.sqrt(max(0.0, least_step**2 / 4 - bulk.var()))
    scale = math.hypot(known.std(), dither) if steps.any() else RESOLUTION
    mean_step = (float(steps.mean()) + dither) / scale if steps.any() else 1.0
    rng, rows = np.random.default_rng(0), []
    for values, missing in (usual, *others):
        centre = rng.normal(middle, dither, len(values)) if dither else middle
        raw, soft_clipped = (values - centre) / scale, (soft_clip(values) - centre) / scale
        rows.append(
            ScaledRow(
                raw, missing, soft_clipped, mean_step, 0.0 if dither else least_step / scale, scale
            )
        )
    return rows


def reading_positions(missing: Booleans) -> Integers:
    """Return the positions at which a row is read, or would be but for a gap.

    A channel that is logged less often than the others is then scored as if it stood alone.

    Examples
    --------
    >>> reading_positions(np.array([0, 1, 0, 1, 0, 1, 1, 1, 0], dtype=bool))
    array([0, 2, 4, 6, 8])
    """
    known = np.flatnonzero(~missing)
    if len(known) in (1, len(missing)) or (pace := int(median(np.diff(known)))) == 1:
        return np.arange(len(missing))
    counts = np.maximum(1, np.round(np.diff(known, append=known[-1]) / pace)).astype(np.int64)
    nth = np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts)
    return np.asarray(known.repeat(counts) + pace * nth)


def runs_of(flags: Booleans, bridged: int = 0) -> Integers:
    """Return the start and end of each run of flags, joining those at most `bridged` apart.

    Examples
    --------
    >>> runs_of(np.array([1, 0, 1, 0, 0, 1], dtype=bool), bridged=1).tolist()
    [[0, 3], [5, 6]]
    """
    at = np.flatnonzero(flags)
    is_cut = np.ones(len(at) + 1, dtype=bool)  # Before each flag, and after the last.
    is_cut[1:-1] = at[1:] - at[:-1] > bridged + 1
    return np.array([at[is_cut[:-1]], at[is_cut[1:]] + 1]).T
