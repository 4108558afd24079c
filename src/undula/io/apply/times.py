"""Turn a table's time columns into numbers or time stamps."""

import re
from datetime import tzinfo

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.errors import InputError
from undula.io.apply.numbers import checked_words
from undula.io.plan import CellType, TimePlan
from undula.io.spelling.date_patterns import CLOCK
from undula.io.spelling.date_words import first_month
from undula.io.spelling.dates import parse_dates
from undula.io.spelling.names import as_text
from undula.io.spelling.numbers import is_missing, is_number
from undula.io.table import Column, TypedTable

CALENDAR = {"year": 9999, "month": 12, "day": 31, "hour": 24, "minute": 60, "second": 61}
PARTS_OF_YEAR = ("day of year", "week", "quarter")
DAY = 86_400


def row_times(table: TypedTable, plan: TimePlan) -> tuple[Array, tzinfo | None]:
    """Return each row's time, or NaN or NaT, and the zone. Refuse a cell that is no time."""
    times, zone = read_times(table, plan)
    for column in table.at(plan.columns):
        if column.type is CellType.NUMBER:
            checked_words(table, column)
    if plan.form in ("dates", "digits", "clock", "calendar") and (unknown := np.isnan(times)).any():
        for row in np.flatnonzero(unknown).tolist():
            cells = [as_text(column.cells[row]) for column in table.at(plan.columns)]
            # A word in place of the month, such as Annual, marks a year's total and is no mistake.
            is_total = plan.form == "calendar" and not all(map(is_number, cells))
            if not (is_missing(cells[0]) or is_total):
                what = "time of day" if plan.form == "clock" else "date"
                raise InputError(
                    f"{' '.join(cells)[:60]!r} in {table.at(plan.columns)[0].title!r}, "
                    f"{table.where(row)}, is not a {what}. Give its spelling with --date-format, "
                    "such as %d/%m/%Y, or keep the order of the rows with --time none."
                )
    return times, plan.zone or zone


def read_times(table: TypedTable, plan: TimePlan) -> tuple[Array, tzinfo | None]:
    """Return each row's time, with NaN or NaT where it cannot be read, and the zone."""
    key = plan._replace(may_wrap=False, zone=None)
    if key not in table.times:
        if plan.form == "unread":
            table.times[key] = np.full(len(table), np.nan), None
        elif not plan.columns:
            table.times[key] = _stamps_of_counts(np.arange(len(table)), plan), None
        elif plan.form == "calendar":
            fields = [_calendar_numbers(column) for column in table.at(plan.columns)]
            table.times[key] = _within_year(fields, plan.date_format), None
        elif len(plan.columns) == 1:
            table.times[key] = _of_column(table.at(plan.columns)[0], plan)
        else:
            days, zone = read_times(table, plan._replace(columns=plan.columns[:1], clock_digits=0))
            clock = table.at(plan.columns)[1]
            table.times[key] = (
                days + _durations(_seconds(clock, plan.clock_digits, 0, plan.per_hour)),
                zone,
            )
    found: tuple[Array, tzinfo | None] = table.times[key]
    return found


