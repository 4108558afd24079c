"""Check points and get them ready to be measured."""

import math
from typing import Any

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.errors import InputError
from undula.base.kernels.kernel import kernel, step
from undula.convert import as_numbers

# Squares of numbers near 2^400 leave room both to be summed and to be 1e-280 times as large.
_LARGEST_EXPONENT = 400
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, as in Fibonacci hashing.


def as_points(points: Any) -> Floats:
    """Check a cloud and return it as float64 points x axes."""
    array = as_numbers(points, "the points")
    if array.ndim != 2 or not array.shape[1]:
        raise InputError(
            f"Expected points x axes, but got shape {array.shape}. To turn a series into points, "
            "use embed(x, dimension, delay)."
        )
    if not np.isfinite(array).all():
        point = np.isfinite(array).all(axis=1).argmin()
        raise InputError(f"Point {point} has a coordinate that is missing or infinite.")
    return array


@kernel
def rescaled(points: Floats) -> tuple[Floats, int]:
    """Multiply by a power of two, which is exact, so that squared distances fit in a float.

    Return the result and that power's exponent. The points are contiguous.
    """
    largest, scaled = 0.0, np.empty(points.shape)
    for value in points.flat:
        largest = max(largest, abs(value))
    exponent = _LARGEST_EXPONENT - math.frexp(largest)[1]
    # In two halves, because the whole factor may itself be too large for a float.
    first, second = math.ldexp(1.0, exponent // 2), math.ldexp(1.0, exponent - exponent // 2)
    for point in range(len(points)):
        for axis in range(points.shape[1]):
            scaled[point, axis] = points[point, axis] * first * second
    return scaled, exponent


@kernel
def rows_of(points: Floats, rows: Integers) -> Floats:
    """Return `points[rows]`, which numba is slow to compile."""
    taken = np.empty((len(rows), points.shape[1]))
    for point in range(len(rows)):
        for axis in range(points.shape[1]):
            taken[point, axis] = points[rows[point], axis]
    return taken


@kernel
def distinct_rows(points: Floats) -> Integers:
    """Return the first row of each distinct point. Quantised sensors repeat many.

    Repeats are found by a hash table. It may keep points that differ only as 0 and -0: no harm.
    """
    size, dimension = points.shape
    slots, rows, count = np.empty(2 * size, np.int64), np.empty(size, np.int64), 0
    slots.fill(-1)
    for row in range(size):
        mixed = np.uint64(0)
        for axis in range(dimension):
            mixed = (mixed ^ np.float64(points[row, axis]).view(np.uint64)) * _MIXER
            mixed ^= mixed >> np.uint64(32)
        slot = np.int64((mixed * _MIXER >> np.uint64(32)) * np.uint64(len(slots)) >> np.uint64(32))
        while slots[slot] >= 0 and not _are_equal(points, row, slots[slot]):
            slot = slot + 1 if slot + 1 < len(slots) else np.int64(0)
        if slots[slot] < 0:
            slots[slot] = rows[count] = row
            count += 1
    return rows[:count]


@step
def _are_equal(points: Floats, one: int, other: int) -> bool:
    n_equal = 0
    for axis in range(points.shape[1]):
        n_equal += points[one, axis] == points[other, axis]
    return bool(n_equal == points.shape[1])
