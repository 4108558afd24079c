"""Decide which way time runs in a table, and cut out its series."""

from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.io import names
from undula.io.options import Options
from undula.io.tables.parts import find_keys, find_tags, numeric
from undula.io.tables.table import Kind, Table
from undula.io.tables.time_across import Heading, bare_label, find_heading, read_across
from undula.io.tables.time_down import read_down
from undula.io.tables.timeline import find_timeline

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
    heading = find_heading(table)
    is_open = options.layout is None and options.time is None
    if is_open and _surely_runs_across(table, heading):
        return read_across(table, options)
    timeline = find_timeline(table, options)
    if is_open and _seems_to_run_across(table, options, heading, timeline is not None, whole):
        table.notes[:] = [note for note in table.notes if "(--time)" not in note]
        table.notes.append("Read each row as a series (--layout).")
        return read_across(table, options)
    return read_down(table, options, timeline, whole)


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
    table: Table, options: Options, heading: Heading | None, has_time: bool, whole: bool
) -> bool:
    width = len(numeric(table.columns))
    if width < 2 or (has_time and (table.has_header or table.columns[0].kind is not Kind.NUMBER)):
        return False
    if len(table) == 1:
        return not table.has_header or heading is not None
    if table.has_header and _has_row_names(table, options, heading):
        return True
    if table.has_header and (heading is None or heading.prefix in _CHANNEL_PREFIXES):
        return False
    if not table.has_header:
        if table.columns[0].kind is Kind.TEXT and not has_time:
            return width > 2 or len(table.columns[0].categories.texts) == len(table)
        if width >= _LEAST_MOMENTS and bare_label(table) and not (whole and len(table) > width):
            return True
    elif find_keys(table, options, find_tags(table, options)._replace(group=None), None):
        return False
    if width >= max(2 * len(table), _LEAST_MOMENTS):
        return True
    if whole or has_time or (width <= _FEW_COLUMNS and width < 2 * len(table)):
        return False
    raise InputError(
        f"Nothing says which way time runs in these {len(table):,} rows of {width:,} numbers. "
        "Say --layout rows if each row is a series, or --layout wide if each column is."
    )


def _has_row_names(table: Table, options: Options, heading: Heading | None) -> bool:
    """Tell whether each row has a name or a label of its own, before a run of like columns."""
    if heading is None:
        months = ["jan", "feb", "mar"]
        return "".join(months) in "".join(column.name[:3].casefold() for column in table.columns)
    in_sequence = set(heading.columns)
    for column in table.columns:
        is_name = column.kind is Kind.TEXT or names.is_id_name(column.name)
        if column not in in_sequence and is_name and len(column.categories.texts) == len(table):
            return heading.prefix not in _CHANNEL_PREFIXES or column.kind is Kind.TEXT
    is_long = len(heading.columns) >= _LEAST_MOMENTS and heading.prefix not in _CHANNEL_PREFIXES
    tags = find_tags(table, options, heading.columns)
    is_tagged = any(tags) or any(column.name == "y" for column in table.columns)
    return is_long and is_tagged
