"""Fifty summaries of a signal's sublevel diagram (valleys), and fifty of its superlevel (peaks)."""

import math
from typing import NamedTuple

import numpy as np

from undula.base.arrays import Floats, Floats32
from undula.base.kernels.kernel import kernel, step
from undula.base.kernels.lane_maths import (
    FOLDED,
    TILE,
    add_folded,
    aligned_zeros,
    is_positive,
    square_root,
    take_folded,
)
from undula.base.kernels.lanes import filled, larger, load, smaller, store
from undula.topology.sublevel_sets import Pairing, bar_samples, cancel_inner_swings, pair_remaining

LEVELS = 10
LONGEST = 5
CAPS = 7
LEAST_CAP = 2.0**-5
# Signals come at unit scale, where shorter bars are rounding errors on a flat stretch.
LEAST_LIFETIME = 1e-4

SUMMARY_NAMES = [
    *("log_count", "log_total_lifetime", "entropy", "norm", "typical_lifetime"),
    *("mean_birth", "mean_death", "midpoint_deviation"),
    *(f"betti{level}" for level in range(LEVELS)),
    *(f"tents{level}" for level in range(LEVELS)),
    *(f"capped_count{cap}" for cap in range(CAPS)),
    *(f"bar{rank}_{end}" for rank in range(LONGEST) for end in ("lifetime", "birth", "death")),
]
# Where each group of summaries begins. All before the longest bars come from sums over the bars.
BETTI = 8
TENTS = BETTI + LEVELS
CAPPED = TENTS + LEVELS
BARS = CAPPED + CAPS


class Bars(NamedTuple):
    """One diagram's bars, with room to pad them to whole tiles, and partial sums over them."""

    births: Floats32
    deaths: Floats32
    sums: Floats32

    @classmethod
    def sized_for(cls, pairing: Pairing) -> "Bars":
        """Allocate for as many bars as a pairing holds."""
        room = len(pairing.lows) + TILE
        return cls(aligned_zeros(room), aligned_zeros(room), aligned_zeros(BARS * FOLDED))


def bar_shares(values: Floats, levels: Floats32, amounts: Floats) -> Floats:
    """Attribute an amount for each of the 2 x `SUMMARY_NAMES` to the samples of one signal.

    An amount goes to the bars in proportion to their part in its summary, and a bar's share goes to
    its two extrema. A summary in which no bar has a part counts evenly over the samples.
    """
    shares = np.zeros(len(values))
    for signal, heights, side in zip((values, -values), both_sides(levels), amounts, strict=True):
        lows, highs = bar_samples(signal)
        births, deaths = signal[lows], signal[highs]
        lifetimes = deaths - births
        tents = np.minimum(heights[:, None] - births, deaths - heights[:, None]).clip(0)
        capped = np.minimum(lifetimes / (LEAST_CAP * 2.0 ** np.arange(CAPS))[:, None], 1)
        longest = np.zeros((LONGEST, len(lifetimes)))
        ranking = np.argsort(-lifetimes, kind="stable")[:LONGEST]
        longest[np.arange(len(ranking)), ranking] = 1
        parts = np.vstack([*[lifetimes] * BETTI, tents > 0, tents, capped, longest.repeat(3, 0)])
        totals = parts.sum(axis=1)
        halves = side / np.where(totals > 0, totals, 1) @ parts / 2
        shares += np.bincount(np.append(lows, highs), np.tile(halves, 2), len(values))
        shares += side[totals == 0].sum() / len(values)
    return shares


def both_sides(levels: Floats32) -> Floats32:
    """Pair each row of rising heights with those of the negative signal."""
    return np.stack([levels, -levels[..., ::-1]], axis=-2)


@kernel
def summarise_peaks(
    signal: Floats32,
    gain: float,
    levels: Floats32,
    weight: float,
    pairing: Pairing,
    bars: Bars,
    summaries: Floats32,
) -> None:
    """Summarise the sublevel diagrams of `gain * signal` and of its negative.

    `levels` holds `LEVELS` heights for `both_sides`, and each bar counts as `weight` bars.
    `summaries` starts as 2 x `SUMMARY_NAMES` zeros.
    """
    inner, remaining = cancel_inner_swings(signal, pairing)
    for side in range(2):
        sign = 1.0 - 2.0 * side
        paired = pair_remaining(signal, sign, inner, remaining, pairing)
        count = _gather(signal, sign * gain, paired, pairing, bars)
        if count:
            _keep_longest(bars, count, summaries[side])
            _add_up(bars, count, levels[side])
            _finish(bars.sums, count, weight, summaries[side])


