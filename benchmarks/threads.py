"""Elapsed time of features for a batch, on one thread and on two.

python benchmarks/threads.py
"""

import time

from measure import print_header, print_row

import undula

BATCHES = {
    undula.FisherVectors: 4000,
    undula.PeakFeatures: 8000,
    undula.TopologicalFeatures: 300,
    undula.StatisticalFeatures: 20_000,
}


def elapsed(family, n_jobs, batch):
    start = time.perf_counter()
    family.set_params(n_jobs=n_jobs).transform(batch)
    return time.perf_counter() - start


def main():
    print_header("Family", "Series of 1,000 samples", "One thread, s", "Two, s", "Ratio")
    for kind, count in BATCHES.items():
        batch = undula.simulate.wiener(count, 1000)
        family = kind().fit(batch[:100])
        runs = [[elapsed(family, n_jobs, batch) for n_jobs in (1, 2)] for _ in range(6)]
        one, two = map(min, zip(*runs, strict=True))
        print_row(kind.__name__, f"{count:,}", one, two, f"{one / two:.2f}")


if __name__ == "__main__":
    main()
