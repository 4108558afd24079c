"""Complete the plan of a table whose cells are read: its time, roles, layout and gap codes."""

import re
from dataclasses import replace
from itertools import product

import numpy as np

from undula.base.errors import Caution, InputError
from undula.io.apply.times import read_times
from undula.io.guess.column_sequences import (
    guess_column_sequence,
    months_of_years,
    readings_of_days,
)
from undula.io.guess.gaps import guess_gap_codes
from undula.io.guess.orientation import is_surely_row_layout, row_layout_roles, seems_row_layout
from undula.io.guess.roles import guess_keys, guess_tags, guess_values, is_constant_per_series
from undula.io.guess.time_columns import guess_time_columns
from undula.io.guess.time_forms import guess_time_form
from undula.io.options import Options
from undula.io.plan import CellType, ReadPlan, Roles, TimePlan
from undula.io.table import Column, TypedTable, positions, titles

_UCR_NAME = re.compile(r".+_(TRAIN|TEST)(\.(tsv|txt))?(\.gz)?", re.IGNORECASE)


def guess_plan(
    plan: ReadPlan, table: TypedTable, name: str = "", is_sample: bool = False
) -> ReadPlan:
    """Complete a table's plan. `name` is its file's, and `is_sample` says that it has more rows."""
    notes = list(plan.notes)
    is_ucr = bool(_UCR_NAME.fullmatch(name)) and len(table.columns) > 2 and not table.has_header
    target = _target(table, plan.options)
    plan = _with_roles(
        plan, _with_hidden_target(table, target, plan.options.purpose.model_target), is_ucr, notes
    )
    plan = _with_gap_codes(_with_target(plan, target), table, is_sample, notes)
    for role in ("label", "group", "channel"):
        if getattr(plan.options, role) is None and (found := table.at([getattr(plan.roles, role)])):
            notes.append(f"Took the {role}s from {titles(found)} (--{role}).")
    return replace(plan, notes=tuple(notes))


def _target(table: TypedTable, options: Options) -> Column | None:
    """Return the column to predict. With --labels, that file has it."""
    found = [] if options.labels else table.named(options.target, "--target")
    if len(found) > 1:
        raise InputError(f"--target is one column, not {titles(found)}.")
    if found and found[0].type is not CellType.NUMBER:
        raise InputError(f"--target {titles(found)} holds no numbers. For classes, give --label.")
    return next(iter(found), None)


def _with_hidden_target(
    table: TypedTable, target: Column | None, ignored: str | None
) -> TypedTable:
    """Hide a target from every guess, since one that counts down would pass for a clock."""
    hidden = [one for one in table.columns if one is target or (one.name and one.name == ignored)]
    if not hidden or len(hidden) == len(table.columns):
        return table
    return replace(
        table, columns=[one for one in table.columns if one not in hidden], hidden=hidden
    )


def _with_target(plan: ReadPlan, target: Column | None) -> ReadPlan:
    if target is None:
        return plan
    if plan.layout != "rows" and (plan.column_times or plan.roles.channel is not None):
        raise InputError("In this layout a row holds no target: give them with --labels FILE.")
    if not (values := tuple(at for at in plan.roles.values if at != target.position)):
        raise InputError(f"No column of values is left beside the target, {target.title!r}.")
    roles = plan.roles._replace(values=values, label=None, target=target.position)
    return replace(plan, roles=roles, layout="channels" if plan.layout == "wide" else plan.layout)


def with_column_roles(
    plan: ReadPlan, table: TypedTable, spare: list[Column], notes: list[str]
) -> ReadPlan:
    """Add the layout and the roles of the `spare` columns, where time runs down the rows."""
    options, tags = plan.options, guess_tags(table, plan.options, spare)
    times = read_times(table, plan.time)[0] if plan.time else None
    is_keyed = options.layout not in ("wide", "channels")
    keys = guess_keys(table, options, spare, tags, times) if is_keyed else []
    if options.layout == "long" and not keys and not tags.channel:
        raise InputError("No column tells the series of this long table apart: name it with --id.")
    if keys and options.id is None:
        notes.append(f"Told the series apart by {titles(keys)} (--id).")
    spare = [column for column in spare if column not in (*keys, *tags)]
    values = table.at(plan.roles.values) or guess_values(
        table, options, spare, [*keys, *tags.columns], notes
    )
    if tags.channel and (tags.channel.n_distinct == 1 or options.layout == "wide"):
        tags = tags._replace(channel=None)
    if options.target:
        tags = tags._replace(label=None)
    if tags.label and not (
        options.label or options.window or is_constant_per_series(tags.label, keys)
    ):
        notes.append(
            f"Left out {tags.label.name!r}, as labels: --window or --label cuts the series by "
            "them, and --columns reads them as values."
        )
        tags = tags._replace(label=None)
    is_one = options.purpose.is_recording or options.layout == "channels" or tags.columns
    layout = "long" if keys else "channels" if is_one and options.layout != "wide" else "wide"
    return replace(plan, roles=tags.roles(values, keys), layout=layout)


