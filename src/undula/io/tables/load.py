"""Send a table's file down the path for its format and size."""

import re
from pathlib import Path

from undula.base.arrays import Floats
from undula.base.errors import InputError
from undula.base.limits import MAX_COLUMNS, MAX_TEXT_BYTES, check_limit
from undula.io.options import Options
from undula.io.tables.body import body_columns
from undula.io.tables.bulk import read_bulk
from undula.io.tables.cells import typed_table
from undula.io.tables.delimited import Row, decode, find_separator, plain_matrix, split_rows
from undula.io.tables.excel import sheet_rows
from undula.io.tables.locate import find_outline
from undula.io.tables.parquet import parquet_columns
from undula.io.tables.table import Table, as_text

BULK_BYTES = 1_000_000

_JSON = re.compile(r'\s*(\{\s*"|\[\s*[-\d\[{])')
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def load_table(path: Path, options: Options) -> Table:
    """Read the table in a text, Excel or Parquet file."""
    signature = _signature(path)
    notes: list[str] = []
    if signature == b"PAR1":
        return typed_table(*parquet_columns(path), options, notes)
    if signature in _WORKBOOK_SIGNATURES:
        rows, separator = sheet_rows(path, options.sheet, notes), None
    else:
        check_limit(path.stat().st_size, MAX_TEXT_BYTES, "bytes of text")
        if path.stat().st_size > BULK_BYTES and (table := read_bulk(path, options)) is not None:
            return table
        text = read_text(path)
        if _JSON.match(text):
            raise InputError("This is JSON: save it as CSV or Parquet.")
        if (matrix := plain_matrix(text, options)) is not None:
            return matrix_table(matrix, options)
        separator = find_separator(text, options)
        rows = split_rows(text, separator)
    names, columns, lines = body_columns(rows, find_outline(rows, options, notes), notes)
    return typed_table(names, columns, options, notes, lines, separator)


def load_rows(path: Path) -> list[Row]:
    """Read every row of a small table as text, its header included."""
    signature = _signature(path)
    if signature == b"PAR1":
        names, columns = parquet_columns(path)
        grid = [names, *zip(*columns, strict=True)]
        return [Row(line, list(map(as_text, cells))) for line, cells in enumerate(grid, 1)]
    if signature in _WORKBOOK_SIGNATURES:
        return sheet_rows(path, None, [])
    text = read_text(path)
    return split_rows(text, find_separator(text, Options(decimal=".")))


def matrix_table(matrix: Floats, options: Options) -> Table:
    """Make a table with no header of rows x columns of numbers."""
    check_limit(matrix.shape[1], MAX_COLUMNS, "columns")
    return typed_table(None, list(matrix.T), options, [])


def read_text(path: Path) -> str:
    """Return a file's text."""
    check_limit(path.stat().st_size, MAX_TEXT_BYTES, "bytes of text")
    text = decode(path.read_bytes())
    if not text or text.isspace():
        raise InputError("The file is empty.")
    return text


def _signature(path: Path) -> bytes:
    """Return a file's first bytes, which tell its format more surely than its extension."""
    with path.open("rb") as file:
        return file.read(4)
