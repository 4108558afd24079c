"""The lengths of edges, from coordinates or from a matrix: exact, and as cached keys.

A *key* is a length cut to 16 bits, in the same order as the lengths. Nearly every question that
persistence asks is which of a block's points are nearer than something. Keys answer it in a few
instructions, and only those that tie are measured exactly.

Lengths from coordinates are squared. A matrix is laid out as a `Cloud` whose axis i holds the
lengths from point i.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from undula.base.arrays import Array, Floats
from undula.base.kernels.kernel import inline_step, kernel, step
from undula.base.kernels.lane_maths import multiply_add
from undula.base.kernels.lanes import (
    Lanes,
    LanesType,
    as_lanes,
    filled,
    instruction,
    least,
    load,
    lowest_bit,
    store,
)
from undula.topology.cloud import (
    BLOCK,
    GROUP,
    Cloud,
    block_of,
    box_distances,
    box_sides,
    distances,
    first_bits,
    lane_of,
)
from undula.topology.vietoris_rips.edges import Edge, is_before, pair_of

LAST_KEY = 2**15 - 1
# A key keeps 10 bits of the mantissa and 6 of the exponent: 32 octaves to each side of a middle.
_DROPPED_BITS = 42
_LANES_PER_PASS = 16  # More would not fit in AVX2's registers.
# The cache has from 2^11 lines, which stay near the processor, to 2^18, which take 32 MB. With few
# axes, a line is quicker to work out again than to fetch from memory.
_SLOT_BITS_BY_AXES = (18, 11, 11, 11, 11, 12, 15, 18)
_MOST_CACHED_GROUPS = 8  # The lines to any more would crowd out those to the blocks.


class Space(NamedTuple):
    """Points, and a direct-mapped cache of lines: the keys from one point to a block or a group."""

    cloud: Cloud
    points: Floats
    """The same coordinates, as point x axis. A matrix has no axes."""
    middle: int
    """The bias that is subtracted from the leading bits of a length to make its key."""
    tags: Array
    """The line that each slot holds, or -1."""
    keys: Array


@kernel
def space_of(cloud: Cloud, points: Floats, typical: float) -> Space:
    """Give a cloud an empty cache, whose keys are centred on a typical length.

    So an outlier does not cost the other keys their resolution. Out of range, keys saturate.
    """
    middle = int(np.float64(typical).view(np.int64)) >> _DROPPED_BITS
    n_lines = cloud.size * (len(cloud.blocks) + len(cloud.boxes))
    most_bits = _SLOT_BITS_BY_AXES[min(points.shape[1], len(_SLOT_BITS_BY_AXES) - 1)]
    n_slots = 1 << min(math.frexp(float(n_lines))[1], most_bits)
    tags, keys = np.full(n_slots, -1, np.int32), np.empty(n_slots * BLOCK, np.int16)
    return Space(cloud, points, middle, tags, keys)


@inline_step
def is_matrix(space: Space) -> bool:
    """Tell whether lengths are looked up, and not worked out."""
    return not space.points.shape[1]


@inline_step
def length_between(space: Space, one: int, other: int) -> float:
    """Measure one edge, by the same operations as `lengths_to_block`."""
    if is_matrix(space):
        return float(space.cloud.blocks[block_of(other), one, lane_of(other)])
    n_axes, total = space.points.shape[1], filled(0.0, 1)
    for axis in range(n_axes):
        gap = load(space.points, other * n_axes + axis, 1) - load(
            space.points, one * n_axes + axis, 1
        )
        total = multiply_add(gap, gap, total)
    return float(least(total))


@inline_step
def lengths_to_block(space: Space, point: int, block: int) -> Lanes:
    """Measure from a point to each point of a block."""
    if is_matrix(space):
        return load(space.cloud.blocks, (block * space.cloud.size + point) * BLOCK, BLOCK)
    return distances(space.cloud, point, block)


@inline_step
def lengths_to_boxes(space: Space, point: int, group: int) -> tuple[Lanes, Lanes]:
    """Bound, from below and above, the lengths from a point to each block of a group."""
    if is_matrix(space):
        return box_sides(space.cloud, group, point)
    return box_distances(space.cloud, point, group)


@inline_step
def key_of(space: Space, length: float) -> int:
    """Cut a length to its key."""
    key = (int(np.float64(length).view(np.int64)) >> _DROPPED_BITS) - space.middle
    return min(max(key, -LAST_KEY - 1), LAST_KEY)


@inline_step
def keys_to_block(space: Space, point: int, block: int) -> Lanes:
    """Return the keys of `lengths_to_block`."""
    return load(space.keys, _find_line(space, point, block), BLOCK)


@inline_step
def compare_boxes(space: Space, point: int, group: int, inner: int, outer: int) -> tuple[int, int]:
    """Return the blocks of a group wholly below one key from a point, and those within another."""
    if len(space.cloud.boxes) > _MOST_CACHED_GROUPS:
        lows, highs = lengths_to_boxes(space, point, group)
        near, far = _keys_of(lows, space.middle), _keys_of(highs, space.middle)
    else:
        start = _find_line(space, point, len(space.cloud.blocks) + group)
        near, far = load(space.keys, start, GROUP), load(space.keys, start + GROUP, GROUP)
    return far < inner, (near <= outer) & first_bits(len(space.cloud.blocks) - group * GROUP)


@inline_step
def blocks_in_reach(space: Space, point: int, group: int, length: float) -> int:
    """Return the blocks of a group that may have a point within a length of `point`."""
    return compare_boxes(space, point, group, 0, key_of(space, length))[1]


@inline_step
def joined(space: Space, point: int, block: int, among: int, edge: Edge) -> int:
    """Return those points `among` a block's that are joined to `point` before `edge`.

    `among` must leave out the padding, which has no coordinates to measure.
    """
    keys, key = keys_to_block(space, point, block), key_of(space, edge.length)
    found: int = among & (keys < key)
    return found | joined_exactly(space, point, block, among & (keys == key), edge)


@inline_step
def joined_exactly(space: Space, point: int, block: int, among: int, edge: Edge) -> int:
    """Do as `joined`, by measuring each edge."""
    found = 0
    while among:
        lane = lowest_bit(among)
        among &= among - 1
        other = block * BLOCK + lane
        own = Edge(length_between(space, point, other), pair_of(point, other))
        found |= is_before(own, edge) << lane
    return found


@inline_step
def _find_line(space: Space, point: int, column: int) -> int:
    """Return where a line's keys start. Its column is a block or, after the blocks, a group."""
    line = point * (len(space.cloud.blocks) + len(space.cloud.boxes)) + column
    slot = line & (len(space.tags) - 1)
    if space.tags[np.uint64(slot)] != line:
        space.tags[slot] = line
        _fill_line(space, point, column, slot * BLOCK)
    return slot * BLOCK


