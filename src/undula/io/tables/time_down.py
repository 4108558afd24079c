"""Cut series out of a table whose time runs down the rows: wide, channels or long."""

from dataclasses import replace

import numpy as np

from undula.base.arrays import Array, Integers
from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.io.options import Options
from undula.io.tables.arrangement import Arrangement, arrange
from undula.io.tables.channels import gather_channels
from undula.io.tables.order import note_spacing
from undula.io.tables.parts import Tags, find_keys, find_signals, find_tags
from undula.io.tables.table import Column, Table
from undula.io.tables.timeline import Timeline


def read_down(table: Table, options: Options, timeline: Timeline | None, whole: bool) -> Dataset:
    """Return the series of a table. If `whole`, its columns are channels unless said otherwise."""
    clock = timeline.columns if timeline else []
    tags = find_tags(table, options, clock)
    keys = (
        [] if options.layout in ("wide", "channels") else find_keys(table, options, tags, timeline)
    )
    if options.layout == "long" and not keys and not tags.channel:
        raise InputError("No column tells the series of this long table apart: name it with --id.")
    signals = find_signals(table, options, [*clock, *keys, *tags.columns])
    if keys and options.id is None:
        table.notes.append(f"Told the series apart by {table.titles(keys)} (--id).")
    if tags.channel and (len(tags.channel.categories.texts) == 1 or options.layout == "wide"):
        tags = tags._replace(channel=None)
    order = arrange(table, keys, tags.channel, timeline, signals)
    times = timeline.times[order.rows] if timeline else None
    if times is not None:
        note_spacing(times, order.bounds, table.notes)
    tags = _usable_tags(table, options, tags, order, bool(keys))
    is_whole = whole or options.layout == "channels" or keys or any(tags)
    if options.layout == "wide" or not is_whole:
        return _columns_as_series(table, signals, order, times)
    if tags.label:
        order = order._replace(bounds=np.union1d(order.bounds, order.changes(tags.label)))
    channels = [column.signal()[order.rows] for column in signals]
    values = np.stack(channels) if len(channels) > 1 else channels[0][None]
    spans, firsts = list(map(slice, order.bounds[:-1], order.bounds[1:])), order.firsts
    data = Dataset(
        [np.ascontiguousarray(values[:, span]) for span in spans],
        labels=tags.label.categories.at(firsts) if tags.label else None,
        groups=tags.group.categories.at(firsts) if tags.group else None,
        names=_names(keys, firsts),
        channels=[table.title(column) for column in signals] if table.has_header else None,
        times=None if times is None else [times[span] for span in spans],
        notes=table.notes,
        layout="long" if keys else "channels",
    )
    if tags.channel:
        table.notes.append(f"Told the channels apart by {tags.channel.name!r} (--channel).")
        return gather_channels(data, tags.channel.categories.at(firsts))
    return _name_stretches(data, order.bounds[:-1]) if tags.label else data


def _columns_as_series(
    table: Table, signals: list[Column], order: Arrangement, times: Array | None
) -> Dataset:
    return Dataset(
        [np.ascontiguousarray(column.signal()[order.rows])[None] for column in signals],
        names=[table.title(column) for column in signals],
        times=None if times is None else [times] * len(signals),
        notes=table.notes,
        layout="wide",
        starts=np.zeros(len(signals), np.int64),
    )


def _usable_tags(
    table: Table, options: Options, tags: Tags, order: Arrangement, has_keys: bool
) -> Tags:
    """Drop a label that changes over time, unless the series are meant to be cut where it does."""
    if tags.group and len(order.changes(tags.group)):
        raise InputError(f"The group, {tags.group.name!r}, changes within a series. See --id.")
    if tags.label and has_keys:
        _spread_lone_labels(tags.label, *order)
    if tags.label and options.label is None:
        is_steady = has_keys and not len(order.changes(tags.label))
        if is_steady or options.window:
            table.notes.append(f"Took the labels from {tags.label.name!r} (--label).")
        else:
            table.notes.append(
                f"Left out {tags.label.name!r}, as labels: --window or --label cuts the series "
                "by them, and --columns reads them as values."
            )
            tags = tags._replace(label=None)
    if tags.group and options.group is None:
        table.notes.append(f"Took the groups from {tags.group.name!r} (--group).")
    return tags


def _spread_lone_labels(label: Column, rows: Integers | slice, bounds: Integers) -> None:
    """Give every row its series' label, if that is written only once for each series."""
    texts, codes = label.categories
    if texts[0] == "" and (np.add.reduceat(codes[rows] > 0, bounds[:-1], dtype=int) <= 1).all():
        codes[rows] = np.repeat(np.maximum.reduceat(codes[rows], bounds[:-1]), np.diff(bounds))


def _names(keys: list[Column], rows: Integers) -> list[str] | None:
    parts = [key.categories.at(rows).tolist() for key in keys]
    return ["/".join(texts) for texts in zip(*parts, strict=True)] or None


def _name_stretches(data: Dataset, rows_before: Integers) -> Dataset:
    """Name the stretches that a changing label cut, and keep each recording's in one group."""
    recordings = data.names or [""] * len(data)
    if len(set(recordings)) == len(data):
        return data
    origins: dict[str, int] = {}
    names = [
        f"{name} from {start - origins.setdefault(name, start)}".strip()
        for name, start in zip(recordings, rows_before.tolist(), strict=True)
    ]
    groups = np.array(recordings) if data.groups is None else data.groups
    data.notes.append(f"Cut at each change of label, into {len(data):,} stretches.")
    # One recording as one group could not be validated at all.
    return replace(data, names=names, groups=groups if len(set(groups.tolist())) > 1 else None)
