"""Measure how clear the gaps between clusters are."""

from itertools import combinations

import numpy as np

from undula.base.arrays import Floats, Integers

CLEAR_SEPARATION = 6.0
"""Three deviations on each side of a gap. A Gaussian cut in two scores 2.6, a uniform law 3.5."""

CHANCE_SEPARATION = 3.3
"""The best of the cuts through one featureless cloud scores less than this."""

_LEAST_MEMBERS = 4


def separation(points: Floats, labels: Integers) -> float:
    """Return the distance between the least separated two clusters, in standard deviations.

    Both are measured along the line through the two centres, so spread in other directions does
    not hide a gap as it does from the silhouette. A cluster too small to measure gives 0.

    Examples
    --------
    >>> line, halves = np.arange(200.0)[:, None], np.arange(200) // 100
    >>> [round(separation(line + gap * halves[:, None], halves), 1) for gap in (0, 100)]
    [3.4, 6.9]
    """
    if np.bincount(labels).min() < _LEAST_MEMBERS:
        return 0.0
    clusters = [points[labels == label] for label in range(labels.max() + 1)]
    return min((_between(*pair) for pair in combinations(clusters, 2)), default=0.0)


def _between(first: Floats, second: Floats) -> float:
    sides = _margins(first, second), _margins(second, first)
    spread = np.mean([side.std(ddof=1) for side in sides])
    return float(sum(side.mean() for side in sides) / spread) if spread else np.inf


def _margins(members: Floats, others: Floats) -> Floats:
    """Return how far each member lies on its own side of the plane midway between the centres.

    Each is left out of its own centre: in many dimensions it would pull the plane its way.
    """
    own, other = (members.sum(axis=0) - members) / (len(members) - 1), others.mean(axis=0)
    lengths = np.linalg.norm(own - other, axis=1)
    margins = np.einsum("ij,ij->i", members - (own + other) / 2, own - other)
    return np.asarray(margins / np.where(lengths > 0, lengths, 1))
