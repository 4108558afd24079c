"""Series, with all that is known about them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from itertools import count
from typing import Any, NamedTuple, Self, overload

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.data.time_axis import TimeAxis, time_axis
from undula.base.data.zones import in_zone


class Annotation(NamedTuple):
    """A mark on a recording, over the samples `start:end`. The two are equal for an instant."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A collection of series, as `undula.read` returns it.

    It works wherever a collection does. It works wherever one series does if it holds just one,
    or holds the columns of one table, which are then that series' channels.

    `data[3]` is one series, and a slice, a mask or a list of positions gives a `Dataset`, so
    scikit-learn's splitters take it.

    Attributes
    ----------
    series : list of ndarray
        One float64 array of channels x time for each series. NaN marks a gap.
    labels, groups : ndarray or None
        Each series' class, and the subject or recording that it came from.
    names, channels : list of str or None
        Each series' name, and the names of the channels that they all have.
    times : list of ndarray or None
        Each series' time stamps, as numbers or `datetime64`: in UTC if there is a `zone`.
    notes : list of str
        What was guessed, skipped or mended in reading.
    layout : str or None
        How the input was laid out: "wide" is a column for each series, "windows" were cut at
        regular steps, and "marks" are windows cut around annotations.
    starts : ndarray or None
        For the columns of a wide table, the row at which each series begins.
    spans : ndarray or None
        For windows and other stretches, the rows `start:end` of its recording that each holds.
    zone : tzinfo or None
        The time zone of the stamps, in which results give them.
    annotations : list of lists or None
        The annotations of each recording, as (start, end, text) in samples.
    circular : list of str or None
        The names of the channels, or of a wide table's series, that were said to be angles.
    target : str or None
        If `labels` are numbers to estimate, and not classes, the name of that quantity.
    time_unit : float
        The seconds in one unit of numeric `times`: 0.001 if their column is named "time (ms)".

    Examples
    --------
    >>> data = Dataset([np.zeros((1, 50)), np.ones((1, 80))], labels=np.array(["idle", "busy"]))
    >>> data
    Dataset(2 series, 1 channel, 50 to 80 samples, 2 classes)
    >>> data.take([1]).labels.tolist()
    ['busy']
    """

    series: list[Floats]
    labels: Array | None = None
    groups: Array | None = None
    names: list[str] | None = None
    channels: list[str] | None = None
    times: list[Array] | None = None
    notes: list[str] = field(default_factory=list)
    layout: str | None = None
    starts: Array | None = None
    spans: Array | None = None
    zone: tzinfo | None = None
    annotations: list[list[Annotation]] | None = None
    circular: list[str] | None = None
    target: str | None = None
    time_unit: float = 1.0

    def __len__(self) -> int:
        return len(self.series)

    def __iter__(self) -> Iterator[Floats]:
        return iter(self.series)

    @overload
    def __getitem__(self, key: int) -> Floats: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | Array) -> Self: ...
    def __getitem__(self, key: Any) -> Floats | Self:
        chosen = np.arange(len(self))[key] if not isinstance(key, int) else np.asarray(key)
        return self.take(chosen) if chosen.ndim else self.series[int(chosen)]

    def __repr__(self) -> str:
        if not self.series:
            return "Dataset(0 series)"
        least, most = self.lengths.min(), self.lengths.max()
        parts = [
            f"{len(self):,} series",
            "1 channel" if self.n_channels == 1 else f"{self.n_channels:,} channels",
            f"{least:,} samples" if least == most else f"{least:,} to {most:,} samples",
        ]
        if self.target:
            parts.append(f"with the target {self.target!r}")
        elif self.labels is not None:
            parts.append(f"{len(set(self.labels.tolist())):,} classes")
        return f"Dataset({', '.join(parts)})"

    @property
    def shape(self) -> tuple[int]:
        """The number of series. Without a shape, scikit-learn would split it into plain lists."""
        return (len(self),)

    @property
    def lengths(self) -> Array:
        """The number of samples in each series."""
        return np.array([values.shape[-1] for values in self.series], dtype=np.int64)

    @property
    def first_rows(self) -> Array:
        """The row of its table or recording at which each series begins."""
        if self.spans is not None:
            return self.spans[:, 0]
        return np.zeros(len(self), np.int64) if self.starts is None else self.starts

    @property
    def is_dated(self) -> bool:
        """Whether its times are dates, and not plain numbers or absent."""
        return bool(self.times and self.times[0].dtype.kind == "M")

    @property
    def n_channels(self) -> int:
        """The number of channels in each series."""
        return len(self.series[0])

    @property
    def window(self) -> int | None:
        """The length of the series, if they are windows that were cut from longer ones."""
        return self.series[0].shape[1] if self.layout in ("windows", "marks") else None

    def axis(self, index: int = 0) -> TimeAxis:
        """Return the step or sample rate of one series, and the rows that are absent from it."""
        if not self.times:
            return TimeAxis(self.series[index].shape[-1])
        axis = time_axis(self.times[index], self.zone).in_seconds(self.time_unit)
        # A window's absent rows are NaN already. Any other jump in its times is a scheduled break,
        # such as a weekend, which the window is too short to recognise.
        return replace(axis, slots=None) if self.layout == "windows" else axis

    def axes(self) -> list[TimeAxis]:
        """Return the time axis of every series."""
        keys = [id(times) for times in self.times] if self.times else self.lengths.tolist()
        # The columns or rows of a table share their times.
        found = {key: self.axis(at) for key, at in dict(zip(keys, count())).items()}
        return [found[key] for key in keys]

    def with_absent_rows(self, axes: Sequence[TimeAxis]) -> Self:
        """Return the series with a gap, and a time, for each row that their axes find absent."""
        if not self.times or not any(axis.n_absent for axis in axes):
            return self
        return replace(
            self,
            series=[axis.with_gaps(x) for axis, x in zip(axes, self.series, strict=True)],
            times=[axis.with_times(x) for axis, x in zip(axes, self.times, strict=True)],
        )

    def stamps(self, rows: Sequence[int] | Array, index: int = 0) -> Array | None:
        """Return the times of some rows of one series, in the zone that they came in."""
        if not self.times:
            return None
        return in_zone(self.times[index][np.asarray(rows, np.int64)], self.zone)

    def times_in(self, unit: float) -> list[Array] | None:
        """Return the times, with numeric ones counted in a unit of so many seconds."""
        if not self.times or unit == self.time_unit:
            return self.times
        return [x if x.dtype.kind == "M" else x * (self.time_unit / unit) for x in self.times]

    def mention(self, index: int) -> str:
        """Refer to one series in a message, by its name or else its position."""
        return f"series {self.names[index]!r}" if self.names else f"series {index}"

    def take(self, indices: Sequence[int] | Array) -> Self:
        """Return the series at `indices`, with their labels, groups, names and times."""
        chosen = np.asarray(indices, dtype=np.int64)
        return replace(
            self,
            series=[self.series[index] for index in chosen],
            labels=None if self.labels is None else self.labels[chosen],
            groups=None if self.groups is None else self.groups[chosen],
            names=None if self.names is None else [self.names[index] for index in chosen],
            times=None if self.times is None else [self.times[index] for index in chosen],
            starts=None if self.starts is None else self.starts[chosen],
            spans=None if self.spans is None else self.spans[chosen],
            annotations=self.annotations and [self.annotations[index] for index in chosen],
        )

    def to_frame(self, library: str = "pandas") -> Any:
        """Return a long frame of "pandas", "polars" or "pyarrow", which `undula.read` takes back.

        Examples
        --------
        >>> Dataset([np.array([[1.5, 2.5]])], names=["pump"], channels=["flow"]).to_frame()
          series  time  flow
        0   pump     0   1.5
        1   pump     1   2.5
        """
        import narwhals

        tags = {"series": self.names or range(len(self)), self.target or "label": self.labels}
        tags["subject"] = self.groups
        columns = {
            name: np.repeat(np.asarray(values), self.lengths)
            for name, values in tags.items()
            if values is not None
        }
        columns["time"] = np.concatenate(self.times_in(1.0) or list(map(np.arange, self.lengths)))
        numbered = [f"channel {number + 1}" for number in range(self.n_channels)]
        for name, values in zip(self.channels or numbered, np.hstack(self.series), strict=True):
            while name in columns:
                name += "_"
            columns[name] = values
        frame = narwhals.from_dict(columns, backend=library)  # type: ignore[arg-type]
        if self.zone:  # Frames need a named zone, so bare UTC offsets become UTC.
            time = narwhals.col("time").dt.replace_time_zone("UTC")
            frame = frame.with_columns(time.dt.convert_time_zone(getattr(self.zone, "key", "UTC")))
        return frame.to_native()

    def side_by_side(self) -> "Dataset":
        """Return series of one channel as the channels of one series, each from its own start.

        Examples
        --------
        >>> columns = Dataset([np.ones((1, 3)), np.ones((1, 1))], starts=np.array([0, 1]))
        >>> columns.side_by_side().series
        [array([[ 1.,  1.,  1.], [nan,  1., nan]])]
        """
        starts = self.first_rows - self.first_rows.min()
        spans = list(map(slice, starts, starts + self.lengths))
        values = np.full((len(self), max(span.stop for span in spans)), np.nan)
        for channel, span, series in zip(values, spans, self.series, strict=True):
            channel[span] = series[0]
        times = None
        if self.times:
            dtype = self.times[0].dtype if self.times[0].dtype.kind == "M" else np.float64
            # Rows that no series covers have no stamp.
            times = [np.full(values.shape[1], None, dtype)]
            for span, stamps in zip(spans, self.times, strict=True):
                times[0][span] = stamps
        joined = Dataset([values], channels=self.names, times=times, notes=self.notes)
        return replace(joined, zone=self.zone, circular=self.circular, time_unit=self.time_unit)
