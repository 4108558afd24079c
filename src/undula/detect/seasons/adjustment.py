"""Seasonal adjustment: a channel as it would be with no daily, weekly or yearly cycle."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from undula.base.arrays import Booleans, Floats, Integers
from undula.base.data.dataset import Dataset
from undula.base.errors import InputError
from undula.base.summary import counted
from undula.detect.preparation import Prepared, prepare
from undula.detect.preparation.circular import channel_titles
from undula.detect.preparation.treatment import Treatment, treatment_notes
from undula.detect.seasons.calendar import DAY_OF_THE_WEEK, LEAST_CYCLES, TIME_OF_YEAR, Calendar
from undula.detect.seasons.deviation import LEAST_ERRORS, bands_of
from undula.detect.seasons.expectation import expectation_of
from undula.detect.seasons.forecast import DAYS_KEPT
from undula.detect.seasons.units import Units, medians_by, robust_spread
from undula.detect.seasons.year import yearly_curve

_NEAR = 3.0  # A value within so many spreads of what is usual is no outlier.
_HOLIDAY_BASELINE_DAYS = 30
_SELDOM = 0.1  # A slot that is above zero less often than this counts as shut.


class Adjusted(NamedTuple):
    """A channel in its own units, and the names of the cycles that were taken out of it."""

    values: Floats
    cycles: tuple[str, ...]


class _Decomposition(NamedTuple):
    """In `units`, each row is the sum of a level, its slot's profile and a residual."""

    units: Units
    level: Floats
    profile: Floats
    residuals: Floats
    is_early: Booleans

    @property
    def misfit(self) -> float:
        """The usual size of the residuals in the channel's own units."""
        fitted = self.level + self.profile
        errors = self.units.natural(fitted + self.residuals) - self.units.natural(fitted)
        return robust_spread(errors)


def without_seasons(prepared: Prepared, data: Dataset, calendar: Calendar, evens: bool) -> Prepared:
    """Return a prepared series with its holidays as gaps, and less the cycles of its calendar.

    It `evens` out the noise of what is left, if that grows with the level.
    """
    if not (calendar.cycles or calendar.is_holiday.any()):
        return prepared
    rows = prepared.channel_rows()
    names: list[str] = []
    for row, treatment in zip(rows, prepared.treatments, strict=True):
        row[calendar.is_holiday] = np.nan
        if treatment.name != "rotation":
            row[:], cycles = seasonally_adjusted(row, calendar)
            names += cycles
    if not (names or calendar.is_holiday.any()):
        return prepared
    if np.isnan(rows).all(axis=1).any():
        raise InputError("Every value is on a holiday.")
    # A season hides how the noise grows, so that is guessed again.
    elapsed = prepared.axis.at_rows(prepared.elapsed)
    treatments = [
        one.with_law(row, elapsed) if evens else one
        for one, row in zip(prepared.treatments, rows, strict=True)
    ]
    # Rates and transforms have been taken already.
    remaining = tuple(one if one.turn else Treatment(law=one.law) for one in treatments)
    adjusted = prepare(replace(data, series=[rows]), treatments=remaining)
    titles = channel_titles(data)
    n_outdated = len(treatment_notes(prepared.treatments, titles))
    notes = [*treatment_notes(treatments, titles), *prepared.notes[n_outdated:]]
    notes += [f"Took out what is usual for the {name}." for name in dict.fromkeys(names)]
    if calendar.is_holiday.any():
        notes.append(f"Left out {counted(calendar.is_holiday.sum(), 'row')} on holidays.")
    return replace(adjusted, notes=tuple(notes))


def seasonally_adjusted(series: Floats, calendar: Calendar) -> Adjusted:
    """Take out the cycles that forecast a channel better than its recent level does.

    Slots in which it is always near zero, as a shop is at night, show no level and become gaps.
    """
    if not calendar.cycles or np.count_nonzero(~np.isnan(series)) < LEAST_ERRORS:
        return Adjusted(series, ())
    expectation = expectation_of(series, calendar)
    units, values, cycle = expectation.units, expectation.values, expectation.cycle
    names = []
    if cycle.name:
        n_open, n_known = (np.bincount(cycle.slots, values > at) for at in (units.floor, -np.inf))
        is_open = (n_open > _SELDOM * n_known)[cycle.slots]
        is_open |= np.count_nonzero(is_open) < LEAST_ERRORS
        kept = np.where(is_open, series, np.nan)
        # A season may be additive or multiplicative, and the wrong model leaves a cycle behind.
        choices = dict.fromkeys([units, Units(0, units.resolution)])
        fits = [_fit(one, one.scaled(kept), calendar.days, cycle.slots) for one in choices]
        best = min(fits, key=lambda fit: fit.misfit)
        units, values = best.units, _evened(best)
        names.append(cycle.name)
    if calendar.is_within_days and (offsets := _weekday_offsets(values, calendar)) is not None:
        values = values - offsets
        names.append(DAY_OF_THE_WEEK)
    if cycle.name != TIME_OF_YEAR and (curve := yearly_curve(values, calendar)) is not None:
        values = values - curve
        names.append(TIME_OF_YEAR)
    if (is_yearly_outlier := _yearly_days(values, calendar)).any():
        values = np.where(is_yearly_outlier, np.nan, values)
        names.append(TIME_OF_YEAR)
    if not names:
        return Adjusted(series, ())
    # What is shut has no season, so a closure keeps its level of about zero.
    is_shut = (expectation.units.scaled(series) <= expectation.units.floor) & ~np.isnan(values)
    return Adjusted(np.where(is_shut, series, units.natural(values)), tuple(names))


