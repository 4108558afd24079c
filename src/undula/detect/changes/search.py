"""The penalised search that every kind of change shares."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers

Cost = Callable[[Integers, Integers], Floats]
"""Gives the cost of each segment from its start and its end; infinite if it is too short."""

# How many places one segment may pass over, which keeps the search linear in their number.
REACH = 512


class Found(NamedTuple):
    """Changes in order, with how many times over each one pays its penalty."""

    indices: Integers
    strengths: Floats


NOTHING = Found(np.empty(0, dtype=np.int64), np.empty(0))


def best_edges(cost: Cost, places: Integers, penalty: float, count: int | None = None) -> Integers:
    """Choose the segment edges among `places`, keeping the first and the last.

    The choice has the least total cost with `penalty` added for each segment or, if `count` is
    given, the least with that many changes (or as many as fit).
    """
    if count is not None:
        return _best_of_count(cost, places, count)
    totals = np.zeros(len(places))
    previous = np.zeros(len(places), dtype=np.int64)
    for end in range(1, len(places)):
        first = max(0, end - REACH)
        options = totals[first:end] + cost(places[first:end], places[end].repeat(end - first))
        best = options.argmin()
        totals[end], previous[end] = options[best] + penalty, first + best
    chosen = [len(places) - 1]
    while chosen[-1]:
        chosen.append(int(previous[chosen[-1]]))
    return places[chosen[::-1]]


def _best_of_count(cost: Cost, places: Integers, count: int) -> Integers:
    """Run the same recursion with a row for each number of segments."""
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


def split_gains(cost: Cost, starts: Integers, splits: Integers, ends: Integers) -> Floats:
    """Return how much splitting each segment lowers its cost."""
    return cost(starts, ends) - cost(starts, splits) - cost(splits, ends)
