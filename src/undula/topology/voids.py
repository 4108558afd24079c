"""Rips persistence in degree 2, which gudhi computes."""

from typing import Any

import numpy as np

from undula.base.arrays import Floats
from undula.base.errors import InputError
from undula.base.scaling import power_of_two_scale
from undula.topology.points import as_points

# The complex holds tetrahedra, whose number can grow as the fourth power of the points'.
_MOST_POINTS = 500


def voids(points: Any) -> Floats:
    """Return the H2 diagram of the Rips filtration of up to 500 points: its enclosed hollows.

    This needs gudhi: `pip install "undula[gudhi]"`.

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
            f"H2 takes at most {_MOST_POINTS} distinct points, but there are {len(cloud):,}. "
            "Pass a sample of them."
        )
    scale = power_of_two_scale(cloud)
    simplices = RipsComplex(points=cloud / scale).create_simplex_tree(max_dimension=1)
    # Collapsing edges leaves the persistence as it is, and spares most of the tetrahedra.
    edges = None
    while edges != (edges := simplices.num_simplices()):
        simplices.collapse_edges()
    simplices.expansion(3)
    # gudhi skips the top dimension unless told, and with no tetrahedra that is the one wanted.
    simplices.compute_persistence(2, persistence_dim_max=simplices.dimension() < 3)
    return np.reshape(simplices.persistence_intervals_in_dimension(2), (-1, 2)) * scale
