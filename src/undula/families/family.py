"""What every feature family shares: settings, channels, names and threads."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import deepcopy
from inspect import signature
from itertools import pairwise
from typing import ClassVar, Literal, Self

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.data.channels import match_channels
from undula.base.data.dataset import Dataset
from undula.base.data.gaps import fill_gaps
from undula.base.errors import InputError
from undula.base.kernels.packed import batches
from undula.base.kernels.parallel import parallel_map

Scaling = Literal["ranks", "standardised", "clipped", "none"]
"""How a model scales a family's columns, before it gives each group the same total variance.

"ranks" maps them to normal scores, which suits any tails. "standardised" gives light-tailed columns
equal variances. "clipped" and "none" keep the relative sizes of columns that share a unit;
"clipped" also bounds them near the training range, for those that a glitch could make huge.
"""


class Family(ABC):
    """Turns a collection into a table with a row for each series.

    A family implements `_names` and `_describe_all`, and `_learn` if it needs training data. Each
    receives checked series without gaps. Its settings are the parameters of `__init__`, kept under
    their own names. The name of whatever it learns ends in an underscore.
    """

    short_name: ClassVar[str]
    """Its name in `Classifier(features=[...])` and `--features`, and in model files."""

    _scaling: ClassVar[Scaling] = "ranks"
    _is_multiscale: ClassVar[bool] = False
    """Whether it chooses its own scales, and so gains from also seeing ragged series stretched."""

    n_jobs: int | None

    def fresh(self, n_jobs: int | None, seed: int | None) -> Self:
        """Return an unfitted copy with these threads and, if it draws at random, this seed."""
        settings = {name: getattr(self, name) for name in signature(type(self)).parameters}
        settings["n_jobs"] = n_jobs
        if "random_state" in settings:
            settings["random_state"] = seed
        return type(self)(**deepcopy(settings))

    def plain(self) -> "Family":
        """Return the family without its scikit-learn wrapper, if it has one."""
        return self

    def has_learned(self) -> bool:
        """Tell whether its features depend on the series that it was fitted to."""
        fitted = {name for name in vars(self) if name.endswith("_")}
        return bool(fitted - {"n_channels_", "channels_"})

    def describe(self, data: Dataset) -> Array:
        """Return the features of a checked collection, one row for each series."""
        return self._transform(fill_gaps(match_channels(data, self.n_channels_, self.channels_)))

    def _learn(self, data: Dataset) -> None:  # noqa: B027
        """Set fitted attributes from the training series. Most families need none."""

    @abstractmethod
    def _names(self) -> list[str]:
        """Name the columns."""

    @abstractmethod
    def _describe_all(self, data: Dataset) -> Array:
        """Return a row of features for each series."""

    def _groups(self, width: int) -> list[tuple[str, int]]:
        """Split its `width` columns into runs, and return each one's name and size.

        Runs of one name form a group. A model scales every group to the same total variance.
        """
        return [(self.short_name, width)]

    def _attribute(self, values: Floats, weights: Floats, counted: Floats) -> Floats:
        """Attribute a linear score to samples, as channels x time that adds up to `sum(counted)`.

        `counted` is each column's contribution to the score, and `weights` is the score's gradient
        with respect to the columns. By default the total is spread evenly over the samples.
        """
        return np.full(values.shape, counted.sum() / values.size)

    def _by_length(
        self, data: Dataset, describe: Callable[[Floats], Floats], effort: int = 1
    ) -> Floats:
        """Call `describe` on stacks of equally long series, since a call for each would be slow.

        The stacks are smaller by a factor of `effort`, for a family that is slow for each sample.
        """
        lengths = data.lengths
        order = np.argsort(lengths, kind="stable")
        series, lengths = [data.series[index] for index in order.tolist()], lengths[order]

        def describe_batch(batch: slice) -> Floats:
            members = series[batch]
            bounds = np.flatnonzero(np.diff(lengths[batch], prepend=0, append=0)).tolist()
            runs = [np.array(members[start:stop]) for start, stop in pairwise(bounds)]
            with np.errstate(over="ignore", invalid="ignore"):  # `_transform` reports overflow.
                return np.vstack([describe(run).reshape(len(run), -1) for run in runs])

        parts = batches(effort * lengths, data.n_channels, self.n_jobs)
        tables = parallel_map(describe_batch, parts, self.n_jobs, f"Features: {self.short_name}")
        return np.vstack(tables)[np.argsort(order)]

    def _per_channel(self, names: list[str]) -> list[str]:
        """Repeat `names` for each channel in turn, prefixed by the channel if there are several."""
        if self.n_channels_ == 1:
            return names
        channels = self.channels_ or [f"channel{index}" for index in range(self.n_channels_)]
        return [f"{channel}.{name}" for channel in channels for name in names]

    def _fit(self, data: Dataset) -> None:
        self.n_channels_: int = data.n_channels
        self.channels_: list[str] | None = data.channels
        self._learn(data)

    def _transform(self, data: Dataset) -> Array:
        features = self._describe_all(data)
        if not np.isfinite(features).all():
            row, column = np.argwhere(~np.isfinite(features))[0]
            raise InputError(
                f"The feature {self._names()[column]} of {data.mention(row)} overflows in the "
                "data's units. Rescale the series first, as Classifier and Clusterer do."
            )
        return features


class ChannelFamily(Family):
    """A family that describes each channel of each series by itself."""

    _least_threaded_length: ClassVar[int] = 0
    """Below this mean length it runs on one thread, since most of its time is under the GIL."""

    @abstractmethod
    def _channel_names(self) -> list[str]:
        """Name the features of one channel."""

    @abstractmethod
    def _describe(self, values: Floats) -> Floats:
        """Return the features of one channel, a 1-D array of at least one sample."""

    def _names(self) -> list[str]:
        return self._per_channel(self._channel_names())

    def _attribute(self, values: Floats, weights: Floats, counted: Floats) -> Floats:
        return spread_evenly(counted.reshape(len(values), -1).sum(axis=1), values.shape[1])

    def _describe_all(self, data: Dataset) -> Array:
        def describe(channel: Floats) -> Floats:
            with np.errstate(over="ignore", invalid="ignore"):  # `_transform` reports overflow.
                return self._describe(channel)

        channels = [channel for values in data.series for channel in values]
        n_jobs = self.n_jobs if data.lengths.mean() >= self._least_threaded_length else 1
        rows = parallel_map(describe, channels, n_jobs, f"Features: {self.short_name}")
        return np.array(rows).reshape(len(data), -1)


def spread_evenly(totals: Floats, length: int) -> Floats:
    """Return channels x time, in which each channel's total is shared among its samples."""
    return np.repeat(totals[:, None] / length, length, axis=1)