def _of_column(column: Column, plan: TimePlan) -> tuple[Array, tzinfo | None]:
    cells, values = column.cells, column.numbers
    if cells.dtype.kind == "M":
        return cells if cells.dtype == "datetime64[ns]" else cells.astype(
            "M8[us]", copy=False
        ), column.zone
    if plan.form == "dates":
        is_text = column.type is CellType.DATE
        return parse_dates(
            cells if is_text else np.vectorize(as_text, "O")(cells), plan.date_format
        )
    if plan.form == "clock":
        return _unwrapped_clock(_seconds(column, plan.clock_digits, np.nan, plan.per_second)), None
    if plan.form == "digits":
        powers = 100 ** np.arange(plan.date_format.count("%"))[::-1]
        fields = [values // power % 100 for power in powers[1:]]
        return _from_calendar([values // powers[0], *fields]), None
    if column.is_whole and not np.isnan(values).any() and max(values.max(), -values.min()) < 2**63:
        # A count of nanoseconds has more digits than a float.
        is_exact = values.max() > 2**53 and all(str(cell).isdigit() for cell in cells)
        values = (cells if is_exact else values).astype(np.int64)
    return _stamps_of_counts(values, plan) if plan.form == "count" else values, None


def _stamps_of_counts(counts: Array, plan: TimePlan) -> Array:
    if plan.per_second == 1e9:
        return np.asarray(np.datetime64(plan.origin) + counts.astype("timedelta64[ns]"))
    seconds = counts / plan.per_second
    # A spreadsheet's count of days is good to about a millisecond.
    return np.datetime64(plan.origin) + _durations(seconds.round(3 if plan.per_second < 1 else 6))


def _durations(seconds: Floats) -> Array:
    return np.asarray(np.round(seconds.clip(-1e12, 1e12) * 1e6).astype("timedelta64[us]"))


def _unwrapped_clock(seconds: Floats) -> Floats:
    """Carry on counting where a clock passes midnight, or a stopwatch the hour."""
    period = DAY if np.fmax.reduce(seconds) >= 3600 else 3600
    steps = np.nan_to_num(np.diff(seconds, prepend=seconds[0]))
    direction = -1 if np.sign(steps).sum() < 0 else 1
    wraps = np.cumsum(direction * steps < -period / 8)
    # Shuffled rows step back all the time, and that is no midnight.
    if wraps[-1] > 1 + len(seconds) // 10:
        return seconds
    return np.asarray(seconds + period * (wraps if direction > 0 else wraps[-1] - wraps))


def clock_seconds(text: str) -> float:
    """Return the seconds that a clock or a stopwatch shows, or NaN if the text is neither."""
    if not (clock := CLOCK.fullmatch(re.sub(r"^(\d\d?)\.(\d\d)\.", r"\1:\2:", text))):
        return np.nan
    hour = int(clock["hour"]) + 24 * int(clock["days"] or 0)
    if clock["half"]:
        hour = hour % 12 + 12 * ("p" in clock["half"].lower())
    seconds = float(f"{clock['second'] or 0}.{clock['part'] or 0}")
    seconds += 3600 * hour + 60 * int(clock["minute"])
    return seconds / 60 + float(clock["split"]) if clock["split"] else seconds


def _seconds(column: Column, digits: int, blank: float, scale: float = 1) -> Floats:
    """Return times of day in seconds. A numeric one has `digits` after the hour: 2 for 1430."""
    if column.cells.dtype.kind == "m":
        return np.asarray(column.cells / np.timedelta64(1, "s"))
    if column.type in (CellType.NUMBER, CellType.EMPTY):
        values = np.nan_to_num(column.numbers / scale, nan=blank).round(6).clip(-1e6, 1e6)
        if not digits:
            return np.asarray(3600 * values)
        full = values * 10 ** (4 - digits)
        return np.asarray(full // 10_000 * 3600 + full // 100 % 100 * 60 + full % 100)
    texts, codes = column.categories
    return np.array([blank if is_missing(text) else clock_seconds(text) for text in texts])[codes]


def _calendar_numbers(column: Column) -> Array:
    if column.type is CellType.NUMBER:
        return column.numbers
    texts, codes = column.categories
    return np.array([first_month(text) or np.nan for text in texts], np.float64)[codes]


def _within_year(fields: list[Array], part: str) -> Array:
    """Join a year with what follows it: by default a month, a day and so on, or else one `part`."""
    if len(fields) > 1 and not part:
        return _from_calendar(fields)
    year, count = fields[0], fields[1] - 1 if part else 0 * fields[0]
    if part in ("quarter", ""):
        return _from_calendar([year, 3 * count + 1])
    first = _from_calendar([year, np.ones(len(year))])
    if part == "week":  # By ISO 8601, the first holds 4 January, and starts on a Monday.
        weekday = (first.astype("M8[D]").astype(np.int64) + 6) % 7
        count = 7 * count + 3 - weekday
    return np.asarray(first + _durations(count * DAY))


def _from_calendar(fields: list[Array]) -> Array:
    """Join a year, a month and so on, with NaT where one of them is out of its range."""
    year, month, *rest = (
        np.where((values < (name in ("month", "day"))) | (values > most), np.nan, values)
        for values, (name, most) in zip(fields, CALENDAR.items(), strict=False)
    )
    months = np.datetime64("1970-01") + (12 * (year - 1970) + month - 1).astype("timedelta64[M]")
    seconds = np.zeros(len(year)) - (DAY if rest else 0)
    for values, length in zip(rest, (DAY, 3600, 60, 1), strict=False):
        seconds += values * length
    if rest:  # 30 February is no day in March.
        seconds[(months + _durations((rest[0] - 1) * DAY)).astype("M8[M]") != months] = np.nan
    return np.asarray(months + _durations(seconds))
