"""The topology paper's nine features."""

from undula.base.arrays import Floats
from undula.base.dataset import Dataset
from undula.base.parameters import check_count
from undula.features.transformer import ChannelTransformer
from undula.topology.series import MAX_POINTS, loops
from undula.topology.summaries import NAMES, summarise


class TopologicalFeatures(ChannelTransformer):
    """Nine summaries of the loops in each channel's delay embedding.

    They are all 0 for a series with no loop, such as a constant or one too short to embed.

    Parameters
    ----------
    dimension, delay : int, optional
        The embedding. By default both are chosen for each series, by false nearest neighbours and
        by mutual information.
    max_points : int, default 10,000
        A larger cloud is thinned to this by farthest-point sampling, with a note of the error.
    n_jobs : int, default -1
        Threads to use; -1 means every core.

    Examples
    --------
    >>> import numpy as np
    >>> circle, line = np.sin(np.arange(400) / 10), np.arange(400)
    >>> features = TopologicalFeatures(dimension=2, delay=16).fit_transform([circle, line])
    >>> features[:, 1].round(1)  # Half the lifetime of the longest loop.
    array([0.9, 0. ])
    """

    short_name = "topological"

    def __init__(
        self,
        dimension: int | None = None,
        delay: int | None = None,
        *,
        max_points: int = MAX_POINTS,
        n_jobs: int | None = -1,
    ) -> None:
        self.dimension = dimension
        self.delay = delay
        self.max_points = max_points
        self.n_jobs = n_jobs

    def _learn(self, data: Dataset) -> None:
        check_count("max_points", self.max_points)
        for name, value in {"dimension": self.dimension, "delay": self.delay}.items():
            if value is not None:
                check_count(name, value)

    def _channel_names(self) -> list[str]:
        return NAMES

    def _describe(self, values: Floats) -> Floats:
        return summarise(loops(values, self.dimension, self.delay, self.max_points))
