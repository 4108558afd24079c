"""Models that a release saved must give the same answers in every later one.

Each folder is named for the release that wrote it. Never regenerate one.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import undula

FIRST = Path(__file__).with_name("0.1.0")
RECORD = json.loads((FIRST / "answers.json").read_text())
SERIES = [np.array(values) for values in RECORD["series"]]


@pytest.mark.parametrize(
    ("name", "channels"), [("default", slice(None)), ("every-family", slice(1))]
)
def test_a_classifier_gives_the_same_predictions(name, channels):
    found = undula.load(FIRST / f"{name}.undula").assess([values[channels] for values in SERIES])
    assert found.labels.tolist() == RECORD[name]["labels"]
    assert found.unfamiliar.tolist() == RECORD[name]["unfamiliar"]
    # Processors round float32 sums differently.
    np.testing.assert_allclose(found.probabilities, RECORD[name]["probabilities"], atol=2e-3)


def test_a_clusterer_gives_the_same_clusters():
    clusterer = undula.load(FIRST / "clusterer.undula")
    assert clusterer.predict([values[:1] for values in SERIES]).tolist() == RECORD["clusters"]


def test_a_monitor_carries_on():
    # It has watched the first 1,000 samples of this stream.
    x = np.sin(np.arange(1400) / 5) + np.random.RandomState(0).normal(0, 0.2, 1400)
    x[1200:] += 2
    [alarm] = undula.load(FIRST / "monitor.undula").update_many(x[1000:])
    assert alarm.index == 1200 and alarm.detected_at < 1220
