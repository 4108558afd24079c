"""Judge an on/off row by how long it stays in each state.

Windows do not suit a switch that is thrown at irregular times, since no two of them are alike.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from undula.base.arrays import Floats, Integers
from undula.detect.anomalies.rows import LEAST_MOVES, Trace
from undula.detect.anomalies.stuck import longest_credible
from undula.detect.windows import LAGS, RESOLUTION, SECTIONS


def switch_scores(row: Trace, usual: Trace) -> Floats:
    """Score each sample, where 1 is the gate: for chatter, a run of odd length, or a rare state."""
    # A gap that is as long as the shorter runs could hide one.
    hiding = np.quantile(_runs(usual, len(usual.values))[1], 0.25) / 2
    states, lengths, spans = _runs(row, hiding)
    usual_states, usual_lengths, usual_spans = _runs(usual, hiding)
    shortest = _shortest_credible_burst(usual_spans)
    ratios = shortest / _bursts(spans)
    is_typical = _bursts(usual_spans) > shortest
    is_typical[[0, -1]] = False  # The first and last runs are cut short.
    for state in np.unique(states):
        typical = usual_lengths[is_typical & (usual_states == state)]
        if len(typical) >= LAGS // 2:
            own = _length_ratios(lengths, spans, typical)
        else:  # A state that is seldom entered is odd if it takes under 8% of the time.
            share = usual_lengths[usual_states == state].sum() / usual_lengths.sum()
            own = np.full(len(lengths), 0.1 / (share + RESOLUTION))
        ratios = np.maximum(ratios, own * (states == state))
    scores = np.zeros(len(row.values))
    # Compress the scores: a switch cannot show how severe a fault is, as a sensor can.
    scores[~row.missing] = np.minimum(ratios**4, ratios**0.05).repeat(lengths)
    return scores


def _runs(row: Trace, hiding: float) -> tuple[Floats, Integers, Integers]:
    """Return each run's state, and its length without and with the gaps in and around it.

    A gap of more than `hiding` samples, and more than a few, ends a run.
    """
    known, places = row.known(), np.flatnonzero(~row.missing)
    is_cut = np.diff(places, prepend=places[0]) > max(hiding, LAGS)
    starts = np.flatnonzero((np.diff(known, prepend=np.nan) != 0) | is_cut)
    edges, bounds = np.r_[starts, len(known)], np.r_[-1, places, len(row.values)]
    return known[starts], np.diff(edges), bounds[edges[1:] + 1] - bounds[starts] - 1


def _length_ratios(lengths: Integers, spans: Integers, typical: Integers) -> Floats:
    """Return by what factor each run is longer, or shorter, than the typical ones allow."""
    low, high = np.quantile(typical, [0.25, 0.75])
    margin = 4 * (high - low) * (1 + LEAST_MOVES / len(typical))
    longest = 1.5 * high + margin + LAGS
    if high > 1.5 * low:  # Quartiles say little about the tail of irregular runs.
        longest = max(longest, longest_credible(typical))
    too_short = (low / 2 - margin) / spans
    too_short[[0, -1]] = 0
    return np.asarray(np.maximum(lengths / longest, too_short))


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
