"""Each kind of series, drawn many times: the share of right answers is what is tested."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import butter, lfilter

from undula import find_anomalies
from undula.convert import as_one_series
from undula.detect.anomalies.rows import Trace, unit_rows
from undula.detect.anomalies.scores import examine
from undula.detect.anomalies.spikes import spike_scores
from undula.detect.preparation import prepare
from undula.detect.windows import LAGS

pytestmark = pytest.mark.filterwarnings("ignore::undula.Note")

TIME = np.arange(2000)


def rate(is_right, runs=10):
    return np.mean([bool(is_right(np.random.default_rng(seed))) for seed in range(runs)])


def nine_in_ten(is_right):
    """Make a test of a function that draws a series and says whether the answer is right."""

    def test():
        assert rate(is_right) >= 0.9

    return test


def spans(x, **options):
    return [(event.start, event.end) for event in find_anomalies(x, n_jobs=1, **options)]


def is_one_event(x, start, end, margin, channels=(0,), **options):
    found = find_anomalies(x, n_jobs=1, **options)
    return [(event.start, event.end, set(event.channels)) for event in found] == [
        (pytest.approx(start, abs=margin), pytest.approx(end, abs=margin), set(channels))
    ]


def during(start, end):
    return (start <= TIME) & (end > TIME)


def autoregression(rng, length, coefficient):
    return lfilter([1], [1, -coefficient], rng.normal(size=length + 200))[200:]


def resonance(rng, length):
    lags = [1, -1.96 * np.cos(rng.uniform(0.3, 1.5)), 0.96]
    return lfilter([1], lags, rng.normal(size=length + 200))[200:]


def wave(rng, length):
    return np.sin(2 * np.pi * (np.arange(length) / rng.uniform(8, 100) + rng.random()))


def phases(rng, length):
    return (np.arange(length) / rng.uniform(5, min(100, length / 5)) + rng.random()) % 1


def telegraph(rng, length):
    return np.cumsum(rng.random(length) < 0.02) % 2


CLEAN = {
    "Gaussian": lambda rng, n: rng.normal(size=n),
    "AR": lambda rng, n: autoregression(rng, n, rng.uniform(0.3, 0.95)),
    "resonant": lambda rng, n: resonance(rng, n),
    "periodic": lambda rng, n: wave(rng, n) + rng.normal(0, rng.uniform(0.02, 0.5), n),
    "square": lambda rng, n: rng.normal(np.sign(phases(rng, n) - 0.5), 0.02),
    "sawtooth": lambda rng, n: rng.normal(phases(rng, n), 0.02),
    "pulses": lambda rng, n: rng.normal(phases(rng, n) < 0.2, 0.02),
    "on/off": telegraph,
    "related": lambda rng, n: autoregression(rng, n, 0.8)[:, None] + rng.normal(0, 0.1, (n, 2)),
}


@pytest.mark.parametrize("name", CLEAN)
def test_clean_series_of_any_length_seldom_have_an_event(name):
    assert rate(lambda rng: spans(CLEAN[name](rng, int(30 * 100 ** rng.random()))), 100) <= 0.03


@nine_in_ten
def test_missing_samples_do_not_cut_an_event_apart(rng):
    x = wave(rng, 2000) + rng.normal(0, 0.1, 2000) + 2 * during(900, 960)
    return is_one_event(np.where(rng.random(2000) < 0.1, np.nan, x), 900, 960, margin=60)


@pytest.mark.parametrize("name", ["square", "sawtooth", "pulses"])
def test_missing_samples_at_sharp_edges_are_no_events(name):
    def is_right(rng):
        return not spans(np.where(rng.random(2000) < 0.1, np.nan, CLEAN[name](rng, 2000)))

    assert rate(is_right, 20) >= 0.9


@nine_in_ten
def test_channels_that_part_and_cross_are_one_event(rng):
    own, other = autoregression(rng, 2000, 0.9), autoregression(rng, 2000, 0.9)
    x = rng.normal(np.c_[own, np.where(during(900, 1100), other, own)], 0.2)
    return is_one_event(x, 900, 1100, margin=30, channels=(0, 1))


@pytest.mark.parametrize(("gain", "tone"), [(0.3, 0), (2, 0), (1, 2)])
def test_a_long_stretch_of_another_spread_is_one_event(gain, tone):
    def is_right(rng):
        x = rng.normal(size=2000)
        x[900:1150] = gain * x[900:1150] + tone * np.sin(1.3 * np.arange(250))
        return is_one_event(x, 900, 1150, margin=40)

    assert rate(is_right) >= 0.9


@nine_in_ten
def test_a_lasting_fault_near_the_gate_is_one_event(rng):
    x = rng.normal(size=4000) * np.repeat([1, 2], [2500, 1500])
    return len(spans(x, reference=rng.normal(size=4000))) == 1


@pytest.mark.parametrize("x", [np.arange(300) * 0.1, np.arange(100, 400), 1.01 ** np.arange(600)])
def test_an_exact_line_or_curve_has_no_event(x):
    assert not spans(x)


@nine_in_ten
def test_counts_that_grow_have_no_event(rng):
    return not spans(rng.poisson(2 * np.exp(0.015 * np.arange(400))))


@nine_in_ten
def test_a_price_has_no_event(rng):
    return not spans(100 * np.exp(rng.normal(0, 0.02, 3000).cumsum()))


@nine_in_ten
def test_a_resonance_that_is_driven_harder_is_odd(rng):
    shocks = rng.normal(size=2000) * (1 + 4 * during(900, 1000))
    return is_one_event(lfilter([1], [1, -1.5, 0.9], shocks), 900, 1000, margin=50)


@nine_in_ten
def test_a_shift_on_a_steady_rise_is_reported_whole(rng):
    return is_one_event(rng.normal(TIME / 100 + 4 * during(1200, 1300)), 1200, 1300, margin=8)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_an_exact_line_is_not_judged_by_its_rounding_errors(kind):
    assert rate(lambda rng: not spans(kind(rng.random() * TIME + rng.random()))) == 1


@nine_in_ten
def test_a_brief_calm_in_noise_is_odd(rng):
    return is_one_event(rng.normal(size=2000) / (1 + 3 * during(900, 1020)), 900, 1020, margin=16)


@nine_in_ten
def test_a_stretch_and_its_sharp_edge_are_one_event(rng):
    x = rng.normal(np.sign(np.sin(TIME / 5.3)) + 4 * during(1800, 1900), 0.05)
    return is_one_event(x, 1800, 1900, margin=8)


@nine_in_ten
def test_a_burst_in_rare_counts_leaves_the_single_ones_usual(rng):
    x = rng.poisson(0.05 + 5 * during(300, 310))
    return (found := spans(x)) and all(start >= 296 and end <= 314 for start, end in found)


@pytest.mark.parametrize(("shift", "gain"), [(8, 1), (0, 4), (0, 0.1)])
def test_a_fault_that_comes_again_is_an_event_each_time(shift, gain):
    outages = [(250, 350), (1000, 1090), (1400, 1500)]
    is_out = np.any([during(*outage) for outage in outages], axis=0)

    def is_right(rng):
        x = rng.normal(size=2000)
        found = spans(np.where(is_out, shift + gain * x, x))
        return found == [pytest.approx(outage, abs=16) for outage in outages]

    assert rate(is_right) >= 0.9


@nine_in_ten
def test_a_long_shift_in_smooth_noise_is_reported_whole(rng):
    x = lfilter(*butter(2, 0.02), rng.normal(size=2000))
    return is_one_event(x / x.std() + 10 * during(700, 1250), 700, 1250, margin=40)


@nine_in_ten
def test_a_small_shift_in_nearly_half_of_a_series_is_reported_whole(rng):
    return is_one_event(rng.normal(1.5 * during(500, 1400)), 500, 1400, margin=16)


def test_the_swells_of_a_very_sharp_resonance_are_seldom_events():
    lags = [1, -1.98 * np.cos(0.6), 0.99**2]
    assert rate(lambda rng: spans(lfilter([1], lags, rng.normal(size=1500))[500:]), 60) <= 0.03


@nine_in_ten
def test_a_long_lull_in_a_train_of_bursts_is_odd(rng):
    x = rng.normal(0, 0.2 + np.exp(-(TIME % 73) / 15))
    return pytest.approx((700, 1200), abs=73) in spans(x * np.where(during(700, 1200), 0.3, 1))


@nine_in_ten
def test_a_few_wide_pulses_that_come_evenly_are_a_cycle(rng):
    return not spans(rng.normal((TIME / rng.uniform(550, 650) + rng.random()) % 1 < 0.3, 0.05))


@pytest.mark.parametrize("has_reference", [False, True])
def test_a_fault_in_a_cycle_longer_than_any_window_is_found(has_reference):
    def is_right(rng):
        turns = np.arange(20_000) / 2000
        x = rng.normal(np.sin(2 * np.pi * turns) * (1 - 0.5 * (abs(turns - 9.25) < 0.25)), 0.1)
        first = 15_000 if has_reference else 0
        reference = x[:14_500] if has_reference else None
        ((start, end),) = spans(x[first:], reference=reference)
        return start < 18_500 - first < end < start + 4000

    assert rate(is_right) >= 0.9


@nine_in_ten
def test_a_burst_of_spikes_is_one_event(rng):
    x = rng.normal(size=2000) + 10 * np.isin(TIME, 900 + rng.integers(2, 8, 8).cumsum())
    return len(spans(x)) == 1


@nine_in_ten
def test_the_runs_of_a_machine_that_is_often_on_are_no_excursions(rng):
    lengths = np.c_[rng.integers(150, 300, 5), rng.integers(60, 120, 5)].ravel()[:-1]
    x = rng.normal(np.repeat(np.arange(9) % 2 * 10, lengths), 0.3)
    return all(end - start < 30 for start, end in spans(x))


@nine_in_ten
def test_a_nightly_job_is_usual_but_one_at_noon_is_not(rng):
    stamps = pd.date_range("2024-01-01", periods=7 * 288, freq="5min")
    x = pd.Series(rng.normal(20 + 30 * (stamps.hour // 2 == 1), 3), stamps)
    return not spans(x) and is_one_event(
        x + 30 * (abs(np.arange(len(x)) - 1010) < 12), 999, 1022, 4
    )


@nine_in_ten
def test_a_long_plateau_in_slow_noise_is_one_event(rng):
    x = autoregression(rng, 2000, 0.8) + 22 * during(1330, 1720)
    return is_one_event(x, 1330, 1720, margin=16)


@nine_in_ten
def test_of_sensors_that_agree_only_the_one_that_strays_is_named(rng):
    x = rng.normal(0.3 * autoregression(rng, 2000, 0.95), 0.15, (4, 2000))
    x[3] += 2.5 * during(1200, 1300)
    return is_one_event(x.T, 1200, 1300, 8, [3])


@nine_in_ten
def test_beside_a_reference_a_healthy_start_is_not_the_anomaly(rng):
    good, x = rng.normal(size=(2, 2000))
    return is_one_event(x + 13 * (TIME >= 100), 100, 2000, 8, reference=good)


@nine_in_ten
def test_a_counter_that_drops_out_is_odd_where_it_falls(rng):
    found = find_anomalies((3000 + rng.exponential(size=2000).cumsum()) * ~during(1200, 1203))
    return [(one.start, one.direction) for one in found] == [(1200, "down")]


@nine_in_ten
def test_a_sensor_that_strays_is_expected_where_the_others_are(rng):
    x = rng.normal(rng.normal(0, 0.3, 2000).cumsum(), 0.1, (5, 2000))
    x[2] += 2 * during(900, 1100)
    return [round(one.actual - one.expected) for one in find_anomalies(x.T)] == [2]


@nine_in_ten
def test_a_dip_in_a_rounded_fall_is_not_taken_for_held_readings(rng):
    x = np.round(rng.normal(200 - 0.08 * TIME, 0.01)) - 20 * during(600, 640)
    return is_one_event(x, 600, 640, margin=4)


@nine_in_ten
def test_a_rise_that_the_reference_shares_is_usual_and_a_fall_from_it_is_not(rng):
    x = rng.normal(TIME / 10 - 50 * (TIME >= 1700))
    return not spans(x[500:1700], reference=x[:500]) and is_one_event(
        x[1400:], 300, 600, 8, reference=x[:1400]
    )


@nine_in_ten
def test_thirty_spikes_are_thirty_samples(rng):
    x, places = rng.normal(size=5000), np.sort(rng.choice(2500, 30, replace=False)) * 2
    x[places] += 20
    return spans(x) == [(at, at + 1) for at in places]


@pytest.mark.parametrize("count", [30, 100])
def test_crowded_spikes_do_not_pass_for_beats(count):
    def is_right(rng):
        x, places = rng.normal(size=2000), rng.choice(2000, count, replace=False)
        x[places] += 20
        found = find_anomalies(x, n_jobs=1)
        return (found.scores[places] > found.threshold).all()

    assert rate(is_right, 20) >= 0.9


@nine_in_ten
def test_beats_of_two_spikes_are_normal(rng):
    x, beats = rng.normal(size=6000), rng.normal(150, 10, 38).cumsum().astype(int)
    x[beats] += 20
    x[beats + rng.integers(10, 30)] += 15
    return len(spans(x)) <= 1


def test_the_edges_of_pulses_are_no_spikes_but_a_lesser_peak_between_them_is():
    def is_right(rng):
        x = (TIME % rng.uniform(28, 36) < 3.2) + rng.normal(0, 0.03, 2000)
        x[15] += 0.8
        (row,) = unit_rows(Trace(x, TIME < 0))
        return np.flatnonzero(spike_scores(row).scores > 1).tolist() == [15]

    assert rate(is_right, 20) >= 0.9


@nine_in_ten
def test_a_missing_pulse_is_the_one_event_among_pulses_that_slip(rng):
    period = rng.uniform(12, 40)
    x = rng.normal((TIME % period < 2.5) * (TIME // period != 20), 0.02)
    return is_one_event(x, 20 * period, 20 * period + 3, margin=period)


@nine_in_ten
def test_several_missing_pulses_do_not_hide_each_other(rng):
    lost = np.sort(rng.choice(np.arange(2, 78, 3), 4, replace=False))
    x = rng.normal((TIME % 25 < 3) * ~np.isin(TIME // 25, lost), 0.03)
    return [start for start, _ in spans(x)] == pytest.approx(25 * lost, abs=25)


@pytest.mark.parametrize("height", [0.5, 1.6, 2])
@pytest.mark.parametrize("width", [1, 5])
def test_a_pulse_of_the_wrong_height_is_odd_even_without_noise(height, width):
    x = (width > TIME % 50) * np.where(TIME // 50 == 17, height, 1)
    assert is_one_event(x, 850, 850 + width, margin=8)


@nine_in_ten
def test_the_sundays_of_an_undated_sharp_cycle_are_usual(rng):
    hours = TIME + rng.integers(168)
    return not spans(rng.normal((hours % 24 < 9) * (hours % 168 < 144), 0.03))


@nine_in_ten
def test_a_sawtooth_may_end_on_its_edge(rng):
    return not spans(rng.normal(TIME[:1001] % 100 / 100, 0.02))


@nine_in_ten
def test_gaps_neither_cut_short_nor_join_the_runs_of_a_switch(rng):
    is_lost = np.convolve(rng.random(2000) < 0.003, np.ones(rng.integers(10, 70)), "same") > 0
    return not spans(np.where(is_lost, np.nan, TIME % 50 < 25))


@nine_in_ten
def test_brief_gaps_do_not_hide_a_stuck_switch(rng):
    x = np.where(during(700, 1300), 1, np.cumsum(rng.random(2000) < 0.05) % 2)
    found = spans(np.where(TIME % 100 < 10, np.nan, x))
    return any(start < 1050 < end for start, end in found)


@nine_in_ten
def test_a_few_spikes_are_events_however_evenly_they_come(rng):
    places = np.arange(0, 1000, rng.choice([100, 200, 250])) + 50
    x = rng.normal(20.0 * np.isin(np.arange(1000), places))
    return spans(x) == [(at, at + 1) for at in places]


def test_a_cycle_with_many_dropouts_seldom_has_an_event():
    def has_event(rng):
        is_lost = np.convolve(rng.random(2000) < 0.01, np.ones(30), "same") > 0
        return spans(np.where(is_lost, np.nan, rng.normal(wave(rng, 2000), 0.05)))

    assert rate(has_event, 40) <= 0.03


@nine_in_ten
def test_growth_that_has_fallen_behind_its_dated_reference_is_odd(rng):
    x = pd.Series(
        1.002 ** np.arange(800) * rng.normal(1, 0.01, 800), pd.date_range("2020", None, 800)
    )
    past, new = x.iloc[:600], x.iloc[600:]
    return spans(new / 2, reference=past) and not spans(new, reference=past)


@nine_in_ten
def test_a_great_spike_does_not_hide_a_lesser(rng):
    x = rng.normal(size=5000)
    x[[1000, 3000]] = rng.choice([100, 65535]), 12
    return spans(x) == [(1000, 1001), (3000, 3001)]


@nine_in_ten
def test_the_highest_swing_of_smooth_noise_is_no_spike(rng):
    x = lfilter(*butter(4, 0.1), rng.normal(size=2200))[200:]
    (row,) = unit_rows(Trace(x * (1 + 0.4 * np.sinc((TIME - x.argmax()) / 60) ** 2), TIME < 0))
    return spike_scores(row).scores[LAGS:-LAGS].max() < 1


@nine_in_ten
def test_the_last_sample_is_judged_by_its_past(rng):
    x = np.linspace(0, 40, 500) + rng.normal(size=500)
    x[-1] = 20
    return spans(x) == [(499, 500)]


@nine_in_ten
def test_rare_counts_give_at_most_single_samples(rng):
    found = spans(rng.poisson(rng.uniform(0.005, 0.1), 2000))
    return len(found) < 3 and all(end == start + 1 for start, end in found)


@nine_in_ten
def test_a_sensor_that_stuck_today_is_found_in_the_last_hours(rng):
    x = pd.Series(rng.normal(size=1000), pd.date_range("2024", periods=1000, freq="h"))
    x.iloc[-16:] = 0.1
    return spans(x, last=24) == [(984, 1000)]


@pytest.mark.parametrize("is_apart", [False, True])
def test_new_rows_of_growth_are_judged_by_the_curve_of_their_past(is_apart):
    def is_right(rng):
        x = 100 * np.exp(TIME / 2000) * rng.normal(1, 0.04, 2000)

        def judged(x):
            return spans(x[-24:], reference=x[:-24]) if is_apart else spans(x, last=24)

        return not judged(x) and judged(x * np.where(during(1976, 2000), 5, 1))

    assert rate(is_right) >= 0.9


@pytest.mark.parametrize("is_apart", [False, True])
def test_the_one_weekend_among_the_new_rows_is_usual(is_apart):
    def is_right(rng):
        hours = pd.date_range("2024", periods=48 * 24, freq="h")
        usual = (100 + 50 * np.sin(hours.hour * np.pi / 12)) * (1 - 0.4 * (hours.day_of_week > 4))
        x = pd.Series(usual.to_numpy() * rng.normal(1, 0.04, len(hours)), hours)
        return not (spans(x[-150:], reference=x[:-150]) if is_apart else spans(x, last=150))

    assert rate(is_right) >= 0.9


@pytest.mark.parametrize("cycle", [np.sin(TIME / 4), np.sign(np.sin(TIME / 5.3)), TIME / 37.3 % 1])
def test_a_short_series_need_not_follow_on_from_its_reference(cycle):
    def is_right(rng):
        x, start = rng.normal(cycle, 0.03), rng.integers(1100, 1900)
        return not spans(x[start : start + rng.integers(16, 60)], reference=x[:1000])

    assert rate(is_right) >= 0.9


def test_the_notes_say_if_a_few_rows_are_taken_to_follow_on():
    x = np.random.default_rng(0).normal(size=200)
    few, many = (find_anomalies(x[start:], reference=x[:150]).notes for start in (196, 160))
    assert "follow straight on" in few[0]
    assert not many


@nine_in_ten
def test_a_fault_in_half_of_a_series_is_no_misfit_of_its_longer_reference(rng):
    x = rng.normal(size=200) + 4 * (TIME[:200] >= 100)
    return is_one_event(x, 100, 200, 16, reference=rng.normal(size=1000))


@nine_in_ten
def test_channels_that_part_for_good_are_one_event_beside_a_reference(rng):
    good, first, second = (autoregression(rng, 2000, 0.9) for _ in range(3))
    x = rng.normal(np.c_[first, np.where(TIME < 1200, first, second)], 0.2)
    return is_one_event(x, 1200, 2000, 60, (0, 1), reference=rng.normal(np.c_[good, good], 0.2))


def test_the_count_of_new_rows_may_be_a_numpy_integer():
    found = find_anomalies(np.random.default_rng(0).normal(size=600), last=np.uint8(20))
    assert "in the last 20 samples" in str(found)


def test_a_few_new_rows_of_numbered_columns_are_not_read_sideways():
    frame = pd.DataFrame(np.random.default_rng(0).normal(100, 4, (200, 10))).add_prefix("store_")
    frame.iloc[-1, 3] = 10
    (event,) = find_anomalies(frame[-5:], reference=frame[:-5], each=True)
    assert (event.series, event.start) == ("store_3", 4)


def test_a_few_new_rows_take_their_usual_noise_from_the_past():
    assert rate(lambda rng: spans(rng.poisson(0.3, 1000), last=16), 60) <= 0.03


@nine_in_ten
def test_a_surge_of_rare_counts_is_found(rng):
    return is_one_event(rng.poisson(np.where(during(900, 950), 4, 0.05)), 900, 950, 16)


@nine_in_ten
def test_one_low_hour_in_a_day(rng):
    x = rng.normal(90, 2.5, 24)
    x[4] = 2
    return spans(x) == [(4, 5)]


@nine_in_ten
def test_one_low_weekday_in_a_year(rng):
    x = np.where(np.arange(364) % 7 < 5, 1000, 300) * rng.normal(1, 0.025, 364)
    x[198] /= 2
    return spans(x) == [(198, 199)]


@nine_in_ten
def test_growth_is_usual_and_a_halved_day_is_not(rng):
    x = 100 * 1.01 ** np.arange(500) * rng.normal(1, 0.03, 500)
    return not spans(x) and spans(x * np.where(np.arange(500) == 100, 0.5, 1)) == [(100, 101)]


@nine_in_ten
def test_wind_near_north_is_an_angle(rng):
    found = find_anomalies((350 + 4 * autoregression(rng, 2000, 0.9)) % 360)
    return not found and "angle" in found.notes[0]


@nine_in_ten
def test_the_resets_of_a_counter_are_usual(rng):
    return not spans(rng.poisson(20, 2000).cumsum() % 9000)


@pytest.mark.parametrize("length", [1, 30])
def test_an_event_names_every_odd_channel(length):
    def is_right(rng):
        x = rng.normal(size=(2000, 4)) + np.outer(during(900, 900 + length), [-8, -8, 40, 0])
        return is_one_event(x, 900, 900 + length, length // 4, (0, 1, 2))

    assert rate(is_right) >= 0.9


@nine_in_ten
def test_one_faulty_channel_of_a_hundred_is_named(rng):
    x = rng.normal(size=(200, 100))
    x[100:120, 37] += 5
    return is_one_event(x, 100, 120, 8, [37])


SWITCHES = {
    "stuck": lambda rng: ((TIME // 25 % 2) | during(925, 1100), 925, 1100),
    "chatter": lambda rng: (np.cumsum(during(900, 960) | (rng.random(2000) < 0.02)) % 2, 900, 960),
    "rare state": lambda rng: (during(900, 930), 900, 930),
}


@pytest.mark.parametrize("fault", SWITCHES)
def test_a_faulty_switch_is_named(fault):
    def is_right(rng):
        switch, start, end = SWITCHES[fault](rng)
        x = np.column_stack([rng.normal(size=2000), telegraph(rng, 2000), switch])
        return is_one_event(x, start, end, 30, [2])

    assert rate(is_right) >= 0.9


def test_many_switches_that_seldom_move_are_left_out_with_a_note():
    commands = TIME[:, None] == 100 * np.arange(1, 15)
    found = find_anomalies(np.column_stack([np.random.default_rng(0).normal(size=2000), commands]))
    assert not found
    assert "commands: 1, 2" in found.notes[0]


@pytest.mark.parametrize("name", ["Gaussian", "AR", "periodic"])
def test_a_broken_relation_is_found(name):
    def is_right(rng):
        drive = CLEAN[name](rng, 2000)
        x = np.column_stack([drive, np.where(during(900, 1000), -drive, drive), 0 * drive])
        x += rng.normal(0, [0.05 * drive.std()] * 2 + [1], (2000, 3))
        # A wave that is turned over is odd by itself too, and may then be named alone.
        return any(is_one_event(x, 900, 1000, 16, channels) for channels in ((0, 1), (1,)))

    assert rate(is_right) >= 0.9


@nine_in_ten
def test_a_spike_does_not_blame_a_related_channel(rng):
    x = CLEAN["related"](rng, 2000)
    x[900, 1] += 20
    return is_one_event(x, 900, 901, 0, [1])


@nine_in_ten
def test_a_lasting_step_is_not_a_long_event(rng):
    return all(end - start < 200 for start, end in spans(rng.normal(size=2000) + 2 * (TIME > 1000)))


@nine_in_ten
def test_a_reference_that_does_not_fit_is_named_and_the_fault_is_still_found(rng):
    good = pd.DataFrame(rng.normal([125, 230], [1.5, 11], (3000, 2)), columns=["flow", "voltage"])
    new = pd.DataFrame(rng.normal([32, 230], [0.5, 11], (1150, 2)), columns=good.columns)
    new.loc[572:972, "flow"] -= 1.4
    note = find_anomalies(new.round(), reference=good).notes[0]
    is_named = note.startswith("The reference does not fit these channels: 'flow'.")
    return is_named and is_one_event(new.round(), 572, 973, 16, ["flow"], reference=good)


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_reference_adds_no_event(name):
    def is_right(rng):
        x = CLEAN[name](rng, 1500)
        return not spans(x[500:], reference=x[:500])

    assert rate(is_right, 20) >= 0.9


@nine_in_ten
def test_a_reference_that_holds_the_same_fault_does_not_hide_it(rng):
    good, x = rng.normal(size=(2, 2000)) + 6 * during(900, 940)
    return is_one_event(x, 900, 940, 8, reference=good)


@nine_in_ten
def test_a_relation_that_only_the_reference_has_is_called_out(rng):
    good = CLEAN["related"](rng, 1000)
    found = find_anomalies(CLEAN["related"](rng, 1000) * [1, -1], reference=good)
    return not found and "does not fit these channels: 0, 1." in found.notes[0]


def test_the_gate_rises_with_the_number_of_series():
    series = prepare(as_one_series(autoregression(np.random.default_rng(0), 2000, 0.9)))
    alone, among_many = (examine(series, n_series=count).scores.max() for count in (1, 1000))
    assert among_many < 0.9 * alone
