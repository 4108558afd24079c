"""Optimal partitioning (Jackson et al. 2005): the exact search that every cost shares."""

from typing import NamedTuple, Protocol

import numpy as np

from undula.base.arrays import Floats, Integers

# The most candidate places that one segment may span, which keeps the search linear in them.
REACH = 512
# The fewest samples in a segment of pattern, and of noise unless the series is short: two of the
# narrowest windows.
LEAST_LENGTH = 20


class Cost(Protocol):
    """Gives segments their costs. A change is made if it saves more than the `penalty`."""

    penalty: float

    def __call__(self, starts: Integers, ends: Integers, /) -> Floats:
        """Return the cost of each segment, or infinity for one that is too short."""


class Found(NamedTuple):
    """Changes in order, and their strengths: the cost that each saves, over the penalty."""

    indices: Integers
    strengths: Floats


NOTHING = Found(np.empty(0, dtype=np.int64), np.empty(0))


def best_edges(
    cost: Cost, places: Integers, sensitivity: float, count: int | None, reach: int = REACH
) -> Integers:
    """Choose the segment edges among `places`, keeping the first and the last.

    The choice has the least total cost with `penalty / sensitivity` added for each segment or, if
    `count` is given, the least with that many changes (or as many as fit). Without it,
    a segment spans at most `reach` places.
    """
    if count is not None:
        return _best_of_count(cost, places, count)
    totals = np.zeros(len(places))
    previous = np.zeros(len(places), dtype=np.int64)
    for end in range(1, len(places)):
        first = max(0, end - reach)
        options = totals[first:end] + cost(places[first:end], places[end].repeat(end - first))
        best = options.argmin()
        totals[end], previous[end] = options[best] + cost.penalty / sensitivity, first + best
    chosen = [len(places) - 1]
    while chosen[-1]:
        chosen.append(int(previous[chosen[-1]]))
    return places[chosen[::-1]]


def _best_of_count(cost: Cost, places: Integers, count: int) -> Integers:
    totals = np.full((count + 2, len(places)), np.inf)
    totals[0, 0] = 0.0
    previous = np.zeros(totals.shape, dtype=np.int64)
    for end in range(1, len(places)):
        first = max(0, end - REACH)
        options = totals[:-1, first:end] + cost(places[first:end], places[end].repeat(end - first))
        totals[1:, end], previous[1:, end] = options.min(axis=1), first + options.argmin(axis=1)
    chosen = [len(places) - 1]
    for segments in range(np.flatnonzero(np.isfinite(totals[:, -1])).max(initial=1), 0, -1):
        chosen.append(int(previous[segments, chosen[-1]]))
    return places[chosen[::-1]]


def strengths(cost: Cost, edges: Integers) -> Floats:
    """Return what each inner edge saves between its two neighbours, in penalties."""
    starts, splits, ends = edges[:-2], edges[1:-1], edges[2:]
    return (cost(starts, ends) - cost(starts, splits) - cost(splits, ends)) / cost.penalty
