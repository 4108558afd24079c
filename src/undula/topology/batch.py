"""The nine summaries of many short series in one kernel, so that threads seldom wait for Python."""

import math

import numpy as np

from undula.base.arrays import Floats
from undula.base.data.scaling import standardised
from undula.base.kernels.kernel import kernel
from undula.base.limits import memory
from undula.topology.delay import Delay, information_minimum
from undula.topology.dimension import unfolding_dimension
from undula.topology.summaries import NAMES, add_summaries
from undula.topology.vietoris_rips.components import split_graph
from undula.topology.vietoris_rips.metrics import euclidean_space
from undula.topology.vietoris_rips.neighbourhood import neighbourhood_graph
from undula.topology.vietoris_rips.reduction import check_loop_fits, find_deaths


def loop_summaries(rows: Floats, dimension: int | None, delay: Delay) -> Floats:
    """Return `summarise(loops(row))` for each row of a contiguous table, with no thinning."""
    table = np.zeros((len(rows), len(NAMES)))
    lag, is_first = (0, True) if delay == "first-minimum" else (int(delay or 0), False)
    n_bytes = _fill(rows, standardised(rows), int(dimension or 0), lag, is_first, memory(), table)
    check_loop_fits(n_bytes, rows.shape[1])
    return table


@kernel
def _fill(
    rows: Floats,
    unit_rows: Floats,
    dimension: int,
    delay: int,
    is_first: bool,
    memory: int,
    table: Floats,
) -> int:
    """Choose a dimension or delay that is 0. Return 0, or the bytes that one row would need."""
    for row in range(len(rows)):
        lag = delay or information_minimum(rows[row], is_first)
        n_axes = dimension or unfolding_dimension(unit_rows[row], lag, dimension)
        points = np.empty((max(0, rows.shape[1] - (n_axes - 1) * lag), n_axes))
        for point in range(len(points)):
            for axis in range(n_axes):
                points[point, axis] = rows[row, point + axis * lag]
        if len(points):
            space, _, exponent = euclidean_space(points)
            joins, births = split_graph(neighbourhood_graph(space), space.cloud.size)
            deaths, _, n_bytes = find_deaths(space, joins, births, np.inf, memory)
            if n_bytes:
                return n_bytes
            bars, count = np.empty((len(deaths), 2)), 0
            for loop in range(len(deaths)):
                bars[count, 0] = math.ldexp(math.sqrt(births.lengths[loop]), -exponent)
                bars[count, 1] = math.ldexp(math.sqrt(deaths[loop]), -exponent)
                count += bars[count, 0] < bars[count, 1]
            add_summaries(bars[:count], table[row])
    return 0
