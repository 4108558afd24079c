"""Score each window by how unlike the others it is, at every width.

The distance to the nearest window that does not overlap is that of a discord (Keogh, Lin and Fu,
2005), here to a fixed number of centres so that the time is linear. Dividing it by the neighbour's
own distance is the idea of the local outlier factor (Breunig et al., 2000). Summing curves from
several views follows DualRefKNN, a submission to the TSB-AD benchmark.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Array, Floats32, Integers
from undula.base.kernels.parallel import parallel_map
from undula.detect.anomalies.neighbours import Points, nearest
from undula.detect.anomalies.rows import ScaledRow
from undula.detect.anomalies.views import BLOCKS, Views, statistic_units, views_of
from undula.detect.quantiles import median, quantile
from undula.detect.windows import MOST_SAMPLED, RESOLUTION, SECTIONS, spread, usable_starts

WIDTHS = tuple(BLOCKS << doublings for doublings in range(6))
SHORTEST = 6 * BLOCKS  # The shortest row that is scored by windows: six of the narrowest.
OVERLAP = 4  # A window starts every quarter of its width. Each such quarter is a "cell".
CLEAN_SHARE = 0.8  # At least this share of a row is taken to be normal.
_LEAST_SPREAD = 0.14  # Added to the spread of each distance, which in a regular row is near zero.


class WidthScores(NamedTuple):
    """The scores at one width, for each cell: the mean and least of the windows that cover it."""

    cell: int
    mean: Floats32
    least: Floats32


def widths_for(length: int) -> list[int]:
    """Return the widths of which a row holds enough windows to compare, narrowest first."""
    return [width for width in WIDTHS if SHORTEST * width <= BLOCKS * length]


def window_scores(
    row: ScaledRow,
    reference: ScaledRow | None,
    gate: float,
    n_jobs: int | None,
    *,
    is_coarse: bool = False,
) -> list[WidthScores]:
    """Score a row against itself or a reference, at each width that they allow, narrowest first.

    The scores are in units of `gate`. A coarse search takes every other width, and only statistics.
    """
    widths = widths_for(len((reference or row).values))[:: 1 + is_coarse][::-1]
    by_width = parallel_map(
        lambda width: _width_scores(row, reference, width, is_coarse),
        widths,
        n_jobs,
        "Anomaly scores",
    )
    return [
        WidthScores(one.cell, one.mean / gate, one.least / gate) for one in by_width[::-1] if one
    ]


def pooled(by_width: list[WidthScores], length: int) -> Floats32:
    """Return for each sample the root mean square, over the widths, of its mean score.

    The divisor is one more than the number of widths, since a mean of few is noisier.
    """
    total, cell = np.zeros(1, dtype=np.float32), length
    for at_width in by_width[::-1]:
        total = total.repeat(-(-cell // at_width.cell))[: len(at_width.mean)] + at_width.mean**2
        cell = at_width.cell
    return np.sqrt(total / (1 + len(by_width))).repeat(cell)[:length]


def _width_scores(
    row: ScaledRow, reference: ScaledRow | None, width: int, is_coarse: bool
) -> WidthScores | None:
    usual, cell = reference or row, width // OVERLAP
    usable = usable_starts(usual.missing, width)
    if len(usable) + width <= SHORTEST * width // BLOCKS:
        return None
    known = _one_per_cell(usable, cell)
    asked = _one_per_cell(usable_starts(row.missing, width), cell) if reference else known
    if not len(asked):
        return None
    curves = _curves(usual, usable, known, (row, asked) if reference else None, width, is_coarse)
    scores = np.zeros(len(asked), dtype=np.float32)
    for curve, least_spread in curves:
        own = curve[: len(known)]
        scores += np.maximum(curve[-len(asked) :] - median(own), 0) / (own.std() + least_spread)
    return _by_cell(scores / len(curves), asked // cell, cell, len(row.values))


def _one_per_cell(starts: Integers, cell: int) -> Integers:
    """Keep the first start in each cell. In the last cell keep the last, to reach the end."""
    kept = starts[np.diff(starts // cell, prepend=-1) > 0]
    kept[-1:] = starts[-1:]
    return kept


def _curves(
    usual: ScaledRow,
    usable: Integers,
    known: Integers,
    new: tuple[ScaledRow, Integers] | None,
    width: int,
    is_coarse: bool,
) -> list[tuple[Array, float]]:
    """Return four kinds of distance, each with the least spread to standardise it by.

    Each has a value for the `known` windows of the usual row, and then for any `new` ones.
    """
    centre_starts = spread(usable, min(64 * width, MOST_SAMPLED), at_random=True)
    centres = views_of(usual.soft_clipped, centre_starts, width)
    queries, starts, apart = views_of(usual.soft_clipped, known, width), known, width
    units = statistic_units(queries.statistics, usual)
    # A slow row visits few levels, so it is no surprise when it reaches a somewhat new one.
    offsets = np.abs(queries.statistics[0] - median(queries.statistics[0]))
    values_spread = _LEAST_SPREAD * (1 + 4 * min(1, quantile(offsets, 0.75)))
    if new:
        # A drifting reference is closer to its own next windows than to new data, so skip those.
        apart = max(width, int(usable[-1] - usable[0]) // OVERLAP)
        added = views_of(new[0].soft_clipped, new[1], width)
        queries = Views(*map(np.hstack, zip(queries, added, strict=True)))
        starts = np.concatenate([known, usable[-1] + apart + new[1]])
    # A centre's own distances are taken from the query that starts beside it.
    own_queries = np.minimum(
        known.searchsorted(centre_starts - width // OVERLAP // 2), len(known) - 1
    )

    def search(asked: Floats32, among: Floats32) -> tuple[Array, Array]:
        """Return the distance to the nearest clean centre, and the local outlier ratio."""
        points, others = Points(asked, starts), Points(among, centre_starts)
        distance, centre, typical = nearest(points, others, apart, SECTIONS)
        local = distance / (
            distance[own_queries][centre] + median(distance[own_queries]) / 2 + RESOLUTION
        )
        # Anomalies that repeat are each other's neighbours, so the oddest centres are set aside.
        is_clean = typical[own_queries] <= quantile(typical[own_queries], CLEAN_SHARE)
        if len(again := np.flatnonzero(~is_clean[centre])):
            farther = nearest(points.chosen(again), others.chosen(is_clean), apart).distance
            distance[again] = np.where(farther < np.inf, farther, distance[again])
        return distance, local

    statistics = nearest(
        Points(queries.statistics / units, starts),
        Points(centres.statistics / units, centre_starts),
        apart,
        SECTIONS,
    ).typical
    if is_coarse:
        return [(statistics, 3 * _LEAST_SPREAD)]
    values, _ = search(queries.values, centres.values)
    shape, local = search(queries.shape, centres.shape)
    return [
        (statistics, 3 * _LEAST_SPREAD),
        (values, values_spread),
        (shape, _LEAST_SPREAD),
        (local, _LEAST_SPREAD),
    ]


def _by_cell(scores: Array, first_cells: Integers, cell: int, length: int) -> WidthScores:
    """Hand each window's score to the cells that it covers. A cell with no window scores 0."""
    count = -(-length // cell)
    covering = np.full((OVERLAP, count), np.inf, dtype=np.float32)
    for nth in range(OVERLAP):
        covering[nth, first_cells + nth] = scores
    if length % cell:  # The last window reaches into a cell that is cut short.
        covering[:, -1] = covering[:, -2]
    is_covered = covering < np.inf
    windows = is_covered.sum(axis=0, dtype=np.float32)
    mean = covering.sum(axis=0, where=is_covered) / np.maximum(1, windows)
    return WidthScores(cell, mean, np.where(windows, covering.min(axis=0), 0))
