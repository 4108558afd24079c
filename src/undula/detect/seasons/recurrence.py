"""Explain away the errors of a forecast that come every year, or every month."""

import numpy as np

from undula.base.arrays import Floats
from undula.detect.seasons.calendar import Calendar
from undula.detect.seasons.units import medians_by, robust_spread

_LEAST_MONTHS = 5  # A median of fewer could be moved by two outliers.


def recurring(errors: Floats, calendar: Calendar, first_judged: int) -> Floats:
    """Return as much of each error as is usual for its time of the year or day of the month."""
    yearly = _yearly(errors, calendar, first_judged)
    if calendar.seconds is None:
        return yearly
    return yearly + _monthly(errors, errors - yearly, calendar, first_judged)


def _yearly(errors: Floats, calendar: Calendar, first_judged: int) -> Floats:
    """Return as much of each error as came at that time in two other years, as at Christmas."""
    rows, excused = calendar.other_years, np.zeros(len(errors))
    rows = rows[:, : rows.shape[1] // 2, first_judged:] if first_judged else rows
    if rows.size:
        known = np.append(np.nan_to_num(errors), 0)
        own = known[first_judged:-1]
        twice = np.sort(known[rows] * np.sign(own), axis=1)[:, -2].max(axis=0)
        excused[first_judged:] = np.sign(own) * np.clip(twice, 0, abs(own))
    return excused


def _monthly(errors: Floats, left: Floats, calendar: Calendar, first_judged: int) -> Floats:
    """Return as much of what is `left` as most months clearly have on that day, as on a payday."""
    excused, past = np.zeros(len(errors)), slice(first_judged or None)
    daily = errors[past]
    if calendar.days[-1] + 1 < len(errors):  # Some days have several rows.
        daily = medians_by(daily, calendar.days[past])
    least = 3 * robust_spread(daily)
    if not (abs(left[first_judged:]) > least).any():
        return excused
    sides = np.sign(daily) * (abs(daily) > least)
    for places in calendar.days_of_the_month:
        known, size = places[: len(daily)], places.max() + 1
        counts, votes = (
            np.bincount(known, one, size) for one in (~np.isnan(daily), np.nan_to_num(sides))
        )
        for place in np.flatnonzero((counts >= _LEAST_MONTHS) & (2 * abs(votes) > counts)):
            rows = places[calendar.days] == place
            usual = np.nanmedian(daily[known == place]) * np.sign(left[rows])
            excused[rows] = np.fmax(excused[rows], np.minimum(usual, abs(left[rows])))
    return np.asarray(excused * np.sign(np.nan_to_num(left)))
