"""Yield, in order, the edges that touch a cocycle's active vertices.

Only the edges up to a *horizon* are queued. When they run out, the horizon moves on and every
active vertex is scanned again. The step doubles each time, and is cut back whenever one vertex
would queue too many, so a loop's cost follows its own size at any scale. A vertex's *shell* is the
set of vertices whose edge to it lies between the current edge and the horizon.
"""

from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Integers
from undula.base.kernels.kernel import inline_step, kernel, step
from undula.base.kernels.lanes import count_bits, filled, lowest_bit, store, where
from undula.topology.cloud import (
    BLOCK,
    GROUP,
    WHOLE_BLOCK,
    Cloud,
    block_of,
    lane_of,
    points_in,
)
from undula.topology.vietoris_rips.cocycle import (
    END_GROUP,
    FIRST_GROUP,
    VERTEX,
    Cocycle,
    free_row,
    has_marks,
)
from undula.topology.vietoris_rips.edges import LAST_PAIR, Edge, is_before, pair_of
from undula.topology.vietoris_rips.queue import EdgeQueue, earliest, empty_queue, push, queued, room
from undula.topology.vietoris_rips.space import (
    Space,
    compare_boxes,
    key_of,
    keys_to_block,
    length_between,
)

# The entries of `Frontier.window`. The last is the length at which a loop paused.
_HORIZON, _STEP, REACHED = range(3)

_FIRST_STEP = 0.15
"""As a share of the birth edge's length."""
_MOST_EDGES = 24
"""How many edges one scan may queue. That many cost about as much as to scan again."""
_UNROLL = 3
_TOP_BIT = -(2**63)


class Frontier(NamedTuple):
    """The edges between the one being visited and the horizon."""

    queue: EdgeQueue
    window: Floats
    scanned: Integers
    """The bit set of the vertices whose edges are queued."""
    shell_lengths: Floats
    shell_vertices: Integers
    """The edges that one scan has found, before they are queued."""


@kernel
def empty_frontier(cloud: Cloud, capacity: int) -> Frontier:
    """Make a frontier that can queue `capacity` edges."""
    return Frontier(
        queue=empty_queue(capacity),
        window=np.empty(3),
        scanned=np.empty(len(cloud.blocks), np.int64),
        shell_lengths=np.empty(cloud.size),
        shell_vertices=np.empty(cloud.size + _UNROLL, np.int64),
    )


@kernel
def restart_at(frontier: Frontier, length: float, step_size: float) -> None:
    """Forget all queued edges, so that the next `refill` queues those from a length on."""
    frontier.window[_HORIZON], frontier.window[_STEP] = np.nextafter(length, 0.0), step_size
    frontier.queue.pairs[0] = 0


@inline_step
def open_window(frontier: Frontier, length: float, step_size: float) -> None:
    """Forget all queued edges, and set the horizon one step past `length`."""
    frontier.window[_HORIZON], frontier.window[_STEP] = length + step_size, step_size
    frontier.queue.pairs[0] = 0
    for block in range(len(frontier.scanned)):
        frontier.scanned[block] = 0


@inline_step
def start_at(frontier: Frontier, birth: Edge) -> None:
    """Open the first window of a new cocycle."""
    open_window(frontier, birth.length, max(birth.length * _FIRST_STEP, 1e-300))


@inline_step
def refill(space: Space, cocycle: Cocycle, frontier: Frontier) -> bool:
    """Move the horizon on until a queued edge is within it. Return False if out of room."""
    queue, window = frontier.queue, frontier.window
    while not queued(queue) or earliest(queue).length > window[_HORIZON]:
        since = Edge(window[_HORIZON], LAST_PAIR)
        open_window(frontier, since.length, 2 * window[_STEP])
        for place in range(cocycle.pool[0], 0, -1):
            row = cocycle.pool[place]
            if not has_marks(cocycle, row):  # Adding another cocycle has cancelled them.
                free_row(cocycle, place)
            elif not scan(space, cocycle, frontier, row, since):
                return False
    return True


