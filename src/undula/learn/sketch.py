"""Compress a table's columns in a way that keeps the distances between its rows, on average."""

from functools import lru_cache

import numpy as np

from undula.base.arrays import Singles


@lru_cache(maxsize=4)
def signs(count: int) -> Singles:
    """Return a fixed, patternless run of 1 and -1.

    Saved models rely on it, so it comes from a generator whose stream numpy has frozen.
    """
    return np.where(np.random.RandomState(0).random_sample(count) < 0.5, 1, -1).astype(np.float32)


def sketch(features: Singles, width: int) -> Singles:
    """Add column `j`, times its sign, into column `j % width`."""
    signed = features * signs(features.shape[1])
    whole = features.shape[1] // width * width
    folded: Singles = signed[:, :whole].reshape(len(features), whole // width, width).sum(axis=1)
    folded[:, : features.shape[1] - whole] += signed[:, whole:]
    return folded
