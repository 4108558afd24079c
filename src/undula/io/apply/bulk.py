"""Get the columns of a large text table with DuckDB, which is told the plan and guesses nothing.

It converts what is plain, and marks each cell that it cannot convert. A column with such a cell is
fetched again as text, and read as a small file's would be.
"""

import re
from pathlib import Path

import numpy as np

from undula.base.arrays import Array
from undula.base.data.zones import written_zone
from undula.base.limits import MAX_ROWS, MAX_VALUES, check_limit
from undula.io.database import database, literal, path_literal, without_nulls
from undula.io.formats.content import Categories, Columns
from undula.io.formats.text import HEAD_BYTES, whole_lines
from undula.io.plan import CellType, ColumnPlan, ReadPlan
from undula.io.spelling.dates import are_zoned, offset_sql, stamp_sql
from undula.io.spelling.numbers import MISSING_WORDS

BULK_BYTES = 1_000_000
# DuckDB's cost of planning grows with the square of the width, which only a long file repays.
_BYTES_PER_SQUARED_WIDTH = 200
_CODED = (CellType.TEXT, CellType.CLOCK)  # Dictionary-encoded, as their cells mostly repeat.
_FAILED_STAMP = np.datetime64("0001-01-01", "us")
# Windows-1252 differs from Latin-1 only in bytes that DuckDB refuses there.
_ENCODINGS = {"utf_8": "utf-8", "utf-8": "utf-8", "cp1252": "latin-1"}


def is_large(path: Path) -> bool:
    """Tell whether a text file is long enough, for its width, to repay starting DuckDB."""
    if (size := path.stat().st_size) <= BULK_BYTES:
        return False
    with path.open("rb") as file:
        line = whole_lines(file.read(HEAD_BYTES))[:-1].rpartition(b"\n")[2]
    width = max(*map(line.count, b",;\t|"), len(line.split()))
    return size >= _BYTES_PER_SQUARED_WIDTH * width**2


def text_source(path: Path, plan: ReadPlan) -> str | None:
    """Return the SQL for the cells, as c0, c1 and so on, unless DuckDB might split them wrongly."""
    dialect, width = plan.dialect, len(plan.columns)
    with path.open("rb") as file:
        head = whole_lines(file.read(HEAD_BYTES))
    *above, body = head.split(b"\n", dialect.first_line - 1)
    has_one_ending = head.count(b"\r") == head.count(b"\r\n") in (0, head.count(b"\n"))
    is_aligned = dialect.separator == " " and bool(re.search(rb"[ \n] |\t| [AP]M", body))
    has_open_quote = any(line.count(b'"') % 2 for line in above)
    if dialect.encoding not in _ENCODINGS or not has_one_ending or is_aligned or has_open_quote:
        return None
    names = [f"c{at}" for at in range(width)]
    return (
        f"read_csv({path_literal(path)}, auto_detect = false, header = false, skip = {len(above)}, "
        f"delim = {literal(dialect.separator or ' ')}, quote = '\"', escape = '\"', "
        f"encoding = '{_ENCODINGS[dialect.encoding]}', null_padding = true, "
        f"columns = {dict.fromkeys(names, 'VARCHAR')}, allow_quoted_nulls = {width > 1}, "
        "hive_partitioning = false, compression = 'none') "
        f"WHERE coalesce({', '.join(names)}) IS NOT NULL"
    )


def bulk_columns(path: Path, plan: ReadPlan) -> Columns | None:
    """Return a large file's columns, or None if it is too irregular to be read this way."""
    import duckdb

    _check_size(path, len(plan.columns))
    if not (source := text_source(path, plan)):
        return None
    words = ", ".join(map(literal, sorted({*MISSING_WORDS, *plan.options.missing_words})))
    wanted = {f"c{at}": _converted(f"c{at}", one, words) for at, one in enumerate(plan.columns)}
    zoned = [at for at, one in enumerate(plan.columns) if are_zoned(one.patterns)]
    wanted |= {f"z{at}": offset_sql(f"c{at}") for at in zoned}
    coded = [f"c{at}" for at, one in enumerate(plan.columns) if one.type in _CODED]
    try:
        found = _select(source, wanted, coded, plan.dialect.n_footer_rows)
        if failed := [name for name in found if _has_failures(found[name])]:
            texts = {name: _as_written(name) for name in failed}
            found |= _select(source, texts, [], plan.dialect.n_footer_rows)
    except duckdb.OutOfMemoryException as error:
        raise MemoryError from error
    except (duckdb.Error, UnicodeError):
        return None
    cells = list(found.values())[: len(plan.columns)]
    if _has_comments_or_headers(cells[0], plan.dialect.header):
        return None
    stamped = [at for at in zoned if f"c{at}" not in failed]
    zones = {at: written_zone(*map(np.asarray, (cells[at], found[f"z{at}"]))) for at in stamped}
    return Columns(plan.dialect.names, cells, zones=zones)


