"""Smooth curves through a row, from a parabola to one of dozens of swings."""

from functools import lru_cache

import numpy as np

from undula.base.arrays import Floats
from undula.detect.windows import means_between

MOST_WAVES = 64


def smooth_curve(values: Floats, n_waves: int) -> Floats:
    """Fit a parabola and the slowest cosines by least squares, to the means of blocks.

    Examples
    --------
    >>> wave = np.sin(np.arange(2000) / 100)
    >>> bool(abs(smooth_curve(wave, 16) - wave).max() < 0.05)
    True
    """
    edges = np.linspace(0, len(values), min(len(values), 8 * MOST_WAVES) + 1).astype(np.int64)
    means = means_between(values, edges)
    basis = _basis(len(means), n_waves)
    middles = (edges[:-1] + edges[1:] - 1) / 2
    return np.asarray(np.interp(np.arange(len(values)), middles, basis @ (means @ basis)))


@lru_cache(maxsize=64)
def _basis(size: int, n_waves: int) -> Floats:
    times = (np.arange(size) + 0.5) / size
    waves = np.cos(np.pi * np.outer(times, np.arange(1, n_waves + 1)))
    return np.asarray(np.linalg.qr(np.column_stack([np.vander(times, 3), waves]))[0])
