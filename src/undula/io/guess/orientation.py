"""Guess which way time runs in a table, and the roles of its columns if that is along the rows."""

from typing import Any

import numpy as np

from undula.base.errors import InputError
from undula.io.guess.column_sequences import ColumnSequence
from undula.io.guess.roles import Tags, guess_keys, guess_tags, guess_values, is_counter, numeric
from undula.io.options import Options
from undula.io.plan import CellType, Roles
from undula.io.spelling import names
from undula.io.table import Column, TypedTable, titles

# Up to this many unnamed columns are taken for channels; more could as well be time steps.
FEW_CHANNELS = 32
_LEAST_TIME_STEPS = 9
_CHANNEL_PREFIXES = {"ch", "chan", "channel", "sensor", "series", "signal", "lead", "eeg", "emg"}


def is_surely_row_layout(table: TypedTable, sequence: ColumnSequence | None) -> bool:
    """Tell whether the cells are lists, or the columns are named as times."""
    if sequence is None or sequence.numbers is None or table.of_type(CellType.LIST):
        return bool(sequence or table.of_type(CellType.LIST))
    first = table.columns[0]
    if first.type is CellType.DATE or names.is_time_name(first.name):
        return False  # The names only look like years, as Tokyo's stock tickers do.
    # Here s1, s2 would be sensors, and not seconds.
    is_timed = names.is_time_name(sequence.prefix) or (
        names.hints_at_time(sequence.prefix) and len(sequence.prefix) > 1
    )
    return sequence.is_dated or (is_timed and len(sequence.columns) >= _LEAST_TIME_STEPS)


def seems_row_layout(
    table: TypedTable, options: Options, sequence: ColumnSequence | None, clock: list[Column]
) -> bool:
    """Tell whether a table that does not say so has a series in each row, or refuse to guess."""
    width, first = len(numeric(table.columns)), table.columns[0]
    may_number_rows = clock == [first] and is_counter(first, False) and not table.has_header
    is_by_column = options.purpose.is_by_column and table.has_header
    if width < 2 or is_by_column or (clock and not may_number_rows):
        return False
    if len(table) == 1:
        return not table.has_header or sequence is not None
    if table.has_header:
        if sequence and _has_row_names(table, options, sequence):
            return True
        tags = guess_tags(table, options, table.columns)._replace(group=None)
        if sequence is None or sequence.prefix in _CHANNEL_PREFIXES:
            return False
        if guess_keys(table, options, table.columns, tags, None):
            return False
    elif first.type is CellType.TEXT:
        return width > 2 or first.n_distinct == len(table)
    elif (
        width >= _LEAST_TIME_STEPS
        and not (options.purpose.is_recording and len(table) > width)
        and _headerless_label(table)
    ):
        return True
    if width >= max(2 * len(table), _LEAST_TIME_STEPS):
        return True
    if options.purpose.is_recording or clock or (width <= FEW_CHANNELS and width < 2 * len(table)):
        return False
    raise InputError(
        f"Nothing says which way time runs in these {len(table):,} rows of {width:,} numbers. "
        "Say --layout rows if each row is a series, or --layout wide if each column is."
    )


