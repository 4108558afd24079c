"""Take the rows of one sheet out of a workbook."""

import re
import zipfile
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from pathlib import Path

from python_calamine import CalamineWorkbook

from undula.base.errors import InputError
from undula.base.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_limit
from undula.io.damage import refusing_damage
from undula.io.spelling.names import folded, listing
from undula.io.tables.cells import kind_of
from undula.io.tables.delimited import Row
from undula.io.tables.table import Kind


def sheet_rows(path: Path, sheet: str | int | None, notes: list[str]) -> list[Row]:
    """Return the rows of the named sheet, or of the first that is rich in numbers."""
    with refusing_damage("workbook"), path.open("rb") as file:
        _check_size(path)
        workbook = CalamineWorkbook.from_filelike(file)
        names = workbook.sheet_names
        wanted = names if sheet is None else [_named_sheet(names, str(sheet))]
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in wanted
        }
    if len(sheets) > 1:
        counts = {name: _count_numbers(grid) for name, grid in sheets.items()}
        # A sheet of notes has a few numbers too, but not a quarter as many as the data.
        wanted = [name for name in names if 4 * counts[name] >= max(counts.values())]
        others = [name for name in names if name != wanted[0]]
        notes.append(f"Read the sheet {wanted[0]!r}, and not {listing(others)} (--sheet).")
    rows = (Row(line, list(map(_text, cells))) for line, cells in enumerate(sheets[wanted[0]], 1))
    return [row for row in rows if any(row.cells)]


def _named_sheet(names: list[str], sheet: str) -> str:
    for name in names:
        if folded(name) == folded(sheet):
            return name
    if sheet.isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(f"--sheet {sheet!r} is not a sheet: {listing(names)}.")


def _check_size(path: Path) -> None:
    """Refuse a sheet before it is loaded, since it takes memory for its empty cells too."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        check_limit(sum(part.file_size for part in members), MAX_WORKBOOK_BYTES, "bytes unpacked")
        for part in members:
            with archive.open(part) as content:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', content.read(4096))
            if corner:
                width = sum((code - 64) * 26**at for at, code in enumerate(corner[1][::-1]))
                check_limit(width * int(corner[2]), MAX_SHEET_CELLS, "cells in a sheet")


def _count_numbers(grid: Sequence[Sequence[object]]) -> int:
    return sum(kind_of(_text(cell)) is Kind.NUMBER for row in grid[:500] for cell in row[:50])


def _text(cell: object) -> str:
    """Spell a typed cell so that it reads back exactly, as text from any other file does."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e15 else repr(cell)
    if isinstance(cell, timedelta):
        return repr(cell.total_seconds())
    return cell.isoformat() if isinstance(cell, datetime | time) else str(cell).strip()
