"""Score one row with every detector.

Each detector has its own threshold, the "gate", which clean data seldom reaches. Its scores are
divided by that, so all detectors share one scale on which 1 is the gate.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Booleans, Floats, Floats32, Integers
from undula.base.data.gaps import interpolated
from undula.detect.anomalies.evidence import REGION, Evidence, Relation
from undula.detect.anomalies.excursions import excursion_scores
from undula.detect.anomalies.relations import residual_scores, residuals
from undula.detect.anomalies.repeats import repeats
from undula.detect.anomalies.rows import Trace, least_step_of, reading_positions, runs_of, unit_rows
from undula.detect.anomalies.spikes import Spikes, spike_scores
from undula.detect.anomalies.stretches import WidthScores, pooled, widths_for, window_scores
from undula.detect.anomalies.stuck import stuck_scores
from undula.detect.anomalies.switches import switch_scores
from undula.detect.drift import steady_rise
from undula.detect.linear import LinearNoise, chance_gain, linear_noise
from undula.detect.quantiles import median, quantile
from undula.detect.windows import LAGS

_GATE = 0.78  # The pooled score of windows that 2,000 clean samples seldom reach.
# A reference seldom spans every normal state, so the gate against it is this many times higher.
_REFERENCE_GATE_FACTOR = 3.0


class _Scores(NamedTuple):
    """The scores of samples, of windows with and without the spikes, and those at each width."""

    samples: Floats
    around: Floats32
    stretches: Floats32
    searches: list[list[WidthScores]]

    @staticmethod
    def none(length: int) -> "_Scores":
        around, stretches = np.zeros((2, length), np.float32)
        return _Scores(np.zeros(length), around, stretches, [])


def gather(series: Trace, reference: Trace | None, n_rows: int, n_jobs: int | None) -> Evidence:
    """Score one of `n_rows` rows against itself, and against any reference."""
    positions = reading_positions(series.missing)
    series = despiked = series.at(positions)
    known, found, fits = ~series.missing, _Scores.none(len(positions)), True
    gate = _GATE * _gate_factor(n_rows * int(known.sum()))
    if known.sum() >= LAGS and np.ptp(series.values):
        found, despiked = _against_itself(series, gate, n_jobs)
    if reference:
        reference = reference.at(reading_positions(reference.missing))
        usual, smooth = unit_rows(*_less_shared_drift(reference, despiked))
        if against := window_scores(smooth, usual, _REFERENCE_GATE_FACTOR * gate, n_jobs):
            found, fits = _with_reference(found, against, known)
    samples, around, stretches, searches = found
    around = np.maximum(around, stretches)
    # Add a spike to the score of its surroundings, so that it is their peak.
    scores = np.where(samples > 1, around + samples, np.maximum(around, samples))
    # Stretches keep their scores in gaps, or each missing sample would cut an event in two.
    curves = [curve.astype(np.float32) for curve in (scores * known, samples * known, stretches)]
    return Evidence(positions, series.missing, curves[0], curves[1], curves[2], searches, fits)


def _against_itself(recorded: Trace, gate: float, n_jobs: int | None) -> tuple[_Scores, Trace]:
    """Return the scores of a row that varies, and the row without its spikes."""
    drift, least_step = _drift(recorded), least_step_of(recorded)
    series = despiked = recorded._replace(values=recorded.values - drift)
    length = len(drift)
    samples, around = stuck_scores(recorded), np.zeros(length, np.float32)
    if (~series.missing & (samples <= 1)).sum() >= LAGS:  # Leave stuck runs out of the baseline.
        despiked = series._replace(missing=series.missing | (samples > 1))
    (row,) = unit_rows(despiked, least_step=least_step)
    spikes = spike_scores(row)
    if (spikes.scores > 1).any():
        around = pooled(window_scores(row, None, 1.5 * gate, n_jobs, is_coarse=True), length)
        despiked = despiked._replace(values=_mended(series, spikes, row.scale))
        (row,) = unit_rows(despiked, least_step=least_step)
    by_width = window_scores(row, None, gate, n_jobs)
    stretches, shifts = pooled(by_width, length), excursion_scores(row).astype(np.float32)
    odd = [scores for scores in (stretches, shifts) if (scores > 1).any()]
    if odd and (noise := linear_noise(row.values)) and noise.is_gaussian:
        for scores in odd:
            _discount_chance(scores, noise)
    samples = np.maximum(np.maximum(samples, spikes.scores), shifts)
    if samples.any():
        is_usual, unrepeated = repeats(series)
        for curve in (samples, around, stretches):
            curve[is_usual] /= 1 + curve[is_usual]
        samples = np.maximum(samples, unrepeated)
    found = _Scores(samples, around, stretches, [by_width])
    return found, recorded._replace(values=despiked.values + drift)


def _mended(series: Trace, spikes: Spikes, scale: float) -> Floats:
    """Return the values without their spikes, so that windows can show what else is odd."""
    values = series.values - (spikes.scores > 1) * spikes.errors * scale
    return interpolated(np.where(series.missing, np.nan, values))


def _with_reference(
    own: _Scores, against: list[WidthScores], known: Booleans
) -> tuple[_Scores, bool]:
    """Add the scores against a reference to a row's own, if it fits; and tell whether it does."""
    length = len(known)
    beside = pooled(against, length)
    # A window that spans much of the row would spread one fault over all of it.
    narrow = pooled(against[: max(1, len(widths_for(length)))], length)
    if median(beside) > 1 and _healthy_part_is_odd(own, against[0]):  # The fault is the rule.
        own = _Scores.none(length)
    elif quantile(narrow[known], 0.1) >= 0.5:  # Not even a tenth of it is clearly alike.
        return own, False
    # Compressed, so that a state which the reference lacks does not outrank a fault.
    beside = np.minimum(beside**2, beside**0.25)
    around, stretches = np.hypot([own.around, own.stretches], beside)
    return _Scores(own.samples, around, stretches, [*own.searches, against]), True


