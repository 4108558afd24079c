"""Take the numbers, column names and time stamps out of a pandas, polars or Arrow frame."""

from typing import Any

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.errors import InputError


def is_frame(value: Any) -> bool:
    """Tell whether `value` is a data frame or one of its columns."""
    if isinstance(value, np.ndarray | list | tuple):
        return False
    from narwhals.dependencies import is_into_dataframe, is_into_series

    return bool(is_into_dataframe(value) or is_into_series(value))


def frame_columns(native: Any) -> tuple[Floats, list[str] | None, Array | None]:
    """Return a frame's rows x columns of numbers, those columns' names, and its time stamps."""
    import narwhals

    frame = narwhals.from_native(native, eager_only=True, allow_series=True)
    is_column = isinstance(frame, narwhals.Series)
    columns = [frame] if isinstance(frame, narwhals.Series) else list(frame.iter_columns())
    stamps = [column.to_numpy() for column in columns if column.dtype.is_temporal()]
    index = narwhals.maybe_get_index(frame)
    if index is not None and index.dtype.kind == "M":
        stamps.append(index.values)
    signals = [column for column in columns if not column.dtype.is_temporal()]
    if not signals:
        raise InputError("The frame has no column of numbers.")
    for column in signals:
        if not (column.dtype.is_numeric() or column.dtype == narwhals.Boolean):
            raise InputError(
                f"Column {column.name!r} is not numeric. Drop it or, if the frame is long "
                "(id, time, value), convert it with undula.from_long."
            )
    values = np.column_stack([column.cast(narwhals.Float64).to_numpy() for column in signals])
    times = stamps[0] if stamps else None
    if is_column:
        return values[:, 0], None, times
    return values, [str(column.name) for column in signals], times
