"""One series as the offline detectors take it: at unit scale, with its gaps marked."""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Booleans, Floats
from undula.base.dataset import Dataset
from undula.base.errors import note
from undula.base.gaps import interpolated
from undula.base.scaling import standardised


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
    """Scale each channel's known values to mean 0 and deviation 1, and bridge its gaps."""
    missing = np.isnan(series)
    values = series.copy()
    for channel, gaps in zip(values, missing, strict=True):
        channel[~gaps] = standardised(channel[~gaps])
        if gaps.any():
            channel[:] = interpolated(channel)
    return Signal(values, missing)


def note_gaps(data: Dataset, what: str) -> None:
    """Tell the user of any gaps in the one series of `data`; `what` is being looked for."""
    if count := int(np.isnan(data.series[0]).sum()):
        note(f"Passed over {count:,} missing value(s): a gap never counts as {what}.")
