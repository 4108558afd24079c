"""Read a table of labelled intervals: file, start, end, label and subject."""

import re
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array
from undula.base.data.dataset import Dataset
from undula.base.data.zones import local_times
from undula.base.errors import InputError
from undula.io.apply.tags import label_categories
from undula.io.apply.times import row_times
from undula.io.formats.content import Columns
from undula.io.guess.cells import guess_cells
from undula.io.guess.time_forms import guess_time_form
from undula.io.guess.types import type_of
from undula.io.labels.by_name import label_and_group, name_column
from undula.io.labels.stretches import Stretch
from undula.io.options import Options
from undula.io.plan import CellType
from undula.io.spelling.names import PER_SECOND, all_words, is_label_name, per_second, words
from undula.io.table import Column, TypedTable

_STARTS = {"start", "begin", "onset", "from", "first", "tmin", "t0"}
_ENDS = {"end", "stop", "offset", "to", "until", "finish", "last", "tmax", "t1"}
_LENGTHS = {"duration", "length"}
_ROWS = {"sample", "samples", "index", "idx", "row", "frame"}
_TIMES = {"t", "time", "times", "timestamp", "date", "at", "utc", *PER_SECOND}
_UNITS = "rows", "the series' times", "time from the start", "seconds from the start", "time of day"
_OFFSET = re.compile(r":.*(Z|UTC|GMT|[-+][\d:]+)$")
_VALUES = (CellType.NUMBER, CellType.DATE, CellType.CLOCK)


class Intervals(NamedTuple):
    """A table of labels, with its columns of starts and of ends or lengths.

    Marks, which are instants, have no `end`.
    """

    table: TypedTable
    start: Column
    end: Column | None


def find_intervals(grid: Array, options: Options) -> Intervals | None:
    """Return a file of labels as intervals, if it has a column of starts."""
    top = next(
        (at for at, row in enumerate(grid[:20]) if any(_name_means(x, _STARTS) for x in row)), None
    )
    if top is not None and top + 1 < len(grid):
        content = Columns(grid[top].tolist(), list(grid[top + 1 :].T))
    elif grid.shape[1] == 3 and [type_of(x) == "number" for x in grid[0]] == [True, True, False]:
        content = Columns(["start", "end", "label"], list(grid.T))  # As sound editors save them.
    else:
        return None
    table = guess_cells(content, Options(decimal=options.decimal))[1]
    valued = table.of_type(*_VALUES)
    start = next((column for column in valued if _name_means(column.name, _STARTS)), None)
    ends = (one for kind in (_ENDS, _LENGTHS) for one in valued if _name_means(one.name, kind))
    return None if start is None else Intervals(table, start, next(ends, None))


def interval_stretches(data: Dataset, intervals: Intervals, options: Options) -> list[Stretch]:
    """Return the rows of each interval, or nothing if the file only says when each series began."""
    table, start, end = intervals
    others = [column for column in table.columns if column not in (start, end)]
    grid = np.column_stack([column.cells for column in table.columns])
    unnamed = (start, end, *(one for one in others if is_label_name(one.name)))
    grid[:, [one.position for one in unnamed if one]] = ""
    key, spelling = name_column(grid, data.names or [])
    is_listing = key is not None and table.columns[key].n_distinct == len(table)
    if is_listing and not end:
        return []
    if key is None and len(data) > 1:
        raise InputError(f"No column holds the names of the series, such as {data.mention(0)}.")
    spare = [
        one
        for one in others
        if one.position != key and not _name_means(one.name, _STARTS | _ENDS | _LENGTHS)
    ]
    label, group = label_and_group(table, spare, options, has_labels=False)
    if label is None:
        raise InputError("The intervals have no column of labels.")
    labels = label_categories(label, data.notes).at(slice(None))
    groups = group.categories.at(slice(None)) if group else [""] * len(table)
    indices = {spelling(name): index for index, name in enumerate(data.names or [""])}
    owners = np.array(
        [0 if key is None else indices.get(spelling(x), -1) for x in grid[:, key or 0]]
    )
    try:
        spans = _rows(data, intervals, owners, options)
    except InputError:
        if is_listing:
            return []
        raise
    found = zip(owners.tolist(), *spans.T.tolist(), labels, groups, strict=True)
    return [Stretch(*one) for one in found if one[0] >= 0]


