"""Score one row by what the rest of it shows to be usual."""

import numpy as np

from undula.base.arrays import Floats, Floats32
from undula.base.data.gaps import interpolated
from undula.detect.anomalies.curves import Curves
from undula.detect.anomalies.evidence import REGION
from undula.detect.anomalies.excursions import excursion_scores
from undula.detect.anomalies.long_cycles import long_cycle_scores
from undula.detect.anomalies.repeats import repeats, usual_cycle
from undula.detect.anomalies.rows import Trace, least_step_of, runs_of, unit_rows
from undula.detect.anomalies.spikes import spike_scores, with_bursts
from undula.detect.anomalies.stretches import pooled, window_scores
from undula.detect.anomalies.stuck import stuck_scores
from undula.detect.cycle import Cycle
from undula.detect.drift import steady_rise
from undula.detect.linear import LinearNoise, chance_gain, linear_noise
from undula.detect.windows import LAGS


def against_itself(recorded: Trace, gate: float, n_jobs: int | None) -> tuple[Curves, Trace]:
    """Return the scores of a row that varies, and the row without its lone spikes."""
    drift, least_step = drift_of(recorded), least_step_of(recorded)
    series = despiked = recorded._replace(values=recorded.values - drift)
    length = len(drift)
    samples, around = stuck_scores(recorded), np.zeros(length, np.float32)
    if (~series.missing & (samples <= 1)).sum() >= LAGS:  # Leave stuck runs out of the baseline.
        despiked = series._replace(missing=series.missing | (samples > 1))
    (row,) = unit_rows(despiked, least_step=least_step)
    spikes = spike_scores(row)
    spiky, is_lone = with_bursts(spikes.scores)
    if is_lone.any():
        around = pooled(window_scores(row, None, 1.5 * gate, n_jobs, is_coarse=True), length)
        despiked = despiked._replace(values=_mended(series, is_lone * spikes.errors * row.scale))
        (row,) = unit_rows(despiked, least_step=least_step)
    by_width, cycle = window_scores(row, None, gate, n_jobs), usual_cycle(series)
    found = Curves(np.maximum(samples, spiky), around, pooled(by_width, length), [by_width])
    found = found.with_long_cycle(long_cycle_scores(row, None, cycle.period, gate, n_jobs))
    shifts = excursion_scores(row).astype(np.float32)
    odd = [scores for scores in (found.stretches, shifts) if (scores > 1).any()]
    if odd and (noise := linear_noise(row.values)) and noise.is_gaussian:
        for scores in odd:
            _discount_chance(scores, noise)
    found = found._replace(samples=np.maximum(found.samples, shifts))
    return _beside_repeats(found, series, cycle), recorded._replace(values=despiked.values + drift)


def drift_of(series: Trace) -> Floats:
    """Return a row's steady rise, on which a shifted stretch resembles an earlier or later one."""
    return steady_rise(*series, np.arange(float(len(series.values))))


def _mended(series: Trace, errors: Floats) -> Floats:
    """Return the values less the errors of spikes, so that windows can show what else is odd."""
    return interpolated(np.where(series.missing, np.nan, series.values - errors))


def _discount_chance(stretches: Floats32, noise: LinearNoise) -> None:
    """Bring under the gate, in their order, the odd regions that ordinary shocks explain."""
    for start, end in runs_of(stretches > REGION):
        if noise.misfit(start, end) < chance_gain(len(stretches)):
            stretches[start:end] = 1 - (1 - REGION) * REGION / stretches[start:end]


def _beside_repeats(found: Curves, series: Trace, cycle: Cycle) -> Curves:
    """Bring under the gate what a sharp cycle repeats, and add what it does not."""
    is_usual, unrepeated = repeats(series, cycle)
    for curve in (found.samples, found.around, found.stretches):
        curve[is_usual] /= 1 + curve[is_usual]
    return found._replace(samples=np.maximum(found.samples, unrepeated))
