"""Guess how a table's times are spelled."""

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.data.time_axis import time_axis
from undula.base.data.zones import WrittenOffsets
from undula.base.errors import InputError
from undula.io.apply.times import DAY, PARTS_OF_YEAR, read_times
from undula.io.options import Options
from undula.io.plan import CellType, TimePlan
from undula.io.spelling.date_patterns import patterns_of, shape_of
from undula.io.spelling.date_words import respelled
from undula.io.spelling.dates import ORDERS, sample_of
from undula.io.spelling.names import all_words, as_text, calendar_name, per_second, words
from undula.io.table import Column, TypedTable, positions

EPOCH_SECONDS = (3e8, 4.2e9)  # 1979 to 2103.

_UNITS = {1: "seconds", 1e3: "milliseconds", 1e6: "microseconds", 1e9: "nanoseconds"}
_SERIAL_DAYS = (10_000, 80_000)  # 1927 to 2119.
# Day first or month first wins if the other's ratio of longest to median step is this many times
# larger.
_CLEARLY_UNEVEN = 8


def guess_time_form(
    table: TypedTable, columns: list[Column], options: Options, notes: list[str]
) -> TimePlan:
    """Return how to read the time from some columns."""
    first, *rest = columns
    plan = TimePlan(positions(columns[:1]), "dates", options.date_format or "")
    if first.type is CellType.NUMBER and "%" not in plan.date_format:
        if rest and first.is_whole and np.fmax.reduce(first.numbers) < 10_000:
            part = calendar_name(rest[0].name)
            return TimePlan(positions(columns[:6]), "calendar", part * (part in PARTS_OF_YEAR))
        plan = _form_of_numbers(table, first, notes)
    elif first.type is CellType.CLOCK and "%" not in plan.date_format:
        plan = plan._replace(form="clock", date_format="")
    elif not plan.date_format and first.cells.dtype.kind != "M":
        plan = plan._replace(date_format=_date_order(table, first, notes))
    if len(rest) > 1 or (rest and plan.form in ("clock", "numbers")):
        raise InputError("--time takes one column, a date and a clock, or year, month, day.")
    latest = np.fmax.reduce(rest[0].numbers, initial=0) if rest and rest[0].is_whole else 0
    digits = plan.clock_digits if latest <= 24 else 2 if latest <= 2400 else 4
    if rest and (per_hour := periods_in_an_hour(rest[0])):
        plan, digits = plan._replace(per_hour=per_hour), 0
    zone = None if isinstance(first.zone, WrittenOffsets) else first.zone
    return plan._replace(columns=positions(columns), clock_digits=digits, zone=zone)


def periods_in_an_hour(column: Column) -> int:
    """Return how many make an hour, if a column numbers each day's half hours or the like; or 0."""
    numbers = np.unique(column.numbers)
    is_count = len(numbers) > 25 and (numbers == np.arange(len(numbers)) + 1).all()
    per_hour = len(numbers) // 24  # The day on which summer time ends has an hour more.
    return per_hour if is_count and len(numbers) in (24 * per_hour, 25 * per_hour) else 0


def epoch_scale(values: Floats) -> float | None:
    """Return the ticks per second, if the values have the size of Unix times in some unit."""
    least, most = np.fmin.reduce(values), np.fmax.reduce(values)
    fitting = (
        one for one in _UNITS if EPOCH_SECONDS[0] <= least / one <= most / one <= EPOCH_SECONDS[1]
    )
    return next(fitting, None)


