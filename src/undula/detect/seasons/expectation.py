"""What was expected of each row of one channel, by the cycle that forecasts it best."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Booleans, Floats, Integers
from undula.detect.quantiles import order_statistic
from undula.detect.seasons.calendar import LEAST_CYCLES, Calendar, Season
from undula.detect.seasons.forecast import CYCLES_KEPT, DAYS_KEPT, forecast
from undula.detect.seasons.recurrence import recurring
from undula.detect.seasons.trends import trends
from undula.detect.seasons.units import Units, medians_by, usual_error

# A cycle is chosen if it leaves at most this share of the error that a simpler one does.
_BETTER = 0.9
# Noise changes over the years, so new rows are measured against only this many days.
_DAYS_LEARNED = 365
_ROWS_FOR_A_SHUTDOWN = 100
_FAR = 5.0  # In spreads of a day's error.


@dataclass(frozen=True, eq=False)
class Expectation:
    """A channel's values and their forecasts, both in `units`. NaN where there is none.

    Attributes
    ----------
    series : ndarray
        The channel as it came.
    excused : ndarray
        What was added to each forecast to explain its error away, as when other years had such an
        error too.
    uncertainty : ndarray
        How many times larger each forecast's error is likely to be, for resting on few cycles.
    cycle : Season
        What the forecasts go by. It has no name if that is only the recent level.
    first_judged : int
        The first row that is to be judged, from those before it; 0 for all, from all.
    """

    calendar: Calendar
    series: Floats
    units: Units
    values: Floats
    expected: Floats
    excused: Floats
    uncertainty: Floats
    cycle: Season
    first_judged: int

    @property
    def errors(self) -> Floats:
        """Each value less its forecast."""
        return self.values - self.expected

    @property
    def follows_calendar(self) -> bool:
        """Whether the forecasts go by the day, the week or the year."""
        return bool(self.cycle.name and self.calendar.cycles)

    @cached_property
    def is_shut(self) -> Booleans:
        """Mark the rows that are near zero where far more was expected."""
        return (self.values <= self.units.floor) & (self.expected > self.units.floor + 1)

    @cached_property
    def is_shutdown(self) -> Booleans:
        """Mark the rows of `is_shut`, unless its spells are so frequent that they are noise."""
        n_spells = np.count_nonzero(self.is_shut[1:] & ~self.is_shut[:-1])
        return self.is_shut & (n_spells <= 1 + len(self.values) / _ROWS_FOR_A_SHUTDOWN)

    @cached_property
    def is_learned(self) -> Booleans:
        """Mark the rows whose errors show how large the noise is."""
        is_learned = ~np.isnan(self.errors) & ~self.is_shut
        if first := self.first_judged:
            days = self.calendar.days
            is_learned[first:] = False
            # Rows that are not within days may be any time apart, so none is too old.
            if self.calendar.seconds is not None:
                is_learned[: days.searchsorted(days[first - 1] - _DAYS_LEARNED)] = False
        return np.asarray(is_learned)


def expectation_of(series: Floats, calendar: Calendar, first_judged: int = 0) -> Expectation:
    """Forecast a channel. The units and cycle are chosen on the rows before any `first_judged`."""
    kept = np.where(calendar.is_holiday, np.nan, series)
    past = slice(first_judged or None)
    units = Units.of(kept[past])
    values = units.scaled(kept)
    if (opening := int((values > units.floor).argmax())) and calendar.days[opening] >= DAYS_KEPT:
        values = np.where(np.arange(len(values)) < opening, np.nan, values)  # It was not yet open.
    cycle = Season("", np.zeros(len(values), np.int64))
    best = _forecast(values, calendar, cycle, units, first_judged)
    for season in calendar.cycles or _own_cycle(values[past], len(values)):
        other = _forecast(values, calendar, season, units, first_judged)
        can_judge = not np.isnan(other.expected[first_judged:]).all()
        if can_judge and _is_better(
            (values - other.expected)[past], (values - best.expected)[past]
        ):
            cycle, best = season, other
    again, trend = partial(_forecast, values, calendar, cycle, units, first_judged), None
    for curve in trends(values, (values - best.expected)[past], calendar.days, cycle.slots, units):
        other = again(curve)
        if _is_better((values - other.expected)[past], (values - best.expected)[past]):
            trend, best = curve, other
    if first_judged and calendar.days[-1] > calendar.days[first_judged]:
        best = again(trend, _limits(values - best.expected, calendar, first_judged))
    # A median of n values has about π/2n of their variance.
    variances = (1 + np.pi / 2 / np.maximum(best.counts, 1)) / (1 + np.pi / 2 / CYCLES_KEPT)
    expected = np.maximum(best.expected, np.log(units.shift)) if units.shift else best.expected
    excused = best.excused + recurring(values - expected - best.excused, calendar, first_judged)
    return Expectation(
        calendar,
        series,
        units,
        values,
        expected + excused,
        excused,
        np.sqrt(variances),
        cycle,
        first_judged,
    )


class _Forecast(NamedTuple):
    expected: Floats
    counts: Integers
    excused: Floats


def _forecast(
    values: Floats,
    calendar: Calendar,
    cycle: Season,
    units: Units,
    first_judged: int,
    trend: Floats | None = None,
    limits: Floats | None = None,
) -> _Forecast:
    trend = np.zeros(len(values)) if trend is None else trend
    expected, counts = forecast(values, calendar.days, cycle.slots, units.floor, limits, trend)
    n_past, excused = first_judged or len(values), np.zeros(len(values))
    early = np.flatnonzero(counts[:n_past] < LEAST_CYCLES)
    # The first rows have no past, so they are forecast backwards, from a little further on.
    rows = np.arange(min(n_past, 5 * (early.max(initial=0) + 1)))[::-1]
    backwards = values[rows], -calendar.days[rows], cycle.slots[rows]
    later = forecast(*backwards, units.floor, trend=trend[rows])
    expected[early], counts[early] = (part[::-1][early] for part in later)
    expected[counts < LEAST_CYCLES] = np.nan
    # With few cycles, some rows lack history on each side. Use the rest of their slot.
    if len(lacking := early[np.isnan(expected[early]) & ~np.isnan(values[early])]):
        low, high = _middle_others(values[:n_past], cycle.slots[:n_past], lacking)
        expected[lacking], counts[lacking] = (low + high) / 2, LEAST_CYCLES
        # One of two other values may be an outlier, so the nearer of them counts.
        nearer = np.where(abs(low - values[lacking]) < abs(high - values[lacking]), low, high)
        excused[lacking] = np.nan_to_num(nearer - expected[lacking])
    return _Forecast(expected, counts, excused)


def _limits(errors: Floats, calendar: Calendar, first_judged: int) -> Floats:
    """Return how far off a new day may be and still be learned from, so that a fault stays odd."""
    past = slice(first_judged)
    daily = abs(medians_by(errors[past], calendar.days[past]))
    usual = usual_error(np.append(daily[~np.isnan(daily)], 0))
    limits = _FAR * (usual or np.inf) + abs(recurring(errors, calendar, first_judged))
    limits[past] = np.inf
    return np.asarray(limits)


def _middle_others(values: Floats, slots: Integers, rows: Integers) -> tuple[Floats, Floats]:
    """Return the two middle values of the others in each row's slot: NaN if there is but one."""
    order = np.lexsort((values, slots))
    places, starts = np.argsort(order)[rows], slots[order].searchsorted(slots[rows])
    count = np.bincount(slots, ~np.isnan(values)).astype(np.int64)[slots[rows]]
    middles = np.array([starts + (count - 2) // 2, starts + (count - 1) // 2])
    found = values[order[np.minimum(middles + (middles >= places), len(order) - 1)]]
    low, high = np.where(count >= LEAST_CYCLES, found, np.nan)
    return low, high


def _is_better(errors: Floats, simpler: Floats) -> bool:
    is_shared = ~np.isnan(errors + simpler)
    if 3 * np.count_nonzero(is_shared) <= np.count_nonzero(~np.isnan(simpler)):
        return False
    new, old = abs(errors[is_shared]), abs(simpler[is_shared])
    most = order_statistic(old, 0.95)  # A few wild values must not decide.
    return bool(np.minimum(new, most).sum() < _BETTER * np.minimum(old, most).sum())


def _own_cycle(past: Floats, n_rows: int) -> tuple[Season, ...]:
    """Return the autocorrelation's peak period, to be tried as a cycle where there are no dates."""
    known = ~np.isnan(past)
    if (longest := len(past) // (LEAST_CYCLES + 1)) < 3 or not known.any():
        return ()
    centred = np.where(known, past - past[known].mean(), 0)
    spectrum = np.fft.rfft(centred / (abs(centred).max() or 1), 2 << len(past).bit_length())
    likeness = np.fft.irfft(abs(spectrum) ** 2)[: longest + 1]
    period = int((likeness - np.minimum.accumulate(likeness)).argmax())
    name = f"place in a cycle of {period:,} rows"
    return (Season(name, np.arange(n_rows) % period),) if period > 1 else ()
