"""Changes in the shape of a repeating signal: windows have their neighbours in their own segment.

One look at the whole series finds its main regimes. It misses those that are brief beside the
whole or that keep coming back, so shorter and shorter parts are searched too, for plain changes.
"""

import math
from bisect import bisect
from itertools import chain, groupby
from statistics import median
from typing import NamedTuple

import numpy as np

from undula.base.parallel import parallel_map
from undula.detect.changes.cycles import Cycle
from undula.detect.changes.links import Sampling
from undula.detect.changes.search import Found
from undula.detect.changes.stretch import Effort, segment_stretch
from undula.detect.signal import Signal

_WHOLE = Effort(Sampling(2048, 8192, least_cycles=0.0), blocks=64)
# A part has little evidence to spare, and windows much shorter than a cycle would dilute it.
_PART = Effort(Sampling(256, 512, least_cycles=0.4), blocks=16)
# The shortest part holds five of the widest windows, and a few cycles on each side of a change.
_SHORTEST_PART = 420
_LEAST_CYCLES = 8
_PART_GROWTH = 3  # Doubling costs half as much again, and finds about the same.
# Within this share of its ends a part is not trusted: the one that overlaps it sees better.
_MARGINS = 8
_PLAIN = 2.0  # A strength that drift seldom reaches.
_LUCK = 0.3  # What the strongest chance sighting gains when the parts are e times as many.


class _Sighting(NamedTuple):
    """A change, and the length of the blocks among which it was placed."""

    sample: int
    strength: float
    block: int


def pattern_changes(
    signal: Signal, cycle: Cycle, sensitivity: float, count: int | None, n_jobs: int | None
) -> Found:
    """Return the changes of pattern, or the `count` strongest."""

    def search(part: tuple[int, int]) -> list[_Sighting]:
        start, length = part
        whole = length == signal.length
        effort, margin = (_WHOLE, 0) if whole else (_PART, length // _MARGINS)
        stretch = signal.between(start, start + length)
        found = segment_stretch(stretch, cycle, effort, sensitivity, count if whole else None)
        return [
            _Sighting(start + int(index), float(strength), length // effort.blocks)
            for index, strength in zip(*found, strict=True)
            if margin <= index <= length - margin
        ]

    parts = _parts(signal.length, max(_SHORTEST_PART, _LEAST_CYCLES * cycle.quickest))
    changes, *finer = parallel_map(search, parts, n_jobs, "Changes of pattern")
    # Real signals drift. Beside main regimes, a finer change must be about as plain as theirs.
    main = [change.strength for change in changes]
    needed = min(median(main), _PLAIN / sensitivity) if main else 0.0
    for _, scale in groupby(zip(parts[1:], finer, strict=True), key=lambda pair: pair[0][1]):
        by_part = [sightings for _, sightings in scale]
        chance = _reached_by_chance(by_part) / sensitivity
        for sighting in chain.from_iterable(by_part):
            _merge(changes, sighting, max(needed, chance))
    strongest = sorted(sorted(changes, key=lambda change: -change.strength)[:count])
    indices = np.array([change.sample for change in strongest], dtype=np.int64)
    return Found(indices, np.array([change.strength for change in strongest]))


def _parts(length: int, shortest: int) -> list[tuple[int, int]]:
    """List the start and length of the whole, then of half-overlapping parts, longest first."""
    parts: list[tuple[int, int]] = []
    size = shortest
    while 2 * size <= length:
        starts = np.linspace(0, length - size, -(-2 * length // size) - 1).astype(int).tolist()
        parts = [(start, size) for start in starts] + parts
        size *= _PART_GROWTH
    return [(0, length), *parts]


def _reached_by_chance(by_part: list[list[_Sighting]]) -> float:
    """Return the strength that one of many parts may reach by luck: the fewer do, the higher."""
    share = max(1, sum(map(bool, by_part))) / len(by_part)
    return 1 - _LUCK * math.log(share)


def _merge(changes: list[_Sighting], new: _Sighting, needed: float) -> None:
    """Add a change if it is new and strong enough. A much closer look moves a known one."""
    after = bisect(changes, new)
    nearby = range(max(0, after - 1), min(len(changes), after + 1))
    nearest = min(nearby, key=lambda index: abs(changes[index].sample - new.sample), default=None)
    if nearest is None or abs(changes[nearest].sample - new.sample) > 2 * new.block:
        if new.strength >= needed:
            changes.insert(after, new)
    elif 2 * new.block < changes[nearest].block:
        changes[nearest] = new._replace(strength=max(new.strength, changes[nearest].strength))
