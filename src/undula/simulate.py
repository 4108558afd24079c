"""Seeded random processes, for demonstrations, studies and tests.

Each takes the number of paths and of samples, and returns paths x samples. `random_state` is a
seed or a `numpy.random.Generator`.
"""

from typing import Literal

import numpy as np

from undula.base.arrays import Floats
from undula.base.errors import InputError
from undula.base.parameters import check_choice, check_count, check_positive, seeded

__all__ = ["cauchy", "mean_jumps", "rossler", "stable", "subordinated", "variance_jumps", "wiener"]

Seed = int | np.random.Generator | None
Subordinator = Literal["gamma", "inverse-gaussian", "stable"]

SUBORDINATORS: tuple[Subordinator, ...] = ("gamma", "inverse-gaussian", "stable")

# The Rössler system takes a few turns, of about six time units each, to reach its attractor.
_SETTLING_TIME = 60.0


def wiener(
    n_paths: int = 1, n_steps: int = 500, *, duration: float = 2.0, random_state: Seed = 0
) -> Floats:
    """Simulate Brownian motion from 0, sampled after each of `n_steps` steps up to `duration`.

    Examples
    --------
    >>> wiener(3, 100).shape
    (3, 100)
    """
    shape, tick = _grid(n_paths, n_steps, duration)
    return np.cumsum(seeded(random_state).standard_normal(shape) * np.sqrt(tick), axis=1)


def cauchy(
    n_paths: int = 1, n_steps: int = 500, *, duration: float = 2.0, random_state: Seed = 0
) -> Floats:
    """Simulate the Cauchy process from 0: the scale of each step is the time that it takes.

    Examples
    --------
    >>> cauchy(3, 100).shape
    (3, 100)
    """
    shape, tick = _grid(n_paths, n_steps, duration)
    return np.cumsum(seeded(random_state).standard_cauchy(shape) * tick, axis=1)


def stable(
    n_paths: int = 1,
    n_steps: int = 500,
    *,
    alpha: float = 1.5,
    duration: float = 2.0,
    random_state: Seed = 0,
) -> Floats:
    """Simulate the symmetric stable process with characteristic function exp(-t |u|^alpha).

    `alpha` is at most 2, and the smaller it is the larger are the jumps. 1 gives the Cauchy
    process, and 2 gives Brownian motion times sqrt(2).

    Examples
    --------
    >>> stable(3, 100, alpha=1.2).shape
    (3, 100)
    """
    shape, tick = _grid(n_paths, n_steps, duration)
    check_positive("alpha", alpha, most=2)
    return np.cumsum(_stable_steps(seeded(random_state), shape, tick, alpha, skew=0), axis=1)


def subordinated(
    n_paths: int = 1,
    n_steps: int = 500,
    *,
    subordinator: Subordinator = "gamma",
    variance: float = 0.01,
    alpha: float = 0.75,
    duration: float = 2.0,
    random_state: Seed = 0,
) -> Floats:
    """Simulate Brownian motion that runs on a random clock, the subordinator.

    At time t the "gamma" and "inverse-gaussian" clocks have mean t and variance `variance` x t.
    The "stable" clock has no mean. Its Laplace transform is exp(-t s^alpha), with `alpha` below 1,
    and the path is then a stable process of index 2 x `alpha`.

    Examples
    --------
    >>> subordinated(3, 100, subordinator="inverse-gaussian").shape
    (3, 100)
    """
    shape, tick = _grid(n_paths, n_steps, duration)
    check_choice("subordinator", subordinator, SUBORDINATORS)
    check_positive("variance", variance)
    if check_positive("alpha", alpha) >= 1:
        raise InputError(f"The alpha of a stable clock must be below 1, but is {alpha}.")
    generator = seeded(random_state)
    if subordinator == "gamma":
        elapsed = generator.gamma(tick / variance, variance, shape)
    elif subordinator == "inverse-gaussian":
        elapsed = generator.wald(tick, tick**2 / variance, shape)
    else:
        # The cosine turns the scale of a characteristic function into that of a Laplace transform.
        elapsed = _stable_steps(generator, shape, tick * np.cos(np.pi * alpha / 2), alpha, skew=1)
    return np.cumsum(generator.standard_normal(shape) * np.sqrt(elapsed), axis=1)