def _healthy_part_is_odd(own: _Scores, against: WidthScores) -> bool:
    """Tell whether most of what resembles the reference stands out in the row itself."""
    is_alike = against.least.repeat(against.cell)[: len(own.samples)] < 0.5
    is_odd = np.maximum(own.samples, own.stretches) > 1
    return bool(2 * np.sum(is_alike & is_odd) > is_alike.sum())


def _drift(series: Trace) -> Floats:
    """Return a row's steady rise, on which a shifted stretch resembles an earlier or later one."""
    return steady_rise(*series, np.arange(float(len(series.values))))


def _less_shared_drift(reference: Trace, series: Trace) -> tuple[Trace, Trace]:
    """Take out a rise that both have, and start them alike: no level is then the usual one."""
    known = _drift(reference)
    new = _drift(series) if known.any() else known
    if not (new.any() and 0.5 < (new[1] - new[0]) / (known[1] - known[0]) < 2):
        return reference, series
    reference = reference._replace(values=reference.values - known)
    series = series._replace(values=series.values - new)
    offset = median(np.array_split(series.known(), 4)[0]) - median(reference.known())
    return reference, series._replace(values=series.values - offset)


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
) -> Iterator[Relation]:
    """Yield each close relation, in the series or its reference."""
    positions = np.arange(len(series[0].values))
    gate_factor = _gate_factor(n_rows * len(positions))
    rows = [unit_rows(trace)[0] for trace in series]
    for members, usual, residual in residuals(rows, rows):
        evidence = _of_samples(
            positions, residual.missing, residual_scores(usual, residual, gate_factor)
        )
        yield Relation(members, evidence, residual.values * rows[members[0]].scale)
    if references:
        known, rows = map(list, zip(*map(unit_rows, references, series), strict=True))
        for members, usual, residual in residuals(known, rows):
            scores = residual_scores(usual, residual, _REFERENCE_GATE_FACTOR * gate_factor)
            fits = quantile(scores[~residual.missing], 0.1) < 0.5
            evidence = _of_samples(positions, residual.missing, fits * scores, fits)
            yield Relation(members, evidence, residual.values * rows[members[0]].scale)


def _of_samples(
    positions: Integers, missing: Booleans, scores: Floats, fits: bool = True
) -> Evidence:
    samples = scores.astype(np.float32)
    return Evidence(positions, missing, samples, samples, np.zeros_like(samples), [], fits)


def _gate_factor(samples: int) -> float:
    """Return the factor by which a gate is raised for many samples: a multiple-test correction."""
    return 1 + 0.2 * math.log10(max(1, samples / 2000))
