"""Linear noise with heavy-tailed shocks, such as a price, whose largest jumps are no changes.

A segment may start at any level, so a change would gain the square of whichever jump it is put on.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from undula.base.arrays import Floats
from undula.detect.linear import LinearNoise, linear_noise, local_sizes
from undula.detect.quantiles import median, quantiles
from undula.detect.windows import LAGS, RESOLUTION, SHORT


class Tamed(NamedTuple):
    """A row, whether it is now Gaussian linear noise but for any steps, and whether it has some."""

    values: Floats
    is_linear: bool = False
    has_steps: bool = False


def with_normal_shocks(values: Floats) -> Tamed:
    """Make any heavy-tailed shocks of a row Gaussian.

    Shocks that stand apart from the tail of the others stay, since they may be steps.

    Examples
    --------
    >>> walk = np.random.default_rng(0).standard_t(3, 1000).cumsum()
    >>> tamed, is_linear, _ = with_normal_shocks(walk)
    >>> round(abs(np.diff(walk)).max()), round(abs(np.diff(tamed)).max()), is_linear
    (9, 5, True)
    """
    noise = linear_noise(values)
    if not noise or noise.is_gaussian:
        return Tamed(values, bool(noise))
    if _suit_ranks(values, noise):
        return Tamed(values)
    sizes = abs(_evened(noise)[0])
    is_step = np.pad(sizes > end_of_tail(sizes), (len(values) - len(sizes), 0))
    if has_steps := bool(is_step.any()):  # They would bend the fit.
        noise = linear_noise(values - np.cumsum(np.diff(values, prepend=values[0]) * is_step))
    if noise and (excess := _excess(noise)) is not None:
        return Tamed(values - noise.response(excess), True, has_steps)
    return Tamed(values, bool(noise and noise.is_gaussian), has_steps)


def _suit_ranks(values: Floats, noise: LinearNoise) -> bool:
    """Tell whether the great shocks are soon forgotten, or only grow with the level."""
    if noise.weights[1:].sum() < 0.5:
        return True
    ranked = len(values) >= SHORT and linear_noise(normal_scores(values))
    return bool(ranked and ranked.is_gaussian)


def _evened(noise: LinearNoise) -> tuple[Floats, Floats]:
    """Return the shocks about their median, in units of their local sizes, and those sizes."""
    shocks = noise.shocks[len(noise.weights) - 1 :]
    shocks = shocks - median(shocks)
    return shocks / (sizes := local_sizes(shocks)), sizes


def _excess(noise: LinearNoise) -> Floats | None:
    """Return by how much each shock exceeds its normal score, if they are those of a heavy tail."""
    shocks, sizes = _evened(noise)
    if not _is_heavy(abs(shocks)) or _are_undone(scores := normal_scores(shocks)):
        return None
    excess = sizes * (shocks - scores / abs(scores).mean())
    return np.pad(excess - excess.mean(), (len(noise.shocks) - len(excess), 0))


def _is_heavy(sizes: Floats) -> bool:
    """Tell whether the 95th centile is clearly farther beyond the median than a Gaussian's is.

    If it is not, a lone great shock is no part of the noise, but a step.
    """
    middle, high = quantiles(sizes, 0.5, 0.95)
    return bool(high > middle * ndtri(0.975) / ndtri(0.75) * (1 + 2 / math.sqrt(len(sizes))))


def _are_undone(scores: Floats) -> bool:
    """Tell stairs from a walk with great jumps: their small moves are soon taken back."""
    return bool(scores[1:] @ scores[:-1] < -2 * math.sqrt(len(scores)))


def end_of_tail(sizes: Floats) -> float:
    """Return the size at the first gap among the largest. With more beyond it, less is a gap."""
    top = np.sort(sizes)[-len(sizes) // LAGS :]
    is_gap = top[1:] > top[:-1] * 2.25 ** np.arange(len(top) - 1, 0, -1) ** -0.5
    return float(top[is_gap.argmax() if is_gap.any() else -1])


def normal_scores(values: Floats) -> Floats:
    """Replace values by the normal quantiles of their ranks.

    Those that nearly tie are ranked at random, so that counts and rounded readings come out as
    normal as the rest.

    Examples
    --------
    >>> normal_scores(np.array([5.0, 90.0, -3.0])).round(2)
    array([ 0.  ,  0.97, -0.97])
    """
    usual_step = np.diff(values, prepend=values[0]).std()
    noise = np.random.default_rng(0).normal(0, RESOLUTION * usual_step + 1e-12, len(values))
    scores, order = np.empty(len(values)), np.argsort(values + noise)
    scores[order] = ndtri((np.arange(len(values)) + 0.5) / len(values))
    return scores
