"""Find where rows that usually follow each other stop doing so.

Each may then look normal alone, but the residual of one's regression on the others does not.
"""

from collections.abc import Iterator

import numpy as np

from undula.base.arrays import Booleans, Floats
from undula.detect.anomalies.rows import (
    ScaledRow,
    Trace,
    runs_of,
)
from undula.detect.anomalies.spikes import trimmed_fit
from undula.detect.anomalies.stretches import CLEAN_SHARE, SHORTEST
from undula.detect.anomalies.views import BLOCKS
from undula.detect.quantiles import quantile
from undula.detect.windows import MOST_SAMPLED, RESOLUTION, spread


def residuals(
    usual: list[ScaledRow], rows: list[ScaledRow]
) -> Iterator[tuple[list[int], Trace, Trace]]:
    """Yield each close relation among the usual rows: its members, and its residual in both lists.

    A row is fitted to up to four other rows, or their squares: those that follow it best.
    """
    count = len(usual)
    together = np.sum([~row.missing for row in usual], axis=0) > 1
    at = spread(np.flatnonzero(together), MOST_SAMPLED, at_random=True)
    if len(at) < SHORTEST:
        return
    sampled = np.array([row.soft_clipped[at] for row in usual])
    terms = np.vstack([sampled, sampled**2])
    with np.errstate(invalid="ignore", divide="ignore"):  # A constant has no correlation.
        likeness = np.nan_to_num(np.abs(np.corrcoef(terms)[:count]))
    for target in range(count):
        likeness[target, [target, count + target]] = 0
        chosen = np.argsort(-likeness[target])[:4]
        # A weakly correlated term would only add its own gaps and glitches.
        chosen = chosen[likeness[target, chosen] > likeness[target, chosen[0]] / 2]
        if not len(chosen):
            continue
        weights = trimmed_fit(terms[chosen].T, sampled[target], 1 - CLEAN_SHARE)
        left = sampled[target] - weights[:-1] @ terms[chosen] - weights[-1]
        if quantile(np.abs(left), CLEAN_SHARE) > sampled[target].std() / 2:
            continue
        traces = []
        for some in (usual, rows):
            values, missing = some[target].values - weights[-1], some[target].missing.copy()
            for term, weight in zip(chosen, weights[:-1], strict=True):
                values -= weight * some[term % count].values ** (1 + term // count)
                missing |= some[term % count].missing
            traces.append(Trace(values, missing))
        if all(np.count_nonzero(~trace.missing) >= BLOCKS for trace in traces):
            yield [target, *(chosen % count).tolist()], traces[0], traces[1]


def residual_scores(usual: Trace, residual: Trace, gate_factor: float) -> Floats:
    """Score each sample by the size of the residual around it, where 1 is the gate."""
    sizes = np.abs(residual.known())
    around = _running_mean(sizes)
    usual_around = _running_mean(np.abs(usual.known()))
    large = 4 * (quantile(usual_around, CLEAN_SHARE) + RESOLUTION)
    limit = gate_factor * large
    ratios = np.maximum(around, sizes / 2) / limit
    # A cause stays over the gate throughout, so that it is one event.
    ratios = np.where(
        _is_cause(sizes, around, large, limit), np.maximum(ratios, 1.01), np.minimum(ratios, 1)
    )
    scores = np.zeros(len(residual.values))
    scores[~residual.missing] = np.log2(1 + ratios)
    return scores


def _running_mean(sizes: Floats) -> Floats:
    return np.convolve(sizes, np.full(BLOCKS, 1 / BLOCKS), "same")


def _is_cause(sizes: Floats, around: Floats, large: float, limit: float) -> Booleans:
    """Mark each run whose running mean passes the limit, from its first large residual to its last.

    Rows that have parted still cross now and then. So a run ends only when the mean has been under
    half of what is large for a window, however high the limit.
    """
    is_cause = sizes > 2 * limit
    for start, end in runs_of(around > large / 2, BLOCKS):
        odd = np.flatnonzero(sizes[start:end] > large)
        if len(odd) and around[start:end].max() > limit:
            is_cause[start + odd[0] : start + odd[-1] + 1] = True
    return is_cause