@step
def _fill_line(space: Space, point: int, column: int, start: int) -> None:
    blocks, n_axes = space.cloud.blocks, space.cloud.blocks.shape[1]
    if column >= len(blocks):
        near, far = lengths_to_boxes(space, point, column - len(blocks))
        store(space.keys, start, _keys_of(near, space.middle))
        store(space.keys, start + GROUP, _keys_of(far, space.middle))
        return
    for part in range(0, BLOCK, _LANES_PER_PASS):
        first, lengths = column * n_axes * BLOCK + part, filled(0.0, _LANES_PER_PASS)
        if is_matrix(space):
            lengths = load(blocks, first + point * BLOCK, _LANES_PER_PASS)
        for axis in range(space.points.shape[1]):
            gap = load(blocks, first + axis * BLOCK, _LANES_PER_PASS) - least(
                load(space.points, point * n_axes + axis, 1)
            )
            lengths = multiply_add(gap, gap, lengths)
        store(space.keys, start + part, _keys_of(lengths, space.middle))


@instruction
def _keys_of(_: Any, lengths: Any, middle: Any) -> Any:
    """Do as `key_of` in every lane."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        count = lengths.width
        wide, half, short = (ir.VectorType(ir.IntType(size), count) for size in (64, 32, 16))
        bits = builder.trunc(
            builder.lshr(builder.bitcast(values[0], wide), wide([32] * count)), half
        )
        origin = as_lanes(context, builder, values[1], middle, LanesType(types.int32, count))
        keys = builder.sub(builder.lshr(bits, half([_DROPPED_BITS - 32] * count)), origin)
        for symbol, bound in ("<", half([LAST_KEY] * count)), (">", half([-LAST_KEY - 1] * count)):
            keys = builder.select(builder.icmp_signed(symbol, keys, bound), keys, bound)
        return builder.trunc(keys, short)

    return LanesType(types.int16, lengths.width)(lengths, middle), emit
