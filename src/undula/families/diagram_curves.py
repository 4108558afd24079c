"""Betti curves and persistence landscapes as feature families."""

from undula.base.arrays import Floats
from undula.base.parameters import check_count
from undula.families.diagram_family import DiagramFamily
from undula.topology.grids import curve_grid
from undula.topology.series import DiagramKind
from undula.topology.vectors import betti_curve, landscape


class BettiFamily(DiagramFamily):
    """The settings, learned data and arithmetic of `undula.BettiFeatures`."""

    short_name = "betti"

    def __init__(
        self, diagram: DiagramKind = "loops", n_points: int = 32, *, n_jobs: int | None = -1
    ) -> None:
        self.diagram = diagram
        self.n_points = n_points
        self.n_jobs = n_jobs

    def _grid_for(self, diagrams: list[Floats]) -> Floats:
        return curve_grid(diagrams, check_count("n_points", self.n_points))

    def _sample(self, diagram: Floats, grid: Floats) -> Floats:
        return betti_curve(diagram, grid)

    def _names(self) -> list[str]:
        return self._per_channel([f"betti_{point}" for point in range(self.n_points)])


class LandscapeFamily(DiagramFamily):
    """The settings, learned data and arithmetic of `undula.LandscapeFeatures`."""

    short_name = "landscape"

    def __init__(
        self,
        diagram: DiagramKind = "loops",
        n_points: int = 32,
        n_layers: int = 3,
        *,
        n_jobs: int | None = -1,
    ) -> None:
        self.diagram = diagram
        self.n_points = n_points
        self.n_layers = n_layers
        self.n_jobs = n_jobs

    def _grid_for(self, diagrams: list[Floats]) -> Floats:
        check_count("n_layers", self.n_layers)
        return curve_grid(diagrams, check_count("n_points", self.n_points))

    def _sample(self, diagram: Floats, grid: Floats) -> Floats:
        return landscape(diagram, grid, self.n_layers)

    def _names(self) -> list[str]:
        layers, points = range(1, self.n_layers + 1), range(self.n_points)
        return self._per_channel([f"layer{layer}_{point}" for layer in layers for point in points])
