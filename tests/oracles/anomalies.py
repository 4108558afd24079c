"""Slow, obvious versions of the kernels behind anomalies."""

import numpy as np


def nearest_by_section(queries, centres, apart, sections):
    """Return each query's least distance, that centre, and the mean least distance by section."""
    count, found = len(centres.starts), []
    for vector, start in zip(queries.vectors.T, queries.starts, strict=True):
        distances = np.sqrt(((centres.vectors.T - vector) ** 2).mean(axis=1))
        distances[np.abs(centres.starts - start) < apart] = np.inf
        by_section = [
            one.min() for one in np.split(distances, np.arange(1, sections) * count // sections)
        ]
        typical = np.mean([least for least in by_section if least < np.inf])
        found.append((distances.min(), distances.argmin(), typical))
    return np.transpose(found)


def window_statistics(windows):
    steps = np.abs(np.diff(windows))
    levels = [windows.mean(axis=1), windows.std(axis=1), windows.max(axis=1), windows.min(axis=1)]
    return [*levels, steps.mean(axis=1), steps.max(axis=1)]


def covering_scores(first_cells, scores, count):
    """Return the mean and least score of the windows, four cells wide, that cover each cell."""
    covering = [scores[(first_cells <= cell) & (cell < first_cells + 4)] for cell in range(count)]
    return np.transpose([(own.mean(), own.min()) if len(own) else (0, 0) for own in covering])
