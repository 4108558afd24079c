"""Give series the labels that are kept apart from them, and cut them into any windows."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array
from undula.base.data.channels import each_column
from undula.base.data.dataset import Dataset
from undula.base.data.rates import at_step, common_step, fast_enough
from undula.base.data.windows import cut_windows
from undula.base.errors import Caution, InputError
from undula.io.files import naming_file_in_errors
from undula.io.labels.by_name import join_labels, name_column, text_grid
from undula.io.labels.file_names import label_by_names
from undula.io.labels.intervals import Intervals, find_intervals, interval_stretches
from undula.io.labels.stretches import annotated_stretches, cut_stretches
from undula.io.labels.targets import (
    as_targets,
    split_off_targets,
    window_targets,
    with_last_targets,
)
from undula.io.options import Options
from undula.io.spelling.names import is_channel_name, is_label_name
from undula.io.tidy import with_labels_only


class LabelFile(NamedTuple):
    """The file that --labels names: its cells, and its intervals if it has any."""

    path: Path
    grid: Array
    intervals: Intervals | None

    @staticmethod
    def of(options: Options) -> "LabelFile | None":
        """Read it, if there is one."""
        if not options.labels:
            return None
        with naming_file_in_errors(options.labels):
            grid = text_grid(options.labels, options)
            return LabelFile(options.labels, grid, find_intervals(grid, _as_label(options)))


def for_cutting(options: Options, labels: LabelFile | None) -> Options:
    """Read a table as one recording if intervals or windows are to be cut from it.

    With a file of labels by name, its columns stay separate series, which that file labels.
    """
    is_cut = labels.intervals if labels else options.window
    return options.wanted(is_recording=True) if is_cut else options


def by_listed_columns(data: Dataset, labels: LabelFile | None) -> tuple[Dataset, LabelFile | None]:
    """Split a recording into its channels, if a file of intervals names those as its series.

    With one row for each of them, its starts and ends only say when each one ran.
    """
    names = data.channels or []
    if not (labels and labels.intervals and len(data) == 1 and len(names) > 1):
        return data, labels
    key, spelling = name_column(labels.grid, names)
    if key is None:
        return data, labels
    column, wanted = labels.intervals.table.columns[key], set(map(spelling, names))
    listed = [name for name in map(spelling, column.cells) if name in wanted]
    is_listing = len(listed) == len(set(listed)) > len(names) / 2
    # A column of channels or labels may say where in the recording an event was seen.
    is_remark = is_channel_name(column.name) or is_label_name(column.name)
    if not is_listing and (is_remark or len(listed) < len(column)):
        return data, labels
    data = replace(each_column(data), notes=data.notes, starts=np.zeros(len(names), np.int64))
    return data, labels._replace(intervals=None) if is_listing else labels


def labelled_and_cut(
    data: Dataset, options: Options, labels: LabelFile | None, in_order: bool
) -> Dataset:
    """Attach labels and targets, resample, and cut any intervals and windows.

    `in_order` says that `data` is the whole input, so that a list of labels with no names can be
    matched by position.
    """
    data, stretches = replace(data, notes=list(dict.fromkeys(data.notes))), []
    if options.step and not options.window:
        raise InputError("--step is the distance between windows, so it needs --window.")
    if options.name_pattern:
        data = label_by_names(data, options.name_pattern)
    if labels:
        data, options = replace(data, target=options.target or data.target), _as_label(options)
        with naming_file_in_errors(labels.path):
            if labels.intervals and options.label != "none":
                stretches = interval_stretches(data, labels.intervals, options)
            if not stretches and not (labels.intervals and options.label == "none"):
                data = join_labels(data, labels.grid, options, in_order)
    elif options.window and options.purpose.uses_annotations and data.labels is None:
        stretches = [] if options.label or options.target else annotated_stretches(data)
    target = data.target or options.target
    step = 1 / options.rate if options.rate else None
    if not step and options.window and not options.purpose.keeps_rates:
        step = common_step(data, data.axes())
    if stretches:
        data = cut_stretches(data, stretches, options.window, step)
    if options.label == "none" and not options.target:
        data = replace(data, labels=None, target=None)
    elif target and data.labels is not None:
        data = as_targets(data, target)
    elif labels or options.label or options.window:
        data = with_labels_only(data)
    if step:
        data = fast_enough(data, step)
    data, targets = split_off_targets(data, options)
    if options.window and data.layout != "marks":
        to_end = bool(options.purpose.model_target)  # To a regressor the newest rows matter most.
        windows, sources = cut_windows(data, options.window, options.step, step, to_end)
        if targets is None:
            return windows
        ends = np.asarray(windows.spans)[:, 1] - data.first_rows[sources]
        windows = replace(windows, labels=window_targets(targets, sources, ends))
        return as_targets(windows, str(data.target))
    if targets is not None:
        data = as_targets(with_last_targets(data, targets), str(data.target))
    if step:
        data, resampled = at_step(data, data.axes(), step)
        data.notes.extend(map(Caution, resampled))
    return data


def _as_label(options: Options) -> Options:
    """In a file of labels, a target's column is found as a label's is."""
    return replace(options, label=options.target, target=None) if options.target else options
