"""Gaussian mixtures with diagonal covariances, fitted by expectation-maximisation."""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Singles
from undula.base.storable import storable
from undula.fisher.moments import Projection, moments
from undula.fisher.windows import Windows

# Each variance gets this share of its coordinate's, so that ties cannot make a component a spike.
_VARIANCE_FLOOR = 0.002
# Points come at unit scale, where anything narrower than this is float32 rounding.
_LEAST_VARIANCE = 1e-9
# A component that loses all its points keeps this share of one, and so stays defined.
_LEAST_COUNT = 1e-3


@storable("mixture")
class Mixture(NamedTuple):
    """A weight for each component, and its means and variances as components x coordinates."""

    weights: Floats
    means: Floats
    variances: Floats

    def log_densities(self) -> Floats:
        """Return the coefficients of 1, `x` and `x^2` in each component's weighted log density."""
        linear = self.means / self.variances
        spread = (np.log(2 * np.pi * self.variances) + self.means * linear).sum(axis=1)
        constant = np.log(self.weights) - spread / 2
        return np.concatenate([constant[:, None], linear, -0.5 / self.variances], axis=1)

    def log2_densities(self) -> Singles:
        """Return `log_densities` as the kernels take them."""
        return (self.log_densities() / np.log(2)).astype(np.float32)

    def is_sound(self, size: int) -> bool:
        """Tell whether a loaded mixture is one over `size` coordinates."""
        return bool(
            self.weights.ndim == 1
            and self.means.shape == self.variances.shape == (len(self.weights), size)
            and self.weights.min() > 0
            and self.variances.min() > 0
        )


def fit_mixture(points: Singles, first_means: Floats, steps: int) -> Mixture:
    """Fit a mixture to coordinates x points of about unit scale, starting from `first_means`.

    Examples
    --------
    >>> points = np.float32([[-1.1, -1.0, -0.9, 0.9, 1.0, 1.1]])
    >>> fit_mixture(points, np.array([[-0.5], [0.5]]), steps=10).means.round(2)
    array([[-1.],
           [ 1.]])
    """
    components, size = first_means.shape
    pooled = points.var(axis=1).astype(np.float64)
    floor = _VARIANCE_FLOOR * pooled + _LEAST_VARIANCE
    broad = np.full(first_means.shape, pooled.mean() / 2 + _LEAST_VARIANCE)
    mixture = Mixture(np.full(components, 1 / components), first_means, broad)
    windows, unchanged = Windows.of_points(points), Projection.identity(size)
    for _ in range(steps):
        sums = moments(windows, unchanged, mixture.log2_densities())[0]
        counts = np.maximum(sums[:, :1], _LEAST_COUNT)
        means = sums[:, 1 : 1 + size] / counts
        variances = np.maximum(sums[:, 1 + size :] / counts - means * means, 0) + floor
        mixture = Mixture(counts[:, 0] / counts.sum(), means, variances)
    return mixture
