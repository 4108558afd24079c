"""What rules of `find_anomalies` are worth on real series, most with a planted fault.

python benchmarks/planted_anomalies.py DATA [--only CASE ...]

The labelled files of anomaly_rules.py seldom hold what these rules are for. A score is the overlap
of the faults with the events that touch them, over their union, unless its case says otherwise.
"""

from functools import partial

import numpy as np
import pandas as pd
from anomaly_rules import OTHER_RULES, RULES
from hosts import hosts, stations
from planted import compare, in_hosts

import undula

find = partial(undula.find_anomalies, n_jobs=1)


def overlap(values, is_fault, **options):
    def check():
        is_found = np.zeros(len(values), bool)
        for event in find(values, **options):
            is_found[event.start : event.end] |= is_fault[event.start : event.end].any()
        return np.sum(is_found & is_fault) / np.sum(is_found | is_fault)

    return check


def has_none(values, **options):
    return lambda: not find(values, **options)


def stretches(time, rng, count, length):
    """Mark some stretches, at random places that lie apart and touch neither end."""
    places = np.sort(rng.uniform(0, 0.8 * len(time) - 2 * count * length, count))
    starts = places + 0.1 * len(time) + 2 * length * np.arange(count)
    return ((time >= starts[:, None]) & (time < starts[:, None] + length)).any(axis=0)


@in_hosts(900)
def nothing(host, time, rng):
    """The score is the share that have no event."""
    return has_none(host)


@in_hosts(900)
def a_long_shift(host, time, rng):
    is_fault = stretches(time, rng, 1, 250)
    return overlap(host + 8 * is_fault, is_fault)


@in_hosts(900)
def three_shifts(host, time, rng):
    is_fault = stretches(time, rng, 3, 40)
    return overlap(host + 8 * is_fault, is_fault)


@in_hosts(1400)
def a_long_lull(host, time, rng):
    is_fault = stretches(time, rng, 1, 300)
    return overlap(np.where(is_fault, 0.25, 1) * host, is_fault)


@in_hosts(900)
def a_brief_burst(host, time, rng):
    is_fault = stretches(time, rng, 1, 12)
    return overlap(rng.normal(host, 4 * is_fault), is_fault)


@in_hosts(900)
def close_spikes(host, time, rng):
    """The score is the share that give one event."""
    values = host + 8 * np.isin(time, 400 + rng.integers(2, 8, 6).cumsum())
    return lambda: sum(390 < one.peak < 450 for one in find(values)) == 1


@in_hosts(900)
def a_stuck_sensor(host, time, rng):
    is_fault = stretches(time, rng, 1, 30)
    return overlap(np.where(is_fault, host[is_fault.argmax()], host), is_fault)


@in_hosts(900)
def a_shift_on_a_rise(host, time, rng):
    is_fault = stretches(time, rng, 1, 100)
    return overlap(host + time / 25 + 5 * is_fault, is_fault)


@in_hosts(900)
def a_dip_where_noise_grows_with_the_level(host, time, rng):
    is_fault = abs(time - 150) < 15
    return overlap((10 + time / 5) * np.exp((host - 6 * is_fault) / 20), is_fault)


@in_hosts(500)
def a_flip_in_a_finely_sampled_series(host, time, rng):
    is_fault = stretches(time, rng, 1, 20)
    flipped = np.where(is_fault, 2 * host[is_fault].mean() - host, host)
    values = np.interp(np.arange(0, len(host), 1 / 40), time, flipped)
    return overlap(rng.normal(values, 0.1), is_fault.repeat(40))


@in_hosts(100)
def exact_repeats(host, time, rng):
    """One piece is played again and again. The score is the share that have no event."""
    return has_none(np.interp(np.arange(900) / rng.uniform(10, 60) % 1, time / len(time), host))


@in_hosts(900)
def one_of_four_sensors_strays(host, time, rng):
    """The score is the share in which it alone is named."""
    values = rng.normal(host[:, None], 0.12, (len(host), 4))
    values[400:500, 2] += rng.uniform(1, 2.5)
    return lambda: [one.channels for one in find(values) if 390 < one.peak < 510] == [(2,)]


