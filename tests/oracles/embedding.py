"""The choice of an embedding, and farthest-point sampling, by brute force."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics import mutual_info_score


def naive_delay(x, first_minimum):
    bins = np.digitize(x, np.linspace(x.min(), x.max(), 17)[1:-1])
    longest = max(1, len(x) // 20)
    centred, tried = bins - bins.mean(), [1]
    while (following := tried[-1] + 1 + tried[-1] // 8) <= len(x) // 4:
        tried.append(following)
    covariances = np.array([np.mean(centred[:-lag] * centred[lag:]) for lag in tried])
    halved = tried[np.argmax(covariances <= covariances[0] / 2)]
    is_cycle = halved <= longest and covariances.min() <= -abs(covariances[0]) / 2
    is_rough = abs(x[2:] - x[:-2]).sum() < 1.5 * abs(x[2:] - x[1:-1]).sum()
    lags = np.arange(halved if is_cycle and is_rough and not first_minimum else 1, longest + 1)
    information = [mutual_info_score(bins[:-lag], bins[lag:]) for lag in lags]
    rises = np.flatnonzero(np.diff(information) >= 0)
    return lags[rises[0]] if len(rises) else longest


def naive_dimension(x, delay):
    for dimension in range(2, 7):
        following = x[dimension * delay :]
        points = np.column_stack([x[axis * delay :][: len(following)] for axis in range(dimension)])
        lengths = cdist(points, points)
        lengths[lengths < 1e-9 * x.std()] = np.inf
        apart = np.abs(following - following[lengths.argmin(axis=1)])
        if np.mean(apart > 10 * lengths.min(axis=1)) < 0.01:
            return dimension
    return 7


def naive_farthest_points(points, count):
    kept = [0]
    while len(kept) < count:
        kept.append(cdist(points, points[kept]).min(axis=1).argmax())
    return points[kept], cdist(points, points[kept]).min(axis=1).max()
