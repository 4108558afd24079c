"""Take the columns out of the rows under a header, less any footer and comments."""

import re

import numpy as np

from undula.base.arrays import Array
from undula.base.errors import InputError
from undula.base.limits import MAX_VALUES, check_limit
from undula.io.spelling.names import listing
from undula.io.tables.cells import kind_of
from undula.io.tables.delimited import Row
from undula.io.tables.locate import Outline, aligned_names
from undula.io.tables.rows import VALUE_KINDS, agreement, is_comment
from undula.io.tables.table import Kind

_MOST_FOOTER_ROWS = 200
_SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|summe|gesamt|average|avg|mean|count", re.IGNORECASE
)


def footer_length(rows: list[Row], kinds: list[Kind], notes: list[str]) -> int:
    """Count the rows at the end that are remarks or totals."""
    count = 0
    last = rows[-_MOST_FOOTER_ROWS:]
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
    kept = [row for row in body if row.cells != outline.names and not is_comment(row)]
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
    if width == 1 and (blank := kept[-1].line - kept[0].line + 1 - len(body)) > 0:
        notes.append(f"Skipped {blank:,} empty line(s). To mark a gap, write NaN.")
    return names, list(grid.T), [row.line for row in kept]


def _is_footer(row: Row, above: list[Row], kinds: list[Kind]) -> bool:
    opening = next(filter(None, row.cells), "")
    agreeing, differing = agreement(row, kinds)
    is_text = kind_of(opening) is Kind.TEXT
    if is_comment(row) or not agreeing:
        is_remark = is_text and " " in opening and sum(map(bool, row.cells)) == 1
        return is_comment(row) or differing > 0 or is_remark
    # A row with values is a summary only under a word that names no other row.
    is_word = is_text and kinds[0] in VALUE_KINDS and not re.search(r"\d", opening)
    is_summary = is_word or bool(_SUMMARY.fullmatch(opening.rstrip(":")))
    return is_summary and not any(opening in other.cells[:3] for other in above)
