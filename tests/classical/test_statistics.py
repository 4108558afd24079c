import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import undula
from undula.classical.statistics import NAMES

from oracles.statistics import naive_statistics

KATS = json.loads(Path(__file__).with_name("kats_golden.json").read_text())


def statistics(x):
    return undula.StatisticalFeatures().fit_transform([x])[0]


@pytest.mark.parametrize("case", KATS["cases"], ids=lambda case: case["name"])
def test_statistics_match_kats(case):
    family = undula.StatisticalFeatures()
    values = family.fit_transform([case["series"]])[0]
    found = dict(zip(family.get_feature_names_out(), values, strict=True))
    assert found == pytest.approx(case["features"], rel=1e-9, abs=0)


@given(st.integers(0, 2**32), st.integers(5, 300))
def test_statistics_match_their_definitions(seed, length):
    x = np.random.default_rng(seed).standard_t(3, length).cumsum()
    assert statistics(x) == pytest.approx(naive_statistics(x), rel=1e-9, abs=1e-12)


@given(st.integers(0, 2**32))
def test_quantised_values_fall_in_numpys_bins(seed):
    x = np.random.default_rng(seed).integers(0, 11, 60) * 0.1 + 0.3
    assert statistics(x)[-1] == naive_statistics(x)[-1]


@pytest.mark.parametrize("length", [1, 2, 3, 100])
def test_a_constant_has_only_a_mean_and_a_mode(length):
    assert statistics(np.full(length, 0.1)).tolist() == [0.1, *[0] * 9, 0.1]


def test_an_exact_line_has_no_rounding_noise_for_statistics():
    found = dict(zip(NAMES, statistics(1e6 + 0.1 * np.arange(200)), strict=True))
    assert (found["unitroot_kpss"], found["hurst"]) == (0, 0)
    assert found["linearity"] == pytest.approx(1)


def test_a_series_gets_the_same_statistics_in_any_batch():
    rng = np.random.default_rng(0)
    batch = [rng.normal(size=(2, length)) for length in rng.integers(30, 34, 20)]
    alone = [[*statistics(first), *statistics(second)] for first, second in batch]
    assert np.array_equal(undula.StatisticalFeatures().fit_transform(batch), alone)
