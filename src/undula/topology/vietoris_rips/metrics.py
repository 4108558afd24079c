"""Turn points and a metric, or a matrix of distances, into a `Space`."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.errors import InputError
from undula.base.kernels.kernel import kernel
from undula.base.limits import check_memory
from undula.convert import as_numbers
from undula.topology.cloud import BLOCK, GROUP, Cloud, arrange
from undula.topology.points import as_points, distinct_rows, rescaled, rows_of
from undula.topology.vietoris_rips.queue import empty_queue, pop, push, queued
from undula.topology.vietoris_rips.space import Space, space_of

Metric = str | Callable[[Floats, Floats], float] | None

MAX_POINTS = 200_000
_ROUNDING = 1e-6  # As a share of the longest distance: a matrix may have been made in float32.
_BYTES_PER_DISTANCE = 32  # The matrix, and the copies that checking and laying it out make.
_LANDMARKS = 16  # Sampled to find a typical length, and to order a matrix's points spatially.


class Measured(NamedTuple):
    """A space, the row of the input that each of its points was, and the scale of its lengths."""

    space: Space
    rows: Integers
    exponent: int
    longest: float = math.inf
    """The longest finite distance, in the input's units. A longer edge stands for an absent one."""

    @property
    def is_squared(self) -> bool:
        """Whether the space's lengths are the squares of distances."""
        return bool(self.space.points.size)

    def as_scales(self, lengths: Floats) -> Floats:
        """Turn the space's lengths into the input's units."""
        return np.ldexp(np.sqrt(lengths) if self.is_squared else lengths, -self.exponent)

    def length_beyond(self, scale: float) -> float:
        """Return a length just beyond those of the edges up to a scale."""
        with np.errstate(over="ignore"):
            length = np.ldexp(scale, self.exponent) * (1 + 2.0**-48)
            return float(length * length if self.is_squared else length)


def measure(points: Any, metric: Metric) -> Measured | None:
    """Check the input of `rips`, and lay it out unless it has no points."""
    if metric == "precomputed":
        matrix = _dense(points) if hasattr(points, "tocoo") else as_numbers(points, "the distances")
        if matrix.ndim != 2 or len(matrix) != matrix.shape[1]:
            raise InputError(
                f"Expected a square matrix of distances, but got shape {matrix.shape}. "
                "scipy.spatial.distance.squareform makes one from what pdist returns."
            )
        _check_room(len(matrix))
        return _from_matrix(matrix) if len(matrix) else None
    if hasattr(points, "tocoo") and points.shape[0] == points.shape[-1]:
        raise InputError(
            "This matrix is sparse and square. Pass metric='precomputed' if it holds distances, or "
            "convert it with .toarray() if its rows are points."
        )
    cloud = as_points(points)
    if metric is None and _looks_like_distances(cloud):
        raise InputError(
            "This is square and symmetric, with a zero diagonal. Pass metric='precomputed' if it "
            "holds distances, or metric='euclidean' if its rows are points."
        )
    if not len(cloud):
        return None
    if metric in (None, "euclidean"):
        return _from_points(cloud)
    _check_room(len(cloud))
    return _from_matrix(_distance_matrix(cloud, metric))


def _from_points(points: Floats) -> Measured:
    space, rows, exponent = euclidean_space(np.require(points, requirements=["C", "W", "A"]))
    if len(rows) > MAX_POINTS:
        raise InputError(
            f"Exact persistence takes up to {MAX_POINTS:,} distinct points, not {len(rows):,}. "
            "TopologicalFeatures thins larger clouds."
        )
    return Measured(space, rows, exponent)


