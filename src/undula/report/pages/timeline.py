"""The report of `undula predict --timeline`."""

from typing import Any

from undula.base.arrays import Booleans
from undula.learn.fitted.timeline import Timeline
from undula.report.figures.basic import bars
from undula.report.figures.regression import estimates_over_time
from undula.report.figures.text import series_name
from undula.report.figures.timeline import UNSURE, timeline
from undula.report.page import Chart, Listing, Page, Section
from undula.report.pages.collection import readable_columns, start_text

_MOST_DRAWN = 12
_ALARMING_SHARE = 0.25


def timeline_page(result: Any, expects_familiar: bool = True) -> Page:
    """Report the runs, or the numbers, that a saved model found in some recordings."""
    answer, table = result.headline(), readable_columns(result.table())
    if isinstance(result, Timeline):
        if len(result.data) == 1 and len(result) > 1:
            answer += f" It ends as {result[-1].label}, from {start_text(result[-1])} on."
        shares = {str(label): round(100 * share, 1) for label, share in result.shares().items()}
        chart = Chart("Time in each state", "", bars(shares, "Share of samples, %", "Label"))
        listed = Section("Runs", "", [chart], [Listing("Each run", table)])
    else:
        listed = Section("Windows", "", [], [Listing("Each window", table)])
    findings = unfamiliar_findings(result.windows.unfamiliar) if expects_familiar else []
    if isinstance(result, Timeline) and (unsure := [x for x in result if x.confidence < UNSURE]):
        first = max(unsure, key=lambda run: run.end - run.start)
        findings.append(
            f"Runs whose label deserves little trust, drawn grey: {len(unsure):,}. The longest is "
            f"called {first.label}, from {start_text(first)}. It may be a state that the model "
            "never learned."
        )
    sections = [recordings_section(result), listed]
    return Page("Timeline", answer, sections, findings, notes=result.data.notes)


def recordings_section(result: Any) -> Section:
    """Draw the first recordings, each coloured by state, or their predictions."""
    has_runs, data = isinstance(result, Timeline), result.data
    caption = "The colour is the label. " * has_runs + "Drag across a stretch to zoom in."
    figures = [
        timeline(result, index) if has_runs else estimates_over_time(result, index)
        for index in range(min(len(data), _MOST_DRAWN))
    ]
    charts = [
        Chart(series_name(data, at), caption, one, is_wide=True) for at, one in enumerate(figures)
    ]
    return Section("Over time", "", charts, is_gallery=len(charts) > 1)


def unfamiliar_findings(is_unfamiliar: Booleans) -> list[str]:
    """Warn if far more series or windows are unfamiliar than is usual."""
    if is_unfamiliar.mean() <= _ALARMING_SHARE or is_unfamiliar.sum() <= 2:
        return []
    return [
        f"{is_unfamiliar.mean():.0%} of these series are unlike the training series, where "
        "about 5% is usual. The model may not suit them."
    ]
