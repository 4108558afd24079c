import numpy as np
import pytest

from undula import simulate


@pytest.fixture
def paths(tmp_path):
    values = np.vstack([simulate.wiener(10, 100), simulate.cauchy(10, 100)])
    np.savetxt(tmp_path / "paths.tsv", np.c_[np.repeat([1, 2], 10), values], "%g", "\t")
    return "paths.tsv"


def test_json_has_a_row_for_each_pair(command, paths):
    options = "--features", "raw,Wavelet", "--models", "lda, knn", "--folds", 4, "--json"
    result = command("compare", paths, *options).json()
    rows = {(row["features"], row["model"]): row for row in result["results"]}
    assert list(rows) == [("raw", "lda"), ("raw", "knn"), ("wavelet", "lda"), ("wavelet", "knn")]
    assert rows["wavelet", "lda"]["auc"] > rows["raw", "lda"]["auc"] + 0.2
    assert (result["best"]["features"], result["n_folds"], result["baseline"]) == (
        "wavelet",
        4,
        0.5,
    )


def test_people_get_a_grid_of_accuracy_and_one_of_auc(command, paths):
    status, output, _ = command("compare", paths, "--models", "knn", "--folds", 2)
    assert status == 0
    assert "\nAccuracy\n" in output
    assert "\nAUC\n" in output
    assert output.count("\ntopological ") == 2


def test_an_unknown_model_is_one_line(command, paths):
    status, _, errors = command("compare", paths, "--models", "ridge")
    assert status == 1
    assert errors.splitlines()[-1].startswith("Error: A model cannot be 'ridge'")
