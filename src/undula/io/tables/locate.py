"""Find the table among a file's rows: past the titles, under the header, above the footer."""

import re
from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array
from undula.base.errors import InputError
from undula.base.limits import MAX_COLUMNS, MAX_VALUES, check_limit
from undula.io.names import hints_at_id, is_known_name, is_time_name, listing
from undula.io.numbers import is_plain
from undula.io.options import Options
from undula.io.tables.cells import kind_of, usual_kind
from undula.io.tables.delimited import Row
from undula.io.tables.table import Kind

_VALUES = (Kind.NUMBER, Kind.DATE, Kind.CLOCK)
_MOST_TITLE_ROWS = 200
_JUDGED_COLUMNS = 300
_SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|summe|gesamt|average|avg|mean|count", re.IGNORECASE
)
_UNIT = re.compile(r"[(\[].*|.*[°%/].*|[a-zµ]{1,2}|[kmµ]?[A-Z][az]?|units?|USD|EUR|")


class Outline(NamedTuple):
    """The column names, if there are any, the first row of data, and each column's usual kind."""

    names: list[str] | None
    start: int
    kinds: list[Kind]


def find_outline(rows: list[Row], options: Options, notes: list[str]) -> Outline:
    """Find the header and where the data start, by comparing each row with the usual one."""
    check_limit(max((len(row.cells) for row in rows), default=0), MAX_COLUMNS, "columns")
    head = [row for row in rows[: 2 * _MOST_TITLE_ROWS] if not _is_comment(row)]
    judged = [map(kind_of, row.cells[:_JUDGED_COLUMNS]) for row in head[len(head) // 3 :][-60:]]
    kinds = [usual_kind(column) for column in zip_longest(*judged, fillvalue=Kind.EMPTY)]
    if options.header is not None:
        return _stated_outline(rows, options.header, kinds)
    first = _first_data_row(rows, kinds)
    above = next((row for row in range(first - 1, -1, -1) if _is_header(rows[row], kinds)), None)
    if _heads_columns(rows, first, kinds, under_header=above is not None):
        top, start, names = first, first + 1, rows[first].cells
    elif above is None:
        top, start, names = first, first, None
    else:
        top = above
        while top and rows[top - 1].line == rows[top].line - 1 and _is_header(rows[top - 1], kinds):
            top -= 1
        names, start = _names([row.cells for row in rows[top : above + 1]]), above + 1
        if above > top:
            notes.append(
                f"Read lines {rows[top].line} to {rows[above].line} as the header (--header)."
            )
        # pandas writes the index's name on a line of its own, under a header of several lines.
        if start < first and above > top and not any(rows[start].cells[1:]):
            names[0] = rows[start].cells[0]
        while start < first and (_compare(rows[start], kinds)[1] or _is_rule(rows[start])):
            start += 1
    if top:
        notes.append(f"Skipped {rows[top].line - 1} line(s) above the table (--header).")
    return Outline(names, start, kinds)


def footer_length(rows: list[Row], kinds: list[Kind], notes: list[str]) -> int:
    """Count the rows at the end that are remarks or totals."""
    count = 0
    last = rows[-_MOST_TITLE_ROWS:]
    while last and _is_footer(last.pop(), last, kinds):
        count += 1
    if count:
        starts = [next(filter(None, row.cells), "") for row in rows[-count:]]
        notes.append(f"Skipped {count} line(s) below the table: {listing(starts)}.")
    return count


def body_columns(
    rows: list[Row], outline: Outline, notes: list[str]
) -> tuple[list[str] | None, list[Array], list[int]]:
    """Return the names, the columns of text under them, and the line of each row."""
    body = rows[outline.start :]
    body = body[: len(body) - footer_length(body, outline.kinds, notes)]
    kept = [row for row in body if row.cells != outline.names and not _is_comment(row)]
    if len(kept) < len(body):
        notes.append(f"Skipped {len(body) - len(kept):,} comment(s) or repeat(s) of the header.")
    if not kept:
        raise InputError("There are no rows of data.")
    names = aligned_names(outline.names, kept)
    width = len(names) if names else max(len(row.cells) for row in kept)
    check_limit(width * len(kept), MAX_VALUES, "cells")
    grid = np.full((len(kept), width), "", object)
    for position, (line, cells) in enumerate(kept):
        if len(cells) > width and any(cells[width:]):
            raise InputError(
                f"Line {line:,} has {len(cells)} cells, but the header has {width}. A cell that "
                "holds the separator needs quotes; or see --separator and --header."
            )
        grid[position, : len(cells)] = cells[:width]
    short = [row.line for row in kept if len(row.cells) < width]
    if 0 < len(short) < len(kept) and names:
        notes.append(f"{len(short):,} line(s), first line {short[0]:,}, stop short of the header.")
    return names, list(grid.T), [row.line for row in kept]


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


def _is_comment(row: Row) -> bool:
    return bool(re.match(r"#(?![\w/]+[!?]?$)|//|%|```", row.cells[0]))


def _is_rule(row: Row) -> bool:
    """Tell whether a row is a line drawn under the header, or units that are all blank."""
    return not "".join(row.cells).strip("-=:_")


def _compare(row: Row, kinds: list[Kind]) -> tuple[int, int]:
    """Count a row's cells that are of their column's kind of value, and those that are not."""
    pairs = [(kind_of(cell), kind) for cell, kind in zip(row.cells, kinds, strict=False)]
    filled = [(own, kind) for own, kind in pairs if kind in _VALUES and own is not Kind.EMPTY]
    agreeing = sum(own is kind for own, kind in filled)
    return agreeing, len(filled) - agreeing


def _is_data(row: Row, kinds: list[Kind]) -> bool:
    agreeing, differing = _compare(row, kinds)
    pairs = zip(row.cells, kinds, strict=False)
    is_dated = any(kind is Kind.DATE is kind_of(cell) for cell, kind in pairs)
    return (agreeing > differing or is_dated) and not _is_comment(row)


def _is_header(row: Row, kinds: list[Kind]) -> bool:
    """Tell whether a row has names over most columns of values."""
    pairs = zip(row.cells, kinds, strict=False)
    named = sum(bool(cell) for cell, kind in pairs if kind in _VALUES)
    needed = sum(kind in _VALUES for kind in kinds)
    # The corner over an index is often left empty.
    corner = kinds[0] in _VALUES and not row.cells[0]
    return 2 * (named + corner) > needed and _compare(row, kinds)[1] > 0


def _first_data_row(rows: list[Row], kinds: list[Kind]) -> int:
    head = rows[: _MOST_TITLE_ROWS * 2]
    first = next((row for row in range(len(head)) if _is_data(head[row], kinds)), None)
    if first is None:
        raise InputError("There are no rows of numbers.")
    # Settings such as "Rate, 100" can pass for data, until a header turns up below them.
    for position in range(first, min(len(head), _MOST_TITLE_ROWS) - 1):
        row = head[position]
        is_named = _is_header(row, kinds) and any(map(is_known_name, row.cells))
        if position > first and is_named and row.cells[0] != head[position - 1].cells[0]:
            return next(
                (at for at in range(position, len(head)) if _is_data(head[at], kinds)), first
            )
        if kind_of(row.cells[0]) is not Kind.TEXT or any(row.cells[4:]):
            break
    return first


def _heads_columns(rows: list[Row], first: int, kinds: list[Kind], under_header: bool) -> bool:
    """Tell whether a row that is mostly numbers is a header: of years, positions or codes."""
    cells = rows[first].cells
    if first + 1 == len(rows):
        return False
    below = rows[first + 1].cells
    own = [cell for cell, under in zip(cells[:20], below, strict=False) if cell != under]
    if any(kind_of(cell) is Kind.TEXT and is_known_name(cell) for cell in own):
        return not under_header or not any(map(is_known_name, rows[first - 1].cells))
    if under_header:
        return False
    if _compare(rows[first], kinds)[1]:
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


def _is_footer(row: Row, above: list[Row], kinds: list[Kind]) -> bool:
    opening = next(filter(None, row.cells), "")
    agreeing, differing = _compare(row, kinds)
    is_text = kind_of(opening) is Kind.TEXT
    if _is_comment(row) or not agreeing:
        is_remark = is_text and " " in opening and sum(map(bool, row.cells)) == 1
        return _is_comment(row) or differing > 0 or is_remark
    # A row with values is a summary only under a word that names no other row.
    is_word = is_text and kinds[0] in _VALUES and not re.search(r"\d", opening)
    is_summary = is_word or bool(_SUMMARY.fullmatch(opening.rstrip(":")))
    return is_summary and not any(opening in other.cells[:3] for other in above)
