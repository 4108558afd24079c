"""The ways of looking at a channel, and how far a window lies from the usual ones in each."""

import math
from typing import Literal, NamedTuple

import numpy as np

from undula.base.arrays import Booleans, Floats, Integers
from undula.detect.neighbours import Windows, nearest_by_group
from undula.detect.windows import block_means, shapes, spread

_WIDTHS = (4, 8, 16, 32, 64, 128, 256, 512, 1024)
_WINDOWS_NEEDED = 8  # Side by side: among fewer, no window is usual enough to make another odd.
LEAST_LENGTH = _WIDTHS[0] * _WINDOWS_NEEDED

# Fixed counts keep the time linear in the length, and the memory flat.
_COORDINATES = 16
_ROUGHNESS_COORDINATES = 4  # Sizes of steps are noisy, and need longer means.
_CENTRES = 1024
_GROUPS = 16
_QUERIES_AT_ONCE = 4096
# Below these shares of the channel's deviation and of its mean step, a window counts as flat.
_FLAT_SHAPE = 0.05
_FLAT_ROUGHNESS = 0.3
# Differences this small in each coordinate are never remarkable, however regular the series.
_SLIGHT = 0.02
_WANDER = 0.2


class View(NamedTuple):
    """Windows of one width: their values, their shape alone, or the size of their steps."""

    width: int
    aspect: Literal["values", "shape", "roughness"]


class Channel(NamedTuple):
    """A channel's values, the sizes of its steps, and its gaps."""

    values: Floats
    steps: Floats
    missing: Booleans


def views_for(length: int) -> list[View]:
    """List the views of which a series of `length` samples holds enough windows."""
    widths = [width for width in _WIDTHS if _WINDOWS_NEEDED * width <= length]
    return [
        *(View(width, "values") for width in widths),
        *(View(width, "shape") for width in widths[1:]),
        *(View(width, "roughness") for width in widths[2:]),
    ]


def least_spread(view: View, centres: Windows) -> float:
    """Return the smallest unit in which a view's distances may be counted."""
    # A slow series visits few levels, so it is no surprise when it reaches a somewhat new one.
    wander = _WANDER * float(centres.vectors.mean(axis=0).std()) if view.aspect == "values" else 0
    return max(_SLIGHT, wander) * math.sqrt(_coordinates(view))


def centres_of(channel: Channel, starts: Integers, view: View) -> Windows:
    """Return the sample of a channel's windows that stands for what is usual."""
    return _windows(channel, spread(starts, _CENTRES), view)


def distances(
    channel: Channel, starts: Integers, view: View, centres: Windows, apart: int
) -> Floats:
    """Return each window's root mean square distance to its nearest centre in each group.

    One like window can hide an anomaly from a single nearest neighbour, but only from one group.
    """
    squares = np.empty(len(starts))
    groups = min(_GROUPS, len(centres.starts) // _WINDOWS_NEEDED)
    for first in range(0, len(starts), _QUERIES_AT_ONCE):
        span = slice(first, first + _QUERIES_AT_ONCE)
        queries = _windows(channel, starts[span], view)
        squares[span] = nearest_by_group(queries, centres, groups, apart).distances.mean(axis=0)
    return np.sqrt(squares)


def _coordinates(view: View) -> int:
    return min(view.width, _ROUGHNESS_COORDINATES if view.aspect == "roughness" else _COORDINATES)


def _windows(channel: Channel, starts: Integers, view: View) -> Windows:
    if view.aspect == "roughness":
        means = block_means(channel.steps, starts, view.width, _coordinates(view))
        return Windows(np.log((means + _FLAT_ROUGHNESS).astype(np.float32)), starts)
    means = block_means(channel.values, starts, view.width, _coordinates(view))
    vectors = shapes(means, _FLAT_SHAPE) if view.aspect == "shape" else means.astype(np.float32)
    return Windows(vectors, starts)
