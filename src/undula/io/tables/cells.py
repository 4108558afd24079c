"""Give each column a kind, and read the numbers of those that hold numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from undula.base.arrays import Array
from undula.base.errors import InputError
from undula.io.options import Options
from undula.io.spelling.date_patterns import CLOCK, looks_like_date
from undula.io.spelling.dates import STAMP
from undula.io.spelling.missing_codes import named_codes
from undula.io.spelling.names import listing
from undula.io.spelling.numbers import is_missing, is_number, is_plain, read_number
from undula.io.tables.decimals import decimal_marks
from undula.io.tables.table import Categories, Column, Kind, Table

_SAMPLE = 40
_CHUNK = 4096
_LONGEST_VALUE = 400


@lru_cache(maxsize=4096)
def kind_of(text: str) -> Kind:
    """Say what one cell holds.

    Examples
    --------
    >>> [kind_of(text).name for text in ("1,5", "n/a", "3 May 2024", "18:00", "May")]
    ['NUMBER', 'EMPTY', 'DATE', 'CLOCK', 'TEXT']
    """
    if len(text) > _LONGEST_VALUE:
        return Kind.TEXT
    if is_plain(text):
        return Kind.NUMBER
    if is_missing(text):
        return Kind.EMPTY
    if looks_like_date(text):
        return Kind.DATE
    if CLOCK.fullmatch(text):
        return Kind.CLOCK
    return Kind.NUMBER if is_number(text) else Kind.TEXT


def usual_kind(kinds: Iterable[Kind]) -> Kind:
    """Return the kind of most cells that are not empty. In a tie, text loses."""
    counts = Counter(kind for kind in kinds if kind is not Kind.EMPTY)
    return max(counts, key=lambda kind: (counts[kind], kind is not Kind.TEXT), default=Kind.EMPTY)


def typed_table(
    names: Sequence[str] | None,
    columns: Sequence[Array | Categories],
    options: Options,
    notes: list[str],
    lines: Sequence[int] | None = None,
    separator: str | None = None,
) -> Table:
    """Make a table of columns of text, numbers or dates."""
    made = [_column(names[at] if names else "", cells) for at, cells in enumerate(columns)]
    if not made or not len(made[0].cells):
        raise InputError("There are no rows of data.")
    words = options.missing_words
    samples = [_sample(column.cells, words) for column in made]
    for column, sample in zip(made, samples, strict=True):
        column.kind = _column_kind(column.cells, sample)
    table = Table(made, notes, names is not None, lines)
    written = {col: sample for col, sample in zip(made, samples, strict=True) if sample}
    marks = decimal_marks(table, written, options, separator)
    for column in made:
        if column in marks:
            _read_numbers(table, column, marks[column], words)
        elif column.kind is Kind.NUMBER:
            column.numbers = column.cells.astype(np.float64, copy=False)
        elif column.kind is Kind.EMPTY:
            column.numbers = np.full(len(table), np.nan)
        elif column.cells.dtype.kind == "M":
            column.cells = column.cells.astype(STAMP, copy=False)
    _apply_missing(table, options)
    return table


def _column(name: str, cells: Array | Categories) -> Column:
    if isinstance(cells, Categories):
        return Column(name, Kind.TEXT, np.array(cells.texts, object)[cells.codes], coded=cells)
    return Column(name, Kind.EMPTY, cells)


def _sample(cells: Array, words: frozenset[str]) -> list[str]:
    """Return cells of text that are not missing, from all along a column."""
    if cells.dtype != object or not isinstance(cells[0], str):
        return []
    # Look closer at a column that is mostly gaps, and at every cell before calling it empty.
    for stride in (max(1, len(cells) // _SAMPLE), 1):
        chosen = [text for text in dict.fromkeys(cells[::stride]) if not _is_gap(text, words)]
        sample = chosen[:: 1 + len(chosen) // (2 * _SAMPLE)]
        if len(sample) > _SAMPLE // 4 or (sample and not _is_gap(cells[len(cells) // 2], words)):
            break
    return sample


def _is_gap(text: str, words: frozenset[str]) -> bool:
    return is_missing(text) or text.casefold() in words


def _column_kind(cells: Array, sample: list[str]) -> Kind:
    if cells.dtype.kind == "M":
        return Kind.DATE
    if cells.dtype != object:
        return Kind.EMPTY if np.isnan(cells[0]) and np.isnan(cells).all() else Kind.NUMBER
    return usual_kind(map(kind_of, sample)) if isinstance(cells[0], str) else Kind.LIST


def _read_numbers(table: Table, column: Column, mark: str, words: frozenset[str]) -> None:
    column.numbers = np.full(len(table), np.nan)
    units, scaled = set(), False
    for start in range(0, len(table), _CHUNK):
        cells = column.cells[start : start + _CHUNK]
        with suppress(ValueError):
            column.numbers[start : start + _CHUNK] = _plain_numbers(cells, mark)
            continue
        for row, text in enumerate(cells, start):
            if _is_gap(text, words):
                continue
            if quantity := read_number(text[:_LONGEST_VALUE], mark):
                column.numbers[row] = quantity.value
                units.add(quantity.unit)
                scaled |= bool(quantity.scale)
            elif not column.problem:
                column.problem = (
                    f"{text[:60]!r} in {table.titles([column])}, {table.where(row)}, is not a "
                    "number. Mend it or, if it stands for no value, name it with --missing."
                )
    found = sorted(units - {""})
    if len(found) > 1:
        mixed = f"{table.titles([column])} mixes the units {listing(found)}."
        column.problem = column.problem or f"{mixed} Convert it, or leave it out with --columns."
    elif found:
        table.notes.append(f"Dropped the unit {found[0]!r}, and kept the numbers as written.")
    if scaled:
        table.notes.append("Read K, M, B and T after a number as thousands, millions and so on.")


def _plain_numbers(cells: Array, mark: str) -> Array:
    """Convert cells all at once, or raise ValueError if any needs a closer look."""
    text = "\n".join(cells)
    if "_" in text or (mark == "," and "." in text):  # Python would take 1_0 and 1.000 otherwise.
        raise ValueError
    if mark == ",":
        cells = np.array(text.replace(",", ".").split("\n"), object)
    return np.where(cells == "", "nan", cells).astype(np.float64)


def _apply_missing(table: Table, options: Options) -> None:
    """Turn the numbers that --missing names into gaps, and object to any infinity that is left."""
    codes = named_codes(options)
    for column in table.columns:
        if column.kind is not Kind.NUMBER:
            continue
        if codes:
            column.numbers = np.where(np.isin(column.numbers, codes), np.nan, column.numbers)
        if not column.problem and (infinite := np.isinf(column.numbers)).any():
            column.problem = (
                f"{table.titles([column])} is infinite in {table.where(int(infinite.argmax()))}. "
                "To read such cells as gaps, use --missing inf."
            )
