"""Judge one row of text against the usual kind of each column."""

import re

from undula.io.tables.cells import kind_of
from undula.io.tables.delimited import Row
from undula.io.tables.table import Kind

VALUE_KINDS = (Kind.NUMBER, Kind.DATE, Kind.CLOCK)


def is_comment(row: Row) -> bool:
    """Tell whether a row is marked as a comment, and not as #N/A or #7 is."""
    return bool(re.match(r"#(?![\w/]+[!?]?$)|//|%|```", row.cells[0]))


def is_rule(row: Row) -> bool:
    """Tell whether a row is a line drawn under the header, or units that are all blank."""
    return not "".join(row.cells).strip("-=:_")


def agreement(row: Row, kinds: list[Kind]) -> tuple[int, int]:
    """Count a row's cells that are of their column's kind of value, and those that are not."""
    pairs = [(kind_of(cell), kind) for cell, kind in zip(row.cells, kinds, strict=False)]
    filled = [(own, kind) for own, kind in pairs if kind in VALUE_KINDS and own is not Kind.EMPTY]
    agreeing = sum(own is kind for own, kind in filled)
    return agreeing, len(filled) - agreeing


def is_data(row: Row, kinds: list[Kind]) -> bool:
    """Tell whether a row is mostly values where values belong, or at least is dated."""
    agreeing, differing = agreement(row, kinds)
    pairs = zip(row.cells, kinds, strict=False)
    is_dated = any(kind is Kind.DATE is kind_of(cell) for cell, kind in pairs)
    return (agreeing > differing or is_dated) and not is_comment(row)


def is_header(row: Row, kinds: list[Kind]) -> bool:
    """Tell whether a row has names over most columns of values."""
    pairs = zip(row.cells, kinds, strict=False)
    named = sum(bool(cell) for cell, kind in pairs if kind in VALUE_KINDS)
    needed = sum(kind in VALUE_KINDS for kind in kinds)
    # The corner over an index is often left empty.
    corner = kinds[0] in VALUE_KINDS and not row.cells[0]
    return 2 * (named + corner) > needed and agreement(row, kinds)[1] > 0
