"""Judge the rows of one series against their calendar, or against the rows before them."""

from dataclasses import dataclass

import numpy as np

from undula.base.arrays import Booleans, Floats
from undula.base.data.dataset import Dataset
from undula.base.data.events import channel_names, event_times
from undula.base.errors import InputError
from undula.base.summary import cell_text
from undula.detect.anomalies.history import History
from undula.detect.anomalies.result import Anomaly
from undula.detect.collection.fleet import Fleet, Member
from undula.detect.collection.members import clock
from undula.detect.preparation import Prepared
from undula.detect.seasons.calendar import DAY, Calendar
from undula.detect.seasons.expectation import expectation_of
from undula.detect.seasons.forecast import DAYS_KEPT
from undula.detect.seasons.judgement import Band, judge

ChannelName = str | int

_NEARLY = 0.75  # An event is a habit if other days or weeks reach this share of its score.


@dataclass(frozen=True, eq=False)
class Departures:
    """How far each row of a series is from its forecast.

    Attributes
    ----------
    scores : ndarray
        Channels x rows, with 1 at the threshold. NaN where a row was not judged.
    band : Band
        What was expected and usual, likewise.
    cycles : list of str
        The cycles that the forecasts go by.
    """

    scores: Floats
    band: Band
    cycles: list[str]

    def events(self, data: Dataset, gate: float, scale: float, top: int) -> list[Anomaly]:
        """Return the runs of rows over `gate`, and the highest other rows if `top` needs them."""
        heights = np.fmax.reduce(self.scores, axis=0)
        judged = np.flatnonzero(~np.isnan(heights))
        odd = np.flatnonzero(heights[judged] > gate)
        # Hysteresis: a run ends only where the score falls to half of the gate.
        calm = np.cumsum(heights[judged] <= gate / 2)[odd]
        runs = np.split(judged[odd], np.flatnonzero(np.diff(calm)) + 1) if len(odd) else []
        spans = [(int(run[0]), int(run[-1]) + 1) for run in runs]
        for row in judged[np.argsort(-heights[judged], kind="stable")].tolist() if top else ():
            if len(spans) >= top:
                break
            if not any(start - 1 <= row <= end for start, end in spans):
                spans.append((row, row + 1))
        events = []
        for start, end in sorted(spans):
            highest = np.nan_to_num(np.fmax.reduce(self.scores[:, start:end], axis=1))
            behind = np.argsort(-highest, kind="stable")[: max(1, np.sum(highest > gate))]
            peak = start + int(np.nanargmax(heights[start:end]))
            names, times = channel_names(data, behind), event_times(data, start, end)
            score = scale * float(heights[peak])
            events.append(Anomaly(start, end, peak, score, channels=names, times=times))
        return events


def members_of(history: History, prepared: Prepared) -> dict[ChannelName, Member]:
    """Forecast the channels, and keep those that follow the calendar or, for few new rows, all."""
    members, times = {}, clock(history.data)
    for position, values in enumerate(prepared.channel_rows()):
        # An angle that fills the circle has no median to forecast by.
        if prepared.treatments[position].name != "rotation":
            expectation = expectation_of(values, history.calendar, history.first_judged)
            if history.has_few_new or expectation.follows_calendar:
                members[channel_names(history.data, [position])[0]] = Member(times, expectation)
    return members


def departures_of(
    history: History,
    members: dict[ChannelName, Member],
    fleets: dict[ChannelName, Fleet],
    threshold: float,
) -> Departures | None:
    """Judge the channels that were forecast, or return None if none has enough history."""
    data, cycles = history.data, []
    table = np.full((5, data.n_channels, data.lengths[0]), np.nan)
    for position, channel in enumerate(channel_names(data, range(data.n_channels))):
        if (member := members.get(channel)) is None:
            continue
        fleet = fleets.get(channel)
        judged = fleet.judge(member, threshold) if fleet else judge(member.expectation, threshold)
        if judged:
            table[:, position] = abs(judged.scores) / threshold, *judged.band
            cycles.append(member.expectation.cycle.name)
    scores, *band = table[..., history.n_borrowed :]
    return (
        Departures(scores, Band(*band), [*filter(None, dict.fromkeys(cycles))]) if cycles else None
    )


def refuse_if_shut(history: History, members: dict[ChannelName, Member]) -> None:
    """Refuse a series that has been near zero since a week before the new rows, or longer."""
    if not (members and history.first_judged):
        return
    is_open: Booleans = np.any(
        [one.expectation.values > one.expectation.units.floor for one in members.values()], axis=0
    )
    since = np.flatnonzero(is_open).max(initial=-1) + 1
    days = history.calendar.days
    is_expected = any(one.expectation.is_shut[since:].any() for one in members.values())
    if is_expected and days[history.first_judged] - days[min(since, len(days) - 1)] >= DAYS_KEPT:
        stamps = history.data.stamps([since])
        when = f"row {since - history.n_borrowed:,}" if stamps is None else cell_text(stamps[0])
        raise InputError(f"It has been at about 0 since {when}.")


def is_habit(event: Anomaly, scores: Floats, calendar: Calendar) -> bool:
    """Tell whether most other days or weeks are nearly as odd then, as for a nightly job."""
    if calendar.seconds is None or not calendar.is_within_days:
        return False
    seconds = calendar.seconds[-len(scores) :]
    margin = seconds[event.end - 1] - seconds[event.start] + calendar.step
    for period in (one for one in (DAY, 7 * DAY) if 7 * margin < one):
        shifts = period * np.r_[-4:0, 1:5]
        starts = seconds.searchsorted(seconds[event.start] + shifts - margin)
        ends = seconds.searchsorted(seconds[event.end - 1] + shifts + margin)
        others = [
            scores[start:end].max() for start, end in zip(starts, ends, strict=True) if start < end
        ]
        if others and np.median(others) > _NEARLY * event.score:
            return True
    return False
