"""Rips persistence by reducing the whole boundary matrix, and by gudhi."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform


def distance_matrix(points):
    scale = 2.0 ** np.frexp(np.abs(points).max())[1]
    return squareform(pdist(points / scale)) * scale


def naive_rips(points):
    lengths = distance_matrix(points)

    def diameter(simplex):
        return lengths[np.ix_(simplex, simplex)].max()

    simplices = [each for size in (1, 2, 3) for each in combinations(range(len(points)), size)]
    simplices.sort(key=lambda simplex: (diameter(simplex), len(simplex)))
    position = {simplex: index for index, simplex in enumerate(simplices)}

    reduced, diagrams = {}, ([(0.0, np.inf)], [])
    for simplex in simplices[len(points) :]:
        column = {position[face] for face in combinations(simplex, len(simplex) - 1)}
        while column and max(column) in reduced:
            column ^= reduced[max(column)]
        if column:
            reduced[max(column)] = column
            diagrams[len(simplex) - 2].append((diameter(simplices[max(column)]), diameter(simplex)))
    return [np.array([bar for bar in bars if bar[0] < bar[1]]).reshape(-1, 2) for bars in diagrams]


def gudhi_rips(points):
    gudhi = pytest.importorskip("gudhi")
    if len(points) == 1:
        return [np.array([[0, np.inf]]), np.empty((0, 2))]
    tree = gudhi.RipsComplex(distance_matrix=distance_matrix(points)).create_simplex_tree(1)
    tree.collapse_edges(nb_iterations=3)
    tree.expansion(2)
    tree.compute_persistence(homology_coeff_field=2, persistence_dim_max=tree.dimension() < 2)
    return [tree.persistence_intervals_in_dimension(degree).reshape(-1, 2) for degree in (0, 1)]


def assert_same_diagram(found, expected):
    """Compare bars to 1e-12 of their size, leaving out those that only rounding makes."""
    kept = [bars[bars[:, 0] < bars[:, 1] * (1 - 1e-11)] for bars in (found, expected)]
    assert kept[0].shape == kept[1].shape
    # Each bar of one takes an equal bar of the other; sorting would part bars that nearly tie.
    free = np.ones(len(kept[1]), bool)
    for bar in kept[0]:
        equal = np.flatnonzero(free & np.isclose(kept[1], bar, rtol=1e-12, atol=0).all(axis=1))
        assert len(equal), f"{bar} has no equal"
        free[equal[0]] = False
