"""The scores of one row, and the samples that cause each high score."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_opening

from undula.base.arrays import Booleans, Floats32, Integers
from undula.detect.anomalies.rows import runs_of
from undula.detect.anomalies.stretches import OVERLAP, WidthScores
from undula.detect.anomalies.views import BLOCKS

REGION = 0.7  # An odd region reaches as far as its scores stay above this share of the gate.


class Evidence(NamedTuple):
    """The scores of one row, in units of the gate, at the positions at which it is read.

    Attributes
    ----------
    positions, missing : ndarray
        Where the scores lie on the series' grid, and which of those places are gaps.
    scores : ndarray
        How odd each sample's surroundings are. It stays high for a way around a spike.
    samples : ndarray
        The score of each sample itself: as a spike, a stuck run or an excursion.
    stretches, by_width : ndarray, list of WidthScores
        The scores of windows once the spikes are removed: pooled, and at each width.
    fits : bool
        False if there is a reference, and hardly any of the row resembles it.
    """

    positions: Integers
    missing: Booleans
    scores: Floats32
    samples: Floats32
    stretches: Floats32
    by_width: list[WidthScores]
    fits: bool = True

    def spans(self, gate: float) -> Iterator[tuple[int, int, float]]:
        """Yield each run of anomalous samples: its start and end on the grid, and its score."""
        odd = self.samples > gate
        for start, end in runs_of(self.stretches > REGION * gate):
            is_over = self.stretches[start:end] > gate
            if is_over.any():
                causes = self._narrowed(start, end, gate)
                causes = [run for run in causes if is_over[slice(*run - start)].any()]
                for first, last in causes or start + runs_of(is_over):
                    odd[first:last] = True
        _join_pieces(odd, self.stretches, gate)
        for start, end in _runs_across_gaps(odd, self.missing):
            yield self.positions[start], self.positions[end - 1] + 1, self.scores[start:end].max()

    def _narrowed(self, start: int, end: int, gate: float) -> list[Integers]:
        """Narrow an odd region to its causes, at the narrowest width that scores it strongly.

        A window is odd if any of its samples is, so a cause is a cell whose windows are all odd.
        """
        seen = [
            at_width.least[start // at_width.cell : -(-end // at_width.cell)]
            for at_width in self.by_width
        ]
        best = max(cells.max() for cells in seen)
        cell, cells = next(
            (at_width.cell, cells)
            for at_width, cells in zip(self.by_width, seen, strict=True)
            if cells.max() >= min(best / 2, 2 * gate)
        )
        runs = runs_of(cells >= min(cells.max() / 2, gate), OVERLAP * OVERLAP)
        return list(np.clip((runs + start // cell) * cell, start, end))


def _join_pieces(odd: Booleans, stretches: Floats32, gate: float) -> None:
    """Mark the samples between the pieces of a lasting fault that scores near the gate."""
    for start, end in runs_of(stretches > gate / 2):
        is_high = stretches[start:end] > REGION * gate
        if is_high.mean() > 0.5 and len(runs := start + runs_of(odd[start:end] & is_high)) > 2:
            odd[runs[0, 0] : runs[-1, 1]] = True


def _runs_across_gaps(odd: Booleans, missing: Booleans) -> Integers:
    """Return the runs of odd samples. A gap ends none, unless it is as long as a window.

    Examples
    --------
    >>> odd, missing = np.array([[1, 0, 1, 0, 1, 1], [0, 1, 0, 0, 0, 1]], dtype=bool)
    >>> _runs_across_gaps(odd, missing).tolist()
    [[0, 3], [4, 5]]
    """
    if not missing.any():
        return runs_of(odd)
    is_long = binary_opening(missing, np.ones(BLOCKS))
    kept = np.flatnonzero(~missing | is_long)
    starts, ends = runs_of((odd & ~missing)[kept]).T
    return np.column_stack([kept[starts], kept[ends - 1] + 1])
