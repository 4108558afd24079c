"""Split text into rows of cells."""

import csv
import io
import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import charset_normalizer
import numpy as np

from undula.base.arrays import Floats
from undula.base.errors import InputError
from undula.base.limits import MAX_COLUMNS, check_limit
from undula.io.options import Options
from undula.io.spelling.numbers import is_number, is_plain
from undula.io.tables.cells import kind_of
from undula.io.tables.table import Kind

ONE_COLUMN = "\x1f"  # A separator that no text holds.

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # The strictest first.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 300
_SAMPLE_WIDTH = 400


class Row(NamedTuple):
    """The cells of one line that is not empty, without spaces around them."""

    line: int
    cells: list[str]


def decode(raw: bytes) -> str:
    """Turn a file's bytes into text."""
    # Columns of figures look like noise to it, so noise must rule no encoding out.
    matches = charset_normalizer.from_bytes(raw, cp_isolation=_ENCODINGS, threshold=math.inf)
    if not matches:
        raise InputError("This is not text in UTF-8, UTF-16 or Windows-1252, nor a known format.")
    return str(min(matches, key=lambda match: _ENCODINGS.index(match.encoding)))


def split_rows(text: str, separator: str) -> list[Row]:
    """Return the rows of a text. Fields in quotes may hold separators and line ends."""
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, previous = [], 0
    try:
        for fields in reader:
            cells = list(map(str.strip, fields))
            if reader.line_num > previous + 2 and _swallows_rows(cells, separator):
                raise csv.Error("a quote is never closed")
            if any(cells) or (fields == [""] and separator == ONE_COLUMN):
                rows.append(Row(previous + 1, cells))
            previous = reader.line_num
    except csv.Error as error:
        raise InputError(f"Line {previous + 1:,} cannot be split into cells: {error}.") from error
    return rows


def _swallows_rows(cells: list[str], separator: str) -> bool:
    lines = max(cells, key=len).splitlines()[1:]
    return any(is_number(line.rpartition(separator)[2].strip()) for line in lines)


def find_separator(text: str, options: Options) -> str:
    r"""Return the separator that makes numbers and dates of the most text.

    Examples
    --------
    >>> find_separator("a;b\n1,5;2,5", Options())
    ';'
    """
    if options.delimiter:
        return options.delimiter
    head = islice(filter(str.strip, io.StringIO(text, newline=None)), _SAMPLE_LINES)
    lines = [line.strip("\n")[:_SAMPLE_WIDTH] for line in head]
    last = lines[len(lines) // 2 :][-30:]  # Titles and comments are in the first half, if anywhere.
    splits = {mark: [_fields(line, mark) for line in last] for mark in _SEPARATORS + " "}
    shares = {mark: _value_share(rows) for mark, rows in splits.items()}
    usable = [mark for mark, rows in splits.items() if any(len(row) > 1 for row in rows)]
    usable = [mark for mark in usable if _splits_values(splits[mark]) or not any(shares.values())]
    if len(usable) > 1 and shares[" "] < 0.9:  # Names and time stamps have spaces too.
        usable = [mark for mark in usable if mark != " "]
    separator = max(usable, key=lambda mark: round(shares[mark], 1), default=ONE_COLUMN)
    return ONE_COLUMN if _is_inside_numbers(lines, separator, options) else separator


def _fields(line: str, separator: str) -> list[str]:
    reader = csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True)
    return [field.strip() for field in next(reader)]


def _value_share(rows: list[list[str]]) -> float:
    cells = [cell for row in rows for cell in row]
    values = sum(len(cell) for cell in cells if kind_of(cell) is not Kind.TEXT)
    return values / max(1, sum(map(len, cells)))


def _splits_values(rows: list[list[str]]) -> bool:
    """Tell whether a separator splits the rows of data, and not merely a footer."""
    data = [row for row in rows if any(kind_of(cell) is not Kind.TEXT for cell in row if cell)]
    return 2 * sum(len(row) > 1 for row in data or rows) >= len(data or rows)


def _is_inside_numbers(lines: list[str], separator: str, options: Options) -> bool:
    """Tell whether lines such as 12,5 are one number each, and not two."""
    if separator not in ", ":
        return False
    rows = [_fields(line, separator) for line in lines[-60:]]
    data = [line.strip() for line, row in zip(lines[-60:], rows, strict=True) if is_plain(row[0])]
    if not data or not all(map(is_number, data)):
        return False
    if options.decimal:
        return options.decimal == separator
    first = next(row for row, line in enumerate(lines) if is_number(line.strip()))
    if first:
        return separator == "," and separator not in lines[first - 1]
    if separator == " ":
        return False
    if any(re.fullmatch(r"[^,]*|.*,0\d+|-0,.*", line) for line in data):
        return True
    leading = [float(_fields(line, separator)[0]) for line in data]
    if any("." in line or line.count(",") > 1 for line in data) or _is_ramp(leading):
        return False
    raise InputError(
        f"Lines such as {data[0]!r} may be two columns, or one with decimal commas. Say which "
        "with --separator , or --decimal ,"
    )


def _is_ramp(values: list[float]) -> bool:
    steps = np.diff(values)
    return bool(len(steps) and steps[0] and np.allclose(steps, steps[0], rtol=1e-3, atol=0))


def plain_matrix(text: str, options: Options) -> Floats | None:
    """Read a text of bare numbers in one quick call, or return None if it is anything more."""
    first = re.split("[\r\n]", text[: 40 * MAX_COLUMNS], maxsplit=1)[0]
    separator = "\t" if "\t" in first else "," if first.count(",") > 1 and "." in first else None
    check_limit(first.count(separator or " "), 2 * MAX_COLUMNS, "separators in a line")
    if options.header or options.decimal or options.separator or not first.strip():
        return None
    try:
        matrix = np.loadtxt(text.splitlines(), delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        return None
    # A first row that counts up may be a header of positions or years.
    return None if _is_ramp(matrix[0, -4:].tolist()) else matrix
