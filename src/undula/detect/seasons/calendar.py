"""Place each row in the cycles that its local time could follow: the day, the week and the year."""

from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Booleans, Integers
from undula.base.data.dataset import Dataset
from undula.base.data.time_axis import time_axis
from undula.base.data.zones import local_times
from undula.base.errors import InputError
from undula.detect.seasons.holidays import Holidays

DAY, DAYS_IN_A_YEAR = 86_400, 365.25
DAY_OF_THE_WEEK, TIME_OF_YEAR = "day of the week", "time of year"
LEAST_CYCLES = 3  # A median of fewer cycles could be moved by one outlier.
_FIRST_SATURDAY = 2  # Days from 1 January 1970.
_YEARS_COMPARED = 4
_DAYS_ABOUT_A_HOLIDAY = 3


class Season(NamedTuple):
    """A cycle's name, and each row's slot in it, such as Mondays at 9."""

    name: str
    slots: Integers


@dataclass(frozen=True, eq=False)
class Calendar:
    """Where the rows of a series lie in time.

    Attributes
    ----------
    days : ndarray
        Numbers the rows by their day, or one by one if they are a day or more apart.
    cycles : tuple of Season
        Those that the rows are close enough to show, the simplest first.
    is_holiday : ndarray of bool
        Whether each row is on a holiday.
    seconds : ndarray or None
        Each row's local time since 1970, if the series has stamps that span some days.
    step : float
        The seconds between rows.
    """

    days: Integers
    cycles: tuple[Season, ...]
    is_holiday: Booleans
    seconds: Integers | None = None
    step: float = 0.0

    @property
    def is_within_days(self) -> bool:
        """Whether a day has several rows."""
        return bool(len(self.days) > 2 * (self.days[-1] + 1))

    @property
    def spans_two_years(self) -> bool:
        """Whether nearly every time of year comes twice."""
        return self.seconds is not None and int(np.ptp(self.seconds)) > 1.9 * DAYS_IN_A_YEAR * DAY

    def by_day(self) -> "Calendar":
        """Return the calendar of a series that has a row for each of these days."""
        firsts = np.flatnonzero(np.diff(self.days, prepend=-1))
        weekdays = firsts if self.seconds is None else self.seconds[firsts] // DAY
        cycle = Season(DAY_OF_THE_WEEK, weekdays % 7)
        return Calendar(self.days[firsts], (cycle,), self.is_holiday[firsts])

    @cached_property
    def days_of_the_month(self) -> Integers:
        """Four counts of each day: from either end of its month, in all days or in working days."""
        if self.seconds is None or self.step > 2 * DAY:
            return np.empty((0, 0), np.int64)
        dates = (self.seconds[np.diff(self.days, prepend=-1) > 0] // DAY).astype("M8[D]")
        first, after = ((dates.astype("M8[M]") + more).astype("M8[D]") for more in (0, 1))
        working = np.busday_count(first, dates + 1), np.busday_count(dates, after)
        plain = np.array([dates - first, after - dates]).astype(np.int64)
        return np.vstack([plain, np.is_busday(dates) * working])

    @cached_property
    def other_years(self) -> Integers:
        """The row that matches each row in other years, or -1.

        The shape is (same weekday, same date) x years, earliest first, x rows.
        """
        seconds = self.seconds
        if seconds is None or self.step > 2 * DAY or not self.spans_two_years:
            return np.empty((2, 0, len(self.days)), np.int64)
        years = np.r_[-_YEARS_COMPARED:0, 1 : _YEARS_COMPARED + 1][:, None]
        moments = seconds.astype("M8[s]")
        months = moments.astype("M8[M]")
        by_date = (
            (months + 12 * years).astype("M8[s]") + (moments - months.astype("M8[s]"))
        ).astype(np.int64)
        shifts = np.broadcast_to(7 * np.round(years * DAYS_IN_A_YEAR / 7), by_date.shape)
        if self.is_holiday.any():  # The days about a holiday move with it.
            holiday_dates, dates = np.unique(seconds[self.is_holiday] // DAY), seconds // DAY
            own = _nearest(holiday_dates, dates)
            moved = _nearest(holiday_dates, own + shifts) - own
            is_near = (abs(dates - own) <= _DAYS_ABOUT_A_HOLIDAY) & (abs(moved - shifts) <= 7)
            shifts = np.where(is_near, moved, shifts)
        wanted = np.array([seconds + DAY * shifts, by_date])
        order = np.argsort(seconds, kind="stable")
        nearest = seconds[order].searchsorted(wanted - self.step / 2)
        rows = order[np.minimum(nearest, len(order) - 1)]
        return np.where(abs(seconds[rows] - wanted) <= self.step / 2, rows, -1)


class Calendars:
    """Makes the calendars of series, and reuses the last while the stamps stay the same."""

    def __init__(self, holidays: Holidays) -> None:
        self.holidays = holidays
        self._latest: tuple[Array, Calendar] | None = None

    def of(self, data: Dataset) -> Calendar:
        """Return the calendar of one series. Without stamps it has no cycles."""
        times = data.times[0] if data.times else None
        if times is None or times.dtype.kind != "M" or np.isnat(times).any():
            if self.holidays:
                raise InputError("--holidays needs a date for each row: name it with --time.")
            return Calendar(np.arange(data.lengths[0]), (), np.zeros(data.lengths[0], bool))
        latest = self._latest
        if latest is None or not np.array_equal(latest[0], times):
            self._latest = latest = times, calendar_of(times, data.zone, self.holidays)
        return latest[1]


def calendar_of(times: Array, zone: tzinfo | None, holidays: Holidays) -> Calendar:
    """Return the calendar of some stamps.

    Examples
    --------
    >>> days = np.arange("2024-01-01", "2024-01-10", dtype="datetime64[D]")
    >>> [(name, slots[6:].tolist()) for name, slots in calendar_of(days, None, Holidays()).cycles]
    [('day of the week', [3, 4, 5])]
    """
    local, rows = local_times(times, zone), np.arange(len(times))
    step = time_axis(local).step or 0
    seconds = local.astype("M8[s]").astype(np.int64)
    if step < DAY / 2:  # The margin keeps a stamp that is a little early in its own hour or day.
        seconds += int(step / 8)
    dates = seconds // DAY
    is_holiday = holidays.among(dates.astype("M8[D]")) & (step <= 2 * DAY)
    if step < 1 or np.ptp(dates) < LEAST_CYCLES:
        return Calendar(rows, (), is_holiday)
    if step > 2 * DAY:
        return Calendar(rows, _of_the_year(local, step), is_holiday, seconds, step)
    cycles = [Season(DAY_OF_THE_WEEK, dates % 7)]
    if (count := round(DAY / step)) > 1:
        clock, is_weekend = seconds % DAY * count // DAY, (dates - _FIRST_SATURDAY) % 7 < 2
        cycles = [
            Season("time of day", clock),
            Season("time of day and weekends", clock + count * is_weekend),
            Season("time of day and day of the week", clock + count * (dates % 7)),
        ]
    days = np.cumsum(np.diff(dates, prepend=dates[0]) != 0)
    return Calendar(days, tuple(cycles), is_holiday, seconds, step)


def _of_the_year(local: Array, step: float) -> tuple[Season, ...]:
    if step > 200 * DAY:
        return ()
    days = (local.astype("M8[D]") - local.astype("M8[Y]")).astype(np.int64)
    months = local.astype("M8[M]").astype(np.int64) % 12
    return (Season(TIME_OF_YEAR, months if step > 20 * DAY else np.minimum(days // 7, 51)),)


def _nearest(ranked: Integers, wanted: Array) -> Array:
    return np.asarray(ranked[((ranked[:-1] + ranked[1:]) / 2).searchsorted(wanted)])
