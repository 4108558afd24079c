import numpy as np
import pytest

from undula.detect.anomalies.neighbours import Points, nearest
from undula.detect.anomalies.stretches import _by_cell
from undula.detect.anomalies.views import views_of
from undula.detect.quantiles import quantiles

from oracles.anomalies import covering_scores, nearest_by_section, window_statistics


def points(rng, size, count):
    starts = np.sort(rng.choice(3 * count, count, replace=False))
    return Points(rng.normal(size=(size, count)).astype(np.float32), starts)


@pytest.mark.parametrize(("size", "queries", "centres"), [(6, 3, 40), (16, 200, 150), (1, 65, 17)])
@pytest.mark.parametrize("sections", [1, 16])
def test_the_nearest_centres_are_those_of_a_full_search(size, queries, centres, sections):
    rng = np.random.default_rng(sections)
    asked, known = points(rng, size, queries), points(rng, size, centres)
    expected = nearest_by_section(asked, known, 7, sections)
    for found, true in zip(nearest(asked, known, 7, sections), expected, strict=True):
        np.testing.assert_allclose(found, true, rtol=1e-4)


def test_a_query_that_overlaps_every_centre_has_no_neighbour():
    known = points(np.random.default_rng(0), 3, 20)
    found = nearest(known, known, apart=100, sections=4)
    assert np.isinf([found.distance, found.typical]).all()


@pytest.mark.parametrize("width", [16, 128])
def test_windows_are_described_as_one_by_one(width):
    rng = np.random.default_rng(width)
    values, starts = 1000 + rng.normal(size=500).cumsum(), np.sort(rng.choice(501 - width, 30))
    views = views_of(values, starts, width)
    windows = np.array([values[start : start + width] for start in starts])
    np.testing.assert_allclose(views.statistics, window_statistics(windows), rtol=1e-5)
    np.testing.assert_allclose(views.values.T, windows.reshape(30, 16, -1).mean(axis=2), rtol=1e-5)


def test_window_scores_reach_the_cells_that_they_cover():
    rng = np.random.default_rng(0)
    cells, scores = np.sort(rng.choice(47, 15, replace=False)), rng.random(15)
    level = _by_cell(scores, cells, 4, 200)
    np.testing.assert_allclose([level.mean, level.least], covering_scores(cells, scores, 50), 1e-5)


@pytest.mark.parametrize("length", [1, 2, 7, 100])
def test_quantiles_are_numpys(length):
    values, shares = np.random.default_rng(length).normal(size=length).round(1), (0, 0.3, 0.5, 1)
    assert quantiles(values, *shares) == pytest.approx(np.quantile(values, shares))
