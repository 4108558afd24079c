"""Times that are plain numbers, in the unit that their column's name gives."""

import numpy as np
import pandas as pd
import pytest

import undula

pytestmark = pytest.mark.filterwarnings("ignore::undula.Note")

ROWS = np.arange(1000)
# 100 samples a second, from the third second on.
CLOCKS = {
    "time": 3 + ROWS / 100,
    "Time (ms)": 3000 + 10 * ROWS,
    "t [µs]": 3_000_000 + 10_000 * ROWS,
    "time_min": (3 + ROWS / 100) / 60,
}


def written(path, clock):
    path.parent.mkdir(exist_ok=True)
    pd.DataFrame({clock: CLOCKS[clock], "x": np.sin(ROWS / 30)}).to_csv(path, index=False)
    return path


@pytest.mark.parametrize("clock", CLOCKS)
def test_the_rate_is_in_seconds_and_the_times_stay_as_written(clock, tmp_path):
    data = undula.read(path := written(tmp_path / "run.csv", clock))
    assert data.axis().rate == pytest.approx(100)
    assert undula.read(data.to_frame()).axis().rate == pytest.approx(100)
    assert data.times[0] == pytest.approx(CLOCKS[clock])
    halved = undula.read(path, rate=50)
    assert halved.times[0] == pytest.approx(CLOCKS[clock][::2])
    assert halved.axis().rate == pytest.approx(50)


def test_files_in_different_units_have_one_rate(tmp_path):
    for number, clock in enumerate(CLOCKS):
        written(tmp_path / f"runs/{number}.csv", clock)
    assert [axis.rate for axis in undula.read(tmp_path / "runs").axes()] == pytest.approx([100] * 4)


def test_absent_rows_get_their_times_in_that_unit():
    frame = pd.DataFrame({"Time (ms)": 7 * ROWS, "x": np.sin(ROWS / 30)})
    data = undula.read(frame.drop([500, 501, 502]))
    assert data.with_absent_rows(data.axes()).times[0].tolist() == (7 * ROWS).tolist()


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize(("unit", "ticks"), [("_s", 1), (" (ms)", 1000), ("", 1)])
def test_intervals_in_another_unit_cut_the_same_rows(clock, unit, ticks, tmp_path):
    bounds = np.array([[0.5, 4.5], [6.5, 9.5]]) * ticks
    labels = {"start" + unit: bounds[:, 0], "end" + unit: bounds[:, 1], "label": ["a", "b"]}
    pd.DataFrame(labels).to_csv(tmp_path / "labels.csv", index=False)
    data = undula.read(written(tmp_path / "run.csv", clock), labels=tmp_path / "labels.csv")
    assert data.spans.tolist() == [[50, 450], [650, 950]]
