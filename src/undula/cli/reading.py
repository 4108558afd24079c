"""The flags that say how to read DATA, which every command takes."""

from dataclasses import dataclass
from pathlib import Path

from cyclopts import Parameter

from undula.base.dataset import Dataset


@Parameter(name="*", group="Reading")
@dataclass(frozen=True)
class Reading:
    """How to read DATA."""

    def read(self, path: Path) -> Dataset:
        """Read a collection, showing its notes."""
        from undula.io.read import read

        return read(path)

    def read_one(self, path: Path) -> Dataset:
        """Read one series, whose channels are a table's value columns, showing its notes."""
        from undula.base.convert import as_one_series

        return as_one_series(self.read(path))
