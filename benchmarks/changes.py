"""Accuracy and CPU time of `find_changes`, beside ruptures and claspy in the same run.

python benchmarks/changes.py DATA                       # undula alone
python benchmarks/changes.py DATA --only tssb --peers ruptures claspy
python benchmarks/changes.py DATA --only false-alarms long
"""

import resource
from functools import partial

import numpy as np
from change_series import ONE_CHANGE, SOURCES, UNCHANGED, alternating, shuffled_price, uneven_levels
from detection_data import stock_returns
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


def accuracy(source, options):
    """Score each method on one source. F1's margin is 1% of a series, or 5 samples on TCPD."""
    series = list(SOURCES[source](options.data))[:: 15 if options.quick else 1]
    methods = {"undula": partial(ours, "auto")} | {name: PEERS[name] for name in options.peers}
    methods["no change"] = lambda values: []
    warm_up = alternating(np.random.default_rng(0), 500)[:1000]
    ours("noise", warm_up)
    print_header(f"{source}, {len(series)} series", "Covering", "F1", "CPU s")
    seconds = {}
    for name, method in methods.items():
        method(warm_up)
        rows = []
        for _, values, truth in series:
            took, found = timed(method, values)
            margin = 5 if source == "TCPD" else len(values) // 100
            covering = undula.change_covering(truth, found, len(values))
            rows.append((covering, undula.change_f1(truth, found, margin), took))
        covering, f1, took = np.mean(rows, axis=0)
        seconds[name] = took * len(series)
        print_row(name, covering, f1, seconds[name])
    if "claspy" in seconds:
        print(f"\nundula is {seconds['claspy'] / seconds['undula']:.1f} x as fast as claspy")


def false_share(family, length, runs):
    rng = np.random.default_rng(length)
    return np.mean([len(ours("auto", family(rng, length))) > 0 for _ in range(runs)])


def found_share(case, runs):
    rng = np.random.default_rng(0)
    answers = [ours("auto", case(rng)) for _ in range(runs)]
    return np.mean([len(at) == 1 and abs(at[0] - 500) <= 30 for at in answers])


def alternating_covering(length):
    found = ours("auto", alternating(np.random.default_rng(0), length))
    return undula.change_covering(length * np.arange(1, 20), found, 20 * length)


def false_alarms(options):
    runs, lengths = (4, (30, 300)) if options.quick else (40, (10, 30, 100, 300, 1000))
    print_header(f"Share of {runs} unchanged runs with a change, by length", *map(str, lengths))
    for name, family in UNCHANGED.items():
        print_row(name, *(false_share(family, length, runs) for length in lengths))


def one_change(options):
    runs = 10 if options.quick else 100
    print_header("One change", f"Share of {runs} runs with just that change, within 30 samples")
    for name, case in ONE_CHANGE.items():
        print_row(name, found_share(case, runs))


def prices(options):
    """Shuffled returns keep the heavy tails of real prices, and have no change."""
    rng, returns = np.random.default_rng(0), stock_returns(options.data)
    runs, lengths = (4, (300,)) if options.quick else (200, (100, 300, 1000, 3000))
    print_header(f"{runs} prices of length", "With a change", "Covering, if volatility triples")
    for length in lengths:
        same, wilder = (
            [ours("auto", shuffled_price(rng, returns, length, factor)) for _ in range(runs)]
            for factor in (1, 3)
        )
        coverings = [undula.change_covering([length // 2], found, length) for found in wilder]
        print_row(length, np.mean([len(found) > 0 for found in same]), np.mean(coverings))


def levels_covering(length):
    cases = [uneven_levels(np.random.default_rng(seed), length) for seed in range(5)]
    return np.mean([undula.change_covering(truth, ours("auto", x), len(x)) for x, truth in cases])


def recurring(options):
    print_header("Covering, for regimes of", "Periods 20 and 33 in turn", "Levels 1.5 sd apart")
    for length in (500,) if options.quick else (150, 300, 500, 2000):
        print_row(length, alternating_covering(length), levels_covering(length))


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
    **{source.lower(): partial(accuracy, source) for source in SOURCES},
    "false-alarms": false_alarms,
    "one-change": one_change,
    "prices": prices,
    "alternating": recurring,
}

if __name__ == "__main__":
    run_parts(__doc__, "changepoint/", PEERS, PARTS)
