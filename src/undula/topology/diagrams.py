"""Check the persistence diagrams that callers pass."""

from typing import Any

import numpy as np

from undula.base.arrays import Floats
from undula.base.errors import InputError


def as_diagram(bars: Any, name: str = "the diagram") -> Floats:
    """Return `bars` as a (k, 2) array of birth and death. There may be none; a death may be inf.

    Examples
    --------
    >>> as_diagram([]).shape
    (0, 2)
    """
    try:
        diagram = np.array(bars, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Expected rows of birth and death in {name}. rips returns two diagrams: pass one."
        ) from error
    if not diagram.size:
        return diagram.reshape(0, 2)
    if diagram.shape[1:] != (2,):
        raise InputError(f"Expected rows of birth and death, but {name} has shape {diagram.shape}.")
    births, deaths = diagram.T
    for row in np.flatnonzero(~(np.isfinite(births) & (births <= deaths))):
        raise InputError(
            f"A bar needs a finite birth, and a death that is no earlier, but row {row} of {name} "
            f"is {diagram[row].tolist()}."
        )
    return diagram


def finite_bars(diagram: Floats) -> Floats:
    """Leave out the bars that never die."""
    return diagram[np.isfinite(diagram[:, 1])]
