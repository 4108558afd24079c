"""Prepare a series and its known-good reference in the same way."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from undula.base.arrays import Floats, Integers
from undula.base.data.channels import match_channels
from undula.base.data.dataset import Dataset
from undula.base.data.events import channel_names
from undula.base.data.scaling import standardised
from undula.base.errors import InputError
from undula.detect.cycle import cycle_of
from undula.detect.preparation import Prepared, prepare
from undula.detect.windows import LAGS


def prepare_with_reference(
    data: Dataset, reference: Dataset | None, transform: str | None = None
) -> tuple[Prepared, Prepared | None]:
    """Prepare a series, and any reference in the same way. Refuse what is too short to judge."""
    series = prepare(data, transform)
    if reference is None:
        if (count := (~series.missing).sum(axis=1).max()) < LAGS and series.varies.any():
            raise InputError(
                f"Finding anomalies needs at least {LAGS} samples, but there are {count}."
            )
        return series, None
    known = matched(reference, data)
    _check_counts(np.count_nonzero(~np.isnan(known.series[0]), axis=1), data)
    usual = prepare(known, transform, data.circular)
    firsts = np.unique(usual.sources, return_index=True)[1]  # A rate or a difference has fewer.
    _check_counts(np.count_nonzero(~usual.missing[firsts], axis=1), data)
    # A counter, growth or an angle may be recognised in only one of the two.
    if _n_treated(series) > _n_treated(usual):
        return series, prepare(known, transform, like=series)
    return prepare(data, transform, like=usual), usual


def _check_counts(counts: Integers, data: Dataset) -> None:
    if counts.min() < LAGS:
        (name,) = channel_names(data, [int(counts.argmin())])
        where = f" in channel {name!r}" if data.n_channels > 1 else ""
        raise InputError(
            f"The reference, or the rows before the new ones, must have at least {LAGS} samples, "
            f"but there are {counts.min()}{where}."
        )


def _n_treated(series: Prepared) -> int:
    """Count counters, growth and angles. A fault can fake any other law of noise."""
    return sum(one.name != "plain" or one.law == (1, "growth") for one in series.treatments)


def in_phase(past: Floats, new: Floats) -> Floats:
    """Cut the end of some channels by under a period, so that new values continue their cycle.

    Examples
    --------
    >>> in_phase(np.arange(40.0)[None] % 5, np.array([[3.0, 4, 0]]))[0, -3:]
    array([0., 1., 2.])
    """
    both = np.hstack([past, new])
    missing, end = np.isnan(both), past.shape[1]
    rows = np.where(missing, np.nan, standardised(np.nan_to_num(both)))
    cycles = list(map(cycle_of, rows[:, :end], missing[:, :end]))
    strongest = int(np.argmax([cycle.share for cycle in cycles]))
    if not (period := cycles[strongest].period):
        return past
    row, first = rows[strongest], rows[strongest, end : end + period]
    # Each window starts a period before a possible cut, the least cut first.
    windows = sliding_window_view(row, len(first))[end - period - np.arange(period)]
    return past[:, : end - np.nansum((windows - first) ** 2, axis=1).argmin()]


def matched(reference: Dataset, data: Dataset) -> Dataset:
    """Put the channels of a reference in the order of those of `data`."""
    try:
        return match_channels(reference, data.n_channels, data.channels)
    except InputError:
        ours, theirs = (one.channels or one.n_channels for one in (data, reference))
        raise InputError(
            f"The reference needs the channels of the series, {ours}, but has {theirs}."
        ) from None
