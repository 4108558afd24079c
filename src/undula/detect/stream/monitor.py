"""Watch a stream, and raise an alarm when it changes."""

from math import isinf
from typing import Any, Self

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.data.channels import match_channels
from undula.base.data.dataset import Dataset
from undula.base.data.sample import as_sample
from undula.base.errors import InputError
from undula.base.parameters import check_count, check_positive
from undula.base.progress import observer
from undula.base.storable import require
from undula.convert import as_one_series
from undula.detect.preparation.circular import Circular, channel_titles, circular_channels
from undula.detect.stream.alarm import Alarm, diagnose
from undula.detect.stream.calibration import LEAST_REFERENCE, calibrate
from undula.detect.stream.channel import (
    MOST_LAGS,
    MOST_SAMPLES,
    N_TERMS,
    check_channels,
    from_columns,
    new_channels,
    restart,
)
from undula.detect.stream.clock import Clock
from undula.detect.stream.forecast import PREDICTABLE
from undula.detect.stream.notes import stream_notes
from undula.detect.stream.review import mark_angles, review
from undula.detect.stream.scores import FIRST_TESTED, threshold_for
from undula.detect.stream.watch import quick_watch_rows, watch

_LEAST_BUDGET = 100  # The least `false_alarm_every`: a restart takes about this long to settle.
_SAME_EVENT = 16  # Channels that pass the threshold within so many samples share one alarm.
# A change that begins so soon after a reference may be the join between the two.
_REFERENCE_JOIN = 32


