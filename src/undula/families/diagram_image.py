"""Persistence images as a feature family."""

import numpy as np

from undula.base.arrays import Floats
from undula.base.parameters import check_count
from undula.families.diagram_family import DiagramFamily
from undula.topology.grids import image_axes, image_on
from undula.topology.series import DiagramKind


class ImageFamily(DiagramFamily):
    """The settings, learned data and arithmetic of `undula.PersistenceImageFeatures`."""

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
        return image_on(diagram, grid)

    def _names(self) -> list[str]:
        pixels = range(self.n_pixels)
        return self._per_channel([f"lifetime{y}_birth{x}" for y in pixels for x in pixels])
