"""Guess which of a table's columns give the time."""

import re
from itertools import pairwise

import numpy as np

from undula.base.arrays import Floats
from undula.io.spelling.date_words import first_month
from undula.io.spelling.names import (
    hints_at_id,
    hints_at_time,
    is_counter_name,
    is_id_name,
    is_time_name,
    words,
)
from undula.io.tables.table import Column, Kind, Table

CALENDAR = ("year", "month", "day", "hour", "minute", "second")
YEARS = (1500, 2200)

_ALIASES = dict.fromkeys(["yr", "yy", "yyyy", "jahr", "année", "año", "ano", "anno"], "year")
_ALIASES |= dict.fromkeys(["mo", "mm", "monat", "mois", "mes", "mês", "mese"], "month")
_ALIASES |= {"dy": "day", "dd": "day", "hr": "hour", "hh": "hour"}
_DOTTED_CLOCK = re.compile(r"\d\d?\.\d\d\.\d\d")
_DATED = re.compile(r"\b(19|20)\d\d\b")
_STAMPED = re.compile(r"\d\d?\.? [^\W\d_]+\.? (19|20)\d\d\b|\d\d:\d\d:\d\d")
_EPOCH_SECONDS = (3e8, 4.2e9)  # 1979 to 2103.
_JUDGED_ROWS = 20_000
_JUDGED_COLUMNS = 100
_LEAST_GRID = 12


def guess_time_columns(table: Table) -> list[Column]:
    """Return one column, a date and a clock, year and month and so on, or none."""
    dates, clocks, numeric = (
        [column for column in table.columns if column.kind is kind]
        for kind in (Kind.DATE, Kind.CLOCK, Kind.NUMBER)
    )
    if (
        len(dates) > 1
        and words(dates[1].name) == ["time"]
        and _DOTTED_CLOCK.fullmatch(str(dates[1].cells[0]))
    ):
        clocks.append(dates.pop(1))
    # A lone column of numbers is the signal, whatever its name.
    named = [column for column in numeric if len(numeric) > 1 and _is_named_time(column)]
    named.sort(key=lambda column: not is_time_name(column.name))
    if dates:
        return _beside_date(dates, clocks, named, numeric)
    if calendar := _calendar_columns(table):
        return calendar
    if clocks:
        return [column for column in named if "date" in words(column.name)][:1] + clocks[:1]
    unread = [column for column in table.columns if _is_unread_time(column)]
    if named or unread:
        return (unread + named)[:1]
    first = table.columns[0]
    # Under a header, a nameless 0, 1, 2 is only an index, and may well number series.
    is_index = table.has_header and first.is_whole and first.numbers[0] in (0, 1)
    if not (first.name or is_index) and first in numeric[:-1] and is_bare_time(first):
        return [first]
    return next(([column] for column in numeric[:-1][:3] if _orders_series(table, column)), [])


def runs_in_order(values: Floats) -> bool:
    """Tell whether nearly all steps go the same way, as time's do."""
    steps = np.diff(values[:_JUDGED_ROWS])
    rising, falling = int((steps > 0).sum()), int((steps < 0).sum())
    return max(rising, falling) > 9 * min(rising, falling)


def epoch_scale(values: Floats) -> float | None:
    """Return the counts to a second, if values are of the size of times since 1970."""
    least, most = np.fmin.reduce(values), np.fmax.reduce(values)
    for scale in (1, 1e3, 1e6, 1e9):
        if _EPOCH_SECONDS[0] * scale <= least and most <= _EPOCH_SECONDS[1] * scale:
            return scale
    return None


def is_year(column: Column) -> bool:
    """Tell whether a column is named as the year, and holds years."""
    return _calendar_name(column) == "year" and _holds_years(column)


def _holds_years(column: Column) -> bool:
    if not column.is_whole:
        return False
    return bool(YEARS[0] <= np.nanmin(column.numbers) <= np.nanmax(column.numbers) <= YEARS[1])


def _holds_months(column: Column) -> bool:
    if column.kind is not Kind.TEXT:
        return False
    head = column.cells[:12]  # One may be the year's total.
    return 2 * sum(first_month(text) is not None for text in head) > len(head)


