"""The topology paper's eleven statistics."""

from itertools import groupby

import numpy as np

from undula.base.arrays import Floats
from undula.base.dataset import Dataset
from undula.base.packed import batches
from undula.base.parallel import parallel_map
from undula.classical.statistics import NAMES, statistics
from undula.features.transformer import SeriesTransformer


class StatisticalFeatures(SeriesTransformer):
    """Eleven statistics of each channel, with the names and values that Kats gives them.

    A statistic that a series leaves undefined, such as the Hurst exponent of a constant, is 0.

    Parameters
    ----------
    n_jobs : int, default -1
        Threads to use; -1 means every core.

    Examples
    --------
    >>> family = StatisticalFeatures().fit([[1, 2, 3, 4]])
    >>> family.get_feature_names_out()[:2], family.transform([[1, 2, 3, 4]])[0, :2]
    (array(['mean', 'var'], dtype=object), array([2.5 , 1.25]))
    """

    short_name = "statistical"

    def __init__(self, *, n_jobs: int | None = -1) -> None:
        self.n_jobs = n_jobs

    def _names(self) -> list[str]:
        return self._per_channel(NAMES)

    def _describe_all(self, data: Dataset) -> Floats:
        # A series is too little work for a call of its own, so those of one length go together.
        order = np.argsort(data.lengths, kind="stable")
        series = [data.series[index] for index in order]

        def describe(batch: slice) -> Floats:
            runs = groupby(series[batch], key=np.shape)
            return np.vstack([statistics(np.vstack(list(run))) for _, run in runs])

        parts = batches(series, self.n_jobs)
        tables = parallel_map(describe, parts, self.n_jobs, "Features: statistical")
        return np.vstack(tables).reshape(len(data), -1)[np.argsort(order)]
