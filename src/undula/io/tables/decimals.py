"""Settle whether a point or a comma is the decimal mark, in each column of numbers."""

from collections import Counter
from collections.abc import Iterable

from undula.io.options import Options
from undula.io.spelling.numbers import decimal_mark, is_missing
from undula.io.tables.table import Column, Kind, Table


def decimal_marks(
    table: Table, samples: dict[Column, list[str]], options: Options, separator: str | None
) -> dict[Column, str]:
    """Settle each column's decimal mark by its cells, or else the table's, or the separator."""
    samples = {column: cells for column, cells in samples.items() if column.kind is Kind.NUMBER}
    if options.decimal:
        return dict.fromkeys(samples, options.decimal)
    proven = {
        column: next(filter(None, map(decimal_mark, samples[column])), "") for column in samples
    }
    usual = next((mark for mark, _ in Counter(filter(None, proven.values())).most_common(1)), "")
    marks = {}
    for column in samples:
        mark = proven[column] or next(filter(None, map(decimal_mark, _marked(column))), usual)
        marks[column] = mark or _mark_by_custom(table, column, separator)
    if "," in marks.values():
        table.notes.append("Read commas in numbers as decimal marks (--decimal).")
    return marks


def _marked(column: Column) -> Iterable[str]:
    return (text for text in column.cells if ("," in text or "." in text) and not is_missing(text))


def _mark_by_custom(table: Table, column: Column, separator: str | None) -> str:
    """Choose between 1,234 as a thousand and as a fraction, when no cell settles it."""
    example = next(iter(_marked(column)), None)
    if example is None or ("," not in example and separator != ";"):
        return "."
    # Whole numbers below a thousand beside 1.234 are what a thousands mark would leave.
    has_bare = any(text.lstrip("-").isdigit() and text != "0" for text in column.cells)
    if separator == ";" and not has_bare:
        if "," not in example:
            table.notes.append("Read points in numbers as decimal marks (--decimal).")
        return "," if "," in example else "."
    if separator == ",":
        table.notes.append("Read commas in numbers as thousands marks (--decimal).")
        return "."
    column.problem = (
        f"{example!r} in {table.titles([column])} may have a decimal mark or a thousands mark. "
        "Say which is the decimal mark with --decimal , or --decimal ."
    )
    return "."
