"""Resample series to one time step, since features depend on the sample rate."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from undula.base.arrays import Array, Booleans, Floats
from undula.base.data.dataset import Dataset
from undula.base.data.gaps import interpolated
from undula.base.data.time_axis import TimeAxis
from undula.base.errors import Caution, InputError

_SAME_RATE_RATIO = 1.02  # Rates within this ratio differ only by clock error.
# A series may be this much slower, since recorders filter the top of their band away in any case.
_MOST_UPSAMPLING = 1.1
# Past this ratio, the times are more likely in another unit.
_MOST_DOWNSAMPLING = 100
_MOST_SLOWER_THAN_USUAL = 6


def steps_of(axes: list[TimeAxis]) -> Floats:
    """Return each series' time step, or NaN if its times are uneven or merely count its rows."""
    return np.array([axis.step if axis.step and axis.has_rate else np.nan for axis in axes])


def common_step(data: Dataset, axes: list[TimeAxis]) -> float | None:
    """Return the slowest step, which all series can be brought to; None if they have no usual one.

    At a faster rate the upsampled series would lack high frequencies, which a model could learn.
    """
    steps = steps_of(axes)
    usual = np.sort(steps)[(len(steps) - 1) // 2]
    if 2 * np.count_nonzero(abs(steps / usual - 1) < _MOST_UPSAMPLING - 1) < len(steps):
        return None
    slowest = int(np.nanargmax(steps))
    if steps[slowest] > _MOST_SLOWER_THAN_USUAL * usual:
        raise InputError(
            f"Most series have {rate_text(usual)}, but {data.mention(slowest)} has "
            f"{rate_text(steps[slowest])}. Leave it out with --rate {1 / usual:.6g}."
        )
    return float(usual if steps[slowest] <= _MOST_UPSAMPLING * usual else steps[slowest])


def can_resample(axes: list[TimeAxis], step: float) -> Booleans:
    """Mark the series that can be resampled to a step, or whose own step is unknown."""
    ratios = steps_of(axes) / step
    return ~((ratios > _MOST_UPSAMPLING) | (ratios < 1 / _MOST_DOWNSAMPLING))


def fast_enough(data: Dataset, step: float) -> Dataset:
    """Leave out the series that cannot be brought to a step, unless that is all of them."""
    if (is_kept := can_resample(axes := data.axes(), step)).all() or not is_kept.any():
        return data
    left_out = f"Left out {np.count_nonzero(~is_kept):,} series: {rate_refusal(data, axes, step)}"
    return replace(data.take(np.flatnonzero(is_kept)), notes=[*data.notes, Caution(left_out)])


def rate_refusal(data: Dataset, axes: list[TimeAxis], step: float) -> str:
    """Explain the first series that `can_resample` rejects."""
    index = int(can_resample(axes, step).argmin())
    own = steps_of(axes)[index]
    cause = f"{data.mention(index)} has {rate_text(own)}, where {rate_text(step)} is needed"
    if not 1 / _MOST_DOWNSAMPLING < own / step < _MOST_DOWNSAMPLING:
        return f"{cause}. If its times are in another unit, ignore them with --time none."
    rate = float(f"{1 / own:.3g}")
    return f"{cause}, so it lacks the faster part of the signal. Train with --rate {rate:g}."


def stretches(axes: list[TimeAxis], step: float | None) -> Floats:
    """Return each series' resampling ratio, new samples to old; 1 if it is near the step."""
    ratios = np.nan_to_num(steps_of(axes) / (step or np.nan), nan=1.0)
    return np.where(abs(np.log(ratios)) < np.log(_SAME_RATE_RATIO), 1.0, ratios)


def at_step(data: Dataset, axes: list[TimeAxis], step: float | None) -> tuple[Dataset, list[str]]:
    """Insert NaN for absent rows and resample to `step`, if given. Return the data and notes."""
    if step and not can_resample(axes, step).all():
        raise InputError(f"The sample rate differs: {rate_refusal(data, axes, step)}")
    data, ratios = data.with_absent_rows(axes), stretches(axes, step)
    if not step or not data.times or not len(changed := np.flatnonzero(ratios != 1)):
        return data, []
    series, times = list(data.series), list(data.times)
    for index in changed:
        series[index] = _resampled(series[index], ratios[index])
        times[index] = _even_times(times[index][0], step / data.time_unit, series[index].shape[1])
    marks = data.annotations and [
        [one._replace(start=round(one.start * ratio), end=round(one.end * ratio)) for one in own]
        for own, ratio in zip(data.annotations, ratios, strict=True)
    ]
    first = f"{data.mention(int(changed[0]))} from {rate_text(step * ratios[changed[0]])}"
    remark = f"Resampled {len(changed):,} series to {rate_text(step)}, first {first}."
    return replace(data, series=series, times=times, annotations=marks), [remark]


def rate_text(step: float) -> str:
    """Describe a time step, as a rate if it is short.

    Examples
    --------
    >>> rate_text(1 / 8000), rate_text(3600)
    ('a rate of 8,000', 'a step of 1 hour')
    """
    for unit, length in (("day", 86_400), ("hour", 3600)):
        if step >= length:
            count = f"{step / length:.3g}"
            return f"a step of {count} {unit}{'s' * (count != '1')}"
    return f"a rate of {float(f'{1 / step:.5g}'):,g}" if step <= 1 else f"a step of {step:,.4g}"


def _resampled(values: Floats, ratio: float) -> Floats:
    from scipy.signal import resample_poly

    up, down = Fraction(ratio).limit_denominator(1000).as_integer_ratio()
    gaps = np.isnan(values)
    filled = np.array([row if np.isnan(row).all() else interpolated(row) for row in values])
    # Centre first, since the filter's ripple grows with the offset.
    means = filled.mean(axis=1, keepdims=True)
    result = resample_poly(filled - means, up, down, axis=1, padtype="edge") + means
    nearest = np.minimum(np.round(np.arange(result.shape[1]) / ratio), values.shape[1] - 1)
    return np.ascontiguousarray(np.where(gaps[:, nearest.astype(np.int64)], np.nan, result))


def _even_times(start: Array, step: float, count: int) -> Array:
    since = np.arange(count) * step
    if start.dtype.kind == "M":
        unit, per_second = ("ns", 1e9) if start.dtype == "M8[ns]" else ("us", 1e6)
        since = np.round(since * per_second).astype(f"m8[{unit}]")
    return np.asarray(since + start)
