"""How often `find_changes` is right on ordinary series that are easy to get wrong."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import butter, lfilter

from undula import change_covering, find_changes

pytestmark = pytest.mark.filterwarnings("ignore::undula.Note")


def answers(make, runs=10):
    return [find_changes(make(np.random.default_rng(seed))) for seed in range(runs)]


def slow(rng, length, coefficient=0.9):
    return lfilter([1], [1, -coefficient], rng.normal(size=length + 200))[200:]


def step(rng, length, at, size):
    return rng.normal(size=length) + size * (np.arange(length) >= at)


def glitched(values, places, size):
    values[places] = size
    return values


def one_of_200(rng):
    values = rng.normal(size=(300, 200))
    values[170:, 123] += 10
    return values


def seldom_logged(rng):
    values = rng.normal(size=(2000, 4))
    values[:, 2] = np.where(np.arange(2000) % 50, np.nan, step(rng, 2000, 1200, 10))
    return values


def season_halves(rng):
    quarters = np.arange(152)
    swing = np.where(quarters < 90, 1, 0.5) * np.array([-0.25, 0.05, 0.25, -0.05])[quarters % 4]
    return 0.45 + swing + rng.normal(0, 0.025, 152)


def counter(rng):
    return rng.poisson(np.where(np.arange(1500) < 700, 50, 65)).cumsum()


def uneven_line(rng):
    years = np.r_[1750:1950:10, 1950:2021]
    return pd.DataFrame({"year": years, "level": (years - 1750) / 50 + rng.normal(0, 0.02, 91)})


def growth(rng):
    return 100 * 80 ** (np.arange(730) / 730) * rng.normal(1, 0.03, 730)


def growth_with_a_halved_day(rng):
    return growth(rng) * np.where(np.arange(730) == 100, 0.5, 1)


def bearing(rng):
    """Hum at the shaft's rate and its harmonics, with a slight wow, beside a resonance."""
    turns = np.cumsum(1 + 2e-4 * slow(rng, 20_000, 0.99)) / 400.7
    hum = sum(size * np.sin(2 * np.pi * order * turns) for order, size in [(1, 0.4), (35, 1)])
    return hum + 0.2 * lfilter([1], [1, -1.6, 0.9], rng.normal(size=20_000))


def resonance(rng, length):
    return lfilter([1], [1, -1.98 * np.cos(rng.uniform(0.3, 1.5)), 0.98], slow(rng, length, 0))


def price(rng, length):
    return 100 * np.exp(rng.normal(0, 0.02, length).cumsum())


def growing_shop(rng):
    days = np.arange(400)
    sales = rng.poisson(200 * np.exp(0.003 * days) * (days % 7 < 5)) / (1 + (days >= 252))
    return pd.Series(sales, pd.date_range("2023-01-02", periods=400))


def uneven_heartbeats(rng):
    time = np.arange(-100, 200)
    beat = sum(
        size * np.exp(-(((time - at) / width) ** 2))
        for size, at, width in [(0.15, -50, 10), (1, 0, 4), (-0.3, 9, 4), (0.3, 70, 20)]
    )
    moments = np.isin(np.arange(4000), rng.integers(150, 330, 30).cumsum())
    return np.convolve(moments, beat, "same") + 0.005 * slow(rng, 4000)


