import numpy as np
import pytest

from undula import InputError, WaveletFeatures, simulate


def details_and_evenness(collection, **options):
    features = WaveletFeatures(**options).fit_transform(collection)
    return features[:, 2::2], features[:, 3::2]


def test_haar_details_are_differences_of_block_means():
    values = np.random.default_rng(0).normal(size=64).cumsum()
    (details,), (evenness,) = details_and_evenness([values], wavelet="haar")
    for level in range(6):
        halves = values.reshape(-1, 2, 2**level).mean(axis=2)
        steps = (halves[:, 0] - halves[:, 1]) / 2
        size = np.sqrt(np.mean(steps**2))
        assert details[level] == pytest.approx(size / values.std())
        assert evenness[level] == pytest.approx(np.abs(steps).mean() / size, rel=1e-4)
    assert (details**2).sum() == pytest.approx(1)
    assert not details[6:].any()


@pytest.mark.parametrize("length", [300, 5000])
def test_a_tone_lands_in_the_same_level_at_any_length(length):
    details, _ = details_and_evenness([np.sin(2 * np.pi * np.arange(length) / 11)])
    assert details.argmax() + 1 == 3


def test_jumps_are_less_even_than_gaussian_steps():
    assert details_and_evenness(simulate.wiener(20))[1][:, 0] == pytest.approx(0.8, abs=0.05)
    assert details_and_evenness(simulate.cauchy(20))[1][:, 0].max() < 0.6


def test_a_constant_has_only_a_level():
    assert WaveletFeatures().fit_transform([[0.1] * 7]).tolist() == [[0.1] + [0] * 21]


@pytest.mark.parametrize("options", [{"wavelet": "morl"}, {"n_levels": 0}])
def test_a_bad_parameter_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        details_and_evenness([[1, 2, 3]], **options)
