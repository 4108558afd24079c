"""Score one row with every detector.

Each detector has its own threshold, the "gate", which clean data seldom reaches. Its scores are
divided by that, so all detectors share one scale on which 1 is the gate.
"""

import math
from collections.abc import Iterator

import numpy as np

from undula.base.arrays import Booleans, Floats, Floats32, Integers
from undula.base.data.gaps import interpolated
from undula.detect.anomalies.evidence import REGION, Evidence
from undula.detect.anomalies.excursions import excursion_scores
from undula.detect.anomalies.relations import residual_scores, residuals
from undula.detect.anomalies.repeats import repeats
from undula.detect.anomalies.rows import Trace, least_step_of, reading_positions, runs_of, unit_rows
from undula.detect.anomalies.spikes import spike_scores, with_bursts
from undula.detect.anomalies.stretches import WidthScores, pooled, widths_for, window_scores
from undula.detect.anomalies.stuck import stuck_scores
from undula.detect.anomalies.switches import switch_scores
from undula.detect.drift import steady_slope
from undula.detect.linear import LinearNoise, chance_gain, linear_noise
from undula.detect.quantiles import median, quantile
from undula.detect.windows import LAGS

_GATE = 0.78  # The pooled score of windows that 2,000 clean samples seldom reach.
# A reference seldom spans every normal state, so the gate against it is this many times higher.
_REFERENCE_GATE_FACTOR = 3.0


def gather(series: Trace, reference: Trace | None, n_rows: int, n_jobs: int | None) -> Evidence:
    """Score one of `n_rows` rows against itself, and against any reference."""
    positions = reading_positions(series.missing)
    recorded = series.at(positions)
    drift = _drift(recorded)
    series = despiked = recorded._replace(values=recorded.values - drift)
    length, known = len(positions), ~series.missing
    gate = _GATE * _gate_factor(n_rows * int(known.sum()))
    samples, around, by_width = np.zeros(length), np.zeros(length, np.float32), []
    if known.sum() >= LAGS and np.ptp(series.values):
        samples, least_step = stuck_scores(recorded), least_step_of(recorded)
        if (known & (samples <= 1)).sum() >= LAGS:  # Leave stuck runs out of the baseline.
            despiked = series._replace(missing=series.missing | (samples > 1))
        (row,) = unit_rows(despiked, least_step=least_step)
        spikes = spike_scores(row)
        spiky, is_lone = with_bursts(spikes.scores)
        if is_lone.any():
            around = pooled(window_scores(row, None, 1.5 * gate, n_jobs, is_coarse=True), length)
            # Windows are scored without the spikes too, to see what else is odd.
            values = np.where(known, series.values - is_lone * spikes.errors * row.scale, np.nan)
            despiked = despiked._replace(values=interpolated(values))
            (row,) = unit_rows(despiked, least_step=least_step)
        samples = np.max([samples, spiky, excursion_scores(row)], axis=0)
        by_width = window_scores(row, None, gate, n_jobs)
    stretches, against, fits = pooled(by_width, length), [], True
    if (stretches > 1).any() and (noise := linear_noise(row.values)) and noise.is_gaussian:
        _discount_chance(stretches, noise)
    if samples.any():
        is_usual, unrepeated = repeats(series)
        for curve in (samples, around, stretches):
            curve[is_usual] /= 1 + curve[is_usual]
        samples = np.maximum(samples, unrepeated)
    if reference:
        reference = reference.at(reading_positions(reference.missing))
        usual, smooth = unit_rows(reference, Trace(despiked.values + drift, series.missing))
        against = window_scores(smooth, usual, _REFERENCE_GATE_FACTOR * gate, n_jobs)
        if _is_mostly_faulty(against, np.maximum(samples, stretches) > 1):
            by_width, stretches, around, samples = [], 0 * stretches, 0 * around, 0 * samples
        else:
            # A window that spans much of the row would spread one fault over all of it.
            narrow = pooled(against[: max(1, len(widths_for(length)))], length)
            fits = quantile(narrow[known], 0.1) < 0.5  # A tenth of it is clearly alike.
        if fits:
            # Compressed, so that a state which the reference lacks does not outrank a fault.
            beside = pooled(against, length)
            beside = np.minimum(beside**2, beside**0.25)
            stretches, around = np.hypot(stretches, beside), np.hypot(around, beside)
    around = np.maximum(around, stretches)
    # Add a spike to the score of its surroundings, so that it is their peak.
    scores = np.where(samples > 1, around + samples, np.maximum(around, samples))
    # Stretches keep their scores in gaps, or each missing sample would cut an event in two.
    curves = [curve.astype(np.float32) for curve in (scores * known, samples * known, stretches)]
    searches = [one for one in (by_width, against * fits) if one]
    return Evidence(positions, series.missing, curves[0], curves[1], curves[2], searches, fits)


