"""Read one file or frame: guess its plan unless it has one, and follow that."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from undula.base.data.dataset import Dataset
from undula.base.errors import InputError
from undula.io.apply.cells import load_columns
from undula.io.apply.numbers import gap_notes, typed_table, without_codes
from undula.io.apply.series import table_series
from undula.io.formats.content import Content
from undula.io.formats.registry import opened
from undula.io.guess.cells import guess_cells
from undula.io.guess.gaps import guess_gap_codes
from undula.io.guess.orientation import FEW_CHANNELS
from undula.io.guess.table import guess_plan
from undula.io.options import Options
from undula.io.plan import CellType, ColumnPlan, ReadPlan


def read_file(
    path: Path, options: Options, plan: ReadPlan | None = None
) -> tuple[ReadPlan, Dataset]:
    """Return a file's plan and its series."""
    with naming_file_in_errors(path), opened(path, options) as (form, content):
        plan, data = read_content(content, options, plan, path.name)
    return replace(plan, format=form.name), data


def read_content(
    content: Content, options: Options, plan: ReadPlan | None = None, name: str = ""
) -> tuple[ReadPlan, Dataset]:
    """Return the plan and the series of what a format made of its input."""
    if isinstance(content, Dataset):
        plan = plan or recording_plan(content, options)
        return plan, _without_codes(content, plan)
    if plan:
        table = typed_table(load_columns(content, plan), plan.columns)
    else:
        plan, table = guess_cells(content, options)
        plan = guess_plan(plan, table, name)
    data = table_series(table, plan)
    # Where one recording is wanted, a few long rows with no header or labels are its channels.
    is_unlabelled_matrix = data.layout == "rows" and data.labels is None and not table.has_header
    if (
        is_unlabelled_matrix
        and options.purpose.is_recording
        and not options.layout
        and 1 < len(data) <= FEW_CHANNELS
    ):
        notes = [text.replace("row as a series", "row as a channel") for text in data.notes]
        data = Dataset(
            [np.vstack(data.series)], channels=data.names, notes=notes, layout="channels"
        )
    return plan, data


def recording_plan(data: Dataset, options: Options, is_sample: bool = False) -> ReadPlan:
    """Return the plan of a format that knows its own layout: only gap codes are guessed."""
    if len({len(values) for values in data.series}) > 1:
        raise InputError("Its series differ in their number of channels.")
    notes: list[str] = []
    pooled = np.hstack(data.series) if len(data) > 1 else data.series[0]
    codes = guess_gap_codes(list(pooled), options, notes, is_sample)
    columns = tuple(ColumnPlan(CellType.NUMBER, gap_codes=own) for own in codes)
    return ReadPlan(options, columns=columns, layout=data.layout or "", notes=tuple(notes))


def _without_codes(data: Dataset, plan: ReadPlan) -> Dataset:
    counts, named = Counter[str](), plan.options.missing_numbers
    series = data.series
    if named or any(column.gap_codes for column in plan.columns):
        codes = [column.gap_codes + named for column in plan.columns]
        series = [
            np.array([without_codes(*pair, counts) for pair in zip(x, codes, strict=True)])
            for x in series
        ]
    notes = [*data.notes, *plan.notes, *gap_notes(counts, [f"{code:g}" for code in named])]
    return replace(data, series=series, notes=notes)


@contextmanager
def naming_file_in_errors(path: Path) -> Iterator[None]:
    """Put a file's name before the message of any refusal within the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
