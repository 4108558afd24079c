"""Read a folder: a file is a series, or a part of a collection, and a subfolder is a class."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from undula.base.arrays import Array
from undula.base.data.channels import match_channels
from undula.base.data.dataset import Dataset
from undula.base.data.rates import at_step
from undula.base.errors import Caution, InputError
from undula.base.limits import MAX_SERIES, check_limit
from undula.base.progress import observer
from undula.io.files import naming_file_in_errors, read_file
from undula.io.formats.parquet import partitions
from undula.io.formats.registry import without_companions
from undula.io.formats.sound import mixed_down
from undula.io.options import Options
from undula.io.spelling.names import listing, natural_order

_STRAY_NAME = re.compile(
    r"[.~].*|_(SUCCESS|.*metadata|.*\.json)|thumbs\.db"
    r"|(read_?me|licen[cs]e|copying|changelog|citation|notes?|description|info|sha\d*sums|md5sums)"
    r"(\.\w+)?|(labels?|metadata|annotations?|classes)\.\w+"
    r"|.*\.(md|rst|pdf|docx?|rtf|html?|png|jpe?g|gif|svg|py|m|r|sh|ipynb|json|ya?ml|toml|ini|xml"
    r"|bak|crc|zip|undula)",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"\..*|__MACOSX|__pycache__")
_SPLIT_FILE = re.compile(r"(.*)(?:^|[-_.])(?:train|test)(?:ing)?([-_.].*|$)", re.IGNORECASE)
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}


def is_folder_of_series(path: Path) -> bool:
    """Tell whether a path is a folder, other than one that is a single table in partitions."""
    return path.is_dir() and not partitions(path)


def series_files(folder: Path, labels: Path | None = None) -> list[Path]:
    """Return the files of a folder that hold series, in the order in which they are read."""
    return _series_and_skipped_files(folder, labels)[0]


def read_folder(folder: Path, options: Options, files: Sequence[Path] | None) -> Dataset:
    """Return the series of all a folder's files, or of some, end to end."""
    notes = []
    if files is None:
        files, strays = _series_and_skipped_files(folder, options.labels)
        if strays:
            skipped = [stray.relative_to(folder).as_posix() for stray in strays]
            hint = " To use a file of labels, name it with --labels." * (
                "label" in "".join(skipped)
            )
            notes.append(f"Skipped {listing(skipped)}.{hint}")
        if len(files) == 1 and files[0].parent == folder:
            only = read_file(files[0], options)[1]
            if len(only) > 1:
                return replace(only, notes=notes + only.notes)
    if not files:
        raise InputError(f"{folder} holds no files of series.")
    parts = []
    with observer().task("Reading", len(files)) as advance:
        for file in files:
            part = read_file(file, options.wanted(is_recording=True))[1]
            parts.append(_named_by_path(part, file.relative_to(folder), options))
            advance(1)
    if not all(part.layout == "sound" and part.lengths[0] > 1 for part in parts):
        return _joined(parts, files, notes)
    data = _joined(mixed_down(parts, notes), files, notes)
    steps = {float(times[1]) for times in data.times or []}
    if len(steps) > 1 and not (options.rate or options.purpose.keeps_rates):
        # Resample to the lowest rate. Upsampled sounds would lack the top band, and a classifier
        # could learn that in place of the class.
        data, resampled = at_step(data, data.axes(), max(steps))
        data.notes.extend(map(Caution, resampled))
    return data


def _series_and_skipped_files(folder: Path, labels: Path | None) -> tuple[list[Path], list[Path]]:
    """Return the files that hold series, and those to skip, such as READMEs."""
    files, strays = [], []
    seen = set()
    for parent, children, names in os.walk(folder, followlinks=True, onerror=_raise_input_error):
        if (real := Path(parent).resolve()) in seen:  # A link back to a folder above.
            children.clear()
            continue
        seen.add(real)
        children[:] = sorted(name for name in children if not _HIDDEN.fullmatch(name))
        strays += [Path(parent, name) for name in names if _STRAY_NAME.fullmatch(name)]
        files += [Path(parent, name) for name in names if not _STRAY_NAME.fullmatch(name)]
        check_limit(len(files), MAX_SERIES, "files")
    if labels:
        files = [file for file in files if file.name != labels.name or not file.samefile(labels)]
        strays = [stray for stray in strays if stray.name != labels.name]
    if any(file.parent != folder for file in files):
        loose = [file for file in files if file.parent == folder]
        if 2 * len(loose) > len(files):
            raise InputError(
                f"{folder} has files both in it and in its subfolders. Put each in the folder of "
                "its class, or none."
            )
        strays += loose
        files = [file for file in files if file.parent != folder]
    tops = {file.relative_to(folder).parts[0] for file in files if file.parent != folder}
    if tops and {name.casefold() for name in tops} <= _SPLITS:
        raise InputError(f"{folder} holds the splits {listing(sorted(tops))}: name one of them.")
    if not tops and len(files) > 1 and _are_splits([file.stem for file in files]):
        splits = listing(sorted(file.name for file in files))
        raise InputError(f"{folder} holds the splits {splits}: name one of them.")
    return sorted(without_companions(files), key=_path_order), sorted(strays)


