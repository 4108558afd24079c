"""The events of many series, against time."""

from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from undula.base.data.dataset import Dataset
from undula.base.summary import cell_text
from undula.detect.collection.ranking import Ranking
from undula.detect.collection.shared import SHARED
from undula.report.figures import style
from undula.report.figures.panels import in_local_time, x_values
from undula.report.figures.text import literal

MOST_SERIES = 40
_MOST_MARKS = 5000
_ROW_PIXELS, _LEAST_ROWS_IN_VIEW = 18, 14


def collection(result: Ranking[Any]) -> Figure:
    """Draw a row for each of the series with the strongest events, and mark those along time.

    A triangle points the way that the value went, and is larger for a stronger event.

    Examples
    --------
    >>> import undula
    >>> x = np.random.default_rng(0).normal(size=(300, 3))
    >>> x[200:, 1] += 5
    >>> collection(undula.find_changes(x, each=True)).layout.yaxis.ticktext
    ('1',)
    """
    names = list(dict.fromkeys(event.series for event in result))[:MOST_SERIES]
    names.sort(key=lambda name: name != SHARED)
    rows = {name: row for row, name in enumerate(names)}
    events = [event for event in result if event.series in rows][:_MOST_MARKS]
    size, old, new = result.measures
    figure = style.new_figure(
        "Time" if result.has_times else "Sample", "Series", 130 + _ROW_PIXELS * len(names)
    )
    weakest = min((getattr(event, size) for event in events), default=1) or 1
    for way, is_up, colour in (("up", True, style.BLUE), ("down", False, style.RED)):
        some = [one for one in events if (getattr(one, new) > getattr(one, old)) == is_up]
        lasting = [one for one in some if one.end > one.start + 1]
        figure.add_scatter(
            x=[end for one in lasting for end in (*_ends(one), None)],
            y=[row for one in lasting for row in (rows[one.series], rows[one.series], None)],
            mode="lines",
            line={"color": colour, "width": 3},
            hoverinfo="skip",
            showlegend=False,
        )
        sizes = [min(17, 11 + 2 * np.log2(max(1, getattr(one, size) / weakest))) for one in some]
        figure.add_scatter(
            x=[_ends(one)[0] for one in some],
            y=[rows[one.series] for one in some],
            mode="markers",
            name=way.capitalize(),
            marker={"color": colour, "symbol": f"triangle-{way}", "size": sizes, "opacity": 0.9},
            hoverinfo="text",
            hovertext=[
                f"{literal(one.series)}, {cell_text(one.times[0] if one.times else one.start)}<br>"
                f"{old} {cell_text(getattr(one, old))}, {new} {cell_text(getattr(one, new))}"
                for one in some
            ],
        )
    figure.update_yaxes(
        tickvals=list(rows.values()),
        ticktext=[literal(name, 20) for name in names],
        range=[len(names) - 0.4, -0.6],
        fixedrange=True,
    )
    figure.update_xaxes(range=_view(result.data, events))
    return figure.update_layout(showlegend=True, meta={"is_over_time": True})


def _view(data: Dataset, events: list[Any]) -> list[Any] | None:
    """Return the span of the series, or only its end if the events are all there."""
    if not (len(data) and events):
        return None
    longest = in_local_time(data.take([int(data.lengths.argmax())]))
    count = int(longest.lengths[0])
    n_rows = max(_LEAST_ROWS_IN_VIEW, 20 * (count - 1 - min(event.start for event in events)))
    times = longest.times[0] if longest.times else np.arange(count)
    if np.isnan(times).any():
        return None
    first, last = times[max(0, count - n_rows)], times[-1]
    if data.layout != "wide" and np.ptp(data.lengths):  # They may start and end at any time.
        ends = np.ravel([own[[0, -1]] for own in in_local_time(data).times or [times]])
        first, last = ends.min(), ends.max()
    margin = (last - first) / 40
    return list(x_values(np.array([first - margin, last + margin]), [0, 1]).tolist())


def _ends(event: Any) -> list[Any]:
    """Return an event's first and last x values. Dates become text, in their own local time."""
    if not event.times:
        return [event.start, max(event.start, event.end - 1)]
    return [
        one.replace(tzinfo=None).isoformat()
        if hasattr(one, "tzinfo")
        else str(one)
        if isinstance(one, np.datetime64)
        else float(one)
        for one in event.times
    ]
