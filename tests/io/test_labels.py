"""Labels as people keep them: intervals, annotations, and the names of files."""

import numpy as np
import pandas as pd
import pytest
import wfdb

import undula

ROWS = np.array([[50, 250], [300, 500], [100, 450]])
START = pd.Timestamp("2024-03-01 10:00", tz="Europe/Berlin")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "runs").mkdir()
    times = START + pd.to_timedelta(np.arange(500) * 20, "ms")
    for run in (1, 2, 3):
        frame = pd.DataFrame({"time": times, "x": np.arange(500) + 0.5, "y": run + 0.5})
        frame.to_csv(tmp_path / f"runs/run{run}.csv", index=False)
    return tmp_path / "runs"


def stamps(rows):
    return START + pd.to_timedelta(rows * 20, "ms")


SPELLINGS = {
    "samples": {"start": ROWS[:, 0], "end": ROWS[:, 1]},
    "named samples": {"start_sample": ROWS[:, 0], "end_sample": ROWS[:, 1]},
    "whole seconds": {"start": ROWS[:, 0] // 50, "end": ROWS[:, 1] // 50},
    "milliseconds": {"Start (ms)": ROWS[:, 0] * 20, "End (ms)": ROWS[:, 1] * 20},
    "minutes": {"t_start_min": ROWS[:, 0] / 3000, "t_end_min": ROWS[:, 1] / 3000},
    "times of day": {"tmin": stamps(ROWS[:, 0]).time, "tmax": stamps(ROWS[:, 1]).time},
    "epoch": {
        "start": START.timestamp() + ROWS[:, 0] / 50,
        "end": START.timestamp() + ROWS[:, 1] / 50,
    },
    "durations": {"onset": ROWS[:, 0] / 50, "duration": np.diff(ROWS)[:, 0] / 50},
    "clocks": {
        name: [f"00:00:{row // 50:02}" for row in rows]
        for name, rows in zip(("from", "to"), ROWS.T, strict=True)
    },
    "stamps": {"start": stamps(ROWS[:, 0]).tz_convert("UTC"), "end": stamps(ROWS[:, 1])},
    "local stamps": {
        "start": stamps(ROWS[:, 0]).tz_localize(None),
        "stop": stamps(ROWS[:, 1]).tz_localize(None),
    },
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_intervals_in_samples_or_in_time(name, folder, tmp_path):
    table = {"file": ["run1", "run1", "run2"], "subject": [7, 7, 8], **SPELLINGS[name]}
    pd.DataFrame(table | {"state": ["sit", "walk", "sit"]}).to_csv(
        tmp_path / "key.csv", index=False
    )
    with pytest.warns(undula.Note, match="Left out 1 series"):
        data = undula.read(folder, labels=tmp_path / "key.csv")
    assert [[one[0, 0] - 0.5, one[0, -1] + 0.5] for one in data] == ROWS.tolist()
    assert (data.labels.tolist(), data.groups.tolist()) == (["sit", "walk", "sit"], list("778"))


def test_windows_lie_within_intervals_and_know_their_rows(folder, tmp_path):
    (tmp_path / "key.txt").write_text("1.0\t5.0\tsit\n6.0\t10.0\twalk\n")
    data = undula.read(folder / "run1.csv", labels=tmp_path / "key.txt", window=100)
    assert data.spans.tolist() == [[50, 150], [150, 250], [300, 400], [400, 500]]
    assert [one[0, 0] - 0.5 for one in data] == data.spans[:, 0].tolist()
    assert (data.channels, len(set(data.groups))) == (["x", "y"], 2)


def test_marks_need_a_window_and_get_one_about_them(folder, tmp_path):
    (tmp_path / "key.csv").write_text("onset,label\n2.0,a\n4.0,b\n6.5,a\n9.99,b\n")
    with pytest.raises(undula.InputError, match="--window"):
        undula.read(folder / "run1.csv", labels=tmp_path / "key.csv")
    data = undula.read(folder / "run1.csv", labels=tmp_path / "key.csv", window=20)
    assert data.spans.tolist() == [[90, 110], [190, 210], [315, 335]]


def test_dates_beside_each_files_label_are_no_intervals(folder, tmp_path):
    lines = [f"run{run}.csv,2020-01-1{run},2020-01-2{run},c{run}" for run in (1, 2, 3)]
    (tmp_path / "key.csv").write_text("\n".join(["file,start,end,label", *lines]))
    assert undula.read(folder, labels=tmp_path / "key.csv").lengths.tolist() == [500] * 3


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("run1,900,950,a\nrun1,960,990,b", "fits neither"),
        ("run1,9,5,a\nrun1,1,2,b", "no earlier"),
        ("other,1,5,a\nother,6,9,b", "names of the series"),
    ],
)
def test_intervals_that_do_not_fit_are_refused(lines, cause, folder, tmp_path):
    (tmp_path / "key.csv").write_text(f"file,start,end,label\n{lines}")
    with pytest.raises(undula.InputError, match=cause):
        undula.read(folder, labels=tmp_path / "key.csv")


