"""A table whose columns have been found and typed, but not yet given their parts."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.errors import InputError
from undula.io.options import several
from undula.io.spelling.names import folded, listing, natural_order


class Kind(Enum):
    """What a cell holds, or most of a column's cells."""

    EMPTY = auto()
    NUMBER = auto()
    DATE = auto()
    CLOCK = auto()
    TEXT = auto()
    LIST = auto()


class Categories(NamedTuple):
    """A column's distinct texts, and the position among them of each row's."""

    texts: list[str]
    codes: Array

    def at(self, rows: Array) -> Array:
        """Return the texts of some rows."""
        return np.array(self.texts)[self.codes[rows]]


@dataclass(eq=False)
class Column:
    """One column. `cells` are text as written, or typed if the file's format has types."""

    name: str
    kind: Kind
    cells: Array
    numbers: Floats = field(default_factory=lambda: np.empty(0))
    # Why it cannot be a signal. That is an error only if it is asked to be one.
    problem: str | None = None
    # The distinct cells, if the file gave them.
    coded: Categories | None = None

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds whole numbers and nothing else."""
        if self.kind is not Kind.NUMBER:
            return False
        parts = (self.numbers[:16], self.numbers)  # A signal mostly fails on the first few.
        return not any((np.floor(part) < part).any() for part in parts)

    @cached_property
    def categories(self) -> Categories:
        """The cells as ids or labels, in natural order."""
        distinct, codes = self.coded or _coded(self.cells)
        spelled = [as_text(cell) for cell in distinct]
        texts = sorted(set(spelled), key=natural_order)
        rank = {text: position for position, text in enumerate(texts)}
        # Small codes are quick to move, and numpy sorts those of 16 bits in linear time.
        ranks = np.array([rank[text] for text in spelled], np.min_scalar_type(len(texts)))
        return Categories(texts, ranks[codes])

    def unify_spellings(self, notes: list[str]) -> None:
        """Take labels such as "Walk", "walk" and "walk." for one, spelled as most often."""
        texts, codes = self.categories
        # Short labels may differ by case alone, as letters and genotypes do.
        keys = [folded(text).rstrip(".") if len(text) > 2 else text for text in texts]
        if len(set(keys)) == len(keys):
            return
        counts = np.bincount(codes, minlength=len(texts))
        usual = {keys[code]: code for code in np.argsort(-counts, kind="stable")[::-1]}
        rare = [text for code, text in enumerate(texts) if usual[keys[code]] != code]
        notes.append(f"Took {listing(rare)} for other spellings of commoner labels.")
        self.categories = Categories(texts, np.array([usual[key] for key in keys])[codes])

    def signal(self) -> Floats:
        """Return the numbers, or say why there are none."""
        if self.problem:
            raise InputError(self.problem)
        if self.kind not in (Kind.NUMBER, Kind.EMPTY):
            raise InputError(f"Column {self.name!r} holds no numbers.")
        return self.numbers


@dataclass(eq=False)
class Table:
    """Columns of equal length, with the line that each row came from, where that is known."""

    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    has_header: bool = True
    lines: Sequence[int] | None = None

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def where(self, row: int) -> str:
        """Refer to a row in a message."""
        return f"row {row + 1:,} of the data" if self.lines is None else f"line {self.lines[row]:,}"

    def title(self, column: Column) -> str:
        """Return a column's name or, if it has none, its position."""
        return column.name or f"column {self._positions[column] + 1}"

    def titles(self, columns: Sequence[Column]) -> str:
        """List some columns in a message."""
        return listing([self.title(column) for column in columns])

    def named(self, option: str | Sequence[str] | None, flag: str) -> list[Column]:
        """Return the columns that an option names. The word "none" names none."""
        if isinstance(option, str) and self._matches(option):  # A name may have a comma in it.
            return [self._one(option, flag)]
        if isinstance(option, str) and folded(option) == "none":
            return []
        return [self._one(name, flag) for name in several(option)]

    @cached_property
    def _positions(self) -> dict[Column, int]:
        return {column: position for position, column in enumerate(self.columns)}

    def _matches(self, name: str) -> list[Column]:
        exact = [column for column in self.columns if self.title(column) == name]
        return exact or [col for col in self.columns if folded(self.title(col)) == folded(name)]

    def _one(self, name: str, flag: str) -> Column:
        """Find a column by its name, its position from 1, or the first words of its name."""
        found = self._matches(name)
        if not found and name.isdecimal() and 1 <= int(name) <= len(self.columns):
            return self.columns[int(name) - 1]
        start = re.compile(re.escape(folded(name)) + r"\b")
        found = found or [column for column in self.columns if start.match(folded(column.name))]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{flag} {name!r} could be any of {self.titles(found)}.")
        hint = " To choose series by name, use --series." if flag == "--columns" else ""
        raise InputError(f"{flag} {name!r} is not a column: {self.titles(self.columns)}.{hint}")


def _coded(cells: Array) -> tuple[list[Any], Array]:
    """Return the distinct cells, and each cell's position among them."""
    # Ids mostly come in runs, and only the first cell of each run needs looking up.
    starts = np.flatnonzero(np.r_[True, cells[1:] != cells[:-1]])
    heads = cells[starts]
    if heads.dtype == object:
        seen = {cell: code for code, cell in enumerate(set(heads))}
        distinct, codes = list(seen), np.fromiter(map(seen.__getitem__, heads), np.int64)
    else:
        values, codes = np.unique(heads, return_inverse=True)
        distinct = values.tolist()
    small = codes.astype(np.min_scalar_type(len(distinct)))
    return distinct, np.repeat(small, np.diff(starts, append=len(cells)))


def as_text(cell: object) -> str:
    """Spell a cell as a label or id, so that the class 1 is "1" however it was stored.

    Examples
    --------
    >>> [as_text(cell) for cell in (1.0, "1.0000000e+00", "007", " walk ", np.nan)]
    ['1', '1', '007', 'walk', '']
    """
    if cell is None or (isinstance(cell, float) and np.isnan(cell)):
        return ""
    text = unicodedata.normalize("NFC", str(cell).strip())
    if re.fullmatch(r"-?\d{1,15}[.,]0+|-?\d[.,]\d+[eE]\+0+\d", text):
        return repr(float(text.replace(",", "."))).removesuffix(".0")
    return text
