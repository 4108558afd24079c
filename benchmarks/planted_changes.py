"""What rules of `find_changes` are worth on real series, most with a planted change.

python benchmarks/planted_changes.py DATA [--only CASE ...]

The labelled sources of change_rules.py seldom hold what these rules are for. A score is the
covering, unless its case says otherwise.
"""

from functools import partial

import numpy as np
import pandas as pd
from change_rules import switched_off
from hosts import daily_returns, hosts, stations
from planted import compare, in_hosts

import undula

find = partial(undula.find_changes, n_jobs=1)


def covering(values, *changes):
    return lambda: undula.change_covering([list(changes)], find(values).indices, len(values))


def has_change(values, at, margin):
    return lambda: (abs(find(values).indices - at) <= margin).any()


@in_hosts(3000)
def differences_of_shuffled_values(host, time, rng):
    return covering(np.diff(rng.permutation(host)))


@in_hosts(600)
def a_step_beside_a_clock(host, time, rng):
    return covering(np.c_[time, host + 3 * (time >= 350)], 350)


@in_hosts(600)
def a_rise(host, time, rng):
    return covering(host + time * rng.uniform(0.005, 0.05))


@in_hosts(600)
def a_curve(host, time, rng):
    return covering(host + rng.uniform(3, 10) * np.sin(time / rng.uniform(60, 150)))


@in_hosts(600)
def a_rounded_rise(host, time, rng):
    return covering(np.round(rng.uniform(0.1, 0.4) * host + rng.uniform(0.02, 0.3) * time))


@in_hosts(600)
def skewed_values(host, time, rng):
    return covering(np.exp(host))


@in_hosts(600)
def near_copies(host, time, rng):
    return covering(rng.normal(host[:, None], 0.05, (len(host), 8)))


@in_hosts(600)
def a_bend_beside_spikes(host, time, rng):
    spikes = 30 * (rng.permutation(len(host)) < 4)
    return covering(host + abs(time - 350) / 15 + spikes, 350)


@in_hosts(600)
def stairs(host, time, rng):
    levels = np.cumsum(rng.uniform(4, 10, 15) * rng.choice([-1, 1], 15))
    return covering(host + levels[time // 40], *range(40, 600, 40))


@in_hosts(900)
def a_small_step(host, time, rng):
    """The score is the share that are placed exactly."""
    return has_change(host + rng.uniform(1, 3) * (time >= 500), 500, 0)


@in_hosts(900)
def a_step_beside_a_cyclic_channel(host, time, rng):
    cycle = rng.normal(np.sin(time / rng.uniform(2, 10)), 0.2)
    return covering(np.c_[host + rng.uniform(1, 3) * (time >= 500), cycle], 500)


@in_hosts(900)
def hum(host, time, rng):
    """Two steady tones, which are nearly harmonic."""
    angles = time * rng.uniform(0.1, 1.2)
    tones = np.sin(angles) + np.sin(angles * rng.uniform(1.98, 2.02)) / 2
    return covering(rng.uniform(0.1, 0.5) * host + tones)


@in_hosts(100)
def exact_repeats(host, time, rng):
    """One piece is played again and again, at a period that is no whole number of samples."""
    phases = np.arange(1500) / rng.uniform(10, 60) % 1
    return covering(np.interp(phases, time / len(time), host))


@in_hosts(900)
def a_stop(host, time, rng):
    still = rng.normal(host.min() - rng.uniform(0, 1), 0.05, len(host))
    return covering(np.r_[host, still], len(host))


@in_hosts(200)
def a_jump_in_compound_growth(host, time, rng):
    logs = rng.uniform(0.01, 0.03) * (time + rng.uniform(0.05, 0.3) * host)
    return covering(np.exp(logs + 0.15 * (time >= 120)), 120)


@in_hosts(900)
def a_disk_that_is_cleaned(host, time, rng):
    return covering(3000 + np.exp(host / 2).cumsum() - rng.uniform(200, 600) * (time >= 500), 500)


def shuffled_prices(data, rng):
    for returns in daily_returns(data) * 4:
        yield "prices", covering(np.exp(0.02 * rng.permutation(returns).cumsum()))


def a_stock_split(data, rng):
    for returns in daily_returns(data) * 4:
        price = np.exp(0.02 * rng.permutation(returns).cumsum())
        yield "prices", covering(price / np.repeat([1, 2], [400, 600]), 400)


def a_closure(data, rng):
    """A station all but closes for 40 days."""
    for entries in stations(data):
        is_closed = abs(np.arange(len(entries)) - 619.5) < 20
        yield "stations", covering(entries * np.where(is_closed, 0.02, 1), 600, 640)


def busier_weekends(data, rng):
    """The score is the share that are placed within two weeks."""
    for entries in stations(data):
        is_busier = (np.arange(240) >= 120) & (entries.index[60:300].dayofweek >= 5)
        yield "stations", has_change(entries[60:300] * (1 + is_busier), 120, 14)


def growing_counts(data, rng):
    """A steadily growing share of a station's entries is counted, which is no change."""
    for entries in stations(data):
        counts = rng.binomial(entries[:500].astype(int), np.geomspace(0.002, 0.06, 500))
        yield "stations", covering(pd.Series(counts, entries.index[:500]))


def a_louder_channel_beside_another_source(data, rng):
    pieces = list(hosts(data, 900))
    for (source, host), at in zip(pieces, rng.permutation(len(pieces)), strict=True):
        yield source, covering(np.c_[host * np.repeat([1, 2], [500, 400]), pieces[at][1]], 500)


def a_price_beside_another_source(data, rng):
    runs = daily_returns(data)
    for source, host in hosts(data, 900):
        returns = rng.permutation(runs[rng.integers(len(runs))])[:900]
        yield source, covering(np.c_[host, np.exp(0.02 * returns.cumsum())])


def channels_that_part(data, rng):
    """Two channels have the same piece of a host, and later two different ones."""
    pieces = list(hosts(data, 800))
    for (source, host), (_, other) in zip(pieces[::2], pieces[1::2], strict=False):
        follower = np.where(np.arange(800) < 400, host, other)
        yield source, covering(rng.normal(np.c_[host, follower], 0.3), 400)


CASES = {
    differences_of_shuffled_values: ["start-weight"],
    a_step_beside_a_clock: ["exact-rows"],
    a_rise: ["steady-slope"],
    a_curve: ["smooth-curve", "calm"],
    a_rounded_rise: ["unrounding", "one-unit-moves"],
    skewed_values: ["ranks", "forgotten-shocks"],
    near_copies: ["redundancy"],
    a_bend_beside_spikes: ["trend-spikes"],
    stairs: ["end-of-tail", "undone-shocks"],
    a_small_step: ["lone-leap", "lone-shocks"],
    a_step_beside_a_cyclic_channel: ["cycles-apart"],
    a_louder_channel_beside_another_source: ["cycles-apart"],
    a_price_beside_another_source: ["cycles-apart"],
    hum: ["tones"],
    exact_repeats: ["slipping-cycle"],
    a_stop: ["stopping-cycle"],
    a_jump_in_compound_growth: ["compound-growth"],
    a_disk_that_is_cleaned: ["cut-back"],
    shuffled_prices: ["heavy-shocks", "lone-shocks", "linear-noise", "laws"],
    a_stock_split: ["end-of-tail"],
    a_closure: ["glaring"],
    busier_weekends: ["early-spreads"],
    growing_counts: ["roots"],
    channels_that_part: ["pairs"],
}

if __name__ == "__main__":
    compare(__doc__, CASES, switched_off)
