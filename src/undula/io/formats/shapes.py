"""Say what an array holds, by its shape: a column, a table, or cases x channels x time."""

from dataclasses import replace

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.data.dataset import Dataset
from undula.base.errors import InputError
from undula.base.limits import MAX_COLUMNS, MAX_SERIES, check_limit
from undula.io.formats.content import Columns
from undula.io.options import Options
from undula.io.spelling.names import chosen

NUMBERS = "biuf"  # NumPy's letters for the kinds of real number.
LONGER_SIDE = "Took the longer side of the array for time (--layout)."


def array_content(array: Array, options: Options, notes: list[str]) -> Columns | Dataset:
    """Return an array that has no name as a table, or as series if their layout is plain."""
    if (names := array.dtype.names) and array.ndim == 1:
        return Columns(names, [as_column(array[name]) for name in names], notes)
    kinds = NUMBERS if array.ndim == 3 else NUMBERS + "USMm"
    if array.dtype.kind not in kinds or not 1 <= array.ndim <= 3 or not array.size:
        raise InputError(
            f"Expected real numbers in 1 to 3 dimensions, not {array.dtype} of shape {array.shape}."
        )
    if array.ndim == 3:
        return with_channels(as_cases(array, notes), options)
    if array.size == max(array.shape):
        if options.layout and array.dtype.kind in NUMBERS:  # A vector is one series in any layout.
            return with_channels(as_cases(array.reshape(1, 1, -1), notes), options)
        return Columns(None, [as_column(array.ravel())], notes)
    is_open = options.layout is None and options.columns is None
    if options.purpose.is_recording and is_open and array.dtype.kind in NUMBERS:
        return as_cases(time_last(array)[None], [*notes, LONGER_SIDE])
    check_limit(array.shape[1], MAX_COLUMNS, "columns")
    return Columns(None, list(as_column(array.T)), notes)


def time_last(matrix: Array) -> Array:
    """Turn a matrix so that its longer side is the last."""
    return matrix if len(matrix) < matrix.shape[1] else matrix.T


def as_cases(array: Array, notes: list[str]) -> Dataset:
    """Return the series in an array of cases x channels x time."""
    check_limit(len(array), MAX_SERIES, "series")
    return Dataset(list(as_floats(array)), notes=notes, layout="array")


def as_floats(array: Array) -> Floats:
    """Return a copy in float64, in C's order."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.array(array, np.float64, order="C")


def as_column(array: Array) -> Array:
    """Return a copy in the type that a table has for such cells."""
    kind = array.dtype.kind
    if kind in "USO":
        texts = np.char.decode(array.astype("S"), "utf-8", "replace") if kind == "S" else array
        return np.char.strip(texts.astype(str)).astype(object)
    if kind in "Mm":
        return np.array(array)
    is_whole = kind in "biu" and array.max(initial=0) <= np.iinfo(np.int64).max
    return np.array(array, np.int64, order="C") if is_whole else as_floats(array)


def with_channels(data: Dataset, options: Options) -> Dataset:
    """Apply --columns to channels that have positions and no names."""
    if options.columns is None:
        return data
    count = min(map(len, data.series))
    positions = [str(at + 1) for at in range(count)]
    kept = chosen(options.columns, positions, "--columns", f"position from 1 to {count}")
    return replace(data, series=[values[kept] for values in data.series]) if kept else data
