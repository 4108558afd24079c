"""Embed series by multidimensional scaling of the distances between persistence diagrams."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from undula.base.arrays import Floats
from undula.base.data.dataset import Dataset
from undula.base.data.units import Standardiser
from undula.base.kernels.parallel import parallel_map
from undula.base.storable import require
from undula.learn.clustering.feature_space import DIMENSIONS
from undula.topology.diagrams import finite_bars
from undula.topology.distances import distance_matrix
from undula.topology.series import DIAGRAMS

Distance = Literal["wasserstein", "bottleneck"]

DISTANCES = ("wasserstein", "bottleneck")

# A matching is cubic in the bars, and the short ones are noise.
_MOST_BARS = 100
# Each series is compared with these alone, so that time grows linearly.
_MOST_LANDMARKS = 128


@dataclass(eq=False, repr=False)
class DiagramSpace:
    """Landmark multidimensional scaling, of diagram distances summed over the channels."""

    distance: Distance
    diagram: str
    most_bars: int
    standardiser: Standardiser
    landmarks: list[list[Floats]]
    mean_squares: Floats
    components: Floats

    @classmethod
    def learn(
        cls, data: Dataset, distance: Distance, diagram: str, n_jobs: int | None, seed: int
    ) -> tuple[Self, Floats]:
        """Fit to a checked collection without gaps; return the space and the series' points."""
        standardiser = Standardiser.learn(data.series)
        diagrams = _diagrams(standardiser.each(data.series), diagram, _MOST_BARS, n_jobs)
        chosen = np.random.default_rng(seed).permutation(len(data))[:_MOST_LANDMARKS]
        landmarks = [diagrams[index] for index in chosen]
        squares = _distances(diagrams, landmarks, distance, n_jobs) ** 2
        mean_squares = squares[chosen].mean(axis=0)
        components = _scaling_components(squares[chosen])
        space = cls(
            distance, diagram, _MOST_BARS, standardiser, landmarks, mean_squares, components
        )
        return space, space._project(squares)

    @property
    def n_channels(self) -> int:
        """The number of channels that series must have."""
        return len(self.standardiser.means)

    def place(self, data: Dataset, n_jobs: int | None) -> Floats:
        """Return the point of each series of a checked collection without gaps."""
        series = self.standardiser.each(data.series)
        diagrams = _diagrams(series, self.diagram, self.most_bars, n_jobs)
        return self._project(_distances(diagrams, self.landmarks, self.distance, n_jobs) ** 2)

    def check_state(self) -> None:
        """Refuse a loaded state whose parts do not fit together."""
        shapes = {self.components.shape[1:], self.mean_squares.shape, (len(self.landmarks),)}
        require(len(shapes) == 1 and self.diagram in DIAGRAMS, "the landmarks")

    def _project(self, squares: Floats) -> Floats:
        return np.asarray((self.mean_squares - squares) / 2 @ self.components.T)


def _diagrams(
    series: list[Floats], kind: str, most_bars: int, n_jobs: int | None
) -> list[list[Floats]]:
    def longest_bars(channel: Floats) -> Floats:
        bars = finite_bars(DIAGRAMS[kind](channel))
        return bars[np.argsort(bars[:, 0] - bars[:, 1], kind="stable")[:most_bars]]

    return parallel_map(lambda values: list(map(longest_bars, values)), series, n_jobs, "Diagrams")


def _distances(
    rows: list[list[Floats]], columns: list[list[Floats]], metric: Distance, n_jobs: int | None
) -> Floats:
    channels = zip(zip(*rows, strict=True), zip(*columns, strict=True), strict=True)
    each = (distance_matrix(*pair, metric=metric, n_jobs=n_jobs) for pair in channels)
    return sum(each, np.zeros((len(rows), len(columns))))


def _scaling_components(squares: Floats) -> Floats:
    """Return the map from inner products with the landmarks to points of total variance 1."""
    centring = np.eye(len(squares)) - 1 / len(squares)
    values, vectors = np.linalg.eigh(-centring @ squares @ centring / 2)
    values, vectors = values[::-1][:DIMENSIONS], vectors[:, ::-1][:, :DIMENSIONS]
    if values[0] <= 0:
        return np.zeros((1, len(squares)))
    # A small eigenvalue would magnify the non-Euclidean part of a new series' distances.
    is_kept = values > 1e-3 * values[0]
    values, vectors = values[is_kept], vectors[:, is_kept]
    return np.asarray((vectors / np.sqrt(values * values.sum() / len(squares))).T)
