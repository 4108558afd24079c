"""Read a large text table with DuckDB, as its first and last lines say that it is laid out.

DuckDB guesses nothing. It converts the columns that look plain, and marks every cell that it cannot
convert; a column with such a cell is fetched again as text, and read as a small file's would be.
"""

from pathlib import Path

import numpy as np

from undula.base.arrays import Array
from undula.base.errors import InputError
from undula.base.limits import MAX_ROWS, MAX_VALUES, check_limit
from undula.io.database import database, literal, path_literal
from undula.io.dates import parsing_sql, patterns_of
from undula.io.numbers import MISSING_WORDS, decimal_mark, is_plain
from undula.io.options import Options
from undula.io.tables.cells import kind_of, typed_table
from undula.io.tables.delimited import decode, find_separator, split_rows
from undula.io.tables.locate import aligned_names, find_outline, footer_length
from undula.io.tables.table import Kind, Table

_EDGE_BYTES = 1 << 18
_MOST_COLUMNS = 2_000  # DuckDB slows down on wider tables.
_SAMPLE_ROWS = 200
_FAILED_STAMP = np.datetime64("0001-01-01", "us")


def read_bulk(path: Path, options: Options) -> Table | None:
    """Read a large file, or return None if it is too irregular to be read this way."""
    import duckdb

    head, tail = _edges(path)
    if not head or b"\0" in head:
        return None
    notes: list[str] = []
    try:
        text = decode(head)
        separator = find_separator(text, options)
        rows = split_rows(text, separator)
        outline = find_outline(rows, options, notes)
        last = split_rows(decode(tail), separator)
    except InputError:  # The edges may have been cut within quotes.
        return None
    body = rows[outline.start :][:_SAMPLE_ROWS]
    names = aligned_names(outline.names, body)
    width = len(names) if names else max((len(row.cells) for row in body), default=0)
    _check_size(path, width)
    if not body or width > _MOST_COLUMNS or (separator == " " and "  " in text):
        return None
    samples = [[row.cells[at] for row in body if at < len(row.cells)] for at in range(width)]
    conversions = [
        _conversion(f"c{at}", sample, separator, options) for at, sample in enumerate(samples)
    ]
    source = _source(path, separator, body[0].line - 1, width)
    footer = footer_length(last, outline.kinds, notes)
    try:
        columns = _fetch(source, conversions, footer, options)
    except duckdb.OutOfMemoryException as error:
        raise MemoryError from error
    except (duckdb.Error, UnicodeError):
        return None
    if _has_interruptions(columns[0], outline.names):
        return None
    return typed_table(names, columns, options, notes, separator=separator)


def _edges(path: Path) -> tuple[bytes, bytes]:
    """Return the first and the last whole lines of a file."""
    with path.open("rb") as file:
        head = file.read(_EDGE_BYTES)
        file.seek(max(0, path.stat().st_size - _EDGE_BYTES // 4))
        return head.rpartition(b"\n")[0], file.read().partition(b"\n")[2]


def _check_size(path: Path, width: int) -> None:
    if path.stat().st_size > MAX_ROWS:  # A smaller file cannot have too many lines.
        with path.open("rb") as file:
            lines = sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 22), b""))
        check_limit(lines - 1, MAX_ROWS, "rows")
        check_limit(lines * width, MAX_VALUES, "cells")


def _source(path: Path, separator: str, skipped: int, width: int) -> str:
    columns = ", ".join(f"'c{at}': 'VARCHAR'" for at in range(width))
    cells = ", ".join(f"c{at}" for at in range(width))
    return (
        f"read_csv({path_literal(path)}, auto_detect = false, header = false, skip = {skipped}, "
        f"delim = {literal(separator)}, quote = '\"', escape = '\"', columns = {{{columns}}}, "
        f"null_padding = true, allow_quoted_nulls = {width > 1}, hive_partitioning = false, "
        f"compression = 'none') WHERE coalesce({cells}) IS NOT NULL"
    )


def _conversion(column: str, sample: list[str], separator: str, options: Options) -> str | None:
    """Return the SQL that converts a column like its sample, or None to leave it as text."""
    cells = [cell for cell in sample if kind_of(cell) is not Kind.EMPTY]
    kinds = set(map(kind_of, cells))
    if kinds == {Kind.DATE} and not options.date_format:
        patterns = patterns_of(cells, "dmy")
        is_settled = patterns == patterns_of(cells, "mdy") and "%y" not in "".join(patterns)
        return parsing_sql(column, patterns) if is_settled else None
    # Ids such as 007, or of twenty digits, would not survive as numbers.
    if kinds != {Kind.NUMBER} or any(_is_code(cell) for cell in cells):
        return None
    mark = options.decimal or next(filter(None, map(decimal_mark, cells)), None)
    if mark == "," and all(is_plain(cell.replace(",", ".")) for cell in cells):
        return f"try_cast(replace(replace({column}, '.', '?'), ',', '.') AS DOUBLE)"
    is_settled = mark == "." or (separator != ";" and mark is None) or "." not in "".join(cells)
    return f"try_cast({column} AS DOUBLE)" if is_settled and all(map(is_plain, cells)) else None


def _is_code(cell: str) -> bool:
    return cell.isdigit() and (len(cell) > 15 or (len(cell) > 1 and cell[0] == "0"))


def _fetch(
    source: str, conversions: list[str | None], footer: int, options: Options
) -> list[Array]:
    words = ", ".join(map(literal, sorted(MISSING_WORDS | options.missing_words)))

    def expression(at: int) -> str:
        conversion = conversions[at]
        if conversion is None:
            return f"coalesce(trim(c{at}), '')"
        is_number = conversion.endswith("DOUBLE)")
        gap, failure = ("'nan'", "'inf'") if is_number else ("NULL", f"'{_FAILED_STAMP}'")
        otherwise = f"if(c{at} IS NULL OR lower(trim(c{at})) IN ({words}), {gap}, {failure})"
        return f"coalesce({conversion}, {otherwise}::{'DOUBLE' if is_number else 'TIMESTAMP'})"

    def select(positions: list[int]) -> dict[int, Array]:
        selection = ", ".join(f"{expression(at)} AS v{at}" for at in positions)
        with database() as connection:
            found = connection.execute(f"SELECT {selection} FROM {source}").fetchnumpy()
        return {at: _unmasked(found[f"v{at}"])[: -footer or None] for at in positions}

    columns = select(list(range(len(conversions))))
    if failed := [at for at, values in columns.items() if _has_failures(values)]:
        conversions = [None] * len(conversions)
        columns |= select(failed)
    return list(columns.values())


def _unmasked(values: object) -> Array:
    if np.ma.isMaskedArray(values):
        return np.asarray(np.ma.filled(values, np.datetime64("NaT", "us")))
    return np.asarray(values)


def _has_failures(values: Array) -> bool:
    if values.dtype == object:
        return False
    return bool((values == _FAILED_STAMP if values.dtype.kind == "M" else np.isinf(values)).any())


def _has_interruptions(first: Array, names: list[str] | None) -> bool:
    """Tell whether comments or repeats of the header are among the rows."""
    if first.dtype != object:
        return False
    text = "\n" + "\n".join(first) + "\n"
    return "\n#" in text or bool(names and names[0] and f"\n{names[0]}\n" in text)
