"""Follow the loops of one long series through time."""

from dataclasses import dataclass
from statistics import median_low
from typing import Any

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.errors import InputError
from undula.base.kernels.parallel import parallel_map
from undula.base.parameters import check_count
from undula.base.summary import Summary, Table, counted
from undula.convert import as_values
from undula.topology.delay import information_minimum
from undula.topology.dimension import first_unfolding_dimension
from undula.topology.series import loops
from undula.topology.summaries import NAMES, summarise

_WINDOWS_FOR_EMBEDDING = 15


@dataclass(frozen=True, eq=False, repr=False)
class SlidingFeatures(Summary):
    """The nine topological features of each window of a series.

    Attributes
    ----------
    starts : ndarray
        The first sample of each window.
    features : ndarray of shape (n_windows, 9)
        The columns are those of `TopologicalFeatures`, which `table()` names.
    window, dimension, delay : int
        The length of every window, and the embedding that they all share.
    """

    starts: Integers
    features: Floats
    window: int
    dimension: int
    delay: int

    def headline(self) -> str:
        """Say how the series was cut and embedded."""
        return (
            f"{counted(len(self.starts), 'window')} of {self.window:,} samples, in dimension "
            f"{self.dimension} at delay {self.delay}."
        )

    def table(self) -> Table:
        """Return each window's start, its end (exclusive) and its features."""
        features = dict(zip(NAMES, self.features.T, strict=True))
        return {"start": self.starts, "end": self.starts + self.window, **features}


def sliding_features(
    x: Any,
    window: int,
    stride: int | None = None,
    *,
    dimension: int | None = None,
    delay: int | None = None,
    n_jobs: int | None = -1,
) -> SlidingFeatures:
    """Return the nine topological features of each window of one series.

    Parameters
    ----------
    x : array-like
        One series of one channel.
    window, stride : int
        Samples in a window, and between the starts of two; by default a quarter of a window.
    dimension, delay : int, optional
        The embedding. By default each is the median choice of windows spread over the series, so
        that a change in the features is never a mere change of embedding.
    n_jobs : int or None
        Threads to use; -1 means every core.

    Examples
    --------
    >>> x = np.r_[np.zeros(200), np.sin(np.arange(200) / 3)]
    >>> result = sliding_features(x, window=100, stride=100, dimension=2, delay=5)
    >>> result.table()["bottleneck"].round(1)
    array([0. , 0. , 0.8, 0.8])
    """
    values = as_values(x)
    if check_count("window", window, least=4) > len(values):
        raise InputError(f"The window is {window:,} samples, but the series has {len(values):,}.")
    stride = window // 4 if stride is None else check_count("stride", stride)
    windows = np.lib.stride_tricks.sliding_window_view(values, window)[::stride]
    dimension, delay = _embedding(windows, dimension, delay)

    def describe(index: int) -> Floats:
        with np.errstate(over="ignore"):
            return summarise(loops(windows[index], dimension, delay))

    features = np.array(parallel_map(describe, range(len(windows)), n_jobs, "Windows"))
    if not np.isfinite(features).all():
        raise InputError("A feature overflows in the data's units. Rescale the series first.")
    return SlidingFeatures(np.arange(len(windows)) * stride, features, window, dimension, delay)


def _embedding(windows: Floats, dimension: int | None, delay: int | None) -> tuple[int, int]:
    """Check the dimension and the delay, or choose them."""
    spread = windows[:: -(-len(windows) // _WINDOWS_FOR_EMBEDDING)]
    # A constant window says nothing about the embedding.
    voters = [values for values in spread if np.ptp(values)] or [spread[0]]
    if delay is None:
        delay = median_low(information_minimum(values, False) for values in voters)
    check_count("delay", delay)
    if dimension is None:
        dimension = median_low(first_unfolding_dimension(values, delay) for values in voters)
    # A loop needs four points.
    least = (check_count("dimension", dimension) - 1) * delay + 4
    if windows.shape[1] < least:
        raise InputError(
            f"Dimension {dimension} at delay {delay} needs a window of at least {least:,} samples."
        )
    return dimension, delay
