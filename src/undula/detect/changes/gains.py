"""How much a segment gains by holding the neighbours of its own windows."""

import math

import numpy as np

from undula.base.arrays import Array, Floats, Integers, Singles
from undula.base.kernel import step, vector_kernel
from undula.detect.changes.links import Links

# The share of neighbours that may fall anywhere, which caps what one stray window can cost.
_STRAY = 0.25
_TINY = 1e-9
# Factors are multiplied, and logged this many at a time: fewer than could overflow.
_FACTORS = 64


def gain_table(views: list[Links], places: Integers) -> Floats:
    """Return the gain of the segment between each pair of places, averaged over the views.

    It is the sum over the segment's windows of log(1/4 + 3/4 q/e), where q is the weight of a
    window's neighbours that lie in the segment, and e is what chance would put there.
    """
    table = np.zeros((len(places), len(places)))
    products, scratch = np.ones_like(table), np.empty((2, len(places)))
    for view in views:
        edges = view.middles.searchsorted(places), view.centre_middles.searchsorted(places)
        next_edges = places.searchsorted(view.centre_middles, "right")
        _add_gains(*view[2:], *edges, next_edges, scratch[0], scratch[1], products, table)
    return table / len(views)


@vector_kernel
def _add_gains(
    neighbours: Array,
    weights: Singles,
    overlap_starts: Integers,
    overlap_ends: Integers,
    edges: Integers,
    centre_edges: Integers,
    next_edges: Integers,
    expected: Floats,
    observed: Floats,
    products: Floats,
    table: Floats,
) -> None:
    """Add each window's gain to every segment that holds it."""
    size = len(edges)
    for block in range(1, size):
        for window in range(edges[block - 1], edges[block]):
            overlap = overlap_starts[window], overlap_ends[window]
            _expected_before(centre_edges, overlap[0], overlap[1], len(next_edges), expected)
            _observed_before(neighbours[window], weights[window], next_edges, expected, observed)
            for start in range(block):
                seen, due = observed[start] - _TINY, expected[start] - _TINY
                for end in range(np.uint64(block), np.uint64(size)):
                    products[start, end] *= (observed[end] - seen) / (expected[end] - due)
            if window % _FACTORS == 0 or window == edges[block] - 1:
                _move_logarithms(products, block, table)


@step
def _expected_before(edges: Integers, first: int, last: int, count: int, shares: Floats) -> None:
    """Find the share of a window's possible neighbours that lie before each edge."""
    possible = count - (last - first) + _TINY
    for index in range(len(edges)):
        edge = edges[index]
        overlapped = 0 if edge < first else (edge if edge < last else last) - first
        shares[index] = (edge - overlapped) / possible


@step
def _observed_before(
    neighbours: Array, weights: Singles, next_edges: Integers, expected: Floats, shares: Floats
) -> None:
    """Find the weight of a window's neighbours before each edge, blended with what is expected."""
    for index in range(len(shares)):
        shares[index] = 0.0
    for index in range(len(neighbours)):
        edge = next_edges[neighbours[index]]
        if edge < len(shares):
            shares[edge] += weights[index]
    running = 0.0
    for index in range(len(shares)):
        running += shares[index]
        shares[index] = _STRAY * expected[index] + (1 - _STRAY) * running


@step
def _move_logarithms(products: Floats, block: int, table: Floats) -> None:
    for start in range(block):
        for end in range(block, len(table)):
            table[start, end] += math.log(products[start, end])
            products[start, end] = 1.0
