"""The last steps of reading, whatever the format: choose series, trim them, and look them over."""

from dataclasses import replace

import numpy as np

from undula.base.arrays import Floats
from undula.base.dataset import Dataset
from undula.base.errors import InputError
from undula.io.options import Options, several
from undula.io.spelling.missing_codes import (
    code_note,
    is_code,
    named_codes,
    stands_apart,
    suspected_codes,
)
from undula.io.spelling.names import folded, listing


def tidied(data: Dataset, options: Options) -> Dataset:
    """Return the series that were asked for and have values, without padding at their ends."""
    if options.series is not None:
        data = data.take(_positions(data, options.series))
    if codes := named_codes(options):
        data = replace(data, series=[np.where(np.isin(x, codes), np.nan, x) for x in data.series])
    data = _trimmed(_without_codes(data, suspected_codes(options)))
    for index, values in enumerate(data.series):
        if len(values) != data.n_channels:
            raise InputError(f"The channels of {data.mention(index)} are not those of the first.")
        if np.isinf(values).any():
            raise InputError(
                f"There is an infinite value in {data.mention(index)}. To read it as a gap, use "
                "--missing inf."
            )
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


def _without_codes(data: Dataset, suspects: set[float]) -> Dataset:
    """Turn numbers such as -9999 into gaps. Each channel is judged alone, so parts read alike."""
    series, found, spikes = list(data.series), set(), set()
    for index, values in enumerate(series):
        if suspects.isdisjoint(_extremes(values)):
            continue
        series[index] = values.copy()
        for channel in series[index]:
            while codes := [x for x in _extremes(channel) if x in suspects and is_code(x, channel)]:
                channel[np.isin(channel, codes)] = np.nan
                found.update(codes)
            spikes |= {x for x in _extremes(channel) if x in suspects and stands_apart(x, channel)}
    data.notes.extend(map(code_note, sorted(found)))
    data.notes.extend(
        f"Took a lone {spike:g} for a spike. If it stands for no value, say --missing={spike:g}."
        for spike in sorted(spikes)
    )
    return replace(data, series=series)


def _extremes(values: Floats) -> list[float]:
    """Return the least and the greatest value of each channel."""
    ends = (end.reduce(values, axis=-1, initial=np.nan) for end in (np.fmin, np.fmax))
    return [value for end in ends for value in end.reshape(-1).tolist()]
