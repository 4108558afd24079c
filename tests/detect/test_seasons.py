"""One series with a calendar."""

from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

import undula
from undula.detect.seasons.calendar import calendar_of
from undula.detect.seasons.forecast import forecast
from undula.detect.seasons.holidays import Holidays
from undula.detect.seasons.units import medians_by
from undula.detect.seasons.year import yearly_curve

from oracles import seasons as oracle

SEEDS = range(10)


def weekly(seed, n_days=365, start="2023-01-02", noise=0.04):
    days = pd.date_range(start, periods=n_days)
    usual = np.where(days.day_of_week < 5, 1000.0, 400.0)
    return pd.Series(usual * np.random.default_rng(seed).normal(1, noise, n_days), days)


def within_days(seed, n_days=42, step="h", zone=None, start="2023-03-06"):
    times = pd.date_range(
        start, pd.Timestamp(start) + pd.Timedelta(days=n_days), freq=step, tz=zone
    )[:-1]
    daily = 1 + 0.6 * np.sin(2 * np.pi * (times.hour + times.minute / 60) / 24)
    usual = np.where(times.day_of_week < 5, 100.0, 55.0) * np.asarray(daily)
    return pd.Series(usual + np.random.default_rng(seed).normal(0, 3, len(times)), times)


def spans(result):
    return [(event.start, event.end) for event in result]


def is_usually(check):
    return sum(bool(check(seed)) for seed in SEEDS) >= 9


@pytest.mark.parametrize("seed", range(12))
def test_the_forecast_equals_its_oracle(seed):
    random = np.random.default_rng(seed)
    days = np.repeat(np.arange(80), random.integers(1, 1 + seed % 4 * 5 + 1, 80))
    values, slots = random.normal(size=len(days)).round(1), random.integers(0, 5, len(days))
    values[random.random(len(days)) < 0.1] = np.nan
    values[(days > 40) & (days < 47)] = -9
    limits = np.where(days > 50, 0.777, np.inf)
    expected, counts = forecast(values, days, slots, -5.0, limits)
    slow = oracle.forecast(values.tolist(), days.tolist(), slots.tolist(), -5.0, limits)
    np.testing.assert_allclose(expected, slow[0], atol=1e-12)
    assert counts.tolist() == slow[1]


def test_a_slope_is_followed_as_a_level_is():
    days, noise = np.arange(80), np.random.default_rng(0).normal(size=80)
    rising = forecast(noise + 3 * days, days, days % 7, trend=3 * days)[0]
    np.testing.assert_allclose(rising, forecast(noise, days, days % 7)[0] + 3 * days)


def test_group_medians_equal_numpy_s():
    random = np.random.default_rng(0)
    values, groups = random.normal(size=300), random.integers(0, 20, 300)
    values[random.random(300) < 0.2] = np.nan
    slow = [np.nanmedian(values[groups == group]) for group in range(20)]
    np.testing.assert_allclose(medians_by(values, groups), slow)


@pytest.mark.parametrize("newest", [{}, {"last": 1}, {"since": "2023-12-29"}])
def test_a_last_day_at_zero_is_flagged_despite_eight_holidays(newest):
    def check(seed):
        x = weekly(seed, 362)
        x.iloc[[14, 49, 147, 183, 245, 280, 325, 357]] *= 0.3
        x.iloc[-1] = 0
        event = undula.find_anomalies(x, **newest)[-1]
        return (event.start, event.actual, event.direction) == (
            361,
            0,
            "down",
        ) and 900 < event.expected < 1100

    assert is_usually(check)


@pytest.mark.parametrize("end", [330, 362])
def test_a_fault_in_new_rows_is_odd_for_as_long_as_it_lasts(end):
    def check(seed):
        x = weekly(seed, 362)
        x.iloc[300:end] *= 0.5
        found = undula.find_anomalies(x[280:], reference=x[:280])
        return [(event.start, event.end) for event in found] == [(20, end - 280)]

    assert is_usually(check)


