"""A point cloud laid out for fast distance queries, with no matrix of distances.

Points are put in k-d tree order and cut into blocks of 64, so a set of points is a bit set with
one word for each block, and one pass of vector arithmetic measures a whole block. Each block has a
bounding box, and boxes are measured 16 at a time, in groups, to rule blocks in or out wholesale.

All distances here are squared. Points and boxes are measured by the same operations in the same
order, and rounding is monotone, so a box's bounds hold exactly.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernels.kernel import inline_step, kernel, step
from undula.base.kernels.lane_maths import multiply_add
from undula.base.kernels.lanes import Lanes, filled, larger, load

BLOCK = 64
GROUP = 16
WHOLE_BLOCK = -1
"""The bit set with all 64 bits."""


class Cloud(NamedTuple):
    """Points in blocks, and blocks in groups. Both are padded with entries infinitely far away."""

    size: int
    blocks: Floats
    """Coordinates, as block x axis x point."""
    boxes: Floats
    """Bounds, as group x axis x (lows, highs) x block."""


@kernel
def arrange(points: Floats) -> tuple[Cloud, Integers]:
    """Lay out contiguous points x axes as a `Cloud`. Also return the input row of each point."""
    size, dimension = points.shape
    n_blocks = -(-size // BLOCK)
    n_groups = -(-n_blocks // GROUP)
    blocks = aligned(n_blocks * dimension * BLOCK).reshape(n_blocks, dimension, BLOCK)
    boxes = aligned(n_groups * dimension * 2 * GROUP).reshape(n_groups, dimension, 2, GROUP)
    blocks.fill(np.inf)
    boxes.fill(np.inf)
    order, cloud = np.empty(size, np.int64), Cloud(size, blocks, boxes)
    _fill(points, order, np.empty(size), cloud)
    return cloud, order


@kernel
def aligned(count: int) -> Floats:
    """Return an empty array that starts on a 64-byte cache line."""
    spare = np.empty(count + 8)
    start = -np.int64(spare.ctypes.data) // 8 % 8
    return spare[start : start + count]


@inline_step
def block_of(point: int) -> int:
    """Return `point // BLOCK`, in a way that spares numba's tests for a negative number."""
    return (point >> 6) & 0xFFFF_FFFF


@inline_step
def lane_of(point: int) -> int:
    """Return `point % BLOCK` likewise."""
    return point & (BLOCK - 1)


@inline_step
def coordinate(cloud: Cloud, point: int, axis: int) -> float:
    """Return one coordinate of one point."""
    value: float = cloud.blocks[block_of(point), axis, lane_of(point)]
    return value


@inline_step
def distances(cloud: Cloud, point: int, block: int) -> Lanes:
    """Measure from a point to each point of a block."""
    dimension = cloud.blocks.shape[1]
    total = filled(0.0, BLOCK)
    for axis in range(dimension):
        others = load(cloud.blocks, (block * dimension + axis) * BLOCK, BLOCK)
        gap = others - coordinate(cloud, point, axis)
        total = multiply_add(gap, gap, total)
    return total


@inline_step
def box_sides(cloud: Cloud, group: int, axis: int) -> tuple[Lanes, Lanes]:
    """Return the low and the high bounds, on one axis, of each box of a group."""
    start = (group * cloud.boxes.shape[1] + axis) * 2 * GROUP
    return load(cloud.boxes, start, GROUP), load(cloud.boxes, start + GROUP, GROUP)


@inline_step
def box_distances(cloud: Cloud, point: int, group: int) -> tuple[Lanes, Lanes]:
    """Measure from a point to the nearest and the farthest place in each box of a group."""
    near, far = filled(0.0, GROUP), filled(0.0, GROUP)
    for axis in range(cloud.boxes.shape[1]):
        lows, highs = box_sides(cloud, group, axis)
        here = coordinate(cloud, point, axis)
        gap = larger(larger(lows - here, here - highs), 0.0)
        span = larger(here - lows, highs - here)
        near, far = multiply_add(gap, gap, near), multiply_add(span, span, far)
    return near, far


@inline_step
def first_bits(count: int) -> int:
    """Return the bit set of a word's first `count` bits; `count` may lie outside 0 to 64."""
    if count >= BLOCK:
        return WHOLE_BLOCK
    return ~(WHOLE_BLOCK << count) if count > 0 else 0


@inline_step
def points_in(cloud: Cloud, block: int) -> int:
    """Return the bit set of a block's points, without its padding."""
    return first_bits(cloud.size - block * BLOCK)


@step
def _fill(points: Floats, order: Integers, keys: Floats, cloud: Cloud) -> None:
    """Put `order` in k-d tree order, and copy the points and their boxes into the cloud."""
    size, dimension = points.shape
    for point in range(size):
        order[point] = point
    # Each level halves runs of a power of two of blocks, so no split falls within a block.
    run = BLOCK
    while run < size:
        run *= 2
    while run > BLOCK:
        for start in range(0, size - run // 2, run):
            stop = min(start + run, size)
            axis = _widest_axis(points, order, start, stop)
            for place in range(start, stop):
                keys[place] = points[order[place], axis]
            _partition(keys, order, start, stop - 1, start + run // 2)
        run //= 2

    for block in range(len(cloud.blocks)):
        count = min(BLOCK, size - block * BLOCK)
        for axis in range(dimension):
            low, high = np.inf, -np.inf
            for lane in range(count):
                value = points[order[block * BLOCK + lane], axis]
                cloud.blocks[block, axis, lane] = value
                low, high = min(low, value), max(high, value)
            cloud.boxes[block // GROUP, axis, 0, block % GROUP] = low
            cloud.boxes[block // GROUP, axis, 1, block % GROUP] = high


@step
def _widest_axis(points: Floats, order: Integers, start: int, stop: int) -> int:
    widest, best_width = 0, -1.0
    for axis in range(points.shape[1]):
        low, high = np.inf, -np.inf
        for place in range(start, stop):
            value = points[order[place], axis]
            low, high = min(low, value), max(high, value)
        if high - low > best_width:
            widest, best_width = axis, high - low
    return widest


@step
def _partition(keys: Floats, order: Integers, first: int, last: int, split: int) -> None:
    """Hoare's selection: move the smaller keys, with their entries of `order`, before `split`."""
    while first < last:
        # A scrambled position, because delay vectors often arrive in a regular order.
        pivot = keys[first + (first * 7919 + last * 104_729) % (last - first + 1)]
        left, right = first, last
        while left <= right:
            while keys[left] < pivot:
                left += 1
            while keys[right] > pivot:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                order[left], order[right] = order[right], order[left]
                left, right = left + 1, right - 1
        if right < split:
            first = left
        if split < left:
            last = right
