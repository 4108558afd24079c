"""What the benchmarks share: timing on one thread, Markdown tables and a command line."""

import argparse
import time
from pathlib import Path

from threadpoolctl import threadpool_limits


def timed(function, *arguments, repeats=1):
    """Return the least CPU seconds that a call takes with BLAS on one thread, and its result.

    Call the function once beforehand to leave compilation out.
    """
    best = float("inf")
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            result = function(*arguments)
            best = min(best, time.process_time() - start)
    return best, result


def print_header(*names):
    print_row(*names)
    print("|" + "---|" * len(names))


def print_row(*cells):
    texts = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {' | '.join(texts)} |", flush=True)


def run_parts(description, folder, peers, parts):
    """Run the parts of a detection benchmark that the command line asks for."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("data", type=Path, help=f"the folder that holds {folder}")
    parser.add_argument("--peers", nargs="*", choices=peers, default=[])
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    parser.add_argument("--lengths", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--quick", action="store_true", help="a small sample, to try the script")
    options = parser.parse_args()
    for part in options.only:
        parts[part](options)
        print()
