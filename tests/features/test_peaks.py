import numpy as np
import pytest

from undula import PeakFeatures
from undula.topology.peak_scales import multiscale_summaries

from oracles import fisher as oracle


def test_signals_are_twice_smoothed_and_then_differenced():
    rng = np.random.default_rng(0)
    series = [rng.normal(size=(1, length)) for length in (60, 1, 3, 70, 80)]
    model = PeakFeatures().fit(series)
    packed = model.compressor_.pack(series)
    *_, smooth, slope = model.signals(packed)
    assert model.widths_ == [1, 2, 4, 8]
    for start, stop in zip(packed.bounds, packed.bounds[1:], strict=False):
        expected = oracle.moving_means(
            oracle.moving_means(packed.values[0, start:stop], 8, 4), 8, 3
        )
        assert smooth.values[0, start:stop] == pytest.approx(expected, abs=1e-6)
        assert slope.values[0, start:stop] == pytest.approx(oracle.differences(expected), abs=1e-6)


def test_peaks_are_counted_and_a_constant_has_none():
    wave = -np.cos(np.linspace(0, 7 * 2 * np.pi, 400))
    model = PeakFeatures().fit([wave])
    features = model.transform([wave, np.full(400, 0.3)])
    column = model.get_feature_names_out().tolist().index("width1.level.peaks.log_count")
    assert np.expm1(features[0, column]) == pytest.approx(7)
    assert not features[1].any()


def test_the_features_are_the_summaries_of_each_signal_by_itself():
    rng = np.random.default_rng(0)
    series = [rng.normal(size=(2, length)).cumsum(axis=1) for length in (60, 1, 3, 70, 80)]
    model = PeakFeatures().fit(series)
    features = model.transform(series).reshape(5, 2, len(model.scales_), -1)
    for index, signal in enumerate(model.signals(model.compressor_.pack(series))):
        scales, levels = model.scales_[[index] * 2], model.levels_[[index] * 2]
        alone = multiscale_summaries(signal, [1], scales, levels, model.length_)[:, :, 0]
        np.testing.assert_array_equal(features[:, :, index], alone.reshape(5, 2, -1))
