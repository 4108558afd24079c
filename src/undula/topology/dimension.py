"""Choose an embedding's dimension by false nearest neighbours (Kennel, Brown and Abarbanel)."""

from typing import Any

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.data.scaling import standardised
from undula.base.kernels.kernel import inline_step, kernel
from undula.base.kernels.lanes import least, lowest_bit, where
from undula.base.parameters import check_count
from undula.convert import as_values
from undula.topology.cloud import BLOCK, GROUP, Cloud, arrange, box_distances, distances

_LOWEST, _HIGHEST = 2, 7
_FALSE_SHARE = 0.01
_FALSE_RATIO = 10.0
_SAME_POINT = 1e-9
"""Neighbours nearer than this, in standard deviations, are repeats and are passed over."""
MOST_POINTS = 10_000
"""A longer series is judged on a sample of its delay vectors."""


def choose_dimension(x: Any, delay: int) -> int:
    """Return the first dimension from 2 to 7 with under 1% of false nearest neighbours.

    A point's nearest neighbour is false if the next delay coordinate sets the two apart by over
    ten times their distance.

    Examples
    --------
    >>> choose_dimension(np.sin(np.arange(1000) / 10), delay=16)
    2
    """
    return first_unfolding_dimension(as_values(x), check_count("delay", delay))


def first_unfolding_dimension(values: Floats, delay: int) -> int:
    """Do the work of `choose_dimension` on checked values."""
    values = standardised(values)
    lowest = _LOWEST
    while lowest < _HIGHEST and len(values) - lowest * delay > MOST_POINTS:
        starts = np.random.default_rng(0).choice(len(values) - lowest * delay, MOST_POINTS, False)
        if _few_are_false(values, starts, lowest, delay):
            return lowest
        lowest += 1
    return unfolding_dimension(values, delay, lowest)


@kernel
def unfolding_dimension(values: Floats, delay: int, lowest: int) -> int:
    """Try each dimension from `lowest` on, with all the delay vectors of standardised values."""
    starts = np.empty(len(values), np.int64)
    for start in range(len(starts)):
        starts[start] = start
    for dimension in range(max(lowest, _LOWEST), _HIGHEST):
        count = len(values) - dimension * delay
        if count < 2 or _few_are_false(values, starts[:count], dimension, delay):
            return dimension
    return _HIGHEST


@kernel
def _few_are_false(values: Floats, starts: Integers, dimension: int, delay: int) -> bool:
    """Tell whether few of the delay vectors at `starts` have a false nearest neighbour."""
    points = np.empty((len(starts), dimension))
    for point in range(len(starts)):
        for axis in range(dimension):
            points[point, axis] = values[starts[point] + axis * delay]
    cloud, order = arrange(points)
    following, n_false = values[dimension * delay :], 0
    for point in range(cloud.size):
        neighbour, squared = _nearest(cloud, point)
        gap = following[starts[order[point]]] - following[starts[order[neighbour]]]
        n_false += gap**2 > _FALSE_RATIO**2 * squared
        if n_false >= _FALSE_SHARE * cloud.size:
            return False
    return True


@inline_step
def _nearest(cloud: Cloud, point: int) -> tuple[int, float]:
    """Find a point's nearest neighbour and their squared distance, infinite if it has none."""
    home = point // BLOCK
    neighbour, best = _improve(cloud, point, home, point, np.inf)
    for group in range(len(cloud.boxes)):
        near, far = box_distances(cloud, point, group)
        left = (far >= _SAME_POINT**2) & (near < best)
        while left:
            lane = lowest_bit(left)
            if group * GROUP + lane != home:
                neighbour, best = _improve(cloud, point, group * GROUP + lane, neighbour, best)
            left &= ~(1 << lane) & (near < best)
    return neighbour, best


@inline_step
def _improve(
    cloud: Cloud, point: int, block: int, neighbour: int, best: float
) -> tuple[int, float]:
    lengths = distances(cloud, point, block)
    nearer = (lengths < best) & (lengths >= _SAME_POINT**2)
    if nearer:
        best = least(where(nearer, lengths, np.inf))
        neighbour = block * BLOCK + lowest_bit(lengths == best)
    return neighbour, best
