"""Cut the evidence about a series into events."""

import numpy as np

from undula.base.arrays import Floats32
from undula.base.data.dataset import Dataset
from undula.base.data.events import channel_names, event_times
from undula.detect.anomalies.result import Anomaly
from undula.detect.anomalies.rows import runs_of
from undula.detect.anomalies.scores import THRESHOLD, Findings
from undula.detect.preparation.treatment import Treatment


def anomaly_events(
    findings: Findings,
    data: Dataset,
    threshold: float = THRESHOLD,
    top: int | None = None,
    first_row: int = 0,
) -> tuple[Anomaly, ...]:
    """Return the events that score above `threshold`, or else the `top` highest, in order of time.

    `data` is the series that was prepared, and gives the events their channel names and times.
    The rows before `first_row` have no events.
    """
    gate = min(threshold / THRESHOLD, 1.0)
    events = _events(findings, data, gate, first_row)
    if top is None:
        return tuple(event for event in events if event.score > threshold)
    taken = np.zeros(findings.series.axis.n_rows + 2, dtype=bool)
    # Lower the gate in steps. An event keeps the extent that it had when it first passed.
    for lower in np.geomspace(gate, gate / 100, 20)[1:]:
        if len(events) >= top:
            break
        for event in events:
            taken[event.start : event.end + 2] = True
        fainter = _events(findings, data, lower, first_row)
        events += [one for one in fainter if not taken[one.start + 1 : one.end + 1].any()]
    highest = sorted(events, key=lambda event: -event.score)[:top]
    return tuple(sorted(highest, key=lambda event: event.start))


def _events(findings: Findings, data: Dataset, gate: float, first_row: int) -> list[Anomaly]:
    """Join the odd runs of all the rows, and name the rows that are odd in each."""
    series = findings.series
    run_scores = _run_scores(findings, gate)
    if first_row:
        run_scores[:, : series.axis.at_rows(np.arange(series.length))[first_row]] = 0
    spans = runs_of(run_scores.max(axis=0) > 0)
    events = []
    for first, last in spans:
        highest = run_scores[:, first:last].max(axis=1)
        rows = np.argsort(-highest, kind="stable")[: np.count_nonzero(highest)]
        start, end = series.axis.rows(np.array([first, last])).tolist()
        if start == end:  # Only absent rows.
            continue
        peak = start + int(findings.scores[start:end].argmax())
        expected, actual = _by_relation(findings, rows[0], slice(first, last), gate)
        events.append(
            Anomaly(
                start,
                end,
                peak,
                float(findings.scores[peak]),
                expected=expected,
                actual=actual,
                channels=channel_names(data, series.sources[rows]),
                times=event_times(data, start, end),
            )
        )
    return events


def _run_scores(findings: Findings, gate: float) -> Floats32:
    """Return rows x positions: a row's highest score in each of its odd runs, and else 0."""
    run_scores = np.zeros(findings.series.values.shape, dtype=np.float32)
    for row, evidence in findings.rows.items():
        for start, end, score in evidence.spans(gate):
            run_scores[row, start:end] = score
    broken = [(rows, *span) for rows, one, _ in findings.relations for span in one.spans(gate)]
    for rows, start, end, score in sorted(broken, key=lambda span: -span[-1]):
        # One odd row breaks all its relations, so do not name the other rows in them for that.
        if run_scores[rows, start:end].any(axis=0).mean() < 0.5:
            for row in rows:
                # Nor is a row to blame if its own relation is far less broken.
                own = _highest_as_target(findings, row, slice(start, end)) or score
                if own > score - 0.6:
                    marked = run_scores[row, start:end]
                    np.maximum(marked, min(own, score), out=marked)
    return run_scores


def _by_relation(findings: Findings, row: int, span: slice, gate: float) -> tuple[float, float]:
    """Return what a row's broken relation expected, and its value; or NaN if it has none."""
    series = findings.series
    is_plain = series.treatments[series.sources[row]] == Treatment()
    for rows, evidence, residuals in findings.relations if is_plain else ():
        if rows[0] == row and np.mean(evidence.scores[span] > gate) > 0.5:
            at = span.start + int(evidence.scores[span].argmax())
            actual = float(series.natural[row, at])
            return actual - float(residuals[at] * series.scales[row]), actual
    return np.nan, np.nan


def _highest_as_target(findings: Findings, row: int, span: slice) -> float:
    """Return a row's highest score in the relations that are fitted to it, or 0 if it has none."""
    peaks = (one.scores[span].max() for rows, one, _ in findings.relations if rows[0] == row)
    return float(max(peaks, default=0))
