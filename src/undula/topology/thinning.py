"""Thin a cloud by farthest-point sampling."""

import math

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernels.kernel import kernel
from undula.base.kernels.lanes import least, load, lowest_bit, store, where
from undula.topology.cloud import BLOCK, GROUP, Cloud, arrange, box_distances, distances
from undula.topology.points import rescaled


def farthest_points(points: Floats, count: int) -> tuple[Floats, float]:
    """Keep up to `count` points, from the first on, each the farthest from those kept before.

    Return them and the farthest that any point lies from one of them. The Rips diagrams of the two
    clouds are within twice that radius of each other, in bottleneck distance.

    Examples
    --------
    >>> farthest_points(np.array([[0.0], [1.0], [6.0], [10.0]]), 3)
    (array([[ 0.], [10.], [ 6.]]), 1.0)
    """
    scaled, exponent = rescaled(np.array(points, order="C"))
    cloud, order = arrange(scaled)
    gaps = np.zeros(len(cloud.blocks) * BLOCK)
    gaps[: cloud.size] = np.inf
    widest = np.zeros(len(cloud.boxes) * GROUP)
    widest[: len(cloud.blocks)] = np.inf
    chosen = np.empty(count, np.int64)
    n_chosen = _sample(cloud, int(order.argmin()), gaps, widest, chosen)
    return points[order[chosen[:n_chosen]]], math.ldexp(math.sqrt(widest.max()), -exponent)


@kernel
def _sample(cloud: Cloud, point: int, gaps: Floats, widest: Floats, chosen: Integers) -> int:
    """Fill `chosen` and count it. `gaps` holds each point's distance from the sample so far."""
    for index in range(len(chosen)):
        chosen[index] = point
        best_block, best_gap = 0, 0.0
        for group in range(len(cloud.boxes)):
            # Only a block that is nearer than its widest gap can have a gap narrowed.
            blocks = box_distances(cloud, point, group)[0] < load(widest, group * GROUP, GROUP)
            while blocks:
                lane = lowest_bit(blocks)
                blocks ^= 1 << lane
                block = group * GROUP + lane
                old, new = load(gaps, block * BLOCK, BLOCK), distances(cloud, point, block)
                narrowed = where(new < old, new, old)
                store(gaps, block * BLOCK, narrowed)
                widest[block] = -least(0.0 - narrowed)
            candidates = load(widest, group * GROUP, GROUP)
            if candidates > best_gap:
                best_gap = -least(0.0 - candidates)
                best_block = group * GROUP + lowest_bit(candidates == best_gap)
        if not best_gap:
            return index + 1
        point = best_block * BLOCK + lowest_bit(load(gaps, best_block * BLOCK, BLOCK) == best_gap)
    return len(chosen)
