"""Settle the order of a column's days and months, and have numpy or DuckDB parse it."""

import re
from contextlib import suppress
from datetime import date

import numpy as np

from undula.base.arrays import Array
from undula.base.errors import InputError
from undula.io.database import literal, shared_database, without_nulls
from undula.io.spelling.date_patterns import patterns_of
from undula.io.spelling.date_words import respelled

ORDERS = {"day-first": "dmy", "month-first": "mdy", "year-first": "ymd"}
STAMP = np.dtype("datetime64[us]")

_ISO = re.compile(r"%Y-%m-%d([ T]%H:%M(:%S(\.%n)?)?)?")
_SAMPLE = 200
# One reading wins over another if the other's longest step is this many times more out of line.
_CLEARLY_UNEVEN = 8


def parsing_sql(column: str, patterns: list[str]) -> str:
    """Return the SQL that turns a text column into UTC or zoneless stamps, and NULL if it fails."""
    attempts = []
    for pattern in patterns:
        parsed = f"try_strptime({column}, {literal(pattern)})"
        stamp = f"make_timestamp(epoch_us({parsed}))"
        if re.search("[Qq]%m", pattern):  # The quarter was parsed as a month.
            stamp += f" + to_months(2 * month({parsed})::INTEGER - 2)"
        if pattern in ("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"):
            # A cast is quicker, but would pass over an offset: at this length there is none.
            attempts.append(f"if(strlen({column}) = 19, try_cast({column} AS TIMESTAMP), NULL)")
        attempts.append(stamp)
    return f"coalesce({', '.join(attempts)}, NULL::TIMESTAMP)"


def parse_dates(cells: Array, date_format: str | None, notes: list[str]) -> Array:
    """Return text cells as time stamps, with NaT for those that are not dates."""
    if date_format and date_format not in ORDERS:
        return _parsed(cells, [date_format])
    if any(respelled(cell) != cell for cell in _spread(cells)):
        cells = np.array([respelled(cell) for cell in cells], object)
    sample = _spread(cells)
    orders = [date_format] if date_format else _possible_orders(sample)
    readings = {name: _parsed_in_order(cells, ORDERS[name]) for name in orders}
    name = _best_reading(readings, sample)
    if len(orders) > 1:
        notes.append(f"Read dates such as {sample[0]!r} {name} (--date-format).")
    if any("%z" in pattern for pattern in patterns_of(sample, "dmy")):
        notes.append("Converted time stamps that have an offset to UTC.")
    return readings[name]


def _spread(cells: Array) -> list[str]:
    filled = cells[cells != ""]
    return list(filled[:: max(1, len(filled) // _SAMPLE)])


def _possible_orders(sample: list[str]) -> list[str]:
    """Return the orders that give different patterns. Nobody writes month.day.year with points."""
    found: dict[tuple[str, ...], str] = {}
    for name, order in ORDERS.items():
        patterns = tuple(patterns_of(sample, order))
        if not (found and (not patterns or patterns[0].startswith("%m.%d"))):
            found.setdefault(patterns, name)
    if any("%y" not in pattern for patterns in found for pattern in patterns[:1]):
        return [name for name in found.values() if name != "year-first"]
    return list(found.values())


def _parsed_in_order(cells: Array, order: str) -> Array:
    patterns = patterns_of(_spread(cells), order)
    stamps = _parsed(cells, patterns)
    # The sample may have missed a rare spelling, such as a stamp with no fraction of a second.
    while later := [
        pattern
        for pattern in patterns_of(_spread(cells[np.isnat(stamps)]), order)
        if pattern not in patterns and len(patterns) < _SAMPLE
    ]:
        patterns += later
        stamps[np.isnat(stamps)] = _parsed(cells[np.isnat(stamps)], later)
    if any("%y" in pattern for pattern in patterns):
        # strptime puts the years 00 to 68 in this century, where 55 is surely 1955.
        late = stamps > np.datetime64(str(date.today().year + 10))
        months = stamps[late].astype("datetime64[M]")
        stamps[late] = (months - np.timedelta64(100, "Y")) + (stamps[late] - months)
    return stamps


def _parsed(cells: Array, patterns: list[str]) -> Array:
    if not patterns:
        return np.full(len(cells), "NaT", STAMP)
    # numpy reads these with no database to start, but would also take a stray 5 for a year.
    if all(map(_ISO.fullmatch, patterns)) and len(set(map(len, cells)) - {0}) == 1:
        with suppress(ValueError, OverflowError):
            return cells.astype(STAMP)
    import duckdb

    with shared_database().cursor() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.register("cells", {"cell": np.ascontiguousarray(cells)})
        query = f"SELECT {parsing_sql('cell::VARCHAR', patterns)} AS stamp FROM cells"
        try:
            stamps = connection.execute(query).fetchnumpy()["stamp"]
        except duckdb.Error as error:
            raise InputError(
                f"Cannot read dates as {patterns[0]!r}. --date-format is {', '.join(ORDERS)}, "
                "or a pattern such as %d/%m/%Y."
            ) from error
    return without_nulls(stamps).astype(STAMP)


def _best_reading(readings: dict[str, Array], sample: list[str]) -> str:
    """Choose the order that makes dates of the most cells, or else clearly the most even steps."""
    failures = {name: int(np.isnat(stamps).sum()) for name, stamps in readings.items()}
    names = [name for name in readings if failures[name] == min(failures.values())]
    if len(names) == 1 or np.isnat(readings[names[0]]).all():
        return names[0]
    steps = {name: _steps(readings[name]) for name in names}
    if "year-first" in names:  # Days taken for years stretch a series over decades.
        if all(steps["year-first"].sum() < steps[name].sum() / 40 for name in names[:-1]):
            return "year-first"
        names.pop()
    if all(np.array_equal(readings[name], readings[names[0]], equal_nan=True) for name in names):
        return names[0]
    unevenness = {name: steps[name].max() / np.median(steps[name]) for name in names}
    best, other = sorted(names, key=lambda name: unevenness[name])
    if unevenness[other] >= _CLEARLY_UNEVEN * unevenness[best]:
        return best
    raise InputError(
        f"Dates such as {sample[-1]!r} can be read day first or month first. Say which with "
        "--date-format day-first or --date-format month-first."
    )


def _steps(stamps: Array) -> Array:
    """Return the days from each distinct stamp to the next."""
    days = np.unique(stamps[~np.isnat(stamps)].astype(np.int64)) / 86_400e6
    return np.diff(days) if len(days) > 1 else np.ones(1)