@step
def _gather(signal: Floats32, gain: float, paired: int, pairing: Pairing, bars: Bars) -> int:
    """List and count the bars longer than `LEAST_LIFETIME`, padded with bars of zero length."""
    count, at = 0, np.uint64
    for bar in range(paired):
        one = signal[at(pairing.lows[bar])] * np.float32(gain)
        other = signal[at(pairing.highs[bar])] * np.float32(gain)
        bars.births[at(count)], bars.deaths[at(count)] = min(one, other), max(one, other)
        count += abs(other - one) > np.float32(LEAST_LIFETIME)
    store(bars.births, count, filled(np.float32(0.0), TILE))
    store(bars.deaths, count, filled(np.float32(0.0), TILE))
    return count


@step
def _keep_longest(bars: Bars, count: int, summary: Floats32) -> None:
    """Insert bars by lifetime, last first, because the longest tend to be paired last."""
    last = BARS + 3 * (LONGEST - 1)
    for bar in range(count - 1, -1, -1):
        birth, death = bars.births[np.uint64(bar)], bars.deaths[np.uint64(bar)]
        # Quantised series have many equal lifetimes, which rounding alone must not reorder.
        lifetime = death - birth - np.float32(LEAST_LIFETIME)
        if lifetime > summary[last]:
            slot = last
            while slot > BARS and lifetime > summary[slot - 3]:
                for field in range(slot, slot + 3):
                    summary[field] = summary[field - 3]
                slot -= 3
            summary[slot], summary[slot + 1], summary[slot + 2] = death - birth, birth, death


@step
def _add_up(bars: Bars, count: int, levels: Floats32) -> None:
    """Add each bar's term to the sum behind each summary."""
    sums = bars.sums
    # Midpoints are relative to the last bar's, which avoids cancellation in their variance.
    origin = (bars.births[count - 1] + bars.deaths[count - 1]) / 2
    for first in range(0, count, TILE):
        birth, death = load(bars.births, first, TILE), load(bars.deaths, first, TILE)
        lifetime, midpoint = death - birth, (birth + death) * 0.5 - origin
        add_folded(sums, 0, lifetime, 1.0)
        add_folded(sums, 1, square_root(lifetime), 1.0)
        add_folded(sums, 2, lifetime, lifetime)
        add_folded(sums, 3, lifetime, birth)
        add_folded(sums, 4, lifetime, midpoint)
        add_folded(sums, 5, lifetime, midpoint * midpoint)
        for level in range(LEVELS):
            # A level often equals a value of the signal, so raise it slightly to break the tie.
            height = levels[level] + np.float32(LEAST_LIFETIME)
            tent = larger(smaller(height - birth, death - height), 0.0)
            add_folded(sums, BETTI + level, is_positive(tent), 1.0)
            add_folded(sums, TENTS + level, tent, 1.0)
        for cap in range(CAPS):
            capped = smaller(lifetime * (1 / (LEAST_CAP * (1 << cap))), 1.0)
            add_folded(sums, CAPPED + cap, capped, 1.0)


@step
def _finish(sums: Floats32, count: int, weight: float, summary: Floats32) -> None:
    """Turn the sums into summaries, with each bar counting as `weight` bars."""
    total, roots = take_folded(sums, 0), take_folded(sums, 1)
    squares, births = take_folded(sums, 2), take_folded(sums, 3)
    midpoint = take_folded(sums, 4) / total
    spread = take_folded(sums, 5) / total - midpoint * midpoint
    summary[0] = math.log(1.0 + weight * count)
    summary[1] = math.log(1.0 + weight * total)
    # Renyi's entropy of order 1/2 needs no logarithm for each bar, as Shannon's would.
    summary[2] = math.log(weight * roots * roots / total)
    summary[3] = math.sqrt(weight * squares)
    summary[4] = (roots / count) * (roots / count)
    summary[5] = births / total
    summary[6] = (births + squares) / total
    summary[7] = math.sqrt(max(spread, np.float32(0)))
    for index in range(BETTI, BARS):
        summary[index] = math.sqrt(weight * take_folded(sums, index))
