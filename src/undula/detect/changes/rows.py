"""The rows of a prepared series that could hold a change, with their glitches clipped."""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Booleans, Floats, Integers
from undula.detect.drift import pieces_of, steady_rise, steady_slope
from undula.detect.preparation import Prepared
from undula.detect.preparation.scale import usual_range
from undula.detect.windows import SECTIONS

# More rows than this would dilute a change in a few of them, and take longer.
_MOST_ROWS = 10


class Rows(NamedTuple):
    """Rows x positions of values at unit scale, where they only bridge a gap, and the times."""

    values: Floats
    missing: Booleans
    elapsed: Floats

    @property
    def length(self) -> int:
        """The number of positions."""
        return len(self.elapsed)

    def between(self, start: int, end: int) -> "Rows":
        """Return a stretch of the rows, without copying it."""
        return Rows(self.values[:, start:end], self.missing[:, start:end], self.elapsed[start:end])

    def only(self, chosen: Integers | Booleans) -> "Rows":
        """Return some of the rows."""
        return Rows(self.values[chosen], self.missing[chosen], self.elapsed)


def searched_rows(prepared: Prepared, keep_exact: bool = False) -> Rows:
    """Leave out the rows that are constant or follow one rule exactly, and clip glitches."""
    rows = Rows(prepared.values, prepared.missing, prepared.elapsed).only(prepared.varies)
    if not keep_exact:
        rows = rows.only(
            np.array([not _is_exact(*row) for row in zip(*rows[:2], strict=True)], bool)
        )
    for values, missing in zip(*rows[:2], strict=True):
        values[:] = _unrounded(cut_back(values, missing), missing, rows.elapsed)
    return rows


def _unrounded(values: Floats, missing: Booleans, elapsed: Floats) -> Floats:
    """Dither a steady rise that is rounded so coarsely that it comes in stairs."""
    steps = abs(np.diff(values[~missing]))
    if 2 * np.count_nonzero(steps) < len(steps) and steady_slope(values, missing, elapsed):
        return np.random.default_rng(0).normal(values, steps[steps > 0].min() / 2)
    return values


def cut_back(values: Floats, missing: Booleans | None = None) -> Floats:
    """Clip values to their usual range, widened by its own span on each side. NaN stays."""
    known = values[~(np.isnan(values) if missing is None else missing)]
    low, high = usual_range(known) if len(known) else (0.0, 0.0)
    return np.clip(values, 2 * low - high, 2 * high - low) if low < high else values


def _is_exact(values: Floats, missing: Booleans) -> bool:
    """Tell a line or a sinusoid: each sample follows from the two before it."""
    known = values[~missing]
    if len(known) < 8:
        return False
    variances = np.linalg.eigvalsh(np.cov([known[2:], known[1:-1], known[:-2]]))
    return bool(variances[0] <= 1e-13 * variances[-1])


def most_changing(rows: Rows) -> Rows:
    """Keep the `_MOST_ROWS` rows that look least stationary."""
    if len(rows.values) <= _MOST_ROWS:
        return rows
    return rows.only(np.sort(np.argsort(unsteadiness(rows))[-_MOST_ROWS:]))


def unsteadiness(rows: Rows) -> Floats:
    """Return a quick measure of how far each row's level, spread or roughness moves.

    It is their deviation over all pieces of the row, over the mean step between adjacent pieces.
    """
    scores = []
    for values in rows.values:
        pieces = pieces_of(values, min(2 * SECTIONS, rows.length // 2))
        summaries = np.array([pieces.mean(1), pieces.std(1), np.abs(np.diff(pieces)).mean(1)])
        usual = np.abs(np.diff(summaries)).mean(axis=1)
        scores.append(np.max(summaries.std(axis=1) / (usual + 1e-9)))
    return np.array(scores)


def redundancy(values: Floats) -> float:
    """Return how many rows are in effect copies of one, since copies multiply a chance gain."""
    steps = np.diff(values, axis=1, prepend=values[:, :1])
    steps /= np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), np.finfo(float).tiny)
    return max(1.0, float(((steps @ steps.T) ** 2).sum(axis=1).max()))


def without_drift(rows: Rows, period: int) -> Rows:
    """Take out the slope of each row that climbs or falls at one rate in most of its pieces."""
    values = rows.values.copy()
    for row, missing in zip(values, rows.missing, strict=True):
        if (rise := steady_rise(row, missing, rows.elapsed, period)).any():
            row -= rise
            row /= row.std() or 1.0
    return rows._replace(values=values)