def _is_mostly_faulty(against: list[WidthScores], is_odd: Booleans) -> bool:
    """Tell whether a row is like its reference only where it is unlike the rest of itself."""
    if not against:
        return False
    is_alike = against[0].least.repeat(against[0].cell)[: len(is_odd)] < 0.5
    return bool(2 * np.sum(is_alike & is_odd) > is_alike.sum())


def _drift(series: Trace) -> Floats:
    """Return a row's steady rise, on which a shifted stretch resembles an earlier or later one."""
    times = np.arange(float(len(series.values)))
    slope = steady_slope(*series, times, period=0)
    # An exact line would leave only its rounding errors.
    return times * (slope if slope and median(abs(np.diff(series.values) - slope)) > 1e-6 else 0)


def _discount_chance(stretches: Floats32, noise: LinearNoise) -> None:
    """Bring under the gate, in their order, the odd regions that ordinary shocks explain."""
    for start, end in runs_of(stretches > REGION):
        if noise.misfit(start, end) < chance_gain(len(stretches)):
            stretches[start:end] = 1 - (1 - REGION) * REGION / stretches[start:end]


def gather_switch(series: Trace, reference: Trace | None) -> Evidence:
    """Score an on/off row against itself, and against any reference."""
    positions = reading_positions(series.missing)
    series = series.at(positions)
    scores: Floats = switch_scores(series, series)
    fits = True
    if reference:
        reference = reference.at(reading_positions(reference.missing))
        beside = switch_scores(series, reference, _REFERENCE_GATE_FACTOR)
        if fits := quantile(beside[~series.missing], 0.1) <= 1:
            scores = np.maximum(scores, beside)
    return _of_samples(positions, series.missing, scores, fits)


def gather_relations(
    series: list[Trace], references: list[Trace] | None, n_rows: int
) -> Iterator[tuple[list[int], Evidence]]:
    """Yield the rows of each close relation, in the series or its reference, and its evidence."""
    positions = np.arange(len(series[0].values))
    gate_factor = _gate_factor(n_rows * len(positions))
    rows = [unit_rows(trace)[0] for trace in series]
    for members, usual, residual in residuals(rows, rows):
        scores = residual_scores(usual, residual, gate_factor)
        yield members, _of_samples(positions, residual.missing, scores)
    if references:
        known, rows = map(list, zip(*map(unit_rows, references, series), strict=True))
        for members, usual, residual in residuals(known, rows):
            scores = residual_scores(usual, residual, _REFERENCE_GATE_FACTOR * gate_factor)
            fits = quantile(scores[~residual.missing], 0.1) < 0.5
            yield members, _of_samples(positions, residual.missing, fits * scores, fits)


def _of_samples(
    positions: Integers, missing: Booleans, scores: Floats, fits: bool = True
) -> Evidence:
    samples = scores.astype(np.float32)
    return Evidence(positions, missing, samples, samples, np.zeros_like(samples), [], fits)


def _gate_factor(samples: int) -> float:
    """Return the factor by which a gate is raised for many samples: a multiple-test correction."""
    return 1 + 0.2 * math.log10(max(1, samples / 2000))
