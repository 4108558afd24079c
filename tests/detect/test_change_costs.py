"""The search, the costs and the metrics, against their oracles."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import isotonic_regression
from scipy.signal import lfilter

from undula import InputError, change_covering, change_f1
from undula.detect.changes import scan, trend
from undula.detect.changes.curves import smooth_curve
from undula.detect.changes.forecast import forecast_errors
from undula.detect.changes.gains import gain_table
from undula.detect.changes.isotonic import non_increasing_fit
from undula.detect.changes.levels import LevelCost, whitened
from undula.detect.changes.partition import best_edges
from undula.detect.changes.pattern import _most_gained
from undula.detect.changes.regression import Model, segment_costs
from undula.detect.changes.rows import Rows
from undula.detect.changes.tones import without_tones
from undula.detect.changes.trend import TrendCost
from undula.detect.changes.views import link_views
from undula.detect.linear import linear_noise
from undula.detect.windows import LAGS, block_means, shapes, spread

from oracles import detection as oracle

seeds = st.integers(0, 10_000)


def as_rows(values):
    return Rows(np.nan_to_num(values)[None], np.isnan(values)[None], np.arange(len(values)) * 1.0)


@given(seeds, st.floats(0, 1), st.sampled_from([None, 0, 1, 3, 6]))
def test_the_search_is_exact(seed, penalty, count):
    table = np.random.default_rng(seed).normal(size=(8, 8))

    def cost(starts, ends):
        return table[starts, ends]

    cost.penalty = penalty
    edges = best_edges(cost, np.arange(8), 1.0, count)
    least = oracle.least_total(cost, np.arange(8), penalty, count)
    assert oracle.total(cost, edges, penalty) == pytest.approx(least)


@given(seeds, st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=1, max_size=8))
def test_regression_costs_are_those_of_least_squares_read_from_each_origin(seed, pairs):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(2, 144))
    values = noise[0] + rng.random() * noise[1].cumsum() + rng.random() * np.arange(144) / 10
    times = rng.uniform(0.5, 2, 144).cumsum()
    edges, origins = np.array([*pairs, (1, 2)]).T ** 2
    settings = 0.8, 0.1, rng.choice([0.3, 1.0])
    costs = segment_costs(Model(values, times, np.arange(144.0), *settings), edges, origins)
    for cost, edge, origin in zip(costs, edges, origins, strict=True):
        read = np.arange(origin, edge) if edge > origin else np.arange(origin - 1, edge - 1, -1)
        expected = (
            oracle.regression_cost(values[read], times[read], *settings) if read[1:].size else 0
        )
        assert cost == pytest.approx(expected, abs=1e-3)


@given(seeds, st.integers(5, 95))
def test_level_costs_are_the_squared_errors_of_the_known_values_about_their_means(seed, split):
    rng = np.random.default_rng(seed)
    known = np.flatnonzero((np.arange(100) % 3 == 0) | (rng.random(100) < 0.7))
    values = rng.normal(known / 30)
    cost = LevelCost([values], known.searchsorted([np.arange(101)]), least=2, penalty=1.0)
    errors = [oracle.squared_error([], values[side]) for side in (known < split, known >= split)]
    found = cost(np.array([split, split]), np.array([0, 100]))
    assert found * cost.variances[0] == pytest.approx(errors)
    freedom = len(known) - 2
    assert cost.deviance(
        np.array([0, split, 100]), np.array([len(known)]), np.array([0.3])
    ) == pytest.approx(freedom * np.log(sum(errors) / freedom + 0.3), abs=1e-6)


@pytest.mark.parametrize("memory", [0, 0.5, 0.9])
def test_whitening_leaves_the_shocks_of_noise_despite_steps(memory):
    shocks = np.random.default_rng(0).normal(size=4000)
    noise = lfilter([1], [1, -memory], shocks)
    left = whitened(noise + 5 * (np.arange(4000) // 500 % 2))[:500]
    assert np.corrcoef(left, shocks[:500])[0, 1] > 0.99


def test_a_smooth_curve_is_the_least_squares_fit_of_its_terms():
    values, times = np.random.default_rng(0).normal(size=300).cumsum(), (np.arange(300) + 0.5) / 300
    terms = [times, times**2, *np.cos(np.pi * np.outer([1, 2, 3], times))]
    errors = values - smooth_curve(values, 3)
    assert errors @ errors == pytest.approx(oracle.squared_error(terms, values))


@given(seeds, st.integers(0, 100), st.integers(10, 100))
def test_trend_cost_is_that_of_a_line_or_a_constant_through_the_known_values(seed, start, length):
    values = np.sin(np.arange(200) / 20) + np.random.default_rng(seed).normal(0, 0.05, 200)
    values[50:55] = np.nan
    values = (values - np.nanmean(values)) / np.nanstd(values)
    cost = TrendCost(as_rows(values))
    expected = oracle.line_or_constant_cost(values, start, start + length, 0.5 * np.log(195))
    assert cost(np.array([start]), np.array([start + length]))[0] == pytest.approx(expected)


@pytest.mark.parametrize("most_windows", [600, 150])
def test_pattern_gains_match_their_definition(most_windows):
    values = np.sin(np.arange(500) / 3) + np.random.default_rng(0).normal(0, 0.3, 500)
    values[300:310] = np.nan
    places = np.array([20, 31, 180, 305, 306, 470])
    for view in link_views(as_rows(values), most_windows):
        table = gain_table(view, places)
        for first, last in zip(*np.triu_indices(len(places), 1), strict=True):
            expected = oracle.pattern_gain(view, places[first], places[last])
            assert table[first, last] == pytest.approx(expected, abs=1e-2)


@given(seeds, st.floats(0, 2))
def test_the_most_that_a_view_gains_is_that_of_its_best_segments(seed, penalty):
    gains = np.random.default_rng(seed).normal(size=(2, 7, 7))
    gains[:, 0, -1] = 0  # A segment that spans everything gains nothing.
    for table, most in zip(gains, _most_gained(gains, penalty), strict=True):
        least = oracle.least_total(lambda *edges, t=table: -t[edges], np.arange(7), penalty, None)
        assert most == pytest.approx(penalty - least)  # The first segment is free.


@given(seeds)
def test_forecast_errors_are_those_of_least_squares(seed):
    values = lfilter([1], [1, -1.2, 0.5], np.random.default_rng(seed).normal(size=300))
    lagged = sliding_window_view(values - values.mean(), LAGS + 1)
    expected = lagged[:, -1] - lagged[:, :-1] @ np.linalg.lstsq(lagged[:, :-1], lagged[:, -1])[0]
    np.testing.assert_allclose(forecast_errors(values)[LAGS:], expected, atol=0.01)


@given(seeds, st.integers(10, 100), st.integers(20, 150))
def test_the_misfit_of_a_stretch_is_what_its_own_regression_gains(seed, start, length):
    values = lfilter([1], [1, -1.2, 0.5], np.random.default_rng(seed).normal(size=300))
    noise = linear_noise(values)
    assume(noise is not None)
    lagged, at = sliding_window_view(values, 5), np.arange(4, 300)

    def deviance(chosen):
        error = oracle.squared_error(list(lagged[chosen, :-1].T), lagged[chosen, -1])
        return chosen.sum() * np.log(error / chosen.sum())

    inside = (at >= start) & (at < start + length)
    gain = deviance(at > 0) - deviance(inside) - deviance(~inside)
    assert noise.misfit(start, start + length) == pytest.approx(gain, abs=1e-6)


@given(seeds)
def test_the_response_to_shocks_is_their_autoregression(seed):
    first, further = np.random.default_rng(seed).normal(size=(2, 300))
    noise = linear_noise(lfilter([1], [1, -1.2, 0.5], first))
    assume(noise is not None)
    expected = [0.0] * 4
    for shock in further:
        expected.append(noise.scale * shock + noise.weights[1:] @ expected[-4:])
    np.testing.assert_allclose(noise.response(further), expected[4:], atol=1e-9)


@given(seeds)
def test_steady_tones_leave_their_noise(seed):
    rng = np.random.default_rng(seed)
    angles = np.arange(2000) / rng.uniform([[1], [4]], [[2], [9]]) + rng.uniform(0, 7, (2, 1))
    noise = rng.normal(0, 0.2, 2000)
    rest, cycle = without_tones([1, 0.5] @ np.sin(angles) + noise, np.zeros(2000, dtype=bool))
    assume(not cycle.period)
    assert np.corrcoef(rest, noise)[0, 1] > 0.98


def test_a_long_walk_gains_nothing_by_being_cut():
    walk = np.random.default_rng(0).normal(size=10**6).cumsum()
    times = np.arange(10.0**6)
    model = Model(walk / walk.std(), times, times, 1 / walk.var(), 0.0)
    whole, *halves = segment_costs(model, np.array([0, 0, 500_000]), np.array([2, 1, 2]) * 500_000)
    assert whole - sum(halves) < 15


def test_window_vectors_match_numpy():
    values, starts = np.random.default_rng(0).normal(size=100), np.array([0, 7.3, 76])
    means = block_means(values, starts, 24, 8)
    windows = np.interp(starts[:, None] + np.arange(24), np.arange(100), values)
    expected = windows.reshape(3, 8, 3).mean(axis=2).T
    np.testing.assert_allclose(means, expected)
    scaled = (means - means.mean(axis=0)) / np.sqrt(means.var(axis=0) + 0.01)
    np.testing.assert_allclose(shapes(means, 0.1), scaled, rtol=1e-6)


def test_spread_takes_one_start_from_each_share():
    assert (spread(np.arange(1000), 100) // 10).tolist() == list(range(100))


def test_an_outline_too_long_for_a_sum_at_each_sample_is_cut_at_a_block(monkeypatch):
    monkeypatch.setattr(trend, "_MOST_SUMS", 500)
    values = np.random.default_rng(0).normal(size=3001) + 8 * (np.arange(3001) >= 1234)
    (index,) = scan.segment(TrendCost(as_rows(values)), 1.0, None).indices
    assert index % 7 == 0 and abs(index - 1234) <= 7


changes = st.lists(st.integers(0, 60), max_size=6)


@given(changes, changes)
def test_covering_matches_its_definition(truth, found):
    assert change_covering(truth, found, 60) == pytest.approx(oracle.covering(truth, found, 60))


def test_metrics_average_over_several_opinions():
    assert change_covering([[50], []], [50], 100) == 0.75
    # Both found starts are in somebody's list; they are all of the first's and 1/2 of the other's.
    assert change_f1([[50], [20]], [53]) == pytest.approx(2 * 0.75 / 1.75)


def test_a_found_change_matches_only_one_true_change():
    assert change_f1([49, 51], [50]) == pytest.approx(0.8)
    assert change_f1([50], [56]) == 0.5
    assert change_f1([], []) == 1


@pytest.mark.parametrize("found", [[-1], [1.5], [101], ["a"]])
def test_metrics_refuse_what_is_no_index(found):
    with pytest.raises(InputError):
        change_covering([50], found, 100)


@pytest.mark.parametrize("seed", range(10))
def test_the_isotonic_fit_equals_scipy_s(seed):
    random = np.random.default_rng(seed)
    values, weights = random.normal(-np.arange(60) / 20).round(1), random.uniform(0.1, 5, 60)
    expected = isotonic_regression(values, weights=weights, increasing=False).x
    np.testing.assert_allclose(non_increasing_fit(values, weights), expected, atol=1e-12)
