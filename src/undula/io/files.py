"""Read one file, of any format."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.io.formats.arrays import ARRAY_SUFFIXES, read_array
from undula.io.formats.sound import SOUND_SUFFIXES, read_sound
from undula.io.formats.ts_file import read_ts
from undula.io.options import Options, several
from undula.io.tables.layout import read_table
from undula.io.tables.load import load_table, read_text

_UCR_NAME = re.compile(r".+_(TRAIN|TEST)(\.(tsv|txt))?", re.IGNORECASE)
_PACKED_SUFFIXES = {".zip", ".gz", ".bz2", ".xz", ".7z", ".tar", ".npz", ".zst"}


def read_file(path: Path, options: Options, whole: bool) -> Dataset:
    """Return a file's series. If `whole`, a table's columns are the channels of one."""
    suffix = path.suffix.lower()
    with blaming(path):
        if not path.is_file():
            raise InputError("This is not a plain file." if path.exists() else "No such file.")
        if suffix in _PACKED_SUFFIXES:
            raise InputError("This is an archive: unpack it first.")
        if suffix in SOUND_SUFFIXES:
            return _chosen_channels(read_sound(path), options)
        if suffix in ARRAY_SUFFIXES:
            return read_array(path, options, whole)
        if suffix == ".ts":
            return _chosen_channels(read_ts(read_text(path)), options)
        table = load_table(path, options)
        is_ucr = len(table.columns) > 2 and bool(_UCR_NAME.fullmatch(path.name))
        return read_table(table, options, whole, is_ucr)


def _chosen_channels(data: Dataset, options: Options) -> Dataset:
    """Apply --columns to a format whose channels have positions and no names."""
    if options.columns is None:
        return data
    positions = {str(at + 1): at for at in range(min(map(len, data.series)))}
    wanted = several(options.columns)
    if not wanted or not set(wanted) <= positions.keys():
        raise InputError(f"--columns takes positions of channels here, from 1 to {len(positions)}.")
    chosen = [positions[name] for name in wanted]
    return replace(data, series=[values[chosen] for values in data.series])


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Put a file's name before the message of any refusal within the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
