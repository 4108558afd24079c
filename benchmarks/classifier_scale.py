"""How the time and memory of training grow with the number of series.

    python benchmarks/classifier_scale.py

Each size runs in a process of its own, on one thread. Memory is that process's peak, with the
series themselves.
"""

import argparse
import resource
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from measure import print_header, print_row, timed

import undula


def problem(count, length, seed):
    """Return noise in four classes, which differ a little in how much each sample remembers."""
    X, y = np.random.default_rng(seed).standard_normal((count, length)), np.arange(count) % 4
    for sample in range(1, length):
        X[:, sample] += 0.15 * y * X[:, sample - 1]
    return X, y


def measure(count, length):
    model = undula.Classifier(n_jobs=1).fit(*problem(20, length, 0))  # Compile.
    seconds, _ = timed(model.fit, *problem(count, length, 0))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return seconds, 1000 * seconds / count, gigabytes, model.score(*problem(1000, length, 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, nargs="+", default=[6250, 12_500, 25_000, 50_000])
    parser.add_argument("--quick", action="store_true", help="5,000 series of 16 samples")
    options = parser.parse_args()
    counts, length = ([5000], 16) if options.quick else (options.series, 500)
    print_header("Series", "seconds", "ms a series", "peak GB", "accuracy")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for count in counts:
            print_row(f"{count:,}", *pool.submit(measure, count, length).result())


if __name__ == "__main__":
    main()
