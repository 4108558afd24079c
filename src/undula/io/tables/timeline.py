"""Find a table's time column, and turn it into numbers or time stamps."""

import re
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.errors import InputError
from undula.io.dates import CLOCK, STAMP, parse_dates
from undula.io.names import hints_at_time, is_time_name, words
from undula.io.numbers import is_missing
from undula.io.options import Options
from undula.io.tables.table import Column, Kind, Table, as_text

_CALENDAR = ("year", "month", "day", "hour", "minute", "second")
_CALENDAR_ALIASES = {"yr": "year", "yyyy": "year", "mo": "month", "dy": "day", "hr": "hour"}
_DAY = 86_400
_EPOCH_SECONDS = (3e8, 4.2e9)  # 1979 to 2103.
_SERIAL_DAYS = (10_000, 80_000)  # 1927 to 2119.


class Timeline(NamedTuple):
    """The columns that give the time, and each row's time: a number or a stamp, or NaN or NaT."""

    columns: list[Column]
    times: Array


def find_timeline(table: Table, options: Options) -> Timeline | None:
    """Return the time of each row, if the table tells it."""
    columns = _guess(table) if options.time is None else table.named(options.time, "--time")
    if not columns:
        return None
    if options.time is None:
        table.notes.append(f"Took the time from {table.titles(columns)} (--time).")
    first, *rest = columns
    if rest and all(column.kind is Kind.NUMBER for column in columns):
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


def runs_in_order(column: Column) -> bool:
    """Tell whether nearly all of a column's steps go the same way, as time's do."""
    steps = np.diff(column.numbers[:10_000])
    rising, falling = int((steps > 0).sum()), int((steps < 0).sum())
    return max(rising, falling) > 9 * min(rising, falling)


def is_even_ramp(values: Floats) -> bool:
    """Tell whether values move by equal steps, up to rounding."""
    steps = np.diff(values)
    return len(steps) > 1 and bool((abs(steps - steps.mean()) < 0.05 * abs(steps.mean())).all())


def _guess(table: Table) -> list[Column]:
    dates = [column for column in table.columns if column.kind is Kind.DATE]
    clocks = [column for column in table.columns if column.kind is Kind.CLOCK]
    numeric = [column for column in table.columns if column.kind is Kind.NUMBER]
    if not table.has_header and not dates + clocks:
        first = table.columns[0]
        is_time = first in numeric[:-1] and len(table) > 4 and _looks_like_time(first.numbers)
        return [first] if is_time else []
    # A lone column of numbers is the signal, whatever its name.
    named = [column for column in numeric if len(numeric) > 1 and _names_time(column)]
    if dates:
        day = min(dates, key=lambda col: (_is_constant(col), not is_time_name(col.name)))
        hours = [col for col in numeric if words(col.name) in (["hour"], ["hr"]) and col.is_whole]
        if not _has_clock(day) and clocks + hours:
            return [day, *(clocks + hours)[:1]]
        # A date that many rows share, beside a count of time, is that of the recording.
        exact = [column for column in named if is_time_name(column.name)]
        return exact[:1] if exact and len(set(day.cells[:4].tolist())) == 1 else [day]
    if calendar := _calendar_columns(numeric):
        return calendar
    if clocks:
        return [column for column in named if "date" in words(column.name)][:1] + clocks[:1]
    for column in table.columns:
        is_unread = column.kind is Kind.TEXT and re.search(r"\d", str(column.cells[0]))
        if is_unread and is_time_name(column.name):
            return [column]
    return sorted(named, key=lambda column: not is_time_name(column.name))[:1]


def _names_time(column: Column) -> bool:
    if column.name.strip() == "T" or words(column.name) == ["t"] != [column.name.casefold()]:
        return runs_in_order(column) and not (np.diff(column.numbers) == 0).any()  # Temperature?
    return is_time_name(column.name) or (hints_at_time(column.name) and runs_in_order(column))


def _looks_like_time(values: Floats) -> bool:
    steps = np.diff(values)
    is_epoch = _epoch_scale(values) is not None and bool((steps > 0).all() or (steps < 0).all())
    return is_epoch or is_even_ramp(values)


def _is_constant(column: Column) -> bool:
    return bool(column.cells[0] == column.cells[-1])


def _has_clock(column: Column) -> bool:
    head = column.cells[:100]
    if head.dtype == object:
        return any(":" in cell for cell in head if not cell.endswith("00:00:00"))
    return bool((head > head.astype("datetime64[D]")).any())


