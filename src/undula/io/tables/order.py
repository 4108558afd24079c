"""Put the rows of each series in time order, and say what is odd about their times."""

from itertools import pairwise

import numpy as np

from undula.base.arrays import Array, Integers
from undula.base.errors import InputError
from undula.base.summary import cell_text

_HOUR = np.timedelta64(1, "h")
_JUDGED_STEPS = 100_000
_UNEVEN = 1.5  # Months differ by less, and a skipped sample makes a step twice as long.


def time_order(stamps: Array, bounds: Integers, notes: list[str]) -> Integers | None:
    """Return the order that sorts the stamps between each two `bounds`, or None if they are."""
    backward = stamps[1:] < stamps[:-1]
    backward[bounds[1:-1] - 1] = False
    if not backward.any():
        return None
    disordered = np.flatnonzero(np.logical_or.reduceat(np.append(backward, False), bounds[:-1]))
    order, remarks = np.arange(len(stamps)), set()
    for start, stop in zip(bounds[disordered], bounds[disordered + 1], strict=True):
        within, remark = _order(stamps[start:stop])
        order[start:stop] = start + within
        remarks.add(remark)
    notes.extend(sorted(remarks))
    return order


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
    ranked = np.argsort(_ticks(stamps))
    if ties := np.count_nonzero(np.diff(_ticks(stamps)[ranked]) == 0):
        ranked = np.argsort(_ticks(stamps), kind="stable")  # Much slower, so only when it matters.
    # Sorting would comb two stretches into each other, where stray rows would merely move.
    is_combed = np.count_nonzero(np.diff(ranked) != 1) > 10 * (
        1 + np.count_nonzero(stamps[1:] < stamps[:-1])
    )
    if (ties > 1 and 2 * ties >= len(stamps) - 1) or (is_combed and not ties):
        raise InputError(
            "The time starts again, as if several series followed each other. Name the "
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


def note_spacing(stamps: Array, bounds: Integers, notes: list[str]) -> None:
    """Point out repeated stamps and uneven steps within series that are in order."""
    steps = np.diff(_ticks(stamps))
    steps[bounds[1:-1] - 1] = -1
    if (repeats := steps == 0).any():
        notes.append(
            f"{np.count_nonzero(repeats):,} time stamp(s) repeat, first "
            f"{cell_text(stamps[repeats.argmax()])}: kept every row. If they are of different "
            "series, name the column that says so with --id."
        )
    forward = steps > 0
    if not len(sample := steps[:_JUDGED_STEPS][forward[:_JUDGED_STEPS]]):
        return
    usual = np.median(sample)
    is_uneven = forward & ((steps > _UNEVEN * usual) | (steps < usual / _UNEVEN))
    if uneven := np.count_nonzero(is_uneven):
        notes.append(
            f"{uneven:,} of {np.count_nonzero(forward):,} time steps are uneven, the longest after "
            f"{cell_text(stamps[steps.argmax()])}. Samples are taken as evenly spaced."
        )


def _ticks(stamps: Array) -> Array:
    """View stamps as plain numbers, which numpy handles faster."""
    return stamps.view(np.int64) if stamps.dtype.kind == "M" else stamps
