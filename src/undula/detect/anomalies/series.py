"""Search one series for anomalies: by calendar forecasts, and by comparing its windows."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from undula.base.arrays import Booleans, Floats
from undula.base.data.dataset import Dataset
from undula.base.errors import Caution, InputError, note
from undula.base.parameters import check_count, check_positive
from undula.base.summary import cell_text, counted
from undula.detect.anomalies.dated import (
    ChannelName,
    Departures,
    departures_of,
    is_habit,
    members_of,
    refuse_if_shut,
)
from undula.detect.anomalies.events import anomaly_events
from undula.detect.anomalies.explanation import explained, merged, shared_events
from undula.detect.anomalies.history import Histories, History
from undula.detect.anomalies.reference import prepare_with_reference
from undula.detect.anomalies.result import Anomalies, Anomaly, RankedAnomalies
from undula.detect.anomalies.scores import THRESHOLD, examine
from undula.detect.anomalies.stretches import SHORTEST
from undula.detect.collection.fleet import Fleet, Member, fleet_of
from undula.detect.collection.members import alone, clock
from undula.detect.collection.survey import Survey
from undula.detect.preparation import prepare
from undula.detect.preparation.prepared import time_notes
from undula.detect.seasons.deviation import threshold_for
from undula.detect.seasons.newest import Newest
from undula.detect.windows import LAGS


class _Verdict(NamedTuple):
    """What one kind of evidence gives: events, a score for each row, and what was done."""

    events: list[Anomaly]
    scores: Floats
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class AnomalySearch:
    """The settings of `find_anomalies`, and what is known of the collection, if there is one."""

    histories: Histories
    top: int | None
    sensitivity: float
    transform: str | None
    survey: Survey | None = None
    fleets: dict[ChannelName, Fleet] = field(default_factory=dict)
    shared: tuple[Anomaly, ...] = ()

    def __post_init__(self) -> None:
        check_positive("sensitivity", self.sensitivity)
        if self.top is not None:
            check_count("top", self.top)
        if self.transform in ("zscore", "minmax") and (self.histories.reference or self.newest):
            raise InputError(
                f"{self.transform} would hide how a series differs from its reference."
            )

    @property
    def newest(self) -> Newest:
        """The rows that are judged."""
        return self.histories.newest

    @property
    def threshold(self) -> float:
        """The score above which a peak is an event."""
        return THRESHOLD / self.sensitivity

    def among(self, survey: Survey) -> Self:
        """Return the search for one series of many: with a higher gate, less the shared error."""
        placed = replace(self.histories, usual_end=survey.usual_end(), latest=survey.latest)
        search = replace(self, histories=placed, survey=survey._replace(panel=[]))
        members: dict[ChannelName, list[Member]] = {}
        histories = []
        for series in survey.panel:
            try:
                history = placed.of(alone(series, 0))
                forecasts = search._forecasts(history)[0]
            except InputError:  # It is skipped later, with the reason.
                continue
            histories.append(history)
            for channel, member in forecasts.items():
                members.setdefault(channel, []).append(member)
        spreads = threshold_for(survey.n_judged, survey.n_series)
        fleets = {name: one for name, each in members.items() if (one := fleet_of(each, spreads))}
        shared = shared_events(fleets, histories, spreads, 1 / self.sensitivity)
        return replace(search, fleets=fleets, shared=shared)

    def ranking(self, **fields: Any) -> RankedAnomalies:
        """Return a collection's result, as yet with only the shared events."""
        return RankedAnomalies(self.shared, self.threshold, self.top, search=self.one, **fields)

    def one(self, data: Dataset, n_jobs: int | None = 1, explains: bool = True) -> Anomalies:
        """Search one checked series. Unless it `explains`, the events lack their values."""
        history = self.histories.of(data)
        first = history.first_judged - history.n_borrowed
        if n_missing := int(np.isnan(data.series[0][:, first:]).sum()):
            gaps = counted(n_missing, "missing value")
            note(f"Passed over {gaps}: a gap never counts as an anomaly.")
        departures, dated = self._by_forecasts(data, history)
        shapes = _Verdict([], dated.scores)
        is_judged = departures and not np.isnan(departures.scores).all()
        if self._needs_shapes(history, departures):
            shapes = self._by_shapes(data, history, bool(departures), n_jobs)
            if departures:
                kept = [
                    x for x in shapes.events if not is_habit(x, shapes.scores, history.calendar)
                ]
                shapes = shapes._replace(events=kept)
        elif not (is_judged or history.calendar.is_holiday[history.first_judged :].all()):
            raise InputError("It has too little history to judge new rows by.")
        events = merged(dated.events, shapes.events, self.threshold)
        if self.top and not self.survey:
            highest = sorted(events, key=lambda one: -one.score)[: self.top]
            events = sorted(highest, key=lambda one: one.start)
        return Anomalies(
            tuple(explained(events, history, departures, self.transform) if explains else events),
            np.maximum(dated.scores, shapes.scores),
            self.threshold,
            first_judged=first,
            band=departures.band if departures else None,
            transform=self.transform,
            reference=history.reference,
            data=data,
            notes=tuple(dict.fromkeys(dated.notes + shapes.notes)),
        )

    def _forecasts(self, history: History) -> tuple[dict[ChannelName, Member], tuple[str, ...]]:
        """Return the forecasts of a series' channels, and what was done to them first."""
        if not (history.calendar.cycles or history.has_few_new):
            return {}, ()
        prepared = prepare(history.data, self.transform)
        members = members_of(history, prepared)
        if self.survey:
            refuse_if_shut(history, members)
        # The rows between a reference and its series are not the user's gaps.
        return members, () if history.n_borrowed else prepared.notes

    def _by_forecasts(self, data: Dataset, history: History) -> tuple[Departures | None, _Verdict]:
        members, notes = self._forecasts(history)
        departures = departures_of(history, members, self.fleets, self._spreads_allowed(history))
        if self.newest and (stamps := history.data.stamps([history.first_judged])) is not None:
            judged = f"Judged the rows from {cell_text(stamps[0])} on"
            late = Caution(f"{judged}, but it lacks the newest, which other series have.")
            notes += (late if history.is_late else f"{judged}.",)
        is_joined_blindly = history.n_borrowed and not history.data.is_dated
        if is_joined_blindly and (history.has_few_new or self._grows(history)):
            notes += ("Took the series to follow straight on from its reference, lacking dates.",)
        if n_holidays := int(history.calendar.is_holiday[history.first_judged :].sum()):
            notes += (f"Did not judge {counted(n_holidays, 'row')} on holidays.",)
        if not departures:
            return None, _Verdict([], np.zeros(data.lengths[0]), notes)
        return departures, _Verdict(
            departures.events(data, 1 / self.sensitivity, THRESHOLD, self.top or 0),
            THRESHOLD * np.nan_to_num(np.fmax.reduce(departures.scores, axis=0)),
            (*notes, *(f"Expected each value by its {name}." for name in departures.cycles)),
        )

    def _spreads_allowed(self, history: History) -> float:
        """Return how far from its forecast a row may be, given how many are judged."""
        if self.survey:
            return threshold_for(self.survey.n_judged, self.survey.n_series)
        judged = history.data.series[0][:, history.first_judged :]
        return threshold_for(int(np.count_nonzero(~np.isnan(judged))))

    def _needs_shapes(self, history: History, departures: Departures | None) -> bool:
        """Tell whether to compare windows too, which finds faults that stay within the band."""
        data, calendar, count = history.data, history.calendar, history.n_judged
        if history.has_few_new and (self.newest or count < LAGS):
            return False
        if not departures or calendar.is_within_days or data.n_channels > 1:
            return True
        # Daily rows are left to the forecasts, which allow for what other years had too.
        is_judged = ~np.isnan(departures.scores[0, -count:]) | calendar.is_holiday[-count:]
        return bool(np.mean(is_judged | np.isnan(data.series[0][0, -count:])) < 0.9)

    def _left_out(self, history: History) -> Booleans:
        """Mark the rows that are on holidays, or in the events that fleets share."""
        limit, marks = (
            self._spreads_allowed(history) / self.sensitivity,
            history.calendar.is_holiday,
        )
        for fleet in self.fleets.values():
            marks = marks | (abs(fleet.at(clock(history.data), fleet.scores, 0)) > limit)
        return marks

    def _grows(self, history: History) -> bool:
        """Tell whether a channel grows steadily, so that only its past shows what level is due."""
        past = prepare(history.reference or history.data, self.transform)
        return any(one.law.curve for one in past.treatments)

    def _by_shapes(
        self, data: Dataset, history: History, follows_calendar: bool, n_jobs: int | None
    ) -> _Verdict:
        """Score new rows as part of their whole series, which shows what is usual around them."""
        is_left_out, offset = self._left_out(history), history.n_borrowed
        if is_left_out[history.first_judged :].all():
            return _Verdict([], np.zeros(data.lengths[0]))
        if offset and (follows_calendar or history.n_judged < SHORTEST or self._grows(history)):
            # The series may not follow on from its reference, so a gap keeps windows off the seam.
            data, is_left_out = history.data, is_left_out.copy()
            is_left_out[offset - 1] = True
        else:
            is_left_out, offset = is_left_out[offset:], 0
        if is_left_out.any():
            data = replace(data, series=[np.where(is_left_out, np.nan, data.series[0])])
        first = int(data.lengths[0]) - history.n_judged
        reference = history.reference or (_rows(data, slice(first)) if first else None)
        series, usual = prepare_with_reference(data, reference, self.transform)
        n_series = self.survey.n_series if self.survey else 1
        findings = examine(series, usual, names=data.channels, n_series=n_series, n_jobs=n_jobs)
        findings.scores[:first] = 0
        events = anomaly_events(findings, data, self.threshold, first_row=first)
        if len(events) < (self.top or 0):
            events = anomaly_events(findings, data, self.threshold, self.top, first)
        moved = [
            replace(one, start=one.start - offset, end=one.end - offset, peak=one.peak - offset)
            for one in events
        ]
        of_seam = time_notes(series.axis) if offset else []
        notes = tuple(text for text in findings.notes if text not in of_seam)
        return _Verdict(moved, findings.scores[offset:], notes)


def _rows(data: Dataset, rows: slice) -> Dataset:
    times = data.times and [data.times[0][rows]]
    return replace(data, series=[np.ascontiguousarray(data.series[0][:, rows])], times=times)
