"""Decide which way time runs in a table, and cut out its series."""

import numpy as np

from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.io.options import Options
from undula.io.spelling import names
from undula.io.tables.parts import find_keys, find_tags, numeric
from undula.io.tables.table import Column, Kind, Table
from undula.io.tables.time_across import (
    Heading,
    bare_label,
    find_heading,
    month_columns,
    read_across,
)
from undula.io.tables.time_column import is_year
from undula.io.tables.time_down import read_down
from undula.io.tables.timeline import Timeline, find_timeline

# Up to this many bare columns are taken for channels; more could as well be moments.
_FEW_COLUMNS = 32
_LEAST_MOMENTS = 9
_CHANNEL_PREFIXES = {"ch", "chan", "channel", "sensor", "series", "signal", "lead", "eeg", "emg"}


def read_table(
    table: Table, options: Options, whole: bool = False, is_ucr: bool = False
) -> Dataset:
    """Return a table's series. `whole` says that one series is expected, with several channels."""
    if options.layout == "rows" or (options.layout is None and is_ucr and not table.has_header):
        return read_across(table, options, table.columns[0] if is_ucr else None)
    if options.time is None and options.columns is None:
        table = _unfolded_calendar(table)
    heading = find_heading(table)
    is_open = options.layout is None and options.time is None
    if is_open and _surely_runs_across(table, heading):
        return read_across(table, options)
    timeline = find_timeline(table, options)
    if is_open and _seems_to_run_across(table, options, heading, timeline, whole):
        table.notes[:] = [note for note in table.notes if "(--time)" not in note]
        return _guessed_across(table, options, whole)
    if (
        is_open
        and timeline is None
        and (heading or not table.has_header)
        and len(table.columns) > 1
    ):
        table.notes.append("Took time to run down the rows (--layout).")
    return read_down(table, options, timeline, whole)


def _guessed_across(table: Table, options: Options, whole: bool) -> Dataset:
    data = read_across(table, options)
    if whole and data.labels is None and not table.has_header and 1 < len(data) <= _FEW_COLUMNS:
        notes = [*data.notes, "Read each row as a channel (--layout)."]
        return Dataset(
            [np.vstack(data.series)], channels=data.names, notes=notes, layout="channels"
        )
    data.notes.append("Read each row as a series (--layout).")
    return data


def _unfolded_calendar(table: Table) -> Table:
    """Turn a table with a year in each row and a month in each column into one monthly series."""
    years = next(filter(is_year, table.columns[:2]), None)
    months = month_columns(table)
    if years is None or not months or len(np.unique(years.numbers)) < len(table):
        return table
    values = np.column_stack([column.signal() for column in months]).ravel()
    parts = {
        "year": np.repeat(years.numbers, 12),
        "month": np.tile(np.arange(1.0, 13), len(table)),
        "value": values,
    }
    table.notes.append("Joined the months of each year into one series (--layout rows).")
    columns = [Column(name, Kind.NUMBER, cells, cells) for name, cells in parts.items()]
    return Table(columns, table.notes)


def _surely_runs_across(table: Table, heading: Heading | None) -> bool:
    if any(column.kind is Kind.LIST for column in table.columns):
        return True
    if heading is None:
        return False
    if heading.positions is None:
        return True
    first = table.columns[0]
    if first.kind is Kind.DATE or names.is_time_name(first.name):
        return False  # Its columns are numbered things, such as Tokyo's tickers.
    is_timed = names.is_time_name(heading.prefix) or names.hints_at_time(heading.prefix)
    return heading.is_dated or (is_timed and len(heading.columns) >= _LEAST_MOMENTS)


def _seems_to_run_across(
    table: Table, options: Options, heading: Heading | None, timeline: Timeline | None, whole: bool
) -> bool:
    width = len(numeric(table.columns))
    if width < 2 or (timeline and (table.has_header or not _may_be_row_numbers(table, timeline))):
        return False
    if len(table) == 1:
        return not table.has_header or heading is not None
    if table.has_header and _has_row_names(table, options, heading):
        return True
    if table.has_header and (heading is None or heading.prefix in _CHANNEL_PREFIXES):
        return False
    if not table.has_header:
        if table.columns[0].kind is Kind.TEXT:
            return width > 2 or len(table.columns[0].categories.texts) == len(table)
        if width >= _LEAST_MOMENTS and bare_label(table) and not (whole and len(table) > width):
            return True
    elif find_keys(table, options, find_tags(table, options)._replace(group=None), None):
        return False
    if width >= max(2 * len(table), _LEAST_MOMENTS):
        return True
    if whole or timeline or (width <= _FEW_COLUMNS and width < 2 * len(table)):
        return False
    raise InputError(
        f"Nothing says which way time runs in these {len(table):,} rows of {width:,} numbers. "
        "Say --layout rows if each row is a series, or --layout wide if each column is."
    )


def _may_be_row_numbers(table: Table, timeline: Timeline) -> bool:
    return timeline.columns == table.columns[:1] and timeline.times.dtype.kind == "i"


def _has_row_names(table: Table, options: Options, heading: Heading | None) -> bool:
    """Tell whether each row has a name or a label of its own, before a run of like columns."""
    if heading is None:
        return False
    in_sequence = set(heading.columns)
    for column in table.columns:
        is_name = column.kind is Kind.TEXT or names.is_id_name(column.name)
        if column not in in_sequence and is_name and len(column.categories.texts) == len(table):
            return heading.prefix not in _CHANNEL_PREFIXES or column.kind is Kind.TEXT
    label = find_tags(table, options).label or next(
        (column for column in table.columns if column.name == "y"), None
    )
    if label is None or heading.prefix in _CHANNEL_PREFIXES:
        return False
    # A label that goes with time would hold for many rows at a stretch.
    flickers = 4 * np.count_nonzero(np.diff(label.categories.codes)) > len(table)
    return bool(flickers) or len(heading.columns) >= _LEAST_MOMENTS
