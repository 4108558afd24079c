"""Rips persistence in degree 2, which gudhi computes."""

from typing import Any

import numpy as np

from undula.base.arrays import Floats
from undula.base.errors import InputError
from undula.base.parameters import check_positive
from undula.base.scaling import power_of_two_scale
from undula.topology.points import as_points

_MOST_POINTS = 1000

# About a gigabyte in gudhi. Their number can grow as the fourth power of the points'.
_MOST_TETRAHEDRA = 10_000_000


def voids(points: Any, max_scale: float | None = None) -> Floats:
    """Return the H2 diagram of the Rips filtration of up to 1,000 points: its enclosed hollows.

    Edges longer than `max_scale` are left out, and a void that outlasts it never dies. A round
    cloud of over about 120 points needs one. This needs gudhi: `pip install "undula[gudhi]"`.

    Examples
    --------
    >>> octahedron = np.vstack([np.eye(3), -np.eye(3)])
    >>> voids(octahedron).round(3)
    array([[1.414, 2.   ]])
    """
    try:
        from gudhi import RipsComplex
    except ImportError:
        raise ImportError('Rips H2 needs gudhi: pip install "undula[gudhi]".') from None

    cloud = np.unique(as_points(points), axis=0)
    if len(cloud) > _MOST_POINTS:
        raise InputError(
            f"H2 takes at most {_MOST_POINTS:,} distinct points, but there are {len(cloud):,}. "
            "Pass a sample of them."
        )
    scale = power_of_two_scale(cloud)
    longest = np.inf if max_scale is None else check_positive("max_scale", max_scale) / scale
    simplices = RipsComplex(points=cloud / scale, max_edge_length=longest).create_simplex_tree(1)
    # Collapsing edges leaves the persistence as it is, and spares most of the tetrahedra.
    simplices.collapse_edges(nb_iterations=3)
    _check_size([edge for edge, _ in simplices.get_skeleton(1)], len(cloud))
    simplices.expansion(3)
    # gudhi skips the top dimension unless told, and with no tetrahedra that is the one wanted.
    simplices.compute_persistence(2, persistence_dim_max=simplices.dimension() < 3)
    return np.reshape(simplices.persistence_intervals_in_dimension(2), (-1, 2)) * scale


def _check_size(edges: list[list[int]], n_points: int) -> None:
    """Count the tetrahedra that a graph spans, and refuse before they can fill the memory."""
    leads_to = np.zeros((n_points, n_points), dtype=bool)
    for edge in edges:
        leads_to[min(edge), max(edge)] = len(edge) == 2  # Vertices are listed too.
    count = 0.0
    for later in leads_to:
        among = leads_to[np.ix_(later, later)].astype(np.float64)
        count += np.vdot(among @ among, among)  # Each triangle among a point's later neighbours.
        if count > _MOST_TETRAHEDRA:
            raise InputError(
                f"These points span over {_MOST_TETRAHEDRA:,} tetrahedra, the limit for H2. "
                "Pass fewer points, or a smaller max_scale."
            )
