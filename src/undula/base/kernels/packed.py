"""Lay series end to end, so that one call to a kernel serves a whole batch."""

import math
from collections.abc import Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Floats32, Integers
from undula.base.kernels.kernel import kernel
from undula.base.kernels.parallel import thread_count

# Enough work to dwarf the Python around each kernel, in samples that stay in the shared cache.
_SAMPLES_PER_BATCH = 1 << 20
_SERIES_PER_BATCH = 1024


class Packed(NamedTuple):
    """Series end to end: number `i` is `values[:, bounds[i] : bounds[i + 1]]`."""

    values: Floats32
    bounds: Integers

    @property
    def lengths(self) -> Integers:
        """The number of samples in each series."""
        return self.bounds[1:] - self.bounds[:-1]

    def differences(self) -> "Packed":
        """Return each sample less the one before; a series' first repeats its second."""
        steps = np.empty_like(self.values)
        np.subtract(self.values[:, 1:], self.values[:, :-1], out=steps[:, 1:])
        firsts = self.bounds[:-1]
        steps[:, firsts] = 0
        steps[:, firsts] = steps[:, firsts + (self.lengths > 1)]
        return Packed(steps, self.bounds)

    def smoothed(self, width: int, lead: int) -> "Packed":
        """Return the means of `width` samples, from `lead` before each; the ends repeat."""
        means = np.empty_like(self.values)
        for channel, out in zip(self.values, means, strict=True):
            moving_means(channel, self.bounds, width, lead, 1, 0, out)
        return Packed(means, self.bounds)


def batches(lengths: Integers, n_channels: int, n_jobs: int | None) -> list[slice]:
    """Cut a collection into runs of about equal work, as many for each thread.

    Examples
    --------
    >>> batches(np.full(4, 400_000), n_channels=1, n_jobs=1)
    [slice(0, 2, None), slice(2, 4, None)]
    """
    work = np.maximum(lengths * n_channels / _SAMPLES_PER_BATCH, 1 / _SERIES_PER_BATCH)
    ends, threads = work.cumsum(), thread_count(n_jobs)
    count = threads * math.ceil(ends[-1] / threads)
    inner = (ends - work / 2).searchsorted(np.arange(1, count) * ends[-1] / count)
    return list(starmap(slice, pairwise(np.unique(np.r_[0, inner, len(work)]).tolist())))


def spread_sample(series: Sequence[Floats], most_samples: int) -> list[Floats]:
    """Return a random subset with about `most_samples` samples in all, but at least 64 series."""
    share = most_samples / sum(values.shape[1] for values in series)
    count = max(64, int(share * len(series)))
    if count >= len(series):
        return list(series)
    # Not evenly spaced, which could pick just one of two classes that alternate.
    chosen = np.random.default_rng(0).choice(len(series), count, replace=False)
    return [series[index] for index in np.sort(chosen)]


@kernel
def moving_means(
    values: Floats32,
    bounds: Integers,
    width: int,
    lead: int,
    stride: int,
    margin: int,
    out: Floats32,
) -> None:
    """Write, for each series, the mean of `width` samples from `lead` before every `stride`-th.

    A series' first and last samples stand in for those beyond its ends, and its first and last
    means are repeated `margin` times. The sum runs in float64, where it does not drift.
    """
    share = 1.0 / width
    written = 0
    for series in range(len(bounds) - 1):
        first, last = bounds[series], bounds[series + 1] - 1
        written += margin
        begun = written
        if width == 1 and stride == 1:
            for offset in range(last + 1 - first):
                out[np.uint64(written + offset)] = values[np.uint64(first + offset)]
            written += last + 1 - first
        else:
            running = 0.0
            for sample in range(first - lead, first - lead + width):
                running += values[min(max(sample, first), last)]
            due = first
            for sample in range(first, last + 1):
                if sample == due:
                    out[np.uint64(written)] = running * share
                    written += 1
                    due += stride
                entering = values[np.uint64(min(sample - lead + width, last))]
                leaving = values[np.uint64(max(sample - lead, first))]
                running += np.float64(entering) - np.float64(leaving)
        for offset in range(margin):
            out[begun - 1 - offset] = out[begun]
            out[written + offset] = out[written - 1]
        written += margin
