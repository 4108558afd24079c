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
    states, lengths = _runs(row)
    usual_states, usual_lengths = _runs(usual)
    shortest = _shortest_credible_burst(usual_lengths)
    ratios = shortest / _bursts(lengths)
    is_typical = _bursts(usual_lengths) > shortest
    is_typical[[0, -1]] = False  # The first and last runs are cut short.
    for state in np.unique(states):
        typical = usual_lengths[is_typical & (usual_states == state)]
        if len(typical) >= LAGS // 2:
            own = _length_ratios(lengths, typical)
        else:  # A state that is seldom entered is odd if it takes under 8% of the time.
            share = usual_lengths[usual_states == state].sum() / usual_lengths.sum()
            own = np.full(len(lengths), 0.1 / (share + RESOLUTION))
        ratios = np.maximum(ratios, own * (states == state))
    scores = np.zeros(len(row.values))
    # Compress the scores: a switch cannot show how severe a fault is, as a sensor can.
    scores[~row.missing] = np.minimum(ratios**4, ratios**0.05).repeat(lengths)
    return scores


def _runs(row: Trace) -> tuple[Floats, Integers]:
    """Return the state and the length of each run."""
    known = row.known()
    starts = np.flatnonzero(np.diff(known, prepend=np.nan))
    return known[starts], np.diff(starts, append=len(known))


def _length_ratios(lengths: Integers, typical: Integers) -> Floats:
    """Return by what factor each run is longer, or shorter, than the typical ones allow."""
    low, high = np.quantile(typical, [0.25, 0.75])
    margin = 4 * (high - low) * (1 + LEAST_MOVES / len(typical))
    longest = 1.5 * high + margin + LAGS
    if high > 1.5 * low:  # Quartiles say little about the tail of irregular runs.
        longest = max(longest, longest_credible(typical))
    too_short = (low / 2 - margin) / lengths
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
