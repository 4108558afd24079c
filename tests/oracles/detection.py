"""Slow, obvious versions of the kernels behind changes and anomalies."""

from itertools import combinations, pairwise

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


def regression_cost(values, times, variance, floor, start_weight):
    """Fit every allowed set of terms by least squares, to a segment with no gap, read forwards."""
    values, length = values - values[0], len(values)
    near, far = np.r_[0, values[:-1]], np.r_[0, -values[1], values[:-2]]
    means = np.zeros((2, length + 1))
    for at, value in enumerate(values):
        rates = 1 / np.minimum(at + 1, [5, 25])
        means[:, at + 1] = means[:, at] + rates * (value - means[:, at])
    weights = np.where(np.arange(length) < 2, start_weight, 1.0)
    if (count := weights.sum()) < 2:
        return 0

    def fit(terms):
        design, target = (np.array(terms) * weights**0.5).T, values * weights**0.5
        coefficients = np.linalg.lstsq(design, target)[0]
        return coefficients[-1], ((target - design @ coefficients) ** 2).sum()

    costs = []
    for degree in (degree for degree in range(3) if not degree or 3 * degree + 2 <= count):
        terms = [(times - times[0]) ** power for power in range(degree + 1)]
        for order, term in enumerate([None, near, far, *means[:, :-1]]):
            if 2 * (degree + order) + 1 > count or (order > 2 and fit([*terms, term])[0] <= 0):
                continue
            terms += [term] * bool(order)
            squares, used = fit(terms)[1] + 4 * variance, len(terms) - 1
            cost = (count + 3) * np.log(squares / (count + 3 - used) + floor)
            costs.append(cost + degree * np.log(count) + 2 * used)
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
