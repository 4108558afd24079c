import numpy as np
import pytest
from numpy.testing import assert_allclose

from undula import InputError, QIPFFeatures, qipf


def test_columns_summarise_the_modes_that_they_name():
    x = np.random.default_rng(0).exponential(size=300)
    family = QIPFFeatures(n_modes=4, width=3.0)
    row = dict(zip(family.fit([x]).get_feature_names_out(), family.transform([x])[0], strict=True))
    sigma = 3 * qipf.silverman_width(x)
    third = qipf.modes(x, 4, sigma)[1:, 2]
    largest = qipf.modes(x, 4, sigma, energy=True)[1:].argmax(axis=1)
    expected = [third.mean(), third.std(), np.mean(largest == 2)]
    assert_allclose([row["mean_3"], row["sd_3"], row["largest_3"]], expected)


def test_a_bad_width_is_refused_in_fitting():
    with pytest.raises(InputError, match="width"):
        QIPFFeatures(width=-1).fit(np.ones((2, 5)))
