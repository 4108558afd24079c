"""Make series of an instrument's signals, each of which has a sample rate of its own."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.data.dataset import Annotation, Dataset
from undula.base.errors import Caution, InputError
from undula.base.limits import check_shape
from undula.io.options import Options
from undula.io.spelling.names import chosen, listing

Mark = tuple[float, float, str]
"""An annotation's start and length in seconds, and its text."""


class Signal(NamedTuple):
    """A channel that is yet to be loaded."""

    name: str
    rate: float
    length: int
    load: Callable[[], Array]


def recording(
    signals: Sequence[Signal],
    options: Options,
    marks: Sequence[Mark] = (),
    clock: Callable[[Floats], Floats] = np.asarray,
) -> Dataset:
    """Return the signals as the channels of one series, or as a series each if their rates differ.

    `clock` turns seconds of recording into seconds since its start, for one that has pauses.
    """
    signals = [one for one in signals if one.length]
    if not signals:
        raise InputError("The recording holds no signal.")
    kept = chosen(options.columns, [one.name for one in signals], "--columns", "channel")
    signals = [signals[at] for at in kept] or signals
    if not all(0 < one.rate < math.inf for one in signals):
        raise InputError("A sample rate is not a number above zero.")
    names, rate = [one.name for one in signals], max(one.rate for one in signals)
    slow = [one.name for one in signals if one.rate < rate]
    is_one = options.layout == "channels" or (not options.layout and options.purpose.is_recording)
    is_apart = options.layout == "wide" or (bool(slow) and not is_one)
    notes = []
    if slow and is_apart:
        notes.append("The channels differ in sample rate: read each as a series (--layout).")
    elif slow:
        altered = f"{len(slow):,} of {len(signals):,} channels to {rate:,g} Hz: {listing(slow)}"
        notes.append(Caution(f"Interpolated {altered}. Choose some of one rate with --columns."))
    check_shape((len(signals), max(one.length for one in signals)))
    parts = [[one] for one in signals] if is_apart else [signals]
    rates = [max(one.rate for one in part) for part in parts]
    series = list(map(_stacked_at_rate, parts, rates))
    times = [clock(np.arange(one.shape[1]) / own) for one, own in zip(series, rates, strict=True)]
    annotations = [_annotations(marks, *pair) for pair in zip(times, rates, strict=True)]
    return Dataset(
        series,
        names=names if is_apart else None,
        channels=None if is_apart else names,
        times=times,
        notes=notes,
        layout="recording",
        annotations=annotations if marks else None,
    )


def _stacked_at_rate(signals: Sequence[Signal], rate: float) -> Floats:
    lengths = [round(one.length * rate / one.rate) for one in signals]
    check_shape((len(signals), max(lengths)))
    values = np.full((len(signals), max(lengths)), np.nan)
    for row, one, length in zip(values, signals, lengths, strict=True):
        own = one.load()
        if one.rate < rate:
            own = np.interp(np.arange(length) * one.rate / rate, np.arange(len(own)), own)
        with np.errstate(invalid="ignore"):
            row[: len(own)] = own
    return values


def _annotations(marks: Sequence[Mark], times: Floats, rate: float) -> list[Annotation]:
    """Put each mark at its nearest samples."""
    seconds = np.array([(start, start + length) for start, length, _ in marks]).reshape(-1, 2)
    samples = np.searchsorted(times, seconds - 0.5 / rate).tolist()
    return [Annotation(at[0], at[1], mark[2]) for at, mark in zip(samples, marks, strict=True)]
