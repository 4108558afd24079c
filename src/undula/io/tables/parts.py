"""Say which columns are ids, labels, groups and counters, and which are left as signals."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Integers
from undula.base.errors import InputError
from undula.io.options import Options
from undula.io.spelling import names
from undula.io.tables.table import Column, Kind, Table
from undula.io.tables.time_column import epoch_scale, is_bare_time, runs_in_order
from undula.io.tables.timeline import Timeline

_MOST_CLASSES = 200
_JUDGED_ROWS = 30_000
_LEAST_COUNTED = 10


class Tags(NamedTuple):
    """The columns that say something of a series, other than its name."""

    label: Column | None
    group: Column | None
    channel: Column | None

    @property
    def columns(self) -> list[Column]:
        """Those that the table has."""
        return [column for column in self if column]


def find_tags(table: Table, options: Options, taken: Sequence[Column] = ()) -> Tags:
    """Find the label, group and channel columns. With --labels, that file has the first two."""
    spare = _spare_categories(table, options, taken)

    def find(option: str | None, flag: str, test: Callable[[str], bool]) -> Column | None:
        if option is not None:
            return next(iter(table.named(option, flag)), None)
        return next((column for column in spare if test(column.name)), None)

    channel = find(options.channel, "--channel", names.is_channel_name)
    if options.labels:
        return Tags(None, None, channel)
    label = find(options.label, "--label", names.is_label_name)
    if label:
        label.unify_spellings(table.notes)
    group = find(options.group, "--group", names.is_group_name)
    if label and not group:  # With no label beside it, "group" is as likely to be the class.
        group = find(options.group, "--group", lambda name: names.words(name) == ["group"])
    return Tags(label, group, channel)


def numeric(columns: Sequence[Column]) -> list[Column]:
    """Return the columns of numbers."""
    return [column for column in columns if column.kind is Kind.NUMBER]


def is_categorical(column: Column) -> bool:
    """Tell whether a column holds text or whole numbers."""
    return column.kind is Kind.TEXT or column.is_whole


def is_counter(column: Column, has_header: bool) -> bool:
    """Tell whether a column merely numbers the rows."""
    if not column.is_whole:
        return False
    values = column.numbers
    by_ones = len(values) > 1 and abs(values[-1] - values[0]) == len(values) - 1
    by_ones = by_ones and bool((np.abs(np.diff(values)) == 1).all())
    if names.is_counter_name(column.name) and (column.name or has_header):
        # Rows may have been shuffled or filtered since they were numbered.
        is_shuffled = np.ptp(values) == len(values) - 1 or len(column.name) != 1
        is_rising = len(values) >= _LEAST_COUNTED and runs_in_order(values)
        return by_ones or is_rising or bool(is_shuffled and len(np.unique(values)) == len(values))
    return by_ones and (len(values) >= _LEAST_COUNTED or names.is_id_name(column.name))


def find_keys(
    table: Table, options: Options, tags: Tags, timeline: Timeline | None
) -> list[Column]:
    """Return the columns that tell apart the series of a table with time down its rows."""
    if options.id is not None:
        return table.named(options.id, "--id")
    fixed = [tags.channel] if tags.channel else []
    spare = _spare_categories(table, options, fixed + (timeline.columns if timeline else []))
    named = [column for column in spare if _may_be_key(column, tags) and _repeats(column)]
    named.sort(key=lambda column: (column is tags.label, not names.is_id_name(column.name)))
    keys = _distinct_keys([column for column in named if _is_surely_key(column, tags)])
    if timeline is None:
        texts = [col for col in named if col.kind is Kind.TEXT and names.hints_at_id(col.name)]
        return keys or texts[:1]
    # Rows at the same time must be of different series: add what tells them apart.
    clashes = _clashes(timeline.times, keys + fixed)
    for column in named:
        if clashes > 0.001 * min(len(table), _JUDGED_ROWS) and column not in keys:
            left = _clashes(timeline.times, [*keys, column, *fixed])
            if left < clashes and (left == 0 or names.hints_at_id(column.name)):
                keys, clashes = [*keys, column], left
    return keys


def find_signals(table: Table, options: Options, taken: Sequence[Column]) -> list[Column]:
    """Return the columns of values: those named, or all the numbers that play no other part."""
    if options.columns is not None:
        if not (chosen := table.named(options.columns, "--columns")):
            raise InputError("--columns names no column.")
        return chosen
    used = set(taken)
    spare = [column for column in table.columns if column not in used]
    signals = numeric(spare)
    reasons: dict[str, Callable[[Column], bool]] = {
        "as row counters or ids": lambda col: (
            is_counter(col, table.has_header) or _is_numeric_id(col)
        ),
        "as times": _is_second_time,
        "as labels": lambda column: names.is_label_name(column.name) and _has_few_values(column),
    }
    for reason, test in reasons.items():
        if 0 < len(left_out := [column for column in signals if test(column)]) < len(signals):
            table.notes.append(f"Left out {table.titles(left_out)}, {reason} (--columns).")
            signals = [column for column in signals if column not in left_out]
    if not signals:
        raise InputError(
            f"No column of values is left among {table.titles(table.columns)}. See --columns, "
            "--separator and --header."
        )
    if texts := [col for col in spare if col.kind not in (Kind.NUMBER, Kind.EMPTY)]:
        table.notes.append(f"Left out {table.titles(texts)}, as not numbers (--label, --id).")
    if empty := [column for column in spare if column.kind is Kind.EMPTY and column.name]:
        table.notes.append(f"Left out {table.titles(empty)}, as empty.")
    return signals


def joint_codes(columns: Sequence[Column], rows: Array | slice) -> Integers:
    """Number some rows by their values in several columns, in the order of those values."""
    codes = columns[0].categories.codes[rows]
    for column in columns[1:]:
        combined = (
            codes.astype(np.int64) * len(column.categories.texts) + column.categories.codes[rows]
        )
        codes = np.unique(combined, return_inverse=True)[1]
    return codes


def _spare_categories(table: Table, options: Options, taken: Sequence[Column]) -> list[Column]:
    """Return the columns that could be ids or labels. The only column of numbers cannot."""
    used = set(taken)
    spare = [column for column in table.columns if column not in used]
    signals = set(table.named(options.columns, "--columns"))
    if not signals and len(numeric(spare)) == 1 and all(c.kind is not Kind.LIST for c in spare):
        signals = set(numeric(spare))
    return [column for column in spare if column not in signals and is_categorical(column)]


def _may_be_key(column: Column, tags: Tags) -> bool:
    is_named = names.is_id_name(column.name) or names.hints_at_id(column.name)
    return column.kind is Kind.TEXT or is_named or column in tags.columns or not column.name


def _is_surely_key(column: Column, tags: Tags) -> bool:
    """Tell whether a column is named as an id, or names things in runs, laid end to end."""
    if column is tags.group or names.is_id_name(column.name):
        return True
    if column.kind is not Kind.TEXT or not names.hints_at_id(column.name):
        return False
    texts, codes = column.categories
    return int(np.count_nonzero(np.diff(codes))) < len(texts) and "" not in texts


def _repeats(column: Column) -> bool:
    return 3 * len(column.categories.texts) <= 2 * len(column.cells)


def _distinct_keys(columns: list[Column]) -> list[Column]:
    """Drop the columns that tell no more series apart than those before them."""
    keys: list[Column] = []
    count = 0
    for column in columns:
        if (finer := int(joint_codes([*keys, column], slice(None)).max()) + 1) > count:
            keys, count = [*keys, column], finer
    return keys


def _clashes(times: Array, keys: list[Column]) -> int:
    """Count the first rows that share both their time and their keys with another."""
    head = slice(_JUDGED_ROWS)
    moments = np.unique(times[head], return_inverse=True, equal_nan=False)[1]
    codes = joint_codes(keys, head).astype(np.int64) * len(moments) + moments if keys else moments
    return int(np.count_nonzero(np.diff(np.sort(codes)) == 0))


def _is_numeric_id(column: Column) -> bool:
    return column.is_whole and (names.is_id_name(column.name) or names.is_group_name(column.name))


def _is_second_time(column: Column) -> bool:
    if not column.name:
        return bool(column.is_whole and epoch_scale(column.numbers)) and is_bare_time(column)
    if not names.hints_at_time(column.name):
        return False
    is_calendar = column.is_whole and len(names.words(column.name)) == 1 and len(column.name) > 2
    return is_calendar or runs_in_order(column.numbers)


def _has_few_values(column: Column) -> bool:
    return column.is_whole and len(column.categories.texts) <= _MOST_CLASSES
