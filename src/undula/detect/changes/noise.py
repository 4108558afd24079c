"""Changes of mean, variance or autocorrelation: each segment is an autoregression of order two."""

import math
from functools import partial

import numpy as np
from scipy.special import chdtri, ndtri

from undula.base.arrays import Floats, Integers
from undula.base.kernel import kernel, step
from undula.detect.changes.scan import Model, block_length, running_sums
from undula.detect.changes.search import Cost, split_gains
from undula.detect.signal import Signal

_LEAST_LENGTH = 20  # Five samples for each of a segment's four parameters.
_SEGMENT_PENALTY = 5.0  # Times log n: Schwarz's criterion for those four and the place.
# By chance alone, the four parameters of one more channel gain four on average.
_CHANNEL_PENALTY = 6.0
# Added to each segment's variance, as a share of the whole series', so that a calm or flat
# stretch cannot gain without limit.
_VARIANCE_FLOOR = 0.05
# Keeps a fit defined where the lags are constant or proportional. Normal scores have unit scale.
_RIDGE = 1e-6
# Noise added to a cycle, which hides its slow slip against the sampling clock.
_CYCLE_BLUR = 0.1
# Two lags fit a cycle poorly, so its needless splits gain more, and most where it is long.
_CYCLE_PENALTY = 1.3
_HARMLESS_PERIOD = 100
# A quartile needs a few splits, and even then may be this many times its theory by chance.
_LEAST_SPLITS = 8
_TOLERATED = 1.5


