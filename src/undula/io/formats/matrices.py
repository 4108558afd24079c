"""Read a variable of two or three dimensions, with the labels and times that lie beside it."""

from dataclasses import replace

import numpy as np

from undula.base.arrays import Array
from undula.base.data.dataset import Dataset
from undula.base.limits import MAX_COLUMNS, check_limit
from undula.io.formats.content import Columns
from undula.io.formats.shapes import (
    LONGER_SIDE,
    array_content,
    as_cases,
    as_column,
    time_last,
    with_channels,
)
from undula.io.formats.variable import Variable, find_vector
from undula.io.options import Options
from undula.io.spelling.names import as_text, is_group_name, is_label_name, words

_FEW_CHANNELS = 16


def matrix_content(
    main: Variable,
    beside: list[Variable],
    time: Variable | None,
    is_named: bool,
    has_rate: bool,
    options: Options,
    notes: list[str],
) -> tuple[Columns | Dataset, list[Variable]]:
    """Return an array of two or more dimensions with its labels, and the variables used.

    `beside` holds the vectors in the same group, and `is_named` says that --columns chose `main`.
    """

    def own(name: str) -> str:  # y_train goes with X_train.
        return " ".join(word for word in words(name) if word not in words(main.name))

    def is_label(name: str) -> bool:
        return own(name) == "y" or is_label_name(own(name))

    array, layout = main.read(), options.layout
    sizes = main.shape[: 2 if array.ndim == 2 else 1]
    wanted = replace(options, label=options.target or options.label, target=None)
    if options.labels:  # These options then name that file's columns.
        wanted = replace(options, label=None, group=None)
    # Even labels that are not wanted tell which way the array lies.
    option = None if wanted.label == "none" else wanted.label
    label = find_vector(beside, sizes, option, "--label", is_label)
    if array.ndim > 3 or (array.ndim == 2 and not (label or time or is_named or has_rate)):
        return array_content(array, options, notes), [main]
    if array.ndim == 2:
        if label and not layout and not (time and time.size == label.size):
            array = array if len(array) == label.size else array.T
            layout = "channels" if _labels_are_per_sample(main, array, label.read()) else "rows"
            subject = "series" if layout == "rows" else "sample"
            notes.append(f"Took {label.path!r} for a label of each {subject} (--layout).")
        elif time and layout != "rows":
            array = array if len(array) == time.size else array.T
        elif not layout:
            array = time_last(array).T
            notes.append(LONGER_SIDE)
        # Time now runs down the rows, unless each row is a series.
        vectors = [one for one in (time, label) if one and one.size == len(array)]
        vectors = [one for one in vectors if one is time or options.label != "none"]
        if layout != "rows" and vectors and not is_named:
            check_limit(array.shape[1], MAX_COLUMNS, "columns")
            names = [f"{main.name} ({at + 1})" for at in range(array.shape[1])]
            cells = [*as_column(array.T), *(as_column(one.read()) for one in vectors)]
            return Columns(names + [one.name for one in vectors], cells, notes), [main, *vectors]
        is_one = layout == "channels" or (not layout and (has_rate or options.purpose.is_recording))
        array = array.T[None] if is_one else (array if layout == "rows" else array.T)[:, None]
    data, used = as_cases(array, notes), [main]
    group = find_vector(
        beside, (len(data),), wanted.group, "--group", lambda n: is_group_name(own(n))
    )
    for part, one in (("labels", label), ("groups", group)):
        if one and one.size == len(data):
            texts = np.array([as_text(cell) for cell in as_column(one.read()).tolist()])
            data, used = replace(data, **{part: texts}), [*used, one]  # type: ignore[arg-type]
    return data if is_named else with_channels(data, options), used


def _labels_are_per_sample(main: Variable, rows: Array, labels: Array) -> bool:
    """Tell whether labels are of the samples of one recording, and not of a series per row."""
    runs = 1 + np.count_nonzero(labels[1:] != labels[:-1])
    # Cases are shuffled, or sorted by class. Only in a recording do long runs come back.
    labels_recur = len(np.unique(labels)) < runs < len(labels) / 10
    return "x" not in words(main.name) and bool(labels_recur or rows.shape[1] <= _FEW_CHANNELS)
