"""The forecast error that a fleet of series has in common, as in a storm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Floats
from undula.detect.quantiles import column_medians, order_statistic
from undula.detect.seasons.deviation import LEAST_ERRORS, spread_of
from undula.detect.seasons.expectation import Expectation
from undula.detect.seasons.judgement import Judgement, judge
from undula.detect.seasons.units import Units

LEAST_SERIES = 8
# A series that has no log scale is compared with the others as if this were its usual error.
_USUAL_SHARE = 0.05
# A series counts as affected by a shared event if it is this many spreads off.
_LEAST_AFFECTED = 2.0


class Member(NamedTuple):
    """One channel of one series, forecast but not yet judged, with the time of each row."""

    times: Array
    expectation: Expectation

    @property
    def unit(self) -> float:
        """What its errors are divided by, to be compared with those of other series."""
        if self.expectation.units.shift:
            return 1.0
        sizes = abs(self.expectation.errors[self.expectation.is_learned])
        return order_statistic(sizes[sizes > 0], 0.68) / _USUAL_SHARE if sizes.any() else 1.0


@dataclass(frozen=True, eq=False)
class Fleet:
    """For each time that enough series have, what they had in common in one channel.

    Attributes
    ----------
    errors : ndarray
        Their median error.
    dispersion : ndarray
        How many times more widely than usual they were scattered about that; at least 1.
    scores : ndarray
        That error over its own usual size, where most series were affected by it; else 0.
    shares : ndarray
        The share of the series that were affected.
    expected, actual : ndarray
        The mean over the series of what was expected, and of what came.
    """

    times: Array
    errors: Floats
    dispersion: Floats
    scores: Floats
    shares: Floats
    expected: Floats
    actual: Floats

    def at(self, times: Array, values: Floats, elsewhere: float) -> Floats:
        """Look up one of the fleet's arrays at the times of a series."""
        rows = np.minimum(self.times.searchsorted(times), len(self.times) - 1)
        return np.where(self.times[rows] == times, values[rows], elsewhere)

    def judge(self, member: Member, threshold: float) -> Judgement | None:
        """Judge a series by what is left of its errors, after what all had in common."""
        shared = self.at(member.times, self.errors, 0) * member.unit
        return judge(
            member.expectation, threshold, shared, self.at(member.times, self.dispersion, 1)
        )


def fleet_of(members: Sequence[Member], threshold: float) -> Fleet | None:
    """Compare some series, or return None if too few of them share their times."""
    if len(members) < LEAST_SERIES:
        return None
    known = [np.unique(one.times[~np.isnan(one.expectation.errors)]) for one in members]
    times, counts = np.unique(np.concatenate(known), return_counts=True)
    if len(times := times[counts >= LEAST_SERIES]) <= LEAST_ERRORS:
        return None
    columns = [np.minimum(times.searchsorted(one.times), len(times) - 1) for one in members]

    def side_by_side(rows: Sequence[Floats | None]) -> Floats:
        table = np.full((len(members), len(times)), np.nan)
        for row, member, places, values in zip(table, members, columns, rows, strict=True):
            if values is not None:
                is_shared = times[places] == member.times
                row[places[is_shared]] = values[is_shared]
        return table

    def scores(fleet: Fleet) -> Floats:
        judged = (fleet.judge(member, threshold) for member in members)
        return side_by_side([None if one is None else one.scores for one in judged])

    each = [member.expectation for member in members]
    errors = side_by_side([one.expectation.errors / one.unit for one in members])
    counts = np.count_nonzero(~np.isnan(errors), axis=0)
    expected, actual = (
        np.nansum(np.where(np.isnan(errors), 0, side_by_side(rows)), axis=0) / counts
        for rows in (
            [one.units.natural(one.expected) for one in each],
            [one.series for one in each],
        )
    )
    errors, zeros = np.nan_to_num(column_medians(errors)), np.zeros(len(times))
    calm = Fleet(times, zeros, zeros + 1, zeros, zeros, expected, actual)
    raw_scores, left = scores(calm), scores(replace(calm, errors=errors))
    n_judged = np.count_nonzero(~np.isnan(raw_scores), axis=0)
    is_learned = n_judged == 0 if each[0].first_judged else n_judged > 0
    own = zeros
    if np.count_nonzero(is_learned) >= LEAST_ERRORS:
        own = errors / spread_of(errors, zeros, Units(0, 0), is_learned).widened(threshold)
    shares = np.sum(raw_scores * np.sign(errors) >= _LEAST_AFFECTED, axis=0) / np.maximum(
        n_judged, 1
    )
    # The series that were further off than the median error show how widely they scatter.
    beyond = np.where(left * np.sign(errors) > 0, abs(left), np.nan)
    n_beyond = np.count_nonzero(~np.isnan(beyond), axis=0)
    dispersion = np.where(2 * n_beyond >= LEAST_SERIES, 1.48 * column_medians(beyond), 1)
    # Cap that by half of the typical score: if most were unaffected, the rest are true anomalies.
    dispersion = np.fmax(np.minimum(dispersion, abs(column_medians(raw_scores)) / 2), 1)
    return Fleet(
        times, errors, dispersion, np.where(shares >= 0.5, own, 0), shares, expected, actual
    )
