"""Cut an input into parts that each fit in memory, and read one of them."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from undula.base.data.dataset import Dataset
from undula.base.errors import InputError, note
from undula.batch.cutting import cut_file
from undula.io.files import read_file
from undula.io.folders import is_folder_of_series, series_files
from undula.io.options import Options
from undula.io.plan import ReadPlan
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
    plan : ReadPlan or None
        For a piece of a table, what was guessed of the whole.
    is_qualified : bool
        Whether the names of its series start with their file's.
    """

    name: str
    source: Path
    files: tuple[Path, ...]
    options: Options
    first_row: int = 0
    plan: ReadPlan | None = None
    is_qualified: bool = False

    def read(self) -> Dataset:
        """Return the series, as a reading of the whole source would give them."""
        if is_folder_of_series(self.source):
            data = read_input(self.source, self.options, files=self.files)[1]
            if self.is_qualified and data.names:
                file = self.files[0].relative_to(self.source).as_posix()
                data = replace(data, names=[f"{file}/{name}" for name in data.names])
            return data
        try:
            data = read_input(self.files[0], self.options, plan=self.plan)[1]
        except InputError as error:
            place = f"{self.source}, in {self.name}"
            raise InputError(str(error).replace(str(self.files[0]), place)) from error
        is_piece = self.files[0] != self.source
        return (
            replace(data, names=None) if is_piece and data.names == [self.files[0].name] else data
        )


def plan_parts(source: Path, options: Options, part_bytes: int, scratch: Path) -> list[Part]:
    """List the parts of a file or folder in order. A large file's pieces go in `scratch`."""
    if is_folder_of_series(source):
        runs = list(_runs_of_files(source, options, part_bytes))
        names = _names([run[0].relative_to(source) for run in runs])
        return [Part(name, source, run, options) for name, run in zip(names, runs, strict=True)]
    try:
        pieces = cut_file(source, options, part_bytes, scratch)
    except InputError as cause:
        note(f"{source} is read as one part, as it cannot be cut: {str(cause).rstrip('.')}.")
        pieces = []
    return [
        Part(f"part-{at:05}", source, (piece,), options, first_row, plan)
        for at, (piece, first_row, plan) in enumerate(pieces or [(source, 0, None)])
    ]


def _runs_of_files(folder: Path, options: Options, part_bytes: int) -> Iterator[tuple[Path, ...]]:
    """Make a part of each table of many series, or of each run of files that hold one each."""
    files = series_files(folder, options.labels)
    if not files:
        raise InputError(f"{folder} holds no files of series.")
    are_parts = len(read_file(files[0], options.wanted(is_recording=True))[1]) > 1
    run: list[Path] = []
    for file in files:
        run.append(file)
        # Content-defined chunking: a hash of the file's name decides whether a run ends here, so
        # adding a file changes only its own run, and the other parts stay up to date.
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
