"""Guess the plan of a stream from its first lines, and add to it what only later lines show."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np

from undula.base.arrays import Floats
from undula.base.errors import InputError
from undula.io.apply.headers import is_header
from undula.io.apply.tags import series_names
from undula.io.formats.content import Columns, Grid
from undula.io.formats.text import line_rows
from undula.io.guess.cells import grid_cells
from undula.io.guess.dialect import guess_separator
from undula.io.guess.gaps import guess_gap_codes
from undula.io.guess.table import with_column_roles
from undula.io.guess.time_columns import guess_time_columns
from undula.io.guess.time_forms import guess_time_form
from undula.io.guess.types import guess_columns
from undula.io.options import Options
from undula.io.plan import CellType, Dialect, ReadPlan, TimePlan
from undula.io.spelling.names import chosen, is_known_name
from undula.io.spelling.numbers import is_number
from undula.io.table import TypedTable, positions, titles

_FIRST_LINES = 40


def guess_opening(
    lines: list[str], options: Options, names: tuple[str, ...] | None, channels: list[str] | None
) -> tuple[ReadPlan, TypedTable]:
    """Return the plan of one series with a sample in each line, and the table of these lines.

    Lines with no header take their column `names` from the caller. If the table has all the
    `channels`, only those are read. Lines under a second header are left out of the guess.
    """
    if len(lines) > _FIRST_LINES:
        with suppress(InputError):
            plan = _guess(lines[:_FIRST_LINES], options, names, channels)[0]
            rows = line_rows(lines, plan.dialect.separator or " ", 1)
            later = [row for row in rows if row.line > plan.dialect.first_line + _FIRST_LINES // 2]
            headers = (row.line - 1 for row in later if is_header(row.cells, plan))
            lines = lines[: next(headers, len(lines))]
    return _guess(lines, options, names, channels)


def _guess(
    lines: list[str], options: Options, names: tuple[str, ...] | None, channels: list[str] | None
) -> tuple[ReadPlan, TypedTable]:
    if options.window or options.labels or options.rate or options.layout in ("rows", "wide"):
        raise InputError("A stream is one series, a sample a line: it is not cut or resampled.")
    separator = guess_separator("\n".join(map(str.rstrip, lines)), options)
    rows = [row for row in line_rows(lines, separator, 1) if any(row.cells)]
    widths = Counter(len(row.cells) for row in rows[len(rows) // 2 :]).most_common(1)
    rows[1:] = [row for row in rows[1:] if not any(row.cells[widths[0][0] :])]
    plan, table = grid_cells(Grid(rows, []), options, Dialect(separator=separator))
    if names and not table.has_header and len(names) == len(table.columns):
        table.has_header = True
        for column, name in zip(table.columns, names, strict=True):
            column.name = name
    if channels and not options.columns and set(channels) <= {one.title for one in table.columns}:
        options = replace(options, columns=channels)
    # Among whole numbers the decimal mark stays open, for the first cell that shows one.
    is_open = not options.decimal and all(one.is_whole for one in table.of_type(CellType.NUMBER))
    columns = tuple(
        spelling._replace(name=column.name, decimal="" if is_open else spelling.decimal)
        for spelling, column in zip(plan.columns, table.columns, strict=True)
    )
    plan = replace(plan, options=options.wanted(is_recording=True), columns=columns)
    clock = guess_time_columns(table, table.columns, options)
    if clock:
        plan = replace(plan, time=TimePlan(positions(clock), "unread"))
        with suppress(InputError):  # A stream cannot wait for a date that settles their order.
            plan = replace(plan, time=guess_time_form(table, clock, options, []))
    plan = with_column_roles(plan, table, [one for one in table.columns if one not in clock], [])
    ids = series_names(table.at(plan.roles.id), slice(None))
    chosen(options.series, [] if ids is None else sorted(set(ids.tolist())), "--series", "series")
    keys = table.at([*plan.roles.id[: 0 if options.series else None], plan.roles.channel])
    if mixed := [column for column in keys if column.n_distinct > 1]:
        raise InputError(
            f"{titles(mixed)} says that the lines are of several series. Choose one with --id and "
            "--series, or give each a column of its own."
        )
    # A sensor that is not yet running writes nothing, or the same word on every line.
    taken = {*positions(clock), *plan.roles.id, *plan.roles[2:]}
    spellings = list(plan.columns)
    for column in table.of_type(CellType.TEXT):
        if column.position not in taken and len(set(column.cells) - {""}) == 1:
            spellings[column.position] = columns[column.position]._replace(type=CellType.EMPTY)
    return replace(plan, columns=tuple(spellings)), table


def with_late_columns(plan: ReadPlan, content: Columns) -> ReadPlan:
    """Add to the values any column that shows its first number, unless the columns were chosen."""
    late = [
        at
        for at, column in enumerate(plan.columns)
        if column.type is CellType.EMPTY
        and at not in plan.roles.values
        and not (plan.options.columns or is_known_name(column.name))
        and any(map(is_number, set(np.asarray(content.cells[at]).tolist())))
    ]
    return (
        replace(plan, roles=plan.roles._replace(values=tuple(sorted((*plan.roles.values, *late)))))
        if late
        else plan
    )


def with_decimal_marks(plan: ReadPlan, content: Columns) -> ReadPlan:
    """Settle the decimal marks that are open, if some later cells show one."""
    shown = [
        np.asarray(content.cells[at]) for at in plan.roles.values if not plan.columns[at].decimal
    ]
    if not any(mark in "".join(cells) for cells in shown for mark in ".,"):
        return plan
    pairs = zip(
        plan.columns, guess_columns(content, plan.options, plan.dialect.separator, []), strict=True
    )
    columns = tuple(old._replace(decimal=old.decimal or new.decimal) for old, new in pairs)
    return replace(plan, columns=columns)


def with_gap_codes(plan: ReadPlan, recent: Floats) -> ReadPlan:
    """Add the codes that the recent values of each channel show. Once a code, it stays one."""
    columns = list(plan.columns)
    for at, codes in zip(
        plan.roles.values, guess_gap_codes(list(recent), plan.options, []), strict=True
    ):
        columns[at] = columns[at]._replace(gap_codes=tuple({*codes, *columns[at].gap_codes}))
    return replace(plan, columns=tuple(columns))
