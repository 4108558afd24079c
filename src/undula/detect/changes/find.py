"""Choose the kind of change to look for, and look."""

from typing import Any, Literal, get_args

import numpy as np

from undula.base.convert import as_one_series
from undula.base.errors import InputError
from undula.base.parallel import single_threaded_blas
from undula.base.parameters import check_choice, check_count, check_positive
from undula.detect.changes.cycles import Cycle, are_steps, main_cycle
from undula.detect.changes.noise import noise_model
from undula.detect.changes.pattern import pattern_changes
from undula.detect.changes.result import Changes
from undula.detect.changes.scan import segment
from undula.detect.changes.search import NOTHING, Found
from undula.detect.changes.trend import trend_model
from undula.detect.signal import Signal, note_gaps, unit_signal

Kind = Literal["auto", "pattern", "trend", "noise"]

MAX_CHANGES_ASKED = 500


def find_changes(
    x: Any,
    kind: Kind = "auto",
    *,
    sensitivity: float = 1.0,
    n_changes: int | None = None,
    n_jobs: int | None = -1,
) -> Changes:
    """Find where a series changes. "Nowhere" is a possible answer.

    Parameters
    ----------
    x : array-like, data frame or Dataset
        One series: 1-D, or time x channels. NaN marks a gap, which is never a change.
    kind : {"auto", "pattern", "trend", "noise"}
        What changes: the shape of a repeating signal; a level or slope; or the mean, variance or
        autocorrelation. "auto" chooses by the look of the series.
    sensitivity : float
        Divides the penalty on a change: 2 finds weaker changes, and 0.5 only stronger ones.
    n_changes : int, optional
        Return exactly this many changes, the best that there are, whatever their strength.
    n_jobs : int
        Threads to use; -1 means every core.

    Returns
    -------
    Changes
        With `indices`, `strengths` and the `kind` that answered.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=1000)
    >>> find_changes(x).indices
    array([], dtype=int64)
    >>> x[600:] += 4
    >>> changes = find_changes(x)
    >>> changes.indices, changes.kind
    (array([600]), 'noise')
    """
    check_choice("kind", kind, get_args(Kind))
    check_positive("sensitivity", sensitivity)
    if n_changes is not None and check_count("n_changes", n_changes, least=0) > MAX_CHANGES_ASKED:
        raise InputError(f"n_changes is at most {MAX_CHANGES_ASKED}: raise sensitivity for more.")
    data = as_one_series(x)
    note_gaps(data, "a change")
    signal = unit_signal(data.series[0])
    varying = signal.values.any(axis=1)
    if varying.any():
        signal = Signal(signal.values[varying], signal.missing[varying])
        with single_threaded_blas():
            kind, found = _search(signal, kind, sensitivity, n_changes, n_jobs)
    else:
        kind, found = "trend" if kind == "auto" else kind, NOTHING
    # Anywhere in a gap fits equally well, but the new segment is first seen just after it.
    seen = np.flatnonzero(~signal.missing.all(axis=0))
    ranks, first = np.unique(seen.searchsorted(found.indices), return_index=True)
    inside = (ranks > 0) & (ranks < len(seen))
    if inside.sum() < (n_changes or 0):
        raise InputError(
            f"n_changes is {n_changes}, but the series has room for only {inside.sum()} of the "
            f"kind {kind}: it is too short or does not vary."
        )
    return Changes(seen[ranks[inside]], found.strengths[first[inside]], kind, data)


def _search(
    signal: Signal, kind: Kind, sensitivity: float, count: int | None, n_jobs: int | None
) -> tuple[Kind, Found]:
    """Return the kind that answers, and its changes."""
    if kind == "trend":
        return kind, segment(trend_model(signal), sensitivity, count)
    cycle = main_cycle(signal)
    if kind == "pattern" or (kind == "auto" and _oscillates(signal)):
        found = pattern_changes(signal, cycle.period, sensitivity, count, n_jobs)
        # A count forces changes out of any series; one must be real for this kind to answer.
        real = found.strengths >= (0 if count is None else 1 / sensitivity)
        if kind == "pattern" or real.any():
            return "pattern", found
    if kind == "auto" and _wanders(signal, cycle):
        return "trend", segment(trend_model(signal), sensitivity, count)
    found = segment(noise_model(signal), sensitivity, count)
    if cycle.period and len(found.indices) and not are_steps(signal, found.indices, cycle.period):
        found = segment(noise_model(signal, cycle.period), sensitivity, count)
    return "noise", found


def _oscillates(signal: Signal) -> bool:
    """Tell whether some channel crosses its median often enough to have a pattern."""
    above = signal.values > np.median(signal.values, axis=1, keepdims=True)
    return signal.length >= 200 and bool(np.diff(above).sum(axis=1).max() >= 40)


def _wanders(signal: Signal, cycle: Cycle) -> bool:
    """Tell whether the series is short, or drifts so slowly that it has few independent values."""
    if cycle.swing > 0.6:
        return False
    known = [channel[~gaps] for channel, gaps in zip(*signal, strict=True)]
    independent = np.median([np.sum(np.diff(values) ** 2) / 2 for values in known])
    return bool(independent < 20 or max(map(len, known)) < 100)
