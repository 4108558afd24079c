"""Read a file or a folder as a `Dataset`."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from undula.base.dataset import Dataset
from undula.base.errors import InputError


def read(path: str | PathLike[str], **options: Any) -> Dataset:
    """Read a UCR table, a `.ts` file, one series, or a folder of class folders."""
    source = Path(path)
    if not source.exists():
        raise InputError(f"{source} does not exist.")
    if source.is_dir():
        files = sorted(file for file in source.glob("*/*") if file.is_file())
        return Dataset(
            [_series(file) for file in files],
            labels=np.array([file.parent.name for file in files]),
            names=[file.relative_to(source).as_posix() for file in files],
            layout="folders",
        )
    if source.suffix == ".ts":
        lines = source.read_text().partition("@data")[2].split()
        cases = [line.split(":") for line in lines]
        series = [np.array([part.split(",") for part in case[:-1]], float) for case in cases]
        return Dataset(series, labels=np.array([case[-1] for case in cases]), layout="ts")
    if source.suffix == ".tsv":
        rows = [line.split() for line in source.read_text().splitlines()]
        padded = [np.array(row[1:], float) for row in rows]
        series = [row[None, : np.flatnonzero(~np.isnan(row))[-1] + 1] for row in padded]
        return Dataset(series, labels=np.array([row[0] for row in rows]), layout="ucr")
    return Dataset([_series(source)], names=[source.name])


def _series(file: Path) -> Any:
    if file.suffix == ".wav":
        import soundfile

        return soundfile.read(file, always_2d=True)[0].T.copy()
    return np.loadtxt(file, ndmin=2).T.copy()
