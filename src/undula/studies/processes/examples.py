"""From a path to its loops: the paper's illustrations."""

from collections.abc import Mapping

import numpy as np

from undula import simulate, topology
from undula.base.arrays import Floats
from undula.studies.result import Experiment, Figure, Lines, Scatter
from undula.topology.series import loops

_GRID_POINTS = 200


def examples(paths: Mapping[str, Floats]) -> Experiment:
    """Show each path, and a Rössler path, with its diagram, Betti curve and landscape."""
    paths = {**paths, "Rössler": simulate.rossler()[0]}
    delays = [topology.choose_delay(path, first_minimum=True) for path in paths.values()]
    dimensions = list(map(topology.choose_dimension, paths.values(), delays))
    diagrams = list(map(loops, paths.values(), dimensions, delays))

    plane = topology.embed(paths["Rössler"], 2, delays[-1])
    orbit = {"Rössler": (plane[:, 0], plane[:, 1])}
    figures: list[Figure] = [Lines("A delay embedding", "x[t]", f"x[t + {delays[-1]}]", orbit)]
    for (name, path), diagram in zip(paths.items(), diagrams, strict=True):
        figures += _figures(name, path, diagram)
    counts = [len(diagram) for diagram in diagrams]
    return Experiment(
        "From a path to its loops",
        f"Loops in one path of each: {', '.join(map('{} {}'.format, paths, counts))}.",
        {"process": list(paths), "delay": delays, "dimension": dimensions, "loops": counts},
        figures,
    )


def _figures(name: str, path: Floats, diagram: Floats) -> list[Figure]:
    scales = np.linspace(0, diagram.max(initial=0), _GRID_POINTS)
    betti = {name: (scales, topology.betti_curve(diagram, scales))}
    first, second = topology.landscape(diagram, scales, n_layers=2)
    layers = {"first": (scales, first), "second": (scales, second)}
    return [
        Lines(f"{name}: the path", "Step", "Value", {name: (np.arange(len(path)), path)}),
        Scatter(
            f"{name}: its H1 diagram", ["Birth", "Death"], diagram, np.full(len(diagram), name)
        ),
        Lines(f"{name}: its Betti curve", "Scale", "Loops", betti),
        Lines(f"{name}: its landscape", "Scale", "Height", layers),
    ]
