import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from undula import InputError, Note, qipf

from oracles.qipf import modes_by_definition


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


@pytest.mark.parametrize("dimension", [1, 3])
@pytest.mark.parametrize("sigma", [0.3, 1.0, 8.0])
def test_modes_match_their_definition(dimension, sigma):
    centres, points = np.split(noise(20, dimension), [15])
    points[-1] += 60 * sigma  # So far out that every kernel underflows.
    expected = [modes_by_definition(point, centres, sigma, 20) for point in points]
    assert_allclose(qipf.modes_at(points, centres, sigma, 20, softening=0), expected, 1e-9, 1e-12)


@pytest.mark.parametrize(("dimension", "window"), [(1, None), (1, 7), (3, None), (3, 7)])
def test_the_centres_are_the_earlier_samples(dimension, window):
    x = noise(30, dimension)
    found = qipf.modes(x, 6, 0.8, window, softening=0)
    assert np.isnan(found[0]).all()
    for index in (1, 5, 29):
        centres = x[:index][-(window or 0) :]
        assert_allclose(found[index], modes_by_definition(x[index], centres, 0.8, 6), 1e-9)


SERIES = {
    "normal": lambda rng: rng.normal(size=2000),
    "cauchy": lambda rng: rng.standard_cauchy(2000),
    "cubed cauchy": lambda rng: rng.standard_cauchy(2000) ** 3,
    "ties": lambda rng: rng.poisson(0.1, 2000) * 1.0,
    "walk": lambda rng: 1e9 + rng.normal(size=2000).cumsum(),
    "ramp": lambda rng: np.arange(2000.0),
}


@pytest.mark.parametrize("sigma", [0.01, 0.17, 5.0])
@pytest.mark.parametrize("name", SERIES)
def test_the_fast_transform_matches_the_direct_sum(name, sigma):
    x = SERIES[name](np.random.default_rng(1))
    assert_allclose(qipf.modes(x, sigma=sigma), qipf.modes(x, 10, sigma, len(x)), 1e-9, 1e-9)


@given(st.floats(0, 14), st.floats(-1, 1))
def test_the_fast_transform_is_exact_at_any_distance_from_a_crowd(distance, crowd):
    x = np.r_[np.full(5000, crowd), crowd + distance + 3.5, crowd + distance]
    expected = [qipf.modes_at(x[[index]], x[:index], 1.0)[0] for index in (-2, -1)]
    assert_allclose(qipf.modes(x, sigma=1.0)[-2:], expected, 1e-9, 1e-9)


@pytest.mark.parametrize("energy", [False, True])
@pytest.mark.parametrize(("dimension", "window"), [(1, None), (1, 20), (2, None), (2, 20)])
def test_a_stream_gives_the_same_rows_across_a_pickle(dimension, window, energy):
    x = np.random.default_rng(2).standard_cauchy((200, dimension))
    stream = qipf.ModeStream(0.3, window=window, energy=energy)
    rows = [stream.update(point) for point in x[:90]]
    assert np.isnan(stream.update([np.nan] * dimension)).all()
    stream = pickle.loads(pickle.dumps(stream))
    rows += [stream.update(point) for point in x[90:]]
    assert_array_equal(rows, qipf.modes(x, sigma=0.3, window=window, energy=energy))


def test_the_first_mode_is_the_ground_state_and_the_potential_is_the_mean_kernel():
    points, centres = np.split(noise(30), [5])
    first = qipf.modes_at(points, centres, 0.5, 1)[:, 0]
    assert_allclose(qipf.ground_state(points, centres, 0.5), first)
    kernels = np.exp(-2 * np.subtract.outer(points, centres) ** 2)
    assert_allclose(qipf.potential(points, centres, 0.5), kernels.mean(axis=1))


def test_softening_removes_the_pole_of_the_second_mode():
    pole = np.sqrt(2 * np.log(2)) + 1e-9  # The potential is 1/2 here, where H_2 vanishes.
    assert abs(qipf.modes_at([pole], [0.0], 1.0, 2, softening=0)[0, 1]) > 1e6
    assert abs(qipf.modes_at([pole], [0.0], 1.0, 2)[0, 1]) < 1


def test_the_score_is_the_spread_of_modes_that_are_never_negative():
    x = noise(300)
    lifted = qipf.modes(x, 10, 20 * qipf.silverman_width(x), 50, energy=True)
    assert_array_equal(lifted[1:].min(axis=0), 0)
    assert_array_equal(qipf.mode_spread(x), lifted.std(axis=1))


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e150, 0), (1e300, 0), (1, 1e6)])
def test_units_do_not_matter(scale, offset):
    assert_allclose(qipf.modes(noise(200) * scale + offset), qipf.modes(noise(200)), 1e-5, 1e-6)


def test_constants_and_gaps_have_finite_modes():
    with pytest.warns(Note):
        assert np.isfinite(qipf.modes([3.0, np.nan, 3.0, 3.0], 200)[1:]).all()


@pytest.mark.parametrize(
    "settings",
    [{"n_modes": 0}, {"window": 1.5}, {"sigma": 0}, {"sigma": 1e-200}, {"softening": np.nan}],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        qipf.modes(noise(10), **settings)


def test_dimensions_must_agree():
    with pytest.raises(InputError, match="dimension"):
        qipf.modes_at(noise(3, 2), noise(3, 3), 1.0)
