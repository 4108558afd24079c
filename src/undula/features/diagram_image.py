"""Persistence images as a feature family."""

import numpy as np

from undula.base.arrays import Floats
from undula.base.parameters import check_count
from undula.features.diagram_family import DiagramKind, DiagramTransformer
from undula.topology.grids import image_axes
from undula.topology.vectors import persistence_image


class PersistenceImageFeatures(DiagramTransformer):
    """The persistence image of each channel, over the births and lifetimes of the training bars.

    Each bar is blurred by one pixel. Lengths are measured in pixels, so the features have no units.

    Parameters
    ----------
    diagram : {"loops", "sublevel"}
        H1 of the delay embedding, or the valleys of the series itself.
    n_pixels : int
        The width and the height of the image.
    n_jobs : int or None
        Threads to use; -1 means every core.

    Attributes
    ----------
    grids_ : ndarray of shape (n_channels, 2, n_pixels)
        The births, and the lifetimes, of the pixels' centres.

    Examples
    --------
    >>> PersistenceImageFeatures().fit_transform([np.sin(np.arange(100) / 3)]).shape
    (1, 100)
    """

    short_name = "image"

    def __init__(
        self, diagram: DiagramKind = "loops", n_pixels: int = 10, *, n_jobs: int | None = -1
    ) -> None:
        self.diagram = diagram
        self.n_pixels = n_pixels
        self.n_jobs = n_jobs

    def _grid_for(self, diagrams: list[Floats]) -> Floats:
        return np.array(image_axes(diagrams, check_count("n_pixels", self.n_pixels, least=2)))

    def _sample(self, diagram: Floats, grid: Floats) -> Floats:
        height = grid[1, 1] - grid[1, 0]
        width = max(np.ptp(grid[0]) / (self.n_pixels - 1), height)
        return persistence_image(diagram, grid[0], grid[1], (width, height)) * float(width)

    def _names(self) -> list[str]:
        pixels = range(self.n_pixels)
        return self._per_channel([f"lifetime{y}_birth{x}" for y in pixels for x in pixels])
