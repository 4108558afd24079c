"""From points to their diagrams.

1. `cloud` lays the points out for fast distance queries.
2. `neighbourhood` finds the few edges that can start or end a bar of degree 0, or start a loop.
3. `components` sorts them into those two kinds.
4. `reduction` finds where each loop dies.
"""

from typing import Any

import numpy as np

from undula.base.arrays import Floats
from undula.base.errors import InputError
from undula.topology.cloud import arrange
from undula.topology.points import as_points, distinct, rescaled
from undula.topology.vietoris_rips.components import split_graph
from undula.topology.vietoris_rips.neighbourhood import neighbourhood_graph
from undula.topology.vietoris_rips.reduction import deaths_of_loops

MAX_POINTS = 200_000


def rips(points: Any) -> tuple[Floats, Floats]:
    """Return the exact Vietoris-Rips persistence diagrams of a cloud, in degrees 0 and 1.

    Parameters
    ----------
    points : array of shape (n_points, n_axes)
        Coordinates; distance is Euclidean.

    Returns
    -------
    h0, h1 : ndarray of shape (n_bars, 2)
        Births and deaths, as edge lengths, with coefficients mod 2. Bars of zero length are left
        out. The last bar of `h0` never dies.

    Examples
    --------
    >>> h0, h1 = rips([[0, 0], [3, 0], [3, 4], [0, 4]])
    >>> h0[:, 1]
    array([ 3.,  3.,  4., inf])
    >>> h1
    array([[4., 5.]])
    """
    checked = as_points(points)
    if not len(checked):
        return np.empty((0, 2)), np.empty((0, 2))
    scaled, exponent = rescaled(checked)
    scaled = distinct(scaled)
    if len(scaled) > MAX_POINTS:
        raise InputError(
            f"Exact persistence takes up to {MAX_POINTS:,} distinct points, not {len(scaled):,}. "
            "TopologicalFeatures thins larger clouds."
        )
    cloud, _ = arrange(scaled)
    joins, births, pairs = split_graph(neighbourhood_graph(cloud), cloud.size)
    deaths = deaths_of_loops(cloud, births, pairs)

    h0 = np.zeros((cloud.size, 2))
    h0[:-1, 1], h0[-1, 1] = joins, np.inf
    return _bars(h0, exponent), _bars(np.column_stack([births, deaths]), exponent)


def _bars(squared: Floats, exponent: int) -> Floats:
    """Turn pairs of squared, rescaled lengths into bars in the cloud's own units."""
    bars: Floats = np.ldexp(np.sqrt(squared), -exponent)
    return bars[bars[:, 0] < bars[:, 1]]
