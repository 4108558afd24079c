"""Seeded random processes, for demonstrations, studies and tests.

Each takes the number of paths and of samples, and returns paths x samples. `random_state` is a
seed or a `numpy.random.Generator`.
"""

import numpy as np

from undula.base.arrays import Floats

Seed = int | np.random.Generator | None


def wiener(
    n_paths: int = 1, n_steps: int = 500, *, duration: float = 2.0, random_state: Seed = 0
) -> Floats:
    """Simulate Brownian motion from 0, sampled after each of `n_steps` steps up to `duration`.

    Examples
    --------
    >>> wiener(3, 100).shape
    (3, 100)
    """
    steps = np.random.default_rng(random_state).standard_normal((n_paths, n_steps))
    return np.cumsum(steps * np.sqrt(duration / n_steps), axis=1)


def cauchy(
    n_paths: int = 1, n_steps: int = 500, *, duration: float = 2.0, random_state: Seed = 0
) -> Floats:
    """Simulate the Cauchy process from 0: the scale of each step is the time that it takes.

    Examples
    --------
    >>> cauchy(3, 100).shape
    (3, 100)
    """
    steps = np.random.default_rng(random_state).standard_cauchy((n_paths, n_steps))
    return np.cumsum(steps * (duration / n_steps), axis=1)
