"""The topology paper's eleven statistics."""

from undula.base.arrays import Floats
from undula.classical.statistics import NAMES, statistics
from undula.features.transformer import ChannelTransformer


class StatisticalFeatures(ChannelTransformer):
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

    def _channel_names(self) -> list[str]:
        return NAMES

    def _describe(self, values: Floats) -> Floats:
        return statistics(values)