def _are_splits(stems: list[str]) -> bool:
    """Tell whether two files are named alike, but for "train" in one and "test" in the other."""
    matches = filter(None, map(_SPLIT_FILE.fullmatch, set(map(str.casefold, stems))))
    counts = Counter(match.groups() for match in matches)
    return max(counts.values(), default=0) > 1


def _raise_input_error(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}.") from error


def _path_order(path: Path) -> list[list[str]]:
    return [natural_order(part) for part in path.parts]


def _named_by_path(part: Dataset, place: Path, options: Options) -> Dataset:
    """Name a file's series after it, and label them by its folder."""
    file, folders = place.as_posix(), place.parts[:-1]
    labels, groups, names = part.labels, part.groups, part.names
    if labels is not None and folders and options.group != "none":
        # If a file has its own labels, its folder is the subject recorded, and not a class.
        is_class = set(labels.tolist()) == {folders[0]}
        if not is_class and groups is None:
            groups = np.full(len(part), folders[0])
            part.notes.append("Took the folders for groups (--group none).")
    if part.target and folders and groups is None and options.group != "none":
        groups = np.full(len(part), folders[0])
        part.notes.append("Took the folders for groups (--group none).")
    if labels is None and folders and not part.target:
        labels = np.full(len(part), folders[0])
    is_one = len(part) == 1 and not (names and place.suffix.lower() == ".parquet")
    if is_one or part.layout in ("channels", "wide", "array"):
        inner = names or [str(index) for index in range(len(part))]
        names = [file] if len(part) == 1 else [f"{file}/{name}" for name in inner]
        if groups is None and part.layout == "channels" and part.labels is not None:
            groups = np.full(len(part), file)  # Its stretches are of one recording.
    elif names is None:
        names = [f"{file}/{index}" for index in range(len(part))]
    if groups is None and len(folders) > 1 and options.group != "none":
        groups = np.full(len(part), folders[1])
        part.notes.append("Took the folders within each class for groups (--group none).")
    return replace(part, labels=labels, groups=groups, names=names)


def _joined(parts: list[Dataset], files: Sequence[Path], notes: list[str]) -> Dataset:
    """Concatenate the files' datasets, with their channels matched by name."""
    first = next((part for part in parts if part.channels), parts[0])
    for position, part in enumerate(parts):
        with naming_file_in_errors(files[position]):
            parts[position] = _with_channels_of(first, part)
    names = [name for part in parts for name in part.names or []]
    if len(set(names)) < len(names):
        names = _qualified_names(parts, files, notes)
    # Notes that differ only in their figures or examples are said once.
    examples: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for note in (note for part in parts for note in dict.fromkeys(part.notes)):
        counts[examples.setdefault(re.sub(r"'[^']*\d[^']*'|\d[\d,.:\- ]*", "", note), note)] += 1
    for note, count in counts.items():
        told = (
            f"In {count:,} of {len(parts):,} files, for example: {note}" if len(parts) > 1 else note
        )
        notes.append(type(note)(told))
    timed = [times for part in parts if (times := part.times_in(first.time_unit))]
    is_timed = len(timed) == len(parts) and len({t[0].dtype.kind == "M" for t in timed}) == 1
    marks = [own for part in parts for own in part.annotations or [[]] * len(part)]
    return Dataset(
        [values for part in parts for values in part.series],
        labels=_concatenated([part.labels for part in parts], files, "labels"),
        groups=_concatenated([part.groups for part in parts], files, "groups"),
        names=names,
        channels=first.channels,
        times=[stamps for times in timed for stamps in times] if is_timed else None,
        notes=notes,
        layout="folder",
        zone=first.zone if is_timed and len({str(part.zone) for part in parts}) == 1 else None,
        spans=np.vstack([_spans(part) for part in parts])
        if any(x.spans is not None for x in parts)
        else None,
        annotations=marks if any(marks) else None,
        target=first.target,
        time_unit=first.time_unit,
    )


def _spans(part: Dataset) -> Array:
    return part.lengths[:, None] * [0, 1] if part.spans is None else part.spans


def _with_channels_of(first: Dataset, part: Dataset) -> Dataset:
    try:
        return match_channels(part, first.n_channels, first.channels)
    except InputError:
        own, usual = (
            listing(one.channels) if one.channels else one.n_channels for one in (part, first)
        )
        raise InputError(
            f"Its channels ({own}) are not those of {first.mention(0)} ({usual}). Choose some "
            "that every file has with --columns."
        ) from None


def _qualified_names(parts: list[Dataset], files: Sequence[Path], notes: list[str]) -> list[str]:
    """Prefix each series' name with its file's path, to make the names unique."""
    notes.append("Some names are in several files: read each file's as a series of its own.")
    pairs = zip(parts, files, strict=True)
    root = os.path.commonpath(files) if len(files) > 1 else files[0].parent
    return [
        f"{file.relative_to(root).as_posix()}/{name}"
        for part, file in pairs
        for name in part.names or []
    ]


def _concatenated(arrays: list[Array | None], files: Sequence[Path], what: str) -> Array | None:
    present = [array for array in arrays if array is not None]
    if present and len(present) < len(arrays):
        lacking = next(file for file, array in zip(files, arrays, strict=True) if array is None)
        raise InputError(f"{lacking} has no {what}, though other files in the folder do.")
    return np.concatenate(present) if present else None