def is_clock_number(values: Floats) -> bool:
    """Tell whether numbers could be times of day such as 1430, which jump from 59 to the hour."""
    is_clock = (values % 1 == 0) & (values % 100 < 60) & (values // 100 % 100 < 60)
    return bool(is_clock.all() and 100 <= values.max() <= 240_000)


def digit_dates(table: TypedTable, column: Column) -> TimePlan | None:
    """Return how to read whole numbers such as 20240131 or 2024013124, if all of them are dates."""
    for fields in range(1, 6):
        least, most = 1850 * 100**fields, 2200 * 100**fields
        if column.is_whole and not column.numbers[0] < least and not column.numbers[0] >= most:
            plan = TimePlan((column.position,), "digits", "%Y%m%d%H%M%S"[: 2 + 2 * fields])
            is_sized = (least <= column.numbers) & (column.numbers < most)
            is_date = is_sized & ~np.isnat(read_times(table, plan)[0])
            if (is_date | np.isnan(column.numbers)).all():
                return plan
    return None


def _form_of_numbers(table: TypedTable, column: Column, notes: list[str]) -> TimePlan:
    """Recognise numbers that stand for dates."""
    name, values, at = set(words(column.name)), column.numbers, (column.position,)
    if plan := digit_dates(table, column):
        notes.append(f"Read the times as dates, spelled {plan.date_format} (--date-format).")
        return plan
    if scale := epoch_scale(values):
        notes.append(f"Read the times as {_UNITS[scale]} since 1970, in UTC.")
        return TimePlan(at, "count", origin="1970-01-01", per_second=scale)
    is_date = name & {"date", "datetime", "datum"} or ("timestamp" in name and not column.is_whole)
    if is_date and _SERIAL_DAYS[0] <= np.nanmin(values) <= np.nanmax(values) <= _SERIAL_DAYS[1]:
        notes.append("Read the dates as a spreadsheet's serial numbers.")
        return TimePlan(at, "count", origin="1899-12-30", per_second=1 / DAY)
    for scale in (1, 100):  # As in 930 and 9.30.
        if (
            is_clock_number(clock := np.round(values[:1000] * scale, 6))
            and time_axis(clock).n_absent
        ):
            plan = TimePlan(
                at, "clock", per_second=1 / scale, clock_digits=2 if clock.max() <= 2400 else 4
            )
            axis = time_axis(read_times(table, plan)[0][:1000])
            if axis.is_regular and not axis.n_absent:
                notes.append("Read the times as a clock's, in which 60 minutes make the hour.")
                return plan
    # A counter that comes close to 2^16 or 2^32, or counts ticks, may overflow.
    is_full = column.is_whole and any(0.98 < np.nanmax(values) / 2**bits < 1 for bits in (16, 32))
    ticks = per_second(column.name) or 1
    may_wrap = bool(ticks > 1 or all_words(column.name) & {"tick", "ticks"} or is_full)
    return TimePlan(at, "numbers", per_second=ticks, may_wrap=may_wrap)


def _date_order(table: TypedTable, column: Column, notes: list[str]) -> str:
    """Choose the order that makes dates of the most cells, or else clearly the most even steps."""
    sample = list(map(as_text, sample_of(column.cells)))
    shapes = [respelled(shape) for shape in dict.fromkeys(map(shape_of, sample))]
    found: dict[tuple[str, ...], str] = {}
    for name, order in ORDERS.items():
        patterns = tuple(patterns_of(shapes, order))
        # Nobody writes month.day.year with points.
        if not (found and (not patterns or patterns[0].startswith("%m.%d"))):
            found.setdefault(patterns, name)
    has_century = any("%y" not in patterns[0] for patterns in found if patterns)
    orders = [name for name in found.values() if not (has_century and name == "year-first")]
    if len(orders) == 1:
        is_iso = all(pattern.startswith("%Y") for patterns in found for pattern in patterns or "?")
        return "year-first" if is_iso else orders[0]
    plans = {name: TimePlan((column.position,), "dates", name) for name in orders}
    best = _best_reading({name: read_times(table, plan)[0] for name, plan in plans.items()})
    if best is None:
        raise InputError(
            f"Dates such as {sample[-1]!r} can be read day first or month first. Say which with "
            "--date-format day-first or --date-format month-first."
        )
    notes.append(f"Read dates such as {sample[0]!r} {best} (--date-format).")
    return best


def _best_reading(readings: dict[str, Array]) -> str | None:
    """Return the order with the fewest failures, then the most even steps; None for a tie."""
    failures = {name: int(np.isnat(stamps).sum()) for name, stamps in readings.items()}
    names = [name for name in readings if failures[name] == min(failures.values())]
    if len(names) == 1 or np.isnat(readings[names[0]]).all():
        return names[0]
    distinct = {name: np.unique(readings[name][~np.isnat(readings[name])]) for name in names}
    steps = {name: np.diff(distinct[name]).astype(float) for name in names}
    if "year-first" in names:  # Days taken for years stretch a series over decades.
        if all(steps["year-first"].sum() < steps[name].sum() / 40 for name in names[:-1]):
            return "year-first"
        names.pop()
    if all(np.array_equal(readings[name], readings[names[0]], equal_nan=True) for name in names):
        return names[0]
    if not len(steps[names[0]]):
        return None
    (least, best), (most, _) = sorted((steps[x].max() / np.median(steps[x]), x) for x in names)
    return best if most >= _CLEARLY_UNEVEN * least else None
