"""The paper's timing table: features of Cauchy paths, on one thread and on many."""

import time

import numpy as np

from undula import simulate
from undula.base.kernels.parallel import thread_count
from undula.base.summary import counted
from undula.studies.processes.sample import as_in_the_paper
from undula.studies.result import Experiment


def timing(
    n_paths: int, n_repeats: int, n_jobs: int | None, generator: np.random.Generator
) -> Experiment:
    """Time each family by the wall clock, on paths of 500 to 1,500 steps."""
    lengths = generator.integers(500, 1500, n_paths, endpoint=True)
    paths = [simulate.cauchy(1, length, random_state=generator)[0] for length in lengths]
    names = ["topological", "topological", "statistical", "statistical"]
    threads = [1, thread_count(n_jobs)] * 2
    seconds = np.empty((len(names), n_repeats))
    for name, count, repeats in zip(names, threads, seconds, strict=True):
        transformer = as_in_the_paper(name, count)
        transformer.fit_transform(paths[:1])  # Leaves out loading the compiled code.
        for repeat in range(n_repeats):
            start = time.perf_counter()
            transformer.fit_transform(paths)
            repeats[repeat] = time.perf_counter() - start
    means = seconds.mean(axis=1)
    return Experiment(
        f"Seconds for {n_paths} Cauchy paths, over {n_repeats} runs",
        f"The topological features take {means[0]:.3g} s in series, and {means[1]:.3g} s on "
        f"{counted(threads[1], 'thread')}.",
        {
            "features": names,
            "mode": ["serial", "parallel"] * 2,
            "threads": threads,
            "mean": means,
            "sd": seconds.std(axis=1, ddof=1),
        },
    )
