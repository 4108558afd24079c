"""Series, with all that is known about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from undula.base.arrays import Array, Floats


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A collection of series, as `undula.read` returns it.

    It works wherever a collection does. It works wherever one series does if it holds just one,
    or holds the columns of one table, which are then that series' channels.

    Attributes
    ----------
    series : list of ndarray
        One float64 array of channels x time for each series. NaN marks a gap.
    labels, groups : ndarray or None
        Each series' class, and the subject or recording that it came from.
    names, channels : list of str or None
        Each series' name, and the names of the channels that they all have.
    times : list of ndarray or None
        Each series' time stamps, as numbers or `datetime64`.
    notes : list of str
        What was guessed, skipped or mended in reading.
    layout : str or None
        How the file was laid out; "wide" means a column for each series.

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

    def __len__(self) -> int:
        return len(self.series)

    def __repr__(self) -> str:
        if not self.series:
            return "Dataset(0 series)"
        least, most = self.lengths.min(), self.lengths.max()
        parts = [
            f"{len(self):,} series",
            "1 channel" if self.n_channels == 1 else f"{self.n_channels:,} channels",
            f"{least:,} samples" if least == most else f"{least:,} to {most:,} samples",
        ]
        if self.labels is not None:
            parts.append(f"{len(set(self.labels.tolist())):,} classes")
        return f"Dataset({', '.join(parts)})"

    @property
    def lengths(self) -> Array:
        """The number of samples in each series."""
        return np.array([values.shape[-1] for values in self.series], dtype=np.int64)

    @property
    def n_channels(self) -> int:
        """The number of channels in each series."""
        return len(self.series[0])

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
        )
