"""Tell what comes back every year from what has changed."""

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.detect.seasons.calendar import DAY, DAYS_IN_A_YEAR, Calendar
from undula.detect.seasons.units import medians_by

_HARMONICS = 3
_LEAST_WEEKS, _MOST_STEPS = 24, 12
# Twice the log-likelihood that a step, or the whole curve, must gain. Noise seldom gains half that.
_LEAST_GAIN = 24
_MOST_DAYS_COMPARED = 60


def yearly_curve(values: Floats, calendar: Calendar) -> Floats | None:
    """Return a smooth curve over the year, or None unless some years show one."""
    return _curve(values, calendar, _HARMONICS) if calendar.spans_two_years else None


def may_be_yearly(values: Floats, calendar: Calendar) -> bool:
    """Tell whether a series that is too short to show a yearly cycle twice moves as one would."""
    return not calendar.spans_two_years and _curve(values, calendar, 1) is not None


def _curve(values: Floats, calendar: Calendar, n_harmonics: int) -> Floats | None:
    """Fit weekly medians by waves, together with a line and any steps, which would bend them."""
    if calendar.seconds is None:
        return None
    weeks = np.unique(calendar.seconds // (7 * DAY), return_inverse=True)[1]
    years = (calendar.seconds - calendar.seconds[0]) / (DAYS_IN_A_YEAR * DAY)
    levels, times = medians_by(values, weeks), medians_by(years, weeks)
    levels, times = levels[~np.isnan(levels)], times[~np.isnan(levels)]
    if len(levels) < _LEAST_WEEKS or not (scale := np.ptp(levels)):
        return None
    levels = (levels - levels[0]) / scale
    waves, others = _waves(times, n_harmonics), np.column_stack([np.ones(len(times)), times])
    for _ in range(_MOST_STEPS):
        if (step := _best_step(levels, np.hstack([waves, others]))) is None:
            break
        others = np.column_stack([others, step])
    weights = np.linalg.lstsq(design := np.hstack([waves, others]), levels)[0]
    residuals, without = levels - design @ weights, _residuals(levels, others)
    squares = residuals @ residuals + 1e-12
    # Autocorrelation lowers the effective sample size: a wandering series fits curves by chance.
    correlation = np.clip(residuals[1:] @ residuals[:-1] / squares, 0, 0.99)
    effective_size = (len(levels) - design.shape[1]) * (1 - correlation) / (1 + correlation)
    if effective_size * (without @ without / squares - 1) < _LEAST_GAIN:
        return None
    # Three years of a random walk can pass that test, but its weekly moves show no season.
    walk = _residuals(np.diff(levels), np.diff(others, axis=0))
    rest = _residuals(*(one[1:] - correlation * one[:-1] for one in (levels, design)))
    gain = len(walk) * np.log((walk @ walk + 1e-12) / (rest @ rest + 1e-12))
    # Each step is charged for, as it was placed to suit the waves.
    if gain < _LEAST_GAIN + 2 * np.log(len(walk)) * (others.shape[1] - 2):
        return None
    return np.asarray(_waves(years, n_harmonics) @ weights[: 2 * n_harmonics] * scale)


def comes_yearly(values: Floats, calendar: Calendar, changes: Integers, number: int) -> bool:
    """Tell whether most other years have a change of level too, at least half as large."""
    if calendar.seconds is None or not calendar.spans_two_years:
        return False
    is_known = ~np.isnan(values)
    days, values = calendar.seconds[is_known] / DAY, values[is_known]

    def step_at(day: float, before: float, after: float) -> float:
        if day - before / 2 < days[0] or day + after / 2 > days[-1]:
            return np.nan
        start, middle, end = days.searchsorted([day - before, day, day + after])
        if not start < middle < end:
            return np.nan
        return float(np.median(values[middle:end]) - np.median(values[start:middle]))

    edges = np.r_[days[0], calendar.seconds[changes] / DAY, days[-1] + 1][number : number + 3]
    sides = np.minimum(np.diff(edges), max(_MOST_DAYS_COMPARED, 3 * calendar.step / DAY))
    if not abs(own := step_at(edges[1], *sides)) > 0:
        return False
    n_years = int(np.ptp(days) / DAYS_IN_A_YEAR) + 1
    dates = edges[1] + np.r_[-n_years:0, 1 : n_years + 1] * DAYS_IN_A_YEAR
    # Terms and holidays move by some days from year to year.
    others = np.array([[step_at(date + by, *sides) for by in (-4, 0, 4)] for date in dates])
    ratios = np.fmax.reduce(others / own, axis=1)
    return bool(np.sum(ratios >= 0.5) > np.sum(ratios < 0.5))


def _waves(years: Floats, n_harmonics: int) -> Floats:
    angles = 2 * np.pi * np.outer(years, np.arange(1, n_harmonics + 1))
    return np.hstack([np.cos(angles), np.sin(angles)])


def _residuals(values: Floats, design: Floats) -> Floats:
    return np.asarray(values - design @ np.linalg.lstsq(design, values)[0])


def _best_step(levels: Floats, design: Floats) -> Floats | None:
    """Return the step that a least-squares fit would gain most by, if it gains enough."""
    basis = np.linalg.qr(design)[0]
    residuals = levels - basis @ (basis.T @ levels)
    # A step's products with other columns are their running sums.
    free = np.arange(1, len(levels) + 1) - (np.cumsum(basis, axis=0) ** 2).sum(axis=1)
    gains = np.cumsum(residuals) ** 2 / np.maximum(free, 0.01)
    left = residuals @ residuals - gains.max() + 1e-12
    if (len(levels) - design.shape[1]) * gains.max() < _LEAST_GAIN * left:
        return None
    return np.asarray(np.arange(len(levels)) <= gains.argmax(), np.float64)
