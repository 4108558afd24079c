"""Load the public benchmarks for change points and anomalies from a data folder."""

import csv
import json

import numpy as np


def tssb(data):
    """Yield each series of the Time Series Segmentation Benchmark, with its one list of changes."""
    folder = data / "changepoint/tssb/datasets"
    for line in (folder / "desc.txt").read_text().splitlines():
        name, _, *changes = line.split(",")
        yield name, np.loadtxt(folder / f"{name}.txt"), [[int(change) for change in changes]]


def tcpd(data):
    """Yield the real, complete, one-channel Turing series, with each annotator's changes."""
    folder = data / "changepoint/tcpd"
    annotations = json.loads((folder / "annotations.json").read_text())
    for path in sorted(folder.glob("datasets/*/*.json")):
        channels = json.loads(path.read_text())["series"]
        values = np.array(channels[0]["raw"], dtype=float)
        if len(channels) == 1 and "quality_control" not in path.stem and not np.isnan(values).any():
            yield path.stem, values, list(annotations[path.stem].values())


def recordings(data, prefixes):
    """Yield the long recordings whose names start so, as time x channels, with their changes."""
    for path in sorted((data / "changepoint/recordings").glob("*.npz")):
        if path.name.startswith(prefixes):
            with np.load(path) as arrays:
                yield path.stem, arrays["values"].astype(float), [arrays["changes"].tolist()]


def stock_returns(data):
    """Return the weekly log returns of each stock that has 90 closes, at mean 0 and deviation 1."""
    table = np.genfromtxt(data / "stocks/weekly_close.csv", delimiter=",", skip_header=1)[:, 1:]
    closes = [column[column > 0] for column in table.T]
    returns = [np.diff(np.log(one)) for one in closes if len(one) >= 90 and np.ptp(one)]
    return [(one - one.mean()) / one.std() for one in returns]


def nab(data):
    """Yield each real NAB series that has an anomaly, with a flag for each sample."""
    folder = data / "anomaly/nab"
    windows = json.loads((folder / "labels/combined_windows.json").read_text())
    for name, spans in windows.items():
        if spans and name.startswith("real"):
            rows = _rows(folder / "data" / name, ",")
            times = rows[:, 0].astype("datetime64[us]")
            spans = np.array(spans, dtype="datetime64[us]")
            flags = ((times >= spans[:, :1]) & (times <= spans[:, 1:])).any(axis=0)
            yield name, rows[:, 1].astype(float), flags


def ucr(data):
    """Yield each UCR series, flagged within 100 samples of its anomaly as that archive scores."""
    for path in sorted((data / "anomaly/ucr").glob("*.txt")):
        start, end = map(int, path.stem.split("_")[-2:])
        values = np.loadtxt(path)
        flags = np.zeros(len(values), dtype=bool)
        flags[start - 100 : end + 100] = True
        yield path.stem, values, flags


def skab(data):
    """Yield each faulty run of the SKAB pump as time x 8 channels, with a flag for each row."""
    for path in sorted((data / "anomaly/skab").glob("*/[0-9]*.csv")):
        table = _rows(path, ";")[:, 1:].astype(float)
        yield f"{path.parent.name}/{path.stem}", table[:, :8], table[:, 8] > 0


def tsb_ad(data, kind):
    """Yield the TSB-AD files of one channel ("U") or several ("M"), each as source and arrays."""
    for path in sorted((data / "anomaly/tsb-ad").glob(f"{kind}_*.npz")):
        with np.load(path) as arrays:
            yield path.name.split("_")[2], dict(arrays)


def _rows(path, delimiter):
    with path.open(newline="") as file:
        return np.array(list(csv.reader(file, delimiter=delimiter))[1:])
