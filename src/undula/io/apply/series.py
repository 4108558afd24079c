"""Cut series out of a table whose time runs down the rows: wide, channels or long."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Floats, Integers
from undula.base.data.dataset import Dataset
from undula.base.errors import Caution, InputError
from undula.base.limits import MAX_SERIES, check_limit
from undula.base.summary import counted
from undula.io.apply.channels import gather_channels
from undula.io.apply.numbers import signals
from undula.io.apply.rows import row_series
from undula.io.apply.tags import label_categories, series_names, unify_ids
from undula.io.apply.times import row_times
from undula.io.order import spacing_notes, time_order
from undula.io.plan import ReadPlan
from undula.io.table import Column, TypedTable, joint_codes


class RowOrder(NamedTuple):
    """The rows to use, and the positions among them at which one series ends and the next starts.

    The rows of a table that is already arranged are a slice, so that its columns are not copied.
    """

    rows: Integers | slice
    bounds: Integers

    def picked(self, order: Integers) -> Integers:
        """Return the table's rows at some positions."""
        return order if isinstance(self.rows, slice) else self.rows[order]

    def changes(self, codes: Array) -> Integers:
        """Return the positions within series at which a column takes a new value."""
        codes = codes[self.rows]
        return np.setdiff1d(np.flatnonzero(codes[1:] != codes[:-1]) + 1, self.bounds)


def table_series(table: TypedTable, plan: ReadPlan) -> Dataset:
    """Return the series of a table."""
    table.notes[:0] = plan.notes
    if plan.layout == "rows":
        return row_series(table, plan)
    # A target goes along as a last channel, until the series have been cut.
    roles, columns = plan.roles, table.at([*plan.roles.values, plan.roles.target])
    values = signals(table, columns, plan)
    times, zone = row_times(table, plan.time) if plan.time else (None, None)
    order = _arranged(table, plan, times, values)
    if roles.group is not None and len(order.changes(table.columns[roles.group].categories.codes)):
        group = table.columns[roles.group].title
        raise InputError(f"The group, {group!r}, changes within a series. Add it to --id.")
    labels = None
    if roles.label is not None:
        texts, codes = label_categories(table.columns[roles.label], table.notes)
        if roles.id and not texts[0]:
            codes = _broadcast_labels(codes, order)
        order = order._replace(bounds=np.union1d(order.bounds, order.changes(codes)))
        labels = np.array(texts)[codes[order.picked(order.bounds[:-1])]]
    values, bounds = [channel[order.rows] for channel in values], order.bounds
    times, names = None if times is None else times[order.rows], [one.title for one in columns]
    # A row holds a year's months or a day's readings: unroll the rows into one series.
    if plan.column_times and times is not None:
        values, names, bounds = [np.column_stack(values).ravel()], ["value"], bounds * len(columns)
        after = np.array(plan.column_times)
        starts = times.astype("datetime64[M]") if after.dtype == "timedelta64[M]" else times
        times = (starts[:, None] + after).ravel().astype("datetime64[us]")
    if plan.layout == "wide":
        series = [np.ascontiguousarray(channel)[None] for channel in values]
        data = Dataset(series, names=names, starts=np.zeros(len(series), np.int64))
        data = replace(data, times=None if times is None else [times] * len(series))
    else:
        stacked = np.stack(values) if len(values) > 1 else values[0][None]
        spans, firsts = list(map(slice, bounds[:-1], bounds[1:])), order.picked(order.bounds[:-1])
        data = Dataset(
            [np.ascontiguousarray(stacked[:, span]) for span in spans],
            labels=labels,
            groups=series_names(table.at([roles.group]), firsts),
            names=None
            if (ids := series_names(table.at(roles.id), firsts)) is None
            else ids.tolist(),
            channels=names if table.has_header else None,
            times=None if times is None else [times[span] for span in spans],
        )
    time_unit = plan.time.unit if plan.time else 1.0
    data = replace(data, notes=table.notes, layout=plan.layout, zone=zone, time_unit=time_unit)
    data = replace(data, target=None if roles.target is None else names[-1])
    if (
        channel_names := series_names(table.at([roles.channel]), order.picked(order.bounds[:-1]))
    ) is not None:
        data = gather_channels(data, channel_names)
    elif labels is not None:
        data = _named_stretches(data, order.bounds[:-1])
    data.notes.extend(spacing_notes(data))
    return data


