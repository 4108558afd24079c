"""Guess which of a table's columns give the time."""

import re
from itertools import pairwise

import numpy as np

from undula.base.arrays import Floats
from undula.base.data.time_axis import time_axis
from undula.io.apply.times import CALENDAR, PARTS_OF_YEAR
from undula.io.guess.time_forms import digit_dates, epoch_scale, is_clock_number, periods_in_an_hour
from undula.io.options import Options
from undula.io.plan import CellType
from undula.io.spelling import names
from undula.io.spelling.date_words import first_month
from undula.io.table import Column, TypedTable

YEARS = (1500, 2200)

_CLOCK_NAMES = {"time", "tm", "hour", "clock", "utc", "zeit", "uhrzeit", "hora", "heure", "tijd"}
_DOTTED_CLOCK = re.compile(r"\d\d?\.\d\d\.\d\d")
_DATED = re.compile(r"\b(19|20)\d\d\b")
_STAMPED = re.compile(r"\d\d?\.? [^\W\d_]+\.? (19|20)\d\d\b|\d\d:\d\d:\d\d")
_SAMPLE_ROWS = 20_000
_SAMPLE_COLUMNS = 100
_LEAST_GRID = 12


def guess_time_columns(table: TypedTable, columns: list[Column], options: Options) -> list[Column]:
    """Return the time columns: one, a date and a clock, year and month and so on, or none."""
    if options.time is not None:
        return table.named(options.time, "--time")
    dates, clocks, numeric = (
        [column for column in columns if column.type is one]
        for one in (CellType.DATE, CellType.CLOCK, CellType.NUMBER)
    )
    if (
        dates[1:]
        and names.words(dates[1].name) == ["time"]
        and _DOTTED_CLOCK.fullmatch(str(dates[1].cells[0]))
    ):
        clocks.append(dates.pop(1))
    # A lone column of numbers is the signal, whatever its name.
    numeric = numeric[:_SAMPLE_COLUMNS] if len(numeric) > 1 else []
    named = [column for column in numeric if _is_named_time(table, column)]
    named.sort(key=lambda column: not names.is_time_name(column.name))
    if not dates:  # By chance, one row in thirty of eight digits is a date, but not every row.
        varied = (one for one in numeric[:3] if one.numbers[0] > 1e7 and len(table) > 4)
        dates = [one for one in varied if digit_dates(table, one) and one.n_distinct > 1]
        dates += [one for one in named if "date" in names.words(one.name) and clocks]
    if dates:
        return _date_and_clock(dates, clocks, [one for one in named if one not in dates], numeric)
    unread = [column for column in columns if _is_unread_time(column)]
    if found := _calendar_columns(columns) or (clocks + unread + named)[:1]:
        return found
    # Under a header, a nameless 0, 1, 2 is only an index, and may well number series.
    for first in numeric[:-1][:1] if numeric[:1] == columns[:1] else []:
        is_index = table.has_header and first.is_whole and first.numbers[0] in (0, 1)
        is_axis = first.is_index or names.words(first.name) in ([], ["x", "axis"], ["x", "value"])
        if is_axis and not (is_index and not first.name) and looks_like_time_axis(table, first):
            return [first]
    return next(([column] for column in numeric[:-1][:3] if _orders_series(table, column)), [])


def is_mostly_monotonic(values: Floats) -> bool:
    """Tell whether nearly all steps go the same way, as time's do."""
    steps = np.diff(values[:_SAMPLE_ROWS])
    rising, falling = int((steps > 0).sum()), int((steps < 0).sum())
    return max(rising, falling) > 9 * min(rising, falling)


def is_year(column: Column) -> bool:
    """Tell whether a column is named as the year, and holds years."""
    return names.calendar_name(column.name) == "year" and _holds_years(column)


def looks_like_time_axis(table: TypedTable, column: Column) -> bool:
    """Tell whether unnamed numbers move by equal steps, or steadily through dates."""
    values = column.numbers[:_SAMPLE_ROWS]
    steps = np.diff(values)
    if len(steps) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    is_even = len(steps) > 3 and np.mean(abs(steps / np.median(steps) - 1) < 0.05) > 0.95
    return bool(is_even or epoch_scale(values) or digit_dates(table, column))


def _holds_years(column: Column) -> bool:
    return column.is_whole and not ((column.numbers < YEARS[0]) | (column.numbers > YEARS[1])).any()


def _holds_months(column: Column) -> bool:
    head = column.cells[: 12 * (column.type is CellType.TEXT)]  # One may be the year's total.
    return 2 * sum(first_month(text) is not None for text in head) > len(head)


def _date_and_clock(
    dates: list[Column], clocks: list[Column], named: list[Column], numeric: list[Column]
) -> list[Column]:
    """Choose among date columns, and add the time of day if another column holds it."""
    day = min(
        dates, key=lambda one: (one.cells[0] == one.cells[-1], not names.is_time_name(one.name))
    )
    head = day.cells[:100]
    hours = [one for one in numeric[:-1] if names.calendar_name(one.name) == "hour"]
    hours += [
        one for one in numeric[:-1] if "period" in names.words(one.name) and periods_in_an_hour(one)
    ]
    hours += [one for one in named if is_clock_number(one.numbers)]
    hours += [
        one for one in numeric[:1] if not one.name and set(one.numbers[:999]) == set(range(24))
    ]
    # Beside dates that are all different, a clock may as well be a duration or the sunrise.
    is_needed = len(set(head.tolist())) < len(head)
    clocks = [one for one in clocks if is_needed or set(names.words(one.name)[-1:]) <= _CLOCK_NAMES]
    if day.type is CellType.NUMBER:
        has_clock = day.numbers[0] > 1e9
    elif head.dtype == object:
        has_clock = any(":" in cell for cell in head if not cell.endswith("00:00:00"))
    else:
        has_clock = bool((head > head.astype("datetime64[D]")).any())
    if not has_clock and clocks + hours:
        return [day, (clocks + hours)[0]]
    # A constant date beside a running time is only the date of the recording.
    return named[:1] if named and (head[:4] == head[0]).all() and _moves(named[0]) else [day]


