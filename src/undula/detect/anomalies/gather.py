"""Score one row with every detector.

Each detector has its own threshold, the "gate", which clean data seldom reaches. Its scores are
divided by that, so all detectors share one scale on which 1 is the gate.
"""

import math
from collections.abc import Iterator

import numpy as np

from undula.base.arrays import Booleans, Floats, Integers
from undula.detect.anomalies.against_itself import against_itself
from undula.detect.anomalies.against_reference import against_reference
from undula.detect.anomalies.curves import Curves
from undula.detect.anomalies.evidence import Evidence, Relation
from undula.detect.anomalies.relations import residual_scores, residuals
from undula.detect.anomalies.rows import Trace, reading_positions, unit_rows
from undula.detect.anomalies.switches import switch_scores
from undula.detect.quantiles import quantile
from undula.detect.windows import LAGS

_GATE = 0.78  # The pooled score of windows that 2,000 clean samples seldom reach.
# A reference seldom spans every normal state, so the gate against it is this many times higher.
_REFERENCE_GATE_FACTOR = 3.0


def gather(series: Trace, reference: Trace | None, n_rows: int, n_jobs: int | None) -> Evidence:
    """Score one of `n_rows` rows against itself, and against any reference."""
    positions = reading_positions(series.missing)
    series = despiked = series.at(positions)
    known, found, fits = ~series.missing, Curves.none(len(positions)), True
    gate = _GATE * _gate_factor(n_rows * int(known.sum()))
    if known.sum() >= LAGS and np.ptp(series.values):
        found, despiked = against_itself(series, gate, n_jobs)
    if reference:
        reference = reference.at(reading_positions(reference.missing))
        found, fits = against_reference(
            found, despiked, reference, _REFERENCE_GATE_FACTOR * gate, n_jobs
        )
    samples, around, stretches, searches = found
    around = np.maximum(around, stretches)
    # Add a spike to the score of its surroundings, so that it is their peak.
    scores = np.where(samples > 1, around + samples, np.maximum(around, samples))
    # Stretches keep their scores in gaps, or each missing sample would cut an event in two.
    curves = [curve.astype(np.float32) for curve in (scores * known, samples * known, stretches)]
    return Evidence(positions, series.missing, curves[0], curves[1], curves[2], searches, fits)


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