def _check_size(path: Path, width: int) -> None:
    if path.stat().st_size > MAX_ROWS:  # A smaller file cannot have too many lines.
        with path.open("rb") as file:
            lines = sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 22), b""))
        check_limit(lines - 1, MAX_ROWS, "rows")
        check_limit(lines * width, MAX_VALUES, "cells")


def _as_written(cell: str) -> str:
    return f"coalesce(trim({cell}), '')"


def _converted(cell: str, column: ColumnPlan, words: str) -> str:
    """Return the SQL that converts a cell, or gives infinity or the year 1 if it cannot."""
    # Not IN, of which DuckDB would make a join for each column.
    is_gap = f"list_contains([{words}], lower({_as_written(cell)}))"
    if column.patterns:
        failed = f"if({is_gap}, NULL, '{_FAILED_STAMP}')::TIMESTAMP"
        return f"coalesce({stamp_sql(cell, column.patterns)}, {failed})"
    if not column.plain:
        return f"coalesce({cell}, '')" if column.type in _CODED else _as_written(cell)
    # A point is made to fail unless it is the decimal mark, since it may mark thousands.
    text = cell if column.decimal == "." else f"replace({cell}, '.', '?')"
    text = f"replace({text}, ',', '.')" if column.decimal == "," else text
    number = f"try_cast({text} AS DOUBLE)"
    if column.plain == "whole":  # Ids such as 007, or of twenty digits, would not survive.
        is_id = f"(strlen({cell}) > 15 OR strlen({cell}) > 1 AND starts_with({cell}, '0'))"
        number = f"if({is_id} AND NOT contains({text}, '.'), NULL, {number})"
    return f"coalesce({number}, if({is_gap}, 'nan', 'inf')::DOUBLE)"


def _select(
    source: str, expressions: dict[str, str], coded: list[str], n_footer_rows: int
) -> dict[str, Array | Categories]:
    """Run one scan. The `coded` columns are dictionary-encoded, and come as `Categories`."""
    query = ", ".join(f"{expression} AS v{name}" for name, expression in expressions.items())
    query, texts = f"SELECT {query} FROM {source}", {}
    with database() as connection:
        if coded:
            connection.execute(f"CREATE TABLE cells AS {query}")
            for name in coded:
                connection.execute(
                    f"CREATE TYPE {name} AS ENUM (SELECT DISTINCT v{name} FROM cells)"
                )
                [(texts[name],)] = connection.execute(f"SELECT enum_range(NULL::{name})").fetchall()
            codes = ", ".join(f"enum_code(v{name}::{name}) AS v{name}" for name in coded)
            query = f"SELECT * REPLACE ({codes}) FROM cells"
        found = connection.sql(query).fetchnumpy()  # Unlike execute, sql scans on every core.
    cells = {at: without_nulls(found[f"v{at}"])[: -n_footer_rows or None] for at in expressions}
    return {
        name: Categories([text.strip() for text in texts[name]], one) if name in coded else one
        for name, one in cells.items()
    }


def _has_failures(cells: Array | Categories) -> bool:
    if isinstance(cells, Categories) or cells.dtype == object:
        return False
    return bool((cells == _FAILED_STAMP if cells.dtype.kind == "M" else np.isinf(cells)).any())


def _has_comments_or_headers(first: Array | Categories, header: tuple[str, ...] | None) -> bool:
    """Tell whether comments, or a header that starts as the first did, are among the rows."""
    if not isinstance(first, Categories) and first.dtype != object:
        return False
    text = "\n".join(["", *(first.texts if isinstance(first, Categories) else first), ""])
    marks = ["\n#", "\n%", "\n//", *(f"\n{name}\n" for name in (header or ())[:1] if name)]
    return any(mark in text for mark in marks)
