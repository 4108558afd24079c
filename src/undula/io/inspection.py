"""Describe what was read, so that a person can check it."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from undula.base.data.dataset import Dataset
from undula.base.data.zones import in_zone
from undula.base.summary import Summary, Table, cell_text, counted
from undula.io.formats.text import ONE_COLUMN
from undula.io.plan import ReadPlan
from undula.io.spelling.names import natural_order

_LAYOUTS = {
    "wide": "a series in each column",
    "channels": "a channel in each column",
    "rows": "a series in each row",
    "long": "rows of id, time and values",
    "folder": "a folder of files",
    "ts": "a file of cases",
    "sound": "a sound file",
    "recording": "a recording",
    "array": "an array",
    "intervals": "labelled intervals of longer series",
    "marks": "windows around labelled marks",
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
    plan: ReadPlan | None = None

    def facts(self) -> dict[str, Any]:
        """Return the counts and ranges, and the notes on what was guessed."""
        data, lengths = self.data, self.data.lengths
        classes = Counter(() if data.labels is None or data.target else map(str, data.labels))
        times, axis = data.times or [], data.axis(int(lengths.argmax()))
        ends = np.array(
            [min(x[0] for x in times), max(x[-1] for x in times)] if times else [None] * 2
        )
        return {
            "layout": data.layout,
            "n_series": len(data),
            "n_channels": data.n_channels,
            "channels": data.channels,
            "shortest": int(lengths.min()),
            "longest": int(lengths.max()),
            "classes": {name: classes[name] for name in sorted(classes, key=natural_order)},
            "target": data.target,
            "n_groups": 0 if data.groups is None else len(set(data.groups.tolist())),
            **dict(zip(("start", "end"), in_zone(ends, data.zone), strict=True)),
            "step": axis.step,
            "is_regular": axis.is_regular,
            "absent_rows": axis.n_absent,
            "zone": data.zone and str(data.zone),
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
            "Time": " to ".join(map(_time_text, (facts["start"], facts["end"])))
            if self.data.times
            else "none",
            "Step": self._step(facts),
            "Gaps": f"{facts['gaps']:,} missing values" if facts["gaps"] else "none",
        }
        if self.data.target and self.data.labels is not None:
            least, most = map(cell_text, (self.data.labels.min(), self.data.labels.max()))
            span = f"{self.data.target}, from {least} to {most}"
            entries = dict(("Target", span) if x[0] == "Classes" else x for x in entries.items())
        return [f"{name:<9} {text}" for name, text in entries.items()]

    def _step(self, facts: dict[str, Any]) -> str:
        if not facts["step"] or not self.data.times:
            return "unknown"
        in_seconds = self.data.is_dated or self.data.time_unit != 1
        step = str(timedelta(seconds=facts["step"])) if in_seconds and facts["step"] >= 1 else ""
        step = step or f"{facts['step']:.6g}" + f" ({1 / facts['step']:,.6g} a second)" * in_seconds
        absent = f", with {counted(count, 'row')} absent" if (count := facts["absent_rows"]) else ""
        return step + ("" if facts["is_regular"] else " on average, but uneven") + absent

    def settings(self) -> dict[str, dict[str, Any]]:
        """Return the plan's choices for the whole file, each as "given" or "guessed"."""
        if not (plan := self.plan):
            return {}
        dialect, separator = plan.dialect, plan.dialect.separator
        found = {"format": plan.format, "encoding": dialect.encoding, "layout": plan.layout}
        found["separator"] = separator and ("none" if separator == ONE_COLUMN else repr(separator))
        found["header"] = (
            separator
            and f"{'yes' if dialect.header else 'no'}, data from line {dialect.first_line}"
        )
        found["date_format"] = plan.time and plan.time.date_format
        return {
            name: {"value": value, "source": self._source(name)}
            for name, value in found.items()
            if value
        }

    def columns(self) -> Table:
        """Return the plan of each column of a table: its type, role and spelling."""
        if not (plan := self.plan) or not plan.roles.values:
            return {}
        parts = plan.roles._asdict() | {"time": plan.time.columns if plan.time else ()}
        roles = {
            at: role
            for role, own in parts.items()
            for at in (own if isinstance(own, tuple) else [own])
        }
        role = [roles.get(at, "left out") for at in range(len(plan.columns))]
        return {
            "column": [column.name or at + 1 for at, column in enumerate(plan.columns)],
            "type": [str(column.type) for column in plan.columns],
            "role": role,
            "source": [
                self._source("columns" if one in ("values", "left out") else one) for one in role
            ],
            "decimal": [one.decimal * (one.type == "number") for one in plan.columns],
            "gap codes": [", ".join(map("{:g}".format, one.gap_codes)) for one in plan.columns],
        }

    def _source(self, option: str) -> str:
        return (
            "guessed" if getattr(self.plan and self.plan.options, option, None) is None else "given"
        )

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
        for name, tags in (
            ("target" if data.target else "label", data.labels),
            ("group", data.groups),
        ):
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


def _time_text(time: Any) -> str:
    return f"{time:.10g}" if isinstance(time, float) else cell_text(time)
