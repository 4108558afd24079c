"""Accuracy and CPU time of `find_changes`, beside ruptures and claspy in the same run.

python benchmarks/changes.py DATA                       # undula alone
python benchmarks/changes.py DATA --peers ruptures claspy
python benchmarks/changes.py DATA --only false-alarms long
"""

import resource
from functools import partial

import numpy as np
from clean_series import FAMILIES, autoregression, sine
from detection_data import tcpd, tssb
from measure import print_header, print_row, run_parts, timed

import undula


def ours(kind, values):
    return undula.find_changes(values, kind, n_jobs=1).indices


def binary_segmentation(values):
    """Run ruptures on changes of mean. It has no default penalty, so it gets 3 ln n."""
    import ruptures

    scaled = (values - values.mean()) / values.std()
    search = ruptures.Binseg("l2", jump=max(1, len(values) // 200)).fit(scaled)
    return search.predict(pen=3 * np.log(len(values)))[:-1]


def clasp(values):
    """Run claspy with its defaults. It refuses some short series, which counts as no change."""
    from claspy.segmentation import BinaryClaSPSegmentation

    try:
        return BinaryClaSPSegmentation(n_jobs=1).fit_predict(values)
    except ValueError:
        return []


PEERS = {"ruptures": binary_segmentation, "claspy": clasp}


def accuracy(load, options):
    """Score each method on one benchmark. F1's margin is 5 samples, or 1% of a TSSB series."""
    series = list(load(options.data))[:: 15 if options.quick else 1]
    methods = {f"undula {kind}": partial(ours, kind) for kind in ("auto", "pattern", "trend")}
    methods |= {name: PEERS[name] for name in options.peers} | {"no change": lambda values: []}
    rng = np.random.default_rng(0)
    warm_up = np.concatenate([sine(rng, 600, 20), sine(rng, 600, 33)]) + rng.normal(0, 0.1, 1200)
    ours("noise", warm_up)
    print_header(f"{load.__name__.upper()}, {len(series)} series", "Covering", "F1", "CPU s")
    seconds = {}
    for name, method in methods.items():
        method(warm_up)
        rows = []
        for _, values, truth in series:
            took, found = timed(method, values)
            margin = len(values) // 100 if load is tssb else 5
            covering = undula.change_covering(truth, found, len(values))
            rows.append((covering, undula.change_f1(truth, found, margin), took))
        covering, f1, took = np.mean(rows, axis=0)
        seconds[name] = took * len(series)
        print_row(name, covering, f1, seconds[name])
    if load is tssb and "claspy" in seconds:
        print(
            f"\npattern is {seconds['claspy'] / seconds['undula pattern']:.1f} x as fast as claspy"
        )


def false_alarms(options):
    runs = 10 if options.quick else 200
    print_header("Unchanged, 1,000 samples", f"Share of {runs} runs with a change")
    for name, family in FAMILIES.items():
        rng = np.random.default_rng(0)
        print_row(name, np.mean([len(ours("auto", family(rng, 1000))) > 0 for _ in range(runs)]))


def one_change(options):
    runs = 10 if options.quick else 100
    rng = np.random.default_rng(0)
    later = np.arange(1000) >= 500

    def noise():
        return rng.normal(size=1000)

    cases = {
        "mean, by 1 sd": lambda: noise() + later,
        "sd doubled": lambda: noise() * (1 + later),
        "period 23 to 31": lambda: sine(rng, 1000, np.where(later, 31, 23)) + 0.2 * noise(),
        "level of a noisy sine, by 1": lambda: sine(rng, 1000, 31) + later + 0.2 * noise(),
        "AR 0 to 0.7": lambda: np.where(later, 0.714 * autoregression(rng, 1000, 0.7), noise()),
        "mean of AR(0.9), by 3 sd": lambda: 0.436 * autoregression(rng, 1000, 0.9) + 3 * later,
    }
    print_header("One change", f"Share of {runs} runs with just that change, within 30 samples")
    for name, case in cases.items():
        answers = [ours("auto", case()) for _ in range(runs)]
        print_row(name, np.mean([len(at) == 1 and abs(at[0] - 500) <= 30 for at in answers]))


def alternating(options):
    rng = np.random.default_rng(0)
    print_header("20 regimes, periods 20 and 33 in turn, each of", "Covering")
    for length in (500,) if options.quick else (150, 300, 500, 2000):
        values = np.concatenate([sine(rng, length, period) for period in (20, 33) * 10])
        found = ours("auto", values + rng.normal(0, 0.2, len(values)))
        print_row(length, undula.change_covering(length * np.arange(1, 20), found, len(values)))


def long(options):
    """Peak memory is the whole process's, so run this part alone to read it."""
    rng = np.random.default_rng(0)
    print_header("Samples", "Steps of 2 sd", "Found within 20", "Reported", "CPU s", "Peak MB")
    ours("auto", rng.normal(size=2000) + (np.arange(2000) > 1000))
    for length in (50_000,) if options.quick else options.lengths:
        spacing = length // 101
        steps = spacing * np.arange(1, 101) + rng.integers(-spacing // 4, spacing // 4, 100)
        jumps = np.zeros(length)
        jumps[steps] = rng.choice([-2.0, 2.0], 100)
        took, found = timed(ours, "auto", jumps.cumsum() + rng.normal(size=length))
        hits = int((np.abs(steps[:, None] - found) <= 20).any(axis=1).sum())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print_row(f"{length:,}", 100, hits, len(found), took, peak)


PARTS = {
    "long": long,
    "tssb": partial(accuracy, tssb),
    "tcpd": partial(accuracy, tcpd),
    "false-alarms": false_alarms,
    "one-change": one_change,
    "alternating": alternating,
}

if __name__ == "__main__":
    run_parts(__doc__, "changepoint/", PEERS, PARTS)
