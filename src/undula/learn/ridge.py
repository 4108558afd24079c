"""One-against-the-rest ridge regression, with its penalty chosen on held-out cases."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, blas, cho_factor, cho_solve, eigh

from undula.base.arrays import Floats, Integers, Singles
from undula.base.storable import storable
from undula.learn.sketch import signs, sketch

# For features whose total variance is 1.
_PENALTIES = np.logspace(-3, 1, 9)
# Each of these costs a factorisation, and float32 sums cannot resolve smaller ones.
_STREAMED_PENALTIES = (10.0, 1.0, 0.1, 0.01)
# Wider tables are sketched to this many columns, whose products with each other take 340 MB.
_MOST_STREAMED_COLUMNS = 9216


@storable("ridge")
class Ridge(NamedTuple):
    """A row of weights and an intercept for each class."""

    weights: Singles
    intercepts: Floats

    def scores(self, features: Singles) -> Floats:
        """Return series x classes. Each row is a product of its own, the same in any batch."""
        return np.asarray((self.weights @ features[:, :, None])[:, :, 0] + self.intercepts)


class Fit(NamedTuple):
    """A ridge, and the scores that it would give some cases had it not been trained on them."""

    ridge: Ridge
    held_out: Floats
    error: float


def targets_of(codes: Integers, n_classes: int) -> Floats:
    """Return cases x classes: 1 for a case's own class and -1 for the others."""
    return np.where(codes[:, None] == np.arange(n_classes), 1.0, -1.0)


def fit_ridge(features: Singles, targets: Floats, copies: int = 1) -> Fit:
    """Solve in the space of the cases, choosing the penalty by exact leave-one-out error.

    The rows are `copies` versions of the same cases, one version after another. A case is left
    out with all its copies, or they would vouch for it.
    """
    count = len(features)
    gram = (features @ features.T).astype(np.float64)
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    # Centring frees the intercept. Its direction then gets so large a value that it drops out.
    values, vectors = eigh(gram + 1.0, driver="evd", overwrite_a=True, check_finite=False)
    values, vectors = np.maximum(values, 0), np.ascontiguousarray(vectors)
    is_intercept = np.arange(count) == abs(vectors.sum(axis=0)).argmax()
    inverses = ~is_intercept[:, None] / (values[:, None] + _PENALTIES)

    spectrum = inverses[:, :, None] * (vectors.T @ targets)[:, None, :]
    duals = (vectors @ spectrum.reshape(count, -1)).reshape(copies, -1, *spectrum.shape[1:])
    versions = vectors.reshape(copies, -1, count)
    blocks = np.array([[(one * other) @ inverses for other in versions] for one in versions])
    # Both become cases x penalties x copies x (copies or classes).
    blocks, duals = blocks.transpose(2, 3, 0, 1), duals.transpose(1, 2, 0, 3)
    residuals = duals / blocks if copies == 1 else np.linalg.solve(blocks, duals)
    errors = (residuals**2).mean(axis=(0, 2, 3))

    best = int(errors.argmin())
    dual, residual = (np.vstack(part[:, best].transpose(1, 0, 2)) for part in (duals, residuals))
    weights = dual.T.astype(np.float32) @ features
    intercepts = targets.mean(axis=0) - weights @ features.mean(axis=0)
    return Fit(Ridge(weights, intercepts), targets - residual, float(errors[best]))


def fit_streamed_ridge(
    chunks: Iterable[tuple[Singles, Floats]], held_out: tuple[Singles, Floats]
) -> Fit:
    """Solve in the space of the features, in time linear in the cases and in fixed memory.

    The penalty is chosen on the `held_out` features and targets, which then join the rest.
    """
    features, targets = held_out
    equations = _NormalEquations(features.shape[1], targets.shape[1])
    for chunk in chunks:
        equations.add(*chunk)
    best = np.inf, _STREAMED_PENALTIES[0], targets
    for penalty in _STREAMED_PENALTIES:
        try:
            scores = equations.solve(penalty).scores(features)
        except LinAlgError:
            break
        error = float(((scores - targets) ** 2).mean())
        if error >= best[0]:
            break
        best = error, penalty, scores
    equations.add(features, targets)
    return Fit(equations.solve(best[1]), best[2], best[0])


class _NormalEquations:
    """The sums of products that ridge regression needs, over the cases added so far."""

    def __init__(self, n_features: int, n_classes: int) -> None:
        self.n_features, self.count = n_features, 0
        width = min(n_features, _MOST_STREAMED_COLUMNS)
        self.products = np.zeros((width, width), dtype=np.float32, order="F")
        self.cross = np.zeros((width, n_classes))
        self.feature_sums, self.target_sums = np.zeros(width), np.zeros(n_classes)

    def add(self, features: Singles, targets: Floats) -> None:
        columns = sketch(features, len(self.products))
        blas.ssyrk(1.0, columns.T, beta=1.0, c=self.products, overwrite_c=True)
        self.cross += columns.T @ targets.astype(np.float32)
        self.feature_sums += columns.sum(axis=0)
        self.target_sums += targets.sum(axis=0)
        self.count += len(targets)

    def solve(self, penalty: float) -> Ridge:
        means = self.feature_sums / self.count
        centred = blas.ssyr(-self.count, means, a=self.products)
        # With very many cases, a smaller penalty would be lost in the rounding of the sums.
        centred[np.diag_indices_from(centred)] += penalty + 1e-7 * self.count
        factor = cho_factor(centred, overwrite_a=True, check_finite=False)
        cross = (self.cross - np.outer(means, self.target_sums)).astype(np.float32)
        weights = cho_solve(factor, cross, check_finite=False).T
        intercepts = self.target_sums / self.count - weights @ means
        spread = weights[:, np.arange(self.n_features) % len(means)] * signs(self.n_features)
        return Ridge(np.ascontiguousarray(spread), intercepts)
