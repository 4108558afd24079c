"""Convert a long data frame, as tsfresh takes, to a `Dataset`."""

from collections.abc import Sequence
from typing import Any

import narwhals
import numpy as np

from undula.base.arrays import Array
from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.io.options import Options
from undula.io.tables.cells import typed_table
from undula.io.tables.layout import read_table
from undula.io.tidy import tidied


def from_long(
    frame: Any,
    *,
    id: str | Sequence[str] | None = None,
    time: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    channel: str | None = None,
    label: str | None = None,
    group: str | None = None,
    date_format: str | None = None,
) -> Dataset:
    """Turn a frame with a row for each series and moment, in any order, into a `Dataset`.

    The series come in the order of their ids. Options mean what they do in `undula.read`, and are
    guessed in the same way.

    Parameters
    ----------
    frame : pandas, polars or Arrow frame
        The long table.
    id, time : str or list of str, optional
        The columns that tell series apart, and that order their rows.
    columns : str or list of str, optional
        The columns of values, each a channel.
    channel : str, optional
        The column that names each row's channel, which tsfresh calls the kind.
    label, group : str, optional
        The columns of each series' class and subject.
    date_format : str, optional
        How dates that are text are spelled.

    Examples
    --------
    >>> import pandas as pd
    >>> frame = pd.DataFrame({"id": [7, 8, 7, 8], "time": [1, 0, 0, 1], "x": [2.5, 3.5, 1.5, 4.5]})
    >>> data = from_long(frame)
    >>> data.names, data.series[0].tolist()
    (['7', '8'], [[1.5, 2.5]])
    """
    if not narwhals.dependencies.is_into_dataframe(frame):
        raise InputError(f"Expected a data frame, but got {type(frame).__name__}.")
    if any(getattr(getattr(frame, "index", None), "names", [])):
        frame = frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
    options = Options(
        layout="long",
        id=id,
        time=time,
        columns=columns,
        channel=channel,
        label=label,
        group=group,
        date_format=date_format,
    )
    source = narwhals.from_native(frame, eager_only=True)
    names = [str(name) for name in source.columns]
    table = typed_table(names, [_cells(column) for column in source.iter_columns()], options, [])
    return tidied(read_table(table, options), options)


def _cells(column: "narwhals.Series[Any]") -> Array:
    if column.dtype.is_integer() and not column.null_count():
        return column.to_numpy()
    if column.dtype.is_numeric():
        return np.array(column.cast(narwhals.Float64).to_numpy())  # A copy: the frame may change.
    if column.dtype == narwhals.Duration:
        return np.asarray(column.to_numpy() / np.timedelta64(1, "s"))
    if column.dtype == narwhals.Datetime:
        return column.to_numpy()
    pairs = zip(column.to_list(), column.is_null().to_list(), strict=True)
    return np.array(["" if is_null else str(cell).strip() for cell, is_null in pairs], object)
