"""Recognise weekdays and weekends in a channel's history, and say what is usual at each time.

The forecast's lags are too few to see a week of hours, and too slow to learn a week of days.
"""

import math
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.detect.preparation.scale import usual_range
from undula.detect.quantiles import column_medians
from undula.detect.stream.channel import LONGEST_WEEK, N_KNOTS

# Only these rates, from daily to every five minutes. Other recurring patterns still alarm.
_SAMPLES_A_DAY = (1, 2, 3, 4, 6, 8, 12, 24, 48, 72, 96, 144, LONGEST_WEEK // 7)
_LEAST_COMPARED, _MOST_COMPARED = 14, 100  # The most is raised to two weeks if those are longer.
_WEEKS_KEPT = 8


class Week(NamedTuple):
    """What is usual at each time of the week, from time 0, and the usual error at a few levels."""

    profile: Floats
    levels: Floats
    spreads: Floats


def week_length(values: Floats) -> int:
    """Return the samples in a week, if the latest values have weekdays and weekends, or else 0.

    Then each day is like the same day a week before, but only in midweek like the day before.

    Examples
    --------
    >>> hours, noise = np.arange(400), np.random.default_rng(0).normal(0, 0.1, 400)
    >>> week_length((hours // 24 % 7 < 5) + noise), week_length(np.sin(hours * np.pi / 12) + noise)
    (168, 0)
    """
    known = values[~np.isnan(values)]
    if len(known) < _LEAST_COMPARED:
        return 0
    values = np.clip(values, *usual_range(known))
    for day in _SAMPLES_A_DAY:
        week = 7 * day
        count = min(len(values) - week, max(2 * week, _MOST_COMPARED))
        if count < max(week // 2, _LEAST_COMPARED):
            break
        daily, weekly = (
            np.abs(values[-count:] - values[-count - lag : -lag]) for lag in (day, week)
        )
        both = np.flatnonzero(~np.isnan(daily + weekly))
        daily, weekly = daily[both] ** 2, weekly[both] ** 2
        # The margin is four standard errors of that ratio in white noise.
        margin = max(1.5, math.exp(9 / math.sqrt(max(len(both), 1))))
        if daily.sum() > margin * weekly.sum() and _has_midweek(daily, both % week, day):
            return week
    return 0


def recurs(values: Floats, length: int, count: int) -> bool:
    """Tell whether the last `count` values are about as near last week's as those before were."""
    errors = np.abs(values[length:] - values[:-length])
    recent, earlier = (part[~np.isnan(part)] for part in (errors[-count:], errors[:-count]))
    return bool(len(recent) and len(earlier) and recent.mean() <= 3 * earlier.mean())


def usual_week(values: Floats, length: int, now: int) -> Week:
    """Describe the latest weeks of some values, the last of which came at time `now`."""
    values = values[-_WEEKS_KEPT * length :]
    padded = np.r_[np.full(-len(values) % length, np.nan), values].reshape(-1, length)
    errors = np.abs(np.diff(padded, axis=0))
    # Shift each week to the level of the last, so that a drift leaves no step between them.
    shifts = np.nan_to_num(column_medians((padded - padded[-1]).T))
    profile = column_medians(padded - shifts[:, None])
    seen = np.flatnonzero(~np.isnan(profile))
    profile = np.interp(np.arange(length), seen, profile[seen], period=length)

    bands = np.digitize(profile, np.linspace(profile.min(), profile.max(), N_KNOTS + 1)[1:-1])
    knots = []
    for band in np.unique(bands):
        known = errors[:, bands == band].ravel()
        if len(known := known[~np.isnan(known)]):
            spread = np.minimum(known, usual_range(known)[1]).mean()
            knots.append((np.median(profile[bands == band]), spread))
    levels, spreads = np.array(knots + knots[-1:] * (N_KNOTS - len(knots))).T
    if spreads.max() <= 1.5 * spreads.min():  # Likely chance.
        spreads[:] = spreads.mean() or np.ptp(profile)
    return Week(np.roll(profile, (now + 1) % length), levels, spreads)


def _has_midweek(squares: Floats, phases: Integers, day: int) -> bool:
    """Tell whether on three days in a row, values are far closer to the day before than usual.

    A mere cycle of about a week has no such days: its least ratio to the mean is 0.84.
    """
    counts, totals = (
        np.tile(np.bincount(phases, weights, 7 * day), 2).cumsum() for weights in (None, squares)
    )
    counts, totals = (sums[3 * day :] - sums[: -3 * day] for sums in (counts, totals))
    is_full = counts > 0.7 * counts.max()
    return bool((totals[is_full] / counts[is_full]).min() < 0.6 * squares.mean())
