"""Read a file or a folder as a `Dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.io.files import blaming, read_file
from undula.io.folders import read_folder
from undula.io.labels import join_labels
from undula.io.options import Options
from undula.io.tidy import tidied, with_labels_only
from undula.io.windows import cut_windows


def read(
    path: str | PathLike[str],
    *,
    layout: str | None = None,
    columns: str | Sequence[str] | None = None,
    series: str | Sequence[str] | None = None,
    time: str | Sequence[str] | None = None,
    id: str | Sequence[str] | None = None,
    channel: str | None = None,
    label: str | None = None,
    labels: str | PathLike[str] | None = None,
    group: str | None = None,
    sheet: str | int | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    window: int | None = None,
    step: int | None = None,
) -> Dataset:
    r"""Read the series in a file or a folder, as it was saved.

    Every option is guessed unless it is given, and each guess is recorded in the result's `notes`.
    Columns are named in any letter case, by their first words, or by their position from 1.

    Parameters
    ----------
    path : path
        A table (CSV, TSV, text, Excel or Parquet), a `.ts` file, a sound file, a `.npy` or `.mat`
        array, or a folder of those, whose subfolders are the classes.
    layout : {"wide", "channels", "rows", "long"}, optional
        A series in each column; one series with a channel in each column; a series in each row;
        or rows of id, time and values.
    columns : str or list of str, optional
        The columns of values, or the variables of a `.mat` file.
    series : str or list of str, optional
        The names of the series to keep.
    time, id : str or list of str, optional
        The columns that give the time, and that tell series apart; "none" for none.
    channel, label, group : str, optional
        The columns that give each row's channel, class, and subject; "none" for none.
    labels : path, optional
        A second table, of series' names with labels or groups. `label` and `group` then name its
        columns.
    sheet : str or int, optional
        The sheet of a workbook.
    header : int, optional
        The line that holds the column names, from 1; 0 for none.
    separator, decimal : str, optional
        The character between cells, and the decimal mark.
    date_format : str, optional
        "day-first", "month-first", "year-first", or a pattern such as "%d.%m.%Y %H:%M".
    missing : str, number or list, optional
        More cells that stand for no value, such as -1. Usual codes such as -9999 are found
        unaided, unless this is "none".
    window, step : int, optional
        Cut each series into windows of this many samples, `step` apart (by default, end to end).
        A recording's windows share a group, and so a fold.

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
    keywords = {name: value for name, value in locals().items() if name not in ("path", "labels")}
    if not isinstance(path, str | PathLike):
        raise InputError(f"Expected the path of a file or folder, not {type(path).__name__}.")
    return read_input(Path(path), Options(**keywords, labels=Path(labels) if labels else None))


def read_input(
    path: Path, options: Options, whole: bool = False, files: Sequence[Path] | None = None
) -> Dataset:
    """Read a file, a folder, or some `files` of a folder.

    If `whole`, the columns of a table are the channels of one series, unless a layout is given.
    """
    path = path.expanduser()
    if path.is_dir():
        data = read_folder(path, options, whole, files)
    else:
        # Windows are cut from a recording, unless its columns have labels of their own.
        data = read_file(path, options, whole or bool(options.window and not options.labels))
        if len(data) == 1 and (data.names is None or data.names == ["column 1"]):
            data = replace(data, names=[path.name])
    data = replace(data, notes=list(dict.fromkeys(data.notes)))
    with blaming(path):
        data = tidied(data, options)
    if options.labels:
        with blaming(options.labels):
            data = join_labels(data, options.labels, options, in_order=files is None)
    if options.label == "none":
        data = replace(data, labels=None)
    elif options.labels or options.label or options.window:
        data = with_labels_only(data)
    return cut_windows(data, options.window, options.step) if options.window else data
