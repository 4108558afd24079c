"""Cut series out of a table whose time runs down the rows: wide, channels or long."""

from dataclasses import replace

import numpy as np

from undula.base.arrays import Array, Integers
from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.base.limits import MAX_SERIES, check_limit
from undula.io.options import Options
from undula.io.tables.channels import gather_channels
from undula.io.tables.order import in_time_order
from undula.io.tables.parts import Tags, find_keys, find_signals, find_tags, joint_codes
from undula.io.tables.table import Column, Table
from undula.io.tables.timeline import Timeline, is_unknown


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
    if tags.channel and len(tags.channel.categories.texts) == 1:
        tags = tags._replace(channel=None)
    rows, bounds = _arrange(table, keys, tags.channel, timeline, signals)
    values = np.empty((len(signals), len(rows)))
    for channel, column in zip(values, signals, strict=True):
        np.take(column.signal(), rows, out=channel, mode="clip")
    times = None if timeline is None else timeline.times[rows]
    tags = _usable_tags(table, options, tags, rows, bounds, bool(keys))
    bounds = _split_at_labels(tags, rows, bounds)
    spans = list(map(slice, bounds[:-1], bounds[1:]))
    firsts = rows[bounds[:-1]]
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
        data = gather_channels(data, tags.channel.categories.at(firsts))
    elif tags.label:
        data = _name_stretches(data, rows_before=bounds[:-1])
    is_wide = options.layout == "wide" or not (whole or options.layout or tags.label)
    if is_wide and not keys and len(data) == 1:
        return _columns_as_series(data, data.channels or [table.title(col) for col in signals])
    return data


def _arrange(
    table: Table,
    keys: list[Column],
    channel: Column | None,
    timeline: Timeline | None,
    signals: list[Column],
) -> tuple[Integers, Integers]:
    """Return the rows to use, series after series in time order, and where each series starts."""
    rows = np.arange(len(table))
    needed = {"time": is_unknown(timeline.times)} if timeline else {}
    for key in keys:
        blanks = [code for code, text in enumerate(key.categories.texts) if not text]
        needed[f"id in {table.titles([key])}"] = np.isin(key.categories.codes, blanks)
    for what, lacking in needed.items():
        rows = _without(table, rows, lacking, signals, what)
    bounds = np.array([0, len(rows)])
    if columns := keys + ([channel] if channel else []):
        codes = joint_codes(columns, rows)
        if (codes[1:] < codes[:-1]).any():
            # numpy sorts 16-bit keys by radix, in linear time.
            order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
            rows, codes = rows[order], codes[order]
        bounds = np.flatnonzero(np.r_[True, codes[1:] != codes[:-1], True])
        check_limit(len(bounds) - 1, MAX_SERIES, "series")
    if timeline:
        rows = in_time_order(rows, bounds, timeline.times, table.notes)
    return rows, bounds


def _without(
    table: Table, rows: Integers, lacking: Array, signals: list[Column], what: str
) -> Integers:
    """Drop the rows that lack a time or an id, unless that would lose much."""
    if not lacking.any():
        return rows
    filled = np.any([~np.isnan(column.signal()[lacking]) for column in signals], axis=0)
    lost = np.flatnonzero(lacking)[filled]
    kept = rows[~lacking[rows]]
    if len(lost) > max(1, len(table) // 20) or not len(kept):
        raise InputError(
            f"{int(lacking.sum()):,} rows have no {what}, first "
            f"{table.where(int(lacking.argmax()))}. Fill them in, or see --time and --id; each "
            "takes the word none."
        )
    if len(lost):
        place = table.where(int(lost[0]))
        table.notes.append(f"Left out {len(lost):,} row(s) with no {what}, first {place}.")
    return kept


def _usable_tags(
    table: Table, options: Options, tags: Tags, rows: Integers, bounds: Integers, has_keys: bool
) -> Tags:
    """Drop a label that changes over time, unless the series are meant to be cut where it does."""
    if tags.group and len(_changes(tags.group, rows, bounds)):
        raise InputError(f"The group, {tags.group.name!r}, changes within a series. See --id.")
    if tags.label and has_keys:
        _spread_lone_labels(tags.label, rows, bounds)
    if tags.label and options.label is None:
        is_steady = has_keys and not len(_changes(tags.label, rows, bounds))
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


def _spread_lone_labels(label: Column, rows: Integers, bounds: Integers) -> None:
    """Give every row its series' label, if that is written only once for each series."""
    texts, codes = label.categories
    if texts[0] == "" and (np.add.reduceat(codes[rows] > 0, bounds[:-1]) <= 1).all():
        codes[rows] = np.repeat(np.maximum.reduceat(codes[rows], bounds[:-1]), np.diff(bounds))


def _changes(column: Column, rows: Integers, bounds: Integers) -> Integers:
    """Return the positions within series at which a column takes a new value."""
    codes = column.categories.codes[rows]
    return np.setdiff1d(np.flatnonzero(codes[1:] != codes[:-1]) + 1, bounds)


def _split_at_labels(tags: Tags, rows: Integers, bounds: Integers) -> Integers:
    return np.union1d(bounds, _changes(tags.label, rows, bounds)) if tags.label else bounds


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


def _columns_as_series(data: Dataset, names: list[str]) -> Dataset:
    count = data.n_channels
    return replace(
        data,
        series=list(data.series[0][:, None]),
        labels=None if data.labels is None else np.repeat(data.labels, count),
        groups=None if data.groups is None else np.repeat(data.groups, count),
        names=names,
        channels=None,
        times=data.times and data.times * count,
        layout="wide",
        starts=np.zeros(count, np.int64),
    )
