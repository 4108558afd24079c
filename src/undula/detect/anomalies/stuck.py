"""Find a stuck sensor: a row that stands still for far longer than it usually does.

Nearest neighbours miss this, since a flat window lies at the centre of a cloud of noisy ones.
"""

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.detect.anomalies.rows import LEAST_MOVES, Trace
from undula.detect.quantiles import median

_STILL = 0.05  # A step is still if it is at most this share of the usual step.


def stuck_scores(row: Trace) -> Floats:
    """Score each sample by the length of its still run, where 1 is the longest that is credible."""
    known = row.known()
    steps = np.abs(np.diff(known))
    scores = np.zeros(len(row.values))
    if np.count_nonzero(steps) >= LEAST_MOVES:
        runs = _runs(known, still=_STILL * median(steps[steps > 0]))
        credible = longest_credible(runs)
        by_run = np.where(2 * runs > credible, np.log2(1 + runs / credible), 0)
        scores[~row.missing] = by_run.repeat(runs)
    return scores


def longest_credible(runs: Integers) -> int:
    """Return four times a long run's length. The longest few are skipped, as they may be faults."""
    rank = min(2 + len(runs) // (2 * LEAST_MOVES), 6, len(runs))
    return 4 * max(2, int(np.partition(runs, -rank)[-rank]))


def _runs(values: Floats, still: float) -> Integers:
    """Return the lengths of the runs into which the steps larger than `still` cut the values."""
    moves = np.flatnonzero(np.abs(np.diff(values)) > still) + 1
    return np.diff(moves, prepend=0, append=len(values))
