import numpy as np
import pytest
from scipy import special, stats

from undula import Dataset, InputError, qipf
from undula.studies.qipf import study_qipf
from undula.studies.qipf.baselines import recent_change_probability, two_window_divergence


def test_the_quick_study(command):
    sections = command("study", "qipf", "--quick", "--json", "--jobs", 1).json()["sections"]
    # A mode's outermost pole is where the root of the potential is its polynomial's least zero.
    sigma, *peaks = sections["sine"]["rows"][-1].values()
    zeros = [np.abs(special.roots_hermite(order)[0]).min() for order in range(2, 13, 2)]
    roots = np.sqrt(qipf.potential(peaks, np.sin(np.arange(1000)), sigma))
    assert roots == pytest.approx(zeros, abs=0.005)
    areas = {row["method"]: row for row in sections["changes"]["rows"]}
    for baseline in ("BOCPD", "two-window divergence"):
        assert min(areas[baseline]["mean_auc"], areas[baseline]["variance_auc"]) > 0.6
    assert all(row["adjusted_rand"] > 0.1 for row in sections["clustering"]["rows"][1:])


def test_given_series_need_labels():
    with pytest.raises(InputError, match="label"):
        study_qipf(Dataset([np.ones((1, 50))] * 4), quick=True)


def test_the_divergence_is_that_of_the_last_two_windows():
    path = np.array([[-1.0, 1.0, 1.0, 5.0]])  # N(0, 1), then N(3, 4).
    assert two_window_divergence(path, 2).tolist() == [[0, 0, 0, (10 / 4 + 13) / 2 - 1]]


def test_bayesian_detection_matches_a_plain_recursion():
    path = np.random.default_rng(0).normal(size=40) + 3 * (np.arange(40) >= 25)
    runs, expected = [], [0.0] * 5
    for time in range(5, 40):
        runs.insert(0, (0.1, path[time - 5 : time].mean(), 1, 1, path[time - 5 : time].var()))
        for at, (chance, mean, weight, shape, rate) in enumerate(runs):
            scale = np.sqrt(rate * (weight + 1) / weight / shape)
            chance *= stats.t.pdf(path[time], 2 * shape, mean, scale)
            rate += weight * (path[time] - mean) ** 2 / (2 * weight + 2)
            mean = (weight * mean + path[time]) / (weight + 1)
            runs[at] = chance, mean, weight + 1, shape + 0.5, rate
        total = sum(run[0] for run in runs)
        expected.append(sum(run[0] for run in runs[:5]) / total)
        runs = [(0.9 * run[0] / total, *run[1:]) for run in runs]
    assert recent_change_probability(path[None], 5, 0.1)[0] == pytest.approx(expected)
