"""The gain of each possible segment: how many of its windows' neighbours lie inside it."""

import math

import numpy as np

from undula.base.arrays import Array, Floats, Floats32, Integers
from undula.base.kernels.kernel import step, vector_kernel
from undula.detect.changes.views import NeighbourGraph

# The weight of a background in which neighbours fall anywhere. It caps one window's cost.
_BACKGROUND = 0.35


def gain_table(view: NeighbourGraph, places: Integers) -> Floats:
    """Return the gain of the segment between each pair of places.

    It is the sum over the segment's windows of log(0.35 + 0.65 q/e), where q is the weight of a
    window's neighbours that lie in the segment, and e is what chance would put there. That is
    taken for a steady series and for a drifting one, and the two are averaged.
    """
    # Entry `count + d` sums the chances of all windows less than d after a given one.
    count = len(view.middles)
    before = np.zeros((2, 2 * count))
    np.cumsum(np.hstack([view.chances[:, :0:-1], view.chances]), axis=1, out=before[:, 1:])
    edges = view.middles.searchsorted(places)
    blocks = edges.searchsorted(np.arange(count), "right")
    products = np.ones((len(places), len(places)))
    exponents = np.zeros(products.shape, dtype=np.int64)
    _multiply(
        *(view.asked, view.neighbours, view.weights, before, edges, blocks, _BACKGROUND),
        *(np.empty((4, len(places)), np.float32), products, products.view(np.int64), exponents),
    )
    return np.asarray(count / len(view.asked) / 2 * (np.log(products) + math.log(2) * exponents))


@vector_kernel
def _multiply(
    asked: Integers,
    neighbours: Array,
    weights: Floats32,
    before: Floats,
    edges: Integers,
    blocks: Integers,
    background: float,
    shares: Floats32,
    products: Floats,
    bits: Integers,
    exponents: Integers,
) -> None:
    """Multiply each window's ratio into every segment that holds it, to avoid logarithms."""
    size, tiny = len(edges), np.float32(1e-9)
    for query in range(len(asked)):
        block = blocks[asked[query]]
        if 0 < block < size:
            _observed_before(neighbours[query], weights[query], blocks, shares[2])
            _expected_before(asked[query], before, edges, background, shares)
            for start in range(block):
                due, drift_due = shares[0, start], shares[1, start]
                seen, drift_seen = shares[2, start], shares[3, start]
                for end in range(np.uint64(block), np.uint64(size)):
                    above = (shares[2, end] - seen) * (shares[3, end] - drift_seen)
                    below = (shares[0, end] - due) * (shares[1, end] - drift_due)
                    products[start, end] *= (above + tiny) / (below + tiny)
        if query % 32 == 31:  # A ratio is within 2^30 of 1, and 32 of them cannot overflow.
            _move_exponents(bits, exponents)


@step
def _observed_before(
    neighbours: Array, weights: Floats32, blocks: Integers, shares: Floats32
) -> None:
    """Find the weight of a window's neighbours before each edge."""
    for edge in range(len(shares)):
        shares[edge] = 0.0
    for index in range(len(neighbours)):
        edge = blocks[neighbours[index]]
        if edge < len(shares):
            shares[edge] += weights[index]
    for edge in range(1, len(shares)):
        shares[edge] += shares[edge - 1]


@step
def _expected_before(
    window: int, before: Floats, edges: Integers, background: float, shares: Floats32
) -> None:
    """Put each null model's cumulative share in rows 0 and 1, and its mixture in rows 2 and 3."""
    count = before.shape[1] // 2
    first = count - 1 - window
    for null in (1, 0):
        scale = 1 / (before[null, first + count] - before[null, first] + 1e-9)
        for edge in range(len(edges)):
            expected = (before[null, np.uint64(first + edges[edge])] - before[null, first]) * scale
            shares[null, edge] = expected
            shares[2 + null, edge] = background * expected + (1 - background) * shares[2, edge]


@step
def _move_exponents(bits: Integers, exponents: Integers) -> None:
    """Renormalise each product to [1, 2) through its bits, and add up the exponents removed."""
    for start in range(len(bits)):
        for end in range(start + 1, len(bits)):
            exponent = (bits[start, end] >> 52) - 1023
            exponents[start, end] += exponent
            bits[start, end] -= exponent << 52