def _fit(units: Units, values: Floats, days: Integers, slots: Integers) -> _Decomposition:
    level = _level(values - medians_by(values, slots)[slots], days)
    # A profile halfway between two regimes' would leave as large a cycle in both, and hide their
    # change. So start from the early rows' profile, and refine it only by the values near it.
    rest = values - level
    is_early = days <= days[-1] / 3
    early = np.where(is_early, rest, np.nan)
    has_few = np.bincount(slots, ~np.isnan(early)) < LEAST_CYCLES
    profile = medians_by(np.where(has_few[slots], rest, early), slots)[slots]
    for _ in range(3):
        level = _level(values - profile, days)
        residuals = values - level - profile
        is_near = abs(residuals) <= _NEAR * _spreads(residuals, profile, is_early)
        counts = np.maximum(np.bincount(slots, is_near), 1)
        profile = profile + (np.bincount(slots, np.where(is_near, residuals, 0)) / counts)[slots]
    # Bessel's correction, since each slot's mean was fitted to these residuals.
    residuals = (values - level - profile) * np.sqrt(counts / np.maximum(counts - 1, 1))[slots]
    # The adjusted series keeps the average of the real one.
    centre = np.log(np.nanmean(np.exp(profile))) if units.shift else np.nanmean(profile)
    return _Decomposition(units, level + centre, profile - centre, residuals, is_early)


def _weekday_offsets(values: Floats, calendar: Calendar) -> Floats | None:
    """Return what each day of the week adds, if that forecasts whole days better.

    The effect may be too small to detect in one row, yet clear in a day's median.
    """
    daily, by_day = medians_by(values, calendar.days), calendar.by_day()
    if not expectation_of(daily, by_day).cycle.name:
        return None
    return _fit(Units(0, 0), daily, by_day.days, by_day.cycles[0].slots).profile[calendar.days]


def _yearly_days(values: Floats, calendar: Calendar) -> Booleans:
    """Mark the days that are outliers of the same sign in most other years, as at Christmas."""
    others = calendar.other_years
    if not others.size:
        return np.zeros(len(values), bool)
    errors = values - _level(values, calendar.days, _HOLIDAY_BASELINE_DAYS)
    errors = np.append(medians_by(errors, calendar.days)[calendar.days], np.nan)
    is_far = abs(errors) > _NEAR * robust_spread(errors)
    agrees = (is_far[others] & (errors[others] * errors[:-1] > 0)).sum(axis=1)
    return np.asarray(is_far[:-1] & (2 * agrees > (others >= 0).sum(axis=1)).any(axis=0))


def _level(values: Floats, days: Integers, reach: int = DAYS_KEPT) -> Floats:
    """Return for each row the median of the days about it, which keeps a step sharp."""
    daily = medians_by(values, days)
    known = np.flatnonzero(~np.isnan(daily))
    padded = np.pad(daily[known], reach, mode="reflect")
    running = np.median(sliding_window_view(padded, 2 * reach + 1), axis=1)
    return np.asarray(np.interp(days, known, running))


def _spreads(residuals: Floats, profile: Floats, is_early: Booleans) -> Floats:
    """Return each row's usual size of residual, among rows with a like profile.

    If the early rows were far calmer, theirs counts: the others may hold a change of that profile.
    """
    bands = bands_of(np.nan_to_num(profile), ~np.isnan(residuals))
    whole, early = (
        np.array([robust_spread(residuals[rows & (bands == at)]) for at in range(bands.max() + 1)])
        for rows in (np.True_, is_early)
    )
    return np.asarray(np.where((early > 0) & (2 * early < whole), early, whole)[bands])


def _evened(fit: _Decomposition) -> Floats:
    """Add level and residuals, rescaled so that weekends and nights are as noisy as other rows."""
    spreads = _spreads(residuals := fit.residuals, fit.profile, fit.is_early)
    # A residual far beyond the noise is a step or a glitch, and keeps its size.
    noise = np.clip(residuals, -_NEAR * spreads, _NEAR * spreads)
    usual = robust_spread(noise)
    ratios = np.divide(usual, spreads, out=np.ones(len(spreads)), where=spreads * usual > 0)
    return np.asarray(fit.level + residuals + noise * (ratios - 1))
