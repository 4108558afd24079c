"""The eleven statistics, straight from their definitions."""

import numpy as np
from scipy import signal, stats


def naive_statistics(x):
    n, time = len(x), np.arange(len(x))
    power = signal.periodogram(x)[1]
    blocks = np.array_split(x, n // 20 + 1)
    lags = np.arange(2, min(30, n - 1))
    residuals = x - np.polyval(np.polyfit(time, x, 1), time)
    long_run_variance = (residuals @ residuals + residuals[1:] @ residuals[:-1]) / n
    counts, edges = np.histogram(x, 10)
    return [
        x.mean(),
        x.var(),
        stats.entropy(power) / np.log(len(power)),
        np.var([block.var() for block in blocks]),
        np.var([block.mean() for block in blocks]),
        np.polyfit(np.log(lags), [np.log(np.std(x[lag:] - x[:-lag])) for lag in lags], 1)[0],
        np.gradient(x).std(),
        np.corrcoef(time, x)[0, 1] ** 2,
        np.mean(x > x.mean()),
        np.sum(residuals.cumsum() ** 2) / n**2 / long_run_variance,
        edges[counts.argmax()],
    ]
