"""The nine numbers by which the topology paper describes a diagram."""

from typing import Any

import numpy as np

from undula.base.arrays import Floats
from undula.topology.diagrams import as_diagram, finite_bars

NAMES = [
    "wasserstein",
    "bottleneck",
    "adcock_carlsson_1",
    "adcock_carlsson_2",
    "adcock_carlsson_3",
    "adcock_carlsson_4",
    "persistence_entropy",
    "betti_l1",
    "landscape_l1",
]


def summarise(bars: Floats) -> Floats:
    """Return the features in `NAMES` of finite bars of positive length; zeros if there are none."""
    if not len(bars):
        return np.zeros(len(NAMES))
    births, deaths = bars[np.argsort(bars[:, 0])].T
    lifetimes, remaining = deaths - births, deaths.max() - deaths
    squares = lifetimes * lifetimes
    return np.array(
        [
            lifetimes.sum() / 2,
            lifetimes.max() / 2,
            births @ lifetimes,
            remaining @ lifetimes,
            np.square(births * squares).sum(),
            np.square(remaining * squares).sum(),
            _entropy(lifetimes),
            lifetimes.sum(),
            _first_landscape_area(births, deaths),
        ]
    )


def entropy(diagram: Any) -> float:
    """Return the entropy, in nats, of the bars' shares of a diagram's total lifetime.

    Bars that never die are left out, and an empty diagram gives 0.

    Examples
    --------
    >>> round(entropy([[0, 1], [2, 3], [0, np.inf]]), 4)
    0.6931
    """
    bars = finite_bars(as_diagram(diagram))
    return _entropy(bars[:, 1] - bars[:, 0])


def _entropy(lifetimes: Floats) -> float:
    shares = lifetimes / (lifetimes.sum() or 1.0)
    shares = shares[shares > 0]
    return abs(float(shares @ np.log(shares)))


def _first_landscape_area(births: Floats, deaths: Floats) -> float:
    """Integrate the upper envelope of the tents of bars in order of birth."""
    # A tent adds its own triangle, less what it shares with the one that reaches farthest so far.
    reach = np.maximum.accumulate(np.concatenate([births[:1], deaths[:-1]]))
    shared = np.clip(reach, births, deaths) - births
    return float((np.square(deaths - births) - np.square(shared)).sum() / 4)
