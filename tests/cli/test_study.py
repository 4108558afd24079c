import numpy as np
import pytest


def test_fisher_runs_on_the_data_given(command, tmp_path):
    spreads = np.repeat([1, 3], 8)
    values = np.random.default_rng(0).normal(size=(16, 200)) * spreads[:, None]
    np.savetxt(tmp_path / "noise.tsv", np.c_[spreads, values], "%g", "\t")
    study = command("study", "fisher", "noise.tsv", "--transform", "difference", "--json").json()
    assert study["setting"] == "16 series in 2 classes, after difference."
    assert [row["svm_hold_out"] for row in study["sections"]["accuracy"]["rows"]] == [1] * 4


def test_the_qipf_study_has_the_same_form(command):
    study = command("study", "qipf", "--quick", "--json").json()
    assert list(study) == ["title", "answer", "setting", "sections", "findings"]
    assert all(section["rows"] for section in study["sections"].values())


def test_people_get_each_sections_finding_and_table(command):
    status, output, _ = command("study", "fisher", "--quick")
    assert status == 0
    assert "60 simulated companies" in output
    assert "gives the label away" in output
    assert "looks_like" in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["processes", "paths.tsv"], "undula compare"),
        (["qipf", "--transform", "zscore"], "Only the fisher study"),
        (["processes", "--seed", "-1"], "--seed"),
        (["topology"], "processes"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(command, arguments, cause):
    status, _, errors = command("study", *arguments)
    assert status
    assert cause in errors
