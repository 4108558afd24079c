"""The nine numbers by which the topology paper describes a diagram."""

import math
from typing import Any

import numpy as np

from undula.base.arrays import Floats
from undula.base.kernels.kernel import kernel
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
    found = np.zeros(len(NAMES))
    if len(bars):
        add_summaries(bars.take(bars[:, 0].argsort(), axis=0), found)
    return found


@kernel
def add_summaries(bars: Floats, found: Floats) -> None:
    """Add up the features of bars that are in order of birth."""
    total, longest, last_death = 0.0, 0.0, -np.inf
    for bar in range(len(bars)):
        lifetime = bars[bar, 1] - bars[bar, 0]
        total, longest = total + lifetime, max(longest, lifetime)
        last_death = max(last_death, bars[bar, 1])
    found[0], found[1], found[7] = total / 2, longest / 2, total
    reach = -np.inf
    for bar in range(len(bars)):
        birth, death = bars[bar, 0], bars[bar, 1]
        lifetime, remaining = death - birth, last_death - death
        found[2] += birth * lifetime
        found[3] += remaining * lifetime
        found[4] += (birth * lifetime**2) ** 2
        found[5] += (remaining * lifetime**2) ** 2
        if lifetime / total > 0:
            found[6] -= lifetime / total * math.log(lifetime / total)
        # Landscape area: add this bar's triangle, less its overlap with the earlier triangles.
        shared = min(max(reach, birth), death) - birth
        found[8] += (lifetime**2 - shared**2) / 4
        reach = max(reach, death)


def entropy(diagram: Any) -> float:
    """Return the entropy, in nats, of the bars' shares of a diagram's total lifetime.

    Bars that never die are left out, and an empty diagram gives 0.

    Examples
    --------
    >>> round(entropy([[0, 1], [2, 3], [0, np.inf]]), 4)
    0.6931
    """
    return float(summarise(finite_bars(as_diagram(diagram)))[NAMES.index("persistence_entropy")])