def row_layout_roles(
    table: TypedTable,
    options: Options,
    sequence: ColumnSequence | None,
    is_ucr: bool,
    notes: list[str],
) -> tuple[Roles, tuple[Any, ...]]:
    """Return the roles in a table that has a series in each row, and the times of its values."""
    tags = guess_tags(table, options, table.columns)
    if not tags.label and options.label is None:
        outcomes = (one for one in table.columns if sequence and one.name.casefold() == "y")
        label = table.columns[0] if is_ucr else _headerless_label(table) or next(outcomes, None)
        tags = tags._replace(label=label)
    keys = _row_names(table, options, tags, notes)
    if not keys or len(np.unique(keys[0].categories.codes)) == len(table):
        tags = tags._replace(channel=None)
    taken, times = {*keys, *tags.columns}, ()
    spare = [column for column in table.columns if column not in taken]
    if lists := table.of_type(CellType.LIST):
        clocks = [column for column in lists if names.is_time_name(column.name)][: len(lists) - 1]
        values = table.named(options.columns, "--columns") or [x for x in lists if x not in clocks]
        if not set(values) <= set(lists):
            raise InputError(f"--columns must be among the columns of lists: {titles(lists)}.")
    elif options.columns is not None or not numeric(spare):
        values = guess_values(table, options, spare, [], notes)
    elif sequence:
        column_times = sequence.times(options, notes)
        values = [sequence.columns[at] for at in np.argsort(column_times, kind="stable")]
        times = tuple(np.sort(column_times)) if sequence.is_dated or not sequence.prefix else ()
        taken.update(values)
        if others := [one for one in spare if one not in taken and one.type is not CellType.EMPTY]:
            notes.append(f"Left out {titles(others)} (--label, --id, --group).")
    else:  # Keep the empty columns among the values: each is a gap in every series.
        values = spare[spare.index(numeric(spare)[0]) : spare.index(numeric(spare)[-1]) + 1]
    return tags.roles(values, keys), times


def _has_row_names(table: TypedTable, options: Options, sequence: ColumnSequence) -> bool:
    """Tell whether each row has a name or a label of its own, before a run of like columns."""
    in_sequence, are_channels = set(sequence.columns), sequence.prefix in _CHANNEL_PREFIXES
    for column in table.columns:
        is_name = column.type is CellType.TEXT or names.is_id_name(column.name)
        if column not in in_sequence and is_name and column.n_distinct == len(table):
            return not are_channels or column.type is CellType.TEXT
    outcomes = (column for column in table.columns if column.name == "y")
    label = guess_tags(table, options, table.columns).label or next(outcomes, None)
    if label is None or are_channels:
        return False
    # A label of time steps would change rarely; one of series changes from row to row.
    changes_often = 4 * np.count_nonzero(np.diff(label.categories.codes)) > len(table)
    return bool(changes_often) or len(sequence.columns) >= _LEAST_TIME_STEPS


def _headerless_label(table: TypedTable) -> Column | None:
    """Return the column at either end of a table with no header that looks like classes."""
    if table.has_header or len(table.columns) < 3:
        return None
    first, second, middle = (table.columns[at] for at in (0, 1, len(table.columns) // 2))
    is_named = first.type is CellType.TEXT and first.n_distinct == len(table)
    for column in (second if is_named or is_counter(first, False) else first, table.columns[-1]):
        if column.type is CellType.TEXT and column.n_distinct < len(table):
            return column
        if column.is_whole and not is_counter(column, False) and not np.isnan(column.numbers).any():
            # A first column of zeros is no label, nor is one as varied as the middle column.
            is_few = middle.is_whole and 1 < column.n_distinct <= middle.n_distinct / 3
            if is_few or (not middle.is_whole and column.numbers.any()):
                return column
    return None


def _row_names(table: TypedTable, options: Options, tags: Tags, notes: list[str]) -> list[Column]:
    """Return the columns that name the rows: one that names each, or else several."""
    if options.id is not None:
        return table.named(options.id, "--id")
    spare = [one for one in table.columns if one not in tags.columns and one.type != CellType.LIST]
    ids = [column for column in spare if names.is_id_name(column.name)]
    ids += [column for column in spare if column.type is CellType.TEXT and column not in ids]
    counters = [one for one in spare[:1] if one.is_index or is_counter(one, table.has_header)]
    distinct = [column for column in ids if column.n_distinct == len(table)]
    varied = [column for column in ids if column.n_distinct > 1]
    if keys := distinct[:1] or varied[: 1 if tags.channel else 2] or counters:
        notes.append(f"Took the series' names from {titles(keys)} (--id).")
    return keys
