"""What four rules of `find_changes` are worth on real series with a planted change.

python benchmarks/planted_changes.py DATA

The labelled sources of change_rules.py seldom hold what these rules are for.
"""

import argparse
import warnings
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from change_rules import RULES
from change_series import SOURCES
from measure import print_header, print_row

import undula


def regimes(data, source, shortest):
    for _, values, (changes, *_) in SOURCES[source](data):
        for start, end in pairwise([0, *changes, len(values)]):
            if end - start >= shortest:
                yield values[start:end][:3000].copy()


def stations(data):
    table = pd.read_csv(data / "stations/entries.csv", index_col=0, parse_dates=True)
    return [column for _, column in table.dropna(axis=1).items()][::3]


def stops(data, rng):
    """A recording falls still, under its usual range."""
    for values in regimes(data, "TSSB", 600):
        half, spread = len(values) // 2, values.std()
        values[half:] = rng.normal(values.min() - spread, 0.03 * spread, len(values) - half)
        yield values, [half]


def closures(data, rng):
    """A station all but closes for 40 days."""
    for entries in stations(data):
        yield entries * np.where(abs(np.arange(len(entries)) - 619.5) < 20, 0.02, 1), [600, 640]


def flips(data, rng):
    """Of the two channels that move together most, one is turned over."""
    for values in regimes(data, "Motion", 400):
        if values.size == len(values):
            continue
        likeness = np.triu(abs(np.corrcoef(np.diff(values.T))), 1)
        pair = values[:, np.unravel_index(np.nanargmax(likeness), likeness.shape)]
        half = len(pair) // 2
        pair[half:, 1] = 2 * pair[half, 1] - pair[half:, 1]
        yield pair, [half]


def growing_counts(data, rng):
    """A steadily growing share of a station's entries is counted, which is no change."""
    for entries in stations(data):
        counts = rng.binomial(entries[:500].astype(int), np.geomspace(0.002, 0.06, 500))
        yield pd.Series(counts, entries.index[:500]), []


def partings(data, rng):
    """The shuffled returns of two stocks that move together are, from halfway, shuffled apart."""
    closes = pd.read_csv(data / "stocks/weekly_close.csv", index_col=0).dropna(axis=1)
    returns = np.diff(np.log(closes.loc[:, closes.std() > 0].to_numpy()), axis=0)
    likeness = np.triu(np.corrcoef(returns.T), 1)
    for first in np.argsort(-likeness.max(axis=1))[:30]:
        pair = returns[:, [first, likeness[first].argmax()]]
        pair = np.vstack([rng.permutation(pair) for _ in range(4)])
        half = len(pair) // 2
        rng.shuffle(pair[half:, 1])
        yield pair, [half]


CASES = {
    stops: "stopping-cycle",
    closures: "glaring",
    flips: "pairs",
    partings: "pairs",
    growing_counts: "roots",
}


def coverings(cases, rule):
    with ExitStack() as stack:
        for replacement in RULES[rule]:
            stack.enter_context(patch.object(*replacement))
        found = [undula.find_changes(values, n_jobs=1).indices for values, _ in cases]
    both = zip(cases, found, strict=True)
    return np.array([undula.change_covering(truth, at, len(x)) for (x, truth), at in both])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    data = parser.parse_args().data
    warnings.simplefilter("ignore", undula.Note)
    print_header("Rule", "Planted", "Series", "Covering", "Without it", "Better with it", "Worse")
    for planted, rule in CASES.items():
        cases = list(planted(data, np.random.default_rng(0)))
        kept, without = coverings(cases, "none"), coverings(cases, rule)
        counts = (int(np.sum(sign * (kept - without) > 0.02)) for sign in (1, -1))
        print_row(rule, planted.__name__, len(cases), kept.mean(), without.mean(), *counts)