@pytest.mark.parametrize("offset", [pd.offsets.MonthEnd(), pd.offsets.BMonthBegin()], ids=str)
def test_a_peak_that_comes_every_month_is_usual_on_its_day_alone(offset):
    def check(seed):
        x = weekly(seed, 362)
        x[x.index.map(offset.is_on_offset).to_numpy(bool)] *= 2
        x.iloc[135] *= 2
        return [event.start for event in undula.find_anomalies(x)] == [135]

    assert is_usually(check)


@pytest.mark.parametrize(("n_open", "share"), [(6, 0), (5, 0), (6, 0.5)])
def test_a_shop_that_starts_to_close_at_weekends_has_changed(n_open, share):
    def check(seed):
        days = np.arange(364)
        sales = np.random.default_rng(seed).normal(1000, 40, 364)
        sales[(days % 7 >= n_open) & (days >= 182)] *= share
        found = undula.find_changes(pd.Series(sales, pd.date_range("2023-01-02", periods=364)))
        return [
            abs(one.index - 188) < 8 and one.before < 80 < one.after < 500 for one in found
        ] == [True]

    assert is_usually(check)


def test_a_shop_that_opens_late_changes_once():
    def check(seed):
        days = np.arange(400)
        sales = np.random.default_rng(seed).poisson(
            np.where(days % 7 < 5, 200, 100) * (days >= 100)
        )
        x = pd.Series(sales, pd.date_range("2023-01-02", periods=400))
        return undula.find_changes(x).indices.tolist() == [100]

    assert is_usually(check)


def test_days_with_one_row_or_two_are_judged():
    stamps = pd.date_range("2020-01-01", periods=800, freq="16h")
    x = np.random.default_rng(0).normal(100, 1, 800) / (1 + (stamps.day_of_week > 4))
    x[500] += 50
    assert [event.start for event in undula.find_anomalies(pd.Series(x, stamps))] == [500]


def test_forecasts_keep_up_with_a_steep_rise():
    def check(seed):
        sales = (1000 + 40 * np.arange(36)) * np.random.default_rng(seed).normal(1, 0.02, 36)
        x = pd.Series(sales, pd.date_range("2022-01-01", periods=36, freq="MS"))
        fallen = x * np.r_[np.ones(35), 0.7]
        return undula.find_anomalies(fallen, last=1) and not undula.find_anomalies(x, last=12)

    assert is_usually(check)


def test_forecasts_follow_a_straight_fall_towards_zero():
    def check(seed):
        days = np.arange(120)
        sales = (1300 - 10 * days) * np.where(days % 7 < 5, 1, 0.6)
        sales *= np.random.default_rng(seed).normal(1, 0.02, 120)
        x = pd.Series(sales, pd.date_range("2023-01-02", periods=120))
        return not undula.find_anomalies(x, last=30)

    assert is_usually(check)


def test_one_unit_of_the_last_decimal_place_is_no_anomaly():
    x = pd.Series(np.r_[np.full(99, 22.9), 23.0], pd.date_range("2024-01-01", periods=100))
    assert not undula.find_anomalies(x, last=1)


def test_the_level_of_a_shop_is_that_of_its_open_hours():
    hours = pd.date_range("2024-03-04", periods=1680, freq="h")
    rates = np.repeat([80, 48], [1008, 672]) * ((hours.hour >= 9) & (hours.hour < 18))
    (change,) = undula.find_changes(pd.Series(np.random.default_rng(0).poisson(rates), hours))
    assert (change.before, change.after) == pytest.approx((80, 48), rel=0.05)


@pytest.mark.parametrize("maker, rows", [(weekly, slice(205, 206)), (within_days, slice(552, 576))])
def test_a_weekday_at_the_weekend_s_level_is_flagged(maker, rows):
    def check(seed):
        x = maker(seed)
        x.iloc[rows] *= 0.55
        found = spans(undula.find_anomalies(x))
        return found and all(rows.start <= start < end <= rows.stop for start, end in found)

    assert is_usually(check)


