"""Real series to plant changes and faults in."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.io import loadmat


def stations(data):
    """Return the daily entries of every sixth station that has no gaps."""
    table = pd.read_csv(data / "stations/entries.csv", index_col=0, parse_dates=True)
    return [column.astype(float) for _, column in table.dropna(axis=1).items()][::6]


def daily_returns(data):
    """Return runs of 1,000 daily log returns of Apple's shares and Brent oil, at deviation 1."""
    apple = pd.read_csv(data / "exports/yahoo_aapl.csv")["Adj Close"]
    brent = pd.read_csv(data / "exports/eia_Europe_Brent_Spot_Price_FOB_Daily.csv", skiprows=4)
    prices = apple, brent.iloc[:, 1].dropna()
    return _pieces([np.diff(np.log(newest_first[::-1])) for newest_first in prices], 1000, 16)


def _air(data):
    table = pd.read_csv(data / "exports/AirQualityUCI.csv", sep=";", decimal=",", na_values=[-200])
    return table.filter(regex="^(PT|T$|RH|AH)").interpolate(limit=30).to_numpy().T


def _bearings(data):
    for path in sorted((data / "bearings").glob("*.mat")):
        yield from (x.ravel() for name, x in loadmat(path).items() if name.endswith("DE_time"))


def _pump(data):
    table = pd.read_csv(data / "anomaly/skab/anomaly-free/anomaly-free.csv", sep=";", index_col=0)
    return table.to_numpy().T


def _walks(data):
    intervals = pd.read_csv(data / "activities/intervals.csv").query("activity == 'walking'")
    for walk in intervals.itertuples():
        table = pd.read_csv(data / "activities/recordings" / walk.file, index_col=0)
        yield from table.loc[walk.start + 0.5 : walk.end - 0.5].to_numpy().T


def _cases(data, name):
    return np.loadtxt(data / f"classification/{name}/{name}_TRAIN.tsv", max_rows=100)[:, 1:]


@cache
def _sources(data):
    sources = {
        "air": _air(data),
        "appliances": _cases(data, "ACSF1"),
        "bearings": _bearings(data),
        "blood pressure": _cases(data, "PigCVP"),
        "EEG": map(np.loadtxt, sorted(data.glob("eeg/[ZON]/*"))[::20]),
        "heart": (np.loadtxt(path)[:2400] for path in sorted(data.glob("anomaly/ucr/*.txt"))),
        "knees": map(np.loadtxt, sorted(data.glob("knees/normal/*"))[::4]),
        "pump": _pump(data),
        "stations": (entries.to_numpy() for entries in stations(data)),
        "walking": _walks(data),
    }
    return {name: list(rows) for name, rows in sources.items()}


def hosts(data, length, count=12):
    """Yield up to `count` pieces of each source, at mean 0 and deviation 1, with its name."""
    for name, rows in _sources(data).items():
        for piece in _pieces(rows, length, count):
            yield name, piece


def _pieces(rows, length, count):
    pieces = [
        row[end - length : end] for row in rows for end in range(length, len(row) + 1, length)
    ]
    pieces = [piece for piece in pieces if piece.std() > 0]
    chosen = np.linspace(0, len(pieces) - 1, min(count, len(pieces))).astype(int)
    return [(pieces[at] - pieces[at].mean()) / pieces[at].std() for at in chosen]
