"""Describe what was read, so that a person can check it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from undula.base.dataset import Dataset
from undula.base.summary import Summary, Table, cell_text
from undula.io.spelling.names import natural_order

_LAYOUTS = {
    "wide": "a series in each column",
    "channels": "a channel in each column",
    "rows": "a series in each row",
    "long": "rows of id, time and values",
    "folder": "a folder of files",
    "ts": "a .ts file",
    "sound": "a sound file",
    "array": "an array",
    "windows": "windows of longer series",
}
_MOST_SHOWN = 20


@dataclass(frozen=True, repr=False, eq=False)
class Inspection(Summary):
    """What a `Dataset` holds.

    Examples
    --------
    >>> Inspection(Dataset([np.array([[1.0, np.nan, 3.0]])])).facts()["gaps"]
    1
    """

    data: Dataset

    def facts(self) -> dict[str, Any]:
        """Return the counts and ranges, and the notes on what was guessed."""
        data, lengths = self.data, self.data.lengths
        classes = Counter(() if data.labels is None else map(str, data.labels))
        times = data.times or []
        return {
            "layout": data.layout,
            "n_series": len(data),
            "n_channels": data.n_channels,
            "channels": data.channels,
            "shortest": int(lengths.min()),
            "longest": int(lengths.max()),
            "classes": {name: classes[name] for name in sorted(classes, key=natural_order)},
            "n_groups": 0 if data.groups is None else len(set(data.groups.tolist())),
            "start": min((stamps[0] for stamps in times), default=None),
            "end": max((stamps[-1] for stamps in times), default=None),
            "gaps": sum(int(np.isnan(values).sum()) for values in data.series),
            "notes": data.notes,
        }

    def lines(self) -> list[str]:
        """Return the facts as a line each."""
        facts = self.facts()
        least, most = facts["shortest"], facts["longest"]
        classes = [f"{name} ({count:,})" for name, count in facts["classes"].items()]
        entries = {
            "Layout": f"{facts['layout']}: {_LAYOUTS.get(facts['layout'], 'as given')}",
            "Series": f"{facts['n_series']:,}",
            "Channels": f"{facts['n_channels']:,}",
            "Samples": f"{least:,}" if least == most else f"{least:,} to {most:,}",
            "Classes": f"{len(classes):,}: {', '.join(classes[:_MOST_SHOWN])}"
            if classes
            else "none",
            "Groups": f"{facts['n_groups']:,}" if facts["n_groups"] else "none",
            "Time": " to ".join(map(_moment, (facts["start"], facts["end"])))
            if self.data.times
            else "none",
            "Gaps": f"{facts['gaps']:,} missing values" if facts["gaps"] else "none",
        }
        return [f"{name:<9} {text}" for name, text in entries.items()]

    def headline(self) -> str:
        """Say how many series, channels, samples and classes there are."""
        return f"Read {repr(self.data).removeprefix('Dataset(').removesuffix(')')}."

    def table(self, most: int | None = _MOST_SHOWN) -> Table:
        """Return a row for each channel of the first series, up to `most` rows."""
        data = self.data
        pairs = [
            (at, channel) for at in range(len(data))[:most] for channel in range(data.n_channels)
        ]
        indices, channels = zip(*pairs[:most], strict=True)
        rows = [data.series[at][channel] for at, channel in pairs[:most]]
        table: Table = {"series": [data.names[at] if data.names else at for at in indices]}
        if data.n_channels > 1 or data.channels:
            table["channel"] = [data.channels[at] if data.channels else at for at in channels]
        for name, tags in (("label", data.labels), ("group", data.groups)):
            if tags is not None:
                table[name] = tags[list(indices)]
        return table | {
            "samples": [len(row) for row in rows],
            "gaps": [int(np.isnan(row).sum()) for row in rows],
            "first": [row[0] for row in rows],
            "last": [row[-1] for row in rows],
            "least": [np.fmin.reduce(row) for row in rows],
            "most": [np.fmax.reduce(row) for row in rows],
        }


def _moment(time: Any) -> str:
    return f"{time:.10g}" if isinstance(time, float) else cell_text(time)