def _calendar_columns(numeric: list[Column]) -> list[Column]:
    """Return the columns of year, month, day and so on, as far as they go."""
    spelled = {"".join(words(column.name)): column for column in numeric if column.is_whole}
    by_name = {_CALENDAR_ALIASES.get(name, name): column for name, column in spelled.items()}
    depth = next((at for at, name in enumerate(_CALENDAR) if name not in by_name), len(_CALENDAR))
    return [by_name[name] for name in _CALENDAR[:depth]] if depth > 1 else []


def _times(table: Table, column: Column, date_format: str | None) -> Array:
    if column.cells.dtype.kind == "M":
        return column.cells
    has_pattern = "%" in (date_format or "")
    if column.kind is Kind.CLOCK and not has_pattern:
        seconds = _seconds_of_day(table, column)
        steps = np.nan_to_num(np.diff(seconds, prepend=seconds[0]))
        return seconds - _DAY * np.cumsum(np.round(steps / (1.2 * _DAY)))  # Across midnight.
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


def _from_numbers(column: Column, notes: list[str]) -> Array:
    """Recognise numbers that stand for dates."""
    values = column.signal()
    least, most = np.fmin.reduce(values), np.fmax.reduce(values)
    if column.is_whole and 1800_01_01 <= least <= most <= 2200_12_31:
        stamps = parse_dates(np.array([as_text(v) for v in values], object), "%Y%m%d", notes)
        if (np.isnat(stamps) == np.isnan(values)).all():
            return stamps
    if scale := _epoch_scale(values):
        unit = {1: "", 1e3: "milli", 1e6: "micro", 1e9: "nano"}[scale]
        notes.append(f"Read the times as {unit}seconds since 1970, in UTC.")
        return np.datetime64(0, "us") + _microseconds(values / scale)
    is_date = {"date", "datetime", "datum"} & set(words(column.name))
    if is_date and _SERIAL_DAYS[0] <= least <= most <= _SERIAL_DAYS[1]:
        notes.append("Read the dates as a spreadsheet's serial numbers.")
        return np.datetime64("1899-12-30", "us") + _microseconds(np.round(values * _DAY, 3))
    is_whole = column.is_whole and max(-least, most) < 2**53 and not np.isnan(values).any()
    return values.astype(np.int64) if is_whole else values


def _epoch_scale(values: Floats) -> float | None:
    least, most = np.fmin.reduce(values), np.fmax.reduce(values)
    for scale in (1, 1e3, 1e6, 1e9):
        if _EPOCH_SECONDS[0] * scale <= least and most <= _EPOCH_SECONDS[1] * scale:
            return scale
    return None


def _microseconds(seconds: Floats) -> Array:
    return np.round(seconds * 1e6).astype("timedelta64[us]")


def _seconds_of_day(table: Table, column: Column) -> Floats:
    if column.kind is Kind.NUMBER:
        return 3600 * column.signal().clip(-1e6, 1e6)
    texts, codes = column.categories
    seconds = np.full(len(texts), np.nan)
    for code, text in enumerate(texts):
        if clock := CLOCK.fullmatch(re.sub(r"^(\d\d?)\.(\d\d)\.", r"\1:\2:", text)):
            hour = int(clock["hour"])
            if clock["half"]:
                hour = hour % 12 + 12 * ("p" in clock["half"].lower())
            second = float(f"{clock['second'] or 0}.{clock['part'] or 0}")
            seconds[code] = 3600 * hour + 60 * int(clock["minute"]) + second
        elif not is_missing(text):
            place = f"{table.titles([column])}, {table.where(int((codes == code).argmax()))}"
            raise InputError(f"{text[:60]!r} in {place}, is not a time of day. See --time.")
    return seconds[codes]


def _from_calendar(table: Table, columns: list[Column]) -> Array:
    parts = [column.signal() for column in columns[: len(_CALENDAR)]]
    for values, name, most in zip(parts, _CALENDAR, (9999, 12, 31, 24, 60, 61), strict=False):
        if (wrong := (values < 0) | (values > most)).any():
            raise InputError(f"The {name} in {table.where(int(wrong.argmax()))} is out of range.")
    year, month, *rest = parts
    months = (12 * (year - 1970) + month - 1).astype("timedelta64[M]")
    seconds = np.zeros(len(table)) - (_DAY if rest else 0)
    for values, length in zip(rest, (_DAY, 3600, 60, 1), strict=False):
        seconds += values * length
    return np.asarray((np.datetime64("1970-01") + months).astype(STAMP) + _microseconds(seconds))
