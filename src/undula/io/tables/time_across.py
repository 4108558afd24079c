"""Cut series out of a table that has one in each row."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array
from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.base.limits import MAX_SERIES, check_limit
from undula.io.options import Options
from undula.io.spelling import names
from undula.io.spelling.date_patterns import looks_like_date
from undula.io.spelling.date_words import month_number
from undula.io.spelling.dates import parse_dates
from undula.io.spelling.numbers import is_plain
from undula.io.tables.channels import gather_channels
from undula.io.tables.parts import Tags, find_signals, find_tags, is_counter, numeric
from undula.io.tables.table import Column, Kind, Table
from undula.io.tables.time_column import YEARS

_MOST_BESIDE_MONTHS = 30
_NUMBERED = re.compile(r"(\D*?)[ _.]?(\d+)(?: \[YR\d+\])?")


class Heading(NamedTuple):
    """Columns whose names are a sequence: dates, or numbers after a common prefix."""

    columns: list[Column]
    prefix: str
    positions: Array | None

    @property
    def is_dated(self) -> bool:
        """Whether the names are dates or years."""
        return self.positions is None or bool(
            YEARS[0] <= self.positions.min() <= self.positions.max() <= YEARS[1]
        )


def find_heading(table: Table) -> Heading | None:
    """Return the columns of values that are named in sequence, if most of them are."""
    valued = [col for col in table.columns if col.name and col.kind in (Kind.NUMBER, Kind.EMPTY)]
    least = max(2, (len(valued) + 1) // 2)
    if len(dated := [column for column in valued if looks_like_date(column.name)]) >= least:
        return Heading(dated, "", None)
    if months := month_columns(table):
        return Heading(months, "month", np.arange(12))
    numbered = {}
    for column in valued:
        if is_plain(column.name):
            numbered[column] = ("", float(column.name))
        elif match := _NUMBERED.fullmatch(column.name):
            numbered[column] = (match[1].casefold(), float(match[2]))
    numbered = {col: pair for col, pair in numbered.items() if not pair[0].startswith("unnamed")}
    for prefix, count in Counter(prefix for prefix, _ in numbered.values()).most_common(1):
        if count >= least:
            columns = [column for column in numbered if numbered[column][0] == prefix]
            return Heading(columns, prefix, np.array([numbered[col][1] for col in columns]))
    return None


def month_columns(table: Table) -> list[Column]:
    """Return the columns named January to December, if there are all twelve."""
    found = {month_number(column.name): column for column in table.columns[:_MOST_BESIDE_MONTHS]}
    months = [found[number] for number in range(1, 13) if number in found]
    return months if len(months) == 12 else []


def bare_label(table: Table) -> Column | None:
    """Return the column at either end of a table with no header that looks like classes."""
    if table.has_header or len(table.columns) < 3:
        return None
    middle = table.columns[len(table.columns) // 2]
    first, second = table.columns[:2]
    is_named = is_counter(first, False) or (
        first.kind is Kind.TEXT and len(first.categories.texts) == len(table)
    )
    for column in (second if is_named else first, table.columns[-1]):
        if column.kind is Kind.TEXT and len(column.categories.texts) < len(table):
            return column
        if column.is_whole and not is_counter(column, False) and not np.isnan(column.numbers).any():
            classes = len(column.categories.texts)
            # Series that all start from 0 have no label there; nor does a column like the rest.
            if middle.is_whole:
                if 1 < classes <= len(middle.categories.texts) / 3:
                    return column
            elif column.numbers.any():
                return column
    return None


def read_across(table: Table, options: Options, label: Column | None = None) -> Dataset:
    """Return a series for each row. `label` is the column to take if no other is named."""
    check_limit(len(table), MAX_SERIES, "series")
    heading = find_heading(table)
    tags = find_tags(table, options)
    if not tags.label and options.label is None:
        outcomes = (col for col in table.columns if heading and col.name.casefold() == "y")
        tags = tags._replace(label=label or bare_label(table) or next(outcomes, None))
    keys = _keys(table, options, tags)
    for column, part in ((tags.label, "label"), (tags.group, "group")):
        if column and getattr(options, part) is None:
            table.notes.append(f"Took the {part}s from {table.titles([column])} (--{part}).")
    taken = [*keys, *tags.columns]
    lists = [column for column in table.columns if column.kind is Kind.LIST]
    data = (
        _from_lists(table, options, lists) if lists else _from_cells(table, options, heading, taken)
    )
    rows = np.arange(len(table))
    texts = [key.categories.at(rows).tolist() for key in keys]
    data = replace(
        data,
        labels=tags.label.categories.at(rows) if tags.label else None,
        groups=tags.group.categories.at(rows) if tags.group else None,
        names=["/".join(parts) for parts in zip(*texts, strict=True)] or None,
        notes=table.notes,
        layout="rows",
    )
    if tags.channel and keys and len(set(data.names or [])) < len(data):
        table.notes.append(f"Told the channels apart by {tags.channel.name!r} (--channel).")
        return gather_channels(data, tags.channel.categories.at(rows))
    return data


def _keys(table: Table, options: Options, tags: Tags) -> list[Column]:
    """Return the columns that name the rows: one that names each, or else several."""
    if options.id is not None:
        return table.named(options.id, "--id")
    spare = [column for column in table.columns if column not in tags.columns]
    ids = [col for col in spare if names.is_id_name(col.name) and col.kind is not Kind.LIST]
    texts = [column for column in spare if column.kind is Kind.TEXT and column not in ids]
    counters = [column for column in spare[:1] if is_counter(column, table.has_header)]
    distinct = [col for col in ids + texts if len(col.categories.texts) == len(table)]
    varied = [column for column in ids + texts if len(column.categories.texts) > 1]
    keys = distinct[:1] or (varied[:1] if tags.channel else varied[:2]) or counters
    if keys:
        table.notes.append(f"Took the series' names from {table.titles(keys)} (--id).")
    return keys


def _from_cells(
    table: Table, options: Options, heading: Heading | None, taken: list[Column]
) -> Dataset:
    used = set(taken)
    times = None
    if options.columns is not None:
        columns = find_signals(table, options, taken)
    elif heading:
        columns, times = heading.columns, _heading_times(heading, options, table.notes)
        order = np.argsort(times, kind="stable")
        columns, times = [columns[position] for position in order], times[order]
        used.update(columns)
        if others := [
            col for col in table.columns if col not in used and col.kind is not Kind.EMPTY
        ]:
            table.notes.append(f"Left out {table.titles(others)} (--label, --id, --group).")
    else:
        # A moment at which no series has a value is a gap in each, not a column to drop.
        spare = [column for column in table.columns if column not in used]
        span = [spare.index(column) for column in numeric(spare)[:1] + numeric(spare)[-1:]]
        columns = spare[span[0] : span[-1] + 1] if span else find_signals(table, options, taken)
    values = np.empty((len(table), 1, len(columns)))
    for position, column in enumerate(columns):
        values[:, 0, position] = column.signal()
    if times is None or (heading and heading.prefix and not heading.is_dated):
        return Dataset(list(values))
    return Dataset(list(values), times=[times] * len(table))


def _heading_times(heading: Heading, options: Options, notes: list[str]) -> Array:
    if heading.positions is not None:
        is_whole = (abs(heading.positions) < 2**53).all() and not (heading.positions % 1).any()
        return heading.positions.astype(np.int64) if is_whole else heading.positions
    cells = np.array([column.name for column in heading.columns], object)
    stamps = parse_dates(cells, options.date_format, notes)
    if np.isnat(stamps).any():
        wrong = cells[np.isnat(stamps)][0]
        raise InputError(f"The column name {wrong!r} is not a date. See --date-format.")
    return stamps


def _from_lists(table: Table, options: Options, lists: list[Column]) -> Dataset:
    """Take each column of lists as a channel."""
    clocks = [column for column in lists if names.is_time_name(column.name)][: len(lists) - 1]
    columns = table.named(options.columns, "--columns") or [c for c in lists if c not in clocks]
    if any(column.kind is not Kind.LIST for column in columns):
        raise InputError(f"--columns must be among the columns of lists: {table.titles(lists)}.")
    series = []
    for row, cells in enumerate(zip(*(column.cells for column in columns), strict=True)):
        if len({cell.shape[1] for cell in cells}) > 1:
            raise InputError(f"The lists in {table.where(row)} differ in length. See --columns.")
        series.append(np.vstack(cells))
    is_named = len(columns) == len(series[0]) > 1
    return Dataset(series, channels=[column.name for column in columns] if is_named else None)
