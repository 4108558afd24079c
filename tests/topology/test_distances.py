import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from undula import InputError
from undula.topology import (
    bottleneck,
    bottleneck_matching,
    distance_matrix,
    wasserstein,
    wasserstein_matching,
)

from oracles.diagrams import cost, diagrams, every_matchings_costs, norm

seeded = settings(derandomize=True, deadline=None, max_examples=150)
pairs_of_diagrams = st.integers(0, 2).flatmap(
    lambda endless: st.tuples(diagrams(endless=endless), diagrams(endless=endless))
)


@seeded
@given(pairs_of_diagrams)
def test_bottleneck_agrees_with_gudhi(pair):
    hera = pytest.importorskip("gudhi.hera")
    assert bottleneck(*pair) == pytest.approx(hera.bottleneck_distance(*pair, delta=0))


# gudhi's solver complains of two empty diagrams.
@pytest.mark.filterwarnings("ignore:::ot.lp._network_simplex")
@seeded
@given(pairs_of_diagrams, st.sampled_from([1, 1.5, 2]))
def test_wasserstein_agrees_with_gudhi(pair, p):
    expected = pytest.importorskip("gudhi.wasserstein").wasserstein_distance(*pair, order=p)
    assert wasserstein(*pair, p) == pytest.approx(expected, rel=1e-9)


@seeded
@given(diagrams(most=4), diagrams(most=4), st.sampled_from([1, 3, 40, 2000, np.inf]))
def test_no_matching_is_cheaper_whatever_the_order(a, b, p):
    expected = min(norm(costs, p) for costs in every_matchings_costs(a, b))
    assert wasserstein(a, b, p) == pytest.approx(expected, rel=1e-12)


@seeded
@given(pairs_of_diagrams, st.sampled_from([1, 2, np.inf]))
def test_a_matching_uses_each_bar_once_and_attains_the_distance(pair, p):
    distance, pairs = wasserstein_matching(*pair, p)
    for diagram, rows in zip(pair, pairs.T, strict=True):
        assert sorted(rows[rows >= 0]) == list(range(len(diagram)))
    assert distance == pytest.approx(norm([cost(*pair, *rows) for rows in pairs], p))
    assert distance == pytest.approx(wasserstein(*pair, p))


@seeded
@given(diagrams(most=4), diagrams(most=4))
def test_the_bottleneck_matching_has_the_least_sum_of_its_kind(a, b):
    distance, pairs = bottleneck_matching(a, b)
    sums = [sum(costs) for costs in every_matchings_costs(a, b) if norm(costs, np.inf) <= distance]
    assert sum(cost(a, b, *rows) for rows in pairs) == pytest.approx(min(sums))


def test_an_unmatched_endless_bar_is_infinitely_far():
    a, b = [[0, np.inf], [1, 3]], [[1, 3]]
    assert wasserstein(a, b) == bottleneck(a, b) == np.inf
    distance, pairs = wasserstein_matching(a, b)
    assert (distance, pairs.tolist()) == (np.inf, [[0, -1], [1, 0]])


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_huge_bars_do_not_hide_small_differences(scale):
    a = np.array([[0, 1e12], [3, 1e12], [0, 1]]) * scale
    b = np.array([[4, 1e12], [1, 1e12]]) * scale
    assert wasserstein(a, b, p=2) / scale == pytest.approx(1.5)
    assert wasserstein(a, a[::-1], p=2) == 0


@pytest.mark.parametrize(("metric", "p"), [("wasserstein", 2), ("bottleneck", np.inf)])
def test_a_matrix_holds_each_pairs_distance(metric, p):
    generator = np.random.default_rng(0)
    collection = [np.sort(generator.random((count, 2))) for count in (0, 1, 5, 20, 9)]
    expected = np.array([[wasserstein(a, b, p) for b in collection] for a in collection])
    assert distance_matrix(collection, metric=metric, p=2, n_jobs=2) == pytest.approx(expected)
    across = distance_matrix(collection[:2], collection, metric=metric, p=2, n_jobs=1)
    assert across == pytest.approx(expected[:2])


def test_large_diagrams_have_a_bottleneck_distance_but_no_matching():
    bars = np.c_[np.arange(11_000), np.arange(11_000) + 1.0]
    assert bottleneck(bars, np.r_[bars, [[0, 6]]]) == 3
    with pytest.raises(InputError, match="past the limit"):
        wasserstein(bars, bars)


@pytest.mark.parametrize(
    ("diagram", "cause"),
    [
        ([[0, 1], [2, 1]], "row 1 of the second diagram"),
        ([[0, np.nan]], "row 0"),
        ([[-np.inf, 0]], "finite birth"),
        ([0, 1], r"shape \(2,\)"),
        ((np.zeros((3, 2)), np.zeros((1, 2))), "two diagrams"),
    ],
)
def test_a_bad_diagram_is_named(diagram, cause):
    with pytest.raises(InputError, match=cause):
        wasserstein([], diagram)


def test_bad_parameters_are_named():
    with pytest.raises(InputError, match="at least 1"):
        wasserstein([], [], p=0.5)
    with pytest.raises(InputError, match="wasserstein, bottleneck"):
        distance_matrix([], metric="euclidean")
