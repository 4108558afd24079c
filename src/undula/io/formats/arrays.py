"""Read the arrays in NumPy's and MATLAB's files."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from undula.base.arrays import Array
from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.base.limits import (
    MAX_SERIES,
    check_limit,
    check_shape,
)
from undula.io.damage import refusing_damage
from undula.io.formats.matlab import matlab_array
from undula.io.options import Options
from undula.io.tables.layout import read_table
from undula.io.tables.load import matrix_table

ARRAY_SUFFIXES = {".npy", ".mat"}


def read_array(path: Path, options: Options, whole: bool) -> Dataset:
    """Return the series in a `.npy` or `.mat` file: one, a table, or cases x channels x time."""
    notes: list[str] = []
    if path.suffix.lower() == ".mat":
        array = matlab_array(path, options, notes)
        options = replace(options, columns=None)
    else:
        array = _numpy_array(path)
    if array.dtype.kind not in "biuf" or not 1 <= array.ndim <= 3 or not array.size:
        raise InputError(
            f"Expected real numbers in 1 to 3 dimensions, not {array.dtype} of shape {array.shape}."
        )
    with np.errstate(invalid="ignore", over="ignore"):
        values = np.array(array, np.float64, order="C")
    if values.size == max(values.shape) and values.ndim < 3:
        values = values.reshape(1, 1, -1)
    elif values.ndim == 2 and whole and options.layout is None and options.columns is None:
        notes.append("Took the longer side of the array for time (--layout).")
        values = np.ascontiguousarray(values if len(values) < values.shape[1] else values.T)[None]
    if values.ndim == 3:
        check_limit(len(values), MAX_SERIES, "series")
        return Dataset(list(values), notes=notes, layout="array")
    table = matrix_table(values, options)
    table.notes.extend(notes)
    return read_table(table, options, whole)


def _numpy_array(path: Path) -> Array:
    with refusing_damage("NumPy array"), path.open("rb") as file:
        is_short = npy.read_magic(file) == (1, 0)
        check_shape((npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0)(file)[0])
        # Mapped, a file that is shorter than its header claims fails before memory is taken.
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
