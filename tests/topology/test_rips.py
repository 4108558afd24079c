import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

import undula
from undula.topology import embed, representative_cycle, rips, voids
from undula.topology.vietoris_rips import (
    clusters,
    diagrams,
    metrics,
    neighbourhood,
    reduction,
)

from oracles.rips import (
    assert_same_diagram,
    assert_same_diagrams,
    distance_matrix,
    first_scale_that_fills,
    gudhi_rips,
    naive_rips,
)


def on_a_sphere(rng, n, d):
    points = rng.normal(size=(n, d))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


CLOUDS = {
    "random": lambda rng, n, d: rng.normal(size=(n, d)),
    "lattice": lambda rng, n, d: rng.integers(0, 2 + 24 // d**2, (n, d)).astype(float),
    "duplicated": lambda rng, n, d: rng.normal(size=(n // 2 + 1, d))[
        rng.integers(0, n // 2 + 1, n)
    ],
    "collinear": lambda rng, n, d: np.outer(rng.normal(size=n), rng.normal(size=d)),
    "clustered": lambda rng, n, d: rng.standard_cauchy((n, d)).cumsum(axis=0),
    "round": on_a_sphere,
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


def check(points, oracle, **options):
    expected = oracle(distance_matrix(points), **options)
    assert_same_diagrams(rips(points, metric="euclidean", **options), expected)


def random_distances(rng, n, n_levels):
    """Return lengths that tie, that may be zero or infinite, and that are no metric."""
    levels = np.r_[0, rng.uniform(size=n_levels), np.inf]
    chances = np.r_[0.02, np.ones(n_levels) / n_levels, rng.choice([0, 0.3])]
    return squareform(rng.choice(levels, n * (n - 1) // 2, p=chances / chances.sum()))


def runs(count):
    return map(np.random.default_rng, range(count))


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


@pytest.mark.parametrize("kind", ["random", "lattice", "duplicated", "round"])
def test_voids_match_both_oracles(kind):
    pytest.importorskip("gudhi")
    n_voids = 0
    for rng in runs(20):
        for oracle, size in (naive_rips, 13), (gudhi_rips, rng.integers(30, 72)):
            points = CLOUDS[kind](rng, size, rng.integers(3, 7))
            check(points, oracle, max_dimension=2)
            n_voids += len(voids(points))
    assert n_voids >= 20


@pytest.mark.parametrize(("oracle", "size"), [(naive_rips, 11), (gudhi_rips, 66)])
@pytest.mark.parametrize("n_levels", [3, 1000])
def test_any_matrix_matches_up_to_any_scale(oracle, size, n_levels):
    for rng in runs(20 if oracle is naive_rips else 4):
        lengths = random_distances(rng, size, n_levels)
        options = {"max_dimension": 2, "max_scale": rng.choice(lengths[lengths > 0])}
        found = rips(lengths, metric="precomputed", **options)
        assert_same_diagrams(found, oracle(lengths, **options))


@pytest.mark.parametrize("kind", ["lattice", "round"])
def test_an_edge_as_long_as_the_largest_scale_is_in(kind):
    for rng in runs(10):
        points = CLOUDS[kind](rng, 60, 3)
        whole = rips(points, max_dimension=2)
        scale = rng.choice(np.vstack(whole[1:]).ravel())
        for found, bars in zip(rips(points, max_dimension=2, max_scale=scale), whole, strict=True):
            assert np.array_equal(found, np.where(bars > scale, np.inf, bars)[bars[:, 0] <= scale])


@pytest.mark.parametrize("metric", ["cosine", "cityblock", lambda u, v: abs(u - v).max()])
def test_a_metric_of_scipy_gives_the_diagrams_of_its_matrix(metric):
    points = CLOUDS["random"](np.random.default_rng(0), 100, 4)
    assert_same_diagrams(rips(points, metric=metric), gudhi_rips(squareform(pdist(points, metric))))


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_a_large_matrix_gives_the_diagrams_of_its_points(scale):
    points = CLOUDS["periodic"](np.random.default_rng(0), 1200, 3) * scale
    assert_same_diagrams(rips(distance_matrix(points), metric="precomputed"), rips(points))


@pytest.mark.parametrize("part", [np.triu, np.array])
def test_what_a_sparse_matrix_lacks_is_no_edge(part):
    lengths = distance_matrix(CLOUDS["random"](np.random.default_rng(0), 60, 2))
    found = rips(csr_array(part(lengths * (lengths <= 0.7))), metric="precomputed")
    assert_same_diagrams(found, gudhi_rips(lengths, max_scale=0.7))


def test_a_matrix_may_be_off_by_rounding():
    lengths = 1 - np.corrcoef(np.random.default_rng(0).normal(size=(40, 6)), dtype=np.float32)
    assert np.diag(lengths).any()
    exact = np.maximum(lengths, lengths.T) * (1 - np.eye(40))
    assert_same_diagrams(rips(lengths, metric="precomputed"), gudhi_rips(exact))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_a_sphere_has_one_large_void_at_any_scale(scale):
    points = on_a_sphere(np.random.default_rng(0), 200, 3) * scale
    assert np.sum(np.diff(voids(points)) > 0.3 * scale) == 1
    assert np.isinf(voids(points, max_scale=scale)[:, 1]).sum() == 1


@pytest.mark.parametrize(
    "points", [np.zeros((0, 3)), np.ones((1000, 3)), np.eye(3), np.zeros((2, 2))]
)
def test_too_few_distinct_points_enclose_nothing(points):
    assert voids(points).shape == (0, 2)


def rings(rng, n):
    """Return one to three noisy rings that cross, perhaps quantised, and a few stray points."""
    angles, ring = rng.uniform(0, 7, n), rng.integers(rng.integers(1, 4), size=n)
    points = np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(0.5, 1, (3, 2))[ring]
    points += rng.uniform(0, 1.5, (3, 2))[ring] + rng.normal(0, rng.choice([0, 0.02, 0.1]), (n, 2))
    points[:5] = rng.uniform(-1, 2, (5, 2))
    return (points * 30).round() if rng.random() < 0.3 else points / 0.1


@pytest.fixture
def interpreted(monkeypatch):
    """Run the kernels that only allocate and call others in Python, where patches reach them."""
    for module, name in [
        (reduction, "find_deaths"),
        (reduction, "clusters_of"),
        (diagrams, "neighbourhood_graph"),
    ]:
        monkeypatch.setattr(module, name, getattr(module, name).py_func)


@pytest.mark.usefixtures("interpreted")
@pytest.mark.parametrize("points_per_cluster", [2, 12, 60])
def test_skipping_ahead_changes_nothing(points_per_cluster, monkeypatch):
    expand, skips = reduction.expand, []
    monkeypatch.setattr(reduction, "expand", lambda *given: skips.append(expand(*given)))
    monkeypatch.setattr(clusters, "_POINTS_PER_CLUSTER", points_per_cluster)
    monkeypatch.setattr(reduction, "_PAIRS_PER_VISIT", 10**9)
    for rng in runs(40):
        points = rings(rng, 400)
        options = {
            "max_scale": rng.choice([np.inf, 8]),
            "metric": rng.choice(["euclidean", "chebyshev"]),
        }
        monkeypatch.setattr(reduction, "_LEAST_PATIENCE", 10**9)
        expected = rips(points, **options)[1]
        monkeypatch.setattr(reduction, "_LEAST_PATIENCE", 5)
        assert np.array_equal(rips(points, **options)[1], expected)
    assert len(skips) >= 20


@pytest.mark.usefixtures("interpreted")
def test_a_long_cycle_is_skipped_nearly_to_its_death(monkeypatch):
    restart_at, lengths = reduction.restart_at, []
    monkeypatch.setattr(
        reduction, "restart_at", lambda *given: (lengths.append(given[1]), restart_at(*given))
    )
    matrix = distance_matrix(CLOUDS["periodic"](np.random.default_rng(0), 1500, 3))
    death = rips(matrix, metric="precomputed")[1][:, 1].max()
    assert np.frexp(max(lengths))[0] == pytest.approx(np.frexp(death)[0], rel=0.01)


@pytest.mark.usefixtures("interpreted")
def test_running_out_of_room_changes_nothing(monkeypatch):
    points = CLOUDS["periodic"](np.random.default_rng(0), 700, 3)
    expected = rips(points)
    empty_pivots = reduction.empty_pivots
    monkeypatch.setattr(reduction, "_FIRST_WORDS", 1)
    monkeypatch.setattr(reduction, "empty_pivots", lambda n, loops, _: empty_pivots(n, loops, 1))
    monkeypatch.setattr(neighbourhood, "_FIRST_EDGES_PER_VERTEX", 1)
    whole, *rest = metrics.euclidean_space(points)
    small = whole._replace(tags=whole.tags[:2])
    monkeypatch.setattr(metrics, "euclidean_space", lambda _: (small, *rest))
    for found, wanted in zip(rips(points), expected, strict=True):
        assert np.array_equal(found, wanted)


def test_lengths_beyond_the_range_of_keys_are_exact():
    for rng in runs(100):
        check(rng.normal(size=(70, 3)) * rng.choice([1e-9, 1, 1e9], (70, 1)), gudhi_rips)


@pytest.mark.parametrize("kind", ["rings", "lattice", "matrix"])
def test_a_representative_cycle_is_born_and_dies_with_its_bar(kind):
    n_checked = 0
    for rng in runs(12):
        if kind == "matrix":
            lengths = given = squareform(rng.uniform(size=66))
        else:
            given = rings(rng, 30) if kind == "rings" else CLOUDS[kind](rng, 30, 3)
            lengths = distance_matrix(given)
        metric = "precomputed" if kind == "matrix" else None
        for row, bar in enumerate(rips(given, metric=metric)[1]):
            cycle = representative_cycle(given, row, metric=metric)
            life = lengths[*cycle.T].max(), first_scale_that_fills(lengths, cycle.tolist())
            assert life == pytest.approx(tuple(bar), rel=1e-12)
            assert sorted(cycle[:, 0]) == sorted(cycle[:, 1])
            n_checked += 1
    assert n_checked >= 12


def test_the_longest_loop_of_a_wave_goes_once_round_it():
    cycle = representative_cycle(CLOUDS["periodic"](np.random.default_rng(0), 2000, 2))
    turns = np.diff(cycle) / 5 / (2 * np.pi)
    assert abs(np.sum(turns - turns.round())) == pytest.approx(1)


@pytest.mark.parametrize(
    ("points", "bar"), [(np.eye(3), None), ([[0, 0], [0, 1], [1, 0], [1, 1]], 1)]
)
def test_a_loop_that_is_not_there_is_refused(points, bar):
    with pytest.raises(undula.InputError, match=r"no loop|rows are 0 to 0"):
        representative_cycle(points, bar)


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
    ("points", "options", "cause"),
    [
        ([1.0, 2.0], {}, "points x axes"),
        ([[0, 1], [np.nan, 2]], {}, "Point 1"),
        (np.arange(200_001.0)[:, None], {}, "200,000"),
        (1 - np.eye(4), {}, "metric='precomputed'"),
        (1 - np.eye(4)[:3], {"metric": "precomputed"}, "square"),
        (np.ones((3, 3)), {"metric": "precomputed"}, "diagonal"),
        ([[0, 1], [2, 0]], {"metric": "precomputed"}, "point 1 to point 0 is unlike"),
        ([[0, np.inf], [2, 0]], {"metric": "precomputed"}, "unlike"),
        ([[0, -1], [-1, 0]], {"metric": "precomputed"}, "negative"),
        ([[0, 0], [1, 2]], {"metric": "cosine"}, "not defined for them"),
        (np.eye(3), {"metric": "nearby"}, "pdist"),
        (np.eye(3), {"max_dimension": 3}, "max_dimension"),
        (np.eye(3), {"max_scale": -1}, "max_scale"),
    ],
)
def test_bad_input_is_refused(points, options, cause):
    with pytest.raises(undula.InputError, match=cause):
        rips(points, **options)


@pytest.mark.parametrize(
    ("size", "options"),
    [(100_000, {"max_dimension": 2}), (5000, {"max_dimension": 2}), (20_000, {"metric": "cosine"})],
)
def test_work_that_would_not_fit_is_refused_with_an_estimate(size, options, monkeypatch):
    monkeypatch.setattr("undula.base.limits.memory", lambda: 10**9)
    with pytest.raises(undula.InputError, match=r"may need [\d,.]+ GB of memory, and there is 1.0"):
        rips(on_a_sphere(np.random.default_rng(0), size, 3), **options)


def test_a_sparse_graph_is_refused_with_advice_that_keeps_its_loop():
    ring = csr_array(np.roll(np.eye(4), 1, axis=0))
    with pytest.raises(undula.InputError, match="metric='precomputed'"):
        rips(ring)
    assert rips(ring, metric="precomputed")[1].tolist() == [[1, np.inf]]
