"""What the benchmarks share: timing on one thread, and Markdown tables."""

import time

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
