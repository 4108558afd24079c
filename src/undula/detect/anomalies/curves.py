"""The scores that the detectors give one row, in units of their gates."""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Floats32
from undula.detect.anomalies.stretches import WidthScores, pooled


class Curves(NamedTuple):
    """The scores of samples, of windows with and without the spikes, and those at each width."""

    samples: Floats
    around: Floats32
    stretches: Floats32
    searches: list[list[WidthScores]]

    @staticmethod
    def none(length: int) -> "Curves":
        """Return scores of zero."""
        around, stretches = np.zeros((2, length), np.float32)
        return Curves(np.zeros(length), around, stretches, [])

    def with_long_cycle(self, by_width: list[WidthScores]) -> "Curves":
        """Add the scores of the windows that suit a long cycle, if there are any."""
        if not by_width:
            return self
        stretches = np.maximum(self.stretches, subdued(pooled(by_width, len(self.samples))))
        return self._replace(stretches=stretches, searches=[by_width, *self.searches])


def subdued(scores: Floats32) -> Floats32:
    """Lower some scores on both sides of the gate, so that a rare state outranks no fault."""
    return np.asarray(np.minimum(scores**2, scores**0.25))
