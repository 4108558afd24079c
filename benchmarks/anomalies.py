"""Accuracy and CPU time of the anomaly scores, beside stumpy in the same run.

python benchmarks/anomalies.py DATA                     # undula alone
python benchmarks/anomalies.py DATA --peers stumpy forest --only nab speed
"""

from functools import partial

import numba
import numpy as np
from clean_series import FAMILIES, sine
from detection_data import nab, skab, ucr
from measure import print_header, print_row, run_parts, timed
from sklearn.metrics import average_precision_score, roc_auc_score

import undula

PEER_WINDOW = 100

ours = partial(undula.anomaly_scores, n_jobs=1)


def centred(window_scores):
    """Give each window's score to its middle sample."""
    return np.pad(window_scores, (PEER_WINDOW // 2, PEER_WINDOW // 2 - 1), mode="edge")


def matrix_profile(values):
    import stumpy

    numba.set_num_threads(1)
    return centred(stumpy.stump(values, PEER_WINDOW)[:, 0].astype(float))


def isolation_forest(values):
    from sklearn.ensemble import IsolationForest

    windows = np.lib.stride_tricks.sliding_window_view(values, PEER_WINDOW)
    return centred(-IsolationForest(random_state=0).fit(windows).score_samples(windows))


PEERS = {"stumpy": matrix_profile, "forest": isolation_forest}


def warmed_methods(options):
    methods = {"undula": ours} | {name: PEERS[name] for name in options.peers}
    for method in methods.values():
        method(np.random.default_rng(0).normal(size=1000))
    return methods


def accuracy(load, options):
    series = list(load(options.data))
    series = series[-2:] if options.quick else series
    title = f"{load.__name__.upper()}, {len(series)} series"
    print_header(title, "ROC-AUC", "AUC-PR", "Highest score is an anomaly", "CPU s")
    for name, method in warmed_methods(options).items():
        rows = []
        for _, values, flags in series:
            took, scores = timed(method, values)
            rows.append((*areas(flags, scores), flags[scores.argmax()], took * len(series)))
        print_row(name, *np.mean(rows, axis=0))


def areas(flags, scores):
    return roc_auc_score(flags, scores), average_precision_score(flags, scores)


def pump(options):
    """Score each SKAB run after its first 400 rows, which are the reference."""
    runs = list(skab(options.data))[:: 17 if options.quick else 1]
    rows, clock = [], []
    for _, values, flags in runs:
        found = undula.find_anomalies(values[400:], reference=values[:400], n_jobs=1)
        faulty, high = flags[400:], found.scores > found.threshold
        rows.append((*areas(faulty, found.scores), high[faulty].mean(), high[~faulty].mean()))
        clock.append(areas(faulty, np.arange(len(faulty))))
    title = f"SKAB, {len(runs)} runs"
    print_header(title, "ROC-AUC", "AUC-PR", "Faulty rows over threshold", "Other rows over it")
    print_row("undula", *np.mean(rows, axis=0))
    print_row("the row number", *np.mean(clock, axis=0), "", "")


def false_alarms(options):
    runs = 10 if options.quick else 200
    print_header("Clean, 2,000 samples", f"Share of {runs} runs with an event")
    for name, family in FAMILIES.items():
        rng = np.random.default_rng(0)
        events = [len(undula.find_anomalies(family(rng, 2000), n_jobs=1)) for _ in range(runs)]
        print_row(name, np.mean(np.array(events) > 0))


def speed(options):
    """Time a noisy sine. Peers run on the first length only: stumpy's time is quadratic."""
    methods = warmed_methods(options)
    print_header("Samples", "Method", "CPU s", "Times undula's")
    for length in (5000,) if options.quick else options.lengths:
        rng = np.random.default_rng(0)
        values = sine(rng, length, 100) + rng.normal(0, 0.2, length)
        seconds = {name: timed(method, values)[0] for name, method in methods.items()}
        for name, took in seconds.items():
            print_row(f"{length:,}", name, took, took / seconds["undula"])
        methods = {"undula": ours}


PARTS = {
    "nab": partial(accuracy, nab),
    "ucr": partial(accuracy, ucr),
    "skab": pump,
    "false-alarms": false_alarms,
    "speed": speed,
}

if __name__ == "__main__":
    run_parts(__doc__, "anomaly/", PEERS, PARTS)
