"""Merge the events of forecasts and of windows, and give each its expected and actual value."""

from dataclasses import replace

import numpy as np

from undula.base.data.events import channel_names, event_times
from undula.detect.anomalies.dated import ChannelName, Departures
from undula.detect.anomalies.history import History
from undula.detect.anomalies.result import Anomaly
from undula.detect.anomalies.scores import THRESHOLD
from undula.detect.collection.fleet import Fleet
from undula.detect.collection.members import clock
from undula.detect.collection.shared import SHARED
from undula.detect.preparation import prepare
from undula.detect.seasons.expectation import expectation_of


def merged(first: list[Anomaly], second: list[Anomaly], threshold: float) -> list[Anomaly]:
    """Return both lists in order of time, with one event for any that overlap."""
    events: list[Anomaly] = []
    for event in sorted(first + second, key=lambda one: one.start):
        if events and event.start < events[-1].end:
            earlier = events.pop()
            weaker, stronger = sorted([earlier, event], key=lambda one: one.score)
            if weaker.score <= threshold:  # It is listed only to make up `top`.
                event = stronger
            else:
                later = max(earlier, event, key=lambda one: one.end)
                overlap = min(earlier.end, event.end) - event.start
                if 3 * overlap > 2 * (weaker.end - weaker.start):  # Windows blur an event's edges.
                    earlier = later = stronger
                times = earlier.times and later.times and (earlier.times[0], later.times[1])
                channels = tuple(dict.fromkeys(stronger.channels + weaker.channels))
                event = replace(
                    stronger, start=earlier.start, end=later.end, times=times, channels=channels
                )
        events.append(event)
    return events


def explained(
    events: list[Anomaly],
    history: History,
    departures: Departures | None,
    transform: str | None,
) -> list[Anomaly]:
    """Give each event the oddest value in its first channel, and the forecast of that."""
    if not any(np.isnan(event.expected) for event in events):
        return events
    data, offset = history.data, history.n_borrowed
    names = channel_names(data, range(data.n_channels))
    values, forecasts = np.full((2, *data.series[0].shape), np.nan)
    if departures:
        values[:, offset:], forecasts[:, offset:] = departures.band[:2]
    cells = [(names.index(event.channels[0]), offset + event.peak) for event in events]
    lacking = {channel for channel, row in cells if np.isnan(forecasts[channel, row])}
    values = prepare(data, transform, evens=False).channel_rows() if lacking else values
    is_of_shape = [np.isnan(forecasts[cell]) for cell in cells]
    for channel in lacking:
        # With the events left out, the forecast is of what would have come without them.
        usual = values[channel].copy()
        for event in events:
            if names[channel] in event.channels:
                margin = (event.end - event.start) // 10  # Its edges are known only roughly.
                usual[max(0, offset + event.start - margin) : offset + event.end + margin] = np.nan
        usual = values[channel] if np.isnan(usual).all() else usual
        expectation = expectation_of(usual, history.calendar)
        own = np.nan_to_num(
            expectation.units.natural(expectation.expected), nan=np.nanmedian(usual)
        )
        forecasts[channel] = np.where(np.isnan(forecasts[channel]), own, forecasts[channel])
    for number in np.flatnonzero(is_of_shape):  # A window's score peaks only near its cause.
        channel, first = cells[number][0], offset + events[number].start
        rows = slice(first, offset + events[number].end)
        errors = np.nan_to_num(abs(values[channel, rows] - forecasts[channel, rows]), nan=-1)
        cells[number] = channel, first + int(errors.argmax())
    return [
        replace(event, expected=float(forecasts[cell]), actual=float(values[cell]))
        if np.isnan(event.expected)  # Otherwise the channels that it follows have said.
        else event
        for event, cell in zip(events, cells, strict=True)
    ]


def shared_events(
    fleets: dict[ChannelName, Fleet], histories: list[History], threshold: float, gate: float
) -> tuple[Anomaly, ...]:
    """Return an event for each run of times at which most series were off in one direction.

    Rows and stamps are those of the longest series that has them.
    """
    events = []
    longest = sorted(histories, key=lambda one: -one.data.lengths[0])
    clocks = [clock(one.data) for one in longest] if fleets else []
    for channel, fleet in fleets.items():
        odd = np.flatnonzero(abs(fleet.scores) > gate * threshold)
        is_apart = np.diff(fleet.times[odd]) > 1.5 * np.median(np.diff(fleet.times))
        is_apart |= np.diff(np.sign(fleet.scores[odd])) != 0
        for run in np.split(odd, np.flatnonzero(is_apart) + 1) if len(odd) else ():
            peak = run[abs(fleet.scores[run]).argmax()]
            history, times = next(
                pair for pair in zip(longest, clocks, strict=True) if fleet.times[peak] in pair[1]
            )
            rows = np.flatnonzero(np.isin(times, fleet.times[run]))
            start, end, row = (
                int(rows[0]),
                int(rows[-1]) + 1,
                int(np.argmax(times == fleet.times[peak])),
            )
            offset = int(history.data.first_rows[0]) - history.n_borrowed
            events.append(
                Anomaly(
                    *(start + offset, end + offset, row + offset),
                    THRESHOLD * abs(float(fleet.scores[peak])) / threshold,
                    expected=float(fleet.expected[peak]),
                    actual=float(fleet.actual[peak]),
                    channels=(channel,),
                    times=event_times(history.data, start, end),
                    series=SHARED,
                    share=float(fleet.shares[peak]),
                )
            )
    return tuple(events)
