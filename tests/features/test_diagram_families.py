import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from undula import (
    BettiFeatures,
    InputError,
    LandscapeFeatures,
    PersistenceImageFeatures,
    simulate,
    topology,
)

FAMILIES = [BettiFeatures, LandscapeFeatures, PersistenceImageFeatures]


def waves_and_noise(seed):
    generator = np.random.default_rng(seed)
    waves = np.sin(np.arange(150) / 4 + generator.uniform(0, 6, (8, 1)))
    noise = generator.normal(size=(16, 150))
    return np.vstack([waves + 0.1 * noise[:8], 0.7 * noise[8:]])


def test_each_channel_is_sampled_on_its_own_training_grid():
    train, test = (simulate.wiener(6, 80, random_state=seed).reshape(3, 2, 80) for seed in (0, 1))
    train[:, 1] *= 5
    family = LandscapeFeatures("sublevel", n_points=7, n_layers=2).fit(train)
    expected = [
        topology.landscape(topology.sublevel(channel), grid, 2)
        for values in test
        for channel, grid in zip(values, family.grids_, strict=True)
    ]
    assert np.array_equal(family.transform(test), np.reshape(expected, (3, -1)))
    assert np.ptp(family.grids_[1]) > 3 * np.ptp(family.grids_[0])
    assert family.get_feature_names_out()[14] == "channel1.layer1_0"


@pytest.mark.parametrize("diagram", ["loops", "sublevel"])
@pytest.mark.parametrize("family", FAMILIES)
def test_waves_are_told_from_noise_despite_one_huge_training_series(family, diagram):
    train, labels = waves_and_noise(0), np.repeat([0, 1], 8)
    train = np.vstack([train, train[:15], train[15:] * 1e6])
    model = make_pipeline(family(diagram), KNeighborsClassifier(1)).fit(train, np.tile(labels, 2))
    assert model.score(waves_and_noise(1), labels) == 1


@pytest.mark.parametrize("family", [BettiFeatures, PersistenceImageFeatures])
@pytest.mark.parametrize("scale", [1e-12, 1e150])
def test_counts_and_images_have_no_units(family, scale):
    series = waves_and_noise(0)
    assert family().fit_transform(series * scale) == pytest.approx(family().fit_transform(series))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_series_with_no_bars_gives_zeros(family):
    assert not family().fit_transform(np.ones((3, 20))).any()


@pytest.mark.parametrize(
    ("family", "options"),
    [
        (BettiFeatures, {"diagram": "h1"}),
        (BettiFeatures, {"n_points": 0}),
        (LandscapeFeatures, {"n_layers": 0}),
        (PersistenceImageFeatures, {"n_pixels": 1}),
    ],
)
def test_a_bad_parameter_is_named(family, options):
    with pytest.raises(InputError, match=next(iter(options))):
        family(**options).fit(np.eye(3))
