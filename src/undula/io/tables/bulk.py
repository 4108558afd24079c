"""Read a large text table with DuckDB, as its first and last lines say that it is laid out.

DuckDB guesses nothing. It converts the columns that look plain, and marks every cell that it cannot
convert; a column with such a cell is fetched again as text, and read as a small file's would be.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array
from undula.base.errors import InputError
from undula.base.limits import MAX_ROWS, MAX_VALUES, check_limit
from undula.io.database import database, literal, path_literal, without_nulls
from undula.io.options import Options
from undula.io.spelling.date_patterns import patterns_of
from undula.io.spelling.dates import parsing_sql
from undula.io.spelling.numbers import MISSING_WORDS, decimal_mark, is_plain
from undula.io.tables.body import footer_length
from undula.io.tables.cells import kind_of, typed_table
from undula.io.tables.delimited import decode, find_separator, split_rows
from undula.io.tables.locate import aligned_names, find_outline
from undula.io.tables.table import Categories, Kind, Table

_EDGE_BYTES = 1 << 19
_EDGE_LINES = 600
# DuckDB's cost of planning grows with the square of the width, which only a long file repays.
_BYTES_PER_SQUARED_WIDTH = 200
_SAMPLE_ROWS = 200
_FAILED_STAMP = np.datetime64("0001-01-01", "us")


class Plan(NamedTuple):
    """What DuckDB is to make of a column, and the SQL that converts a number or a date."""

    kind: Kind | None
    sql: str = ""


_AS_WRITTEN = Plan(None)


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
    is_too_wide = path.stat().st_size < _BYTES_PER_SQUARED_WIDTH * width**2
    if not body or is_too_wide or (separator == " " and "  " in text):
        return None
    samples = [[row.cells[at] for row in body if at < len(row.cells)] for at in range(width)]
    plans = [_plan(f"c{at}", sample, separator, options) for at, sample in enumerate(samples)]
    source = _source(path, separator, body[0].line - 1, width)
    footer = footer_length(last, outline.kinds, notes)
    try:
        columns = _fetch(source, plans, footer, options)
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
        tail = file.read()
    first, last = head.split(b"\n")[:-1][:_EDGE_LINES], tail.split(b"\n")[1:][-_EDGE_LINES:]
    return b"\n".join(first), b"\n".join(last)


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


def _plan(column: str, sample: list[str], separator: str, options: Options) -> Plan:
    """Decide how to fetch a column that is like its sample."""
    cells = [cell for cell in sample if kind_of(cell) is not Kind.EMPTY]
    kinds = set(map(kind_of, cells))
    # Ids such as 007, or of twenty digits, would not survive as numbers.
    if Kind.TEXT in kinds or Kind.CLOCK in kinds or any(map(_is_code, cells)):
        return Plan(Kind.TEXT)
    if kinds == {Kind.DATE} and not options.date_format:
        patterns = patterns_of(cells, "dmy")
        if patterns == patterns_of(cells, "mdy") and "%y" not in "".join(patterns):
            return Plan(Kind.DATE, parsing_sql(column, patterns))
    mark = options.decimal or next(filter(None, map(decimal_mark, cells)), None)
    if mark == "," and all(is_plain(cell.replace(",", ".")) for cell in cells):
        # A point would be a thousands mark here, so a cell with one is made to fail.
        return Plan(
            Kind.NUMBER, f"try_cast(replace(replace({column}, '.', '?'), ',', '.') AS DOUBLE)"
        )
    is_settled = mark == "." or (mark is None and (separator != ";" or "." not in "".join(cells)))
    if is_settled and all(map(is_plain, cells)):
        return Plan(Kind.NUMBER, f"try_cast({column} AS DOUBLE)")
    return _AS_WRITTEN


def _is_code(cell: str) -> bool:
    return cell.isdigit() and (len(cell) > 15 or (len(cell) > 1 and cell[0] == "0"))


def _fetch(
    source: str, plans: list[Plan], footer: int, options: Options
) -> list[Array | Categories]:
    """Fetch each column as planned or, if some cell of it cannot be converted, as text."""
    words = ", ".join(map(literal, sorted(MISSING_WORDS | options.missing_words)))
    expressions = {at: _expression(f"c{at}", plan, words) for at, plan in enumerate(plans)}
    coded = {at for at, plan in enumerate(plans) if plan.kind is Kind.TEXT}
    columns = _select(source, expressions, coded, footer)
    failed = [at for at, values in columns.items() if _has_failures(values)]
    if failed:
        texts = {at: _expression(f"c{at}", _AS_WRITTEN, words) for at in failed}
        columns |= _select(source, texts, set(), footer)
    return list(columns.values())


def _expression(column: str, plan: Plan, words: str) -> str:
    if plan.kind is Kind.TEXT:
        return f"coalesce({column}, '')"
    if plan is _AS_WRITTEN:
        return f"coalesce(trim({column}), '')"
    # Not IN, of which DuckDB would make a join for each column.
    is_gap = f"list_contains([{words}], lower(trim(coalesce({column}, ''))))"
    if plan.kind is Kind.NUMBER:
        return f"coalesce({plan.sql}, if({is_gap}, 'nan', 'inf')::DOUBLE)"
    return f"coalesce({plan.sql}, if({is_gap}, NULL, '{_FAILED_STAMP}')::TIMESTAMP)"


def _select(
    source: str, expressions: dict[int, str], coded: set[int], footer: int
) -> dict[int, Array | Categories]:
    """Run one scan. A `coded` column comes as its distinct texts, and a small number a row."""
    query = ", ".join(f"{expression} AS v{at}" for at, expression in expressions.items())
    query = f"SELECT {query} FROM {source}"
    texts = {}
    with database() as connection:
        if coded:
            connection.execute(f"CREATE TABLE cells AS {query}")
            for at in coded:
                connection.execute(f"CREATE TYPE e{at} AS ENUM (SELECT DISTINCT v{at} FROM cells)")
                [(texts[at],)] = connection.execute(f"SELECT enum_range(NULL::e{at})").fetchall()
            codes = ", ".join(f"enum_code(v{at}::e{at}) AS v{at}" for at in coded)
            query = f"SELECT * REPLACE ({codes}) FROM cells"
        found = connection.sql(query).fetchnumpy()  # Unlike execute, sql scans on every core.
    columns = {at: without_nulls(found[f"v{at}"])[: -footer or None] for at in expressions}
    return {
        at: Categories([text.strip() for text in texts[at]], cells) if at in coded else cells
        for at, cells in columns.items()
    }


def _has_failures(values: Array | Categories) -> bool:
    if isinstance(values, Categories) or values.dtype == object:
        return False
    return bool((values == _FAILED_STAMP if values.dtype.kind == "M" else np.isinf(values)).any())


def _has_interruptions(first: Array | Categories, names: list[str] | None) -> bool:
    """Tell whether comments or repeats of the header are among the rows."""
    if not isinstance(first, Categories) and first.dtype != object:
        return False
    text = "\n".join(["", *(first.texts if isinstance(first, Categories) else first), ""])
    return "\n#" in text or bool(names and names[0] and f"\n{names[0]}\n" in text)
