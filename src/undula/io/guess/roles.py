"""Guess which columns are ids, labels, groups and counters, and which are left as values."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array
from undula.base.errors import InputError
from undula.io.apply.tags import label_categories
from undula.io.guess.time_columns import is_mostly_monotonic, looks_like_time_axis
from undula.io.guess.time_forms import epoch_scale
from undula.io.options import Options
from undula.io.plan import CellType, Roles
from undula.io.spelling import names
from undula.io.table import Column, TypedTable, joint_codes, positions, titles

_FEW_CLASSES, _MOST_CLASSES = 20, 200
_SAMPLE_ROWS = 30_000
_LEAST_COUNTED = 10
_LEAST_SERIAL_NUMBER = 100_000


class Tags(NamedTuple):
    """The columns that give each row's channel, label and group."""

    channel: Column | None
    label: Column | None
    group: Column | None

    @property
    def columns(self) -> list[Column]:
        """Those that the table has."""
        return [column for column in self if column is not None]

    def roles(self, values: Sequence[Column], keys: Sequence[Column]) -> Roles:
        """Return the positions of the columns in each role, as a plan holds them."""
        tags = (None if column is None else column.position for column in self)
        return Roles(positions(values), positions(keys), *tags)


def guess_tags(table: TypedTable, options: Options, spare: list[Column]) -> Tags:
    """Find the channel, label and group columns. With --labels, that file has the last two."""
    candidates = _categorical(table, options, spare)

    def find(part: str, test: Callable[[str], bool]) -> Column | None:
        if (option := getattr(options, part)) is not None:
            return next(iter(table.named(option, f"--{part}")), None)
        return next((column for column in candidates if test(column.name)), None)

    channel = find("channel", names.is_channel_name)
    if options.labels:
        return Tags(channel, None, None)
    candidates = [one for one in candidates if is_label(one) or not names.is_label_name(one.name)]
    label, group = find("label", names.is_label_name), find("group", names.is_group_name)
    if label and not group:  # With no label beside it, "group" is as likely to be the class.
        group = find("group", lambda name: names.words(name) == ["group"])
    return Tags(channel, label, group)


def is_label(column: Column) -> bool:
    """Tell whether a column is named as labels, and is no count that merely has such a name."""
    if not names.is_label_name(column.name) or not (
        column.is_whole or column.type is CellType.TEXT
    ):
        return False
    is_plain = column.type is CellType.TEXT or {"label", "class", "target"} & set(
        names.words(column.name)
    )
    if is_plain or column.n_distinct <= _FEW_CLASSES:
        return True
    return bool(4 * np.count_nonzero(np.diff(column.numbers)) < len(column))


def numeric(columns: Sequence[Column]) -> list[Column]:
    """Return the columns of numbers."""
    return [column for column in columns if column.type is CellType.NUMBER]


def is_counter(column: Column, has_header: bool) -> bool:
    """Tell whether a column merely numbers the rows. The count may restart."""
    if not column.is_whole or len(values := column.numbers) < 2:
        return False
    steps = np.diff(values[:_SAMPLE_ROWS])
    by_ones = steps.all() and max(np.mean(steps == 1), np.mean(steps == -1)) > 0.9
    if names.is_counter_name(column.name) and (column.name or has_header):
        # Rows may have been shuffled or filtered since they were numbered.
        is_shuffled = np.ptp(values) == len(values) - 1 or len(column.name) != 1
        is_rising = len(values) >= _LEAST_COUNTED and is_mostly_monotonic(values)
        return bool(by_ones or is_rising or (is_shuffled and len(np.unique(values)) == len(values)))
    return bool(by_ones and (len(values) >= _LEAST_COUNTED or names.is_id_name(column.name)))


def guess_keys(
    table: TypedTable, options: Options, spare: list[Column], tags: Tags, times: Array | None
) -> list[Column]:
    """Return the columns that tell apart the series of a table with time down its rows."""
    if options.id is not None:
        return table.named(options.id, "--id")
    fixed = [tags.channel] if tags.channel else []
    named = [one for one in _categorical(table, options, spare) if one not in fixed]
    named = [one for one in named if _may_be_key(one, tags)]
    # An id recurs, unless all rows have the same time, as in a snapshot of today's figures.
    if times is None or len(times) < 2 or (times != times[0]).any():
        named = [one for one in named if 3 * one.n_distinct <= 2 * len(one)]
    named.sort(key=lambda column: (column is tags.label, not names.is_id_name(column.name)))
    keys, count = list[Column](), 0
    for column in (column for column in named if _is_surely_key(column, tags)):
        # Keep a column only if it splits the series further than the keys before it.
        if (finer := int(joint_codes([*keys, column], slice(None)).max()) + 1) > count:
            keys, count = [*keys, column], finer
    if times is None:
        texts = [one for one in named if one.type is CellType.TEXT and names.hints_at_id(one.name)]
        return keys or texts[:1]
    # Rows at the same time must be of different series: add what tells them apart.
    sampled = _sampled_rows(times)
    time_codes = np.unique(times[sampled], return_inverse=True, equal_nan=False)[1]
    duplicates = _count_duplicates(time_codes, sampled, keys + fixed)
    for column in named:
        if duplicates > 0.001 * len(time_codes) and column not in keys:
            left = _count_duplicates(time_codes, sampled, [*keys, column, *fixed])
            # A counter that wraps tells rows apart too, but most of its "series" skip most times.
            is_packet_count = is_counter(column, False) and (
                column.n_distinct * (time_codes.max() + 1) > 2 * len(time_codes)
            )
            if left < duplicates and (
                names.hints_at_id(column.name) or not (left or is_packet_count)
            ):
                keys, duplicates = [*keys, column], left
    return keys


