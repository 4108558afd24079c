"""Put the rows of each series in time order, and say what is odd about their times."""

from itertools import pairwise

import numpy as np

from undula.base.arrays import Array, Integers
from undula.base.errors import InputError
from undula.base.summary import cell_text

_HOUR = np.timedelta64(1, "h")
_UNEVEN = 1.5  # Months differ by less, and a skipped sample makes a step twice as long.


def in_time_order(rows: Integers, bounds: Integers, times: Array, notes: list[str]) -> Integers:
    """Reorder `rows`, in which each series lies between two `bounds`, by their `times`."""
    stamps = times[rows]
    backward = np.flatnonzero(stamps[1:] < stamps[:-1]) + 1
    backward = backward[~np.isin(backward, bounds)]
    disordered = np.flatnonzero(np.diff(np.searchsorted(backward, bounds)))
    found = set()
    for start, stop in zip(bounds[disordered], bounds[disordered + 1], strict=True):
        order, remark = _order(stamps[start:stop])
        rows[start:stop], stamps[start:stop] = rows[start:stop][order], stamps[start:stop][order]
        found.add(remark)
    notes.extend(sorted(found))
    _note_spacing(stamps, bounds, notes)
    return rows


def _order(stamps: Array) -> tuple[Array, str]:
    order = np.arange(len(stamps))
    remark = "Sorted the rows by time."
    if 2 * np.count_nonzero(stamps[1:] < stamps[:-1]) > np.count_nonzero(stamps[1:] != stamps[:-1]):
        order = order[::-1]  # So that rows with equal stamps come out oldest first too.
        stamps = stamps[order]
        if not (stamps[1:] < stamps[:-1]).any():
            return order, "The newest row came first: reversed the rows."
    if _clocks_went_back(stamps):
        return order, "The clock goes back an hour, as when summer time ends: kept the rows' order."
    ranked = np.argsort(stamps, kind="stable")
    if 2 * np.count_nonzero(stamps[ranked[1:]] == stamps[ranked[:-1]]) >= len(stamps) - 1:
        raise InputError(
            "The time starts again and again, as if several series followed each other. Name the "
            "column that tells them apart with --id, or keep the rows' order with --time none."
        )
    return order[ranked], remark


def _clocks_went_back(stamps: Array) -> bool:
    """Tell whether time only ever steps back into the same hour, at night, and once a year."""
    if stamps.dtype.kind != "M":
        return False
    after = np.flatnonzero(stamps[1:] < stamps[:-1]) + 1
    if any(later - earlier < 24 * 300 * _HOUR for earlier, later in pairwise(stamps[after])):
        return False
    for row in after:
        hour = stamps[row].astype("datetime64[h]")
        is_night = (hour - hour.astype("datetime64[D]")) / _HOUR in (23, 0, 1, 2, 3)
        # Had rows merely been swapped, the hour would not be gone through twice.
        is_repeated = stamps[row] in stamps[:row] or stamps[row - 1] - stamps[row] > _HOUR / 1.2
        if not (is_night and is_repeated and stamps[row - 1] < hour + _HOUR):
            return False
    return True


def _note_spacing(stamps: Array, bounds: Integers, notes: list[str]) -> None:
    steps = np.diff(stamps).astype(np.float64)
    steps[bounds[1:-1] - 1] = np.nan
    if len(repeats := np.flatnonzero(steps == 0)):
        notes.append(
            f"{len(repeats):,} time stamp(s) repeat, first {cell_text(stamps[repeats[0]])}: kept "
            "every row. If they are of different series, name the column that says so with --id."
        )
    positive = steps[steps > 0]
    if not len(positive):
        return
    usual = np.median(positive[:: len(positive) // 10_000 + 1])
    if uneven := np.count_nonzero((positive > _UNEVEN * usual) | (positive < usual / _UNEVEN)):
        longest = cell_text(stamps[np.nanargmax(steps)])
        notes.append(
            f"{uneven:,} of {len(positive):,} time steps are uneven, the longest after {longest}. "
            "Samples are taken as evenly spaced."
        )