@step
def scan(space: Space, cocycle: Cocycle, frontier: Frontier, row: int, since: Edge) -> bool:
    """Set a row's ball to its edges before `since`, and queue the rest up to the horizon.

    Return False if the queue has no room.
    """
    cloud, vertex, ball = space.cloud, cocycle.rows[row, VERTEX], cocycle.balls[row]
    horizon = frontier.window[_HORIZON]
    first_key, last_key = key_of(space, since.length), key_of(space, horizon)
    frontier.scanned[block_of(vertex)] |= 1 << lane_of(vertex)
    first_group, end_group, count = len(cloud.boxes), 0, 0
    for group in range(len(cloud.boxes)):
        inside, reached = compare_boxes(space, vertex, group, first_key, last_key)
        store(ball, group * GROUP, where(inside, filled(np.int64(WHOLE_BLOCK), GROUP), 0))
        if reached:
            first_group, end_group = min(first_group, group), group + 1
        crossed = reached & ~inside
        while crossed:
            block = group * GROUP + lowest_bit(crossed)
            crossed &= crossed - 1
            keys = keys_to_block(space, vertex, block)
            ball[block] = keys < first_key
            # An edge to a vertex that has been scanned is in the queue already.
            shell = (keys <= last_key) & ~ball[block] & ~frontier.scanned[block]
            shell = (shell | (keys == first_key)) & points_in(cloud, block)
            count = _list_shell(frontier.shell_vertices, count, block, shell)
    count = _measure_shell(space, frontier, vertex, count, since, ball)
    ball[block_of(vertex)] &= ~(1 << lane_of(vertex))
    last_block = len(cloud.blocks) - 1
    ball[last_block] &= points_in(cloud, last_block)
    cocycle.rows[row, FIRST_GROUP], cocycle.rows[row, END_GROUP] = first_group, end_group

    if count > _MOST_EDGES:
        horizon = _lower_horizon(frontier, count, since.length)
    if count > room(frontier.queue):
        return False
    for index in range(count):
        if frontier.shell_lengths[index] <= horizon:
            pair = pair_of(vertex, frontier.shell_vertices[index])
            push(frontier.queue, frontier.shell_lengths[index], pair)
    return True


@inline_step
def _list_shell(vertices: Integers, count: int, block: int, shell: int) -> int:
    """List a block's vertices in `shell` after `count` others, and count them all."""
    stop: int = count + count_bits(shell)
    while True:
        # Writing a few past the last costs less than a branch that cannot be predicted.
        for _ in range(_UNROLL):
            vertices[np.uint64(count)] = block * BLOCK + lowest_bit(shell | _TOP_BIT)
            shell &= shell - 1
            count += 1
        if count >= stop:
            return stop


@inline_step
def _measure_shell(
    space: Space, frontier: Frontier, vertex: int, count: int, since: Edge, ball: Integers
) -> int:
    """Measure the edges that keys could not place. Keep and count those that are to be queued."""
    kept = 0
    for index in range(count):
        other = frontier.shell_vertices[index]
        edge = Edge(length_between(space, vertex, other), pair_of(vertex, other))
        is_in_ball = is_before(edge, since)
        ball[block_of(other)] |= is_in_ball << lane_of(other)
        is_new = ~(frontier.scanned[block_of(other)] >> lane_of(other) | is_in_ball) & 1
        frontier.shell_lengths[kept], frontier.shell_vertices[kept] = edge.length, other
        kept += is_new & (edge.length <= frontier.window[_HORIZON])
    return kept


@inline_step
def _lower_horizon(frontier: Frontier, count: int, length: float) -> float:
    """Lower the horizon to keep about half the allowed edges of the shell, and at least one."""
    shortest, longest = np.inf, 0.0
    for index in range(count):
        shortest = min(shortest, frontier.shell_lengths[index])
        longest = max(longest, frontier.shell_lengths[index])
    horizon = shortest + (longest - shortest) * (_MOST_EDGES / (2 * count))
    frontier.window[_HORIZON] = horizon
    frontier.window[_STEP] = max(horizon - length, frontier.window[_STEP] / 4) / 2
    return horizon