def mean_jumps(
    n_paths: int = 1, n_steps: int = 5000, *, block: int = 100, random_state: Seed = 0
) -> Floats:
    """Simulate y[t] = 0.6 y[t-1] - 0.5 y[t-2] + e[t], whose mean jumps every `block` samples.

    The noise e has standard deviation 1.5. Its mean starts at 0, and rises by N/16 as block
    N = 2, 3, ... begins.

    Examples
    --------
    >>> mean_jumps(1, 1000).shape
    (1, 1000)
    """
    noise, number = _noise_in_blocks(n_paths, n_steps, block, random_state)
    return _autoregressive(1.5 * noise + (number * (number + 1) / 2 - 1) / 16)


def variance_jumps(
    n_paths: int = 1, n_steps: int = 5000, *, block: int = 100, random_state: Seed = 0
) -> Floats:
    """Simulate y[t] = 0.6 y[t-1] - 0.5 y[t-2] + e[t], whose variance jumps every `block` samples.

    In block N = 1, 2, ... the noise has standard deviation 1 if N is odd, and else ln(e + N/4).

    Examples
    --------
    >>> variance_jumps(1, 1000).shape
    (1, 1000)
    """
    noise, number = _noise_in_blocks(n_paths, n_steps, block, random_state)
    return _autoregressive(noise * np.where(number % 2, 1.0, np.log(np.e + number / 4)))


def rossler(
    n_paths: int = 1,
    n_steps: int = 500,
    *,
    a: float = 0.2,
    b: float = 0.2,
    c: float = 5.7,
    duration: float = 100.0,
    random_state: Seed = 0,
) -> Floats:
    """Simulate x in the Rössler system x' = -y - z, y' = x + a y, z' = b + z (x - c).

    Each path starts at random, and is recorded once it has settled. The defaults are chaotic.

    Examples
    --------
    >>> rossler(2, 100, duration=20).shape
    (2, 100)
    """
    from scipy.integrate import solve_ivp

    def velocity(_: float, state: Floats) -> Floats:
        x, y, z = state.reshape(3, n_paths)
        return np.concatenate([-y - z, x + a * y, b + z * (x - c)])

    def room_left(_: float, state: Floats) -> float:
        return 1e4 - float(np.abs(state).max())

    room_left.terminal = True  # type: ignore[attr-defined]  # An escaping path would never end.
    _, tick = _grid(n_paths, n_steps, duration)
    for name, value in ("a", a), ("b", b), ("c", c):
        check_positive(name, value)
    start = (seeded(random_state).uniform(size=(3, n_paths)) + np.c_[[3, -3, 0]]).ravel()
    times = _SETTLING_TIME + tick * np.arange(1, n_steps + 1)
    solution = solve_ivp(
        velocity, (0, times[-1]), start, "DOP853", times, events=room_left, rtol=1e-8, atol=1e-8
    )
    if solution.status:
        raise InputError(f"With a={a}, b={b} and c={c} the Rössler system escapes to infinity.")
    return np.array(solution.y[:n_paths])


def _grid(n_paths: int, n_steps: int, duration: float) -> tuple[tuple[int, int], float]:
    """Return the shape of the result, and the time between samples."""
    shape = check_count("n_paths", n_paths), check_count("n_steps", n_steps)
    return shape, check_positive("duration", duration) / n_steps


def _stable_steps(
    generator: np.random.Generator, shape: tuple[int, int], tick: float, alpha: float, skew: int
) -> Floats:
    from scipy.stats import levy_stable

    scale = tick ** (1 / alpha)
    return np.asarray(levy_stable.rvs(alpha, skew, scale=scale, size=shape, random_state=generator))


def _noise_in_blocks(
    n_paths: int, n_steps: int, block: int, random_state: Seed
) -> tuple[Floats, Floats]:
    """Return white noise, and the number of each sample's block, counting from 1."""
    shape, _ = _grid(n_paths, n_steps, duration=1)
    number = np.arange(n_steps) // check_count("block", block) + 1
    return seeded(random_state).standard_normal(shape), number.astype(np.float64)


def _autoregressive(noise: Floats) -> Floats:
    from scipy.signal import lfilter

    return np.asarray(lfilter([1.0], [1.0, -0.6, 0.5], noise, axis=1))