@in_hosts(900)
def a_counter_drops_out(host, time, rng):
    """The score is the share that are reported as one fall."""
    values = (3000 + np.exp(host / 2).cumsum()) * (abs(time - 501) > 1)
    return lambda: [one.direction for one in find(values) if 480 < one.peak < 520] == ["down"]


@in_hosts(1400)
def a_fault_in_most_of_a_series(host, time, rng):
    is_fault = time[700:] >= 800
    return overlap(host[700:] + 8 * is_fault, is_fault, reference=host[:700])


@in_hosts(1400)
def lasting_noise(host, time, rng):
    is_fault = time[700:] >= 1000
    return overlap(rng.normal(host[700:], 0.7 * is_fault), is_fault, reference=host[:700])


@in_hosts(1400)
def a_fall_from_a_shared_rise(host, time, rng):
    values, is_fault = host + time / 20, time[700:] >= 1200
    return overlap(values[700:] - 15 * is_fault, is_fault, reference=values[:700])


@in_hosts(1400)
def a_spike_in_a_short_series(host, time, rng):
    """The score is the share for which about the true value is expected."""
    true = host[rng.integers(1100, 1350) :][:30]
    found = partial(find, true + 6 * (time[:30] == 15), reference=host[:1000])
    return lambda: any(one.peak == 15 and abs(one.expected - true[15]) < 0.5 for one in found())


def a_nightly_job(data, rng):
    """A week of rows, five minutes apart. The score is the share of jobs that are no event."""

    def check(values):
        is_job = values.index[[one.peak for one in find(values)]].hour.isin([1, 2, 3, 4])
        return max(0, 1 - is_job.sum() / 7)

    stamps = pd.date_range("2024-01-01", periods=7 * 288, freq="5min")
    for source, host in hosts(data, len(stamps)):
        yield source, partial(check, pd.Series(host + 10 * (stamps.hour // 2 == 1), stamps))


def coarse_rounding(data, rng):
    """Entries are scaled to a few units of one decimal place, which should raise no event."""
    for entries in stations(data):
        values = 20 + rng.uniform(0.02, 0.15) * entries[20:140] / entries.mean()
        yield "stations", has_none(values.round(1))


def a_lasting_drop(data, rng):
    for entries in stations(data):
        is_fault = np.arange(50) >= 15
        values = entries[260:310] / (1 + is_fault)
        yield "stations", overlap(values, is_fault, reference=entries[:260])


def month_end_peaks(data, rng):
    """The score is the share of the peaks that are no event."""

    def check(values):
        peaks = [one.peak for one in find(values)]
        return 1 - values.index[peaks].is_month_end.sum() / 12

    for entries in stations(data):
        yield "stations", partial(check, entries[:365] * (1 + entries.index[:365].is_month_end))


def a_drop_in_steep_growth(data, rng):
    for entries in stations(data):
        is_fault = np.arange(60) == 59
        values = entries[250:310] * np.geomspace(1, 8, 60) * (1 - 0.3 * is_fault)
        yield "stations", overlap(values, is_fault, last=1)


CASES = {
    nothing: ["linear noise", "edges", "excursions"],
    a_long_shift: ["excursions"],
    three_shifts: ["excursions"],
    a_long_lull: ["excursions of spread"],
    a_brief_burst: ["bursts", "mending"],
    close_spikes: ["bursts"],
    a_stuck_sensor: ["stuck"],
    a_shift_on_a_rise: ["drift"],
    a_dip_where_noise_grows_with_the_level: ["laws of noise"],
    a_flip_in_a_finely_sampled_series: ["long cycles"],
    exact_repeats: ["repeats"],
    one_of_four_sensors_strays: ["relations", "blame"],
    a_counter_drops_out: ["dropouts"],
    a_fault_in_most_of_a_series: ["healthy part"],
    lasting_noise: ["joining"],
    a_fall_from_a_shared_rise: ["shared drift"],
    a_spike_in_a_short_series: ["in phase"],
    a_nightly_job: ["habits"],
    coarse_rounding: ["last place"],
    a_lasting_drop: ["far days"],
    month_end_peaks: ["days of the month"],
    a_drop_in_steep_growth: ["trends"],
}

if __name__ == "__main__":
    compare(__doc__, CASES, (RULES | OTHER_RULES).get)
