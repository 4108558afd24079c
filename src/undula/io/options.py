"""What a person may say about how to read their input: keywords in Python, flags in a command."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, get_args

from undula.base.errors import InputError
from undula.base.parameters import check_choice, check_count, check_positive
from undula.io.spelling.names import several
from undula.io.spelling.numbers import is_plain

Layout = Literal["wide", "channels", "rows", "long"]
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class Purpose(NamedTuple):
    """What the series are wanted for. The caller says this, and it has no flags."""

    is_recording: bool = False  # One series is wanted, so columns are channels by default.
    uses_annotations: bool = True  # With `window`, a recording's annotations serve as labels.
    is_by_column: bool = False  # Each named column is a series, even one with no values.
    keeps_rates: bool = False  # Do not resample recordings to the lowest rate among them.
    model_target: str | None = None  # What a regressor predicts: any such column is left out.


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read the input. What is not given is guessed.

    Parameters
    ----------
    layout
        A series a column; a channel a column; a series a row; or rows of id, time and values.
    columns
        The columns, channels or variables to read: by name, position or a pattern with *.
    series
        The series to keep, by name.
    time
        The time column, or a date and a clock column; none keeps the order of the rows.
    id
        The column or columns that tell series apart.
    channel
        The column that names each row's channel.
    label
        The column of labels.
    target
        The column of a number to predict. A series or a window takes it from its last row.
    labels
        A second file, of labels or groups: for series by name, or for intervals of them.
    group
        The column of subjects or recordings, each of which stays in one fold.
    sheet
        The sheet of a workbook, by name or position.
    encoding
        The encoding of text that is not UTF-8, UTF-16 or Windows-1252, such as cp1251.
    header
        The line that holds the column names; 0 for none.
    separator
        The character between cells, or tab or space.
    decimal
        The decimal mark: . or ,
    date_format
        day-first, month-first, year-first, or a pattern such as %d.%m.%Y.
    missing
        More cells that stand for no value; none keeps -9999 and the like as values.
    name_pattern
        What the files' names say, such as {label}_{subject}_*.
    rate
        Resample to so many samples a second. Series that are slower are left out.
    window
        Cut each series into windows of this many samples.
    step
        Samples from one window's start to the next; by default, its length.
    """

    layout: Layout | None = None
    columns: str | Sequence[str] | None = None
    series: str | Sequence[str] | None = None
    time: str | Sequence[str] | None = None
    id: str | Sequence[str] | None = None
    channel: str | None = None
    label: str | None = None
    target: str | None = None
    labels: Path | None = None
    group: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    missing: str | Sequence[str] | None = None
    name_pattern: str | None = None
    rate: float | None = None
    window: int | None = None
    step: int | None = None
    purpose: Purpose = field(default_factory=Purpose)

    def __post_init__(self) -> None:
        if self.target is not None and self.label not in (None, "none"):
            raise InputError("Give --label for classes or --target for a number, but not both.")
        if self.layout is not None:
            check_choice("--layout", self.layout, get_args(Layout))
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is '.' or ',', not {self.decimal!r}.")
        mark = self.delimiter
        if mark is not None and (len(mark) != 1 or mark in '"\r\n'):
            raise InputError(f"--separator is one character, tab or space, not {self.separator!r}.")
        for name, least in (("header", 0), ("window", 2), ("step", 1)):
            if getattr(self, name) is not None:
                check_count(f"--{name}", getattr(self, name), least)
        if self.rate is not None:
            check_positive("--rate", self.rate)
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise InputError(f"--encoding {self.encoding!r} is not an encoding.") from None

    def wanted(self, **purpose: Any) -> Self:
        """Return these options with some fields of their `Purpose` set."""
        return replace(self, purpose=self.purpose._replace(**purpose))

    @property
    def delimiter(self) -> str | None:
        """The character that `separator` names."""
        return self.separator and _SEPARATOR_NAMES.get(self.separator.lower(), self.separator)

    @property
    def missing_words(self) -> tuple[str, ...]:
        """The cells that `missing` names, in lower case."""
        return tuple(word.casefold() for word in several(self.missing))

    @property
    def missing_numbers(self) -> tuple[float, ...]:
        """The numbers among those cells. "inf" stands for -inf too."""
        words = [re.sub(r"(?<=\d),(?=\d)", ".", word) for word in self.missing_words]
        return tuple(float(word) for word in words + ["-inf"] * ("inf" in words) if is_plain(word))
