"""The reports of `undula changes` and `undula anomalies`."""

from typing import Any, cast

import numpy as np

from undula.base.data.events import Events
from undula.base.summary import cell_text
from undula.detect.anomalies.result import Anomalies, Anomaly
from undula.detect.changes.result import Change, Changes, RankedChanges
from undula.detect.collection.ranking import Ranking
from undula.report.figures import detection
from undula.report.figures.detection import (
    of_channel,
    preprocessed,
    stacked_channels,
    strongest_channels,
    what_changed,
)
from undula.report.page import Chart, Listing, Page, Section
from undula.report.pages.collection import (
    collection_page,
    duration_text,
    readable_columns,
    start_text,
)

_ZOOM = "To zoom in, drag across a stretch or use the buttons."
_LEAST_STUCK = 8  # Samples.
_MARGINAL = 1.5  # A strength, which is 1 at the threshold.


def detection_page(result: Events[Any]) -> Page:
    """Report the changes or the anomalies of one series, or of many."""
    if isinstance(result, RankedChanges):
        return collection_page(result, changes_chart, _doubts_about(result))
    if isinstance(result, Ranking):
        return collection_page(result, anomalies_chart)
    return (
        changes_page(result)
        if isinstance(result, Changes)
        else anomalies_page(cast(Anomalies, result))
    )


def changes_page(result: Changes) -> Page:
    """Report where a series changes, and how."""
    answer, findings = result.headline(), _doubts_about(result)
    if result:
        first = max(result, key=lambda change: change.strength)
        lead = f"{len(result):,} changes. The strongest is" if len(result) > 1 else "One change,"
        answer = f"{lead} at {start_text(first)}: {what_changed(result, first)}."
    table = readable_columns(result.table())
    section = Section("Segments", _ZOOM, [changes_chart(result)], [Listing("Changes", table)])
    return Page("Changes", answer, [section], findings, notes=(*result.data.notes, *result.notes))


def anomalies_page(result: Anomalies) -> Page:
    """Report what is odd in a series, and what was expected."""
    answer, table = result.headline(), result.table()
    if found := result.found:
        first = max(found, key=lambda event: event.score)
        lead = f"{len(found):,} anomalies. The strongest is" if found[1:] else "One anomaly,"
        lasts = duration_text(first)
        answer = (
            f"{lead} at {start_text(first)}{of_channel(result.data, first, 'in')}{lasts}: "
            f"{_what_was_odd(result, first)}."
        )
    if (peaks := result.data.stamps([event.peak for event in result])) is not None:
        table["peak_time"] = peaks
    listing = Listing("Events, strongest first", readable_columns(table))
    ranked = listing.sorted_by([-event.score for event in result])
    sections = [Section("Events", _ZOOM, [anomalies_chart(result)], [ranked])]
    if result.reference:
        known = preprocessed(result.reference, result.transform)
        figure = stacked_channels(known, strongest_channels(result, "score"), result.transform)
        chart = Chart("What is known to be good", "", figure, is_wide=True)
        sections.append(Section("The reference", "", [chart]))
    return Page("Anomalies", answer, sections, notes=(*result.data.notes, *result.notes))


def _what_was_odd(result: Anomalies, event: Anomaly) -> str:
    names = list(result.data.channels or range(result.data.n_channels))
    values = result.data.series[0][names.index(event.channels[0]), event.start : event.end]
    middle, expected = values[len(values) // 2], cell_text(event.expected)
    if len(values) >= _LEAST_STUCK and np.mean(values == middle) > 0.8:
        return f"it stood still at {cell_text(middle)}, where about {expected} was expected"
    return f"{cell_text(event.actual)} where {expected} was expected"


def changes_chart(result: Changes) -> Chart:
    """Draw the segments, and say how to read them."""
    caption = (
        "Each dashed line starts a segment. The solid line is its level or slope, and the dotted "
        "ones its spread. A strength near 1 is marginal."
    )
    caption = caption if result else "It is all one segment."
    return Chart("The series and its changes", caption, detection.changes(result), is_wide=True)


def anomalies_chart(result: Anomalies) -> Chart:
    """Draw the events, and say how to read them."""
    caption = (
        "An orange band is an event. A ring marks its oddest value, and a diamond the peak of its "
        "score, which must pass the dashed line."
    )
    caption += " The grey range is what was expected." * (result.band is not None)
    return Chart("The series and its score", caption, detection.anomalies(result), is_wide=True)


def _doubts_about(changes: Events[Change]) -> list[str]:
    """Warn of changes that barely pass the threshold, and of changes of trend."""
    doubts = []
    if count := sum(change.strength < _MARGINAL for change in changes):
        doubts.append(f"Marginal changes, which a little more noise would hide: {count:,}.")
    if any(change.kind == "trend" for change in changes):
        doubts.append(
            "Changes of kind 'trend' only outline a wandering series. A random walk has them too."
        )
    return doubts
