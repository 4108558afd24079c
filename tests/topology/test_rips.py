import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import undula
from undula.topology import embed, rips
from undula.topology.vietoris_rips import neighbourhood, reduction

from oracles.rips import assert_same_diagram, gudhi_rips, naive_rips

CLOUDS = {
    "random": lambda rng, n, d: rng.normal(size=(n, d)),
    "lattice": lambda rng, n, d: rng.integers(0, 2 + 24 // d**2, (n, d)).astype(float),
    "duplicated": lambda rng, n, d: rng.normal(size=(n // 2 + 1, d))[
        rng.integers(0, n // 2 + 1, n)
    ],
    "collinear": lambda rng, n, d: np.outer(rng.normal(size=n), rng.normal(size=d)),
    "clustered": lambda rng, n, d: rng.standard_cauchy((n, d)).cumsum(axis=0),
    "periodic": lambda rng, n, d: (
        embed(np.sin(np.arange(n + 8 * d) / 5), d, 8)[:n] + rng.normal(0, 0.1, (n, d))
    ),
}
UNITS = [(0, 1), (1e9, 1e-3), (0, 1e-12), (0, 1e150)]


@st.composite
def clouds(draw, kind, sizes):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    offset, scale = draw(st.sampled_from(UNITS))
    return offset + scale * CLOUDS[kind](rng, draw(sizes), draw(st.integers(1, 10)))


def check(points, oracle):
    for found, expected in zip(rips(points), oracle(points), strict=True):
        assert_same_diagram(found, expected)


@pytest.mark.parametrize("kind", CLOUDS)
@given(data=st.data())
def test_tiny_clouds_match_a_naive_reduction(kind, data):
    check(data.draw(clouds(kind, st.integers(1, 14))), naive_rips)


@pytest.mark.parametrize("kind", CLOUDS)
@settings(max_examples=25)
@given(data=st.data())
def test_clouds_match_gudhi(kind, data):
    check(data.draw(clouds(kind, st.sampled_from([2, 5, 30, 63, 64, 65, 128, 200]))), gudhi_rips)


def test_a_quantised_cloud_of_more_than_one_group_matches_gudhi():
    points = CLOUDS["clustered"](np.random.default_rng(0), 1150, 3).round()
    assert len(np.unique(points, axis=0)) > 1024
    check(points, gudhi_rips)


def test_running_out_of_room_changes_nothing(monkeypatch):
    points = CLOUDS["periodic"](np.random.default_rng(0), 700, 3)
    expected = rips(points)
    empty_ledger = reduction.empty_ledger
    monkeypatch.setattr(reduction, "_FIRST_WORDS", 1)
    monkeypatch.setattr(reduction, "empty_ledger", lambda n, loops, _: empty_ledger(n, loops, 1))
    monkeypatch.setattr(neighbourhood, "_FIRST_EDGES_PER_VERTEX", 1)
    for found, wanted in zip(rips(points), expected, strict=True):
        assert np.array_equal(found, wanted)


def test_a_cloud_where_every_edge_ties_has_no_loop():
    h0, h1 = rips(np.eye(150))
    assert np.array_equal(h0[:-1, 1], np.full(149, np.sqrt(2)))
    assert h1.shape == (0, 2)


def test_a_far_outlier_leaves_small_loops_exact():
    points = CLOUDS["random"](np.random.default_rng(0), 100, 2) * 1e-100
    assert_same_diagram(rips(np.vstack([points, [1e100, 0]]))[1], rips(points)[1])


def test_an_empty_cloud_has_empty_diagrams():
    assert [bars.shape for bars in rips(np.empty((0, 3)))] == [(0, 2), (0, 2)]


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([1.0, 2.0], "points x axes"),
        ([[0, 1], [np.nan, 2]], "Point 1"),
        (np.arange(200_001.0)[:, None], "200,000"),
    ],
)
def test_bad_points_are_refused(points, cause):
    with pytest.raises(undula.InputError, match=cause):
        rips(points)
