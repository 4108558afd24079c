"""One series as the offline detectors take it: at unit scale, with its gaps marked."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Booleans, Floats
from undula.base.dataset import Dataset
from undula.base.errors import InputError, note
from undula.base.gaps import interpolated
from undula.base.scaling import standardised
from undula.base.transforms import transformed


class Signal(NamedTuple):
    """Channels x time of values with lines drawn across their gaps, and where those gaps are."""

    values: Floats
    missing: Booleans

    @property
    def length(self) -> int:
        """The number of samples."""
        return int(self.values.shape[1])

    def between(self, start: int, end: int) -> "Signal":
        """Return a stretch of the signal, without copying it."""
        return Signal(self.values[:, start:end], self.missing[:, start:end])


def unit_signal(series: Floats) -> Signal:
    """Keep the channels that vary, with their known values at mean 0 and deviation 1."""
    values = series[np.fmax.reduce(series, axis=1) > np.fmin.reduce(series, axis=1)]
    missing = np.isnan(values)
    for channel, gaps in zip(values, missing, strict=True):
        channel[~gaps] = standardised(channel[~gaps])
        if gaps.any():
            channel[:] = interpolated(channel)
    return Signal(values, missing)


def searched_values(data: Dataset, transform: str | None) -> Floats:
    """Return the one series of `data` after any transform, with its gaps and indices unchanged."""
    series = data.series[0]
    if transform is None:
        return series
    filled = replace(data, series=[np.array([interpolated(channel) for channel in series])])
    values = transformed(filled, transform).series[0]
    unknown = np.isnan(series)
    if values.shape != series.shape:  # A difference needs two samples, and belongs to the later.
        values = np.pad(values, ((0, 0), (1, 0)))
        unknown |= np.pad(unknown[:, :-1], ((0, 0), (1, 0)), constant_values=True)
    if unknown.all(axis=1).any():
        raise InputError(f"Cannot apply {transform}: no two samples in a row are known.")
    return np.where(unknown, np.nan, values)


def note_gaps(data: Dataset, what: str) -> None:
    """Tell the user of any gaps in the one series of `data`; `what` is being looked for."""
    if count := int(np.isnan(data.series[0]).sum()):
        note(f"Passed over {count:,} missing value(s): a gap never counts as {what}.")
