"""What the families that sample a diagram on a grid share."""

from abc import abstractmethod

import numpy as np

from undula.base.arrays import Array, Floats
from undula.base.data.dataset import Dataset
from undula.base.kernels.parallel import parallel_map
from undula.base.parameters import check_choice
from undula.families.family import Family
from undula.topology.series import DIAGRAMS, DiagramKind

# A grid is a few quantiles, which more series would hardly move.
_MOST_SERIES_FOR_GRID = 256


class DiagramFamily(Family):
    """A family that learns a grid for each channel, and samples each channel's diagram on it."""

    diagram: DiagramKind

    @abstractmethod
    def _grid_for(self, diagrams: list[Floats]) -> Floats:
        """Check the parameters, and return one channel's grid."""

    @abstractmethod
    def _sample(self, diagram: Floats, grid: Floats) -> Floats:
        """Return the features of one diagram."""

    def _learn(self, data: Dataset) -> None:
        check_choice("diagram", self.diagram, DIAGRAMS)
        chosen = np.linspace(0, len(data) - 1, min(len(data), _MOST_SERIES_FOR_GRID))
        series = data.take(chosen.round()).series
        diagrams = parallel_map(self._diagrams, series, self.n_jobs, f"Grid: {self.short_name}")
        self.grids_ = np.array([self._grid_for(list(each)) for each in zip(*diagrams, strict=True)])

    def _describe_all(self, data: Dataset) -> Array:
        def describe(values: Floats) -> Floats:
            return np.ravel(list(map(self._sample, self._diagrams(values), self.grids_)))

        rows = parallel_map(describe, data.series, self.n_jobs, f"Features: {self.short_name}")
        return np.array(rows)

    def _diagrams(self, values: Floats) -> list[Floats]:
        return list(map(DIAGRAMS[self.diagram], values))
