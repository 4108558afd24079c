import numpy as np
import pytest
from scipy import signal, stats

from undula import InputError, SpectralFeatures
from undula.classical.spectrum import BAND_EDGES


def described(values, **options):
    family = SpectralFeatures(**options)
    (row,) = family.fit_transform([values])
    return dict(zip(family.get_feature_names_out(), row, strict=True))


def band_powers(features):
    return np.array([value for name, value in features.items() if name.startswith("power")])


@pytest.mark.parametrize("length", [2, 3, 11, 16])
def test_the_harmonics_rebuild_a_short_series(length):
    values = np.random.default_rng(length).normal(5, 3, length)
    features = described(values)
    angles = 2 * np.pi * np.arange(length) / length
    waves = [
        features[f"cosine_{k}"] * np.cos(k * angles) + features[f"sine_{k}"] * np.sin(k * angles)
        for k in range(1, 9)
    ]
    assert features["level"] + sum(waves) == pytest.approx(values)


@pytest.mark.parametrize("length", [2, 37, 500])
def test_the_shape_is_that_of_the_periodogram_and_the_bands_hold_all_its_power(length):
    values = np.random.default_rng(length).normal(size=length).cumsum()
    features = described(values)
    frequencies, power = (part[1:] for part in signal.periodogram(values))
    mean = np.average(frequencies, weights=power)
    spread = np.average((frequencies - mean) ** 2, weights=power) ** 0.5
    assert features["peak_frequency"] == frequencies[power.argmax()]
    assert features["mean_frequency"] == pytest.approx(mean)
    assert features["frequency_spread"] == pytest.approx(spread, abs=1e-12)
    assert features["flatness"] == pytest.approx(stats.gmean(power) / power.mean(), rel=1e-4)
    assert 10 ** band_powers(features) @ np.diff(BAND_EDGES) == pytest.approx(0.5)


@pytest.mark.parametrize("length", [200, 3001])
def test_a_tone_lands_in_the_same_band_at_any_length(length):
    features = described(np.sin(2 * np.pi * 0.14 * np.arange(length)))
    assert features["power_0.125_to_0.156"] == pytest.approx(np.log10(16), abs=0.01)


def test_a_constant_has_only_a_level():
    assert list(described([0.1] * 7).values()) == [0.1] + [0] * 45


def test_a_bad_parameter_is_named():
    with pytest.raises(InputError, match="n_harmonics"):
        described([1, 2, 3], n_harmonics=-1)
