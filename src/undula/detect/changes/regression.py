"""The cost of a segment, as a regression of each value on time and on the values before it.

The terms in time are a level, a slope and a bend. Those in earlier values are the last two, and two
exponentially weighted means, which follow slow noise as in Corsi's (2009) autoregression. A segment
takes only the terms that pay. It uses no value outside itself, so a step at its edge costs nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernels.kernel import inline_step, step, vector_kernel
from undula.base.kernels.lanes import load, store

# The terms in order: three in time, four in earlier values, and then the value itself.
_TIME_TERMS, _TERMS = 3, 8
_MEMORIES = 5, 25  # In samples, of the two weighted means.
# A row's usual variance counts as so many samples of each segment, so that a short one cannot gain
# by being calm by chance.
_PRIOR_SAMPLES = 4
_GAP_SPAN = 2.5  # Three values that span so many usual steps lie across a gap.


class Model(NamedTuple):
    """One row as the regression takes it.

    Attributes
    ----------
    values, times : ndarray
        The known values, at unit variance, and their times.
    places : ndarray
        Their positions, in usual steps. A longer step is a gap.
    variance : float
        The usual variance of its noise.
    floor : float
        What is added to each segment's variance, so that none gains without limit.
    start_weight : float
        How much each of a segment's first two values counts, whose earlier values are made up.
    """

    values: Floats
    times: Floats
    places: Floats
    variance: float
    floor: float
    start_weight: float = 1.0

    @property
    def n_forecast(self) -> int:
        """How many values count: all but those whose last two lie across a gap."""
        return len(self.values) - int(np.sum(self.places[2:] - self.places[:-2] >= _GAP_SPAN))


def segment_costs(model: Model, edges: Integers, origins: Integers) -> Floats:
    """Return twice the negative log-likelihood of the values between each edge and its origin.

    A segment is read outwards from its origin, forwards or backwards. Those that share an origin
    are read in one pass.
    """
    order, costs = np.lexsort((abs(edges - origins), origins)), np.empty(len(edges))
    _fill_costs(model, edges, origins, order, np.empty((3, _TERMS, _TERMS)), costs)
    return costs


def whole_variance(model: Model) -> float:
    """Return about the variance that the regression leaves in a row, taken as one segment."""
    (cost,) = segment_costs(model, np.array([0]), np.array([len(model.values)]))
    cost += _PRIOR_SAMPLES * math.log(model.variance + model.floor)
    return math.exp(cost / (model.n_forecast - 1 + _PRIOR_SAMPLES))


def start_weight(values: Floats) -> float:
    """Return the weight at which a segment's first values cost no more than any others.

    They are forecast as if the row had stood still before them. That is far off in a row that
    swings quickly, by a factor that follows from its autoregression of order two.
    """
    centred = values - values.mean()
    spread = centred @ centred + 1e-300
    first, second = (centred[lag:] @ centred[:-lag] / spread for lag in (1, 2))
    partial = (second - first**2) / (1 - first**2)
    excess = (1 - first) * (1 - partial) / ((1 + first) * (1 + partial))
    return float(min(1, (1 + 8 / math.sqrt(len(values))) / excess))


@vector_kernel
def _fill_costs(
    model: Model, edges: Integers, origins: Integers, order: Integers, work: Floats, costs: Floats
) -> None:
    values, times, places = model.values, model.times, model.places
    products, terms = work[0], work[1, 0]
    origin, direction, first, n_read = -1, 0, 0, 0
    near = far = quick = slow = 0.0
    for index in order:
        wanted = 1 if edges[index] >= origins[index] else -1
        if origins[index] != origin or wanted != direction:
            origin, direction, n_read = origins[index], wanted, 0
            first = origin - (direction < 0)
            near = far = quick = slow = 0.0
            for row in range(_TERMS):
                for column in range(_TERMS):
                    products[row, column] = 0.0
        while n_read < abs(edges[index] - origin):
            at = first + direction * n_read
            # Measured from the origin, the sums keep their precision however long the series is.
            value, time = values[at] - values[first], times[at] - times[first]
            # No earlier value gives the slope, so a smooth row is not charged for it.
            if n_read == 1:
                far = -value
            span = abs(places[at] - places[at - direction * min(n_read, 2)])
            if span < _GAP_SPAN:
                terms[0], terms[1], terms[2], terms[3] = 1.0, time, time * time, near
                terms[4], terms[5], terms[6], terms[7] = far, quick, slow, value
                _add_products(terms, model.start_weight if n_read < 2 else 1.0, products)
            n_read += 1
            near, far = value, near
            quick += (value - quick) / min(n_read, _MEMORIES[0])
            slow += (value - slow) / min(n_read, _MEMORIES[1])
        costs[index] = _least_cost(products, model.variance, model.floor, work[2], work[1])


@inline_step
def _add_products(terms: Floats, weight: float, products: Floats) -> None:
    lanes = load(terms, 0, _TERMS) * weight
    for row in range(_TERMS):
        store(products, row * _TERMS, load(products, row * _TERMS, _TERMS) + lanes * terms[row])


@step
def _least_cost(
    products: Floats, variance: float, floor: float, by_time: Floats, by_both: Floats
) -> float:
    """Try the first few terms in time with the first few in earlier values, and keep the best.

    A term in time is charged by Schwarz's criterion and Akaike's, and any other by Akaike's alone.
    """
    count = products[0, 0]
    if count < 2:
        return 0.0
    freedom = count - 1 + _PRIOR_SAMPLES
    # Charges multiply the variance, so that one logarithm serves all the fits.
    for_lag, for_time = math.exp(2 / freedom), math.exp((2 + math.log(count)) / freedom)
    least, time_charge = np.inf, 1.0
    for degree in range(min(_TIME_TERMS, int(count + 1) // 3 + (count < 3))):
        _eliminate(by_time if degree else products, degree, products, by_time)
        fit, charge, used = by_time, time_charge, degree
        for lags in range(min(_TERMS - _TIME_TERMS, int(count + 1) // 2 - degree)):
            term = _TIME_TERMS + lags - 1
            # A mean is there to follow drift. Against it, its weight could be great, and the cost
            # would then hang on the few values that start it.
            if lags > 2 and fit[term, -1] <= 0:
                continue
            if lags:
                _eliminate(fit, term, products, by_both)
                fit, charge, used = by_both, charge * for_lag, used + 1
            squares = max(fit[-1, -1], 0.0) + _PRIOR_SAMPLES * variance
            least = min(least, charge * (squares / (freedom - used) + floor))
        time_charge *= for_time
    return float(freedom * math.log(least) - _PRIOR_SAMPLES * math.log(variance + floor))


@inline_step
def _eliminate(source: Floats, term: int, products: Floats, result: Floats) -> None:
    """Take one term out of the products of those after it.

    The ridge allows for a redundant term. It stays near the rounding error, since it leaves that
    share of a long walk's variance unexplained, which cutting the walk would then seem to save.
    """
    pivot = abs(source[term, term]) + 1e-14 * products[term, term] + 1e-300
    lanes = load(source, term * _TERMS, _TERMS) * (1 / pivot)
    for row in range(term + 1, _TERMS):
        store(result, row * _TERMS, load(source, row * _TERMS, _TERMS) - lanes * source[term, row])
