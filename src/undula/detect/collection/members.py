"""Take a collection apart into series that can each be searched alone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from undula.base.arrays import Array
from undula.base.data.channels import each_column
from undula.base.data.dataset import Dataset
from undula.base.errors import InputError
from undula.convert import as_collection, as_numbers, as_one_series
from undula.detect.preparation.circular import Circular, channel_titles, circular_channels
from undula.io.formats.frame import is_frame
from undula.io.read import read_recording

_LEAST_VALUES = 10


def as_searched(x: Any, each: bool) -> tuple[Dataset, bool]:
    """Check what is to be searched, and tell whether it is a collection or one series.

    With `each`, the columns of one table or array are series of their own, as a list's items are.
    """
    if isinstance(x, Mapping):
        raise InputError("Pass named series as the columns of a data frame, not as a dict.")
    if is_frame(x):
        x = read_recording(x, is_by_column=each)
    if not each and not (isinstance(x, Dataset) and len(x) > 1 and x.layout != "wide"):
        return as_one_series(x), False
    if isinstance(x, list | tuple) and x and np.ndim(x[0]):
        x = (
            as_collection(x, allow_dead=True)
            if is_frame(x[0])
            else Dataset([as_numbers(one, "a series").T for one in x])
        )
    elif not isinstance(x, Dataset):
        x = as_numbers(x, "the series")
        x = Dataset(list(x) if x.ndim == 3 else [x.T])
    return as_collection(each_column(as_collection(x, allow_dead=True)), allow_dead=True), True


def as_reference(x: Any, each: bool) -> Dataset:
    """Check a reference: one series for all, or a collection with one of each name."""
    data, is_collection = as_searched(x, each)
    return numbered(data) if is_collection else data


def with_angles(data: Dataset, circular: Circular) -> Dataset:
    """Record which channels, or which series of one channel, `circular` says are angles."""
    titles = channel_titles(data) or [f"column {at + 1}" for at in range(data.n_channels)]
    positions = circular_channels(circular, titles, len(titles))
    return data if positions is None else replace(data, circular=[titles[at] for at in positions])


def numbered(data: Dataset) -> Dataset:
    """Name by their positions any series that have no names."""
    return data if data.names else replace(data, names=list(map(str, range(len(data)))))


def alone(data: Dataset, index: int) -> Dataset:
    """Return one series of a collection, less any named channels that it has no values in."""
    one = data.take([index])
    is_dead = np.asarray(np.isnan(one.series[0]).all(axis=1))
    if is_dead.all():
        raise InputError("It has no values.")
    if one.channels and is_dead.any():
        channels = [name for name, dead in zip(one.channels, is_dead, strict=True) if not dead]
        one = replace(one, series=[one.series[0][~is_dead]], channels=channels)
    if one.circular and (titles := channel_titles(one)):
        one = replace(one, circular=[name for name in one.circular if name in titles])
    return as_collection(one) if is_dead.any() else one


def check_searchable(data: Dataset) -> None:
    """Refuse a series of a collection in which there is nothing to find, so that it is listed."""
    values = data.series[0]
    if np.count_nonzero(~np.isnan(values), axis=1).max() < _LEAST_VALUES:
        raise InputError(f"It has fewer than {_LEAST_VALUES} values.")
    if (np.nanmax(values, axis=1) == np.nanmin(values, axis=1)).all():
        raise InputError("It never varies.")


def clock(data: Dataset) -> Array:
    """Return the time of each row of one series, as numbers that are comparable across series."""
    if not data.times:
        return np.asarray(data.first_rows[0] + np.arange(data.lengths[0], dtype=np.float64))
    times = data.times[0]
    if times.dtype.kind == "M":
        return np.asarray((times - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    return times.astype(np.float64)
