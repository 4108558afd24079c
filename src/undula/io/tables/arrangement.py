"""Arrange a table's rows series after series, each in time order."""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Integers
from undula.base.errors import InputError
from undula.base.limits import MAX_SERIES, check_limit
from undula.io.tables.order import time_order
from undula.io.tables.parts import joint_codes
from undula.io.tables.table import Column, Table
from undula.io.tables.timeline import Timeline, is_unknown


class Arrangement(NamedTuple):
    """The rows to use, and the positions among them at which one series ends and the next starts.

    The rows of a table that is already arranged are a slice, so that its columns are not copied.
    """

    rows: Integers | slice
    bounds: Integers

    @property
    def firsts(self) -> Integers:
        """The first row of each series."""
        return _reordered(self.rows, self.bounds[:-1])

    def changes(self, column: Column) -> Integers:
        """Return the positions within series at which a column takes a new value."""
        codes = column.categories.codes[self.rows]
        return np.setdiff1d(np.flatnonzero(codes[1:] != codes[:-1]) + 1, self.bounds)


def arrange(
    table: Table,
    keys: list[Column],
    channel: Column | None,
    timeline: Timeline | None,
    signals: list[Column],
) -> Arrangement:
    """Group the rows by their keys and channel, and sort each group by time."""
    lacks = {"time": is_unknown(timeline.times)} if timeline else {}
    for key in keys:
        if key.categories.texts[0] == "":
            lacks[f"id in {table.titles([key])}"] = key.categories.codes == 0
    kept = _complete_rows(table, lacks, signals)
    rows: Integers | slice = slice(None) if kept.all() else np.flatnonzero(kept)
    bounds = np.array([0, np.count_nonzero(kept)])
    if columns := keys + ([channel] if channel else []):
        codes = joint_codes(columns, rows)
        if (codes[1:] < codes[:-1]).any():
            order = np.argsort(codes, kind="stable")
            rows, codes = _reordered(rows, order), codes[order]
        bounds = np.flatnonzero(np.r_[True, codes[1:] != codes[:-1], True])
        check_limit(len(bounds) - 1, MAX_SERIES, "series")
    if timeline and (by_time := time_order(timeline.times[rows], bounds, table.notes)) is not None:
        rows = _reordered(rows, by_time)
    return Arrangement(rows, bounds)


def _reordered(rows: Integers | slice, order: Integers) -> Integers:
    return order if isinstance(rows, slice) else rows[order]


def _complete_rows(table: Table, lacks: dict[str, Array], signals: list[Column]) -> Array:
    """Mark the rows that have a time and an id. Refuse if the others hold much."""
    kept = np.ones(len(table), bool)
    for what, lacking in lacks.items():
        if not lacking.any():
            continue
        filled = np.any([~np.isnan(column.signal()[lacking]) for column in signals], axis=0)
        lost = np.flatnonzero(lacking)[filled]
        kept &= ~lacking
        if len(lost) > max(1, len(table) // 20) or not kept.any():
            raise InputError(
                f"{int(lacking.sum()):,} rows have no {what}, first "
                f"{table.where(int(lacking.argmax()))}. Fill them in, or see --time and --id; "
                "each takes the word none."
            )
        if len(lost):
            place = table.where(int(lost[0]))
            table.notes.append(f"Left out {len(lost):,} row(s) with no {what}, first {place}.")
    return kept
