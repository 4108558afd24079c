"""Features from the modes of the quantum information potential field."""

import numpy as np

from undula import qipf
from undula.base.arrays import Floats
from undula.base.dataset import Dataset
from undula.base.parameters import check_positive
from undula.base.scaling import standardised
from undula.features.transformer import ChannelTransformer
from undula.qipf.decomposition import check_settings


class QIPFFeatures(ChannelTransformer):
    """Summarises each mode of `undula.qipf.modes` over a series.

    For mode k, `largest_k` is the share of samples at which it is the largest once its running
    minimum is subtracted: the paper's histogram. `mean_k` and `sd_k` are its mean and standard
    deviation. None depends on the series' offset or scale.

    Parameters
    ----------
    n_modes : int
        How many Hermite orders.
    width : float
        The kernel's width, in Silverman widths of each series.
    window : int, optional
        How many earlier samples make the field at each sample. By default all do.
    softening : float
        Rounds off the modes' poles. 0 gives the paper's modes.
    n_jobs : int
        Threads to use; -1 means every core.

    Examples
    --------
    >>> series = np.random.default_rng(0).normal(size=(4, 200))
    >>> QIPFFeatures(n_modes=5).fit_transform(series).shape
    (4, 15)
    """

    short_name = "qipf"

    def __init__(
        self,
        n_modes: int = 50,
        width: float = 40.0,
        window: int | None = None,
        softening: float = 0.1,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_modes = n_modes
        self.width = width
        self.window = window
        self.softening = softening
        self.n_jobs = n_jobs

    def _learn(self, data: Dataset) -> None:
        check_settings(self.n_modes, self.window, self.softening)
        check_positive("width", self.width)

    def _channel_names(self) -> list[str]:
        orders = range(1, self.n_modes + 1)
        return [f"{summary}_{order}" for summary in ("largest", "mean", "sd") for order in orders]

    def _describe(self, values: Floats) -> Floats:
        # A lone sample has no past, and is described as the constant that it is.
        values = standardised(values) if len(values) > 1 else np.zeros(2)
        sigma = self.width * qipf.silverman_width(values)
        modes = qipf.modes(values, self.n_modes, sigma, self.window, self.softening)[1:]
        largest = (modes - np.minimum.accumulate(modes)).argmax(axis=1)
        shares = np.bincount(largest, minlength=self.n_modes) / len(modes)
        return np.concatenate([shares, modes.mean(axis=0), modes.std(axis=0)])
