"""What a person may say about how to read their input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from undula.base.errors import InputError
from undula.base.parameters import check_choice, check_count

LAYOUTS = ("wide", "channels", "rows", "long")
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class Options:
    """The keywords of `undula.read`, checked. None leaves a choice to the reader."""

    layout: str | None = None
    columns: str | Sequence[str] | None = None
    series: str | Sequence[str] | None = None
    time: str | Sequence[str] | None = None
    id: str | Sequence[str] | None = None
    channel: str | None = None
    label: str | None = None
    labels: Path | None = None
    group: str | None = None
    sheet: str | int | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    missing: str | float | Sequence[str | float] | None = None
    window: int | None = None
    step: int | None = None

    def __post_init__(self) -> None:
        if self.layout is not None:
            check_choice("--layout", self.layout, LAYOUTS)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is '.' or ',', not {self.decimal!r}.")
        mark = self.delimiter
        if mark is not None and (len(mark) != 1 or mark in '"\r\n'):
            raise InputError(f"--separator is one character, tab or space, not {self.separator!r}.")
        for name, least in (("header", 0), ("window", 2), ("step", 1)):
            if getattr(self, name) is not None:
                check_count(f"--{name}", getattr(self, name), least)
        if self.step and not self.window:
            raise InputError("--step is the distance between windows, so it needs --window.")

    @property
    def delimiter(self) -> str | None:
        """The character that `separator` names."""
        return self.separator and SEPARATOR_NAMES.get(self.separator.lower(), self.separator)

    @property
    def missing_words(self) -> frozenset[str]:
        """The cells that `missing` names, in lower case."""
        return frozenset(word.casefold() for word in several(self.missing))


def several(value: object) -> list[str]:
    """Turn an option that takes one value, several, or several between commas, into a list.

    Examples
    --------
    >>> several("Open, Close"), several(-200), several(["a, b"]), several(None)
    (['Open', 'Close'], ['-200'], ['a, b'], [])
    """
    if value is None:
        return []
    parts = value if isinstance(value, Iterable) and not isinstance(value, str) else None
    return [str(part).strip() for part in (str(value).split(",") if parts is None else parts)]
