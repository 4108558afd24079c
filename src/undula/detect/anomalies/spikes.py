"""Find single samples that neither the samples before them nor those after them predict.

A term for spikes, beside the windows, follows DualRefKNN, a submission to the TSB-AD benchmark.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Booleans, Floats, Integers
from undula.detect.anomalies.rows import RARE, ScaledRow, runs_of
from undula.detect.quantiles import quantile
from undula.detect.windows import LAGS, MOST_SAMPLED, RESOLUTION, SECTIONS, spread

_SPIKE = 2.4  # Times the 99th centile of the errors: 6.2 deviations of Gaussian noise.


class Spikes(NamedTuple):
    """Each sample's score, where 1 is the gate, and by how much it misses its forecast."""

    scores: Floats
    errors: Floats


def spike_scores(row: ScaledRow) -> Spikes:
    """Score the samples of a row by a forecast, and a limit, that are learned on that row."""
    least = RESOLUTION + row.least_step / 2
    errors, forward = _errors(row, *_fit_forecast(row))
    sizes, one_sided = np.abs(errors[~row.missing]), np.abs(forward[~row.missing])
    limit = _limit(sizes, least)
    sections = _sections(sizes > limit)
    peak, jump = (_recurring_limit(each, sections) for each in (sizes, one_sided))
    # Both forecasts can miss a sample at a sharp edge. That is odd only beside the usual edges.
    limits = np.maximum(limit, np.where(_stands_out(row.values, errors), peak, jump))
    # Samples at an end or a gap are forecast from one side only, so they need the wider limit.
    absent = np.pad(row.missing, 1, constant_values=True)
    limits[absent[:-2] | absent[2:]] = max(_limit(one_sided[-MOST_SAMPLED:], least), jump)
    return Spikes(np.abs(errors) / limits, errors)


def with_bursts(scores: Floats) -> tuple[Floats, Booleans]:
    """Join four or more spikes that come close together, and mark the others, which stand alone."""
    is_lone, joined = scores > 1, scores.copy()
    starts, spans = runs_of(is_lone)[:, 0], runs_of(is_lone, 2 * LAGS)
    for start, end in spans[np.diff(starts.searchsorted(spans)).ravel() >= 4]:
        inside = scores[start:end]
        joined[start:end] = np.maximum(inside, inside[inside > 1].min())
        is_lone[start:end] = False
    return joined, is_lone


def trimmed_fit(terms: Floats, target: Floats, dropped: float) -> Floats:
    """Fit by least squares, and again without the share that fits worst. The offset comes last."""
    terms = np.column_stack([terms, np.ones(len(target))])

    def fit(terms: Floats, target: Floats) -> Floats:
        ridge = len(target) * RESOLUTION**4 * np.eye(terms.shape[1])
        return np.asarray(np.linalg.solve(terms.T @ terms + ridge, terms.T @ target))

    misses = np.abs(target - terms @ fit(terms, target))
    kept = misses <= quantile(misses, 1 - dropped)
    return fit(terms[kept], target[kept])


def _fit_forecast(row: ScaledRow) -> tuple[Floats, float]:
    """Return the weights of an autoregression, from the latest sample back, and its offset."""
    known = np.flatnonzero(~row.missing)
    lags = min(LAGS, len(known) // LAGS)
    starts = spread(known[known < len(row.values) - lags], MOST_SAMPLED, at_random=True)
    windows = row.soft_clipped[starts[:, None] + np.arange(lags + 1)]
    windows = np.vstack([windows, windows[:, ::-1]])  # It is used in both directions.
    fitted = trimmed_fit(windows[:, 1:], windows[:, 0], 2 * RARE)
    return fitted[:-1], fitted[-1]


def _errors(row: ScaledRow, weights: Floats, offset: float) -> tuple[Floats, Floats]:
    """Return the lesser of each sample's errors from the past and from the future, and the former.

    The sample after a spike, or after a step, has a large error from one side only. An
    autoregression has the same weights in both directions.
    """

    def one_sided(values: Floats, soft_clipped: Floats) -> Floats:
        padded = np.pad(soft_clipped, (len(weights), 0), mode="edge")
        return values - offset - np.convolve(padded, np.r_[0, weights], "valid")

    forward = one_sided(row.values, row.soft_clipped)
    backward = one_sided(row.values[::-1], row.soft_clipped[::-1])[::-1]
    errors = np.where(np.abs(forward) < np.abs(backward), forward, backward)
    errors[0], errors[-1] = backward[0], forward[-1]
    return np.where(row.missing, 0, errors), forward


def _limit(sizes: Floats, least: float) -> float:
    """Return the size of error above which a sample is a spike."""
    ranked = np.sort(sizes)
    few = 1 + 3 * LAGS / len(sizes)  # Be stricter where few samples estimate the tail.
    # Start from the bulk of the errors and admit those under the limit, until none is added. Spikes
    # beyond that point cannot raise the limit and mask each other, however many they are.
    within, count = 0, len(ranked) - len(ranked) // LAGS
    while count > within:
        within = count
        limit = _SPIKE * few * (ranked[int((1 - RARE) * (within - 1))] + least)
        count = int(ranked.searchsorted(limit))
    return float(limit)


def _sections(is_spike: Booleans) -> Integers:
    """Return the starts of sections that each hold a beat, if the spikes come as beats do.

    Spikes at random times leave about a third of them empty. A beat may have several spikes, so
    the shortest pauses, which together take a quarter of the time, do not part one from the next.
    """
    length = len(is_spike)
    pauses = np.sort(np.diff(runs_of(is_spike)[:, 0], prepend=0, append=length))
    between_beats = pauses[pauses.cumsum().searchsorted(length / 4)]
    count = min(max(SECTIONS, min(len(pauses) - 1, length // between_beats)), length)
    return np.asarray(np.arange(count) * length // count)


def _recurring_limit(sizes: Floats, sections: Integers) -> float:
    """Return twice the size that errors reach in nearly every section, since that is normal."""
    return 2 * quantile(np.maximum.reduceat(sizes, sections), 0.2)


def _stands_out(values: Floats, errors: Floats) -> Booleans:
    """Tell which samples lie above both their neighbours, or below both, by half their error."""
    steps = np.diff(values, prepend=values[0], append=values[-1])
    rise, fall = steps[:-1], -steps[1:]
    return np.asarray((rise * fall > 0) & (2 * np.minimum(abs(rise), abs(fall)) >= abs(errors)))
