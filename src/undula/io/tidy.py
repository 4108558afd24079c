"""The last steps of reading, whatever the format: choose series, trim them, and look them over."""

from dataclasses import replace

import numpy as np

from undula.base.arrays import Floats
from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.io.names import folded, listing
from undula.io.options import Options, several
from undula.io.tables.cells import missing_codes

_USUAL_CODES = [-99999, -32768, -9999, -999.99, -999.9, -999, -200, -99.99, -99.9, -99, -9.99]
_USUAL_CODES += [99.9, 99.99, 999, 999.9, 9999, 9999.9, 99999, 999999]
_JUDGED_SERIES = 2_000


def tidied(data: Dataset, options: Options) -> Dataset:
    """Return the series that were asked for and have values, without padding at their ends."""
    if options.series is not None:
        data = data.take(_positions(data, options.series))
    if codes := missing_codes(options):
        data = replace(data, series=[np.where(np.isin(x, codes), np.nan, x) for x in data.series])
    data = _trimmed(data)
    for index, values in enumerate(data.series):
        if len(values) != data.n_channels:
            raise InputError(f"The channels of {data.mention(index)} are not those of the first.")
        if np.isinf(values).any():
            raise InputError(
                f"There is an infinite value in {data.mention(index)}. To read it as a gap, use "
                "--missing inf."
            )
    _note_codes(data)
    return data


def with_labels_only(data: Dataset) -> Dataset:
    """Leave out the series that have no label, unless none has one."""
    if data.labels is None or (known := data.labels != "").all():
        return data
    if not known.any():
        return replace(data, labels=None)
    data.notes.append(
        f"Left out {np.count_nonzero(~known):,} series with no label, first "
        f"{data.mention(int(known.argmin()))}."
    )
    return data.take(np.flatnonzero(known))


def _positions(data: Dataset, option: object) -> list[int]:
    names = data.names or [str(index) for index in range(len(data))]
    lookup = {folded(name): at for at, name in enumerate(names)}
    lookup |= {name: at for at, name in enumerate(names)}
    wanted = [option] if isinstance(option, str) and folded(option) in lookup else several(option)
    if not wanted or any(folded(name) not in lookup for name in wanted):
        raise InputError(f"--series {option!r} is not among the series: {listing(names)}.")
    return [lookup.get(name, lookup[folded(name)]) for name in wanted]


def _trimmed(data: Dataset) -> Dataset:
    """Drop each series' empty tail, so that one that stops early is shorter.

    An empty head goes too where time stamps keep the series' place, and it is one of a collection.
    """
    trims_heads = data.times is not None and data.layout in ("wide", "rows", "long")
    spans = [_filled_span(values, trims_heads) for values in data.series]
    kept = [index for index, span in enumerate(spans) if span.stop]
    if not kept:
        raise InputError("Every value is missing.")
    if len(kept) < len(data):
        empty = next(index for index, span in enumerate(spans) if not span.stop)
        data.notes.append(
            f"Left out {len(data) - len(kept):,} series with no values, "
            f"first {data.mention(empty)}."
        )
        data, spans = data.take(kept), [spans[index] for index in kept]
    lengths = data.lengths
    if not (cut := sum(span != slice(0, size) for span, size in zip(spans, lengths, strict=True))):
        return data
    data.notes.append(f"Dropped the empty cells at the ends of {cut:,} series.")
    starts = np.array([span.start for span in spans])
    return replace(
        data,
        series=[
            np.ascontiguousarray(x[:, span]) for x, span in zip(data.series, spans, strict=True)
        ],
        times=data.times and [times[span] for times, span in zip(data.times, spans, strict=True)],
        starts=None if data.starts is None else starts - starts.min(),
    )


def _filled_span(values: Floats, trims_head: bool) -> slice:
    if values.size and values[0, 0] == values[0, 0] and values[0, -1] == values[0, -1]:
        return slice(0, values.shape[1])
    filled = np.flatnonzero(~np.isnan(values).all(axis=0))
    return slice(int(filled[0]) * trims_head, int(filled[-1]) + 1) if len(filled) else slice(0, 0)


def _note_codes(data: Dataset) -> None:
    """Point out numbers such as -9999, which loggers write for no value."""
    counts: dict[float, int] = {}
    for channel in (channel for values in data.series[:_JUDGED_SERIES] for channel in values):
        for extreme in (np.fmin.reduce(channel), np.fmax.reduce(channel)):
            if extreme in _USUAL_CODES and _stands_apart(channel, extreme):
                counts[extreme] = counts.get(extreme, 0) + int((channel == extreme).sum())
    for code, count in counts.items():
        data.notes.append(
            f"{code:g} occurs {count:,} time(s), far from the other values. If it stands for no "
            f"value, say --missing={code:g}."
        )


def _stands_apart(channel: Floats, extreme: float) -> bool:
    rest = channel[(channel != extreme) & ~np.isnan(channel)]
    if not len(rest):
        return False
    low, high = np.percentile(rest, [25, 75])
    return bool(np.abs(rest - extreme).min() > high - low)