def _with_roles(plan: ReadPlan, table: TypedTable, is_ucr: bool, notes: list[str]) -> ReadPlan:
    options, sequence = plan.options, guess_column_sequence(table)
    is_open = options.layout is None and options.time is None
    may_join = options.layout != "rows" and options.columns is None
    if may_join and options.time is None and (calendar := months_of_years(table)):
        notes.append("Joined the months of each year into one series (--layout rows).")
        year, months = map(positions, calendar)
        plan = replace(plan, time=TimePlan(year, "calendar"), roles=Roles(months))
        return with_column_roles(
            replace(plan, column_times=tuple(np.arange(12).astype("m8[M]"))), table, [], notes
        )
    is_sure = is_open and (is_ucr or is_surely_row_layout(table, sequence))
    is_row_layout, spare = is_sure or options.layout == "rows", table.columns[_n_settings(table) :]
    is_timed = not (is_row_layout or (plan.dialect.start_and_rate and options.time is None))
    clock = guess_time_columns(table, spare, options) if is_timed else []
    if is_open and not is_sure:
        if is_row_layout := seems_row_layout(table, options, sequence, clock):
            notes.append("Read each row as a series (--layout).")
        elif not clock and (sequence or not table.has_header) and len(spare) > 1:
            notes.append("Took time to run down the rows (--layout).")
    if is_row_layout:
        roles, times = row_layout_roles(table, options, sequence, is_ucr, notes)
        return replace(plan, roles=roles, layout="rows", column_times=times)
    if clock:
        notes += [f"Took the time from {titles(clock)} (--time)."] * (options.time is None)
        plan = replace(plan, time=(time := guess_time_form(table, clock, options, notes)))
        if may_join and options.layout != "wide" and (day := readings_of_days(table, time)):
            notes.append(f"Joined the {len(day)} readings of each day end to end (--layout wide).")
            seconds = np.array(list(day.values())).astype("m8[s]")
            plan = replace(plan, roles=Roles(positions(list(day))), column_times=tuple(seconds))
    elif not is_timed and plan.dialect.start_and_rate:
        start, rate = plan.dialect.start_and_rate
        origin = str(np.datetime64(round(start * 1e6), "us"))
        plan = replace(plan, time=TimePlan((), "count", origin=origin, per_second=rate))
    taken = {*clock, *table.at(plan.roles.values)}
    return with_column_roles(plan, table, [one for one in spare if one not in taken], notes)


def _n_settings(table: TypedTable) -> int:
    """Count the first columns that are a short list of settings, which an empty column ends."""
    first, empty = table.columns[0], table.of_type(CellType.EMPTY)
    if table.has_header or first.type is not CellType.TEXT or any(first.cells[len(table) // 2 :]):
        return 0
    return table.columns.index(empty[0]) + 1 if empty and empty[0] is not table.columns[-1] else 0


def _with_gap_codes(
    plan: ReadPlan, table: TypedTable, is_sample: bool, notes: list[str]
) -> ReadPlan:
    options, values, columns = plan.options, table.at(plan.roles.values), list(plan.columns)
    for target in table.at([plan.roles.target]):
        (codes,) = guess_gap_codes([target.numbers], options, notes, is_sample)
        columns[target.position] = columns[target.position]._replace(gap_codes=codes)
    if plan.layout == "rows" or plan.column_times:  # All columns hold the same quantity.
        pooled = np.stack([one.numbers for one in values], axis=1).ravel()
        for at, codes in product(
            plan.roles.values, guess_gap_codes([pooled], options, notes, is_sample)
        ):
            columns[at] = columns[at]._replace(gap_codes=codes)
        return replace(plan, columns=tuple(columns))
    # A column that was not asked for may still show that a number is a code.
    examined = dict.fromkeys(values + table.of_type(CellType.NUMBER) * bool(options.columns))
    found = guess_gap_codes(
        [one.numbers for one in examined], options, notes, is_sample, len(values)
    )
    all_gaps = []
    for column, codes in zip(examined, found, strict=True):
        columns[column.position] = columns[column.position]._replace(gap_codes=codes)
        if gaps := codes + options.missing_numbers:
            all_gaps += [column] * bool(
                (np.isin(column.numbers, gaps) | np.isnan(column.numbers)).all()
            )
    if 0 < len(all_gaps) < len(values) and not options.columns:
        notes.append(
            Caution(f"Left out {titles(all_gaps)}: each of {len(table):,} cells is a gap.")
        )
        values = [column for column in values if column not in all_gaps]
    return replace(
        plan, columns=tuple(columns), roles=plan.roles._replace(values=positions(values))
    )
