"""Betti curves and persistence landscapes as feature families."""

from undula.base.arrays import Floats
from undula.base.parameters import check_count
from undula.features.diagram_family import DiagramKind, DiagramTransformer
from undula.topology.grids import curve_grid
from undula.topology.vectors import betti_curve, landscape


class BettiFeatures(DiagramTransformer):
    """How many bars of each channel's diagram are alive, at levels learned from the training bars.

    Parameters
    ----------
    diagram : {"loops", "sublevel"}
        H1 of the delay embedding, or the valleys of the series itself.
    n_points : int
        The number of levels.
    n_jobs : int or None
        Threads to use; -1 means every core.

    Attributes
    ----------
    grids_ : ndarray of shape (n_channels, n_points)

    Examples
    --------
    >>> BettiFeatures("sublevel", n_points=4).fit_transform([[0, 4, 2, 4], [0, 1, 3, 4]])
    array([[1., 1., 2., 2.],
           [1., 1., 1., 1.]])
    """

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


class LandscapeFeatures(DiagramTransformer):
    """The persistence landscape of each channel, at levels learned from the training bars.

    Parameters
    ----------
    diagram : {"loops", "sublevel"}
        H1 of the delay embedding, or the valleys of the series itself.
    n_points, n_layers : int
        The number of levels, and of layers at each.
    n_jobs : int or None
        Threads to use; -1 means every core.

    Attributes
    ----------
    grids_ : ndarray of shape (n_channels, n_points)

    Examples
    --------
    >>> LandscapeFeatures("sublevel", n_points=4, n_layers=1).fit_transform([[0, 8]]).round()
    array([[1., 3., 3., 1.]])
    """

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
