"""The topology paper's nine features."""

from undula.base.arrays import Array, Floats
from undula.base.data.dataset import Dataset
from undula.base.parameters import check_count
from undula.families.family import ChannelFamily
from undula.topology.batch import loop_summaries
from undula.topology.delay import Delay
from undula.topology.dimension import MOST_POINTS
from undula.topology.series import MAX_POINTS, loops
from undula.topology.summaries import NAMES, summarise


class TopologicalFamily(ChannelFamily):
    """The settings, learned data and arithmetic of `undula.TopologicalFeatures`."""

    short_name = "topological"

    def __init__(
        self,
        dimension: int | None = None,
        delay: Delay = None,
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
        if self.dimension is not None:
            check_count("dimension", self.dimension)
        if self.delay not in (None, "first-minimum"):
            check_count("delay", self.delay)

    def _channel_names(self) -> list[str]:
        return NAMES

    def _describe_all(self, data: Dataset) -> Array:
        if data.lengths.max() > min(self.max_points, MOST_POINTS):  # Those are sampled or thinned.
            return super()._describe_all(data)
        channels = Dataset([channel[None] for values in data.series for channel in values])
        table = self._by_length(
            channels, lambda run: loop_summaries(run[:, 0], self.dimension, self.delay), effort=64
        )
        return table.reshape(len(data), -1)

    def _describe(self, values: Floats) -> Floats:
        return summarise(loops(values, self.dimension, self.delay, self.max_points))
