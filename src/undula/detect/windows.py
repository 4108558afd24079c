"""Cut a series into the short vectors that the detectors compare, keeping clear of its gaps."""

import numpy as np

from undula.base.arrays import Booleans, Floats, Integers, Singles
from undula.base.kernel import vector_kernel


def usable_starts(missing: Booleans, width: int) -> Integers:
    """Return the starts of the windows that have no gap.

    Where gaps are so scattered that most windows hold some, the usual number is let through, up to
    a quarter of the width. An interpolated stretch then still cannot stand out.

    Examples
    --------
    >>> usable_starts(np.array([0, 0, 0, 1, 0, 0], dtype=bool), width=2)
    array([0, 1, 4])
    """
    if not missing.any():
        return np.arange(len(missing) - width + 1)
    running = np.concatenate([[0], np.cumsum(missing)])
    counts = running[width:] - running[:-width]
    tolerable = counts[counts <= width // 4]
    return np.flatnonzero(counts <= (np.median(tolerable) if len(tolerable) else 0))


def spread(starts: Integers, count: int) -> Integers:
    """Thin `starts` to `count`, one from each equal share, at random so as to match no period."""
    if len(starts) <= count:
        return starts
    edges = np.arange(count + 1) * len(starts) // count
    return starts[edges[:-1] + (fractions(count) * np.diff(edges)).astype(np.int64)]


def fractions(count: int, seed: int = 0) -> Floats:
    """Return numbers that look random between 0 and 1, and are the same on every call."""
    return np.random.default_rng(seed).random(count)


def block_means(values: Floats, starts: Integers, width: int, size: int) -> Floats:
    """Reduce each window to the means of `size` equal blocks, with a column for each window.

    Examples
    --------
    >>> block_means(np.arange(6.0), np.array([0, 2]), width=4, size=2)
    array([[0.5, 2.5],
           [2.5, 4.5]])
    """
    means = np.empty((size, len(starts)))
    _fill_block_means(values, starts, width // size, means)
    return means


def shapes(vectors: Floats, floor: float) -> Singles:
    """Remove each column's level and scale. One that varies by less than `floor` stays small."""
    centred = vectors - vectors.mean(axis=0)
    variances = np.einsum("ij,ij->j", centred, centred) / len(centred)
    centred /= np.sqrt(variances + floor**2)
    return centred.astype(np.float32)


@vector_kernel
def _fill_block_means(values: Floats, starts: Integers, length: int, means: Floats) -> None:
    for block in range(len(means)):
        for window in range(len(starts)):
            first = starts[window] + block * length
            total = 0.0
            for sample in range(first, first + length):
                total += values[np.uint64(sample)]  # Unsigned, to skip the test for wrap-around.
            means[block, window] = total / length