def guess_values(
    table: TypedTable, options: Options, spare: list[Column], keys: list[Column], notes: list[str]
) -> list[Column]:
    """Return the columns of values: those named, or all numeric ones with no other role."""
    if options.columns is not None:
        if not (chosen := table.named(options.columns, "--columns")):
            raise InputError("--columns names no column.")
        return chosen
    values = numeric(spare)
    # If most names are like "store 7", a constant column so named is a series, and not an id.
    are_peers = sum(names.hints_at_id(one.name) for one in values) > max(2, len(values) / 2)
    reasons: dict[str, Callable[[Column], bool]] = {
        "as row counters or ids": lambda one: (
            one.is_index
            or is_counter(one, table.has_header)
            or _is_numeric_id(one, keys, are_peers)
        ),
        "as times": lambda one: _is_redundant_time(table, one),
        "as labels": lambda one: is_label(one) and one.n_distinct <= _MOST_CLASSES,
    }
    for reason, test in reasons.items() if len(values) > 1 else ():
        if 0 < len(left_out := list(filter(test, values))) < len(values):
            notes.append(f"Left out {titles(left_out)}, {reason} (--columns).")
            values = [column for column in values if column not in left_out]
    if not values:
        raise InputError(
            f"No column of values is left among {titles(table.columns)}. If those are not its "
            "columns, give --separator or --header."
        )
    if texts := [one for one in spare if one.type not in (CellType.NUMBER, CellType.EMPTY)]:
        notes.append(f"Left out {titles(texts)}, as not numbers (--label, --id).")
    if empty := [column for column in spare if column.type is CellType.EMPTY and column.name]:
        if options.purpose.is_by_column:
            return sorted(values + empty, key=lambda column: column.position)
        notes.append(f"Left out {titles(empty)}, as empty.")
    return values


def is_constant_per_series(label: Column, keys: list[Column]) -> bool:
    """Tell whether each series has one label, which may be written on just one of its rows."""
    if not keys:
        return False
    (texts, codes), series = label_categories(label, []), joint_codes(keys, slice(None))
    if not texts[0] and np.bincount(series[codes > 0], minlength=1).max() <= 1:
        return True
    own = np.zeros(int(series.max()) + 1, codes.dtype)
    own[series] = codes
    return bool((own[series] == codes).all())


def _categorical(table: TypedTable, options: Options, spare: list[Column]) -> list[Column]:
    """Return the columns that could be ids or labels. The only column of numbers cannot."""
    values = set(table.named(options.columns, "--columns"))
    if not values and len(numeric(spare)) == 1 and not table.of_type(CellType.LIST):
        values = set(numeric(spare))
    return [
        one for one in spare if one not in values and (one.type is CellType.TEXT or one.is_whole)
    ]


def _may_be_key(column: Column, tags: Tags) -> bool:
    if names.is_zone_name(column.name):  # It tells apart the hour that summer time repeats.
        return False
    is_named = names.is_id_name(column.name) or names.hints_at_id(column.name)
    is_first = not column.position or column.is_index or not column.name
    return column.type is CellType.TEXT or is_named or is_first or column in tags.columns


def _is_surely_key(column: Column, tags: Tags) -> bool:
    """Tell whether a column is named as an id, or has names that come in blocks or by turns."""
    if column is tags.group or names.is_id_name(column.name):
        return True
    if column.type is not CellType.TEXT or not names.hints_at_id(column.name):
        return False
    texts, codes = column.categories
    n_changes = np.count_nonzero(codes[1:] != codes[:-1])
    return bool(n_changes < len(texts) or 3 * n_changes > len(codes)) and "" not in texts


def _sampled_rows(times: Array) -> Array | slice:
    """Return the first rows of a large table, and all those of one span of time."""
    if len(times) <= 2 * _SAMPLE_ROWS:
        return slice(None)
    ranked = np.sort(times[:: len(times) // 1000])
    is_sampled = (times >= ranked[500]) & (
        times <= ranked[500 + 1000 * _SAMPLE_ROWS // len(times) // 2]
    )
    is_sampled[:_SAMPLE_ROWS] = True
    return np.flatnonzero(is_sampled)


def _count_duplicates(time_codes: Array, rows: Array | slice, keys: list[Column]) -> int:
    """Count the rows that share both their time and their keys with another."""
    codes = (
        joint_codes(keys, rows).astype(np.int64) * len(time_codes) + time_codes
        if keys
        else time_codes
    )
    return int(np.count_nonzero(np.diff(np.sort(codes)) == 0))


def _is_numeric_id(column: Column, keys: list[Column], has_peers: bool) -> bool:
    """Tell whether whole numbers are an id: by name, as a serial number, or one per series."""
    if not column.is_whole or names.is_id_name(column.name) or names.is_group_name(column.name):
        return column.is_whole
    values = column.numbers
    if (values[:16] == values[0]).all() and (values == values[0]).all():
        return len(values) > 2 and (
            values[0] >= _LEAST_SERIAL_NUMBER or (names.hints_at_id(column.name) and not has_peers)
        )
    if not keys or not names.hints_at_id(column.name):
        return False
    series = joint_codes(keys, slice(None))
    return bool(joint_codes([*keys, column], slice(None)).max() <= series.max())


def _is_redundant_time(table: TypedTable, column: Column) -> bool:
    """Tell whether a column gives the time again, beside the one that was chosen."""
    if not column.name:
        return bool(column.is_whole and epoch_scale(column.numbers)) and looks_like_time_axis(
            table, column
        )
    if not names.hints_at_time(column.name):
        return False
    is_calendar = column.is_whole and len(names.words(column.name)) == 1 and len(column.name) > 2
    return (is_calendar and not names.is_time_name(column.name)) or is_mostly_monotonic(
        column.numbers
    )
