"""Judge an on/off row by how long it stays in each state.

Windows do not suit a switch that is thrown at irregular times, since no two of them are alike.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from undula.base.arrays import Floats, Integers
from undula.detect.anomalies.rows import LEAST_MOVES, Trace
from undula.detect.anomalies.stuck import longest_credible
from undula.detect.windows import LAGS, RESOLUTION, SECTIONS


class _Runs(NamedTuple):
    """Each run's state, and its length without and with the gaps in and around it."""

    states: Floats
    lengths: Integers
    spans: Integers


def switch_scores(row: Trace, usual: Trace, gate_factor: float = 1.0) -> Floats:
    """Score each sample, where 1 is the gate: for chatter, a run of odd length, or a rare state."""
    runs, known = _runs(row), _runs(usual)
    shortest = _shortest_credible_burst(known.spans)
    ratios = shortest / _bursts(runs.spans)
    is_typical = _bursts(known.spans) > shortest
    is_typical[[0, -1]] = False  # The first and last runs are cut short.
    n_joins = _joins(row, runs, known)
    for state in np.unique(runs.states):
        typical = known.lengths[is_typical & (known.states == state)]
        if len(typical) >= LAGS // 2:
            own = _length_ratios(runs, n_joins, typical)
        else:  # A state that is seldom entered is odd if it takes under 8% of the time.
            share = known.lengths[known.states == state].sum() / known.lengths.sum()
            own = np.full(len(runs.lengths), 0.1 / (share + RESOLUTION))
        ratios = np.maximum(ratios, own * (runs.states == state))
    scores, ratios = np.zeros(len(row.values)), ratios / gate_factor
    # Compress the scores: a switch cannot show how severe a fault is, as a sensor can.
    scores[~row.missing] = np.minimum(ratios**4, ratios**0.05).repeat(runs.lengths)
    return scores


def _runs(row: Trace) -> _Runs:
    known = row.known()
    starts = np.flatnonzero(np.diff(known, prepend=np.nan))
    edges = np.r_[starts, len(known)]
    bounds = np.r_[-1, np.flatnonzero(~row.missing), len(row.values)]
    return _Runs(known[starts], np.diff(edges), bounds[edges[1:] + 1] - bounds[starts] - 1)


def _joins(row: Trace, runs: _Runs, known: _Runs) -> Integers:
    """Count the gaps within each run that could hide a usual run, and so join two into one."""
    briefer = min(np.median(known.lengths[known.states == one]) for one in np.unique(known.states))
    is_hiding = np.diff(np.flatnonzero(~row.missing)) > max(briefer, LAGS)
    before, ends = np.r_[0, is_hiding.cumsum()], runs.lengths.cumsum()
    return np.asarray(before[ends - 1] - before[ends - runs.lengths])


def _length_ratios(runs: _Runs, n_joins: Integers, typical: Integers) -> Floats:
    """Return by what factor each run is longer, or shorter, than the typical ones allow."""
    low, high = np.quantile(typical, [0.25, 0.75])
    margin = 4 * (high - low) * (1 + LEAST_MOVES / len(typical))
    longest = 1.5 * high + margin + LAGS
    if high > 1.5 * low:  # Quartiles say little about the tail of irregular runs.
        longest = max(longest, longest_credible(typical))
    too_short = (low / 2 - margin) / runs.spans
    too_short[[0, -1]] = 0
    return np.asarray(np.maximum(runs.lengths / (longest + n_joins * high), too_short))


def _bursts(lengths: Integers) -> Floats:
    """Return for each run the shortest time taken by `LAGS` runs in a row that include it."""
    if len(lengths) < LAGS:
        return np.full(len(lengths), np.inf)
    spans = np.convolve(lengths, np.ones(LAGS), "valid")
    spans = np.pad(spans, LAGS - 1, constant_values=np.inf)
    return np.asarray(sliding_window_view(spans, LAGS).min(axis=1))


def _shortest_credible_burst(lengths: Integers) -> float:
    """Return a sixth of the shortest burst that is seen in over a quarter of the sections."""
    if len(lengths) < LAGS:
        return 0.0
    bursts = _bursts(lengths).repeat(lengths)
    by_section = np.minimum.reduceat(bursts, np.arange(SECTIONS) * len(bursts) // SECTIONS)
    return float(np.sort(by_section)[SECTIONS // 4] / 6)
