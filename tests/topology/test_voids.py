import sys

import gudhi
import numpy as np
import pytest

from undula import InputError
from undula.topology import bottleneck, voids


def sphere(count):
    points = np.random.default_rng(count).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.mark.parametrize("points", [sphere(30), np.random.default_rng(1).normal(size=(35, 6))])
def test_collapsing_edges_keeps_the_bars_of_the_whole_complex(points):
    whole = gudhi.RipsComplex(points=points).create_simplex_tree(max_dimension=3)
    whole.compute_persistence(2)
    expected = whole.persistence_intervals_in_dimension(2)
    assert len(voids(points)) == len(expected) > 0
    assert bottleneck(voids(points), expected) < 1e-12


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_a_sphere_has_one_large_void_at_any_scale(scale):
    lifetimes = np.diff(voids(sphere(60) * scale)).ravel() / scale
    assert np.sum(lifetimes > 0.3) == 1


@pytest.mark.parametrize("points", [np.zeros((0, 3)), np.ones((1000, 3)), np.eye(3)])
def test_too_few_distinct_points_enclose_nothing(points):
    assert voids(points).shape == (0, 2)


@pytest.mark.parametrize(("count", "cause"), [(1001, "at most 1,000"), (200, "max_scale")])
def test_too_large_a_complex_is_refused(count, cause):
    with pytest.raises(InputError, match=cause):
        voids(sphere(count))


def test_a_void_that_outlasts_the_largest_scale_never_dies():
    assert np.isinf(voids(8 * sphere(200), max_scale=8)[:, 1]).sum() == 1


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gudhi", None)
    with pytest.raises(ImportError, match=r"undula\[gudhi\]"):
        voids(np.eye(3))
