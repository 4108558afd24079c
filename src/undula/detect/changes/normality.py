"""Make a row's noise about Gaussian, and estimate its variance, for the test of noise."""

import math

import numpy as np
from scipy.ndimage import median_filter

from undula.base.arrays import Floats, Integers
from undula.base.data.scaling import standardised
from undula.detect.changes.regression import Model, start_weight, whole_variance
from undula.detect.changes.shocks import normal_scores, with_normal_shocks


def model_of(values: Floats, times: Floats, positions: Integers) -> Model:
    """Return a row's known values as the regression takes them."""
    values = _nearly_normal(values, times)
    rough = float(np.mean(_roughness(values) ** 2)) / 3 + 1e-10  # The variance of white noise.
    model = Model(values, times, _places(values, positions), 1e-10, 0.0, start_weight(values))
    variance = min(rough, whole_variance(model))
    # In a very smooth row the errors are the model's shortcomings, so they must not count in full.
    return model._replace(variance=variance, floor=max(0, rough / 4 - variance))


def _places(values: Floats, positions: Integers) -> Floats:
    """Return the positions in usual steps, with the gaps closed up if the noise forgets quickly.

    Its steps across gaps are then no larger than the others, and a change in one can be seen.
    """
    closed_up = np.arange(float(len(values)))
    if len(values) <= 2:
        return closed_up
    steps, spacings = abs(np.diff(values)), np.diff(positions)
    is_gap = spacings > spacings.min()
    if not is_gap.any() or steps[is_gap].mean() < 1.2 * steps[~is_gap].mean():
        return closed_up
    return np.asarray(positions / (np.median(positions[2:] - positions[:-2]) / 2))


def _nearly_normal(values: Floats, times: Floats) -> Floats:
    """Clip the outliers or, if that leaves clearly heavier tails, take normal scores.

    Ranks suit skewed values and counts, but they shrink a large step and bend a line.
    """
    # A rise goes on through a gap, and what it gains there is no shock.
    ahead = np.linspace(times[0], times[-1], len(times)) - times
    rise = ahead * (values[-1] - values[0]) / (np.ptp(times) or 1)
    values, is_linear, has_steps = with_normal_shocks(values + rise)
    values -= rise
    if is_linear and not has_steps:  # Its swells are no outliers, but two steps may be one.
        return standardised(values)
    usual = median_filter(values, 5, mode="mirror")
    reach = 3 * np.median(abs(np.diff(values, prepend=values[0]))) or np.inf
    options = standardised(np.clip(values, usual - reach, usual + reach)), normal_scores(values)
    sizes = [_roughness(option) + 1e-12 for option in options]
    clipped, ranked = (np.mean(one**2) / one.mean() ** 2 for one in sizes)
    chance = 1.5 / math.sqrt(len(values)) + 4 / len(values)
    return options[bool(clipped > (1 + chance) * ranked)]


def _roughness(values: Floats) -> Floats:
    """Return how far each value is from its nearer neighbour and its running median.

    Neither distance is moved by a step of level.
    """
    padded = np.pad(values, 1, mode="reflect")
    nearer = np.minimum(abs(values - padded[:-2]), abs(values - padded[2:]))
    return np.asarray(nearer + abs(values - median_filter(values, 5, mode="mirror")))
