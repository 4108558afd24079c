"""Accuracy and CPU time of the anomaly scores, beside stumpy in the same run.

python benchmarks/anomalies.py DATA                     # undula alone
python benchmarks/anomalies.py DATA --peers stumpy forest --only nab speed
"""

import warnings
from collections import defaultdict
from functools import partial

import numba
import numpy as np
from clean_series import FAMILIES, ringing, sine
from detection_data import nab, skab, tsb_ad, ucr
from measure import print_header, print_row, run_parts, timed
from sklearn.metrics import average_precision_score, roc_auc_score
from vus import stretches, vus_pr

import undula

warnings.simplefilter("ignore", undula.Note)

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


def event_f1(found, flags):
    """Balance the share of events that touch a labelled stretch, and of stretches touched."""
    inside = np.zeros(len(flags), dtype=bool)
    for event in found:
        inside[event.start : event.end] = True
    recall = np.mean([inside[a : b + 1].any() for a, b in zip(*stretches(flags), strict=True)])
    if not recall:
        return 0.0
    precision = np.mean([flags[event.start : event.end].any() for event in found])
    return 2 * precision * recall / (precision + recall)


def judged(file, with_reference=False):
    """Return the VUS-PR, event F1 and CPU seconds of one TSB-AD file."""
    values, flags = file["values"], file["labels"] > 0
    reference = values[: file["train"]] if with_reference else None
    took, found = timed(partial(undula.find_anomalies, reference=reference, n_jobs=1), values)
    return vus_pr(flags, found.scores, int(file["buffer"])), event_f1(found, flags), took


def by_source(options, with_reference=False):
    """Score TSB-AD. Any reference is a file's start, which may itself hold anomalies."""
    warmed_methods(options)
    for kind, title in (("U", "One channel"), ("M", "Several channels")):
        rows = defaultdict(list)
        for source, file in list(tsb_ad(options.data, kind))[:: 20 if options.quick else 1]:
            rows[source].append(judged(file, with_reference))
        print_header(title, "Files", "VUS-PR", "Event F1", "CPU s a file")
        for source, own in sorted(rows.items()):
            print_row(source, len(own), *np.mean(own, axis=0))
        files = [row for source, own in rows.items() if source != "ASD" for row in own]
        print_row("Mean of TSB-AD's files", len(files), *np.mean(files, axis=0))
        means = [np.mean(own, axis=0) for own in rows.values()]
        print_row("Mean of sources", "", *np.mean(means, axis=0))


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
    for name, family in (FAMILIES | {"AR(2) that rings": ringing}).items():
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
    "tsb-ad": by_source,
    "reference": partial(by_source, with_reference=True),
    "nab": partial(accuracy, nab),
    "ucr": partial(accuracy, ucr),
    "skab": pump,
    "false-alarms": false_alarms,
    "speed": speed,
}

if __name__ == "__main__":
    run_parts(__doc__, "anomaly/", PEERS, PARTS)
