import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from undula import InputError, anomaly_scores, find_anomalies

pytestmark = pytest.mark.filterwarnings("ignore::undula.Note")

TIME = np.arange(2000)


def noise(seed=0, length=2000):
    return np.random.default_rng(seed).normal(size=length)


def wave(seed=0, period=50):
    return np.sin(2 * np.pi * TIME / period) + 0.1 * noise(seed)


def planted(values, start, part):
    values[start : start + len(part)] = part
    return values


CLEAN = {
    "white": noise,
    "quantised": lambda seed: noise(seed).round(),
    "slow": lambda seed: lfilter([1], [1, -0.9], noise(seed)),
    "noisy sine": wave,
    "pure sine": lambda seed: np.sin(TIME / (3.1 + seed)),
    "heartbeat": lambda seed: np.sin(TIME / (15 + seed)) ** 81 + 0.02 * noise(seed),
}

ODD = {
    "spike": planted(noise(), 1200, [9]),
    "burst": planted(noise(), 1180, 4 * noise(1, 40)),
    "shift": planted(noise(), 1160, 3 + noise(1, 80)),
    "quick cycles": planted(wave(), 1150, wave(period=12)[:100]),
    "missed cycle": planted(wave(), 1175, 0.1 * noise(1, 50)),
    "stuck": planted(noise(), 1185, np.full(30, 0.1)),
    "stuck with jitter": planted(noise(), 1150, 0.003 * noise(1, 100)),
    "stuck and quantised": planted(noise().round(), 1150, np.zeros(100)),
}


@pytest.mark.parametrize("name", ODD)
def test_an_anomaly_is_one_event_whatever_the_offset_and_scale(name):
    (event,) = find_anomalies(ODD[name])
    assert 1100 < event.start <= 1200 < event.end < 1300
    for moved in (1e9 + 1e-3 * ODD[name], 1e-12 * ODD[name], 1e150 * ODD[name]):
        (other,) = find_anomalies(moved)
        assert (other.start, other.end) == pytest.approx((event.start, event.end), abs=2)
        assert other.score == pytest.approx(event.score, rel=0.01)


@pytest.mark.parametrize("name", CLEAN)
def test_clean_series_have_no_event(name):
    assert not any(find_anomalies(CLEAN[name](seed)) for seed in range(8))


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize(
    "gap", [slice(700, 1300), slice(0, 200), slice(900, 905), slice(1000, None, 9)], ids=str
)
def test_a_gap_is_no_anomaly(name, gap):
    values = CLEAN[name](0)
    values[gap] = np.nan
    found = find_anomalies(values)
    assert not found
    assert not found.scores[gap].any()


@pytest.mark.parametrize("gap", [[1199], [1210], slice(1, None, 2), slice(1, None, 10)], ids=str)
def test_gaps_do_not_hide_an_anomaly(gap):
    values = planted(noise(), 1200, [15])
    values[gap] = np.nan
    assert [event.peak for event in find_anomalies(values)] == pytest.approx([1200], abs=2)


def test_a_sensor_that_dies_for_good_is_found():
    (event,) = find_anomalies(planted(noise(), 800, np.zeros(1200)))
    assert (event.start, event.end) == pytest.approx((800, 2000), abs=2)


def test_top_gives_the_highest_in_order_of_time():
    values = noise()
    values[[300, 900, 1500]] = 9, 8, 12
    assert [event.peak for event in find_anomalies(values)] == [300, 900, 1500]
    assert [event.peak for event in find_anomalies(values, top=2)] == [300, 1500]
    assert len(find_anomalies(noise(), top=3)) == 3
    assert not find_anomalies(values, sensitivity=0.1)


def test_events_name_their_channels_and_times():
    columns = {"flow": noise(1), "idle": np.ones(2000), "heat": ODD["spike"]}
    frame = pd.DataFrame(columns, pd.date_range("2024-01-01", periods=2000, freq="min"))
    found = find_anomalies(frame)
    assert [event.channels for event in found] == [("heat",)]
    assert found.table()["start_time"][0] == frame.index[found[0].start]
    assert find_anomalies(frame.to_numpy())[0].channels == (2,)
    np.testing.assert_array_equal(found.scores, anomaly_scores(frame))


def test_a_reference_shows_a_fault_that_has_become_common():
    values = planted(wave(), 900, wave(period=20)[:1100])
    assert np.median(anomaly_scores(values)[1000:]) < 2
    scores = anomaly_scores(values, reference=wave(1))
    assert scores[:700].max() < 5 < scores[1000:].min()


def test_a_channel_with_no_past_is_named():
    x = np.random.default_rng(0).normal(size=(200, 2))
    x[:150, 1] = np.nan
    with pytest.raises(InputError, match="there are 0 in channel 1"):
        find_anomalies(x, last=50)


def test_a_reference_is_matched_by_channel_name():
    good = pd.DataFrame({"a": noise(1), "b": 100 + wave(2)})
    new = pd.DataFrame({"b": 100 + wave(3), "a": noise(4)})
    assert not find_anomalies(new, reference=good)
    with pytest.raises(InputError, match="reference needs the channels"):
        find_anomalies(new, reference=good.rename(columns={"a": "c"}))


def test_any_departure_from_a_constant_reference_is_an_anomaly():
    values = planted(np.full(500, 7.0), 200, [7.001])
    assert [event.peak for event in find_anomalies(values, reference=np.full(300, 7.0))] == [200]


@pytest.mark.parametrize("size", [1e30, 1e300])
def test_a_wild_value_beside_a_reference_scores_finite(size):
    scores = anomaly_scores(planted(noise(), 1200, [size]), reference=noise(1))
    assert np.isfinite(scores).all()
    assert abs(scores.argmax() - 1200) < 4


@pytest.mark.parametrize("length", [32, 33, 63, 64, 130])
def test_short_series_score_finite(length):
    assert np.isfinite(anomaly_scores(noise(length=length))).all()
    assert np.isfinite(anomaly_scores(noise(length=5), reference=noise(length=length))).all()


@pytest.mark.parametrize(
    ("length", "options", "message"),
    [
        (7, {}, "at least 8"),
        (100, {"reference": np.arange(7)}, "at least 8 samples, but there are 7"),
        (100, {"reference": noise(), "transform": "zscore"}, "would hide"),
        (100, {"top": 0}, "top"),
        (100, {"sensitivity": -1}, "sensitivity"),
    ],
)
def test_bad_input_is_named(length, options, message):
    with pytest.raises(InputError, match=message):
        find_anomalies(noise(length=length), **options)


@pytest.mark.parametrize("end", [17, 19, 27])
@pytest.mark.parametrize("length", [40, 90, 150])
def test_a_shift_of_level_that_comes_back_is_found_in_a_short_series(length, end):
    noise = np.random.default_rng(0).normal(size=(40, length))
    assert sum(bool(find_anomalies(x)) for x in noise) <= 1
    noise[:, 15:end] += 10
    found = [[(event.start, event.end) for event in find_anomalies(x)] for x in noise]
    slack = 16 * (length >= 96)  # From that length on, windows see it too, and may widen it.
    alone = [events[0] for events in found if len(events) == 1]
    assert sum(0 <= 15 - first <= slack and 0 <= last - end <= slack for first, last in alone) >= 36
