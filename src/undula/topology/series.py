"""The diagrams of one series. For its loops: embed it, thin the cloud, and take degree 1."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from undula.base.arrays import Floats
from undula.base.errors import note
from undula.topology.delay import Delay, information_minimum
from undula.topology.dimension import first_unfolding_dimension
from undula.topology.embedding import delay_vectors
from undula.topology.sublevel_sets import sublevel
from undula.topology.thinning import farthest_points
from undula.topology.vietoris_rips.diagrams import rips

MAX_POINTS = 10_000


def loops(
    values: Floats,
    dimension: int | None = None,
    delay: Delay = None,
    max_points: int = MAX_POINTS,
) -> Floats:
    """Return the H1 diagram of checked 1-D values; it is empty if they are too few to embed."""
    if delay is None or delay == "first-minimum":
        delay = information_minimum(values, bool(delay))
    points = delay_vectors(values, dimension or first_unfolding_dimension(values, delay), delay)
    if len(points) > max_points:
        points, radius = farthest_points(points, max_points)
        if radius:
            note(_thinning_note(max_points, 2 * radius / np.ptp(values)))
    return rips(points, metric="euclidean")[1]


DiagramKind = Literal["sublevel", "loops", "first-minimum-loops"]
DIAGRAMS: dict[str, Callable[[Floats], Floats]] = {
    "sublevel": sublevel,
    "loops": loops,
    "first-minimum-loops": partial(loops, delay="first-minimum"),
}


def _thinning_note(max_points: int, share: float) -> str:
    # Rounded up to a power of two, so that a thousand series do not make a thousand notes.
    bound = 2.0 ** np.ceil(np.log2(100 * share))
    return (
        f"A long series was thinned to {max_points:,} delay vectors. No bar of its diagram moves "
        f"by more than {bound:g}% of the series' range."
    )
