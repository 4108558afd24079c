from dataclasses import fields
from pathlib import Path

import pytest

from undula import InputError
from undula.cli.reading import read_one
from undula.io.options import Options

PUMP = "datetime;Flow;Heat;anomaly\n" + "".join(
    f"2020-02-08 18:47:0{second};{second % 3}.5;{heat};0.0\n"
    for second, heat in enumerate([20, -200, 22, 21])
)


def test_it_says_what_was_read_and_which_flag_changes_it(command):
    Path("pump.csv").write_text(PUMP)
    output = command("inspect", "pump.csv").output
    assert "2020-02-08 18:47 to 2020-02-08 18:47:03" in output
    assert "'datetime' (--time)" in output
    assert "--missing=-200" in output


def test_json_follows_the_flags(command):
    Path("pump.csv").write_text(PUMP)
    found = command(
        "inspect", "pump.csv", "--missing", "-200", "--columns", "heat", "--json"
    ).json()
    assert (found["layout"], found["n_series"], found["gaps"]) == ("wide", 1, 1)
    assert found["series"] == [
        {
            "series": "Heat",
            "samples": 4,
            "gaps": 1,
            "first": 20,
            "last": 21,
            "least": 20,
            "most": 22,
        }
    ]


def test_labels_stay_text(command):
    labels = ["=1+1", "<script>", "[red]", "'); DROP"]
    rows = "".join(f"s{at},{label},1.5,{at}\n" for at, label in enumerate(labels))
    Path("a.csv").write_text("id,label,t0,t1\n" + rows)
    output = command("inspect", "a.csv").output
    assert all(output.count(label) == 2 for label in labels)
    assert set(command("inspect", "a.csv", "--json").json()["classes"]) == set(labels)


def test_a_refusal_is_one_line(command):
    status, output, errors = command("inspect", "absent.csv")
    assert (status, output, errors) == (1, "", "Error: absent.csv: No such file.\n")


@pytest.mark.filterwarnings("ignore::undula.Note")
def test_one_series_has_the_sensors_as_its_channels(tmp_path):
    (tmp_path / "pump.csv").write_text(PUMP)
    assert read_one(tmp_path / "pump.csv", Options()).channels == ["Flow", "Heat"]
    (tmp_path / "gdp.csv").write_text("Country,2000,2001,2002\nChad,1.5,2,4\nPeru,3,5,4.5\n")
    with pytest.raises(InputError, match="--series: 'Chad', 'Peru'"):
        read_one(tmp_path / "gdp.csv", Options())
    one = read_one(tmp_path / "gdp.csv", Options(series="peru"))
    assert (one.series[0].tolist(), one.times[0].tolist()) == ([[3, 5, 4.5]], [2000, 2001, 2002])


def test_the_plan_marks_each_choice_as_given_or_guessed(command):
    Path("pump.csv").write_text(PUMP)
    plan = command("inspect", "pump.csv", "--separator", ";", "--columns", "flow", "--json").json()[
        "plan"
    ]
    assert plan["settings"]["separator"] == {"value": "';'", "source": "given"}
    assert plan["settings"]["layout"] == {"value": "wide", "source": "guessed"}
    assert [(one["column"], one["role"], one["source"]) for one in plan["columns"][:3]] == [
        ("datetime", "time", "guessed"),
        ("Flow", "values", "given"),
        ("Heat", "left out", "given"),
    ]


@pytest.mark.parametrize(
    "name",
    [
        "inspect",
        "train",
        "predict",
        "features",
        "compare",
        "cluster",
        "changes",
        "anomalies",
        "monitor",
        "study",
    ],
)
def test_every_command_that_reads_takes_every_option(name, command):
    shown = command(name, "--help").output
    flags = {f"--{field.name.replace('_', '-')}" for field in fields(Options)}
    assert {flag for flag in flags if flag not in shown} == {"--purpose"}
