import numpy as np
import pytest
from scipy import stats

from undula import InputError, simulate

SIMULATORS = [
    simulate.wiener,
    simulate.cauchy,
    simulate.stable,
    simulate.subordinated,
    simulate.mean_jumps,
    simulate.variance_jumps,
    simulate.rossler,
]


def steps(paths):
    return np.diff(paths, prepend=0).ravel()


def innovations(paths):
    padded = np.pad(paths, ((0, 0), (2, 0)))
    return paths - 0.6 * padded[:, 1:-1] + 0.5 * padded[:, :-2]


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_the_seed_alone_decides_the_paths(simulator):
    paths = simulator(2, 30, random_state=1)
    assert paths.shape == (2, 30)
    assert not np.array_equal(*paths)
    assert np.array_equal(paths, simulator(2, 30, random_state=np.random.default_rng(1)))
    assert not np.array_equal(paths, simulator(2, 30, random_state=2))


@pytest.mark.parametrize(
    ("simulator", "options", "law"),
    [
        (simulate.wiener, {}, stats.norm(scale=0.1)),
        (simulate.cauchy, {}, stats.cauchy(scale=0.01)),
        (simulate.stable, {"alpha": 1}, stats.cauchy(scale=0.01)),
        (simulate.stable, {"alpha": 2}, stats.norm(scale=0.1 * 2**0.5)),
        (simulate.subordinated, {"subordinator": "gamma"}, stats.laplace(scale=0.1 / 2**0.5)),
    ],
)
def test_steps_follow_their_law(simulator, options, law):
    assert stats.kstest(steps(simulator(100, 200, **options)), law.cdf).pvalue > 0.01


@pytest.mark.parametrize(
    ("subordinator", "laplace_exponent"),
    [
        ("gamma", lambda s: np.log1p(0.3 * s) / 0.3),
        ("inverse-gaussian", lambda s: (np.sqrt(1 + 0.6 * s) - 1) / 0.3),
        ("stable", lambda s: s**0.7),
    ],
)
def test_subordinated_paths_have_the_characteristic_function_of_their_clock(
    subordinator, laplace_exponent
):
    options = {"subordinator": subordinator, "variance": 0.3, "alpha": 0.7, "duration": 0.5}
    ends = simulate.subordinated(40_000, 4, **options)[:, -1]
    for u in 0.5, 2, 4:
        expected = np.exp(-0.5 * laplace_exponent(u**2 / 2))
        assert np.cos(u * ends).mean() == pytest.approx(expected, abs=0.012)


def test_the_mean_rises_by_a_sixteenth_of_the_block_number():
    blocks = innovations(simulate.mean_jumps(400, 500)).reshape(400, 5, 100)
    assert blocks.mean(axis=(0, 2)) == pytest.approx(np.array([0, 2, 5, 9, 14]) / 16, abs=0.025)
    assert blocks.std(axis=(0, 2)) == pytest.approx(1.5, abs=0.02)


def test_the_variance_is_raised_in_even_blocks():
    blocks = innovations(simulate.variance_jumps(800, 200, block=50)).reshape(800, 4, 50)
    expected = [1, np.log(np.e + 0.5), 1, np.log(np.e + 1)]
    assert blocks.std(axis=(0, 2)) == pytest.approx(expected, abs=0.015)


def test_rossler_paths_turn_at_the_attractors_pace_and_never_repeat():
    for x in simulate.rossler(2, 3000, duration=300):
        peaks = x[1:-1][(x[1:-1] > x[:-2]) & (x[1:-1] > x[2:])]
        assert 300 / len(peaks) == pytest.approx(5.9, abs=0.3)
        assert 11 < x.max() < 11.6
        assert len(set(peaks.round(1))) > 20


@pytest.mark.parametrize(
    ("simulator", "options", "named"),
    [
        (simulate.wiener, {"n_paths": 0}, "n_paths"),
        (simulate.wiener, {"n_steps": 2.5}, "n_steps"),
        (simulate.wiener, {"random_state": -1}, "random_state"),
        (simulate.cauchy, {"duration": np.nan}, "duration"),
        (simulate.stable, {"alpha": 2.5}, "alpha"),
        (simulate.subordinated, {"subordinator": "poisson"}, "inverse-gaussian"),
        (simulate.subordinated, {"alpha": 1}, "alpha"),
        (simulate.subordinated, {"variance": 0}, "variance"),
        (simulate.mean_jumps, {"block": 0}, "block"),
        (simulate.rossler, {"a": 1.5}, "escapes"),
    ],
)
def test_a_bad_parameter_is_named(simulator, options, named):
    with pytest.raises(InputError, match=named):
        simulator(**options)