def test_a_records_annotations_label_its_beats(command, tmp_path):
    random = np.random.default_rng(0)
    beats, symbols = np.arange(60, 4000, 80), ["N", "N", "V"] * 16 + ["N"] * 2
    signal = random.normal(0, 0.02, (4100, 1))
    signal[beats, 0] += np.where(np.array(symbols) == "N", 1, -1)
    wfdb.wrsamp("r", 100, ["mV"], ["II"], signal, fmt=["16"], write_dir=str(tmp_path))
    wfdb.wrann("r", "atr", np.r_[5, beats], ["+", *symbols], write_dir=str(tmp_path))
    data = undula.read(tmp_path / "r.hea", window=40)
    assert data.labels.tolist() == symbols
    assert {int(abs(one[0]).argmax()) for one in data} == {20}
    assert (
        command("train", "r.hea", "--model", "m", "--preset", "fast", "--json").json()["accuracy"]
        == 1
    )
    assert [
        row["label"] for row in command("predict", "m", "r.hea", "--json").json()["series"]
    ] == symbols


def test_annotated_intervals_are_cut_into_windows(command, tmp_path):
    import edfio

    marks = [edfio.EdfAnnotation(start, 4, "ab"[start // 4 % 2]) for start in range(0, 16, 4)]
    signal = edfio.EdfSignal(np.random.default_rng(0).normal(size=1600), 100)
    edfio.Edf([signal], annotations=marks).write(tmp_path / "r.edf")
    assert "--window" in command("train", "r.edf").errors
    assert undula.read(tmp_path / "r.edf", window=200).labels.tolist() == list("aabbaabb")


def test_labels_and_subjects_in_file_names(tmp_path):
    for name in ("3_ann_1.txt", "3_bo_2.txt", "7_bo_10.txt"):
        (tmp_path / name).write_text("1\n5\n")
    data = undula.read(tmp_path, name_pattern="{label}_{subject}_*")
    assert (data.labels.tolist(), data.groups.tolist()) == (list("337"), ["ann", "bo", "bo"])
    with pytest.raises(undula.InputError, match="does not fit series '3_ann_1"):
        undula.read(tmp_path, name_pattern="{label}-*")


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_list_of_columns_with_their_first_and_last_dates_is_no_intervals(as_frame, tmp_path):
    days = pd.date_range("2024-01-01", periods=30)
    prices = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), columns=list("ABCD"))
    prices.insert(0, "date", days)
    prices.to_csv(tmp_path / "prices.csv", index=False)
    listing = {"symbol": list("ABCD"), "label": ["active", "dead"] * 2}
    listing |= {"first_date": days[0], "last_date": days[[29, 10, 29, 20]]}
    pd.DataFrame(listing).to_csv(tmp_path / "labels.csv", index=False)
    source = prices if as_frame else tmp_path / "prices.csv"
    data = undula.read(source, labels=tmp_path / "labels.csv")
    assert data.names == list("ABCD") and data.labels.tolist() == listing["label"]
    assert data.lengths.tolist() == [30] * 4


def labelled(tmp_path, frame, labels, name="a.csv"):
    frame.to_csv(tmp_path / name, index=False)
    (tmp_path / "labels.csv").write_text(labels)
    return undula.read(tmp_path / name, labels=tmp_path / "labels.csv")


@pytest.mark.parametrize(("end", "length"), [("2024-01-10", 10), ("2024-01-11", 10)])
def test_intervals_by_the_day_of_the_columns_that_they_name(end, length, tmp_path):
    values = np.random.default_rng(0).normal(size=(30, 2))
    frame = pd.DataFrame(values, columns=["P1", "P2"]).assign(
        date=pd.date_range("2024-01-01", periods=30)
    )
    rows = [f"P1,ok,2024-01-01,{end}", "P1,worn,2024-01-11,2024-01-20", f"P2,ok,2024-01-01,{end}"]
    data = labelled(tmp_path, frame, "\n".join(["pump,class,start,end", *rows]))
    assert data.labels.tolist() == ["ok", "worn", "ok"]
    np.testing.assert_allclose([data[0][0], data[2][0]], values[:length].T)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d %H:%M %Z", "%Y-%m-%dT%H:%M:%S%z"])
@pytest.mark.parametrize("start", ["2024-03-01 10:00 UTC", "2024-03-01 11:00 CET"])
def test_intervals_and_series_may_spell_their_zones_apart(spelling, start, tmp_path):
    stamps = pd.date_range(START, periods=9, freq="h").strftime(spelling)
    frame = pd.DataFrame({"time": stamps, "power": np.arange(9) ** 2 / 4})
    labels = f"start,duration,label\n{start},7200,on\n{start},3600,off\n"
    data = labelled(tmp_path, frame, labels, "off.csv")  # A label is no file's name.
    assert data.spans.tolist() == [[1, 2], [1, 3]]
