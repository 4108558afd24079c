"""Fisher vectors of a series' windows, in several views and at every scale."""

from collections.abc import Sequence

import numpy as np

from undula.base.arrays import Array, Floats, Integers
from undula.base.data.dataset import Dataset
from undula.base.data.lengths import blurred, rebinned
from undula.base.data.units import Compressor
from undula.base.errors import InputError
from undula.base.kernels.packed import batches, spread_sample
from undula.base.kernels.parallel import parallel_map
from undula.base.parameters import check_choice, check_count, seeded
from undula.base.storable import require
from undula.families.family import Family
from undula.fisher.shares import window_shares
from undula.fisher.views import (
    DEFAULT_VIEWS,
    VIEWS,
    Codebook,
    Signals,
    learn_codebook,
    plan_codebooks,
)

_TRAINING_SAMPLES = 250_000


class FisherVectorFamily(Family):
    """The settings, learned data and arithmetic of `undula.FisherVectors`."""

    short_name = "fisher"
    _scaling = "none"
    _is_multiscale = True

    def __init__(
        self,
        views: Sequence[str] = DEFAULT_VIEWS,
        n_components: int = 16,
        n_jobs: int | None = -1,
        random_state: int | None = 0,
    ) -> None:
        self.views = views
        self.n_components = n_components
        self.n_jobs = n_jobs
        self.random_state = random_state

    def column_bounds(self) -> Integers:
        """Return the first column of each codebook, and then the number of columns."""
        return np.cumsum([0] + [codebook.n_features for codebook in self.codebooks_])

    def check_state(self) -> None:
        """Refuse a loaded state that would take the kernels out of bounds."""
        require(self.compressor_.medians.shape == (self.n_channels_,), "the channel count")
        for codebook in self.codebooks_:
            codebook.check(self.n_channels_)

    def _learn(self, data: Dataset) -> None:
        chosen = [self.views] if isinstance(self.views, str) else self.views
        views = list(dict.fromkeys(check_choice("A view", view, VIEWS) for view in chosen))
        components = check_count("n_components", self.n_components)
        plan = plan_codebooks(views, data.n_channels, float(np.median(data.lengths)), components)
        if not plan:
            raise InputError(f"views={self.views!r} gives no features for these series.")
        sample = spread_sample(data.series, _TRAINING_SAMPLES)
        self.compressor_ = Compressor.learn(sample)
        signals = Signals(self.compressor_.pack(sample))
        generators = seeded(self.random_state).spawn(len(plan))

        def learn(index: int) -> Codebook:
            return learn_codebook(signals, *plan[index], generators[index])

        self.codebooks_ = parallel_map(learn, range(len(plan)), self.n_jobs, "Fitting mixtures")

    def _names(self) -> list[str]:
        names = []
        for view, shape, _, mixture in self.codebooks_:
            block = f"{view}.dilation{shape.dilation}"
            if not VIEWS[view].across_channels:
                block = self._per_channel([block])[shape.channels[0]]
            components, size = mixture.means.shape
            terms = [f"{kind}{axis}" for kind in ("mean", "variance") for axis in range(size)]
            for component in range(components):
                names += [f"{block}.component{component}.{term}" for term in ("weight", *terms)]
        return names

    def _describe_all(self, data: Dataset) -> Array:
        bounds = self.column_bounds()
        features = np.empty((len(data), bounds[-1]), dtype=np.float32)

        def describe(batch: slice) -> None:
            signals = Signals(self.compressor_.pack(data.series[batch]))
            for codebook, start, stop in zip(self.codebooks_, bounds, bounds[1:], strict=False):
                windows = signals.windows(codebook.view, codebook.shape)
                features[batch, start:stop] = codebook.describe(windows)

        parts = batches(data.lengths, data.n_channels, self.n_jobs)
        parallel_map(describe, parts, self.n_jobs, "Features: fisher")
        return features

    def _groups(self, width: int) -> list[tuple[str, int]]:
        return [(f"fisher {book.view}", book.n_features) for book in self.codebooks_]

    def _attribute(self, values: Floats, weights: Floats, counted: Floats) -> Floats:
        relevance = np.zeros(values.shape)
        signals, bounds = Signals(self.compressor_.pack([values])), self.column_bounds()
        for codebook, start, stop in zip(self.codebooks_, bounds, bounds[1:], strict=False):
            shape = codebook.shape
            windows = signals.windows(codebook.view, shape)
            shares = window_shares(codebook, windows, weights[start:stop])
            shares += (counted[start:stop].sum() - shares.sum()) / len(shares)
            spread = blurred(rebinned(shares, values.shape[1]), shape.length * shape.dilation // 2)
            relevance[shape.channels] += spread / len(shape.channels)
        return relevance
