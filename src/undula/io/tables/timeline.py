"""Turn a table's time columns into numbers or time stamps."""

import re
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.errors import InputError
from undula.io.options import Options
from undula.io.spelling.date_patterns import CLOCK
from undula.io.spelling.date_words import first_month
from undula.io.spelling.dates import STAMP, parse_dates
from undula.io.spelling.names import words
from undula.io.spelling.numbers import is_missing
from undula.io.tables.table import Column, Kind, Table, as_text
from undula.io.tables.time_column import (
    CALENDAR,
    compact_pattern,
    epoch_scale,
    guess_time_columns,
)

_DAY = 86_400
_SERIAL_DAYS = (10_000, 80_000)  # 1927 to 2119.


class Timeline(NamedTuple):
    """The columns that give the time, and each row's time: a number or a stamp, or NaN or NaT."""

    columns: list[Column]
    times: Array


def find_timeline(table: Table, options: Options) -> Timeline | None:
    """Return the time of each row, if the table tells it."""
    columns = (
        guess_time_columns(table) if options.time is None else table.named(options.time, "--time")
    )
    if not columns:
        return None
    if options.time is None:
        table.notes.append(f"Took the time from {table.titles(columns)} (--time).")
    first, *rest = columns
    if rest and first.kind is Kind.NUMBER and not compact_pattern(first):
        return Timeline(columns, _from_calendar(table, columns))
    times = _times(table, first, options.date_format)
    if rest:
        if len(rest) > 1 or times.dtype.kind != "M":
            raise InputError("--time takes one column, a date and a clock, or year, month, day.")
        times = times + _microseconds(_seconds_of_day(table, rest[0]))
    return Timeline(columns, times)


def is_unknown(times: Array) -> Array:
    """Mark the times that are NaN or NaT."""
    return np.asarray(times != times)


def _times(table: Table, column: Column, date_format: str | None) -> Array:
    if column.cells.dtype.kind == "M":
        return column.cells
    has_pattern = "%" in (date_format or "")
    if column.kind is Kind.CLOCK and not has_pattern:
        return _unwrapped(_seconds_of_day(table, column))
    if column.kind is Kind.NUMBER and not has_pattern:
        return _from_numbers(column, table.notes)
    cells = column.cells
    if column.kind is not Kind.DATE:
        cells = np.array([as_text(cell) for cell in cells], object)
    stamps = parse_dates(cells, date_format, table.notes)
    for row in np.flatnonzero(np.isnat(stamps)):
        if not is_missing(cells[row]):
            raise InputError(
                f"{cells[row][:60]!r} in {table.titles([column])}, {table.where(int(row))}, is "
                "not a date. Give its spelling with --date-format, such as %d/%m/%Y, or keep the "
                "order of the rows with --time none."
            )
    return stamps


def _unwrapped(seconds: Floats) -> Floats:
    """Carry on counting where a clock passes midnight, or a stopwatch the hour."""
    period = _DAY if np.fmax.reduce(seconds) >= 3600 else 3600
    steps = np.nan_to_num(np.diff(seconds, prepend=seconds[0]))
    direction = -1 if np.sign(steps).sum() < 0 else 1
    wraps = np.cumsum(direction * steps < -period / 8)
    # Shuffled rows step back all the time, and that is no midnight.
    if wraps[-1] > 1 + len(seconds) // 10:
        return seconds
    return np.asarray(seconds + period * (wraps if direction > 0 else wraps[-1] - wraps))


def _from_numbers(column: Column, notes: list[str]) -> Array:
    """Recognise numbers that stand for dates."""
    values = column.signal()
    least, most = np.fmin.reduce(values), np.fmax.reduce(values)
    if pattern := compact_pattern(column):
        cells = np.array([as_text(value) for value in values], object)
        stamps = parse_dates(cells, pattern, notes)
        if (np.isnat(stamps) == np.isnan(values)).all():
            notes.append(f"Read the times as dates, spelled {pattern} (--date-format).")
            return stamps
    if scale := epoch_scale(values):
        unit = {1: "", 1e3: "milli", 1e6: "micro", 1e9: "nano"}[scale]
        notes.append(f"Read the times as {unit}seconds since 1970, in UTC.")
        return np.datetime64(0, "us") + _microseconds(values / scale)
    is_date = bool({"date", "datetime", "datum"} & set(words(column.name)))
    is_date |= "timestamp" in words(column.name) and not column.is_whole
    if is_date and _SERIAL_DAYS[0] <= least <= most <= _SERIAL_DAYS[1]:
        notes.append("Read the dates as a spreadsheet's serial numbers.")
        return np.datetime64("1899-12-30", "us") + _microseconds(np.round(values * _DAY, 3))
    is_whole = column.is_whole and max(-least, most) < 2**53 and not np.isnan(values).any()
    return values.astype(np.int64) if is_whole else values


def _microseconds(seconds: Floats) -> Array:
    return np.asarray(np.round(seconds * 1e6).astype("timedelta64[us]"))


def _seconds_of_day(table: Table, column: Column) -> Floats:
    if column.kind is Kind.NUMBER:
        return np.asarray(3600 * column.signal().clip(-1e6, 1e6))
    texts, codes = column.categories
    seconds = np.full(len(texts), np.nan)
    for code, text in enumerate(texts):
        if clock := CLOCK.fullmatch(re.sub(r"^(\d\d?)\.(\d\d)\.", r"\1:\2:", text)):
            hour = int(clock["hour"]) + 24 * int(clock["days"] or 0)
            if clock["half"]:
                hour = hour % 12 + 12 * ("p" in clock["half"].lower())
            second = float(f"{clock['second'] or 0}.{clock['part'] or 0}")
            seconds[code] = 3600 * hour + 60 * int(clock["minute"]) + second
            if clock["split"]:
                seconds[code] = seconds[code] / 60 + float(clock["split"])
        elif not is_missing(text):
            place = f"{table.titles([column])}, {table.where(int((codes == code).argmax()))}"
            raise InputError(f"{text[:60]!r} in {place}, is not a time of day. See --time.")
    return seconds[codes]


def _calendar_numbers(column: Column) -> Array:
    if column.kind is not Kind.TEXT:
        return column.signal()
    texts, codes = column.categories
    return np.array([first_month(text) or np.nan for text in texts], np.float64)[codes]


def _from_calendar(table: Table, columns: list[Column]) -> Array:
    parts = [_calendar_numbers(column) for column in columns[: len(CALENDAR)]]
    for values, name, most in zip(parts, CALENDAR, (9999, 12, 31, 24, 60, 61), strict=False):
        if (wrong := (values < 0) | (values > most)).any():
            raise InputError(f"The {name} in {table.where(int(wrong.argmax()))} is out of range.")
    year, month, *rest = parts
    months = (12 * (year - 1970) + month - 1).astype("timedelta64[M]")
    seconds = np.zeros(len(table)) - (_DAY if rest else 0)
    for values, length in zip(rest, (_DAY, 3600, 60, 1), strict=False):
        seconds += values * length
    return np.asarray((np.datetime64("1970-01") + months).astype(STAMP) + _microseconds(seconds))
