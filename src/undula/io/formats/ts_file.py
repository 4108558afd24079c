"""Read the `.ts` format of the UEA archive, aeon and sktime."""

import re

import numpy as np

from undula.base.arrays import Floats
from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.base.limits import MAX_SERIES, check_limit
from undula.io.tables.table import as_text

_STAMPED_VALUE = re.compile(r"\([^()]*,([^(),]*)\)")


def read_ts(text: str) -> Dataset:
    r"""Return the cases of a `.ts` file.

    Examples
    --------
    >>> read_ts("@classLabel true up down\n@data\n1,2,3:4,5,6:up\n3,?:2,1:down")
    Dataset(2 series, 2 channels, 2 to 3 samples, 2 classes)
    """
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line and line[0] not in "#%"]
    start = next((at for at, (_, line) in enumerate(lines) if line.lower() == "@data"), None)
    if start is None or start + 1 == len(lines):
        raise InputError("A .ts file needs a line @data, with the series below it.")
    check_limit(len(lines) - start - 1, MAX_SERIES, "series")
    tags = {line.split()[0].lower(): line.split()[1:] for _, line in lines[:start]}
    flags = {tag for tag, words in tags.items() if words and words[0].lower() == "true"}
    classes = {as_text(word).casefold() for word in tags.get("@classlabel", [])[1:]}
    series, labels = [], []
    for number, line in lines[start + 1 :]:
        parts = (_STAMPED_VALUE.sub(r"\1", line) if "@timestamps" in flags else line).split(":")
        if flags & {"@classlabel", "@targetlabel"}:
            labels.append(as_text(parts.pop()))
            if not parts or (classes and labels[-1].casefold() not in classes):
                raise InputError(f"Line {number:,} does not end in a class that @classLabel lists.")
        series.append(_channels(parts, number))
    return Dataset(series, labels=np.array(labels) if labels else None, layout="ts")


def _channels(parts: list[str], line: int) -> Floats:
    try:
        channels = [np.array(part.replace("?", "nan").split(","), np.float64) for part in parts]
    except ValueError as error:
        raise InputError(f"Line {line:,}: {str(error)[:100]}.") from error
    values = np.full((len(channels), max(map(len, channels))), np.nan)
    for row, channel in zip(values, channels, strict=True):
        row[: len(channel)] = channel
    return values
