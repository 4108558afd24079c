"""Time `undula.read` beside `pandas.read_csv`, and measure how its time and memory grow.

    python benchmarks/reading.py [--quick]

Each read runs in a process of its own, after a small one that loads the libraries. undula reads on
every core and pandas on one, so the ratio is given for both elapsed and CPU time. Memory is the
growth of the process's peak. pandas is called with its defaults, so it leaves dates as text and
rows unsorted and ungrouped, which undula does not.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import duckdb  # noqa: F401  (so that no read is charged for importing it)
import numpy as np
import pandas as pd
from measure import print_header, print_row

import undula

SAMPLES_PER_ID = 1_000
WARM_UP_ROWS = 2_000


def one_column(rows, random):
    return pd.DataFrame({"value": random.normal(size=rows).round(5)})


def dated(rows, random):
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(5), columns=["x", "y", "z"])
    frame.insert(0, "time", pd.date_range("2024-01-01", periods=rows, freq="s"))
    return frame


def long(rows, random):
    ids, times = np.divmod(np.arange(rows), SAMPLES_PER_ID)
    return pd.DataFrame({"id": ids, "time": times, "value": random.normal(size=rows).round(5)})


def long_named(rows, random):
    frame = long(rows, random)
    return frame.assign(id="s" + frame["id"].astype(str), label=np.where(frame["id"] % 2, "a", "b"))


def long_shuffled(rows, random):
    return long_named(rows, random).sample(frac=1, random_state=0)


TABLES = [one_column, dated, long, long_named, long_shuffled]


def write(table, rows, path):
    table(rows, np.random.default_rng(0)).to_csv(path, index=False)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: int


def measure(reader, warm_up, path):
    reader(warm_up)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start, cpu_start = time.perf_counter(), time.process_time()
    reader(path)
    times = time.perf_counter() - start, time.process_time() - cpu_start
    return Cost(*times, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) // 1024)


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="500,000 rows, not 5,000,000")
    rows = 500_000 if parser.parse_args().quick else 5_000_000
    print(f"{rows:,} rows, and a tenth as many\n")
    growth = ("A tenth, s", "undula MB", "A tenth, MB", "pandas MB")
    print_header("Table", "undula s", "pandas s", "Ratio", "CPU ratio", *growth)
    with tempfile.TemporaryDirectory() as folder:
        warm_up, tenth, full = (Path(folder, f"{name}.csv") for name in ("warm", "tenth", "full"))
        for table in TABLES:
            for path, size in ((warm_up, WARM_UP_ROWS), (tenth, rows // 10), (full, rows)):
                apart(write, table, size, path)
            ours = apart(measure, undula.read, warm_up, full)
            small = apart(measure, undula.read, warm_up, tenth)
            peer = apart(measure, pd.read_csv, warm_up, full)
            print_row(
                table.__name__.replace("_", " "),
                *(ours.seconds, peer.seconds, ours.seconds / peer.seconds),
                ours.cpu_seconds / peer.cpu_seconds,
                *(small.seconds, ours.megabytes, small.megabytes, peer.megabytes),
            )


if __name__ == "__main__":
    main()