class Monitor:
    """Raises an alarm when a stream's level, spread or dynamics change.

    It needs no training and never looks ahead. Its memory is fixed, at about 115 kB a channel.
    After an alarm, the channels behind it take what follows as their new normal. `undula.save`
    and pickle keep its whole state.

    Parameters
    ----------
    false_alarm_every : float
        The mean number of samples between false alarms, over all channels together.
    max_order : int
        The most earlier samples that a forecast uses, up to 32. Fewer settle sooner after an
        alarm, which helps if changes come only a hundred samples apart.
    circular : bool, str, int or a list of them, optional
        The channels that are angles: all, none, or these by name or position. By default, those
        that plainly wrap around.

    Attributes
    ----------
    n_seen_ : int
        The samples watched so far, which is the index of the next.
    channels_ : list of str or None
        The channels' names, if the reference or the stream gave any.

    Examples
    --------
    >>> stream = np.random.default_rng(0).normal(size=1000)
    >>> stream[600:] += 3
    >>> monitor = Monitor()
    >>> for value in stream:
    ...     if alarm := monitor.update(value):
    ...         print(alarm.index, alarm.kind)
    600 level
    """

    # Scratch space and derived settings, which stay out of `vars` and so are never saved.
    __slots__ = (
        "__dict__",
        "__weakref__",
        "_cells",
        "_factor",
        "_order",
        "_row",
        "_settings",
        "_threshold",
        "_watch",
    )

    state_: Array
    channels_: list[str] | None
    reference_range_: Floats

    def __init__(
        self,
        false_alarm_every: float = 10_000,
        max_order: int = MOST_LAGS,
        *,
        circular: Circular = None,
    ) -> None:
        self.false_alarm_every = false_alarm_every
        self.max_order = max_order
        self.circular = circular
        self._check_settings()
        self._start(None)

    def __repr__(self) -> str:
        settings = f"false_alarm_every={self.false_alarm_every}, max_order={self.max_order}"
        angles = "" if self.circular is None else f", circular={self.circular!r}"
        return f"Monitor({settings}{angles})"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # What an older version pickled lacks some attributes, and some fields of each channel.
        vars(self).update(vars(Monitor()) | state)
        self.state_ = from_columns(
            {name: self.state_[name] for name in self.state_.dtype.names or ()}
        )

        self._make_buffers()

    @property
    def notes(self) -> tuple[str, ...]:
        """Say how each channel is treated now, and which have fallen silent."""
        return stream_notes(self.state_, self.channels_, self.clock_, self.n_seen_)

    def fit(self, reference: Any) -> Self:
        """Start afresh, calibrated on a known-good series: 1-D, or time x channels.

        Whatever the reference does, such as wander, cycle or dip, is then expected. The longer it
        is the better; it should span several of any cycle. The next sample has index 0.
        """
        data = as_one_series(reference)
        values = data.axis().with_gaps(data.series[0])
        count = (~np.isnan(values)).sum(axis=1).min()
        if count < LEAST_REFERENCE:
            raise InputError(
                f"A reference needs at least {LEAST_REFERENCE} samples of each channel, but this "
                f"has {count}."
            )
        self._check_settings()
        self._start(data)
        with observer().task("Calibrating", len(values)) as advance:
            for position, raw in enumerate(values):
                channel = self.state_[position : position + 1]
                self.reference_range_[:, position] = calibrate(channel, raw, int(self.max_order))
                advance(1)
        return self

    def update(self, value: Any) -> Alarm | None:
        """Take the next sample, and return the alarm that it raises, if any.

        A sample is a number, a sequence with one for each channel, or a mapping from the channels'
        names to numbers. NaN or None marks a gap.
        """
        # A plain number or row goes straight into the kernel's buffer: numpy would cost far more.
        cells, state, clock = self._cells, self.state_, self.clock_
        if isinstance(value, float) and len(cells) == 1 == len(state) and not isinf(value):
            cells[0] = value
        else:
            self._hold(value)
            state, clock = self.state_, self.clock_
        if self._settings != (self.false_alarm_every, self.max_order):
            self._read_settings()
        clock.times = None
        position = self.n_seen_ + clock.n_absent
        self.n_seen_ += 1
        if self._watch(state, self._row, position, self._threshold, self._order, self._factor):
            return None
        return self._review_and_alarm(self._row[0], position)

    def update_many(self, x: Any) -> list[Alarm]:
        """Take the next samples, 1-D or time x channels, and return their alarms.

        The alarms and the state are exactly those that `update` would give, in far less time. If
        the samples have times, rows that are absent from their grid are gaps.
        """
        known = Dataset([np.empty((len(self.state_), 0))], channels=self.channels_)
        data = as_one_series(x, like=known if len(self.state_) else None)
        values, times = self._in_order(data), data.times[0] if data.times else None
        position = self._position()
        rows = np.ascontiguousarray(self.clock_.with_gaps(values, times, data.zone, self.n_seen_).T)
        self.n_seen_ += values.shape[1]
        self._read_settings()
        alarms = []
        while (row := watch(self.state_, rows, position, self._threshold, self._order)) is not None:
            if alarm := self._review_and_alarm(rows[row], position + row):
                alarms.append(alarm)
            rows, position = rows[row + 1 :], position + row + 1
        return alarms

    def insert_channel(self, position: int, name: str | None = None) -> None:
        """Watch one more channel from now on. It needs a name if the others have names."""
        if self.channels_ is not None:
            if name is None or name in self.channels_:
                raise InputError(f"The new channel needs a name that is not in {self.channels_}.")
            self.channels_ = [*self.channels_[:position], name, *self.channels_[position:]]
        self.state_ = np.insert(self.state_, position, new_channels(len(self.state_) + 1)[-1])
        self.reference_range_ = np.insert(self.reference_range_, position, np.nan, axis=1)
        self._make_buffers()

    def check_state(self) -> None:
        """Refuse a loaded state that the kernel could not safely run on."""
        self._check_settings()
        check_channels(self.state_)
        count = len(self.state_)
        require(self.channels_ is None or len(self.channels_) == count, "the channels' names")
        require(self.reference_range_.shape == (2, count), "the reference's range")
        for time in (self.n_seen_, self.quiet_until_):
            require(isinstance(time, int) and 0 <= time < MOST_SAMPLES, "the clock")

    def _check_settings(self) -> None:
        if check_positive("false_alarm_every", self.false_alarm_every) < _LEAST_BUDGET:
            raise InputError(f"false_alarm_every must be at least {_LEAST_BUDGET} samples.")
        if check_count("max_order", self.max_order, least=0) > MOST_LAGS:
            raise InputError(f"max_order must be at most {MOST_LAGS}, but is {self.max_order}.")

    def _read_settings(self) -> None:
        """Derive what the kernel needs from the settings, which may be set at any time."""
        self._settings: tuple[float, int] | None = self.false_alarm_every, self.max_order
        self._threshold = threshold_for(self.false_alarm_every * len(self.state_))
        self._order = min(max(int(self.max_order), 0), MOST_LAGS)  # The kernel checks no bounds.
        self._watch = quick_watch_rows()

    def _start(self, data: Dataset | None) -> None:
        """Forget everything, and expect the channels of some data."""
        count, angles = data.n_channels if data else 0, None
        if data:
            circular = data.circular if self.circular is None else self.circular
            angles = circular_channels(circular, channel_titles(data), count)
        self.state_ = new_channels(count)
        mark_angles(self.state_, angles)
        self.channels_ = data.channels if data else None
        self.n_seen_ = 0
        self.clock_ = Clock()
        self.quiet_until_ = 0
        self.reference_range_ = np.full((2, count), np.nan)
        self._make_buffers()

    def _make_buffers(self) -> None:
        self._row, self._factor = np.empty((1, len(self.state_))), np.empty((N_TERMS, N_TERMS))
        self._cells: Any = self._row[0].data
        self._settings = None

    def _hold(self, value: Any) -> None:
        """Check a sample, and put it in the buffer."""
        if len(self._cells) != len(self.state_):  # The state was loaded.
            self._make_buffers()
        if type(value) is dict and list(value) == self.channels_:
            value = list(value.values())
        if _copy_plain(value, self._cells):
            return
        names = None
        if hasattr(value, "keys") and all(isinstance(key, str) for key in value.keys()):  # noqa: SIM118
            names = list(value.keys())
            if self.channels_ and set(names) < set(self.channels_):  # The others have a gap.
                names = self.channels_
            value = [value.get(name) for name in names]
        elif value is None:
            value = [None] * max(1, len(self.state_))
        sample = self._in_order(Dataset([as_sample(value)[:, None]], channels=names))
        self._row[0] = sample[:, 0]

    def _in_order(self, data: Dataset) -> Floats:
        """Return channels x time, with the channels in this monitor's order."""
        if not len(self.state_):
            self._start(data)
        values = match_channels(data, len(self.state_), self.channels_).series[0]
        self.channels_ = self.channels_ or data.channels
        return values

    def _position(self) -> int:
        """Return the next sample's place on the grid, which counts absent rows too."""
        return self.n_seen_ + self.clock_.n_absent

    def _review_and_alarm(self, sample: Floats, now: int) -> Alarm | None:
        """Review the channels that stopped the kernel, and raise the alarm if it still stands."""
        state = self.state_
        is_due = ~np.isnan(sample) & (state["n_known"] == state["review_at"])
        for position in np.flatnonzero(is_due | (self._scores(sample) > 1)):
            is_calibrated = not np.isnan(self.reference_range_[0, position])
            review(state[position : position + 1], now, self._threshold, self._order, is_calibrated)
        scores = self._scores(sample)
        return self._raise_alarm(scores, now) if scores.max() > 1 else None

    def _scores(self, sample: Floats) -> Floats:
        is_scored = ~np.isnan(sample) & (self.state_["age"] > FIRST_TESTED)
        return np.where(is_scored, self.state_["scores"].max(axis=1) / self._threshold, 0.0)

    def _raise_alarm(self, scores: Floats, now: int) -> Alarm | None:
        """Restart the channels that changed, and return an alarm unless it is to be suppressed."""
        changed = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0.5)]
        reported = [int(position) for position in changed if not self._is_reference_join(position)]
        alarm = None
        if reported and scores[reported[0]] >= 1 and now >= self.quiet_until_:
            start, kind = diagnose(self.state_[reported[0]])
            names = tuple(self.channels_[at] if self.channels_ else at for at in reported)
            index, detected_at = self.clock_.row(max(start, 0)), self.clock_.row(now)
            alarm = Alarm(index, detected_at, float(scores[reported[0]]), kind, names)
            self.quiet_until_ = now + _SAME_EVENT
        restart(self.state_, changed)
        return alarm

    def _is_reference_join(self, position: int) -> bool:
        """Tell whether a channel merely resumed at another phase of the reference's cycle."""
        channel = self.state_[position]
        lowest, highest = self.reference_range_[:, position]
        is_familiar = channel["explained"] > PREDICTABLE and lowest <= channel["last"] <= highest
        return bool(is_familiar and diagnose(channel)[0] < _REFERENCE_JOIN)


def _copy_plain(value: Any, cells: Any) -> bool:
    """Copy a number, or a list or array of one for each cell, unless it needs a closer look."""
    row = value.tolist() if type(value) is np.ndarray else value
    row = (row,) if type(row) in (int, float) else row
    if type(row) not in (list, tuple) or not 0 < len(row) == len(cells):
        return False
    try:
        for position, number in enumerate(row):
            cells[position] = number
        return not any(map(isinf, row))
    except (TypeError, ValueError, OverflowError):
        return False