def _beside_date(
    dates: list[Column], clocks: list[Column], named: list[Column], numeric: list[Column]
) -> list[Column]:
    """Choose among dates, and add the column that tells the rows of one date apart."""
    day = min(dates, key=lambda col: (col.cells[0] == col.cells[-1], not is_time_name(col.name)))
    hours = [column for column in numeric[:-1] if _calendar_name(column) == "hour"]
    head = day.cells[:100]
    if head.dtype == object:
        has_clock = any(":" in cell for cell in head if not cell.endswith("00:00:00"))
    else:
        has_clock = bool((head > head.astype("datetime64[D]")).any())
    if not has_clock and clocks + hours:
        return [day, (clocks + hours)[0]]
    # A date that rows share, beside a count of time, is that of the recording.
    return named[:1] if named and (head[:4] == head[0]).all() and _moves(named[0]) else [day]


def _moves(column: Column) -> bool:
    return bool(np.diff(column.numbers[:4]).all())


def _is_named_time(column: Column) -> bool:
    if words(column.name) == ["t"] and column.name.startswith("T"):  # Or is it temperature?
        return runs_in_order(column.numbers) and _moves(column)
    if is_time_name(column.name) or is_year(column):
        return True
    return hints_at_time(column.name) and runs_in_order(column.numbers)


def _is_unread_time(column: Column) -> bool:
    """Tell whether a column is surely the time, in a spelling that --date-format must give."""
    if column.kind is not Kind.TEXT:
        return False
    if _STAMPED.match(column.cells[0]):
        return True
    if is_time_name(column.name):
        return bool(re.search(r"\d", column.cells[0]))
    return hints_at_time(column.name) and bool(_DATED.search(column.cells[0]))


def is_bare_time(column: Column) -> bool:
    """Tell whether unnamed numbers move by equal steps, or steadily through dates."""
    values = column.numbers
    steps = np.diff(values)
    if len(steps) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    is_even = len(steps) > 3 and np.ptp(steps) < 0.1 * abs(steps.mean())
    return bool(is_even or epoch_scale(values) or compact_pattern(column))


def compact_pattern(column: Column) -> str | None:
    """Return the pattern of whole numbers that are of the size of dates such as 20240131."""
    least, most = np.fmin.reduce(column.numbers), np.fmax.reduce(column.numbers)
    for fields in range(1, 6):
        if column.is_whole and 1850 * 100**fields <= least <= most < 2200 * 100**fields:
            return "%Y%m%d%H%M%S"[: 2 + 2 * fields]
    return None


def _orders_series(table: Table, column: Column) -> bool:
    """Tell whether a column's values recur, but only once for each value of an id before it."""
    values = column.numbers[:_JUDGED_ROWS]
    is_named = bool(column.name) and (hints_at_time(column.name) or is_counter_name(column.name))
    if is_id_name(column.name) or not (is_named or len(values) >= _LEAST_GRID):
        return False
    distinct, moments = np.unique(values, return_inverse=True)
    if len(distinct) > (len(values) - 1 if is_named else 0.6 * len(values)):
        return False
    for key in table.columns[:10]:
        is_id = is_id_name(key.name) or hints_at_id(key.name) or key is table.columns[0]
        if key is not column and (key.kind is Kind.TEXT or (is_id and key.is_whole)):
            texts, codes = key.categories
            pairs = codes[: len(values)].astype(np.int64) * len(distinct) + moments
            # Unless the name says so, it takes a grid with few holes to be convincing.
            is_full = is_named or len(texts) * len(distinct) <= 2 * len(table)
            if is_full and 2 * len(texts) <= len(table) and len(np.unique(pairs)) == len(pairs):
                return True
    return False


def _calendar_name(column: Column) -> str:
    name = "".join(words(column.name))
    return _ALIASES.get(name, name)


def _calendar_columns(table: Table) -> list[Column]:
    """Return the columns of year, month, day and so on, as far as they go."""
    by_name: dict[str, Column] = {}
    for year, month in pairwise(table.columns[:_JUDGED_COLUMNS]):  # These need no names.
        if _holds_months(month) and _holds_years(year):
            by_name = {"year": year, "month": month}
    for column in table.columns[:_JUDGED_COLUMNS]:
        name = _calendar_name(column)
        if name == "month" and _holds_months(column):
            by_name[name] = column
        elif column.kind is Kind.NUMBER:  # A second mm is the minute.
            by_name["minute" if name == "month" and name in by_name else name] = column
    depth = next((at for at, name in enumerate(CALENDAR) if name not in by_name), len(CALENDAR))
    return [by_name[name] for name in CALENDAR[:depth]] if depth > 1 else []
