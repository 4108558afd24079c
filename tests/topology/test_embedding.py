import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import undula
from undula.topology import bottleneck, choose_delay, choose_dimension, embed, rips
from undula.topology.thinning import farthest_points

from oracles.embedding import naive_delay, naive_dimension, naive_farthest_points


@st.composite
def series(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    length = draw(st.sampled_from([60, 200, 500, 1200]))
    noise = rng.normal(size=length)
    wave = np.sin(np.arange(length) / rng.uniform(2, 12)) + noise * rng.uniform(0, 0.2)
    return draw(
        st.sampled_from([noise, wave, noise.cumsum(), rng.standard_cauchy(length).cumsum()])
    )


@given(series(), st.booleans())
def test_the_delay_matches_brute_force(x, first_minimum):
    assert choose_delay(x, first_minimum=first_minimum) == naive_delay(x, first_minimum)


@pytest.mark.parametrize(("period", "noise"), [(300, 0.1), (144, 0.3)])
def test_a_slow_noisy_cycle_keeps_its_loop(period, noise):
    X = np.random.default_rng(0).normal(
        np.sin(np.arange(2000) * 2 * np.pi / period), noise, (10, 2000)
    )
    assert (undula.TopologicalFeatures().fit_transform(X)[:, 1] > 0.25).all()


@given(series(), st.integers(1, 6))
def test_the_dimension_matches_brute_force(x, delay):
    assert choose_dimension(x, delay) == naive_dimension(x, delay)


@pytest.mark.parametrize("length", [1000, 30_000])
def test_a_sine_unfolds_in_two_dimensions(length):
    x = np.sin(np.arange(length) / 10)
    assert choose_dimension(x, choose_delay(x)) == 2


def test_the_henon_map_unfolds_in_two_dimensions():
    x = [0.1, 0.1]
    for _ in range(2000):
        x.append(1 - 1.4 * x[-1] ** 2 + 0.3 * x[-2])
    assert choose_dimension(x[100:], delay=1) == 2


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1e-3), (0, 1e-12), (0, 1e150)])
def test_units_do_not_change_the_embedding(offset, scale):
    x = np.sin(np.arange(800) / 6) + np.random.default_rng(0).normal(0, 0.1, 800)
    assert choose_delay(offset + scale * x) == choose_delay(x)
    assert choose_dimension(offset + scale * x, 9) == choose_dimension(x, 9)


def test_a_short_series_is_told_the_least_length():
    with pytest.raises(undula.InputError, match="at least 9 samples"):
        embed([1, 2, 3], dimension=3, delay=4)


@given(series(), st.integers(1, 40))
def test_thinning_matches_brute_force(x, count):
    points = embed(x, 3, 2)
    kept, radius = farthest_points(points, count)
    expected, expected_radius = naive_farthest_points(points, count)
    assert np.array_equal(kept, expected)
    assert radius == pytest.approx(expected_radius)


def test_thinning_moves_no_bar_past_its_bound():
    points = embed(np.sin(np.arange(600) / 6) + np.random.default_rng(0).normal(0, 0.1, 600), 2, 9)
    kept, radius = farthest_points(points, 100)
    assert 0 < bottleneck(rips(points)[1], rips(kept)[1]) <= 2 * radius
