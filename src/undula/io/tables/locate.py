"""Find the header among a file's rows, past any titles, and where the data start."""

import re
from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array
from undula.base.errors import InputError
from undula.base.limits import MAX_COLUMNS, check_limit
from undula.io.options import Options
from undula.io.spelling.names import hints_at_id, is_known_name, is_time_name
from undula.io.spelling.numbers import is_missing, is_plain
from undula.io.tables.cells import kind_of, usual_kind
from undula.io.tables.delimited import Row
from undula.io.tables.rows import agreement, is_comment, is_data, is_header, is_rule
from undula.io.tables.table import Kind

_MOST_TITLE_ROWS = 200
_MOST_SETTING_ROWS = 5
_JUDGED_COLUMNS = 300
_UNIT = re.compile(r"[(\[].*|.*[°%/].*|[a-zµ]{1,2}|[kmµ]?[A-Z][az]?|units?|USD|EUR|")


class Outline(NamedTuple):
    """The column names, if there are any, the first row of data, and each column's usual kind."""

    names: list[str] | None
    start: int
    kinds: list[Kind]


def find_outline(rows: list[Row], options: Options, notes: list[str]) -> Outline:
    """Find the header and where the data start, by comparing each row with the usual one."""
    check_limit(max((len(row.cells) for row in rows), default=0), MAX_COLUMNS, "columns")
    head = [row for row in rows[: 2 * _MOST_TITLE_ROWS] if not is_comment(row)]
    judged = [map(kind_of, row.cells[:_JUDGED_COLUMNS]) for row in head[len(head) // 3 :][-60:]]
    kinds = [usual_kind(column) for column in zip_longest(*judged, fillvalue=Kind.EMPTY)]
    if options.header is not None:
        return _stated_outline(rows, options.header, kinds)
    first = _first_data_row(rows, kinds)
    above = next((row for row in range(first - 1, -1, -1) if is_header(rows[row], kinds)), None)
    if _heads_columns(rows, first, kinds, under_header=above is not None):
        top, start, names = first, first + 1, rows[first].cells
        if not any(map(is_known_name, names[:20])):
            notes.append(f"Read line {rows[first].line} as the header (--header).")
    elif above is None:
        while first and all(map(is_missing, rows[first - 1].cells)):  # Gaps, not a title.
            first -= 1
        top, start, names = first, first, None
    else:
        top = above
        while top and rows[top - 1].line == rows[top].line - 1 and is_header(rows[top - 1], kinds):
            top -= 1
        names, start = _names([row.cells for row in rows[top : above + 1]]), above + 1
        if above > top:
            notes.append(
                f"Read lines {rows[top].line} to {rows[above].line} as the header (--header)."
            )
        # pandas writes the index's name on a line of its own, under a header of several lines.
        if start < first and above > top and not any(rows[start].cells[1:]):
            names[0] = rows[start].cells[0]
        while start < first and (agreement(rows[start], kinds)[1] or is_rule(rows[start])):
            start += 1
    if top:
        notes.append(f"Skipped {rows[top].line - 1} line(s) above the table (--header).")
    return Outline(names, start, kinds)


def aligned_names(names: list[str] | None, body: list[Row]) -> list[str] | None:
    """Allow for a header marked as a comment, and for R's, which skips the row names."""
    if names is None:
        return None
    widths = Counter(len(row.cells) for row in body[:50])
    if names[0] in ("#", "%") and set(widths) == {len(names) - 1}:
        return names[1:]
    if set(widths) == {len(names) + 1} and any(row.cells[-1] for row in body[:50]):
        has_row_names = len({row.cells[0] for row in body[:50]}) == len(body[:50])
        if has_row_names or kind_of(body[0].cells[1]) is Kind.CLOCK:
            return ["", *names]
    return [names[0].lstrip("#% ") or names[0], *names[1:]]


def _stated_outline(rows: list[Row], line: int, kinds: list[Kind]) -> Outline:
    if line == 0:
        return Outline(None, _first_data_row(rows, kinds), kinds)
    for position, row in enumerate(rows):
        if row.line == line:
            return Outline(row.cells, position + 1, kinds)
    raise InputError(f"--header names line {line}, which is empty or past the end.")


def _first_data_row(rows: list[Row], kinds: list[Kind]) -> int:
    head = rows[: _MOST_TITLE_ROWS * 2]
    first = next((row for row in range(len(head)) if is_data(head[row], kinds)), None)
    if first is None:
        raise InputError("There are no rows of numbers.")
    # Settings such as "Rate, 100" can pass for data, until a header turns up below them.
    for position in range(first + 1, min(len(head), _MOST_TITLE_ROWS) - 1):
        row, before = head[position], head[position - 1]
        is_setting = kind_of(before.cells[0]) is Kind.TEXT and not any(before.cells[4:])
        is_apart = row.line > before.line + 1 and position - first < _MOST_SETTING_ROWS
        is_named = (is_setting or is_apart) and any(map(is_known_name, row.cells[:20]))
        is_new = is_named and all(row.cells[0] != other.cells[0] for other in head[:position])
        if is_new and is_header(row, kinds):
            return next(
                (at for at in range(position, len(head)) if is_data(head[at], kinds)), first
            )
    return first


def _heads_columns(rows: list[Row], first: int, kinds: list[Kind], under_header: bool) -> bool:
    """Tell whether a row that is mostly numbers is a header: of years, positions or codes."""
    cells = rows[first].cells
    if first + 1 == len(rows):
        return False
    below = rows[first + 1].cells
    later = {cell for row in rows[first + 1 : _MOST_TITLE_ROWS] for cell in row.cells[:20]}
    # A class called "run" or "anomaly" comes up again, and a column's name does not.
    if any(is_known_name(cell) and cell not in later for cell in cells[:20]):
        return not under_header or not any(map(is_known_name, rows[first - 1].cells))
    if under_header:
        return False
    if agreement(rows[first], kinds)[1]:
        return True
    numbers = np.array([float(cell) for cell in cells if is_plain(cell)])
    if not _counts_up(numbers):
        return False
    following = np.array([float(cell) for cell in below if is_plain(cell)])
    if not cells[0] or (kind_of(cells[0]) is Kind.TEXT and hints_at_id(cells[0])):
        return True
    if _counts_up(following) and len(following) > 2:
        return False
    is_fractional = len(numbers) > 1 and numbers[0] == 0 and all("." in cell for cell in below)
    return len(numbers) > 4 or (is_fractional and not any("." in cell for cell in cells))


def _counts_up(numbers: Array) -> bool:
    steps = np.diff(numbers[np.isfinite(numbers)])
    return bool(len(numbers) and steps.all() and np.allclose(steps, steps[:1], rtol=1e-3, atol=0))


def _names(header: list[list[str]]) -> list[str]:
    """Take the line of a header that holds the names, adding the others if names repeat."""

    def merit(cells: list[str]) -> tuple[int, bool, int]:
        units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
        return len(set(cells[: len(header[-1])]) - {""}), any(map(is_known_name, cells)), -units

    timed = (cells for cells in header if is_time_name(cells[0]))
    names = next(timed, max(header[::-1], key=merit)).copy()
    filled = list(filter(None, names))
    if len(set(filled)) == len(filled) and all(names[1:]):
        return names
    joined = [" ".join(filter(None, parts)) for parts in zip_longest(*header, fillvalue="")]
    return [
        name if is_known_name(name) and filled.count(name) == 1 else joined[at]
        for at, name in enumerate(names)
    ]
