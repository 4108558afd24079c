"""The time axis of a series: its step, and which rows of a regular grid are absent."""

from dataclasses import dataclass, replace
from datetime import tzinfo

import numpy as np

from undula.base.arrays import Array, Booleans, Floats, Integers
from undula.base.data.zones import local_times

_DAY = 86_400
# How far a stamp may be from its place on the grid, in steps. Months differ by less.
_JITTER = 0.25
# A hole is a run of absent rows. The longest are shortened to keep within this many for each row.
_MOST_ABSENT_PER_ROW = 4


@dataclass(frozen=True, eq=False)
class TimeAxis:
    """How the rows of one series are spaced in time.

    Attributes
    ----------
    n_rows : int
        The number of rows.
    step : float or None
        The usual time from row to row: in seconds, unless the times are numbers of no known unit.
    is_regular : bool
        Whether the rows lie on a grid of that step. If not, the stamps are uneven.
    has_rate : bool
        Whether its step can be compared with another series': its rows come steadily, and its times
        are not just whole numbers one apart.
    slots : ndarray or None
        Each row's position on the grid, if some positions have no row.
    unit : float
        The seconds in one unit of numeric times.

    Examples
    --------
    >>> axis = time_axis(np.array([0, 10, 20, 50, 60]))
    >>> axis.step, axis.n_absent, axis.with_gaps(np.ones(5))
    (10.0, 2, array([ 1.,  1.,  1., nan, nan,  1.,  1.]))
    """

    n_rows: int
    step: float | None = None
    is_regular: bool = True
    has_rate: bool = False
    slots: Integers | None = None
    unit: float = 1.0

    @property
    def rate(self) -> float | None:
        """The samples in a second, or in one unit of time."""
        return self.step and float(f"{1 / self.step:.9g}")

    @property
    def n_absent(self) -> int:
        """The number of positions on the grid that have no row."""
        return 0 if self.slots is None else int(self.slots[-1]) + 1 - self.n_rows

    def in_seconds(self, unit: float) -> "TimeAxis":
        """Convert the step, given the seconds in one unit of the times."""
        if unit == 1 or not self.step:
            return self
        has_rate = self.has_rate or self.is_regular  # Whole numbers one apart now count time.
        return replace(self, step=self.step * unit, has_rate=has_rate, unit=unit)

    def with_gaps(self, values: Floats) -> Floats:
        """Spread values over the grid along their last axis, with NaN for each absent row."""
        if self.slots is None:
            return values
        spread = np.full((*values.shape[:-1], self.n_rows + self.n_absent), np.nan)
        spread[..., self.slots] = values
        return spread

    def with_times(self, times: Array) -> Array:
        """Spread the rows' times over the grid. An absent row's is counted from the nearest row."""
        if self.slots is None or not self.step:
            return times
        positions = np.arange(self.slots[-1] + 1)
        nearest = ((self.slots[:-1] + self.slots[1:]) / 2).searchsorted(positions)
        since = (positions - self.slots[nearest]) * (self.step / self.unit)
        if times.dtype.kind == "M":
            since = np.round(since * 1e6).astype("timedelta64[us]")
        since = since.round() if times.dtype.kind in "iu" else since
        return np.asarray(times[nearest] + since).astype(times.dtype)

    def at_rows(self, values: Array) -> Array:
        """Undo `with_gaps`."""
        return values if self.slots is None else values[..., self.slots]

    def rows(self, positions: Array) -> Array:
        """Return the first row at or after each position on the grid."""
        return positions if self.slots is None else self.slots.searchsorted(positions)


def time_axis(times: Array, zone: tzinfo | None = None) -> TimeAxis:
    """Find the grid that some times lie on, if they do."""
    if len(times) < 2 or np.isnan(times).any():
        return TimeAxis(len(times))
    ticks, per_unit, is_whole = times, 1.0, times.dtype.kind in "iu"
    if times.dtype.kind == "M":  # As plain counts, which numpy handles much faster.
        unit, per_unit = ("ns", 1e9) if times.dtype == "M8[ns]" else ("us", 1e6)
        ticks = times.astype(f"M8[{unit}]", copy=False).view(np.int64)
    steps = np.diff(ticks)
    if steps.max() <= max(0, (1 + _JITTER) * steps.min()):
        step = max(0.0, float(steps.mean()) / per_unit)
        return TimeAxis(
            len(times), step or None, has_rate=step > 0 and not (is_whole and step == 1)
        )
    steps = steps / per_unit
    # The lower median, since the mean of the two middle steps may be no real step.
    usual = np.quantile(steps[steps > 0], 0.5, method="lower")
    is_single = np.abs(steps / usual - 1) <= _JITTER
    step = float(steps[is_single].mean())
    counts = np.round(steps / step)
    is_on_grid = (counts > 0) & (np.abs(steps / step - counts) <= _JITTER)
    if is_single.mean() < 0.5 or is_on_grid.mean() < 0.9:
        step = float(steps[steps >= 0].mean())
        # Stamps that jitter, or come in batches, never stray far from where that step puts them.
        is_steady = np.ptp(np.cumsum(steps - step)) < step * max(2, len(steps) / 30)
        return TimeAxis(len(times), step, is_regular=False, has_rate=bool(is_steady))
    absent = _capped_holes(np.maximum(np.floor(steps / step + _JITTER) - 1, 0), 50 * len(times))
    if times.dtype.kind == "M" and absent.any():
        absent = _absent_while_open(local_times(times, zone), step, absent)
    absent = _capped_holes(absent, _MOST_ABSENT_PER_ROW * len(times))
    slots = np.cumsum(np.r_[0, absent + 1]) if absent.any() else None
    return TimeAxis(len(times), step, has_rate=not (is_whole and step == 1), slots=slots)


def _capped_holes(holes: Array, budget: int) -> Integers:
    """Cut the longest holes to one length, so that together they are within a budget."""
    if holes.sum() > budget:
        ranked = np.sort(holes)
        shares = (budget - np.cumsum(ranked) + ranked) / np.arange(len(ranked), 0, -1)
        holes = np.minimum(holes, shares[np.argmax(ranked > shares)])
    return holes.astype(np.int64)


def _absent_while_open(local: Array, step: float, absent: Integers) -> Integers:
    """Count each hole's absent rows, leaving out scheduled breaks such as nights and weekends."""
    seconds = (local - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    holes = np.repeat(np.arange(len(absent)), absent)
    nth = np.arange(len(holes)) - (np.cumsum(absent) - absent)[holes] + 1
    missed = seconds[holes] + nth * step
    is_open = np.ones(len(holes), bool)
    for period, width in ((_DAY, max(step, 60)), (7 * _DAY, _DAY), (7 * _DAY, max(step, 60))):
        if step <= period / 2:
            # The margin keeps a stamp that is a little early in its own hour or day.
            phases = [(part + min(step, width) / 8) % period // width for part in (seconds, missed)]
            is_open[is_open] = ~_is_closed(phases[0], phases[1][is_open], max(1, width / step))
    return np.bincount(holes[is_open], minlength=len(absent))


def _is_closed(present: Floats, missed: Floats, rows_per_phase: float) -> Booleans:
    """Mark the absent rows whose phase (time of day or week) is often absent and seldom present."""
    size = int(max(present.max(), missed.max(initial=0))) + 1
    kept, lost = (np.bincount(part.astype(np.int64), minlength=size) for part in (present, missed))
    is_closed = (2 * kept < kept.max()) & (lost > np.maximum(kept, 2.5 * rows_per_phase))
    return np.asarray(is_closed[missed.astype(np.int64)])
