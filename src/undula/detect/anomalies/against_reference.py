"""Score one row by a known-good reference too."""

import numpy as np

from undula.detect.anomalies.against_itself import drift_of
from undula.detect.anomalies.curves import Curves, subdued
from undula.detect.anomalies.long_cycles import long_cycle_scores
from undula.detect.anomalies.repeats import usual_cycle
from undula.detect.anomalies.rows import Trace, unit_rows
from undula.detect.anomalies.stretches import WidthScores, pooled, widths_for, window_scores
from undula.detect.quantiles import median, quantile


def against_reference(
    own: Curves, series: Trace, reference: Trace, gate: float, n_jobs: int | None
) -> tuple[Curves, bool]:
    """Add the scores against a reference to a row's own, if it fits; and tell whether it does."""
    known = ~series.missing
    usual, row = unit_rows(*_less_shared_drift(reference, series))
    if by_width := window_scores(row, usual, gate, n_jobs):
        # A window that spans much of the row would spread one fault over all of it.
        narrow = pooled(by_width[: max(1, len(widths_for(len(known))))], len(known))
        beside = pooled(by_width, len(known))
        if median(beside) > 1 and _healthy_part_is_odd(own, by_width[0]):  # The fault is the rule.
            own = Curves.none(len(known))
        elif quantile(narrow[known], 0.1) >= 0.5:  # Not even a tenth of it is clearly alike.
            return own, False
        around, stretches = np.hypot([own.around, own.stretches], subdued(beside))
        own = Curves(own.samples, around, stretches, [*own.searches, by_width])
    period = usual_cycle(reference).period
    return own.with_long_cycle(long_cycle_scores(row, usual, period, gate, n_jobs)), True


def _less_shared_drift(reference: Trace, series: Trace) -> tuple[Trace, Trace]:
    """Take out a rise that both have, and start them alike: no level is then the usual one."""
    known = drift_of(reference)
    new = drift_of(series) if known.any() else known
    if not (new.any() and 0.5 < (new[1] - new[0]) / (known[1] - known[0]) < 2):
        return reference, series
    reference = reference._replace(values=reference.values - known)
    series = series._replace(values=series.values - new)
    offset = median(np.array_split(series.known(), 4)[0]) - median(reference.known())
    return reference, series._replace(values=series.values - offset)


def _healthy_part_is_odd(own: Curves, against: WidthScores) -> bool:
    """Tell whether most of what resembles the reference stands out in the row itself."""
    is_alike = against.least.repeat(against.cell)[: len(own.samples)] < 0.5
    is_odd = np.maximum(own.samples, own.stretches) > 1
    return bool(2 * np.sum(is_alike & is_odd) > is_alike.sum())
