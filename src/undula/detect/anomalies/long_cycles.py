"""Compare windows that suit a long cycle, of which even the widest would see only a part."""

import numpy as np

from undula.detect.anomalies.rows import ScaledRow, Trace, unit_rows
from undula.detect.anomalies.stretches import WIDTHS, WidthScores, window_scores
from undula.detect.windows import means_between


def long_cycle_scores(
    row: ScaledRow, reference: ScaledRow | None, period: int, gate: float, n_jobs: int | None
) -> list[WidthScores]:
    """Score a row as `window_scores` does, thinned until the narrowest window is half a period."""
    if 2 * period < WIDTHS[-1]:
        return []
    size = period // (2 * WIDTHS[0])
    traces = [_thinned(one, size) for one in (reference, row) if one]
    if any(trace.missing.all() for trace in traces):
        return []
    rows = unit_rows(*traces)
    by_width = window_scores(rows[-1], reference and rows[0], gate, n_jobs)
    return [one._replace(cell=one.cell * size) for one in by_width]


def _thinned(row: ScaledRow, size: int) -> Trace:
    """Return the means of blocks. One that is mostly missing is a gap."""
    edges = np.append(np.arange(0, len(row.values), size), len(row.values))
    is_gap = means_between(row.missing.astype(float), edges) > 0.5
    return Trace(means_between(row.soft_clipped, edges), is_gap)