def _moves(column: Column) -> bool:
    """Tell whether each of the first few values differs from the one before."""
    return bool(np.diff(column.numbers[:4]).all())


def _is_named_time(table: TypedTable, column: Column) -> bool:
    if names.words(column.name) == ["t"] and column.name.startswith("T"):  # Or is it temperature?
        return is_mostly_monotonic(column.numbers) and _moves(column)
    if not (names.is_time_name(column.name) or names.hints_at_time(column.name)):
        return is_year(column)
    if is_year(column) or is_mostly_monotonic(column.numbers) or epoch_scale(column.numbers):
        return True
    is_time = names.is_time_name(column.name)
    return is_time and (_covers_evenly(table, column) or _orders_series(table, column))


def _covers_evenly(table: TypedTable, column: Column) -> bool:
    """Tell shuffled times, which cover their span evenly, from measured durations, which do not."""
    ranked = np.sort(column.numbers[np.isfinite(column.numbers)])
    distinct, counts = np.unique(ranked, return_counts=True)
    if len(distinct) < 3 or digit_dates(table, column):
        return True
    first = table.columns[0]
    if first.name and names.is_counter_name(first.name) and is_mostly_monotonic(first.numbers):
        return counts.max() == counts.min() and time_axis(distinct).is_regular
    spread = np.histogram(ranked, min(8, len(distinct) // 2))[0]
    # Rows may share a time only if something tells them apart, or all times are shared alike.
    is_shared = counts.max() > 2 * counts.min() and not table.of_type(CellType.TEXT)
    return bool(spread.min() >= spread.mean() / 4 and not is_shared)


def _is_unread_time(column: Column) -> bool:
    """Tell whether a column is surely the time, in a spelling that --date-format must give."""
    if column.type is not CellType.TEXT:
        return False
    first = column.categories.texts[-1]
    if _STAMPED.match(first) or (names.is_time_name(column.name) and re.search(r"\d", first)):
        return True
    return names.hints_at_time(column.name) and bool(_DATED.search(first))


def _orders_series(table: TypedTable, column: Column) -> bool:
    """Tell whether a column could be a long table's time: its values recur, once for each id."""
    values, name = column.numbers[:_SAMPLE_ROWS], column.name
    is_named = bool(name) and (names.hints_at_time(name) or names.is_counter_name(name))
    if names.is_id_name(name) or not (is_named or len(values) >= _LEAST_GRID):
        return False
    distinct, time_codes = np.unique(values, return_inverse=True)
    is_counting = np.mean(np.diff(values) == 1) > 0.5
    if len(distinct) > (len(values) - 1 if is_named or is_counting else 0.6 * len(values)):
        return False
    for key in table.columns[:10]:
        is_id = names.is_id_name(key.name) or names.hints_at_id(key.name) or not key.position
        if key is not column and (key.type is CellType.TEXT or (is_id and key.is_whole)):
            codes = key.categories.codes[: len(values)].astype(np.int64)
            # With no telling name, ids x times must be a nearly full grid, or the values count by
            # ones.
            is_full = is_named or key.n_distinct * len(distinct) <= 2 * len(table)
            is_full |= np.mean((np.diff(values) == 1) | (np.diff(codes) != 0)) > 0.99
            is_full &= 2 * key.n_distinct <= len(table)
            if is_full and len(np.unique(codes * len(distinct) + time_codes)) == len(values):
                return True
    return False


def _calendar_columns(columns: list[Column]) -> list[Column]:
    """Return the columns of year, month, day and so on, as far as they go."""
    by_name: dict[str, Column] = {}
    for year, month in pairwise(columns[:_SAMPLE_COLUMNS]):  # These need no names.
        if _holds_months(month) and _holds_years(year):
            by_name = {"year": year, "month": month}
    for column in columns[:_SAMPLE_COLUMNS]:
        name = names.calendar_name(column.name)
        if name == "month" and _holds_months(column):
            by_name[name] = column
        elif column.type is CellType.NUMBER:  # A second mm is the minute.
            by_name["minute" if name == "month" and name in by_name else name] = column
    if (
        not (by_name.keys() - {""})
        and len(columns) > 2
        and _holds_years(columns[0])
        and not columns[0].name
    ):
        return _unnamed_calendar_columns(columns)
    depth = next((at for at, name in enumerate(CALENDAR) if name not in by_name), len(CALENDAR))
    if depth == 1 and (part := next(filter(by_name.get, PARTS_OF_YEAR), None)):
        return [by_name["year"], by_name[part]]
    return [by_name[name] for name in list(CALENDAR)[:depth]] if depth > 1 else []


def _unnamed_calendar_columns(columns: list[Column]) -> list[Column]:
    """Return a year and as many nameless columns after it as make each row later than the last."""
    count = columns[0].numbers[:_SAMPLE_ROWS]
    for depth, (column, most) in enumerate(
        zip(columns[1:-1], [*CALENDAR.values()][1:], strict=False), 2
    ):
        if not column.is_whole or not 0 <= column.numbers.min() <= column.numbers.max() <= most:
            break
        if (np.diff(count := 100 * count + column.numbers[:_SAMPLE_ROWS]) > 0).all():
            return columns[:depth]
    return []
