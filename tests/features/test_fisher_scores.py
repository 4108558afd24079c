import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from undula import FisherScores, InputError
from undula.fisher.mixture import Mixture

from oracles import fisher as oracle

rng = np.random.default_rng(0)
LABELS = np.tile([0, 1], 20)
SERIES = [5 + rng.normal(0, 3 + 2 * label, rng.integers(150, 300)) for label in LABELS]


@pytest.mark.parametrize("components", [1, 2, 4])
def test_raw_scores_match_finite_differences(components):
    model = FisherScores(components, normalise=False).fit(SERIES)
    parameters = np.concatenate([model.weights_[0], model.means_[0], model.variances_[0]])

    def log_likelihood(moved):
        weights, means, variances = moved.reshape(3, -1)
        return oracle.log_likelihood(
            SERIES[0][:, None], weights, means[:, None], variances[:, None]
        )

    steps = 1e-5 * np.eye(len(parameters))
    slopes = [log_likelihood(parameters + h) - log_likelihood(parameters - h) for h in steps]
    assert model.transform(SERIES[:1])[0] == pytest.approx(np.array(slopes) / 2e-5, 1e-6, 1e-6)


def test_normalised_scores_match_the_definition_and_hide_the_length():
    model = FisherScores().fit(SERIES)
    mixture = Mixture(model.weights_[0], model.means_.T, model.variances_.T)
    expected = oracle.fisher_vector(SERIES[0][:, None], mixture).reshape(2, 3).T.ravel()
    for found in model.transform([SERIES[0], np.tile(SERIES[0], 100)]):
        assert found == pytest.approx(expected, abs=1e-5)


def test_the_three_sums_add_up_the_pairs():
    six = FisherScores(normalise=False).fit_transform(SERIES)
    three = FisherScores(normalise=False, summed=True).fit_transform(SERIES)
    assert three == pytest.approx(six[:, ::2] + six[:, 1::2])


def test_log_returns_of_prices():
    prices = [np.exp(np.cumsum(np.append(0, x / 100))) for x in SERIES]
    found = FisherScores(preprocess="log-returns").fit_transform(prices)
    assert found == pytest.approx(FisherScores().fit_transform(SERIES), abs=1e-3)
    with pytest.raises(InputError, match="series 1 is 0 at sample 2"):
        FisherScores(preprocess="log-returns").fit([[1, 2, 3], [1, 2, 0]])


@pytest.mark.parametrize("head", [SVC(), LinearDiscriminantAnalysis()])
def test_in_a_pipeline(head):
    model = make_pipeline(FisherScores(), head).fit(SERIES[:20], LABELS[:20])
    assert model.score(SERIES[20:], LABELS[20:]) == 1


def test_the_gram_matrix_serves_a_support_vector_machine():
    scores = FisherScores().fit(SERIES[:30])
    machine = SVC(kernel="precomputed").fit(scores.gram(SERIES[:30]), LABELS[:30])
    assert machine.score(scores.gram(SERIES[30:], SERIES[:30]), LABELS[30:]) == 1