@pytest.mark.parametrize("find", [undula.find_anomalies, undula.find_changes])
@pytest.mark.parametrize(
    "maker",
    [
        weekly,
        within_days,
        lambda seed: within_days(seed, 21, "5min"),
        lambda seed: within_days(seed, zone=ZoneInfo("Europe/Paris")),
        lambda seed: weekly(seed, 1000) * (1 + 0.2 * np.sin(2 * np.pi * np.arange(1000) / 365.25)),
    ],
    ids=["weeks", "hours", "five minutes", "clock change", "years"],
)
def test_a_season_is_neither_a_change_nor_an_anomaly(find, maker):
    assert is_usually(lambda seed: not find(maker(seed)))


@pytest.mark.parametrize("maker, row", [(weekly, 200), (within_days, 590)])
def test_a_step_smaller_than_the_season_is_found_and_measured(maker, row):
    def check(seed):
        x = maker(seed)
        x.iloc[row:] *= 1.2
        found = undula.find_changes(x)
        return (
            len(found) == 1
            and abs(found[0].index - row) <= 3
            and 1.15 < found[0].after / found[0].before < 1.25
        )

    assert is_usually(check)


def test_a_daily_cycle_that_doubles_halfway_is_a_change():
    def check(seed):
        hours = np.arange(24 * 40)
        x = np.sin(2 * np.pi * hours / 24) * np.where(hours < 480, 1, 2)
        x += np.random.default_rng(seed).normal(0, 0.1, len(x))
        found = undula.find_changes(
            pd.Series(x, pd.date_range("2023-01-02", periods=len(x), freq="h"))
        )
        return len(found) == 1 and abs(found[0].index - 480) <= 24

    assert is_usually(check)


@pytest.mark.parametrize("find", [undula.find_anomalies, undula.find_changes])
def test_what_comes_every_christmas_is_expected(find):
    def check(seed):
        x = weekly(seed, 1500)
        x[(x.index.month == 12) & (x.index.day > 21)] *= 0.5
        return not find(x)

    assert is_usually(check)


def test_holidays_come_from_a_country_a_file_or_a_list(tmp_path):
    x = weekly(1)
    x[["2023-07-04", "2023-11-23", "2023-09-13"]] *= 0.3
    (tmp_path / "shut.csv").write_text("name,date\nsummer,2023-07-04\nautumn,2023-11-23\n")
    assert len(undula.find_anomalies(x)) == 3
    for holidays in (
        "US",
        "us-IL",
        tmp_path / "shut.csv",
        x.index[[183, 325]],
        ["2023-07-04", "2023-11-23"],
    ):
        assert spans(undula.find_anomalies(x, holidays=holidays)) == [(254, 255)]


def test_a_shutdown_is_flagged_even_in_a_very_noisy_series():
    def check(seed):
        x = weekly(seed) * np.random.default_rng(seed).lognormal(0, 0.35, 365)
        x.iloc[-1] = 0
        return undula.find_anomalies(x, last=1)

    assert is_usually(check)


def test_zeros_before_a_store_opened_do_not_blind_it():
    def check(seed):
        x = weekly(seed, 362)
        x.iloc[:250], x.iloc[-1] = 0, 500
        return undula.find_anomalies(x, last=1)

    assert is_usually(check)


@pytest.mark.parametrize("n_months", [36, 48, 60])
def test_one_low_month_in_a_few_years_is_flagged_and_not_echoed(n_months):
    def check(seed):
        months = pd.date_range("2015-01-01", periods=n_months, freq="MS")
        usual = 1000 + 300 * np.sin(np.pi * months.month / 6) + 800 * (months.month == 12)
        x = pd.Series(usual * np.random.default_rng(seed).normal(1, 0.03, n_months), months)
        x.iloc[18] *= 0.5
        return spans(undula.find_anomalies(x)) == [(18, 19)]

    assert is_usually(check)


