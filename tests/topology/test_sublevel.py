import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from undula.base.kernels.packed import Packed
from undula.topology import sublevel
from undula.topology.peak_scales import multiscale_summaries
from undula.topology.peaks import LEAST_LIFETIME, SUMMARY_NAMES, bar_shares

from oracles import peaks as oracle

LEVELS = np.linspace(-2, 1.5, 10, dtype=np.float32)


def in_order(bars):
    return sorted(bars.tolist())


@given(st.lists(st.integers(-3, 3) | st.floats(-1e6, 1e6), min_size=1, max_size=80))
def test_diagram_matches_the_cubical_complex(values):
    x = np.array(values, dtype=float)
    assert in_order(sublevel(x)) == in_order(oracle.sublevel(x))


@pytest.mark.parametrize("envelope", [np.arange(200.0), np.arange(200.0)[::-1], np.hanning(200)])
def test_swings_that_only_widen_or_narrow(envelope):
    x = envelope * (-1.0) ** np.arange(200)
    assert in_order(sublevel(x)) == in_order(oracle.sublevel(x))


def test_a_constant_has_no_bars():
    assert sublevel(np.ones(9)).shape == (0, 2)


def test_summaries_match_their_definitions():
    rng = np.random.default_rng(0)
    series = [rng.normal(size=length).astype(np.float32) for length in (700, 1, 2, 5, 193, 40)]
    bounds = np.cumsum([0, *map(len, series)])
    packed, levels = Packed(np.concatenate(series)[None], bounds), np.tile(LEVELS, (2, 1, 1))
    found = multiscale_summaries(packed, [1], np.full((2, 1), 2.0), levels, 100.0)[:, 0, 0]
    for x, (valleys, peaks) in zip(series, found, strict=True):
        x, weight = x.astype(float) / 2, 100 / len(x)
        assert valleys == pytest.approx(
            oracle.summaries(x, LEVELS + LEAST_LIFETIME, weight), abs=2e-3
        )
        mirrored = LEAST_LIFETIME - LEVELS[::-1]
        assert peaks == pytest.approx(oracle.summaries(-x, mirrored, weight), abs=2e-3)


def test_the_longest_bar_points_at_its_extrema():
    amounts = np.zeros((2, len(SUMMARY_NAMES)))
    amounts[0, SUMMARY_NAMES.index("bar0_lifetime")] = 1
    shares = bar_shares(np.array([0.0, 1, -3, 1, 0, 5, 2]), LEVELS, amounts)
    assert shares.tolist() == [0, 0, 0.5, 0, 0, 0.5, 0]
