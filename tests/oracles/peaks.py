"""Sublevel diagrams by gudhi, and their summaries straight from the definitions."""

import numpy as np
import pytest


def sublevel(x):
    gudhi = pytest.importorskip("gudhi")
    cubes = gudhi.CubicalComplex(top_dimensional_cells=x)
    cubes.compute_persistence()
    bars = np.minimum(cubes.persistence_intervals_in_dimension(0), np.max(x))
    return bars[bars[:, 1] > bars[:, 0]]


def summaries(x, levels, weight):
    births, deaths = sublevel(x).T
    lifetimes, midpoints = deaths - births, (births + deaths) / 2
    if not len(lifetimes):
        return np.zeros(50)
    shares = lifetimes / lifetimes.sum()
    tents = np.maximum(np.minimum(levels[:, None] - births, deaths - levels[:, None]), 0)
    longest = np.column_stack([lifetimes, births, deaths])[np.argsort(-lifetimes)[:5]]
    return np.hstack(
        [
            np.log1p([weight * len(lifetimes), weight * lifetimes.sum()]),
            2 * np.log(np.sqrt(shares).sum()) + np.log(weight),
            np.linalg.norm(lifetimes) * np.sqrt(weight),
            np.sqrt(lifetimes).mean() ** 2,
            shares @ births,
            shares @ deaths,
            np.sqrt(shares @ (midpoints - shares @ midpoints) ** 2),
            np.sqrt(weight * (tents > 0).sum(axis=1)),
            np.sqrt(weight * tents.sum(axis=1)),
            np.sqrt(weight * np.minimum(lifetimes / 2.0 ** np.c_[-5:2], 1).sum(axis=1)),
            np.pad(longest.ravel(), (0, 15 - longest.size)),
        ]
    )
