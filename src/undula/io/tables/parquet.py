"""Take the columns out of a Parquet file."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from undula.base.arrays import Array
from undula.base.limits import MAX_COLUMNS, MAX_ROWS, MAX_VALUES, check_limit
from undula.io.damage import refusing_damage
from undula.io.database import database, path_literal, without_nulls

_WHOLE = re.compile(r"U?(TINY|SMALL|BIG)INT|U?INTEGER")
_NUMBER = re.compile(rf"({_WHOLE.pattern}|FLOAT|DOUBLE|U?HUGEINT|DECIMAL\(.*\))((\[\d*\])*)")


def parquet_size(path: Path) -> tuple[int, int]:
    """Count the rows and the values, without reading them."""
    file = path_literal(path)
    with refusing_damage("Parquet file"), database() as connection:
        [(rows, values)] = connection.execute(
            f"SELECT (SELECT num_rows FROM parquet_file_metadata({file})), "
            f"(SELECT coalesce(sum(num_values), 0) FROM parquet_metadata({file}))"
        ).fetchall()
    return rows, values


def parquet_columns(path: Path) -> tuple[list[str], list[Array]]:
    """Return the names and the columns: numbers, time stamps, text, or an array in each cell."""
    rows, values = parquet_size(path)
    check_limit(rows, MAX_ROWS, "rows")
    check_limit(values, MAX_VALUES, "values")
    file = path_literal(path)
    with refusing_damage("Parquet file"), database() as connection:
        source = connection.sql(f"FROM read_parquet({file}, hive_partitioning = false)")
        check_limit(len(source.columns), MAX_COLUMNS, "columns")
        types = [str(kind) for kind in source.types]
        selection = [f"{_conversion(f'#{at}', kind)} AS v{at}" for at, kind in enumerate(types, 1)]
        fetched = source.project(", ".join(selection)).fetchnumpy().values()
        columns = [
            _arrays(column)
            if kind.endswith("]") and _NUMBER.fullmatch(kind)
            else without_nulls(column)
            for column, kind in zip(fetched, types, strict=True)
        ]
        return [name.strip() for name in source.columns], columns


def _conversion(column: str, kind: str) -> str:
    if _WHOLE.fullmatch(kind):  # Long ids would not survive as floats.
        return column
    if _NUMBER.fullmatch(kind):
        return f"{column}::DOUBLE{'[]' * kind.count('[')}"
    if kind.startswith(("DATE", "TIMESTAMP")) and not kind.endswith("]"):
        return f"make_timestamp(epoch_us({column}))"
    if kind == "INTERVAL":
        return f"epoch({column})"
    return f"coalesce(trim({column}::VARCHAR), '')"


def _arrays(column: Any) -> Array:
    """Turn each cell of a column of lists, or of lists of lists, into channels x time."""
    cells = np.empty(len(column), object)
    for row, cell in enumerate(np.ma.asarray(column).tolist()):
        parts = [[]] if cell is None else cell if cell.dtype == object else [cell]
        cells[row] = np.array([without_nulls(part) for part in parts], np.float64)
    return cells