def _arranged(
    table: TypedTable, plan: ReadPlan, times: Array | None, values: list[Floats]
) -> RowOrder:
    """Group the rows by their id and channel, and sort each group by time."""
    kept = np.ones(len(table), bool)
    if times is not None:
        kept &= ~_rows_to_drop(table, np.isnan(times), "time", values)
    for key in table.at(plan.roles.id):
        if key.categories.texts[0] == "":
            kept &= ~_rows_to_drop(table, key.categories.codes == 0, f"id in {key.title!r}", values)
    rows = slice(None) if kept.all() else np.flatnonzero(kept)
    order = RowOrder(rows, np.array([0, np.count_nonzero(kept)]))
    keys: list[Column] = table.at([*plan.roles.id, plan.roles.channel])
    if keys:
        if times is not None:
            unify_ids(keys, times, table.notes)
        codes = joint_codes(keys, order.rows)
        if (codes[1:] < codes[:-1]).any():
            by_key = np.argsort(codes, kind="stable")
            order, codes = order._replace(rows=order.picked(by_key)), codes[by_key]
        order = order._replace(bounds=np.flatnonzero(np.r_[True, codes[1:] != codes[:-1], True]))
        check_limit(len(order.bounds) - 1, MAX_SERIES, "series")
    if plan.time and times is not None:
        by_time = time_order(times[order.rows], order.bounds, plan.time.may_wrap, table.notes)
        order = order if by_time is None else order._replace(rows=order.picked(by_time))
    return order


def _rows_to_drop(table: TypedTable, lacks: Array, what: str, values: list[Floats]) -> Array:
    """Return the mask of rows with no time or id, with a note. Refuse if many have values."""
    rows = np.flatnonzero(lacks)
    lost = rows[np.any([~np.isnan(channel[rows]) for channel in values], axis=0)]
    if len(lost) > max(1, len(table) // 20) or lacks.all():
        raise InputError(
            f"{len(rows):,} rows have no {what}, first {table.where(int(rows[0]))}. Fill them in, "
            f"or do without it: --{what.split()[0]} none."
        )
    if len(lost):
        place = table.where(int(lost[0]))
        table.notes.append(
            Caution(f"Left out {counted(len(lost), 'row')} with no {what}, first {place}.")
        )
    return lacks


def _broadcast_labels(codes: Array, order: RowOrder) -> Array:
    """Give every row its series' label, if that is written only once for each series."""
    rows, bounds = order
    if (np.add.reduceat(codes[rows] > 0, bounds[:-1], dtype=int) <= 1).all():
        codes = codes.copy()
        codes[rows] = np.repeat(np.maximum.reduceat(codes[rows], bounds[:-1]), np.diff(bounds))
    return codes


def _named_stretches(data: Dataset, rows_before: Integers) -> Dataset:
    """Name the stretches that a changing label cut, and keep each recording's in one group."""
    recordings = data.names or [""] * len(data)
    if len(set(recordings)) == len(data):
        return data
    origins: dict[str, int] = {}
    pairs = zip(recordings, rows_before.tolist(), strict=True)
    starts = [start - origins.setdefault(name, start) for name, start in pairs]
    names = [f"{name} from {start}".strip() for name, start in zip(recordings, starts, strict=True)]
    data = replace(data, spans=np.column_stack([starts, starts + data.lengths]))
    groups = np.array(recordings) if data.groups is None else data.groups
    data.notes.append(f"Cut at each change of label, into {len(data):,} stretches.")
    # A single group could not be cross-validated.
    return replace(data, names=names, groups=groups if len(set(groups.tolist())) > 1 else None)