def _name_means(name: str, vocabulary: set[str]) -> bool:
    """Tell whether a name is a word of `vocabulary`, with at most a unit or the like beside it."""
    parts = set(words(name))
    return bool(parts & vocabulary) and parts <= vocabulary | _ROWS | _TIMES | {"label", "event"}


def _rows(data: Dataset, intervals: Intervals, owners: Array, options: Options) -> Array:
    """Convert the intervals to row positions, guessing their unit.

    Of the units that keep the last start within its recording, the one that reaches furthest wins.
    """
    bounds, is_zoned = _bounds(intervals, options)
    name, ticks = all_words(intervals.start.name), per_second(intervals.start.name)
    is_whole = intervals.start.is_whole and (not intervals.end or intervals.end.is_whole)
    readings: dict[str, tuple[float, Array]] = {}
    for unit in _UNITS:
        if unit == "rows" and not (is_whole and not (name & _TIMES and data.times)):
            continue
        if unit == "time of day" and intervals.start.type is not CellType.CLOCK:
            continue
        rows, reach = np.zeros(bounds.shape, np.int64), []
        for index in np.unique(owners[owners >= 0]):
            scale = _row_positions(data, index, unit, bounds, is_zoned, ticks)
            if scale is None or (unit != "rows" and name & _ROWS):
                break
            own, half = bounds[owners == index], (scale[-1] - scale[0]) / max(2 * len(scale) - 2, 1)
            rows[owners == index] = scale.searchsorted(own - half)
            reach.append((own[:, 0].max() - scale[0]) / (scale[-1] - scale[0] + 2 * half))
        else:
            if reach and 0 <= np.median(reach) <= 1:
                readings[unit] = float(np.median(reach)), rows
    if not readings:
        raise InputError(
            f"{intervals.start.title!r} fits neither the rows nor the series' times. "
            "Give its unit in its name, as in start_ms or start_min, and write a clock as h:mm:ss."
        )
    unit = max(readings, key=lambda unit: round(readings[unit][0], 2))
    data.notes.append(f"Read the intervals in {unit}.")
    return readings[unit][1]


def _bounds(intervals: Intervals, options: Options) -> tuple[Array, bool]:
    """Return each interval's start and end, as numbers or stamps, and whether they had offsets."""
    table, start, end = intervals
    times, zone = row_times(table, guess_time_form(table, [start], options, []))
    ends = row_times(table, guess_time_form(table, [end], options, []))[0] if end else times
    if end and _name_means(end.name, _LENGTHS):
        ends = times + (np.round(ends * 1e6).astype("m8[us]") if times.dtype.kind == "M" else ends)
    if (times.dtype.kind == "M") != (ends.dtype.kind == "M") or not (ends >= times).all():
        raise InputError("Every interval needs a start, and an end that is no earlier.")
    is_by_day = end and end.type is CellType.DATE and not any(":" in str(x) for x in end.cells)
    # "From 1 to 31 January" takes in the 31st, unless another interval starts on that day.
    if is_by_day and not np.isin(ends[ends > times], times).any():
        ends = ends + np.timedelta64(1, "D")
    is_zoned = zone or start.type is CellType.NUMBER or _OFFSET.search(start.cells[0])
    return np.column_stack([times, ends]), bool(is_zoned)


def _row_positions(
    data: Dataset, index: int, unit: str, bounds: Array, is_zoned: bool, ticks: float | None
) -> Array | None:
    """Return each row's place in a unit, or None if the series or the bounds have no such unit.

    `ticks` of the bounds make a second, if their name says so.
    """
    if unit == "rows" or not data.times:
        return (
            np.arange(data.lengths[index]) if unit == "rows" and bounds.dtype.kind != "M" else None
        )
    times = data.times[index]
    if unit == "the series' times":
        if ticks and data.time_unit != 1:
            times = times * (data.time_unit * ticks)
        is_alike = (times.dtype.kind == "M") == (bounds.dtype.kind == "M")
        return (times if is_zoned else local_times(times, data.zone)) if is_alike else None
    if unit == "time of day":
        if times.dtype.kind != "M" or bounds.dtype.kind == "M":
            return None
        local = local_times(times, data.zone)
        return np.asarray((local - local[0].astype("datetime64[D]")) / np.timedelta64(1, "s"))
    since = (times - times[0]) / (np.timedelta64(1, "s") if times.dtype.kind == "M" else 1)
    if ticks or unit == "seconds from the start":
        since = since * data.time_unit * (ticks or 1)
    return None if bounds.dtype.kind == "M" else np.asarray(since)