@kernel
def euclidean_space(points: Floats) -> tuple[Space, Integers, int]:
    """Lay out the distinct points of a contiguous cloud. Return the fields of `Measured`."""
    scaled, exponent = rescaled(points)
    distinct = distinct_rows(scaled)
    cloud, rows = arrange(rows_of(scaled, distinct))
    for point in range(len(rows)):
        rows[point] = distinct[rows[point]]
    scaled = rows_of(scaled, rows)
    # The median length between landmarks is a typical one. The queue serves to sort them.
    lengths, stride = empty_queue(_LANDMARKS), -(-len(rows) // _LANDMARKS)
    for point in range(stride, len(rows), stride):
        length = 0.0
        for axis in range(scaled.shape[1]):
            length += (scaled[point, axis] - scaled[point - stride, axis]) ** 2
        push(lengths, length, point)
    typical = 0.0
    for _ in range(min(queued(lengths), queued(lengths) // 2 + 1)):
        typical = pop(lengths).length
    return space_of(cloud, scaled, typical), rows, exponent


def _from_matrix(matrix: Floats) -> Measured:
    if fault := _fault_of(matrix):
        raise InputError(f"These are not distances: {fault}.")
    size, longest = len(matrix), _longest(matrix)
    exponent = -math.frexp(longest)[1]

    def lengths_of(part: Floats) -> Floats:
        """Scale to under 1, with 2 for infinity. Adding zero turns -0.0 into 0.0."""
        return np.asarray(np.clip(np.ldexp(part, exponent), 0, 2) + 0.0)

    samples = np.ascontiguousarray(lengths_of(matrix[:, :: -(-size // _LANDMARKS)]))
    order = arrange(samples)[1]
    blocks = np.full((-(-size // BLOCK), size, BLOCK), np.inf)
    boxes = np.full((-(-len(blocks) // GROUP), size, 2, GROUP), np.inf)
    for block, members in enumerate(np.split(order, range(BLOCK, size, BLOCK))):
        lengths = lengths_of(np.maximum(matrix[members].T, matrix[:, members]))
        lengths[members, range(len(members))] = 0
        blocks[block, :, : len(members)] = lengths = lengths[order]
        boxes[block // GROUP, :, :, block % GROUP].T[:] = lengths.min(axis=1), lengths.max(axis=1)
    typical = float(np.median(samples[samples > 0])) if samples.any() else 0.0
    space = space_of(Cloud(size, blocks, boxes), np.empty((size, 0)), typical)
    return Measured(space, order, exponent, longest)


def _dense(sparse: Any) -> Floats:
    """Take each entry of a sparse matrix for an edge, and each absent one for none."""
    _check_room(max(sparse.shape))
    entries, matrix = sparse.tocoo(), np.full(sparse.shape, np.inf)
    if matrix.shape != (len(matrix),) * 2:
        return matrix
    np.fill_diagonal(matrix, 0)
    # One triangle will do. If both are given, the second line leaves each as it was.
    matrix[entries.col, entries.row] = entries.data
    matrix[entries.row, entries.col] = entries.data
    return matrix


def _distance_matrix(points: Floats, metric: Metric) -> Floats:
    from scipy.spatial.distance import pdist, squareform

    try:
        matrix = np.asarray(squareform(pdist(points, metric)))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"metric={metric!r} cannot measure these points: {str(error).rstrip('.')}. It may be "
            "'precomputed', or anything that scipy.spatial.distance.pdist takes."
        ) from error
    if not np.isfinite(matrix).all():
        one, other = np.argwhere(~np.isfinite(matrix))[0]
        raise InputError(
            f"metric={metric!r} gives {matrix[one, other]} between points {one} and {other}: it "
            "is not defined for them, or it overflows."
        )
    return matrix


def _looks_like_distances(points: Floats) -> bool:
    """Tell whether points could be a matrix of distances. All zeros mean the same either way."""
    return len(points) == points.shape[1] and bool(points.any()) and not _fault_of(points)


def _fault_of(matrix: Floats) -> str | None:
    """Say why a square matrix is not a distance matrix, within rounding, or return None."""
    slack = _ROUNDING * _longest(matrix)
    with np.errstate(invalid="ignore", over="ignore"):
        faults = {
            "is missing": np.isnan(matrix),
            "is negative": matrix < -slack,
            "is on the diagonal, and is not zero": np.diag(matrix.diagonal() > slack),
            "is unlike its mirror image": matrix - matrix.T > slack,
        }
    for fault, is_faulty in faults.items():
        if is_faulty.any():
            row, column = divmod(is_faulty.argmax(), len(matrix))
            return f"the entry from point {row} to point {column} {fault}"
    return None


def _longest(matrix: Floats) -> float:
    return float(matrix.max(where=np.isfinite(matrix), initial=0.0))


def _check_room(size: int) -> None:
    check_memory(
        _BYTES_PER_DISTANCE * size**2,
        f"A matrix of the distances between {size:,} points",
        "Pass fewer, or pass coordinates with the Euclidean metric, which needs no matrix.",
    )
