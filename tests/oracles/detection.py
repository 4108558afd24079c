"""Slow, obvious versions of the kernels behind changes and anomalies."""

from itertools import combinations, pairwise, product

import numpy as np


def squared_distances(queries, centres, apart):
    """Return centres x queries, infinite where the two start fewer than `apart` samples apart."""
    differences = centres.vectors.T[:, None].astype(float) - queries.vectors.T[None]
    overlaps = np.abs(centres.starts[:, None] - queries.starts) < apart
    return np.where(overlaps, np.inf, (differences**2).sum(axis=2))


def least_total(cost, places, penalty, count=None):
    """Try every subset of the inner places."""
    sizes = range(len(places) - 1) if count is None else [count]
    subsets = (inner for size in sizes for inner in combinations(places[1:-1], size))
    return min(total(cost, [places[0], *inner, places[-1]], penalty) for inner in subsets)


def total(cost, edges, penalty):
    return sum(cost(np.array([a]), np.array([b]))[0] + penalty for a, b in pairwise(edges))


def squared_error(columns, target):
    design = np.column_stack([np.ones(len(target)), *columns])
    return ((target - design @ np.linalg.lstsq(design, target)[0]) ** 2).sum()


def regression_cost(values, times, variance, floor):
    """Fit every allowed set of terms by least squares, to a segment with no gap, read forwards."""
    values, count = values - values[0], len(values)
    near, far = np.r_[0, values[:-1]], np.r_[0, -values[1], values[:-2]]
    means = np.zeros((2, count + 1))
    for at, value in enumerate(values):
        weights = 1 / np.minimum(at + 1, [5, 25])
        means[:, at + 1] = means[:, at] + weights * (value - means[:, at])
    powers, lags = [times - times[0], (times - times[0]) ** 2], [near, far, *means[:, :-1]]
    costs = []
    for degree, order in product(range(3), range(5)):
        if 3 * degree + 2 <= count and 2 * (degree + order) < count:
            squares = squared_error(powers[:degree] + lags[:order], values) + 4 * variance
            fit = (count + 3) * np.log(squares / (count + 3 - degree - order) + floor)
            costs.append(fit + degree * (2 + np.log(count)) + 2 * order)
    return min(costs) - 4 * np.log(variance + floor)


def line_or_constant_cost(values, start, end, slope_penalty):
    times = start + np.flatnonzero(~np.isnan(values[start:end]))
    line = squared_error([times], values[times]) + slope_penalty
    return min(line, squared_error([], values[times]))


def pattern_gain(links, start, end):
    inside = (links.middles >= start) & (links.middles < end)
    gain = 0.0
    for window, neighbours, weights in zip(*links[2:5], strict=True):
        for chances in links.chances[:, np.abs(np.arange(len(inside)) - window)]:
            if inside[window] and chances[inside].any():
                expected = chances[inside].sum() / chances.sum()
                gain += np.log(0.35 + 0.65 * weights[inside[neighbours]].sum() / expected) / 2
    return gain * len(inside) / len(links.asked)


def covering(truth, found, length):
    def segments(changes):
        return [set(range(a, b)) for a, b in pairwise(sorted({0, *changes, length}))]

    overlaps = (
        len(true) * max(len(true & other) / len(true | other) for other in segments(found))
        for true in segments(truth)
    )
    return sum(overlaps) / length
