"""Read JSON: a record on each line, or one document that holds a table."""

import json
from collections.abc import Iterable, Iterator
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np

from undula.base.arrays import Array
from undula.base.errors import Caution, InputError
from undula.base.limits import MAX_COLUMNS, MAX_ROWS, MAX_VALUES, check_limit
from undula.io.formats.content import Columns
from undula.io.formats.text import decode, read_bytes
from undula.io.options import Options

_NO_TABLE = "This JSON has neither a record on each line nor one table in it: save it as CSV."


def load_json(path: Path, options: Options) -> Columns:
    """Return a column for each key. Those of an inner object are named as `outer.inner`."""
    text, notes = decode(read_bytes(path), options.encoding), list[str]()
    check_limit(text.count("\n"), MAX_ROWS, "rows")
    try:
        document = json.loads(text)
    except json.JSONDecodeError:
        records = list(_lines(text, notes))
    else:
        is_line = path.suffix.lower() == ".jsonl" and isinstance(document, dict)
        records = [document] if is_line else _only_table(document)
    if not records or not all(isinstance(record, dict) for record in records):
        raise InputError(_NO_TABLE)
    rows = [dict(_flattened(record, "")) for record in records]
    names = list(dict.fromkeys(name for row in rows for name in row))
    check_limit(len(names), MAX_COLUMNS, "columns")
    check_limit(len(names) * len(rows), MAX_VALUES, "values")
    header = None if not names or isinstance(names[0], int) else names
    return Columns(header, [_column([row.get(name) for row in rows]) for name in names], notes)


def _only_table(document: Any) -> list[Any]:
    """Return the records of a document's longest table, unless another is as long."""
    tables: list[list[Any]] = [[], [], *_tables(document)]
    *_, second, longest = sorted(tables, key=len)
    return longest if len(longest) > len(second) else []


def _tables(value: Any) -> Iterator[list[Any]]:
    """Yield the records of each table: a list of rows, or an object of rows or of columns."""
    if isinstance(value, list) and value and all(isinstance(row, dict | list) for row in value):
        yield [row if isinstance(row, dict) else dict(enumerate(row)) for row in value]
    elif isinstance(value, dict) and value:
        parts = list(value.values())
        if {"columns", "data"} <= value.keys():  # As pandas and many services write a table.
            index = [{"index": one} for one in value.get("index", [])] or [{}] * len(value["data"])
            rows = (dict(zip(value["columns"], row, strict=True)) for row in value["data"])
            yield list(map(or_, index, rows))
        elif all(isinstance(part, list) and _are_cells(part) for part in parts):
            if len(set(map(len, parts))) == 1:
                yield [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
        elif all(isinstance(part, dict) and _are_cells(part.values()) for part in parts):
            # The rows are keyed by stamps or numbers, and the columns by names.
            if all(key[:1].isdigit() for part in parts for key in part):
                keys = dict.fromkeys(key for part in parts for key in part)
                value = {key: {name: value[name].get(key) for name in value} for key in keys}
            if all(key[:1].isdigit() for key in value):
                yield [{"index": key} | row for key, row in value.items()]
        else:
            yield from (table for part in parts for table in _tables(part))


def _are_cells(values: Iterable[Any]) -> bool:
    return not any(isinstance(value, dict | list) for value in values)


def _lines(text: str, notes: list[str]) -> Iterator[Any]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    for number, line in lines:
        try:
            yield json.loads(line)
        except json.JSONDecodeError as error:
            if number == lines[0][0]:
                raise InputError(_NO_TABLE) from None
            if number < lines[-1][0] or text.endswith("\n"):
                raise InputError(f"Line {number:,} is not JSON: {error.msg}.") from None
            notes.append(Caution(f"Left out 1 record, on line {number:,}, which is cut short."))


def _flattened(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield key if isinstance(key, int) else prefix + key.strip(), value


def _column(cells: list[Any]) -> Array:
    kinds = set(map(type, cells)) - {type(None)}
    # Whole numbers past 2^53 are ids or stamps, which floats would merge.
    most = max((abs(cell) for cell in cells if type(cell) is int), default=0)
    if kinds == {int} and None not in cells and most < 2**63:
        return np.array(cells, np.int64)
    if kinds <= {int, float} and most <= 2**53:
        return np.array(cells, np.float64)
    if kinds == {list} and all(map(_holds_numbers, cells)):
        arrays = (np.array(cell or [], np.float64, ndmin=2) for cell in cells)
        return np.fromiter(arrays, object, len(cells))
    texts = (cell if isinstance(cell, str) else json.dumps(cell) for cell in cells)
    return np.array(["" if text == "null" else text.strip() for text in texts], object)


def _holds_numbers(cell: Any) -> bool:
    if isinstance(cell, list):
        return all(map(_holds_numbers, cell))
    return cell is None or cell == "NaN" or type(cell) in (int, float)
