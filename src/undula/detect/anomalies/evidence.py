"""The scores of one row, and the samples that cause each high score."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_opening

from undula.base.arrays import Booleans, Floats, Floats32, Integers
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
    stretches : ndarray
        The pooled scores of windows, once the spikes are removed.
    searches : list of lists of WidthScores
        Those scores at each width: against the row itself, and against any reference.
    fits : bool
        False if there is a reference, and hardly any of the row resembles it.
    """

    positions: Integers
    missing: Booleans
    scores: Floats32
    samples: Floats32
    stretches: Floats32
    searches: list[list[WidthScores]]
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
        searches = [
            [(one.cell, one.least[start // one.cell : -(-end // one.cell)]) for one in by_width]
            for by_width in self.searches
        ]
        strong = min(max(cells.max() for seen in searches for _, cells in seen) / 2, 2 * gate)
        causes: list[Integers] = []
        widest = np.inf  # The row's own windows must not blur what its reference shows sharply.
        for seen in searches[::-1]:
            if suited := [one for one in seen if one[1].max() >= strong and one[0] <= widest]:
                cell, cells = suited[0]
                widest = cell
                runs = runs_of(cells >= min(cells.max() / 2, gate), OVERLAP * OVERLAP)
                causes += list(np.clip((runs + start // cell) * cell, start, end))
        return causes


class Relation(NamedTuple):
    """Some rows, of which the first follows the others, and by how much it is above their fit."""

    rows: list[int]
    evidence: Evidence
    residuals: Floats


def _join_pieces(odd: Booleans, stretches: Floats32, gate: float) -> None:
    """Mark the samples between the pieces of one fault, where the scores stay near the gate."""
    for start, end in runs_of(stretches > gate / 2):
        is_high = stretches[start:end] > REGION * gate
        pieces = odd[start:end] & is_high
        is_lasting = is_high.mean() > 0.5 and len(runs_of(pieces)) > 2
        # Otherwise only pieces within a window are joined, as is a stretch to its sharp edge.
        for first, last in start + runs_of(pieces, end - start if is_lasting else BLOCKS):
            odd[first:last] = True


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
