"""The quantum information potential field and its modes, after Singh and Principe (UAI 2020)."""

from undula.qipf.decomposition import (
    ground_state,
    mode_spread,
    modes,
    modes_at,
    potential,
    silverman_width,
)
from undula.qipf.stream import ModeStream

__all__ = [
    "ModeStream",
    "ground_state",
    "mode_spread",
    "modes",
    "modes_at",
    "potential",
    "silverman_width",
]
