import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import undula

VALUES = np.random.default_rng(1).normal([20, 5], 1, (600, 2)).round(3)
VALUES[400:, 1] += 4
STAMPS = [f"2024-03-01 10:{row // 60:02}:{row % 60:02}" for row in range(600)]
[EXPECTED] = undula.Monitor().update_many(VALUES)


def table(separator=",", decimal=".", header=("time", "amps", "flow"), first=STAMPS):
    rows = [[str(value).replace(".", decimal) for value in row] for row in VALUES]
    rows = [[start, *row] for start, row in zip(first, rows, strict=True)] if first else rows
    return [separator.join(row) for row in ([header] if header else []) + rows]


@pytest.fixture
def feed(command, monkeypatch):
    def run(lines, *arguments):
        raw = "\n".join(lines).encode(errors="surrogateescape")
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
        return command("monitor", *arguments)

    return run


def test_an_alarm_names_its_channel_and_time(feed):
    assert feed(table()).json() == {
        "index": 400,
        "detected_at": EXPECTED.detected_at,
        "score": round(EXPECTED.score, 3),
        "kind": "level",
        "channel": "flow",
        "channels": ["flow"],
        "time": STAMPS[400],
        "detected_time": STAMPS[EXPECTED.detected_at],
    }


FORMS = {
    "semicolons and decimal commas": table(";", ","),
    "tabs and decimal commas": table("\t", ","),
    "spaces": table(" ", header=None, first=None),
    "no header": table(header=None),
    "bare": table(header=None, first=None),
    "a counter": table(header=("", "amps", "flow"), first=list(map(str, range(600)))),
    "epoch": table(header=None, first=[str(1_700_000_000 + row) for row in range(600)]),
    "ambiguous dates": table(first=["01/02/2024 " + stamp[-8:] for stamp in STAMPS]),
    "BOM, title and CRLF": [line + "\r" for line in ["\ufeffPump 7", "", *table()]],
    "labels": [f"{line},{0 if row else 'anomaly'}" for row, line in enumerate(table())],
}


@pytest.mark.parametrize("name", FORMS)
def test_any_ordinary_form_gives_the_same_alarm(name, feed):
    alarm = feed(FORMS[name]).json()
    assert (alarm["index"], alarm["score"]) == (400, round(EXPECTED.score, 3))


@pytest.mark.parametrize("decimal", [".", ","])
def test_one_column(decimal, feed):
    lines = [str(value).replace(".", decimal) for value in VALUES[:, 1]]
    assert feed(lines).json()["index"] == 400


@pytest.mark.parametrize("at", [3, 300])
@pytest.mark.parametrize(
    "bad", ["oops", '"1,2', "\udcff\x00\x1b", "x,1,inf", "x,1,2,3", "x,1,high", "time,amps,flow"]
)
def test_a_bad_line_is_skipped_with_a_note(bad, at, feed):
    outcome = feed([*table()[:at], bad, *table()[at:]])
    assert outcome.json() == feed(table()).json()
    assert f"Skipped line {at + 1}:" in outcome.errors


def test_missing_cells_are_gaps(feed):
    lines = table()
    for row, word in ((5, ""), (100, "N/A"), *((row, "-200") for row in range(200, 220))):
        lines[row] = lines[row].rpartition(",")[0] + "," + word
    outcome = feed(lines, "--missing", "-200")
    assert outcome.json()["index"] == 400 and "Skipped" not in outcome.errors


def test_columns(feed):
    assert feed(table(), "--columns", "amps").output == ""
    assert feed(table(header=None), "--columns", "3").json()["index"] == 400
    outcome = feed(table(), "--columns", "speed")
    assert outcome.status == 1 and "'speed' is not a column" in outcome.errors


def test_a_reference_lends_its_header_to_a_stream_that_has_none(feed):
    Path("good.csv").write_text("\n".join(table()[:301]))
    alarm = feed(table()[301:], "--reference", "good.csv", "--columns", "flow").json()
    assert (alarm["index"], alarm["channel"]) == (100, "flow")


def test_interleaved_sensors_are_refused(feed):
    lines = [f"{stamp},{'ab'[row % 2]},{row % 7}.5" for row, stamp in enumerate(STAMPS)]
    assert "several series" in feed(["time,sensor,value", *lines]).errors


def test_state_carries_over_a_restart(feed):
    assert feed(table()[:351], "--state", "pump").output == ""
    assert feed(table()[351:], "--state", "pump").json() == feed(table()).json()


def test_state_is_saved_now_and_then(feed, monkeypatch):
    saved = []
    monkeypatch.setattr("undula.cli.monitor._SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr("undula.cli.monitor.save", lambda model, _: saved.append(model.n_seen_))
    monkeypatch.setattr("undula.cli.live_lines._MOST_BYTES_AT_ONCE", 1)
    feed(table()[:23], "--state", "pump")
    assert saved == [20, 21, 22, 22]


def test_another_file_is_not_taken_for_state(feed):
    Path("notes.txt").write_text("mine")
    assert feed(table(), "--state", "notes.txt").status == 1
    assert Path("notes.txt").read_text() == "mine"


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_alarms_come_while_the_pipe_is_open_and_a_signal_saves_the_state(stop, tmp_path):
    arguments = [sys.executable, "-m", "undula", "monitor", "--state", tmp_path / "pump"]
    pipe = subprocess.PIPE
    with subprocess.Popen(arguments, stdin=pipe, stdout=pipe, text=True) as process:
        process.stdin.write("\n".join(table()[: EXPECTED.detected_at + 2]) + "\n2024-03-01,1,2")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["index"] == 400
        process.send_signal(getattr(signal, stop))
        assert process.wait(60) == 0
    assert undula.load(tmp_path / "pump").n_seen_ == EXPECTED.detected_at + 1


def test_a_signal_that_interrupts_no_read_still_ends_the_stream():
    program = """
import signal, threading
from undula.cli.live_lines import lines_until_stopped
with lines_until_stopped(None) as batches:
    threading.Timer(0.3, signal.raise_signal, [signal.SIGTERM]).start()  # To that thread alone.
    list(batches)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as process:
        assert process.wait(30) == 0


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_in_a_streams_header_are_kept(feed, encoding):
    raw = [line.encode(encoding) for line in table(header=("time", "amps", "débit m³"))]
    lines = [line.decode(errors="surrogateescape") for line in raw]
    assert feed(lines).json()["channel"] == "débit m³"


def test_a_nameless_channel_is_called_by_its_column(feed):
    assert feed(table(header=None)).json()["channel"] == "column 3"


def test_a_file_is_replayed_in_time_order(command):
    header, *rows = table()
    Path("log.csv").write_text("\n".join([header, *rows[::-1]]))
    alarm = command("monitor", "log.csv").json()
    assert (alarm["index"], alarm["channel"]) == (400, "flow")
    assert np.datetime64(alarm["time"]) == np.datetime64(STAMPS[400])
