import numpy as np
import pytest

from undula import InputError, Note, TopologicalFeatures
from undula.topology import sliding_features


@pytest.fixture
def noise_then_wave():
    time = np.arange(1200)
    return np.random.default_rng(0).normal(0, 0.1, 1200) + np.sin(time / 5) * (time >= 600)


def test_each_row_is_its_windows_features_in_one_embedding(noise_then_wave):
    result = sliding_features(noise_then_wave, 200, 130, n_jobs=2)
    assert result.starts.tolist() == list(range(0, 1001, 130))
    windows = [noise_then_wave[start : start + 200] for start in result.starts]
    family = TopologicalFeatures(result.dimension, result.delay)
    assert np.array_equal(result.features, family.fit_transform(windows))
    assert list(result.table()) == ["start", "end", *family.get_feature_names_out()]


def test_the_longest_loop_shows_where_a_wave_begins(noise_then_wave):
    table = sliding_features(noise_then_wave, 200).table()
    before, after = (
        table["bottleneck"][rows] for rows in (table["end"] <= 600, table["start"] >= 600)
    )
    assert after.min() > 3 * before.max()


def test_flat_stretches_do_not_choose_the_embedding(noise_then_wave):
    wave = noise_then_wave[600:]
    assert sliding_features(np.r_[np.zeros(1400), wave], 200).delay > 4
    assert not sliding_features(np.ones(50), 20).features.any()


def test_a_gap_is_filled_with_a_note(noise_then_wave):
    noise_then_wave[300] = np.nan
    with pytest.warns(Note, match="Interpolated"):
        assert sliding_features(noise_then_wave, 600).starts.tolist() == [0, 150, 300, 450, 600]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"window": 5000}, "series has 1,200"),
        ({"window": 3}, "at least 4"),
        ({"window": 100, "stride": 0}, "stride"),
        ({"window": 100, "delay": 0}, "delay"),
        ({"window": 100, "dimension": 3, "delay": 50}, "window of at least 104"),
    ],
)
def test_a_bad_parameter_is_named(noise_then_wave, options, cause):
    with pytest.raises(InputError, match=cause):
        sliding_features(noise_then_wave, **options)


def test_overflow_is_refused(noise_then_wave):
    with pytest.raises(InputError, match="overflows"):
        sliding_features(noise_then_wave * 1e150, 200)
