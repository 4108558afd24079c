"""The nine topological features as a transformer."""

from undula.families.topological import TopologicalFamily
from undula.features.transformer import SeriesTransformer


class TopologicalFeatures(TopologicalFamily, SeriesTransformer):
    """Nine summaries of the loops in each channel's delay embedding.

    They are all 0 for a series with no loop, such as a constant or one too short to embed.

    Parameters
    ----------
    dimension, delay : int, optional
        The embedding. By default both are chosen for each series, by false nearest neighbours and
        by mutual information. `delay="first-minimum"` chooses it exactly as the paper does.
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
