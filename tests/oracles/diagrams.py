"""Diagram distances by trying every matching, and a strategy that draws diagrams."""

from itertools import permutations

import mpmath
import numpy as np
from hypothesis import strategies as st


def cost(a, b, row, other):
    """The cost of one pair; -1 is the diagonal."""
    if row < 0 or other < 0:
        birth, death = a[row] if row >= 0 else b[other] if other >= 0 else (0, 0)
        return (death - birth) / 2
    return max(0 if x == y else abs(x - y) for x, y in zip(a[row], b[other], strict=True))


def norm(costs, p):
    if p == np.inf:
        return max(costs, default=0)
    return float(mpmath.fsum(mpmath.mpf(value) ** p for value in costs) ** (mpmath.mpf(1) / p))


def every_matchings_costs(a, b):
    for chosen in set(permutations([*range(len(b)), *[-1] * len(a)], len(a))):
        pairs = [*enumerate(chosen), *((-1, other) for other in set(range(len(b))) - set(chosen))]
        yield [cost(a, b, *pair) for pair in pairs]


@st.composite
def diagrams(draw, most=30, endless=0):
    """Empty or not, with or without ties, with lifetimes short or long beside the births."""
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    count = draw(st.integers(0, most)) + endless
    births = generator.normal(size=count)
    bars = np.c_[births, births + generator.exponential(draw(st.sampled_from([0.3, 9])), count)]
    bars[:endless, 1] = np.inf
    return generator.permutation(np.round(2 * bars) / 2 if draw(st.booleans()) else bars)
