import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import undula
from undula.topology.series import loops
from undula.topology.summaries import summarise


@given(st.integers(0, 2**32), st.integers(1, 30))
def test_the_nine_features_match_their_definitions(seed, count):
    rng = np.random.default_rng(seed)
    births, lifetimes = rng.integers(0, 20, count) / 4, rng.integers(1, 12, count) / 4
    deaths = births + lifetimes
    # Every corner of the landscape lies on this grid, so the trapezoid rule is exact.
    grid = np.arange(0, 8, 1 / 8)[:, None]
    landscape = np.maximum(0, np.minimum(grid - births, deaths - grid)).max(axis=1)
    remaining = deaths.max() - deaths

    assert summarise(np.column_stack([births, deaths])) == pytest.approx(
        [
            undula.topology.wasserstein(np.column_stack([births, deaths]), np.empty((0, 2))),
            undula.topology.bottleneck(np.column_stack([births, deaths]), np.empty((0, 2))),
            np.sum(births * lifetimes),
            np.sum(remaining * lifetimes),
            np.sum(births**2 * lifetimes**4),
            np.sum(remaining**2 * lifetimes**4),
            stats.entropy(lifetimes),
            np.sum((births <= grid) & (grid < deaths)) / 8,
            np.trapezoid(landscape, dx=1 / 8),
        ]
    )


def test_topological_features_tell_wiener_from_cauchy():
    paths = np.vstack([undula.simulate.wiener(1000), undula.simulate.cauchy(1000)])
    model = undula.Classifier(features=["topological"])
    assert undula.evaluate(model, paths, ["wiener"] * 1000 + ["cauchy"] * 1000).accuracy >= 0.99


def test_a_large_cloud_is_thinned_with_a_note_of_the_error():
    x = np.sin(np.arange(3000) / 10)
    exact = undula.TopologicalFeatures(2, 16).fit_transform([x])
    with pytest.warns(undula.Note, match=r"thinned to 200 .* more than \d+% of"):
        thinned = undula.TopologicalFeatures(2, 16, max_points=200).fit_transform([x])
    assert thinned[0, 1] == pytest.approx(exact[0, 1], rel=0.05)


def test_channels_are_described_one_by_one_and_named():
    pair = undula.simulate.wiener(2, 200)
    family = undula.TopologicalFeatures()
    together = family.fit_transform(undula.Dataset([pair], channels=["x", "y"]))
    assert family.get_feature_names_out()[9] == "y.wasserstein"
    assert np.array_equal(together[0], undula.TopologicalFeatures().fit_transform(pair).ravel())


@pytest.mark.parametrize("settings", [{}, {"dimension": 3, "delay": 4}])
def test_a_batch_gives_what_each_series_does_alone(settings):
    rng = np.random.default_rng(0)
    series = [np.sin(np.arange(900) / 7) + rng.normal(0, 0.2, 900), np.zeros(50), np.ones(1)]
    series += [rng.normal(size=size).cumsum().round(1) for size in (3, 9, 200, 200, 700)]
    expected = [summarise(loops(values, **settings)) for values in series]
    features = undula.TopologicalFeatures(**settings).fit_transform(series)
    np.testing.assert_allclose(features, expected, rtol=1e-12)