def noise_model(signal: Signal, period: int = 0) -> Model:
    """Price a segment by its likelihood. With a `period`, a segment holds two cycles or more."""
    block = block_length(signal.values.shape)
    blocks = -(-signal.length // block)
    sums = np.empty((len(signal.values), blocks + 1, 10))
    floors = np.empty(len(sums))
    generator = np.random.default_rng(0)
    for number, (channel, missing) in enumerate(zip(*signal, strict=True)):
        known = np.flatnonzero(~missing)
        values = channel[known]
        if period:
            values += generator.normal(0, _CYCLE_BLUR, len(values))
        sums[number] = _lagged_sums(normal_scores(values, generator), known, block, blocks)
        floors[number] = _VARIANCE_FLOOR * _whole_variance(sums[number])
    least = -(-_LEAST_LENGTH // block)
    penalty = _SEGMENT_PENALTY * math.log(max(2, sums[:, -1, 0].max()))
    penalty = penalty * _redundancy(signal.values) + _CHANNEL_PENALTY * (len(sums) - 1)
    penalty *= _overdispersion(partial(_costs, sums, floors, least), least, blocks, len(sums))
    # The part of a cycle that a segment holds beyond its whole ones gains in step with the period.
    if period:
        penalty *= _CYCLE_PENALTY * max(1, period / _HARMLESS_PERIOD)
    least = max(least, -(-2 * period // block))
    return Model(partial(_costs, sums, floors, least), penalty, least, blocks, block)


def normal_scores(values: Floats, generator: np.random.Generator) -> Floats:
    """Replace values by the normal quantiles of their ranks.

    Ties are ranked at random, so that counts and rounded readings come out as normal as the rest.

    Examples
    --------
    >>> normal_scores(np.array([5.0, 1e9, -3.0]), np.random.default_rng(0)).round(2)
    array([ 0.  ,  0.97, -0.97])
    """
    shuffled = generator.permutation(len(values))
    scores = np.empty(len(values))
    order = shuffled[values[shuffled].argsort(kind="stable")]
    scores[order] = ndtri((np.arange(len(values)) + 0.5) / len(values))
    return scores


def _whole_variance(sums: Floats) -> float:
    """Return the residual variance of one channel, taken as a single segment."""
    cost = _costs(sums[None], np.array([_RIDGE]), 0, np.array([0]), np.array([len(sums) - 1]))
    return math.exp(cost[0] / max(1, sums[-1, 0]))


def _overdispersion(cost: Cost, least: int, blocks: int, channels: int) -> float:
    """Return how much more than in theory a needless split gains, as where the model is off.

    It is read from the lower quartile over the shortest segments, which true changes seldom reach.
    """
    splits = np.arange(least, blocks - least + 1, least)
    gains = split_gains(cost, splits - least, splits, splits + least)
    gains = gains[gains != 0]  # Within a gap nothing is fitted.
    if len(gains) < _LEAST_SPLITS:
        return 1.0
    return max(1.0, float(np.quantile(gains, 0.25) / chdtri(4 * channels, 0.75)) / _TOLERATED)


def _lagged_sums(scores: Floats, known: Integers, block: int, blocks: int) -> Floats:
    """Sum the products of 1, a value's two lags and itself, unless the lags reach across a gap."""
    spans = known[2:] - known[:-2]
    usual = np.flatnonzero(spans <= (np.median(spans) if len(spans) else 0))
    columns = [np.ones(len(usual)), scores[usual], scores[usual + 1], scores[usual + 2]]
    terms = (left * right for first, left in enumerate(columns) for right in columns[first:])
    return running_sums(terms, known[usual + 2] // block, blocks)


def _redundancy(values: Floats) -> float:
    """Return how many times over the channels repeat one another, and so any chance gain."""
    steps = np.diff(values, axis=1, prepend=values[:, :1])
    steps /= np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), np.finfo(float).tiny)
    return max(1.0, float(((steps @ steps.T) ** 2).sum(axis=1).max()))


@kernel
def _costs(sums: Floats, floors: Floats, least: int, starts: Integers, ends: Integers) -> Floats:
    costs = np.empty(len(starts))
    for index in range(len(starts)):
        start, end = starts[index], ends[index]
        total = np.inf
        if end - start >= least:
            total = 0.0
            for channel in range(len(sums)):
                count = sums[channel, end, 0] - sums[channel, start, 0]
                if count > 0:
                    total += _cost(sums[channel], start, end, floors[channel])
        costs[index] = total
    return costs


@step
def _cost(sums: Floats, start: int, end: int, floor: float) -> float:
    """Price one channel's segment. Its first value has no lags of its own to be forecast from.

    Were it forecast from the segment before, a step in a slow series would be charged to the
    very segmentation that has found it.
    """
    before, second, after = sums[start], sums[start + 1], sums[end]
    count = after[0] - before[0]
    # After a gap, or where sums are kept for blocks, there is no such single value to set apart.
    is_joined = before[0] - sums[max(start - 1, 0), 0] == 1 and second[0] - before[0] == 1
    if not is_joined or count < _LEAST_LENGTH:
        return float(count * math.log(_residual_variance(before, after, count) + floor))
    mean = (after[3] - before[3]) / count
    spread = max((after[9] - before[9]) / count - mean * mean, 0.0) + floor
    opening = math.log(spread) + (second[3] - before[3] - mean) ** 2 / spread - 1
    rest = (count - 1) * math.log(_residual_variance(second, after, count - 1) + floor)
    return float(opening + rest)


@step
def _residual_variance(before: Floats, after: Floats, count: float) -> float:
    """Regress a value on its far and near lags, by eliminating one after the other."""
    share = 1 / count
    far = (after[1] - before[1]) * share
    near = (after[2] - before[2]) * share
    value = (after[3] - before[3]) * share
    far_far = (after[4] - before[4]) * share - far * far + _RIDGE
    far_near = (after[5] - before[5]) * share - far * near
    far_value = (after[6] - before[6]) * share - far * value
    near_near = (after[7] - before[7]) * share - near * near + _RIDGE
    near_value = (after[8] - before[8]) * share - near * value
    value_value = (after[9] - before[9]) * share - value * value

    near_near -= far_near * far_near / far_far
    near_value -= far_near * far_value / far_far
    value_value -= far_value * far_value / far_far
    return abs(float(value_value - near_value * near_value / near_near))
