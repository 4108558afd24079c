"""Score each sample of one channel, over all of its views."""

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.gaps import interpolated
from undula.base.kernel import kernel
from undula.base.parallel import parallel_map
from undula.base.scaling import mean_and_deviation, power_of_two_scale
from undula.detect.anomalies.views import (
    Channel,
    View,
    centres_of,
    distances,
    least_spread,
    views_for,
)
from undula.detect.windows import usable_starts

_QUERIES_PER_WIDTH = 4  # Windows that overlap by more say much the same.
_LEAST_WINDOWS = 24  # Fewer give no usable median and spread.
# The median absolute deviation alone is zero where most windows are alike.
_DEVIATION_SHARE = 0.3
# The series is cut into parts to find the peak that recurs, which then scores `_USUAL_PEAK`.
_PARTS = 16
_LONGEST_PART = 1024
_USUAL_PEAK = 2.5
# How many of the reference's deviations a value may lie off, so that float32 holds its square.
_FARTHEST = 1e9
# Drift is measured between windows a quarter of a reference apart; new data may lie twice as far.
_REFERENCE_PARTS = 4
_DRIFT = 2.0


def view_scores(values: Floats, reference: Floats | None, n_jobs: int | None) -> Floats:
    """Return the fourth-power mean over views of how many spreads each sample lies out."""
    channel, usual = _unit_channels(values, reference)
    views = views_for(min(int((~one.missing).sum()) for one in (channel, usual)))
    results = parallel_map(
        lambda view: _window_scores(channel, usual, view), views, n_jobs, "Anomaly scores"
    )
    powers = np.zeros(len(values))
    for view, (starts, scores) in zip(views, results, strict=True):
        _add_view(starts, scores, view.width, powers)
    return np.where(channel.missing, 0.0, np.sqrt(np.sqrt(powers / max(1, len(views)))))


def _unit_channels(values: Floats, reference: Floats | None) -> tuple[Channel, Channel]:
    """Return the channel and what is usual for it, both in the units of the latter."""
    basis = values if reference is None else reference
    known = basis[~np.isnan(basis)]
    scale = power_of_two_scale(known)
    mean, deviation = mean_and_deviation(known / scale)
    if not deviation:  # Anything but a constant reference's value is far off.
        deviation = float(np.nanmax(np.abs(values / scale - mean))) or 1.0
    step = float(np.abs(np.diff(known / scale)).mean()) / deviation or 1.0

    def unit(series: Floats) -> Channel:
        with np.errstate(over="ignore"):
            scaled = np.clip((series / scale - mean) / deviation, -_FARTHEST, _FARTHEST)
        missing = np.isnan(series)
        scaled = interpolated(scaled) if missing.any() else scaled
        steps = np.abs(np.diff(scaled, prepend=scaled[min(1, len(scaled) - 1)])) / step
        return Channel(scaled, steps, missing)

    channel = unit(values)
    return channel, channel if reference is None else unit(reference)


def _window_scores(channel: Channel, usual: Channel, view: View) -> tuple[Integers, Floats]:
    """Return the starts of a view's windows, and how many spreads each lies beyond the usual."""
    usable = usable_starts(usual.missing, view.width)
    if len(usable) < max(_LEAST_WINDOWS, 4 * view.width):
        return usable[:0], np.empty(0)
    centres = centres_of(usual, usable, view)
    starts = _thinned(usable, view.width)
    found = distances(usual, starts, view, centres, apart=view.width)
    middle, spread = _middle_and_spread(found, len(usable))
    if channel is not usual:
        # New data lies further from a reference than its own neighbouring windows do. How much
        # further its distant parts lie from each other shows how much of that is mere drift.
        apart = max(view.width, len(usable) // _REFERENCE_PARTS)
        near = middle
        middle, spread = _middle_and_spread(
            distances(usual, starts, view, centres, apart), len(usable)
        )
        spread += _DRIFT * max(0.0, middle - near)
        starts = _thinned(usable_starts(channel.missing, view.width), view.width)
        found = distances(channel, starts, view, centres, apart=0)
    return starts, (found - middle) / max(spread, least_spread(view, centres))


def _thinned(starts: Integers, width: int) -> Integers:
    """Keep a few starts in each width, and the last."""
    return np.append(starts[: -1 : width // _QUERIES_PER_WIDTH], starts[-1:])


def _middle_and_spread(found: Floats, length: int) -> tuple[float, float]:
    """Return the usual distance, and the unit in which to count the excess over it."""
    middle = float(np.median(found))
    spread = 1.4826 * np.median(np.abs(found - middle)) + _DEVIATION_SHARE * found.std()
    # A peak that comes in nearly every part of the series, such as a heartbeat, is usual too.
    parts = min(max(_PARTS, length // _LONGEST_PART), len(found))
    peaks = np.maximum.reduceat(found, np.arange(parts) * len(found) // parts)
    recurring = (np.quantile(peaks, 0.25) - middle) / _USUAL_PEAK
    return middle, float(max(spread, recurring))


@kernel
def _add_view(starts: Integers, scores: Floats, width: int, powers: Floats) -> None:
    """Add to each sample the fourth power of the mean score of the windows that cover it."""
    first, last, total = 0, 0, 0.0
    for sample in range(len(powers)):
        if last < len(starts) and starts[last] == sample:
            total += scores[last]
            last += 1
        if first < last and starts[first] + width == sample:
            total -= scores[first]
            first += 1
        if first < last and total > 0:
            mean = total / (last - first)
            powers[sample] += mean * mean * mean * mean
