"""The fast Gauss transform against the direct sum, on all of a series' history.

python benchmarks/qipf.py [--quick]
"""

import argparse

import numpy as np
from measure import print_header, print_row, timed

from undula import qipf

SIGNALS = {
    "Normal": lambda rng, n: rng.normal(size=n),
    "Cauchy": lambda rng, n: rng.standard_cauchy(n),
    "Random walk": lambda rng, n: rng.normal(size=n).cumsum(),
}


def main(quick):
    n, long = (2000, 20_000) if quick else (20_000, 1_000_000)
    rng = np.random.default_rng(0)
    qipf.modes([0.0, 1.0])
    qipf.modes([0.0, 1.0], window=1)
    print(f"Ten modes of {n:,} samples, and microseconds a sample at {long:,}")
    print_header("Signal", "sigma", "Fast (s)", "Direct (s)", "Ratio", "Largest error", "us")
    for name, make in SIGNALS.items():
        x = make(rng, n)
        # At 0.1, a heavy tail leaves many samples isolated.
        for sigma in (qipf.silverman_width(x), 0.1):
            fast_seconds, fast = timed(qipf.modes, x, 10, sigma, repeats=3)
            direct_seconds, direct = timed(qipf.modes, x, 10, sigma, n)
            long_seconds, _ = timed(qipf.modes, make(rng, long), 10, sigma)
            error = np.nanmax(np.abs(fast - direct) / np.maximum(np.abs(direct), 1))
            ratio = f"{direct_seconds / fast_seconds:.0f}"
            microseconds = 1e6 * long_seconds / long
            print_row(
                name, sigma, fast_seconds, direct_seconds, ratio, f"{error:.0e}", microseconds
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    main(parser.parse_args().quick)
