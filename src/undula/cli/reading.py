"""The reading flags that the commands share, and reading DATA by them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from undula.base.data.dataset import Dataset
from undula.base.errors import InputError, note
from undula.io.options import Options, Purpose


@Parameter(name="*", group="Reading", allow_leading_hyphen=True)
@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    """The reading options, as flags."""

    purpose: Annotated[Purpose, Parameter(parse=False)] = field(default_factory=Purpose)


def read_many(path: Path, options: Options) -> Dataset:
    """Read a collection, and show its notes."""
    from undula.io.read import read_input

    data = read_input(path, options)[1]
    for text in data.notes:
        note(text)
    return data


def read_one(path: Path, options: Options) -> Dataset:
    """Read one series, whose channels are a table's value columns, and show its notes."""
    from undula.convert import as_one_series
    from undula.io.spelling.names import listing

    data = read_many(path, options.wanted(is_recording=options.series is None))
    if len(data) > 1 and data.layout != "wide":
        names = data.names or [str(index) for index in range(len(data))]
        raise InputError(
            f"{path} holds {len(data):,} series, and this needs one. Choose it with --series: "
            f"{listing(names)}."
        )
    return as_one_series(data)
