"""Time `undula --help`, and the first demo's compiling beside aeon's first MiniRocket fit.

python benchmarks/start_up.py

Each command runs in a new process with an empty numba cache. Compiling is the first run's CPU time
less the second's.
"""

import os
import resource
import subprocess
import sys
import tempfile

from measure import print_header, print_row

MINIROCKET = """
import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
MiniRocketClassifier().fit(np.random.default_rng(0).normal(size=(20, 1, 100)), np.arange(20) % 2)
"""


def cpu_seconds(arguments, folder):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    settings = os.environ | {"NUMBA_CACHE_DIR": folder}
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    commands = [["-m", "undula", "--help"], ["-c", "import numpy"]]
    with tempfile.TemporaryDirectory() as folder:
        runs = [[cpu_seconds(command, folder) for command in commands] for _ in range(10)]
    ours, numpy = map(min, zip(*runs, strict=True))
    print_header("undula --help, s", "import numpy, s", "Ratio")
    print_row(ours, numpy, f"{ours / numpy:.1f}")

    print()
    print_header("", "First run, s", "Second run, s", "Compiling, s")
    firsts = {"undula demo": ["-m", "undula", "demo"], "MiniRocket fit": ["-c", MINIROCKET]}
    for name, arguments in firsts.items():
        with tempfile.TemporaryDirectory() as folder:
            first, second = cpu_seconds(arguments, folder), cpu_seconds(arguments, folder)
        print_row(name, *(f"{seconds:.1f}" for seconds in (first, second, first - second)))


if __name__ == "__main__":
    main()