def uneven_regimes(rng, count, length):
    """Return levels that alternate between 0 and 1, and where they change."""
    lengths = (length // 2 + rng.exponential(length / 2, count)).astype(int)
    return (np.arange(count) % 2.0).repeat(lengths), lengths.cumsum()[:-1]


# What makes a series, where it changes and to within how many samples, and in which channel.
CHANGED = {
    "six points": (lambda rng: step(rng, 6, 3, 40) / 10, 3, 0, 0),
    "two glitches": (lambda rng: glitched(step(rng, 1000, 500, 2), [250, 750], 300), 500, 5, 0),
    "65535 near a step": (lambda rng: glitched(step(rng, 1000, 500, 2), 470, 65535), 500, 5, 0),
    "one of 200 channels": (one_of_200, 170, 1, 123),
    "a channel that is seldom logged": (seldom_logged, 1200, 0, 2),
    "a small step in one of 50": (
        lambda rng: rng.normal(size=(600, 50)) + 2 * np.outer(np.arange(600) >= 250, np.eye(50)[7]),
        250,
        5,
        7,
    ),
    "a season that halves": (season_halves, 90, 1, 0),
    "noise that doubles under a cycle": (
        lambda rng: rng.normal(np.sin(np.arange(1000) / 5), np.repeat([0.05, 0.1], 500)),
        500,
        40,
        0,
    ),
    "noise that grows under a long square wave": (
        lambda rng: rng.normal(np.arange(3000) % 26 < 13, np.repeat([0.01, 0.1], 1500)),
        1500,
        90,
        0,
    ),
    "a sawtooth that stops": (
        lambda rng: rng.normal(np.arange(3000) % 100 / 100 * (np.arange(3000) < 1500), 0.03),
        1500,
        25,
        0,
    ),
    "a period that changes, with weekends missing": (
        lambda rng: glitched(
            rng.normal(np.sin(np.repeat([0.27, 0.2], 500).cumsum()), 0.2),
            np.arange(1000) % 7 > 4,
            np.nan,
        ),
        500,
        30,
        0,
    ),
    "a growing shop that halves": (growing_shop, 252, 0, 0),
    "a price that falls by a third": (
        lambda rng: price(rng, 2000) * np.repeat([3, 2], 1000),
        1000,
        0,
        0,
    ),
    "a walk with heavy tails that grows wilder": (
        lambda rng: np.cumsum(rng.standard_t(5, 2000) * np.repeat([1, 3], 1000)),
        1000,
        30,
        0,
    ),
    "growth that speeds up": (
        lambda rng: np.exp(rng.normal(np.repeat([0.001, 0.003], 500).cumsum(), 0.02)),
        500,
        30,
        0,
    ),
    "a step on a line with noise in proportion": (
        lambda rng: rng.normal(1, 0.03, 1000) * np.r_[100:250:500j, 310:460:500j],
        500,
        3,
        0,
    ),
    "a step in a square wave": (
        lambda rng: rng.normal((np.arange(3000) % 50 < 25) + np.arange(3000) // 1500 / 2, 0.03),
        1500,
        25,
        0,
    ),
    "a sawtooth that turns over": (
        lambda rng: rng.normal((np.arange(2000) % 25 - 12) * np.repeat([1, -1], 1000)),
        1000,
        25,
        0,
    ),
    "a step under pulses": (
        lambda rng: rng.normal((np.arange(3000) % 50 < 5) + np.arange(3000) // 1500 / 2, 0.03),
        1500,
        25,
        0,
    ),
    "a step in drifting noise": (
        lambda rng: step(rng, 1000, 500, 6) + slow(rng, 1000) / 3,
        500,
        1,
        0,
    ),
    "a ramp that starts": (lambda rng: rng.normal(np.arange(-500, 500).clip(0) / 30), 500, 100, 0),
    "readings that are held": (lambda rng: step(rng, 200, 120, 4).repeat(5), 600, 0, 0),
    "a step within a gap": (
        lambda rng: glitched(step(rng, 1000, 600, 3), slice(550, 600), np.nan),
        600,
        3,
        0,
    ),
    "a disk that is cleaned up": (
        lambda rng: 3000 + rng.exponential(size=2000).cumsum() - np.repeat([0, 800], [1200, 800]),
        1200,
        0,
        0,
    ),
    "an offset in one of five sensors of a slow cycle": (
        lambda rng: rng.normal(
            3 * np.sin(np.arange(2000) / 50)[:, None]
            + 2 * np.outer(np.arange(2000) >= 1200, np.eye(5)[2]),
            0.1,
        ),
        1200,
        0,
        2,
    ),
    "a counter": (counter, 700, 5, 0),
    "a counter with resets": (lambda rng: counter(rng) % 20_000, 700, 5, 0),
}
UNCHANGED = {
    "a line on uneven stamps": uneven_line,
    "growth": growth,
    "growth with a halved day": growth_with_a_halved_day,
    "wind near north": lambda rng: (345 + 4 * slow(rng, 1500)) % 360,
    "a steady bearing": bearing,
    "slow noise under white": lambda rng: 0.2 * slow(rng, 1500, 0.98) + rng.normal(size=1500),
    "smooth noise": lambda rng: lfilter([1], np.poly([0.7] * 3), rng.normal(size=400))[200:],
    "brief smooth noise": lambda rng: lfilter([1], np.poly([0.7] * 3), slow(rng, 230, 0))[200:],
    "slow noise with heavy tails": lambda rng: lfilter([1], [1, -0.9], rng.standard_t(3, 3000)),
    "a walk with heavy tails": lambda rng: rng.standard_t(5, 1500).cumsum(),
    "a walk of Laplace steps": lambda rng: rng.laplace(size=1000).cumsum(),
    "a rounded rise": lambda rng: rng.normal(np.arange(1000) * 0.003, 0.02).round(1),
    "rare counts": lambda rng: rng.poisson(0.2, 300),
    "log-normal slow noise": lambda rng: np.exp(0.4 * slow(rng, 1000)),
    "a period that is nearly whole": lambda rng: rng.normal(
        np.sin(2 * np.pi * np.arange(3000) / rng.uniform(7.001, 7.004)), 0.05
    ),
    "two tones that are nearly harmonic": lambda rng: rng.normal(
        [1, 0.5] @ np.sin(2 * np.pi * np.arange(3000) / [[20], [6.7]]), 0.2
    ),
    "two channels of nearly one period": lambda rng: rng.normal(
        np.sin(np.arange(2000)[:, None] / [4, rng.uniform(4.005, 4.1)]), 0.1
    ),
    "one reading in two units": lambda rng: slow(rng, 1000)[:, None] * [1, 1.8] + [0, 32],
    "counts that fade": lambda rng: rng.poisson(300 * np.exp(-np.arange(400) / 100)),
    "counts that grow": lambda rng: rng.poisson(10 * np.exp(np.arange(400) / 100)),
    "an exact curve": lambda rng: rng.uniform(1.005, 1.02) ** np.arange(600),
    "a line with gaps": lambda rng: glitched(
        rng.normal(np.arange(400), 10), rng.random(400) < 0.3, np.nan
    ),
    "a sharp resonance": lambda rng: resonance(rng, 2000),
    "twice summed noise": lambda rng: rng.normal(size=1000).cumsum().cumsum(),
    "counts on a line": lambda rng: rng.poisson(np.linspace(10, 200, 1000)),
    "weekends on a line": lambda rng: (
        np.linspace(100, 400, 1000) * (1 + (np.arange(1000) % 7 < 5)) * rng.normal(1, 0.05, 1000)
    ),
    "differenced noise": lambda rng: np.diff(rng.normal(size=10_000)),
    "band-passed noise": lambda rng: lfilter(*butter(2, [0.1, 0.6], "band"), slow(rng, 10_000, 0)),
    "rounding errors": lambda rng: (
        (np.arange(1000) * 0.1 + rng.uniform(1, 9)) - np.arange(1000) * 0.1
    ),
    "a parabola": lambda rng: rng.normal(4 * np.linspace(-1, 1, 1000) ** 2),
    "a slow cycle, once": lambda rng: rng.normal(np.sin(np.arange(1000) / 150), 0.4),
    "a slow cycle, thrice": lambda rng: rng.normal(np.sin(np.arange(3000) / 150), 0.4),
}
OF_ANY_LENGTH = {
    "white": lambda rng, length: rng.normal(size=length),
    "slow": slow,
    "square wave": lambda rng, length: np.sign(
        np.sin(1 + np.linspace(0, rng.uniform(19, 25), length))
    ),
    "noisy square wave": lambda rng, length: rng.normal(
        np.sign(np.sin(rng.uniform(0, 7) + np.linspace(0, rng.uniform(22, 25), length))), 0.05
    ),
    "channels": lambda rng, length: np.column_stack([slow(rng, length, a) for a in (0, 0.5, 0.9)]),
}


@pytest.mark.parametrize("name", CHANGED)
def test_the_one_change_is_found_with_its_channel(name):
    make, index, margin, channel = CHANGED[name]
    right = [
        len(found) == 1
        and abs(found[0].index - index) <= margin
        and found[0].channels == (channel,)
        for found in answers(make)
    ]
    assert sum(right) >= 9


@pytest.mark.parametrize("name", UNCHANGED)
def test_what_is_ordinary_for_its_kind_is_no_change(name):
    assert sum(map(bool, answers(UNCHANGED[name]))) <= 1


@pytest.mark.parametrize("name", OF_ANY_LENGTH)
def test_short_unchanged_series_seldom_get_a_change(name):
    found = answers(lambda rng: OF_ANY_LENGTH[name](rng, rng.integers(10, 100)), runs=100)
    assert sum(map(bool, found)) <= 5


@pytest.mark.parametrize("length", [60, 600, 6000])
@pytest.mark.parametrize("levels", [[0, 1, 2, 3, 4, 5], [0, 1, 0, 1, 0, 1]], ids=str)
def test_every_large_step_is_found(levels, length):
    edges = length * np.array([0, 4, 7, 15, 18, 25, 30]) // 30
    found = answers(lambda rng: rng.normal(20 * np.repeat(levels, np.diff(edges))))
    assert [one.indices.tolist() for one in found].count(edges[1:-1].tolist()) >= 9


def test_a_split_stands_apart_from_the_heavy_tails_of_a_price():
    def make(rng):
        return np.exp(rng.standard_t(4, 1000).cumsum() / 100) * np.repeat([2, 1], 500)

    assert [one.indices[one.strengths.argmax()] for one in answers(make)] == [500] * 10


@pytest.mark.parametrize("coefficient", [0.5, 0.9])
def test_stairs_are_not_taken_for_a_walk_with_heavy_tails(coefficient):
    def make(rng):
        return 15 * rng.choice([-1, 1], 10).cumsum().repeat(30) + slow(rng, 300, coefficient)

    assert [one.indices.tolist() for one in answers(make)].count([*range(30, 300, 30)]) >= 9


@pytest.mark.parametrize(
    ("lag", "noise", "length"), [(0, 1 / 1.5, 150), (0, 0.4, 60), (0.9, 0.01, 200)]
)
def test_levels_that_recur_are_all_found(lag, noise, length):
    coverings = []
    for rng in map(np.random.default_rng, range(10)):
        levels, changes = uneven_regimes(rng, 16, length)
        found = find_changes(rng.normal(lfilter([1 - lag], [1, -lag], levels), noise))
        coverings.append(change_covering(changes.tolist(), found.indices, len(levels)))
    assert np.sum(np.array(coverings) > 0.8) >= 9


@pytest.mark.parametrize("coefficient", [0, 0.5])
def test_steps_of_many_sizes_that_lie_close_together_are_all_found(coefficient):
    def make(rng):
        moves = rng.uniform(5, 25, 24) * rng.choice([-1, 1], 24)
        return moves.cumsum().repeat(25) + slow(rng, 600, coefficient)

    coverings = [change_covering([*range(25, 600, 25)], one.indices, 600) for one in answers(make)]
    assert np.sum(np.array(coverings) > 0.9) >= 9


def test_a_lone_step_in_slow_noise_is_not_taken_for_a_heavy_tail():
    found = answers(lambda rng: slow(rng, 1000) + 7 * (np.arange(1000) >= 500), runs=40)
    assert [len(one) for one in found].count(1) >= 36


def test_a_square_wave_that_slips_against_the_clock_has_no_change():
    def make(rng):
        period = rng.integers(5, 40) + rng.uniform(-0.02, 0.02)
        return rng.normal(np.arange(1000) / period % 1 < 0.5, 0.01)

    assert sum(map(bool, answers(make, runs=20))) <= 1


def test_a_walk_that_climbs_faster_has_changed_its_slope_and_not_its_volatility():
    def make(rng):
        return rng.normal(np.repeat([0.05, 0.2], [1400, 600]), 0.06).cumsum().round(1)

    assert [[change.measure for change in one] for one in answers(make)].count(["slope"]) >= 9


@pytest.mark.parametrize("length", [150, 2000])
def test_a_step_in_an_exact_rounded_ramp_is_the_only_change(length):
    values = np.round(5 + 0.1 * np.arange(length), 1) + 3 * (np.arange(length) >= 0.6 * length)
    assert find_changes(values).indices.tolist() == [0.6 * length]


def test_periods_that_recur_are_all_found():
    def make(rng):
        tones = [np.sin(np.arange(400) / scale + rng.uniform(0, 7)) for scale in (1.4, 2.2) * 8]
        return rng.normal(np.hstack(tones), 0.3)

    assert [len(one) for one in answers(make)].count(15) >= 9


def test_a_price_that_grows_nervous_has_that_change_alone():
    volatility = np.repeat([0.01, 0.03], 500)
    found = answers(lambda rng: np.exp(rng.normal(0, volatility).cumsum()), runs=20)
    said = [[(one.index, one.measure) for one in changes] for changes in found]
    assert said.count([(pytest.approx(500, abs=30), "volatility")]) >= 16


def test_a_price_seldom_gets_a_change():
    assert sum(map(bool, answers(lambda rng: price(rng, 3000), runs=50))) <= 5


def test_a_weak_step_is_found_more_often_than_not():
    found = answers(lambda rng: step(rng, 300, 150, 0.75), runs=40)
    assert sum(len(one) == 1 and abs(one[0].index - 150) <= 30 for one in found) > 20


def test_the_parts_of_uneven_heartbeats_are_no_changes():
    assert sum(map(len, answers(uneven_heartbeats))) <= 3


def test_a_boom_under_a_growing_season_is_not_left_to_pattern():
    months = np.arange(320)
    level = np.interp(months, [0, 160, 220, 320], [40, 100, 60, 110])
    level += months / 20 * (months % 12 < 5)
    found = answers(lambda rng: level + slow(rng, 320, 0.95))
    assert sum(bool(one) and one.kind != "pattern" for one in found) >= 9


def test_a_dropout_does_not_turn_the_swings_of_a_cycle_into_changes():
    wave = 20 + np.sin(np.arange(4000) / 32)
    found = answers(lambda rng: glitched(rng.normal(wave, 0.05), slice(2000, 2170), 0))
    assert [one.indices.tolist() for one in found].count([2000, 2170]) >= 9


def test_a_brief_shift_of_a_cycle_has_both_its_changes():
    time = np.arange(1000)
    found = answers(lambda rng: rng.normal(np.sin(time / 4) + 8 * (abs(time - 540) < 40), 0.1))
    assert [one.indices.tolist() for one in found].count([501, 580]) >= 9


@pytest.mark.parametrize(
    ("level", "measures"),
    [(20 * (np.arange(1000) >= 988), ["level"]), (np.arange(-300, 700).clip(0, 30), ["slope"] * 2)],
)
def test_a_brief_segment_is_described_by_what_changed(level, measures):
    found = answers(lambda rng: rng.normal(level))
    assert [[change.measure for change in one] for one in found].count(measures) >= 9


def test_a_cycle_that_grows_on_a_slope_has_that_change():
    time = np.arange(1000)
    cycle = np.sin(time / 3) * np.where(time < 400, 1, 2)
    found = answers(lambda rng: rng.normal(cycle + time / 150, 0.2))
    assert sum(len(one) == 1 and abs(one[0].index - 400) <= 20 for one in found) >= 9


def test_changes_that_a_yearly_cycle_would_explain_say_so():
    days, time = pd.date_range("2023-01-01", periods=450), np.arange(450)

    def notes(level):
        return [
            " ".join(x.notes) for x in answers(lambda rng: pd.Series(rng.normal(level), days)) if x
        ]

    assert [text.count("yearly cycle") for text in notes(20 * np.sin(time / 58.1))] == [1] * 10
    assert notes(5 * (time > 200)) == [""] * 10


LATER = np.arange(1200) >= 700
# What makes a series, and what it changes from and to.
DESCRIBED = {
    "level": (lambda rng: 20 + step(rng, 1200, 700, 3), 20, 23),
    "spread": (lambda rng: rng.normal(5, np.where(LATER, 6, 2)), 2, 6),
    "slope": (lambda rng: rng.normal(np.where(LATER, -0.1, 0.2).cumsum()), 0.2, -0.1),
    "period": (
        lambda rng: rng.normal(np.sin(2 * np.pi * np.cumsum(1 / np.where(LATER, 31, 20))), 0.2),
        20,
        31,
    ),
}


@pytest.mark.parametrize("measure", DESCRIBED)
def test_a_change_says_what_changed_from_what_to_what(measure):
    make, *numbers = DESCRIBED[measure]
    said = [[(one.measure, one.before, one.after) for one in found] for found in answers(make)]
    assert said.count([(measure, *(pytest.approx(number, 0.1) for number in numbers))]) >= 9


def test_channels_that_start_to_move_together_change_in_correlation():
    def make(rng):
        shocks = rng.normal(size=(400, 4))
        shocks[200:, 2] = 0.9 * shocks[200:, 1] + 0.436 * shocks[200:, 2]
        return lfilter([1], [1, -0.7], shocks, axis=0)

    said = [
        [(one.index, one.channels, one.measure, one.before, one.after) for one in found]
        for found in answers(make)
    ]
    numbers = pytest.approx(0, abs=0.25), pytest.approx(0.9, abs=0.05)
    assert said.count([(pytest.approx(200, abs=20), (1, 2), "correlation", *numbers)]) >= 9


def parting(rng):
    values = rng.normal(size=(1000, 2))
    values[:500, 1] = 0.9 * values[:500, 0] + 0.436 * values[:500, 1]
    return values


def test_years_of_dates_hide_no_change_of_correlation():
    found = answers(
        lambda rng: pd.DataFrame(parting(rng), pd.date_range("2020-01-01", periods=1000))
    )
    assert [len(one) for one in found] == [1] * 10


def test_the_best_one_change_is_the_one_that_is_found_unasked():
    for seed in range(5):
        x = parting(np.random.default_rng(seed))
        assert find_changes(x, n_changes=1).indices == pytest.approx([500], abs=20)


def test_the_outline_of_counts_on_a_line_has_no_change():
    counts = np.random.default_rng(0).poisson(np.linspace(5, 500, 1000))
    assert not find_changes(counts, kind="trend")


def test_a_period_that_moves_by_less_than_a_sample_is_named():
    angles = np.repeat([2 * np.pi / 8, 2 * np.pi / 8.6], 600).cumsum()
    found = answers(lambda rng: rng.normal(np.sin(angles), 0.1))
    said = [[(one.measure, one.before, one.after) for one in changes] for changes in found]
    assert said.count([("period", 8, 8.6)]) >= 9


def test_a_random_walk_whose_steps_grow_changes_in_volatility():
    walks = np.random.default_rng(0).normal(0, np.where(LATER, 6, 2), (10, 1200)).cumsum(axis=1)
    found = [find_changes(walk, kind="noise") for walk in walks]
    said = [[(one.measure, one.before, one.after) for one in changes] for changes in found]
    assert said.count([("volatility", pytest.approx(2, 0.15), pytest.approx(6, 0.15))]) >= 9


def test_a_shutdown_in_restless_noise_is_found_even_at_a_high_penalty():
    hits = 0
    for seed in range(10):
        x = 100 + 2 * lfilter([1], [1, -0.8], np.random.default_rng(seed).standard_t(3, 1400))
        x[800:950] = 0
        hits += {800, 950} <= set(find_changes(x, sensitivity=0.5).indices.tolist())
    assert hits >= 9


def test_a_shutdown_stands_although_busy_seasons_spoil_the_model_of_noise():
    hits, spread = 0, np.where(np.arange(1400) % 365 < 180, 16, 4)
    for rng in map(np.random.default_rng, range(10)):
        x = (100 + lfilter([1], [1, -0.7], rng.standard_t(4, 1400) * spread)).clip(20)
        x[800:950] = 0
        found = find_changes(x, sensitivity=0.3).indices
        hits += (abs(found[:, None] - [800, 950]).min(axis=0, initial=99) <= 5).all()
    assert hits >= 8


def test_a_cycle_masks_no_change_in_the_other_channels():
    def make(rng):
        time = np.arange(2000)
        spread = rng.normal(size=2000) * np.where(time < 1000, 1, 3)
        return np.c_[step(rng, 2000, 500, 2), spread, np.sin(time / 5) + rng.normal(0, 0.2, 2000)]

    right = [(pytest.approx(500, abs=20), (0,)), (pytest.approx(1000, abs=20), (1,))]
    found = [[(one.index, one.channels) for one in answer] for answer in answers(make)]
    assert np.mean([one == right for one in found]) >= 0.9


@pytest.mark.parametrize(("leap", "channels"), [(0, {0}), (40, {0, 1})])
def test_a_random_walk_is_named_only_if_it_changed_too(leap, channels):
    def make(rng):
        walk = rng.normal(size=2000).cumsum() + leap * (np.arange(2000) >= 1000)
        return np.c_[step(rng, 2000, 1000, 2), walk]

    named = [
        [set(one.channels) for one in answer if abs(one.index - 1000) < 20]
        for answer in answers(make, 20)
    ]
    assert np.mean([one == [channels] for one in named]) >= 0.9
