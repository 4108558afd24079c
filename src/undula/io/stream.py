"""Read a table line by line as it arrives, by the rules that its first lines settle."""

import math
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from undula.base.errors import InputError, note
from undula.io.options import Options
from undula.io.spelling.missing_codes import code_note, is_code, named_codes, suspected_codes
from undula.io.spelling.numbers import decimal_mark, parse_number
from undula.io.tables.cells import typed_table
from undula.io.tables.delimited import ONE_COLUMN, Row, find_separator, split_rows
from undula.io.tables.locate import aligned_names, find_outline
from undula.io.tables.parts import find_keys, find_signals, find_tags
from undula.io.tables.table import Table
from undula.io.tables.time_column import guess_time_columns

# A new monitor raises no alarm within so many rows. One that is already running should not wait.
_ENOUGH_ROWS = 20
_FEWEST_ROWS = 5
_MOST_LINES = 300
_JUDGED_VALUES = 1000


class LineFormat:
    """How the lines of a stream are laid out.

    Parameters
    ----------
    opening : list of str
        The first lines, with their line ends.
    options : Options
        What the user said about the table.
    header : list of str, optional
        Column names to assume if the stream has none and is as wide.
    channels : list of str, optional
        The columns to read if the stream has them all and `options` names none.

    Attributes
    ----------
    first_line : int
        The line, counted from 1, where the data start.
    n_rows, n_channels : int
        How many rows of data the opening holds, and how many values each gives.
    channels : list of str or None
        The names of those values.
    titles : list of str
        What to call them in messages, even if they have no names.
    notes : list of str
        What was guessed.

    Examples
    --------
    >>> lines = LineFormat(["time;flow", "10:00;1,5", "10:01;1,7"], Options())
    >>> lines.channels, lines.read("10:02;2,25")
    (['flow'], ('10:02', [2.25]))
    """

    def __init__(
        self,
        opening: list[str],
        options: Options,
        header: list[str] | None = None,
        channels: list[str] | None = None,
    ) -> None:
        self.notes: list[str] = []
        self._separator = find_separator("\n".join(map(str.rstrip, opening)), options)
        table = self._opening_table(opening, options, header)
        if options.columns is None and channels and set(channels) <= set(_titles(table)):
            options = replace(options, columns=channels)
        guessed = options.time is None
        clock = guess_time_columns(table) if guessed else table.named(options.time, "--time")
        tags = find_tags(table, options, clock)
        for key in filter(None, [*find_keys(table, options, tags, None), tags.channel]):
            if key not in clock and len(key.categories.texts) > 1:
                raise InputError(
                    f"{table.titles([key])} says that the lines are of several series. Give each "
                    "a column or a monitor of its own."
                )
        signals = find_signals(table, options, clock)
        names = self.titles = [table.title(column) for column in signals]
        self.channels = names if table.has_header and len(set(names)) == len(names) else None
        self.n_rows, self.n_channels = len(table), len(signals)
        self.notes.append(f"Watching {table.titles(signals)} (--columns).")

        self._width = len(table.columns)
        self._clock = [table.columns.index(column) for column in clock]
        self._signals = [table.columns.index(column) for column in signals]
        self._missing_words, self._missing_codes = options.missing_words, named_codes(options)
        self._found_codes: set[tuple[int, float]] = set()
        self._suspects = suspected_codes(options)
        self._recent = {
            position: deque(column.numbers, _JUDGED_VALUES)
            for position, column in zip(self._signals, signals, strict=True)
        }
        self._marks = {
            position: options.decimal or next(filter(None, map(decimal_mark, column.cells)), None)
            for position, column in zip(self._signals, signals, strict=True)
        }

    def read(self, line: str) -> tuple[str | None, list[float]] | None:
        """Return a line's time stamp as written and its values, or None if it is blank.

        Raise ValueError, with the reason, if it is not a row of the table.
        """
        cells = self._cells(line)
        if not cells:
            return None
        if len(cells) < self._width or any(cells[self._width :]):
            raise ValueError(f"it has {len(cells)} cell(s), not {self._width}")
        values = [self._number(position, cells[position]) for position in self._signals]
        return " ".join(cells[position] for position in self._clock) or None, values

    def _cells(self, line: str) -> list[str]:
        if self._separator == ONE_COLUMN and not line.strip():
            return [""]  # In a lone column, that is how a missing value looks.
        try:
            return next((row.cells for row in split_rows(line, self._separator)), [])
        except InputError:
            return [line]

    def _opening_table(
        self, opening: list[str], options: Options, header: list[str] | None
    ) -> Table:
        # Lines are split one by one, so that a stray quote spoils only its own.
        rows = [Row(line, self._cells(text)) for line, text in enumerate(opening, 1)]
        rows = [row for row in rows if any(row.cells)]
        outline = find_outline(rows, options, self.notes)
        body = rows[outline.start :]
        if not body:
            raise InputError("There are no rows of data.")
        self.first_line = body[0].line
        width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
        body = [row for row in body if len(row.cells) == width and row.cells != outline.names]
        names = aligned_names(outline.names, body)
        names = names or (header if header and len(header) == width else None)
        columns = list(np.array([row.cells for row in body], object).T)
        padded = names and [*names, *[""] * width]
        return typed_table(padded, columns, options, self.notes, None, self._separator)

    def _number(self, position: int, text: str) -> float:
        if text.casefold() in self._missing_words:
            return math.nan
        mark = self._marks[position] = self._marks[position] or decimal_mark(text)
        # Until a cell settles it, a bare comma is a decimal mark unless it is also the separator.
        is_comma = self._separator != "," and "," in text
        value = parse_number(text, mark or ("," if is_comma else "."))
        if value in self._missing_codes:
            return math.nan
        if math.isinf(value):
            raise ValueError(f"{text!r} is infinite")
        return math.nan if self._stands_for_none(position, value) else value

    def _stands_for_none(self, position: int, value: float) -> bool:
        """Judge a number such as -9999 by the values before it. Once a code, it stays one."""
        if (position, value) in self._found_codes:
            return True
        self._recent[position].append(value)
        if value not in self._suspects or not is_code(value, np.array(self._recent[position])):
            return False
        self._found_codes.add((position, value))
        note(code_note(value))
        return True


def settle_format(
    lines: Iterator[str],
    options: Options,
    header: list[str] | None,
    channels: list[str] | None,
    n_channels: int,
) -> tuple[list[str], LineFormat | None]:
    """Take as few lines as settle the format, and return them with it; None if all are blank.

    A few will do if they give the `n_channels` that are expected. See `LineFormat` for the rest.
    """
    opening: list[str] = []
    for line in lines:
        opening.append(line)
        if len(opening) >= _MOST_LINES:
            break
        with suppress(InputError):  # So far there may be only titles.
            layout = LineFormat(opening, options, header, channels)
            if layout.n_rows >= (_FEWEST_ROWS if layout.n_channels == n_channels else _ENOUGH_ROWS):
                return opening, layout
            continue
        if sum(map(_is_numeric, opening)) >= _ENOUGH_ROWS:
            break
    if len(opening) < _MOST_LINES and not "".join(opening).strip():
        return opening, None
    return opening, LineFormat(opening, options, header, channels)


def _is_numeric(line: str) -> bool:
    return sum(map(str.isdigit, line)) > sum(map(str.isalpha, line))


def _titles(table: Table) -> list[str]:
    return [table.title(column) for column in table.columns]
