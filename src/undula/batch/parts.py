"""Cut an input into parts that each fit in memory, and read one of them."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.batch.splitting import Outline, split_file
from undula.io.files import read_file
from undula.io.folders import series_files
from undula.io.options import Options
from undula.io.read import read_input

# Even tiny files cost a read each, so no part has many more than this.
_FILES_PER_PART = 1000


@dataclass(frozen=True)
class Part:
    """Some series, which a worker can read by itself.

    Attributes
    ----------
    name : str
        What its output is called. It stays the same while other parts come and go.
    source : Path
        The file or folder that was given.
    files : tuple of Path
        What to read: files in that folder, that file, or a piece cut from it.
    options : Options
        How to read them.
    first_row : int
        For a piece, the number of its first series, if they have no names.
    outline : Outline or None
        For a piece, how the start of the file was read, which it must agree with.
    """

    name: str
    source: Path
    files: tuple[Path, ...]
    options: Options
    first_row: int = 0
    outline: Outline | None = None

    def read(self) -> Dataset:
        """Return the series, as a reading of the whole source would give them."""
        if self.source.is_dir():
            return read_input(self.source, self.options, files=self.files)
        data = read_input(self.files[0], self.options)
        if self.outline is None:
            return data
        if not self.outline.has_names and data.names == [self.source.name]:
            data = replace(data, names=None)
        if Outline.of(data) != self.outline:
            raise InputError(
                f"{self.source}: {self.name} reads differently from the start of the file. Settle "
                "it with --label, --id and --columns."
            )
        return data


def plan_parts(source: Path, options: Options, part_bytes: int, scratch: Path) -> list[Part]:
    """List the parts of a file or folder in order. A large file's pieces go in `scratch`."""
    if source.is_dir():
        runs = list(_runs_of_files(source, options, part_bytes))
        names = _names([run[0].relative_to(source) for run in runs])
        return [Part(name, source, run, options) for name, run in zip(names, runs, strict=True)]
    split = split_file(source, options, part_bytes, scratch)
    if split is None:
        return [Part("part-00000", source, (source,), options)]
    return [
        Part(f"part-{at:05}", source, (piece,), split.options, first_row, split.outline)
        for at, (piece, first_row) in enumerate(split.pieces)
    ]


def _runs_of_files(folder: Path, options: Options, part_bytes: int) -> Iterator[tuple[Path, ...]]:
    """Make a part of each table of many series, or of each run of files that hold one each."""
    files = series_files(folder, options.labels)
    if not files:
        raise InputError(f"{folder} holds no files of series.")
    are_parts = len(read_file(files[0], options, whole=True)) > 1
    run: list[Path] = []
    for file in files:
        run.append(file)
        # A run ends by a draw from the file's own name, so a new file disturbs only its own run.
        draw = zlib.crc32(bytes(file.relative_to(folder))) / 2**32
        if are_parts or draw < max(file.stat().st_size / part_bytes, 1 / _FILES_PER_PART):
            yield tuple(run)
            run = []
    if run:
        yield tuple(run)


def _names(places: list[Path]) -> list[str]:
    """Name each part after its first file, in a way that any file system keeps apart."""
    names: dict[str, str] = {}
    for place in places:
        name = re.sub(r"[^\w.=-]+", "-", place.with_suffix("").as_posix(), flags=re.ASCII)[:200]
        while name.casefold() in names:
            name += f"-{zlib.crc32(bytes(place)):08x}"
        names[name.casefold()] = name
    return list(names.values())