def test_a_closure_of_two_weeks_has_both_its_changes():
    def check(seed):
        x = weekly(seed, 200)
        x.iloc[100:114] = 0
        return undula.find_changes(x).indices.tolist() == [100, 114]

    assert is_usually(check)


def test_a_past_outage_does_not_dull_it():
    def check(seed):
        x = weekly(seed, 362)
        x.iloc[300:358], x.iloc[-1] = 0, 700
        x.iloc[305:350:4] = np.nan
        return spans(undula.find_anomalies(x, last=1)) == [(361, 362)]

    assert is_usually(check)


def test_new_rows_are_judged_from_their_past_alone():
    x = weekly(0)
    spoiled = x.copy()
    spoiled.iloc[-3:] *= 0.2
    scores = [undula.find_anomalies(one, last=7).scores for one in (x, spoiled)]
    np.testing.assert_allclose(scores[0][:-3], scores[1][:-3])
    assert not scores[0][:-7].any() and scores[1][-3:].min() > 5


@pytest.mark.parametrize("is_dated", [True, False])
def test_one_new_row_is_judged_against_a_reference(is_dated):
    x = weekly(0, 362)
    past, today = (x[:-1], x[-1:]) if is_dated else (x[:-1].to_numpy(), x[-1:].to_numpy())
    assert not undula.find_anomalies(today, reference=past)
    assert spans(undula.find_anomalies(today * 0.4, reference=past)) == [(0, 1)]


def test_new_rows_that_are_all_faulty_are_flagged():
    def check(seed):
        x = np.random.default_rng(seed).normal(size=2000)
        is_calm = not undula.find_anomalies(x, last=200)
        x[-200:] += 10
        return is_calm and undula.find_anomalies(x, last=200)[0].start == 1800

    assert is_usually(check)


def test_since_is_meant_in_the_zone_of_the_stamps():
    x = within_days(0, zone=ZoneInfo("Asia/Tokyo"))
    assert undula.find_anomalies(x, since="2023-04-16").first_judged == len(x) - 24


def test_an_event_with_no_calendar_says_what_was_expected():
    x = 10 * np.sin(2 * np.pi * np.arange(2000) / 50) + np.random.default_rng(0).normal(
        0, 0.1, 2000
    )
    x[1012] = 2
    (event,) = undula.find_anomalies(x)
    assert (event.actual, round(event.expected), event.direction) == (2, 10, "down")


@pytest.mark.parametrize(
    "x, options, cause",
    [
        (np.arange(50.0) % 7, {"holidays": "US"}, "needs a date"),
        (np.arange(50.0) % 7, {"since": "2023-01-01"}, "needs a time"),
        (weekly(0), {"holidays": "Atlantis"}, "country's code"),
        (weekly(0), {"since": "yesterday"}, "a date such as"),
        (weekly(0), {"since": "2030-01-01"}, "no value after 2024-01-01"),
        (weekly(0), {"last": 1, "since": "2023-05-01"}, "not both"),
        (weekly(0), {"last": 400}, "no rows before"),
        (weekly(0, 5), {"last": 1}, "too little history"),
    ],
)
def test_what_cannot_be_judged_is_refused_with_the_cause(x, options, cause):
    with pytest.raises(undula.InputError, match=cause):
        undula.find_anomalies(x, **options)


@pytest.mark.parametrize(("swing", "least", "most"), [(0, 0, 1), (30, 19, 20)])
def test_a_random_walk_has_a_yearly_curve_only_if_one_is_added(swing, least, most):
    days = pd.date_range("2022-01-03", periods=1100)
    calendar = calendar_of(days.to_numpy(), None, Holidays.of(None))
    walks = np.random.default_rng(0).normal(size=(20, 1100)).cumsum(axis=1)
    curves = [
        yearly_curve(walk + swing * np.sin(np.arange(1100) / 58.13), calendar) for walk in walks
    ]
    assert least <= sum(curve is not None for curve in curves) <= most
