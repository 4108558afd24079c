"""Read a file, a folder or a frame as a `Dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from undula.base.data.dataset import Dataset
from undula.base.errors import Caution, InputError, note
from undula.io.files import naming_file_in_errors, read_content, read_file
from undula.io.folders import is_folder_of_series, read_folder
from undula.io.formats.frame import frame_columns, is_frame
from undula.io.labels.labelling import LabelFile, by_listed_columns, for_cutting, labelled_and_cut
from undula.io.options import Options, Purpose
from undula.io.plan import ReadPlan
from undula.io.spelling.names import chosen, folded
from undula.io.tidy import tidied


def read(
    path: str | PathLike[str] | Any, *, circular: str | Sequence[str] | None = None, **options: Any
) -> Dataset:
    r"""Read the series in a file, a folder or a data frame, as it was saved.

    What is not given is guessed, and each guess is recorded in the result's `notes`. One that
    drops or alters values is also a `Note` warning.

    Parameters
    ----------
    path : path or frame
        A table, a recording, an array, a folder whose subfolders are the classes, or a frame of
        pandas, polars or Arrow.
    circular : str or list of str, optional
        The columns that are angles, which the detectors then treat as such.
    **options
        `layout`, `columns`, `series`, `time`, `id`, `channel`, `label`, `target`, `labels`,
        `group`, `sheet`, `encoding`, `header`, `separator`, `decimal`, `date_format`, `missing`,
        `name_pattern`, `rate`, `window` and `step`.
        They mean what the commands' flags do: see `undula inspect --help`.

    Raises
    ------
    InputError
        If the input cannot be read, or can be read in two ways. It names the option to give.

    Examples
    --------
    >>> file = getfixture("tmp_path") / "pump.csv"
    >>> _ = file.write_text("Datum;Druck;Fluss\n14.01.2024;1,5;7\n13.01.2024;2,25;8\n")
    >>> data = read(file)
    >>> data.names, data.series[0].tolist()
    (['Druck', 'Fluss'], [[2.25, 1.5]])
    """
    given = Options(**options)
    given = replace(given, labels=given.labels and Path(given.labels))
    if isinstance(path, str | PathLike):
        data = read_input(Path(path), given)[1]
    elif is_frame(path):
        labels = LabelFile.of(given)
        data = read_content(frame_columns(path), for_cutting(given, labels))[1]
        data, labels = by_listed_columns(data, labels)
        data = labelled_and_cut(tidied(data, given), given, labels, in_order=True)
    else:
        raise InputError(
            f"Expected a path or a data frame, not {type(path).__name__}."
            + " Collect it first." * hasattr(path, "collect")
        )
    if circular is not None:
        names = data.channels or data.names or []
        angles = chosen(circular, names, "circular")
        data = replace(data, circular=[names[position] for position in angles])
    return _with_warnings(data)


def from_long(frame: Any, **options: Any) -> Dataset:
    """Read a frame with a row for each series and moment, in any order, as tsfresh takes it.

    This is `undula.read` with `layout="long"`. The series come in the order of their ids.

    Examples
    --------
    >>> import pandas as pd
    >>> frame = pd.DataFrame({"id": [7, 8, 7, 8], "time": [1, 0, 0, 1], "x": [2.5, 3.5, 1.5, 4.5]})
    >>> data = from_long(frame)
    >>> data.names, data.series[0].tolist()
    (['7', '8'], [[1.5, 2.5]])
    """
    return read(frame, layout="long", **options)


def read_recording(
    frame: Any,
    channels: list[str] | None = None,
    is_chunk: bool = False,
    is_by_column: bool = False,
) -> Dataset:
    """Read a frame as one series. If it has all the `channels`, only those are read."""
    content = frame_columns(frame)
    has_all = set(map(folded, channels or ["?"])) <= set(map(folded, content.names or []))
    purpose = Purpose(is_recording=True, is_by_column=is_by_column)
    options = Options(columns=channels if has_all else None, purpose=purpose)
    # With no name to go by, time runs down the rows, however many columns are numbered.
    if is_chunk or all(name.isdecimal() or not name for name in content.names or []):
        options = replace(options, layout="channels")
    data = read_content(content, options)[1]
    return _with_warnings(replace(data, channels=data.channels if len(frame.shape) == 2 else None))


def read_input(
    path: Path, options: Options, files: Sequence[Path] | None = None, plan: ReadPlan | None = None
) -> tuple[ReadPlan | None, Dataset]:
    """Read a folder, some `files` of it, or a file by its `plan`. A folder has no one plan."""
    labels = LabelFile.of(options)
    if is_folder_of_series(path := path.expanduser()):
        data = read_folder(path, options, files)
    else:
        plan, data = read_file(path, for_cutting(options, labels), plan)
        data, labels = by_listed_columns(data, labels)
        if len(data) == 1 and data.names in (None, ["column 1"]):
            data = replace(data, names=[path.name])
        elif data.names and data.spans is not None and plan.roles.values and not plan.roles.id:
            # Stretches of a recording with no name, which must not be taken for another file's.
            data = replace(data, names=[f"{path.name} {name}" for name in data.names])
    with naming_file_in_errors(path):
        data = tidied(data, options)
    return plan, labelled_and_cut(data, options, labels, in_order=files is None)


def _with_warnings(data: Dataset) -> Dataset:
    for text in data.notes:
        if isinstance(text, Caution):
            note(text)
    return data
