from pathlib import Path

import numpy as np


def test_the_demo_ends_by_naming_its_report(command):
    outcome = command("demo")
    assert outcome.output.splitlines()[-1].endswith(" undula-demo.html")
    assert [path.name for path in Path().iterdir()] == ["undula-demo.html"]
    assert "Note" not in outcome.errors


def test_the_demo_finds_what_it_planted_with_another_seed(command):
    found = command("demo", "--json", "--seed", 1, "--jobs", 1, "--report", "tour.html").json()
    assert found["accuracy"] > 0.85 and found["adjusted_rand_index"] > 0.6
    np.testing.assert_allclose(found["changes"], found["true_changes"], atol=30)
    (event,) = found["anomalies"]
    assert abs(event["peak"] - found["true_anomaly"]) < 36
    assert Path(found["report"]).is_file()
