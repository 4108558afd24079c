"""How an input is read: all that was given or guessed, frozen. Columns go by position, from 0."""

from dataclasses import dataclass, field
from datetime import tzinfo
from enum import StrEnum, auto
from typing import Any, Literal, NamedTuple

from undula.io.options import Options


class CellType(StrEnum):
    """What a cell holds, or most of a column's cells."""

    EMPTY = auto()
    NUMBER = auto()
    DATE = auto()
    CLOCK = auto()
    TEXT = auto()
    LIST = auto()


class Dialect(NamedTuple):
    """Where the cells are in a text or a sheet."""

    encoding: str | None = None
    separator: str | None = None
    header: tuple[str, ...] | None = None  # As written, to recognise repeats among the rows.
    names: tuple[str, ...] | None = None
    first_line: int = 1
    n_footer_rows: int = 0
    is_numeric_matrix: bool = False  # There is nothing but plain numbers.
    start_and_rate: tuple[float, float] | None = None  # From two rows above the data.


class ColumnPlan(NamedTuple):
    """How a column's cells are spelled. If `decimal` is empty, ambiguous numbers are refused."""

    type: CellType
    decimal: str = "."
    name: str = ""
    gap_codes: tuple[float, ...] = ()
    # For DuckDB to convert a large file's column as it scans: the kind of plain number, or the
    # strptime patterns of dates. With neither, the column is fetched as text.
    plain: Literal["", "whole", "fraction"] = ""
    patterns: tuple[str, ...] = ()


class TimePlan(NamedTuple):
    """How the time of each row is spelled. A second column after a date is the time of day.

    The forms are "dates" (text or stamps), "digits" (20240131), "calendar" (columns of year, month
    and so on), "clock" (times of day), "count" (ticks since `origin`), "numbers" (kept as they are)
    and "unread" (in a stream, text that is shown but not parsed).
    """

    columns: tuple[int, ...]
    form: Literal["dates", "digits", "calendar", "clock", "count", "numbers", "unread"]
    date_format: str = ""  # An order, such as day-first, or a pattern.
    origin: str = ""  # When a count starts. With no columns, the count is the row number.
    per_second: float = 1  # Ticks of a count, or of numbers. For a clock such as 9.30, 0.01.
    clock_digits: int = 0  # Digits after the hour in a numeric time of day: 2 for 1430.
    per_hour: int = 1  # Periods in an hour, where the time of day is the number of a period.
    may_wrap: bool = False  # The time is a counter that may overflow.
    zone: tzinfo | None = None  # If the format keeps it apart from the stamps.

    @property
    def unit(self) -> float:
        """The seconds in one unit of the times that are read, if they stay numbers."""
        return 1 / self.per_second if self.form == "numbers" else 1.0


class Roles(NamedTuple):
    """The columns in each role, other than the time."""

    values: tuple[int, ...] = ()
    id: tuple[int, ...] = ()
    channel: int | None = None
    label: int | None = None
    group: int | None = None
    target: int | None = None


@dataclass(frozen=True)
class ReadPlan:
    """All that `apply` needs, so that a file, its parts, a stream and a frame read alike.

    Attributes
    ----------
    options : Options
        What was given. The rest was guessed, and `notes` say why.
    gap_words : tuple of str
        Cells that stand for no value, besides the usual ones.
    column_times : tuple
        Where time runs along a row, the time of each column of values. In the layout "rows" these
        are the series' times; otherwise they are offsets from the row's own time.
    """

    options: Options
    dialect: Dialect = field(default_factory=Dialect)
    columns: tuple[ColumnPlan, ...] = ()
    gap_words: tuple[str, ...] = ()
    time: TimePlan | None = None
    roles: Roles = field(default_factory=Roles)
    layout: str = ""
    column_times: tuple[Any, ...] = ()
    notes: tuple[str, ...] = ()
    format: str = ""
